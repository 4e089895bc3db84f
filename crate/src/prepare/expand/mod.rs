//! Expands the operations that need branches or loops, and the rare ones that are simply made of others, before lowering and while any type can still be used.
//!
//! An expansion is written in the source's own operations, into new blocks that split the one it stood in. The old
//! instruction stays as a copy of the result, so its users need no change.

mod arithmetic;
mod atomics;
mod copies;
mod lanes;
mod memory;
mod numbers;
mod printf;
mod stack;
mod variadic;

use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::llvm::{
    BlockId, Function, Inst, IntPredicate, Module, Op, OriginId, Param, SourceOp, Type, Types, Value, low_bits,
};
use crate::target::Target;

pub use copies::is_overaligned;
pub use memory::UNROLLED_BYTES;
pub use printf::bind as bind_printf;
pub use variadic::fixed_parameters;

struct Expander<'a> {
    function: &'a mut Function,
    target: &'a Target,
    types: &'a Types,
    call_sites: &'a [Vec<Param>],
    block: BlockId,
    origin: OriginId,
    /// If the function makes stack objects as it runs: the slot that holds their end.
    stack_top: Option<Value>,
}

/// Makes what replaces an instruction and gives its result, or gives `None` if the instruction stays.
type Expansion = fn(&mut Expander, &mut Inst) -> Option<Value>;

/// Runs a loop's body on the current values, and gives the next ones and whether to go round again.
type LoopBody<'a, Builder> = &'a mut dyn FnMut(&mut Builder, &[Value]) -> (Vec<Value>, Value);

pub fn run(function: &mut Function, module: &Module) -> Result<(), Diagnostic> {
    let (target, types, call_sites) = (module.target, &module.types, &module.call_sites[..]);
    let mut at_entry =
        Expander { function, target, types, call_sites, block: BlockId(0), origin: OriginId(0), stack_top: None };
    if !at_entry.function.is_kernel {
        at_entry.realign_arguments();
    }
    at_entry.settle_stack();
    let stack_top = at_entry.stack_top;
    for block in function.block_ids() {
        if function[block].insts.iter().all(|&value| Expander::expansion(&function[value]).is_none()) {
            continue;
        }
        let insts = std::mem::take(&mut function[block].insts);
        function[block].insts.reserve(insts.len());
        let succs = std::mem::take(&mut function[block].succs);
        let mut expander = Expander { function, target, types, call_sites, block, origin: OriginId(0), stack_top };
        for value in insts {
            expander.origin = expander.function[value].origin;
            if let Some(result) = expander.expand(value) {
                let inst = &mut expander.function[value];
                let op = if inst.ty == Type::Void { SourceOp::Nothing } else { SourceOp::Identity };
                (inst.op, inst.args) = (Op::Source(op), smallvec::smallvec![result]);
                if expander.function.values.len() > limits::INSTRUCTIONS {
                    return Err(limits::too_many_instructions(module.origins[expander.origin.index()].span));
                }
            }
            expander.function[value].block = expander.block;
            expander.function[expander.block].insts.push(value);
        }
        let last = expander.block;
        let inner = std::mem::replace(&mut function[block].succs, succs);
        if last != block {
            function.move_successors(block, last);
            function[block].succs = inner;
        }
    }
    Ok(())
}

impl Expander<'_> {
    fn expansion(inst: &Inst) -> Option<Expansion> {
        use SourceOp::*;
        Some(match inst.op {
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::Source(FRem | PowInt) => |this, inst| this.arithmetic(inst),
            Op::Atomic(..) | Op::CompareSwap(_) => |this, inst| this.atomic(inst),
            Op::Source(MemCopy | MemMove | MemSet) => |this, inst| this.block_operation(inst),
            Op::Source(MaskedLoad(_) | MaskedStore(_)) => |this, inst| this.masked_access(inst),
            Op::Source(ExpandingLoad(_) | CompressingStore(_)) => |this, inst| this.compressed_access(inst),
            Op::Source(FillPattern(_)) => |this, inst| this.fill_pattern(inst),
            Op::Source(Lanes(_)) => |this, inst| this.across_lanes(inst),
            Op::Source(Fixed(_) | CarrylessMul | ToHalfBits | FromHalfBits) => {
                |this, inst| Some(this.rare_arithmetic(inst))
            }
            Op::Source(Allocate(..) | StackSave | StackRestore) => |this, inst| this.move_stack(inst),
            Op::Source(NextArgument) => |this, inst| Some(this.next_argument(inst)),
            Op::Source(ReserveRecord) => |this, inst| Some(this.reserve_record(inst.args[0])),
            Op::Source(PrintRecord) => |this, inst| Some(this.print_record(&inst.args)),
            Op::EndWave => |this, _| this.end_wave(),
            Op::Source(Call(1..)) => |this, inst| this.copy_arguments(inst),
            _ => return None,
        })
    }

    fn expand(&mut self, value: Value) -> Option<Value> {
        let (expand, mut inst) = (Self::expansion(&self.function[value])?, self.function[value].clone());
        let result = expand(self, &mut inst);
        self.function[value] = inst;
        result
    }

    /// In a kernel, the lanes that get here return. That is the schedule in which the others come first, and they must
    /// be allowed to, since LLVM does not say which side of a divergent branch runs before the other.
    fn end_wave(&mut self) -> Option<Value> {
        if !self.function.is_kernel {
            return None;
        }
        self.op(Op::Return, Type::Void, &[]);
        self.block = self.new_block();
        Some(self.constant(Type::I32, 0))
    }

    fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    fn emit(&mut self, inst: Inst) -> Value {
        self.function.append(self.block, Inst { origin: self.origin, ..inst })
    }

    fn op(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, args))
    }

    /// An operation whose result has the type of its last operand.
    fn apply(&mut self, op: Op, args: &[Value]) -> Value {
        self.op(op, self.ty(args[args.len() - 1]), args)
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.add(Inst::new(Op::Const(bits & low_bits(ty.bits())), ty, &[]))
    }

    fn with(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let constant = self.constant(self.ty(value), bits);
        self.apply(op, &[value, constant])
    }

    fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.op(Op::ICmp(predicate), Type::I1, &[left, right])
    }

    fn compare_with(&mut self, predicate: IntPredicate, left: Value, bits: u64) -> Value {
        let right = self.constant(self.ty(left), bits);
        self.compare(predicate, left, right)
    }

    /// Lowering extends with zeros or truncates, as the types ask.
    fn resize(&mut self, value: Value, ty: Type) -> Value {
        self.op(Op::ZExt, ty, &[value])
    }

    fn offset(&mut self, pointer: Value, bytes: Value) -> Value {
        self.op(Op::Source(SourceOp::ElementPointer(Type::Int(8))), self.ty(pointer), &[pointer, bytes])
    }

    /// An element of a vector, or a scalar itself.
    fn lane(&mut self, value: Value, lane: u32) -> Value {
        let (ty, index) = (self.types.element(self.ty(value)), self.constant(Type::I32, lane.into()));
        self.op(Op::Source(SourceOp::ExtractElement), ty, &[value, index])
    }

    /// All the elements of a vector, or a scalar alone.
    fn lanes(&mut self, value: Value) -> Vec<Value> {
        (0..self.types.lanes(self.ty(value)).unwrap_or(1)).map(|lane| self.lane(value, lane)).collect()
    }

    fn new_block(&mut self) -> BlockId {
        self.function.add_block(self.function[self.block].name)
    }

    fn branch(&mut self, condition: Option<Value>, targets: &[BlockId]) {
        self.function.terminate(self.block, condition, targets, self.origin);
    }

    /// Runs the body once, and again while it says so, and gives the values that it left last.
    fn repeat(&mut self, initial: &[Value], body: LoopBody<Self>) -> Vec<Value> {
        let (header, exit) = (self.new_block(), self.new_block());
        self.branch(None, &[header]);
        self.block = header;
        let phis: Vec<_> = initial.iter().map(|&value| self.apply(Op::Phi, &[value])).collect();
        let (next, again) = body(self, &phis);
        for (&phi, &value) in phis.iter().zip(&next) {
            self.function[phi].args.push(value);
        }
        self.branch(Some(again), &[header, exit]);
        self.block = exit;
        next
    }

    /// Gives what the body gives if the condition holds, and `otherwise` if not.
    fn when(
        &mut self,
        condition: Value,
        otherwise: &[Value],
        body: &mut dyn FnMut(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let (inside, after) = (self.new_block(), self.new_block());
        self.branch(Some(condition), &[inside, after]);
        self.block = inside;
        let results = body(self);
        self.branch(None, &[after]);
        self.block = after;
        otherwise.iter().zip(results).map(|(&skipped, result)| self.apply(Op::Phi, &[skipped, result])).collect()
    }
}
