//! LLVM's integer operations, with what is known of their operands' bits.

use smallvec::SmallVec;

use super::Selector;
use crate::llvm::{BlockId, Flags, Inst, IntPredicate, Op, Type, Value};
use crate::select::facts::Extension;
use crate::select::graph::boolean::Logic;
use crate::select::graph::divide::{Operand, SMALL_DIVIDEND_BITS};
use crate::select::graph::integer::Binary;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm};
use crate::target::Op as Machine;

/// The width of the operands that the fast vector multiplier takes.
const FAST_FACTOR_BITS: u32 = 24;

impl Selector<'_, '_> {
    pub(super) fn compare_integers(&mut self, inst: &Inst, predicate: IntPredicate) -> Option<Src> {
        if !matches!(self.operand_type(inst, 0).bits(), 32 | 64) {
            return None;
        }
        if let Some(outcome) = self.compare_in_row(inst) {
            return Some(outcome);
        }
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        let stepped = if is_equality { self.stepped_operands(inst) } else { None };
        let [a, b] = stepped.unwrap_or_else(|| self.args(inst));
        Some(self.graph.compare(predicate, a, b))
    }

    /// The operands of a test of a loop's counter against an invariant bound, each with the step added. The counter's
    /// sum is shared with the loop's own step, which can then overwrite the counter. That saves a copy per iteration.
    fn stepped_operands(&mut self, inst: &Inst) -> Option<[Src; 2]> {
        let (source, cycles) = (self.source, &self.facts.control.cycles);
        let cycle = cycles.innermost(inst.block)?;
        let is_invariant = |block| block == BlockId::NONE || !cycles.contains(cycle, block);
        let side = inst.args.iter().position(|&arg| is_invariant(source[arg].block))?;
        let (bound, counter) = (inst.args[side], inst.args[1 - side]);
        let phi = &source[counter];
        if !phi.is_phi() || phi.ty != Type::I32 || phi.block != cycles.header(cycle) {
            return None;
        }
        let is_step = |next: &&Inst| next.op == Op::Add && next.block == inst.block && next.args[0] == counter;
        let next = phi.args.iter().map(|&input| &source[input]).find(is_step)?;
        let step = imm(source.constant(next.args[1])? as u32);
        Some([counter, bound].map(|value| {
            let value = self.get(value);
            self.graph.binary(Binary::Add, value, step)
        }))
    }

    pub(super) fn extend(&mut self, inst: &Inst) -> Option<Src> {
        let [narrow] = self.args(inst);
        let is_signed = inst.op == Op::SExt;
        match (self.operand_type(inst, 0), inst.ty) {
            (Type::I1, Type::I32) => Some(self.graph.extend_boolean(narrow, Extension::signed_if(is_signed))),
            (Type::I32, Type::I64) => {
                let may_be_negative = is_signed && !self.facts.is_non_negative(inst.args[0]);
                Some(self.graph.extend(narrow, Extension::signed_if(may_be_negative)))
            }
            _ => None,
        }
    }

    pub(super) fn binary(&mut self, value: Value, inst: &Inst, kind: Binary) -> Option<Src> {
        let operands @ [a, b] = self.args(inst);
        match inst.ty.bits() {
            1 => self.logic(inst, kind, operands),
            32 => Some(self.binary32(inst, kind, a, b)),
            64 => match self.narrowing(value, kind, a, b) {
                Some(extension) => {
                    let low = self.binary32(inst, kind, a.low(), b.low());
                    Some(self.graph.extend(low, extension))
                }
                None => self.graph.binary64(kind, a, b),
            },
            _ => None,
        }
    }

    fn logic(&mut self, inst: &Inst, kind: Binary, operands: [Src; 2]) -> Option<Src> {
        let kind = match kind {
            Binary::And => Logic::And,
            Binary::Or => Logic::Or,
            Binary::Xor => Logic::Xor,
            _ => return None,
        };
        if kind == Logic::And
            && let Some(both) = self.restrict_row(inst, operands)
        {
            return Some(both);
        }
        // The two additions of a sum with a carry in never both carry, so either `or` or `xor` joins their carries.
        if kind != Logic::And {
            for second in [1, 0] {
                let comparison = inst.args[second];
                if matches!(self.source[comparison].op, Op::ICmp(_))
                    && self.facts.users.of(comparison).len() == 1
                    && let Some(carry) = self.graph.chain_carries(operands[1 - second], operands[second])
                {
                    return Some(carry);
                }
            }
        }
        Some(self.graph.logic(kind, operands[0], operands[1]))
    }

    /// How a 64-bit result extends its low half, if that half can be computed from the operands' low halves.
    fn narrowing(&self, value: Value, kind: Binary, a: Src, b: Src) -> Option<Extension> {
        match kind {
            Binary::Add | Binary::Sub | Binary::Mul => self.facts.extension(value),
            // A signed index is scaled for nothing by the instruction that adds it to its pointer.
            Binary::Shl if b.imm()? < 32 => self
                .facts
                .extension(value)
                .filter(|&extension| extension == Extension::Zero || !self.graph.is_vector(a)),
            _ => None,
        }
    }

    fn binary32(&mut self, inst: &Inst, kind: Binary, a: Src, b: Src) -> Src {
        let facts = self.facts;
        let are_short = |extension| inst.args.iter().all(|&arg| facts.fits(arg, FAST_FACTOR_BITS, extension));
        let zeros = facts.known_zeros(inst.args[0]) as u32;
        match (kind, b.imm()) {
            (Binary::Mul, factor)
                if self.graph.any_vector(&[a, b])
                    && !factor.is_some_and(u32::is_power_of_two)
                    && let Some(extension) = Extension::find(are_short) =>
            {
                let op = if extension == Extension::Sign { Machine::v_mul_i32_i24 } else { Machine::v_mul_u32_u24 };
                self.graph.op(op, &[b, a])
            }
            (Binary::Add, None) if let Some(difference) = self.subtract_in_loop(inst) => difference,
            (Binary::And, Some(mask)) if mask | zeros == u32::MAX => a,
            // An addition can become part of an address, but an `or` fuses with the `and` before it.
            (Binary::Or, Some(bits))
                if (inst.flags.contains(Flags::DISJOINT) || bits & !zeros == 0)
                    && self.graph.sources_of(a, Machine::v_and_b32).is_none() =>
            {
                self.graph.binary(Binary::Add, a, b)
            }
            _ => self.graph.binary(kind, a, b),
        }
    }

    /// `a + !b` is how LLVM spells `a - 1 - b`. Where a loop changes only `b`, the scalar `a - 1` is made before it.
    fn subtract_in_loop(&mut self, sum: &Inst) -> Option<Src> {
        let (invariant, subtrahend) = (0..2).find_map(|side| {
            let (other, inverted) = (sum.args[1 - side], sum.args[side]);
            let not = self.peek(inverted).filter(|not| not.op == Op::Xor && not.ty == Type::I32)?;
            let is_worthwhile = self.source.constant(not.args[1]) == Some(u32::MAX.into())
                && self.facts.users.of(inverted).len() == 1
                && self.varies(inverted)
                && !self.varies(other)
                && !self.facts.is_in_vgpr(other);
            is_worthwhile.then_some((other, not.args[0]))
        })?;
        let (invariant, subtrahend) = (self.get(invariant), self.get(subtrahend));
        let minuend = self.graph.binary(Binary::Add, invariant, imm(u32::MAX));
        Some(self.graph.binary(Binary::Sub, minuend, subtrahend))
    }

    pub(super) fn divide(&mut self, inst: &Inst) -> Option<Src> {
        if inst.ty != Type::I32 {
            return None;
        }
        let is_signed = matches!(inst.op, Op::SDiv | Op::SRem);
        let [dividend, divisor] = [inst.args[0], inst.args[1]].map(|arg| Operand {
            value: self.get(arg),
            may_be_negative: is_signed && !self.facts.is_non_negative(arg),
        });
        let is_small =
            self.facts.fits(inst.args[0], SMALL_DIVIDEND_BITS, Extension::signed_if(dividend.may_be_negative));
        let division = self.graph.divide(dividend, divisor, is_small);
        Some(if matches!(inst.op, Op::UDiv | Op::SDiv) { division.quotient } else { division.remainder })
    }

    /// The other operations that the prepared form has on 32 bits alone.
    pub(super) fn word_operation(&mut self, inst: &Inst) -> Option<Src> {
        if inst.ty != Type::I32 {
            return None;
        }
        let args: SmallVec<[Src; 3]> = inst.args.iter().map(|&arg| self.get(arg)).collect();
        let graph = &mut self.graph;
        let saturating = |op| Node::new(op, &args).with_clamp();
        Some(match (inst.op, args.as_slice()) {
            (Op::UAddSat, _) => graph.value(saturating(Machine::v_add_u32)),
            (Op::USubSat, _) => graph.value(saturating(Machine::v_sub_u32)),
            (Op::SAddSat, _) => graph.value(saturating(Machine::v_add_i32)),
            (Op::SSubSat, _) => graph.value(saturating(Machine::v_sub_i32)),
            (Op::FunnelRight, &[high, low, amount]) => graph.funnel_right(high, low, amount),
            (Op::PackHalves, &[low, high]) => graph.pack_halves(low, high),
            (Op::BitReverse, &[a]) => graph.unary(Machine::s_brev_b32, Machine::v_bfrev_b32, a),
            (Op::ByteSwap, &[a]) => graph.permute(a, Src::ZERO, [3, 2, 1, 0]),
            (Op::CountOnes, &[a]) => graph.count_ones(a),
            (Op::LeadingZeros, &[a]) => graph.unary(Machine::s_flbit_i32_b32, Machine::v_ffbh_u32, a),
            (Op::TrailingZeros, &[a]) => graph.unary(Machine::s_ff1_i32_b32, Machine::v_ffbl_b32, a),
            (Op::SExtFrom(bits), &[a]) => graph.bit_field(a, 0, bits.into(), Extension::Sign),
            _ => return None,
        })
    }
}
