//! The views of a build that differ from those of a compile: its selections, its blocks and the scopes of its graph.
//!
//! The editor holds a build's assembly, so a line of the source and a line of the assembly are the same thing.

use std::ops::Range;

use cranelift_entity::EntityRef;

use super::flow::{Flow, FlowBlock, FlowGraph, FlowNode};
use super::selection::Selection;
use crate::inspect::ValueId;
use crate::ir::{BlockId, File};
use crate::report::{Built, NodeId, Subject, counted};
use crate::target::{Flags, RegRange};

impl Built<'_> {
    fn subject(&self) -> Subject<'_> {
        Subject::Built(*self)
    }

    fn block_name(&self, block: BlockId) -> String {
        self.subject().label_at(self.code.inspection.flow.blocks[block].statements.start)
    }

    /// A build has no graph from before structurization.
    pub(super) fn flow(&self) -> Flow {
        let flow = &self.code.inspection.flow;
        let block = |id: BlockId| FlowBlock {
            id: id.0,
            name: self.block_name(id),
            loop_depth: flow.loops.depth(id),
            is_mask: false,
        };
        let node = |id: BlockId| {
            let last = self.instruction(flow.blocks[id].statements.end - 1);
            FlowNode {
                row: id.index(),
                targets: flow.blocks[id].successors().into_iter().map(BlockId::index).collect(),
                is_divergent: last.is_some_and(|inst| inst.op.is_branch() && inst.op.has(Flags::READS_EXEC)),
            }
        };
        Flow {
            blocks: flow.blocks.keys().map(block).collect(),
            before: FlowGraph { nodes: Vec::new() },
            after: FlowGraph { nodes: flow.blocks.keys().map(node).collect() },
        }
    }

    /// The index of a line of the text, if it is in this function.
    fn index_at(&self, line: Option<u32>) -> Option<usize> {
        let (function, index) = self.explanation.code_at(line?)?;
        (function == self.index).then_some(index)
    }

    /// What a line reads is live after the one before it.
    pub(super) fn at_line(&self, line: Option<u32>) -> Option<(u32, Vec<Range<u32>>)> {
        let index = self.index_at(line)?;
        let positions = index.saturating_sub(1) as u32..index as u32 + 1;
        Some((self.code.number(index), vec![positions]))
    }

    /// The innermost loop round the line, or else round the file's peak, or else the deepest.
    pub(super) fn in_loop(&self, line: Option<u32>, file: File) -> Option<(String, Vec<Range<u32>>)> {
        let flow = &self.code.inspection.flow;
        let deepest = flow.blocks.keys().rev().max_by_key(|&block| flow.loops.depth(block));
        let near = self.index_at(line).into_iter().chain([self.peak_index(file)]).map(|index| flow.block_of(index));
        let cycle = near.chain(deepest).find_map(|block| flow.loops.innermost(block))?;
        let blocks = flow.loops.blocks(cycle).iter().map(|&block| &flow.blocks[block].statements);
        Some((
            self.block_name(flow.loops.header(cycle)),
            blocks.map(|lines| lines.start as u32..lines.end as u32).collect(),
        ))
    }

    /// As for a compile, `occurrence` counts the earlier operands that are the same registers.
    pub(super) fn nodes_in_operand(&self, index: usize, regs: RegRange, occurrence: usize) -> Vec<NodeId> {
        let Some(inst) = self.instruction(index) else { return Vec::new() };
        let spelled = inst.in_spelled_order().take(inst.defs().len() + inst.op.written_sources());
        let arg = spelled.filter(|&arg| inst.args[arg].regs() == Some(regs)).nth(occurrence);
        let mut nodes: Vec<NodeId> =
            arg.into_iter().flat_map(|arg| self.values.in_operand(index, arg)).map(ValueId::index).collect();
        nodes.dedup();
        nodes
    }

    fn with_lines(&self, title: String, details: Vec<String>, indices: &[usize], values: Vec<NodeId>) -> Selection {
        let assembly_lines: Vec<u32> = indices.iter().map(|&index| self.code.number(index)).collect();
        let mut source_lines = assembly_lines.clone();
        source_lines.sort_unstable();
        source_lines.dedup();
        let block = indices.first().map(|&index| self.code.lines[index].block.0);
        Selection {
            function: self.index,
            title,
            details,
            source_lines,
            assembly_lines,
            values,
            block,
            ..Selection::default()
        }
    }

    pub(super) fn select_nodes(&self, nodes: Vec<NodeId>) -> Selection {
        let (id, value) = (nodes[0], self.value(nodes[0]));
        let touches = nodes.iter().flat_map(|&node| self.value(node).writes.iter().chain(&self.value(node).reads));
        let mut indices: Vec<usize> = touches.map(|&index| index as usize).collect();
        let stores: Vec<_> = indices.iter().filter_map(|&index| self.spills.at(index)).collect();
        indices.extend(stores.iter().flat_map(|transfer| &transfer.partners).map(|&index| index as usize));
        indices.sort_unstable();
        indices.dedup();

        let size = counted(value.regs.size.into(), File::of(value.regs.first).name());
        let mut details = vec![format!("{size}, in {}, among the {}.", value.regs, self.kind(id))];
        if let Some(transfer) = stores.first() {
            let verb = if transfer.is_store { "Spilled" } else { "Reloaded" };
            details.push(format!("{verb} {}.", self.cause(transfer.statement)));
        }
        let source = self.value_source(id).map(|source| format!(", at {source}")).unwrap_or_default();
        details.push(match value.is_input {
            true => "It is there when the function starts.".into(),
            false => format!("Made by {}{source}.", self.code.refer_to(self.definition(id))),
        });
        details.push(format!(
            "Written by {}, and read by {}.",
            counted(value.writes.len(), "instruction"),
            value.reads.len()
        ));
        details.push(format!(
            "It is live together with {}.",
            counted(self.subject().neighbours(id).count(), "other value")
        ));
        self.with_lines(self.name(id), details, &indices, nodes)
    }

    pub(super) fn select_code(&self, index: usize) -> Selection {
        let Some(inst) = self.instruction(index) else { return self.select_block(self.code.lines[index].block) };
        let transfer = self.spills.at(index);
        let mut nodes: Vec<NodeId> = self.values.written_by(index).map(ValueId::index).collect();
        nodes.extend(transfer.and_then(|transfer| self.spilled_node(transfer)));
        nodes.dedup();
        let partners = transfer.into_iter().flat_map(|transfer| &transfer.partners).map(|&other| other as usize);
        let indices: Vec<usize> = [index].into_iter().chain(self.owed_to(index)).chain(partners).collect();
        let details = self.mark(index).map(|_| format!("Why: {}.", self.cause(index))).into_iter().collect();
        self.with_lines(self.explanation.module().target.mnemonic(inst.op).into(), details, &indices, nodes)
    }

    pub(super) fn select_block(&self, block: BlockId) -> Selection {
        let indices: Vec<usize> = self.code.inspection.flow.blocks[block].statements.clone().collect();
        let details = vec![self.subject().describe_block(&indices)];
        self.with_lines(self.block_name(block), details, &indices, Vec::new())
    }
}
