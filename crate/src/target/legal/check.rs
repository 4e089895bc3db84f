//! Checks a whole instruction against the operand rules.

use std::fmt;

use smallvec::SmallVec;

use super::formats::masks_are_vcc;
use super::{Encoding, fits_short, has_fields_for, inline_float, is_inline, is_literal, literal, takes_modifiers};
use crate::target::{
    Arg, Bank, Class, Features, Flags, Format, Instruction, Op, Reg, RegRange, Slot, SourceModifiers, Target, Type,
};

/// A rule that an instruction breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// As a sentence that names the opcode, and none of the instruction's registers.
    pub rule: String,
    pub kind: ViolationKind,
}

/// As much as it takes to choose a remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViolationKind {
    /// An operand has too many registers, or too few.
    Width {
        found: RegRange,
    },
    /// There is no room for a literal or a scalar, which could be read from a VGPR instead.
    NeedsVgprSource,
    Other,
}

impl Violation {
    fn new(kind: ViolationKind, rule: impl Into<String>) -> Self {
        Self { rule: rule.into(), kind }
    }

    /// The checks below leave out the subject of their sentence.
    fn with_subject(self, subject: impl fmt::Display) -> Self {
        Self { rule: format!("{subject} {}", self.rule), ..self }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            ViolationKind::Width { found } => write!(f, "{}, and {found} is not", self.rule),
            _ => f.write_str(&self.rule),
        }
    }
}

type Verdict = Result<(), Violation>;

impl Target {
    /// The smallest encoding that holds the instruction, or a sentence on why none does.
    pub fn encoding(&self, inst: &Instruction) -> Result<Encoding, String> {
        let encoding = self.check_rules(inst).map_err(|violation| violation.to_string())?;
        // Regatta IR is free of this rule, since its accesses become the buffer's.
        let has_one_address = || inst.uses().iter().filter(|&&arg| arg == Arg::Off).count() == 1;
        if inst.op.format() == Format::Scratch && !self.supports(Features::AFTER_CDNA2) && !has_one_address() {
            return Err(format!("{} needs its address in either a VGPR or an SGPR", self.name_of(inst.op)));
        }
        Ok(encoding)
    }

    /// As [`Self::encoding`], for a caller that needs to know the kind of fault.
    pub fn check_rules(&self, inst: &Instruction) -> Result<Encoding, Violation> {
        let encoding = Encoding::of(self, inst);
        if !self.has(inst.op) {
            return Err(Violation::new(ViolationKind::Other, format!("{self} has no {}", inst.op.name())));
        }
        if inst.op == Op::v_dual {
            return self.check_dual(inst).map(|()| encoding);
        }
        self.check_operands(inst)?;
        check_constants(self, inst, encoding)
            .and_then(|()| check_modifiers(self, inst, encoding))
            .and_then(|()| check_overlaps(self, inst))
            .map_err(|violation| violation.with_subject(self.name_of(inst.op)))?;
        Ok(encoding)
    }

    fn check_operands(&self, inst: &Instruction) -> Verdict {
        for (index, slot) in inst.slots().enumerate() {
            check_operand(self, inst, index, slot).map_err(|violation| {
                let number = index + usize::from(!self.implies_exec(inst.op) || index == 0);
                violation.with_subject(format_args!("operand {number} of {}", self.name_of(inst.op)))
            })?;
        }
        Ok(())
    }

    fn check_dual(&self, inst: &Instruction) -> Verdict {
        let broken = |rule| Violation::new(ViolationKind::Other, rule).with_subject("a dual instruction");
        let [x, y] = inst.parts().ok_or_else(|| broken("needs two opcodes"))?;
        self.check_operands(&x).and_then(|()| self.check_operands(&y))?;
        self.check_pair(&x, &y).map_err(broken)
    }
}

/// The registers of an operand whose width the rest of the instruction decides: an address, or a factor in a chosen
/// format.
pub fn varying_size(inst: &Instruction, index: usize, slot: Slot) -> Option<u8> {
    match (slot.class, inst.op.format()) {
        (Class::VectorAddress, Format::Global) => Some(1 + u8::from(inst.uses().contains(&Arg::Off))),
        (Class::VectorAddress, Format::Buffer) => Some(u8::from(inst.modifiers.offen) + u8::from(inst.modifiers.idxen)),
        (Class::Data, Format::Mfma) if index > 0 && inst.op.has(Flags::CHOOSES_FORMATS) => {
            // A lane holds 32 elements.
            inst.matrix().map(|matrix| if index == 1 { matrix.a } else { matrix.b }.bits() as u8)
        }
        _ => None,
    }
}

fn check_operand(target: &Target, inst: &Instruction, index: usize, slot: Slot) -> Verdict {
    let (format, arg) = (inst.op.format(), inst.args[index]);
    let size = varying_size(inst, index, slot).unwrap_or(target.slot_size(slot) as u8);
    let bank = arg.regs().map(|regs| regs.first.bank());
    let is_null = arg == Arg::Off && target.supports(Features::NULL_REGISTER) && size <= 2;
    let is_scalar = is_null || matches!(bank, Some(Bank::Sgpr | Bank::Special));
    let is_hardware_constant = arg.regs().is_some_and(|regs| regs.first.is_hardware_constant());
    let is_constant = matches!(arg, Arg::Imm(_) | Arg::Symbol);
    let (fits, wanted) = match slot.class {
        Class::Vgpr => (bank == Some(Bank::Vgpr), "a VGPR"),
        Class::Agpr => (bank == Some(Bank::Agpr), "an AGPR"),
        Class::Data if target.registers.agprs == 0 => (bank == Some(Bank::Vgpr), "a VGPR"),
        Class::Data => (arg.is_vector(), "a VGPR or an AGPR"),
        Class::Sgpr if inst.op.has(Flags::INDEXES) && is_hardware_constant => {
            // The apertures have 64 bits, and the others 32.
            (size == 1 && arg.regs().is_some_and(|regs| regs.first > Reg::PRIVATE_BASE.offset(1)), "an SGPR")
        }
        Class::Mask if target.implies_exec(inst.op) => (arg == Arg::Regs(target.exec()), "exec_lo"),
        Class::Sgpr if inst.op.names_barrier() => (is_scalar && !is_null, "an SGPR"),
        // RDNA4's transcendentals on scalars.
        Class::Sgpr if index == 0 && inst.op.has(Flags::TRANSCENDENTAL) => {
            (is_scalar && !arg.regs().is_some_and(|regs| regs.overlaps(Reg::EXEC.range(2))), "an SGPR other than exec")
        }
        Class::Sgpr | Class::Mask => (is_scalar, "an SGPR"),
        Class::ScalarSource if format == Format::Buffer && target.supports(Features::REGISTER_SOFFSET) => {
            (is_scalar, "an SGPR or `null`")
        }
        Class::ScalarSource if inst.op.names_barrier() => {
            let is_inline = arg.imm().is_some_and(|bits| is_inline(bits, slot.ty));
            (is_inline || arg == Arg::Regs(Reg::M0.range(1)), "m0 or a small constant")
        }
        Class::ScalarSource if index == 2 && matches!(inst.op, Op::v_readlane_b32 | Op::v_writelane_b32) => {
            let is_literal = literal(inst.op, slot, arg).is_some() && target.supports(Features::VOP3_LITERAL);
            ((is_scalar || is_constant) && !is_literal, "an SGPR or a lane's number")
        }
        Class::ScalarSource => (is_scalar || is_constant, "an SGPR or a constant"),
        Class::Source if format == Format::Mfma => (arg.is_vector() || is_constant, "vector registers or a constant"),
        Class::Source => (bank == Some(Bank::Vgpr) || is_scalar || is_constant, "a VGPR, an SGPR or a constant"),
        Class::VectorAddress if size == 0 => (arg == Arg::Off, "`off`, unless `offen` or `idxen` is given"),
        Class::VectorAddress => (bank == Some(Bank::Vgpr) || (arg == Arg::Off && format == Format::Scratch), "a VGPR"),
        Class::ScalarAddress if inst.op.has(Flags::TO_LDS) && size == 2 => (is_scalar || arg == Arg::Off, "an SGPR"),
        Class::ScalarAddress => {
            ((is_scalar && arg != Arg::Regs(Reg::EXEC.range(2))) || arg == Arg::Off, "an SGPR or `off`")
        }
        Class::Immediate => (is_constant, "a constant"),
        Class::Label => (is_constant, "a label"),
    };
    match arg {
        _ if !fits => Err(Violation::new(ViolationKind::Other, format!("must be {wanted}"))),
        Arg::Regs(regs) if !target.has_registers(regs) => {
            Err(Violation::new(ViolationKind::Other, format!("must be a register that {target} has")))
        }
        Arg::Regs(regs) if regs.size != size && !is_hardware_constant => {
            let rule = format!("must be {size} register{} wide", if size == 1 { "" } else { "s" });
            Err(Violation::new(ViolationKind::Width { found: regs }, rule))
        }
        Arg::Regs(regs) if !target.is_aligned(regs) && (inst.op, index) != (Op::ds_read_b96_tr_b6, 0) => {
            let alignment = target.alignment(regs.first.is_vector(), size.into());
            Err(Violation::new(ViolationKind::Other, format!("must start at a multiple of {alignment}")))
        }
        Arg::Regs(regs) if inst.op.has(Flags::GWS) => {
            require(target.is_aligned(regs.first.range(2)), "must be an even register")
        }
        Arg::Imm(..0 | 16..) if inst.op.has(Flags::INDEXES) && slot.class == Class::Immediate => {
            Err(Violation::new(ViolationKind::Other, "must fit in 4 bits"))
        }
        Arg::Imm(bits) if inst.op.has(Flags::PREFETCHES) && slot.ty == Type::Int32 => {
            require(target.offset_range(inst.op).contains(&(bits as i32)), "is too large an offset")
        }
        Arg::Imm(bits) if format == Format::Smem && slot.class == Class::Immediate => {
            let least = if inst.op.has(Flags::PREFETCHES) { -64 } else { 0 };
            let is_narrow = target.supports(Features::RDNA4) && least == 0;
            require((least..if is_narrow { 32 } else { 128 }).contains(&bits), "is too large for its field")
        }
        Arg::Imm(bits) if format == Format::Sop1 && slot.class == Class::Immediate => {
            require((0..256).contains(&bits), "must fit in 8 bits")
        }
        Arg::Imm(bits) if matches!(slot.class, Class::Immediate | Class::Label) && slot.ty == Type::Bits => {
            require((-0x8000..=0xffff).contains(&bits), "must fit in 16 bits")
        }
        // Here an inline float would fill both halves, unlike that of any other packed operand.
        Arg::Imm(bits) if inst.op == Op::v_pk_fmac_f16 && target.supports(Features::RDNA) => {
            require_room(inline_float(bits & 0xffff, slot.ty).is_none(), "cannot be an inline float")
        }
        // The assembler takes these literals for 16-bit ones.
        Arg::Imm(bits) if inst.op.is_mix() && !is_inline(bits, slot.ty) && target.supports(Features::VOP3_LITERAL) => {
            require_room(bits >> 16 == 0 && !is_inline(bits, Type::F16), "does not fit in a 16-bit literal")
        }
        Arg::Imm(bits) if slot.ty == Type::Int32 && !is_inline(bits, slot.ty) && target.is_half(inst.op, index) => {
            require_room(bits >> 16 == 0 && !is_inline(bits, Type::Int16), "does not fit in a 16-bit literal")
        }
        Arg::Imm(bits) if !is_inline(bits, slot.ty) && !is_literal(bits, slot.ty) => {
            let zero_extends = slot.ty == Type::Int64 && bits >> 32 == 0;
            require_room(zero_extends, "does not fit in a 32-bit literal")
        }
        _ => Ok(()),
    }
}

fn require(condition: bool, problem: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(Violation::new(ViolationKind::Other, problem)) }
}

/// For a rule that a VGPR in place of a literal or a scalar would meet.
fn require_room(condition: bool, problem: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(Violation::new(ViolationKind::NeedsVgprSource, problem)) }
}

fn all_equal(mut items: impl Iterator<Item: PartialEq>) -> bool {
    items.next().is_none_or(|first| items.all(|item| item == first))
}

fn check_constants(target: &Target, inst: &Instruction, encoding: Encoding) -> Verdict {
    let (op, format) = (inst.op, target.format(inst.op));
    // The distinct literals, and the distinct things that ride the constant bus, which include them.
    let mut literals = SmallVec::<[Arg; Instruction::MAX_ARGS]>::new();
    let mut on_bus = SmallVec::<[Arg; Instruction::MAX_ARGS]>::new();
    if op.has(Flags::READS_VCC) {
        on_bus.push(Arg::Regs(target.vcc()));
    } else if op.has(Flags::READS_M0) {
        on_bus.push(Arg::Regs(Reg::M0.range(1)));
    }
    for (source, (&slot, &arg)) in op.info().uses.iter().zip(inst.uses()).enumerate() {
        let scalar = match arg {
            Arg::Regs(regs) if regs.first.is_vector() => continue,
            Arg::Regs(regs) if op == Op::v_writelane_b32 && source == 1 && regs == Reg::M0.range(1) => continue,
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
        _ if op == Op::s_cbranch_g_fork || format == Format::Mfma => false,
        Encoding::Plain if format.is_salu() || format == Format::Vop2 => true,
        Encoding::E32 => true,
        Encoding::Plain | Encoding::E64 => format.is_valu() && target.supports(Features::VOP3_LITERAL),
        Encoding::Dpp | Encoding::E64Dpp | Encoding::Sdwa => false,
    };
    require_room(takes_literal || literals.is_empty(), "has no room for a literal constant in this form")?;
    require_room(literals.len() <= 1, "has room for only one literal constant")?;
    if !format.is_valu() {
        return Ok(());
    }
    let too_many = match target.constant_bus(op) {
        1 => "can read only one SGPR or literal, masks included",
        _ => "reads more SGPRs and literals, masks included, than the constant bus carries",
    };
    require_room(on_bus.len() <= target.constant_bus(op), too_many)?;
    let mut sources = inst.uses().iter().zip(op.info().uses).skip(1).filter(|(_, slot)| slot.class == Class::Source);
    let is_short = encoding == Encoding::Plain && format == Format::Vop2;
    require(!is_short || sources.all(|(arg, _)| arg.is_vector()), "needs a VGPR as its second register source")
}

fn check_modifiers(target: &Target, inst: &Instruction, encoding: Encoding) -> Verdict {
    let (op, modifiers) = (inst.op, &inst.modifiers);
    if encoding == Encoding::E32 {
        // It has no room for modifiers, so none was found in choosing it.
        return Ok(());
    }
    require(has_fields_for(target, op, modifiers), "does not take one of these modifiers")?;
    if target.supports(Features::HALVES) && target.format(op).is_short() && !target.has_two_encodings(op) {
        require(target.halves_fit_short(inst), "can name the halves of only v0 to v127")?;
        require(fits_short(target, inst, encoding), "has no long form, which these operands or modifiers need")?;
    }
    if op.widens_float8() && target.supports(Features::HALVES) {
        require(!modifiers.clamp && modifiers.omod == 0, "takes neither `clamp` nor an output scale")?;
    }
    if op == Op::v_cndmask_b16 {
        // Its assembly has no `op_sel`.
        require(
            (1..=2).all(|index| inst.args[index].is_vector() || !inst.is_high(index)),
            "takes only the low half of a scalar",
        )?;
    }
    for (source, &applied) in inst.use_modifiers().iter().enumerate().filter(|(_, applied)| !applied.is_empty()) {
        let is_taken = if applied.contains(SourceModifiers::SEXT) {
            let is_integer = op.info().uses[source].class == Class::Source && !takes_modifiers(op, source);
            applied == SourceModifiers::SEXT && encoding == Encoding::Sdwa && target.has_sdwa(op) && is_integer
        } else {
            takes_modifiers(op, source) && !(op.info().defs.len() == 2 && applied.contains(SourceModifiers::ABS))
        };
        require(is_taken, "does not take that modifier on that source")?;
    }
    let scalar_offset = if op.format() == Format::Smem { inst.args[inst.scalar_offset_index()].imm() } else { None };
    let offset = i32::try_from(i64::from(modifiers.offset).saturating_add(scalar_offset.unwrap_or(0)));
    require(offset.is_ok_and(|offset| target.offset_range(op).contains(&offset)), "cannot encode this offset")?;
    if let Some(dpp) = modifiers.dpp {
        require(target.encodes_dpp(op, dpp.control), "has no form with this DPP control")?;
        let (vectors, rule) = match encoding {
            Encoding::E64Dpp if op.has(Flags::DOT) && op.info().uses[0].ty == Type::Int32 => {
                (3, "takes only VGPR sources with DPP")
            }
            Encoding::E64Dpp if target.supports(Features::DPP_SCALAR_SOURCE) && !op.is_mix() => {
                (1, "needs a VGPR first with DPP")
            }
            Encoding::E64Dpp => (2, "takes only VGPRs as its first two sources with DPP"),
            _ => (Instruction::MAX_ARGS, "takes only VGPR sources with DPP"),
        };
        let sources = op.info().uses.iter().zip(inst.uses()).filter(|(slot, _)| slot.class != Class::Mask);
        require_room(sources.take(vectors).all(|(_, arg)| arg.is_vector()), rule)?;
        let is_plain = !modifiers.clamp && modifiers.omod == 0 && modifiers.sdwa.is_none();
        require(is_plain || encoding == Encoding::E64Dpp, "cannot combine DPP with that")?;
    }
    let has_sdwa = || target.has_sdwa(op) || op.widens_float8() || op == Op::v_pk_fmac_f16;
    require(encoding != Encoding::Sdwa || has_sdwa(), "has no SDWA form")?;
    let implies_vcc = matches!(encoding, Encoding::Dpp | Encoding::Sdwa) && op.format() != Format::Vopc;
    require(!implies_vcc || masks_are_vcc(inst), "needs its mask in vcc with DPP or SDWA")
}

fn check_overlaps(target: &Target, inst: &Instruction) -> Verdict {
    if inst.op.format() == Format::Smem && inst.op.has(Flags::LOADS | Flags::STORES) {
        let is_fixed = |regs: RegRange| regs.contains(Reg::M0) || regs.overlaps(target.exec());
        require(!inst.args[0].regs().is_some_and(is_fixed), "cannot load or store m0 or exec")?;
    } else if inst.op.format() == Format::Smem {
        require(!inst.writes_exec(), "cannot write exec")?;
    }
    let is_lane_read = matches!(inst.op, Op::v_readlane_b32 | Op::v_readfirstlane_b32);
    require(!(is_lane_read && target.supports(Features::RDNA) && inst.writes(Reg::M0.range(1))), "cannot write m0")?;
    require(!inst.written().any(|regs| regs.first.is_hardware_constant()), "cannot write that register")?;
    if inst.op.format().is_memory() {
        let data = inst.slots().zip(inst.args).filter(|(slot, _)| slot.class == Class::Data);
        require(all_equal(data.map(|(_, arg)| arg.regs().map(|regs| regs.first.bank()))), "mixes VGPR and AGPR data")?;
    }
    // LLVM's assembler lacks these two forms.
    let is_vgpr_only = matches!(inst.op, Op::global_atomic_add_f32_rtn | Op::global_atomic_pk_add_f16_rtn)
        && !target.supports(Features::CDNA2);
    require(!is_vgpr_only || inst.written().all(|regs| regs.first.bank() == Bank::Vgpr), "cannot return in an AGPR")?;
    if let (Format::Mfma, Arg::Regs(result), Arg::Regs(addend)) = (inst.op.format(), inst.args[0], inst.accumulator()) {
        require(result.first.bank() == addend.first.bank(), "needs its result and its accumulator in one file")?;
        // LLVM's assembler does not look at this where the formats are chosen.
        let may_overlap = result.size <= 4 || inst.op.has(Flags::CHOOSES_FORMATS | Flags::WMMA);
        require(may_overlap || result == addend || !result.overlaps(addend), "partly overlaps its accumulator")?;
    }
    Ok(())
}
