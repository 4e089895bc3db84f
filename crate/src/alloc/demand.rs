//! How many registers one instruction takes.
//!
//! The pressure at an instruction is the number of values that are live across it, plus its *demand*. For most
//! instructions the demand is the larger of two counts, the results and the sources that die, because a result may
//! take the register of a dying source. Constraints add to that. With `%a` live afterwards:
//!
//! | Instruction | Demand | Why |
//! |---|---|---|
//! | `%r = op %a, %b` | 1 | `%r` takes the register of `%b`. |
//! | `%r = op %a, %b`, `%r` an early clobber | 2 | `%r` is written while `%b` is still needed. |
//! | `%r = op %a, %b`, `%r` tied to `%a` | 2 | `%r` overwrites a copy of `%a`, and `%b` is read beside it. |
//! | `store {%a, %a}` | 1 | One unit of the tuple is `%a` itself, and the other a copy. |
//!
//! The `ssa` allocator spills until this count fits, and then relies on being able to place the operands in that many
//! registers. So the count must agree with the packed placement in `ssa/assign/repair.rs`.

use smallvec::SmallVec;

use super::task::Task;
use crate::ir::{Inst, Operand, Value};
use crate::target::Op;

/// Whether a source asks more than that its value be in some register.
pub fn is_constrained(source: &Operand) -> bool {
    source.values.len() > 1 || source.reg.is_some() || source.tied.is_some()
}

/// Whether two sources can be read from the same window.
pub fn can_share_window(first: &Operand, second: &Operand) -> bool {
    first.values == second.values && first.reg == second.reg && first.tied.is_none() && second.tied.is_none()
}

/// Whether the window of some constrained source holds the value for as long as the sources are read.
pub fn is_readable_from_window(inst: &Inst, value: Value) -> bool {
    let mut windows = inst.uses().iter().filter(|source| is_constrained(source) && !inst.is_clobbered_early(source));
    windows.any(|source| source.values.contains(&value))
}

/// The registers that an instruction needs beside those of the values that are live across it. `lives_on` says which
/// of its sources are among those.
pub fn demand(task: &Task, inst: &Inst, lives_on: impl Fn(Value) -> bool) -> usize {
    // Registers that are taken both while the sources are read and while the results are written.
    let mut exclusive = 0;
    // Registers that are only written, and those that are only read. These two kinds can overlap.
    let mut written = 0;
    let mut read = 0;

    let mut has_fixed_result = false;
    for (index, result) in task.results(inst) {
        has_fixed_result |= result.reg.is_some();
        if result.early_clobber || inst.tied_source(index).is_some() {
            exclusive += result.values.len();
        } else {
            written += result.values.len();
        }
    }

    let mut has_fixed_source = false;
    let mut in_window = SmallVec::<[Value; 16]>::new();
    for (index, source) in task.sources(inst).filter(|(_, source)| is_constrained(source)) {
        has_fixed_source |= source.reg.is_some();
        if source.tied.is_some() {
            // Its window is its result's, and is counted already.
            continue;
        }
        if inst.op == Op::call {
            // The call overwrites its arguments, so even one that lives on is passed as a copy.
            read += source.values.len();
            continue;
        }
        let earlier_sources = &inst.operands[inst.def_count.into()..index];
        if earlier_sources.iter().any(|earlier| can_share_window(earlier, source)) {
            continue;
        }

        // A value that lives on brings its own register to the first window that it is in.
        let mut extra = 0;
        for &value in &source.values {
            if !lives_on(value) || in_window.contains(&value) {
                extra += 1;
            }
            in_window.push(value);
        }
        // If only a part of a tuple dies, no result is counted on to fit in the gap. This way the pressure never
        // grows when one more value dies, and the spiller can always make progress by evicting.
        if source.values.iter().any(|&value| lives_on(value)) {
            exclusive += extra;
        } else {
            read += extra;
        }
    }

    let mut counted = SmallVec::<[Value; 4]>::new();
    for (_, source) in task.sources(inst).filter(|(_, source)| !is_constrained(source)) {
        let value = source.values[0];
        if !lives_on(value) && !counted.contains(&value) && !is_readable_from_window(inst, value) {
            read += 1;
            counted.push(value);
        }
    }

    // Fixed windows cannot be slid over each other. Those of a call start at the same register anyway.
    let can_overlap = !(has_fixed_result && has_fixed_source) || inst.op == Op::call;
    exclusive + if can_overlap { read.max(written) } else { read + written }
}
