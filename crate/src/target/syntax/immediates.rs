//! Immediates that are spelled as calls: `vmcnt(0)`, `depctr_va_vdst(0)`, `instid0(...)`, `hwreg(...)`, `sendmsg(...)`,
//! `gpr_idx(...)` and `swizzle(...)`; and the formats of typed buffer accesses.

use std::fmt::Write;

use super::parse_integer;
use crate::target::wait::Counters;
use crate::target::{Family, Features, Modifiers, Target};

/// Names for consecutive numbers, with spaces between them. A number without a name has `-`.
#[derive(Clone, Copy)]
struct Names(&'static str);

impl Names {
    fn name(&self, number: i64) -> Option<&'static str> {
        self.0.split(' ').nth(usize::try_from(number).ok()?).filter(|&name| name != "-")
    }

    fn number(&self, name: &str) -> Option<i64> {
        self.0.split(' ').position(|known| known == name && name != "-").map(|number| number as i64)
    }
}

fn hardware_registers(target: &Target) -> Names {
    const CDNA3: &str = "- MODE STATUS TRAPSTS HW_ID GPR_ALLOC LDS_ALLOC IB_STS - - - - - - - SH_MEM_BASES TBA_LO TBA_HI \
        TMA_LO TMA_HI XCC_ID SQ_PERF_SNAPSHOT_DATA SQ_PERF_SNAPSHOT_DATA1 SQ_PERF_SNAPSHOT_PC_LO SQ_PERF_SNAPSHOT_PC_HI";
    Names(match target.family {
        Family::Gfx9 if target.supports(Features::SCOPE_BITS) => CDNA3,
        Family::Gfx9 => CDNA3.split(" XCC_ID").next().unwrap_or(CDNA3),
        Family::Gfx11 => {
            "- MODE STATUS TRAPSTS - GPR_ALLOC LDS_ALLOC IB_STS - - - - - - - SH_MEM_BASES - - PERF_SNAPSHOT_PC_LO \
            PERF_SNAPSHOT_PC_HI FLAT_SCR_LO FLAT_SCR_HI - HW_ID1 HW_ID2 - - PERF_SNAPSHOT_DATA - SHADER_CYCLES"
        }
        Family::Gfx12 => {
            "- WAVE_MODE WAVE_STATUS - WAVE_STATE_PRIV WAVE_GPR_ALLOC WAVE_LDS_ALLOC IB_STS - - PERF_SNAPSHOT_DATA \
            PERF_SNAPSHOT_PC_LO PERF_SNAPSHOT_PC_HI - - PERF_SNAPSHOT_DATA1 PERF_SNAPSHOT_DATA2 WAVE_EXCP_FLAG_PRIV \
            WAVE_EXCP_FLAG_USER WAVE_TRAP_CTRL WAVE_SCRATCH_BASE_LO WAVE_SCRATCH_BASE_HI - WAVE_HW_ID1 WAVE_HW_ID2 - \
            WAVE_SCHED_MODE - - SHADER_CYCLES_LO SHADER_CYCLES_HI WAVE_DVGPR_ALLOC_LO WAVE_DVGPR_ALLOC_HI"
        }
    })
}

/// The messages without an answer, and from [`FIRST_QUESTION`] on those with one.
fn messages(target: &Target) -> [Names; 2] {
    const QUESTIONS: &str = "RTN_GET_DOORBELL RTN_GET_DDID RTN_GET_TMA RTN_GET_REALTIME RTN_SAVE_WAVE RTN_GET_TBA \
        RTN_GET_TBA_TO_PC RTN_GET_SE_AID_ID";
    let names = match target.family {
        Family::Gfx9 => [
            "- INTERRUPT GS GS_DONE SAVEWAVE STALL_WAVE_GEN HALT_WAVES ORDERED_PS_DONE EARLY_PRIM_DEALLOC \
            GS_ALLOC_REQ GET_DOORBELL - - - - SYSMSG",
            "-",
        ],
        Family::Gfx11 => [
            "- INTERRUPT HS_TESSFACTOR DEALLOC_VGPRS - STALL_WAVE_GEN HALT_WAVES - - GS_ALLOC_REQ - - - - - SYSMSG",
            QUESTIONS.trim_end_matches(" RTN_GET_SE_AID_ID"),
        ],
        Family::Gfx12 => ["- INTERRUPT HS_TESSFACTOR DEALLOC_VGPRS - - - - - GS_ALLOC_REQ - - - - - SYSMSG", QUESTIONS],
    };
    names.map(Names)
}

const FIRST_QUESTION: i64 = 128;

/// A part of an operand that is spelled `name(value)`.
struct Field {
    name: &'static str,
    shift: u8,
    max: i64,
}

/// Those of `s_waitcnt_depctr`. One that is left out has its largest value.
const DEPENDENCY_COUNTERS: [Field; 7] = [
    Field { name: "depctr_hold_cnt", shift: 7, max: 1 },
    Field { name: "depctr_sa_sdst", shift: 0, max: 1 },
    Field { name: "depctr_va_vdst", shift: 12, max: 15 },
    Field { name: "depctr_va_sdst", shift: 9, max: 7 },
    Field { name: "depctr_va_ssrc", shift: 8, max: 1 },
    Field { name: "depctr_va_vcc", shift: 1, max: 1 },
    Field { name: "depctr_vm_vsrc", shift: 2, max: 7 },
];

/// Those of `s_delay_alu`, with the names of their values. One that is left out is 0.
const DELAYS: [(Field, Names); 3] = [
    (Field { name: "instid0", shift: 0, max: 15 }, PRODUCERS),
    (Field { name: "instskip", shift: 4, max: 7 }, Names("SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4")),
    (Field { name: "instid1", shift: 7, max: 15 }, PRODUCERS),
];
const PRODUCERS: Names = Names(
    "NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 TRANS32_DEP_3 FMA_ACCUM_CYCLE_1 \
    SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3",
);

impl Field {
    fn get(&self, bits: i64) -> i64 {
        bits >> self.shift & self.max
    }

    fn mask(&self) -> i64 {
        self.max << self.shift
    }
}

/// RDNA numbers the pairs of a data format and a number format that make sense. By data format: a bit for each of its
/// number formats.
const FORMAT_PAIRS: [u8; 15] = [0, 0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0x80, 0x80, 0x33, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0];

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

/// The names and arguments in a text such as `vmcnt(0) & lgkmcnt(1)`. An entry is `None` where it is no call.
fn calls(text: &str) -> impl Iterator<Item = Option<(&str, &str)>> {
    text.split_inclusive(')').map(|item| {
        let (name, argument) = item.strip_suffix(')')?.split_once('(')?;
        Some((name.trim_matches([' ', '\t', '&', ',', '|']), argument.trim()))
    })
}

pub fn parse_waitcnt(counters: &Counters, text: &str) -> Option<i64> {
    let mut bits = wait_for_nothing(counters);
    for call in calls(text) {
        let (name, count) = call?;
        let counter = counters.packed.iter().find(|counter| counter.name == name.trim_end_matches("_sat"))?;
        let max = i64::from(counter.max());
        // With `_sat`, a count that is too large stands for the largest.
        let count = bounded(count, if name.ends_with("_sat") { i64::MAX } else { max })?.min(max);
        bits = bits & !counter.encode(counter.max()) | counter.encode(count as u8);
    }
    Some(bits)
}

/// Names the counters that it waits for, or gives the number if it has other bits or waits for none.
pub fn write_dependency_wait(out: &mut String, bits: i64) {
    let all = DEPENDENCY_COUNTERS.iter().map(Field::mask).sum::<i64>();
    if bits & !all != 0 || bits == all {
        _ = write!(out, "{:#x}", bits as u16);
        return;
    }
    let mut separator = "";
    for field in DEPENDENCY_COUNTERS.iter().filter(|field| field.get(bits) < field.max) {
        _ = write!(out, "{separator}{}({})", field.name, field.get(bits));
        separator = " ";
    }
}

pub fn parse_dependency_wait(text: &str) -> Option<i64> {
    calls(text).try_fold(DEPENDENCY_COUNTERS.iter().map(Field::mask).sum(), |bits: i64, call| {
        let (name, count) = call?;
        let field = DEPENDENCY_COUNTERS.iter().find(|field| field.name == name)?;
        Some(bits & !field.mask() | bounded(count, field.max)? << field.shift)
    })
}

pub fn write_delay(out: &mut String, bits: i64) {
    let values = DELAYS.each_ref().map(|(field, names)| names.name(field.get(bits)));
    if bits == 0 || bits & !DELAYS.iter().map(|(field, _)| field.mask()).sum::<i64>() != 0 || values.contains(&None) {
        _ = write!(out, "{}", bits as u16);
        return;
    }
    let mut separator = "";
    for ((field, _), value) in DELAYS.iter().zip(values).filter(|((field, _), _)| field.get(bits) != 0) {
        out.extend([separator, field.name, "(", value.unwrap_or_default(), ")"]);
        separator = " | ";
    }
}

pub fn parse_delay(text: &str) -> Option<i64> {
    calls(text).try_fold(0, |bits, call| {
        let (name, value) = call?;
        let (field, names) = DELAYS.iter().find(|(field, _)| field.name == name)?;
        Some(bits | names.number(value)? << field.shift)
    })
}

pub fn write_hwreg(out: &mut String, target: &Target, bits: i64) {
    let (id, offset, width) = (bits & 63, bits >> 6 & 31, (bits >> 11 & 31) + 1);
    _ = match hardware_registers(target).name(id) {
        Some(name) => write!(out, "hwreg(HW_REG_{name}, {offset}, {width})"),
        None => write!(out, "hwreg({id}, {offset}, {width})"),
    };
}

pub fn parse_hwreg(target: &Target, text: &str) -> Option<i64> {
    let (name, offset, width) = match arguments(text, "hwreg")?[..] {
        [name] => (name, 0, 32),
        [name, offset, width] => (name, bounded(offset, 31)?, bounded(width, 32).filter(|&width| width > 0)?),
        _ => return None,
    };
    let names = hardware_registers(target);
    let id = match name.strip_prefix("HW_REG_") {
        Some(name) => names.number(name).or_else(|| names.number(&format!("WAVE_{name}")))?,
        None => bounded(name, 63)?,
    };
    Some(id | offset << 6 | (width - 1) << 11)
}

/// The name of a message that needs no operation.
pub fn message_name(target: &Target, bits: i64) -> Option<&'static str> {
    let [plain, questions] = messages(target);
    let name = plain.name(bits).or_else(|| questions.name(bits - FIRST_QUESTION));
    name.filter(|name| !matches!(*name, "GS" | "GS_DONE" | "SYSMSG"))
}

pub fn parse_sendmsg(target: &Target, text: &str) -> Option<i64> {
    let parts = arguments(text, "sendmsg").filter(|parts| parts.len() <= 3)?;
    let [message, operation, stream] = [0, 1, 2].map(|index| parts.get(index).copied().unwrap_or("0"));
    let [plain, questions] = messages(target);
    let named = |name| plain.number(name).or_else(|| Some(FIRST_QUESTION + questions.number(name)?));
    let largest = if target.family == Family::Gfx9 { 15 } else { 255 };
    let message = bounded(message, largest).or_else(|| named(message.strip_prefix("MSG_")?))?;
    let named_operation = GEOMETRY_OPERATIONS.number(operation).or(SYSTEM_OPERATIONS.number(operation));
    Some(message | bounded(operation, 7).or(named_operation)? << 4 | bounded(stream, 3)? << 8)
}

/// RDNA's formats from 1 on, each as GFX9 numbers it.
fn unified_formats() -> impl Iterator<Item = u8> {
    let numbers =
        |(data, numbers): (u8, u8)| (0..8).filter(move |bit| numbers >> bit & 1 != 0).map(move |bit| data | bit << 4);
    (0..).zip(FORMAT_PAIRS).flat_map(numbers)
}

fn format_names(format: u8) -> [&'static str; 2] {
    [DATA_FORMATS.name((format & 15).into()), NUMBER_FORMATS.name((format >> 4).into())].map(Option::unwrap_or_default)
}

pub fn write_buffer_format(out: &mut String, target: &Target, format: u8) {
    if target.family == Family::Gfx9 {
        let [data, number] = format_names(format);
        return out.extend([" format:[BUF_DATA_FORMAT_", data, ",BUF_NUM_FORMAT_", number, "]"]);
    }
    match format.checked_sub(1).and_then(|index| unified_formats().nth(index.into())).map(format_names) {
        Some([data, number]) => out.extend([" format:[BUF_FMT_", data, "_", number, "]"]),
        None => _ = write!(out, " format:{format}"),
    }
}

/// A number; a list of the two names, of which one may be left out; or on RDNA one name for both.
pub fn parse_buffer_format(target: &Target, text: &str) -> Option<u8> {
    let Some(list) = text.strip_prefix('[') else { return bounded(text, 127).map(|format| format as u8) };
    let (mut data, mut number) = (i64::from(Modifiers::DEFAULT_FORMAT), 0);
    for name in list.strip_suffix(']')?.split(',').map(str::trim) {
        match (name.strip_prefix("BUF_DATA_FORMAT_"), name.strip_prefix("BUF_FMT_")) {
            (Some(name), _) => data = DATA_FORMATS.number(name)?,
            (_, Some(both)) if target.family != Family::Gfx9 => {
                let Some(names) = both.rsplit_once('_') else { return (both == "INVALID").then_some(0) };
                (data, number) = (DATA_FORMATS.number(names.0)?, NUMBER_FORMATS.number(names.1)?);
            }
            _ => number = NUMBER_FORMATS.number(name.strip_prefix("BUF_NUM_FORMAT_")?)?,
        }
    }
    let format = (data | number << 4) as u8;
    if target.family == Family::Gfx9 {
        return Some(format);
    }
    unified_formats().position(|known| known == format).map(|index| index as u8 + 1)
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
