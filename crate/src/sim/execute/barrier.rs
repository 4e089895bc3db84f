//! Barriers. A split one is signalled and then waited for, and a wave may go on working in between.
//!
//! The dispatcher releases the waiting waves once no other is running. Every wave that has not ended has then
//! signalled, since it may not wait otherwise.

use crate::sim::wave::{State, Wave};
use crate::sim::{Fallible, Fault};
use crate::target::{Instruction, Op};

/// The number of the workgroup's barrier, in the 16 bits that `s_barrier_wait` has for it.
const WORKGROUP: u16 = u16::MAX;

pub fn is_split(op: Op) -> bool {
    matches!(op, Op::s_barrier_signal | Op::s_barrier_signal_isfirst | Op::s_barrier_wait)
}

/// What the waves of a workgroup share of its barrier.
#[derive(Default)]
pub struct Barrier {
    is_signalled: bool,
    /// A workgroup of one wave has no barrier, and its instructions do nothing.
    is_absent: bool,
}

impl Barrier {
    /// One that none of so many waves has reached.
    pub fn new(waves: usize) -> Self {
        Self { is_signalled: false, is_absent: waves == 1 }
    }

    pub fn run(&mut self, inst: &Instruction, wave: &mut Wave) -> Fallible {
        if inst.args[0].imm().map(|number| number as u16) != Some(WORKGROUP) {
            return Err(Fault::unsupported("any barrier but the workgroup's, which is -1"));
        }
        if inst.op == Op::s_barrier_signal_isfirst {
            wave.set_scc(!self.is_signalled && !self.is_absent);
        }
        match (inst.op == Op::s_barrier_wait, wave.has_signalled) {
            _ if self.is_absent => {}
            (true, true) => (wave.state, wave.has_signalled) = (State::AtBarrier, false),
            (false, false) => (self.is_signalled, wave.has_signalled) = (true, true),
            (true, false) => {
                let message = "the wave waits for a barrier that it has not signalled, which never completes";
                return Err(Fault::new(message, "put `s_barrier_signal -1` before this instruction"));
            }
            (false, true) => {
                let message = "the wave signals the barrier twice, and so is counted in the place of another";
                return Err(Fault::new(message, "put `s_barrier_wait -1` between the two"));
            }
        }
        Ok(())
    }
}
