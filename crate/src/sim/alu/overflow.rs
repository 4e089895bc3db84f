//! The mode in which results saturate, `FP16_OVFL`. Each function mends the results of the ordinary arithmetic.

use super::batch::{Batch, Input, Results};
use super::minifloat::{Minifloat, Tie};
use super::number::Float;
use crate::target::{Arithmetic, Meaning, Op, Type};

type Half = Float<16>;

/// `op` is the operation on one element, and `batch` has its sources with their modifiers applied.
pub fn saturate(op: Op, float8: Option<Minifloat>, batch: &Batch, results: &mut Results) {
    if let Some(format) = float8.filter(|_| !op.widens_float8()) {
        saturate_bytes(format, batch, results);
    } else if op == Op::v_cvt_pk_f16_f32 {
        saturate_pair(batch, results);
    } else if op.info().defs[0].ty == Type::F16 {
        saturate_halves(op, batch, results);
    }
}

/// An f16 that overflowed becomes the largest finite one. An infinity that is the exact result stays.
fn saturate_halves(op: Op, batch: &Batch, results: &mut Results) {
    for (lane, word) in results.low.iter_mut().enumerate().take(batch.count) {
        if Half::load(*word, 0).magnitude() == Half::INFINITY && !is_exactly_infinite(op, batch, lane) {
            *word -= 1;
        }
    }
}

fn is_exactly_infinite(op: Op, batch: &Batch, lane: usize) -> bool {
    let source = |index: usize| {
        let word = batch.sources[index].low[lane];
        match op.info().uses.get(index).map(|slot| slot.ty) {
            Some(Type::F16) => Half::load(word, 0).get(),
            Some(Type::F32) => Float::<32>::load(word, 0).get(),
            _ => 0.0,
        }
    };
    match op.info().meaning {
        Meaning::Arithmetic(Arithmetic::Rcp | Arithmetic::Rsq | Arithmetic::Log, _) => {
            source(0) == 0.0 || source(0).is_infinite()
        }
        // The sources are a quotient, which may have overflowed, its denominator and its numerator.
        Meaning::Arithmetic(Arithmetic::DivFixup, _) => source(1) == 0.0 || source(2).is_infinite(),
        _ => (0..3).any(|index| source(index).is_infinite()),
    }
}

/// An 8-bit float is NaN only if its source was. Infinities saturate too.
fn saturate_bytes(format: Minifloat, batch: &Batch, results: &mut Results) {
    for (lane, word) in results.low.iter_mut().enumerate().take(batch.count) {
        let source = |index: usize| Float::<32>::load(batch.sources[index].low[lane], 0).get();
        let [low, high] = [0, 1].map(|index| format.narrow_by(source(index), Tie::NearestEven, true));
        *word = low | high << 8;
    }
}

fn saturate_pair(batch: &Batch, results: &mut Results) {
    for (lane, word) in results.low.iter_mut().enumerate().take(batch.count) {
        for (source, shift) in batch.sources.iter().zip([0, 16]) {
            let is_infinite = Half::load(*word >> shift, 0).magnitude() == Half::INFINITY;
            *word -= u32::from(is_infinite && Float::<32>::load(source.low[lane], 0).get().is_finite()) << shift;
        }
    }
}

/// An f32 result of a matrix instruction is always finite: a NaN becomes 0.
pub fn saturate_sum(bits: u64) -> u64 {
    let sum = Float::<32>(bits);
    if sum.is_nan() { 0 } else { bits - u64::from(sum.magnitude() == Float::<32>::INFINITY) }
}
