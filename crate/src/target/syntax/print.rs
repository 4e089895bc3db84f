//! Printing.

use std::fmt::{self, Write};

use super::{OUTPUT_SCALES, SELECTORS, UNUSED_BITS, cache, dpp, immediates, selects};
use crate::target::legal::{self, Encoding};
use crate::target::{
    Arg, Bank, Class, Features, Flags, Format, Instruction, Modifiers, Op, RegRange, Sdwa, Slot, SourceModifiers,
    Target, Type,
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
            return immediates::write_hwreg(out, target, bits);
        }
        Op::s_waitcnt_depctr => return immediates::write_dependency_wait(out, bits),
        Op::s_delay_alu => return immediates::write_delay(out, bits),
        _ if op.sends_message()
            && let Some(name) = immediates::message_name(target, bits) =>
        {
            return out.extend(["sendmsg(MSG_", name, ")"]);
        }
        Op::s_barrier_wait => return out.push_str(&(bits as i16).to_string()),
        // As LLVM prints them.
        _ if op == Op::s_clause || (is_field && op.is_wait()) => {
            _ = write!(out, "{:#x}", bits as u16);
            return;
        }
        _ => {}
    }
    if (0..=64).contains(&value) {
        return push_number(out, value as u32);
    }
    _ = match (slot.ty, legal::inline_float(bits, slot.ty)) {
        // The unsigned comparisons refuse a minus sign.
        _ if is_field && value < 0 && op.has(Flags::PREFETCHES) => write!(out, "{value}"),
        _ if is_field => write!(out, "{:#x}", bits as u16),
        // Where there is always a literal, the assembler takes an integer as a whole word and a float as a float.
        (Type::F16, None) if slot.class == Class::Immediate => write!(out, "{:#x}", bits as u16),
        (Type::Int32, Some(_)) if slot.class == Class::Immediate => write!(out, "{:#x}", bits as u32),
        (Type::F32, _) if slot.class == Class::Immediate && op.format().is_salu() => write!(out, "{:#x}", bits as u32),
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
    let names_halves =
        spelling.target.supports(Features::NAMED_HALVES) || spelling.target.must_name_halves(inst, spelling.encoding);
    write_instruction_with_halves(out, inst, spelling, names_halves, write_symbol);
}

/// As [`write_instruction`], for a caller that decides whether a 16-bit operand is `v0.l` or `v0`.
pub fn write_instruction_with_halves(
    out: &mut String,
    inst: &Instruction,
    spelling: Spelling,
    names_halves: bool,
    write_symbol: &dyn Fn(&mut String),
) {
    let target = spelling.target;
    if let Some(parts) = inst.parts() {
        for (part, start) in parts.iter().zip(["v_dual", " :: v_dual"]) {
            out.extend([start, &target.mnemonic(part.op)["v".len()..]]);
            write_operands(out, part, spelling, Style { names_halves: false, hides_mask: true }, write_symbol);
        }
        return;
    }
    let inst = &inst.as_assembled();
    let Instruction { op, mut modifiers, .. } = *inst;
    out.push_str(target.mnemonic(op));
    match spelling.encoding {
        Encoding::E32 if op.info().defs.is_empty() => {}
        Encoding::Dpp if op.format() == Format::Vopc => {}
        encoding => out.push_str(encoding.suffix()),
    }
    if op.has(Flags::NAMES_NULL) {
        out.push_str(" null,");
    }
    let style = Style { names_halves, hides_mask: target.implies_exec(op) };
    if modifiers.op_sel & !write_operands(out, inst, spelling, style, write_symbol) == 0 {
        modifiers.op_sel = 0;
    }
    write_modifiers(out, target, op, &modifiers);
    if op.has(Flags::GWS) {
        out.push_str(" gds");
    } else if target.spells_lds(op) {
        out.push_str(" lds");
    }
}

#[derive(Clone, Copy)]
struct Style {
    names_halves: bool,
    hides_mask: bool,
}

/// Gives the bits of `op_sel` that the names of the registers have shown.
fn write_operands(
    out: &mut String,
    inst: &Instruction,
    spelling: Spelling,
    style: Style,
    write_symbol: &dyn Fn(&mut String),
) -> u8 {
    let (target, op) = (spelling.target, inst.op);
    let (mut forces_literal, mut is_first, mut shown) = (spelling.forces_literal, true, 0);
    for (index, slot) in inst.slots().enumerate() {
        if slot.tied || (style.hides_mask && slot.class == Class::Mask) {
            continue;
        }
        if !std::mem::take(&mut is_first) {
            out.push(',');
        }
        out.push(' ');
        let (before, after) = source_brackets(inst.args[index], inst.source_modifiers[index]);
        if !before.is_empty() {
            out.push_str(before);
        }
        match inst.args[index] {
            Arg::Regs(regs) => {
                write_register(out, regs);
                if style.names_halves && regs.first.is_vector() && target.is_half(op, index) {
                    out.push_str(if inst.is_high(index) { ".h" } else { ".l" });
                    shown |= op.select_bit(index);
                }
            }
            Arg::Imm(bits) if std::mem::take(&mut forces_literal) => {
                out.push_str("lit(");
                write_constant(out, target, op, slot, bits);
                out.push(')');
            }
            Arg::Imm(bits) => write_constant(out, target, op, slot, bits),
            Arg::Off => out.push_str(slot.class.name_of_nothing()),
            Arg::Symbol => write_symbol(out),
        }
        if !after.is_empty() {
            out.push_str(after);
        }
    }
    shown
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
        immediates::write_buffer_format(out, target, format);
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
        out.extend([" ", name, ":"]);
        dpp::write_list(out, bits.into(), 1, count);
    };
    if modifiers.truth_table != 0 {
        _ = write!(out, " bitop3:{:#x}", modifiers.truth_table);
    }
    selects::write(out, target, op, modifiers.op_sel);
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
        dpp::write(out, target, dpp);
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
