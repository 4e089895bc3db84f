//! One selection for every view: from whatever was pointed at to all that is the same thing elsewhere.

use super::replay;
use crate::ir::{BlockId, Cause, File, Inst};
use crate::report::{Compiled, Explanation, Mark, NodeId, Source, Subject, counted, known, outputs};
use crate::target::syntax::parse_register;
use crate::trace::Field;

/// Lines count from 1. A name is the word under the pointer, which narrows the choice if it is a register or a value.
pub enum Target {
    Source {
        line: u32,
        name: Option<String>,
    },
    /// A line of the program that the input was compiled from. Where it has code in several functions, as a template's
    /// has, `function` is preferred. A name is that of a variable.
    Place {
        function: usize,
        source: Source,
        name: Option<String>,
    },
    /// `occurrence` counts the earlier words of the line that are the same.
    Assembly {
        line: u32,
        name: Option<String>,
        occurrence: usize,
    },
    Event {
        index: usize,
        name: Option<String>,
    },
    Value {
        function: usize,
        id: NodeId,
    },
    Block {
        function: usize,
        id: u32,
    },
}

outputs! {
    #[derive(Default)]
    pub struct Selection {
        pub function: usize,
        /// What it is, as code.
        pub title: String,
        /// What to know about it, the most important first.
        pub details: Vec<String>,
        /// Of the input, ascending.
        pub source_lines: Vec<u32>,
        /// Those of the program that the input was compiled from, ascending.
        pub places: Vec<Source>,
        /// The first is the one to scroll to.
        pub assembly_lines: Vec<u32>,
        pub values: Vec<NodeId>,
        pub block: Option<u32>,
        pub event: Option<usize>,
        /// The event is an allocator's, so the graph can be shown as it was then.
        pub is_replayable: bool,
    }
}

impl Explanation {
    pub fn select(&self, target: &Target) -> Option<Selection> {
        let mut selection = self.select_target(target)?;
        if selection.places.is_empty() {
            selection.places = self.places_of(&selection);
        }
        Some(selection)
    }

    fn select_target(&self, target: &Target) -> Option<Selection> {
        match *target {
            Target::Place { function, ref source, ref name } => {
                let mut subjects = self.function(function).into_iter().chain(self.functions());
                subjects.find_map(|subject| subject.select_place(source, name.as_deref()))
            }
            Target::Source { line, ref name } if self.is_build() => self.select_in_assembly(line, name.as_deref(), 0),
            Target::Source { line, ref name } => {
                let subject =
                    self.compiled_functions().filter(|s| s.facts.line <= line).max_by_key(|s| s.facts.line)?;
                subject.select_name(name).or_else(|| subject.select_source_line(line, name.as_deref()))
            }
            Target::Assembly { line, ref name, occurrence } => {
                self.select_in_assembly(line, name.as_deref(), occurrence)
            }
            Target::Event { index, ref name } => {
                let subject = self.compiled(self.compilation()?.trace.events.get(index)?.function as usize)?;
                subject.select_name(name).or_else(|| Some(subject.select_event(index)))
            }
            Target::Value { function, id } => {
                self.function(function).filter(|s| id < s.nodes().len()).map(|subject| subject.select_nodes(vec![id]))
            }
            Target::Block { function, id } => match self.function(function)? {
                Subject::Compiled(it) => {
                    ((id as usize) < it.function.blocks.len()).then(|| it.select_block(BlockId(id)))
                }
                Subject::Built(it) => {
                    it.code.inspection.flow.blocks.is_valid(BlockId(id)).then(|| it.select_block(BlockId(id)))
                }
            },
        }
    }

    fn select_in_assembly(&self, line: u32, name: Option<&str>, occurrence: usize) -> Option<Selection> {
        let (function, index) = self.code_at(line)?;
        let subject = self.function(function)?;
        let nodes = match (name.and_then(parse_register), &subject) {
            (Some(regs), Subject::Compiled(compiled)) => compiled.nodes_in_operand(index, regs, occurrence),
            (Some(regs), Subject::Built(built)) => built.nodes_in_operand(index, regs, occurrence),
            (None, _) => Vec::new(),
        };
        Some(if nodes.is_empty() { subject.select_code(index) } else { subject.select_nodes(nodes) })
    }
}

impl Subject<'_> {
    fn select_nodes(&self, nodes: Vec<NodeId>) -> Selection {
        match self {
            Self::Compiled(compiled) => compiled.select_nodes(nodes),
            Self::Built(built) => built.select_nodes(nodes),
        }
    }

    /// Adds what holds for any instruction to what the compile or the build says of this one.
    fn select_code(&self, index: usize) -> Selection {
        let mut selection = match self {
            Self::Compiled(compiled) => compiled.select_code(index),
            Self::Built(built) => built.select_code(index),
        };
        let code = self.code();
        let Some(op) = code.lines[index].op else { return selection };
        for finding in self.findings_at(index) {
            selection.details.insert(0, format!("Finding: {}; {}.", finding.message, finding.remedy));
            selection.assembly_lines.extend(finding.owed_to);
        }
        let (sgprs, vgprs) = (code.in_use(index, File::Scalar), code.in_use(index, File::Vector));
        selection.details.push(op.info().help.into());
        let pair = match self {
            Self::Compiled(compiled) => code.inst(compiled.function, index).and_then(|inst| inst.modifiers.pair),
            Self::Built(built) => built.instruction(index).and_then(|inst| inst.modifiers.pair),
        };
        for (place, op) in ["First", "Second"].into_iter().zip(pair.into_iter().flatten()) {
            selection.details.push(format!("{place}: {}", op.info().help));
        }
        selection.details.push(format!("{vgprs} VGPRs and {sgprs} SGPRs in use{}.", in_loops(code.loop_depth(index))));
        selection.details.extend(code.source(index).map(|source| format!("From {source}.")));
        selection
    }

    /// A sentence on the block that has the lines with these indices.
    pub(super) fn describe_block(&self, indices: &[usize]) -> String {
        let (code, Some(&first)) = (self.code(), indices.first()) else { return "A block that needed no code.".into() };
        let length = indices.iter().filter(|&&index| code.lines[index].op.is_some()).count();
        format!("A block of {}{}.", counted(length, "instruction"), in_loops(code.loop_depth(first)))
    }
}

impl Compiled<'_> {
    /// A selection of the lines with these indices, and of what they came from.
    fn with_lines(&self, title: String, indices: &[usize], values: Vec<NodeId>) -> Selection {
        let code = &self.facts.code;
        let definitions = values.iter().map(|&node| self.nodes()[node].line);
        let mut source: Vec<u32> =
            indices.iter().flat_map(|&index| code.lines[index].source_lines()).chain(definitions).collect();
        source.sort_unstable();
        source.dedup();
        Selection {
            function: self.index,
            title,
            source_lines: source.into_iter().filter_map(known).collect(),
            assembly_lines: indices.iter().map(|&index| code.number(index)).collect(),
            values,
            block: indices.first().map(|&index| self.shown_block(self.facts.blocks.of_code_line(index)).0),
            ..Selection::default()
        }
    }

    fn spilled_node(&self, inst: &Inst) -> Option<NodeId> {
        let (Cause::Spill(value, _) | Cause::Reload(value, _)) = inst.cause else { return None };
        self.facts.values.node(value)
    }

    fn select_name(&self, name: &Option<String>) -> Option<Selection> {
        let name = name.as_deref().filter(|name| name.starts_with('%'))?;
        // The printer tells apart values of one name by an apostrophe and the number of the value.
        let numbered = name.rsplit_once('\'').and_then(|(_, number)| number.parse().ok());
        let numbered = numbered.and_then(|number| self.facts.values.node(crate::ir::Value(number)));
        let is_named = |&node: &NodeId| self.written_name(node) == Some(name[1..].trim_matches('"'));
        let mut nodes: Vec<NodeId> = (0..self.nodes().len()).filter(is_named).collect();
        if nodes.is_empty() {
            nodes.extend(numbered);
        }
        (!nodes.is_empty()).then(|| self.select_nodes(nodes))
    }

    fn lines_with(&self, nodes: &[NodeId]) -> Vec<usize> {
        let is_chosen = |node: Option<NodeId>| node.is_some_and(|node| nodes.contains(&node));
        let mentions = |inst: &Inst| {
            let mut values = inst.operands.iter().flat_map(|operand| operand.defined_values());
            values.any(|value| is_chosen(self.facts.values.node(value))) || is_chosen(self.spilled_node(inst))
        };
        let mut lines: Vec<usize> = self.insts().filter(|(_, inst)| mentions(inst)).map(|(index, _)| index).collect();
        lines.dedup();
        lines
    }

    pub(super) fn select_nodes(&self, nodes: Vec<NodeId>) -> Selection {
        let (id, lines) = (nodes[0], self.lines_with(&nodes));
        let node = &self.nodes()[id];
        let mut what = counted(node.size.into(), node.file.name());
        let keeps_home = !self.lots(None)[id].regs.contains(&None);
        let extent = if keeps_home { "" } else { " for part of its life" };
        what.extend(node.home.map(|home| format!(", in {}{extent}", home.range(node.size.into()))));
        what.extend(self.variable(id).map(|variable| format!(", holding {variable}")));
        let mut insts = lines.iter().filter_map(|&index| self.facts.code.inst(self.function, index));
        let spill = insts.find(|inst| Mark::of(inst) == Some(Mark::Spill));
        let mut details = vec![what + "."];
        details.extend(spill.map(|inst| format!("Spilled {}.", self.cause(inst))));
        details.extend(known(node.line).map(|line| match self.source_of(Some(line)) {
            Some(source) => format!("Defined on {source}, which is line {line} of the IR."),
            None => format!("Defined on line {line}."),
        }));
        let neighbours = counted(self.subject().neighbours(id).count(), "other value");
        details.push(format!("Before allocation, it is live together with {neighbours}."));
        let shares = |&other: &NodeId| other != id && self.nodes()[other].leader == node.leader;
        let partners: Vec<_> = (0..self.nodes().len()).filter(shares).take(8).map(|other| self.name(other)).collect();
        details.extend((!partners.is_empty()).then(|| format!("Coalesced with {}.", partners.join(" "))));
        Selection { details, ..self.with_lines(self.name(id), &lines, nodes) }
    }

    fn select_source_line(&self, line: u32, name: Option<&str>) -> Option<Selection> {
        let code = &self.facts.code.lines;
        let indices: Vec<usize> =
            (0..code.len()).filter(|&index| code[index].source_lines().any(|own| own == line)).collect();
        let nodes: Vec<NodeId> = (0..self.nodes().len()).filter(|&node| self.nodes()[node].line == line).collect();
        let block = self.facts.blocks.of_source_line(line);
        if indices.is_empty() && nodes.is_empty() {
            let mut selection = self.select_block(block?);
            if name.is_some_and(|name| name.starts_with('%')) {
                selection.details.push(format!(
                    "Line {line} has no instruction of its own: what it does is folded into other lines, or is not needed."
                ));
            }
            return Some(selection);
        }
        let details = vec![format!("Becomes {}.", counted(indices.len(), "instruction"))];
        let mut selection = Selection { details, ..self.with_lines(format!("line {line}"), &indices, nodes) };
        selection.block = block.map(|block| block.0).or(selection.block);
        for inst in indices.iter().filter_map(|&index| self.facts.code.inst(self.function, index)) {
            self.add_dpp_refusal(inst, &mut selection);
        }
        Some(selection)
    }

    /// If the instruction is a DPP move that was not fused: says why, and lights the user that is at fault.
    fn add_dpp_refusal(&self, inst: &Inst, selection: &mut Selection) {
        if inst.modifiers.dpp.is_none() {
            return;
        }
        let Some((_, outcome)) = self.dpp_moves().into_iter().find(|(id, _)| *id == inst.id) else { return };
        selection.details.extend(outcome.explanation());
        if let Some(culprit) = outcome.culprit {
            selection.assembly_lines.extend(culprit.assembly_line);
            selection.source_lines.extend(culprit.line);
            selection.source_lines.sort_unstable();
            selection.source_lines.dedup();
        }
    }

    fn select_code(&self, index: usize) -> Selection {
        let code = &self.facts.code;
        let line = &code.lines[index];
        let inst = code.inst(self.function, index);
        let Some(op) = line.op else { return self.select_block(line.block) };
        let (mut indices, mut nodes, mut details) = (vec![index], Vec::new(), Vec::new());
        let halves = inst.map_or(&[][..], |inst| self.function.halves(inst));
        for inst in halves {
            nodes.extend(
                inst.defined().filter_map(|value| self.facts.values.node(value)).chain(self.spilled_node(inst)),
            );
            nodes.dedup();
            indices.extend(self.owed_to(inst));
            let mnemonic = self.function.target.mnemonic(inst.op);
            let which = if halves.len() > 1 { format!(" the {mnemonic}") } else { String::new() };
            details.extend((inst.cause != Cause::Source).then(|| format!("Why{which}: {}.", self.cause(inst))));
        }
        let mnemonic = self.function.target.mnemonic(op);
        let mut selection = Selection { details, ..self.with_lines(mnemonic.into(), &indices, nodes) };
        if let Some(inst) = inst {
            self.add_dpp_refusal(inst, &mut selection);
        }
        selection
    }

    fn select_block(&self, block: BlockId) -> Selection {
        let code = &self.facts.code;
        let is_own = |&index: &usize| self.facts.blocks.of_code_line(index) == block;
        let indices: Vec<usize> = (0..code.lines.len()).filter(is_own).collect();
        let details = vec![self.subject().describe_block(&indices)];
        Selection {
            details,
            block: Some(self.shown_block(block).0),
            ..self.with_lines(self.block_name(block), &indices, Vec::new())
        }
    }

    fn select_event(&self, number: usize) -> Selection {
        let event = &self.compile.compilation.trace.events[number];
        let nodes = self.event_nodes(event);
        let mut indices = self.event_lines(event);
        if indices.is_empty() {
            indices = self.lines_with(&nodes);
        }
        let block =
            event.fields.iter().find_map(|field| if let Field::Block(block) = field { Some(*block) } else { None });
        let selection = match block {
            Some(block) if indices.is_empty() => self.select_block(block),
            _ => self.with_lines(String::new(), &indices, nodes),
        };
        Selection {
            title: event.kind.name.into(),
            details: vec![self.sentence(event)],
            event: Some(number),
            is_replayable: replay::is_from_an_allocator(event),
            ..selection
        }
    }
}

fn in_loops(depth: u32) -> String {
    if depth == 0 { String::new() } else { format!(", at loop depth {depth}") }
}
