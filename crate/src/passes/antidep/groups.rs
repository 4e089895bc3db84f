//! The live ranges that are open at the point which the upward scan has reached, and the groups that they form.
//!
//! A group is a web: operands joined by the registers they share. It moves as a whole, by one offset.

use smallvec::SmallVec;

use crate::target::{Reg, RegRange, RegSet};

pub const PINNED: u32 = 0;
/// Below the end of the block.
const NEVER: u32 = u32::MAX;

/// One register's part in a group.
#[derive(Clone, Copy)]
pub struct Piece {
    pub reg: Reg,
    /// The node of the last use.
    pub end: u32,
    /// The next definition of the register after that.
    pub next_def: u32,
    /// The node of the definition, once the scan has passed it.
    pub start: Option<u32>,
}

#[derive(Default)]
pub struct Group {
    parent: u32,
    pub pieces: SmallVec<[Piece; 2]>,
    /// A node, and the index of its operand.
    pub operands: SmallVec<[(u32, u32); 4]>,
    /// How many pieces are still open.
    pub open: u32,
    /// A dependence that renaming would break, found at a definition that was not the topmost.
    pub wanted: Option<Reg>,
}

pub struct Groups {
    groups: Vec<Group>,
    pub live: RegSet,
    /// For each live register.
    group_of: Vec<u32>,
    /// For each register, its nearest definition below.
    pub next_def: Vec<u32>,
}

impl Groups {
    pub fn new() -> Self {
        let live = RegSet::default();
        Self { groups: Vec::new(), live, group_of: vec![PINNED; Reg::COUNT], next_def: vec![NEVER; Reg::COUNT] }
    }

    pub fn start_block(&mut self, live_out: &RegSet) {
        self.groups.clear();
        self.groups.push(Group::default());
        self.live = *live_out;
        self.group_of.fill(PINNED);
        self.next_def.fill(NEVER);
    }

    pub fn find(&mut self, mut group: u32) -> u32 {
        while self.groups[group as usize].parent != group {
            let grandparent = self.groups[self.groups[group as usize].parent as usize].parent;
            self.groups[group as usize].parent = grandparent;
            group = grandparent;
        }
        group
    }

    /// Of a live register.
    pub fn of(&mut self, reg: Reg) -> u32 {
        self.find(self.group_of[usize::from(reg.0)])
    }

    pub fn get(&mut self, group: u32) -> &mut Group {
        &mut self.groups[group as usize]
    }

    /// Starts a range that ends at `node`, in a given group or else in a new one.
    pub fn open(&mut self, reg: Reg, node: u32, group: Option<u32>) -> u32 {
        let group = group.unwrap_or_else(|| {
            self.groups.push(Group { parent: self.groups.len() as u32, ..Group::default() });
            self.groups.len() as u32 - 1
        });
        if group != PINNED {
            let next_def = self.next_def[usize::from(reg.0)];
            self.get(group).pieces.push(Piece { reg, end: node, next_def, start: None });
            self.get(group).open += 1;
        }
        self.live.insert(reg);
        self.group_of[usize::from(reg.0)] = group;
        group
    }

    /// Ends a range at its definition.
    pub fn close(&mut self, reg: Reg, node: u32) {
        let group = self.of(reg);
        let group = self.get(group);
        if let Some(piece) = group.pieces.iter_mut().rfind(|piece| piece.reg == reg && piece.start.is_none()) {
            piece.start = Some(node);
            group.open -= 1;
        }
        self.live.remove(reg);
        self.next_def[usize::from(reg.0)] = node;
    }

    /// Joins two groups. A web too large to move cheaply is pinned.
    pub fn union(&mut self, a: u32, b: u32) -> u32 {
        const MOST_PIECES: usize = 64;
        let (kept, merged) = (a.min(b), a.max(b));
        if kept != merged {
            let merged = std::mem::replace(self.get(merged), Group { parent: kept, ..Group::default() });
            if kept != PINNED {
                let group = self.get(kept);
                group.pieces.extend(merged.pieces);
                group.operands.extend(merged.operands);
                (group.open, group.wanted) = (group.open + merged.open, group.wanted.or(merged.wanted));
                if group.pieces.len() > MOST_PIECES {
                    return self.union(PINNED, kept);
                }
            }
        }
        kept
    }

    /// Hands a group's ranges, whose topmost definition is at hand, to the registers `offset` further on.
    pub fn shift(&mut self, group: u32, offset: i32, node: u32) {
        for piece in std::mem::take(&mut self.get(group).pieces) {
            let new = shifted(piece.reg, offset);
            if piece.start.is_none() {
                self.live.remove(piece.reg);
                self.open(new, piece.end, Some(PINNED));
            }
            // Unless the old register has been defined again on the way here, it is now free down to its next range.
            let old = &mut self.next_def[usize::from(piece.reg.0)];
            if piece.start == Some(*old) {
                *old = piece.next_def;
            }
            self.next_def[usize::from(new.0)] = node;
        }
    }
}

pub fn shifted(reg: Reg, offset: i32) -> Reg {
    Reg((i32::from(reg.0) + offset) as u16)
}

/// The smallest range that holds them all.
pub fn span(ranges: impl Iterator<Item = RegRange>) -> RegRange {
    let bounds = ranges.map(|regs| (regs.first.0, regs.first.0 + u16::from(regs.size)));
    let (start, end) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).expect("a group has an operand");
    Reg(start).range(usize::from(end - start).min(u8::MAX.into()))
}
