//! LLVM's scheduling weights. The unit is one issue slot, which is four clocks.

use super::{Element, Flags, Format, Matrix, Op, Target};

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub taken_branch: u32,
    pub vector_memory: u32,
    /// Of scalar loads and of LDS.
    pub near_memory: u32,
    /// Also of the slow conversions.
    pub transcendental: u32,
    /// The passes of the 16x16 MFMA on f64.
    pub f64_matrix_passes: u8,
    /// The wait states that a result of the dense matrix unit takes beyond CDNA3's.
    pub matrix_result_delay: u8,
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
        Matrix::of(op).map_or(1, |matrix| self.passes(matrix).into())
    }

    /// For how many issue slots a product holds the matrix pipe.
    pub fn passes(&self, matrix: Matrix) -> u8 {
        // Only the products whose formats are chosen by modifiers hold 32 elements of both factors in a lane.
        let is_deepest = !matrix.is_sparse && matrix.size * matrix.depth == 32 * self.wave_size();
        match matrix.size {
            4 if matrix.a == Element::F64 => 4,
            _ if matrix.a == Element::F64 => self.timing.f64_matrix_passes,
            4 => 2,
            size if is_deepest && matrix.a.bits().max(matrix.b.bits()) == 8 => size as u8 / 2,
            size if matrix.is_xdl() && matrix.blocks == 1 => size as u8 / 4,
            size => size as u8 / 2,
        }
    }
}
