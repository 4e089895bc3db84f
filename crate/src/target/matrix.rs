//! The shapes of the MFMA instructions.

use super::{Format, Op};

/// The type of the elements of A or B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    I8,
    Fp8,
    Bf8,
    F16,
    Bf16,
    /// An f32 of which only ten fraction bits count.
    Xf32,
    F32,
    F64,
}

impl Element {
    pub fn bits(self) -> usize {
        match self {
            Element::I8 | Element::Fp8 | Element::Bf8 => 8,
            Element::F16 | Element::Bf16 => 16,
            Element::Xf32 | Element::F32 => 32,
            Element::F64 => 64,
        }
    }
}

/// `blocks` independent products of a `size` x `depth` matrix and a `depth` x `size` one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    pub size: usize,
    pub depth: usize,
    pub blocks: usize,
    pub a: Element,
    pub b: Element,
}

impl Matrix {
    /// Reads a name such as `v_mfma_f32_32x32x4_2b_f16`.
    pub fn of(op: Op) -> Option<Matrix> {
        if op.format() != Format::Mfma {
            return None;
        }
        let mut words = op.name().split('_').skip(3).peekable();
        let mut dimensions = words.next()?.split('x').map(|number| number.parse().ok());
        let (size, depth) = (dimensions.next()??, dimensions.nth(1)??);
        let blocks = words.next_if(|word| word.ends_with('b')).and_then(|word| word.trim_end_matches('b').parse().ok());
        let mut elements = words.map(|word| match word {
            "i8" => Element::I8,
            "fp8" => Element::Fp8,
            "bf8" => Element::Bf8,
            "f16" => Element::F16,
            "bf16" => Element::Bf16,
            "xf32" => Element::Xf32,
            "f32" => Element::F32,
            _ => Element::F64,
        });
        let a = elements.next()?;
        Some(Matrix { size, depth, blocks: blocks.unwrap_or(1), a, b: elements.next().unwrap_or(a) })
    }

    /// Whether it runs on the dense matrix unit, as all but those with f32 and f64 inputs do.
    pub fn is_xdl(self) -> bool {
        !matches!(self.a, Element::F32 | Element::F64)
    }

    /// For how many issue slots it holds the matrix pipe.
    pub fn passes(self) -> u8 {
        match self.size {
            4 if self.a == Element::F64 => 4,
            4 => 2,
            size if self.is_xdl() && self.blocks == 1 => size as u8 / 4,
            size => size as u8 / 2,
        }
    }
}
