//! Builds the graph in one pass over a block.
//!
//! For each register or value, the builder remembers its last writer and the readers since. A read follows that writer.
//! A write follows those readers, or the writer if there were none; the rest of the order follows by transitivity, so
//! the edges are linear in the number of operands. Before allocation nothing is written twice, and the only anti
//! dependences are those that save the allocator a copy.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};

use super::conditions::{self, ConditionState, ConditionUse, Conditions};
use super::delay::Producer;
use super::memory::{self, Access, Memory};
use super::{Dependence, DependenceNode, Dependences, Edge, NodeId};
use crate::analysis::pairs::Half;
use crate::analysis::registers;
use crate::ir::{BlockId, Cause, ExecMode, File, Function, Inst, OperandKind, Stage, Value};
use crate::target::{Features, Flags, Format, Op, Reg, RegRange, Target};

/// What stands in [`Edge::reg`] where no register is the cause.
const NO_REG: Reg = Reg(0);
/// About how many edges and reads an instruction brings, for reserving room.
const OPERANDS_PER_INST: usize = 3;

/// Whether nothing may move across it.
pub fn is_boundary(target: &Target, inst: &Inst) -> bool {
    let moves_stack = |reg: Option<Reg>| reg.is_some_and(|reg| target.abi.points_into_stack(reg));
    inst.cause == Cause::Frame
        || inst.writes_exec()
        || inst.exec_mode != ExecMode::Active
        || (inst.op.has(Flags::SIDE_EFFECT)
            && (inst.ordered || !memory::is_fence(inst))
            && !inst.op.is_scheduling_hint())
        || inst.defs().iter().any(|def| def.kind != OperandKind::Values && moves_stack(def.reg))
}

/// A register or a value.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ResourceId(u32);
entity_impl!(ResourceId);

impl ResourceId {
    fn of_reg(reg: Reg) -> Self {
        Self(reg.0.into())
    }

    fn of_value(value: Value) -> Self {
        Self::new(Reg::COUNT + value.index())
    }
}

/// A node or a read, by a number that goes on from block to block. What an earlier block left in a table is then known
/// by being too small, and the table, which is as large as the function, need not be cleared for each block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Stamp(u32);

/// The stamps of the block at hand.
#[derive(Clone, Copy, Default)]
struct Stamps {
    first: u32,
}

impl Stamps {
    /// Leaves `used` stamps behind, and also the default one.
    fn start_block(&mut self, used: usize) {
        self.first += used as u32 + 1;
    }

    fn stamp(self, index: usize) -> Stamp {
        Stamp(self.first + index as u32)
    }

    /// `None` for one of an earlier block.
    fn index(self, stamp: Stamp) -> Option<usize> {
        stamp.0.checked_sub(self.first).map(|index| index as usize)
    }
}

#[derive(Clone, Copy, Default)]
struct Resource {
    writer: Stamp,
    /// For an SGPR, the last VALU instruction to write it. The hazard outlasts a later scalar write.
    vector_writer: Stamp,
    /// The latest of a chain of reads since the last write.
    last_read: Stamp,
}

#[derive(Clone, Copy)]
struct Read {
    node: NodeId,
    previous: Stamp,
}

#[derive(Default)]
pub struct Builder {
    target: &'static Target,
    is_allocated: bool,
    resources: SecondaryMap<ResourceId, Resource>,
    node_stamps: Stamps,
    read_stamps: Stamps,
    reads: Vec<Read>,
    /// By node. The last is that of the node in the making.
    producers: PrimaryMap<NodeId, Producer>,
    scc: ConditionState,
    vcc: ConditionState,
    /// By instruction.
    condition_uses: Vec<ConditionUse>,
    memory: Memory,
    /// For a value that feeds a phi, the phi's result. If that dies first, the two can share a register.
    phi_result: SecondaryMap<Value, Option<Value>>,
    edges: Vec<Edge>,
    /// Where the edges of the node in the making start.
    first_edge: usize,
    last_boundary: Option<NodeId>,
}

impl Dependences {
    /// Replaces the graph by that of a block. All blocks must be of one function, at one stage.
    pub fn build(&mut self, function: &Function, block: BlockId) {
        let (insts, builder) = (&function[block].insts, &mut self.builder);
        builder.start_block(function, block, std::mem::take(&mut self.preds));
        self.nodes.clear();
        self.nodes.reserve(insts.len());
        let mut next = 0;
        while next < insts.len() {
            if insts[next].op == Op::debug_value {
                next += 1;
                continue;
            }
            let node = builder.add_node(function, insts, next);
            next = node.insts().end;
            self.nodes.push(node);
        }
        self.preds = std::mem::take(&mut builder.edges);
        self.transpose();
        self.is_pipelined = function.target.timing.pipeline.is_some();
        if function.target.supports(Features::DUAL_ISSUE) {
            self.halves.clear();
            for node in self.nodes() {
                self.halves[node] = Half::of(function, &insts[self.first_inst(node)]);
            }
        }
    }
}

impl Builder {
    fn start_function(&mut self, function: &Function) {
        self.target = function.target;
        self.is_allocated = function.stage == Stage::Allocated;
        if self.is_allocated {
            self.resources.resize(Reg::COUNT);
            return;
        }
        self.resources.resize(Reg::COUNT + function.value_count());
        self.phi_result.resize(function.value_count());
        for phi in function.layout.iter().flat_map(|&block| &function[block].phis) {
            for (&input, &result) in phi.inputs.iter().flat_map(|(_, inputs)| inputs.iter().zip(&phi.def)) {
                self.phi_result[input] = Some(result).filter(|result| !result.is_undef());
            }
        }
    }

    /// `edges` is the last graph's list, to be filled again.
    fn start_block(&mut self, function: &Function, block: BlockId, edges: Vec<Edge>) {
        if self.resources.is_empty() {
            self.start_function(function);
        }
        debug_assert_eq!(self.is_allocated, function.stage == Stage::Allocated);
        self.node_stamps.start_block(self.producers.len());
        self.read_stamps.start_block(self.reads.len());
        let length = function[block].insts.len();
        self.edges = edges;
        self.edges.clear();
        self.edges.reserve(OPERANDS_PER_INST * length);
        self.reads.clear();
        self.reads.reserve(OPERANDS_PER_INST * length);
        self.producers.clear();
        self.producers.reserve(length);
        self.memory.clear();
        self.scc.restart(None);
        self.vcc.restart(None);
        self.last_boundary = None;
        conditions::find_uses(self.target, &function[block], &mut self.condition_uses);
    }

    /// The node in the making.
    #[inline]
    fn node(&self) -> NodeId {
        NodeId::new(self.producers.len() - 1)
    }

    /// Makes the node that starts at this instruction, with its edges from earlier ones.
    fn add_node(&mut self, function: &Function, insts: &[Inst], start: usize) -> DependenceNode {
        let first = &insts[start];
        let chain_end =
            if self.is_allocated { None } else { conditions::end_of_scc_chain(insts, &self.condition_uses, start) };
        let end = chain_end.unwrap_or(start + 1);
        let internal = if chain_end.is_some() { Conditions::SCC } else { Conditions::empty() };
        let producer = Producer::of(self.target, first, self.is_allocated);
        self.producers.push(producer);
        self.first_edge = self.edges.len();

        let mut slots = 0;
        for index in (start..end).filter(|&index| insts[index].op != Op::debug_value) {
            let inst = &insts[index];
            self.add_reads(function, inst);
            self.add_writes(inst);
            self.add_conditions(inst, self.condition_uses[index], internal);
            self.add_access(insts, index);
            slots += u8::from(!inst.op.is_pseudo());
        }
        self.order_by_boundaries(first);

        let (has_result, format) = (first.def_count > 0, first.op.format());
        DependenceNode {
            insts: start as u32..end as u32,
            slots,
            pipe_slots: if format == Format::Mfma { self.target.issue_slots(first.op) as u8 } else { 0 },
            needs_pipe: format == Format::Mfma || (producer.is_pipelined && format.is_valu()),
            is_arithmetic: format.is_valu() || format.is_salu(),
            exit_latency: if has_result && producer.latency > 1 { producer.latency } else { 0 },
            is_vector_load: has_result && format.is_vmem(),
            preds: self.first_edge as u32..self.edges.len() as u32,
            succs: 0..0,
        }
    }

    /// A boundary follows all nodes back to the one before it. Any other node follows the last boundary, unless it does
    /// so already through another node.
    fn order_by_boundaries(&mut self, inst: &Inst) {
        let node = self.node();
        if is_boundary(self.target, inst) {
            for earlier in self.last_boundary.map_or(0, NodeId::index)..node.index() {
                self.add_edge(NodeId::new(earlier), Dependence::Order, 0, NO_REG);
            }
            self.last_boundary = Some(node);
            self.memory.clear();
        } else if let Some(boundary) = self.last_boundary
            && self.edges[self.first_edge..].iter().all(|edge| edge.node < boundary)
        {
            self.add_edge(boundary, Dependence::Order, 0, NO_REG);
        }
    }

    /// The units of a tuple mostly come from one node, and then share an edge.
    #[inline]
    fn add_edge(&mut self, from: NodeId, kind: Dependence, delay: u8, reg: Reg) {
        if from == self.node() {
            return;
        }
        match self.edges[self.first_edge..].last_mut() {
            Some(last) if last.node == from && last.kind == kind => last.delay = last.delay.max(delay),
            _ => self.edges.push(Edge { node: from, delay, kind, reg }),
        }
    }

    /// scc and vcc have their own rules, and a write of exec is a boundary.
    #[inline]
    fn is_tracked(&self, regs: RegRange) -> bool {
        Conditions::of(self.target, regs).is_empty() && !self.target.exec().contains(regs.first)
    }

    fn add_reads(&mut self, function: &Function, inst: &Inst) {
        for source in inst.uses() {
            if self.is_allocated || source.kind != OperandKind::Values {
                if let Some(regs) = source.regs() {
                    self.read_regs(regs, inst);
                }
                continue;
            }
            for value in source.defined_values() {
                if source.tied.is_some() {
                    // The result overwrites it, so a reader that came later would force a copy.
                    self.follow_readers(ResourceId::of_value(value), NO_REG);
                }
                self.read(ResourceId::of_value(value), function.file(value), NO_REG, inst);
            }
        }
        if inst.op.has(Flags::READS_M0) || inst.op == Op::v_swap_b32 {
            registers::for_each_implicit_read(self.target, inst, |regs| self.read_regs(regs, inst));
        }
    }

    fn add_writes(&mut self, inst: &Inst) {
        if inst.has_m0_source() {
            self.write_reg(Reg::M0, Format::Sop1);
        }
        for def in inst.defs() {
            if self.is_allocated || def.kind != OperandKind::Values {
                if let Some(regs) = def.regs().filter(|&regs| self.is_tracked(regs)) {
                    for reg in regs.iter() {
                        self.write_reg(reg, inst.op.format());
                    }
                }
                continue;
            }
            for value in def.defined_values() {
                self.resources[ResourceId::of_value(value)].writer = self.node_stamps.stamp(self.node().index());
                if let Some(result) = self.phi_result[value] {
                    self.follow_readers(ResourceId::of_value(result), NO_REG);
                }
            }
        }
    }

    #[inline]
    fn read_regs(&mut self, regs: RegRange, user: &Inst) {
        if self.is_tracked(regs) {
            for reg in regs.iter() {
                self.read(ResourceId::of_reg(reg), File::of(reg), reg, user);
            }
        }
    }

    #[inline]
    fn node_of(&self, stamp: Stamp) -> Option<NodeId> {
        self.node_stamps.index(stamp).map(NodeId::new)
    }

    #[inline(always)]
    fn read(&mut self, resource: ResourceId, file: File, reg: Reg, user: &Inst) {
        let Resource { writer, vector_writer, last_read } = self.resources[resource];
        if vector_writer != writer
            && let Some(earlier) = self.node_of(vector_writer)
        {
            self.add_edge(earlier, Dependence::Order, self.producers[earlier].delay(user, file), reg);
        }
        if let Some(writer) = self.node_of(writer) {
            self.add_edge(writer, Dependence::Data, self.producers[writer].delay(user, file), reg);
        }
        self.resources[resource].last_read = self.read_stamps.stamp(self.reads.len());
        self.reads.push(Read { node: self.node(), previous: last_read });
    }

    /// Puts the node after the readers since the last write, and forgets them. Says whether there were any.
    fn follow_readers(&mut self, resource: ResourceId, reg: Reg) -> bool {
        let mut next = std::mem::take(&mut self.resources[resource].last_read);
        let was_read = self.read_stamps.index(next).is_some();
        while let Some(index) = self.read_stamps.index(next) {
            let Read { node, previous } = self.reads[index];
            self.add_edge(node, Dependence::Anti, 0, reg);
            next = previous;
        }
        was_read
    }

    fn write_reg(&mut self, reg: Reg, format: Format) {
        let (resource, stamp) = (ResourceId::of_reg(reg), self.node_stamps.stamp(self.node().index()));
        let was_read = self.follow_readers(resource, reg);
        if !was_read && let Some(writer) = self.node_of(self.resources[resource].writer) {
            self.add_edge(writer, Dependence::Output, self.producers[writer].overwrite_delay(format), reg);
        }
        self.resources[resource].writer = stamp;
        if format.is_valu() && !reg.is_vector() {
            self.resources[resource].vector_writer = stamp;
        }
    }

    /// `internal` holds the conditions that do not leave the node. To other nodes, a write of those is a clobber.
    fn add_conditions(&mut self, inst: &Inst, used: ConditionUse, internal: Conditions) {
        let touched = used.reads | used.writes;
        let seen_outside =
            ConditionUse { reads: used.reads - internal, live_after: used.live_after - internal, ..used };
        if touched.contains(Conditions::SCC) {
            let state = std::mem::take(&mut self.scc);
            self.scc = self.add_condition(Conditions::SCC, Reg::SCC, state, inst, seen_outside);
        }
        if touched.contains(Conditions::VCC) {
            let state = std::mem::take(&mut self.vcc);
            self.vcc = self.add_condition(Conditions::VCC, Reg::VCC, state, inst, seen_outside);
        }
    }

    /// Returns the register's state after the instruction.
    fn add_condition(
        &mut self,
        condition: Conditions,
        reg: Reg,
        mut state: ConditionState,
        inst: &Inst,
        used: ConditionUse,
    ) -> ConditionState {
        if used.reads.contains(condition) {
            if let Some(writer) = state.writer {
                self.add_edge(writer, Dependence::Data, self.producers[writer].delay(inst, File::Scalar), reg);
            }
            state.readers.push(self.node());
        }
        if used.writes.contains(condition) {
            for &reader in &state.readers {
                self.add_edge(reader, Dependence::Anti, 0, reg);
            }
            if used.live_after.contains(condition) {
                for &clobber in &state.clobbers {
                    self.add_edge(clobber, Dependence::Output, 0, reg);
                }
                state.restart(Some(self.node()));
            } else {
                state.add_clobber(self.node());
            }
        }
        state
    }

    fn add_access(&mut self, insts: &[Inst], index: usize) {
        if insts[index].op.format().is_memory() || memory::is_fence(&insts[index]) {
            let (access, edges) = (Access { node: self.node(), inst: index }, &mut self.edges);
            let (producers, is_wait) = (&self.producers, insts[index].op.is_wait());
            self.memory.add(self.target, insts, access, &mut |node| {
                let delay = if is_wait { producers[node].fence_delay() } else { 0 };
                edges.push(Edge { node, delay, kind: Dependence::Order, reg: NO_REG });
            });
        }
    }
}
