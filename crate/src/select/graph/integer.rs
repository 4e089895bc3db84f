//! 32-bit integer operations. Each goes to the scalar unit unless an operand is in a VGPR.

use super::Graph;
use super::node::Node;
use super::source::{Src, imm, int};
use crate::llvm;
use crate::target::{Modifiers, Op};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UMulHigh,
    SMulHigh,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
}

use Binary::*;

const FORMS: [(Binary, llvm::Op, Op, Op); 15] = [
    (Add, llvm::Op::Add, Op::s_add_i32, Op::v_add_u32),
    (Sub, llvm::Op::Sub, Op::s_sub_i32, Op::v_sub_u32),
    (Mul, llvm::Op::Mul, Op::s_mul_i32, Op::v_mul_lo_u32),
    (UMulHigh, llvm::Op::UMulHigh, Op::s_mul_hi_u32, Op::v_mul_hi_u32),
    (SMulHigh, llvm::Op::SMulHigh, Op::s_mul_hi_i32, Op::v_mul_hi_i32),
    (And, llvm::Op::And, Op::s_and_b32, Op::v_and_b32),
    (Or, llvm::Op::Or, Op::s_or_b32, Op::v_or_b32),
    (Xor, llvm::Op::Xor, Op::s_xor_b32, Op::v_xor_b32),
    (Shl, llvm::Op::Shl, Op::s_lshl_b32, Op::v_lshlrev_b32),
    (LShr, llvm::Op::LShr, Op::s_lshr_b32, Op::v_lshrrev_b32),
    (AShr, llvm::Op::AShr, Op::s_ashr_i32, Op::v_ashrrev_i32),
    (SMin, llvm::Op::SMin, Op::s_min_i32, Op::v_min_i32),
    (SMax, llvm::Op::SMax, Op::s_max_i32, Op::v_max_i32),
    (UMin, llvm::Op::UMin, Op::s_min_u32, Op::v_min_u32),
    (UMax, llvm::Op::UMax, Op::s_max_u32, Op::v_max_u32),
];

impl Binary {
    pub fn of(op: llvm::Op) -> Option<Self> {
        FORMS.iter().find(|form| op.is(form.1)).map(|form| form.0)
    }

    pub fn of_vector(op: Op) -> Option<Self> {
        FORMS.iter().find(|form| form.3 == op).map(|form| form.0)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Shl | LShr | AShr)
    }

    fn evaluate(self, a: u32, b: u32) -> u32 {
        match self {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            UMulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            SMulHigh => ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a.wrapping_shl(b),
            LShr => a.wrapping_shr(b),
            AShr => (a as i32).wrapping_shr(b) as u32,
            SMin => (a as i32).min(b as i32) as u32,
            SMax => (a as i32).max(b as i32) as u32,
            UMin => a.min(b),
            UMax => a.max(b),
        }
    }
}

impl Node {
    /// The operands, in LLVM's order, if this is either form of the operation.
    pub fn as_binary(&self, kind: Binary) -> Option<(Src, Src)> {
        let (_, _, scalar, vector) = FORMS[kind as usize];
        let reversed = self.op == vector && kind.is_shift();
        (self.op == scalar || self.op == vector)
            .then(|| (self.srcs[usize::from(reversed)], self.srcs[usize::from(!reversed)]))
    }
}

impl Graph<'_> {
    pub fn binary(&mut self, kind: Binary, a: Src, b: Src) -> Src {
        let commutes = kind != Sub && !kind.is_shift();
        let (a, b) = if commutes && a.imm().is_some() { (b, a) } else { (a, b) };
        let b = if kind.is_shift() { self.shift_amount(b, 31) } else { b };
        match (kind, a.imm(), b.imm()) {
            (_, Some(a), Some(b)) => return imm(kind.evaluate(a, b)),
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul, _, Some(1)) | (And, _, Some(u32::MAX)) => {
                return a;
            }
            (Mul | UMulHigh | SMulHigh | And, _, Some(0)) | (Or, _, Some(u32::MAX)) => return b,
            (Shl | LShr | AShr, Some(0), _) => return a,
            (Mul, _, Some(factor)) if factor.is_power_of_two() => return self.binary(Shl, a, imm(factor.ilog2())),
            (Xor, _, Some(u32::MAX)) => return self.unary(Op::s_not_b32, Op::v_not_b32, a),
            (And | Or, ..) if a == b => return a,
            _ => {}
        }
        if let Some(simpler) = b.imm().and_then(|constant| self.merge_constants(kind, a, constant)) {
            return simpler;
        }
        if let Some(simpler) = self.merge_operands(kind, a, b) {
            return simpler;
        }
        let (_, _, scalar, vector) = FORMS[kind as usize];
        match (self.is_vector(a), self.is_vector(b)) {
            (false, false) => self.op(scalar, &[a, b]),
            // The short encodings want the VGPR second.
            (true, false) if commutes => self.op(vector, &[b, a]),
            _ if kind.is_shift() => self.op(vector, &[b, a]),
            _ => self.op(vector, &[a, b]),
        }
    }

    /// Operands whose work one instruction can do together with this operation.
    fn merge_operands(&mut self, kind: Binary, a: Src, b: Src) -> Option<Src> {
        let operand_of = |src, op| self.definition(src).filter(|node| node.op == op).map(|node| node.srcs[0]);
        // Preparation counts the bits of a 64-bit integer by halves.
        let (narrow, wide, low_first) = match kind {
            // An or of three instructions' work is two once they are fused.
            Or => return self.bytes(a).or(self.bytes(b)).and_then(|bytes| self.permutation(bytes, 3)),
            Add => {
                let halves = Src::pair(operand_of(a, Op::s_bcnt1_i32_b32)?, operand_of(b, Op::s_bcnt1_i32_b32)?);
                return self.producer(halves).map(|_| self.op(Op::s_bcnt1_i32_b64, &[halves]));
            }
            UMin if operand_of(a, Op::s_ff1_i32_b32).is_some() => (Op::s_ff1_i32_b32, Op::s_ff1_i32_b64, true),
            UMin => (Op::s_flbit_i32_b32, Op::s_flbit_i32_b64, false),
            _ => return None,
        };
        let (near, far) =
            (operand_of(a, narrow)?, operand_of(self.with_constant(b, Or).filter(|or| or.1 == 32)?.0, narrow)?);
        Some(self.op(wide, &[if low_first { Src::pair(near, far) } else { Src::pair(far, near) }]))
    }

    /// Two operations with constants that one instruction can do.
    fn merge_constants(&mut self, kind: Binary, a: Src, outer: u32) -> Option<Src> {
        let inner = |kind| self.with_constant(a, kind);
        match kind {
            Add | And | Or | Xor if let Some((x, first)) = inner(kind) => {
                Some(self.binary(kind, x, imm(kind.evaluate(first, outer))))
            }
            Shl | LShr if let Some((x, first)) = inner(kind) => {
                Some(if first + outer < 32 { self.binary(kind, x, imm(first + outer)) } else { Src::ZERO })
            }
            AShr if let Some(&[x, Src::ZERO, width]) =
                self.definition(a).filter(|node| node.op == Op::v_bfe_i32).map(|node| node.srcs.as_slice()) =>
            {
                let width = width.imm().filter(|&width| outer < width && width < 32)?;
                Some(self.bit_field(x, outer, width - outer, true))
            }
            AShr if let Some((x, first)) = inner(AShr) => Some(self.binary(AShr, x, imm(31.min(first + outer)))),
            And if outer < u32::MAX && (outer + 1).is_power_of_two() => {
                let (x, offset) =
                    inner(LShr).or_else(|| inner(AShr).filter(|shift| shift.1 + outer.count_ones() <= 32))?;
                Some(self.bit_field(x, offset, outer.count_ones(), false))
            }
            LShr | AShr if let Some((x, left)) = inner(Shl).filter(|shift| shift.1 <= outer) => {
                Some(self.bit_field(x, outer - left, 32 - outer, kind == AShr))
            }
            LShr if let Some((x, mask)) =
                inner(And).filter(|and| (and.1 >> outer).wrapping_add(1).is_power_of_two()) =>
            {
                Some(self.bit_field(x, outer, (mask >> outer).count_ones(), false))
            }
            _ => None,
        }
    }

    /// `(x, c)` if the source is `x` combined with the constant `c`.
    pub fn with_constant(&self, src: Src, kind: Binary) -> Option<(Src, u32)> {
        let (a, b) = self.definition(src)?.as_binary(kind)?;
        let swapped = || a.imm().filter(|_| kind != Sub && !kind.is_shift()).map(|constant| (b, constant));
        b.imm().map(|constant| (a, constant)).or_else(swapped)
    }

    /// The hardware reads only the bits of `mask` in a shift's amount.
    pub fn shift_amount(&self, amount: Src, mask: u32) -> Src {
        match (amount.imm(), self.with_constant(amount, And)) {
            (Some(constant), _) => imm(constant & mask),
            (_, Some((unmasked, kept))) if kept & mask == mask => unmasked,
            _ => amount,
        }
    }

    pub fn unary(&mut self, scalar: Op, vector: Op, a: Src) -> Src {
        self.op(if self.is_vector(a) { vector } else { scalar }, &[a])
    }

    pub fn bit_field(&mut self, a: Src, offset: u32, width: u32, signed: bool) -> Src {
        let shift = if signed { AShr } else { LShr };
        if width == 0 {
            Src::ZERO
        } else if offset + width >= 32 {
            self.binary(shift, a, imm(offset))
        } else if let Some(bits) = a.imm() {
            imm(shift.evaluate(bits << (32 - offset - width), 32 - width))
        } else if offset == 0 && !signed {
            self.binary(And, a, imm((1 << width) - 1))
        } else if let Some((x, first)) = self.with_constant(a, LShr).filter(|shift| shift.1 + offset + width <= 32) {
            self.bit_field(x, first + offset, width, signed)
        } else if self.is_vector(a) {
            self.op(if signed { Op::v_bfe_i32 } else { Op::v_bfe_u32 }, &[a, imm(offset), imm(width)])
        } else {
            self.op(if signed { Op::s_bfe_i32 } else { Op::s_bfe_u32 }, &[a, imm(offset | width << 16)])
        }
    }

    /// The low half of `high:low >> amount % 32`.
    pub fn funnel_right(&mut self, high: Src, low: Src, amount: Src) -> Src {
        let amount = self.shift_amount(amount, 31);
        match amount.imm() {
            Some(0) => low,
            _ if high == Src::ZERO => self.binary(LShr, low, amount),
            Some(amount) if low == Src::ZERO => self.binary(Shl, high, imm(32 - amount)),
            _ if self.any_vector(&[high, low, amount]) => self.op(Op::v_alignbit_b32, &[high, low, amount]),
            _ => {
                let amount = self.binary(And, amount, imm(31));
                self.op(Op::s_lshr_b64, &[Src::pair(low, high), amount]).low()
            }
        }
    }

    /// The bits of `ones` where `mask` is set, and of `zeros` elsewhere.
    pub fn blend(&mut self, mask: u32, ones: Src, zeros: Src) -> Src {
        if self.any_vector(&[ones, zeros]) && ones.imm().is_none() {
            return self.op(Op::v_bfi_b32, &[imm(mask), ones, zeros]);
        }
        let (ones, zeros) = (self.binary(And, ones, imm(mask)), self.binary(And, zeros, imm(!mask)));
        self.binary(Or, ones, zeros)
    }

    pub fn saturating(&mut self, op: Op, a: Src, b: Src) -> Src {
        self.value(Node::new(op, &[a, b]).with_modifiers(Modifiers { clamp: true, ..Default::default() }))
    }

    pub fn count_ones(&mut self, a: Src) -> Src {
        if self.is_vector(a) {
            self.op(Op::v_bcnt_u32_b32, &[a, Src::ZERO])
        } else {
            self.op(Op::s_bcnt1_i32_b32, &[a])
        }
    }

    pub fn absolute(&mut self, a: Src) -> Src {
        if let Some(bits) = a.imm() {
            return int((bits as i32).wrapping_abs());
        }
        if !self.is_vector(a) {
            return self.op(Op::s_abs_i32, &[a]);
        }
        let negated = self.binary(Sub, Src::ZERO, a);
        self.binary(SMax, a, negated)
    }
}
