//! What the floating-point sequences share.

use super::Graph;
use super::integer::Binary;
use super::source::{Src, double, imm, int, single};
use crate::llvm::Type;
use crate::target::{Op, Op::*};

pub const SIGN_BIT: u32 = 1 << 31;
pub const F32_FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
pub const F32_BIAS: i32 = f32::MAX_EXP - 1;
pub const F64_FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
pub const F64_BIAS: i32 = f64::MAX_EXP - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Half,
    Single,
    Double,
}

/// The f16, f32 and f64 forms of an instruction.
pub type Forms = [Op; 3];

pub const MULTIPLY: Forms = [v_mul_f16, v_mul_f32, v_mul_f64];
pub const RECIPROCAL: Forms = [v_rcp_f16, v_rcp_f32, v_rcp_f64];
pub const MINIMUM: Forms = [v_min_f16, v_min_f32, v_min_f64];
pub const MAXIMUM: Forms = [v_max_f16, v_max_f32, v_max_f64];
pub const FMA: Forms = [v_fma_f16, v_fma_f32, v_fma_f64];

impl Precision {
    pub fn of(ty: Type) -> Option<Self> {
        match ty {
            Type::F16 => Some(Self::Half),
            Type::F32 => Some(Self::Single),
            Type::F64 => Some(Self::Double),
            _ => None,
        }
    }

    pub fn pick(self, forms: Forms) -> Op {
        forms[self as usize]
    }

    pub fn one(self) -> Src {
        match self {
            Self::Half => imm(half::f16::ONE.to_bits().into()),
            Self::Single => single(1.0),
            Self::Double => double(1.0),
        }
    }

    /// Within the [top](Src::top) unit.
    pub fn sign_bit(self) -> u32 {
        if self == Self::Half { 1 << 15 } else { SIGN_BIT }
    }
}

/// As a normal f32.
pub fn power_of_two(exponent: i32) -> Src {
    imm(((F32_BIAS + exponent) as u32) << F32_FRACTION_BITS)
}

/// These work on f32 and f64, which they tell apart by width.
impl Graph<'_> {
    pub fn fma(&mut self, a: Src, b: Src, c: Src) -> Src {
        self.op(if a.len == 2 { v_fma_f64 } else { v_fma_f32 }, &[a, b, c])
    }

    /// `x * 2^exponent` where the condition holds.
    pub fn scale_if(&mut self, condition: Src, x: Src, exponent: i32) -> Src {
        let exponent = self.select(condition, int(exponent), Src::ZERO);
        self.op(if x.len == 2 { v_ldexp_f64 } else { v_ldexp_f32 }, &[x, exponent])
    }

    /// Applies a float's modifiers, for an instruction that has none.
    pub fn without_modifiers(&mut self, x: Src) -> Src {
        let mut top = x.top();
        if x.is_abs() {
            top = self.binary(Binary::And, top, imm(!SIGN_BIT));
        }
        if x.is_neg() {
            top = self.binary(Binary::Xor, top, imm(SIGN_BIT));
        }
        x.with_top(top)
    }
}
