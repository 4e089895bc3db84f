//! 64-bit integer operations. An operand whose high half only extends its low half makes most of them cheaper.

use super::Graph;
use super::integer::Binary::{self, *};
use super::node::Node;
use super::source::{Src, Unit, imm, imm64};
use crate::target::Op;

impl Graph<'_> {
    pub fn extend(&mut self, low: Src, signed: bool) -> Src {
        let high = match signed {
            false => Src::ZERO,
            // Merging this shift with an earlier one would hide that the pair is an extension.
            true if self.is_vector(low) => self.op(Op::v_ashrrev_i32, &[imm(31), low]),
            true => self.binary(AShr, low, imm(31)),
        };
        Src::pair(low, high)
    }

    fn is_extended(&self, a: Src, signed: bool) -> bool {
        match (signed, a.constant()) {
            (false, _) => a.high() == Src::ZERO,
            (true, Some(bits)) => i32::try_from(bits as i64).is_ok(),
            (true, None) => self.with_constant(a.high(), AShr).is_some_and(|(shifted, amount)| {
                amount == 31
                    && (shifted == a.low() || self.with_constant(a.low(), AShr).is_some_and(|low| low.0 == shifted))
            }),
        }
    }

    /// Whether all the operands are 32-bit integers extended one way, and if so whether with their signs.
    pub fn common_extension(&self, operands: &[Src]) -> Option<bool> {
        [false, true].into_iter().find(|&signed| operands.iter().all(|&operand| self.is_extended(operand, signed)))
    }

    pub fn binary64(&mut self, kind: Binary, a: Src, b: Src) -> Src {
        match kind {
            Add => self.add64(a, b),
            Sub => self.sub64(a, b),
            Mul => self.mul64(a, b),
            Shl | LShr | AShr => self.shift64(kind, a, b),
            _ => self.logic64(kind, a, b),
        }
    }

    fn logic64(&mut self, kind: Binary, a: Src, b: Src) -> Src {
        let has_constant = [a, b].iter().flat_map(|src| src.units).any(|unit| matches!(unit, Unit::Imm(_)));
        if has_constant || self.any_vector(&[a, b]) {
            return Src::pair(self.binary(kind, a.low(), b.low()), self.binary(kind, a.high(), b.high()));
        }
        let op = match kind {
            And => Op::s_and_b64,
            Or => Op::s_or_b64,
            _ => Op::s_xor_b64,
        };
        self.op(op, &[a, b])
    }

    fn multiply_add(&mut self, signed: bool, a: Src, b: Src, addend: Src) -> Src {
        self.op(if signed { Op::v_mad_i64_i32 } else { Op::v_mad_u64_u32 }, &[a, b, addend])
    }

    pub fn add64(&mut self, a: Src, b: Src) -> Src {
        if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
            return imm64(a.wrapping_add(b));
        }
        if a.low() == Src::ZERO || b.low() == Src::ZERO {
            return Src::pair(self.binary(Add, a.low(), b.low()), self.binary(Add, a.high(), b.high()));
        }
        if !self.any_vector(&[a, b]) {
            return self.scalar_with_carry(Op::s_add_u32, Op::s_addc_u32, a, b);
        }
        for (term, rest) in [(b, a), (a, b)] {
            let Some(node) = self.definition(term) else { continue };
            match (node.op, node.srcs.as_slice()) {
                (op @ (Op::v_mad_u64_u32 | Op::v_mad_i64_i32), &[x, y, addend]) if addend == imm64(0) => {
                    return self.op(op, &[x, y, rest]);
                }
                (Op::v_lshlrev_b64, &[amount, x]) if amount.imm().is_some_and(|amount| amount <= 4) => {
                    return self.op(Op::v_lshl_add_u64, &[x, amount, rest]);
                }
                _ => {}
            }
        }
        for (term, rest) in [(b, a), (a, b)] {
            let is_small = term.constant().is_some_and(|bits| (-16..=64).contains(&(bits as i64)));
            if let Some(signed) = self.common_extension(&[term]).filter(|_| !is_small) {
                return self.multiply_add(signed, term.low(), imm(1), rest);
            }
        }
        self.op(Op::v_lshl_add_u64, &[a, Src::ZERO, b])
    }

    fn scalar_with_carry(&mut self, first: Op, second: Op, a: Src, b: Src) -> Src {
        let low = self.push(Node::new(first, &[a.low(), b.low()]));
        let high = self.op(second, &[a.high(), b.high(), Src::one(Unit::Scc(low))]);
        Src::pair(self.result(low), high)
    }

    fn sub64(&mut self, a: Src, b: Src) -> Src {
        if let Some(bits) = b.constant() {
            return self.add64(a, imm64(bits.wrapping_neg()));
        }
        if !self.any_vector(&[a, b]) {
            return self.scalar_with_carry(Op::s_sub_u32, Op::s_subb_u32, a, b);
        }
        if self.is_extended(b, true) {
            return self.multiply_add(true, b.low(), imm(u32::MAX), a);
        }
        let low = self.push(Node::new(Op::v_sub_co_u32, &[a.low(), b.low()]));
        let high = self.op(Op::v_subb_co_u32, &[a.high(), b.high(), self.carry(low)]);
        Src::pair(self.result(low), high)
    }

    fn full_product(&mut self, signed: bool, a: Src, b: Src) -> Src {
        if self.any_vector(&[a, b]) {
            return self.multiply_add(signed, a, b, imm64(0));
        }
        Src::pair(self.binary(Mul, a, b), self.binary(if signed { SMulHigh } else { UMulHigh }, a, b))
    }

    fn mul64(&mut self, a: Src, b: Src) -> Src {
        if let Some(factor) = b.constant().filter(|factor| factor.is_power_of_two()) {
            return self.shift64(Shl, a, imm(factor.ilog2()));
        }
        if let Some(signed) = self.common_extension(&[a, b]) {
            return self.full_product(signed, a.low(), b.low());
        }
        let product = self.full_product(false, a.low(), b.low());
        let (first, second) = (self.binary(Mul, a.low(), b.high()), self.binary(Mul, a.high(), b.low()));
        let crossed = self.binary(Add, first, second);
        Src::pair(product.low(), self.binary(Add, product.high(), crossed))
    }

    fn shift64(&mut self, kind: Binary, a: Src, amount: Src) -> Src {
        let amount = self.shift_amount(amount, 63);
        let extension = self.common_extension(&[a]);
        match (kind, amount.imm()) {
            (_, Some(0)) => return a,
            (Shl, Some(by @ 32..)) => return Src::pair(Src::ZERO, self.binary(Shl, a.low(), imm(by - 32))),
            (Shl, Some(by)) if a.low() == Src::ZERO => {
                return Src::pair(Src::ZERO, self.binary(Shl, a.high(), imm(by)));
            }
            (Shl, Some(by @ ..=30)) if let Some(signed) = extension.filter(|_| self.is_vector(a)) => {
                return self.multiply_add(signed, a.low(), imm(1 << by), imm64(0));
            }
            (LShr | AShr, Some(by @ 32..)) => {
                let sign = self.extend(a.high(), kind == AShr).high();
                return Src::pair(self.binary(kind, a.high(), imm(by - 32)), sign);
            }
            (LShr | AShr, Some(_)) if extension == Some(false) => {
                return Src::pair(self.binary(LShr, a.low(), amount), Src::ZERO);
            }
            (AShr, Some(_)) if extension == Some(true) => {
                return Src::pair(self.binary(AShr, a.low(), amount), a.high());
            }
            (LShr | AShr, Some(by)) if a.low() == Src::ZERO => {
                // This is how a sign-extended index is scaled.
                if let Some(factor) = Some(1 << (32 - by)).filter(|_| by > 1 && self.is_vector(a)) {
                    return self.multiply_add(kind == AShr, a.high(), imm(factor), imm64(0));
                }
            }
            _ => {}
        }
        let (scalar, vector) = match kind {
            Shl => (Op::s_lshl_b64, Op::v_lshlrev_b64),
            LShr => (Op::s_lshr_b64, Op::v_lshrrev_b64),
            _ => (Op::s_ashr_i64, Op::v_ashrrev_i64),
        };
        if self.any_vector(&[a, amount]) { self.op(vector, &[amount, a]) } else { self.op(scalar, &[a, amount]) }
    }
}
