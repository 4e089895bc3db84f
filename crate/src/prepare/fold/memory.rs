//! Folding addresses and casts between address spaces, and making accesses ones that the hardware has.

use crate::llvm::{Access, Flags, Inst, Op, Ordering, Query, SourceOp, Space, Type, Value, low_bits};
use crate::prepare::builder::{Builder, Values};

const SPACE_CAST: Op = Op::Source(SourceOp::SpaceCast);

/// Whether one instruction can move so many bytes.
pub fn is_legal(access: Access) -> bool {
    match (access.space, access.bytes) {
        (_, 1 | 2 | 4) => true,
        (Space::Local, 8) => access.align() >= 4,
        (Space::Local, 12) => access.align() >= 16,
        (Space::Local, 16) => access.align() >= 8,
        (_, bytes) => matches!(bytes, 8 | 12 | 16 | 32 | 64),
    }
}

impl Builder {
    pub(super) fn fold_space_cast(&mut self, pointer: Value, ty: Type) -> Option<Value> {
        match self.inst(pointer).op {
            _ if self.ty(pointer) == ty => Some(pointer),
            _ if let Some(address) = self.specific_address(pointer).filter(|&address| self.ty(address) == ty) => {
                Some(address)
            }
            Op::Undef => Some(self.undef(ty)),
            Op::Const(0) if self.ty(pointer).bits() == 64 && ty.bits() == 64 => Some(self.constant(ty, 0)),
            SPACE_CAST => {
                let inner = self.inst(pointer).args[0];
                let keeps_bits =
                    self.ty(pointer).bits() == 64 && (self.ty(inner) == ty || self.ty(inner).bits() + ty.bits() == 128);
                keeps_bits.then(|| self.op(SPACE_CAST, ty, &[inner]))
            }
            _ => None,
        }
    }

    /// Moves casts and constants outwards.
    pub(super) fn fold_address(&mut self, inst: &mut Inst) -> Option<Value> {
        let (base, offset, ty) = (inst.args[0], inst.args[1], inst.ty);
        if self.bits(offset) == Some(0) || self.inst(base).op == Op::Undef {
            return Some(base);
        }
        if let Some(inner) = self.specific_address(base) {
            return Some(self.offset_specific(inst, inner));
        }
        if let (Some(base), Some(offset)) = (self.bits(base), self.bits(offset)) {
            return Some(self.constant(ty, base.wrapping_add(offset)));
        }
        let Some((inner, first)) = self.with_constant(Op::PtrAdd, base) else { return self.split_offset(base, offset) };
        Some(match self.bits(offset) {
            Some(second) => {
                let total = self.constant(self.ty(offset), first.wrapping_add(second));
                self.emit(Op::PtrAdd, ty, &[inner, total], inst.flags & self.inst(base).flags)
            }
            // The sum on the way is a new one, of which nothing was promised.
            None => {
                let variable = self.apply(Op::PtrAdd, &[inner, offset]);
                self.with(Op::PtrAdd, variable, first)
            }
        })
    }

    /// Adds the offset to the specific address behind a flat one. Unless it is in bounds, the flat sum may leave the
    /// aperture and come back later, which a 32-bit sum cannot show. Then only accesses may use the specific sum.
    fn offset_specific(&mut self, inst: &Inst, inner: Value) -> Value {
        let (ty, is_cast) = (self.ty(inner), self.inst(inst.args[0]).op == SPACE_CAST);
        let is_exact = ty.bits() == 64 || (is_cast && inst.flags.contains(Flags::IN_BOUNDS));
        let offset = self.resize(inst.args[1], Type::Int(ty.bits() as u16), Op::SExt);
        let address = self.emit(Op::PtrAdd, ty, &[inner, offset], if is_exact { inst.flags } else { Flags::empty() });
        if is_exact { self.op(SPACE_CAST, inst.ty, &[address]) } else { self.flat_pointer(inst, address) }
    }

    pub(super) fn fold_access(&mut self, inst: &mut Inst) -> Option<Value> {
        let mut access = inst.op.access()?;
        if let Some(inner) = self.specific_address(inst.args[0]) {
            let space = self.ty(inner).space()?;
            let is_load = matches!(inst.op, Op::Load(_));
            if (space != Space::Private || access.ordering == Ordering::NotAtomic)
                && (space != Space::Constant || is_load)
            {
                (inst.args[0], access.space) = (inner, space);
                inst.op = inst.op.with_access(access);
            }
        }
        if matches!(inst.op, Op::Load(_)) && inst.plain_access().is_some() {
            let is_invariant = match access.space {
                Space::Constant => true,
                Space::Global => inst.flags.contains(Flags::INVARIANT),
                _ => false,
            };
            inst.flags.set(Flags::INVARIANT, is_invariant);
            if access.space == Space::Constant && access.bytes < 4 && !inst.flags.contains(Flags::SIGNED) {
                return self.widen_load(inst, access);
            }
        } else {
            inst.flags -= Flags::INVARIANT;
        }
        if is_legal(access) { None } else { Some(self.split_access(inst, access)) }
    }

    /// The scalar cache serves only whole dwords.
    fn widen_load(&mut self, inst: &Inst, access: Access) -> Option<Value> {
        let (base, offset) = self.base_and_offset(inst.args[0]);
        let is_aligned =
            matches!(self.inst(base).op, Op::Query(Query::KernargPtr | Query::ImplicitArgPtr | Query::DispatchPtr));
        if access.align() < 4 && !is_aligned {
            return None;
        }
        let skipped = if access.align() >= 4 { 0 } else { offset as u64 & 3 };
        if skipped + u64::from(access.bytes) > 4 {
            return None;
        }
        let address = self.with(Op::PtrAdd, inst.args[0], skipped.wrapping_neg());
        let word = self.emit(Op::Load(Access { bytes: 4, align_log2: 2, ..access }), Type::I32, &[address], inst.flags);
        let shifted = self.with(Op::LShr, word, 8 * skipped);
        let masked = self.with(Op::And, shifted, low_bits(8 * u32::from(access.bytes)));
        Some(self.cast(masked, inst.ty))
    }

    fn split_access(&mut self, inst: &Inst, access: Access) -> Value {
        let (mut pieces, step) = (Values::new(), if access.align() >= 4 { 8 } else { 4 });
        for offset in (0..u32::from(access.bytes)).step_by(step as usize) {
            let part = access.part(offset.into(), step.min(u32::from(access.bytes) - offset));
            let (address, ty) =
                (self.with(Op::PtrAdd, inst.args[0], offset.into()), Type::of_units(u32::from(part.bytes) / 4));
            pieces.push(match inst.args.get(1) {
                None => self.emit(Op::Load(part), ty, &[address], inst.flags),
                Some(&value) => {
                    let piece = self.op(Op::Extract(offset / 4), ty, &[value]);
                    self.emit(Op::Store(part), Type::Void, &[address, piece], inst.flags)
                }
            });
        }
        if inst.ty == Type::Void { pieces[0] } else { self.op(Op::Build, inst.ty, &pieces) }
    }
}
