//! Makes the values of a function, simplified and without repeats.
//!
//! Each new instruction is first folded, and then replaced by a constant if all its bits are known. A pure one is then
//! looked for among the earlier ones, which is value numbering over the dominator tree. That needs no hash table: equal
//! expressions have the same newest operand, so each value lists the expressions whose newest operand it is. Those lists
//! are short, and only their first few entries are searched.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::dominators::Dominators;
use crate::llvm::{
    Block, BlockId, Flags, FloatPredicate, Function, Inst, IntPredicate, KnownBits, Op, OriginId, Query, SourceOp,
    Space, Type, Value, low_bits,
};

pub type Values = SmallVec<[Value; 4]>;

/// How many earlier expressions are compared with a new one.
const SEARCHED: usize = 48;

#[derive(Clone, Copy)]
struct Links {
    /// The last expression whose newest operand is this value.
    user: Value,
    /// The expression before this one in its own newest operand's list.
    sibling: Value,
}

pub struct Builder {
    /// Terminators join their blocks last, so until then a value can be added to any block.
    pub function: Function,
    pub dominators: Dominators,
    /// Where new values go, and what they stand for.
    pub block: BlockId,
    pub origin: OriginId,
    /// During lowering: the parts of each scalar of more than 64 bits, one scalar after another.
    pub wide_parts: Vec<Value>,
    terminators: Vec<Value>,
    /// By value.
    links: Vec<Links>,
    /// The values that have no operand, and exist once in a function.
    leaves: FxHashMap<(Op, Type), Value>,
    constants: FxHashMap<(u64, Type), Value>,
    /// For flat pointers that are not casts, yet lead into LDS or private memory: the address there.
    narrow_addresses: FxHashMap<Value, Value>,
}

impl Builder {
    /// Starts a function with the heading and the control flow of another, which keeps only its code and edges.
    pub fn like(old: &mut Function) -> Self {
        let dominators = old.take_dominators();
        let mut function = std::mem::take(old);
        (old.values, old.known) = (std::mem::take(&mut function.values), std::mem::take(&mut function.known));
        old.blocks = std::mem::take(&mut function.blocks);
        function.blocks.extend(old.blocks.iter().map(|block| Block {
            name: block.name,
            insts: Vec::with_capacity(block.insts.len() + block.insts.len() / 2),
            preds: SmallVec::from_slice(&block.preds),
            succs: SmallVec::from_slice(&block.succs),
        }));
        let expected = old.values.len() + 32;
        function.values.reserve(expected);
        function.known.reserve(expected);
        Self {
            terminators: vec![Value::NONE; function.blocks.len()],
            wide_parts: Vec::new(),
            links: Vec::with_capacity(expected),
            leaves: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            constants: FxHashMap::with_capacity_and_hasher(56, Default::default()),
            narrow_addresses: FxHashMap::default(),
            function,
            dominators,
            block: BlockId(0),
            origin: OriginId(0),
        }
    }

    pub fn finish(self) -> Function {
        let mut function = self.function;
        for (block, terminator) in function.blocks.iter_mut().zip(self.terminators) {
            block.insts.push(terminator);
        }
        let is_input = |value: &mut Value| matches!(function.values[value.index()].op, Op::Argument(_) | Op::Query(_));
        let entry = &mut function.blocks[0].insts;
        let inputs: Vec<Value> = entry.extract_if(.., is_input).collect();
        entry.splice(..0, inputs);
        function.dominators = Some(self.dominators);
        super::control::simplify(&mut function);
        function
    }

    pub fn inst(&self, value: Value) -> &Inst {
        &self.function[value]
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    pub fn known(&self, value: Value) -> KnownBits {
        self.function.known[value.index()]
    }

    /// The bits of a constant.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.function.constant(value)
    }

    /// The first operand, if this operation made the value.
    pub fn operand_of(&self, op: Op, value: Value) -> Option<Value> {
        let inst = self.inst(value);
        inst.op.is(op).then(|| inst.args[0])
    }

    /// The operands, if this operation made the value from another and a constant.
    pub fn with_constant(&self, op: Op, value: Value) -> Option<(Value, u64)> {
        let inst = self.inst(value);
        if inst.op.is(op) { Some((inst.args[0], self.bits(inst.args[1])?)) } else { None }
    }

    fn push(&mut self, inst: Inst, known: KnownBits) -> Value {
        let (block, op) = (inst.block, inst.op);
        let value = self.function.add(inst);
        self.function.known.push(known);
        self.links.push(Links { user: Value::NONE, sibling: Value::NONE });
        if op.is_terminator() {
            self.terminators[block.index()] = value;
        } else if matches!(op, Op::Phi) {
            let insts = &self.function[block].insts;
            let end = insts.partition_point(|&value| self.function[value].is_phi());
            self.function[block].insts.insert(end, value);
        } else if block != BlockId::NONE {
            self.function[block].insts.push(value);
        }
        value
    }

    /// A phi of the current block, whose operands are filled in later.
    pub fn phi(&mut self, ty: Type, known: KnownBits) -> Value {
        let args = smallvec::smallvec![Value::NONE; self.function[self.block].preds.len()];
        self.push(Inst { args, block: self.block, origin: self.origin, ..Inst::new(Op::Phi, ty, &[]) }, known)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let (bits, next) = (bits & low_bits(ty.bits()), Value(self.function.values.len() as u32));
        let value = *self.constants.entry((bits, ty)).or_insert(next);
        if value != next {
            return value;
        }
        let inst = Inst::new(Op::Const(bits), ty, &[]);
        let known = KnownBits::of(&self.function, &inst);
        self.push(inst, known)
    }

    /// The value of an operation, which may be an older one, or be computed in another way.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Value {
        if let Op::Const(bits) = op {
            return self.constant(ty, bits);
        }
        let mut inst = Inst { flags, block: self.block, origin: self.origin, ..Inst::new(op, ty, args) };
        if let Some(simpler) = self.fold(&mut inst) {
            return simpler;
        }
        let known = KnownBits::of(&self.function, &inst);
        if let Some(bits) = known.constant().filter(|_| !inst.is_needed()) {
            return self.constant(ty, bits);
        }
        match inst.op {
            Op::Undef | Op::GlobalAddress(_) | Op::FunctionAddress(_) => {
                self.leaf(Inst { block: BlockId::NONE, ..inst }, known)
            }
            op if op.is_stack_address() => self.leaf(Inst { block: BlockId::NONE, ..inst }, known),
            // It stands for none of the arguments in particular.
            Op::Query(Query::KernargPtr) => self.leaf(Inst { block: BlockId(0), origin: OriginId(0), ..inst }, known),
            Op::Argument(_) | Op::Query(_) => self.leaf(Inst { block: BlockId(0), ..inst }, known),
            Op::Load(_) if inst.flags.contains(Flags::INVARIANT) => self.shared(inst, known),
            op if op.is_pure() => self.shared(inst, known),
            _ => self.push(inst, known),
        }
    }

    fn leaf(&mut self, inst: Inst, known: KnownBits) -> Value {
        let next = Value(self.function.values.len() as u32);
        let value = *self.leaves.entry((inst.op, inst.ty)).or_insert(next);
        if value == next { self.push(inst, known) } else { value }
    }

    /// An equal expression that dominates this place, or else a new one.
    fn shared(&mut self, inst: Inst, known: KnownBits) -> Value {
        let Some(newest) = inst.args.iter().max().map(|arg| arg.index()) else { return self.push(inst, known) };
        let mut earlier = self.links[newest].user;
        for _ in 0..SEARCHED {
            let Some(other) = self.function.values.get_mut(earlier.index()) else { break };
            if other.op.is(inst.op)
                && other.args.iter().eq(&inst.args)
                && other.ty == inst.ty
                && self.dominators.dominates(other.block, inst.block)
            {
                // It now stands for both, so it keeps only what both promise.
                other.flags &= inst.flags;
                self.function.known[earlier.index()] = self.function.known[earlier.index()].meet(known);
                return earlier;
            }
            earlier = self.links[earlier.index()].sibling;
        }
        let value = self.push(inst, known);
        self.links[value.index()].sibling = std::mem::replace(&mut self.links[newest].user, value);
        value
    }

    /// Makes a flat pointer as it stands. Accesses through it will use an address in LDS or private memory instead.
    pub fn flat_pointer(&mut self, inst: &Inst, narrow_address: Value) -> Value {
        let flat = self.shared(inst.clone(), KnownBits::of(&self.function, inst));
        self.narrow_addresses.entry(flat).or_insert(narrow_address);
        flat
    }

    /// An address in a specific space that an access can use in place of a flat one.
    pub fn specific_address(&self, flat: Value) -> Option<Value> {
        match self.inst(flat) {
            inst if inst.ty != Type::Ptr(Space::Flat) => None,
            Inst { op: Op::Source(SourceOp::SpaceCast), args, .. } => Some(args[0]),
            _ => self.narrow_addresses.get(&flat).copied(),
        }
    }

    pub fn op(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.emit(op, ty, args, Flags::empty())
    }

    /// An operation whose result has the type of its first operand.
    pub fn apply(&mut self, op: Op, args: &[Value]) -> Value {
        self.op(op, self.ty(args[0]), args)
    }

    /// The same with a constant as the second operand.
    pub fn with(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let ty = match op {
            Op::Shl | Op::LShr | Op::AShr | Op::Ldexp => Type::I32,
            Op::PtrAdd => Type::Int(self.ty(value).bits() as u16),
            _ => self.ty(value),
        };
        let constant = self.constant(ty, bits);
        self.apply(op, &[value, constant])
    }

    /// Makes values at the end of a block that dominates the current one.
    pub fn in_block<T>(&mut self, block: BlockId, make: impl FnOnce(&mut Self) -> T) -> T {
        let current = std::mem::replace(&mut self.block, block);
        let made = make(self);
        self.block = current;
        made
    }

    pub fn word(&mut self, bits: u32) -> Value {
        self.constant(Type::I32, bits.into())
    }

    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        match ty {
            Type::F16 => self.constant(ty, half::f16::from_f64(number).to_bits().into()),
            Type::F32 => self.constant(ty, (number as f32).to_bits().into()),
            _ => self.constant(ty, number.to_bits()),
        }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.op(Op::Undef, ty, &[])
    }

    pub fn query(&mut self, query: Query, ty: Type) -> Value {
        self.op(Op::Query(query), ty, &[])
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.with(Op::Xor, value, u64::MAX)
    }

    pub fn negate(&mut self, value: Value) -> Value {
        let zero = self.constant(self.ty(value), 0);
        self.apply(Op::Sub, &[zero, value])
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.op(Op::ICmp(predicate), Type::I1, &[left, right])
    }

    pub fn compare_with(&mut self, predicate: IntPredicate, left: Value, bits: u64) -> Value {
        let right = self.constant(self.ty(left), bits);
        self.compare(predicate, left, right)
    }

    /// The predicate by LLVM's name.
    pub fn compare_floats(&mut self, predicate: &str, left: Value, right: Value) -> Value {
        self.op(Op::FCmp(FloatPredicate::named(predicate).expect("a predicate")), Type::I1, &[left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.op(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    pub fn cast(&mut self, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }

    /// The same bits as an `I32` or `I64`.
    pub fn integer(&mut self, value: Value) -> Value {
        self.cast(value, Type::Int(32 * self.ty(value).units() as u16))
    }

    pub fn unit(&mut self, value: Value, index: u32) -> Value {
        self.op(Op::Extract(index), Type::I32, &[value])
    }

    pub fn units(&mut self, value: Value) -> Values {
        (0..self.ty(value).units()).map(|index| self.unit(value, index)).collect()
    }

    pub fn pair(&mut self, low: Value, high: Value) -> Value {
        self.op(Op::Build, Type::I64, &[low, high])
    }

    /// An `I32` or `I64` as one of another type, extended by `ZExt` or `SExt`.
    pub fn resize(&mut self, value: Value, ty: Type, extend: Op) -> Value {
        match self.ty(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.op(extend, ty, &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.unit(value, 0),
        }
    }

    /// An address without its constant offset, and that offset.
    pub fn base_and_offset(&self, address: Value) -> (Value, i64) {
        super::addresses::base_and_offset(&self.function, address)
    }
}
