//! Numbers the places that a function uses, densely, so that a state can be a short array.
//!
//! ```text
//! scalar file    scc, vcc, m0, exec | read-only registers | SGPRs | a row of lanes for each holder
//! vector file    VGPRs | AGPRs | the dwords of the spill area in scratch
//! ```
//!
//! A *holder* is a VGPR whose lanes hold spilled scalars, or the dword of scratch to which all its lanes were saved.
//! Its lanes belong to the scalar file, since they are written whatever exec is.

use super::shape::RegisterUsage;
use crate::ir::{File, Function, Place};
use crate::target::{Bank, Reg};

/// What one register takes in scratch, for each lane.
pub const DWORD_BYTES: u32 = 4;

const SPECIALS: [Reg; 6] = [Reg::SCC, Reg::VCC, Reg::VCC.offset(1), Reg::M0, Reg::EXEC, Reg::EXEC.offset(1)];
/// All other special registers share this location. They are read-only, and hold nothing that has a name.
const READ_ONLY: usize = SPECIALS.len();
const FIRST_SGPR: usize = READ_ONLY + 1;

/// An index into the state of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location(usize);

impl Location {
    pub fn new(index: usize) -> Self {
        Self(index)
    }

    pub fn index(self) -> usize {
        self.0
    }
}

/// The locations of one holder's lanes.
#[derive(Clone, Copy)]
pub struct LaneRow {
    first: usize,
    lanes: usize,
}

impl LaneRow {
    /// `None` if the wave has no such lane.
    pub fn lane(self, lane: usize) -> Option<Location> {
        (lane < self.lanes).then(|| Location(self.first + lane))
    }

    pub fn iter(self) -> impl Iterator<Item = Location> {
        (self.first..self.first + self.lanes).map(Location)
    }
}

pub struct Locations {
    first_lane: usize,
    first_agpr: usize,
    first_dword: usize,
    wave_size: usize,
    /// The part of the frame that follows the input's stack objects, in bytes.
    spill_area: std::ops::Range<u32>,
    /// In the order of their rows. More are added as they are met.
    holders: Vec<Place>,
}

impl Locations {
    pub fn new(function: &Function, usage: &RegisterUsage) -> Self {
        Self {
            first_lane: FIRST_SGPR + usage.sgprs,
            first_agpr: usage.vgprs,
            first_dword: usage.vgprs + usage.agprs,
            wave_size: function.target.wave_size(),
            spill_area: function.object_bytes.next_multiple_of(DWORD_BYTES)..function.frame_bytes,
            holders: usage.lane_vgprs.iter().map(Place::Reg).collect(),
        }
    }

    /// How many of a file's locations come before those of spilled values.
    pub fn register_count(&self, file: File) -> usize {
        match file {
            File::Scalar => self.first_lane,
            File::Vector => self.first_agpr,
        }
    }

    /// For a register that some operand names.
    #[inline]
    pub fn of_reg(&self, reg: Reg) -> Location {
        let index = usize::from(reg.index());
        Location(match reg.bank() {
            Bank::Special => SPECIALS.iter().position(|&special| special == reg).unwrap_or(READ_ONLY),
            Bank::Sgpr => FIRST_SGPR + index,
            Bank::Vgpr => index,
            Bank::Agpr => self.first_agpr + index,
        })
    }

    pub fn is_holder(&self, place: Place) -> bool {
        self.holders.contains(&place)
    }

    /// Makes the place a holder, if it is not one yet.
    pub fn lanes_of(&mut self, holder: Place) -> LaneRow {
        let row = self.holders.iter().position(|&known| known == holder).unwrap_or(self.holders.len());
        if row == self.holders.len() {
            self.holders.push(holder);
        }
        LaneRow { first: self.first_lane + self.wave_size * row, lanes: self.wave_size }
    }

    /// `None` if the place cannot hold a value of this file.
    pub fn of_place(&mut self, place: Place, file: File) -> Option<Location> {
        match (place, file) {
            (Place::Reg(reg), _) if File::of(reg) == file => {
                // A register that no operand names has no location, and would be taken for another place.
                let location = self.of_reg(reg);
                (self.place_at(location, file) == Some(place)).then_some(location)
            }
            (Place::Lane(vgpr, lane), File::Scalar) => self.lanes_of(Place::Reg(vgpr)).lane(lane.into()),
            (Place::Stack(offset), File::Vector)
                if offset.is_multiple_of(DWORD_BYTES) && self.spill_area.contains(&offset) =>
            {
                Some(Location(self.first_dword + ((offset - self.spill_area.start) / DWORD_BYTES) as usize))
            }
            _ => None,
        }
    }

    /// The inverse of [`Self::of_place`]. `None` for a special register, and for a lane that is saved in scratch.
    pub fn place_at(&self, Location(index): Location, file: File) -> Option<Place> {
        match file {
            File::Scalar if index < FIRST_SGPR => None,
            File::Scalar if index < self.first_lane => Some(Place::Reg(Reg::sgpr((index - FIRST_SGPR) as u16))),
            File::Scalar => {
                let (row, lane) =
                    ((index - self.first_lane) / self.wave_size, (index - self.first_lane) % self.wave_size);
                let &Place::Reg(vgpr) = self.holders.get(row)? else { return None };
                Some(Place::Lane(vgpr, lane as u8))
            }
            File::Vector if index < self.first_agpr => Some(Place::Reg(Reg::vgpr(index as u16))),
            File::Vector if index < self.first_dword => Some(Place::Reg(Reg::agpr((index - self.first_agpr) as u16))),
            File::Vector => Some(Place::Stack(self.spill_area.start + DWORD_BYTES * (index - self.first_dword) as u32)),
        }
    }
}
