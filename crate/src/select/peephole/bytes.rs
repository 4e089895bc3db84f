//! Trees of shifts, masks and ors that only rearrange the bytes of two registers are one `v_perm_b32`.

use crate::select::graph::Graph;
use crate::select::graph::source::{Src, Unit, imm};
use crate::target::Op::*;

const DEPTH: u32 = 4;
/// The selector of `v_perm_b32` for a zero byte.
const ZERO: u8 = 0x0c;

/// A byte of a register, or `None` for zero.
type Byte = Option<(Unit, u8)>;

/// Where a value's bytes come from, lowest first, and how many instructions bring them there.
#[derive(Clone, Copy)]
pub struct Bytes {
    bytes: [Byte; 4],
    cost: u32,
}

impl Bytes {
    /// `pick` gives the position here of each byte of the result; any other number gives zero.
    fn moved(self, pick: impl Fn(u32) -> u32) -> Bytes {
        Bytes { bytes: [0, 1, 2, 3].map(|at| *self.bytes.get(pick(at) as usize)?), cost: self.cost + 1 }
    }

    /// `None` if some byte is not zero in both.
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
        let own = || Bytes { bytes: [0, 1, 2, 3].map(|at| (src != Src::ZERO).then_some((src.units[0], at))), cost: 0 };
        depth.checked_sub(1).and_then(|depth| self.rearranged(src, depth)).unwrap_or_else(own)
    }

    fn rearranged(&self, src: Src, depth: u32) -> Option<Bytes> {
        let node = self.definition(src).filter(|node| self.is_near(node))?;
        let of = |src| self.bytes_within(src, depth);
        let count = |bits: Src| bits.imm().filter(|bits| bits % 8 == 0).map(|bits| bits / 8);
        match (node.op, node.srcs.as_slice()) {
            (v_or_b32, &[a, b]) => of(a).or(of(b)),
            (v_lshlrev_b32, &[by, a]) => count(by).map(|by| of(a).moved(|at| at.wrapping_sub(by))),
            (v_lshrrev_b32, &[by, a]) => count(by).map(|by| of(a).moved(|at| at + by)),
            (v_bfe_u32, &[a, offset, width]) => {
                let (offset, width) =
                    (count(offset).filter(|&bytes| bytes < 4)?, count(width).filter(|&bytes| bytes < 4)?);
                Some(of(a).moved(|at| if at < width { at + offset } else { 4 }))
            }
            (v_and_b32, &[mask, a]) => {
                let mask = mask
                    .imm()
                    .map(u32::to_le_bytes)
                    .filter(|mask| mask.iter().all(|&byte| byte == 0 || byte == 0xff))?;
                Some(of(a).moved(|at| if mask[at as usize] == 0 { 4 } else { at }))
            }
            (v_perm_b32, &[high, low, selectors]) => {
                let selectors = selectors
                    .imm()
                    .map(u32::to_le_bytes)
                    .filter(|all| all.iter().all(|&one| one < 8 || one == ZERO))?;
                let (low, high) = (of(low), of(high));
                let bytes =
                    selectors.map(|selector| *[low.bytes, high.bytes].as_flattened().get(usize::from(selector))?);
                Some(Bytes { bytes, cost: 2 + low.cost + high.cost })
            }
            _ => None,
        }
    }

    /// The bytes by one instruction and its constant, if they now take more than `worth`.
    pub fn permutation(&mut self, Bytes { bytes, cost }: Bytes, worth: u32) -> Option<Src> {
        let mut sources = bytes.iter().flatten().map(|byte| byte.0);
        let first = sources.next()?;
        let second = sources.clone().find(|&unit| unit != first).unwrap_or(first);
        if !sources.all(|unit| unit == first || unit == second)
            || !self.is_vector_unit(first)
            || !self.is_vector_unit(second)
        {
            return None;
        }
        let selectors = bytes.map(|byte| byte.map_or(ZERO, |(unit, at)| if unit == first { at } else { at + 4 }));
        if selectors == [0, 1, 2, 3] {
            return Some(Src::one(first));
        }
        (cost > worth)
            .then(|| self.op(v_perm_b32, &[Src::one(second), Src::one(first), imm(u32::from_le_bytes(selectors))]))
    }
}
