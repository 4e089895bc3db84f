//! One instruction.

use super::{InstId, Operand, OperandKind, Value};
use crate::diagnostic::Span;
use crate::target::hazard::Rule;
use crate::target::{Class, Flags, Format, Modifiers, Op, Reg, Wave};

/// Why a value left its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpillReason {
    /// More values were live than the budget holds.
    Pressure,
    /// The live values fitted, but left too little room for the gaps between the tuples of a matrix loop.
    Crowding,
    /// It was live across a call.
    Call,
    /// `color` found no colour for it.
    NoColor,
    /// `fast` keeps nothing in registers between blocks.
    BlockEnd,
}

/// Why an instruction is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It does the work of the input.
    Source,
    /// It maintains exec or a lane mask.
    Mask,
    /// A move for a phi, or for paths that disagree on where a value is.
    PhiCopy,
    /// A move that gathers a tuple, or meets a tied or fixed operand.
    OperandCopy,
    /// A move between a VGPR and an AGPR, for an instruction that cannot use the value where it is kept.
    ClassCopy,
    /// A move that takes a live value out of the way.
    SplitCopy,
    /// A store of this value (the first, if there are several) to a lane, an AGPR or scratch.
    Spill(Value, SpillReason),
    Reload(Value, SpillReason),
    /// A repeat of this instruction, in place of a reload.
    Remat(InstId),
    /// It sets up the stack frame, or saves or restores a caller's register.
    Frame,
    /// A wait for this instruction.
    Wait(InstId),
    /// A nop, or the cure of an erratum, owed to this instruction under this rule.
    Hazard(InstId, Rule),
    /// It only helps the hardware to share itself among waves.
    Hint,
}

impl Cause {
    pub fn is_from_allocation(self) -> bool {
        !matches!(self, Cause::Source | Cause::Mask | Cause::Wait(_) | Cause::Hazard(..) | Cause::Hint)
    }
}

/// The lanes that an instruction runs in. A vector value that is made in more than the active ones has them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExecMode {
    #[default]
    Active,
    /// Every group of four that has an active lane.
    WholeQuads,
    WholeWave,
}

/// Which loads into LDS an access must wait for. Such a load is in one set or in none, and any other access names the
/// sets that it cannot overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LdsSets(pub u8);

impl LdsSets {
    pub const COUNT: u8 = 6;
    /// Of a load that the program waits for itself.
    pub const ASYNC: Self = Self(1 << 7);

    pub fn has(self, set: u8) -> bool {
        self.0 >> set & 1 != 0
    }

    pub fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Operands stand as in the opcode table, results first. A DPP instruction whose opcode has no tied source gets one
/// more at the end: the old value, tied to the result. One that reads m0 has the content of m0 there instead, or two terms
/// that add up to it, until the pass `m0` moves it.
///
/// Pseudo-instructions:
/// - `entry` comes first in the function and defines the inputs, each fixed to its register.
/// - `call` defines results, and uses the target (an SGPR pair) and then the arguments, all but the target fixed.
/// - `ret` comes last in a function that is not a kernel, and uses the return address and then the results, all fixed.
/// - `debug_value` uses a variable and then values or a constant; the values do not become live by it.
#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub id: InstId,
    pub operands: Vec<Operand>,
    pub def_count: u8,
    pub modifiers: Modifiers,
    /// A volatile or atomic access: it keeps its place among all memory accesses.
    pub ordered: bool,
    /// A load from memory that nothing writes while the kernel runs.
    pub invariant: bool,
    /// Always `Active` from allocation on.
    pub exec_mode: ExecMode,
    pub lds_sets: LdsSets,
    pub cause: Cause,
    pub span: Span,
}

impl Inst {
    /// Applies the ties and early clobbers that the opcode table demands.
    pub fn new(
        id: InstId,
        op: Op,
        defs: impl IntoIterator<Item = Operand>,
        uses: impl IntoIterator<Item = Operand>,
    ) -> Self {
        let (defs, uses) = (defs.into_iter(), uses.into_iter());
        let mut operands = Vec::with_capacity(defs.size_hint().0 + uses.size_hint().0);
        operands.extend(defs);
        let def_count = operands.len() as u8;
        operands.extend(uses);
        let mut inst = Self {
            op,
            id,
            operands,
            def_count,
            modifiers: Modifiers::default(),
            ordered: false,
            invariant: false,
            exec_mode: ExecMode::Active,
            lds_sets: LdsSets::default(),
            cause: Cause::Source,
            span: Span::default(),
        };
        inst.apply_table_constraints();
        inst
    }

    fn apply_table_constraints(&mut self) {
        let info = self.op.info();
        if info.flags.contains(Flags::EARLY_CLOBBER) {
            for def in self.defs_mut() {
                def.early_clobber = true;
            }
        }
        let tied = self.uses_mut().iter_mut().zip(info.uses).filter(|(_, slot)| slot.tied);
        for ((operand, _), result) in tied.zip(0..) {
            operand.tied = Some(result);
        }
    }

    /// Whether the opcode's DPP form ends in one more source. An accumulator serves as the old value, and the mask of
    /// a comparison has none.
    pub fn dpp_adds_old_value(op: Op) -> bool {
        let info = op.info();
        info.defs.first().is_some_and(|result| result.class != Class::Mask) && !info.uses.iter().any(|slot| slot.tied)
    }

    pub fn because(self, cause: Cause, span: Span) -> Self {
        Self { cause, span, ..self }
    }

    pub fn defs(&self) -> &[Operand] {
        &self.operands[..self.def_count.into()]
    }

    pub fn uses(&self) -> &[Operand] {
        &self.operands[self.def_count.into()..]
    }

    pub fn defs_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..self.def_count.into()]
    }

    pub fn uses_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[self.def_count.into()..]
    }

    /// The sources that need their values to be live: all of them, except on a `debug_value`.
    pub fn real_uses(&self) -> &[Operand] {
        if self.op == Op::debug_value { &[] } else { self.uses() }
    }

    /// The terms of the sum that is yet to be moved to m0: none, one or two.
    pub fn m0_terms(&self) -> &[Operand] {
        let terms = self.uses().get(self.op.info().uses.len()..).filter(|_| self.op.may_read_m0());
        terms.unwrap_or_default()
    }

    #[inline]
    pub fn has_m0_source(&self) -> bool {
        self.op.may_read_m0() && !self.m0_terms().is_empty()
    }

    /// The source that shares its registers with this result.
    pub fn tied_source(&self, def: usize) -> Option<&Operand> {
        self.uses().iter().find(|source| source.tied == Some(def as u8))
    }

    /// Whether a source's registers are overwritten before the other sources are read.
    pub fn is_clobbered_early(&self, source: &Operand) -> bool {
        source.tied.is_some_and(|def| self.operands[usize::from(def)].early_clobber)
    }

    /// Whether some value of this source stands in another place among the sources too.
    pub fn is_repeated(&self, source: &Operand) -> bool {
        self.used().filter(|value| source.values.contains(value)).count() > source.values.len()
    }

    /// The register that an operand is fixed to, itself or through the result that it is tied to.
    pub fn fixed_reg(&self, operand: &Operand) -> Option<Reg> {
        operand.reg.or_else(|| self.operands[usize::from(operand.tied?)].reg)
    }

    pub fn defined(&self) -> impl Iterator<Item = Value> + '_ {
        self.defs().iter().flat_map(Operand::defined_values)
    }

    /// The values of [`Self::real_uses`], with repeats.
    pub fn used(&self) -> impl Iterator<Item = Value> + '_ {
        self.real_uses().iter().flat_map(Operand::defined_values)
    }

    /// Whether it runs in each active lane, and so depends on exec.
    pub fn is_vector(&self) -> bool {
        use Format::{Pseudo, Smem, Sop1, Sop2, Sopc, Sopk, Sopp};
        !matches!(self.op.info().format, Pseudo | Sop1 | Sop2 | Sopc | Sopk | Sopp | Smem)
    }

    /// Whether it is an access of private memory alone. The one buffer resource that is not a value is that for scratch.
    pub fn accesses_scratch(&self) -> bool {
        match self.op.format() {
            Format::Buffer => self.uses().iter().any(|source| source.kind == OperandKind::Physical { size: 4 }),
            format => format == Format::Scratch,
        }
    }

    /// What a load fills, or a store stores.
    pub fn accessed_data(&self) -> Option<&Operand> {
        let slots = self.op.info().defs.iter().chain(self.op.info().uses);
        self.operands.iter().zip(slots).find(|(_, slot)| slot.class == Class::Data).map(|(data, _)| data)
    }

    pub fn writes_exec(&self) -> bool {
        self.op.has(Flags::WRITES_EXEC)
            || self
                .defs()
                .iter()
                .any(|def| def.reg.is_some_and(|reg| Reg::EXEC.range(Wave::MAX_MASK_SIZE).contains(reg)))
    }

    /// Float arithmetic must not cross such an instruction.
    pub fn may_change_mode(&self) -> bool {
        matches!(self.op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32)
    }

    /// The move of a symbol's address does, since it is emitted as additions, and so does a sum for m0.
    pub fn writes_scc(&self) -> bool {
        self.op.has(Flags::WRITES_SCC)
            || (self.has_m0_source() && self.m0_terms().len() > 1)
            || (self.op == Op::s_mov_b64
                && self.uses().iter().any(|source| matches!(source.kind, OperandKind::Symbol(..))))
    }

    /// The bits that a plain move of a constant writes.
    pub fn constant(&self) -> Option<i64> {
        let is_move =
            matches!(self.op, Op::s_mov_b32 | Op::s_mov_b64 | Op::v_mov_b32 | Op::v_mov_b64 | Op::v_accvgpr_write_b32);
        match self.uses() {
            [source] if is_move && source.modifiers.is_empty() && self.modifiers.is_empty() => source.as_imm(),
            _ => None,
        }
    }

    /// Whether it can run again elsewhere: a vector operation with one result, which depends on its sources alone.
    pub fn is_repeatable(&self) -> bool {
        let is_plain = |operand: &Operand| {
            matches!(operand.kind, OperandKind::Values | OperandKind::Imm(_)) && operand.tied.is_none()
        };
        let has_hidden_operand =
            self.op.has(Flags::READS_VCC | Flags::WRITES_EXEC | Flags::CROSS_LANE | Flags::KEEPS_HALF);
        let is_dear = self.op.has(Flags::TRANSCENDENTAL | Flags::DOT);
        self.op.format().is_valu()
            && !(has_hidden_operand || is_dear || self.op.has(Flags::SIDE_EFFECT | Flags::EARLY_CLOBBER))
            && self.modifiers.dpp.is_none()
            && self.def_count == 1
            && self.defs()[0].size() == 1
            && !matches!(self.op.info().defs[0].class, Class::Mask | Class::Sgpr)
            && self.operands.iter().all(is_plain)
    }

    /// Whether it must stay even if no value that it defines is used.
    pub fn has_effect(&self) -> bool {
        self.ordered
            || self.exec_mode != ExecMode::Active
            || self.op.has(Flags::STORES | Flags::TO_LDS | Flags::SIDE_EFFECT | Flags::WRITES_EXEC)
            || self.defs().iter().any(|def| !matches!(def.kind, OperandKind::Values | OperandKind::Off))
    }
}
