//! Rewrites of the finished graph that let one instruction do the work of several.
//!
//! They come after lowering because they need to know which results have a single user: taking over the work of a node
//! that stays anyway would only make its operands live longer.

mod fuse;
mod pairs;
mod subword;
mod truth_table;

use smallvec::SmallVec;

use super::graph::Graph;
use super::graph::legalize::is_inline_constant;
use super::graph::node::Node;
use super::graph::source::Src;
use crate::target::{Features, Op, Type};

/// Leaves the counts of uses true.
pub fn run(graph: &mut Graph) {
    graph.count_uses();
    // An instruction with SDWA selects cannot be fused any more, so those come second.
    graph.apply_pattern(|graph, node| graph.fused(node));
    if graph.target.has(Op::v_bitop3_b32) {
        graph.apply_pattern(|graph, node| graph.by_truth_table(node));
    }
    graph.apply_pattern(|graph, node| {
        graph
            .with_selects(node)
            .or_else(|| graph.with_high_halves(node))
            .or_else(|| graph.with_mixed_precision(node))
            .or_else(|| graph.rounded_into_high_half(node))
    });
    // These hide a conversion and a multiply-add from the patterns above.
    if graph.target.supports(Features::HALVES) {
        graph.apply_pattern(|graph, node| graph.widened_from_high_half(node).or_else(|| graph.accumulating(node)));
    }
    pairs::run(graph);
}

impl Graph<'_> {
    /// The definition of a source that would go away if its one user did its work.
    fn absorbable(&self, src: Src) -> Option<&Node> {
        let node = &self[self.producer(src)?];
        (node.uses == 1 && src.modifiers.is_empty() && self.is_repeatable(node) && node.modifiers.is_empty())
            .then_some(node)
    }

    /// Whether a long instruction can read these sources without a copy to a VGPR.
    fn fits_bus(&self, srcs: &[Src], ty: Type) -> bool {
        let mut on_bus = SmallVec::<[Src; 3]>::new();
        for &src in srcs {
            if !self.is_vector(src) && !is_inline_constant(src, ty) && !on_bus.contains(&src.plain()) {
                on_bus.push(src.plain());
            }
        }
        on_bus.len() <= self.constant_bus_size()
    }
}
