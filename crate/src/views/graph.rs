//! The interference graph as a picture and as a table.

use std::f32::consts::TAU;

use super::{FileName, Rows, TableRow};
use crate::report::{Node, NodeId, Subject};

inputs! {
    pub struct GraphFilter {
        pub function: usize,
        /// Without one, both files.
        pub file: Option<FileName>,
        /// Only this node and its neighbours.
        pub around: Option<NodeId>,
    }
}

/// Nodes lie at least a unit apart, about the origin, and are listed ring by ring.
#[derive(Clone, Debug)]
pub struct Layout {
    pub filter: GraphFilter,
    pub nodes: Vec<Placed>,
    /// The distance of the outermost ring.
    pub radius: f32,
    pub edge_count: usize,
    /// Pairs of indices into `nodes`: all the edges, or an even sample if there are more than the eye can use.
    pub edges: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub node: NodeId,
    pub x: f32,
    pub y: f32,
}

/// Up to this many nodes read best as one ring, where no edge passes under a node.
const SINGLE_RING: usize = 20;
/// Leaves room for a name under each node.
const RING_GAP: f32 = 1.15;
const MOST_EDGES: usize = 1600;
const NEIGHBOURS_LISTED: usize = 24;

impl Subject<'_> {
    fn chosen(&self, filter: &GraphFilter) -> Vec<NodeId> {
        match filter.around.filter(|&centre| centre < self.nodes().len()) {
            Some(centre) => std::iter::once(centre).chain(self.neighbours(centre)).collect(),
            None => {
                let is_in_file = |&node: &NodeId| filter.file.is_none_or(|file| self.nodes()[node].file == file.into());
                (0..self.nodes().len()).filter(is_in_file).collect()
            }
        }
    }

    /// Rings, with the longest lives innermost. Round each ring the program runs clockwise from the top, so that most
    /// edges are short, and a small edit moves little. The members of a coalesced group lie side by side.
    pub fn lay_out(&self, filter: GraphFilter) -> Layout {
        let mut chosen = self.chosen(&filter);
        let mut nodes = Vec::with_capacity(chosen.len());
        if filter.around.is_some() && !chosen.is_empty() {
            nodes.push(Placed { node: chosen.remove(0), x: 0.0, y: 0.0 });
        }
        let leader = |node: NodeId| self.nodes()[node].leader;
        let mut group_hulls: Vec<_> = self.nodes().iter().map(Node::hull).collect();
        for node in self.nodes() {
            let (own, group) = (node.hull(), &mut group_hulls[node.leader]);
            *group = group.start.min(own.start)..group.end.max(own.end);
        }
        let hull = |node: NodeId| &group_hulls[leader(node)];
        chosen.sort_by_key(|&node| leader(node));
        chosen.sort_by_key(|&node| std::cmp::Reverse(hull(node).len()));

        let mut radii = vec![(chosen.len() as f32 / TAU).max(RING_GAP)];
        if chosen.len() > SINGLE_RING {
            radii[0] = RING_GAP;
            while radii.iter().map(|radius| (TAU * radius) as usize).sum::<usize>() < chosen.len() {
                radii.push(RING_GAP * (radii.len() + 1) as f32);
            }
        }
        // A group too large for the rings is cut up.
        let longest_run = (TAU * radii[radii.len() / 2]) as usize;
        let groups = chosen.chunk_by(|&a, &b| leader(a) == leader(b));
        let mut waiting: Vec<&[NodeId]> = groups.flat_map(|group| group.chunks(longest_run)).collect();
        let (mut left, mut circumference, mut radius) = (chosen.len(), radii.iter().sum::<f32>(), 0.0);
        for (at, &planned) in radii.iter().enumerate() {
            let (share, room) = match at + 1 == radii.len() {
                true => (left, left),
                false => ((left as f32 * planned / circumference).round() as usize, (TAU * planned) as usize),
            };
            let mut ring = Vec::new();
            waiting.retain(|run| {
                let is_taken = ring.len() < share && ring.len() + run.len() <= room;
                ring.extend_from_slice(if is_taken { run } else { &[] });
                !is_taken
            });
            radius = planned.max(ring.len() as f32 / TAU);
            ring.sort_by_key(|&node| hull(node).start + hull(node).end);
            for (at, &node) in ring.iter().enumerate() {
                let (sin, cos) = libm::sincosf(TAU * (at as f32 + 0.5) / ring.len() as f32);
                nodes.push(Placed { node, x: radius * sin, y: -radius * cos });
            }
            (left, circumference) = (left - ring.len(), circumference - planned);
        }
        let (mut edges, mut edge_count, mut stride) = (Vec::new(), 0usize, 1);
        self.visit_edges(&nodes.iter().map(|placed| placed.node).collect::<Vec<_>>(), &mut |a, b| {
            if edges.len() == MOST_EDGES {
                edges = edges.iter().copied().step_by(2).collect();
                stride *= 2;
            }
            edges.extend((edge_count & (stride - 1) == 0).then_some((a, b)));
            edge_count += 1;
        });
        Layout { filter, nodes, radius, edge_count, edges }
    }

    pub fn graph_rows(&self, filter: &GraphFilter, start: usize, count: usize) -> Rows<TableRow> {
        let chosen = self.chosen(filter);
        Rows::window(chosen.len() + 1, start, count, |row| {
            let Some(id) = row.checked_sub(1).map(|at| chosen[at]) else {
                return TableRow::headings(&["Value", "Register", "Spilled", "Degree", "Group", "Live together with"]);
            };
            let (node, degree) = (&self.nodes()[id], self.neighbours(id).count());
            let mut names: Vec<_> = self.neighbours(id).take(NEIGHBOURS_LISTED).map(|other| self.name(other)).collect();
            names.extend((degree > NEIGHBOURS_LISTED).then(|| "…".into()));
            let spilled = if node.is_spilled { "yes" } else { "no" }.into();
            let (group, degree) = (self.name(node.leader), degree.to_string());
            TableRow {
                cells: vec![self.name(id), self.home_name(id), spilled, degree, group, names.join(" ")],
                value: Some(id),
            }
        })
    }
}
