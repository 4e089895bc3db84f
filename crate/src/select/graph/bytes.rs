//! Trees of shifts, masks and ors that only rearrange the bytes of two registers are one `v_perm_b32`.
//!
//! A value is traced back through such operations, for a few levels, to find where each of its four bytes comes from.
//! Anything else counts as a register that holds its own bytes. If no more than two VGPRs turn up, one permutation can
//! pick the bytes from them.

use super::Graph;
use super::source::{Src, Unit, imm};
use crate::target::Op::*;

/// How many levels of operands are traced: enough for four bytes that are each masked, shifted and joined.
const DEPTH: u32 = 4;
/// A permutation takes an instruction and a constant, and the peephole rules fuse three shifts and ors into two.
const BREAK_EVEN_COST: u32 = 3;
/// The selectors of `v_perm_b32` count the bytes of its second source, then those of its first. This one gives zero.
const ZERO_SELECTOR: u8 = 0x0c;

#[derive(Clone, Copy)]
struct Byte {
    register: Unit,
    index: u8,
}

/// Where a value's bytes come from, and how many instructions bring them there.
#[derive(Clone, Copy)]
pub struct Bytes {
    /// Lowest first; `None` is zero.
    bytes: [Option<Byte>; 4],
    cost: u32,
}

impl Bytes {
    /// The result of an instruction that takes its byte `at` from byte `pick(at)` here, or zero if there is none.
    fn moved(self, pick: impl Fn(u32) -> Option<u32>) -> Bytes {
        Bytes { bytes: [0, 1, 2, 3].map(|at| *self.bytes.get(pick(at)? as usize)?), cost: self.cost + 1 }
    }

    /// `None` unless each byte is zero in one of the two.
    pub fn or(self, other: Bytes) -> Option<Bytes> {
        let is_disjoint = self.bytes.iter().zip(other.bytes).all(|(a, b)| a.is_none() || b.is_none());
        let bytes = [0, 1, 2, 3].map(|at| self.bytes[at].or(other.bytes[at]));
        is_disjoint.then_some(Bytes { bytes, cost: self.cost + other.cost + 1 })
    }

    /// The low halves of both.
    pub fn packed(self, high: Bytes) -> Bytes {
        Bytes { bytes: [self.bytes[0], self.bytes[1], high.bytes[0], high.bytes[1]], cost: self.cost + high.cost + 1 }
    }
}

impl Graph<'_> {
    pub fn bytes(&self, src: Src) -> Bytes {
        self.bytes_within(src, DEPTH)
    }

    fn bytes_within(&self, src: Src, depth: u32) -> Bytes {
        if depth > 0
            && let Some(traced) = self.traced_bytes(src, depth - 1)
        {
            return traced;
        }
        let own = [0, 1, 2, 3].map(|index| Some(Byte { register: src.units[0], index }));
        Bytes { bytes: if src == Src::ZERO { [None; 4] } else { own }, cost: 0 }
    }

    /// `None` if the definition does anything but move whole bytes.
    fn traced_bytes(&self, src: Src, depth: u32) -> Option<Bytes> {
        let node = self.definition(src).filter(|node| self.is_repeatable(node))?;
        let of = |src| self.bytes_within(src, depth);
        let in_bytes = |bits: Src| bits.imm().filter(|&bits| bits % 8 == 0 && bits < 32).map(|bits| bits / 8);
        match (node.op, node.srcs.as_slice()) {
            (v_or_b32, &[a, b]) => of(a).or(of(b)),
            (v_lshlrev_b32, &[by, a]) => in_bytes(by).map(|by| of(a).moved(|at| at.checked_sub(by))),
            (v_lshrrev_b32, &[by, a]) => in_bytes(by).map(|by| of(a).moved(|at| Some(at + by))),
            (v_bfe_u32, &[a, offset, width]) => {
                let (offset, width) = (in_bytes(offset)?, in_bytes(width)?);
                Some(of(a).moved(|at| (at < width).then_some(at + offset)))
            }
            (v_and_b32, &[mask, a]) => {
                let mask = mask.imm()?.to_le_bytes();
                if mask.iter().any(|&byte| byte != 0 && byte != 0xff) {
                    return None;
                }
                Some(of(a).moved(|at| (mask[at as usize] != 0).then_some(at)))
            }
            (v_perm_b32, &[high, low, selectors]) => {
                let selectors = selectors.imm()?.to_le_bytes();
                if selectors.iter().any(|&selector| selector >= 8 && selector != ZERO_SELECTOR) {
                    return None;
                }
                let (low, high) = (of(low), of(high));
                let both = [low.bytes, high.bytes];
                let bytes = selectors.map(|selector| *both.as_flattened().get(usize::from(selector))?);
                Some(Bytes { bytes, cost: 2 + low.cost + high.cost })
            }
            _ => None,
        }
    }

    /// The bytes by one permutation or none, if that is cheaper than what brings them now.
    pub fn permutation(&mut self, Bytes { bytes, cost }: Bytes) -> Option<Src> {
        let mut registers = bytes.iter().flatten().map(|byte| byte.register);
        let low = registers.next()?;
        let high = registers.clone().find(|&unit| unit != low).unwrap_or(low);
        if registers.any(|unit| unit != low && unit != high) || !self.is_vector_unit(low) || !self.is_vector_unit(high)
        {
            return None;
        }
        let selectors = bytes.map(|byte| match byte {
            None => ZERO_SELECTOR,
            Some(byte) if byte.register == low => byte.index,
            Some(byte) => byte.index + 4,
        });
        if selectors == [0, 1, 2, 3] {
            Some(Src::one(low))
        } else if cost > BREAK_EVEN_COST {
            Some(self.permute(Src::one(low), Src::one(high), selectors))
        } else {
            None
        }
    }

    /// Selectors 0 to 3 pick the bytes of `low`, and 4 to 7 those of `high`. The result's lowest byte comes first.
    pub fn permute(&mut self, low: Src, high: Src, selectors: [u8; 4]) -> Src {
        self.op(v_perm_b32, &[high, low, imm(u32::from_le_bytes(selectors))])
    }
}
