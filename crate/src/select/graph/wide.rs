//! 64-bit integer operations. An operand whose high half only extends its low half makes most of them cheaper.
//!
//! The vector unit's best tool is `v_mad_u64_u32` and its signed twin, which multiply two 32-bit integers and add a
//! 64-bit one. A scaled index is made with a zero addend, which the sum with its pointer then fills.

use super::Graph;
use super::integer::Binary::{self, *};
use super::node::Node;
use super::source::{Src, Unit, imm, imm64};
use crate::select::facts::Extension;
use crate::target::Op;

/// The bits of a 64-bit shift's amount that the hardware reads.
const WIDE_SHIFT_MASK: u32 = 63;
/// `v_lshl_add_u64` shifts by no more.
const LARGEST_FUSED_SHIFT: u32 = 4;
/// A larger power of two would be negative as a signed factor.
const LARGEST_SHIFT_BY_PRODUCT: u32 = 30;

impl Graph<'_> {
    pub fn extend(&mut self, low: Src, extension: Extension) -> Src {
        let high = match extension {
            Extension::Zero => Src::ZERO,
            // Merging this shift with an earlier one would hide that the pair is an extension.
            Extension::Sign if self.is_vector(low) => self.op(Op::v_ashrrev_i32, &[imm(31), low]),
            Extension::Sign => self.binary(AShr, low, imm(31)),
        };
        Src::pair(low, high)
    }

    fn is_extended(&self, a: Src, extension: Extension) -> bool {
        if extension == Extension::Zero {
            return a.high() == Src::ZERO;
        }
        if let Some(bits) = a.constant() {
            return i32::try_from(bits as i64).is_ok();
        }
        let Some(sign) = self.with_constant(a.high(), AShr).filter(|shift| shift.constant == 31) else { return false };
        sign.operand == a.low() || self.with_constant(a.low(), AShr).is_some_and(|low| low.operand == sign.operand)
    }

    /// How all the operands are extended from 32 bits, if they are.
    pub fn common_extension(&self, operands: &[Src]) -> Option<Extension> {
        Extension::find(|extension| operands.iter().all(|&operand| self.is_extended(operand, extension)))
    }

    /// `None` for the operations that the prepared form has on 32 bits alone.
    pub fn binary64(&mut self, kind: Binary, a: Src, b: Src) -> Option<Src> {
        Some(match kind {
            Add => self.add64(a, b),
            Sub => self.sub64(a, b),
            Mul => self.mul64(a, b),
            Shl => self.shift_left64(a, b),
            LShr => self.shift_right64(a, b, Extension::Zero),
            AShr => self.shift_right64(a, b, Extension::Sign),
            And => self.bitwise64(kind, Op::s_and_b64, a, b),
            Or => self.bitwise64(kind, Op::s_or_b64, a, b),
            Xor => self.bitwise64(kind, Op::s_xor_b64, a, b),
            UMulHigh | SMulHigh | SMin | SMax | UMin | UMax => return None,
        })
    }

    fn by_halves(&mut self, kind: Binary, a: Src, b: Src) -> Src {
        Src::pair(self.binary(kind, a.low(), b.low()), self.binary(kind, a.high(), b.high()))
    }

    /// A constant half often makes its part of the work trivial.
    fn bitwise64(&mut self, kind: Binary, scalar: Op, a: Src, b: Src) -> Src {
        let has_constant = [a, b].iter().flat_map(|src| src.units).any(|unit| matches!(unit, Unit::Imm(_)));
        if has_constant || self.any_vector(&[a, b]) { self.by_halves(kind, a, b) } else { self.op(scalar, &[a, b]) }
    }

    fn multiply_add(&mut self, extension: Extension, a: Src, b: Src, addend: Src) -> Src {
        let op = match extension {
            Extension::Zero => Op::v_mad_u64_u32,
            Extension::Sign => Op::v_mad_i64_i32,
        };
        self.op(op, &[a, b, addend])
    }

    pub fn add64(&mut self, a: Src, b: Src) -> Src {
        if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
            return imm64(a.wrapping_add(b));
        }
        let cannot_carry = a.low() == Src::ZERO || b.low() == Src::ZERO;
        if cannot_carry {
            return self.by_halves(Add, a, b);
        }
        if !self.any_vector(&[a, b]) {
            return self
                .on_pairs(Op::s_add_u64, a, b)
                .unwrap_or_else(|| self.with_carry(Op::s_add_u32, Op::s_addc_u32, a, b));
        }
        let has_wide_add = self.target.has(Op::v_lshl_add_u64);
        for (term, rest) in [(b, a), (a, b)] {
            let Some(node) = self.definition(term) else { continue };
            match (node.op, node.srcs.as_slice()) {
                (op @ (Op::v_mad_u64_u32 | Op::v_mad_i64_i32), &[x, y, addend]) if addend == imm64(0) => {
                    return self.op(op, &[x, y, rest]);
                }
                (Op::v_lshlrev_b64, &[amount, x])
                    if has_wide_add && amount.imm().is_some_and(|amount| amount <= LARGEST_FUSED_SHIFT) =>
                {
                    return self.op(Op::v_lshl_add_u64, &[x, amount, rest]);
                }
                _ => {}
            }
        }
        // A product with 1 needs no register for the high half of an extended term. Nor does an inline integer.
        for (term, rest) in [(b, a), (a, b)] {
            let is_inline = term.constant().is_some_and(|bits| (-16..=64).contains(&(bits as i64)));
            if !is_inline && let Some(extension) = self.common_extension(&[term]) {
                return self.multiply_add(extension, term.low(), imm(1), rest);
            }
        }
        if has_wide_add {
            self.op(Op::v_lshl_add_u64, &[a, Src::ZERO, b])
        } else {
            self.with_carry(Op::v_add_co_u32, Op::v_addc_co_u32, a, b)
        }
    }

    /// One scalar instruction, if the GPU has it and no move is needed to bring the halves of an operand together.
    fn on_pairs(&mut self, op: Op, a: Src, b: Src) -> Option<Src> {
        let is_ready = |src: Src| {
            self.moves_as_pair(src)
                || self.is_extended(src, Extension::Sign) && src.constant().is_none() && !self.is_vector(src)
        };
        (self.target.has(op) && is_ready(a) && is_ready(b)).then(|| self.op(op, &[a, b]))
    }

    /// Two instructions, of which the first hands a carry to the second: in scc, or in a mask.
    fn with_carry(&mut self, first: Op, second: Op, a: Src, b: Src) -> Src {
        let low = self.push(Node::new(first, &[a.low(), b.low()]));
        let carry = if self[low].vector { self.carry(low) } else { Src::one(Unit::Scc(low)) };
        let high = self.op(second, &[a.high(), b.high(), carry]);
        Src::pair(self.result(low), high)
    }

    fn sub64(&mut self, a: Src, b: Src) -> Src {
        if let Some(bits) = b.constant() {
            self.add64(a, imm64(bits.wrapping_neg()))
        } else if !self.any_vector(&[a, b]) {
            self.on_pairs(Op::s_sub_u64, a, b).unwrap_or_else(|| self.with_carry(Op::s_sub_u32, Op::s_subb_u32, a, b))
        } else if self.is_extended(b, Extension::Sign) {
            self.multiply_add(Extension::Sign, b.low(), imm(u32::MAX), a)
        } else {
            self.with_carry(Op::v_sub_co_u32, Op::v_subb_co_u32, a, b)
        }
    }

    /// All 64 bits of the product of two 32-bit integers.
    fn full_product(&mut self, extension: Extension, a: Src, b: Src) -> Src {
        if self.any_vector(&[a, b]) {
            return self.multiply_add(extension, a, b, imm64(0));
        }
        let high = if extension == Extension::Sign { SMulHigh } else { UMulHigh };
        Src::pair(self.binary(Mul, a, b), self.binary(high, a, b))
    }

    fn mul64(&mut self, a: Src, b: Src) -> Src {
        if let Some(factor) = b.constant().filter(|factor| factor.is_power_of_two()) {
            return self.shift_left64(a, imm(factor.ilog2()));
        }
        if let Some(extension) = self.common_extension(&[a, b]) {
            return self.full_product(extension, a.low(), b.low());
        }
        if self.target.has(Op::s_mul_u64) && !self.any_vector(&[a, b]) {
            return self.op(Op::s_mul_u64, &[a, b]);
        }
        // The product of the high halves lies wholly beyond 64 bits.
        let product = self.full_product(Extension::Zero, a.low(), b.low());
        let first = self.binary(Mul, a.low(), b.high());
        let second = self.binary(Mul, a.high(), b.low());
        let crossed = self.binary(Add, first, second);
        Src::pair(product.low(), self.binary(Add, product.high(), crossed))
    }

    fn shift_left64(&mut self, a: Src, amount: Src) -> Src {
        let amount = self.shift_amount(amount, WIDE_SHIFT_MASK);
        match amount.imm() {
            Some(0) => a,
            Some(by @ 32..) => Src::pair(Src::ZERO, self.binary(Shl, a.low(), imm(by - 32))),
            Some(by) if a.low() == Src::ZERO => Src::pair(Src::ZERO, self.binary(Shl, a.high(), imm(by))),
            Some(by @ ..=LARGEST_SHIFT_BY_PRODUCT)
                if self.is_vector(a)
                    && let Some(extension) = self.common_extension(&[a]) =>
            {
                self.multiply_add(extension, a.low(), imm(1 << by), imm64(0))
            }
            _ => self.shift_whole(Op::s_lshl_b64, Op::v_lshlrev_b64, a, amount),
        }
    }

    /// `fill` says what comes in from the left.
    fn shift_right64(&mut self, a: Src, amount: Src, fill: Extension) -> Src {
        let amount = self.shift_amount(amount, WIDE_SHIFT_MASK);
        match (amount.imm(), self.common_extension(&[a])) {
            (Some(0), _) => a,
            (Some(by @ 32..), _) => {
                let sign = self.extend(a.high(), fill).high();
                Src::pair(self.binary(Binary::shift_right(fill), a.high(), imm(by - 32)), sign)
            }
            (Some(_), Some(Extension::Zero)) => Src::pair(self.binary(LShr, a.low(), amount), Src::ZERO),
            (Some(_), Some(Extension::Sign)) if fill == Extension::Sign => {
                Src::pair(self.binary(AShr, a.low(), amount), a.high())
            }
            // This is how a sign-extended index is scaled.
            (Some(by), _) if a.low() == Src::ZERO && 32 - by <= LARGEST_SHIFT_BY_PRODUCT && self.is_vector(a) => {
                self.multiply_add(fill, a.high(), imm(1 << (32 - by)), imm64(0))
            }
            _ if fill == Extension::Sign => self.shift_whole(Op::s_ashr_i64, Op::v_ashrrev_i64, a, amount),
            _ => self.shift_whole(Op::s_lshr_b64, Op::v_lshrrev_b64, a, amount),
        }
    }

    fn shift_whole(&mut self, scalar: Op, vector: Op, a: Src, amount: Src) -> Src {
        if self.any_vector(&[a, amount]) { self.op(vector, &[amount, a]) } else { self.op(scalar, &[a, amount]) }
    }
}
