//! The floats of eight bits and fewer.

use crate::target::{Element, Features, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Minifloat {
    /// e4m3 of the FNUZ kind, which has no infinities, and NaN in the place of -0.
    Fp8,
    /// e5m2, likewise.
    Bf8,
    /// OCP's e4m3. Its last code is NaN, and it has no infinities.
    OcpFp8,
    /// OCP's e5m2, which is an f16 without its low byte.
    OcpBf8,
    /// These three have only finite values.
    Fp6,
    Bf6,
    Fp4,
}

/// What decides between the two neighbours of a value.
#[derive(Clone, Copy)]
pub enum Tie {
    NearestEven,
    /// This many 2^32ths of the gap between them are added to its magnitude, which is then cut off.
    Random(u32),
}

impl Tie {
    /// Rounds a magnitude, in units of the format's last place.
    pub fn round(self, units: f64) -> f64 {
        match self {
            Tie::NearestEven => units.round_ties_even(),
            Tie::Random(seed) => (units + libm::scalbn(seed.into(), -32)).floor(),
        }
    }
}

impl Minifloat {
    pub fn of(element: Element, target: &Target) -> Option<Self> {
        let is_fnuz = target.supports(Features::FLOAT8_FNUZ);
        Some(match element {
            Element::Fp8 if is_fnuz => Self::Fp8,
            Element::Bf8 if is_fnuz => Self::Bf8,
            Element::Fp8 => Self::OcpFp8,
            Element::Bf8 => Self::OcpBf8,
            Element::Fp6 => Self::Fp6,
            Element::Bf6 => Self::Bf6,
            Element::Fp4 => Self::Fp4,
            _ => return None,
        })
    }

    fn fraction_bits(self) -> i32 {
        match self {
            Self::Fp8 | Self::OcpFp8 | Self::Fp6 => 3,
            Self::Bf8 | Self::OcpBf8 | Self::Bf6 => 2,
            Self::Fp4 => 1,
        }
    }

    fn bias(self) -> i32 {
        match self {
            Self::Fp8 => 8,
            Self::Bf8 => 16,
            Self::OcpFp8 => 7,
            Self::OcpBf8 => 15,
            Self::Bf6 => 3,
            Self::Fp6 | Self::Fp4 => 1,
        }
    }

    fn sign(self) -> u32 {
        match self {
            Self::Fp4 => 0x8,
            Self::Fp6 | Self::Bf6 => 0x20,
            _ => 0x80,
        }
    }

    /// The code of the largest finite value.
    fn largest(self) -> u32 {
        match self {
            Self::OcpFp8 => 0x7e,
            Self::OcpBf8 => 0x7b,
            _ => self.sign() - 1,
        }
    }

    fn is_fnuz(self) -> bool {
        matches!(self, Self::Fp8 | Self::Bf8)
    }

    /// Takes the low bits of `code`.
    pub fn widen(self, code: u32) -> f64 {
        let (magnitude, is_negative) = (code % self.sign(), code & self.sign() != 0);
        let (exponent, fraction) = (magnitude >> self.fraction_bits(), magnitude % (1 << self.fraction_bits()));
        let value = match magnitude {
            0 if is_negative && self.is_fnuz() => return f64::NAN,
            0x7c if self == Self::OcpBf8 => f64::INFINITY,
            _ if magnitude > self.largest() => return f64::NAN,
            _ => {
                let significand = fraction + (exponent.min(1) << self.fraction_bits());
                libm::scalbn(significand.into(), exponent.max(1) as i32 - self.bias() - self.fraction_bits())
            }
        };
        if is_negative { -value } else { value }
    }

    /// To nearest, ties to even, and without saturation.
    pub fn narrow(self, value: f64) -> u32 {
        self.narrow_by(value, Tie::NearestEven, false)
    }

    /// A value that is too large becomes an infinity, or NaN where there is none. With `saturates`, and in the
    /// formats that have neither, it becomes the largest one.
    pub fn narrow_by(self, value: f64, tie: Tie, saturates: bool) -> u32 {
        let sign = if value.is_sign_negative() && !value.is_nan() { self.sign() } else { 0 };
        // The denormals have the last place of the lowest exponent, so codes count on through both.
        let exponent = (libm::frexp(value).1 - 1 + self.bias()).max(1);
        let exponent = if value == 0.0 { 1 } else { exponent };
        let units = tie.round(libm::scalbn(value.abs(), self.bias() + self.fraction_bits() - exponent));
        let code = (((exponent - 1) << self.fraction_bits()) as u32).saturating_add(units as u32);
        match self {
            Self::Fp8 | Self::Bf8 if value.is_nan() => self.sign(),
            _ if value.is_nan() => self.sign() - 1,
            Self::Fp8 | Self::Bf8 if code == 0 => 0,
            _ if code <= self.largest() => sign | code,
            Self::Fp8 | Self::Bf8 if !saturates => self.sign(),
            Self::OcpFp8 | Self::OcpBf8 if !saturates => sign | (self.largest() + 1),
            _ => sign | self.largest(),
        }
    }
}
