//! The live ranges that are open at the point which the upward scan has reached, and the groups that they form.
//!
//! A group is a web: operands joined by the registers they share. It moves as a whole, by one offset. Groups are the
//! sets of a union-find, whose root is always the lowest number, so whatever is joined with [`GroupId::PINNED`] is
//! pinned for good.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

use super::reg_map::RegMap;
use crate::analysis::dependences::NodeId;
use crate::target::{Reg, RegRange, RegSet};
use crate::trace::antidep::GroupId;

/// A larger web is pinned: each offset that is tried looks at every piece, and few would fit.
const MOST_PIECES: usize = 64;

/// The live range of one register of a group.
#[derive(Clone, Copy)]
pub struct Piece {
    pub reg: Reg,
    /// Its definition, once the scan has passed that.
    pub def: Option<NodeId>,
    pub last_use: NodeId,
    /// The next definition of the register after that, if the block has one.
    pub next_def: Option<NodeId>,
}

/// An operand of an instruction of the block.
#[derive(Clone, Copy)]
pub struct Reference {
    /// An index into the block.
    pub inst: usize,
    pub operand: usize,
}

pub struct Group {
    parent: GroupId,
    pub pieces: SmallVec<[Piece; 2]>,
    pub references: SmallVec<[Reference; 4]>,
    /// How many pieces have no definition yet.
    pub open_pieces: usize,
    /// The register of a dependence that renaming the group would break.
    pub wanted: Option<Reg>,
}

impl Group {
    fn empty(parent: GroupId) -> Self {
        Self { parent, pieces: SmallVec::new(), references: SmallVec::new(), open_pieces: 0, wanted: None }
    }
}

pub struct Groups {
    groups: PrimaryMap<GroupId, Group>,
    pub live: RegSet,
    /// For each live register, some group of its set.
    group_of: RegMap<GroupId>,
    /// For each register, its nearest definition below the scan.
    pub next_def: RegMap<Option<NodeId>>,
}

impl Groups {
    pub fn new() -> Self {
        let (group_of, next_def) = (RegMap::new(GroupId::PINNED), RegMap::new(None));
        Self { groups: PrimaryMap::new(), live: RegSet::default(), group_of, next_def }
    }

    /// What is live out of the block is pinned.
    pub fn start_block(&mut self, live_out: &RegSet) {
        self.groups.clear();
        self.groups.push(Group::empty(GroupId::PINNED));
        self.live = *live_out;
        self.group_of.fill(GroupId::PINNED);
        self.next_def.fill(None);
    }

    /// The root of a group's set. It halves the path on its way.
    pub fn find(&mut self, mut group: GroupId) -> GroupId {
        while self[group].parent != group {
            let grandparent = self[self[group].parent].parent;
            self[group].parent = grandparent;
            group = grandparent;
        }
        group
    }

    /// Of a live register.
    pub fn of(&mut self, reg: Reg) -> GroupId {
        self.find(self.group_of[reg])
    }

    /// Starts a range at its last use, in a given group or else in a new one.
    pub fn open(&mut self, reg: Reg, last_use: NodeId, group: Option<GroupId>) -> GroupId {
        let group = group.unwrap_or_else(|| self.groups.push(Group::empty(self.groups.next_key())));
        if group != GroupId::PINNED {
            let piece = Piece { reg, def: None, last_use, next_def: self.next_def[reg] };
            self[group].pieces.push(piece);
            self[group].open_pieces += 1;
        }
        self.live.insert(reg);
        self.group_of[reg] = group;
        group
    }

    /// Ends a range at its definition.
    pub fn close(&mut self, reg: Reg, def: NodeId) {
        let group = self.of(reg);
        let group = &mut self[group];
        if let Some(piece) = group.pieces.iter_mut().rfind(|piece| piece.reg == reg && piece.def.is_none()) {
            piece.def = Some(def);
            group.open_pieces -= 1;
        }
        self.live.remove(reg);
        self.next_def[reg] = Some(def);
    }

    /// Joins two roots, and returns the new one.
    pub fn union(&mut self, a: GroupId, b: GroupId) -> GroupId {
        let (root, other) = (a.min(b), a.max(b));
        if root == other {
            return root;
        }
        let other = std::mem::replace(&mut self[other], Group::empty(root));
        if root == GroupId::PINNED {
            return root;
        }
        let group = &mut self[root];
        group.pieces.extend(other.pieces);
        group.references.extend(other.references);
        group.open_pieces += other.open_pieces;
        group.wanted = group.wanted.or(other.wanted);
        if group.pieces.len() > MOST_PIECES { self.pin(root) } else { root }
    }

    pub fn pin(&mut self, root: GroupId) -> GroupId {
        self.union(GroupId::PINNED, root)
    }

    /// Hands a group's ranges to the registers `offset` further on, and pins them there. `top` is the group's topmost
    /// definition, where the scan stands.
    pub fn shift(&mut self, group: GroupId, offset: i32, top: NodeId) {
        for piece in std::mem::take(&mut self[group].pieces) {
            let new = shifted(piece.reg, offset);
            if piece.def.is_none() {
                self.live.remove(piece.reg);
                self.open(new, piece.last_use, Some(GroupId::PINNED));
            } else if piece.def == self.next_def[piece.reg] {
                // The old register has not been defined again on the way here, so it is free down to its next range.
                self.next_def[piece.reg] = piece.next_def;
            }
            self.next_def[new] = Some(top);
        }
        self.pin(group);
    }
}

impl Index<GroupId> for Groups {
    type Output = Group;

    fn index(&self, group: GroupId) -> &Group {
        &self.groups[group]
    }
}

impl IndexMut<GroupId> for Groups {
    fn index_mut(&mut self, group: GroupId) -> &mut Group {
        &mut self.groups[group]
    }
}

pub fn shifted(reg: Reg, offset: i32) -> Reg {
    Reg((i32::from(reg.0) + offset) as u16)
}

/// The smallest range that holds them all.
pub fn span(ranges: impl Iterator<Item = RegRange>) -> RegRange {
    let (mut start, mut end) = (u16::MAX, 0);
    for regs in ranges {
        start = start.min(regs.first.0);
        end = end.max(regs.first.0 + u16::from(regs.size));
    }
    assert!(start < end, "a group has an operand");
    Reg(start).range(usize::from(end - start).min(u8::MAX.into()))
}
