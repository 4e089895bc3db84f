//! Immediates that are spelled as calls: `vmcnt(0)`, `hwreg(...)`, `gpr_idx(...)` and `swizzle(...)`.

use std::fmt::Write;

use super::parse_integer;
use crate::target::wait::Counters;

const HARDWARE_REGISTERS: [&str; 7] = ["MODE", "STATUS", "TRAPSTS", "HW_ID", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"];
const INDEXED_OPERANDS: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];

fn arguments<'a>(text: &'a str, function: &str) -> Option<Vec<&'a str>> {
    let inside = text.strip_prefix(function)?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
    Some(inside.split(',').map(str::trim).collect())
}

fn bounded(text: &str, max: i64) -> Option<i64> {
    parse_integer(text).filter(|number| (0..=max).contains(number))
}

/// Names the counters that it waits for. A wait for nothing still has to name one.
pub fn write_waitcnt(out: &mut String, counters: &Counters, bits: i64) {
    let mut separator = "";
    for counter in counters.all() {
        let count = counter.decode(bits);
        if count < counter.max() {
            _ = write!(out, "{separator}{}({count})", counter.name);
            separator = " ";
        }
    }
    if separator.is_empty() {
        _ = write!(out, "{}({})", counters.lgkm.name, counters.lgkm.max());
    }
}

pub fn parse_waitcnt(counters: &Counters, text: &str) -> Option<i64> {
    let mut bits = counters.encode(counters.none());
    for item in text.strip_suffix(')')?.split(')') {
        let (name, count) = item.split_once('(')?;
        let name = name.trim_matches([' ', '\t', '&', ',']);
        let counter = counters.all().into_iter().find(|counter| counter.name == name.trim_end_matches("_sat"))?;
        let max = i64::from(counter.max());
        // With `_sat`, a count that is too large stands for the largest.
        let count = bounded(count.trim(), if name.ends_with("_sat") { i64::MAX } else { max })?.min(max);
        bits = bits & !counter.encode(counter.max()) | counter.encode(count as u8);
    }
    Some(bits)
}

pub fn write_hwreg(out: &mut String, bits: i64) {
    let (id, offset, width) = (bits & 63, bits >> 6 & 31, (bits >> 11 & 31) + 1);
    _ = match HARDWARE_REGISTERS.get((id as usize).wrapping_sub(1)) {
        Some(name) => write!(out, "hwreg(HW_REG_{name}, {offset}, {width})"),
        None => write!(out, "hwreg({id}, {offset}, {width})"),
    };
}

pub fn parse_hwreg(text: &str) -> Option<i64> {
    let (name, offset, width) = match arguments(text, "hwreg")?[..] {
        [name] => (name, 0, 32),
        [name, offset, width] => (name, bounded(offset, 31)?, bounded(width, 32).filter(|&width| width > 0)?),
        _ => return None,
    };
    let id = match name.strip_prefix("HW_REG_") {
        Some("XCC_ID") => 20,
        Some(name) => HARDWARE_REGISTERS.iter().position(|&known| known == name)? as i64 + 1,
        None => bounded(name, 63)?,
    };
    Some(id | offset << 6 | (width - 1) << 11)
}

pub fn parse_gpr_idx(text: &str) -> Option<i64> {
    let bit = |name| INDEXED_OPERANDS.iter().position(|&known| known == name).map(|index| 1 << index);
    arguments(text, "gpr_idx")?
        .into_iter()
        .filter(|name| !name.is_empty())
        .try_fold(0, |bits, name| Some(bits | bit(name)?))
}

/// The offset of a `ds_swizzle_b32`.
pub fn parse_swizzle(text: &str) -> Option<i64> {
    let masks = |and: i64, or: i64, xor: i64| and | or << 5 | xor << 10;
    let group = |text| bounded(text, 32).filter(|size| size.count_ones() == 1);
    Some(match arguments(text, "swizzle")?[..] {
        ["QUAD_PERM", a, b, c, d] => {
            0x8000 | bounded(a, 3)? | bounded(b, 3)? << 2 | bounded(c, 3)? << 4 | bounded(d, 3)? << 6
        }
        ["SWAP", size] => masks(31, 0, group(size)? & 31),
        ["REVERSE", size] => masks(31, 0, group(size)? - 1),
        ["BROADCAST", size, lane] => masks(32 - group(size)?, bounded(lane, 31)?, 0),
        ["ROTATE", direction, amount] => 0xc000 | bounded(direction, 1)? << 10 | bounded(amount, 31)? << 5,
        ["FFT", mask] => 0xe000 | bounded(mask, 31)?,
        ["BITMASK_PERM", pattern] if pattern.len() == 7 => {
            let bits_where = |letters: &str| {
                pattern
                    .trim_matches('"')
                    .chars()
                    .fold(0, |bits, letter| bits << 1 | i64::from(letters.contains(letter)))
            };
            masks(bits_where("pi"), bits_where("1"), bits_where("i"))
        }
        _ => return None,
    })
}
