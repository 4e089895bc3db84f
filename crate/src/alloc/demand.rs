//! How many registers one instruction takes.

use smallvec::SmallVec;

use super::task::Task;
use crate::ir::{Inst, Operand, Value};
use crate::target::Op;

/// Whether a source asks more than that its value be in some register.
pub fn is_constrained(source: &Operand) -> bool {
    source.values.len() > 1 || source.reg.is_some() || source.tied.is_some()
}

/// Whether two sources can be one and the same run of registers.
pub fn are_interchangeable(first: &Operand, second: &Operand) -> bool {
    first.values == second.values && first.reg == second.reg && first.tied.is_none() && second.tied.is_none()
}

/// Whether a result must stay clear of the sources that are not tied to it.
pub fn is_exclusive(inst: &Inst, def: usize) -> bool {
    inst.defs()[def].early_clobber || inst.tied_source(def).is_some()
}

/// The registers that an instruction needs beside those of the values that are live across it. `lives_on` says which
/// of its sources are among those.
///
/// Results may take the registers of sources that die. A tuple of which only a part dies keeps all its registers to
/// itself, so that the figure never grows when one more value dies.
pub fn demand(task: &Task, inst: &Inst, lives_on: impl Fn(Value) -> bool) -> usize {
    let (mut exclusive, mut results, mut dying) = (0, 0, 0);
    let (mut fixed_result, mut fixed_source) = (false, false);
    for (index, def) in inst.defs().iter().enumerate().filter(|(_, def)| task.owns_operand(def)) {
        *(if is_exclusive(inst, index) { &mut exclusive } else { &mut results }) += def.values.len();
        fixed_result |= def.reg.is_some();
    }

    let sources = inst.real_uses();
    if !sources.iter().any(is_constrained) {
        // Most instructions are like this, and need no lists.
        let is_repeat =
            |index: usize, value: &Value| sources[..index].iter().any(|earlier| earlier.values.first() == Some(value));
        let dies = |(index, source): &(usize, &Operand)| {
            source
                .values
                .first()
                .is_some_and(|value| task.owns(*value) && !lives_on(*value) && !is_repeat(*index, value))
        };
        return exclusive + results.max(sources.iter().enumerate().filter(dies).count());
    }
    let mut placed = SmallVec::<[Value; 16]>::new();
    let mut tied = SmallVec::<[Value; 16]>::new();
    for (index, source) in sources.iter().enumerate() {
        if !is_constrained(source) || !task.owns_operand(source) {
            continue;
        }
        fixed_source |= source.reg.is_some();
        if source.tied.is_some() {
            tied.extend_from_slice(&source.values);
        } else if inst.op == Op::call {
            dying += source.values.len();
        } else if !sources[..index].iter().any(|earlier| are_interchangeable(earlier, source)) {
            let mut homes = 0;
            for &value in &source.values {
                homes += usize::from(lives_on(value) && !placed.contains(&value));
                placed.push(value);
            }
            let lives_in_part = source.values.iter().any(|&value| lives_on(value));
            *(if lives_in_part { &mut exclusive } else { &mut dying }) += source.values.len() - homes;
        }
    }
    for source in sources.iter().filter(|source| !is_constrained(source) && task.owns_operand(source)) {
        let value = source.values[0];
        if !lives_on(value) && !placed.contains(&value) && !tied.contains(&value) {
            dying += 1;
            placed.push(value);
        }
    }
    let apart = fixed_result && fixed_source && inst.op != Op::call;
    exclusive + if apart { dying + results } else { dying.max(results) }
}
