//! Turns the legal selection graph into machine IR.

use std::cell::Cell;

use smallvec::SmallVec;

use super::Graph;
use super::legalize::immediate;
use super::node::{Node, Role};
use super::source::{NodeId, Src, Unit};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, BlockId, Condition, Exit, File, Inst, Operand, OperandKind, Phi, Value, Values, VariableId};
use crate::llvm;
use crate::select::facts::control::block_of;
use crate::sort;
use crate::target::{Format, Op, Reg};

pub fn finish(
    graph: &mut Graph,
    module: &llvm::Module,
    source: &llvm::Function,
    function: &mut ir::Function,
) -> Result<(), Diagnostic> {
    let vcc_compares: Vec<_> = (0..graph.blocks.len()).map(|block| compare_for_vcc(graph, block)).collect();
    vcc_compares.iter().flatten().for_each(|&compare| graph[compare].to_vcc = true);
    let first = vec![Value::UNDEF; graph.node_count()];
    function.reserve_values(graph.blocks.iter().map(|block| block.nodes.len() + 2).sum());
    // Split edges and mask blocks are still to come.
    function.blocks.reserve(3 * graph.blocks.len());
    let mut writer = Writer {
        graph,
        module,
        function,
        first,
        insts: Vec::new(),
        scc: None,
        detours: Vec::new(),
        stray: Cell::new(None),
    };
    for &id in graph.blocks.iter().flat_map(|block| &block.nodes) {
        if graph[id].uses > 0 || graph[id].role == Role::Effect {
            writer.first[id.0 as usize] = writer.new_results(&graph[id]);
        }
    }
    for (index, block) in source.blocks.iter().enumerate() {
        writer.write_block(index, block, source, vcc_compares[index]);
    }
    for (from, to) in std::mem::take(&mut writer.detours) {
        writer.write_detour(from, to);
    }
    match writer.stray.get() {
        None => Ok(()),
        Some(unit) => Err(Diagnostic::internal(source.span, format_args!("selection left {unit:?} in an operand"))),
    }
}

/// Whether the moves on an edge of a uniform branch cost the other path more than a jump would cost this one.
fn deserves_block(graph: &Graph, from: BlockId, to: BlockId) -> bool {
    let moves = graph.blocks[from.index()].nodes.iter().filter(|&&id| graph[id].role == Role::OnEdge(to));
    let needed = if graph.control.stays_in_cycles(from, to) { 3 } else { 1 };
    to > from && graph.blocks[from.index()].condition.is_some() && moves.count() >= needed
}

/// A vector comparison that only decides its block's uniform branch writes vcc, which saves the test of its mask.
fn compare_for_vcc(graph: &Graph, block: usize) -> Option<NodeId> {
    let Unit::Scc(test) = graph.blocks[block].condition?.units[0] else { return None };
    let test = Some(&graph[test]).filter(|test| test.scc_uses == 1 && test.srcs.get(1) == Some(&Src::EXEC))?;
    graph.producer(test.srcs[0]).filter(|&compare| {
        let compare = &graph[compare];
        compare.op.format() == Format::Vopc && compare.uses == 1 && compare.block.index() == block
    })
}

struct Writer<'a> {
    graph: &'a Graph<'a>,
    module: &'a llvm::Module<'a>,
    function: &'a mut ir::Function,
    /// By node: the first of its values, which are consecutive.
    first: Vec<Value>,
    insts: Vec<Inst>,
    /// The node whose scc the wave holds.
    scc: Option<NodeId>,
    /// The edges that get a block for their moves.
    detours: Vec<(BlockId, BlockId)>,
    /// A unit that stood where only a value can.
    stray: Cell<Option<Unit>>,
}

impl Writer<'_> {
    fn new_results(&mut self, node: &Node) -> Value {
        if node.width == 0 || node.is_mask && node.to_vcc {
            return Value::UNDEF;
        }
        let name = self.module.origins[node.origin.index()].name;
        let group = self.function.new_group(if node.vector { File::Vector } else { File::Scalar }, node.width.into());
        let first = group.first;
        group.is_mask = node.is_mask;
        group.name = (node.named && !name.is_empty()).then(|| self.module.text(name).into());
        if node.op.info().defs.len() == 2 && !node.to_vcc {
            self.function.new_mask();
        }
        first
    }

    fn write_block(&mut self, index: usize, source: &llvm::Block, function: &llvm::Function, vcc: Option<NodeId>) {
        let (graph, id) = (self.graph, self.function.new_block());
        let nodes = &graph.blocks[index].nodes;
        (self.insts, self.scc) = (Vec::with_capacity(nodes.len() + 2), None);
        if index == 0 {
            self.write_entry(nodes);
        }
        let mut phis = Vec::new();
        let detours: SmallVec<[_; 2]> =
            source.succs.iter().map(|&to| block_of(to)).filter(|&to| deserves_block(graph, id, to)).collect();
        for &id in nodes {
            let node = &graph[id];
            match node.role {
                Role::Input(_) => {}
                Role::OnEdge(to) if detours.contains(&to) => {}
                Role::Phi => {
                    let inputs =
                        source.preds.iter().zip(&node.srcs).map(|(&pred, src)| (block_of(pred), self.values(src)));
                    phis.push(Phi::new(
                        self.first[id.0 as usize].run(node.width.into()),
                        inputs.collect(),
                        self.span(node),
                    ));
                }
                Role::Debug(variable) => self.write_debug_value(node, VariableId(variable)),
                _ if Some(id) == vcc || node.uses == 0 && node.role != Role::Effect => {}
                _ => self.write(id, self.first[id.0 as usize]),
            }
        }
        let exit = match (graph.blocks[index].condition, source.succs.as_slice()) {
            (Some(test), &[first, second]) => {
                let (taken, otherwise) = if test.is_neg() { (second, first) } else { (first, second) };
                Exit::Branch {
                    condition: self.condition(test, vcc),
                    taken: block_of(taken),
                    otherwise: block_of(otherwise),
                }
            }
            (_, &[target]) => Exit::Jump(block_of(target)),
            _ => Exit::Return,
        };
        self.function.layout.push(id);
        self.detours.extend(detours.iter().map(|&to| (id, to)));
        let block = &mut self.function[id];
        block.name = (!source.name.is_empty()).then(|| self.module.text(source.name).into());
        block.span =
            source.insts.last().map_or_else(Default::default, |&last| self.module.origin(&function[last]).span);
        (block.phis, block.insts, block.exit) = (phis, std::mem::take(&mut self.insts), exit);
    }

    fn write_detour(&mut self, from: BlockId, to: BlockId) {
        let graph = self.graph;
        for &id in graph.blocks[from.index()].nodes.iter().filter(|&&id| graph[id].role == Role::OnEdge(to)) {
            self.write(id, self.first[id.0 as usize]);
        }
        let (function, insts) = (&mut *self.function, std::mem::take(&mut self.insts));
        let detour = function.new_block();
        function[detour] = ir::Block { insts, exit: Exit::Jump(to), span: function[from].span, ..Default::default() };
        function[from]
            .exit
            .targets_mut()
            .into_iter()
            .filter(|target| **target == to)
            .for_each(|target| *target = detour);
        let inputs = function[to].phis.iter_mut().flat_map(|phi| &mut phi.inputs);
        inputs.filter(|input| input.0 == from).for_each(|input| input.0 = detour);
        function.layout.push(detour);
    }

    fn condition(&mut self, test: Src, vcc: Option<NodeId>) -> Condition {
        if let Some(compare) = vcc {
            self.write(compare, Value::UNDEF);
            Condition::Vcc
        } else if let Unit::Scc(node) = test.units[0] {
            self.set_scc(node);
            Condition::Scc
        } else {
            Condition::Mask(self.values(&test))
        }
    }

    fn write_entry(&mut self, nodes: &[NodeId]) {
        let input = |&id: &NodeId| match self.graph[id].role {
            Role::Input(reg) => Some(Operand::from(self.first[id.0 as usize].run(self.graph[id].width.into())).at(reg)),
            _ => None,
        };
        let mut inputs: Vec<_> = nodes.iter().filter_map(input).collect();
        sort::by_key(&mut inputs, |input| input.reg);
        let entry = self.function.new_inst(Op::entry, inputs, []);
        self.insts.push(Inst { span: self.function.span, ..entry });
    }

    fn write_debug_value(&mut self, node: &Node, variable: VariableId) {
        let src = &node.srcs[0];
        let exists = |unit: &Unit| matches!(*unit, Unit::Of(id, _) if !self.first[id.0 as usize].is_undef());
        let units = self.graph.units(src);
        let one_file = units.iter().all(|&unit| self.graph.is_vector_unit(unit) == self.graph.is_vector(*src));
        if src.constant().is_some() || units.iter().all(exists) && one_file && src.modifiers.is_empty() {
            let operands = [Operand::new(OperandKind::Variable(variable)), self.operand(src)];
            let marker = self.function.new_inst(Op::debug_value, [], operands);
            self.insts.push(Inst { span: self.span(node), ..marker });
        }
    }

    fn set_scc(&mut self, id: NodeId) {
        if self.scc != Some(id) {
            let unused = self.new_results(&Node { named: false, ..self.graph[id].clone() });
            self.write(id, unused);
        }
    }

    fn write(&mut self, id: NodeId, first: Value) {
        let node = &self.graph[id];
        let info = node.op.info();
        let mut srcs = node.srcs.as_slice();
        if let [explicit @ .., last] = srcs
            && let Unit::Scc(setter) = last.units[0]
        {
            self.set_scc(setter);
            srcs = explicit;
        } else if node.op.has(crate::target::Flags::READS_VCC) {
            srcs = &srcs[..info.uses.len()];
        }
        let mask = |first: Value| if node.to_vcc { Operand::vcc() } else { first.run(2).into() };
        let result = match node.op {
            _ if node.width == 0 => None,
            _ if node.is_mask => Some(mask(first)),
            Op::call => Some(Operand::from(first.run(node.width.into())).at(Reg::vgpr(0))),
            _ => Some(first.run(node.width.into()).into()),
        };
        let carry = (info.defs.len() == 2).then(|| mask(Value(first.0 + u32::from(node.width))));
        let inst_id = self.function.new_inst_id();
        let mut inst =
            Inst::new(inst_id, node.op, result.into_iter().chain(carry), srcs.iter().map(|src| self.operand(src)));
        if node.modifiers.dpp.is_some() && srcs.len() > info.uses.len() {
            inst.uses_mut()[info.uses.len()].tied = Some(0);
        }
        (inst.modifiers, inst.ordered, inst.invariant, inst.span) =
            (node.modifiers, node.ordered, node.invariant, self.span(node));
        // Accumulating in place keeps a chain of products in one tuple, and needs no room for a second one.
        if info.format == Format::Mfma && self.graph.is_vector(srcs[2]) {
            inst.uses_mut()[2].tied = Some(0);
        }
        // A replay after a page fault reads the address again, so a load in several parts must not overwrite it.
        if info.format == Format::Smem && node.width > 1 {
            inst.defs_mut()[0].early_clobber = true;
        }
        if inst.writes_scc() {
            self.scc = Some(id);
        }
        self.insts.push(inst);
    }

    fn span(&self, node: &Node) -> crate::diagnostic::Span {
        self.module.origins[node.origin.index()].span
    }

    fn values(&self, src: &Src) -> Values {
        let value = |unit: &Unit| match *unit {
            Unit::Of(id, index) if !self.first[id.0 as usize].is_undef() => {
                Value(self.first[id.0 as usize].0 + u32::from(index))
            }
            Unit::Undef => Value::UNDEF,
            stray => {
                self.stray.set(Some(stray));
                Value::UNDEF
            }
        };
        match self.graph.units(src) {
            [only] => Values::from_buf_and_len([value(only); 4], 1),
            units => units.iter().map(value).collect(),
        }
    }

    fn operand(&self, src: &Src) -> Operand {
        let operand = match (immediate(*src), src.units[0]) {
            (Some(bits), _) => Operand::imm(bits),
            (_, Unit::Off) => Operand::off(),
            _ if let Some(regs) = self.graph.fixed_registers(*src) => regs.into(),
            (_, Unit::Symbol(symbol, relocation)) => Operand::new(OperandKind::Symbol(symbol, relocation)),
            _ => Operand { reg: src.at, ..self.values(src).into() },
        };
        Operand { modifiers: src.modifiers, ..operand }
    }
}
