//! Makes one 64-bit move of two constants that have come to lie in a pair of VGPRs.
//!
//! A matrix kernel starts by clearing a few hundred accumulators, each of which is a value of its own until now.

use super::{Lowering, append_unit, assigned};
use crate::ir::{BlockId, Inst, Operand};
use crate::target::{Op, Reg, Type, legal};

impl Lowering<'_> {
    pub(super) fn pair_constants(&mut self, block: BlockId) {
        let insts = &mut self.function[block].insts;
        let are_constants = |first: &Inst, second: &Inst| is_constant(first) && is_constant(second);
        let has_neighbors = insts.windows(2).any(|pair| are_constants(&pair[0], &pair[1]));
        if !has_neighbors || !(self.target.has(Op::v_mov_b64) || self.target.has(Op::v_pk_mov_b32)) {
            return;
        }
        // They read nothing, so those in a row can go in any order that keeps the writes of each register in theirs.
        for run in insts.chunk_by_mut(are_constants).filter(|run| run.len() > 1) {
            run.sort_by_key(register);
        }

        let mut rest = std::mem::take(insts).into_iter().peekable();
        while let Some(low) = rest.next() {
            let Some(bits) = rest.peek().and_then(|high| self.bits_of_pair(&low, high)) else {
                self.out.push(low);
                continue;
            };
            let mut result = low.defs()[0].clone();
            append_unit(&mut result, &rest.next().expect("it was peeked at").defs()[0]);
            (self.cause, self.span) = (low.cause, low.span);
            if self.target.has(Op::v_mov_b64) {
                self.push(Op::v_mov_b64, [result], [Operand::imm(bits)]);
            } else {
                self.push(
                    Op::v_pk_mov_b32,
                    [result],
                    [bits as i32, (bits >> 32) as i32].map(|it| Operand::imm(it.into())),
                );
            }
        }
        self.function[block].insts = std::mem::take(&mut self.out);
    }

    /// The constant with which one move does the work of both.
    fn bits_of_pair(&self, low: &Inst, high: &Inst) -> Option<i64> {
        let is_pair = is_constant(low)
            && is_constant(high)
            && low.cause == high.cause
            && self.can_start_tuple(register(low))
            && register(low).offset(1) == register(high);
        if !is_pair {
            return None;
        }
        let bits = high.constant()? << 32 | i64::from(low.constant()? as u32);
        let is_small = |half: &Inst| half.constant().is_some_and(|bits| legal::is_inline(bits, Type::Int64));
        let fits = if self.target.has(Op::v_mov_b64) {
            legal::is_inline(bits, Type::Int64)
        } else {
            is_small(low) && is_small(high)
        };
        fits.then_some(bits)
    }
}

fn is_constant(inst: &Inst) -> bool {
    inst.op == Op::v_mov_b32 && inst.constant().is_some() && !inst.has_effect()
}

fn register(constant: &Inst) -> Reg {
    assigned(&constant.defs()[0])
}
