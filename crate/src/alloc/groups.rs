//! Coalescing with offsets: sets of values that are to lie at fixed distances from each other.
//!
//! A group is a few adjacent *columns*, each of which will be one register. Values at the same offset share a column,
//! and must then never be live together. So a tuple and its parts are placed as one, yet each part keeps its own
//! lifetime. After `%q = load` of four units and a store of `{%x, %q[3]}`, the group may be:
//!
//! ```text
//! column    0       1       2       3
//!         %q[0]   %q[1]   %q[2]   %q[3]
//!                          %x               if %q[2] is dead by the time that %x is defined
//! ```
//!
//! These are like the merge sets of Mesa's ir3 and the compounds of nouveau. A join slides one group along the other
//! until two chosen values are at the wanted distance. It is refused if a column would then hold two values at once,
//! or if the groups' alignments or fixed registers contradict each other. The members of the smaller group are
//! relabelled, as in union by size, so finding a value's column takes one look-up.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::{SmallVec, smallvec};

use super::intervals::{Intervals, Ranges};
use super::reg_mask::RegMask;
use super::task::Task;
use crate::analysis::tables::side_table;
use crate::ir::{RegClass, Value};
use crate::target::Target;

/// Tuples that overlap in part make a group that is wider than either. A sliding window over an array would go on
/// doing so until no registers could hold the group, so such growth stops at this width.
const MAX_GROWN_WIDTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupId(u32);
entity_impl!(GroupId, "group");

/// One column of one group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    pub group: GroupId,
    pub offset: usize,
}

impl Column {
    /// The column that lies so many registers further on.
    pub fn plus(self, distance: usize) -> Column {
        Column { offset: self.offset + distance, ..self }
    }
}

/// A group's start must leave `residue` when divided by `modulus`. The residue is not 0 when the tuple that needs the
/// alignment begins further into the group.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alignment {
    pub modulus: u8,
    pub residue: u8,
}

impl Alignment {
    pub fn starts(self) -> RegMask {
        RegMask::aligned(self.modulus.into(), self.residue.into())
    }

    fn allows(self, start: usize) -> bool {
        start % usize::from(self.modulus) == usize::from(self.residue)
    }

    /// The same requirement, for a start that lies `shift` registers lower.
    fn shifted(self, shift: usize) -> Self {
        let residue = (i32::from(self.residue) - shift as i32).rem_euclid(self.modulus.into());
        Self { residue: residue as u8, ..self }
    }

    /// Both requirements as one, unless they contradict each other. The moduli are powers of two, so the stricter
    /// either implies the looser or rules it out.
    fn meet(self, other: Self) -> Option<Self> {
        let (strict, loose) = if self.modulus >= other.modulus { (self, other) } else { (other, self) };
        loose.allows(strict.residue.into()).then_some(strict)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Group {
    /// When each column is taken.
    pub columns: SmallVec<[Ranges; 2]>,
    pub members: SmallVec<[Value; 2]>,
    pub alignment: Alignment,
    /// The start that would put one of its members in the register that an operand is fixed to.
    fixed_start: Option<u16>,
}

impl Group {
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The member that stands for the whole group.
    pub fn leader(&self) -> Value {
        self.members[0]
    }

    pub fn fixed_start(&self) -> Option<usize> {
        self.fixed_start.map(usize::from)
    }

    /// The aligned starts that give each column one of the registers that `allowed` names for its ranges.
    pub fn starts(&self, allowed: impl Fn(&Ranges) -> RegMask) -> RegMask {
        let mut starts = self.alignment.starts();
        for (offset, ranges) in self.columns.iter().enumerate() {
            starts &= allowed(ranges).shifted_down(offset);
        }
        starts
    }

    /// The first position at which any column is taken.
    pub fn first_position(&self) -> u32 {
        self.columns.iter().filter_map(Ranges::hull).map(|hull| hull.start).min().unwrap_or(0)
    }
}

/// A join that [`Groups::propose`] found possible, and the shape of the group that it would make.
pub struct Join {
    pub sides: [JoinSide; 2],
    pub width: usize,
    pub alignment: Alignment,
    pub fixed_start: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct JoinSide {
    pub group: GroupId,
    /// Where its first column lands in the joined group.
    pub shift: usize,
}

/// A [`Column`] in eight bytes, or none.
#[derive(Clone, Copy, Default)]
struct Membership {
    group: PackedOption<GroupId>,
    offset: u8,
}

pub struct Groups {
    memberships: SecondaryMap<Value, Membership>,
    /// A group that was joined to another stays here, without members.
    groups: PrimaryMap<GroupId, Group>,
    target: &'static Target,
    class: RegClass,
    /// The number of registers: no group grows wider.
    capacity: usize,
    /// Anchors are numbered after the function's values.
    first_anchor: Value,
    next_anchor: Value,
}

impl Groups {
    pub fn new(task: &Task, capacity: usize) -> Self {
        let value_count = task.function.value_count();
        Self {
            memberships: side_table(value_count, Membership::default()),
            groups: PrimaryMap::with_capacity(value_count / 2),
            target: task.function.target,
            class: task.class,
            capacity,
            first_anchor: Value::new(value_count),
            next_anchor: Value::new(value_count),
        }
    }

    fn tuple_alignment(&self, size: usize) -> Alignment {
        Alignment { modulus: self.target.alignment(self.class != RegClass::Sgpr, size) as u8, residue: 0 }
    }

    /// Starts a group for the units of one result.
    pub fn add(&mut self, values: &[Value], intervals: &Intervals) {
        let alignment = self.tuple_alignment(values.len());
        let id = self.groups.push(Group { alignment, ..Group::default() });
        let group = &mut self.groups[id];
        for (offset, &value) in values.iter().enumerate() {
            self.memberships[value] = Membership { group: id.into(), offset: offset as u8 };
            group.members.push(value);
            group.columns.push(intervals.of(value).clone());
        }
    }

    /// Starts a group of empty columns, with the width and alignment of a tuple whose units are yet to join it. Returns
    /// its *anchor*: a made-up value in the first column, by which that column can be found after any number of joins.
    pub fn add_anchor(&mut self, size: usize) -> Value {
        let anchor = self.next_anchor;
        self.next_anchor = Value::new(anchor.index() + 1);
        let id = self.groups.push(Group {
            columns: std::iter::repeat_with(Ranges::default).take(size).collect(),
            members: smallvec![anchor],
            alignment: self.tuple_alignment(size),
            fixed_start: None,
        });
        self.memberships[anchor] = Membership { group: id.into(), offset: 0 };
        anchor
    }

    pub fn is_anchor(&self, member: Value) -> bool {
        member >= self.first_anchor
    }

    /// Takes an anchor out of its group, which keeps its shape.
    pub fn remove_anchor(&mut self, anchor: Value) {
        let id = self.group_of(anchor);
        let members = &mut self.groups[id].members;
        let position = members.iter().rposition(|&member| member == anchor).expect("an anchor is removed once");
        members.remove(position);
    }

    pub fn contains(&self, value: Value) -> bool {
        self.memberships[value].group.is_some()
    }

    pub fn column_of(&self, value: Value) -> Column {
        let Membership { group, offset } = self.memberships[value];
        Column { group: group.expect("the value is in a group"), offset: offset.into() }
    }

    pub fn group_of(&self, value: Value) -> GroupId {
        self.column_of(value).group
    }

    /// One more than the largest id, for sizing side tables.
    pub fn id_count(&self) -> usize {
        self.groups.len()
    }

    /// The groups that have members.
    pub fn ids(&self) -> impl Iterator<Item = GroupId> + '_ {
        self.groups.iter().filter(|(_, group)| !group.members.is_empty()).map(|(id, _)| id)
    }

    /// Whether the values are sure to be adjacent and aligned, wherever their group is placed.
    pub fn form_tuple(&self, values: &[Value]) -> bool {
        let first = self.column_of(values[0]);
        let Alignment { modulus, residue } = self.groups[first.group].alignment;
        let needed = usize::from(self.tuple_alignment(values.len()).modulus);
        values.iter().enumerate().all(|(unit, &value)| self.column_of(value) == first.plus(unit))
            && usize::from(modulus) >= needed
            && (usize::from(residue) + first.offset).is_multiple_of(needed)
    }

    /// The join that puts `second` so many registers after `first`, if they are in different groups and that is possible.
    pub fn propose(&self, first: Value, distance: usize, second: Value) -> Option<Join> {
        // These two columns are to become one. The group that has fewer columns before it slides up.
        let meeting = [self.column_of(first).plus(distance), self.column_of(second)];
        if meeting[0].group == meeting[1].group {
            return None;
        }
        let offset = meeting[0].offset.max(meeting[1].offset);
        let sides = meeting.map(|column| JoinSide { group: column.group, shift: offset - column.offset });
        let [a, b] = sides;
        let (group_a, group_b) = (&self.groups[a.group], &self.groups[b.group]);

        let width = (group_a.width() + a.shift).max(group_b.width() + b.shift);
        let grows = width > group_a.width().max(group_b.width());
        if grows && width > MAX_GROWN_WIDTH.min(self.capacity) {
            return None;
        }

        let alignment = group_a.alignment.shifted(a.shift).meet(group_b.alignment.shifted(b.shift))?;

        let mut fixed_start = None;
        for side in sides {
            if let Some(own_start) = self.groups[side.group].fixed_start() {
                let start = own_start.checked_sub(side.shift)?;
                if !alignment.allows(start) || fixed_start.is_some_and(|other| other != start) {
                    return None;
                }
                fixed_start = Some(start);
            }
        }

        // One of the shifts is 0, so skipping the other side's shift lines the columns up.
        let mut shared_columns = group_a.columns.iter().skip(b.shift).zip(group_b.columns.iter().skip(a.shift));
        if shared_columns.any(|(column_a, column_b)| column_a.overlaps(column_b)) {
            return None;
        }
        Some(Join { sides, width, alignment, fixed_start })
    }

    /// Carries out a join, which must have been proposed since the last change. Returns the group that remains.
    pub fn join(&mut self, join: &Join) -> GroupId {
        let [a, b] = join.sides;
        let a_is_larger = self.groups[a.group].members.len() >= self.groups[b.group].members.len();
        let (kept, absorbed) = if a_is_larger { (a, b) } else { (b, a) };
        let Group { columns, members, .. } = std::mem::take(&mut self.groups[absorbed.group]);
        let group = &mut self.groups[kept.group];

        if kept.shift > 0 {
            group.columns.insert_many(0, std::iter::repeat_n(Ranges::default(), kept.shift));
            for &member in &group.members {
                self.memberships[member].offset += kept.shift as u8;
            }
        }
        if join.width > group.width() {
            group.columns.resize(join.width, Ranges::default());
        }

        for (column, ranges) in group.columns[absorbed.shift..].iter_mut().zip(columns) {
            column.union_with(ranges);
        }
        for &member in &members {
            let membership = &mut self.memberships[member];
            membership.group = kept.group.into();
            membership.offset += absorbed.shift as u8;
            group.members.push(member);
        }
        group.alignment = join.alignment;
        group.fixed_start = join.fixed_start.map(|start| start as u16);
        kept.group
    }

    /// Puts two values in one column if that is possible, and says whether they now are.
    pub fn try_coalesce(&mut self, first: Value, second: Value) -> bool {
        if self.column_of(first) == self.column_of(second) {
            return true;
        }
        let Some(join) = self.propose(first, 0, second) else { return false };
        self.join(&join);
        true
    }

    /// Fixes the value's group so that the value is in this register. Nothing happens if the group is fixed already,
    /// or cannot start where it would have to.
    pub fn try_fix(&mut self, value: Value, register: usize) {
        let column = self.column_of(value);
        let group = &mut self.groups[column.group];
        if group.fixed_start.is_none()
            && let Some(start) = register.checked_sub(column.offset)
            && group.alignment.starts().contains(start)
        {
            group.fixed_start = Some(start as u16);
        }
    }
}

impl Index<GroupId> for Groups {
    type Output = Group;

    fn index(&self, id: GroupId) -> &Group {
        &self.groups[id]
    }
}

impl Index<Column> for Groups {
    type Output = Ranges;

    fn index(&self, column: Column) -> &Ranges {
        &self.groups[column.group].columns[column.offset]
    }
}

impl IndexMut<Column> for Groups {
    fn index_mut(&mut self, column: Column) -> &mut Ranges {
        &mut self.groups[column.group].columns[column.offset]
    }
}
