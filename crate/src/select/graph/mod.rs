//! The selection graph: machine instructions whose operands are not legal yet.
//!
//! Nodes are cheap to make and to drop, so lowering makes them eagerly and patterns simply look through them. A pure
//! node is shared with an equal one that dominates it, and is placed outside every loop in which it does not vary.

pub mod boolean;
pub mod divide;
pub mod finish;
pub mod halves;
pub mod integer;
pub mod legalize;
pub mod node;
pub mod source;
pub mod wide;

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::BlockId;
use crate::llvm::OriginId;
use crate::select::facts::control::Control;
use crate::target::{Bank, Op, RegRange};
use node::{Node, Role};
use source::{NodeId, Src, Unit};

#[derive(Clone, Default)]
pub struct Block {
    pub nodes: Vec<NodeId>,
    /// What the block branches on: a mask if lanes may disagree, else a [`Unit::Scc`].
    pub condition: Option<Src>,
}

pub struct Graph<'a> {
    pub control: &'a Control,
    pub blocks: Vec<Block>,
    /// Where new nodes go, and what they stand for.
    pub block: BlockId,
    pub origin: OriginId,
    nodes: Vec<Node>,
    pool: Vec<Unit>,
    shared: FxHashMap<u64, NodeId>,
    /// In the function's mode, the `clamp` modifier does not turn NaN into zero.
    pub clamp_keeps_nans: bool,
}

impl<'a> Graph<'a> {
    pub fn new(control: &'a Control, expected_nodes: usize) -> Self {
        Self {
            clamp_keeps_nans: false,
            control,
            blocks: vec![Block::default(); control.cfg.block_count()],
            block: BlockId(0),
            origin: OriginId(0),
            nodes: Vec::with_capacity(expected_nodes),
            pool: Vec::new(),
            shared: FxHashMap::with_capacity_and_hasher(expected_nodes, Default::default()),
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn units<'s>(&'s self, src: &'s Src) -> &'s [Unit] {
        units_of(&self.pool, src)
    }

    pub fn tuple(&mut self, units: &[Unit]) -> Src {
        match *units {
            [] => Src::UNDEF,
            [unit] => Src::one(unit),
            [low, high] => Src::two(low, high),
            _ => {
                self.pool.extend(units);
                Src { len: units.len() as u8, ..Src::one(Unit::Pool((self.pool.len() - units.len()) as u32)) }
            }
        }
    }

    pub fn join(&mut self, parts: &[Src]) -> Src {
        let units: SmallVec<[Unit; 8]> = parts.iter().flat_map(|part| self.units(part)).copied().collect();
        self.tuple(&units)
    }

    pub fn slice(&mut self, src: Src, first: usize, count: usize) -> Src {
        let units = SmallVec::<[Unit; 8]>::from_slice(&self.units(&src)[first..first + count]);
        self.tuple(&units)
    }

    /// The registers, if the operand is one that the allocator does not own, or such a pair as exec. Only then can an
    /// instruction name it: in a tuple, a phi or an argument, such a register must first be copied to a value.
    pub fn fixed_registers(&self, src: Src) -> Option<RegRange> {
        match *self.units(&src) {
            [Unit::Physical(reg)] => Some(reg.range(1)),
            [Unit::Physical(low), Unit::Physical(high)] if low.bank() == Bank::Special && high == low.offset(1) => {
                Some(low.range(2))
            }
            _ => None,
        }
    }

    pub fn is_vector_unit(&self, unit: Unit) -> bool {
        matches!(unit, Unit::Of(node, index) if self[node].vector && index < self[node].width)
    }

    /// Whether any unit is in a VGPR.
    #[inline]
    pub fn is_vector(&self, src: Src) -> bool {
        match src.len {
            1 => self.is_vector_unit(src.units[0]),
            _ => self.units(&src).iter().any(|&unit| self.is_vector_unit(unit)),
        }
    }

    pub fn any_vector(&self, srcs: &[Src]) -> bool {
        srcs.iter().any(|&src| self.is_vector(src))
    }

    /// The node whose whole first result this is.
    pub fn producer(&self, src: Src) -> Option<NodeId> {
        let Unit::Of(node, 0) = src.units[0] else { return None };
        (src.len == self[node].width && (src.len == 1 || src.units[1] == Unit::Of(node, 1))).then_some(node)
    }

    /// Likewise, if the node is pure and plain, and its sources may stand in the current block too.
    pub fn definition(&self, src: Src) -> Option<&Node> {
        let node = &self[self.producer(src)?];
        (node.role == Role::Pure && node.is_plain() && self.control.keeps_scalars(node.block, self.block))
            .then_some(node)
    }

    pub fn result(&mut self, node: NodeId) -> Src {
        match self[node].width {
            1 => Src::one(Unit::Of(node, 0)),
            2 => Src::two(Unit::Of(node, 0), Unit::Of(node, 1)),
            width => self.tuple(&(0..width).map(|index| Unit::Of(node, index)).collect::<SmallVec<[_; 16]>>()),
        }
    }

    /// The second result of an instruction that has one.
    pub fn carry(&self, node: NodeId) -> Src {
        Src::two(Unit::Of(node, self[node].width), Unit::Of(node, self[node].width + 1))
    }

    pub fn op(&mut self, op: Op, srcs: &[Src]) -> Src {
        self.value(Node::new(op, srcs))
    }

    pub fn value(&mut self, node: Node) -> Src {
        let node = self.push(node);
        self.result(node)
    }

    /// What an instruction leaves in scc.
    pub fn scc(&mut self, op: Op, srcs: &[Src]) -> Src {
        Src::one(Unit::Scc(self.push(Node::new(op, srcs))))
    }

    pub fn push(&mut self, mut node: Node) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        let movable = matches!(node.role, Role::Pure | Role::Local | Role::Private);
        node.block = if movable { self.outside_loops(&node.srcs) } else { self.block };
        node.origin = self.origin;
        if matches!(node.role, Role::Pure | Role::Local) {
            let latest = self.shared.entry(node.fingerprint()).or_insert(id);
            if self.nodes.get(latest.0 as usize).is_some_and(|earlier| serves_for(self.control, earlier, &node)) {
                return *latest;
            }
            *latest = id;
        }
        self.blocks[node.block.index()].nodes.push(id);
        self.nodes.push(node);
        id
    }

    /// The block that a pure node with these sources goes to.
    pub fn outside_loops(&self, srcs: &[Src]) -> BlockId {
        let mut block = self.block;
        while let Some((cycle, before)) = self.control.before_loop(block) {
            let varies = |unit: &Unit| match *unit {
                Unit::Of(node, _) | Unit::Scc(node) => self.control.cycles.contains(cycle, self[node].block),
                _ => false,
            };
            if srcs.iter().any(|src| self.units(src).iter().any(varies)) {
                break;
            }
            block = before;
        }
        block
    }

    /// Counts the uses by live nodes, and takes the others out of their blocks.
    pub fn count_uses(&mut self) {
        let mut pending = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter_mut().enumerate() {
            (node.uses, node.scc_uses) = (0, 0);
            if node.role == Role::Effect {
                pending.push(NodeId(index as u32));
            }
        }
        for block in 0..self.blocks.len() {
            self.blocks[block].condition.into_iter().for_each(|condition| self.adjust(condition, 1, &mut pending));
        }
        self.adjust_sources(&mut pending, 1);
        for block in &mut self.blocks {
            block.nodes.retain(|id| self.nodes[id.0 as usize].is_live());
        }
    }

    /// Adds or takes away one use of a source, and notes the nodes that this brings to life or kills.
    fn adjust(&mut self, src: Src, change: i32, pending: &mut Vec<NodeId>) {
        let mut previous = None;
        for &unit in units_of(&self.pool, &src) {
            let (Unit::Of(id, _) | Unit::Scc(id)) = unit else { continue };
            if previous.replace(id) != Some(id) {
                let node = &mut self.nodes[id.0 as usize];
                let was_live = node.is_live();
                let count = if matches!(unit, Unit::Scc(_)) { &mut node.scc_uses } else { &mut node.uses };
                *count = count.wrapping_add_signed(change);
                if node.is_live() != was_live {
                    pending.push(id);
                }
            }
        }
    }

    fn adjust_sources(&mut self, pending: &mut Vec<NodeId>, change: i32) {
        while let Some(id) = pending.pop() {
            for index in 0..self[id].srcs.len() {
                self.adjust(self[id].srcs[index], change, pending);
            }
        }
    }

    /// Offers each live pure node to `better`, which may give another way to compute its result from existing nodes.
    /// The counts of uses stay true.
    pub fn improve(&mut self, better: fn(&Self, &Node) -> Option<Node>) {
        let mut pending = Vec::new();
        for id in (0..self.nodes.len() as u32).map(NodeId) {
            let node = &self.nodes[id.0 as usize];
            if node.uses == 0 || node.role != Role::Pure {
                continue;
            }
            self.block = node.block;
            let Some(new) = better(self, node) else { continue };
            let node = &mut self[id];
            (node.op, node.modifiers, node.width) = (new.op, new.modifiers, new.width);
            let old = std::mem::replace(&mut node.srcs, new.srcs);
            pending.push(id);
            self.adjust_sources(&mut pending, 1);
            old.iter().for_each(|&src| self.adjust(src, -1, &mut pending));
            self.adjust_sources(&mut pending, -1);
        }
    }

    /// Changes every unit of every source. The counts of uses are then out of date.
    pub fn map_units(&mut self, map: impl Fn(Unit) -> Unit) {
        let sources = self.nodes.iter_mut().flat_map(|node| &mut node.srcs).flat_map(|src| &mut src.units);
        sources.chain(&mut self.pool).for_each(|unit| *unit = map(*unit));
    }

    /// Visits the live nodes in order. Nodes that the visitor makes come before the visited one.
    pub fn rewrite(&mut self, visit: &mut dyn FnMut(&mut Self, NodeId)) {
        self.shared.clear();
        for block in (0..self.blocks.len()).map(BlockId::new) {
            self.block = block;
            // Moves join the nodes.
            let capacity = self.blocks[block.index()].nodes.len() * 3 / 2;
            for id in std::mem::replace(&mut self.blocks[block.index()].nodes, Vec::with_capacity(capacity)) {
                if self[id].is_live() {
                    self.origin = self[id].origin;
                    visit(self, id);
                    self.blocks[block.index()].nodes.push(id);
                }
            }
        }
    }
}

fn units_of<'s>(pool: &'s [Unit], src: &'s Src) -> &'s [Unit] {
    match src.units[0] {
        Unit::Pool(start) => &pool[start as usize..][..src.len.into()],
        _ => &src.units[..src.len.into()],
    }
}

fn serves_for(control: &Control, earlier: &Node, node: &Node) -> bool {
    let available = earlier.block == node.block
        || node.role == Role::Pure
            && control.dominators.dominates(earlier.block, node.block)
            && control.stays_in_cycles(earlier.block, node.block)
            && !control.tangled[earlier.block.index()];
    available
        && (earlier.op, earlier.position, earlier.is_mask) == (node.op, node.position, node.is_mask)
        && earlier.srcs == node.srcs
        && earlier.modifiers == node.modifiers
}

impl Index<NodeId> for Graph<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl IndexMut<NodeId> for Graph<'_> {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}
