//! The figures of a profile, which add up over instructions.

use serde::Deserialize;

use crate::report::outputs;
use crate::sim::recorder::{Record, Traffic};
use crate::target::{Arithmetic, Flags, Matrix, Meaning, Number, Op, Target};

macro_rules! counts {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        outputs! {
            /// All are exact, but for `stallCycles`, which comes from the timing model.
            #[derive(Copy, Default, Deserialize)]
            pub struct Counts {
                $($(#[$doc])* pub $field: u64,)*
            }
        }

        impl<'a> std::iter::Sum<&'a Counts> for Counts {
            fn sum<I: Iterator<Item = &'a Counts>>(all: I) -> Self {
                all.fold(Self::default(), |sum, each| Self { $($field: sum.$field + each.$field,)* })
            }
        }
    };
}

counts! {
    /// By waves.
    executed,
    /// The bits of exec, summed over the executions.
    active_lanes,
    /// The lanes that sat out a vector instruction.
    idle_lanes,
    /// The issue slots beyond one for each execution.
    stall_cycles,
    /// The extra cycles of LDS.
    bank_conflicts,
    /// The distinct lines of each execution of a vector access to global memory.
    cache_lines,
    /// As many as the same bytes would fill.
    fewest_cache_lines,
    global_bytes_read,
    global_bytes_written,
    lds_bytes,
    scratch_bytes,
    /// The active lanes of vector arithmetic.
    vector_operations,
    /// Additions and multiplications of floats outside the matrix unit. A multiply-add is two.
    float_operations,
    /// Likewise in the matrix unit, of any type.
    matrix_operations,
    /// The issue slots for which the matrix unit was held.
    matrix_cycles,
}

impl Counts {
    pub(super) fn of(record: &Record, target: &Target) -> Self {
        let (op, executed, active_lanes) = (record.inst.op, record.executed, record.active_lanes);
        let (matrix, format) = (Matrix::of(op), op.format());
        let is_vector = matrix.is_none() && op.reads_exec() && !format.is_salu();
        let parts = record.inst.modifiers.pair.as_ref().map_or(std::slice::from_ref(&op), |pair| pair);
        let no_traffic = Traffic::default();
        let traffic = record.traffic.as_deref().unwrap_or(&no_traffic);
        Self {
            executed,
            active_lanes,
            idle_lanes: if is_vector { executed * target.wave_size() as u64 - active_lanes } else { 0 },
            stall_cycles: record.stall_cycles,
            bank_conflicts: traffic.bank_conflicts,
            cache_lines: traffic.cache_lines,
            fewest_cache_lines: traffic.fewest_cache_lines,
            global_bytes_read: traffic.global_bytes_read,
            global_bytes_written: traffic.global_bytes_written,
            lds_bytes: traffic.lds_bytes,
            scratch_bytes: traffic.scratch_bytes,
            vector_operations: if is_vector && format.is_valu() { active_lanes * parts.len() as u64 } else { 0 },
            float_operations: if is_vector { active_lanes } else { executed }
                * parts.iter().copied().map(float_operations).sum::<u64>(),
            matrix_operations: executed * matrix.map_or(0, |m| 2 * m.size * m.size * m.depth * m.blocks) as u64,
            matrix_cycles: executed * matrix.map_or(0, |_| target.issue_slots(op).into()),
        }
    }

    /// In issue slots, by the timing model.
    pub fn cycles(&self) -> u64 {
        self.executed + self.stall_cycles
    }
}

/// In one lane.
fn float_operations(op: Op) -> u64 {
    use Arithmetic::{Add, Fma, FmaLegacy, Mad, Mul, MulLegacy, Sub, SubRev};
    match op.info().meaning {
        Meaning::Arithmetic(operation, Number::F16 | Number::F32 | Number::F64) => match operation {
            Add | Sub | SubRev | Mul | MulLegacy => 1,
            Fma | FmaLegacy | Mad => 2,
            _ => 0,
        },
        Meaning::Packed(half) => 2 * float_operations(half),
        _ if op.is_mix() => 2,
        _ if op.has(Flags::DOT) && op.info().defs.first().is_some_and(|result| result.ty.is_float()) => {
            if op.info().uses[0].ty.is_packed() { 4 } else { 8 }
        }
        _ => 0,
    }
}
