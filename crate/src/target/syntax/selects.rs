//! The spellings of `op_sel`, whose bits serve several purposes.

use std::fmt::Write;

use super::dpp::{parse_list, write_list};
use super::parse_integer;
use crate::target::{Features, Flags, Format, Matrix, Modifiers, Op, Target};

/// Where the bits are a number: its name, and its lowest bit.
fn as_number(target: &Target, op: Op) -> Option<(&'static str, u8)> {
    match () {
        _ if op.has(Flags::WMMA) && Matrix::of(op)?.is_sparse => Some(("index_key", 0)),
        _ if !target.supports(Features::HALVES) => None,
        _ if op.has(Flags::FOUR_SELECTS) => Some(("byte_sel", 2)),
        _ => (op.widens_float8() && op.info().defs[0].size == 1).then_some(("byte_sel", 0)),
    }
}

/// The accumulator of `v_fmac_f16` has an entry of its own, which repeats the result's.
const REPEATED: u8 = 0b1100;

pub fn write(out: &mut String, target: &Target, op: Op, bits: u8) {
    if bits == 0 {
        return;
    }
    if let Some((name, shift)) = as_number(target, op) {
        _ = write!(out, " {name}:{}", bits >> shift);
    } else if op.has(Flags::SWAPS_LANES) {
        for (name, bit) in [(" bound_ctrl:1", Modifiers::BOUND_CTRL), (" fi:1", Modifiers::FETCH_INACTIVE)] {
            out.push_str(if bits & bit != 0 { name } else { "" });
        }
    } else {
        // Outside the packed instructions it also has a bit for the result.
        let has_result = !matches!(op.format(), Format::Vop3p | Format::Mfma) && !op.has(Flags::PERMUTES_ROWS);
        let (bits, count) = match op {
            Op::v_fmac_f16 => (bits | bits << 1 & 8, 4),
            Op::v_swap_b16 => (bits, 2),
            _ => (bits, op.source_selects() + usize::from(has_result)),
        };
        out.push_str(" op_sel:");
        write_list(out, bits.into(), 1, count);
    }
}

/// The bits that one modifier sets.
pub fn parse(target: &Target, op: Op, name: &str, value: &str) -> Option<u8> {
    let small = |max: i64| parse_integer(value).filter(|number| (0..=max).contains(number)).map(|number| number as u8);
    if let Some((own, shift)) = as_number(target, op) {
        return small(3).filter(|_| name == own).map(|number| number << shift);
    }
    match (name, op.has(Flags::SWAPS_LANES)) {
        ("fi", true) => Some(small(1)? * Modifiers::FETCH_INACTIVE),
        ("bound_ctrl", true) => small(1).map(|_| Modifiers::BOUND_CTRL),
        ("op_sel", false) => {
            let bits = parse_list(value, 1, 4)? as u8;
            Some(if op == Op::v_fmac_f16 { bits & !REPEATED | bits >> 1 & 4 } else { bits })
        }
        _ => None,
    }
}
