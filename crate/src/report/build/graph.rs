//! A build's values as the nodes of a graph and the segments of a picture. Neither is made until it is asked for.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::Built;
use crate::inspect::{self, Stretch, ValueId};
use crate::ir::{self, File};
use crate::report::ranges::Segment;
use crate::report::{Mark, Node, NodeId, Source};

impl<'a> Built<'a> {
    pub(crate) fn value(&self, node: NodeId) -> &'a inspect::Value {
        &self.values.list[ValueId::new(node)]
    }

    /// The index of the line that first writes a value. An input is there at the label.
    pub(crate) fn definition(&self, node: NodeId) -> usize {
        let value = self.value(node);
        value.writes.first().filter(|_| !value.is_input).map_or(0, |&index| index as usize)
    }

    /// Where debug information says that a value is made, before any copy, spill or reload.
    pub(crate) fn value_source(&self, node: NodeId) -> Option<Source> {
        /// Copies may go round in a circle.
        const MOST_MOVES: usize = 8;
        let earlier = std::iter::successors(Some(node), |&node| self.moved_from(node)).take(MOST_MOVES);
        // A sum is better known by the line that adds to it than by the one that clears it.
        let own_source = |node| {
            let writes = self.value(node).writes.iter().map(|&index| index as usize);
            let placed = writes.filter_map(|index| Some((self.code.loop_depth(index), self.code.source(index)?)));
            placed.min_by_key(|&(depth, _)| std::cmp::Reverse(depth)).map(|(_, source)| source)
        };
        earlier.last().and_then(own_source).or_else(|| own_source(node))
    }

    /// The value of which this is only a copy.
    fn moved_from(&self, node: NodeId) -> Option<NodeId> {
        let &[write] = &self.value(node).writes[..] else { return None };
        match self.spills.at(write as usize) {
            Some(transfer) => self.spilled_node(transfer),
            None if self.mark(write as usize) == Some(Mark::Copy) => {
                self.values.in_operand(write as usize, 1).next().map(ValueId::index)
            }
            None => None,
        }
    }

    pub fn name(&self, node: NodeId) -> String {
        match self.value(node) {
            value if value.is_input => format!("{}@entry", value.regs),
            value => format!("{}@{}", value.regs, self.code.number(self.definition(node))),
        }
    }

    pub(crate) fn segments(&self) -> &'a [Segment] {
        let segment =
            |Stretch { reg, statements, value }| Segment { reg, lines: statements, node: value.map(ValueId::index) };
        self.facts
            .segments
            .get_or_init(|| self.values.stretches(&self.code.inspection).into_iter().map(segment).collect())
    }

    /// Their positions are the indices of lines. A reload is in the group of the value that was spilled.
    pub fn nodes(&self) -> &'a [Node] {
        self.facts.nodes.get_or_init(|| {
            let node = |(id, value): (NodeId, &inspect::Value)| Node {
                first: ir::Value::new(id),
                size: value.regs.size,
                file: File::of(value.regs.first),
                line: self.code.number(self.definition(id)),
                ranges: SmallVec::new(),
                home: Some(value.regs.first),
                is_spilled: false,
                leader: id,
            };
            let mut nodes: Vec<Node> = self.values.list.values().enumerate().map(node).collect();
            for Segment { lines, node, .. } in self.segments() {
                let Some(ranges) = node.map(|node| &mut nodes[node].ranges) else { continue };
                match ranges.last_mut() {
                    Some(last) if last.end as usize >= lines.start => last.end = last.end.max(lines.end as u32),
                    _ => ranges.push(lines.start as u32..lines.end as u32),
                }
            }
            for transfer in &self.spills.transfers {
                for stored in self.values.read_by(transfer.statement).filter(|_| transfer.is_store) {
                    nodes[stored.index()].is_spilled |= transfer.regs.overlaps(self.values.list[stored].regs);
                }
                let (Some(own), Some(spilled)) = (transfer.value, self.spilled_node(transfer)) else { continue };
                if spilled < own.index() {
                    nodes[own.index()].leader = spilled;
                }
            }
            // A leader comes before those it leads, so one pass flattens the chains.
            for id in 0..nodes.len() {
                nodes[id].leader = nodes[nodes[id].leader].leader;
            }
            nodes
        })
    }
}
