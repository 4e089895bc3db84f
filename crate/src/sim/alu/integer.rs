//! Vector integer arithmetic.

use super::batch::{Kernel, each, holds};
use crate::target::{Arithmetic, Meaning, Number, Op};

fn u24(word: u32) -> i64 {
    (word & 0xff_ffff).into()
}

fn i24(word: u32) -> i64 {
    ((word << 8) as i32 >> 8).into()
}

fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// A bit position, or -1 if the count ran off the end.
pub fn position(count: u32, width: u32) -> u32 {
    if count == width { u32::MAX } else { count }
}

pub fn add_with_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let (sum, first) = a.overflowing_add(b);
    let (sum, second) = sum.overflowing_add(carry.into());
    (sum, first | second)
}

pub fn sub_with_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    let (difference, carry) = add_with_carry(a, !b, !borrow);
    (difference, !carry)
}

fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

/// Sums a function of the corresponding fields of two words.
fn sum_fields(a: u32, b: u32, width: u32, are_signed: [bool; 2], term: fn(i64, i64) -> i64) -> i64 {
    let field = |word: u32, index: u32, is_signed: bool| {
        let top = word << (32 - width * (index + 1));
        if is_signed { i64::from(top as i32 >> (32 - width)) } else { i64::from(top >> (32 - width)) }
    };
    (0..32 / width).map(|index| term(field(a, index, are_signed[0]), field(b, index, are_signed[1]))).sum()
}

fn dot(a: u32, b: u32, width: u32, is_signed: bool) -> i64 {
    sum_fields(a, b, width, [is_signed; 2], |a, b| a * b)
}

/// `signs` has a bit for each source that is signed.
fn mixed_dot(a: u32, b: u32, width: u32, signs: u32) -> i64 {
    sum_fields(a, b, width, [signs & 1 != 0, signs & 2 != 0], |a, b| a * b)
}

fn distance(a: u32, b: u32, width: u32) -> i64 {
    sum_fields(a, b, width, [false; 2], |a, b| (a - b).abs())
}

#[inline(always)]
fn permute_bytes(bytes: u64, selectors: u32) -> u32 {
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => ((bytes >> (16 * (selector - 8) + 15) & 1) as u8).wrapping_neg(),
        12 => 0,
        _ => 0xff,
    }))
}

/// With `clamp`, the operations that take it saturate, and the others have no kernel.
pub fn kernel(op: Op, clamp: bool) -> Option<Kernel> {
    // The body is the exact result, which wraps or saturates to the type.
    macro_rules! exact {
        ($($condition:ident,)? |$($name:ident: $ty:ty),+| -> $result:ty $body:block) => {
            if clamp {
                each!($($condition,)? |$($name: $ty),+| {
                    i64::clamp($body, <$result>::MIN.into(), <$result>::MAX.into()) as $result
                })
            } else {
                each!($($condition,)? |$($name: $ty),+| $body as $result)
            }
        };
    }
    Some(match op {
        Op::v_add_u32 => exact!(|a: u32, b: u32| -> u32 { i64::from(a) + i64::from(b) }),
        Op::v_sub_u32 => exact!(|a: u32, b: u32| -> u32 { i64::from(a) - i64::from(b) }),
        Op::v_subrev_u32 => exact!(|a: u32, b: u32| -> u32 { i64::from(b) - i64::from(a) }),
        Op::v_add_i32 => exact!(|a: i32, b: i32| -> i32 { i64::from(a) + i64::from(b) }),
        Op::v_sub_i32 => exact!(|a: i32, b: i32| -> i32 { i64::from(a) - i64::from(b) }),
        Op::v_add_u16 => exact!(|a: u16, b: u16| -> u16 { i64::from(a) + i64::from(b) }),
        Op::v_sub_u16 => exact!(|a: u16, b: u16| -> u16 { i64::from(a) - i64::from(b) }),
        Op::v_subrev_u16 => exact!(|a: u16, b: u16| -> u16 { i64::from(b) - i64::from(a) }),
        Op::v_add_i16 => exact!(|a: i16, b: i16| -> i16 { i64::from(a) + i64::from(b) }),
        Op::v_sub_i16 => exact!(|a: i16, b: i16| -> i16 { i64::from(a) - i64::from(b) }),
        Op::v_mul_u32_u24 => exact!(|a: u32, b: u32| -> u32 { u24(a) * u24(b) }),
        Op::v_mul_i32_i24 => exact!(|a: u32, b: u32| -> i32 { i24(a) * i24(b) }),
        Op::v_mad_u32_u24 => exact!(|a: u32, b: u32, c: u32| -> u32 { u24(a) * u24(b) + i64::from(c) }),
        Op::v_mad_i32_i24 => exact!(|a: u32, b: u32, c: i32| -> i32 { i24(a) * i24(b) + i64::from(c) }),
        Op::v_mad_u16 | Op::v_mad_legacy_u16 => exact!(|a: u16, b: u16, c: u16| -> u16 { mad(a, b, c) }),
        Op::v_mad_i16 | Op::v_mad_legacy_i16 => exact!(|a: i16, b: i16, c: i16| -> i16 { mad(a, b, c) }),
        Op::v_mad_u32_u16 => exact!(|a: u16, b: u16, c: u32| -> u32 { mad(a, b, c) }),
        Op::v_mad_i32_i16 => exact!(|a: i16, b: i16, c: i32| -> i32 { mad(a, b, c) }),
        Op::v_dot2_u32_u16 => exact!(|a: u32, b: u32, c: u32| -> u32 { dot(a, b, 16, false) + i64::from(c) }),
        Op::v_dot4_u32_u8 => exact!(|a: u32, b: u32, c: u32| -> u32 { dot(a, b, 8, false) + i64::from(c) }),
        Op::v_dot8_u32_u4 => exact!(|a: u32, b: u32, c: u32| -> u32 { dot(a, b, 4, false) + i64::from(c) }),
        Op::v_dot2_i32_i16 | Op::v_dot2c_i32_i16 => {
            exact!(|a: u32, b: u32, c: i32| -> i32 { dot(a, b, 16, true) + i64::from(c) })
        }
        Op::v_dot4_i32_i8 | Op::v_dot4c_i32_i8 => {
            exact!(|a: u32, b: u32, c: i32| -> i32 { dot(a, b, 8, true) + i64::from(c) })
        }
        Op::v_dot8_i32_i4 | Op::v_dot8c_i32_i4 => {
            exact!(|a: u32, b: u32, c: i32| -> i32 { dot(a, b, 4, true) + i64::from(c) })
        }
        Op::v_dot4_i32_iu8 => {
            exact!(signs, |a: u32, b: u32, c: i32| -> i32 { mixed_dot(a, b, 8, signs) + i64::from(c) })
        }
        Op::v_dot8_i32_iu4 => {
            exact!(signs, |a: u32, b: u32, c: i32| -> i32 { mixed_dot(a, b, 4, signs) + i64::from(c) })
        }
        Op::v_sad_u8 => exact!(|a: u32, b: u32, c: u32| -> u32 { distance(a, b, 8) + i64::from(c) }),
        Op::v_sad_hi_u8 => exact!(|a: u32, b: u32, c: u32| -> u32 { (distance(a, b, 8) << 16) + i64::from(c) }),
        Op::v_sad_u16 => exact!(|a: u32, b: u32, c: u32| -> u32 { distance(a, b, 16) + i64::from(c) }),
        Op::v_sad_u32 => exact!(|a: u32, b: u32, c: u32| -> u32 { distance(a, b, 32) + i64::from(c) }),
        Op::v_msad_u8 => exact!(|a: u32, b: u32, c: u32| -> u32 {
            sum_fields(a, b, 8, [false; 2], |a, b| if b == 0 { 0 } else { (a - b).abs() }) + i64::from(c)
        }),
        Op::v_bitop3_b32 | Op::v_bitop3_b16 => each!(table, |a: u32, b: u32, c: u32| by_truth_table(table, [a, b, c])),
        Op::v_prng_b32 => each!(|a: u32| next_random(a)),
        Op::v_ashr_pk_i8_i32 => each!(|a: i32, b: i32, count: u32| shift_and_pack([a, b], count, -128, 127)),
        Op::v_ashr_pk_u8_i32 => each!(|a: i32, b: i32, count: u32| shift_and_pack([a, b], count, 0, 255)),
        Op::v_add_co_u32 if clamp => each!(|a: u32, b: u32| (a.saturating_add(b), a > !b)),
        Op::v_sub_co_u32 if clamp => each!(|a: u32, b: u32| (a.saturating_sub(b), a < b)),
        _ if clamp => return None,
        _ => return wrapping(op).or_else(|| bitwise(op)),
    })
}

fn mad<Factor: Into<i64>>(a: Factor, b: Factor, c: impl Into<i64>) -> i64 {
    a.into() * b.into() + c.into()
}

fn wrapping(op: Op) -> Option<Kernel> {
    Some(match op {
        Op::v_add_co_u32 => each!(|a: u32, b: u32| (a.wrapping_add(b), a > !b)),
        Op::v_sub_co_u32 => each!(|a: u32, b: u32| (a.wrapping_sub(b), a < b)),
        Op::v_subrev_co_u32 => each!(|a: u32, b: u32| (b.wrapping_sub(a), b < a)),
        Op::v_addc_co_u32 => each!(|a: u32, b: u32, carry: bool| add_with_carry(a, b, carry)),
        Op::v_subb_co_u32 => each!(|a: u32, b: u32, borrow: bool| sub_with_borrow(a, b, borrow)),
        Op::v_subbrev_co_u32 => each!(|a: u32, b: u32, borrow: bool| sub_with_borrow(b, a, borrow)),
        Op::v_add3_u32 => each!(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        Op::v_xad_u32 => each!(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        Op::v_lshl_add_u32 => each!(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        Op::v_add_lshl_u32 => each!(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),
        Op::v_lshl_add_u64 => each!(|a: u64, b: u32, c: u64| (a << if b % 8 > 4 { 0 } else { b % 8 }).wrapping_add(c)),
        Op::v_mul_lo_u16 => each!(|a: u16, b: u16| a.wrapping_mul(b)),
        Op::v_mul_lo_u32 => each!(|a: u32, b: u32| a.wrapping_mul(b)),
        Op::v_mul_hi_u32 => each!(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        Op::v_mul_hi_i32 => each!(|a: i32, b: i32| (mad(a, b, 0) >> 32) as u32),
        Op::v_mul_hi_u32_u24 => each!(|a: u32, b: u32| ((u24(a) * u24(b)) >> 32) as u32),
        Op::v_mul_hi_i32_i24 => each!(|a: u32, b: u32| ((i24(a) * i24(b)) >> 32) as u32),
        Op::v_mad_u64_u32 => each!(|a: u32, b: u32, c: u64| (u64::from(a) * u64::from(b)).overflowing_add(c)),
        Op::v_mad_i64_i32 => each!(|a: i32, b: i32, c: i64| {
            let sum = i128::from(mad(a, b, 0)) + i128::from(c);
            (sum as i64, sum < 0)
        }),
        Op::v_lerp_u8 => {
            each!(|a: u32, b: u32, c: u32| (a & b) + ((a ^ b) >> 1 & 0x7f7f_7f7f) + ((a ^ b) & c & 0x0101_0101))
        }
        Op::v_cvt_i32_i16 => each!(|a: i16| i32::from(a)),
        Op::v_cvt_u32_u16 => each!(|a: u16| u32::from(a)),
        Op::v_cvt_pk_u16_u32 => each!(|a: u32, b: u32| a.min(0xffff) | b.min(0xffff) << 16),
        Op::v_cvt_pk_i16_i32 => {
            each!(|a: i32, b: i32| a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16)
        }
        Op::v_sat_pk_u8_i16 => each!(|a: i32| (a << 16 >> 16).clamp(0, 255) | (a >> 16).clamp(0, 255) << 8),
        _ => return None,
    })
}

fn bitwise(op: Op) -> Option<Kernel> {
    Some(match op {
        // The GPUs that have logic on 16 bits put just so many of its result in place.
        Op::v_mov_b32
        | Op::v_mov_b16
        | Op::v_accvgpr_read_b32
        | Op::v_accvgpr_write_b32
        | Op::v_accvgpr_mov_b32
        | Op::v_movreld_b32
        | Op::v_movrels_b32
        | Op::v_movrelsd_b32
        | Op::v_movrelsd_2_b32 => each!(|a: u32| a),
        Op::v_mov_b64 => each!(|a: u64| a),
        Op::v_cndmask_b32 | Op::v_cndmask_b16 => each!(|a: u32, b: u32, mask: bool| if mask { b } else { a }),
        Op::v_not_b32 | Op::v_not_b16 => each!(|a: u32| !a),
        Op::v_and_b32 | Op::v_and_b16 => each!(|a: u32, b: u32| a & b),
        Op::v_or_b32 | Op::v_or_b16 => each!(|a: u32, b: u32| a | b),
        Op::v_xor_b32 | Op::v_xor_b16 => each!(|a: u32, b: u32| a ^ b),
        Op::v_xnor_b32 => each!(|a: u32, b: u32| !(a ^ b)),
        Op::v_xor3_b32 => each!(|a: u32, b: u32, c: u32| a ^ b ^ c),
        Op::v_or3_b32 => each!(|a: u32, b: u32, c: u32| a | b | c),
        Op::v_and_or_b32 => each!(|a: u32, b: u32, c: u32| a & b | c),
        Op::v_lshl_or_b32 => each!(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        Op::v_bfi_b32 => each!(|a: u32, b: u32, c: u32| a & b | !a & c),
        Op::v_lshlrev_b16 => each!(|shift: u32, a: u16| a.wrapping_shl(shift)),
        Op::v_lshrrev_b16 => each!(|shift: u32, a: u16| a.wrapping_shr(shift)),
        Op::v_ashrrev_i16 => each!(|shift: u32, a: i16| a.wrapping_shr(shift)),
        Op::v_lshlrev_b32 => each!(|shift: u32, a: u32| a.wrapping_shl(shift)),
        Op::v_lshrrev_b32 => each!(|shift: u32, a: u32| a.wrapping_shr(shift)),
        Op::v_ashrrev_i32 => each!(|shift: u32, a: i32| a.wrapping_shr(shift)),
        Op::v_lshlrev_b64 => each!(|shift: u32, a: u64| a.wrapping_shl(shift)),
        Op::v_lshrrev_b64 => each!(|shift: u32, a: u64| a.wrapping_shr(shift)),
        Op::v_ashrrev_i64 => each!(|shift: u32, a: i64| a.wrapping_shr(shift)),
        Op::v_alignbit_b32 => each!(|a: u32, b: u32, shift: u32| b.wrapping_shr(shift) | (a << 1).wrapping_shl(!shift)),
        Op::v_alignbyte_b32 => each!(|a: u32, b: u32, shift: u32| (join(a, b) >> (shift % 4 * 8)) as u32),
        Op::v_perm_b32 => each!(|a: u32, b: u32, selectors: u32| permute_bytes(join(a, b), selectors)),
        Op::v_bfm_b32 => each!(|width: u32, offset: u32| (1u32.wrapping_shl(width) - 1).wrapping_shl(offset)),
        Op::v_bfe_u32 => {
            each!(|a: u32, offset: u32, width: u32| a.wrapping_shr(offset) & (1u32.wrapping_shl(width) - 1))
        }
        Op::v_bfe_i32 => each!(|a: i32, offset: u32, width: u32| {
            a.wrapping_shr(offset).unbounded_shl(32 - width % 32).unbounded_shr(32 - width % 32)
        }),
        Op::v_bfrev_b32 => each!(|a: u32| a.reverse_bits()),
        Op::v_bcnt_u32_b32 => each!(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        Op::v_ffbh_u32 => each!(|a: u32| position(a.leading_zeros(), 32)),
        Op::v_ffbh_i32 => each!(|a: i32| position((a ^ a >> 31).leading_zeros(), 32)),
        Op::v_ffbl_b32 => each!(|a: u32| position(a.trailing_zeros(), 32)),
        Op::v_mbcnt_lo_u32_b32 => {
            each!(|mask: u32, b: u32, lane: u32| (mask & !u32::MAX.unbounded_shl(lane)).count_ones().wrapping_add(b))
        }
        Op::v_mbcnt_hi_u32_b32 => each!(|mask: u32, b: u32, lane: u32| (mask & !(u32::MAX << lane.saturating_sub(32)))
            .count_ones()
            .wrapping_add(b)),
        _ => return None,
    })
}

/// Comparisons, minima and maxima, which exist for each integer type.
pub fn ordering(meaning: Meaning, number: Number) -> Option<Kernel> {
    macro_rules! for_type {
        ($ty:ty) => {
            match meaning {
                Meaning::Comparison(..) => each!(condition, |a: $ty, b: $ty| holds(condition, a, b)),
                _ if <$ty>::BITS == 64 => return None,
                Meaning::Arithmetic(Arithmetic::Min, _) => each!(|a: $ty, b: $ty| a.min(b)),
                Meaning::Arithmetic(Arithmetic::Max, _) => each!(|a: $ty, b: $ty| a.max(b)),
                Meaning::Arithmetic(Arithmetic::Min3, _) => each!(|a: $ty, b: $ty, c: $ty| a.min(b).min(c)),
                Meaning::Arithmetic(Arithmetic::Max3, _) => each!(|a: $ty, b: $ty, c: $ty| a.max(b).max(c)),
                Meaning::Arithmetic(Arithmetic::MinMax, _) => each!(|a: $ty, b: $ty, c: $ty| a.min(b).max(c)),
                Meaning::Arithmetic(Arithmetic::MaxMin, _) => each!(|a: $ty, b: $ty, c: $ty| a.max(b).min(c)),
                Meaning::Arithmetic(Arithmetic::Med3, _) => each!(|a: $ty, b: $ty, c: $ty| median(a, b, c)),
                _ => return None,
            }
        };
    }
    Some(match number {
        Number::I16 => for_type!(i16),
        Number::U16 => for_type!(u16),
        Number::I32 => for_type!(i32),
        Number::U32 => for_type!(u32),
        Number::I64 => for_type!(i64),
        Number::U64 => for_type!(u64),
        _ => return None,
    })
}

fn by_truth_table(table: u32, [a, b, c]: [u32; 3]) -> u32 {
    let matches = |row: u32, bit: u32, word: u32| if row >> bit & 1 != 0 { word } else { !word };
    let rows = (0..8).filter(|row| table >> row & 1 != 0);
    rows.fold(0, |result, row| result | matches(row, 2, a) & matches(row, 1, b) & matches(row, 0, c))
}

/// One step of the shift register behind `v_prng_b32` and stochastic rounding.
pub fn next_random(state: u32) -> u32 {
    state << 1 ^ if state >> 31 != 0 { 197 } else { 0 }
}

fn shift_and_pack(values: [i32; 2], count: u32, least: i32, most: i32) -> u16 {
    u16::from_le_bytes(values.map(|value| value.wrapping_shr(count).clamp(least, most) as u8))
}
