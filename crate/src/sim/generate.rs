//! Buffers that a launch describes and does not list. Their content is part of the format, and never changes.

use serde::Deserialize;

use super::values::{DataType, MAX_ELEMENTS, Number, Numbers, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fill {
    Zeros,
    /// Counts from the least to the most, and starts again.
    Ramp,
    /// Uniform. A float stays below the most until it is rounded to its type.
    Random,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    pub ty: DataType,
    pub count: usize,
    fill: Fill,
    seed: Option<u64>,
    least: Number,
    most: Number,
}

/// The keys that go with `count`.
pub(super) struct Recipe {
    pub fill: Option<Fill>,
    pub seed: Option<u64>,
    pub min: Option<Numbers>,
    pub max: Option<Numbers>,
}

impl Recipe {
    pub fn is_empty(&self) -> bool {
        self.fill.is_none() && self.seed.is_none() && self.min.is_none() && self.max.is_none()
    }
}

impl Generated {
    pub(super) fn new(ty: DataType, count: u64, Recipe { fill, seed, min, max }: Recipe) -> Result<Self, String> {
        let fill = fill.ok_or(r#"`count` needs a `fill`: "zeros", "ramp" or "random""#)?;
        if count > MAX_ELEMENTS as u64 {
            return Err(format!("an argument may have at most {MAX_ELEMENTS} elements"));
        }
        if (seed.is_some() && fill != Fill::Random) || (fill == Fill::Zeros && (min.is_some() || max.is_some())) {
            return Err("only a random buffer has a `seed`, and zeros have no `min` or `max`".into());
        }
        let whole = ty.whole_numbers();
        let (least, most) = match fill {
            Fill::Random if ty.is_float() => (-1, 1),
            Fill::Random => (*whole.start(), *whole.end()),
            Fill::Zeros | Fill::Ramp => (0, *whole.end()),
        };
        let bound = |given: Option<Numbers>, default, key| match given.as_ref().map(|numbers| &numbers.0[..]) {
            None => Ok(Number::Integer(default)),
            Some(&[number]) if ty.encode(number).is_some() && number.to_f64().is_finite() => Ok(number),
            Some(_) => Err(format!("`{key}` is not one finite value of type {}", ty.name())),
        };
        let (least, most) = (bound(min, least, "min")?, bound(max, most, "max")?);
        if least.to_f64() > most.to_f64() || (!ty.is_float() && least.to_integer() > most.to_integer()) {
            return Err(format!("`min`, which is {least}, is above `max`, which is {most}"));
        }
        Ok(Self { ty, count: count as usize, fill, seed, least, most })
    }

    /// `path` is the argument's index and then its fields'. It stands in for a seed, so that no two buffers are alike.
    pub fn values(&self, path: &[usize]) -> Values {
        let Self { ty, count, fill, least, most, .. } = *self;
        let mut state =
            self.seed.unwrap_or_else(|| path.iter().fold(0, |seed, &index| (seed << 16) + index as u64 + 1));
        let span = (most.to_integer().saturating_sub(least.to_integer()) as u128).saturating_add(1);
        let (low, width) = (least.to_f64(), most.to_f64() - least.to_f64());
        let mut element = |index: usize| match fill {
            Fill::Ramp if ty.is_float() => Number::Float(low + index as f64 % (width.floor() + 1.0)),
            Fill::Ramp => Number::Integer(least.to_integer() + (index as u128 % span) as i128),
            _ if ty.is_float() => {
                Number::Float(low + width * (split_mix(&mut state) >> 11) as f64 / (1u64 << 53) as f64)
            }
            _ => Number::Integer(least.to_integer() + ((u128::from(split_mix(&mut state)) * span) >> 64) as i128),
        };
        match fill {
            Fill::Zeros => Values { ty, bytes: vec![0; count * ty.size()] },
            _ => Values::from_bits(ty, (0..count).map(|index| ty.encode(element(index)).expect("it is within bounds"))),
        }
    }
}

/// SplitMix64. No library promises to keep its sequence.
fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
