//! The stalls of a GPU whose arithmetic takes longer than an issue slot, beyond those for named registers.
//!
//! The hardware stalls a reader by itself, so a wave that runs alone loses nothing by a missing `s_delay_alu`: the hint
//! only lets other waves issue meanwhile. But one that is there is obeyed, even if it asks for more than is needed.

use crate::target::{Flags, Format, Instruction, Op};

/// How far back `s_delay_alu` can name an instruction of the vector unit, and a transcendental.
const VECTOR_REACH: usize = 4;
const TRANSCENDENTAL_REACH: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Vector,
    Transcendental,
    /// It holds the vector unit until it is done.
    Matrix,
    /// An `s_delay_alu`, with its operand.
    Delay(u16),
    Other,
}

/// What the pipeline needs to know of an instruction, worked out once.
#[derive(Clone, Copy)]
pub struct Demand {
    unit: Unit,
    reads_scc: bool,
    writes_scc: bool,
    reads_exec: bool,
    writes_exec: bool,
}

impl Demand {
    pub fn of(inst: &Instruction) -> Self {
        let op = inst.op;
        let unit = match op.format() {
            Format::Mfma => Unit::Matrix,
            _ if op.has(Flags::TRANSCENDENTAL) => Unit::Transcendental,
            format if format.is_valu() => Unit::Vector,
            _ if op == Op::s_delay_alu => Unit::Delay(inst.args[0].imm().unwrap_or(0) as u16),
            _ => Unit::Other,
        };
        let (reads_scc, writes_scc) = (op.has(Flags::READS_SCC), op.has(Flags::WRITES_SCC));
        Self { unit, reads_scc, writes_scc, reads_exec: op.reads_exec(), writes_exec: inst.writes_exec() }
    }
}

/// Of one wave. The numbers are the times at which something is done.
#[derive(Default)]
pub struct Pipeline {
    scc: u64,
    exec: u64,
    matrix: u64,
    /// The latest first.
    vectors: [u64; VECTOR_REACH],
    transcendentals: [u64; TRANSCENDENTAL_REACH],
    /// What the latest `s_delay_alu` still asks for: the dependence, and how many instructions issue before it applies.
    delays: [Option<(u16, u16)>; 2],
}

impl Pipeline {
    /// Returns when an instruction issues whose registers are ready at `earliest`.
    pub fn issue(&mut self, demand: Demand, earliest: u64, latency: u64) -> u64 {
        let mut start = earliest.max(self.due_delays());
        if demand.reads_scc {
            start = start.max(self.scc);
        }
        if demand.reads_exec {
            start = start.max(self.exec);
        }
        if matches!(demand.unit, Unit::Vector | Unit::Transcendental | Unit::Matrix) {
            start = start.max(self.matrix);
        }
        let done = start + latency;
        if demand.writes_scc {
            self.scc = done;
        }
        if demand.writes_exec {
            self.exec = done;
        }
        match demand.unit {
            Unit::Vector => push(&mut self.vectors, done),
            Unit::Transcendental => push(&mut self.transcendentals, done),
            Unit::Matrix => {
                self.matrix = done;
                push(&mut self.vectors, done);
            }
            Unit::Delay(operand) => {
                self.delays = [Some((operand & 15, 0)), Some((operand >> 7 & 15, operand >> 4 & 7))]
            }
            Unit::Other => {}
        }
        start
    }

    /// Until when the instruction at hand is delayed. The cycles of the scalar unit need no hint to be waited for.
    fn due_delays(&mut self) -> u64 {
        let mut until = 0;
        for delay in &mut self.delays {
            let Some((dependence, skipped)) = delay.take() else { continue };
            if skipped > 0 {
                *delay = Some((dependence, skipped - 1));
            } else if let Some(back) = usize::from(dependence).checked_sub(1) {
                until = until.max(*self.vectors.iter().chain(&self.transcendentals).nth(back).unwrap_or(&0));
            }
        }
        until
    }
}

fn push<const LENGTH: usize>(times: &mut [u64; LENGTH], time: u64) {
    times.copy_within(..LENGTH - 1, 1);
    times[0] = time;
}
