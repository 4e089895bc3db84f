//! The shapes of the matrix products.

use super::{Flags, Instruction, Meaning, Op};

/// The type of the elements of A or B, or of those that a conversion takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    I4,
    I8,
    /// e2m1.
    Fp4,
    /// e2m3.
    Fp6,
    /// e3m2.
    Bf6,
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
    /// By the number that `cbsz` or `blgp` holds where they choose formats. Other numbers count as the first.
    pub fn of_format(number: u8) -> Element {
        let formats = [Element::Fp8, Element::Bf8, Element::Fp6, Element::Bf6, Element::Fp4];
        formats.get(usize::from(number)).copied().unwrap_or(Element::Fp8)
    }

    pub fn bits(self) -> usize {
        match self {
            Element::I4 | Element::Fp4 => 4,
            Element::Fp6 | Element::Bf6 => 6,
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
    /// Of every four elements of a row of A, two are zeros and are not stored. `depth` counts them too.
    pub is_sparse: bool,
}

impl Matrix {
    pub fn of(op: Op) -> Option<Matrix> {
        if let Meaning::Matrix(matrix) = op.info().meaning { Some(matrix) } else { None }
    }

    /// Whether it runs on the dense matrix unit, as all but those with f32 and f64 inputs do.
    pub fn is_xdl(self) -> bool {
        !matches!(self.a, Element::F32 | Element::F64)
    }
}

impl Instruction {
    /// Its product, with the formats that its modifiers choose.
    pub fn matrix(&self) -> Option<Matrix> {
        let matrix = Matrix::of(self.op)?;
        if !self.op.has(Flags::CHOOSES_FORMATS) {
            return Some(matrix);
        }
        let [a, b] = [self.modifiers.cbsz, self.modifiers.blgp].map(Element::of_format);
        Some(Matrix { a, b, ..matrix })
    }
}
