//! What fills a build's registers at the peak, and for how long each value has lain idle.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cranelift_entity::EntityRef;

use super::Built;
use crate::inspect::{Role, ValueId};
use crate::ir::File;
use crate::report::{LiveValue, NodeId, Peak, Subject, ValueKind};

impl Built<'_> {
    /// The index of the line at which a file has its peak.
    pub(crate) fn peak_index(&self, file: File) -> usize {
        let (inspection, module) = (&self.code.inspection, &self.build.module);
        match file {
            File::Vector => inspection.peak_statement(module, |pressure| pressure.vgprs),
            File::Scalar => inspection.peak_statement(module, |pressure| pressure.sgprs),
        }
    }

    /// Each value of a file that is in use after a line, with how many of its registers are.
    pub(crate) fn live_after(&self, index: usize, file: File) -> Vec<(NodeId, u32)> {
        let mut counts = BTreeMap::<NodeId, u32>::new();
        for (reg, value) in self.values.held_after(&self.code.inspection, index) {
            if File::of(reg) == file {
                *counts.entry(value.index()).or_default() += 1;
            }
        }
        counts.into_iter().collect()
    }

    /// What a value is for, as the heading of a list of its like.
    pub(crate) fn kind(&self, node: NodeId) -> &'static str {
        match self.code.inspection.role(&self.build.module, self.values, self.spills, ValueId::new(node)) {
            Role::SpilledScalars => "spilled SGPRs",
            Role::SpilledVector => "spilled VGPRs",
            Role::Accumulator => "matrix accumulators",
            Role::MatrixOperand => "matrix operands",
            Role::Address => "addresses",
            Role::Mask => "lane masks",
            Role::Loaded => "loaded data",
            Role::Carried => "values carried round a loop",
            Role::Constant => "constants",
            Role::Input => "inputs",
            Role::Computed => "computed values",
        }
    }

    pub(super) fn peak(&self, file: File) -> Peak {
        let (code, flow, index) = (self.code, &self.code.inspection.flow, self.peak_index(file));
        let instructions: Vec<u32> =
            (0..code.lines.len() as u32).filter(|&at| code.lines[at as usize].op.is_some()).collect();
        let live = self.live_after(index, file).into_iter();
        let mut values: Vec<LiveValue> = live
            .map(|(node, registers)| LiveValue { registers, ..self.live_value(node, index, &instructions) })
            .collect();
        values.sort_by_key(|value| Reverse((value.registers, value.idle)));
        Peak {
            registers: code.in_use(index, file).into(),
            line: Some(code.number(index)),
            assembly_line: Some(code.number(index)),
            source: code.source(index),
            block: Subject::Built(*self).label_at(flow.blocks[flow.block_of(index)].statements.start),
            loop_depth: code.loop_depth(index),
            kinds: kinds(&values),
            values,
            groups: Vec::new(),
            spilled: if file == File::Vector { self.spills.dwords_in_scratch(index) } else { 0 },
        }
    }

    /// A value as it is at the line `peak`. `instructions` has the indices of the lines that are such.
    fn live_value(&self, node: NodeId, peak: usize, instructions: &[u32]) -> LiveValue {
        let (value, flow) = (self.value(node), &self.code.inspection.flow);
        let cycle = flow.loops.innermost(flow.block_of(peak));
        let is_in_loop = |index: usize| cycle.is_some_and(|cycle| flow.loops.contains(cycle, flow.block_of(index)));
        let touches = || value.writes.iter().chain(&value.reads).map(|&index| index as usize);
        let instructions_to = |index: usize| instructions.partition_point(|&other| other as usize <= index) as u32;
        let last_touch = touches().filter(|&index| index <= peak).max().unwrap_or(0);
        // A read in the loop comes before one after it, even if that takes another trip round.
        let next_use =
            value.reads.iter().map(|&index| index as usize).min_by_key(|&index| (!is_in_loop(index), index <= peak));
        LiveValue {
            id: node,
            name: self.name(node),
            line: Some(self.code.number(self.definition(node))),
            source: self.value_source(node),
            kind: Some(self.kind(node)),
            idle: Some(instructions_to(peak) - instructions_to(last_touch)),
            next_use: next_use.map(|index| self.code.number(index)),
            is_idle_in_loop: cycle.is_some() && !touches().any(is_in_loop),
            ..LiveValue::default()
        }
    }
}

fn kinds(values: &[LiveValue]) -> Vec<ValueKind> {
    let mut kinds = BTreeMap::new();
    for (kind, value) in values.iter().filter_map(|value| Some((value.kind?, value))) {
        let sum = kinds.entry(kind).or_insert(ValueKind { kind, registers: 0, idle_registers: 0 });
        sum.registers += value.registers;
        if value.is_idle_in_loop {
            sum.idle_registers += value.registers;
        }
    }
    let mut kinds: Vec<ValueKind> = kinds.into_values().collect();
    kinds.sort_by_key(|kind| Reverse(kind.registers));
    kinds
}
