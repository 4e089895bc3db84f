//! Merges bitwise logic on at most three values into one `v_bitop3_b32`.
//!
//! An expression's truth table is its value when its three inputs are the columns of the table of all cases. Nodes are
//! visited operands first, so a larger expression is built one step at a time, on top of the smaller ones.

use smallvec::SmallVec;

use crate::select::graph::Graph;
use crate::select::graph::legalize::needs_literal;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm};
use crate::target::{Modifiers, Op::*, Type};

/// Each input's bit in the eight cases.
const COLUMNS: [u8; 3] = [0xf0, 0xcc, 0xaa];

type Inputs = SmallVec<[Src; 3]>;

/// What a node gives for sources with these tables, if it is bitwise logic.
fn apply(node: &Node, sources: &[u8]) -> Option<u8> {
    let others = Modifiers { truth_table: 0, ..node.modifiers };
    if !others.is_empty() {
        return None;
    }
    Some(match (node.op, sources) {
        (v_not_b32, &[a]) => !a,
        (v_and_b32, &[a, b]) => a & b,
        (v_or_b32, &[a, b]) => a | b,
        (v_xor_b32, &[a, b]) => a ^ b,
        (v_xnor_b32, &[a, b]) => !(a ^ b),
        (v_and_or_b32, &[a, b, c]) => a & b | c,
        (v_or3_b32, &[a, b, c]) => a | b | c,
        (v_bfi_b32, &[a, b, c]) => a & b | !a & c,
        (v_bitop3_b32, &[a, b, c]) => (0..8).fold(0, |table, case| {
            let row = (a >> case & 1) << 2 | (b >> case & 1) << 1 | c >> case & 1;
            table | (node.modifiers.truth_table >> row & 1) << case
        }),
        _ => return None,
    })
}

/// The table of a value that is taken as it is. `None` if it would be a fourth input.
fn input(src: Src, inputs: &mut Inputs) -> Option<u8> {
    if src == Src::ZERO || src == imm(u32::MAX) {
        return Some(if src == Src::ZERO { 0 } else { u8::MAX });
    }
    if !inputs.contains(&src) {
        inputs.push(src);
    }
    COLUMNS.get(inputs.iter().position(|&known| known == src)?).copied()
}

impl Graph<'_> {
    pub(super) fn by_truth_table(&self, node: &Node) -> Option<Node> {
        apply(node, &COLUMNS[..node.srcs.len().min(COLUMNS.len())])?;
        // Each bit says whether to take in that source's definition. All of them come first.
        (1..1 << node.srcs.len()).rev().find_map(|absorbed| self.absorbing(node, absorbed))
    }

    fn absorbing(&self, node: &Node, absorbed: u32) -> Option<Node> {
        let (mut inputs, mut tables) = (Inputs::new(), SmallVec::<[u8; 3]>::new());
        for (index, &src) in node.srcs.iter().enumerate() {
            tables.push(if absorbed >> index & 1 == 0 {
                input(src, &mut inputs)?
            } else {
                let inner =
                    Some(&self[self.producer(src)?]).filter(|inner| inner.uses == 1 && self.is_repeatable(inner))?;
                let sources: Option<SmallVec<[u8; 3]>> =
                    inner.srcs.iter().map(|&src| input(src, &mut inputs)).collect();
                apply(inner, &sources?)?
            });
        }
        // A literal would need a move, which is the instruction that this saves.
        if inputs.iter().any(|&src| needs_literal(src, Type::Int32)) || !self.fits_bus(&inputs, Type::Int32) {
            return None;
        }
        inputs.resize(COLUMNS.len(), Src::ZERO);
        let modifiers = Modifiers { truth_table: apply(node, &tables)?, ..Modifiers::default() };
        Some(Node::new(v_bitop3_b32, &inputs).with_modifiers(modifiers))
    }
}
