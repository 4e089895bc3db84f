//! The peak in the author's terms: by the variable that its values hold, or else by the line that made them.

use rustc_hash::FxHashMap;

use super::{Compiled, LiveValue, NodeId, Source, known};
use crate::ir::{Purpose, Value};
use crate::target::Format;

/// Through so many phis a value is followed to the instruction that makes it.
const MOST_PHIS: usize = 8;

outputs! {
    pub struct PeakGroup {
        pub registers: u32,
        /// Without subscripts and members.
        pub variable: Option<String>,
        /// Where the values are made, if they hold no variable.
        pub source: Option<Source>,
        /// What follows "96 VGPRs hold": "`acc`", or "the load on kernel.hip:41".
        pub description: String,
        pub values: Vec<NodeId>,
    }
}

impl Compiled<'_> {
    /// The largest first, and what belongs to no line last. Without debug information there are none.
    pub(super) fn groups(&self, live: &[LiveValue]) -> Vec<PeakGroup> {
        if self.compile.compilation.program.sources.is_empty() {
            return Vec::new();
        }
        let carried = self.carried_values();
        let mut groups: Vec<PeakGroup> = Vec::new();
        let mut by_description = FxHashMap::<String, usize>::default();
        for value in live {
            let group = self.group_of(value.id, &carried);
            let index = *by_description.entry(group.description.clone()).or_insert(groups.len());
            groups.extend((index == groups.len()).then_some(group));
            groups[index].registers += value.registers;
            groups[index].values.push(value.id);
        }
        groups.sort_by_key(|group| {
            (group.variable.is_none() && group.source.is_none(), std::cmp::Reverse(group.registers))
        });
        groups
    }

    /// For each phi's result, its latest input: in a loop, what the body makes of it.
    fn carried_values(&self) -> FxHashMap<Value, Value> {
        let written = self.written();
        let phis = written.layout.iter().flat_map(|&block| &written[block].phis);
        let units = phis.flat_map(|phi| phi.def.iter().enumerate().map(move |(unit, &result)| (phi, unit, result)));
        units
            .filter_map(|(phi, unit, result)| Some((result, phi.inputs.iter().map(|(_, values)| values[unit]).max()?)))
            .collect()
    }

    fn group_of(&self, node: NodeId, carried: &FxHashMap<Value, Value>) -> PeakGroup {
        let first = self.function.origin(self.nodes()[node].first);
        let group = |variable, source, description| PeakGroup {
            registers: 0,
            variable,
            source,
            description,
            values: Vec::new(),
        };
        if let Some(variable) = self.function.variable(first) {
            return group(Some(variable.whole().into()), None, format!("`{}`", variable.whole().escape_debug()));
        }
        let chain = std::iter::successors(Some(first), |value| carried.get(value).copied()).take(MOST_PHIS);
        let placed = |value: Value| {
            let line = self.nodes()[self.facts.values.node(value)?].line;
            Some((value, self.source_of(known(line))?))
        };
        let Some((maker, source)) = chain.filter_map(placed).last() else {
            return group(None, None, "values that belong to no line".into());
        };
        let what = match self.function.group(maker).purpose {
            Purpose::ResultOf(op) if op.format() == Format::Mfma => "the matrix product",
            Purpose::ResultOf(op) if op.access().is_some() => "the load",
            _ => "what is computed",
        };
        let description = format!("{what} on {source}");
        group(None, Some(source), description)
    }
}
