//! Work on bytes and halves: SDWA selects and mixed precision.

use crate::select::graph::Graph;
use crate::select::graph::legalize::is_inline_constant;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm};
use crate::target::legal::has_sdwa;
use crate::target::{Class, Format, Modifiers, Op, Op::*, Sdwa, SourceModifiers, Type};

const DWORD: u8 = 6;
const HIGH_HALF: u8 = 5;

/// A byte or a half of a register.
#[derive(Clone, Copy)]
struct Part {
    whole: Src,
    select: u8,
    signed: bool,
}

fn select_of(offset: u32, width: u32) -> Option<u8> {
    match (width, offset % width.max(1)) {
        (8, 0) => Some(offset as u8 / 8),
        (16, 0) => Some(4 + offset as u8 / 16),
        _ => None,
    }
}

fn with_selects(op: Op, srcs: &[Src], src_sel: [u8; 2]) -> Node {
    let sdwa = Some(Sdwa { dst_sel: DWORD, dst_unused: 0, src_sel });
    Node::new(op, srcs).with_modifiers(Modifiers { sdwa, ..Default::default() })
}

impl Graph<'_> {
    fn part(&self, src: Src) -> Option<Part> {
        let node = &self[self.producer(src)?];
        let (whole, offset, width) = match (node.op, node.srcs.as_slice()) {
            (v_bfe_u32 | v_bfe_i32, &[whole, offset, width]) => (whole, offset.imm()?, width.imm()?),
            (v_lshrrev_b32 | v_ashrrev_i32, &[offset, whole]) => (whole, offset.imm()?, 32 - offset.imm()?),
            (v_and_b32, &[mask, whole]) => {
                (whole, 0, mask.imm().filter(|&mask| mask == 0xff || mask == 0xffff)?.count_ones())
            }
            _ => return None,
        };
        let select = select_of(offset, width).filter(|_| offset < 32 && node.is_plain() && self.is_near(node))?;
        Some(Part { whole, select, signed: matches!(node.op, v_bfe_i32 | v_ashrrev_i32) })
    }

    /// An instruction that reads parts of registers itself.
    pub fn with_parts(&self, node: &Node) -> Option<Node> {
        let (slots, srcs) = (node.op.info().uses, node.srcs.as_slice());
        let is_simple = node.op.info().defs.len() == 1 && slots.iter().all(|slot| slot.class == Class::Source);
        if !matches!(node.op.format(), Format::Vop1 | Format::Vop2 | Format::Vopc) || !is_simple {
            return None;
        }
        if let Some(shifted) = self.shifted_part(node) {
            return Some(shifted);
        }
        let (mut selected, mut selects) = ([Src::UNDEF; 2], [DWORD; 2]);
        for (index, (&src, slot)) in srcs.iter().zip(slots).enumerate() {
            selected[index] = src;
            if let Some(part) = self.part(src).filter(|part| !slot.ty.is_float() || !part.signed && part.select >= 4) {
                let extension = if part.signed { SourceModifiers::SEXT } else { src.modifiers };
                (selected[index], selects[index]) = (Src { modifiers: extension, ..part.whole }, part.select);
            }
        }
        let selected = Some(&selected[..srcs.len()]).filter(|_| selects != [DWORD; 2])?;
        if let (v_cvt_f32_ubyte0, byte @ 0..4) = (node.op, selects[0]) {
            let op = [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3][usize::from(byte)];
            return Some(Node::new(op, &[selected[0].plain()]));
        }
        let has_literal =
            srcs.iter().zip(slots).any(|(&src, slot)| src.constant().is_some() && !is_inline_constant(src, slot.ty));
        (!has_literal && has_sdwa(node.op)).then(|| with_selects(node.op, selected, selects))
    }

    /// A table index as LLVM spells it: `(x >> 6) & 0x3fc` is the second byte, times four.
    fn shifted_part(&self, node: &Node) -> Option<Node> {
        let &[mask, shifted] = node.srcs.as_slice() else { return None };
        let mask = mask.imm().filter(|&mask| node.op == v_and_b32 && mask != 0)?;
        let (left, width) = (mask.trailing_zeros(), mask.count_ones());
        let inner = self.absorbable(shifted).filter(|_| mask.leading_zeros() + width + left == 32)?;
        let offset = match inner.op {
            v_lshrrev_b32 => left + inner.srcs[0].imm()?,
            v_lshlrev_b32 => left.checked_sub(inner.srcs[0].imm()?)?,
            _ => return None,
        };
        let select = select_of(offset, width).filter(|_| offset < 32)?;
        Some(with_selects(v_lshlrev_b32, &[imm(left), inner.srcs[1]], [DWORD, select]))
    }

    /// A multiply-add in f32 that widens its f16 operands itself.
    pub fn with_mixed_precision(&self, node: &Node) -> Option<Node> {
        let mut mixed = (node.op == v_fma_f32).then(|| Node::new(v_fma_mix_f32, &node.srcs))?;
        let mut halves = 0;
        for (index, src) in mixed.srcs.iter_mut().enumerate() {
            let widening = self.producer(src.plain()).map(|id| &self[id]);
            if let Some(widening) = widening
                .filter(|node| node.op == v_cvt_f32_f16 && self.is_near(node) && node.srcs[0].modifiers.is_empty())
            {
                let is_high = widening.modifiers.sdwa.is_some_and(|sdwa| sdwa.src_sel[0] == HIGH_HALF);
                *src = Src { modifiers: src.modifiers, ..widening.srcs[0] };
                halves |= 1 << index;
                mixed.modifiers.op_sel |= u8::from(is_high) << index;
            }
        }
        mixed.modifiers.op_sel_hi = Some(halves);
        (halves != 0 && mixed.srcs.iter().all(|src| src.constant().is_none()) && self.fits_bus(&mixed.srcs, Type::F32))
            .then_some(mixed)
    }
}
