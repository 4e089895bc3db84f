//! Atomics that the hardware lacks become compare-and-swap loops; on private memory they need not be atomic at all.

use super::Expander;
use crate::llvm::{Access, AtomicOp, Flags, Inst, IntPredicate, Op, Ordering, Scope, SourceOp, Space, Type, Value};

impl Expander<'_> {
    /// Whether the GPU has an instruction for it that works on all the memory that it may meet.
    fn is_native(&self, inst: &Inst, access: Access, ty: Type) -> bool {
        let Some(format) = access.space.format().filter(|_| access.space != Space::Private && ty.bits() >= 32) else {
            return false;
        };
        let Op::Atomic(op, _) = inst.op else { return true };
        let has_instruction = op
            .in_hardware(ty.bits() / 8)
            .is_some_and(|(operation, number)| self.target.atomic(format, operation, number, true).is_some());
        // Over PCIe only exchange, add and compare-and-swap work, and float atomics fail on fine-grained memory.
        if access.space == Space::Local || matches!(op, AtomicOp::Exchange | AtomicOp::Add) {
            return has_instruction;
        }
        let (coherence, attributes) = (&self.target.coherence, &self.function.attributes);
        let is_unsafe = attributes.unsafe_fp_atomics && op.is_float();
        let is_near = inst.flags.contains(Flags::NEAR_MEMORY)
            || access.scope < Scope::System && coherence.has_fine_grained_atomics;
        let flushes = op == AtomicOp::FAdd && ty == Type::F32 && coherence.atomic_add_flushes;
        let may_flush = inst.flags.contains(Flags::MAY_FLUSH) || attributes.mode.single().are_flushed();
        has_instruction && (is_unsafe || is_near && (may_flush || !flushes))
    }

    pub(super) fn atomic(&mut self, inst: &Inst) -> Option<Value> {
        let (access, ty) = (inst.op.access()?, self.ty(inst.args[1]));
        // The hardware drops a flat atomic of 64 bits that lands in private memory.
        let may_be_dropped =
            access.space == Space::Flat && self.types.bits(ty) == 64 && !inst.flags.contains(Flags::NOT_PRIVATE);
        if (self.is_native(inst, access, ty) && !may_be_dropped) || access.space.format().is_none() {
            return None;
        }
        let is_bitwise = matches!(inst.op, Op::Atomic(AtomicOp::And | AtomicOp::Or | AtomicOp::Xor, _));
        let old = match access.space {
            Space::Private => self.plain_update(inst, access, ty),
            _ if may_be_dropped => self.update_wherever(inst, access, ty),
            _ if is_bitwise && self.is_native(inst, access, Type::I32) => self.update_in_word(inst, access, ty),
            _ => self.swap_loop(inst, access, ty),
        };
        if matches!(inst.op, Op::Atomic(..)) {
            return Some(old);
        }
        let matched = self.compare(IntPredicate::Eq, old, inst.args[1]);
        Some(self.op(Op::Build, inst.ty, &[old, matched]))
    }

    /// No other lane can see private memory.
    fn plain_update(&mut self, inst: &Inst, access: Access, ty: Type) -> Value {
        let access = Access { ordering: Ordering::NotAtomic, ..access };
        let old = self.op(Op::Load(access), ty, &inst.args[..1]);
        let new = self.updated(inst, old);
        self.op(Op::Store(access), Type::Void, &[inst.args[0], new]);
        old
    }

    /// Asks at run time whether the pointer is private.
    fn update_wherever(&mut self, inst: &Inst, access: Access, ty: Type) -> Value {
        let is_private = self.op(Op::Source(SourceOp::IsPrivate), Type::I1, &inst.args[..1]);
        let (private, shared, after) = (self.new_block(), self.new_block(), self.new_block());
        self.branch(Some(is_private), &[private, shared]);
        self.block = private;
        let if_private = self.plain_update(inst, access, ty);
        self.branch(None, &[after]);
        self.block = shared;
        let otherwise = if self.is_native(inst, access, ty) {
            self.emit(Inst { ty, ..inst.clone() })
        } else {
            self.swap_loop(inst, access, ty)
        };
        self.branch(None, &[after]);
        self.block = after;
        self.apply(Op::Phi, &[if_private, otherwise])
    }

    /// The aligned word that holds what an access moves, and the bit at which that starts in it.
    fn containing_word(&mut self, pointer: Value, access: &mut Access, word: Type) -> (Value, Value) {
        let zero = self.constant(word, 0);
        if access.align() >= 4 {
            return (pointer, zero);
        }
        let address = self.op(Op::Source(SourceOp::PtrToInt), word, &[pointer]);
        let byte = self.with(Op::And, address, 3);
        let back = self.apply(Op::Sub, &[zero, byte]);
        access.align_log2 = 2;
        (self.offset(pointer, back), self.with(Op::Shl, byte, 3))
    }

    /// A bitwise update of a byte or a half is one of its dword, with an operand that leaves the other bits alone.
    fn update_in_word(&mut self, inst: &Inst, mut access: Access, ty: Type) -> Value {
        let (pointer, shift) = self.containing_word(inst.args[0], &mut access, Type::I32);
        let inversion = if matches!(inst.op, Op::Atomic(AtomicOp::And, _)) { u64::MAX } else { 0 };
        let changed = self.with(Op::Xor, inst.args[1], inversion);
        let changed = self.resize(changed, Type::I32);
        let changed = self.apply(Op::Shl, &[changed, shift]);
        let operand = self.with(Op::Xor, changed, inversion);
        let update = Inst::new(inst.op.with_access(access), Type::I32, &[pointer, operand]);
        let old = self.emit(Inst { flags: inst.flags, ..update });
        let old = self.apply(Op::LShr, &[old, shift]);
        self.resize(old, ty)
    }

    /// A value of less than a dword is updated within the dword that holds it.
    fn swap_loop(&mut self, inst: &Inst, mut access: Access, ty: Type) -> Value {
        let bits = self.types.bits(ty) as u16;
        let (field, word) = (Type::Int(bits), Type::Int(bits.max(32)));
        let (pointer, shift) = self.containing_word(inst.args[0], &mut access, word);
        let first = self.op(Op::Load(Access { ordering: Ordering::Monotonic, ..access }), word, &[pointer]);
        let mut old = Value::NONE;
        self.repeat(&[first], &mut |this, state| {
            let shifted = this.apply(Op::LShr, &[state[0], shift]);
            let old_bits = this.resize(shifted, field);
            old = this.op(Op::Bitcast, ty, &[old_bits]);
            let new = this.updated(inst, old);
            let mut new = this.op(Op::Bitcast, field, &[new]);
            if field != word {
                let change = this.apply(Op::Xor, &[old_bits, new]);
                let change = this.resize(change, word);
                let change = this.apply(Op::Shl, &[change, shift]);
                new = this.apply(Op::Xor, &[state[0], change]);
            }
            let seen = this.emit(Inst {
                flags: inst.flags,
                ..Inst::new(Op::CompareSwap(access), word, &[pointer, state[0], new])
            });
            (vec![seen], this.compare(IntPredicate::Ne, seen, state[0]))
        });
        old
    }

    /// What the operation leaves in memory.
    fn updated(&mut self, inst: &Inst, old: Value) -> Value {
        use AtomicOp::*;
        let operand = inst.args[1];
        let Op::Atomic(op, _) = inst.op else {
            let matches = self.compare(IntPredicate::Eq, old, operand);
            return self.apply(Op::Select, &[matches, inst.args[2], old]);
        };
        let op = match op {
            Exchange => return operand,
            Add => Op::Add,
            Sub => Op::Sub,
            And => Op::And,
            Or => Op::Or,
            Xor => Op::Xor,
            SMin => Op::SMin,
            SMax => Op::SMax,
            UMin => Op::UMin,
            UMax => Op::UMax,
            FAdd => Op::FAdd,
            FSub => Op::FSub,
            FMin => Op::FMin,
            FMax => Op::FMax,
            FMinimum => Op::Source(SourceOp::Minimum),
            FMaximum => Op::Source(SourceOp::Maximum),
            SubSaturating => Op::USubSat,
            Nand => {
                let both = self.apply(Op::And, &[old, operand]);
                return self.with(Op::Xor, both, u64::MAX);
            }
            IncrementWrap => {
                let wraps = self.compare(IntPredicate::Uge, old, operand);
                let args = [wraps, self.constant(self.ty(old), 0), self.with(Op::Add, old, 1)];
                return self.apply(Op::Select, &args);
            }
            DecrementWrap => {
                let less = self.with(Op::Sub, old, 1);
                return self.apply(Op::UMin, &[less, operand]);
            }
            SubIfNoWrap => {
                let args = [self.compare(IntPredicate::Uge, old, operand), self.apply(Op::Sub, &[old, operand]), old];
                return self.apply(Op::Select, &args);
            }
        };
        self.apply(op, &[old, operand])
    }
}
