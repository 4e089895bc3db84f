//! An instruction on physical registers: what the emitter prints, the simulator runs and the hazard rules judge.

use super::{Cache, Flags, Format, Modifiers, Op, Reg, RegRange, Slot, SourceModifiers, Wave};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arg {
    Regs(RegRange),
    /// A constant's bits. Those of up to 32 bits are sign-extended from 32 bits.
    Imm(i64),
    /// An address operand that is left out; or `null`, which reads as 0 and drops what is written to it.
    #[default]
    Off,
    /// A label, or a literal whose value the assembler or the linker works out.
    Symbol,
}

impl Arg {
    pub fn regs(self) -> Option<RegRange> {
        if let Arg::Regs(regs) = self { Some(regs) } else { None }
    }

    pub fn imm(self) -> Option<i64> {
        if let Arg::Imm(bits) = self { Some(bits) } else { None }
    }

    pub fn is_vector(self) -> bool {
        self.regs().is_some_and(|regs| regs.first.is_vector())
    }
}

/// The operands stand as in the opcode table: results first, tied sources included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    pub args: [Arg; Self::MAX_ARGS],
    /// Indexed as `args` is.
    pub source_modifiers: [SourceModifiers; Self::MAX_ARGS],
    pub modifiers: Modifiers,
}

impl Instruction {
    pub const MAX_ARGS: usize = 6;

    /// Operands beyond those of the opcode table, such as the old value of a DPP instruction, are dropped.
    pub fn new(op: Op, operands: impl IntoIterator<Item = (Arg, SourceModifiers)>, modifiers: Modifiers) -> Self {
        let mut new = Self { op, args: Default::default(), source_modifiers: Default::default(), modifiers };
        let info = op.info();
        for (at, operand) in operands.into_iter().take(info.defs.len() + info.uses.len()).enumerate() {
            (new.args[at], new.source_modifiers[at]) = operand;
        }
        new
    }

    /// For an opcode whose one operand is a constant.
    pub fn with_operand(op: Op, operand: i64) -> Self {
        Self::new(op, [(Arg::Imm(operand), SourceModifiers::empty())], Modifiers::default())
    }

    pub fn defs(&self) -> &[Arg] {
        &self.args[..self.op.info().defs.len()]
    }

    pub fn uses(&self) -> &[Arg] {
        let info = self.op.info();
        &self.args[info.defs.len()..][..info.uses.len()]
    }

    /// The modifiers of [`Self::uses`].
    pub fn use_modifiers(&self) -> &[SourceModifiers] {
        &self.source_modifiers[self.op.info().defs.len()..]
    }

    /// Each operand's slot, indexed as `args` is.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        let info = self.op.info();
        info.defs.iter().chain(info.uses).copied()
    }

    /// The registers that it names as results.
    pub fn written(&self) -> impl Iterator<Item = RegRange> + '_ {
        self.defs().iter().filter_map(|arg| arg.regs())
    }

    /// The registers that it names as sources, and a result that keeps some of its old content.
    pub fn read(&self) -> impl Iterator<Item = RegRange> + '_ {
        let merges = self.modifiers.dpp.is_some() || self.modifiers.sdwa.is_some_and(|sdwa| sdwa.preserves());
        let (mut merged, mut mask) = (0..usize::from(merges).min(self.defs().len()), None);
        if matches!(self.op, Op::v_swap_b32 | Op::v_swap_b16 | Op::v_swaprel_b32) {
            merged = 0..2;
        } else if let Some(ops) = self.modifiers.pair {
            let [x_adds, y_adds] = ops.map(|op| op.info().uses.iter().any(|slot| slot.tied));
            merged = usize::from(!x_adds)..1 + usize::from(y_adds);
            mask = ops.contains(&Op::v_cndmask_b32).then_some(Reg::VCC.range(1));
        }
        self.args[merged].iter().chain(self.uses()).filter_map(|arg| arg.regs()).chain(mask)
    }

    /// The same instruction as text and bytes have it: an atomic's cache bit says whether it returns, and a scalar
    /// access has one constant offset.
    pub fn as_assembled(&self) -> Self {
        let mut inst = *self;
        if self.op.format() == Format::Smem
            && let Some(Arg::Imm(offset)) = inst.args.get_mut(self.scalar_offset_index())
        {
            *offset += i64::from(std::mem::take(&mut inst.modifiers.offset));
        }
        if self.op.is_atomic() {
            inst.modifiers.cache.set(Cache::SC0, self.op.returns_by_cache_bit());
        }
        inst
    }

    /// Where in `args` a scalar or a buffer access has its scalar offset, which assembly names last.
    pub fn scalar_offset_index(&self) -> usize {
        (self.op.info().defs.len() + self.op.written_sources()).saturating_sub(1)
    }

    /// What an MFMA or a dot product adds to.
    pub fn accumulator(&self) -> Arg {
        self.uses().get(self.accumulator_source()).copied().unwrap_or_default()
    }

    /// Its place in [`Self::uses`]. Only scales come after it.
    pub fn accumulator_source(&self) -> usize {
        if self.op.has(Flags::SCALED) { 2 } else { self.uses().len().saturating_sub(1) }
    }

    pub fn writes(&self, regs: RegRange) -> bool {
        self.written().any(|written| written.overlaps(regs))
    }

    pub fn writes_exec(&self) -> bool {
        self.op.has(Flags::WRITES_EXEC) || self.writes(Reg::EXEC.range(Wave::MAX_MASK_SIZE))
    }

    /// For each source, whether the high result takes its high half (or, in the mix family, whether it is an f16).
    pub fn op_sel_hi(&self) -> u8 {
        self.modifiers.op_sel_hi.unwrap_or_else(|| self.default_op_sel_hi())
    }

    fn default_op_sel_hi(&self) -> u8 {
        if self.op.has(Flags::MIXED | Flags::SCALED) { 0 } else { 7 }
    }

    /// Leaves `op_sel_hi` out if it says what is so anyway, and otherwise keeps just the sources' bits.
    pub fn drop_default_selects(&mut self) {
        let Some(bits) = self.modifiers.op_sel_hi else { return };
        let sources = (1 << self.op.written_sources()) - 1;
        self.modifiers.op_sel_hi = Some(bits & sources).filter(|&bits| bits != self.default_op_sel_hi() & sources);
    }
}
