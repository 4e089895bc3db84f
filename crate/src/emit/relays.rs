//! Branches that are too long for their 16-bit offset.
//!
//! Such a branch hops along *stations*: groups of `s_branch` that stand at intervals in the code. Unlike a jump through
//! `s_setpc_b64`, this needs no register. Distances are in units of 8 bytes, to which each instruction is rounded up.

use std::collections::BTreeSet;

use crate::ir::BlockId;

pub const UNIT_BYTES: u32 = 8;
/// This many units, two full stations and a clause are within 2^17 bytes.
const REACH: usize = 12_000;
const INTERVAL: usize = 8_000;
pub const STATION_CAPACITY: usize = 4_000;

#[derive(Default)]
pub struct Relays {
    /// Where each block starts; empty if every branch reaches its target.
    starts: Vec<usize>,
    /// For each station, the blocks that it relays to.
    stations: Vec<BTreeSet<BlockId>>,
}

impl Relays {
    pub fn may_be_needed(length: usize) -> bool {
        length > REACH
    }

    pub fn are_planned(&self) -> bool {
        !self.starts.is_empty()
    }

    /// `branches` gives the position and the target of each.
    pub fn new(starts: Vec<usize>, length: usize, branches: &[(usize, BlockId)]) -> Self {
        let mut relays = Self { starts, stations: vec![BTreeSet::new(); length / INTERVAL + 1] };
        for &(mut position, target) in branches {
            while let Some(station) = relays.next_hop(position, target) {
                if !relays.stations[station].insert(target) {
                    break;
                }
                position = Self::position(station);
            }
        }
        relays
    }

    pub fn position(station: usize) -> usize {
        station * INTERVAL
    }

    /// The station that a branch must go to, or `None` if it reaches the block itself.
    pub fn next_hop(&self, position: usize, target: BlockId) -> Option<usize> {
        let start = *self.starts.get(target.index())?;
        match start.abs_diff(position) {
            ..=REACH => None,
            _ if start > position => Some((position + REACH) / INTERVAL),
            _ => Some((position - REACH).div_ceil(INTERVAL)),
        }
    }

    pub fn station(&self, station: usize) -> Option<&BTreeSet<BlockId>> {
        self.stations.get(station)
    }
}
