//! The modes that round up, down or towards zero. Like saturation, they mend the results of the ordinary arithmetic.
//!
//! Each operation here is a sum of two exact terms. The sign of that sum less the nearest result says on which side
//! the exact result lies, and so whether the mode wants the neighbour.

use std::cmp::Ordering;

use super::Mode;
use super::batch::{Batch, Input, Output, Results};
use super::number::Float;
use crate::target::{Arithmetic, Meaning, Op, Type};

const TO_NEAREST: u32 = 0;
const UP: u32 = 1;
const DOWN: u32 = 2;

/// `significand * 2^exponent`.
#[derive(Clone, Copy)]
struct Exact {
    significand: i128,
    exponent: i32,
}

impl Exact {
    fn of(number: f64) -> Self {
        let (fraction, exponent) = libm::frexp(number);
        let digits = f64::MANTISSA_DIGITS as i32;
        Self { significand: libm::scalbn(fraction, digits) as i128, exponent: exponent - digits }
    }

    fn times(self, other: Self) -> Self {
        Self { significand: self.significand * other.significand, exponent: self.exponent + other.exponent }
    }
}

/// From the smallest term up, keeping of what is shifted out only whether there was any.
fn sign_of_sum(mut terms: [Exact; 3]) -> Ordering {
    terms.sort_by_key(|term| term.exponent);
    let (mut sum, mut has_fraction) = (terms[0].significand, false);
    for [smaller, term] in terms.array_windows() {
        let shift = (term.exponent - smaller.exponent).min(i128::BITS as i32 - 2);
        has_fraction |= sum & ((1 << shift) - 1) != 0;
        sum = (sum >> shift) + term.significand;
    }
    sum.cmp(&0).then(has_fraction.cmp(&false))
}

/// `a * b * 2^power + c`.
struct Formula {
    a: f64,
    b: f64,
    power: i32,
    c: Option<f64>,
}

fn formula(op: Op, [a, b, c]: [f64; 3]) -> Option<Formula> {
    let sum = |a, b, c| Formula { a, b, power: 0, c };
    Some(match (op.info().meaning, op) {
        (Meaning::Arithmetic(Arithmetic::Add, _), _) => sum(a, 1.0, Some(b)),
        (Meaning::Arithmetic(Arithmetic::Sub, _), _) => sum(a, 1.0, Some(-b)),
        (Meaning::Arithmetic(Arithmetic::SubRev, _), _) => sum(b, 1.0, Some(-a)),
        (Meaning::Arithmetic(Arithmetic::Mul, _), _) => sum(a, b, None),
        (Meaning::Arithmetic(Arithmetic::Fma, _), _) | (_, Op::v_fma_mix_f32) => sum(a, b, Some(c)),
        (Meaning::Arithmetic(Arithmetic::Ldexp, _), _) => {
            Formula { power: b.clamp(-4e3, 4e3) as i32, ..sum(a, 1.0, None) }
        }
        (_, Op::v_cvt_f32_f64 | Op::v_cvt_f16_f32 | Op::v_cvt_f32_i32 | Op::v_cvt_f32_u32) => sum(a, 1.0, None),
        _ => return None,
    })
}

/// Whether it rounds as the mode says, in a way that is not modelled. The approximations keep their own rounding.
pub fn is_unmodelled(op: Op) -> bool {
    use Arithmetic::*;
    matches!(op.info().meaning, Meaning::Arithmetic(MulLegacy | FmaLegacy | Mad | MadLegacy | DivFmas, _))
        || matches!(op, Op::v_cvt_f16_i16 | Op::v_cvt_f16_u16 | Op::v_fma_mixlo_f16 | Op::v_fma_mixhi_f16)
}

/// `op` is the operation on one element, and `batch` has its sources with their modifiers applied.
pub fn direct(mode: Mode, op: Op, batch: &Batch, results: &mut Results) {
    match op.info().defs[0].ty {
        Type::F16 => mend::<16>(mode.0 >> 2 & 3, op, batch, results),
        Type::F32 => mend::<32>(mode.0 & 3, op, batch, results),
        Type::F64 => mend::<64>(mode.0 >> 2 & 3, op, batch, results),
        _ => {}
    }
}

fn source(op: Op, batch: &Batch, index: usize, lane: usize) -> f64 {
    let (low, high) = (batch.sources[index].low[lane], batch.sources[index].high[lane]);
    match op.info().uses.get(index).map(|slot| slot.ty) {
        Some(Type::F16) => Float::<16>::load(low, high).get(),
        Some(Type::F32) => Float::<32>::load(low, high).get(),
        Some(Type::F64) => Float::<64>::load(low, high).get(),
        Some(Type::Int16) => (low as i16).into(),
        _ if op == Op::v_cvt_f32_u32 => low.into(),
        _ => (low as i32).into(),
    }
}

fn mend<const BITS: u32>(direction: u32, op: Op, batch: &Batch, results: &mut Results) {
    if direction == TO_NEAREST {
        return;
    }
    for lane in 0..batch.count {
        let Some(Formula { a, b, power, c }) = formula(op, [0, 1, 2].map(|index| source(op, batch, index, lane)))
        else {
            return;
        };
        if !(a.is_finite() && b.is_finite() && c.is_none_or(f64::is_finite)) {
            continue;
        }
        let nearest = Float::<BITS>::load(results.low[lane], results.high[lane]);
        let outwards = if nearest.is_negative() { Ordering::Less } else { Ordering::Greater };
        let error = if nearest.get().is_infinite() {
            outwards.reverse()
        } else {
            let product = Exact::of(a).times(Exact::of(b)).times(Exact { significand: 1, exponent: power });
            sign_of_sum([product, Exact::of(c.unwrap_or(0.0)), Exact::of(-nearest.get())])
        };
        let rounds_outwards = direction == if nearest.is_negative() { DOWN } else { UP };
        // Terms that cancel give -0 when rounding down.
        let cancels = nearest.0 == 0 && c.is_some_and(|c| c.is_sign_negative() != (a * b).is_sign_negative());
        let bits = match error {
            Ordering::Equal if cancels && direction == DOWN => Float::<BITS>::SIGN,
            Ordering::Equal => nearest.0,
            _ if error == outwards => nearest.0 + u64::from(rounds_outwards),
            _ => nearest.0 - u64::from(!rounds_outwards),
        };
        Float::<BITS>(bits).store(results, lane);
    }
}
