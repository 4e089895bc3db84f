//! Which accesses can touch the same memory.

use super::addresses::base_and_offset;
use crate::llvm::{Function, Inst, Module, Op, ParamFlags, Query, Space, Value};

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
