//! What lowering needs to know about LLVM values, and about the rest of the module, before it reaches them. Nothing
//! here changes the module.

pub mod control;
pub mod intrinsics;
mod lds;
pub mod linkage;
mod nans;
pub mod scalar;
pub mod uniformity;
mod users;
mod whole_wave;

use cranelift_entity::EntitySet;

use crate::llvm::{Function, Value};
use control::Control;
use intrinsics::Intrinsics;
use uniformity::DivergentValues;
use users::Users;
use whole_wave::WholeWave;

/// How an integer is widened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Zero,
    Sign,
}

impl Extension {
    pub fn signed_if(is_signed: bool) -> Self {
        if is_signed { Self::Sign } else { Self::Zero }
    }

    /// One that passes a test. Zeros come first, because they take no instruction.
    pub fn find(holds: impl Fn(Self) -> bool) -> Option<Self> {
        [Self::Zero, Self::Sign].into_iter().find(|&extension| holds(extension))
    }
}

pub struct Facts<'a> {
    function: &'a Function,
    pub control: Control,
    pub users: Users,
    pub divergent: DivergentValues,
    pub whole_wave: WholeWave,
    in_vgprs: EntitySet<Value>,
    signalling: EntitySet<Value>,
}

impl<'a> Facts<'a> {
    pub fn new(function: &'a Function, intrinsics: &Intrinsics) -> Self {
        let mut control = Control::new(function);
        let users = Users::new(function);
        let divergent = uniformity::divergent_values(function, &users, intrinsics, &mut control);
        let in_vgprs = scalar::values_in_vgprs(function, &users, intrinsics, &divergent.set);
        let signalling = nans::signalling_values(function, &control, &users, intrinsics, &in_vgprs);
        let whole_wave = WholeWave::new(function, intrinsics, &divergent);
        Self { function, control, users, divergent, whole_wave, in_vgprs, signalling }
    }

    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent.set.contains(value)
    }

    pub fn is_used(&self, value: Value) -> bool {
        !self.users.of(value).is_empty()
    }

    /// A forecast, which decides the file of a phi: a uniform value that the vector unit computes stays there.
    pub fn is_in_vgpr(&self, value: Value) -> bool {
        self.in_vgprs.contains(value)
    }

    /// Whether a float may be a signalling NaN.
    pub fn may_signal(&self, value: Value) -> bool {
        self.signalling.contains(value)
    }

    pub fn known_zeros(&self, value: Value) -> u64 {
        self.function.known[value.index()].zeros
    }

    /// Whether an integer or a pointer of 32 or 64 bits is the extension of so many low bits.
    pub fn fits(&self, value: Value, bits: u32, extension: Extension) -> bool {
        let (known, width) = (self.function.known[value.index()], self.function[value].ty.bits());
        let leading_zeros = (known.zeros << (u64::BITS - width)).leading_ones();
        match extension {
            Extension::Zero => leading_zeros >= width - bits,
            Extension::Sign => leading_zeros.max(known.sign_bits.into()) > width - bits,
        }
    }

    /// Of a 32-bit value.
    pub fn is_non_negative(&self, value: Value) -> bool {
        self.fits(value, 31, Extension::Zero)
    }

    /// How a 64-bit value extends its low half, if it does.
    pub fn extension(&self, value: Value) -> Option<Extension> {
        Extension::find(|extension| self.fits(value, 32, extension))
    }

    /// Whether some user is where a scalar register would no longer hold the value.
    pub fn outlives_scalars(&self, value: Value) -> bool {
        let (function, home) = (self.function, self.function[value].block);
        if self.control.keeps_scalars_everywhere(home) {
            return false;
        }
        let is_lost_in = |block| !self.control.keeps_scalars(home, block);
        self.users.of(value).iter().map(|&user| &function[user]).any(|user| {
            // A phi also reads its input at the end of the predecessor.
            let mut inputs = user.args.iter().zip(&function[user.block].preds);
            is_lost_in(user.block) || user.is_phi() && inputs.any(|(&input, &pred)| input == value && is_lost_in(pred))
        })
    }
}
