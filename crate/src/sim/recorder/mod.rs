//! Records what each instruction does in a run, for the profiler.
//!
//! The machine tells the recorder of each step after it has run, with the addresses of a memory access. So recording
//! changes nothing in a run, and a run without it pays for one test in each step.

mod order;
mod pattern;
mod races;
mod shadow;
mod stalls;
mod touch;

use std::ops::Range;

use smallvec::SmallVec;

use self::pattern::Pattern;
use self::races::{Accessor, Checker};
pub use self::races::{Party, Race, RaceKind};
use self::stalls::{Arrivals, Latency};
use self::touch::CacheLines;
pub use self::touch::{Conflicts, Space, Touch, Verb};
use super::load::Program;
use super::memory::Memory;
use crate::diagnostic::Span;
use crate::target::coherence::Scope;
use crate::target::{Flags, Instruction, Op, Target};

/// Besides the worst, the executions whose number is a power of two are kept, up to so many.
const MOST_SAMPLES: usize = 12;

/// All that was recorded of a launch.
pub struct Recording {
    pub kernel: String,
    /// One for each instruction of the file, in its order.
    pub records: Vec<Record>,
    pub races: Vec<Race>,
}

pub struct Record {
    pub inst: Instruction,
    pub span: Span,
    /// By waves.
    pub executed: u64,
    pub active_lanes: u64,
    /// The modelled time that it took beyond its one issue slot.
    pub stall_cycles: u64,
    /// The instructions that it waited for, each with the cycles.
    pub awaited: SmallVec<[(usize, u64); 1]>,
    pub traffic: Option<Box<Traffic>>,
    latency: Latency,
}

/// What a memory instruction moved, over all its executions.
#[derive(Default)]
pub struct Traffic {
    pub bank_conflicts: u64,
    /// The worst conflict.
    pub ways: u32,
    pub cache_lines: u64,
    pub fewest_cache_lines: u64,
    pub global_bytes_read: u64,
    pub global_bytes_written: u64,
    pub lds_bytes: u64,
    pub scratch_bytes: u64,
    /// The addresses of its costliest execution.
    pub worst: Vec<Touch>,
    worst_cost: u32,
    /// Those of some others, from all over the run.
    pub samples: Vec<Vec<Touch>>,
    /// One for each touch of an execution.
    patterns: Vec<Pattern>,
}

/// A wave just before a step.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub pc: usize,
    pub exec: u64,
    pub cycle: u64,
}

pub(super) struct Recorder {
    target: &'static Target,
    records: Vec<Record>,
    checker: Checker,
    has_unmarked_atomic_stores: bool,
    /// By wave of the workgroup.
    arrivals: Vec<Arrivals>,
    /// The number of the wave whose turn it is.
    pub wave: usize,
    /// What the current instruction has touched.
    pub touches: Vec<Touch>,
    /// Its bytes in global memory.
    runs: Vec<Range<u64>>,
}

impl Recorder {
    pub fn new(program: &Program, waves: usize, lds_bytes: usize, is_lds_zeroed: bool, memory: &Memory) -> Self {
        let records = program.code.iter().map(|statement| Record {
            inst: statement.inst,
            span: statement.span,
            executed: 0,
            active_lanes: 0,
            stall_cycles: 0,
            awaited: SmallVec::new(),
            traffic: None,
            latency: Latency::of(&statement.inst, program.target),
        });
        Self {
            target: program.target,
            records: records.collect(),
            checker: Checker::new(waves, lds_bytes, is_lds_zeroed, memory),
            has_unmarked_atomic_stores: program.target.coherence.stores.atomic.at(Scope::Agent).is_empty(),
            arrivals: vec![Arrivals::new(); waves],
            wave: 0,
            touches: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub fn start_group(&mut self) {
        self.checker.start_group();
        self.arrivals.iter_mut().for_each(Arrivals::clear);
    }

    pub fn pass_barrier(&mut self) {
        self.checker.order.pass_barrier();
    }

    /// `cycle` is when the wave can issue its next instruction.
    pub fn step(&mut self, before: Moment, cycle: u64, memory: &Memory) {
        let (record, arrivals) = (&mut self.records[before.pc], &mut self.arrivals[self.wave]);
        record.executed += 1;
        record.active_lanes += u64::from(before.exec.count_ones());
        let start = cycle - 1;
        if start > before.cycle {
            let stall = start - before.cycle;
            record.stall_cycles += stall;
            if let Some(pc) = arrivals.awaited(record.latency, start) {
                match record.awaited.iter_mut().find(|(awaited, _)| *awaited == pc) {
                    Some((_, cycles)) => *cycles += stall,
                    None => record.awaited.push((pc, stall)),
                }
            }
        }
        arrivals.issue(before.pc, record.latency, start);
        if !self.touches.is_empty() {
            self.access(before.pc, memory);
        } else if record.inst.op == Op::s_dcache_inv {
            self.checker.empty_scalar_cache();
        } else if matches!(record.inst.op, Op::s_barrier_signal | Op::s_barrier_signal_isfirst) {
            self.checker.order.signal_barrier(self.wave);
        }
    }

    fn access(&mut self, pc: usize, memory: &Memory) {
        let record = &mut self.records[pc];
        let traffic = record.traffic.get_or_insert_default();
        let has_scope = has_atomic_bits(&record.inst, self.target);
        let mut cost = 0;
        self.runs.clear();
        for (index, touch) in self.touches.iter().enumerate() {
            match traffic.patterns.get_mut(index) {
                Some(pattern) => pattern.follow(touch, self.target),
                None => traffic.patterns.push(Pattern::new(touch, self.target)),
            }
            let pattern = &traffic.patterns[index];
            let bytes = u64::from(touch.lanes.count_ones() * touch.bytes);
            match touch.space {
                Space::Global => {
                    self.runs.extend(pattern.runs(touch));
                    traffic.global_bytes_read += if touch.verb == Verb::Write { 0 } else { bytes };
                    traffic.global_bytes_written += if touch.verb == Verb::Read { 0 } else { bytes };
                }
                Space::Scalar => {}
                Space::Scratch => traffic.scratch_bytes += bytes,
                Space::Lds => {
                    let Conflicts { extra_cycles, ways } = pattern.conflicts;
                    traffic.lds_bytes += bytes;
                    traffic.bank_conflicts += u64::from(extra_cycles);
                    traffic.ways = traffic.ways.max(ways);
                    cost += extra_cycles;
                }
            }
            let is_atomic = matches!(touch.verb, Verb::Update { .. }) || (has_scope && touch.space != Space::Lds);
            let may_store_atomics = touch.space == Space::Global && self.has_unmarked_atomic_stores;
            let accessor = Accessor { pc, wave: self.wave, is_atomic, may_store_atomics };
            self.checker.check(touch, pattern.runs(touch), accessor, memory);
        }
        if self.touches.len() > 1 {
            pattern::merge(&mut self.runs);
        }
        let lines = CacheLines::of(&self.runs, self.target);
        traffic.cache_lines += u64::from(lines.touched);
        traffic.fewest_cache_lines += u64::from(lines.fewest);
        cost += lines.touched - lines.fewest;
        if cost > traffic.worst_cost || traffic.worst.is_empty() {
            traffic.worst.clone_from(&self.touches);
            traffic.worst_cost = cost;
        }
        let is_banked = self.touches.iter().any(|touch| touch.space == Space::Lds);
        if is_banked && record.executed.is_power_of_two() && traffic.samples.len() < MOST_SAMPLES {
            traffic.samples.push(self.touches.clone());
        }
        self.touches.clear();
    }

    pub fn finish(self, kernel: String) -> Recording {
        Recording { kernel, records: self.records, races: self.checker.finish() }
    }
}

/// Whether a load or a store has the cache bits of an atomic one.
fn has_atomic_bits(inst: &Instruction, target: &Target) -> bool {
    let (policy, bits) = (target.coherence.policy(inst.op.has(Flags::STORES)), inst.modifiers.cache);
    bits != policy.nontemporal && bits.intersects(policy.atomic.at(Scope::System))
}
