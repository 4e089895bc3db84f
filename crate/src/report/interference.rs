//! The interference graph. For a compile it is made from the live ranges that allocation was given, so it is the same
//! under every allocator, and only its colours and its coalesced groups differ. For a build it is that of the final code.

use std::fmt::Write;

use super::{Explanation, Node, NodeId, Subject};
use crate::ir::File;
use crate::limits;

impl Subject<'_> {
    pub fn neighbours(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let nodes = self.nodes();
        (0..nodes.len()).filter(move |&other| nodes[node].interferes_with(&nodes[other]))
    }

    /// Visits each pair of these nodes that interferes, by its indices in `chosen`.
    pub fn visit_edges(&self, chosen: &[NodeId], visit: &mut dyn FnMut(usize, usize)) {
        let node = |at: usize| &self.nodes()[chosen[at]];
        let mut order: Vec<usize> = (0..chosen.len()).collect();
        order.sort_by_key(|&at| node(at).hull().start);
        let mut active: Vec<usize> = Vec::new();
        for at in order {
            active.retain(|&earlier| node(earlier).hull().end > node(at).hull().start);
            active
                .iter()
                .filter(|&&earlier| node(earlier).interferes_with(node(at)))
                .for_each(|&other| visit(other, at));
            active.push(at);
        }
    }

    /// The pairs of nodes whose lives overlap, holes included.
    fn most_edges(&self) -> usize {
        let mut ends: Vec<_> = self.nodes().iter().map(|node| node.hull().end).collect();
        ends.sort_unstable();
        let ended_before = |node: &Node| ends.partition_point(|&end| end <= node.hull().start);
        let apart: usize = self.nodes().iter().map(ended_before).sum();
        (ends.len() * ends.len().saturating_sub(1) / 2).saturating_sub(apart)
    }

    /// Where a node is defined, or `-` if it never has a register.
    pub fn home_name(&self, node: NodeId) -> String {
        let node = &self.nodes()[node];
        node.home.map_or("-".into(), |home| home.range(node.size.into()).to_string())
    }
}

impl Explanation {
    /// Whether the graphs are too large for [`Self::dot`], which then has only the values that are live at each peak.
    pub fn dot_is_cut(&self) -> bool {
        self.functions().map(|subject| subject.most_edges()).sum::<usize>() > limits::DOT_EDGES
    }

    /// The interference graphs in Graphviz's language, a cluster for each function. Spilled values are dashed.
    pub fn dot(&self) -> String {
        let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"");
        let mut out = String::from("graph interference {\n");
        let is_cut = self.dot_is_cut();
        if is_cut {
            out += "  // Only the values that are live where each register file has its peak.\n";
        }
        for subject in self.functions() {
            let at_peaks = || File::BOTH.into_iter().flat_map(|file| subject.peak_nodes(file).1).collect();
            let (f, shown) =
                (subject.index(), if is_cut { at_peaks() } else { Vec::from_iter(0..subject.nodes().len()) });
            _ = writeln!(out, "  subgraph cluster_{f} {{\n    label=\"{}\";", quoted(subject.symbol()));
            for &id in &shown {
                let (name, home) = (quoted(&subject.name(id)), subject.home_name(id));
                let style = if subject.nodes()[id].is_spilled { ", style=dashed" } else { "" };
                _ = writeln!(out, "    f{f}_{id} [label=\"{name}\\n{home}\"{style}];");
            }
            subject.visit_edges(&shown, &mut |a, b| _ = writeln!(out, "    f{f}_{} -- f{f}_{};", shown[a], shown[b]));
            out.push_str("  }\n");
        }
        out + "}\n"
    }
}
