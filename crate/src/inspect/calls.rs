//! Whom a function calls.
//!
//! A call jumps to an address in registers. One pass down the code follows each symbol from the instruction that names
//! it, through the global offset table, moves and spills, to the calls. It takes no notice of branches: compilers make
//! an address before the calls that use it, and a pointer that is chosen at run time is not followed at all.

use rustc_hash::FxHashMap;

use super::masks::{Formula, Input, Place, assignments};
use super::{Code, Resources};
use crate::mc::{Module, Symbol};
use crate::target::{Logic, Op, Reg};

#[derive(Clone, Debug)]
pub struct Call {
    pub statement: usize,
    /// `None` for a call through a pointer.
    pub callee: Option<Symbol>,
}

/// Tail calls included.
pub fn calls(module: &Module, function: &Resources) -> Vec<Call> {
    let code = Code::new(module, &function.statements);
    let mut calls = Vec::new();
    let mut held: FxHashMap<Place, &Symbol> = FxHashMap::default();
    for (statement, inst) in code.statements.iter().enumerate().filter_map(|(index, at)| Some((index, at.inst()?))) {
        let (op, instruction) = (inst.instruction.op, &inst.instruction);
        let source = || held.get(&Place::Scalar(instruction.uses()[0].regs()?.first)).copied();
        if op == Op::s_swappc_b64 || (op == Op::s_setpc_b64 && source().is_some()) {
            calls.push(Call { statement, callee: source().cloned() });
        }
        let named = inst.symbolic.as_deref().and_then(|symbolic| Some(symbolic.relocated()?.0));
        if named.is_none() && held.is_empty() {
            continue;
        }
        let loaded = if op == Op::s_load_dwordx2 { source() } else { None };
        let result: Option<Reg> = instruction.written().next().map(|regs| regs.first);
        for assignment in assignments(instruction) {
            let symbol = match assignment.formula {
                Formula::Logic(Logic::FIRST, [Input::Place(from), _]) => held.get(&from).copied(),
                _ => named.or(loaded).filter(|_| result.map(Place::Scalar) == Some(assignment.place)),
            };
            match symbol {
                Some(symbol) => held.insert(assignment.place, symbol),
                None => held.remove(&assignment.place),
            };
        }
    }
    calls
}
