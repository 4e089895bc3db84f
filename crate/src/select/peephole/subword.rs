//! Work on bytes and halves: SDWA selects, `op_sel` and mixed precision.
//!
//! An instruction that picks a part out of its source needs no shift or mask before it. That is free, so it is done
//! even where the extracting instruction has other users; it goes away with the last.

use crate::select::graph::Graph;
use crate::select::graph::legalize::needs_literal;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm, single};
use crate::target::{Class, Features, Format, Modifiers, Op, Op::*, Sdwa, SourceModifiers, Type};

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

    /// Without SDWA, an instruction on 16 bits may be able to read high halves by `op_sel`.
    pub(super) fn with_high_halves(&self, node: &Node) -> Option<Node> {
        if self.target.supports(Features::SDWA) || !node.op.format().is_valu() || node.op.format() == Format::Vop3p {
            return None;
        }
        let mut selecting = Node::new(node.op, &node.srcs);
        for (index, (src, slot)) in selecting.srcs.iter_mut().zip(node.op.info().uses).enumerate() {
            if matches!(slot.ty, Type::F16 | Type::Int16)
                && let Some(Part { whole, select: Select::Half(half), .. }) = self.part(*src)
                && (half == 0 || self.target.selects_halves(node.op))
            {
                *src = Src { modifiers: src.modifiers, ..whole };
                selecting.modifiers.op_sel |= half << index;
            }
        }
        (selecting.srcs != node.srcs).then_some(selecting)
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

    /// A conversion that cannot select the high half, as a multiply-add that can.
    pub(super) fn widened_from_high_half(&self, node: &Node) -> Option<Node> {
        let half = self.widened_half(node).filter(|half| half.select == Select::Half(1))?;
        let modifiers = Modifiers { op_sel: 1, op_sel_hi: Some(1), ..Default::default() };
        // The constants are in SGPRs, which pays where they are shared or lie outside a loop.
        let is_worthwhile = self.is_vector(half.whole) && self.control.cycles.innermost(node.block).is_some();
        is_worthwhile
            .then(|| Node::new(v_fma_mix_f32, &[half.whole, single(1.0), single(-0.0)]).with_modifiers(modifiers))
    }

    /// The half that a conversion to f32 reads.
    fn widened_half(&self, widening: &Node) -> Option<Part> {
        let (v_cvt_f32_f16, &[whole]) = (widening.op, widening.srcs.as_slice()) else { return None };
        let Modifiers { sdwa, op_sel, .. } = widening.modifiers;
        let is_high = op_sel == 1 || sdwa.is_some_and(|sdwa| sdwa.src_sel[0] == Select::Half(1).code());
        let own = Part { whole, select: Select::Half(is_high.into()), is_signed: false };
        // Where the conversion cannot select, the shift is still before it.
        let shifted = self.part(whole).filter(|part| widening.modifiers.is_empty() && part.select == Select::Half(1));
        whole.modifiers.is_empty().then(|| shifted.filter(|_| !self.target.supports(Features::SDWA)).unwrap_or(own))
    }

    /// A multiply-add in f32 that widens its f16 operands itself. Its `op_sel_hi` says which operands those are, and
    /// its `op_sel` which of them are in high halves.
    ///
    /// Where the constant bus has room for the missing operand, a sum or a product is taken as a multiply-add too, if
    /// that frees it of a conversion.
    pub(super) fn with_mixed_precision(&self, node: &Node) -> Option<Node> {
        let has_room = self.constant_bus_size() > 1;
        let frees = |a: Src, b: Src| {
            let widening =
                |src: Src| self.producer(src.plain()).map(|id| &self[id]).filter(|node| node.op == v_cvt_f32_f16);
            let uses = if a.plain() == b.plain() { 2 } else { 1 };
            has_room && [a, b].into_iter().filter_map(widening).any(|node| node.uses == uses)
        };
        let srcs = match (node.op, node.srcs.as_slice()) {
            (v_fma_f32, &[a, b, c]) => [a, b, c],
            (v_mul_f32, &[a, b]) if frees(a, b) => [a, b, single(-0.0)],
            (v_add_f32 | v_sub_f32, &[a, b]) if frees(a, b) => [a, single(1.0), b.neg_if(node.op == v_sub_f32)],
            _ => return None,
        };
        let mut mixed = Node::new(v_fma_mix_f32, &srcs);
        let mut narrow_sources = 0;
        for (index, src) in mixed.srcs.iter_mut().enumerate() {
            if let Some(widening) = self.producer(src.plain()).map(|id| &self[id])
                && self.is_repeatable(widening)
                && let Some(half) = self.widened_half(widening)
            {
                *src = Src { modifiers: src.modifiers, ..half.whole };
                narrow_sources |= 1 << index;
                mixed.modifiers.op_sel |= u8::from(half.select == Select::Half(1)) << index;
            }
        }
        mixed.modifiers.op_sel_hi = Some(narrow_sources);
        // Each constant but zero takes an SGPR, and is read as an f32.
        let is_misread =
            |(index, src): (usize, &Src)| src.constant().is_some() && (!has_room || narrow_sources >> index & 1 != 0);
        let scalars = mixed.srcs.iter().filter(|&&src| !self.is_vector(src) && src != Src::ZERO).count();
        let fits = if has_room { scalars <= self.constant_bus_size() } else { self.fits_bus(&mixed.srcs, Type::F32) };
        (narrow_sources != 0 && fits && !mixed.srcs.iter().enumerate().any(is_misread)).then_some(mixed)
    }
}
