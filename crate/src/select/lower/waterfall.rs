//! Loops that serve an operand which must be in SGPRs, but may differ between lanes, one value at a time.
//!
//! ```text
//! head:  first = readfirstlane(operand); same = first == operand; branch same ? body : latch
//! body:  the operation, on `first`
//! latch: result = phi; branch same ? rest : head
//! ```
//!
//! The first active lane always matches and leaves, so the loop ends. The operation is in a block of its own within
//! the loop, since after the loop `first` would be divergent again. The loops are written in LLVM's form before
//! lowering, so that uniformity and exec lowering treat them like any other.

use cranelift_entity::PrimaryMap;
use smallvec::{SmallVec, smallvec};

use crate::llvm::{Block, BlockId, Effect, Flags, Function, Inst, IntPredicate, KnownBits, Op, OriginId, Type, Value};
use crate::select::facts::Facts;
use crate::select::facts::intrinsics::{Intrinsics, READ_FIRST_LANE};

/// The head, the body, the latch and the rest.
const BLOCKS_PER_LOOP: u32 = 4;

/// The operands of an instruction that need a loop, by position.
pub fn varying_operands(
    source: &Function,
    inst: &Inst,
    facts: &Facts,
    intrinsics: &Intrinsics,
) -> SmallVec<[usize; 2]> {
    let mut operands = match inst.op {
        Op::CallIndirect(_) => smallvec![inst.args.len() - 1],
        Op::Target(id, _) => intrinsics.scalar_operands(id, inst.args.len()),
        _ => return SmallVec::new(),
    };
    // A value that is uniform in its own loop differs among lanes that left the loop at different times.
    let was_left = |home| home != BlockId::NONE && !facts.control.keeps_scalars(home, inst.block);
    operands.retain(|&mut index| facts.is_divergent(inst.args[index]) || was_left(source[inst.args[index]].block));
    operands
}

/// The new blocks that an old one becomes, which are consecutive.
struct Pieces {
    first: BlockId,
    last: BlockId,
}

/// `None` if the function needs no such loop, as is usual.
pub fn with_loops(source: &Function, facts: &Facts, intrinsics: &Intrinsics) -> Option<Function> {
    let varying = |value: Value| varying_operands(source, &source[value], facts, intrinsics);
    if source.insts().all(|value| varying(value).is_empty()) {
        return None;
    }
    let mut pieces = PrimaryMap::<BlockId, Pieces>::new();
    let mut next = 0;
    for block in &source.blocks {
        let loops = block.insts.iter().filter(|&&value| !varying(value).is_empty()).count() as u32;
        let last = next + BLOCKS_PER_LOOP * loops;
        pieces.push(Pieces { first: BlockId(next), last: BlockId(last) });
        next = last + 1;
    }
    let mut builder = Builder { function: Function { blocks: Vec::new(), ..source.clone() }, origin: OriginId(0) };
    for (block, own) in source.blocks.iter().zip(pieces.values()) {
        let preds = block.preds.iter().map(|&pred| pieces[pred].last).collect();
        builder.function.blocks.push(Block { name: block.name, preds, ..Default::default() });
        for &value in &block.insts {
            match varying(value).as_slice() {
                [] => builder.place(value),
                operands => builder.place_in_loop(value, operands),
            }
        }
        assert_eq!(builder.current(), own.last);
        builder.function[own.last].succs = block.succs.iter().map(|&succ| pieces[succ].first).collect();
    }
    Some(builder.function)
}

struct Builder {
    function: Function,
    origin: OriginId,
}

impl Builder {
    fn current(&self) -> BlockId {
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    fn place(&mut self, value: Value) {
        let block = self.current();
        self.function[value].block = block;
        self.function[block].insts.push(value);
    }

    fn create(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let inst = Inst { op, ty, flags: Flags::empty(), args: args.into(), block: BlockId::NONE, origin: self.origin };
        self.function.values.push(inst);
        self.function.known.push(KnownBits::unknown(ty.bits().min(64)));
        Value(self.function.values.len() as u32 - 1)
    }

    fn add(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.create(op, ty, args);
        self.place(value);
        value
    }

    /// Ends the current block and starts the next.
    fn end_block(&mut self, condition: Option<Value>, succs: &[BlockId], next_preds: &[BlockId]) {
        self.add(if condition.is_some() { Op::Branch } else { Op::Jump }, Type::Void, condition.as_slice());
        let block = self.current();
        self.function[block].succs = succs.into();
        self.function.blocks.push(Block { preds: next_preds.into(), ..Default::default() });
    }

    fn place_in_loop(&mut self, value: Value, operands: &[usize]) {
        let inst = self.function[value].clone();
        self.origin = inst.origin;
        let [before, head, body, latch, rest] = [0, 1, 2, 3, 4].map(|step| BlockId(self.current().0 + step));
        self.end_block(None, &[head], &[before, latch]);

        let mut args = inst.args.clone();
        let mut all_same = self.create(Op::Const(1), Type::I1, &[]);
        for &index in operands {
            let ty = self.function[args[index]].ty;
            let mut firsts = Vec::new();
            for unit in 0..ty.units() {
                let own = self.add(Op::Extract(unit), Type::I32, &[args[index]]);
                let first = self.add(Op::Target(READ_FIRST_LANE, Effect::Convergent), Type::I32, &[own]);
                let same = self.add(Op::ICmp(IntPredicate::Eq), Type::I1, &[own, first]);
                all_same = self.add(Op::And, Type::I1, &[same, all_same]);
                firsts.push(first);
            }
            args[index] = self.add(Op::Build, ty, &firsts);
        }
        self.end_block(Some(all_same), &[body, latch], &[head]);

        let result = self.add(inst.op, inst.ty, &args);
        self.function[result].flags = inst.flags;
        self.end_block(None, &[latch], &[head, body]);

        // The phi takes over the old value, and with it the users. Lanes that skip the body go round again.
        if inst.ty != Type::Void {
            let undefined = self.create(Op::Undef, inst.ty, &[]);
            self.function.known[value.index()] = self.function.known[result.index()];
            self.function[value] = Inst { op: Op::Phi, args: smallvec![undefined, result], ..inst };
            self.place(value);
        }
        self.end_block(Some(all_same), &[rest, head], &[latch]);
    }
}
