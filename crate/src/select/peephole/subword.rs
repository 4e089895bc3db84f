//! Work on bytes and halves: SDWA selects and mixed precision.
//!
//! An instruction that picks a part out of its source needs no shift or mask before it. That is free, so it is done
//! even where the extracting instruction has other users; it goes away with the last.

use crate::select::graph::Graph;
use crate::select::graph::legalize::needs_literal;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm, single};
use crate::target::{Class, Format, Modifiers, Op, Op::*, Sdwa, SourceModifiers, Type};

/// What SDWA reads of a register. Bytes and halves count from the lowest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Select {
    Byte(u8),
    Half(u8),
    Whole,
}

impl Select {
    fn of_field(offset: u32, width: u32) -> Option<Select> {
        match width {
            _ if offset >= 32 => None,
            8 if offset.is_multiple_of(8) => Some(Select::Byte(offset as u8 / 8)),
            16 if offset.is_multiple_of(16) => Some(Select::Half(offset as u8 / 16)),
            _ => None,
        }
    }

    /// As [`Sdwa`] has it.
    fn code(self) -> u8 {
        match self {
            Select::Byte(index) => index,
            Select::Half(index) => 4 + index,
            Select::Whole => 6,
        }
    }
}

/// A byte or a half of a register, extended to 32 bits.
struct Part {
    whole: Src,
    select: Select,
    is_signed: bool,
}

impl Graph<'_> {
    fn sdwa_node(&self, op: Op, srcs: &[Src], selects: [Select; 2]) -> Option<Node> {
        let sdwa = Some(Sdwa { dst_sel: Select::Whole.code(), dst_unused: 0, src_sel: selects.map(Select::code) });
        self.target.has_sdwa(op).then(|| Node::new(op, srcs).with_modifiers(Modifiers { sdwa, ..Default::default() }))
    }

    fn part(&self, src: Src) -> Option<Part> {
        let node = &self[self.producer(src)?];
        let (whole, select) = match (node.op, node.srcs.as_slice()) {
            (v_bfe_u32 | v_bfe_i32, &[whole, offset, width]) => (whole, Select::of_field(offset.imm()?, width.imm()?)?),
            (v_lshrrev_b32 | v_ashrrev_i32, &[by, whole]) => (whole, Select::of_field(by.imm()?, 32 - by.imm()?)?),
            (v_and_b32, &[mask, whole]) if mask.imm() == Some(0xff) => (whole, Select::Byte(0)),
            (v_and_b32, &[mask, whole]) if mask.imm() == Some(0xffff) => (whole, Select::Half(0)),
            _ => return None,
        };
        let is_signed = matches!(node.op, v_bfe_i32 | v_ashrrev_i32);
        (node.is_plain() && self.is_repeatable(node)).then_some(Part { whole, select, is_signed })
    }

    /// An instruction that reads parts of registers itself.
    pub(super) fn with_selects(&self, node: &Node) -> Option<Node> {
        let info = node.op.info();
        let is_short = matches!(info.format, Format::Vop1 | Format::Vop2 | Format::Vopc);
        if !is_short || info.defs.len() != 1 || info.uses.iter().any(|slot| slot.class != Class::Source) {
            return None;
        }
        if let Some(shifted) = self.shifted_part(node) {
            return Some(shifted);
        }
        let (mut srcs, mut selects) = ([Src::UNDEF; 2], [Select::Whole; 2]);
        for (index, (&src, slot)) in node.srcs.iter().zip(info.uses).enumerate() {
            srcs[index] = src;
            // A float has modifiers of its own where an integer has the bit that extends the sign.
            if let Some(part) = self.part(src)
                && (!slot.ty.is_float() || !part.is_signed && matches!(part.select, Select::Half(_)))
            {
                let modifiers = if part.is_signed { SourceModifiers::SEXT } else { src.modifiers };
                srcs[index] = Src { modifiers, ..part.whole };
                selects[index] = part.select;
            }
        }
        if selects == [Select::Whole; 2] {
            return None;
        }
        if let (v_cvt_f32_ubyte0, Select::Byte(index)) = (node.op, selects[0]) {
            let op = [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3][usize::from(index)];
            return Some(Node::new(op, &[srcs[0].plain()]));
        }
        // The selects take the place of a literal.
        if node.srcs.iter().zip(info.uses).any(|(&src, slot)| needs_literal(src, slot.ty)) {
            return None;
        }
        self.sdwa_node(node.op, &srcs[..node.srcs.len()], selects)
    }

    /// A table index as LLVM spells it: `(x >> 6) & 0x3fc` is the second byte, times four.
    fn shifted_part(&self, node: &Node) -> Option<Node> {
        let (v_and_b32, &[mask, shifted]) = (node.op, node.srcs.as_slice()) else { return None };
        let mask = mask.imm().filter(|&mask| mask != 0)?;
        let (left, width) = (mask.trailing_zeros(), mask.count_ones());
        let is_one_run = mask.leading_zeros() + width + left == 32;
        let inner = self.absorbable(shifted).filter(|_| is_one_run)?;
        let offset = match inner.op {
            v_lshrrev_b32 => left + inner.srcs[0].imm()?,
            v_lshlrev_b32 => left.checked_sub(inner.srcs[0].imm()?)?,
            _ => return None,
        };
        self.sdwa_node(v_lshlrev_b32, &[imm(left), inner.srcs[1]], [Select::Whole, Select::of_field(offset, width)?])
    }

    /// The packing of a half that has just been rounded, as a multiply-add that rounds into the high half itself. It
    /// adds the product -0, which changes no number.
    pub(super) fn rounded_into_high_half(&self, node: &Node) -> Option<Node> {
        /// The selectors that take the low halves of both sources.
        const LOW_HALVES: Src = imm(0x0504_0100);
        let (v_perm_b32, &[high, low, LOW_HALVES]) = (node.op, node.srcs.as_slice()) else { return None };
        let rounding = self.absorbable(high).filter(|rounding| rounding.op == v_cvt_f16_f32)?;
        // The result overwrites the low half's register.
        let is_last_use = self.absorbable(low).is_some() && self.is_vector(low);
        (is_last_use && self.is_vector(rounding.srcs[0])).then(|| {
            let modifiers = Modifiers { op_sel_hi: Some(0), ..Default::default() };
            Node::new(v_fma_mixhi_f16, &[single(-0.0), Src::ZERO, rounding.srcs[0], low]).with_modifiers(modifiers)
        })
    }

    /// A multiply-add in f32 that widens its f16 operands itself. Its `op_sel_hi` says which operands those are, and
    /// its `op_sel` which of them are in high halves.
    pub(super) fn with_mixed_precision(&self, node: &Node) -> Option<Node> {
        if node.op != v_fma_f32 {
            return None;
        }
        let mut mixed = Node::new(v_fma_mix_f32, &node.srcs);
        let mut narrow_sources = 0;
        for (index, src) in mixed.srcs.iter_mut().enumerate() {
            if let Some(widening) = self.producer(src.plain()).map(|id| &self[id])
                && widening.op == v_cvt_f32_f16
                && self.is_repeatable(widening)
                && widening.srcs[0].modifiers.is_empty()
            {
                let is_high = widening.modifiers.sdwa.is_some_and(|sdwa| sdwa.src_sel[0] == Select::Half(1).code());
                *src = Src { modifiers: src.modifiers, ..widening.srcs[0] };
                narrow_sources |= 1 << index;
                mixed.modifiers.op_sel |= u8::from(is_high) << index;
            }
        }
        mixed.modifiers.op_sel_hi = Some(narrow_sources);
        let has_constant = mixed.srcs.iter().any(|src| src.constant().is_some());
        (narrow_sources != 0 && !has_constant && self.fits_bus(&mixed.srcs, Type::F32)).then_some(mixed)
    }
}
