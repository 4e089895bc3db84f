//! LLVM's scheduling weights. The unit is one issue slot, which is four clocks on CDNA and one on RDNA.

use super::{Class, Element, Features, Flags, Format, Matrix, Op, Target, Type};

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub taken_branch: u32,
    pub vector_memory: u32,
    /// Of scalar loads and of LDS.
    pub near_memory: u32,
    /// Without a `pipeline`, also of the slow conversions.
    pub transcendental: u32,
    /// The passes of the 16x16 MFMA on f64.
    pub f64_matrix_passes: u8,
    /// The wait states that a result of the dense matrix unit takes beyond CDNA3's.
    pub matrix_result_delay: u8,
    /// `None` where a slot is so long that plain arithmetic is done by the next.
    pub pipeline: Option<Pipeline>,
}

/// The latencies of arithmetic on a GPU that can issue from a wave in every clock.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline {
    pub scalar: u8,
    pub scalar_float: u8,
    pub vector: u8,
    /// Of a transcendental with a scalar result.
    pub scalar_transcendental: u8,
    /// Of shifts and comparisons.
    pub int64: u8,
    /// Of integers of 32 bits.
    pub multiplication: u8,
    pub f64: u8,
    pub f64_transcendental: u8,
    /// For how long a matrix product holds the vector unit, with elements of 16, 8 and 4 bits. LLVM gives these no
    /// weight, so they are the cycles of AMD's matrix instruction calculator.
    pub matrix_passes: [u8; 3],
}

const RDNA3_PIPELINE: Pipeline = Pipeline {
    scalar: 2,
    scalar_float: 4,
    vector: 5,
    scalar_transcendental: 7,
    int64: 6,
    multiplication: 8,
    f64: 38,
    f64_transcendental: 40,
    matrix_passes: [32, 32, 16],
};

pub const RDNA3: Timing = Timing {
    taken_branch: 32,
    vector_memory: 320,
    near_memory: 20,
    transcendental: 10,
    f64_matrix_passes: 0,
    matrix_result_delay: 0,
    pipeline: Some(RDNA3_PIPELINE),
};

pub const RDNA4: Timing = Timing { pipeline: Some(Pipeline { matrix_passes: [16, 8, 8], ..RDNA3_PIPELINE }), ..RDNA3 };

impl Target {
    pub fn clocks_per_slot(&self) -> u64 {
        if self.timing.pipeline.is_some() { 1 } else { 4 }
    }

    /// From an instruction's issue until another can use its result.
    pub fn latency(&self, op: Op) -> u32 {
        match op.format() {
            Format::Global | Format::Flat | Format::Scratch | Format::Buffer => self.timing.vector_memory,
            Format::Smem | Format::Ds => self.timing.near_memory,
            Format::Mfma => self.issue_slots(op),
            _ if let Some(pipeline) = &self.timing.pipeline => self.pipelined_latency(pipeline, op),
            _ if op.has(Flags::TRANSCENDENTAL | Flags::SLOW_CONVERSION) => self.timing.transcendental,
            _ => 1,
        }
    }

    /// The latency that `s_delay_alu` is planned with. A matrix product holds the vector unit until it is done, so it is
    /// like any other VALU instruction from then on.
    pub fn delay_latency(&self, op: Op) -> u32 {
        self.latency(if op.format() == Format::Mfma { Op::v_mov_b32 } else { op })
    }

    fn pipelined_latency(&self, pipeline: &Pipeline, op: Op) -> u32 {
        let info = op.info();
        let types = || info.defs.iter().chain(info.uses).map(|slot| slot.ty);
        let (is_transcendental, is_f64) = (op.has(Flags::TRANSCENDENTAL), types().any(|ty| ty == Type::F64));
        u32::from(match op {
            _ if info.format.is_salu() && types().any(Type::is_float) => pipeline.scalar_float,
            _ if info.format.is_salu() => pipeline.scalar,
            _ if op.is_pseudo() => 1,
            _ if let Some(matrix) = Matrix::of(op) => self.passes(matrix),
            _ if is_f64 && is_transcendental => pipeline.f64_transcendental,
            _ if is_f64 => pipeline.f64,
            _ if is_transcendental && info.defs[0].class == Class::Sgpr => pipeline.scalar_transcendental,
            _ if is_transcendental => return self.timing.transcendental,
            Op::v_mul_lo_u32 | Op::v_mul_hi_u32 | Op::v_mul_hi_i32 => pipeline.multiplication,
            Op::v_mad_u64_u32 | Op::v_mad_i64_i32 => pipeline.multiplication,
            Op::v_qsad_pk_u16_u8 | Op::v_mqsad_pk_u16_u8 | Op::v_mqsad_u32_u8 => pipeline.multiplication,
            _ if info.uses.iter().any(|slot| slot.ty == Type::Int64 && slot.class != Class::Mask) => pipeline.int64,
            _ => pipeline.vector,
        })
    }

    /// From an instruction's issue until its pipe takes another. Only the matrix pipe needs more than one slot.
    pub fn issue_slots(&self, op: Op) -> u32 {
        Matrix::of(op).map_or(1, |matrix| self.passes(matrix).into())
    }

    /// For how many issue slots a product holds the matrix pipe.
    pub fn passes(&self, matrix: Matrix) -> u8 {
        if let Some(Pipeline { matrix_passes: [halves, bytes, nibbles], .. }) = self.timing.pipeline {
            return match matrix.a.bits() {
                16 => halves,
                8 => bytes,
                _ => nibbles,
            };
        }
        // Only the products whose formats are chosen by modifiers hold 32 elements of both factors in a lane.
        let is_deepest = !matrix.is_sparse && matrix.size * matrix.depth == 32 * self.wave_size();
        match matrix.size {
            4 if matrix.a == Element::F64 => 4,
            _ if matrix.a == Element::F64 => self.timing.f64_matrix_passes,
            4 => 2,
            size if is_deepest && matrix.a.bits().max(matrix.b.bits()) == 8 => size as u8 / 2,
            size if matrix.is_xdl() && matrix.blocks == 1 && !self.supports(Features::CDNA2) => size as u8 / 4,
            size => size as u8 / 2,
        }
    }
}
