//! The modifiers of DPP16 and DPP8.

use std::fmt::Write;

use super::parse_integer;
use crate::target::{Dpp, Features, Target};

const FIXED: [(&str, u32); 8] = [
    ("wave_shl:1", 0x130),
    ("wave_rol:1", 0x134),
    ("wave_shr:1", 0x138),
    ("wave_ror:1", 0x13c),
    ("row_mirror", 0x140),
    ("row_half_mirror", 0x141),
    ("row_bcast:15", 0x142),
    ("row_bcast:31", 0x143),
];

/// The controls with an amount, by the code for amount 0.
fn with_amounts(target: &Target) -> [(&'static str, u32); 5] {
    let broadcast = if target.supports(Features::DPP16) { "row_share" } else { "row_newbcast" };
    [("row_shl", 0x100), ("row_shr", 0x110), ("row_ror", 0x120), (broadcast, 0x150), ("row_xmask", 0x160)]
}

/// Writes the first `count` entries of `width` bits, lowest first, as in `[0,1,1]`.
pub fn write_list(out: &mut String, bits: u32, width: usize, count: usize) {
    for index in 0..count {
        out.push(if index == 0 { '[' } else { ',' });
        out.push(char::from(b'0' + (bits >> (index * width) & ((1 << width) - 1)) as u8));
    }
    out.push(']');
}

/// The inverse of [`write_list`], for up to `count` entries.
pub fn parse_list(text: &str, width: usize, count: usize) -> Option<u32> {
    let mut entries = text.strip_prefix('[')?.strip_suffix(']')?.split(',').enumerate();
    entries.try_fold(0, |bits, (index, entry)| {
        let entry: u32 = entry.trim().parse().ok().filter(|entry| entry >> width == 0 && index < count)?;
        Some(bits | entry << (index * width))
    })
}

pub fn write(out: &mut String, target: &Target, dpp: Dpp) {
    let control = dpp.control;
    if dpp.is_eight() {
        out.push_str(" dpp8:");
        write_list(out, control, 3, 8);
    } else {
        if let Some((name, _)) = FIXED.iter().find(|entry| entry.1 == control) {
            out.extend([" ", name]);
        } else if let Some((name, _)) = with_amounts(target).iter().find(|entry| entry.1 == control & !15) {
            _ = write!(out, " {name}:{}", control & 15);
        } else {
            out.push_str(" quad_perm:");
            write_list(out, control, 2, 4);
        }
        _ = write!(out, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask);
    }
    if dpp.bound_ctrl {
        out.push_str(" bound_ctrl:1");
    }
    if dpp.fetch_inactive {
        out.push_str(" fi:1");
    }
}

/// Adds one word to what the earlier ones said.
pub fn parse(target: &Target, word: &str, dpp: &mut Dpp) -> Option<()> {
    let (name, value) = word.split_once(':').unwrap_or((word, ""));
    let small = |max: i64| parse_integer(value).filter(|number| (0..=max).contains(number)).map(|number| number as u8);
    match name {
        "row_mask" => dpp.row_mask = small(15)?,
        "bank_mask" => dpp.bank_mask = small(15)?,
        // Before RDNA3, the assembler sets the bit for either value.
        "bound_ctrl" => dpp.bound_ctrl = small(1)? == 1 || !target.supports(Features::DPP16),
        "fi" => dpp.fetch_inactive = small(1)? == 1,
        "quad_perm" => dpp.control = parse_list(value, 2, 4)?,
        "dpp8" if value.split(',').count() == 8 => dpp.control = Dpp::EIGHT | parse_list(value, 3, 8)?,
        _ => {
            let fixed = FIXED.iter().find(|entry| entry.0 == word).map(|entry| entry.1);
            let first = with_amounts(target).iter().find(|entry| entry.0 == name).map(|entry| entry.1);
            dpp.control = fixed.or_else(|| Some(first? + u32::from(small(15)?)))?;
        }
    }
    Some(())
}
