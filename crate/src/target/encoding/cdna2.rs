//! Where CDNA2 departs from the later CDNA GPUs. For the rows that they hold, these take the place of `gfx9`'s layouts.

use super::fields::Field::VectorOrScalar;
use super::gfx9::{ADDRESS, FLAT_RESULT, GLOBAL, MFMA, SADDR, SCRATCH, VDATA};
use super::layout::Role::Address;
use super::layout::{Bits, Layout, bit, bits};
use crate::target::{Element, Flags, Matrix, Op};

pub const LAYOUTS: &[Layout] = &[BF16_MFMA, into_lds(GLOBAL), into_lds(PLAIN_SCRATCH), PLAIN_SCRATCH];

/// The products on four bf16 in a lane have numbers six above those that CDNA3 gave them.
const BF16_MFMA: Layout = Layout { first_opcode: 6, replaces: true, ..MFMA }
    .holding(|op| Matrix::of(op).is_some_and(|matrix| matrix.a == Element::Bf16) && op.info().uses[0].size == 2);

const TO_LDS: Bits = bit(13);

/// A load into LDS is the plain load with a bit set. That one's number is 22 below the row's own.
const fn into_lds(plain: Layout) -> Layout {
    Layout { first_opcode: 22u16.wrapping_neg(), replaces: true, ..plain }
        .when(TO_LDS, 1)
        .holding(|op: Op| op.has(Flags::TO_LDS))
}

/// No bit says whether it has an address in a VGPR.
const PLAIN_SCRATCH: Layout = Layout { replaces: true, ..SCRATCH }
    .when(TO_LDS, 0)
    .holding(|op| !op.has(Flags::TO_LDS))
    .operands(&[FLAT_RESULT, (Address, VectorOrScalar(ADDRESS, bits(54, 48))), VDATA, SADDR]);
