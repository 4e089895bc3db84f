//! Parallel copies between registers, put in order.

use super::task::Task;
use crate::diagnostic::Span;
use crate::ir::{Cause, File, Inst, Operand, Value};
use crate::sort;
use crate::target::{Op, Reg};

#[derive(Clone, Copy)]
pub struct Move {
    pub value: Value,
    pub from: usize,
    pub to: usize,
    pub cause: Cause,
}

/// Emits moves that act as if all ran at once, and leaves `moves` empty. No two have the same destination.
/// Scalar cycles go through m0, since the usual three exclusive-ors would overwrite scc.
pub fn push_parallel(task: &mut Task, moves: &mut Vec<Move>, span: Span, out: &mut Vec<Inst>) {
    moves.retain(|step| step.from != step.to);
    // Neighbours stay together, so that pairs can become one 64-bit move.
    sort::by_key(moves, |step| step.to);
    while !moves.is_empty() {
        let mut readers = [0u16; 256];
        moves.iter().for_each(|step| readers[step.from] += 1);
        let before = moves.len();
        moves.retain(|step| {
            let blocked = readers[step.to] > 0;
            if !blocked {
                out.push(task.copy(task.at(step.value, step.to), task.at(step.value, step.from), step.cause, span));
            }
            blocked
        });
        if moves.len() == before {
            push_cycle(task, moves, span, out);
        }
    }
}

/// Only cycles are left; this resolves one of them.
fn push_cycle(task: &mut Task, moves: &mut Vec<Move>, span: Span, out: &mut Vec<Inst>) {
    let first = moves.remove(0);
    let mut cycle = vec![first];
    while let Some(next) = moves.iter().position(|step| step.to == cycle[cycle.len() - 1].from) {
        cycle.push(moves.remove(next));
    }
    let last = cycle.pop().expect("a cycle has a move");
    match task.file {
        File::Vector => out.extend(cycle.iter().map(|step| {
            let pair = [task.at(step.value, step.to), task.at(last.value, step.from)];
            task.function.new_inst(Op::v_swap_b32, pair, []).because(step.cause, span)
        })),
        File::Scalar => {
            let parked = || Operand::from(last.value).at(Reg::M0);
            out.push(task.copy(parked(), task.at(last.value, last.from), last.cause, span));
            for step in cycle {
                out.push(task.copy(task.at(step.value, step.to), task.at(step.value, step.from), step.cause, span));
            }
            out.push(task.copy(task.at(last.value, last.to), parked(), last.cause, span));
        }
    }
}
