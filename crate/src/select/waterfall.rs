//! Loops that serve an operand which must be in SGPRs, but may differ between lanes, one value at a time.
//!
//! ```text
//! head:  first = readfirstlane(operand); same = first == operand; branch same ? body : latch
//! body:  the operation, on `first`
//! latch: result = phi; branch same ? rest : head
//! ```

use smallvec::{SmallVec, smallvec};

use super::facts::Facts;
use super::facts::control::block_of;
use super::intrinsic::{Intrinsics, READ_FIRST_LANE};
use crate::llvm::{Block, BlockId, Effect, Flags, Function, Inst, IntPredicate, KnownBits, Op, OriginId, Type, Value};

/// The operands of an instruction that need a loop, by position.
fn varying_operands(source: &Function, inst: &Inst, facts: &Facts, intrinsics: &Intrinsics) -> SmallVec<[usize; 2]> {
    let mut operands = match inst.op {
        Op::CallIndirect(_) => smallvec![inst.args.len() - 1],
        Op::Target(id, _) => intrinsics.scalar_operands(id, inst.args.len()),
        _ => SmallVec::new(),
    };
    // A value that is uniform in its own loop differs among lanes that left the loop at different times.
    let was_left = |home| home != BlockId::NONE && !facts.control.keeps_scalars(block_of(home), block_of(inst.block));
    operands.retain(|&mut index| facts.is_divergent(inst.args[index]) || was_left(source[inst.args[index]].block));
    operands
}

/// `None` if the function needs no such loop, as is usual.
pub fn with_loops(source: &Function, facts: &Facts, intrinsics: &Intrinsics) -> Option<Function> {
    let may_need_one = |inst: &Inst| matches!(inst.op, Op::CallIndirect(_) | Op::Target(..));
    source.values.iter().any(may_need_one).then_some(())?;
    let varying = |value: Value| varying_operands(source, &source[value], facts, intrinsics);
    let mut firsts = vec![0];
    for block in &source.blocks {
        let loops = block.insts.iter().filter(|&&value| !varying(value).is_empty()).count() as u32;
        firsts.push(firsts[firsts.len() - 1] + 1 + 4 * loops);
    }
    if firsts[source.blocks.len()] as usize == source.blocks.len() {
        return None;
    }
    let mut builder = Builder { function: Function { blocks: Vec::new(), ..source.clone() }, origin: OriginId(0) };
    for block in &source.blocks {
        let preds = block.preds.iter().map(|pred| BlockId(firsts[pred.index() + 1] - 1)).collect();
        builder.function.blocks.push(Block { name: block.name, preds, ..Default::default() });
        for &value in &block.insts {
            match varying(value).as_slice() {
                [] => builder.place(value),
                operands => builder.place_in_loop(value, operands),
            }
        }
        let last = builder.current();
        builder.function[last].succs = block.succs.iter().map(|succ| BlockId(firsts[succ.index()])).collect();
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
    fn end_block(&mut self, condition: &[Value], succs: &[BlockId], next_preds: &[BlockId]) {
        self.add(if condition.is_empty() { Op::Jump } else { Op::Branch }, Type::Void, condition);
        let block = self.current();
        self.function[block].succs = succs.into();
        self.function.blocks.push(Block { preds: next_preds.into(), ..Default::default() });
    }

    fn place_in_loop(&mut self, value: Value, operands: &[usize]) {
        let inst = self.function[value].clone();
        self.origin = inst.origin;
        let [before, head, body, latch, rest] = [0, 1, 2, 3, 4].map(|step| BlockId(self.current().0 + step));
        self.end_block(&[], &[head], &[before, latch]);

        let (mut args, mut all_same) = (inst.args.clone(), self.create(Op::Const(1), Type::I1, &[]));
        for &index in operands {
            let (ty, mut firsts) = (self.function[args[index]].ty, Vec::new());
            for unit in 0..ty.units() {
                let own = self.add(Op::Extract(unit), Type::I32, &[args[index]]);
                let first = self.add(Op::Target(READ_FIRST_LANE, Effect::Convergent), Type::I32, &[own]);
                let same = self.add(Op::ICmp(IntPredicate::Eq), Type::I1, &[own, first]);
                all_same = self.add(Op::And, Type::I1, &[same, all_same]);
                firsts.push(first);
            }
            args[index] = self.add(Op::Build, ty, &firsts);
        }
        self.end_block(&[all_same], &[body, latch], &[head]);

        let result = self.add(inst.op, inst.ty, &args);
        self.function[result].flags = inst.flags;
        self.end_block(&[], &[latch], &[head, body]);

        if inst.ty != Type::Void {
            let undefined = self.create(Op::Undef, inst.ty, &[]);
            self.function.known[value.index()] = self.function.known[result.index()];
            self.function[value] = Inst { op: Op::Phi, args: smallvec![undefined, result], ..inst };
            self.place(value);
        }
        self.end_block(&[all_same], &[rest, head], &[latch]);
    }
}
