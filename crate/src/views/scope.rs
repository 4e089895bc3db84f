//! Which part of the interference graph is on show.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::FileName;
use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::ir::{BlockId, File, InstId};
use crate::report::{BEFORE_ALLOCATION, Compiled, NodeId, Subject, known, outputs};

inputs! {
    #[derive(Copy, Default, serde::Serialize)]
    pub enum Scope {
        /// The peak of a large graph, and all of a small one.
        Auto,
        Peak,
        Cursor,
        Loop,
        #[default]
        All,
    }

    #[derive(Default)]
    pub struct GraphFilter {
        pub function: usize,
        /// Without one, both files.
        pub file: Option<FileName>,
        /// Only this node and its neighbours, whatever the scope.
        pub around: Option<NodeId>,
        #[serde(default)]
        pub scope: Scope,
        /// The line of the source that the cursor is on.
        #[serde(default)]
        pub line: Option<u32>,
        /// Each coalesced group is one node.
        #[serde(default)]
        pub is_folded: bool,
    }
}

outputs! {
    /// What a filter leaves of the graph.
    pub struct Excerpt {
        /// Never `Auto`.
        pub scope: Scope,
        /// Where the nodes are live, or why there are none.
        pub place: String,
        pub nodes: Vec<NodeId>,
        /// How many the whole graph has.
        pub total: usize,
    }
}

/// With more nodes than this, a pane has no room for their names.
const MOST_SHOWN_WHOLE: usize = 120;

/// Where an instruction or a block was when allocation began, in the positions of the nodes' ranges.
struct Stretch {
    block: BlockId,
    positions: Range<u32>,
}

struct Positions {
    blocks: Vec<Stretch>,
    insts: FxHashMap<InstId, Stretch>,
}

impl Subject<'_> {
    pub fn excerpt(&self, filter: &GraphFilter) -> Excerpt {
        let files: Vec<File> = filter.file.map_or(File::BOTH.into(), |file| vec![file.into()]);
        let all: Vec<NodeId> = (0..self.nodes().len()).filter(|&id| files.contains(&self.nodes()[id].file)).collect();
        let (total, main_file) = (all.len(), filter.file.map_or(File::Vector, File::from));
        let scope = match filter.scope {
            Scope::Auto if total > MOST_SHOWN_WHOLE => Scope::Peak,
            Scope::Auto => Scope::All,
            scope => scope,
        };
        let live_in = |(place, stretches): (String, Vec<Range<u32>>)| {
            let meets = |range: &Range<u32>| stretches.iter().any(|at| at.start < range.end && range.start < at.end);
            (place, all.iter().copied().filter(|&id| self.nodes()[id].ranges.iter().any(meets)).collect())
        };
        let (place, nodes) = match (filter.around.filter(|&centre| centre < self.nodes().len()), scope) {
            (Some(centre), _) => {
                let nodes = std::iter::once(centre).chain(self.neighbours(centre)).collect();
                (format!("{} and its neighbours", self.label(centre)), nodes)
            }
            (None, Scope::Peak) => self.at_peak(&files),
            (None, Scope::Cursor) => live_in(self.at_line(filter.line, main_file)),
            (None, Scope::Loop) => live_in(self.in_loop(filter.line, main_file)),
            (None, Scope::All | Scope::Auto) => ("The whole function".into(), all),
        };
        Excerpt { scope, place, nodes, total }
    }

    fn at_peak(&self, files: &[File]) -> (String, Vec<NodeId>) {
        let peaks: Vec<(u32, Vec<NodeId>)> = files.iter().map(|&file| self.peak_nodes(file)).collect();
        let place = match peaks[..] {
            [(line, _)] => known(line).map(|line| format!("Live at the peak, on line {line}")),
            _ => Some("Live at the peak of each file".into()),
        };
        (place.unwrap_or("Live at the peak".into()), peaks.into_iter().flat_map(|(_, nodes)| nodes).collect())
    }

    fn at_line(&self, line: Option<u32>, file: File) -> (String, Vec<Range<u32>>) {
        let found = match self {
            Self::Compiled(compiled) => compiled.at_line(line, file),
            Self::Built(built) => built.at_line(line),
        };
        match found {
            Some((line, stretches)) => (format!("Live on line {line}"), stretches),
            None => ("Put the cursor on a line of this function".into(), Vec::new()),
        }
    }

    fn in_loop(&self, line: Option<u32>, file: File) -> (String, Vec<Range<u32>>) {
        let found = match self {
            Self::Compiled(compiled) => compiled.in_loop(line, file),
            Self::Built(built) => built.in_loop(line, file),
        };
        match found {
            Some((header, stretches)) => (format!("Live in the loop at {header}"), stretches),
            None => ("This function has no loop".into(), Vec::new()),
        }
    }
}

impl Compiled<'_> {
    fn at_line(&self, line: Option<u32>, file: File) -> Option<(u32, Vec<Range<u32>>)> {
        let positions = self.positions(file);
        let (line, code) = self.code_near(line?, &positions)?;
        Some((line, code.into_iter().map(|inst| inst.positions.clone()).collect()))
    }

    /// The innermost loop round the line, or else round the file's peak, or else the deepest.
    fn in_loop(&self, line: Option<u32>, file: File) -> Option<(String, Vec<Range<u32>>)> {
        let cycles = Cycles::new(&Cfg::linear(self.compile.after(BEFORE_ALLOCATION, self.index)));
        let positions = self.positions(file);
        let code = line.and_then(|line| self.code_near(line, &positions)).map_or(Vec::new(), |(_, code)| code);
        let deepest = positions.blocks.iter().rev().map(|at| at.block).max_by_key(|&block| cycles.depth(block));
        let peak = self.facts.values.crests[file as usize].block;
        let mut candidates = code.iter().map(|inst| inst.block).chain([peak]).chain(deepest);
        let cycle = candidates.find_map(|block| cycles.innermost(block))?;
        let inside = positions.blocks.iter().filter(|at| cycles.contains(cycle, at.block));
        Some((self.block_name(cycles.header(cycle)), inside.map(|at| at.positions.clone()).collect()))
    }

    /// The first line from this one on that has instructions, or else the last that has, with those instructions.
    fn code_near<'p>(&self, line: u32, positions: &'p Positions) -> Option<(u32, Vec<&'p Stretch>)> {
        let code = &self.facts.code;
        let placed = self
            .insts()
            .filter_map(|(index, inst)| Some((known(code.lines[index].source_line)?, positions.insts.get(&inst.id)?)));
        let placed: Vec<(u32, &Stretch)> = placed.collect();
        let nearest = placed.iter().map(|&(own, _)| own).min_by_key(|&own| (own < line, own.abs_diff(line)))?;
        Some((nearest, placed.into_iter().filter(|&(own, _)| own == nearest).map(|(_, at)| at).collect()))
    }

    /// A block takes two positions for its phis, and two for each instruction. The instructions of a block
    /// that only changes EXEC are left out for VGPRs, whose liveness goes round it.
    fn positions(&self, file: File) -> Positions {
        let function = self.compile.after(BEFORE_ALLOCATION, self.index);
        let (mut found, mut next) = (Positions { blocks: Vec::new(), insts: FxHashMap::default() }, 0);
        let cfg = Cfg::of(function, file);
        for &block in &function.layout {
            let start = next;
            next += 2;
            for inst in &function[block].insts {
                if cfg.contains(block) {
                    found.insts.insert(inst.id, Stretch { block, positions: next..next + 2 });
                }
                next += 2;
            }
            found.blocks.push(Stretch { block, positions: start..next });
        }
        found
    }
}
