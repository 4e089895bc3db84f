//! The interference graph as a picture and as a table.

use std::f32::consts::TAU;

use rustc_hash::{FxHashMap, FxHashSet};

use super::replay::NodeState;
use super::scope::GraphFilter;
use super::{Rows, TableRow};
use crate::report::{Node, NodeId, Subject};

/// Nodes lie at least a unit apart, about the origin, and are listed ring by ring.
#[derive(Clone, Debug)]
pub struct Layout {
    pub filter: GraphFilter,
    pub nodes: Vec<Placed>,
    pub folds: Folds,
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

/// The nodes that a filter chose, and those that are shown for them: the same, unless groups are folded.
#[derive(Clone, Debug)]
pub struct Folds {
    pub shown: Vec<NodeId>,
    /// By shown node. Each list starts with that node.
    members: FxHashMap<NodeId, Vec<NodeId>>,
}

impl Folds {
    pub fn members(&self, shown: NodeId) -> &[NodeId] {
        &self.members[&shown]
    }

    pub fn interfere(&self, nodes: &[Node], a: NodeId, b: NodeId) -> bool {
        let (ours, theirs) = (self.members(a), self.members(b));
        a != b && ours.iter().any(|&a| theirs.iter().any(|&b| nodes[a].interferes_with(&nodes[b])))
    }

    /// `%sum`, or `%sum +2` if it stands for two more.
    pub fn name(&self, subject: &Subject, shown: NodeId) -> String {
        match self.members(shown).len() - 1 {
            0 => subject.label(shown),
            others => format!("{} +{others}", subject.label(shown)),
        }
    }
}

/// Up to this many nodes read best as one ring, where no edge passes under a node.
const SINGLE_RING: usize = 20;
/// Leaves room for a name under each node.
const RING_GAP: f32 = 1.15;
const MOST_EDGES: usize = 1600;
const NEIGHBOURS_LISTED: usize = 24;

impl Subject<'_> {
    /// A folded group is shown as its widest member.
    fn fold(&self, filter: &GraphFilter) -> Folds {
        let (mut groups, mut group_of) = (Vec::<Vec<NodeId>>::new(), FxHashMap::default());
        for node in self.excerpt(filter).nodes {
            let key = if filter.is_folded { self.nodes()[node].leader } else { node };
            let at = *group_of.entry(key).or_insert(groups.len());
            groups.resize_with(group_of.len(), Vec::new);
            groups[at].push(node);
        }
        for group in &mut groups {
            group.sort_by_key(|&node| std::cmp::Reverse(self.nodes()[node].size));
        }
        let shown = groups.iter().map(|group| group[0]).collect();
        Folds { shown, members: groups.into_iter().map(|group| (group[0], group)).collect() }
    }

    /// Rings, with the longest lives innermost. Round each ring the program runs clockwise from the top, so that most
    /// edges are short, and a small edit moves little. The members of a coalesced group lie side by side.
    pub fn lay_out(&self, filter: GraphFilter) -> Layout {
        let folds = self.fold(&filter);
        let mut chosen = folds.shown.clone();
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
        let (places, members): (Vec<usize>, Vec<NodeId>) = (0..nodes.len())
            .flat_map(|at| folds.members(nodes[at].node).iter().map(move |&member| (at, member)))
            .unzip();
        let mut seen = FxHashSet::default();
        self.visit_edges(&members, &mut |a, b| {
            let (a, b) = (places[a], places[b]);
            if filter.is_folded && (a == b || !seen.insert((a.min(b), a.max(b)))) {
                return;
            }
            if edges.len() == MOST_EDGES {
                edges = edges.iter().copied().step_by(2).collect();
                stride *= 2;
            }
            edges.extend((edge_count & (stride - 1) == 0).then_some((a, b)));
            edge_count += 1;
        });
        Layout { filter, nodes, folds, radius, edge_count, edges }
    }

    /// With an event, the table shows the allocation as it was after that.
    pub fn graph_rows(&self, filter: &GraphFilter, event: Option<usize>, start: usize, count: usize) -> Rows<TableRow> {
        let (folds, lots) = (self.fold(filter), self.lots(event));
        let renamed = if event.is_none() { self.renamed() } else { FxHashMap::default() };
        let mut headings = vec!["Value", "Register", "Spilled", "Degree", "Group", "Live together with"];
        if !renamed.is_empty() {
            headings.insert(5, "Renamed");
        }
        Rows::window(folds.shown.len() + 1, start, count, |row| {
            let Some(id) = row.checked_sub(1).map(|at| folds.shown[at]) else { return TableRow::headings(&headings) };
            let shown = folds.shown.iter().copied();
            let neighbours: Vec<NodeId> = shown.filter(|&other| folds.interfere(self.nodes(), id, other)).collect();
            let mut names: Vec<_> = neighbours.iter().take(NEIGHBOURS_LISTED).map(|&other| self.label(other)).collect();
            names.extend((neighbours.len() > NEIGHBOURS_LISTED).then(|| "…".into()));
            let is_spilled = folds.members(id).iter().any(|&member| lots[member].state == NodeState::Spilled);
            let mut cells = vec![
                folds.name(self, id),
                lots[id].text(),
                if is_spilled { "yes" } else { "no" }.into(),
                neighbours.len().to_string(),
                self.label(self.nodes()[id].leader),
            ];
            if !renamed.is_empty() {
                cells.push(renamed.get(&id).map_or("no".into(), |given| format!("was {given}")));
            }
            cells.push(names.join(" "));
            TableRow { cells, value: Some(id) }
        })
    }

    /// The row of the table that has the first of these nodes that is in it.
    pub fn graph_row_of(&self, filter: &GraphFilter, wanted: &[NodeId]) -> Option<usize> {
        let folds = self.fold(filter);
        let place = |node| folds.shown.iter().position(|&shown| folds.members(shown).contains(node));
        wanted.iter().find_map(place).map(|at| at + 1)
    }
}
