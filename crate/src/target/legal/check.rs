//! Checks a whole instruction against the operand rules.

use smallvec::SmallVec;

use super::{Encoding, has_fields_for, is_inline, is_literal, literal, masks_are_vcc, takes_modifiers};
use crate::target::{
    Arg, Bank, Class, Features, Flags, Format, Instruction, Op, Reg, RegRange, Slot, SourceModifiers, Target, Type,
};

impl Target {
    /// The smallest encoding that holds the instruction, or why none does.
    pub fn encoding(&self, inst: &Instruction) -> Result<Encoding, String> {
        let (encoding, name) = (Encoding::of(inst), inst.op.name());
        if !self.has(inst.op) {
            return Err(format!("{self} has no {name}"));
        }
        for (index, slot) in inst.slots().enumerate() {
            check_operand(self, inst, slot, inst.args[index])
                .map_err(|need| format!("operand {} of {name} {need}", index + 1))?;
        }
        check_constants(self, inst, encoding)
            .and_then(|()| check_modifiers(self, inst, encoding))
            .and_then(|()| check_overlaps(self, inst))
            .map_err(|problem| format!("{name} {problem}"))?;
        Ok(encoding)
    }
}

/// How many VGPRs the address has, which the other operands and the modifiers decide.
fn address_size(inst: &Instruction) -> u8 {
    match inst.op.format() {
        Format::Global => 1 + u8::from(inst.uses().last() == Some(&Arg::Off)),
        Format::Buffer => u8::from(inst.modifiers.offen) + u8::from(inst.modifiers.idxen),
        _ => 1,
    }
}

fn check_operand(target: &Target, inst: &Instruction, slot: Slot, arg: Arg) -> Result<(), String> {
    let format = inst.op.format();
    let size = if slot.class == Class::VectorAddress { address_size(inst) } else { target.slot_size(slot) as u8 };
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
        Arg::Regs(regs) if !target.is_aligned(regs) => {
            Err(format!("must start at a multiple of {}", target.alignment(regs.first.is_vector(), size.into())))
        }
        Arg::Imm(..0 | 16..) if inst.op == Op::s_set_gpr_idx_on && slot.class == Class::Immediate => {
            Err("must fit in 4 bits".into())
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

fn all_equal(mut items: impl Iterator<Item: PartialEq>) -> bool {
    items.next().is_none_or(|first| items.all(|item| item == first))
}

fn check_constants(target: &Target, inst: &Instruction, encoding: Encoding) -> Result<(), &'static str> {
    let (op, format) = (inst.op, inst.op.format());
    // The distinct literals, and the distinct things that ride the constant bus, which include them.
    let mut literals = SmallVec::<[Arg; Instruction::MAX_ARGS]>::new();
    let mut on_bus = SmallVec::<[Arg; Instruction::MAX_ARGS]>::new();
    if op.has(Flags::READS_VCC) {
        on_bus.push(Arg::Regs(target.vcc()));
    }
    for (&slot, &arg) in op.info().uses.iter().zip(inst.uses()) {
        let scalar = match arg {
            Arg::Regs(regs) if regs.first.is_vector() => continue,
            Arg::Regs(regs) if op == Op::v_writelane_b32 && regs == Reg::M0.range(1) => continue,
            Arg::Regs(_) => arg,
            _ => {
                let Some(word) = literal(op, slot, arg) else { continue };
                if !literals.contains(&word) {
                    literals.push(word);
                }
                word
            }
        };
        if !on_bus.contains(&scalar) {
            on_bus.push(scalar);
        }
    }
    let takes_literal = match encoding {
        Encoding::Plain if format.is_salu() || format == Format::Vop2 => true,
        Encoding::E32 => true,
        Encoding::Plain | Encoding::E64 => format.is_valu() && target.supports(Features::VOP3_LITERAL),
        Encoding::Dpp | Encoding::Sdwa => false,
    };
    require(takes_literal || literals.is_empty(), "has no room for a literal constant in this form")?;
    require(literals.len() <= 1, "has room for only one literal constant")?;
    if !format.is_valu() {
        return Ok(());
    }
    let too_many = match target.operands.constant_bus {
        1 => "can read only one SGPR or literal, masks included",
        _ => "reads more SGPRs and literals, masks included, than the constant bus carries",
    };
    require(on_bus.len() <= target.operands.constant_bus, too_many)?;
    let mut sources = inst.uses().iter().zip(op.info().uses).skip(1).filter(|(_, slot)| slot.class == Class::Source);
    let is_short = encoding == Encoding::Plain && format == Format::Vop2;
    require(!is_short || sources.all(|(arg, _)| arg.is_vector()), "needs a VGPR as its second register source")
}

fn check_modifiers(target: &Target, inst: &Instruction, encoding: Encoding) -> Result<(), &'static str> {
    let (op, modifiers) = (inst.op, &inst.modifiers);
    if encoding == Encoding::E32 {
        // It has no room for modifiers, so none was found in choosing it.
        return Ok(());
    }
    require(has_fields_for(op, modifiers), "does not take one of these modifiers")?;
    for (source, &applied) in inst.use_modifiers().iter().enumerate().filter(|(_, applied)| !applied.is_empty()) {
        let is_taken = if applied.contains(SourceModifiers::SEXT) {
            let is_integer = op.info().uses[source].class == Class::Source && !takes_modifiers(op, source);
            applied == SourceModifiers::SEXT && encoding == Encoding::Sdwa && target.has_sdwa(op) && is_integer
        } else {
            takes_modifiers(op, source) && !(op.info().defs.len() == 2 && applied.contains(SourceModifiers::ABS))
        };
        require(is_taken, "does not take that modifier on that source")?;
    }
    let scalar_offset = inst.uses().get(1).and_then(|arg| arg.imm()).filter(|_| op.format() == Format::Smem);
    let offset = i32::try_from(i64::from(modifiers.offset).saturating_add(scalar_offset.unwrap_or(0)));
    require(offset.is_ok_and(|offset| target.offset_range(op).contains(&offset)), "cannot encode this offset")?;
    if let Some(dpp) = modifiers.dpp {
        require(dpp.is_valid() && target.has_dpp(op, dpp.control), "has no form with this DPP control")?;
        let mut sources = op.info().uses.iter().zip(inst.uses()).filter(|(slot, _)| slot.class != Class::Mask);
        require(sources.all(|(_, arg)| arg.is_vector()), "takes only VGPR sources with DPP")?;
        require(!modifiers.clamp && modifiers.omod == 0 && modifiers.sdwa.is_none(), "cannot combine DPP with that")?;
    }
    require(encoding != Encoding::Sdwa || target.has_sdwa(op) || op.widens_float8(), "has no SDWA form")?;
    let implies_vcc = matches!(encoding, Encoding::Dpp | Encoding::Sdwa) && op.format() != Format::Vopc;
    require(!implies_vcc || masks_are_vcc(inst), "needs its mask in vcc with DPP or SDWA")
}

fn check_overlaps(target: &Target, inst: &Instruction) -> Result<(), &'static str> {
    let fixed = [Reg::M0.range(1), target.exec()];
    require(
        inst.op.format() != Format::Smem || !fixed.iter().any(|&regs| inst.writes(regs)),
        "cannot load m0 or exec",
    )?;
    require(!inst.written().any(is_hardware_constant), "cannot write that register")?;
    if inst.op.format().is_memory() {
        let data = inst.slots().zip(inst.args).filter(|(slot, _)| slot.class == Class::Data);
        require(all_equal(data.map(|(_, arg)| arg.regs().map(|regs| regs.first.bank()))), "mixes VGPR and AGPR data")?;
    }
    if let (Format::Mfma, Arg::Regs(result), Arg::Regs(addend)) = (inst.op.format(), inst.args[0], inst.args[3]) {
        require(result.first.bank() == addend.first.bank(), "needs its result and its accumulator in one file")?;
        require(result.size <= 4 || result == addend || !result.overlaps(addend), "partly overlaps its accumulator")?;
    }
    Ok(())
}
