//! Each product has one element in A and one in B. Their places, and that of the result, are as AMD's matrix
//! instruction calculator prints them for A[5][k], B[k][3] and D[5][3].

use super::{GFX11, GFX12, assert_lanes, assert_refused};

/// A register, counted from its operand's first; the lanes that hold the element, as a mask; and the word there.
struct Place(u32, u32, u32);

/// A is from v8 on, B from v16, C and D from v24, and the places of a sparse A are in v4.
#[track_caller]
fn multiplies(gpu: &str, product: &str, factors: &[Place], Place(reg, lanes, word): Place) {
    let mut body: String = (4..32).map(|reg| format!("v_mov_b32 v{reg}, 0\n")).collect();
    for (Place(reg, lanes, word), first) in factors.iter().zip([8, 16, 4]) {
        body += &format!("s_mov_b32 exec_lo, {lanes:#x}\nv_mov_b32 v{}, {word:#x}\n", first + reg);
    }
    body += &format!("s_mov_b32 exec_lo, -1\n{product}\nv_mov_b32 v2, v{}", 24 + reg);
    assert_lanes(gpu, &body, |lane| if lanes >> lane & 1 != 0 { word } else { 0 });
}

const SIX: u32 = 6f32.to_bits();
const BOTH: u32 = 0x1_0001;

#[test]
fn rdna3_has_each_factor_twice() {
    // k is 11.
    let halves = [Place(5, BOTH << 5, 0x4000_0000), Place(5, BOTH << 3, 0x4200_0000)];
    let operands = "v[24:31], v[8:15], v[16:23], v[24:31]";
    multiplies(GFX11, &format!("v_wmma_f32_16x16x16_f16 {operands}"), &halves, Place(2, 1 << 19, SIX));
    let high = format!("v_wmma_f16_16x16x16_f16 {operands} op_sel:[0,0,1] neg_hi:[1,0,0]");
    multiplies(GFX11, &high, &halves, Place(2, 1 << 19, 0xc600_0000));
    let bytes = [Place(2, BOTH << 5, 0xfe00_0000), Place(2, BOTH << 3, 0xff00_0000)];
    let mixed = "v_wmma_i32_16x16x16_iu8 v[24:31], v[8:11], v[16:19], 0 neg_lo:[1,0,0]";
    multiplies(GFX11, mixed, &bytes, Place(2, 1 << 19, -510i32 as u32));
    assert_refused(GFX11, &format!("v_wmma_f32_16x16x16_f16 {operands}"), "differs in lanes 0 and 16");
}

#[test]
fn rdna4_shares_each_factor_between_two_lanes() {
    // k is 7, and for the last 27.
    let halves = [Place(1, 1 << 21, 0x4000_0000), Place(1, 1 << 19, 0x4200_0000)];
    multiplies(GFX12, "v_wmma_f32_16x16x16_f16 v[24:31], v[8:11], v[16:19], 0", &halves, Place(5, 1 << 3, SIX));
    multiplies(GFX12, "v_wmma_f16_16x16x16_f16 v[24:27], v[8:11], v[16:19], 0", &halves, Place(2, 1 << 3, 0x4600_0000));
    let bytes = [Place(1, 1 << 5, 0x4000_0000), Place(1, 1 << 3, 0x4200_0000)];
    multiplies(GFX12, "v_wmma_f32_16x16x16_fp8_bf8 v[24:31], v[8:9], v[16:17], 0", &bytes, Place(5, 1 << 3, SIX));
    let nibbles = [Place(1, 1 << 21, 0x2000), Place(1, 1 << 19, 0x3000)];
    multiplies(GFX12, "v_wmma_i32_16x16x32_iu4 v[24:31], v[8:9], v[16:17], 0", &nibbles, Place(5, 1 << 3, 6));
    assert_refused(GFX12, "s_mov_b32 exec_lo, 1\nv_wmma_i32_16x16x16_iu4 v[24:31], v8, v16, 0", "inactive lanes");
}

#[test]
fn a_sparse_factor_has_two_bits_for_each_place() {
    // k is 27, as the second of the two that are stored of 24 to 27.
    let factors = [Place(2, 1 << 21, 0x4000_0000), Place(5, 1 << 19, 0x4200_0000), Place(0, 1 << 21, 0xc00_0000)];
    let product = "v_swmmac_f32_16x16x32_f16 v[24:31], v[8:11], v[16:23], v4";
    multiplies(GFX12, &format!("{product} index_key:1"), &factors, Place(5, 1 << 3, SIX));
    multiplies(GFX12, product, &factors, Place(5, 0, 0));
}
