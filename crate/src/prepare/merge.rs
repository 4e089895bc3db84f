//! Merges the loads, and the stores, of adjacent bytes in a block, and trims the ends of a load that nothing reads.
//!
//! A merged load takes the place of its first member, and a merged store that of its last. One walk over a block
//! collects accesses with the same base into open groups, and closes a group when an instruction comes that its members
//! may not move across. Each group is then sorted by offset and cut greedily into accesses that the hardware has.

use std::ops::Range;

use super::addresses::base_and_offset;
use super::alias::{Location, Object};
use super::builder::{Builder, Values};
use super::fold::is_legal;
use super::rebuild::Rebuilder;
use crate::llvm::{Access, Block, Effect, Flags, Function, Inst, Module, Op, Query, Space, Type, Value, low_bits};

/// These bound the work for each access.
const OPEN_GROUPS: usize = 32;
const GROUP_MEMBERS: usize = 256;
/// Accesses this far from their base are left alone, so that no arithmetic on offsets overflows.
const FURTHEST_OFFSET: u64 = 1 << 30;
/// The longest accesses of the vector and the scalar unit, in bytes.
const VECTOR_BYTES: i64 = 16;
const SCALAR_BYTES: i64 = 64;
/// Reading a gap in the kernel's arguments is harmless. This many bytes of it cost less than another load.
const ARGUMENT_GAP: i64 = 12;
/// So many, if one load then gets them all. Among several, one that took the registers of another's gap would wait.
const LONE_LOAD_GAP: i64 = 32;
const HIDDEN_ARGUMENT_BYTES: u32 = 256;
/// No access gains from an alignment above 2^4.
const USEFUL_ALIGN_LOG2: u32 = 4;
/// How many offsets are looked through for a pointer's alignment.
const SEARCH_DEPTH: usize = 8;

#[derive(Clone)]
struct Member {
    value: Value,
    position: usize,
    bytes: Range<i64>,
    align_log2: u8,
}

/// What accesses must share to be merged.
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    base: Value,
    space: Space,
    flags: Flags,
    is_store: bool,
}

/// Accesses that may all move to the place of any one of them.
struct Group {
    kind: Kind,
    members: Vec<Member>,
    /// What has been stored from the same base since a group of loads began.
    stored: Vec<Range<i64>>,
}

impl Group {
    fn is_invariant(&self) -> bool {
        self.kind.flags.contains(Flags::INVARIANT)
    }

    /// Takes note of the next access, and tells whether the group must be closed before it.
    fn ends_at(&mut self, kind: Kind, bytes: &Range<i64>, objects: &[Object]) -> bool {
        let own = self.kind;
        if own == kind
            && (self.members.len() >= GROUP_MEMBERS || self.stored.iter().any(|stored| overlap(stored, bytes)))
        {
            return true;
        }
        if (!kind.is_store && !own.is_store) || self.is_invariant() {
            return false;
        }
        if own.base != kind.base {
            let [first, second] =
                [own, kind].map(|kind| Location { space: kind.space, object: objects[kind.base.index()] });
            return first.may_alias(second);
        }
        if own.is_store {
            return self.members.iter().any(|member| overlap(&member.bytes, bytes));
        }
        // The loads so far come before this store anyway. Only a later one of the same bytes cannot join them.
        self.stored.push(bytes.clone());
        self.stored.len() > GROUP_MEMBERS
    }
}

struct Merged {
    base: Value,
    start: i64,
    access: Access,
    flags: Flags,
    members: Vec<Member>,
    /// The new load, once the copy has come to the first member.
    loaded: Option<Value>,
}

pub struct Merges {
    merged: Vec<Merged>,
    /// By value: its entry in `merged`.
    part_of: Vec<Option<u32>>,
}

fn overlap(first: &Range<i64>, second: &Range<i64>) -> bool {
    first.start < second.end && second.start < first.end
}

/// The bytes of an access that matter, in whole units, given its demanded bits.
fn used_bytes(inst: &Inst, access: Access, demanded: u64) -> Range<u32> {
    match inst.ty {
        Type::Units(_) => 4 * demanded.trailing_zeros()..4 * (demanded.ilog2() + 1),
        Type::I64 => demanded.trailing_zeros() / 32 * 4..demanded.ilog2() / 32 * 4 + 4,
        _ => 0..access.bytes.into(),
    }
}

fn groups(function: &Function, block: &Block, objects: &[Object], demanded: &[u64]) -> Vec<Group> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for (position, &value) in block.insts.iter().enumerate().filter(|(_, value)| demanded[value.index()] != 0) {
        let inst = &function[value];
        let Some(access) = inst.plain_access().filter(|_| matches!(inst.op, Op::Load(_) | Op::Store(_))) else {
            if inst.is_needed() || matches!(inst.op, Op::Target(_, Effect::Reads)) {
                closed.extend(open.extract_if(.., |group| !group.is_invariant()));
            }
            continue;
        };
        let (base, offset) = base_and_offset(function, inst.args[0]);
        let used = used_bytes(inst, access, demanded[value.index()]);
        let Some(end) = offset.checked_add(used.end.into()).filter(|end| end.unsigned_abs() < FURTHEST_OFFSET) else {
            closed.append(&mut open);
            continue;
        };
        let kind = Kind { base, space: access.space, flags: inst.flags, is_store: inst.ty == Type::Void };
        let bytes = offset + i64::from(used.start)..end;
        closed.extend(open.extract_if(.., |group| group.ends_at(kind, &bytes, objects)));

        let member = Member { value, position, bytes, align_log2: access.part(used.start.into(), 0).align_log2 };
        match open.iter_mut().find(|group| group.kind == kind) {
            Some(group) => group.members.push(member),
            None => open.push(Group { kind, members: vec![member], stored: Vec::new() }),
        }
        if open.len() > OPEN_GROUPS {
            closed.push(open.remove(0));
        }
    }
    closed.append(&mut open);
    closed
}

/// The longest access that serves the first of some members, which are sorted by offset, and how many it serves.
fn longest_access(
    function: &Function,
    kind: Kind,
    base_align_log2: u32,
    members: &[Member],
    argument_gap: i64,
) -> (Access, usize) {
    let is_arguments = function[kind.base].op == Op::Query(Query::KernargPtr);
    let is_uniform =
        is_arguments || (kind.space == Space::Constant && matches!(function[kind.base].op, Op::GlobalAddress(_)));
    let segment_end = if function.reads_implicit_args {
        function.implicit_offset() + HIDDEN_ARGUMENT_BYTES
    } else {
        function.kernarg_bytes
    };

    let Range { start, mut end } = members[0].bytes;
    let align_log2 = members[0].align_log2.max(base_align_log2.min(start.trailing_zeros()) as u8);
    let is_aligned = align_log2 >= 2 || matches!(kind.space, Space::Global | Space::Constant);
    let longest = if is_uniform && align_log2 >= 2 { SCALAR_BYTES } else { VECTOR_BYTES };
    let gap = if is_arguments { argument_gap } else { 0 };
    let up_to = |end: i64| Access { bytes: (end - start) as u8, align_log2, ..Access::plain(kind.space, 1) };

    let (mut access, mut served) = (up_to(end), 1);
    for (index, next) in members.iter().enumerate().skip(1) {
        if next.bytes.start > end + gap || next.bytes.end - start > longest {
            break;
        }
        end = end.max(next.bytes.end);
        let padded = start + ((end - start) as u64).next_power_of_two() as i64;
        let can_pad = is_arguments && padded <= i64::from(segment_end) && padded - end <= gap;
        let longer = up_to(if can_pad { padded } else { end });
        if longer.bytes >= 4 && is_aligned && is_legal(longer) {
            (access, served) = (longer, index + 1);
        }
    }
    (access, served)
}

impl Merges {
    pub fn find(function: &Function, module: &Module, objects: &[Object], demanded: &[u64]) -> Self {
        let mut merges = Self { merged: Vec::new(), part_of: vec![None; function.values.len()] };
        for block in &function.blocks {
            for group in groups(function, block, objects, demanded) {
                merges.divide(function, module, group);
            }
        }
        merges
    }

    /// Cuts a group into the longest accesses that the hardware has.
    fn divide(&mut self, function: &Function, module: &Module, mut group: Group) {
        group.members.sort_by_key(|member| member.bytes.start);
        let Kind { base, flags, .. } = group.kind;
        let base_align_log2 = alignment(function, module, base);
        let mut rest = &group.members[..];
        while let [first, ..] = rest {
            let with_gap = |gap| longest_access(function, group.kind, base_align_log2, rest, gap);
            let lone = (rest.len() == group.members.len()).then(|| with_gap(LONE_LOAD_GAP));
            let (access, count) =
                lone.filter(|&(_, count)| count == rest.len()).unwrap_or_else(|| with_gap(ARGUMENT_GAP));
            let members;
            (members, rest) = rest.split_at(count);
            let is_improved = |old: Access| old.bytes != access.bytes || old.align_log2 < access.align_log2;
            if count > 1 || function[first.value].op.access().is_some_and(is_improved) {
                for member in members {
                    self.part_of[member.value.index()] = Some(self.merged.len() as u32);
                }
                let (start, members) = (first.bytes.start, members.to_vec());
                self.merged.push(Merged { base, start, access, flags, members, loaded: None });
            }
        }
    }

    /// What takes the place of a load or store, if it is part of a merged one. `wanted` is its demanded bits.
    pub fn rewrite(&mut self, new: &mut Rebuilder, old: Value, inst: &Inst, wanted: u64) -> Option<Value> {
        let merged = &mut self.merged[self.part_of[old.index()]? as usize];
        let base = new.value(merged.base);
        if inst.ty != Type::Void {
            let (_, offset) = base_and_offset(new.old, new.old[old].args[0]);
            let bytes = offset..offset + i64::from(inst.op.access()?.bytes);
            return Some(merged.load(&mut new.builder, base, bytes, inst.ty, wanted));
        }
        let last = merged.members.iter().max_by_key(|member| member.position)?;
        // Nothing uses a store, so any value can stand for an earlier one.
        Some(if last.value == old { merged.store(new, base) } else { base })
    }
}

impl Merged {
    fn unit_count(&self) -> u32 {
        u32::from(self.access.bytes).div_ceil(4)
    }

    fn store(&self, new: &mut Rebuilder, base: Value) -> Value {
        let mut units = vec![new.builder.word(0); self.unit_count() as usize];
        for member in &self.members {
            let value = new.value(new.old[member.value].args[1]);
            let width = 8 * (member.bytes.end - member.bytes.start) as u32;
            for (index, unit) in new.builder.units(value).into_iter().enumerate() {
                let first_bit = 8 * (member.bytes.start - self.start) as u32 + 32 * index as u32;
                new.builder.insert_bits(&mut units, first_bit, unit, width.min(32));
            }
        }
        let address = new.builder.with(Op::PtrAdd, base, self.start as u64);
        let data = new.builder.op(Op::Build, Type::of_units(self.unit_count()), &units);
        new.builder.emit(Op::Store(self.access), Type::Void, &[address, data], self.flags)
    }

    /// Some of the loaded bytes. Those beyond the ends were trimmed because nothing reads them.
    fn load(&mut self, builder: &mut Builder, base: Value, bytes: Range<i64>, ty: Type, wanted: u64) -> Value {
        let count = self.unit_count();
        let loaded = *self.loaded.get_or_insert_with(|| {
            let address = builder.with(Op::PtrAdd, base, self.start as u64);
            builder.emit(Op::Load(self.access), Type::of_units(count), &[address], self.flags)
        });
        let (first, size) = (bytes.start - self.start, bytes.end - bytes.start);
        if first >= 0 && first % 4 == 0 && size >= 4 && first + size <= 4 * i64::from(count) {
            return builder.op(Op::Extract(first as u32 / 4), ty, &[loaded]);
        }
        let (units, width) = (builder.units(loaded), 8 * size.min(4) as u32);
        let piece = |start: i64| match u32::try_from(8 * start) {
            Ok(first_bit) if first_bit + width <= 32 * count => {
                let bits = builder.extract_bits(&units, first_bit, width);
                if wanted <= low_bits(width) { bits } else { builder.with(Op::And, bits, low_bits(width)) }
            }
            _ => builder.undef(Type::I32),
        };
        let pieces: Values = (first..first + size).step_by(4).map(piece).collect();
        builder.op(Op::Build, ty, &pieces)
    }
}

/// The logarithm of an alignment that a pointer is certain to have.
fn alignment(function: &Function, module: &Module, mut pointer: Value) -> u32 {
    let mut align = USEFUL_ALIGN_LOG2;
    for _ in 0..SEARCH_DEPTH {
        let inst = &function[pointer];
        match inst.op {
            Op::PtrAdd => {
                align = align.min(function.known[inst.args[1].index()].trailing_zeros());
                pointer = inst.args[0];
            }
            Op::GlobalAddress(global) => return align.min(module.globals[global.index()].align.trailing_zeros()),
            Op::Query(Query::KernargPtr) => return align,
            _ => break,
        }
    }
    align.min(function.known[pointer.index()].trailing_zeros())
}
