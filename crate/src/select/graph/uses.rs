//! Counts of uses, and the rewrites that rely on them.
//!
//! A node is live if it has an effect, decides a branch, or is used by a live node. Counting starts from the first two
//! kinds and visits a node's sources when it gets its first use, so a dead cycle of phis is never reached. Afterwards
//! the counts work as reference counts: a node that loses its last use gives up its own sources.

use super::node::{Node, Role};
use super::source::{NodeId, Src, Unit};
use super::{Graph, units_of};

#[derive(Clone, Copy)]
enum Change {
    Add = 1,
    Remove = -1,
}

impl Graph<'_> {
    /// Counts the uses by live nodes, and takes the others out of their blocks.
    pub fn count_uses(&mut self) {
        let mut worklist = Vec::with_capacity(self.nodes.len());
        for (id, node) in self.nodes.iter_mut() {
            node.uses = 0;
            node.scc_uses = 0;
            if node.role == Role::Effect {
                worklist.push(id);
            }
        }
        for block in self.blocks.keys() {
            if let Some(condition) = self.blocks[block].condition {
                self.count(condition, Change::Add, &mut worklist);
            }
        }
        self.count_sources(Change::Add, &mut worklist);
        for block in self.blocks.values_mut() {
            block.nodes.retain(|&id| self.nodes[id].is_live());
        }
    }

    /// Counts one use of a source, and notes the nodes that this brings to life or kills.
    fn count(&mut self, src: Src, change: Change, worklist: &mut Vec<NodeId>) {
        let mut previous = None;
        for &unit in units_of(&self.pool, &src) {
            let Some(id) = unit.node() else { continue };
            // A run of units of one node is a single use.
            if previous.replace(id) == Some(id) {
                continue;
            }
            let node = &mut self.nodes[id];
            let was_live = node.is_live();
            let count = if matches!(unit, Unit::Scc(_)) { &mut node.scc_uses } else { &mut node.uses };
            *count = count.checked_add_signed(change as i32).expect("only a use that was counted is removed");
            if node.is_live() != was_live {
                worklist.push(id);
            }
        }
    }

    fn count_sources(&mut self, change: Change, worklist: &mut Vec<NodeId>) {
        while let Some(id) = worklist.pop() {
            for index in 0..self[id].srcs.len() {
                self.count(self[id].srcs[index], change, worklist);
            }
        }
    }

    /// Offers each used pure node without modifiers to a pattern, which may give another way to compute its result
    /// from existing nodes. That is taken if the GPU has the instruction. The counts of uses stay true.
    pub fn apply_pattern(&mut self, pattern: fn(&Self, &Node) -> Option<Node>) {
        let mut worklist = Vec::new();
        for id in self.nodes.keys() {
            let node = &self.nodes[id];
            if node.uses == 0 || node.role != Role::Pure || !node.modifiers.is_empty() {
                continue;
            }
            self.block = node.block;
            let Some(new) = pattern(self, node).filter(|new| self.target.has(new.op)) else { continue };
            let node = &mut self[id];
            node.op = new.op;
            node.modifiers = new.modifiers;
            if !node.is_mask {
                node.width = new.width;
            }
            let old_srcs = std::mem::replace(&mut node.srcs, new.srcs);
            // The new uses come first, so that a node which both versions need does not die in between.
            worklist.push(id);
            self.count_sources(Change::Add, &mut worklist);
            for src in old_srcs {
                self.count(src, Change::Remove, &mut worklist);
            }
            self.count_sources(Change::Remove, &mut worklist);
        }
    }

    /// Changes every unit of every source, and counts the uses anew.
    pub fn map_units(&mut self, map: impl Fn(Unit) -> Unit) {
        let in_sources = self.nodes.values_mut().flat_map(|node| &mut node.srcs).flat_map(|src| &mut src.units);
        for unit in in_sources.chain(&mut self.pool) {
            *unit = map(*unit);
        }
        self.count_uses();
    }
}
