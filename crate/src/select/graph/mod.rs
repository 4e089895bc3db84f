//! The selection graph: machine instructions whose operands are not legal yet.
//!
//! Nodes are cheap to make and to drop, so lowering makes them eagerly, and a pattern simply looks through an operand
//! to the node that defines it. Whatever ends up without a user is never written.
//!
//! A pure node is placed as it is made: outside every loop in which its sources do not vary, and not at all if an
//! equal node dominates that place. Lowering visits blocks in reverse post-order, so every node that could dominate a
//! new one exists already. Only the latest node with each fingerprint is remembered. That can miss an earlier one
//! higher up, which costs an instruction and never a wrong result.
//!
//! The other files here build nodes for a family of operations on [`Src`]s, and know nothing of LLVM's values.
//! [`legalize`] and [`finish`] take the graph to machine IR.

pub mod boolean;
pub mod bytes;
pub mod divide;
pub mod elementary;
pub mod finish;
pub mod float;
pub mod halves;
pub mod integer;
pub mod legalize;
pub mod node;
pub mod quotient;
mod scalar_float;
pub mod source;
mod uses;
pub mod wide;

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, ExecMode};
use crate::llvm::{FloatMode, OriginId};
use crate::select::facts::control::Control;
use crate::target::{Bank, Op, RegRange, Target};
use node::{Node, Role};
use source::{NodeId, Src, Unit};

#[derive(Clone, Default)]
pub struct Block {
    pub nodes: Vec<NodeId>,
    /// What the block branches on: a mask if lanes may disagree, else a [`Unit::Scc`].
    pub condition: Option<Src>,
}

pub struct Graph<'a> {
    pub target: &'static Target,
    pub control: &'a Control,
    /// The floating-point mode that the function may count on.
    pub mode: FloatMode,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// Where new nodes go, and what they stand for.
    pub block: BlockId,
    pub origin: OriginId,
    /// The lanes that new nodes run in. Those that run in more than the active ones are neither shared nor moved.
    pub exec_mode: ExecMode,
    nodes: PrimaryMap<NodeId, Node>,
    /// The units of the tuples that are too wide for a [`Src`] to hold.
    pool: Vec<Unit>,
    /// By fingerprint: the latest node that may be shared.
    shared: FxHashMap<u64, NodeId>,
}

impl<'a> Graph<'a> {
    pub fn new(target: &'static Target, control: &'a Control, mode: FloatMode, expected_nodes: usize) -> Self {
        Self {
            target,
            control,
            mode,
            blocks: std::iter::repeat_n(Block::default(), control.cfg.block_count()).collect(),
            block: BlockId(0),
            origin: OriginId(0),
            exec_mode: ExecMode::Active,
            nodes: PrimaryMap::with_capacity(expected_nodes),
            pool: Vec::new(),
            shared: FxHashMap::with_capacity_and_hasher(expected_nodes, Default::default()),
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Ids grow in the order in which nodes are made.
    pub fn next_node(&self) -> NodeId {
        self.nodes.next_key()
    }

    /// A side table with room for every node.
    pub fn node_table<T: Clone>(&self, default: T) -> SecondaryMap<NodeId, T> {
        let mut table = SecondaryMap::with_default(default);
        table.resize(self.nodes.len());
        table
    }

    /// The nodes that are in blocks, in order.
    pub fn placed_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.blocks.values().flat_map(|block| &block.nodes).copied()
    }

    pub fn units<'s>(&'s self, src: &'s Src) -> &'s [Unit] {
        units_of(&self.pool, src)
    }

    pub fn tuple(&mut self, units: &[Unit]) -> Src {
        match *units {
            [] => Src::NONE,
            [unit] => Src::one(unit),
            [low, high] => Src::two(low, high),
            _ => {
                let len = u8::try_from(units.len()).expect("lowering refuses wider values");
                let start = self.pool.len() as u32;
                self.pool.extend(units);
                Src { len, ..Src::one(Unit::Pool(start)) }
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

    /// The sources of the [`definition`](Self::definition), if it has this opcode.
    pub fn sources_of(&self, src: Src, op: Op) -> Option<&[Src]> {
        self.definition(src).filter(|node| node.op == op).map(|node| node.srcs.as_slice())
    }

    /// Whether a node's work may be done again in the current block, and no more often than where it is.
    pub fn is_repeatable(&self, node: &Node) -> bool {
        let cycles = &self.control.cycles;
        node.role == Role::Pure
            && (node.block == self.block
                || cycles.innermost(node.block) == cycles.innermost(self.block)
                    && self.control.keeps_scalars(node.block, self.block))
    }

    pub fn result(&mut self, node: NodeId) -> Src {
        match self[node].width {
            1 => Src::one(Unit::Of(node, 0)),
            2 => Src::two(Unit::Of(node, 0), Unit::Of(node, 1)),
            width => self.tuple(&(0..width).map(|index| Unit::Of(node, index)).collect::<SmallVec<[_; 16]>>()),
        }
    }

    /// The second result of an instruction that has one, which is a lane mask.
    pub fn carry(&self, node: NodeId) -> Src {
        self.mask_of(|index| Unit::Of(node, self[node].width + index))
    }

    /// An operand as wide as a lane mask.
    fn mask_of(&self, unit: impl Fn(u8) -> Unit) -> Src {
        if self.target.mask_size() == 1 { Src::one(unit(0)) } else { Src::two(unit(0), unit(1)) }
    }

    /// Adds an instruction, and gives its first result.
    pub fn op(&mut self, op: Op, srcs: &[Src]) -> Src {
        self.value(Node::new(op, srcs))
    }

    pub fn value(&mut self, node: Node) -> Src {
        let node = self.push(node);
        self.result(node)
    }

    /// Adds an instruction, and gives what it leaves in scc.
    pub fn scc(&mut self, op: Op, srcs: &[Src]) -> Src {
        Src::one(Unit::Scc(self.push(Node::new(op, srcs))))
    }

    /// Places a node as its role allows, or finds one that does its work already.
    pub fn push(&mut self, mut node: Node) -> NodeId {
        let id = self.nodes.next_key();
        node.exec_mode = self.exec_mode;
        if self.exec_mode != ExecMode::Active && matches!(node.role, Role::Pure | Role::BlockLocal | Role::Unshared) {
            node.role = Role::Pinned;
        }
        let is_movable = matches!(node.role, Role::Pure | Role::BlockLocal | Role::Unshared);
        node.block = if is_movable { self.outside_loops(&node.srcs) } else { self.block };
        node.origin = self.origin;
        if node.is_mask {
            node.width = self.target.mask_size() as u8;
        }
        if matches!(node.role, Role::Pure | Role::BlockLocal) {
            let latest = self.shared.entry(node.fingerprint()).or_insert(id);
            if self.nodes.get(*latest).is_some_and(|earlier| can_replace(self.control, earlier, &node)) {
                return *latest;
            }
            *latest = id;
        }
        self.blocks[node.block].nodes.push(id);
        self.nodes.push(node)
    }

    /// The block that a pure node with these sources goes to.
    fn outside_loops(&self, srcs: &[Src]) -> BlockId {
        let mut block = self.block;
        while let Some(around) = self.control.loop_around(block) {
            let varies = |unit: &Unit| {
                unit.node().is_some_and(|node| self.control.cycles.contains(around.cycle, self[node].block))
            };
            if srcs.iter().any(|src| self.units(src).iter().any(varies)) {
                break;
            }
            block = around.preheader;
        }
        block
    }
}

fn units_of<'s>(pool: &'s [Unit], src: &'s Src) -> &'s [Unit] {
    match src.units[0] {
        Unit::Pool(start) => &pool[start as usize..][..src.len.into()],
        _ => &src.units[..src.len.into()],
    }
}

/// A result is not taken out of a cycle, since lanes that left it earlier would see a later iteration's scalars.
fn can_replace(control: &Control, earlier: &Node, node: &Node) -> bool {
    let is_available = earlier.block == node.block
        || node.role == Role::Pure
            && control.dominators.dominates(earlier.block, node.block)
            && control.stays_in_cycles(earlier.block, node.block)
            && !control.is_tangled(earlier.block);
    is_available
        && earlier.op == node.op
        && earlier.position == node.position
        && earlier.is_mask == node.is_mask
        && earlier.srcs == node.srcs
        && earlier.modifiers == node.modifiers
}

impl Index<NodeId> for Graph<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<NodeId> for Graph<'_> {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id]
    }
}
