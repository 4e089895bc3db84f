//! Coalescing with offsets: sets of values that are to lie at fixed distances from each other.
//!
//! A group is a few adjacent *columns*, each of which will be one register. Values at the same distance share a column,
//! and must then never be live together. So a tuple and its parts are placed as one, yet each part keeps its lifetime.

use smallvec::{SmallVec, smallvec};

use super::intervals::{Intervals, Ranges};
use super::reg_mask::RegMask;
use crate::ir::{File, Value};

/// Tuples that overlap in part are joined up to this width.
const WIDEST_PATCHWORK: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Group {
    /// When each column is taken.
    pub columns: SmallVec<[Ranges; 2]>,
    pub members: SmallVec<[Value; 2]>,
    /// The first column's register must leave `residue` when divided by `align`.
    pub align: u8,
    pub residue: u8,
    /// The register that the first column is bound for.
    pub fixed: Option<u16>,
}

impl Group {
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn aligned_starts(&self) -> RegMask {
        RegMask::aligned(self.align.into(), self.residue.into())
    }

    /// Where the group can start so that each column gets one of the registers that `allowed` gives it.
    pub fn starts(&self, allowed: impl Fn(&Ranges) -> RegMask) -> RegMask {
        let columns = self.columns.iter().enumerate();
        columns.fold(self.aligned_starts(), |starts, (column, ranges)| starts & allowed(ranges).shifted_down(column))
    }

    /// The first position at which it is live.
    pub fn start(&self) -> u32 {
        self.columns.iter().filter_map(Ranges::hull).map(|hull| hull.start).min().unwrap_or(0)
    }
}

pub struct Groups {
    /// For each value, its group and its column there.
    places: Vec<(u32, u8)>,
    /// A group that was absorbed has no members left.
    groups: Vec<Group>,
    file: File,
    /// No group may be wider.
    capacity: usize,
}

/// A join that [`Groups::propose`] found possible.
pub struct Join {
    pub groups: [usize; 2],
    /// Where each group's first column lands in the joined group.
    pub shifts: [usize; 2],
    pub width: usize,
    pub align: u8,
    pub residue: u8,
    pub fixed: Option<u16>,
}

const NO_GROUP: u32 = u32::MAX;

impl Groups {
    pub fn new(value_count: usize, file: File, capacity: usize) -> Self {
        Self { places: vec![(NO_GROUP, 0); value_count], groups: Vec::with_capacity(value_count / 2), file, capacity }
    }

    /// Starts a group for the units of one result.
    pub fn add(&mut self, values: &[Value], intervals: &Intervals) {
        let id = self.groups.len() as u32;
        let group = self.groups.push_mut(Group { align: self.file.alignment(values.len()) as u8, ..Group::default() });
        for (column, &value) in values.iter().enumerate() {
            self.places[value.index()] = (id, column as u8);
            group.members.push(value);
            group.columns.push(intervals.of(value).clone());
        }
    }

    /// Starts a group with the shape of a tuple, and returns a stand-in value for its first column.
    pub fn add_stand_in(&mut self, size: usize) -> Value {
        let (id, stand_in) = (self.groups.len(), Value::new(self.places.len()));
        self.places.push((id as u32, 0));
        let (columns, align) =
            (std::iter::repeat_with(Ranges::default).take(size).collect(), self.file.alignment(size) as u8);
        self.groups.push(Group { columns, members: smallvec![stand_in], align, ..Group::default() });
        stand_in
    }

    /// Takes a stand-in out of its group, which keeps its shape.
    pub fn dismiss(&mut self, stand_in: Value) {
        let members = &mut self.groups[self.places[stand_in.index()].0 as usize].members;
        if let Some(position) = members.iter().rposition(|&member| member == stand_in) {
            members.remove(position);
        }
    }

    /// The value's group, and its column there.
    pub fn place(&self, value: Value) -> (usize, usize) {
        let (group, column) = self.places[value.index()];
        (group as usize, column.into())
    }

    pub fn contains(&self, value: Value) -> bool {
        self.places.get(value.index()).is_some_and(|place| place.0 != NO_GROUP)
    }

    /// One more than the largest group number.
    pub fn len(&self) -> usize {
        self.groups.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.groups.len()).filter(|&id| !self.groups[id].members.is_empty())
    }

    /// Whether the values already lie as a tuple must.
    pub fn form_tuple(&self, values: &[Value]) -> bool {
        let (id, first) = self.place(values[0]);
        let (group, align) = (&self.groups[id], self.file.alignment(values.len()));
        values.iter().enumerate().all(|(unit, &value)| self.place(value) == (id, first + unit))
            && usize::from(group.align) >= align
            && (usize::from(group.residue) + first).is_multiple_of(align)
    }

    /// Whether `second` can lie `distance` registers after `first`; they are in different groups.
    pub fn propose(&self, first: Value, distance: usize, second: Value) -> Option<Join> {
        let ((a, column_a), (b, column_b)) = (self.place(first), self.place(second));
        let meet = (column_a + distance).max(column_b);
        let shifts = [meet - (column_a + distance), meet - column_b];
        let both = [&self.groups[a], &self.groups[b]];
        let width = (both[0].width() + shifts[0]).max(both[1].width() + shifts[1]);
        if a == b || width > both[0].width().max(both[1].width()).max(WIDEST_PATCHWORK.min(self.capacity)) {
            return None;
        }

        let residue = |side: usize, align: u8| {
            (i32::from(both[side].residue) - shifts[side] as i32).rem_euclid(align.into()) as u8
        };
        let (strict, loose) = if both[0].align >= both[1].align { (0, 1) } else { (1, 0) };
        if residue(strict, both[loose].align) != residue(loose, both[loose].align) {
            return None;
        }
        let (align, residue) = (both[strict].align, residue(strict, both[strict].align));

        let mut fixed = None;
        for side in 0..2 {
            let Some(reg) = both[side].fixed else { continue };
            let start = reg.checked_sub(shifts[side] as u16)?;
            if start % u16::from(align) != u16::from(residue)
                || fixed.replace(start).is_some_and(|other| other != start)
            {
                return None;
            }
        }

        let column = |side: usize, index: usize| both[side].columns.get(index.wrapping_sub(shifts[side]));
        let clash = |index| column(0, index).zip(column(1, index)).is_some_and(|(a, b)| a.overlaps(b));
        (!(0..width).any(clash)).then_some(Join { groups: [a, b], shifts, width, align, residue, fixed })
    }

    /// Returns the group that remains.
    pub fn join(&mut self, join: &Join) -> usize {
        let size = |side: usize| self.groups[join.groups[side]].members.len();
        let (kept, gone) = if size(0) >= size(1) { (0, 1) } else { (1, 0) };
        let id = join.groups[kept];
        let absorbed = std::mem::take(&mut self.groups[join.groups[gone]]);
        let group = &mut self.groups[id];
        if join.shifts[kept] > 0 {
            group.columns.insert_many(0, std::iter::repeat_n(Ranges::default(), join.shifts[kept]));
            group.members.iter().for_each(|member| self.places[member.index()].1 += join.shifts[kept] as u8);
        }
        if join.width > group.width() {
            group.columns.resize(join.width, Ranges::default());
        }
        for (column, ranges) in group.columns[join.shifts[gone]..].iter_mut().zip(absorbed.columns) {
            column.absorb(ranges);
        }
        for &member in &absorbed.members {
            let place = &mut self.places[member.index()];
            *place = (id as u32, place.1 + join.shifts[gone] as u8);
            group.members.push(member);
        }
        (group.align, group.residue, group.fixed) = (join.align, join.residue, join.fixed);
        id
    }

    /// Puts two values in one column if that is possible, and says whether they now are.
    pub fn try_unite(&mut self, first: Value, second: Value) -> bool {
        self.place(first) == self.place(second) || self.propose(first, 0, second).map(|join| self.join(&join)).is_some()
    }

    /// Binds the value's group for the registers that put the value in this one, unless it is bound already.
    pub fn fix(&mut self, value: Value, index: usize) {
        let (id, column) = self.place(value);
        let group = &mut self.groups[id];
        let start = index.checked_sub(column).filter(|&start| group.aligned_starts().contains(start));
        group.fixed = group.fixed.or(start.map(|start| start as u16));
    }
}

impl std::ops::Index<usize> for Groups {
    type Output = Group;

    fn index(&self, id: usize) -> &Group {
        &self.groups[id]
    }
}

impl std::ops::IndexMut<usize> for Groups {
    fn index_mut(&mut self, id: usize) -> &mut Group {
        &mut self.groups[id]
    }
}
