//! What lowering needs to know about LLVM values before it reaches them.

pub mod control;
pub mod uniformity;
pub mod users;

use crate::llvm::{Flags, Function, Inst, KnownBits, Op, Ordering, Space, Type, Value};
use crate::select::intrinsic::{Intrinsics, Spread};
use control::{Control, block_of};
use uniformity::divergent_values;
use users::Users;

pub struct Facts {
    pub control: Control,
    pub users: Users,
    divergent: Vec<bool>,
    in_vgpr: Vec<bool>,
    may_signal: Vec<bool>,
    known: Vec<KnownBits>,
}

impl Facts {
    pub fn new(function: &Function, intrinsics: &Intrinsics) -> Self {
        let (mut control, users) = (Control::new(function), Users::new(function));
        let divergent = divergent_values(function, &users, intrinsics, &mut control);

        let is_scalar_anyway = |inst: &Inst| match inst.op {
            Op::Target(id, _) => intrinsics.spread(id) == Spread::Uniform,
            _ => suits_scalar_cache(inst),
        };
        let needs_vgpr = |inst: &Inst| !has_scalar_form(inst, intrinsics) && !is_scalar_anyway(inst);
        let mut in_vgpr: Vec<_> =
            function.values.iter().zip(&divergent).map(|(inst, &varies)| varies || needs_vgpr(inst)).collect();
        users.spread(&mut in_vgpr, |user| !is_scalar_anyway(&function[user]));

        let only_moves = |inst: &Inst| match inst.op {
            Op::Target(id, _) => intrinsics.only_moves(id),
            op => matches!(op, Op::Phi | Op::Select | Op::FNeg | Op::FAbs | Op::CopySign),
        };
        let may_signal = |inst: &Inst| inst.ty.is_float() && !only_moves(inst) && !is_quiet(inst);
        let mut may_signal: Vec<_> = function.values.iter().map(may_signal).collect();
        let quiets_inputs = |phi: Value| is_running_extreme(function, &control, &users, phi) && in_vgpr[phi.index()];
        users.spread(&mut may_signal, |user| {
            function[user].ty.is_float() && only_moves(&function[user]) && !quiets_inputs(user)
        });

        Self { control, users, divergent, in_vgpr, may_signal, known: function.known.clone() }
    }

    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent[value.index()]
    }

    /// A forecast, which decides the file of a phi: a uniform value that the vector unit computes stays there.
    pub fn is_in_vgpr(&self, value: Value) -> bool {
        self.in_vgpr[value.index()]
    }

    /// Whether a float may be a signalling NaN.
    pub fn may_signal(&self, value: Value) -> bool {
        self.may_signal[value.index()]
    }

    pub fn known_zeros(&self, value: Value) -> u64 {
        self.known[value.index()].zeros
    }

    /// Whether an integer `width` bits wide is the extension of its `bits` low bits.
    pub fn fits(&self, value: Value, width: u32, bits: u32, signed: bool) -> bool {
        let known = self.known[value.index()];
        let leading_zeros = (known.zeros << (64 - width)).leading_ones();
        if signed { leading_zeros.max(known.sign_bits.into()) > width - bits } else { leading_zeros >= width - bits }
    }

    /// Whether a 64-bit integer is the extension of its low half, and if so whether with the sign.
    pub fn extension(&self, value: Value) -> Option<bool> {
        [false, true].into_iter().find(|&signed| self.fits(value, 64, 32, signed))
    }

    /// Whether some user is where a scalar register would no longer hold the value.
    pub fn outlives_scalars(&self, function: &Function, value: Value) -> bool {
        let home = block_of(function[value].block);
        if !self.control.tangled[home.index()] && self.control.divergent_cycle[home.index()].is_none() {
            return false;
        }
        let is_lost_in = |block| !self.control.keeps_scalars(home, block_of(block));
        self.users.of(value).iter().map(|&user| &function[user]).any(|user| {
            // A phi also reads its input at the end of the predecessor.
            let mut inputs = user.args.iter().zip(&function[user.block].preds);
            is_lost_in(user.block) || user.is_phi() && inputs.any(|(&input, &pred)| input == value && is_lost_in(pred))
        })
    }
}

/// A loop's running minimum or maximum: quieting its first value once saves doing so in each iteration.
fn is_running_extreme(function: &Function, control: &Control, users: &Users, value: Value) -> bool {
    function[value].is_phi()
        && control.cycles.headed_by(block_of(function[value].block)).is_some()
        && users.of(value).iter().all(|&user| matches!(function[user].op, Op::FMin | Op::FMax))
}

/// Whether this is a load that the scalar unit can do, given a uniform address.
pub fn suits_scalar_cache(inst: &Inst) -> bool {
    let Op::Load(access) = inst.op else { return false };
    (access.space == Space::Constant || access.space == Space::Global && inst.flags.contains(Flags::INVARIANT))
        && access.bytes % 4 == 0
        && access.align() >= 4
        && access.ordering == Ordering::NotAtomic
        && !inst.flags.contains(Flags::VOLATILE)
}

fn has_scalar_form(inst: &Inst, intrinsics: &Intrinsics) -> bool {
    use Op::*;
    match inst.op {
        Const(_) | Undef | GlobalAddress(_) | FunctionAddress(_) | Argument(_) | Query(_) => true,
        SlotAddress(_) | IncomingAddress(_) | OutgoingAddress(_) => true,
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | UDiv | SDiv | URem | SRem | SMin | SMax | UMin
        | UMax => true,
        UMulHigh | SMulHigh | FunnelRight | BitReverse | CountOnes | LeadingZeros | TrailingZeros | SExtFrom(_) => true,
        PackHalves | FNeg | FAbs | CopySign | ICmp(_) | Select | ZExt | SExt | Bitcast | Build | Extract(_) => true,
        PtrAdd | Phi => true,
        Target(id, _) => intrinsics.has_scalar_form(id),
        _ => false,
    }
}

/// Arithmetic never gives a signalling NaN.
fn is_quiet(inst: &Inst) -> bool {
    use Op::*;
    match inst.op {
        Const(bits) => {
            let (infinity, quiet_bit) = match inst.ty {
                Type::F16 => (0x7c00, 1 << 9),
                Type::F32 => (0x7f80_0000, 1 << 22),
                _ => (0x7ff << 52, 1 << 51),
            };
            bits & infinity != infinity || bits & quiet_bit != 0 || bits & (quiet_bit - 1) == 0
        }
        Undef | FAdd | FSub | FMul | FDiv | Fma | FMin | FMax | Canonicalize | Sqrt | Floor | Ceil | FTrunc => true,
        RoundEven | Ldexp | Rcp | Math(_) | FpConvert | SignedToFp | UnsignedToFp => true,
        _ => inst.flags.contains(Flags::NO_NANS),
    }
}
