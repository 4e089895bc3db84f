//! Which operands an instruction can take, and which encoding they need.

use std::ops::RangeInclusive;

use super::{Arg, Bank, Class, Flags, Format, Instruction, Modifiers, Op, Reg, RegRange, Slot, SourceModifiers, Type};

/// The floats that cost nothing: their spelling and their bits as f16, f32 and f64.
const INLINE_FLOATS: [(&str, u16, u32, u64); 9] = [
    ("0.5", 0x3800, 0x3f00_0000, 0x3fe0 << 48),
    ("-0.5", 0xb800, 0xbf00_0000, 0xbfe0 << 48),
    ("1.0", 0x3c00, 0x3f80_0000, 0x3ff0 << 48),
    ("-1.0", 0xbc00, 0xbf80_0000, 0xbff0 << 48),
    ("2.0", 0x4000, 0x4000_0000, 0x4000 << 48),
    ("-2.0", 0xc000, 0xc000_0000, 0xc000 << 48),
    ("4.0", 0x4400, 0x4080_0000, 0x4010 << 48),
    ("-4.0", 0xc400, 0xc080_0000, 0xc010 << 48),
    ("0.15915494309189532", 0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

/// The constant as a signed integer of the operand's width. A packed operand's constant is one 32-bit word.
pub fn sign_extend(bits: i64, ty: Type) -> i64 {
    match ty {
        Type::Int16 | Type::F16 => (bits as i16).into(),
        Type::Int64 | Type::F64 => bits,
        _ => (bits as i32).into(),
    }
}

/// The spelling of an inline float constant.
pub fn inline_float(bits: i64, ty: Type) -> Option<&'static str> {
    let found = INLINE_FLOATS.iter().find(|&&(_, half, single, double)| match ty {
        Type::Int16 => false,
        Type::F16 => bits as u16 == half,
        Type::PackedF16 => bits as u32 == u32::from(half),
        Type::Int64 | Type::F64 => bits as u64 == double,
        _ => bits as u32 == single,
    });
    found.map(|entry| entry.0)
}

/// Whether the constant fits in the operand field itself, which uses neither a literal nor the constant bus.
pub fn is_inline(bits: i64, ty: Type) -> bool {
    (-16..=64).contains(&sign_extend(bits, ty)) || inline_float(bits, ty).is_some()
}

/// Whether a 32-bit literal gives this constant, however the instruction widens it.
pub fn is_literal(bits: i64, ty: Type) -> bool {
    match ty {
        Type::Int64 => (0..=i64::from(i32::MAX)).contains(&bits),
        // The assembler would take such a high word for an inline integer.
        Type::F64 => bits as u32 == 0 && !(1..=64).contains(&(bits >> 32)),
        _ => true,
    }
}

/// The immediate offsets of a memory instruction; for the `read2` and `write2` families, each of the two.
pub fn offset_range(op: Op) -> RangeInclusive<i32> {
    match op.format() {
        Format::Smem if op.info().uses.first().is_some_and(|base| base.size == 4) => 0..=0xfffff,
        Format::Smem => -0x100000..=0xfffff,
        Format::Global | Format::Scratch => -4096..=4095,
        Format::Flat | Format::Buffer => 0..=4095,
        Format::Ds if op.has_two_offsets() => 0..=255,
        Format::Ds => 0..=65535,
        _ => 0..=0,
    }
}

/// Whether the opcode comes in a short and a long encoding, which assembly tells apart by `_e32` and `_e64`.
pub fn has_two_encodings(op: Op) -> bool {
    matches!(op.format(), Format::Vop1 | Format::Vop2 | Format::Vopc)
        && !matches!(op, Op::v_nop | Op::v_swap_b32 | Op::v_readfirstlane_b32 | Op::v_accvgpr_mov_b32)
        && op.info().uses.iter().all(|slot| slot.class != Class::Immediate)
}

fn is_wide(op: Op) -> bool {
    let info = op.info();
    info.defs.iter().chain(info.uses).any(|slot| slot.size > 1 && slot.class != Class::Mask)
}

pub fn has_dpp(op: Op, control: u16) -> bool {
    let is_broadcast = (0x150..=0x15f).contains(&control);
    has_two_encodings(op) && op.format() != Format::Vopc && (!is_wide(op) || is_broadcast)
}

pub fn has_sdwa(op: Op) -> bool {
    matches!(op, Op::v_cvt_pk_f32_fp8 | Op::v_cvt_pk_f32_bf8)
        || (has_two_encodings(op) && !is_wide(op) && op.info().uses.iter().all(|slot| !slot.tied))
}

/// Whether the source, counted from 0, can be negated. All that can also take an absolute value, except in `v_div_scale`.
pub fn takes_modifiers(op: Op, source: usize) -> bool {
    let Some(slot) = op.info().uses.get(source).filter(|slot| slot.class == Class::Source) else { return false };
    match op.format() {
        Format::Vop3 => slot.ty.is_float(),
        Format::Vop3p => op.is_mix(),
        _ => has_two_encodings(op) && (slot.ty.is_float() || op == Op::v_cndmask_b32),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The opcode's only one.
    Plain,
    E32,
    E64,
    Dpp,
    Sdwa,
}

impl Encoding {
    pub fn suffix(self) -> &'static str {
        ["", "_e32", "_e64", "_dpp", "_sdwa"][self as usize]
    }

    /// The smallest encoding that the instruction's operands might fit. [`encoding`] also checks that they do.
    pub fn of(inst: &Instruction) -> Encoding {
        if inst.modifiers.dpp.is_some() {
            Encoding::Dpp
        } else if inst.modifiers.sdwa.is_some() {
            Encoding::Sdwa
        } else if !has_two_encodings(inst.op) {
            Encoding::Plain
        } else if inst.modifiers == Modifiers::default()
            && inst.source_modifiers.iter().all(|modifiers| modifiers.is_empty())
            && inst.uses().get(1).is_none_or(|arg| arg.is_vector())
            && masks_are_vcc(inst)
        {
            Encoding::E32
        } else {
            Encoding::E64
        }
    }
}

fn masks_are_vcc(inst: &Instruction) -> bool {
    inst.slots().zip(inst.args).all(|(slot, arg)| slot.class != Class::Mask || arg == Arg::Regs(Reg::VCC.range(2)))
}

/// What the word after the instruction would hold for this operand, if it needs one.
fn literal(op: Op, slot: Slot, arg: Arg) -> Option<Arg> {
    match (slot.class, arg) {
        (Class::Label, _) => None,
        (_, Arg::Symbol) => Some(arg),
        (Class::Immediate, _) if slot.ty == Type::Bits => None,
        (_, Arg::Imm(bits)) if op.format() != Format::Smem => {
            let word = if slot.ty == Type::F64 { bits >> 32 } else { sign_extend(bits, slot.ty) };
            (slot.class == Class::Immediate || !is_inline(bits, slot.ty)).then_some(Arg::Imm((word as i32).into()))
        }
        _ => None,
    }
}

/// In bytes, with the smallest encoding.
pub fn size(inst: &Instruction) -> u32 {
    let format = inst.op.format();
    let is_short = match Encoding::of(inst) {
        Encoding::Plain => format.is_salu() || matches!(format, Format::Vop1 | Format::Vop2),
        encoding => encoding == Encoding::E32,
    };
    let has_literal = || inst.slots().zip(inst.args).any(|(slot, arg)| literal(inst.op, slot, arg).is_some());
    if is_short && !has_literal() { 4 } else { 8 }
}

/// The smallest encoding that holds the instruction, or why none does.
pub fn encoding(inst: &Instruction) -> Result<Encoding, String> {
    let encoding = Encoding::of(inst);
    for (index, (slot, arg)) in inst.slots().zip(inst.args).enumerate() {
        check_operand(inst, slot, arg).map_err(|need| format!("operand {} of {} {need}", index + 1, inst.op.name()))?;
    }
    let checked = check_constants(inst, encoding).and(check_modifiers(inst, encoding)).and(check_overlaps(inst));
    checked.map(|()| encoding).map_err(|problem| format!("{} {problem}", inst.op.name()))
}

/// How many VGPRs the address has, which the other operands and the modifiers decide.
fn address_size(inst: &Instruction) -> u8 {
    match inst.op.format() {
        Format::Global => 1 + u8::from(inst.uses().last() == Some(&Arg::Off)),
        Format::Buffer => u8::from(inst.modifiers.offen) + u8::from(inst.modifiers.idxen),
        _ => 1,
    }
}

fn check_operand(inst: &Instruction, slot: Slot, arg: Arg) -> Result<(), String> {
    let format = inst.op.format();
    let size = if slot.class == Class::VectorAddress { address_size(inst) } else { slot.size };
    let bank = arg.regs().map(|regs| regs.first.bank());
    let is_scalar = matches!(bank, Some(Bank::Sgpr | Bank::Special));
    let is_constant = matches!(arg, Arg::Imm(_) | Arg::Symbol);
    let (fits, wanted) = match slot.class {
        Class::Vgpr => (bank == Some(Bank::Vgpr), "a VGPR"),
        Class::Agpr => (bank == Some(Bank::Agpr), "an AGPR"),
        Class::Data => (arg.is_vector(), "a VGPR or an AGPR"),
        Class::Sgpr | Class::Mask => (is_scalar, "an SGPR"),
        Class::ScalarSource => (is_scalar || is_constant, "an SGPR or a constant"),
        Class::Source if format == Format::Mfma => (arg.is_vector() || is_constant, "vector registers or a constant"),
        Class::Source => (bank == Some(Bank::Vgpr) || is_scalar || is_constant, "a VGPR, an SGPR or a constant"),
        Class::VectorAddress if size == 0 => (arg == Arg::Off, "`off`, unless `offen` or `idxen` is given"),
        Class::VectorAddress => (bank == Some(Bank::Vgpr) || (arg == Arg::Off && format == Format::Scratch), "a VGPR"),
        Class::ScalarAddress => (is_scalar || arg == Arg::Off, "an SGPR or `off`"),
        Class::Immediate => (is_constant, "a constant"),
        Class::Label => (arg == Arg::Symbol, "a label"),
    };
    match arg {
        _ if !fits => Err(format!("must be {wanted}")),
        Arg::Regs(regs) if regs.size != size && !is_hardware_constant(regs) => {
            Err(format!("must be {size} register{} wide, and {regs} is not", if size == 1 { "" } else { "s" }))
        }
        Arg::Regs(regs) if !regs.is_aligned() => {
            Err(format!("must start at a multiple of {}", RegRange::alignment(regs.first.is_vector(), size.into())))
        }
        Arg::Imm(bits) if slot.class == Class::Immediate && slot.ty == Type::Bits => {
            if (-0x8000..=0xffff).contains(&bits) { Ok(()) } else { Err("must fit in 16 bits".into()) }
        }
        Arg::Imm(bits) if !is_inline(bits, slot.ty) && !is_literal(bits, slot.ty) => {
            let zero_extends = slot.ty == Type::Int64 && bits >> 32 == 0;
            if zero_extends { Ok(()) } else { Err("does not fit in a 32-bit literal".into()) }
        }
        _ => Ok(()),
    }
}

/// scc and the apertures, which read at either width.
fn is_hardware_constant(regs: RegRange) -> bool {
    (Reg::SHARED_BASE..=Reg::SCC).contains(&regs.first)
}

fn require(condition: bool, problem: &'static str) -> Result<(), &'static str> {
    if condition { Ok(()) } else { Err(problem) }
}

fn all_equal(mut args: impl Iterator<Item = Arg>) -> bool {
    args.next().is_none_or(|first| args.all(|arg| arg == first))
}

fn check_constants(inst: &Instruction, encoding: Encoding) -> Result<(), &'static str> {
    let (op, format) = (inst.op, inst.op.format());
    let literals = || op.info().uses.iter().zip(inst.uses()).filter_map(|(&slot, &arg)| literal(op, slot, arg));
    let takes_literal = match encoding {
        Encoding::Plain => format.is_salu() || format == Format::Vop2,
        _ => encoding == Encoding::E32,
    };
    require(takes_literal || literals().next().is_none(), "has no room for a literal constant in this form")?;
    require(all_equal(literals()), "has room for only one literal constant")?;
    if !format.is_valu() {
        return Ok(());
    }
    let is_free = |arg: &Arg| op == Op::v_writelane_b32 && *arg == Arg::Regs(Reg::M0.range(1));
    let scalars = inst.uses().iter().copied().filter(|arg| arg.regs().is_some() && !arg.is_vector() && !is_free(arg));
    let implicit = op.has(Flags::READS_VCC).then_some(Arg::Regs(Reg::VCC.range(2)));
    require(all_equal(scalars.chain(literals()).chain(implicit)), "can read only one SGPR or literal, masks included")?;
    let mut sources = inst.uses().iter().zip(op.info().uses).skip(1).filter(|(_, slot)| slot.class == Class::Source);
    let is_short = encoding == Encoding::Plain && format == Format::Vop2;
    require(!is_short || sources.all(|(arg, _)| arg.is_vector()), "needs a VGPR as its second register source")
}

fn check_modifiers(inst: &Instruction, encoding: Encoding) -> Result<(), &'static str> {
    let (op, modifiers) = (inst.op, &inst.modifiers);
    for (source, &applied) in inst.use_modifiers().iter().enumerate().filter(|(_, applied)| !applied.is_empty()) {
        let is_sext = applied == SourceModifiers::SEXT && encoding == Encoding::Sdwa;
        let lacks_abs = op.info().defs.len() == 2 && applied.contains(SourceModifiers::ABS);
        require(is_sext || (takes_modifiers(op, source) && !lacks_abs), "does not take that modifier on that source")?;
    }
    let scalar_offset = inst.uses().get(1).and_then(|arg| arg.imm()).filter(|_| op.format() == Format::Smem);
    let offset = i32::try_from(i64::from(modifiers.offset).saturating_add(scalar_offset.unwrap_or(0)));
    require(offset.is_ok_and(|offset| offset_range(op).contains(&offset)), "cannot encode this offset")?;
    if let Some(dpp) = modifiers.dpp {
        require(dpp.is_valid() && has_dpp(op, dpp.control), "has no form with this DPP control")?;
        let mut sources = op.info().uses.iter().zip(inst.uses()).filter(|(slot, _)| slot.class != Class::Mask);
        require(sources.all(|(_, arg)| arg.is_vector()), "takes only VGPR sources with DPP")?;
        require(!modifiers.clamp && modifiers.omod == 0 && modifiers.sdwa.is_none(), "cannot combine DPP with that")?;
    }
    require(encoding != Encoding::Sdwa || has_sdwa(op), "has no SDWA form")?;
    let implies_vcc = matches!(encoding, Encoding::Dpp | Encoding::Sdwa) && op.format() != Format::Vopc;
    require(!implies_vcc || masks_are_vcc(inst), "needs its mask in vcc with DPP or SDWA")
}

fn check_overlaps(inst: &Instruction) -> Result<(), &'static str> {
    let fixed = [Reg::M0.range(1), Reg::EXEC.range(2)];
    require(
        inst.op.format() != Format::Smem || !fixed.iter().any(|&regs| inst.writes(regs)),
        "cannot load m0 or exec",
    )?;
    require(!inst.written().any(is_hardware_constant), "cannot write that register")?;
    if let (Format::Mfma, Arg::Regs(result), Arg::Regs(addend)) = (inst.op.format(), inst.args[0], inst.args[3]) {
        require(result.first.bank() == addend.first.bank(), "needs its result and its accumulator in one file")?;
        require(result.size <= 4 || result == addend || !result.overlaps(addend), "partly overlaps its accumulator")?;
    }
    Ok(())
}
