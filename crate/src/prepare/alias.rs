//! Which accesses can touch the same memory.
//!
//! A pointer keeps the object that it was derived from, whatever is added to it. So objects are found at the roots (slots,
//! variables and the kernel's arguments) and passed forwards, in one walk, through offsets and through phis that agree.

use super::addresses::base_and_offset;
use crate::llvm::{Function, Module, Op, Param, ParamFlags, Query, Space, Value};

const SEARCHED_OFFSETS: usize = 7;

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

/// Where an access goes, when its offset cannot be compared with another's.
#[derive(Clone, Copy)]
pub struct Location {
    pub space: Space,
    pub object: Object,
}

impl Location {
    pub fn may_alias(self, other: Self) -> bool {
        let is_in = |space| self.space == space || other.space == space;
        !is_in(Space::Constant)
            && (self.space == other.space || is_in(Space::Flat))
            && self.object.may_overlap(other.object)
    }
}

/// By value.
pub fn objects(function: &Function, module: &Module) -> Vec<Object> {
    let values = (0..function.values.len() as u32).map(Value);
    let mut objects: Vec<_> = values.map(|value| root_object(function, module, value)).collect();
    for value in function.insts().filter(|&value| function[value].ty.space().is_some()) {
        let inst = &function[value];
        objects[value.index()] = match inst.op {
            Op::PtrAdd => objects[inst.args[0].index()],
            Op::Phi => {
                // An operand that only steps the phi on stays in its object.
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

/// The object of a pointer that is not derived from another.
fn root_object(function: &Function, module: &Module, value: Value) -> Object {
    let inst = &function[value];
    match inst.op {
        Op::SlotAddress(_) => Object::Distinct(value),
        // All variables of dynamic size have the same address.
        Op::GlobalAddress(global) if module.globals[global.index()].is_defined => Object::Distinct(value),
        Op::Load(_) if inst.ty.space().is_some() => match parameter_at(function, inst.args[0]) {
            Some(param) if param.flags.contains(ParamFlags::NO_ALIAS) && param.pointee.is_none() => {
                Object::Distinct(value)
            }
            Some(_) if inst.ty.bits() == 64 => Object::Argument,
            _ => Object::Unknown,
        },
        _ => Object::Unknown,
    }
}

/// The kernel's parameter that starts at an address.
fn parameter_at(function: &Function, address: Value) -> Option<&Param> {
    let (base, offset) = base_and_offset(function, address);
    if function[base].op != Op::Query(Query::KernargPtr) {
        return None;
    }
    let index = function.params.binary_search_by_key(&offset, |param| param.offset.into()).ok()?;
    Some(&function.params[index])
}

/// The pointer that a few offsets were added to.
fn start_of(function: &Function, mut address: Value) -> Value {
    for _ in 0..SEARCHED_OFFSETS {
        if function[address].op == Op::PtrAdd {
            address = function[address].args[0];
        }
    }
    address
}
