//! Which stores to a cell of storage each of its loads can read.
//!
//! From each load, a search goes backwards through the lane graph until it meets a store to the same cell. Nodes are
//! marked with the load that first passed them, and a later search that meets a mark joins that load and goes no
//! further. So a cell costs one visit to each node at which it is live, and its accesses fall into webs, as a register's do.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::inspect::lanes::{LaneGraph, NodeId};
use crate::inspect::partition::Partition;

/// A store and a load in a large web are each given only this many partners, the nearest in the code.
const MOST_PARTNERS: usize = 64;

#[derive(Clone, Copy)]
pub struct CellAccess {
    pub statement: usize,
    pub is_store: bool,
}

pub struct Pairing {
    /// By access: the statements of a store's loads, or of a load's stores.
    pub partners: Vec<SmallVec<[u32; 2]>>,
    /// The statements after which the cell may yet be loaded. They do not overlap.
    pub live: Vec<Range<usize>>,
}

pub struct Pairer<'a> {
    graph: &'a LaneGraph,
    /// Whether a lane that is masked off takes part too, as it does in the access of a single lane.
    ignores_exec: bool,
    /// The number of the cell, and the load that is live into the node.
    marks: SecondaryMap<NodeId, (usize, usize)>,
    cell: usize,
}

impl<'a> Pairer<'a> {
    pub fn new(graph: &'a LaneGraph, ignores_exec: bool) -> Self {
        Self { graph, ignores_exec, marks: SecondaryMap::new(), cell: 0 }
    }

    /// `accesses` are all of one cell, in the order of the code.
    pub fn pair(&mut self, accesses: &[CellAccess]) -> Pairing {
        let graph = self.graph;
        self.cell += 1;
        let stores: Vec<usize> = (0..accesses.len()).filter(|&access| accesses[access].is_store).collect();
        let (mut webs, mut live) = (Partition::new(accesses.len()), Vec::new());
        // Each with the statement before which the search goes on.
        let mut open: Vec<(NodeId, usize)> = Vec::new();
        for (load, access) in accesses.iter().enumerate().filter(|(_, access)| !access.is_store) {
            let nodes = graph.runs[graph.run_of(access.statement)].nodes.iter().copied();
            open.extend(nodes.filter(|&node| self.takes_part(node)).map(|node| (node, access.statement)));
            while let Some((node, end)) = open.pop() {
                let start = graph.runs[graph.nodes[node].run].statements.start;
                let last_store = stores[..stores.partition_point(|&store| accesses[store].statement < end)].last();
                match last_store.filter(|&&store| accesses[store].statement >= start && self.takes_part(node)) {
                    Some(&store) => {
                        webs.unite(load, store);
                        live.push(accesses[store].statement..end);
                    }
                    None => {
                        live.push(start..end);
                        if self.marks[node].0 == self.cell {
                            webs.unite(load, self.marks[node].1);
                            continue;
                        }
                        self.marks[node] = (self.cell, load);
                        let preds = graph.nodes[node].preds.iter();
                        open.extend(preds.map(|&pred| (pred, graph.runs[graph.nodes[pred].run].statements.end)));
                    }
                }
            }
        }
        Pairing { partners: partners(accesses, &mut webs), live: merged(live) }
    }

    fn takes_part(&self, node: NodeId) -> bool {
        self.ignores_exec || self.graph.nodes[node].is_active
    }
}

fn partners(accesses: &[CellAccess], webs: &mut Partition) -> Vec<SmallVec<[u32; 2]>> {
    // By web: its loads, and its stores.
    let mut members = vec![[Vec::new(), Vec::new()]; accesses.len()];
    for (number, access) in accesses.iter().enumerate() {
        members[webs.root(number)][usize::from(access.is_store)].push(access.statement as u32);
    }
    let partners = |(number, access): (usize, &CellAccess)| {
        nearest(&members[webs.root(number)][usize::from(!access.is_store)], access.statement)
    };
    accesses.iter().enumerate().map(partners).collect()
}

/// Of statements that ascend, those that are listed as the partners of one.
pub fn nearest(others: &[u32], statement: usize) -> SmallVec<[u32; 2]> {
    let middle = others.partition_point(|&other| (other as usize) < statement);
    let first = middle.saturating_sub(MOST_PARTNERS / 2).min(others.len().saturating_sub(MOST_PARTNERS));
    others[first..].iter().take(MOST_PARTNERS).copied().collect()
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}
