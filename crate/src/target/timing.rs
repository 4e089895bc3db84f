//! LLVM's scheduling weights. The unit is one issue slot, which is four clocks.

use super::{Flags, Format, Matrix, Op};

pub const TAKEN_BRANCH: u32 = 8;
pub const VMEM_LATENCY: u32 = 80;
/// Of scalar loads and of LDS.
pub const NEAR_MEMORY_LATENCY: u32 = 5;

/// From an instruction's issue until another can use its result.
pub fn latency(op: Op) -> u32 {
    match op.format() {
        Format::Global | Format::Flat | Format::Scratch | Format::Buffer => VMEM_LATENCY,
        Format::Smem | Format::Ds => NEAR_MEMORY_LATENCY,
        Format::Mfma => issue(op),
        _ if op.has(Flags::TRANSCENDENTAL | Flags::SLOW_CONVERSION) => 4,
        _ => 1,
    }
}

/// From an instruction's issue until its pipe takes another. Only the matrix pipe needs more than one slot.
pub fn issue(op: Op) -> u32 {
    Matrix::of(op).map_or(1, |matrix| matrix.passes().into())
}
