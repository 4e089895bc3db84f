//! Which accesses can touch the same memory, and which loads nothing can have written before.

use super::addresses::base_and_offset;
use crate::llvm::{Flags, Function, Inst, Module, Op, Ordering, ParamFlags, Query, Scope, Space, Value};

/// What an address points into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Unknown,
    /// What a pointer argument of the kernel points to, which other such arguments may point to as well.
    Argument,
    /// A slot, a variable or a `noalias` argument, by the value of its address. No other object overlaps it.
    Distinct(Value),
}

impl Object {
    fn may_overlap(self, other: Self) -> bool {
        self == other || self == Self::Unknown || other == Self::Unknown
    }
}

/// By value.
pub fn objects(function: &Function, module: &Module) -> Vec<Object> {
    let root = |(index, inst): (usize, &Inst)| match inst.op {
        Op::SlotAddress(_) => Object::Distinct(Value(index as u32)),
        // All variables of dynamic size have the same address.
        Op::GlobalAddress(global) if module.globals[global.index()].is_defined => Object::Distinct(Value(index as u32)),
        Op::Load(_) if inst.ty.space().is_some() => {
            let (base, offset) = base_and_offset(function, inst.args[0]);
            let params = if function[base].op == Op::Query(Query::KernargPtr) { &function.params[..] } else { &[] };
            match params.binary_search_by_key(&offset, |param| param.offset.into()).map(|found| params[found]) {
                Ok(param) if param.flags.contains(ParamFlags::NO_ALIAS) && param.pointee.is_none() => {
                    Object::Distinct(Value(index as u32))
                }
                Ok(_) if inst.ty.bits() == 64 => Object::Argument,
                _ => Object::Unknown,
            }
        }
        _ => Object::Unknown,
    };
    let mut objects: Vec<_> = function.values.iter().enumerate().map(root).collect();
    for value in function.insts().filter(|&value| function[value].ty.space().is_some()) {
        let inst = &function[value];
        objects[value.index()] = match inst.op {
            Op::PtrAdd => objects[inst.args[0].index()],
            Op::Phi => {
                let mut starts =
                    inst.args.iter().filter(|&&arg| start_of(function, arg) != value).map(|arg| objects[arg.index()]);
                starts.next().filter(|&first| starts.all(|other| other == first)).unwrap_or(Object::Unknown)
            }
            _ => continue,
        };
    }
    // A variable that others can see may be what a plain argument points to.
    for (object, inst) in objects.iter_mut().zip(&function.values) {
        if let Object::Distinct(root) = *object
            && matches!(function[root].op, Op::GlobalAddress(_))
            && inst.ty.bits() == 64
        {
            *object = Object::Argument;
        }
    }
    objects
}

/// The pointer that a few offsets were added to.
fn start_of(function: &Function, address: Value) -> Value {
    let base = |&address: &Value| (function[address].op == Op::PtrAdd).then(|| function[address].args[0]);
    std::iter::successors(Some(address), base).take(8).last().unwrap_or(address)
}

/// For accesses whose offsets cannot be compared.
pub fn may_alias((first, first_object): (Space, Object), (second, second_object): (Space, Object)) -> bool {
    let is_constant = first == Space::Constant || second == Space::Constant;
    !is_constant
        && (first == second || first == Space::Flat || second == Space::Flat)
        && first_object.may_overlap(second_object)
}

/// Marks the global loads of a kernel that no write can come before. Those whose object the kernel never writes at all
/// become loads from constant memory.
pub fn mark_invariant_loads(function: &mut Function, objects: &[Object]) {
    // Each of the first few objects has a bit.
    let mut numbered = Vec::new();
    let mut bits = |object: Object| {
        let index = numbered.iter().position(|&known| known == object).unwrap_or(numbered.len());
        numbered.extend((index == numbered.len() && index < 63).then_some(object));
        if object == Object::Unknown { u64::MAX } else { 1 << index }
    };
    let mut touched = vec![0; function.values.len()];
    let mut written_in = vec![0; function.blocks.len()];
    let (mut barriers, mut handovers, mut follows_barrier) = (Vec::new(), Vec::new(), false);
    for value in function.insts() {
        let inst = &function[value];
        match inst.op {
            Op::Barrier => barriers.push(value),
            // The fence after a barrier receives only what was written before one.
            Op::Fence(ordering, _) if ordering.acquires() && !follows_barrier => handovers.push(value),
            op if op.access().is_some_and(|access| access.ordering.acquires()) => handovers.push(value),
            _ => {}
        }
        follows_barrier = matches!(inst.op, Op::Barrier);
        touched[value.index()] = match (inst.op, inst.op.access()) {
            (_, Some(access)) if matches!(access.space, Space::Local | Space::Private | Space::Constant) => continue,
            (_, Some(_)) if inst.plain_access().is_some() => bits(objects[inst.args[0].index()]),
            (Op::Atomic(..), Some(access)) if access.ordering == Ordering::Monotonic => {
                bits(objects[inst.args[0].index()])
            }
            (Op::Fence(_, scope), _) if scope > Scope::Workgroup => u64::MAX,
            (op, access) if op.writes_memory() || access.is_some() => u64::MAX,
            _ => continue,
        };
        written_in[inst.block.index()] |= if is_plain_load(inst) { 0 } else { touched[value.index()] };
    }
    let written_anywhere = written_in.iter().fold(0, |all, written| all | written);
    // What another wave wrote need not lie on any path to here.
    for value in handovers {
        touched[value.index()] |= written_anywhere;
        written_in[function[value].block.index()] |= written_anywhere;
    }
    let mut written_before = spread(function, &written_in);
    if let Some(published) = published_across_branches(function, &barriers, &touched, &written_before) {
        for &barrier in &barriers {
            touched[barrier.index()] |= published;
            written_in[function[barrier].block.index()] |= published;
        }
        written_before = spread(function, &written_in);
    }
    for (block, mut written) in function.blocks.iter().zip(written_before) {
        for &value in &block.insts {
            let (inst, touched) = (&mut function.values[value.index()], touched[value.index()]);
            match inst.op {
                _ if !is_plain_load(inst) => written |= touched,
                Op::Load(ref mut access) if access.space == Space::Global && touched & written == 0 => {
                    inst.flags |= Flags::INVARIANT;
                    access.space = if touched & written_anywhere == 0 { Space::Constant } else { access.space };
                }
                _ => {}
            }
        }
    }
}

/// By block: what is written on some path to it.
fn spread(function: &Function, written_in: &[u64]) -> Vec<u64> {
    let mut written_before = vec![0; function.blocks.len()];
    let mut work: Vec<_> = function.block_ids().rev().collect();
    while let Some(block) = work.pop() {
        let written = written_before[block.index()] | written_in[block.index()];
        for &succ in &function[block].succs {
            if written & !written_before[succ.index()] != 0 {
                written_before[succ.index()] |= written;
                work.push(succ);
            }
        }
    }
    written_before
}

/// Waves that branch apart may meet at different barriers. If so, gives what is written before any of them.
fn published_across_branches(
    function: &mut Function,
    barriers: &[Value],
    touched: &[u64],
    written_before: &[u64],
) -> Option<u64> {
    if barriers.len() < 2 {
        return None;
    }
    let dominators = function.take_dominators();
    let is_chain =
        barriers.windows(2).all(|pair| dominators.dominates(function[pair[0]].block, function[pair[1]].block));
    function.dominators = Some(dominators);
    if is_chain {
        return None;
    }
    let mut published = 0;
    for run in barriers.chunk_by(|&a, &b| function[a].block == function[b].block) {
        let (block, last) = (function[run[0]].block, run[run.len() - 1]);
        let writes = function[block]
            .insts
            .iter()
            .take_while(|&&value| value != last)
            .filter(|&&value| !is_plain_load(&function[value]));
        published |= writes.fold(written_before[block.index()], |all, value| all | touched[value.index()]);
    }
    Some(published).filter(|&published| published != 0)
}

fn is_plain_load(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load(_)) && inst.plain_access().is_some()
}
