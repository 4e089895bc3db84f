//! The shapes of the MFMA instructions.

use super::{Meaning, Op};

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
