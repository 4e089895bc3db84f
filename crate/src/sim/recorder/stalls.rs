//! Which instruction a stalled wave waited for.
//!
//! The watch keeps only times. But a stall ends just when some earlier instruction's result arrives, so it is enough
//! to remember which instruction finishes at each of the next few cycles.

use crate::target::wait::Accesses;
use crate::target::{Instruction, Target};

/// More than any latency.
const HORIZON: usize = 512;

#[derive(Clone, Copy)]
enum Pipe {
    VectorMemory,
    NearMemory,
    Arithmetic,
}

#[derive(Clone, Copy, Default)]
struct Arrival {
    cycle: u64,
    pc: u32,
}

/// What the stalls of a wave need to know of an instruction.
#[derive(Clone, Copy)]
pub struct Latency {
    cycles: u32,
    pipe: Pipe,
    /// Where to look for the cause of its stall.
    awaits: [Option<Pipe>; 2],
}

impl Latency {
    pub fn of(inst: &Instruction, target: &Target) -> Self {
        let format = inst.op.format();
        let pipe = match () {
            _ if format.is_vmem() => Pipe::VectorMemory,
            _ if format.is_memory() => Pipe::NearMemory,
            _ => Pipe::Arithmetic,
        };
        let awaits = match (inst.op, inst.args[0].imm()) {
            (op, operand) if op.is_wait() => {
                let mut awaited = target.counters.decode(op, operand.unwrap_or(0)).counts();
                let vectors = Accesses::VECTOR_LOADS | Accesses::VECTOR_STORES;
                let waits_for_vectors = awaited.any(|(at, _)| target.counters.all[at].counts.intersects(vectors));
                [waits_for_vectors.then_some(Pipe::VectorMemory), Some(Pipe::NearMemory)]
            }
            // A nop or a taken branch is its own cause.
            _ if format.is_salu() && inst.defs().is_empty() => [None; 2],
            _ => [Some(Pipe::Arithmetic), None],
        };
        Self { cycles: target.latency(inst.op), pipe, awaits }
    }
}

#[derive(Clone)]
pub struct Arrivals(Box<[[Arrival; HORIZON]; 3]>);

impl Arrivals {
    pub fn new() -> Self {
        Self(Box::new([[Arrival::default(); HORIZON]; 3]))
    }

    pub fn clear(&mut self) {
        self.0.as_flattened_mut().fill(Arrival::default());
    }

    #[inline]
    pub fn issue(&mut self, pc: usize, latency: Latency, start: u64) {
        if latency.cycles > 1 {
            let cycle = start + u64::from(latency.cycles);
            self.0[latency.pipe as usize][cycle as usize % HORIZON] = Arrival { cycle, pc: pc as u32 };
        }
    }

    /// For an instruction that could only issue at `start`.
    pub fn awaited(&self, latency: Latency, start: u64) -> Option<usize> {
        let mut due = latency.awaits.into_iter().flatten().map(|pipe| self.0[pipe as usize][start as usize % HORIZON]);
        due.find(|arrival| arrival.cycle == start).map(|arrival| arrival.pc as usize)
    }
}
