//! Selection to and from the lines of the program that the input was compiled from.

use super::selection::Selection;
use crate::ir::File;
use crate::report::{Compiled, Explanation, Mark, NodeId, Source, Subject, counted, known};

impl Explanation {
    pub(super) fn places_of(&self, selection: &Selection) -> Vec<Source> {
        let Some(subject) = self.function(selection.function) else { return Vec::new() };
        let mut places: Vec<Source> = match subject.compiled() {
            Some(compiled) => {
                selection.source_lines.iter().filter_map(|&line| compiled.source_of(Some(line))).collect()
            }
            None => {
                let indices = selection.assembly_lines.iter().filter_map(|&line| self.code_at(line));
                let own = indices.filter(|&(function, _)| function == selection.function);
                own.filter_map(|(_, index)| subject.code().source(index)).collect()
            }
        };
        places.sort();
        places.dedup();
        places
    }
}

impl Subject<'_> {
    pub(super) fn select_place(&self, source: &Source, name: Option<&str>) -> Option<Selection> {
        let code = self.code();
        let is_there = |&index: &usize| {
            code.lines[index].op.is_some() && code.position(index) == Some((&source.file, source.line))
        };
        let indices: Vec<usize> = (0..code.lines.len()).filter(is_there).collect();
        let variable = self.compiled().zip(name).and_then(|(compiled, name)| compiled.select_variable(name, source));
        if variable.is_some() || indices.is_empty() {
            return variable;
        }
        let peak = indices.iter().map(|&index| code.in_use(index, File::Vector)).max().unwrap_or(0);
        let mut details =
            vec![format!("Becomes {}, with up to {peak} VGPRs in use.", counted(indices.len(), "instruction"))];
        let count = |mark| indices.iter().filter(|&&index| self.mark(index) == Some(mark)).count();
        let (spills, reloads) = (count(Mark::Spill), count(Mark::Reload));
        details.extend(
            (spills + reloads > 0)
                .then(|| format!("It has {} and {}.", counted(spills, "spill"), counted(reloads, "reload"))),
        );

        let mut source_lines: Vec<u32> =
            indices.iter().filter_map(|&index| known(code.lines[index].source_line)).collect();
        source_lines.sort_unstable();
        source_lines.dedup();
        let is_made_there = |&node: &NodeId| source_lines.binary_search(&self.nodes()[node].line).is_ok();
        Some(Selection {
            function: self.index(),
            title: source.to_string(),
            details,
            values: (0..self.nodes().len()).filter(is_made_there).collect(),
            source_lines,
            places: vec![source.clone()],
            assembly_lines: indices.iter().map(|&index| code.number(index)).collect(),
            ..Selection::default()
        })
    }
}

impl Compiled<'_> {
    /// All the values of a variable, if one of them is made or used on that line. Others may only share its name.
    fn select_variable(&self, name: &str, source: &Source) -> Option<Selection> {
        let holds =
            |&node: &NodeId| self.function.variable(self.nodes()[node].first).is_some_and(|held| held.whole() == name);
        let nodes: Vec<NodeId> = (0..self.nodes().len()).filter(holds).collect();
        let (first, count) = (*nodes.first()?, nodes.len());
        let file = self.nodes()[first].file;
        let live = self.facts.values.crests[file as usize].live.iter().filter(|(node, _)| nodes.contains(node));
        let at_peak = counted(live.map(|&(_, units)| units as usize).sum(), file.name());
        let spilled = nodes.iter().filter(|&&node| self.nodes()[node].is_spilled).count();

        let mut selection = self.select_nodes(nodes);
        if count > 1 {
            let fate = if spilled == 0 { "none is spilled".into() } else { format!("{spilled} of them spilled") };
            selection.details =
                vec![format!("{}, {fate}.", counted(count, "value")), format!("It has {at_peak} at the peak.")];
        }
        selection.title = name.into();
        selection.places = self.explanation.places_of(&selection);
        selection.places.contains(source).then_some(selection)
    }
}
