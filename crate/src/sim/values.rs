//! Typed lists of numbers, as launches and outcomes spell them.

use std::fmt;
use std::ops::RangeInclusive;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::alu::{Float, Minifloat, round_to_bf16, widen_bf16};

pub(super) const MAX_ELEMENTS: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DataType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    Bf16,
    /// E4M3, of the FNUZ kind.
    Fp8,
    /// E5M2, of the FNUZ kind.
    Bf8,
    /// OCP's 8-bit floats.
    E4m3,
    E5m2,
}

impl DataType {
    pub const ALL: [DataType; 16] = {
        use DataType::*;
        [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64, Bf16, Fp8, Bf8, E4m3, E5m2]
    };

    pub fn name(self) -> &'static str {
        [
            "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64", "bf16", "fp8", "bf8", "e4m3",
            "e5m2",
        ][self as usize]
    }

    /// In bytes.
    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1, 1, 1][self as usize]
    }

    /// Of an integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        self as u8 >= Self::F16 as u8
    }

    fn minifloat(self) -> Option<Minifloat> {
        match self {
            Self::Fp8 => Some(Minifloat::Fp8),
            Self::Bf8 => Some(Minifloat::Bf8),
            Self::E4m3 => Some(Minifloat::OcpFp8),
            Self::E5m2 => Some(Minifloat::OcpBf8),
            _ => None,
        }
    }

    /// The run of integers that it holds exactly.
    pub(super) fn whole_numbers(self) -> RangeInclusive<i128> {
        let span = 1i128 << (8 * self.size());
        let precision = match self {
            Self::F16 => 11,
            Self::F32 => 24,
            Self::F64 => 53,
            Self::Bf16 => 8,
            Self::Fp8 | Self::E4m3 => 4,
            Self::Bf8 | Self::E5m2 => 3,
            _ if self.is_signed() => return -span / 2..=span / 2 - 1,
            _ => return 0..=span - 1,
        };
        -(1 << precision)..=1 << precision
    }

    pub(super) fn encode(self, number: Number) -> Option<u64> {
        let float = number.to_f64();
        match self {
            DataType::F16 => return Some(Float::<16>::round(float).0),
            DataType::F32 => return Some(Float::<32>::round(float).0),
            DataType::F64 => return Some(float.to_bits()),
            DataType::Bf16 => return Some(round_to_bf16(float).into()),
            _ if let Some(format) = self.minifloat() => {
                // A number that is too large should not quietly become NaN.
                let bits = format.narrow(float);
                return (format.widen(bits).is_nan() == float.is_nan()).then_some(bits.into());
            }
            _ => {}
        }
        let integer = match number {
            Number::Integer(integer) => integer,
            Number::Float(_) if float.fract() == 0.0 && float.abs() <= (1u64 << 53) as f64 => (float as i64).into(),
            Number::Float(_) => return None,
        };
        self.whole_numbers().contains(&integer).then_some(integer as u64)
    }
}

/// Elements of one type, stored as the GPU stores them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values {
    pub ty: DataType,
    pub bytes: Vec<u8>,
}

impl Values {
    pub fn from_bits(ty: DataType, elements: impl IntoIterator<Item = u64>) -> Self {
        Self {
            ty,
            bytes: elements.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(ty.size())).collect(),
        }
    }

    pub(super) fn from_numbers(ty: DataType, numbers: &[Number]) -> Result<Self, String> {
        let encode = |(index, &number): (usize, &Number)| {
            ty.encode(number).ok_or_else(|| format!("element {index}, {number}, is not a value of type {}", ty.name()))
        };
        Ok(Self::from_bits(ty, numbers.iter().enumerate().map(encode).collect::<Result<Vec<_>, _>>()?))
    }

    /// Each element's bits, extended with zeros.
    pub fn bits(&self) -> impl ExactSizeIterator<Item = u64> + '_ {
        self.bytes.chunks_exact(self.ty.size()).map(super::memory::little_endian)
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.bits().map(|bits| Element(self.ty, bits)))
    }
}

struct Element(DataType, u64);

impl Serialize for Element {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Element(ty, bits) = *self;
        let unused = 64 - 8 * ty.size();
        let float = match ty {
            DataType::F16 => Float::<16>(bits).get(),
            DataType::F32 => Float::<32>(bits).get(),
            DataType::F64 => f64::from_bits(bits),
            DataType::Bf16 => widen_bf16(bits as u32),
            _ if let Some(format) = ty.minifloat() => format.widen(bits as u32),
            DataType::I64 => return serializer.serialize_i64(bits as i64),
            DataType::U64 => return serializer.serialize_u64(bits),
            _ if ty.is_signed() => return serializer.serialize_i32(((bits << unused) as i64 >> unused) as i32),
            _ => return serializer.serialize_u32(bits as u32),
        };
        match float {
            _ if float.is_nan() => serializer.serialize_str("nan"),
            f64::INFINITY => serializer.serialize_str("inf"),
            f64::NEG_INFINITY => serializer.serialize_str("-inf"),
            _ => serializer.serialize_f64(float),
        }
    }
}

/// A number whose type is not known yet, since `type` may come after `data`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Number::Integer(integer) => integer as f64,
            Number::Float(float) => float,
        }
    }

    pub fn to_integer(self) -> i128 {
        match self {
            Number::Integer(integer) => integer,
            Number::Float(float) => float as i128,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Number::Integer(integer) => integer.fmt(f),
            Number::Float(float) => write!(f, "{float:?}"),
        }
    }
}

/// One number or a list of them.
#[derive(Debug, Default)]
pub(super) struct Numbers(pub Vec<Number>);

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut numbers = Numbers::default();
        deserializer.deserialize_any(Collector { numbers: &mut numbers.0, in_list: false })?;
        Ok(numbers)
    }
}

struct Collector<'a> {
    numbers: &'a mut Vec<Number>,
    in_list: bool,
}

impl Collector<'_> {
    fn push<E: de::Error>(self, number: Number) -> Result<(), E> {
        if self.numbers.len() == MAX_ELEMENTS {
            return Err(E::custom(format!("an argument may have at most {MAX_ELEMENTS} elements")));
        }
        self.numbers.push(number);
        Ok(())
    }
}

impl<'de> de::DeserializeSeed<'de> for Collector<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Collector<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, \"nan\", \"inf\" or \"-inf\"")
    }

    fn visit_i64<E: de::Error>(self, integer: i64) -> Result<(), E> {
        self.push(Number::Integer(integer.into()))
    }

    fn visit_u64<E: de::Error>(self, integer: u64) -> Result<(), E> {
        self.push(Number::Integer(integer.into()))
    }

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<(), E> {
        self.push(Number::Float(float))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        match text {
            "nan" => self.push(Number::Float(f64::NAN)),
            "inf" => self.push(Number::Float(f64::INFINITY)),
            "-inf" => self.push(Number::Float(f64::NEG_INFINITY)),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if self.in_list {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        while list.next_element_seed(Collector { numbers: self.numbers, in_list: true })?.is_some() {}
        Ok(())
    }
}
