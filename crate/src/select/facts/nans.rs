//! Which floats may be signalling NaNs.
//!
//! The hardware's minimum and maximum return NaN for a signalling operand, where LLVM's return the other operand, so
//! such an operand must be quieted first. Arithmetic gives only quiet NaNs. Any other float may signal, and so may
//! whatever merely passes it on. A GPU without an IEEE mode treats all NaNs alike, as LLVM does.

use cranelift_entity::EntitySet;

use super::control::Control;
use super::intrinsics::Intrinsics;
use super::users::Users;
use crate::llvm::{Flags, Function, Inst, Op, Type, Value};
use crate::target::Features;

pub fn signalling_values(
    function: &Function,
    control: &Control,
    users: &Users,
    intrinsics: &Intrinsics,
    in_vgprs: &EntitySet<Value>,
) -> EntitySet<Value> {
    if !function.target.supports(Features::IEEE_MODE) {
        return EntitySet::new();
    }
    let only_moves = |inst: &Inst| match inst.op {
        Op::Target(id, _) => intrinsics.only_moves(id),
        op => matches!(op, Op::Phi | Op::Select | Op::FNeg | Op::FAbs | Op::CopySign),
    };
    // A loop's running minimum or maximum quiets its inputs, which saves doing so in each iteration.
    let quiets_inputs = |phi: Value| {
        function[phi].is_phi()
            && in_vgprs.contains(phi)
            && control.cycles.headed_by(function[phi].block).is_some()
            && users.of(phi).iter().all(|&user| matches!(function[user].op, Op::FMin | Op::FMax))
    };
    users.propagate(
        |value| function[value].ty.is_float() && !only_moves(&function[value]) && !is_quiet(&function[value]),
        |user| function[user].ty.is_float() && only_moves(&function[user]) && !quiets_inputs(user),
    )
}

fn is_quiet(inst: &Inst) -> bool {
    use Op::*;
    match inst.op {
        Const(bits) => {
            let (is_nan, digits) = match inst.ty {
                Type::F16 => (half::f16::from_bits(bits as u16).is_nan(), half::f16::MANTISSA_DIGITS),
                Type::F32 => (f32::from_bits(bits as u32).is_nan(), f32::MANTISSA_DIGITS),
                Type::F64 => (f64::from_bits(bits).is_nan(), f64::MANTISSA_DIGITS),
                _ => return false,
            };
            // A quiet NaN has the first bit of its fraction set.
            !is_nan || bits >> (digits - 2) & 1 != 0
        }
        Undef | FAdd | FSub | FMul | FDiv | Fma | FMin | FMax | Canonicalize | Sqrt | Floor | Ceil | FTrunc => true,
        RoundEven | Ldexp | Rcp | Math(_) | FpConvert | SignedToFp | UnsignedToFp => true,
        _ => inst.flags.contains(Flags::NO_NANS),
    }
}
