//! Turns the legal selection graph into machine IR.
//!
//! Most nodes become one instruction, in the order of their block. The exception is scc: nothing can hold it while
//! other scalar instructions run, so the graph treats it as a value and this step makes that true. It tracks which
//! node wrote scc last, and writes a node again, with fresh results, before any user that would find another's. The
//! nodes whose scc is used have no effects, and their sources are SSA values, so the copy gives the same answer.
//!
//! The checker starts after this step. So whatever legalisation should have removed is an error here, and is never
//! written as `undef`.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Graph;
use super::legalize::immediate;
use super::node::{Node, Role};
use super::source::{NodeId, Src, Unit};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    self, BlockId, Condition, Exit, File, Inst, Operand, OperandKind, Phi, Purpose, Value, Values, VariableId,
};
use crate::llvm;
use crate::target::{Flags, Format, Matrix, Op, Reg};

/// In a loop, so many moves on an edge cost the other path more than a jump costs this one.
const MOVES_WORTH_A_JUMP: usize = 3;

pub fn finish(
    graph: &mut Graph,
    module: &llvm::Module,
    source: &llvm::Function,
    function: &mut ir::Function,
) -> Result<(), Diagnostic> {
    let mut vcc_compares = SecondaryMap::new();
    for block in graph.blocks.keys() {
        if let Some(compare) = compare_for_vcc(graph, block) {
            graph[compare].to_vcc = true;
            vcc_compares[block] = Some(compare);
        }
    }
    function.reserve_values(graph.blocks.values().map(|block| block.nodes.len() + 2).sum());
    // Split edges and mask blocks are still to come.
    function.blocks.reserve(3 * graph.blocks.len());
    let first_values = graph.node_table(Value::UNDEF);
    let mut writer =
        Writer { graph, module, source, function, first_values, insts: Vec::new(), scc: None, split_edges: Vec::new() };
    // A phi may use what a later block defines, so all values come first.
    for id in graph.placed_nodes() {
        if graph[id].uses > 0 || graph[id].role == Role::Effect {
            writer.first_values[id] = writer.new_results(&graph[id]);
        }
    }
    for block in graph.blocks.keys() {
        writer.write_block(block, vcc_compares[block])?;
    }
    for edge in std::mem::take(&mut writer.split_edges) {
        writer.write_edge_block(edge)?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Edge {
    from: BlockId,
    to: BlockId,
}

fn moves_on(graph: &Graph, edge: Edge) -> impl Iterator<Item = NodeId> {
    graph.blocks[edge.from].nodes.iter().copied().filter(move |&id| graph[id].role == Role::OnEdge(edge.to))
}

/// Whether the moves on a forward edge of a uniform branch get a block of their own. On the way out of a loop they
/// always do, since they would run in every iteration.
fn is_worth_splitting(graph: &Graph, edge: Edge) -> bool {
    let least = if graph.control.stays_in_cycles(edge.from, edge.to) { MOVES_WORTH_A_JUMP } else { 1 };
    edge.to > edge.from && graph.blocks[edge.from].condition.is_some() && moves_on(graph, edge).count() >= least
}

/// A vector comparison that only decides its block's uniform branch writes vcc, which saves the test of its mask.
fn compare_for_vcc(graph: &Graph, block: BlockId) -> Option<NodeId> {
    let Unit::Scc(test) = graph.blocks[block].condition?.units[0] else { return None };
    let test = &graph[test];
    if test.scc_uses != 1 || test.srcs.get(1) != Some(&graph.exec()) {
        return None;
    }
    graph.producer(test.srcs[0]).filter(|&compare| {
        let compare = &graph[compare];
        compare.op.format() == Format::Vopc && compare.uses == 1 && compare.block == block
    })
}

struct Writer<'a> {
    graph: &'a Graph<'a>,
    module: &'a llvm::Module<'a>,
    source: &'a llvm::Function,
    function: &'a mut ir::Function,
    /// A node's values are consecutive. One that has none has `Value::UNDEF`.
    first_values: SecondaryMap<NodeId, Value>,
    /// The current block so far.
    insts: Vec<Inst>,
    /// The node whose scc the wave holds.
    scc: Option<NodeId>,
    split_edges: Vec<Edge>,
}

impl Writer<'_> {
    fn new_results(&mut self, node: &Node) -> Value {
        if node.width == 0 || node.is_mask && node.to_vcc {
            return Value::UNDEF;
        }
        let name = self.module.origins[node.origin.index()].name;
        let purpose = self.purpose(node);
        let group = self.function.new_group(if node.vector { File::Vector } else { File::Scalar }, node.width.into());
        let first = group.first;
        (group.is_mask, group.purpose) = (node.is_mask, purpose);
        if node.named && !name.is_empty() {
            group.name = Some(self.module.text(name).into());
        }
        if has_carry(node) && !node.to_vcc {
            let carry = self.function.new_mask();
            self.function.group_mut(carry[0]).purpose = Purpose::Role("carry");
        }
        first
    }

    fn purpose(&self, node: &Node) -> Purpose {
        match (node.role, &self.function.kernel) {
            (Role::Phi, _) => Purpose::Role("phi"),
            (Role::Input(reg), Some(kernel)) => Purpose::Role(kernel.inputs.noun_for(reg)),
            (Role::Input(reg), None) if reg == self.graph.target.abi.return_address.first => {
                Purpose::Role("return_address")
            }
            (Role::Input(_), None) => Purpose::Role("argument"),
            _ if matches!(&node.srcs[..], [only] if only.constant().is_some()) => Purpose::Role("constant"),
            _ => Purpose::ResultOf(node.op),
        }
    }

    fn results(&self, id: NodeId) -> Values {
        self.first_values[id].run(self.graph[id].width.into())
    }

    fn write_block(&mut self, id: BlockId, vcc_compare: Option<NodeId>) -> Result<(), Diagnostic> {
        let (graph, source) = (self.graph, &self.source[id]);
        let new = self.function.new_block();
        assert_eq!(new, id, "blocks keep their numbers");
        let nodes = &graph.blocks[id].nodes;
        let span = self.module.origin(&self.source[self.source.terminator(id)]).span;
        self.insts = Vec::with_capacity(nodes.len() + 2);
        self.scc = None;
        if id == BlockId(0) {
            self.write_entry(nodes);
        }
        let edges = source.succs.iter().map(|&to| Edge { from: id, to });
        let split_edges: SmallVec<[Edge; 2]> = edges.filter(|&edge| is_worth_splitting(graph, edge)).collect();
        let mut phis = Vec::new();
        for &id in nodes {
            let node = &graph[id];
            match node.role {
                Role::Input(_) => {}
                Role::OnEdge(to) if split_edges.iter().any(|edge| edge.to == to) => {}
                Role::Phi => phis.push(self.phi(id, &source.preds)?),
                Role::Debug(variable) => self.write_debug_value(node, variable)?,
                // These are written just before what reads their vcc or their scc.
                _ if Some(id) == vcc_compare || node.uses == 0 && node.role != Role::Effect => {}
                _ => self.write(id, self.first_values[id])?,
            }
        }
        let exit = match (graph.blocks[id].condition, source.succs.as_slice()) {
            (Some(test), &[first, second]) => {
                let (taken, otherwise) = if test.is_neg() { (second, first) } else { (first, second) };
                Exit::Branch { condition: self.condition(test, vcc_compare, span)?, taken, otherwise }
            }
            (None, &[target]) => Exit::Jump(target),
            (None, []) => Exit::Return,
            _ => return Err(Diagnostic::internal(span, "a block's successors do not fit its terminator")),
        };
        self.function.layout.push(id);
        self.split_edges.extend(split_edges);
        let block = &mut self.function[id];
        block.name = (!source.name.is_empty()).then(|| self.module.text(source.name).into());
        block.span = span;
        block.phis = phis;
        block.insts = std::mem::take(&mut self.insts);
        block.exit = exit;
        Ok(())
    }

    fn phi(&self, id: NodeId, preds: &[BlockId]) -> Result<Phi, Diagnostic> {
        let node = &self.graph[id];
        let span = self.span(node);
        let inputs = preds.iter().zip(&node.srcs).map(|(&pred, src)| Ok((pred, self.values(src, span)?)));
        Ok(Phi::new(self.results(id), inputs.collect::<Result<_, Diagnostic>>()?, span))
    }

    fn write_edge_block(&mut self, edge: Edge) -> Result<(), Diagnostic> {
        for id in moves_on(self.graph, edge) {
            self.write(id, self.first_values[id])?;
        }
        let Edge { from, to } = edge;
        let (function, insts) = (&mut *self.function, std::mem::take(&mut self.insts));
        let between = function.new_block();
        function[between] = ir::Block { insts, exit: Exit::Jump(to), span: function[from].span, ..Default::default() };
        for target in function[from].exit.targets_mut() {
            if *target == to {
                *target = between;
            }
        }
        for (pred, _) in function[to].phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
            if *pred == from {
                *pred = between;
            }
        }
        function.layout.push(between);
        Ok(())
    }

    fn condition(&mut self, test: Src, vcc_compare: Option<NodeId>, span: Span) -> Result<Condition, Diagnostic> {
        if let Some(compare) = vcc_compare {
            self.write(compare, Value::UNDEF)?;
            Ok(Condition::Vcc)
        } else if let Unit::Scc(node) = test.units[0] {
            self.set_scc(node)?;
            Ok(Condition::Scc)
        } else {
            Ok(Condition::Mask(self.values(&test, span)?))
        }
    }

    fn write_entry(&mut self, nodes: &[NodeId]) {
        let mut inputs = Vec::new();
        for &id in nodes {
            if let Role::Input(reg) = self.graph[id].role {
                inputs.push(Operand::from(self.results(id)).at(reg));
            }
        }
        inputs.sort_by_key(|input| input.reg);
        let entry = self.function.new_inst(Op::entry, inputs, []);
        self.insts.push(Inst { span: self.function.span, ..entry });
    }

    /// Debug information keeps nothing alive and gets no moves, so a variable is left out if its value would need any.
    fn write_debug_value(&mut self, node: &Node, variable: VariableId) -> Result<(), Diagnostic> {
        let (src, span) = (&node.srcs[0], self.span(node));
        let is_vector = self.graph.is_vector(*src);
        let is_at_hand = |&unit: &Unit| {
            matches!(unit, Unit::Of(id, _) if !self.first_values[id].is_undef())
                && self.graph.is_vector_unit(unit) == is_vector
        };
        if src.constant().is_some() || self.graph.units(src).iter().all(is_at_hand) && src.modifiers.is_empty() {
            let operands = [Operand::new(OperandKind::Variable(variable)), self.operand(src, span)?];
            let marker = self.function.new_inst(Op::debug_value, [], operands);
            self.insts.push(Inst { span, ..marker });
        }
        Ok(())
    }

    fn set_scc(&mut self, id: NodeId) -> Result<(), Diagnostic> {
        if self.scc == Some(id) {
            return Ok(());
        }
        let unused = self.new_results(&Node { named: false, ..self.graph[id].clone() });
        self.write(id, unused)
    }

    /// Writes a node, with results that start at `first`.
    fn write(&mut self, id: NodeId, first: Value) -> Result<(), Diagnostic> {
        let (node, target) = (&self.graph[id], self.graph.target);
        let (info, span) = (node.op.info(), self.span(node));
        if !target.has(node.op) {
            let message = format!("this needs `{}`, which {target} does not have", info.name);
            return Err(Diagnostic::error(span, message, "compile the source for this GPU, or choose another GPU"));
        }
        // The instruction does not name the scc or vcc that is the node's last source.
        let mut srcs = node.srcs.as_slice();
        if let [explicit @ .., last] = srcs
            && let Unit::Scc(setter) = last.units[0]
        {
            self.set_scc(setter)?;
            srcs = explicit;
        } else if node.op.has(Flags::READS_VCC) {
            srcs = &srcs[..info.uses.len()];
        }
        let mask = |first: Value| if node.to_vcc { target.vcc().into() } else { first.run(target.mask_size()).into() };
        let result = match node.op {
            _ if node.to_stack_pointer => Some(target.abi.stack_pointer.into()),
            _ if node.width == 0 => None,
            _ if node.is_mask => Some(mask(first)),
            Op::call => Some(Operand::from(first.run(node.width.into())).at(Reg::vgpr(0))),
            _ if node.op.has(Flags::SWAPS_LANES) => Some(first.run(1).into()),
            _ => Some(first.run(node.width.into()).into()),
        };
        let second = match node.op.has(Flags::SWAPS_LANES) {
            true => Some(Value(first.0 + 1).run(1).into()),
            false => has_carry(node).then(|| mask(Value(first.0 + u32::from(node.width)))),
        };
        let inst_id = self.function.new_inst_id();
        // An iterator that may end early would hide its length, and the operands would be allocated twice.
        let mut fault = None;
        let operands = srcs.iter().map(|src| {
            self.operand(src, span).unwrap_or_else(|error| {
                fault.get_or_insert(error);
                Operand::off()
            })
        });
        let mut inst = Inst::new(inst_id, node.op, result.into_iter().chain(second), operands);
        if let Some(error) = fault {
            return Err(error);
        }
        inst.modifiers = node.modifiers;
        inst.ordered = node.ordered;
        inst.invariant = node.invariant;
        inst.lds_sets = node.lds_sets;
        if inst.is_vector() || srcs.contains(&self.graph.exec()) {
            inst.exec_mode = node.exec_mode;
        }
        inst.span = span;
        // The lanes that DPP does not write keep the old value, which follows the sources.
        if node.modifiers.dpp.is_some() && srcs.len() > info.uses.len() {
            inst.uses_mut()[info.uses.len()].tied = Some(0);
        }
        // Accumulating in place keeps a chain of products in one tuple, and needs no room for a second one.
        if Matrix::of(node.op).is_some_and(|matrix| !matrix.is_sparse) && self.graph.is_vector(srcs[2]) {
            inst.uses_mut()[2].tied = Some(0);
        }
        // A replay after a page fault reads the address again, so a load in several parts must not overwrite it.
        if info.format == Format::Smem && node.width > 1 {
            inst.defs_mut()[0].early_clobber = true;
        }
        if target.clobbers_early(node.op) {
            inst.defs_mut()[0].early_clobber = true;
        }
        if inst.writes_scc() {
            self.scc = Some(id);
        }
        self.insts.push(inst);
        Ok(())
    }

    fn span(&self, node: &Node) -> Span {
        self.module.origins[node.origin.index()].span
    }

    fn values(&self, src: &Src, span: Span) -> Result<Values, Diagnostic> {
        let mut values = Values::new();
        for &unit in self.graph.units(src) {
            values.push(match unit {
                Unit::Undef => Value::UNDEF,
                Unit::Of(id, index) if !self.first_values[id].is_undef() => {
                    Value(self.first_values[id].0 + u32::from(index))
                }
                _ => {
                    return Err(Diagnostic::internal(
                        span,
                        format_args!("selection left {unit:?} in place of a value"),
                    ));
                }
            });
        }
        Ok(values)
    }

    fn operand(&self, src: &Src, span: Span) -> Result<Operand, Diagnostic> {
        let operand = match src.units[0] {
            Unit::Imm(_) if let Some(bits) = immediate(*src) => Operand::imm(bits),
            Unit::Off => Operand::off(),
            Unit::Symbol(symbol, relocation) => Operand::new(OperandKind::Symbol(symbol, relocation)),
            Unit::Physical(_) if let Some(regs) = self.graph.fixed_registers(*src) => regs.into(),
            _ => Operand { reg: src.at, ..self.values(src, span)?.into() },
        };
        Ok(Operand { modifiers: src.modifiers, ..operand })
    }
}

fn has_carry(node: &Node) -> bool {
    node.op.info().defs.len() == 2 && !node.op.has(Flags::SWAPS_LANES)
}
