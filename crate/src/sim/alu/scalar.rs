//! Scalar arithmetic.

use super::batch::holds;
use super::integer::{add_with_carry, position, sub_with_borrow};
use crate::target::{Meaning, Number, Op};

/// An SALU instruction's result and, if it writes it, the new scc. `a` and `b` are its sources as the opcode table lists
/// them, tied ones included. For the `saveexec` family, `b` is exec and the result is the new exec.
/// An opcode that is not arithmetic gives `a`.
pub fn scalar(op: Op, a: u64, b: u64, scc: bool) -> (u64, Option<bool>) {
    let (x, y) = (a as u32, b as u32);
    let (signed_x, signed_y) = (x as i32, y as i32);
    let plain = |result: u32| (result.into(), None);
    let flagged = |(result, flag): (u32, bool)| (result.into(), Some(flag));
    let tested = |result: u32| (result.into(), Some(result != 0));
    let tested64 = |result: u64| (result, Some(result != 0));
    let compared = |holds: bool| (0, Some(holds));
    let picked = |is_first: bool| flagged((if is_first { x } else { y }, is_first));
    let overflowing = |(result, overflow): (i32, bool)| flagged((result as u32, overflow));
    let shifted_sum = |shift: u32| {
        let sum = (u64::from(x) << shift) + u64::from(y);
        flagged((sum as u32, sum >> 32 != 0))
    };
    match op {
        Op::s_mov_b32 => plain(x),
        Op::s_movk_i32 => plain(x as i16 as u32),
        Op::s_cselect_b32 | Op::s_cmov_b32 => plain(if scc { x } else { y }),
        Op::s_cselect_b64 | Op::s_cmov_b64 => (if scc { a } else { b }, None),
        Op::s_cmovk_i32 => plain(if scc { x as i16 as u32 } else { y }),

        Op::s_add_u32 => flagged(x.overflowing_add(y)),
        Op::s_sub_u32 => flagged(x.overflowing_sub(y)),
        Op::s_addc_u32 => flagged(add_with_carry(x, y, scc)),
        Op::s_subb_u32 => flagged(sub_with_borrow(x, y, scc)),
        Op::s_add_i32 => overflowing(signed_x.overflowing_add(signed_y)),
        Op::s_sub_i32 => overflowing(signed_x.overflowing_sub(signed_y)),
        Op::s_add_u64 => (a.wrapping_add(b), None),
        Op::s_sub_u64 => (a.wrapping_sub(b), None),
        Op::s_mul_u64 => (a.wrapping_mul(b), None),
        Op::s_addk_i32 => overflowing(signed_y.overflowing_add((x as i16).into())),
        Op::s_lshl1_add_u32 => shifted_sum(1),
        Op::s_lshl2_add_u32 => shifted_sum(2),
        Op::s_lshl3_add_u32 => shifted_sum(3),
        Op::s_lshl4_add_u32 => shifted_sum(4),
        Op::s_mul_i32 => plain(x.wrapping_mul(y)),
        Op::s_mulk_i32 => plain(y.wrapping_mul(x as i16 as u32)),
        Op::s_mul_hi_u32 => ((u64::from(x) * u64::from(y)) >> 32, None),
        Op::s_mul_hi_i32 => plain(((i64::from(signed_x) * i64::from(signed_y)) >> 32) as u32),
        Op::s_abs_i32 => tested(signed_x.unsigned_abs()),
        Op::s_absdiff_i32 => tested(signed_x.wrapping_sub(signed_y).unsigned_abs()),
        Op::s_min_i32 => picked(signed_x < signed_y),
        Op::s_min_u32 => picked(x < y),
        Op::s_max_i32 => picked(signed_x >= signed_y),
        Op::s_max_u32 => picked(x >= y),

        Op::s_not_b32 => tested(!x),
        Op::s_and_b32 | Op::s_and_saveexec_b32 => tested(x & y),
        Op::s_or_b32 | Op::s_or_saveexec_b32 => tested(x | y),
        Op::s_xor_b32 | Op::s_xor_saveexec_b32 => tested(x ^ y),
        Op::s_andn2_b32 | Op::s_andn2_saveexec_b32 | Op::s_andn2_wrexec_b32 => tested(x & !y),
        Op::s_orn2_b32 | Op::s_orn2_saveexec_b32 => tested(x | !y),
        Op::s_nand_b32 | Op::s_nand_saveexec_b32 => tested(!(x & y)),
        Op::s_nor_b32 | Op::s_nor_saveexec_b32 => tested(!(x | y)),
        Op::s_xnor_b32 | Op::s_xnor_saveexec_b32 => tested(!(x ^ y)),
        Op::s_andn1_saveexec_b32 | Op::s_andn1_wrexec_b32 => tested(!x & y),
        Op::s_orn1_saveexec_b32 => tested(!x | y),
        Op::s_not_b64 => tested64(!a),
        Op::s_and_b64 | Op::s_and_saveexec_b64 => tested64(a & b),
        Op::s_or_b64 | Op::s_or_saveexec_b64 => tested64(a | b),
        Op::s_xor_b64 | Op::s_xor_saveexec_b64 => tested64(a ^ b),
        Op::s_andn2_b64 | Op::s_andn2_saveexec_b64 | Op::s_andn2_wrexec_b64 => tested64(a & !b),
        Op::s_orn2_b64 | Op::s_orn2_saveexec_b64 => tested64(a | !b),
        Op::s_andn1_saveexec_b64 | Op::s_andn1_wrexec_b64 => tested64(!a & b),
        Op::s_orn1_saveexec_b64 => tested64(!a | b),
        Op::s_nand_b64 | Op::s_nand_saveexec_b64 => tested64(!(a & b)),
        Op::s_nor_b64 | Op::s_nor_saveexec_b64 => tested64(!(a | b)),
        Op::s_xnor_b64 | Op::s_xnor_saveexec_b64 => tested64(!(a ^ b)),

        Op::s_lshl_b32 => tested(x.wrapping_shl(y)),
        Op::s_lshr_b32 => tested(x.wrapping_shr(y)),
        Op::s_ashr_i32 => tested(signed_x.wrapping_shr(y) as u32),
        Op::s_lshl_b64 => tested64(a.wrapping_shl(y)),
        Op::s_lshr_b64 => tested64(a.wrapping_shr(y)),
        Op::s_ashr_i64 => tested64((a as i64).wrapping_shr(y) as u64),
        Op::s_bfm_b32 => plain((1u32.wrapping_shl(x) - 1).wrapping_shl(y)),
        Op::s_bfm_b64 => ((1u64.wrapping_shl(x) - 1).wrapping_shl(y), None),
        Op::s_bfe_u32 => tested(field(x.wrapping_shr(y).into(), y, false) as u32),
        Op::s_bfe_i32 => tested(field(signed_x.wrapping_shr(y) as u64, y, true) as u32),
        Op::s_bfe_u64 => tested64(field(a.wrapping_shr(y), y, false)),
        Op::s_bfe_i64 => tested64(field((a as i64).wrapping_shr(y) as u64, y, true)),
        Op::s_sext_i32_i8 => plain(x as i8 as u32),
        Op::s_sext_i32_i16 => plain(x as i16 as u32),
        Op::s_pack_ll_b32_b16 => plain(x & 0xffff | y << 16),
        Op::s_pack_lh_b32_b16 => plain(x & 0xffff | y & 0xffff_0000),
        Op::s_pack_hl_b32_b16 => plain(x >> 16 | y << 16),
        Op::s_pack_hh_b32_b16 => plain(x >> 16 | y & 0xffff_0000),

        Op::s_brev_b32 => plain(x.reverse_bits()),
        Op::s_brev_b64 => (a.reverse_bits(), None),
        Op::s_bcnt0_i32_b32 => tested(x.count_zeros()),
        Op::s_bcnt1_i32_b32 => tested(x.count_ones()),
        Op::s_bcnt0_i32_b64 => tested(a.count_zeros()),
        Op::s_bcnt1_i32_b64 => tested(a.count_ones()),
        Op::s_ff0_i32_b32 => plain(position(x.trailing_ones(), 32)),
        Op::s_ff1_i32_b32 => plain(position(x.trailing_zeros(), 32)),
        Op::s_ff0_i32_b64 => plain(position(a.trailing_ones(), 64)),
        Op::s_ff1_i32_b64 => plain(position(a.trailing_zeros(), 64)),
        Op::s_flbit_i32_b32 => plain(position(x.leading_zeros(), 32)),
        Op::s_flbit_i32_b64 => plain(position(a.leading_zeros(), 64)),
        Op::s_flbit_i32 => plain(position(x.leading_zeros().max(x.leading_ones()), 32)),
        Op::s_flbit_i32_i64 => plain(position(a.leading_zeros().max(a.leading_ones()), 64)),
        Op::s_bitset0_b32 => plain(y & !1u32.wrapping_shl(x)),
        Op::s_bitset1_b32 => plain(y | 1u32.wrapping_shl(x)),
        Op::s_bitset0_b64 => (b & !1u64.wrapping_shl(x), None),
        Op::s_bitset1_b64 => (b | 1u64.wrapping_shl(x), None),
        Op::s_wqm_b32 => tested64(occupied_quads(x.into()) * 15),
        Op::s_wqm_b64 => tested64(occupied_quads(a) * 15),
        Op::s_quadmask_b32 => tested64(quad_mask(x.into())),
        Op::s_quadmask_b64 => tested64(quad_mask(a)),
        Op::s_bitreplicate_b64_b32 => ((0..32).map(|bit| (u64::from(x >> bit & 1) * 3) << (2 * bit)).sum(), None),

        Op::s_cmp_eq_i32 | Op::s_cmp_eq_u32 => compared(x == y),
        Op::s_cmp_lg_i32 | Op::s_cmp_lg_u32 => compared(x != y),
        Op::s_cmp_lt_i32 => compared(signed_x < signed_y),
        Op::s_cmp_le_i32 => compared(signed_x <= signed_y),
        Op::s_cmp_gt_i32 => compared(signed_x > signed_y),
        Op::s_cmp_ge_i32 => compared(signed_x >= signed_y),
        Op::s_cmp_lt_u32 => compared(x < y),
        Op::s_cmp_le_u32 => compared(x <= y),
        Op::s_cmp_gt_u32 => compared(x > y),
        Op::s_cmp_ge_u32 => compared(x >= y),
        Op::s_cmp_eq_u64 => compared(a == b),
        Op::s_cmp_lg_u64 => compared(a != b),
        Op::s_bitcmp0_b32 => compared(x.wrapping_shr(y) & 1 == 0),
        Op::s_bitcmp1_b32 => compared(x.wrapping_shr(y) & 1 == 1),
        Op::s_bitcmp0_b64 => compared(a.wrapping_shr(y) & 1 == 0),
        Op::s_bitcmp1_b64 => compared(a.wrapping_shr(y) & 1 == 1),
        // The comparisons that are left have a constant of 16 bits.
        _ => match op.info().meaning {
            Meaning::Comparison(test, Number::I32) => compared(holds(test.bits().into(), signed_x, (b as i16).into())),
            Meaning::Comparison(test, _) => compared(holds(test.bits().into(), x, (b as u16).into())),
            _ => (a, None),
        },
    }
}

/// The lowest bit of each group of four says whether any of the four is set.
fn occupied_quads(bits: u64) -> u64 {
    (bits | bits >> 1 | bits >> 2 | bits >> 3) & 0x1111_1111_1111_1111
}

fn quad_mask(bits: u64) -> u64 {
    (0..16).map(|quad| (occupied_quads(bits) >> (4 * quad) & 1) << quad).sum()
}

/// The low bits of `shifted`, as many as bits 16 to 22 of `control` say.
fn field(shifted: u64, control: u32, is_signed: bool) -> u64 {
    let unused = 64u32.saturating_sub(control >> 16 & 0x7f);
    let top = shifted.unbounded_shl(unused);
    if is_signed { (top as i64).unbounded_shr(unused) as u64 } else { top.unbounded_shr(unused) }
}
