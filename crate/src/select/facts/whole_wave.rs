//! Which operations must also run in inactive lanes.
//!
//! `strict.wwm` asks for its operand as if all that leads to it had run in every lane, back to each `set.inactive` and
//! phi. The active lanes can only tell by an operation that looks at other lanes. So a first walk back finds those
//! operations, and a second the values that they read. Whatever else leads to the operand runs as usual, which matters
//! for a load: in a lane that was never launched, its address would be garbage.

use rustc_hash::FxHashMap;

use super::intrinsics::{Intrinsics, Kind};
use super::uniformity::DivergentValues;
use crate::ir::ExecMode;
use crate::llvm::{BlockId, Effect, Function, Inst, Op, Value};

#[derive(Default)]
pub struct WholeWave {
    /// The operations that run in more than the active lanes.
    running: FxHashMap<Value, ExecMode>,
    /// The values that those read. One that does not run so itself is copied for them where it is defined.
    wanted: FxHashMap<Value, ExecMode>,
}

impl WholeWave {
    pub fn new(function: &Function, intrinsics: &Intrinsics, divergent: &DivergentValues) -> Self {
        let mut found = Self::default();
        if !intrinsics.has_exec_modes() {
            return found;
        }
        let kind = |inst: &Inst| if let Op::Target(id, _) = inst.op { intrinsics.kind(id) } else { None };
        let mut leading = FxHashMap::default();
        // Users come before their operands in this order, since no walk goes through a phi.
        for value in function.insts().rev().filter(|&value| can_run_anywhere(&function[value])) {
            let (inst, kind) = (&function[value], kind(&function[value]));
            let operands = inst.args.iter().skip(usize::from(kind == Some(Kind::SetInactive)));
            let asked = if let Some(Kind::InMode(mode)) = kind { mode } else { ExecMode::Active };
            let leads_to = mode_of(&leading, value).max(asked);
            let looks_across = matches!(inst.op, Op::Target(_, Effect::Convergent))
                && !matches!(kind, Some(Kind::InMode(_) | Kind::SetInactive));
            let mut mode = if divergent.set.contains(value) { found.wanted(value) } else { ExecMode::Active };
            if looks_across {
                mode = mode.max(leads_to);
            }
            raise(&mut found.running, value, mode);
            for &operand in operands.filter(|&&operand| function[operand].block != BlockId::NONE) {
                raise(&mut leading, operand, leads_to);
                raise(&mut found.wanted, operand, mode);
            }
        }
        found
    }

    pub fn running(&self, value: Value) -> ExecMode {
        mode_of(&self.running, value)
    }

    pub fn wanted(&self, value: Value) -> ExecMode {
        mode_of(&self.wanted, value)
    }
}

fn can_run_anywhere(inst: &Inst) -> bool {
    !inst.is_needed() && !matches!(inst.op, Op::Phi | Op::Argument(_) | Op::Query(_))
}

fn mode_of(modes: &FxHashMap<Value, ExecMode>, value: Value) -> ExecMode {
    modes.get(&value).copied().unwrap_or_default()
}

fn raise(modes: &mut FxHashMap<Value, ExecMode>, value: Value, mode: ExecMode) {
    if mode > mode_of(modes, value) {
        modes.insert(value, mode);
    }
}
