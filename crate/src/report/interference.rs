//! The interference graph. For a compile it is made from the live ranges that allocation was given, so it is the same
//! under every allocator, and only its colours and its coalesced groups differ. For a build it is that of the final code.

use std::fmt::Write;

use super::{Explanation, NodeId, Subject};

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

    /// Where a node is defined, or `-` if it never has a register.
    pub fn home_name(&self, node: NodeId) -> String {
        let node = &self.nodes()[node];
        node.home.map_or("-".into(), |home| home.range(node.size.into()).to_string())
    }
}

impl Explanation {
    /// The interference graphs in Graphviz's language, a cluster for each function. Spilled values are dashed.
    pub fn dot(&self) -> String {
        let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"");
        let mut out = String::from("graph interference {\n");
        for subject in self.functions() {
            let (f, all) = (subject.index(), Vec::from_iter(0..subject.nodes().len()));
            _ = writeln!(out, "  subgraph cluster_{f} {{\n    label=\"{}\";", quoted(subject.symbol()));
            for (id, node) in subject.nodes().iter().enumerate() {
                let (name, home) = (quoted(&subject.name(id)), subject.home_name(id));
                let style = if node.is_spilled { ", style=dashed" } else { "" };
                _ = writeln!(out, "    f{f}_{id} [label=\"{name}\\n{home}\"{style}];");
            }
            subject.visit_edges(&all, &mut |a, b| _ = writeln!(out, "    f{f}_{a} -- f{f}_{b};"));
            out.push_str("  }\n");
        }
        out + "}\n"
    }
}
