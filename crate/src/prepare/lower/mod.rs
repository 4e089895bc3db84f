//! Takes values apart into *parts* of the few types that selection knows.
//!
//! A scalar of up to 64 bits is one part; a wider one, its 64-bit pieces. Vectors, arrays and structs are the parts of
//! their members. An integer that is narrower than its part, and a `bfloat`, leave the bits above them unspecified.
//!
//! One walk down the dominator tree gives every old value its list of parts. Moving members about only picks from those
//! lists and makes no code. Operations that depend on the unspecified bits extend their operands first, and `combine`
//! later drops the extensions that were needless.

mod builtins;
mod calls;
mod convert;
mod float;
mod int;
mod integer;
mod memory;
mod packing;
mod rounding;
mod scalar;
mod vector;

use std::ops::Range;

use self::builtins::Builtin;
use super::builder::{Builder, Values};
use super::expand::is_overaligned;
use super::freeze;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::llvm::{BlockId, Function, Inst, KnownBits, Module, Op, SourceOp, Space, Type, Types, Value};

/// What lowering keeps from one function to the next.
pub struct Context {
    /// By function.
    builtins: Vec<Option<Builtin>>,
    is_defined: Vec<bool>,
    /// Whether a function that is defined here takes a `byval` argument aligned beyond the stack.
    realigns_copies: bool,
    /// How many more values and parts the module may have.
    allowance: usize,
    pub errors: Vec<Diagnostic>,
}

impl Context {
    pub fn new(module: &Module) -> Self {
        Self {
            builtins: module.functions.iter().map(Builtin::of).collect(),
            is_defined: module.functions.iter().map(|function| !function.is_declaration()).collect(),
            realigns_copies: module
                .functions
                .iter()
                .flat_map(|function| &function.params)
                .any(|param| is_overaligned(module.target, &module.types, param)),
            allowance: limits::INSTRUCTIONS,
            errors: Vec::new(),
        }
    }
}

/// A phi whose parts get their operands at the end.
struct OpenPhi {
    old: Value,
    new_phis: Values,
}

struct Lower<'a, 'source> {
    old: &'a Function,
    module: &'a mut Module<'source>,
    types: &'a Types,
    context: &'a mut Context,
    builder: Builder,
    /// By old value: where its parts are in `pool`.
    ranges: Vec<Option<Range<u32>>>,
    pool: Vec<Value>,
    phis: Vec<OpenPhi>,
    /// The stack slot in which callees leave the results that do not fit in registers.
    result_slot: Option<usize>,
}

/// The type of a part of a scalar.
fn part_type(ty: Type, index: usize) -> Type {
    match ty {
        Type::I1 | Type::F16 | Type::F32 | Type::F64 => ty,
        Type::Ptr(space) if space != Space::Constant32 && ty.bits() <= 64 => ty,
        Type::Ptr(Space::BufferPointer) if index == 2 => Type::I32,
        _ if ty.bits() <= 32 => Type::I32,
        _ => Type::I64,
    }
}

pub fn run(mut old: Function, module: &mut Module, context: &mut Context) -> Result<Function, Diagnostic> {
    freeze::forget_promises(&mut old);
    let types = std::mem::take(&mut module.types);
    let builder = Builder::like(&mut old);
    let (ranges, pool) = (vec![None; old.values.len()], Vec::with_capacity(old.values.len()));
    let lowered =
        Lower { old: &old, module, types: &types, context, builder, ranges, pool, phis: Vec::new(), result_slot: None }
            .function();
    module.types = types;
    lowered
}

impl Lower<'_, '_> {
    fn function(mut self) -> Result<Function, Diagnostic> {
        let old = self.old;
        self.arguments()?;
        for block in self.builder.dominators.order().to_vec() {
            self.builder.block = block;
            for &value in &old[block].insts {
                self.builder.origin = old[value].origin;
                let parts = if old[value].is_phi() { self.phi(value) } else { self.instruction(&old[value]) };
                self.define(value, &parts);
                self.check_size()?;
            }
        }
        for OpenPhi { old: phi, new_phis } in std::mem::take(&mut self.phis) {
            self.builder.origin = old[phi].origin;
            for (slot, &pred) in old[old[phi].block].preds.iter().enumerate() {
                self.builder.block = pred;
                let parts = self.parts(old[phi].args[slot]);
                let parts = if self.has_small_lanes(old[phi].ty) { self.pack(&parts, old[phi].ty) } else { parts };
                for (&new, part) in new_phis.iter().zip(parts) {
                    self.builder.function[new].args[slot] = part;
                }
                self.check_size()?;
            }
        }
        self.context.allowance -= self.size();
        Ok(self.builder.finish())
    }

    /// A part that is only passed on costs much less than a new value.
    fn size(&self) -> usize {
        self.builder.function.values.len() + self.pool.len() / 8
    }

    fn check_size(&self) -> Result<(), Diagnostic> {
        if self.size() <= self.context.allowance {
            return Ok(());
        }
        Err(limits::too_many_instructions(self.module.origins[self.builder.origin.index()].span))
    }

    fn refuse(&mut self, inst: &Inst, message: &str, remedy: &str) -> Values {
        if self.context.errors.iter().all(|error| error.message != message) {
            self.context.errors.push(Diagnostic::error(self.module.origin(inst).span, message, remedy));
        }
        self.filled(inst.ty, Op::Undef)
    }

    fn define(&mut self, value: Value, parts: &[Value]) {
        debug_assert_eq!(parts.len() as u64, self.types.parts(self.old[value].ty), "{:?}", self.old[value]);
        self.ranges[value.index()] = Some(self.pool.len() as u32..(self.pool.len() + parts.len()) as u32);
        self.pool.extend_from_slice(parts);
    }

    /// Constants are lowered where they are used.
    fn parts(&mut self, value: Value) -> Values {
        match &self.ranges[value.index()] {
            Some(range) => Values::from_slice(&self.pool[range.start as usize..range.end as usize]),
            None => {
                debug_assert_eq!(self.old[value].block, BlockId::NONE);
                self.instruction(&self.old[value])
            }
        }
    }

    fn part(&mut self, value: Value) -> Value {
        match (&self.ranges[value.index()], &self.old[value]) {
            (Some(range), _) => self.pool[range.start as usize],
            (_, &Inst { op: Op::Const(bits), ty, .. }) => self.builder.constant(part_type(ty, 0), bits),
            _ => self.parts(value)[0],
        }
    }

    /// Makes a value for each part of a type.
    fn make_parts(&mut self, ty: Type, make: &dyn Fn(&mut Builder, Type) -> Value) -> Values {
        let mut parts = Values::new();
        for leaf in self.types.leaves(ty) {
            let element = self.types.element(leaf.ty);
            let per_lane = self.types.parts(element) as usize;
            for index in 0..self.types.parts(leaf.ty) as usize {
                parts.push(make(&mut self.builder, part_type(element, index % per_lane)));
            }
        }
        parts
    }

    /// Every part is `Undef`, or a `Const`.
    fn filled(&mut self, ty: Type, op: Op) -> Values {
        let element = self.types.element(ty);
        if (1..=64).contains(&element.bits()) {
            return smallvec::smallvec![self.builder.op(op, part_type(element, 0), &[]); self.types.parts(ty) as usize];
        }
        self.make_parts(ty, &|builder, ty| builder.op(op, ty, &[]))
    }

    /// Such vectors stay packed in phis, which saves registers across blocks.
    fn has_small_lanes(&self, ty: Type) -> bool {
        self.types.lanes(ty).is_some_and(|lanes| lanes > 1) && matches!(self.types.element(ty).bits(), 8 | 16)
    }

    /// Of a phi that only starts at constants and steps by constants. They make an `or` with it a sum, in time for
    /// neighbouring accesses to be found.
    fn trailing_zeros_of_counter(&self, phi: Value) -> u32 {
        let old = self.old;
        let of_input = |&input: &Value| match (old[input].op, &old[input].args[..]) {
            (Op::Add, &[counter, step]) if counter == phi => old.constant(step).map_or(0, u64::trailing_zeros),
            _ => old.constant(input).map_or(0, u64::trailing_zeros),
        };
        let is_counter = matches!(old[phi].ty, Type::I32 | Type::I64);
        if is_counter { old[phi].args.iter().map(of_input).min().unwrap_or(0) } else { 0 }
    }

    fn phi(&mut self, value: Value) -> Values {
        let ty = self.old[value].ty;
        let is_packed = self.has_small_lanes(ty);
        let zeros = self.trailing_zeros_of_counter(value);
        let phi = |builder: &mut Builder, ty: Type| builder.phi(ty, KnownBits::multiple_of_power(ty.bits(), zeros));
        let phis = if is_packed {
            (0..self.types.bits(ty).div_ceil(32)).map(|_| phi(&mut self.builder, Type::I32)).collect()
        } else {
            self.make_parts(ty, &phi)
        };
        self.phis.push(OpenPhi { old: value, new_phis: phis.clone() });
        if is_packed { self.unpack(&phis, ty) } else { phis }
    }

    fn instruction(&mut self, inst: &Inst) -> Values {
        use SourceOp::*;
        let one = |value| Values::from_buf_and_len([value; 4], 1);
        match inst.op {
            Op::Const(bits) if inst.ty.bits() > 64 => {
                let mut parts = self.filled(inst.ty, Op::Const(0));
                parts[0] = self.builder.constant(Type::I64, bits);
                parts
            }
            Op::Const(bits) => one(self.builder.constant(part_type(inst.ty, 0), bits)),
            Op::Undef | Op::Source(Nothing) => self.filled(inst.ty, Op::Undef),
            Op::Source(Zero) => self.filled(inst.ty, Op::Const(0)),
            Op::GlobalAddress(_) | Op::FunctionAddress(_) | Op::SlotAddress(_) | Op::OutgoingAddress(_) => {
                one(self.address(inst))
            }
            Op::Query(query) => one(self.query(query)),
            Op::Source(ActiveLanes(first)) => one(self.active_lanes(inst.ty, first)),
            Op::RaiseStack | Op::Pin => {
                self.parts(inst.args[0]).into_iter().map(|part| self.in_place(inst.op, part)).collect()
            }
            Op::Source(GetRounding) => one(self.get_rounding()),
            Op::Source(SetRounding) => self.set_rounding(inst.args[0]),
            Op::Source(Identity) => self.parts(inst.args[0]),
            Op::Source(Freeze) => self.parts(inst.args[0]).into_iter().map(|part| self.freeze(part)).collect(),
            Op::Build => inst.args.iter().flat_map(|&arg| self.parts(arg)).collect(),
            Op::Bitcast => self.bitcast(inst),
            Op::Source(
                Splat | ExtractElement | InsertElement | Shuffle | ExtractMember(_) | InsertMember(_) | Reduce(_),
            ) => self.rearrange(inst),
            Op::Select if self.old[inst.args[0]].ty == Type::I1 => self.select(inst),
            Op::Load(access) => self.load(inst, access),
            Op::Store(access) => self.store(inst, access),
            Op::Atomic(_, access) | Op::CompareSwap(access) => self.atomic(inst, access),
            Op::Source(MemCopy | MemMove | MemSet) => self.block_operation(inst),
            Op::Source(Call(site)) => self.call(inst, site),
            Op::Target(..) | Op::InlineAsm(_) => self.opaque(inst),
            Op::Return | Op::Branch | Op::Jump | Op::Fence(..) | Op::Barrier(_) | Op::Trap(_) | Op::EndWave => {
                let args = match inst.op {
                    Op::Return => self.result(inst),
                    Op::Branch => self.parts(inst.args[0]),
                    _ => Values::new(),
                };
                self.builder.emit(inst.op, Type::Void, &args, inst.flags);
                // A trap may stand in for a call that has a result.
                if inst.ty == Type::Void { Values::new() } else { self.filled(inst.ty, Op::Undef) }
            }
            // These need no change, and are most of what there is.
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::FAdd | Op::FSub | Op::FMul
                if matches!(inst.ty, Type::I32 | Type::I64 | Type::F32 | Type::F64) =>
            {
                let args = [self.part(inst.args[0]), self.part(inst.args[1])];
                one(self.builder.emit(inst.op, inst.ty, &args, inst.flags))
            }
            _ => self.each_lane(inst),
        }
    }

    /// A boolean converts exactly in any mode, and needs no pin.
    fn in_place(&mut self, op: Op, part: Value) -> Value {
        if self.builder.ty(part) == Type::I1 { part } else { self.builder.apply(op, &[part]) }
    }

    /// What is known of the part rests on no promise, and nothing has been promoted yet, so it holds for the result.
    fn freeze(&mut self, part: Value) -> Value {
        let frozen = self.builder.apply(freeze::FREEZE, &[part]);
        if self.builder.inst(frozen).op == freeze::FREEZE {
            self.builder.function.known[frozen.index()] = self.builder.known(part);
        }
        frozen
    }
}
