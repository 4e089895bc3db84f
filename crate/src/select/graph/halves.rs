//! Packing two 16-bit values into a register. Where both come from like operations, one packed instruction does both.
//!
//! Preparation takes vectors of 16-bit elements apart, and computes each element in a register of its own. Packing
//! undoes that from the results upwards: if the low 16 bits of both values come from the same operation, it packs
//! their operands in turn and applies the packed form. The walk ends at constants, and at two halves of one register,
//! which a packed instruction selects for nothing. Any other pair of operands has to be gathered by an instruction,
//! and the packed form is only taken if that costs no more than gathering the results would.

use smallvec::{SmallVec, smallvec};

use super::Graph;
use super::integer::Binary;
use super::node::Node;
use super::source::{Src, imm, int};
use crate::select::facts::Extension;
use crate::target::{Format, Op, Op::*};

/// How many operations one packing may look at. Without a bound it would visit shared operands again and again.
const FUEL: u32 = 48;
const LOW_HALF: u32 = 0xffff;

/// The low or high half of a register, perhaps a negated float.
#[derive(Clone, Copy)]
struct Half {
    whole: Src,
    is_high: bool,
}

impl Half {
    fn low(whole: Src) -> Half {
        Half { whole, is_high: false }
    }

    fn constant(self) -> Option<u32> {
        self.whole.imm().map(|bits| if self.is_high { bits >> 16 } else { bits & LOW_HALF })
    }

    fn shares_register_with(self, other: Half) -> bool {
        self.whole.plain() == other.whole.plain()
    }
}

/// An operation on 16 bits, by its packed instruction.
struct HalfOperation {
    op: Op,
    clamp: bool,
    operands: SmallVec<[Half; 3]>,
}

impl HalfOperation {
    /// The bits of a register from `offset` to the end of the half that it is in.
    fn shift_right(op: Op, whole: Src, offset: u32) -> Self {
        Self {
            op,
            clamp: false,
            operands: smallvec![Half::low(imm(offset % 16)), Half { whole, is_high: offset >= 16 }],
        }
    }
}

impl Graph<'_> {
    /// A register with the low 16 bits of each.
    pub fn pack_halves(&mut self, low: Src, high: Src) -> Src {
        if high == Src::UNDEF {
            low
        } else if low == Src::UNDEF || low == Src::ZERO {
            self.binary(Binary::Shl, high, imm(16))
        } else if high == Src::ZERO {
            self.binary(Binary::And, low, imm(LOW_HALF))
        } else if let Some(permuted) = self.permutation(self.bytes(low).packed(self.bytes(high))) {
            permuted
        } else {
            let (halves, mut fuel) = ([self.half(low), self.half(high)], FUEL);
            self.packed(halves, &mut fuel).unwrap_or_else(|| self.gather(halves))
        }
    }

    /// Where the low 16 bits of a value can be found.
    fn half(&self, src: Src) -> Half {
        let plain = src.plain();
        let shifted = |kind| self.with_constant(plain, kind).filter(|shift| shift.constant == 16);
        let (whole, is_high) = if let Some(&[whole, Src::ZERO, width]) = self.sources_of(plain, v_bfe_i32)
            && width.imm().is_some_and(|width| width >= 16)
        {
            (whole, false)
        } else if let Some(shift) = shifted(Binary::LShr).or_else(|| shifted(Binary::AShr)) {
            (shift.operand, true)
        } else {
            (self.without_mask(plain, LOW_HALF), false)
        };
        Half { whole: Src { modifiers: src.modifiers, ..whole }, is_high }
    }

    /// Whether all the sources of a node are extensions of their low 16 bits.
    fn reads_extended_halves(&self, node: &Node, extension: Extension) -> bool {
        node.srcs.iter().all(|&src| {
            if let Some(bits) = src.imm() {
                return match extension {
                    Extension::Zero => u16::try_from(bits).is_ok(),
                    Extension::Sign => i16::try_from(bits as i32).is_ok(),
                };
            }
            self.definition(src).is_some_and(|node| match (extension, node.op, node.srcs.as_slice()) {
                (Extension::Sign, v_bfe_i32, &[_, _, width]) => width == imm(16),
                (Extension::Sign, v_ashrrev_i32, &[by, _]) | (Extension::Zero, v_lshrrev_b32, &[by, _]) => {
                    by == imm(16)
                }
                (Extension::Zero, v_and_b32, &[mask, _]) => mask == imm(LOW_HALF),
                _ => false,
            })
        })
    }

    /// The operation that gives a half. The low 16 bits of a sum, a product or a left shift depend on the low 16 bits
    /// of the operands alone. Those of a minimum or a maximum do so only if the operands are extended.
    fn half_operation(&self, half: Half) -> Option<HalfOperation> {
        let node = &self[self.producer(half.whole.plain())?];
        let has_abs = node.srcs.iter().any(|src| src.is_abs());
        if half.is_high || !self.is_repeatable(node) || !node.modifiers.is_empty() || has_abs {
            return None;
        }
        let mut operands: SmallVec<[Half; 3]> = node.srcs.iter().map(|&src| self.half(src)).collect();
        let are_extended = |extension| self.reads_extended_halves(node, extension);
        let op = match (node.op, node.srcs.as_slice()) {
            (v_add_f16, _) => v_pk_add_f16,
            (v_sub_f16, _) => {
                operands[1].whole = operands[1].whole.neg();
                v_pk_add_f16
            }
            (v_mul_f16, _) => v_pk_mul_f16,
            (v_fma_f16, _) => v_pk_fma_f16,
            (v_min_f16, _) => v_pk_min_f16,
            (v_max_f16, _) => v_pk_max_f16,
            (v_minimum_f16, _) => v_pk_minimum_f16,
            (v_maximum_f16, _) => v_pk_maximum_f16,
            (v_add_u32, _) => v_pk_add_u16,
            (v_sub_u32, _) => v_pk_sub_u16,
            (v_mul_lo_u32 | v_mul_u32_u24 | v_mul_i32_i24, _) => v_pk_mul_lo_u16,
            (v_and_b32 | v_or_b32 | v_xor_b32 | v_not_b32, _) => node.op,
            (v_min_i32, _) if are_extended(Extension::Sign) => v_pk_min_i16,
            (v_max_i32, _) if are_extended(Extension::Sign) => v_pk_max_i16,
            (v_min_u32, _) if are_extended(Extension::Zero) => v_pk_min_u16,
            (v_max_u32, _) if are_extended(Extension::Zero) => v_pk_max_u16,
            (v_min_i32 | v_min_u32, _) => return self.saturating_operation(half.whole),
            (v_lshlrev_b32, &[by, _]) if by.imm()? < 16 => v_pk_lshlrev_b16,
            (v_lshrrev_b32 | v_ashrrev_i32, &[by, whole]) if by.imm()? > 16 => {
                let op = if node.op == v_lshrrev_b32 { v_pk_lshrrev_b16 } else { v_pk_ashrrev_i16 };
                return Some(HalfOperation::shift_right(op, whole, by.imm()?));
            }
            (v_bfe_u32 | v_bfe_i32, &[whole, offset, width])
                if offset.imm()? < 16 && offset.imm()? + width.imm()? == 16 =>
            {
                let op = if node.op == v_bfe_u32 { v_pk_lshrrev_b16 } else { v_pk_ashrrev_i16 };
                return Some(HalfOperation::shift_right(op, whole, offset.imm()?));
            }
            _ => return None,
        };
        Some(HalfOperation { op, clamp: false, operands })
    }

    /// A sum or difference of extended halves that is then brought back into their range.
    fn saturating_operation(&self, src: Src) -> Option<HalfOperation> {
        let bounded = |src, kind, bound: i32| {
            self.with_constant(src, kind).filter(|clamp| clamp.constant as i32 == bound).map(|clamp| clamp.operand)
        };
        let (exact, extension) = match bounded(src, Binary::UMin, u16::MAX.into()) {
            Some(exact) => (exact, Extension::Zero),
            None => {
                let not_too_small = bounded(src, Binary::SMin, i16::MAX.into())?;
                (bounded(not_too_small, Binary::SMax, i16::MIN.into())?, Extension::Sign)
            }
        };
        let node = self.definition(exact).filter(|node| self.reads_extended_halves(node, extension))?;
        let op = match (node.op, extension) {
            (v_add_u32, Extension::Zero) => v_pk_add_u16,
            (v_add_u32, Extension::Sign) => v_pk_add_i16,
            (v_sub_u32, Extension::Sign) => v_pk_sub_i16,
            _ => return None,
        };
        Some(HalfOperation { op, clamp: true, operands: node.srcs.iter().map(|&src| self.half(src)).collect() })
    }

    /// Both halves in one register, at no cost or in place of other work. Their negations are left to the user.
    fn packed(&mut self, [low, high]: [Half; 2], fuel: &mut u32) -> Option<Src> {
        if let (Some(low), Some(high)) = (low.constant(), high.constant()) {
            return Some(imm(high << 16 | low));
        }
        if low.shares_register_with(high) && !low.is_high && high.is_high {
            return Some(low.whole.plain());
        }
        if let Some(rounded) = self.rounded_pair([low, high]) {
            return Some(rounded);
        }
        *fuel = fuel.checked_sub(1)?;
        let (low, high) = (self.half_operation(low)?, self.half_operation(high)?);
        if low.op != high.op || low.clamp != high.clamp || !self.target.has(low.op) {
            return None;
        }
        // The bitwise operations have no packed form that could select halves.
        let can_select = low.op.format() == Format::Vop3p;
        let mut node = Node::new(low.op, &[]);
        node.modifiers.clamp = low.clamp;
        let mut gathered = 0;
        for (&a, &b) in low.operands.iter().zip(&high.operands) {
            let (src, reads_high) = if !can_select || !a.shares_register_with(b) {
                let src = self.packed([a, b], fuel).unwrap_or_else(|| {
                    gathered += 1;
                    self.gather([a, b])
                });
                (src, [false, true])
            } else if let (Some(bits), false, false) = (a.whole.imm(), a.is_high, b.is_high) {
                // A packed instruction reads an inline constant from the low half.
                (int((bits as i16).into()), [false; 2])
            } else {
                (a.whole.plain(), [a.is_high, b.is_high])
            };
            node.push_packed_source(src, reads_high, [a.whole.is_neg(), b.whole.is_neg()]);
        }
        // Gathering one operand costs what gathering the result would have.
        if gathered <= 1 { Some(self.value(node)) } else { None }
    }

    /// One conversion in place of the two that round the halves from f32.
    fn rounded_pair(&mut self, halves: [Half; 2]) -> Option<Src> {
        let [low, high] = halves.map(|half| {
            let node = &self[self.producer(half.whole.plain())?];
            let op = match (node.op, node.srcs.as_slice()) {
                (v_cvt_f16_f32, _) => v_cvt_pk_f16_f32,
                (v_cvt_pk_bf16_f32, [_, Src::ZERO]) => v_cvt_pk_bf16_f32,
                _ => return None,
            };
            (!half.is_high && node.modifiers.is_empty() && self.is_repeatable(node)).then(|| (op, node.srcs[0]))
        });
        let ((op, low), (other, high)) = low.zip(high)?;
        (op == other && self.target.has(op)).then(|| self.op(op, &[low, high]))
    }

    /// Both halves in one register, by an instruction that does nothing else.
    fn gather(&mut self, halves: [Half; 2]) -> Src {
        let [low, high] = halves.map(|half| half.whole.plain());
        if self.any_vector(&[low, high]) {
            let [first, second] = halves.map(|half| if half.is_high { 2 } else { 0 });
            return self.permute(low, high, [first, first + 1, second + 4, second + 5]);
        }
        if halves[0].is_high && self.target.has(s_pack_hl_b32_b16) {
            return self.op(if halves[1].is_high { s_pack_hh_b32_b16 } else { s_pack_hl_b32_b16 }, &[low, high]);
        }
        let low = if halves[0].is_high { self.binary(Binary::LShr, low, imm(16)) } else { low };
        self.op(if halves[1].is_high { s_pack_lh_b32_b16 } else { s_pack_ll_b32_b16 }, &[low, high])
    }
}
