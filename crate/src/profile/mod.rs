//! The profile of a launch: what each instruction, loop and line cost, the largest losses, and the races.
//!
//! The simulator's recorder counts; this sums and words. It knows only machine code, so it serves anyone's build.

mod compare;
mod counts;
mod losses;
mod padding;
mod picture;
mod races;
mod text;

use rustc_hash::FxHashMap;
use serde::Deserialize;

pub use compare::{ProfileChange, ProfileComparison, compare};
pub use counts::Counts;
pub use losses::{Loss, LossKind};
pub use picture::{Picture, PictureCell, PictureRow};
pub use races::RaceReport;
pub use text::Total;

use crate::diagnostic::{Diagnostic, LineIndex};
use crate::emit::Assembly;
use crate::inspect::loops_of;
use crate::mc::Module;
use crate::report::{Source, outputs};
use crate::sim::recorder::{Record, Recording};
use crate::target::Target;

/// Fields may be added within a version, but none is removed or changes its meaning.
const VERSION: u32 = 1;

outputs! {
    #[derive(Deserialize)]
    pub struct Profile {
        pub version: u32,
        pub target: String,
        pub kernel: String,
        pub totals: Counts,
        /// The largest first.
        pub losses: Vec<Loss>,
        pub races: Vec<RaceReport>,
        /// By source line; without debug information, by line of the IR; for a build without any, empty.
        pub lines: Vec<LineProfile>,
        pub loops: Vec<LoopProfile>,
        /// Those that ran.
        pub instructions: Vec<InstructionProfile>,
    }

    /// Where an instruction stands. Lines count from 1.
    #[derive(Deserialize)]
    pub struct Position {
        pub assembly_line: u32,
        /// Of the IR, if Regatta compiled the code.
        pub line: Option<u32>,
        pub source: Option<Source>,
    }

    #[derive(Deserialize)]
    pub struct InstructionProfile {
        #[serde(flatten)]
        pub position: Position,
        pub mnemonic: String,
        #[serde(flatten)]
        pub counts: Counts,
        /// The most words that one phase of it asked of one LDS bank; 1 is no conflict, and 0 no LDS access.
        pub conflict_ways: u32,
        /// The assembly line of the instruction that it waited for the longest.
        pub waits_for: Option<u32>,
    }

    /// Its position is that of its first instruction.
    #[derive(Deserialize)]
    pub struct LineProfile {
        #[serde(flatten)]
        pub position: Position,
        #[serde(flatten)]
        pub counts: Counts,
    }

    /// It includes the loops within it.
    #[derive(Deserialize)]
    pub struct LoopProfile {
        #[serde(flatten)]
        pub position: Position,
        pub depth: u32,
        /// How often a wave passed its head.
        pub iterations: u64,
        #[serde(flatten)]
        pub counts: Counts,
    }
}

/// What a user would call one line.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum LineKey {
    Source { file: String, line: u32 },
    Ir(u32),
    Assembly(u32),
}

impl Position {
    fn key(&self) -> LineKey {
        match (&self.source, self.line) {
            (Some(source), _) => LineKey::Source { file: source.file.clone(), line: source.line },
            (None, Some(line)) => LineKey::Ir(line),
            (None, None) => LineKey::Assembly(self.assembly_line),
        }
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (&self.source, self.line) {
            (Some(source), _) => write!(f, "{source}"),
            (None, Some(line)) => write!(f, "IR line {line}"),
            (None, None) => write!(f, "assembly line {}", self.assembly_line),
        }
    }
}

/// The code that was run.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub module: &'a Module,
    /// What the module was parsed from.
    pub text: &'a str,
    /// If Regatta compiled it: the result, and the IR.
    pub compiled: Option<(&'a Assembly, &'a str)>,
}

/// An instruction that ran.
struct Row<'a> {
    /// Among all the instructions of the file.
    pc: usize,
    /// In the module.
    statement: usize,
    position: Position,
    record: &'a Record,
    counts: Counts,
}

/// What the parts of a profile are made from.
struct Run<'a> {
    target: &'static Target,
    /// In the order of the code.
    rows: Vec<Row<'a>>,
}

impl<'a> Run<'a> {
    fn new(code: Code, recording: &'a Recording) -> Self {
        let (lines, sources) = (LineIndex::new(code.text), code.module.source_map());
        let ir = code.compiled.map(|(assembly, text)| (assembly, LineIndex::new(text)));
        let ir_line = |assembly_line: u32| {
            let (assembly, lines) = ir.as_ref()?;
            let statement = assembly.statement_lines.binary_search(&(assembly_line - 1)).ok()?;
            let span = assembly.code.statements[statement].span;
            (!span.is_empty()).then(|| lines.line(span.start))
        };
        let statements = code.module.statements.iter().enumerate().filter(|(_, statement)| statement.inst().is_some());
        let mut rows = Vec::new();
        for (pc, ((statement, _), record)) in statements.zip(&recording.records).enumerate() {
            if record.executed > 0 {
                let assembly_line = lines.line(record.span.start);
                let source = sources.at(statement).map(Source::from);
                let position = Position { assembly_line, line: ir_line(assembly_line), source };
                rows.push(Row { pc, statement, position, record, counts: Counts::of(record, code.module.target) });
            }
        }
        Self { target: code.module.target, rows }
    }

    fn row(&self, pc: usize) -> &Row<'a> {
        &self.rows[self.rows.partition_point(|row| row.pc < pc)]
    }

    /// The instruction that another waited for the longest.
    fn awaited_by(&self, row: &Row) -> Option<&Row<'a>> {
        row.record.awaited.iter().max_by_key(|(_, cycles)| cycles).map(|&(pc, _)| self.row(pc))
    }

    /// The rows of each line, in the order of the lines.
    fn by_line(&self) -> Vec<Vec<&Row<'a>>> {
        let mut lines: FxHashMap<LineKey, Vec<&Row>> = FxHashMap::default();
        for row in &self.rows {
            lines.entry(row.position.key()).or_default().push(row);
        }
        let mut lines: Vec<_> = lines.into_iter().collect();
        lines.sort_by(|a, b| a.0.cmp(&b.0));
        lines.into_iter().map(|(_, rows)| rows).collect()
    }

    fn within(&self, statements: &std::ops::Range<usize>) -> &[Row<'a>] {
        let before = |end: usize| self.rows.partition_point(|row| row.statement < end);
        &self.rows[before(statements.start)..before(statements.end)]
    }

    fn loops(&self, module: &Module) -> Vec<LoopProfile> {
        let mut loops = Vec::new();
        for function in module.functions().iter().filter(|function| !self.within(&function.statements).is_empty()) {
            for each in loops_of(module, function) {
                // The header comes first.
                let rows = || each.blocks.iter().flat_map(|statements| self.within(statements));
                let Some(head) = rows().next() else { continue };
                let source = rows().filter_map(|row| row.position.source.as_ref()).min_by_key(|source| source.line);
                loops.push(LoopProfile {
                    position: Position { source: source.cloned(), ..head.position.clone() },
                    depth: each.depth,
                    iterations: head.counts.executed,
                    counts: rows().map(|row| &row.counts).sum(),
                });
            }
        }
        loops.sort_by_key(|each| each.position.assembly_line);
        loops
    }
}

impl Profile {
    pub fn new(code: Code, recording: &Recording) -> Self {
        let run = Run::new(code, recording);
        let (totals, lines) = (run.rows.iter().map(|row| &row.counts).sum(), run.by_line());
        let instruction = |row: &Row| InstructionProfile {
            position: row.position.clone(),
            mnemonic: run.target.mnemonic(row.record.inst.op).into(),
            counts: row.counts,
            conflict_ways: row.record.traffic.as_ref().map_or(0, |traffic| traffic.ways),
            waits_for: run.awaited_by(row).map(|awaited| awaited.position.assembly_line),
        };
        let line = |rows: &Vec<&Row>| LineProfile {
            position: rows[0].position.clone(),
            counts: rows.iter().map(|row| &row.counts).sum(),
        };
        let is_of_input = |rows: &&Vec<&Row>| !matches!(rows[0].position.key(), LineKey::Assembly(_));
        Self {
            version: VERSION,
            target: run.target.name.into(),
            kernel: recording.kernel.clone(),
            losses: losses::largest(&run, &lines, &totals),
            races: races::describe(&run, recording),
            lines: lines.iter().filter(is_of_input).map(line).collect(),
            loops: run.loops(code.module),
            instructions: run.rows.iter().map(instruction).collect(),
            totals,
        }
    }

    /// Whether a text is meant as a profile, and not as code.
    pub fn is_profile(text: &str) -> bool {
        text.trim_start_matches('\u{feff}').trim_start().starts_with('{')
    }

    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let remedy = "give a file that `regatta run --profile` wrote";
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Diagnostic::error(Default::default(), format!("this is not a profile: {error}"), remedy))
    }
}

/// `12,345`.
fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<&str> = digits.as_bytes().rchunks(3).rev().filter_map(|group| str::from_utf8(group).ok()).collect();
    groups.join(",")
}
