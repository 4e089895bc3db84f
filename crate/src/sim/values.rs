//! Typed lists of numbers, as launches and outcomes spell them.

use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::alu::Float;

const MAX_ELEMENTS: usize = 1 << 24;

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
}

impl DataType {
    pub fn name(self) -> &'static str {
        ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"][self as usize]
    }

    /// In bytes.
    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8][self as usize]
    }

    fn is_signed(self) -> bool {
        self.name().starts_with('i')
    }

    fn encode(self, number: Number) -> Option<u64> {
        let float = match number {
            Number::Integer(integer) => integer as f64,
            Number::Float(float) => float,
        };
        match self {
            DataType::F16 => return Some(Float::<16>::round(float).0),
            DataType::F32 => return Some(Float::<32>::round(float).0),
            DataType::F64 => return Some(float.to_bits()),
            _ => {}
        }
        let integer = match number {
            Number::Integer(integer) => integer,
            Number::Float(_) if float.fract() == 0.0 && float.abs() <= (1u64 << 53) as f64 => (float as i64).into(),
            Number::Float(_) => return None,
        };
        let span = 1i128 << (8 * self.size());
        let lowest = if self.is_signed() { -span / 2 } else { 0 };
        (lowest..lowest + span).contains(&integer).then_some(integer as u64)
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
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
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
