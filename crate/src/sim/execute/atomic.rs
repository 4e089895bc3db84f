//! What atomics do to a value in memory.

use crate::sim::alu::{Float, widen_bf16};
use crate::target::{Atomic, Features, Format, Number, Target};

/// From the old value and the instruction's data to the new value. A compare-and-swap has `new`, then `expected`.
pub type Update = fn(old: u64, data: u64, expected: u64) -> u64;

fn add<const BITS: u32>(a: u64, b: u64) -> u64 {
    Float::<BITS>::round(Float::<BITS>(a).get() + Float::<BITS>(b).get()).0
}

fn swap_if_equal<const BITS: u32>(old: u64, new: u64, expected: u64) -> u64 {
    if Float::<BITS>(old).get() == Float::<BITS>(expected).get() { new } else { old }
}

fn quiet<const BITS: u32>(bits: u64) -> Float<BITS> {
    Float(bits).quieted()
}

fn flushed(bits: u64) -> u64 {
    Float::<32>(bits).flushed().0
}

fn in_halves(a: u64, b: u64, add: fn(u64, u64) -> u64) -> u64 {
    add(a & 0xffff, b & 0xffff) | add(a >> 16, b >> 16) << 16
}

fn add_bf16(a: u64, b: u64) -> u64 {
    half::bf16::from_f32((widen_bf16(a as u32) + widen_bf16(b as u32)) as f32).to_bits().into()
}

/// Values are extended with zeros, and a result is cut to the width of its type.
pub fn update(operation: Atomic, number: Number, format: Format, target: &Target) -> Update {
    let quiets = !target.supports(Features::IEEE_MODE);
    let flushes = target.coherence.atomic_add_flushes && matches!(format, Format::Global | Format::Buffer);
    match (operation, number) {
        (Atomic::Add, Number::F32) if flushes => |old, data, _| flushed(add::<32>(flushed(old), flushed(data))),
        (Atomic::Min, Number::F32) if quiets => |old, data, _| quiet::<32>(old).min(quiet(data)).0,
        (Atomic::Max, Number::F32) if quiets => |old, data, _| quiet::<32>(old).max(quiet(data)).0,
        (Atomic::Min, Number::F64) if quiets => |old, data, _| quiet::<64>(old).min(quiet(data)).0,
        (Atomic::Max, Number::F64) if quiets => |old, data, _| quiet::<64>(old).max(quiet(data)).0,
        (Atomic::Swap, _) => |_, data, _| data,
        (Atomic::CompareSwap, Number::F32) => swap_if_equal::<32>,
        (Atomic::CompareSwap, Number::F64) => swap_if_equal::<64>,
        (Atomic::CompareSwap, _) => |old, new, expected| if old == expected { new } else { old },
        (Atomic::Add, Number::PackedF16) => |old, data, _| in_halves(old, data, add::<16>),
        (Atomic::Add, Number::PackedBf16) => |old, data, _| in_halves(old, data, add_bf16),
        (Atomic::Add, Number::F32) => |old, data, _| add::<32>(old, data),
        (Atomic::Add, Number::F64) => |old, data, _| add::<64>(old, data),
        (Atomic::Add, _) => |old, data, _| old.wrapping_add(data),
        (Atomic::Sub, _) => |old, data, _| old.wrapping_sub(data),
        (Atomic::SubClamp, _) => |old, data, _| old.saturating_sub(data),
        (Atomic::CondSub, _) => |old, data, _| old.checked_sub(data).unwrap_or(old),
        (Atomic::OrderedAdd, _) => unreachable!("the simulator refuses it before it is decoded"),
        (Atomic::SubRev, _) => |old, data, _| data.wrapping_sub(old),
        (Atomic::Min, Number::F32) => |old, data, _| Float::<32>(old).min(Float(data)).0,
        (Atomic::Max, Number::F32) => |old, data, _| Float::<32>(old).max(Float(data)).0,
        (Atomic::Min, Number::F64) => |old, data, _| Float::<64>(old).min(Float(data)).0,
        (Atomic::Max, Number::F64) => |old, data, _| Float::<64>(old).max(Float(data)).0,
        (Atomic::Min, Number::I32) => |old, data, _| (old as i32).min(data as i32) as u64,
        (Atomic::Max, Number::I32) => |old, data, _| (old as i32).max(data as i32) as u64,
        (Atomic::Min, Number::I64) => |old, data, _| (old as i64).min(data as i64) as u64,
        (Atomic::Max, Number::I64) => |old, data, _| (old as i64).max(data as i64) as u64,
        (Atomic::Min, _) => |old, data, _| old.min(data),
        (Atomic::Max, _) => |old, data, _| old.max(data),
        (Atomic::And, _) => |old, data, _| old & data,
        (Atomic::Or, _) => |old, data, _| old | data,
        (Atomic::Xor, _) => |old, data, _| old ^ data,
        (Atomic::Increment, _) => |old, data, _| if old >= data { 0 } else { old + 1 },
        (Atomic::Decrement, _) => |old, data, _| if old == 0 || old > data { data } else { old - 1 },
    }
}
