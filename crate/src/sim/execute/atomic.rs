//! What atomics do to a value in memory.

use crate::sim::alu::{Float, widen_bf16};

/// From the old value and the instruction's data to the new value. A compare-and-swap has `new`, then `expected`.
pub type Update = fn(old: u64, data: u64, expected: u64) -> u64;

fn add<const BITS: u32>(a: u64, b: u64) -> u64 {
    Float::<BITS>::round(Float::<BITS>(a).get() + Float::<BITS>(b).get()).0
}

fn in_halves(a: u64, b: u64, add: fn(u64, u64) -> u64) -> u64 {
    add(a & 0xffff, b & 0xffff) | add(a >> 16, b >> 16) << 16
}

fn add_bf16(a: u64, b: u64) -> u64 {
    half::bf16::from_f32((widen_bf16(a as u32) + widen_bf16(b as u32)) as f32).to_bits().into()
}

/// By the words of the opcode's name. Values are extended with zeros from `bytes` bytes.
pub fn update(words: &[&str], bytes: usize) -> Update {
    let has = |word| words.contains(&word);
    let is_signed = has("smin") || has("smax") || has("i32") || has("i64");
    let (is_min, is_max) = (has("min") || has("smin") || has("umin"), has("max") || has("smax") || has("umax"));
    match () {
        _ if has("f16") => |old, data, _| in_halves(old, data, add::<16>),
        _ if has("bf16") => |old, data, _| in_halves(old, data, add_bf16),
        _ if has("f32") && is_min => |old, data, _| Float::<32>(old).min(Float(data)).0,
        _ if has("f32") && is_max => |old, data, _| Float::<32>(old).max(Float(data)).0,
        _ if has("f32") => |old, data, _| add::<32>(old, data),
        _ if has("f64") && is_min => |old, data, _| Float::<64>(old).min(Float(data)).0,
        _ if has("f64") && is_max => |old, data, _| Float::<64>(old).max(Float(data)).0,
        _ if has("f64") => |old, data, _| add::<64>(old, data),
        _ if is_signed && is_min && bytes == 4 => |old, data, _| (old as i32).min(data as i32) as u64,
        _ if is_signed && is_max && bytes == 4 => |old, data, _| (old as i32).max(data as i32) as u64,
        _ if is_signed && is_min => |old, data, _| (old as i64).min(data as i64) as u64,
        _ if is_signed && is_max => |old, data, _| (old as i64).max(data as i64) as u64,
        _ if is_min => |old, data, _| old.min(data),
        _ if is_max => |old, data, _| old.max(data),
        _ if has("add") => |old, data, _| old.wrapping_add(data),
        _ if has("sub") => |old, data, _| old.wrapping_sub(data),
        _ if has("rsub") => |old, data, _| data.wrapping_sub(old),
        _ if has("and") => |old, data, _| old & data,
        _ if has("or") => |old, data, _| old | data,
        _ if has("xor") => |old, data, _| old ^ data,
        _ if has("inc") => |old, data, _| if old >= data { 0 } else { old + 1 },
        _ if has("dec") => |old, data, _| if old == 0 || old > data { data } else { old - 1 },
        _ if has("cmpswap") || has("cmpst") => |old, new, expected| if old == expected { new } else { old },
        _ => |_, data, _| data,
    }
}
