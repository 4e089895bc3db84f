//! Finds the global loads of a kernel that no write can come before. They may be shared, and use the scalar cache.
//!
//! Each object has a bit, and a forward data flow finds the objects that may have been written on some path to each
//! place. Other waves need more: what they wrote lies on no path to here, yet a barrier or an acquire makes it visible.
//! The hardware's barrier only counts waves, whichever instruction each is at, and a wave that ends counts as arrived.
//! So nothing is assumed about which barrier meets which: each receives all that may have been written before any
//! barrier or release. Any other acquire receives all that the kernel writes anywhere.

use super::alias::Object;
use crate::llvm::{BarrierPart, Effect, Flags, Function, Inst, Op, Ordering, Scope, Space, Value};

/// A bit for each of the first objects that are met, and one for all later ones.
type Objects = u64;
const ALL_OBJECTS: Objects = Objects::MAX;

/// Sets `Flags::INVARIANT`. A load whose object the kernel never writes at all becomes one from constant memory.
pub fn mark_loads(function: &mut Function, objects: &[Object]) {
    let mut effects = Effects::of(function, objects);
    let written_anywhere = effects.written_in.iter().fold(0, |all, written| all | written);

    let (mut barriers, mut follows_barrier) = (Vec::new(), false);
    for value in function.insts() {
        let op = function[value].op;
        match op {
            Op::Barrier(_) => barriers.push(value),
            // The fence after a barrier receives no more than the barrier does.
            Op::Fence(..) if follows_barrier => {}
            _ if ordering(op).acquires() => effects.add_write(function, value, written_anywhere),
            _ => {}
        }
        follows_barrier = matches!(op, Op::Barrier(BarrierPart::Whole | BarrierPart::Wait));
    }
    if !barriers.is_empty() {
        let published = effects.published(function);
        for barrier in barriers {
            effects.add_write(function, barrier, published);
        }
    }

    let written_before = effects.written_before(function);
    for (block, mut written) in function.blocks.iter().zip(written_before) {
        for &value in &block.insts {
            let (inst, touched) = (&mut function.values[value.index()], effects.touched[value.index()]);
            if !is_plain_load(inst) {
                written |= touched;
            } else if let Op::Load(access) = &mut inst.op
                && access.space == Space::Global
                && touched & written == 0
            {
                inst.flags |= Flags::INVARIANT;
                if touched & written_anywhere == 0 {
                    access.space = Space::Constant;
                }
            }
        }
    }
}

struct Effects {
    /// By value: what a plain load reads, and what any other instruction may change.
    touched: Vec<Objects>,
    /// By block.
    written_in: Vec<Objects>,
}

impl Effects {
    fn of(function: &Function, objects: &[Object]) -> Self {
        let mut effects = Self { touched: vec![0; function.values.len()], written_in: vec![0; function.blocks.len()] };
        let mut numbered = Vec::new();
        for value in function.insts() {
            let inst = &function[value];
            let mut addressed = || bit_of(objects[inst.args[0].index()], &mut numbered);
            let touched = match (inst.op, inst.op.access()) {
                (_, Some(access)) if matches!(access.space, Space::Local | Space::Private | Space::Constant) => {
                    continue;
                }
                (_, Some(_)) if inst.plain_access().is_some() => addressed(),
                (Op::Atomic(..), Some(access)) if access.ordering == Ordering::Monotonic => addressed(),
                (Op::Fence(_, scope), _) if scope > Scope::Workgroup => ALL_OBJECTS,
                (Op::Target(_, Effect::WritesLds), _) => continue,
                (op, access) if op.writes_memory() || access.is_some() => ALL_OBJECTS,
                _ => continue,
            };
            if is_plain_load(inst) {
                effects.touched[value.index()] = touched;
            } else {
                effects.add_write(function, value, touched);
            }
        }
        effects
    }

    fn add_write(&mut self, function: &Function, writer: Value, objects: Objects) {
        self.touched[writer.index()] |= objects;
        self.written_in[function[writer].block.index()] |= objects;
    }

    /// By block: what is written on some path to it.
    fn written_before(&self, function: &Function) -> Vec<Objects> {
        let mut written_before = vec![0; function.blocks.len()];
        let mut work: Vec<_> = function.block_ids().rev().collect();
        while let Some(block) = work.pop() {
            let written = written_before[block.index()] | self.written_in[block.index()];
            for &succ in &function[block].succs {
                if written & !written_before[succ.index()] != 0 {
                    written_before[succ.index()] |= written;
                    work.push(succ);
                }
            }
        }
        written_before
    }

    /// What a wave may have written when it comes to any place where it can hand its writes on.
    fn published(&self, function: &Function) -> Objects {
        let mut published = 0;
        for (block, mut written) in function.blocks.iter().zip(self.written_before(function)) {
            for &value in block.insts.iter().filter(|&&value| !is_plain_load(&function[value])) {
                written |= self.touched[value.index()];
                if may_publish(function[value].op) {
                    published |= written;
                }
            }
        }
        published
    }
}

fn bit_of(object: Object, numbered: &mut Vec<Object>) -> Objects {
    if object == Object::Unknown {
        return ALL_OBJECTS;
    }
    let index = numbered.iter().position(|&known| known == object).unwrap_or(numbered.len());
    if index == numbered.len() && index < Objects::BITS as usize - 1 {
        numbered.push(object);
    }
    1 << index
}

/// A callee or inline assembly may hold a barrier of its own.
fn may_publish(op: Op) -> bool {
    matches!(op, Op::Barrier(_) | Op::Call(..) | Op::CallIndirect(_) | Op::InlineAsm(_)) || ordering(op).releases()
}

fn ordering(op: Op) -> Ordering {
    match op {
        Op::Fence(ordering, _) => ordering,
        _ => op.access().map_or(Ordering::NotAtomic, |access| access.ordering),
    }
}

fn is_plain_load(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load(_)) && inst.plain_access().is_some()
}
