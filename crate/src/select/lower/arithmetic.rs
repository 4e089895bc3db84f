//! LLVM's integer operations, with what is known of their operands' bits.

use super::Selector;
use crate::llvm::{self, Flags, Inst, IntPredicate, Op, Type, Value};
use crate::select::facts::control::block_of;
use crate::select::graph::divide::SMALL_DIVIDEND_BITS;
use crate::select::graph::integer::Binary;
use crate::select::graph::source::{Src, imm};
use crate::target::Op as Machine;

impl Selector<'_, '_> {
    /// Testing a counter after its step instead of before lets the step overwrite it, which saves a copy in each iteration.
    pub fn stepped_operands(&mut self, inst: &Inst, predicate: IntPredicate) -> Option<[Src; 2]> {
        let (source, cycles) = (self.source, &self.facts.control.cycles);
        let cycle =
            cycles.innermost(self.graph.block).filter(|_| matches!(predicate, IntPredicate::Eq | IntPredicate::Ne))?;
        let is_invariant = |value: Value| {
            source[value].block == llvm::BlockId::NONE || !cycles.contains(cycle, block_of(source[value].block))
        };
        let side = inst.args.iter().position(|&arg| is_invariant(arg))?;
        let (bound, counter) = (inst.args[side], inst.args[1 - side]);
        let phi = Some(&source[counter])
            .filter(|phi| phi.is_phi() && phi.ty == Type::I32 && block_of(phi.block) == cycles.header(cycle))?;
        let is_step = |next: &&Inst| next.op == Op::Add && next.block == inst.block && next.args[0] == counter;
        let step = source.constant(phi.args.iter().map(|&input| &source[input]).find(is_step)?.args[1])?;
        Some([counter, bound].map(|value| {
            let value = self.get(value);
            self.graph.binary(Binary::Add, value, imm(step as u32))
        }))
    }

    pub fn binary(&mut self, value: Value, inst: &Inst, kind: Binary) -> Src {
        let [a, b] = self.args(inst);
        if inst.ty == Type::I1 {
            // The two additions of a sum with a carry in never both carry.
            for (index, first, second) in [(1, a, b), (0, b, a)] {
                let is_private = matches!(self.source[inst.args[index]].op, Op::ICmp(_))
                    && self.facts.users.of(inst.args[index]).len() == 1;
                if kind != Binary::And
                    && is_private
                    && let Some(carry) = self.graph.chain_carries(first, second)
                {
                    return carry;
                }
            }
            return self.graph.logic(kind, a, b);
        }
        let width = inst.ty.bits();
        // The low half of these depends on the low halves alone.
        let narrows = matches!(kind, Binary::Add | Binary::Sub | Binary::Mul)
            || kind == Binary::Shl && b.imm().is_some_and(|by| by < 32);
        let extension = if width == 64 && narrows { self.facts.extension(value) } else { None };
        // A signed index is scaled for nothing by the instruction that adds it to its pointer.
        let extension = extension.filter(|&signed| !(signed && kind == Binary::Shl && self.graph.is_vector(a)));
        if width == 64 && extension.is_none() {
            return self.graph.binary64(kind, a, b);
        }
        let low = self.narrow_binary(inst, kind, a.low(), b.low());
        extension.map_or(low, |signed| self.graph.extend(low, signed))
    }

    /// Uses what is known of the operands' bits.
    fn narrow_binary(&mut self, inst: &Inst, kind: Binary, a: Src, b: Src) -> Src {
        let facts = self.facts;
        let fit = |bits, signed| inst.args.iter().all(|&arg| facts.fits(arg, inst.ty.bits(), bits, signed));
        let zeros = facts.known_zeros(inst.args[0]) as u32;
        match (kind, b.imm()) {
            (Binary::Mul, factor) if self.graph.any_vector(&[a, b]) && !factor.is_some_and(u32::is_power_of_two) => {
                if let Some(signed) = [false, true].into_iter().find(|&signed| fit(24, signed)) {
                    return self
                        .graph
                        .op(if signed { Machine::v_mul_i32_i24 } else { Machine::v_mul_u32_u24 }, &[b, a]);
                }
            }
            (Binary::And, Some(mask)) if mask | zeros == u32::MAX => return a,
            // An addition can become part of an address.
            (Binary::Or, Some(bits))
                if (inst.flags.contains(Flags::DISJOINT) || bits & !zeros == 0)
                    && self.graph.definition(a).is_none_or(|node| node.op != Machine::v_and_b32) =>
            {
                return self.graph.binary(Binary::Add, a, b);
            }
            _ => {}
        }
        self.graph.binary(kind, a, b)
    }

    pub fn divide(&mut self, inst: &Inst) -> Src {
        let [dividend, divisor] = self.args(inst);
        let may_be_negative =
            |index: usize| matches!(inst.op, Op::SDiv | Op::SRem) && !self.facts.fits(inst.args[index], 32, 31, false);
        let is_small = self.facts.fits(inst.args[0], 32, SMALL_DIVIDEND_BITS, may_be_negative(0));
        let (quotient, remainder) =
            self.graph.divide((dividend, may_be_negative(0)), (divisor, may_be_negative(1)), is_small);
        if matches!(inst.op, Op::UDiv | Op::SDiv) { quotient } else { remainder }
    }

    pub fn other_integer(&mut self, inst: &Inst) -> Src {
        let [a, b, c] = std::array::from_fn(|index| inst.args.get(index).map_or(Src::UNDEF, |&arg| self.get(arg)));
        let graph = &mut self.graph;
        match inst.op {
            Op::UAddSat => graph.saturating(Machine::v_add_u32, a, b),
            Op::USubSat => graph.saturating(Machine::v_sub_u32, a, b),
            Op::SAddSat => graph.saturating(Machine::v_add_i32, a, b),
            Op::SSubSat => graph.saturating(Machine::v_sub_i32, a, b),
            Op::FunnelRight => graph.funnel_right(a, b, c),
            Op::PackHalves => graph.pack_halves(a, b),
            Op::BitReverse => graph.unary(Machine::s_brev_b32, Machine::v_bfrev_b32, a),
            Op::ByteSwap => graph.op(Machine::v_perm_b32, &[Src::ZERO, a, imm(0x0001_0203)]),
            Op::CountOnes => graph.count_ones(a),
            Op::LeadingZeros => graph.unary(Machine::s_flbit_i32_b32, Machine::v_ffbh_u32, a),
            Op::TrailingZeros => graph.unary(Machine::s_ff1_i32_b32, Machine::v_ffbl_b32, a),
            Op::SExtFrom(bits) => graph.bit_field(a, 0, bits.into(), true),
            _ => self.unprepared(inst),
        }
    }
}
