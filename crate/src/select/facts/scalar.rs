//! Which uniform values the scalar unit can compute.
//!
//! A phi is lowered before the values that come round its loop, and must choose its file then. So this forecasts what
//! lowering will do: a value is in a VGPR if it is divergent, if the scalar unit has no instruction for it, or if an
//! operand is in a VGPR. A wrong forecast costs a move or a `v_readfirstlane_b32`, and never a wrong result, because
//! every divergent value is among those forecast for VGPRs.

use cranelift_entity::EntitySet;

use super::intrinsics::Intrinsics;
use super::uniformity::Uniformity;
use super::users::Users;
use crate::llvm::{Access, Flags, Function, Inst, Op, Ordering, Space, Type, Value};
use crate::target::{Features, Op as Machine, Target};
use crate::trace::select::VectorLoadReason;

/// `None` if the scalar unit can do the load, given a uniform address.
pub fn scalar_load_obstacle(target: &Target, access: Access, flags: Flags) -> Option<VectorLoadReason> {
    if !matches!(access.space, Space::Global | Space::Constant) {
        Some(VectorLoadReason::Space)
    } else if access.ordering != Ordering::NotAtomic || flags.contains(Flags::VOLATILE) {
        Some(VectorLoadReason::Ordered)
    } else if access.space == Space::Global && !flags.contains(Flags::INVARIANT) {
        Some(VectorLoadReason::MayBeWritten)
    } else if !access.bytes.is_multiple_of(4) && !target.has(Machine::s_load_ubyte) {
        Some(VectorLoadReason::Size)
    } else if access.align() < u64::from(access.bytes.min(4)) {
        Some(VectorLoadReason::Alignment)
    } else {
        None
    }
}

pub fn values_in_vgprs(
    function: &Function,
    users: &Users,
    intrinsics: &Intrinsics,
    divergent: &EntitySet<Value>,
) -> EntitySet<Value> {
    // These give a scalar even from uniform operands that are in VGPRs.
    let is_scalar_anyway = |inst: &Inst| match inst.op {
        Op::Target(id, _) => intrinsics.uniformity(id) == Uniformity::Always,
        Op::RaiseStack => true,
        Op::Load(access) => scalar_load_obstacle(intrinsics.target, access, inst.flags).is_none(),
        _ => false,
    };
    let needs_vector_unit = |inst: &Inst| {
        !has_scalar_form(inst.op, intrinsics) && !is_scalar_anyway(inst) && !is_scalar_float(function, inst)
    };
    users.propagate(
        |value| divergent.contains(value) || needs_vector_unit(&function[value]),
        |user| !is_scalar_anyway(&function[user]),
    )
}

fn is_scalar_float(function: &Function, inst: &Inst) -> bool {
    use Op::*;
    function.target.supports(Features::SCALAR_FLOAT)
        && match inst.op {
            FAdd | FSub | FMul | Fma | FMin | FMax | Canonicalize | Floor | Ceil | FTrunc | RoundEven | SignedToFp
            | UnsignedToFp => inst.ty == Type::F32,
            FCmp(_) | FpToSigned | FpToUnsigned => function[inst.args[0]].ty == Type::F32,
            _ => false,
        }
}

fn has_scalar_form(op: Op, intrinsics: &Intrinsics) -> bool {
    use Op::*;
    match op {
        Const(_) | Undef | GlobalAddress(_) | FunctionAddress(_) | Argument(_) | Query(_) => true,
        SlotAddress(_) | IncomingAddress(_) | OutgoingAddress(_) => true,
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | PtrAdd => true,
        UDiv | SDiv | URem | SRem | SMin | SMax | UMin | UMax | UMulHigh | SMulHigh => true,
        FunnelRight | BitReverse | CountOnes | LeadingZeros | TrailingZeros | SExtFrom(_) | PackHalves => true,
        FNeg | FAbs | CopySign | ICmp(_) | Select | ZExt | SExt | Bitcast | Build | Extract(_) | Phi => true,
        Target(id, _) => intrinsics.has_scalar_form(id),
        _ => false,
    }
}
