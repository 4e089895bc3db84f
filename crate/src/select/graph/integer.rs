//! 32-bit integer operations. Each goes to the scalar unit unless an operand is in a VGPR.
//!
//! Preparation has folded the program's own arithmetic. The folding here is for the operations that lowering makes,
//! such as the high half of a 64-bit sum or an offset into the frame, and lets the callers ignore their trivial cases.

use super::Graph;
use super::node::Node;
use super::source::{Src, imm, int};
use crate::llvm::{self, rules};
use crate::select::facts::Extension;
use crate::target::Op;

/// The bits of a 32-bit shift's amount that the hardware reads.
pub const SHIFT_MASK: u32 = 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

struct Forms {
    kind: Binary,
    meaning: llvm::Op,
    scalar: Op,
    /// A vector shift takes its amount first.
    vector: Op,
}

macro_rules! forms {
    ($($kind:ident $scalar:ident $vector:ident,)*) => {
        [$(Forms { kind: $kind, meaning: llvm::Op::$kind, scalar: Op::$scalar, vector: Op::$vector }),*]
    };
}

/// In the order of [`Binary`].
const FORMS: [Forms; 15] = forms![
    Add s_add_i32 v_add_u32,
    Sub s_sub_i32 v_sub_u32,
    Mul s_mul_i32 v_mul_lo_u32,
    UMulHigh s_mul_hi_u32 v_mul_hi_u32,
    SMulHigh s_mul_hi_i32 v_mul_hi_i32,
    And s_and_b32 v_and_b32,
    Or s_or_b32 v_or_b32,
    Xor s_xor_b32 v_xor_b32,
    Shl s_lshl_b32 v_lshlrev_b32,
    LShr s_lshr_b32 v_lshrrev_b32,
    AShr s_ashr_i32 v_ashrrev_i32,
    SMin s_min_i32 v_min_i32,
    SMax s_max_i32 v_max_i32,
    UMin s_min_u32 v_min_u32,
    UMax s_max_u32 v_max_u32,
];

impl Binary {
    pub fn of(op: llvm::Op) -> Option<Self> {
        FORMS.iter().find(|forms| op.is(forms.meaning)).map(|forms| forms.kind)
    }

    pub fn of_vector(op: Op) -> Option<Self> {
        FORMS.iter().find(|forms| forms.vector == op).map(|forms| forms.kind)
    }

    pub fn shift_right(extension: Extension) -> Self {
        match extension {
            Extension::Zero => LShr,
            Extension::Sign => AShr,
        }
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Shl | LShr | AShr)
    }

    fn forms(self) -> &'static Forms {
        let forms = &FORMS[self as usize];
        debug_assert_eq!(forms.kind, self);
        forms
    }

    fn commutes(self) -> bool {
        self.forms().meaning.is_commutative()
    }

    fn evaluate(self, a: u32, b: u32) -> u32 {
        rules::evaluate(self.forms().meaning, a.into(), b.into(), u32::BITS) as u32
    }
}

/// An operation of which one operand is a constant.
#[derive(Clone, Copy)]
pub struct WithConstant {
    pub operand: Src,
    pub constant: u32,
}

impl Node {
    /// The operands, in LLVM's order, if this is either form of the operation.
    pub fn as_binary(&self, kind: Binary) -> Option<[Src; 2]> {
        let forms = kind.forms();
        if self.op == forms.vector && kind.is_shift() {
            Some([self.srcs[1], self.srcs[0]])
        } else if self.op == forms.vector || self.op == forms.scalar {
            Some([self.srcs[0], self.srcs[1]])
        } else {
            None
        }
    }
}

impl Graph<'_> {
    pub fn binary(&mut self, kind: Binary, a: Src, b: Src) -> Src {
        let (a, b) = if kind.commutes() && a.imm().is_some() { (b, a) } else { (a, b) };
        let b = if kind.is_shift() { self.shift_amount(b, SHIFT_MASK) } else { b };
        if let Some(simpler) = self.fold_trivial(kind, a, b) {
            return simpler;
        }
        if let Some(simpler) = b.imm().and_then(|constant| self.merge_constants(kind, a, constant)) {
            return simpler;
        }
        if let Some(simpler) = self.merge_operands(kind, a, b) {
            return simpler;
        }
        let forms = kind.forms();
        match (self.is_vector(a), self.is_vector(b)) {
            (false, false) => self.op(forms.scalar, &[a, b]),
            // The short encodings want the VGPR second.
            (true, false) if kind.commutes() => self.op(forms.vector, &[b, a]),
            _ if kind.is_shift() => self.op(forms.vector, &[b, a]),
            _ => self.op(forms.vector, &[a, b]),
        }
    }

    fn fold_trivial(&mut self, kind: Binary, a: Src, b: Src) -> Option<Src> {
        let meaning = kind.forms().meaning;
        match (kind, a.imm(), b.imm()) {
            (_, Some(a), Some(b)) => Some(imm(kind.evaluate(a, b))),
            (_, _, Some(constant)) if rules::is_neutral(meaning, constant.into(), u32::BITS) => Some(a),
            (Mul | UMulHigh | SMulHigh | And, _, Some(0)) | (Or, _, Some(u32::MAX)) => Some(b),
            (Shl | LShr | AShr, Some(0), _) => Some(a),
            (Mul, _, Some(factor)) if factor.is_power_of_two() => Some(self.binary(Shl, a, imm(factor.ilog2()))),
            (Xor, _, Some(u32::MAX)) => Some(self.unary(Op::s_not_b32, Op::v_not_b32, a)),
            _ if a == b && rules::is_idempotent(meaning) => Some(a),
            _ => None,
        }
    }

    /// Operands whose work one instruction can do together with this operation. Preparation counts the bits of a
    /// 64-bit integer by halves, and the scalar unit can do both at once.
    fn merge_operands(&mut self, kind: Binary, a: Src, b: Src) -> Option<Src> {
        let operand_of = |src, op| Some(self.sources_of(src, op)?[0]);
        // The count of zeros in the half that is searched second has 32 added, by an or.
        let second_half = |op| operand_of(self.with_constant(b, Or).filter(|or| or.constant == 32)?.operand, op);
        match kind {
            Or => self.permutation(self.bytes(a).or(self.bytes(b))?),
            Add => {
                let whole = Src::pair(operand_of(a, Op::s_bcnt1_i32_b32)?, operand_of(b, Op::s_bcnt1_i32_b32)?);
                self.producer(whole).is_some().then(|| self.op(Op::s_bcnt1_i32_b64, &[whole]))
            }
            UMin if let Some(low) = operand_of(a, Op::s_ff1_i32_b32) => {
                let high = second_half(Op::s_ff1_i32_b32)?;
                Some(self.op(Op::s_ff1_i32_b64, &[Src::pair(low, high)]))
            }
            UMin if let Some(high) = operand_of(a, Op::s_flbit_i32_b32) => {
                let low = second_half(Op::s_flbit_i32_b32)?;
                Some(self.op(Op::s_flbit_i32_b64, &[Src::pair(low, high)]))
            }
            _ => None,
        }
    }

    /// Two operations with constants that one instruction can do: two of a kind, or the two that make a bit field.
    fn merge_constants(&mut self, kind: Binary, a: Src, outer: u32) -> Option<Src> {
        let inner = |kind| self.with_constant(a, kind);
        let is_low_mask = |mask: u32| mask.wrapping_add(1).is_power_of_two();
        match kind {
            Add | And | Or | Xor | Shl | LShr | AShr if let Some(first) = inner(kind) => {
                match rules::chained(kind.forms().meaning, first.constant.into(), outer.into(), u32::BITS) {
                    Some(both) => Some(self.binary(kind, first.operand, imm(both as u32))),
                    // The two shifts leave no bit.
                    None => Some(Src::ZERO),
                }
            }
            AShr if let Some(&[x, Src::ZERO, width]) = self.sources_of(a, Op::v_bfe_i32) => {
                let width = width.imm().filter(|&width| outer < width && width < 32)?;
                Some(self.bit_field(x, outer, width - outer, Extension::Sign))
            }
            And if is_low_mask(outer) => {
                let width = outer.count_ones();
                let shift = inner(LShr).or_else(|| inner(AShr).filter(|shift| shift.constant + width <= 32))?;
                Some(self.bit_field(shift.operand, shift.constant, width, Extension::Zero))
            }
            LShr | AShr if let Some(left) = inner(Shl).filter(|left| left.constant <= outer) => {
                let extension = Extension::signed_if(kind == AShr);
                Some(self.bit_field(left.operand, outer - left.constant, 32 - outer, extension))
            }
            LShr if let Some(and) = inner(And).filter(|and| is_low_mask(and.constant >> outer)) => {
                Some(self.bit_field(and.operand, outer, (and.constant >> outer).count_ones(), Extension::Zero))
            }
            _ => None,
        }
    }

    /// The parts of a source that is this operation on something and a constant.
    pub fn with_constant(&self, src: Src, kind: Binary) -> Option<WithConstant> {
        let [a, b] = self.definition(src)?.as_binary(kind)?;
        match (a.imm(), b.imm()) {
            (_, Some(constant)) => Some(WithConstant { operand: a, constant }),
            (Some(constant), _) if kind.commutes() => Some(WithConstant { operand: b, constant }),
            _ => None,
        }
    }

    /// The source without an `and` that changes none of the bits that will be read.
    pub fn without_mask(&self, src: Src, read_bits: u32) -> Src {
        match self.with_constant(src, And) {
            Some(and) if and.constant & read_bits == read_bits => and.operand,
            _ => src,
        }
    }

    /// The hardware reads only the bits of `mask` in a shift's amount.
    pub fn shift_amount(&self, amount: Src, mask: u32) -> Src {
        match amount.imm() {
            Some(constant) => imm(constant & mask),
            None => self.without_mask(amount, mask),
        }
    }

    pub fn unary(&mut self, scalar: Op, vector: Op, a: Src) -> Src {
        self.op(if self.is_vector(a) { vector } else { scalar }, &[a])
    }

    /// The `width` bits from `offset` up, extended to 32.
    pub fn bit_field(&mut self, a: Src, offset: u32, width: u32, extension: Extension) -> Src {
        let shift = Binary::shift_right(extension);
        let (scalar, vector) = match extension {
            Extension::Zero => (Op::s_bfe_u32, Op::v_bfe_u32),
            Extension::Sign => (Op::s_bfe_i32, Op::v_bfe_i32),
        };
        if width == 0 {
            Src::ZERO
        } else if offset + width >= 32 {
            self.binary(shift, a, imm(offset))
        } else if let Some(bits) = a.imm() {
            imm(shift.evaluate(bits << (32 - offset - width), 32 - width))
        } else if offset == 0 && extension == Extension::Zero {
            self.binary(And, a, imm((1 << width) - 1))
        } else if let Some(shift) = self.with_constant(a, LShr).filter(|shift| shift.constant + offset + width <= 32) {
            self.bit_field(shift.operand, shift.constant + offset, width, extension)
        } else if self.is_vector(a) {
            self.op(vector, &[a, imm(offset), imm(width)])
        } else {
            self.op(scalar, &[a, imm(offset | width << 16)])
        }
    }

    /// The low half of `high:low >> amount % 32`.
    pub fn funnel_right(&mut self, high: Src, low: Src, amount: Src) -> Src {
        let amount = self.shift_amount(amount, SHIFT_MASK);
        match amount.imm() {
            Some(0) => low,
            _ if high == Src::ZERO => self.binary(LShr, low, amount),
            Some(amount) if low == Src::ZERO => self.binary(Shl, high, imm(32 - amount)),
            _ if self.any_vector(&[high, low, amount]) => self.op(Op::v_alignbit_b32, &[high, low, amount]),
            _ => {
                let amount = self.binary(And, amount, imm(SHIFT_MASK));
                self.op(Op::s_lshr_b64, &[Src::pair(low, high), amount]).low()
            }
        }
    }

    /// The bits of `ones` where `mask` is set, and of `zeros` elsewhere.
    pub fn blend(&mut self, mask: u32, ones: Src, zeros: Src) -> Src {
        if self.any_vector(&[ones, zeros]) && ones.imm().is_none() {
            return self.op(Op::v_bfi_b32, &[imm(mask), ones, zeros]);
        }
        let ones = self.binary(And, ones, imm(mask));
        let zeros = self.binary(And, zeros, imm(!mask));
        self.binary(Or, ones, zeros)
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
