//! Checks a prepared function for what selection takes for granted:
//!
//! - the entry has no predecessor, `preds` and `succs` agree, and every other block comes after one of its
//!   predecessors, as in reverse post-order;
//! - a block is phis, other instructions and one terminator with distinct successors, and at most one block returns;
//! - arguments and queries open the entry block, and a kernel has no `Argument`;
//! - constants and addresses are in no block, every other value is in one, and its definition dominates its uses;
//! - there is no dead code;
//! - no operation or type is left that preparation removes, and operands have the number and types that `Op` states;
//! - a constant operand of a commutative operation or a comparison is the second;
//! - an access has the space of its pointer and a size that the hardware can move, and only a plain load of global or
//!   constant memory is invariant.
//!
//! It does not check that flags and known bits are true, that a load of over 16 bytes is uniform, or the operands of
//! calls, intrinsics and inline assembly.

use super::fold::is_legal;
use super::print;
use super::rebuild::live_values;
use crate::analysis::dominators::Dominators;
use crate::diagnostic::Diagnostic;
use crate::llvm::{Access, AtomicOp, BlockId, Flags, FloatPredicate, Function, Inst, Module, Op, Space, Type, Value};

/// The rule that is broken.
type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

/// A fault is Regatta's own, so it is an internal error.
pub fn verify(module: &Module, function: &Function) -> Result<(), Diagnostic> {
    check_control_flow(function)
        .map_err(|rule| Diagnostic::internal(function.span, format!("after preparation: {rule}")))?;
    let mut verifier =
        Verifier { function, dominators: Dominators::new(&function.cfg()), places: vec![None; function.values.len()] };
    let fault = |value: Value, rule| {
        let text = print::instruction(module, function, value);
        Diagnostic::internal(module.origin(&function[value]).span, format!("after preparation: {rule}: {text}"))
    };
    for block in function.block_ids() {
        for (index, &value) in function[block].insts.iter().enumerate() {
            verifier.place(value, block, index).map_err(|rule| fault(value, rule))?;
        }
    }
    for value in function.insts() {
        verifier.check_operands(value).map_err(|rule| fault(value, rule))?;
        verifier.check_operation(&function[value]).map_err(|rule| fault(value, rule))?;
    }
    let is_live = live_values(function);
    match function.insts().find(|value| !is_live[value.index()]) {
        Some(dead) => Err(fault(dead, "there is dead code")),
        None => Ok(()),
    }
}

fn check_control_flow(function: &Function) -> Verdict {
    let is_block = |block: &BlockId| block.index() < function.blocks.len();
    require(function.blocks.iter().all(|block| block.succs.iter().all(is_block)), "an edge leads nowhere")?;
    require(function.blocks[0].preds.is_empty(), "the entry has a predecessor")?;
    let (cfg, mut returns) = (function.cfg(), 0);
    for id in function.block_ids() {
        let block = &function[id];
        let has_its_successors = match (block.insts.last().map(|&last| function[last].op), &block.succs[..]) {
            (Some(Op::Return), []) | (Some(Op::Jump), [_]) => true,
            (Some(Op::Branch), [first, second]) => first != second,
            _ => false,
        };
        require(has_its_successors, "a block's end does not suit its successors")?;
        require(cfg.contains(id), "a block cannot be reached")?;
        let (mut listed, mut actual) = (block.preds.to_vec(), cfg.preds(id).to_vec());
        listed.sort_unstable();
        actual.sort_unstable();
        require(listed == actual, "a block's predecessors are not the blocks that lead to it")?;
        require(listed.first().is_none_or(|&first| first < id), "a block comes before all its predecessors")?;
        returns += usize::from(block.succs.is_empty());
    }
    require(returns <= 1, "several blocks return")
}

struct Verifier<'a> {
    function: &'a Function,
    dominators: Dominators,
    /// By value: its index in its block.
    places: Vec<Option<usize>>,
}

impl Verifier<'_> {
    fn place(&mut self, value: Value, block: BlockId, index: usize) -> Verdict {
        let (inst, insts) = (&self.function[value], &self.function[block].insts);
        let previous = insts[..index].last().map(|&previous| &self.function[previous]);
        require(self.places[value.index()].replace(index).is_none(), "a value is defined twice")?;
        require(inst.block == block && !is_leaf(inst.op), "a value is not where it belongs")?;
        require(!inst.is_phi() || previous.is_none_or(Inst::is_phi), "a phi follows another instruction")?;
        require(!inst.op.is_terminator() || index + 1 == insts.len(), "a terminator is not last")?;
        let opens_entry = block.index() == 0 && previous.is_none_or(|previous| is_input(previous.op));
        require(!is_input(inst.op) || opens_entry, "an input is not at the top of the entry")
    }

    fn check_operands(&self, user: Value) -> Verdict {
        let (function, inst) = (self.function, &self.function[user]);
        let preds = &function[inst.block].preds;
        require(!inst.is_phi() || inst.args.len() == preds.len(), "a phi has not one operand for each predecessor")?;
        for (slot, &arg) in inst.args.iter().enumerate() {
            let operand = function.values.get(arg.index()).ok_or("an operand does not exist")?;
            require(is_prepared(operand.ty) && operand.ty != Type::Void, "an operand's type is not a prepared one")?;
            let is_available = match (operand.op, self.places[arg.index()]) {
                (Op::SlotAddress(slot), _) => (slot as usize) < function.slots.len(),
                (op, None) => is_leaf(op) && operand.block == BlockId::NONE,
                _ if inst.is_phi() => self.dominators.dominates(operand.block, preds[slot]),
                (_, place) if operand.block == inst.block => place < self.places[user.index()],
                _ => self.dominators.dominates(operand.block, inst.block),
            };
            require(is_available, "an operand's definition does not dominate its use")?;
        }
        Ok(())
    }

    fn check_operation(&self, inst: &Inst) -> Verdict {
        let types: Vec<Type> = inst.args.iter().map(|&arg| self.function[arg].ty).collect();
        require(is_prepared(inst.ty), "a type is not a prepared one")?;
        require(!is_removed(inst.op), "an operation is not a prepared one")?;
        require(is_well_typed(inst.op, inst.ty, &types), "an operation has the wrong types")?;
        require(!(self.function.is_kernel && matches!(inst.op, Op::Argument(_))), "a kernel has an argument")?;
        if inst.op.is_commutative() || matches!(inst.op, Op::ICmp(_) | Op::FCmp(_)) {
            let [first, second] = [0, 1].map(|slot| self.function.constant(inst.args[slot]).is_some());
            require(!first || second, "a constant comes first")?;
        }
        inst.op.access().map_or(Ok(()), |access| check_access(inst, access, &types))
    }
}

fn check_access(inst: &Inst, access: Access, operands: &[Type]) -> Verdict {
    let is_invariant = inst.flags.contains(Flags::INVARIANT);
    let is_plain_load = matches!(inst.op, Op::Load(_)) && inst.plain_access().is_some();
    let is_global = matches!(access.space, Space::Global | Space::Constant);
    require(!is_invariant || (is_plain_load && is_global), "an access cannot be invariant")?;
    // Global memory that is never written counts as constant.
    let has_its_space =
        operands[0] == Type::Ptr(access.space) || (is_invariant && operands[0] == Type::Ptr(Space::Global));
    require(has_its_space, "an access is not in the space of its pointer")?;
    let moved = operands.get(1).unwrap_or(&inst.ty);
    require(moved.units() == u32::from(access.bytes).div_ceil(4), "an access has not the size of its value")?;
    let suits_scalar_cache = is_invariant && access.align() >= 4;
    require(is_legal(access) && (access.bytes <= 16 || suits_scalar_cache), "the hardware has no such access")
}

fn is_leaf(op: Op) -> bool {
    matches!(op, Op::Const(_) | Op::Undef | Op::GlobalAddress(_) | Op::FunctionAddress(_)) || op.is_stack_address()
}

fn is_input(op: Op) -> bool {
    matches!(op, Op::Argument(_) | Op::Query(_))
}

fn is_prepared(ty: Type) -> bool {
    use Space::*;
    matches!(ty, Type::Void | Type::I1 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64 | Type::Units(2..))
        || matches!(ty, Type::Ptr(Flat | Global | Local | Constant | Private))
}

fn is_removed(op: Op) -> bool {
    use AtomicOp::*;
    matches!(op, Op::Source(_) | Op::FCmp(FloatPredicate::NEVER | FloatPredicate::ALWAYS))
        || matches!(op, Op::Atomic(Nand | FSub | FMinimum | FMaximum, _))
}

fn is_well_typed(op: Op, result: Type, operands: &[Type]) -> bool {
    use Op::*;
    use Type::{F16, F32, F64, Ptr, Void};
    const I1: Type = Type::I1;
    const I32: Type = Type::I32;
    const I64: Type = Type::I64;
    let is_like = |count: usize| operands.len() == count && operands.iter().all(|&ty| ty == result);
    let has_units = |ty: Type| ty != I1 && ty != Void;
    match (op, operands) {
        (Add | Sub | Mul, _) => matches!(result, I32 | I64) && is_like(2),
        (And | Or | Xor, _) => result.is_int() && is_like(2),
        (Shl | LShr | AShr, &[value @ (I32 | I64), I32]) => value == result,
        (UDiv | SDiv | URem | SRem | SMin | SMax | UMin | UMax | UMulHigh | SMulHigh, _) => result == I32 && is_like(2),
        (UAddSat | USubSat | SAddSat | SSubSat, _) => result == I32 && is_like(2),
        (FunnelRight, _) => result == I32 && is_like(3),
        (BitReverse | ByteSwap | CountOnes | LeadingZeros | TrailingZeros | SExtFrom(1..=32), [I32]) => result == I32,
        (PackHalves, [I32 | F16, I32 | F16]) => result == I32,

        (FAdd | FSub | FMul | FDiv | CopySign | FMin | FMax, _) => result.is_float() && is_like(2),
        (FNeg | FAbs | Canonicalize | Sqrt | Floor | Ceil | FTrunc | RoundEven | FrexpMantissa | Rcp, _) => {
            result.is_float() && is_like(1)
        }
        (FMinimum | FMaximum, &[a @ (F16 | F32 | F64), b]) => a == b && result == a,
        (RoundToBf16, [F32]) => result == I32,
        (Fma, _) => result.is_float() && is_like(3),
        (Math(_), _) => matches!(result, F16 | F32) && is_like(1),
        (Ldexp, &[value, I32]) => value.is_float() && value == result,
        (FrexpExponent, [value]) => value.is_float() && result == I32,
        (IsClass(_), [value]) => value.is_float() && result == I1,

        (ICmp(_), [left @ (I32 | I64), right]) => left == right && result == I1,
        (FCmp(_), [left, right]) => left.is_float() && left == right && result == I1,
        (Select, &[I1, if_true, if_false]) => if_true == result && if_false == result,

        (ZExt | SExt, &[from]) => matches!((from, result), (I1, I32) | (I32, I64)),
        (FpConvert, &[from]) => matches!((from, result), (F16 | F64, F32) | (F32, F16 | F64)),
        (FpToSigned | FpToUnsigned, [F32 | F64]) => result == I32,
        (SignedToFp | UnsignedToFp, [I32]) => matches!(result, F32 | F64),
        // A phi whose block is joined to its only predecessor becomes a cast to its own type.
        (Bitcast, &[from]) => {
            from == result || (has_units(from) && has_units(result) && from.units() == result.units())
        }
        (Build, _) => {
            operands.iter().copied().all(has_units)
                && operands.iter().map(|ty| ty.units()).sum::<u32>() == result.units()
        }
        (Extract(first), &[whole]) => has_units(whole) && has_units(result) && first + result.units() <= whole.units(),

        (PtrAdd, &[pointer @ Ptr(_), Type::Int(bits)]) => pointer == result && pointer.bits() == u32::from(bits),
        (Load(_), [Ptr(_)]) => has_units(result),
        (Store(_), &[Ptr(_), value]) => has_units(value) && result == Void,
        (Atomic(..), &[Ptr(_), value]) => value == result,
        (CompareSwap(_), &[Ptr(_), expected, new]) => expected == result && new == result,

        (Argument(_), []) => result == I32,
        (Query(_), []) => has_units(result),
        (RaiseStack | Pin, _) => has_units(result) && is_like(1),
        (Phi, _) => is_like(operands.len()),
        (Fence(..) | Barrier(_) | Trap(_) | EndWave | Jump, []) | (Branch, [I1]) => result == Void,
        (Return, _) => operands.iter().all(|&ty| has_units(ty) && ty.units() == 1),
        (Target(..) | Call(..) | CallIndirect(_) | InlineAsm(_), _) => true,
        _ => false,
    }
}
