//! Long copies and fills, and masked accesses.

use super::Expander;
use crate::llvm::{Access, Inst, IntPredicate, Op, SourceOp, Space, Type, Value};

/// Lowering unrolls a copy or fill of at most this constant size.
pub const UNROLLED_BYTES: u64 = 256;
const STEP: u64 = 16;

impl Expander<'_> {
    /// One loop moves whole steps, and a second the bytes that remain. A move to a higher address counts both from the
    /// end, so that nothing is overwritten before it is read.
    pub(super) fn block_operation(&mut self, inst: &Inst) -> Option<Value> {
        if self.function.constant(inst.args[2]).is_some_and(|length| length <= UNROLLED_BYTES) {
            return None;
        }
        let length = self.resize(inst.args[2], Type::I64);
        let (zero, whole) = (self.constant(Type::I64, 0), self.with(Op::And, length, !(STEP - 1)));
        let mut is_forward = self.constant(Type::I1, 1);
        if inst.op == Op::Source(SourceOp::MemMove) {
            let [to, from] =
                [0, 1].map(|slot| self.op(Op::Source(SourceOp::SpaceCast), Type::Ptr(Space::Flat), &[inst.args[slot]]));
            is_forward = self.compare(IntPredicate::Ule, to, from);
        }
        for (start, end, step) in [(zero, whole, STEP), (whole, length, 1)] {
            let enters = self.compare(IntPredicate::Ne, start, end);
            self.when(enters, &[], &mut |this| {
                this.repeat(&[start], &mut |this, done| {
                    let next = this.with(Op::Add, done[0], step);
                    let from_end = this.apply(Op::Sub, &[length, next]);
                    let at = this.apply(Op::Select, &[is_forward, done[0], from_end]);
                    this.piece(inst, at, step);
                    (vec![next], this.compare(IntPredicate::Ne, next, end))
                })
            });
        }
        Some(length)
    }

    fn piece(&mut self, whole: &Inst, at: Value, bytes: u64) {
        let mut piece = whole.clone();
        for slot in 0..2 {
            let align = self.function.constant(whole.args[3 + slot]).unwrap_or(1).min(bytes);
            piece.args[3 + slot] =
                self.constant(Type::I32, if whole.op == Op::Source(SourceOp::MemMove) { 1 } else { align });
            if self.ty(whole.args[slot]).space().is_some() {
                piece.args[slot] = self.offset(whole.args[slot], at);
            }
        }
        piece.args[2] = self.constant(Type::I64, bytes);
        self.emit(piece);
    }

    /// A branch around the access of each element.
    pub(super) fn masked_access(&mut self, inst: &Inst) -> Option<Value> {
        let (align_log2, pointers, mask, data) = match (inst.op, &inst.args[..]) {
            (Op::Source(SourceOp::MaskedLoad(align)), &[pointers, mask, data]) => (align, pointers, mask, data),
            (Op::Source(SourceOp::MaskedStore(align)), &[data, pointers, mask]) => (align, pointers, mask, data),
            _ => return None,
        };
        let (ty, mut lanes) = (self.types.element(self.ty(data)), Vec::new());
        let access = Access::plain(self.types.element(self.ty(pointers)).space()?, 1 << align_log2.min(31));
        for lane in 0..self.types.lanes(self.ty(data))? {
            let (is_active, element) = (self.lane(mask, lane), self.lane(data, lane));
            let (pointer, access) = if self.ty(pointers).space().is_some() {
                let offset = u64::from(lane * ty.bits() / 8);
                let bytes = self.constant(Type::I32, offset);
                (self.offset(pointers, bytes), access.part(offset, 0))
            } else {
                (self.lane(pointers, lane), access)
            };
            lanes.push(self.access_if(is_active, inst.ty == Type::Void, access, pointer, element));
        }
        Some(self.op(Op::Build, self.ty(data), &lanes))
    }

    /// `masked.expandload` and `masked.compressstore`: the pointer moves on after each active lane.
    pub(super) fn compressed_access(&mut self, inst: &Inst) -> Option<Value> {
        let (align_log2, mut pointer, mask, data) = match (inst.op, &inst.args[..]) {
            (Op::Source(SourceOp::ExpandingLoad(align)), &[pointer, mask, data]) => (align, pointer, mask, data),
            (Op::Source(SourceOp::CompressingStore(align)), &[data, pointer, mask]) => (align, pointer, mask, data),
            _ => return None,
        };
        let ty = self.types.element(self.ty(data));
        let access = Access::plain(self.ty(pointer).space()?, 1 << align_log2).part(self.types.size(ty), 0);
        let mut lanes = self.lanes(data);
        for (element, is_active) in lanes.iter_mut().zip(self.lanes(mask)) {
            *element = self.access_if(is_active, inst.ty == Type::Void, access, pointer, *element);
            let count = self.resize(is_active, Type::I32);
            pointer = self.op(Op::Source(SourceOp::ElementPointer(ty)), self.ty(pointer), &[pointer, count]);
        }
        Some(self.op(Op::Build, self.ty(data), &lanes))
    }

    /// Stores an element, or loads one in its place, if the lane is active.
    fn access_if(&mut self, is_active: Value, stores: bool, access: Access, pointer: Value, element: Value) -> Value {
        let results = self.when(is_active, &[element], &mut |this| {
            if stores {
                this.op(Op::Store(access), Type::Void, &[pointer, element]);
                return vec![element];
            }
            vec![this.op(Op::Load(access), this.ty(element), &[pointer])]
        });
        results[0]
    }

    pub(super) fn fill_pattern(&mut self, inst: &Inst) -> Option<Value> {
        let (Op::Source(SourceOp::FillPattern(align_log2)), &[start, pattern, count, _]) = (inst.op, &inst.args[..])
        else {
            return None;
        };
        let (ty, count) = (self.ty(pattern), self.resize(count, Type::I64));
        let access = Access::plain(self.ty(start).space()?, 1 << align_log2).part(self.types.size(ty), 0);
        let (zero, enters) = (self.constant(Type::I64, 0), self.compare_with(IntPredicate::Ne, count, 0));
        self.when(enters, &[], &mut |this| {
            this.repeat(&[zero], &mut |this, done| {
                let pointer = this.op(Op::Source(SourceOp::ElementPointer(ty)), this.ty(start), &[start, done[0]]);
                this.emit(Inst { flags: inst.flags, ..Inst::new(Op::Store(access), Type::Void, &[pointer, pattern]) });
                let next = this.with(Op::Add, done[0], 1);
                (vec![next], this.compare(IntPredicate::Ne, next, count))
            })
        });
        Some(count)
    }
}
