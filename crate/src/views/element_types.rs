//! Which launch type suits each parameter of a kernel in LLVM IR, whose pointers do not say what they point to.
//!
//! A pointer is followed forwards through address arithmetic, phis, calls and the stack slots of unoptimised code.
//! Every access and every `getelementptr` on the way is evidence for a type, and the strongest evidence wins. A wrong
//! answer costs the user one choice in the form, so the walk ignores the order of instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Function, FunctionId, Inst, Module, Op, Shape, SourceOp, Type, Value};
use crate::sim::DataType;

/// From the weakest to the strongest. Optimisers move floats as integers and count offsets in bytes, never the reverse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Evidence {
    IntegerIndex,
    IntegerAccess,
    FloatIndex,
    FloatAccess,
}

/// A value that leads to the buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Alias {
    function: FunctionId,
    value: Value,
    /// It is the address of a stack slot that holds the pointer, and not the pointer itself.
    is_slot: bool,
}

/// For each parameter, the type of its value or of its buffer's elements, if the code shows it.
pub fn of_parameters(module: &Module, kernel: &str) -> Vec<Option<DataType>> {
    let Some(index) = module.functions.iter().position(|function| function.name == kernel) else { return Vec::new() };
    let (id, function) = (FunctionId(index as u32), &module.functions[index]);
    let uses = Uses::new(module);
    let mut types = Vec::new();
    for (number, param) in function.params.iter().enumerate() {
        types.push(match param.pointee.unwrap_or(param.ty) {
            Type::Ptr(_) if param.pointee.is_none() => argument(function, number)
                .and_then(|value| uses.element_type(Alias { function: id, value, is_slot: false })),
            ty => data_type(uses.scalar(ty), false),
        });
    }
    types
}

fn argument(function: &Function, number: usize) -> Option<Value> {
    let index = function.values.iter().position(|inst| inst.op == Op::Argument(number as u32))?;
    Some(Value(index as u32))
}

fn data_type(scalar: Type, is_unsigned: bool) -> Option<DataType> {
    use DataType::*;
    let [signed, unsigned] = match scalar {
        Type::F16 => [F16; 2],
        Type::F32 => [F32; 2],
        Type::F64 => [F64; 2],
        // A launch gives these as their bits.
        Type::BF16 => [U16; 2],
        Type::Int(1..=8) => [I8, U8],
        Type::Int(16) => [I16, U16],
        Type::Int(32) => [I32, U32],
        Type::Int(64) => [I64, U64],
        _ => return None,
    };
    Some(if is_unsigned { unsigned } else { signed })
}

struct Uses<'a> {
    module: &'a Module<'a>,
    users: FxHashMap<(FunctionId, Value), Vec<Value>>,
    /// The calls of each function, with the function that they are in.
    calls: FxHashMap<FunctionId, Vec<(FunctionId, Value)>>,
}

impl<'a> Uses<'a> {
    fn new(module: &'a Module) -> Self {
        let mut this = Self { module, users: FxHashMap::default(), calls: FxHashMap::default() };
        for (index, function) in module.functions.iter().enumerate() {
            let id = FunctionId(index as u32);
            for &user in function.blocks.iter().flat_map(|block| &block.insts) {
                for &operand in &function[user].args {
                    this.users.entry((id, operand)).or_default().push(user);
                }
                if let Some(callee) = callee(function, &function[user]) {
                    this.calls.entry(callee).or_default().push((id, user));
                }
            }
        }
        this
    }

    fn users(&self, function: FunctionId, value: Value) -> &[Value] {
        self.users.get(&(function, value)).map_or(&[], Vec::as_slice)
    }

    fn element_type(&self, pointer: Alias) -> Option<DataType> {
        let mut seen = FxHashSet::from_iter([pointer]);
        let mut worklist = vec![pointer];
        let mut votes = FxHashMap::default();
        while let Some(alias) = worklist.pop() {
            for &user in self.users(alias.function, alias.value) {
                worklist.extend(self.derived(alias, user).into_iter().filter(|&next| seen.insert(next)));
                if let Some((evidence, ty)) = self.evidence(alias, user) {
                    votes.entry((evidence, ty.name())).or_insert((ty, 0)).1 += 1;
                }
            }
        }
        // The name breaks ties, so that the order of the map does not show.
        let winner = votes.into_iter().max_by_key(|&((evidence, name), (_, count))| (evidence, count, name));
        winner.map(|(_, (ty, _))| ty)
    }

    /// What else leads to the buffer, given this use of an alias.
    fn derived(&self, alias: Alias, user: Value) -> Vec<Alias> {
        use SourceOp::*;
        let function = &self.module.functions[alias.function.index()];
        let inst = &function[user];
        let is_operand = |index: usize| inst.args.get(index) == Some(&alias.value);
        let result = Alias { value: user, ..alias };
        match inst.op {
            Op::Phi | Op::Select | Op::Add | Op::Bitcast => vec![result],
            Op::Source(SpaceCast | PtrToInt | IntToPtr | Freeze | Splat) => vec![result],
            Op::Source(InsertElement | ExtractElement | Shuffle | InsertMember(_) | ExtractMember(_)) => vec![result],
            Op::PtrAdd | Op::Source(ElementPointer(_) | PtrMask | Identity | MakeBufferResource) if is_operand(0) => {
                vec![result]
            }
            Op::Load(_) if alias.is_slot && inst.ty.space().is_some() => vec![Alias { is_slot: false, ..result }],
            Op::Store(_) if !alias.is_slot && is_operand(1) => {
                Vec::from_iter(slot_of(function, inst.args[0]).map(|value| Alias { value, is_slot: true, ..alias }))
            }
            Op::Return => {
                let calls = self.calls.get(&alias.function).into_iter().flatten();
                calls.map(|&(function, value)| Alias { function, value, ..alias }).collect()
            }
            _ => {
                let Some(callee) = callee(function, inst) else { return Vec::new() };
                let passed = (0..inst.args.len()).filter(|&index| is_operand(index));
                let received = passed.filter_map(|index| argument(&self.module.functions[callee.index()], index));
                received.map(|value| Alias { function: callee, value, ..alias }).collect()
            }
        }
    }

    fn evidence(&self, alias: Alias, user: Value) -> Option<(Evidence, DataType)> {
        let function = &self.module.functions[alias.function.index()];
        let inst = &function[user];
        if alias.is_slot {
            return None;
        }
        let is_address = inst.args[0] == alias.value;
        let written = |value: Value| {
            let inst = &function[value];
            let original = if inst.op == Op::Bitcast { self.scalar(function[inst.args[0]].ty) } else { Type::Void };
            (if original.is_float() { original } else { self.scalar(inst.ty) }, false)
        };
        let (scalar, is_unsigned) = match inst.op {
            Op::Source(SourceOp::ElementPointer(ty)) if is_address => {
                let scalar = self.scalar(ty);
                let evidence = if scalar.is_float() { Evidence::FloatIndex } else { Evidence::IntegerIndex };
                return Some((evidence, data_type(scalar, false)?));
            }
            Op::Load(_) | Op::Source(SourceOp::MaskedLoad(_)) if is_address => self.read_as(alias.function, user),
            Op::Store(_) | Op::Atomic(..) | Op::CompareSwap(_) if is_address => written(inst.args[1]),
            // Buffer intrinsics, like masked stores, take what they write first.
            Op::Target(..) if is_address => self.read_as(alias.function, user),
            Op::Target(..) | Op::Source(SourceOp::MaskedStore(_)) if !is_address => written(inst.args[0]),
            _ => return None,
        };
        let evidence = if scalar.is_float() { Evidence::FloatAccess } else { Evidence::IntegerAccess };
        Some((evidence, data_type(scalar, is_unsigned)?))
    }

    /// The scalar type that a load's users take its result for, and whether they take it to be unsigned.
    fn read_as(&self, id: FunctionId, load: Value) -> (Type, bool) {
        let function = &self.module.functions[id.index()];
        let loaded = self.scalar(function[load].ty);
        let mut is_unsigned = false;
        for inst in self.users(id, load).iter().map(|&user| &function[user]) {
            match inst.op {
                Op::Bitcast if !loaded.is_float() && self.scalar(inst.ty).is_float() => {
                    return (self.scalar(inst.ty), false);
                }
                Op::ZExt | Op::UnsignedToFp | Op::UDiv | Op::URem => is_unsigned = true,
                _ => {}
            }
        }
        (loaded, is_unsigned)
    }

    /// The one scalar type that a type is made of, or `Void` if it has several.
    fn scalar(&self, ty: Type) -> Type {
        match self.module.types.shape(ty) {
            None => ty,
            Some(&(Shape::Vector(element, _) | Shape::Array(element, _))) => self.scalar(element),
            Some(Shape::Struct { fields, .. }) => match fields.first() {
                Some(&first) if fields.iter().all(|&field| field == first) => self.scalar(first),
                _ => Type::Void,
            },
        }
    }
}

fn callee(function: &Function, inst: &Inst) -> Option<FunctionId> {
    match (inst.op, function[*inst.args.last()?].op) {
        (Op::Source(SourceOp::Call(_)), Op::FunctionAddress(callee)) => Some(callee),
        _ => None,
    }
}

/// The stack slot that an address is a cast of.
fn slot_of(function: &Function, address: Value) -> Option<Value> {
    let slot =
        if function[address].op == Op::Source(SourceOp::SpaceCast) { function[address].args[0] } else { address };
    matches!(function[slot].op, Op::SlotAddress(_)).then_some(slot)
}
