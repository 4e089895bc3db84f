//! The rules that both preparation and selection apply: the one to the program's values, the other to the operations
//! that its own expansions make.
//!
//! An integer is its bits, extended with zeros from `width`. The amount of a shift is taken modulo the width.

use super::known_bits::{low_bits, sign_extend};
use super::{BlockId, Op};
use crate::analysis::cycles::{CycleId, Cycles};
use crate::analysis::dominators::Dominators;

/// The result of a binary integer operation. LLVM leaves a division by zero undefined, and this gives zero.
pub fn evaluate(op: Op, a: u64, b: u64, width: u32) -> u64 {
    let (signed_a, signed_b, amount) = (sign_extend(a, width), sign_extend(b, width), b as u32 % width);
    let bits = match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << amount,
        Op::LShr => a >> amount,
        Op::AShr => (signed_a >> amount) as u64,
        Op::UDiv => a.checked_div(b).unwrap_or(0),
        Op::URem => a.checked_rem(b).unwrap_or(0),
        Op::SDiv => signed_a.checked_div(signed_b).unwrap_or(0) as u64,
        Op::SRem => signed_a.checked_rem(signed_b).unwrap_or(0) as u64,
        Op::SMin => signed_a.min(signed_b) as u64,
        Op::SMax => signed_a.max(signed_b) as u64,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::UMulHigh => (a * b) >> 32,
        Op::SMulHigh => ((signed_a * signed_b) >> 32) as u64,
        _ => unreachable!("not a binary integer operation"),
    };
    bits & low_bits(width)
}

/// Whether `x op constant` is `x`.
pub fn is_neutral(op: Op, constant: u64, width: u32) -> bool {
    match op {
        Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr => constant == 0,
        Op::Mul => constant == 1,
        Op::And => constant == low_bits(width),
        _ => false,
    }
}

/// Whether `x op x` is `x`.
pub fn is_idempotent(op: Op) -> bool {
    matches!(op, Op::And | Op::Or | Op::SMin | Op::SMax | Op::UMin | Op::UMax)
}

/// The constant `both` for which `(x op first) op second` is `x op both`. Two logical shifts that leave no bit have
/// none. The amounts of shifts must be below the width.
pub fn chained(op: Op, first: u64, second: u64, width: u32) -> Option<u64> {
    match op {
        Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor => Some(evaluate(op, first, second, width)),
        Op::Shl | Op::LShr => Some(first + second).filter(|&both| both < u64::from(width)),
        Op::AShr => Some((first + second).min(u64::from(width) - 1)),
        _ => None,
    }
}

/// The block that can take a cycle's invariant work: the immediate dominator of its header. Whatever is defined outside
/// a reducible cycle and dominates a use in it dominates that block too, which need not hold of an irreducible one.
pub fn invariant_home(cycles: &Cycles, dominators: &Dominators, cycle: CycleId) -> Option<BlockId> {
    if cycles.is_reducible(cycle) { dominators.idom(cycles.header(cycle)) } else { None }
}
