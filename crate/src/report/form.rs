//! The report: registers, occupancy, pressure, spills, loops and findings, function by function.

use super::{
    DppMove, Explanation, Finding, Loop, Mark, NodeId, Occupancy, PeakGroup, Source, SourceLine, SpillsWithCallees,
    Subject,
};
use crate::emit::Usage;
use crate::target::Target;
use crate::target::occupancy::Site;
use crate::{Allocator, names};

/// Fields may be added within a version, but none is removed or changes its meaning.
pub(super) const VERSION: u32 = 1;

const COMPILE_CAVEAT: &str =
    "This is Regatta's allocation, not LLVM's: pressure and budgets carry over roughly, single spills do not.";
const BUILD_CAVEAT: &str =
    "This is the build as it is. Its values and spills are recovered from the machine code alone.";

outputs! {
    /// Lines count from 1.
    pub struct Report {
        pub version: u32,
        /// The GPU.
        pub target: &'static str,
        /// The lanes of a wave.
        pub wave_size: usize,
        /// A build has none.
        pub allocator: Option<Allocator>,
        pub caveat: &'static str,
        pub functions: Vec<FunctionReport>,
    }

    pub struct FunctionReport {
        pub name: String,
        /// Demangled.
        pub display_name: String,
        /// Which code object holds it, in a file that has several.
        pub code_object: Option<String>,
        pub is_kernel: bool,
        pub line: u32,
        pub assembly_line: u32,
        pub source: Option<Source>,
        pub instructions: usize,
        /// VGPRs and AGPRs together.
        pub vgprs: FileReport,
        /// Without those that the hardware adds.
        pub sgprs: FileReport,
        pub agprs: u16,
        /// Only a kernel has one.
        pub occupancy: Option<Occupancy>,
        /// In its own code.
        pub spills: Spills,
        pub spills_with_callees: SpillsWithCallees,
        /// Scratch per lane for the input's own arrays and variables.
        pub stack_object_bytes: u32,
        pub inserted: Inserted,
        /// In the order of the code.
        pub loops: Vec<Loop>,
        pub findings: Vec<Finding>,
        /// From debug information.
        pub source_lines: Vec<SourceLine>,
        pub dpp: Vec<DppMove>,
        /// The functions that it calls, or takes the address of, and that the file does not define.
        pub external_calls: Vec<String>,
        /// The call, if any, for which a kernel reserves its whole budget, in words.
        pub registers_reserved_for: Option<String>,
        /// Why the budget and the use are what they are, in words.
        pub notes: Vec<String>,
    }

    pub struct FileReport {
        /// One more than the highest register, those of callees included.
        pub used: u16,
        pub budget: u16,
        pub budget_set_by: String,
        pub peak: Peak,
        /// The most that the final code has in use at once.
        pub final_peak: u16,
        /// Registers that the function takes beyond the most it ever has live: gaps that aligned tuples and fixed
        /// registers leave.
        pub lost_to_alignment: u16,
    }

    /// The most registers that the code asks for at once, before any is spilled. A build shows only what is left after
    /// that, and `spilled` says what is missing.
    #[derive(Default)]
    pub struct Peak {
        pub registers: u32,
        pub line: Option<u32>,
        /// Only in a build.
        pub assembly_line: Option<u32>,
        pub source: Option<Source>,
        pub block: String,
        pub loop_depth: u32,
        /// The widest first.
        pub values: Vec<LiveValue>,
        /// In a compile with debug information: the values by variable and by line, the largest first.
        pub groups: Vec<PeakGroup>,
        /// In a build: the dwords that lie in scratch here, waiting to be reloaded.
        pub spilled: usize,
        /// In a build: the values by kind, the largest first.
        pub kinds: Vec<ValueKind>,
    }

    #[derive(Default)]
    pub struct LiveValue {
        pub id: NodeId,
        pub name: String,
        pub registers: u32,
        pub line: Option<u32>,
        pub source: Option<Source>,
        /// Its name in the source language, where debug information gives one.
        pub variable: Option<String>,
        /// This and the following are only in a build.
        pub kind: Option<&'static str>,
        /// The instructions since it was last written or read, counted in the order of the code.
        pub idle: Option<u32>,
        /// The line of the assembly that reads it next.
        pub next_use: Option<u32>,
        /// The peak is in a loop that neither reads nor writes it.
        pub is_idle_in_loop: bool,
    }

    pub struct ValueKind {
        pub kind: &'static str,
        pub registers: u32,
        /// Those of them that the loop round the peak never touches.
        pub idle_registers: u32,
    }

    pub struct Spills {
        pub stores: usize,
        pub reloads: usize,
        pub rematerialized: usize,
        /// Stores and reloads inside a loop.
        pub in_loops: usize,
        /// Per lane, for spills and saved registers.
        pub scratch_bytes: u32,
        pub verdict: String,
        pub list: Vec<Spill>,
    }

    pub struct Spill {
        /// `spill` or `reload`.
        pub kind: Mark,
        pub value: String,
        /// Its name in the source language, where debug information gives one.
        pub variable: Option<String>,
        /// Where the value is made.
        pub value_source: Option<Source>,
        pub registers: usize,
        pub reason: String,
        pub loop_depth: u32,
        /// `lane`, `AGPR` or `scratch`.
        pub place: &'static str,
        /// In a build: where in that place, such as `a12`.
        pub slot: Option<String>,
        /// Other code could look the same.
        pub is_guess: bool,
        /// The assembly lines of a store's reloads, or of a reload's stores.
        pub paired_with: Vec<u32>,
        pub line: Option<u32>,
        pub assembly_line: u32,
        pub source: Option<Source>,
    }

    pub struct Inserted {
        pub copies: usize,
        pub waits: usize,
        pub nops: usize,
        /// One for each nop.
        pub hazards: Vec<Stall>,
        /// One for each wait.
        pub stalls: Vec<Stall>,
    }

    pub struct Stall {
        pub assembly_line: u32,
        pub source: Option<Source>,
        pub reason: String,
        /// The line of the instruction that it waits for.
        pub owed_to: Option<u32>,
    }
}

/// The parts of a function's report that a compile and a build each find in their own way.
pub(super) struct Particulars {
    pub line: u32,
    pub usage: Usage,
    pub vgprs: FileReport,
    pub sgprs: FileReport,
    pub occupancy: Option<Occupancy>,
    pub spills: Spills,
    pub stack_object_bytes: u32,
    pub dpp: Vec<DppMove>,
    pub notes: Vec<String>,
}

impl Explanation {
    pub fn report(&self) -> Report {
        Report {
            version: VERSION,
            target: self.module().target.name,
            wave_size: self.module().target.wave_size(),
            allocator: self.compile().map(|compile| compile.options.allocator),
            caveat: if self.is_build() { BUILD_CAVEAT } else { COMPILE_CAVEAT },
            functions: self.functions().map(|subject| subject.report()).collect(),
        }
    }
}

impl Subject<'_> {
    pub fn report(&self) -> FunctionReport {
        let (code, reach) = (self.code(), self.explanation().reach(self.index()));
        let Particulars { line, usage, vgprs, sgprs, occupancy, spills, stack_object_bytes, dpp, notes } = match self {
            Self::Compiled(compiled) => compiled.particulars(&reach),
            Self::Built(built) => built.particulars(&reach),
        };
        FunctionReport {
            name: reach.own().name.clone(),
            display_name: names::demangle(&reach.own().name),
            code_object: None,
            is_kernel: reach.own().is_kernel,
            line,
            assembly_line: code.number(0),
            source: code.source(0),
            instructions: code.instruction_count(),
            vgprs,
            sgprs,
            agprs: usage.registers.agprs,
            occupancy,
            source_lines: self.source_lines(&spills),
            spills_with_callees: reach.spills(&spills.verdict, usage),
            spills,
            stack_object_bytes,
            inserted: self.inserted(),
            loops: self.loops(),
            findings: self.findings(),
            dpp,
            external_calls: reach.own().external.clone(),
            registers_reserved_for: reach.unknown_call(usage.registers),
            notes,
        }
    }

    fn inserted(&self) -> Inserted {
        let code = self.code();
        let stall = |index: usize| Stall {
            assembly_line: code.number(index),
            source: code.source(index),
            reason: self.cause(index),
            owed_to: self.owed_to(index).map(|other| code.number(other)),
        };
        let (mut copies, mut hazards, mut stalls) = (0, Vec::new(), Vec::new());
        for index in 0..code.lines.len() {
            match self.mark(index) {
                Some(Mark::Copy) => copies += 1,
                Some(Mark::Nop) => hazards.push(stall(index)),
                Some(Mark::Wait) => stalls.push(stall(index)),
                _ => {}
            }
        }
        Inserted { copies, waits: stalls.len(), nops: hazards.len(), hazards, stalls }
    }
}

impl Spills {
    pub(super) fn new(list: Vec<Spill>, rematerialized: usize, scratch_bytes: u32) -> Self {
        let stores = list.iter().filter(|spill| spill.kind == Mark::Spill).count();
        let in_loops = list.iter().filter(|spill| spill.loop_depth > 0).count();
        let mut verdict = match list.iter().map(|spill| spill.loop_depth).max() {
            None => "Every value stays in a register".into(),
            Some(0) => "None is inside a loop".into(),
            Some(depth) => format!("{in_loops} of {} inside loops, the deepest at depth {depth}", list.len()),
        };
        match list.iter().filter(|spill| spill.is_guess).count() {
            0 => {}
            1 => verdict += "; 1 is a guess",
            guesses => verdict += &format!("; {guesses} are guesses"),
        }
        Self { stores, reloads: list.len() - stores, rematerialized, in_loops, scratch_bytes, verdict, list }
    }
}

/// Why the size of its workgroups leaves a kernel this budget.
pub(super) fn workgroup_note(target: &Target, site: Site, work_items: u32, budget: u16) -> String {
    let (file_size, simds, waves) = (target.unit.vector_registers, site.simds, target.workgroup_waves(work_items));
    format!(
        "A SIMD has {file_size} VGPRs per lane, which its waves share. A whole workgroup must fit on the {simds} SIMDs of \
         one {}: its {waves} waves put {} on a SIMD, which leaves {budget} for each. A smaller workgroup \
         (__launch_bounds__, reqd_work_group_size, num_warps) raises the budget.",
        site.name,
        waves.div_ceil(simds)
    )
}
