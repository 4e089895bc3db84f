//! Float arithmetic and conversions. The approximate instructions give correctly rounded results here.

use std::f64::consts::TAU;

use super::batch::{Kernel, each, holds};
use super::division;
use super::minifloat::Minifloat;
use super::number::{Float, round_to_bf16, widen_bf16};
use crate::target::{Arithmetic, Op};

type Half = Float<16>;
type Single = Float<32>;
type Double = Float<64>;

/// The operations that exist in several widths.
pub fn arithmetic<const BITS: u32>(operation: Arithmetic) -> Kernel {
    fn flushing_mad<const BITS: u32>(product: f64, addend: Float<BITS>) -> Float<BITS> {
        Float::round(Float::<BITS>::round(product).flushed().get() + addend.flushed().get()).flushed()
    }
    /// The f32 approximations flush denormals, whatever the mode.
    fn approximate<const BITS: u32>(a: Float<BITS>, function: fn(f64) -> f64) -> Float<BITS> {
        if BITS == 32 { Float::round(function(a.flushed().get())).flushed() } else { Float::round(function(a.get())) }
    }
    macro_rules! floats {
        (|$($name:ident),+| $body:expr) => { each!(|$($name: Float<BITS>),+| { let result: Float<BITS> = $body; result }) };
    }
    macro_rules! rounded {
        (|$($name:ident),+| $body:expr) => { floats!(|$($name),+| { $(let $name = $name.get();)+ Float::round($body) }) };
    }
    match operation {
        Arithmetic::Add => rounded!(|a, b| a + b),
        Arithmetic::Sub => rounded!(|a, b| a - b),
        Arithmetic::SubRev => rounded!(|a, b| b - a),
        Arithmetic::Mul => rounded!(|a, b| a * b),
        Arithmetic::MulLegacy => rounded!(|a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        Arithmetic::Fma => floats!(|a, b, c| a.mul_add(b, c)),
        Arithmetic::FmaLegacy => floats!(|a, b, c| if a.get() == 0.0 || b.get() == 0.0 { c } else { a.mul_add(b, c) }),
        Arithmetic::Mad if BITS == 32 => floats!(|a, b, c| flushing_mad(a.flushed().get() * b.flushed().get(), c)),
        Arithmetic::MadLegacy => floats!(|a, b, c| {
            let (a, b) = (a.flushed().get(), b.flushed().get());
            flushing_mad(if a == 0.0 || b == 0.0 { 0.0 } else { a * b }, c)
        }),
        Arithmetic::Mad => rounded!(|a, b, c| Float::<BITS>::round(a * b).get() + c),
        Arithmetic::Min => floats!(|a, b| a.min(b)),
        Arithmetic::Max => floats!(|a, b| a.max(b)),
        Arithmetic::Min3 => floats!(|a, b, c| a.min(b).min(c)),
        Arithmetic::Max3 => floats!(|a, b, c| a.max(b).max(c)),
        Arithmetic::Med3 => floats!(|a, b, c| median(a, b, c)),
        Arithmetic::MinMax => floats!(|a, b, c| a.min(b).max(c)),
        Arithmetic::MaxMin => floats!(|a, b, c| a.max(b).min(c)),
        Arithmetic::Minimum => floats!(|a, b| unless_nan([a, b], a.min(b))),
        Arithmetic::Maximum => floats!(|a, b| unless_nan([a, b], a.max(b))),
        Arithmetic::MinimumMaximum => floats!(|a, b, c| unless_nan([a, b, c], a.min(b).max(c))),
        Arithmetic::MaximumMinimum => floats!(|a, b, c| unless_nan([a, b, c], a.max(b).min(c))),
        Arithmetic::Minimum3 => floats!(|a, b, c| unless_nan([a, b, c], a.min(b).min(c))),
        Arithmetic::Maximum3 => floats!(|a, b, c| unless_nan([a, b, c], a.max(b).max(c))),
        Arithmetic::Trunc => rounded!(|a| a.trunc()),
        Arithmetic::Ceil => rounded!(|a| a.ceil()),
        Arithmetic::Floor => rounded!(|a| a.floor()),
        Arithmetic::RoundEven => rounded!(|a| a.round_ties_even()),
        Arithmetic::Fract => floats!(|a| fraction(a)),
        Arithmetic::Rcp => floats!(|a| approximate(a, |x| 1.0 / x)),
        Arithmetic::Rsq => floats!(|a| approximate(a, |x| 1.0 / x.sqrt())),
        Arithmetic::Sqrt => floats!(|a| approximate(a, f64::sqrt)),
        Arithmetic::Exp => floats!(|a| approximate(a, libm::exp2)),
        Arithmetic::Log => floats!(|a| approximate(a, libm::log2)),
        Arithmetic::Sin => rounded!(|a| if a == 0.0 { a } else { sine_of_turns(a - a.round()) }),
        Arithmetic::Cos => rounded!(|a| sine_of_turns(0.25 - (a - a.round()).abs())),
        Arithmetic::FrexpMant => rounded!(|a| libm::frexp(a).0),
        Arithmetic::FrexpExp if BITS == 16 => each!(|a: Float<BITS>| libm::frexp(a.get()).1 as i16),
        Arithmetic::FrexpExp => each!(|a: Float<BITS>| libm::frexp(a.get()).1),
        Arithmetic::Ldexp if BITS == 16 => each!(|a: Float<BITS>, power: i16| a.scaled(power.into())),
        Arithmetic::Ldexp => each!(|a: Float<BITS>, power: i32| a.scaled(power)),
        Arithmetic::DivScale => each!(|a: Float<BITS>, d: Float<BITS>, n: Float<BITS>| division::scale(a, d, n)),
        Arithmetic::DivFmas => {
            each!(|a: Float<BITS>, b: Float<BITS>, c: Float<BITS>, vcc: bool| division::fmas(a, b, c, vcc))
        }
        Arithmetic::DivFixup => floats!(|q, d, n| division::fixup(q, d, n)),
        Arithmetic::Class => each!(|a: Float<BITS>, classes: u32| classes >> class(a) & 1 != 0),
    }
}

pub fn comparison<const BITS: u32>() -> Kernel {
    each!(condition, |a: Float<BITS>, b: Float<BITS>| holds(condition, a.get(), b.get()))
}

/// Conversions, and the operations that exist in one width.
pub fn other(op: Op) -> Option<Kernel> {
    Some(match op {
        Op::v_cvt_f32_i32 => each!(|a: i32| Single::round(a.into())),
        Op::v_cvt_f32_u32 => each!(|a: u32| Single::round(a.into())),
        Op::v_cvt_f32_ubyte0 => each!(|a: u32| Single::round((a as u8).into())),
        Op::v_cvt_f32_ubyte1 => each!(|a: u32| Single::round(((a >> 8) as u8).into())),
        Op::v_cvt_f32_ubyte2 => each!(|a: u32| Single::round(((a >> 16) as u8).into())),
        Op::v_cvt_f32_ubyte3 => each!(|a: u32| Single::round((a >> 24).into())),
        Op::v_cvt_off_f32_i4 => each!(|a: i32| Single::round(f64::from(a << 28 >> 28) / 16.0)),
        Op::v_cvt_f64_i32 => each!(|a: i32| Double::round(a.into())),
        Op::v_cvt_f64_u32 => each!(|a: u32| Double::round(a.into())),
        Op::v_cvt_f16_i16 => each!(|a: i16| Half::round(a.into())),
        Op::v_cvt_f16_u16 => each!(|a: u16| Half::round(a.into())),
        Op::v_cvt_i32_f32 => each!(|a: Single| a.get() as i32),
        Op::v_cvt_u32_f32 => each!(|a: Single| a.get() as u32),
        Op::v_cvt_flr_i32_f32 => each!(|a: Single| a.get().floor() as i32),
        Op::v_cvt_rpi_i32_f32 => each!(|a: Single| (a.get() + 0.5).floor() as i32),
        Op::v_cvt_i32_f64 => each!(|a: Double| a.get() as i32),
        Op::v_cvt_u32_f64 => each!(|a: Double| a.get() as u32),
        Op::v_cvt_i16_f16 => each!(|a: Half| a.get() as i16),
        Op::v_cvt_u16_f16 => each!(|a: Half| a.get() as u16),
        Op::v_cvt_f16_f32 => each!(|a: Single| Half::round(a.get())),
        Op::v_cvt_f32_f16 => each!(|a: Half| Single::round(a.get())),
        Op::v_cvt_f32_f64 => each!(|a: Double| Single::round(a.get())),
        Op::v_cvt_f64_f32 => each!(|a: Single| Double::round(a.get())),
        Op::v_cvt_f32_bf16 => each!(|a: u32| a << 16),
        Op::v_cvt_pk_f16_f32 => each!(|a: Single, b: Single| pack(a, b, 16, |x| Half::round(x).0 as u32)),
        Op::v_cvt_pk_bf16_f32 => each!(|a: Single, b: Single| pack(a, b, 16, |x| round_to_bf16(x).into())),
        Op::v_dot2_f32_bf16 | Op::v_dot2c_f32_bf16 => each!(|a: u32, b: u32, c: Single| {
            Single::round(dot(a, b, 16, [widen_bf16; 2]) + c.flushed().get()).flushed()
        }),
        Op::v_dot2_bf16_bf16 => {
            each!(|a: u32, b: u32, c: u32| round_to_bf16(dot(a, b, 16, [widen_bf16; 2]) + widen_bf16(c)))
        }
        Op::v_dot2_f16_f16 => each!(|a: u32, b: u32, c: Half| Half::round(dot(a, b, 16, [widen_f16; 2]) + c.get())),
        Op::v_dot4_f32_fp8_fp8 => each!(|a: u32, b: u32, c: Single| dot_of_bytes(a, b, c, [widen_fp8, widen_fp8])),
        Op::v_dot4_f32_fp8_bf8 => each!(|a: u32, b: u32, c: Single| dot_of_bytes(a, b, c, [widen_fp8, widen_bf8])),
        Op::v_dot4_f32_bf8_fp8 => each!(|a: u32, b: u32, c: Single| dot_of_bytes(a, b, c, [widen_bf8, widen_fp8])),
        Op::v_dot4_f32_bf8_bf8 => each!(|a: u32, b: u32, c: Single| dot_of_bytes(a, b, c, [widen_bf8, widen_bf8])),
        Op::v_cvt_pk_i16_f32 => each!(|a: Single, b: Single| pack(a, b, 16, |x| (x as i16 as u16).into())),
        Op::v_cvt_pk_u16_f32 => each!(|a: Single, b: Single| pack(a, b, 16, |x| (x as u16).into())),
        Op::v_cvt_pkrtz_f16_f32 => each!(|a: Single, b: Single| pack(a, b, 16, half_towards_zero)),
        Op::v_cvt_pknorm_i16_f32 => each!(|a: Single, b: Single| pack(a, b, 16, signed_norm)),
        Op::v_cvt_pknorm_u16_f32 => each!(|a: Single, b: Single| pack(a, b, 16, unsigned_norm)),
        Op::v_cvt_pknorm_i16_f16 => each!(|a: Half, b: Half| pack(a, b, 16, signed_norm)),
        Op::v_cvt_pknorm_u16_f16 => each!(|a: Half, b: Half| pack(a, b, 16, unsigned_norm)),
        Op::v_cvt_norm_i16_f16 => each!(|a: Half| signed_norm(a.get())),
        Op::v_cvt_norm_u16_f16 => each!(|a: Half| unsigned_norm(a.get())),
        Op::v_cvt_pk_u8_f32 => each!(|a: Single, byte: u32, word: u32| {
            word & !(0xff << (byte % 4 * 8)) | u32::from(a.get().round_ties_even() as u8) << (byte % 4 * 8)
        }),
        Op::v_pack_b32_f16 => each!(|a: u32, b: u32| a & 0xffff | b << 16),
        Op::v_fma_mix_f32 => arithmetic::<32>(Arithmetic::Fma),
        Op::v_fma_mixlo_f16 | Op::v_fma_mixhi_f16 => {
            each!(|a: Single, b: Single, c: Single| Half::round(a.mul_add(b, c).get()))
        }
        Op::v_dot2_f32_f16 | Op::v_dot2c_f32_f16 => each!(|a: u32, b: u32, c: Single| {
            Single::round(dot(a, b, 16, [widen_f16; 2]) + c.flushed().get()).flushed()
        }),
        Op::v_trig_preop_f64 => each!(|a: Double, segment: u32| two_over_pi(a, segment)),
        _ => return None,
    })
}

/// The conversions from and to 8-bit floats.
pub fn float8(op: Op, format: Minifloat) -> Kernel {
    macro_rules! kernel {
        ($format:expr) => {
            match op {
                Op::v_cvt_f32_fp8 | Op::v_cvt_f32_bf8 => each!(|a: u32| Single::round($format.widen(a))),
                _ if op.widens_float8() => each!(|a: u32| widen_pair($format, a)),
                _ => each!(|a: Single, b: Single| pack(a, b, 8, |x| $format.narrow(x))),
            }
        };
    }
    match format {
        Minifloat::Fp8 => kernel!(Minifloat::Fp8),
        Minifloat::Bf8 => kernel!(Minifloat::Bf8),
        Minifloat::OcpFp8 => kernel!(Minifloat::OcpFp8),
        _ => kernel!(Minifloat::OcpBf8),
    }
}

/// Gives the value of the low bits of a word.
type Widen = fn(u32) -> f64;

fn widen_f16(bits: u32) -> f64 {
    Float::<16>((bits & 0xffff).into()).get()
}

/// Only GPUs with OCP's formats have dot products of them.
fn widen_fp8(bits: u32) -> f64 {
    Minifloat::OcpFp8.widen(bits)
}

fn widen_bf8(bits: u32) -> f64 {
    Minifloat::OcpBf8.widen(bits)
}

#[inline(always)]
fn dot(a: u32, b: u32, width: u32, [widen_a, widen_b]: [Widen; 2]) -> f64 {
    (0..u32::BITS / width).map(|index| widen_a(a >> (index * width)) * widen_b(b >> (index * width))).sum()
}

fn dot_of_bytes(a: u32, b: u32, addend: Single, formats: [Widen; 2]) -> Single {
    Single::round(dot(a, b, 8, formats) + addend.get())
}

fn unless_nan<const BITS: u32, const COUNT: usize>(sources: [Float<BITS>; COUNT], result: Float<BITS>) -> Float<BITS> {
    if sources.iter().any(|source| source.is_nan()) { Float::NAN } else { result }
}

fn median<const BITS: u32>(a: Float<BITS>, b: Float<BITS>, c: Float<BITS>) -> Float<BITS> {
    let largest = a.max(b).max(c).get();
    match () {
        _ if a.is_nan() || b.is_nan() || c.is_nan() => a.min(b).min(c),
        _ if largest == a.get() => b.max(c),
        _ if largest == b.get() => a.max(c),
        _ => a.max(b),
    }
}

/// Stays below 1 even where the subtraction rounds up to it.
fn fraction<const BITS: u32>(a: Float<BITS>) -> Float<BITS> {
    let result = Float::<BITS>::round(a.get() - a.get().floor());
    Float(result.0 - u64::from(result.get() == 1.0))
}

/// For up to half a turn either way. Folding first makes the zeros exact.
fn sine_of_turns(turns: f64) -> f64 {
    libm::sin(TAU * if turns.abs() > 0.25 { 0.5f64.copysign(turns) - turns } else { turns })
}

/// The bit that stands for the value in the mask of `v_cmp_class`.
fn class<const BITS: u32>(a: Float<BITS>) -> u32 {
    let rank = match a.magnitude() {
        _ if a.is_nan() => return (!a.is_signalling()).into(),
        0 => 0,
        _ if a.exponent() == 0 => 1,
        magnitude => 2 + u32::from(magnitude == Float::<BITS>::INFINITY),
    };
    if a.is_negative() { 5 - rank } else { 6 + rank }
}

fn signed_norm(value: f64) -> u32 {
    ((value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16).into()
}

fn unsigned_norm(value: f64) -> u32 {
    ((value * 65535.0).round_ties_even() as u16).into()
}

fn pack<const BITS: u32>(a: Float<BITS>, b: Float<BITS>, width: u32, convert: fn(f64) -> u32) -> u32 {
    convert(a.get()) | convert(b.get()) << width
}

fn widen_pair(format: Minifloat, bytes: u32) -> u64 {
    Single::round(format.widen(bytes)).0 | Single::round(format.widen(bytes >> 8)).0 << 32
}

fn half_towards_zero(value: f64) -> u32 {
    let nearest = Half::round(value);
    nearest.0 as u32 - u32::from(nearest.get().abs() > value.abs())
}

/// The first 1201 fraction bits of 2 / pi, which is what the hardware holds.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b0000,
];

fn two_over_pi(angle: Double, segment: u32) -> Double {
    let skipped = (segment % 32 * 53) as i32 + (angle.exponent() - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let window = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64);
    let boost = if angle.exponent() >= 1968 { 128 } else { 0 };
    Double::round((window >> (128 - 53)) as u64 as f64).scaled(boost - 53 - skipped)
}
