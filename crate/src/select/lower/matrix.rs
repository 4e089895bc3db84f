//! Matrix products, and the dot products that share their way of giving signs.

use super::Selector;
use crate::select::facts::intrinsics::fills_half_registers;
use crate::select::graph::node::Node;
use crate::select::graph::source::Src;
use crate::target::{Matrix, Modifiers, Op, Type};

/// The bit of a WMMA's `op_sel` that puts 16-bit accumulators and results in the high halves of their registers.
const HIGH_HALVES: u8 = 1 << 2;

/// Takes the booleans out of an integer product's operands: one before each factor that says whether it is signed, and
/// one at the end that asks for a saturated sum.
fn without_signs(args: &[Src]) -> Option<(Vec<Src>, Modifiers)> {
    let &[a_is_signed, a, b_is_signed, b, ref rest @ .., clamp] = args else { return None };
    let neg_lo = u8::from(a_is_signed.constant()? != 0) | u8::from(b_is_signed.constant()? != 0) << 1;
    Some(([&[a, b], rest].concat(), Modifiers { neg_lo, clamp: clamp.constant()? != 0, ..Modifiers::default() }))
}

fn has_all_sources(node: &Node) -> bool {
    node.srcs.iter().map(|src| src.len).eq(node.op.info().uses.iter().map(|slot| slot.size))
}

impl Selector<'_, '_> {
    pub(super) fn matrix(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let field = |src: Src, bits: u32| src.imm().filter(|&number| number < 1 << bits).map(|number| number as u8);
        let fits = |srcs: &[Src]| srcs.iter().zip(op.info().uses).all(|(src, slot)| src.len == slot.size);
        if Matrix::of(op)?.is_sparse {
            let &[a, b, accumulator, indices, cbsz, abid] = args else { return None };
            let modifiers = Modifiers { cbsz: field(cbsz, 3)?, abid: field(abid, 4)?, ..Modifiers::default() };
            let node = Node::new(op, &[a, b, indices, accumulator]).with_modifiers(modifiers);
            return fits(&node.srcs).then(|| self.graph.value(node));
        }
        let &[a, b, accumulator, cbsz, abid, blgp] = args else { return None };
        if !fits(&[a, b, accumulator]) {
            return None;
        }
        let mut node = Node::new(op, &[a, b, self.accumulator(accumulator)]);
        node.modifiers.cbsz = field(cbsz, 3)?;
        node.modifiers.abid = field(abid, 4)?;
        node.modifiers.blgp = field(blgp, 3)?;
        Some(self.graph.value(node))
    }

    /// A constant operand of a matrix product stands for the same number in every element.
    pub(super) fn accumulator(&mut self, src: Src) -> Src {
        if self.graph.units(&src).iter().all(|&unit| Src::one(unit) == Src::ZERO) {
            Src::ZERO
        } else if src.constant().is_some() {
            self.graph.put_in_vgprs(src)
        } else {
            src
        }
    }

    pub(super) fn wave_matrix(&mut self, op: Op, keeps_half: bool, args: &[Src]) -> Option<Src> {
        let is_sparse = Matrix::of(op)?.is_sparse;
        let (mut srcs, modifiers) = match (op.info().defs[0].ty, args) {
            (Type::Int32, _) => without_signs(args)?,
            (Type::F16 | Type::Bf16, &[a, b, accumulator, is_high]) if !is_sparse => {
                let op_sel = match is_high.constant()? {
                    0 => 0,
                    _ if fills_half_registers(op) => HIGH_HALVES,
                    _ => return None,
                };
                (vec![a, b, accumulator], Modifiers { op_sel, ..Modifiers::default() })
            }
            _ => (args.to_vec(), Modifiers::default()),
        };
        // The instruction has its indices before the accumulator, which is tied.
        if is_sparse && srcs.len() == 4 {
            srcs.swap(2, 3);
        }
        let mut node = Node::new(op, &srcs).with_modifiers(modifiers);
        if !has_all_sources(&node) {
            return None;
        }
        // The result is tied to an accumulator that is in registers.
        if keeps_half {
            node.srcs[2] = self.graph.put_in_vgprs(node.srcs[2]);
        } else if !is_sparse {
            node.srcs[2] = self.accumulator(node.srcs[2]);
        }
        Some(self.graph.value(node))
    }

    pub(super) fn mixed_dot(&mut self, op: Op, has_signs: bool, args: &[Src]) -> Option<Src> {
        let signed = self.graph.boolean(true);
        let (srcs, modifiers) = match *args {
            _ if has_signs => without_signs(args)?,
            [a, b, sum, clamp] => without_signs(&[signed, a, signed, b, sum, clamp])?,
            _ => return None,
        };
        let node = Node::new(op, &srcs).with_modifiers(modifiers);
        has_all_sources(&node).then(|| self.graph.value(node))
    }
}
