//! Immediates that are spelled as calls: `vmcnt(0)`, `hwreg(...)`, `sendmsg(...)`, `gpr_idx(...)` and `swizzle(...)`,
//! and the formats of typed buffer accesses.

use std::fmt::Write;

use super::parse_integer;
use crate::target::Modifiers;
use crate::target::wait::Counters;

/// Names for consecutive numbers, with spaces between them. A number without a name has `-`.
struct Names(&'static str);

impl Names {
    fn name(&self, number: i64) -> Option<&'static str> {
        self.0.split(' ').nth(usize::try_from(number).ok()?).filter(|&name| name != "-")
    }

    fn number(&self, name: &str) -> Option<i64> {
        self.0.split(' ').position(|known| known == name && name != "-").map(|number| number as i64)
    }
}

const HARDWARE_REGISTERS: Names = Names(
    "- MODE STATUS TRAPSTS HW_ID GPR_ALLOC LDS_ALLOC IB_STS - - - - - - - SH_MEM_BASES TBA_LO TBA_HI TMA_LO TMA_HI \
    XCC_ID SQ_PERF_SNAPSHOT_DATA SQ_PERF_SNAPSHOT_DATA1 SQ_PERF_SNAPSHOT_PC_LO SQ_PERF_SNAPSHOT_PC_HI",
);
const MESSAGES: Names = Names(
    "- INTERRUPT GS GS_DONE SAVEWAVE STALL_WAVE_GEN HALT_WAVES ORDERED_PS_DONE EARLY_PRIM_DEALLOC GS_ALLOC_REQ \
    GET_DOORBELL - - - - SYSMSG",
);
const GEOMETRY_OPERATIONS: Names = Names("GS_OP_NOP GS_OP_CUT GS_OP_EMIT GS_OP_EMIT_CUT");
const SYSTEM_OPERATIONS: Names =
    Names("- SYSMSG_OP_ECC_ERR_INTERRUPT SYSMSG_OP_REG_RD SYSMSG_OP_HOST_TRAP_ACK SYSMSG_OP_TTRACE_PC");
const DATA_FORMATS: Names = Names(
    "INVALID 8 16 8_8 32 16_16 10_11_11 11_11_10 10_10_10_2 2_10_10_10 8_8_8_8 32_32 16_16_16_16 32_32_32 \
    32_32_32_32 RESERVED_15",
);
const NUMBER_FORMATS: Names = Names("UNORM SNORM USCALED SSCALED UINT SINT RESERVED_6 FLOAT");
const INDEXED_OPERANDS: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];

fn arguments<'a>(text: &'a str, function: &str) -> Option<Vec<&'a str>> {
    let inside = text.strip_prefix(function)?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
    Some(inside.split(',').map(str::trim).collect())
}

fn bounded(text: &str, max: i64) -> Option<i64> {
    parse_integer(text).filter(|number| (0..=max).contains(number))
}

/// Names the counters that it waits for. A wait for nothing still has to name one, and bits that belong
/// to no counter have no name.
pub fn write_waitcnt(out: &mut String, counters: &Counters, bits: i64) {
    if bits & !wait_for_nothing(counters) != 0 {
        _ = write!(out, "{:#x}", bits as u16);
        return;
    }
    let mut separator = "";
    for counter in counters.packed {
        let count = counter.decode(bits);
        if count < counter.max() {
            _ = write!(out, "{separator}{}({count})", counter.name);
            separator = " ";
        }
    }
    if let Some(last) = counters.packed.last().filter(|_| separator.is_empty()) {
        _ = write!(out, "{}({})", last.name, last.max());
    }
}

fn wait_for_nothing(counters: &Counters) -> i64 {
    counters.packed.iter().fold(0, |bits, field| bits | field.encode(u8::MAX))
}

pub fn parse_waitcnt(counters: &Counters, text: &str) -> Option<i64> {
    let mut bits = wait_for_nothing(counters);
    for item in text.strip_suffix(')')?.split(')') {
        let (name, count) = item.split_once('(')?;
        let name = name.trim_matches([' ', '\t', '&', ',']);
        let counter = counters.packed.iter().find(|counter| counter.name == name.trim_end_matches("_sat"))?;
        let max = i64::from(counter.max());
        // With `_sat`, a count that is too large stands for the largest.
        let count = bounded(count.trim(), if name.ends_with("_sat") { i64::MAX } else { max })?.min(max);
        bits = bits & !counter.encode(counter.max()) | counter.encode(count as u8);
    }
    Some(bits)
}

pub fn write_hwreg(out: &mut String, bits: i64) {
    let (id, offset, width) = (bits & 63, bits >> 6 & 31, (bits >> 11 & 31) + 1);
    _ = match HARDWARE_REGISTERS.name(id) {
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
        Some(name) => HARDWARE_REGISTERS.number(name)?,
        None => bounded(name, 63)?,
    };
    Some(id | offset << 6 | (width - 1) << 11)
}

/// The name of a message that needs no operation.
pub fn message_name(bits: i64) -> Option<&'static str> {
    MESSAGES.name(bits).filter(|name| !matches!(*name, "GS" | "GS_DONE" | "SYSMSG"))
}

pub fn parse_sendmsg(text: &str) -> Option<i64> {
    let parts = arguments(text, "sendmsg").filter(|parts| parts.len() <= 3)?;
    let [message, operation, stream] = [0, 1, 2].map(|index| parts.get(index).copied().unwrap_or("0"));
    let message = bounded(message, 15).or_else(|| MESSAGES.number(message.strip_prefix("MSG_")?))?;
    let named_operation = GEOMETRY_OPERATIONS.number(operation).or(SYSTEM_OPERATIONS.number(operation));
    Some(message | bounded(operation, 7).or(named_operation)? << 4 | bounded(stream, 3)? << 8)
}

pub fn write_buffer_format(out: &mut String, format: u8) {
    let data = DATA_FORMATS.name((format & 15).into()).unwrap_or_default();
    let number = NUMBER_FORMATS.name((format >> 4).into()).unwrap_or_default();
    out.extend([" format:[BUF_DATA_FORMAT_", data, ",BUF_NUM_FORMAT_", number, "]"]);
}

/// A number, or a list of the two names, of which one may be left out.
pub fn parse_buffer_format(text: &str) -> Option<u8> {
    let Some(list) = text.strip_prefix('[') else { return bounded(text, 127).map(|format| format as u8) };
    let (mut data, mut number) = (i64::from(Modifiers::DEFAULT_FORMAT), 0);
    for name in list.strip_suffix(']')?.split(',').map(str::trim) {
        match name.strip_prefix("BUF_DATA_FORMAT_") {
            Some(name) => data = DATA_FORMATS.number(name)?,
            None => number = NUMBER_FORMATS.number(name.strip_prefix("BUF_NUM_FORMAT_")?)?,
        }
    }
    Some((data | number << 4) as u8)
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
