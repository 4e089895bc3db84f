//! Merges the loads, and the stores, of adjacent bytes in a block, and trims the ends of a load that nothing reads.
//!
//! A merged load takes the place of its first member, and a merged store that of its last.

use std::ops::Range;

use super::addresses::base_and_offset;
use super::alias::{Object, may_alias};
use super::builder::Values;
use super::fold::is_legal;
use super::rebuild::Rebuilder;
use crate::llvm::{Access, Flags, Function, Inst, Module, Op, Query, Space, Type, Value, low_bits};
use crate::sort;

/// These bound the work for each access.
const OPEN_GROUPS: usize = 32;
const GROUP_MEMBERS: usize = 256;

#[derive(Clone)]
struct Member {
    value: Value,
    position: usize,
    bytes: Range<i64>,
    align_log2: u8,
}

/// Accesses from one base that may all move to the place of any one of them.
struct Group {
    base: Value,
    space: Space,
    flags: Flags,
    is_store: bool,
    members: Vec<Member>,
    /// What has been stored since a group of loads began.
    stored: Vec<Range<i64>>,
}

struct Merged {
    base: Value,
    start: i64,
    access: Access,
    flags: Flags,
    members: Vec<Member>,
    loaded: Option<Value>,
}

pub struct Merges {
    merged: Vec<Merged>,
    /// By value.
    part_of: Vec<Option<u32>>,
}

fn overlap(first: &Range<i64>, second: &Range<i64>) -> bool {
    first.start < second.end && second.start < first.end
}

impl Merges {
    pub fn find(function: &Function, module: &Module, objects: &[Object], demanded: &[u64]) -> Self {
        let mut merges = Self { merged: Vec::new(), part_of: vec![None; function.values.len()] };
        for block in &function.blocks {
            let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
            for (position, &value) in block.insts.iter().enumerate().filter(|(_, value)| demanded[value.index()] != 0) {
                let inst = &function[value];
                let is_steady = |group: &Group| group.flags.contains(Flags::INVARIANT);
                let (Op::Load(access) | Op::Store(access), Some(_)) = (inst.op, inst.plain_access()) else {
                    if inst.is_needed() || matches!(inst.op, Op::Target(_, crate::llvm::Effect::Reads)) {
                        closed.extend(open.extract_if(.., |group| !is_steady(group)));
                    }
                    continue;
                };
                let ((base, offset), is_store) = (base_and_offset(function, inst.args[0]), inst.ty == Type::Void);
                let used = match (inst.ty, demanded[value.index()]) {
                    (Type::Units(_), units) => 4 * units.trailing_zeros()..4 * (units.ilog2() + 1),
                    (Type::I64, bits) => bits.trailing_zeros() / 32 * 4..bits.ilog2() / 32 * 4 + 4,
                    _ => 0..access.bytes.into(),
                };
                let Some(end) = offset.checked_add(used.end.into()).filter(|end| end.unsigned_abs() < 1 << 30) else {
                    closed.append(&mut open);
                    continue;
                };
                let (bytes, align_log2) =
                    (offset + i64::from(used.start)..end, access.part(used.start.into(), 0).align_log2);
                let is_kin = |group: &Group| {
                    (group.base, group.space, group.flags, group.is_store) == (base, access.space, inst.flags, is_store)
                };
                let ends = |group: &mut Group| match () {
                    _ if is_kin(group)
                        && (group.members.len() >= GROUP_MEMBERS
                            || group.stored.iter().any(|stored| overlap(stored, &bytes))) =>
                    {
                        true
                    }
                    _ if (!is_store && !group.is_store) || is_steady(group) => false,
                    _ if group.base != base => {
                        may_alias((group.space, objects[group.base.index()]), (access.space, objects[base.index()]))
                    }
                    _ if group.is_store => group.members.iter().any(|member| overlap(&member.bytes, &bytes)),
                    _ => {
                        group.stored.push(bytes.clone());
                        group.stored.len() > GROUP_MEMBERS
                    }
                };
                closed.extend(open.extract_if(.., ends));
                let member = Member { value, position, bytes, align_log2 };
                match open.iter_mut().find(|group| is_kin(group)) {
                    Some(group) => group.members.push(member),
                    None => open.push(Group {
                        base,
                        space: access.space,
                        flags: inst.flags,
                        is_store,
                        members: vec![member],
                        stored: Vec::new(),
                    }),
                }
                closed.extend((open.len() > OPEN_GROUPS).then(|| open.remove(0)));
            }
            closed.into_iter().chain(open).for_each(|group| merges.divide(function, module, group));
        }
        merges
    }

    /// Cuts a group into the longest accesses that the hardware has.
    fn divide(&mut self, function: &Function, module: &Module, mut group: Group) {
        sort::by_key(&mut group.members, |member| member.bytes.start);
        let base_align = alignment(function, module, group.base);
        // Reading a gap in the arguments is harmless, and the scalar unit reads up to 64 bytes at once.
        let is_arguments = function[group.base].op == Op::Query(Query::KernargPtr);
        let is_scalar =
            is_arguments || (group.space == Space::Constant && matches!(function[group.base].op, Op::GlobalAddress(_)));
        let segment_end =
            if function.reads_implicit_args { function.implicit_offset() + 256 } else { function.kernarg_bytes };
        let mut rest = &group.members[..];
        while let [first, ..] = rest {
            let (start, mut end, mut best) = (first.bytes.start, first.bytes.end, (1, first.bytes.end));
            let align_log2 = first.align_log2.max(base_align.min(start.trailing_zeros()) as u8);
            let access = |end: i64| Access { bytes: (end - start) as u8, align_log2, ..Access::plain(group.space, 1) };
            for (index, next) in rest.iter().enumerate().skip(1) {
                let longest = if is_scalar && align_log2 >= 2 { 64 } else { 16 };
                if next.bytes.start > end + if is_arguments { 12 } else { 0 } || next.bytes.end - start > longest {
                    break;
                }
                end = end.max(next.bytes.end);
                let padded = start + ((end - start) as u64).next_power_of_two() as i64;
                let end =
                    if is_arguments && padded <= i64::from(segment_end) && padded - end <= 12 { padded } else { end };
                let is_aligned = align_log2 >= 2 || matches!(group.space, Space::Global | Space::Constant);
                if end - start >= 4 && is_aligned && is_legal(access(end)) {
                    best = (index + 1, end);
                }
            }
            let (members, access) = (rest.split_off(..best.0).unwrap_or_default().to_vec(), access(best.1));
            let is_changed = members.len() > 1
                || function[first.value]
                    .op
                    .access()
                    .is_some_and(|old| old.bytes != access.bytes || old.align_log2 < align_log2);
            if is_changed {
                members.iter().for_each(|member| self.part_of[member.value.index()] = Some(self.merged.len() as u32));
                self.merged.push(Merged { base: group.base, start, access, flags: group.flags, members, loaded: None });
            }
        }
    }

    pub fn rewrite(&mut self, new: &mut Rebuilder, old: Value, inst: &Inst, wanted: u64) -> Option<Value> {
        let merged = &mut self.merged[self.part_of[old.index()]? as usize];
        let (base, count) = (new.value(merged.base), u32::from(merged.access.bytes).div_ceil(4));
        if inst.ty == Type::Void {
            if merged.members.iter().max_by_key(|member| member.position)?.value != old {
                return Some(base);
            }
            let mut units = vec![new.builder.word(0); count as usize];
            for member in &merged.members {
                let (value, width) =
                    (new.value(new.old[member.value].args[1]), 8 * (member.bytes.end - member.bytes.start) as u32);
                for (index, unit) in new.builder.units(value).into_iter().enumerate() {
                    let first_bit = 8 * (member.bytes.start - merged.start) as u32 + 32 * index as u32;
                    new.builder.insert_bits(&mut units, first_bit, unit, width.min(32));
                }
            }
            let args = [
                new.builder.with(Op::PtrAdd, base, merged.start as u64),
                new.builder.op(Op::Build, Type::of_units(count), &units),
            ];
            return Some(new.builder.emit(Op::Store(merged.access), Type::Void, &args, merged.flags));
        }
        let builder = &mut new.builder;
        let loaded = *merged.loaded.get_or_insert_with(|| {
            let address = builder.with(Op::PtrAdd, base, merged.start as u64);
            builder.emit(Op::Load(merged.access), Type::of_units(count), &[address], merged.flags)
        });
        let bytes = i64::from(inst.op.access()?.bytes);
        let first = base_and_offset(new.old, new.old[old].args[0]).1 - merged.start;
        if first >= 0 && first % 4 == 0 && bytes >= 4 && first + bytes <= 4 * i64::from(count) {
            return Some(builder.op(Op::Extract(first as u32 / 4), inst.ty, &[loaded]));
        }
        let (units, width) = (builder.units(loaded), 8 * bytes.min(4) as u32);
        let piece = |start: i64| match u32::try_from(8 * start) {
            Ok(first_bit) if first_bit + width <= 32 * count => {
                let bits = builder.extract_bits(&units, first_bit, width);
                if wanted <= low_bits(width) { bits } else { builder.with(Op::And, bits, low_bits(width)) }
            }
            _ => builder.undef(Type::I32),
        };
        let pieces: Values = (first..first + bytes).step_by(4).map(piece).collect();
        Some(builder.op(Op::Build, inst.ty, &pieces))
    }
}

/// The logarithm of an alignment that a pointer is certain to have.
fn alignment(function: &Function, module: &Module, mut pointer: Value) -> u32 {
    let mut align = 4;
    for _ in 0..8 {
        let inst = &function[pointer];
        match inst.op {
            Op::PtrAdd => {
                (align, pointer) = (align.min(function.known[inst.args[1].index()].trailing_zeros()), inst.args[0])
            }
            Op::GlobalAddress(global) => return align.min(module.globals[global.index()].align.trailing_zeros()),
            Op::Query(Query::KernargPtr) => return align,
            _ => break,
        }
    }
    align.min(function.known[pointer.index()].trailing_zeros())
}
