//! Turns a parallel copy between registers into a sequence of moves.
//!
//! A move can go as soon as no other still needs to read its destination. When none can, every destination is also a
//! source. No two moves have the same destination, so what is left is then a permutation, made of cycles. One cycle is
//! resolved with swaps or a temporary, and the search goes on.

use super::reg_mask::RegMask;
use super::task::Task;
use crate::diagnostic::Span;
use crate::ir::{Cause, File, Inst, Operand, RegClass, Value};
use crate::target::{Op, Reg};

/// One unit of a parallel copy.
#[derive(Clone, Copy)]
pub struct Move {
    pub value: Value,
    pub from: usize,
    pub to: usize,
    pub cause: Cause,
}

impl Move {
    fn to_copy(self, task: &mut Task, span: Span) -> Inst {
        task.new_copy(task.operand_at(self.value, self.to), task.operand_at(self.value, self.from), self.cause, span)
    }
}

/// Code that acts as if all the moves ran at once. Each must change register, and no two may have the same destination.
pub fn sequentialize(task: &mut Task, mut moves: Vec<Move>, span: Span) -> Vec<Inst> {
    // Neighbours stay together, so that lowering can make one 64-bit move of a pair.
    moves.sort_by_key(|mov| mov.to);
    debug_assert!(moves.iter().all(|mov| mov.from != mov.to));
    debug_assert!(moves.windows(2).all(|pair| pair[0].to != pair[1].to));

    let mut code = Vec::with_capacity(moves.len());
    while !moves.is_empty() {
        let still_read: RegMask = moves.iter().map(|mov| mov.from).collect();
        let emitted = code.len();
        for ready in moves.extract_if(.., |mov| !still_read.contains(mov.to)) {
            code.push(ready.to_copy(task, span));
        }
        if code.len() == emitted {
            push_cycle(task, &take_cycle(&mut moves), span, &mut code);
        }
    }
    code
}

/// Removes one cycle from a permutation. Each of its moves reads the register that the next one writes, and the last
/// reads the register that the first writes.
fn take_cycle(moves: &mut Vec<Move>) -> Vec<Move> {
    let mut latest = moves.remove(0);
    let mut cycle = vec![latest];
    while let Some(next) = moves.iter().position(|mov| mov.to == latest.from) {
        latest = moves.remove(next);
        cycle.push(latest);
    }
    debug_assert_eq!(latest.from, cycle[0].to, "the moves are not a permutation");
    cycle
}

fn push_cycle(task: &mut Task, cycle: &[Move], span: Span, code: &mut Vec<Inst>) {
    let (last, others) = cycle.split_last().expect("a cycle has a move");
    match task.class {
        // Each swap finishes one move, and hands the last move's value on to the register that it has just freed.
        RegClass::Vgpr => {
            for mov in others {
                let pair = [task.operand_at(mov.value, mov.to), task.operand_at(last.value, mov.from)];
                code.push(task.function.new_inst(Op::v_swap_b32, pair, []).because(mov.cause, span));
            }
        }
        // AGPRs cannot be swapped either. The temporary is a new value for the VGPRs, which are allocated later.
        RegClass::Agpr => {
            let temporary = task.function.new_value(File::Vector);
            let (from, to) = (task.operand_at(last.value, last.from), task.operand_at(last.value, last.to));
            let read = task.function.new_inst(Op::v_accvgpr_read_b32, [temporary.into()], [from]);
            code.push(read.because(last.cause, span));
            for mov in others {
                code.push(mov.to_copy(task, span));
            }
            let write = task.function.new_inst(Op::v_accvgpr_write_b32, [to], [temporary.into()]);
            code.push(write.because(last.cause, span));
        }
        // There is no scalar swap, and the usual three exclusive-ors would overwrite scc. So m0 is the temporary.
        RegClass::Sgpr => {
            let in_m0 = Operand::from(last.value).at(Reg::M0);
            code.push(task.new_copy(in_m0.clone(), task.operand_at(last.value, last.from), last.cause, span));
            for mov in others {
                code.push(mov.to_copy(task, span));
            }
            code.push(task.new_copy(task.operand_at(last.value, last.to), in_m0, last.cause, span));
        }
    }
}
