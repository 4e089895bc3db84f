//! Builds the graph in one pass over a block.

use super::delay::Producer;
use super::memory::{self, Memory};
use super::{Dependence, Dependences, Edge, Node};
use crate::analysis::registers;
use crate::ir::{BlockId, Cause, File, Function, Inst, OperandKind, Stage, Value};
use crate::target::{Flags, Format, Op, Reg, RegRange, abi};

/// The two condition registers. Most writes of them are never read, and need no order among themselves.
const CONDITIONS: [RegRange; 2] = [Reg::SCC.range(1), Reg::VCC.range(2)];
const SCC: u8 = 1;
const LONGEST_NODE: usize = 8;

/// Whether nothing may move across it.
pub fn is_boundary(inst: &Inst) -> bool {
    let moves_stack = |reg| matches!(reg, Some(abi::STACK_POINTER | abi::FRAME_POINTER));
    inst.cause == Cause::Frame
        || inst.writes_exec()
        || (inst.op.has(Flags::SIDE_EFFECT) && (inst.ordered || !memory::is_fence(inst)))
        || inst.defs().iter().any(|def| def.kind != OperandKind::Values && moves_stack(def.reg))
}

/// The state of a register or of a value. Nodes and reads are counted across blocks, so nothing needs clearing.
#[derive(Clone, Copy, Default)]
struct Resource {
    writer: u32,
    /// For an SGPR, the last VALU instruction to write it. The hazard outlasts a later scalar write.
    vector_writer: u32,
    /// The latest of a chain of reads since.
    read: u32,
}

#[derive(Default)]
struct Condition {
    /// The last write that is read.
    writer: Option<u32>,
    readers: Vec<u32>,
    /// Later writes that are not.
    clobbers: Vec<u32>,
}

/// A bit for each of [`CONDITIONS`].
#[derive(Clone, Copy, Default)]
struct ConditionUse {
    reads: u8,
    writes: u8,
    live_after: u8,
}

#[derive(Default)]
pub struct Builder {
    /// Registers, then values.
    resources: Vec<Resource>,
    /// The counts of nodes and of reads before this block, plus one.
    node_base: u32,
    read_base: u32,
    /// A node, and the read before it.
    reads: Vec<(u32, u32)>,
    producers: Vec<Producer>,
    conditions: [Condition; 2],
    condition_uses: Vec<ConditionUse>,
    memory: Memory,
    /// For a value that feeds a phi, the phi's result. If that dies first, the two can share a register.
    replaces: Vec<Value>,
    edges: Vec<Edge>,
    /// The node in the making, and where its edges start.
    node: u32,
    first_edge: usize,
}

impl Dependences {
    /// Replaces the graph by that of a block. All blocks must be of one function, at one stage.
    pub fn build(&mut self, function: &Function, block: BlockId) {
        let (insts, allocated) = (&function[block].insts, function.stage == Stage::Allocated);
        let builder = &mut self.builder;
        builder.start(function, block, self.nodes.len(), std::mem::take(&mut self.preds));
        self.nodes.clear();
        self.nodes.reserve(insts.len());
        let (mut start, mut boundary) = (0, None);
        while start < insts.len() {
            let inst = &insts[start];
            if inst.op == Op::debug_value {
                start += 1;
                continue;
            }
            let end = if allocated { start + 1 } else { builder.end_of_node(insts, start) };
            let (node, producer) = (self.nodes.len() as u32, Producer::of(inst, allocated));
            (builder.node, builder.first_edge) = (node, builder.edges.len());
            builder.producers.push(producer);
            let mut slots = 0;
            for index in (start..end).filter(|&index| insts[index].op != Op::debug_value) {
                builder.add(function, insts, index, if end - start > 1 { SCC } else { 0 });
                slots += u8::from(insts[index].op.format() != Format::Pseudo);
            }
            if is_boundary(inst) {
                (boundary.unwrap_or(0)..node).for_each(|earlier| builder.edge(earlier, Dependence::Order, 0, Reg(0)));
                boundary = Some(node);
                builder.memory.clear();
            } else if let Some(boundary) = boundary
                && builder.edges[builder.first_edge..].iter().all(|edge| edge.node < boundary)
            {
                builder.edge(boundary, Dependence::Order, 0, Reg(0));
            }
            let has_result = inst.def_count > 0;
            self.nodes.push(Node {
                insts: start as u32..end as u32,
                slots,
                tail: if has_result && producer.latency > 1 { producer.latency } else { 0 },
                is_slow: has_result && inst.op.format().is_vmem(),
                preds: builder.first_edge as u32..builder.edges.len() as u32,
                succs: 0..0,
            });
            start = end;
        }
        self.preds = std::mem::take(&mut builder.edges);
        self.transpose();
    }
}

fn resource_of(value: Value) -> usize {
    Reg::COUNT + value.index()
}

fn condition_bits(regs: RegRange) -> u8 {
    u8::from(regs.first == Reg::SCC) | u8::from(CONDITIONS[1].contains(regs.first)) << 1
}

impl Builder {
    fn start(&mut self, function: &Function, block: BlockId, previous_nodes: usize, edges: Vec<Edge>) {
        if self.resources.is_empty() {
            let values = if function.stage == Stage::Allocated { 0 } else { function.value_count() };
            self.resources.resize(Reg::COUNT + values, Resource::default());
            self.replaces.resize(values, Value::UNDEF);
            for phi in function.layout.iter().flat_map(|&block| &function[block].phis).filter(|_| values > 0) {
                for (input, &result) in phi.inputs.iter().flat_map(|(_, input)| input.iter().zip(&phi.def)) {
                    self.replaces[input.index()] = result;
                }
            }
        }
        self.node_base += previous_nodes as u32 + 1;
        self.read_base += self.reads.len() as u32 + 1;
        self.edges = edges;
        self.edges.clear();
        self.reads.clear();
        self.producers.clear();
        let length = function[block].insts.len();
        self.edges.reserve(3 * length);
        self.reads.reserve(3 * length);
        self.producers.reserve(length);
        self.memory.clear();
        self.conditions.iter_mut().for_each(|condition| condition.restart(None));

        let block = &function[block];
        let mut live = registers::read_by_exit(&block.exit).map_or(0, condition_bits);
        self.condition_uses.clear();
        self.condition_uses.extend(block.insts.iter().rev().map(|inst| {
            let mut used = ConditionUse { live_after: live, ..ConditionUse::default() };
            registers::for_each_read(inst, |regs| used.reads |= condition_bits(regs));
            registers::for_each_write(inst, |regs| {
                used.writes |= condition_bits(regs);
                // A write of half of vcc keeps the other half.
                used.reads |= condition_bits(regs) & !SCC & live & if regs.size == 1 { !0 } else { 0 };
            });
            live = live & !used.writes | used.reads;
            used
        }));
        self.condition_uses.reverse();
    }

    /// Past the scalar instructions from `start` on that pass scc from each to the next.
    fn end_of_node(&self, insts: &[Inst], start: usize) -> usize {
        let first = self.condition_uses[start];
        if first.writes & first.live_after & !first.reads & SCC != 0 {
            let real = (start..insts.len()).filter(|&index| insts[index].op != Op::debug_value);
            for index in real.take(LONGEST_NODE) {
                let used = self.condition_uses[index];
                let is_plain = insts[index].op.format().is_salu() && !insts[index].has_effect();
                if !is_plain || (index > start && used.reads & SCC == 0) {
                    break;
                }
                if used.live_after & SCC == 0 {
                    return index + 1;
                }
            }
        }
        start + 1
    }

    #[inline]
    fn edge(&mut self, from: u32, kind: Dependence, delay: u8, reg: Reg) {
        if from == self.node {
            return;
        }
        match self.edges[self.first_edge..].last_mut() {
            Some(last) if last.node == from && last.kind == kind => last.delay = last.delay.max(delay),
            _ => self.edges.push(Edge { node: from, delay, kind, reg }),
        }
    }

    /// `internal` marks the conditions that do not leave the node.
    fn add(&mut self, function: &Function, insts: &[Inst], index: usize, internal: u8) {
        let (inst, allocated) = (&insts[index], function.stage == Stage::Allocated);
        let format = inst.op.format();
        let is_tracked = |regs: &RegRange| condition_bits(*regs) == 0 && !Reg::EXEC.range(2).contains(regs.first);
        let read_regs = |builder: &mut Self, regs: RegRange| {
            for reg in regs.iter().filter(|_| is_tracked(&regs)) {
                builder.read(reg.0.into(), inst, format, !reg.is_vector(), reg);
            }
        };
        for source in inst.uses() {
            if allocated || source.kind != OperandKind::Values {
                source.regs().into_iter().for_each(|regs| read_regs(self, regs));
                continue;
            }
            for value in source.defined_values() {
                if source.tied.is_some() {
                    // A reader that came later would force a copy.
                    self.follow_readers(resource_of(value), Reg(0));
                }
                self.read(resource_of(value), inst, format, function.file(value) == File::Scalar, Reg(0));
            }
        }
        if inst.op.has(Flags::READS_M0) || inst.op == Op::v_swap_b32 {
            registers::for_each_implicit_read(inst, |regs| read_regs(self, regs));
        }
        for def in inst.defs() {
            if allocated || def.kind != OperandKind::Values {
                def.regs()
                    .filter(is_tracked)
                    .into_iter()
                    .flat_map(RegRange::iter)
                    .for_each(|reg| self.write(reg, format));
                continue;
            }
            for value in def.defined_values() {
                self.resources[resource_of(value)].writer = self.node_base + self.node;
                if !self.replaces[value.index()].is_undef() {
                    self.follow_readers(resource_of(self.replaces[value.index()]), Reg(0));
                }
            }
        }

        let used = self.condition_uses[index];
        for bit in (0..CONDITIONS.len()).filter(|bit| (used.reads | used.writes) >> bit & 1 != 0) {
            let has = |bits: u8| bits >> bit & 1 != 0;
            let written = has(used.writes).then(|| has(used.live_after & !internal));
            self.use_condition(bit, inst, has(used.reads & !internal), written);
        }
        if format.is_memory() || memory::is_fence(inst) {
            let (node, edges) = (self.node, &mut self.edges);
            self.memory.add(insts, (node, index as u32), &mut |from| {
                edges.push(Edge { node: from, delay: 0, kind: Dependence::Order, reg: Reg(0) });
            });
        }
    }

    #[inline(always)]
    fn read(&mut self, resource: usize, user: &Inst, format: Format, is_scalar: bool, reg: Reg) {
        let Resource { writer, vector_writer, read } = self.resources[resource];
        if let Some(earlier) = vector_writer.checked_sub(self.node_base).filter(|_| vector_writer != writer) {
            self.edge(earlier, Dependence::Order, self.producers[earlier as usize].delay(user, format, is_scalar), reg);
        }
        if let Some(writer) = writer.checked_sub(self.node_base) {
            self.edge(writer, Dependence::Data, self.producers[writer as usize].delay(user, format, is_scalar), reg);
        }
        self.resources[resource].read = self.read_base + self.reads.len() as u32;
        self.reads.push((self.node, read));
    }

    /// Says whether there were any.
    fn follow_readers(&mut self, resource: usize, reg: Reg) -> bool {
        let mut next = std::mem::take(&mut self.resources[resource].read);
        let any = next >= self.read_base;
        while let Some(at) = next.checked_sub(self.read_base) {
            let reader;
            (reader, next) = self.reads[at as usize];
            self.edge(reader, Dependence::Anti, 0, reg);
        }
        any
    }

    fn write(&mut self, reg: Reg, format: Format) {
        let was_read = self.follow_readers(reg.0.into(), reg);
        if format.is_valu() && !reg.is_vector() {
            self.resources[usize::from(reg.0)].vector_writer = self.node_base + self.node;
        }
        let writer = std::mem::replace(&mut self.resources[usize::from(reg.0)].writer, self.node_base + self.node);
        if let Some(writer) = writer.checked_sub(self.node_base).filter(|_| !was_read) {
            self.edge(writer, Dependence::Output, self.producers[writer as usize].overwrite_delay(format), reg);
        }
    }

    /// `written` says whether what it writes is read.
    fn use_condition(&mut self, bit: usize, inst: &Inst, reads: bool, written: Option<bool>) {
        let (mut condition, reg) = (std::mem::take(&mut self.conditions[bit]), CONDITIONS[bit].first);
        if reads {
            if let Some(writer) = condition.writer {
                let delay = self.producers[writer as usize].delay(inst, inst.op.format(), true);
                self.edge(writer, Dependence::Data, delay, reg);
            }
            condition.readers.push(self.node);
        }
        if let Some(is_read) = written {
            condition.readers.iter().for_each(|&reader| self.edge(reader, Dependence::Anti, 0, reg));
            if is_read {
                condition.clobbers.iter().for_each(|&clobber| self.edge(clobber, Dependence::Output, 0, reg));
                condition.restart(Some(self.node));
            } else if condition.readers.len() > LONGEST_NODE {
                // It stands in for the readers, so that the next clobber needs one edge.
                condition.readers = vec![self.node];
            } else {
                condition.clobbers.push(self.node);
            }
        }
        self.conditions[bit] = condition;
    }
}

impl Condition {
    fn restart(&mut self, writer: Option<u32>) {
        self.writer = writer;
        self.readers.clear();
        self.clobbers.clear();
    }
}
