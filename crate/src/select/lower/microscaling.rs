//! The intrinsics for narrow floats: conversions and matrix products that take a scale, and transposing reads.

use super::Selector;
use super::memory::access_node;
use crate::llvm::Inst;
use crate::select::graph::node::Node;
use crate::select::graph::source::Src;
use crate::target::{Element, Meaning, Op};

/// A constant operand below `limit`.
fn control(src: Src, limit: usize) -> Option<u8> {
    src.imm().filter(|&number| (number as usize) < limit).map(|number| number as u8)
}

/// Which of the parts of a register with so many bits an operand picks: by a number among bytes, or by a boolean.
fn part(selector: Src, bits: usize) -> Option<u8> {
    if bits == 8 { control(selector, 4) } else { Some(u8::from(selector.constant()? != 0)) }
}

impl Selector<'_, '_> {
    /// The operands are the result's old content, if it keeps some; the instruction's sources; and the part of the
    /// source and the part of the result, for each that is less than a register.
    pub(super) fn conversion(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let Meaning::Conversion(conversion) = op.info().meaning else { return None };
        let (old, rest) = args.split_at_checked(op.info().uses.len() - op.written_sources())?;
        let (sources, selectors) = rest.split_at_checked(op.written_sources())?;
        let mut node = Node::new(op, &[sources, old].concat());
        if node.srcs.iter().zip(op.info().uses).any(|(src, slot)| src.len != slot.size) {
            return None;
        }
        let [read, written] = [conversion.from, conversion.to].map(|ty| ty.bits() * usize::from(conversion.count));
        let mut selectors = selectors.iter().copied();
        // A 16-bit float is a value of its own, in the low half.
        if read < 32 && conversion.from.bits() < 16 {
            node.modifiers.op_sel = part(selectors.next()?, read)?;
        }
        if written < 32 {
            // The result's bit is the last, and a byte takes the one before it too.
            node.modifiers.op_sel |=
                part(selectors.next()?, written)? << (op.source_selects() - usize::from(written == 8));
        }
        selectors.next().is_none().then(|| self.graph.value(node))
    }

    /// `forms` are the instructions without scales and with them.
    pub(super) fn scaled_matrix(&mut self, [plain, scaled]: [Op; 2], args: &[Src]) -> Option<Src> {
        const FORMATS: usize = 5;
        let &[a, b, accumulator, a_format, b_format, a_byte, a_scale, b_byte, b_scale] = args else { return None };
        let formats = [control(a_format, FORMATS)?, control(b_format, FORMATS)?];
        let bytes = [control(a_byte, 4)?, control(b_byte, 4)?];
        if accumulator.len != plain.info().defs[0].size || a_scale.len != 1 || b_scale.len != 1 {
            return None;
        }
        // As in LLVM, two scales of zero ask for none.
        let is_scaled = a_scale != Src::ZERO || b_scale != Src::ZERO;
        let mut node = Node::new(if is_scaled { scaled } else { plain }, &[]);
        for (factor, format) in [a, b].into_iter().zip(formats) {
            // A lane has 32 elements. The vector that holds them may be longer than they need.
            let units = self.graph.units(&factor).get(..Element::of_format(format).bits())?.to_vec();
            node.srcs.push(self.graph.tuple(&units));
        }
        node.srcs.push(self.accumulator(accumulator));
        [node.modifiers.cbsz, node.modifiers.blgp] = formats;
        if is_scaled {
            node.srcs.extend([a_scale, b_scale]);
            node.modifiers.op_sel = bytes[0] & 1 | (bytes[1] & 1) << 1;
            node.modifiers.op_sel_hi = Some(bytes[0] >> 1 | bytes[1] & 2).filter(|&bits| bits != 0);
        }
        Some(self.graph.value(node))
    }

    pub(super) fn transposing_read(&mut self, inst: &Inst, op: Op) -> Option<Src> {
        let &[pointer] = inst.args.as_slice() else { return None };
        let space = self.source[pointer].ty.space().filter(|space| space.format() == Some(op.format()))?;
        let address = self.address(pointer, space)?;
        Some(self.graph.value(access_node(op, address, &[])))
    }
}
