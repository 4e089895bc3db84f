//! Printing.

use std::fmt::{self, Write};

use super::{DPP_AMOUNTS, DPP_FIXED, OUTPUT_SCALES, SELECTORS, UNUSED_BITS, cache, immediates};
use crate::target::legal::{self, Encoding};
use crate::target::{
    Arg, Bank, Class, Dpp, Flags, Format, Instruction, Modifiers, Op, RegRange, Sdwa, Slot, SourceModifiers, Target,
    Type,
};

/// A symbol's name, in quotes if the assembler needs them.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        let starts_well = self.0.starts_with(|first: char| !first.is_ascii_digit() && first != '$');
        if self.0.bytes().all(is_plain) && starts_well && !is_reserved(self.0) {
            return f.write_str(self.0);
        }
        write!(f, "\"{}\"", self.0.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    }
}

/// Whether the assembler would take the name for a register or a keyword in an operand.
fn is_reserved(name: &str) -> bool {
    const PREFIXES: [&str; 10] =
        ["vcc", "exec", "src_", "flat_scratch", "xnack_mask", "shared_", "private_", "tba", "tma", "pops_"];
    let whole = name.strip_suffix(".l").or(name.strip_suffix(".h")).unwrap_or(name);
    let stem = whole.trim_end_matches(|last: char| last.is_ascii_digit());
    matches!(stem, "s" | "v" | "a" | "acc" | "ttmp" | "m" | "scc" | "null" | "pc" | "lds_direct")
        || matches!(stem, "." | "off" | "abs" | "neg" | "sext" | "lit" | "max" | "or")
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Most of what the emitter prints is small numbers, and `write!` is several times slower than this.
pub fn push_number(out: &mut String, number: u32) {
    let digit = |unit: u32| char::from(b'0' + (number / unit % 10) as u8);
    if number >= 100 {
        push_number(out, number / 100);
    }
    if number >= 10 {
        out.push(digit(10));
    }
    out.push(digit(1));
}

pub fn write_register(out: &mut String, regs: RegRange) {
    out.push(match regs.first.bank() {
        Bank::Sgpr => 's',
        Bank::Vgpr => 'v',
        Bank::Agpr => 'a',
        Bank::Special => {
            _ = write!(out, "{regs}");
            return;
        }
    });
    let first = regs.first.index();
    if regs.size == 1 {
        return push_number(out, first.into());
    }
    out.push('[');
    push_number(out, first.into());
    out.push(':');
    push_number(out, u32::from(first) + u32::from(regs.size) - 1);
    out.push(']');
}

pub fn write_constant(out: &mut String, target: &Target, op: Op, slot: Slot, bits: i64) {
    let value = legal::sign_extend(bits, slot.ty);
    let is_field = slot.class == Class::Immediate && slot.ty == Type::Bits;
    match op {
        Op::s_waitcnt => return immediates::write_waitcnt(out, &target.counters, bits),
        Op::s_getreg_b32 | Op::s_setreg_b32 | Op::s_setreg_imm32_b32 if is_field => {
            return immediates::write_hwreg(out, bits);
        }
        Op::s_sendmsg | Op::s_sendmsghalt if let Some(name) = immediates::message_name(bits) => {
            return out.extend(["sendmsg(MSG_", name, ")"]);
        }
        _ => {}
    }
    if (0..=64).contains(&value) {
        return push_number(out, value as u32);
    }
    _ = match (slot.ty, legal::inline_float(bits, slot.ty)) {
        // The unsigned comparisons refuse a minus sign.
        _ if is_field => write!(out, "{:#x}", bits as u16),
        // Where there is always a literal, the assembler takes an integer as a whole word and a float as a float.
        (Type::F16, None) if slot.class == Class::Immediate => write!(out, "{:#x}", bits as u16),
        (Type::Int32, Some(_)) if slot.class == Class::Immediate => write!(out, "{:#x}", bits as u32),
        _ if slot.class == Class::Label => write!(out, "{value}"),
        _ if (-16..0).contains(&value) || (value < 0 && op.format() == Format::Smem) => write!(out, "{value}"),
        (ty, Some(float)) if op.format() != Format::Smem => {
            out.write_str(if ty.bits() == 64 { float } else { &float[..float.len().min(10)] })
        }
        (Type::F64, _) if legal::is_literal(bits, Type::F64) => write!(out, "{:#x}", (bits >> 32) as u32),
        (Type::F64, _) => write!(out, "{bits:#018x}"),
        (Type::Int64, _) => write!(out, "{bits:#x}"),
        (Type::Int16 | Type::F16 | Type::Bf16, _) => write!(out, "{:#x}", bits as u16),
        _ => write!(out, "{:#x}", bits as u32),
    };
}

/// What the text of an instruction says beyond its opcode, operands and modifiers.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub target: &'static Target,
    pub encoding: Encoding,
    /// Its first constant is to be a literal, even if it is an inline constant.
    pub forces_literal: bool,
}

/// The text of an instruction that names no symbol.
pub fn spell(target: &'static Target, inst: &Instruction) -> String {
    let mut text = String::new();
    let spelling = Spelling { target, encoding: Encoding::of(target, inst), forces_literal: false };
    write_instruction(&mut text, inst, spelling, &|_| {});
    text
}

/// Writes the mnemonic, the operands and the modifiers. `write_symbol` writes what a symbol operand stands for.
pub fn write_instruction(out: &mut String, inst: &Instruction, spelling: Spelling, write_symbol: &dyn Fn(&mut String)) {
    let Instruction { op, args, modifiers, .. } = inst.as_assembled();
    out.push_str(spelling.target.mnemonic(op));
    if spelling.encoding != Encoding::E32 || !op.info().defs.is_empty() {
        out.push_str(spelling.encoding.suffix());
    }
    let mut forces_literal = spelling.forces_literal;
    for (index, slot) in inst.slots().enumerate().filter(|(_, slot)| !slot.tied) {
        if index > 0 {
            out.push(',');
        }
        out.push(' ');
        let (before, after) = source_brackets(args[index], inst.source_modifiers[index]);
        if !before.is_empty() {
            out.push_str(before);
        }
        match args[index] {
            Arg::Regs(regs) => write_register(out, regs),
            Arg::Imm(bits) if std::mem::take(&mut forces_literal) => {
                out.push_str("lit(");
                write_constant(out, spelling.target, op, slot, bits);
                out.push(')');
            }
            Arg::Imm(bits) => write_constant(out, spelling.target, op, slot, bits),
            Arg::Off => out.push_str("off"),
            Arg::Symbol => write_symbol(out),
        }
        if !after.is_empty() {
            out.push_str(after);
        }
    }
    write_modifiers(out, spelling.target, op, &modifiers);
    if op.has(Flags::GWS) {
        out.push_str(" gds");
    } else if spelling.target.spells_lds(op) {
        out.push_str(" lds");
    }
}

/// What stands before and after a source with these modifiers.
fn source_brackets(arg: Arg, modifiers: SourceModifiers) -> (&'static str, &'static str) {
    match (modifiers.contains(SourceModifiers::NEG), modifiers.contains(SourceModifiers::ABS)) {
        (true, true) => ("-|", "|"),
        (false, true) => ("|", "|"),
        (true, false) if arg.regs().is_some() => ("-", ""),
        (true, false) => ("neg(", ")"),
        _ if modifiers.contains(SourceModifiers::SEXT) => ("sext(", ")"),
        _ => ("", ""),
    }
}

/// Writes each modifier with a space before it.
pub fn write_modifiers(out: &mut String, target: &Target, op: Op, modifiers: &Modifiers) {
    if modifiers.is_empty() {
        return;
    }
    let flag = |out: &mut String, name: &str, is_set: bool| {
        if is_set {
            out.extend([" ", name]);
        }
    };
    let number = |out: &mut String, name: &str, value: i32| {
        if value != 0 {
            _ = write!(out, " {name}:{value}");
        }
    };
    if let Some(format) = modifiers.format {
        immediates::write_buffer_format(out, format);
    }
    flag(out, "idxen", modifiers.idxen);
    flag(out, "offen", modifiers.offen);
    if op == Op::s_endpgm {
        _ = write!(out, " {}", modifiers.offset);
        return;
    }
    number(out, if op.has_two_offsets() { "offset0" } else { "offset" }, modifiers.offset);
    number(out, "offset1", modifiers.offset1.into());
    cache::write(out, target, op, modifiers.cache);
    let sources = op.source_selects();
    let bit_list = |out: &mut String, name: &str, bits: u8, count: usize| {
        _ = write!(out, " {name}:[{}", bits & 1);
        for index in 1..count {
            _ = write!(out, ",{}", bits >> index & 1);
        }
        out.push(']');
    };
    if modifiers.truth_table != 0 {
        _ = write!(out, " bitop3:{:#x}", modifiers.truth_table);
    }
    if op.has(Flags::SWAPS_LANES) {
        flag(out, "bound_ctrl:1", modifiers.op_sel & Modifiers::BOUND_CTRL != 0);
        flag(out, "fi:1", modifiers.op_sel & Modifiers::FETCH_INACTIVE != 0);
    } else if modifiers.op_sel != 0 {
        // Outside the packed instructions it also has a bit for the result.
        bit_list(out, "op_sel", modifiers.op_sel, sources + usize::from(op.format() == Format::Vop3));
    }
    if let Some(bits) = modifiers.op_sel_hi {
        bit_list(out, "op_sel_hi", bits, sources);
    }
    for (name, bits) in [("neg_lo", modifiers.neg_lo), ("neg_hi", modifiers.neg_hi)] {
        if bits != 0 {
            bit_list(out, name, bits, sources);
        }
    }
    flag(out, "clamp", modifiers.clamp);
    flag(out, OUTPUT_SCALES[usize::from(modifiers.omod & 3)], modifiers.omod != 0);
    if let Some(sdwa) = modifiers.sdwa.filter(|_| sources > 0) {
        write_sdwa(out, op, sdwa);
    }
    if let Some(dpp) = modifiers.dpp {
        write_dpp(out, dpp);
    }
    number(out, "cbsz", modifiers.cbsz.into());
    number(out, "abid", modifiers.abid.into());
    if modifiers.blgp != 0 && target.negates_by_blgp(op) {
        bit_list(out, "neg", modifiers.blgp, sources);
    } else {
        number(out, "blgp", modifiers.blgp.into());
    }
}

fn write_sdwa(out: &mut String, op: Op, sdwa: Sdwa) {
    if legal::selects_destination(op) {
        out.extend([" dst_sel:", SELECTORS[usize::from(sdwa.dst_sel)]]);
        out.extend([" dst_unused:", UNUSED_BITS[usize::from(sdwa.dst_unused)]]);
    }
    out.extend([" src0_sel:", SELECTORS[usize::from(sdwa.src_sel[0])]]);
    if op.format() != Format::Vop1 {
        out.extend([" src1_sel:", SELECTORS[usize::from(sdwa.src_sel[1])]]);
    }
}

fn write_dpp(out: &mut String, dpp: Dpp) {
    out.push(' ');
    write_dpp_control(out, dpp.control);
    _ = write!(out, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask);
    if dpp.bound_ctrl {
        out.push_str(" bound_ctrl:1");
    }
}

pub fn write_dpp_control(out: &mut String, control: u32) {
    if let Some((name, _)) = DPP_FIXED.iter().find(|entry| entry.1 == control) {
        out.push_str(name);
    } else if let Some((name, _)) = DPP_AMOUNTS.iter().find(|entry| entry.1 == control & !15) {
        _ = write!(out, "{name}:{}", control & 15);
    } else {
        _ = write!(out, "quad_perm:[{},{},{},{}]", control & 3, control >> 2 & 3, control >> 4 & 3, control >> 6);
    }
}
