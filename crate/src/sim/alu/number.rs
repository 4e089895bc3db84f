//! The float formats.

use super::batch::{Input, Output, Results};

/// The bits of an IEEE float of this width. Arithmetic goes through f64, which rounds the narrower ones correctly.
#[derive(Clone, Copy)]
pub struct Float<const BITS: u32>(pub u64);

impl<const BITS: u32> Float<BITS> {
    pub const FRACTION: u32 = match BITS {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    pub const SIGN: u64 = 1 << (BITS - 1);
    pub const INFINITY: u64 = Self::SIGN - (1 << Self::FRACTION);
    pub const BIAS: i32 = (Self::INFINITY >> Self::FRACTION) as i32 / 2;
    const QUIET: u64 = 1 << (Self::FRACTION - 1);
    pub const NAN: Self = Self(Self::INFINITY | Self::QUIET);

    #[inline(always)]
    pub fn get(self) -> f64 {
        match BITS {
            16 => half::f16::from_bits(self.0 as u16).to_f64(),
            32 => f32::from_bits(self.0 as u32).into(),
            _ => f64::from_bits(self.0),
        }
    }

    /// To nearest, ties to even. Every NaN becomes the same one, so that results do not depend on the host.
    #[inline(always)]
    pub fn round(value: f64) -> Self {
        let bits = match BITS {
            16 => half::f16::from_f32(round_to_odd(value)).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        if value.is_nan() { Self::NAN } else { Self(bits) }
    }

    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        let (a, b, c) = (self.get(), factor.get(), addend.get());
        Self::round(match BITS {
            16 => a * b + c,
            32 => (a as f32).mul_add(b as f32, c as f32).into(),
            _ => a.mul_add(b, c),
        })
    }

    pub fn magnitude(self) -> u64 {
        self.0 & !Self::SIGN
    }

    pub fn is_negative(self) -> bool {
        self.0 & Self::SIGN != 0
    }

    pub fn is_nan(self) -> bool {
        self.magnitude() > Self::INFINITY
    }

    pub fn is_signalling(self) -> bool {
        self.is_nan() && self.0 & Self::QUIET == 0
    }

    /// The biased field.
    pub fn exponent(self) -> i32 {
        (self.magnitude() >> Self::FRACTION) as i32
    }

    /// A denormal becomes a zero of its sign.
    pub fn flushed(self) -> Self {
        if self.exponent() == 0 { Self(self.0 & Self::SIGN) } else { self }
    }

    pub fn quieted(self) -> Self {
        if self.is_nan() { Self(self.0 | Self::QUIET) } else { self }
    }

    pub fn scaled(self, power: i32) -> Self {
        Self::round(libm::scalbn(self.get(), power.clamp(-4000, 4000)))
    }

    pub fn min(self, other: Self) -> Self {
        self.pick(other, self.get() < other.get() || (self.get() == other.get() && self.is_negative()))
    }

    pub fn max(self, other: Self) -> Self {
        self.pick(other, self.get() > other.get() || (self.get() == other.get() && other.is_negative()))
    }

    /// A signalling NaN wins and a quiet one loses.
    fn pick(self, other: Self, is_better: bool) -> Self {
        match () {
            _ if self.is_signalling() || other.is_signalling() => Self::NAN,
            _ if !self.is_nan() && (is_better || other.is_nan()) => self,
            _ => other,
        }
    }
}

/// Narrows so that a second, coarser rounding gives what a single one would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    f32::from_bits((nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs())) | 1)
}

impl<const BITS: u32> Input for Float<BITS> {
    #[inline(always)]
    fn load(low: u32, high: u32) -> Self {
        Self(u64::load(low, high) & u64::MAX >> (64 - BITS))
    }
}

impl<const BITS: u32> Output for Float<BITS> {
    #[inline(always)]
    fn store(self, results: &mut Results, lane: usize) {
        if BITS == 64 { self.0.store(results, lane) } else { (self.0 as u32).store(results, lane) }
    }
}

pub fn widen_bf16(bits: u32) -> f64 {
    f32::from_bits(bits << 16).into()
}

pub fn round_to_bf16(value: f64) -> u16 {
    half::bf16::from_f32(round_to_odd(value)).to_bits()
}
