//! Whether one user can do a shuffle itself, and what it then becomes.
//!
//! The catch is a lane that the move leaves at its old value: it still runs the user, whereas a disabled lane of the
//! fused instruction runs nothing. In the *zero form* no lane is disabled, because those without a source read 0. In the
//! *identity form* disabled lanes keep the second source, which is right if `old op b` is `b`.
//!
//! CDNA has DPP only in the short encoding. RDNA has it in the long ones too, so there a user may have three sources,
//! `clamp` or an output scale, and its masks in any SGPR.
//!
//! Unlike LLVM, this never folds into a reversed opcode such as `v_subrev_u32`, where hardware is reported to shuffle
//! the other source, and does not take 1 for the identity of the 24-bit multiplies.

use crate::ir::{File, Function, Inst, Operand, OperandKind, Value, Values};
use crate::target::{Class, Dpp, Features, Flags, Format, Modifiers, Op, Reg, Slot, legal};
use crate::trace::dpp::{Refusal, Unshrinkable};

/// What the move leaves in the lanes that it does not write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Old {
    Undefined,
    Constant(u32),
    /// `None` for a pair.
    Value(Option<Value>),
}

/// Why a user cannot do the shuffle.
pub enum Rejection {
    /// It cannot take the short encoding, which DPP extends.
    Unshrinkable(Unshrinkable),
    Refused(Refusal),
}

/// A bit for each of the four rows, or banks.
const FULL_MASK: u8 = 0xf;

fn has_full_masks(dpp: Dpp) -> bool {
    dpp.row_mask == FULL_MASK && dpp.bank_mask == FULL_MASK
}

pub fn writes_every_lane(dpp: Dpp) -> bool {
    has_full_masks(dpp) && (dpp.bound_ctrl || dpp.is_eight())
}

/// A move that may be folded.
pub struct Shuffle {
    result: Values,
    source: Operand,
    /// The control of the fused instructions.
    dpp: Dpp,
    old: Old,
}

/// What the surroundings of a user say.
pub struct Site<'a> {
    pub function: &'a Function,
    pub vcc_live_after: bool,
    pub carry_is_used: bool,
    pub is_canonical: &'a dyn Fn(Value) -> bool,
}

impl Site<'_> {
    fn is_vector(&self, source: &Operand) -> bool {
        match source.kind {
            OperandKind::Values => source.defined_values().all(|value| self.function.file(value) == File::Vector),
            _ => source.reg.is_some_and(Reg::is_vector),
        }
    }
}

pub struct Fusion {
    /// The user with its sources exchanged, if that was needed.
    pub commuted: Option<Inst>,
    pub fused: Inst,
}

impl Shuffle {
    pub fn new(mov: &Inst, mut dpp: Dpp, old: Old) -> Result<Self, Refusal> {
        match old {
            // DPP8 has neither masks nor bounds.
            _ if dpp.is_eight() => {}
            // The zero form: reading 0 is the same as keeping it.
            Old::Undefined | Old::Constant(0) if has_full_masks(dpp) => dpp.bound_ctrl = true,
            // A lane without a source sees 0 either way.
            Old::Constant(0) => dpp.bound_ctrl = false,
            Old::Constant(_) if dpp.bound_ctrl && !has_full_masks(dpp) => return Err(Refusal::OldNonzeroBoundCtrl),
            _ => {}
        }
        Ok(Self { result: mov.defs()[0].values.clone(), source: mov.uses()[0].clone(), dpp, old })
    }

    pub fn fuse(&self, user: &Inst, site: &Site) -> Result<Fusion, Rejection> {
        let has_long_form = site.function.target.supports(Features::DPP_LONG);
        match user.op.format() {
            Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vop3p if has_long_form => {
                self.fuse_into(user, site).map_err(Rejection::Refused)
            }
            Format::Vop1 | Format::Vop2 | Format::Vopc if !user.modifiers.is_empty() => {
                Err(Rejection::Unshrinkable(Unshrinkable::Modifiers))
            }
            Format::Vop2 if self.loses_carry(user, site) => Err(Rejection::Unshrinkable(Unshrinkable::CarryUsed)),
            Format::Vop1 | Format::Vop2 | Format::Vopc => self.fuse_into(user, site).map_err(Rejection::Refused),
            Format::Vop3 | Format::Vop3p => Err(Rejection::Unshrinkable(Unshrinkable::NoE32)),
            _ => Err(Rejection::Refused(Refusal::NotVop)),
        }
    }

    /// In the short encoding a carry must go to vcc, where disabled lanes leave no valid bit.
    fn loses_carry(&self, user: &Inst, site: &Site) -> bool {
        user.defs().get(1).is_some_and(|carry| match carry.reg {
            Some(Reg::VCC) => site.vcc_live_after && !writes_every_lane(self.dpp),
            Some(_) => true,
            None => site.carry_is_used || site.vcc_live_after,
        })
    }

    fn fuse_into(&self, user: &Inst, site: &Site) -> Result<Fusion, Refusal> {
        let target = site.function.target;
        let has_long_form = target.supports(Features::DPP_LONG);
        if !(Modifiers { clamp: false, omod: 0, ..user.modifiers }).is_empty() {
            return Err(Refusal::Modifiers);
        }
        let commuted = self.commute_if_needed(user)?;
        let mut fused = commuted.as_ref().unwrap_or(user).clone();
        if !target.has_dpp(fused.op, self.dpp.control) {
            let takes_broadcast = target.has_dpp(fused.op, *Dpp::ROW_BROADCASTS.start());
            return Err(if takes_broadcast { Refusal::Dpp64Control } else { Refusal::NoDppOpcode });
        }
        if fused.op.has(Flags::REVERSED) {
            return Err(Refusal::ReversedOpcode);
        }
        let first = &fused.uses()[0];
        if first.values != self.result || first.reg.is_some() || first.tied.is_some() {
            return Err(Refusal::Src0Illegal);
        }
        let old = if writes_every_lane(self.dpp) { None } else { Some(self.second_source_as_old(&fused, site)?) };
        let slots = fused.op.info().uses;
        let is_literal = |index: usize| {
            let slot = slots[index];
            fused.uses()[index].as_imm().is_some_and(|bits| !legal::is_inline(bits, slot.ty))
        };
        let takes_scalar = target.supports(Features::DPP_SCALAR_SOURCE);
        if slots.len() > 1 && !site.is_vector(&fused.uses()[1]) && (!takes_scalar || is_literal(1)) {
            return Err(Refusal::Src1Illegal);
        }
        let is_implied_mask = |slot: &Slot| slot.class == Class::Mask && !has_long_form;
        if slots
            .get(2)
            .is_some_and(|slot| is_literal(2) || (is_implied_mask(slot) && fused.uses()[2].reg != Some(Reg::VCC)))
        {
            return Err(Refusal::Src2Illegal);
        }
        if has_long_form && old.is_some() && (site.carry_is_used || fused.defs()[1..].iter().any(|it| it.reg.is_some()))
        {
            return Err(Refusal::MaskResult);
        }
        // An accumulator serves as the old value. A tie that the opcode does not have leaves no place for one.
        let has_tied_source = fused.uses().iter().any(|source| source.tied.is_some());
        if has_tied_source && slots.iter().all(|slot| !slot.tied) {
            return Err(Refusal::NoOldOperand);
        }

        fused.uses_mut()[0] = Operand { modifiers: first.modifiers, ..self.source.clone() };
        fused.modifiers.dpp = Some(self.dpp);
        if let ([_, carry], false) = (fused.defs_mut(), has_long_form) {
            *carry = target.vcc().into();
        }
        if !has_tied_source && fused.op.format() != Format::Vopc {
            let old = old.unwrap_or_else(|| Values::from_elem(Value::UNDEF, fused.defs()[0].size()));
            fused.operands.push(Operand::from(old).tied_to(0));
        }
        Ok(Fusion { commuted, fused })
    }

    /// Only the first source can be shuffled. If the move's result is the second, this is the user with the two exchanged.
    fn commute_if_needed(&self, user: &Inst) -> Result<Option<Inst>, Refusal> {
        let reads_result = |source: &Operand| source.values.iter().any(|value| self.result.contains(value));
        let position = user.uses().iter().position(reads_result).expect("it is a user");
        if user.uses()[position + 1..].iter().any(reads_result) {
            return Err(Refusal::UsedTwice);
        }
        match position {
            0 => Ok(None),
            1 => {
                let mut commuted = Inst { op: user.op.swapped().ok_or(Refusal::CannotCommute)?, ..user.clone() };
                commuted.uses_mut().swap(0, 1);
                Ok(Some(commuted))
            }
            _ => Err(Refusal::NoSuitableOperand),
        }
    }

    /// For the identity form: what disabled lanes keep.
    fn second_source_as_old(&self, user: &Inst, site: &Site) -> Result<Values, Refusal> {
        if user.op.format() == Format::Vopc {
            return Err(Refusal::MaskResult);
        }
        let second = user.uses().get(1);
        // A modifier would change the second source, and so would float arithmetic unless it is canonical.
        let is_exact = |second: &Operand| {
            let is_float = user.op.info().uses[0].ty.is_float();
            user.modifiers.is_empty()
                && user.uses().iter().all(|source| source.modifiers.is_empty())
                && (!is_float || second.values.first().is_some_and(|&value| (site.is_canonical)(value)))
        };
        if let Old::Value(old) = self.old {
            // Where old is the second source, `b op b` must be `b`.
            return match (old, second) {
                (Some(old), Some(second))
                    if second.values[..] == [old] && is_exact(second) && is_idempotent(user.op) =>
                {
                    Ok(second.values.clone())
                }
                _ => Err(Refusal::MovNotCombinable),
            };
        }
        if user.uses().iter().any(|source| source.tied.is_some()) {
            return Err(Refusal::NoOldOperand);
        }
        let second = second.filter(|second| second.size() > 0).ok_or(Refusal::NoSrc1)?;
        // A 16-bit operation clears the high half, which a disabled lane would keep.
        let is_word = user.op.info().uses[1].ty.bits() == 32;
        if !is_word || !site.is_vector(second) || second.kind != OperandKind::Values {
            return Err(Refusal::Src1WrongClass);
        }
        let fits = |identity| self.old == Old::Undefined || self.old == Old::Constant(identity);
        if !identity(user.op).is_some_and(fits) || !is_exact(second) {
            return Err(Refusal::OldNotIdentity);
        }
        Ok(second.values.clone())
    }
}

/// The `a` for which `a op b` is `b`, for floats if `b` is canonical. The 24-bit multiplies have none, since they drop
/// bits of `b`, and nor have the float minimum and maximum, which drop a NaN.
fn identity(op: Op) -> Option<u32> {
    match op {
        Op::v_add_u32 | Op::v_add_co_u32 | Op::v_or_b32 | Op::v_xor_b32 | Op::v_max_u32 => Some(0),
        Op::v_and_b32 | Op::v_min_u32 | Op::v_xnor_b32 => Some(u32::MAX),
        Op::v_min_i32 => Some(i32::MAX as u32),
        Op::v_max_i32 => Some(i32::MIN as u32),
        Op::v_add_f32 => Some((-0.0f32).to_bits()),
        Op::v_mul_f32 => Some(1.0f32.to_bits()),
        _ => None,
    }
}

fn is_idempotent(op: Op) -> bool {
    use Op::{v_and_b32, v_max_f32, v_max_i32, v_max_u32, v_min_f32, v_min_i32, v_min_u32, v_or_b32};
    matches!(op, v_and_b32 | v_or_b32 | v_min_u32 | v_max_u32 | v_min_i32 | v_max_i32 | v_min_f32 | v_max_f32)
}
