//! What each arithmetic instruction computes, for a whole wave or for one lane.

mod batch;
mod cube;
mod division;
mod float;
mod integer;
mod minifloat;
mod number;
mod operation;
mod overflow;
mod rounding;
mod scalar;

pub(super) use batch::{Batch, Lanes, MAX_LANES, Results, Source, ZEROS};
pub(super) use integer::next_random;
pub(super) use minifloat::{Minifloat, Tie};
pub(super) use number::{Float, round_to_bf16, widen_bf16};
pub(super) use operation::{Operation, Workspace};
pub(super) use overflow::saturate_sum;
pub use scalar::scalar;

use crate::target::{Arg, Features, Instruction, Modifiers, Op, SourceModifiers, Target};

/// The hardware's MODE register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mode(pub u32);

impl Mode {
    /// Round to nearest, keep all denormals, clamp NaN to 0, and follow IEEE.
    pub const DEFAULT: Mode = Mode(0x3f0);

    pub const IEEE: u32 = 0x200;
    /// Clamping NaN to 0, IEEE and the traps.
    const DROPPED_BY_RDNA4: u32 = 0x1f_f300;

    /// The bits that the GPU's register does not have. They stay as they start.
    pub fn fixed_bits(target: &Target) -> u32 {
        if target.supports(Features::IEEE_MODE) { 0 } else { Self::DROPPED_BY_RDNA4 }
    }

    /// The mode after some bits were written.
    pub fn with(self, bits: u32, mask: u32) -> Mode {
        Mode(self.0 & !mask | bits & mask)
    }

    pub fn rounds_to_nearest(self) -> bool {
        self.0 & 15 == 0
    }

    pub fn traps_on_exceptions(self) -> bool {
        self.0 >> 12 & 0x1ff != 0
    }

    /// Whether vector instructions are skipped, or indexed other than through `s_set_gpr_idx_on`.
    pub fn redirects_vector_code(self) -> bool {
        self.0 >> 27 & 3 != 0
    }

    /// Whether an f16 or an 8-bit float that overflows becomes the largest finite one.
    pub fn saturates(self) -> bool {
        self.0 & 1 << 23 != 0
    }

    /// Whether the mode leaves sources and results as they are.
    fn is_plain(self) -> bool {
        self.0 & 0xff == 0xf0 && !self.saturates()
    }

    fn flushes_sources(self, bits: u32) -> bool {
        self.0 & if bits == 32 { 0x10 } else { 0x40 } == 0
    }

    fn flushes_results(self, bits: u32) -> bool {
        self.0 & if bits == 32 { 0x20 } else { 0x80 } == 0
    }

    fn clamps_nan(self) -> bool {
        self.0 & 0x100 != 0
    }

    fn is_ieee(self) -> bool {
        self.0 & Self::IEEE != 0
    }
}

/// One lane of a VALU instruction, in the default float mode: its result, and its bit of the mask that it writes.
/// `sources` and `source_modifiers` follow the opcode table's sources; a mask source is 0 or 1. DPP is left to the caller,
/// and the part of a register that a result keeps is 0. An opcode that does not work lane by lane gives zeros.
pub fn vector(
    op: Op,
    modifiers: &Modifiers,
    source_modifiers: impl AsRef<[SourceModifiers]>,
    sources: [u64; 3],
    lane: usize,
) -> (u64, bool) {
    let results = op.info().defs.iter().map(|_| SourceModifiers::empty());
    let operands = results.chain(source_modifiers.as_ref().iter().copied()).map(|applied| (Arg::Off, applied));
    let Some(operation) = Operation::new(&Instruction::new(op, operands, *modifiers), Target::DEFAULT) else {
        return (0, false);
    };
    let mut words = [[ZEROS; 2]; 3];
    for (index, [low, high]) in words.iter_mut().enumerate() {
        let bits = if index == 2 && operation.reads_lane_id() { lane as u64 } else { sources[index] };
        (low[0], high[0]) = (bits as u32, (bits >> 32) as u32);
    }
    let [a, b, c] = words.each_ref().map(|[low, high]| Source { low, high });
    let mut results = Results::EMPTY;
    operation.run(
        Mode::DEFAULT,
        [a, b, c, Source { low: &ZEROS, high: &ZEROS }],
        1,
        &mut Workspace::EMPTY.clone(),
        &mut results,
    );
    operation.place(&mut results.low, &ZEROS);
    (u64::from(results.low[0]) | u64::from(results.high[0]) << 32, results.flag[0] != 0)
}
