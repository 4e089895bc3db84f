//! Packing two 16-bit values into a register. Where both come from like operations, one packed instruction does both.

use smallvec::{SmallVec, smallvec};

use super::Graph;
use super::integer::Binary;
use super::node::Node;
use super::source::{Src, imm, int};
use crate::target::{Format, Op, Op::*, SourceModifiers};

/// How many operations one packing may look at. Without a bound it would visit shared operands again and again.
const FUEL: u32 = 48;

/// The low or high half of a register, perhaps a negated float.
#[derive(Clone, Copy)]
struct Half {
    whole: Src,
    is_high: bool,
}

/// An operation on 16 bits, by its packed instruction.
struct Narrow {
    op: Op,
    clamp: bool,
    operands: SmallVec<[Half; 3]>,
}

impl Graph<'_> {
    /// Where the low 16 bits of a value can be found.
    fn half(&self, src: Src) -> Half {
        let found = self.definition(src.plain()).and_then(|node| match (node.op, node.srcs.as_slice()) {
            (v_bfe_i32, &[whole, Src::ZERO, width]) if width.imm() >= Some(16) => Some((whole, false)),
            _ if let Some((whole, by)) = node.as_binary(Binary::LShr).or(node.as_binary(Binary::AShr)) => {
                (by == imm(16)).then_some((whole, true))
            }
            _ => self
                .with_constant(src.plain(), Binary::And)
                .filter(|and| and.1 & 0xffff == 0xffff)
                .map(|and| (and.0, false)),
        });
        found.map_or(Half { whole: src, is_high: false }, |(whole, is_high)| Half {
            whole: Src { modifiers: src.modifiers, ..whole },
            is_high,
        })
    }

    /// Whether a value is the extension of its low 16 bits.
    fn is_extended_half(&self, src: Src, signed: bool) -> bool {
        match (src.imm(), self.definition(src).map(|node| (node.op, node.srcs.as_slice()))) {
            (Some(bits), _) => bits.wrapping_add(if signed { 0x8000 } else { 0 }) <= 0xffff,
            (_, Some((v_bfe_i32, &[_, _, width]))) => signed && width == imm(16),
            (_, Some((op @ (v_ashrrev_i32 | v_lshrrev_b32), &[by, _]))) => {
                by == imm(16) && signed == (op == v_ashrrev_i32)
            }
            (_, Some((v_and_b32, &[mask, _]))) => !signed && mask == imm(0xffff),
            _ => false,
        }
    }

    /// The operation that gives the low 16 bits of a value.
    fn narrow(&self, half: Half) -> Option<Narrow> {
        let node = &self[self.producer(half.whole.plain()).filter(|_| !half.is_high)?];
        if !self.is_near(node)
            || !node.modifiers.is_empty()
            || node.srcs.iter().any(|src| src.modifiers.contains(SourceModifiers::ABS))
        {
            return None;
        }
        let mut operands: SmallVec<[Half; 3]> = node.srcs.iter().map(|&src| self.half(src)).collect();
        let are_extended = |signed| node.srcs.iter().all(|&src| self.is_extended_half(src, signed));
        let shift = |op, whole, offset: u32| {
            let operands =
                smallvec![Half { whole: imm(offset % 16), is_high: false }, Half { whole, is_high: offset >= 16 }];
            Some(Narrow { op, clamp: false, operands })
        };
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
            (v_add_u32, _) => v_pk_add_u16,
            (v_sub_u32, _) => v_pk_sub_u16,
            (v_mul_lo_u32 | v_mul_u32_u24 | v_mul_i32_i24, _) => v_pk_mul_lo_u16,
            (v_and_b32 | v_or_b32 | v_xor_b32 | v_not_b32, _) => node.op,
            (v_min_i32, _) if are_extended(true) => v_pk_min_i16,
            (v_max_i32, _) if are_extended(true) => v_pk_max_i16,
            (v_min_u32, _) if are_extended(false) => v_pk_min_u16,
            (v_max_u32, _) if are_extended(false) => v_pk_max_u16,
            (v_min_i32 | v_min_u32, _) => return self.saturated(half.whole),
            (v_lshlrev_b32, &[by, _]) if by.imm()? < 16 => v_pk_lshlrev_b16,
            (v_lshrrev_b32, &[by, whole]) if by.imm()? > 16 => return shift(v_pk_lshrrev_b16, whole, by.imm()?),
            (v_ashrrev_i32, &[by, whole]) if by.imm()? > 16 => return shift(v_pk_ashrrev_i16, whole, by.imm()?),
            (v_bfe_u32 | v_bfe_i32, &[whole, offset, width])
                if offset.imm()? < 16 && width == imm(16 - offset.imm()?) =>
            {
                return shift(
                    if node.op == v_bfe_u32 { v_pk_lshrrev_b16 } else { v_pk_ashrrev_i16 },
                    whole,
                    offset.imm()?,
                );
            }
            _ => return None,
        };
        Some(Narrow { op, clamp: false, operands })
    }

    /// A sum or difference of extended halves that is then brought back into their range.
    fn saturated(&self, src: Src) -> Option<Narrow> {
        let (exact, signed) = match (self.with_constant(src, Binary::UMin), self.with_constant(src, Binary::SMin)) {
            (Some((sum, 0xffff)), _) => (sum, false),
            (_, Some((rest, 0x7fff))) => {
                (self.with_constant(rest, Binary::SMax).filter(|bound| bound.1 as i32 == -0x8000)?.0, true)
            }
            _ => return None,
        };
        let node =
            self.definition(exact).filter(|node| node.srcs.iter().all(|&src| self.is_extended_half(src, signed)))?;
        let op = match (node.op, signed) {
            (v_add_u32, false) => v_pk_add_u16,
            (v_add_u32, true) => v_pk_add_i16,
            (v_sub_u32, true) => v_pk_sub_i16,
            _ => return None,
        };
        Some(Narrow { op, clamp: true, operands: node.srcs.iter().map(|&src| self.half(src)).collect() })
    }

    pub fn pack_halves(&mut self, low: Src, high: Src) -> Src {
        if high == Src::UNDEF {
            low
        } else if low == Src::UNDEF || low == Src::ZERO {
            self.binary(Binary::Shl, high, imm(16))
        } else if high == Src::ZERO {
            self.binary(Binary::And, low, imm(0xffff))
        } else if let Some(permuted) = self.permutation(self.bytes(low).packed(self.bytes(high)), 3) {
            permuted
        } else {
            let halves = [self.half(low), self.half(high)];
            self.packed(halves, &mut { FUEL }).unwrap_or_else(|| self.gather(halves))
        }
    }

    /// Both halves in one register, at no cost or in place of other work.
    fn packed(&mut self, [low, high]: [Half; 2], fuel: &mut u32) -> Option<Src> {
        let constant =
            |half: Half| half.whole.plain().imm().map(|bits| bits >> (16 * u32::from(half.is_high)) & 0xffff);
        if let (Some(low), Some(high)) = (constant(low), constant(high)) {
            return Some(imm(high << 16 | low));
        }
        if low.whole.plain() == high.whole.plain() && !low.is_high && high.is_high {
            return Some(low.whole.plain());
        }
        *fuel = fuel.checked_sub(1)?;
        let (low, high) = self
            .narrow(low)
            .zip(self.narrow(high))
            .filter(|(low, high)| (low.op, low.clamp) == (high.op, high.clamp))?;
        let can_select = low.op.format() == Format::Vop3p;
        let (mut node, mut op_sel_hi, mut gathered) = (Node::new(low.op, &[]), 0, 0);
        for (index, (&a, &b)) in low.operands.iter().zip(&high.operands).enumerate() {
            let (src, selects) = match a.whole.plain().imm() {
                _ if !can_select || a.whole.plain() != b.whole.plain() => (self.packed([a, b], fuel), [false, true]),
                // A packed instruction reads an inline constant from the low half.
                Some(bits) if !a.is_high && !b.is_high => (Some(int((bits as i16).into())), [false; 2]),
                _ => (Some(a.whole.plain()), [a.is_high, b.is_high]),
            };
            gathered += usize::from(src.is_none());
            node.srcs.push(src.unwrap_or_else(|| self.gather([a, b])));
            node.modifiers.op_sel |= u8::from(selects[0]) << index;
            op_sel_hi |= u8::from(selects[1]) << index;
            node.modifiers.neg_lo |= u8::from(a.whole.is_neg()) << index;
            node.modifiers.neg_hi |= u8::from(b.whole.is_neg()) << index;
        }
        node.modifiers.op_sel_hi = Some(op_sel_hi).filter(|bits| bits.count_ones() as usize != node.srcs.len());
        node.modifiers.clamp = low.clamp;
        // Gathering one operand costs what gathering the result would have.
        (gathered <= 1).then(|| self.value(node))
    }

    fn gather(&mut self, halves: [Half; 2]) -> Src {
        let [low, high] = halves.map(|half| half.whole.plain());
        if self.any_vector(&[low, high]) {
            let [first, second] = halves.map(|half| if half.is_high { 0x0302 } else { 0x0100 });
            return self.op(v_perm_b32, &[high, low, imm((second + 0x0404) << 16 | first)]);
        }
        let low = self.binary(Binary::LShr, low, imm(16 * u32::from(halves[0].is_high)));
        self.op(if halves[1].is_high { s_pack_lh_b32_b16 } else { s_pack_ll_b32_b16 }, &[low, high])
    }
}
