//! LLVM's scheduling weights. The unit is one issue slot, which is four clocks.

use super::{Flags, Format, Matrix, Op, Target};

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub taken_branch: u32,
    pub vector_memory: u32,
    /// Of scalar loads and of LDS.
    pub near_memory: u32,
    /// Also of the slow conversions.
    pub transcendental: u32,
}

impl Target {
    /// From an instruction's issue until another can use its result.
    pub fn latency(&self, op: Op) -> u32 {
        match op.format() {
            Format::Global | Format::Flat | Format::Scratch | Format::Buffer => self.timing.vector_memory,
            Format::Smem | Format::Ds => self.timing.near_memory,
            Format::Mfma => self.issue_slots(op),
            _ if op.has(Flags::TRANSCENDENTAL | Flags::SLOW_CONVERSION) => self.timing.transcendental,
            _ => 1,
        }
    }

    /// From an instruction's issue until its pipe takes another. Only the matrix pipe needs more than one slot.
    pub fn issue_slots(&self, op: Op) -> u32 {
        Matrix::of(op).map_or(1, |matrix| matrix.passes().into())
    }
}
