//! Keeps the values of two instructions that could issue as a pair out of each other's banks.
//!
//! The scheduler has put such instructions side by side. Each pair needs its two results in an even and an odd register,
//! and its sources in different banks. A group heeds the wishes of those that were placed before it, the deepest loop's
//! first, for as long as that leaves it a register which the function needs anyway.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::place::Starts;
use crate::alloc::groups::{Column, GroupId, Groups};
use crate::alloc::normalize::undefined_unit;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::Task;
use crate::analysis::pairs::{Apart, Half};
use crate::ir::RegClass;
use crate::target::{Features, Op};

/// A column of a group, by its offset, had better not share one of so many banks with another.
#[derive(Clone, Copy)]
struct Wish {
    offset: usize,
    other: Column,
    banks: usize,
    loop_depth: u32,
}

#[derive(Default)]
pub struct Banks(SecondaryMap<GroupId, SmallVec<[Wish; 1]>>);

impl Banks {
    pub fn new(task: &Task, groups: &Groups) -> Self {
        let mut banks = Self::default();
        if task.class != RegClass::Vgpr || !task.function.target.supports(Features::DUAL_ISSUE) {
            return banks;
        }
        for &block in task.graph.order() {
            let insts = task.function[block].insts.iter();
            let mut unpaired: Option<Half> = None;
            for inst in insts.filter(|inst| inst.op != Op::debug_value && undefined_unit(inst).is_none()) {
                let half = Half::of(task.function, inst);
                let needs = unpaired.zip(half).and_then(|(first, second)| first.needs_apart(&second));
                unpaired = half.filter(|_| needs.is_none());
                for apart in needs.into_iter().flatten() {
                    banks.add(groups, apart, task.graph.loop_depth(block));
                }
            }
        }
        // Sources can often change places instead, so the results, which have only two banks, come first.
        for wishes in banks.0.values_mut() {
            wishes.sort_by_key(|wish| (Reverse(wish.loop_depth), wish.banks));
        }
        banks
    }

    fn add(&mut self, groups: &Groups, Apart { values, banks }: Apart, loop_depth: u32) {
        if values.iter().all(|&value| groups.contains(value)) {
            let [first, second] = values.map(|value| groups.column_of(value));
            for (own, other) in [(first, second), (second, first)] {
                self.0[own.group].push(Wish { offset: own.offset, other, banks: banks as usize, loop_depth });
            }
        }
    }

    /// The best of the `free` starts for a group, if it has any wish that the groups in `placed` bear on.
    pub fn choose(&self, id: GroupId, placed: &Starts, free: impl Fn() -> RegMask) -> Option<usize> {
        let mut starts: Option<RegMask> = None;
        for &Wish { offset, other, banks, .. } in &self.0[id] {
            let Some(start) = placed[other.group] else { continue };
            let bank = (usize::from(start) + other.offset + banks - offset % banks) % banks;
            let starts = starts.get_or_insert_with(&free);
            let narrowed = *starts & !RegMask::aligned(banks, bank);
            if !narrowed.is_empty() {
                *starts = narrowed;
            }
        }
        starts?.first()
    }
}
