//! What the function meant before allocation.
//!
//! This is kept in place of a copy of the function, and is much smaller: the value of each unit of each operand, the
//! writer that each read of a flag sees, and a hash of everything else about each instruction. The instructions of the
//! input are called *originals*. Allocation and scheduling keep their ids, by which they are found again.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHasher;

use super::state::Name;
use crate::analysis::Cfg;
use crate::analysis::registers::{for_each_read, for_each_write, read_by_exit};
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, Cause, Function, Inst, InstId, Operand, Phi, Value};
use crate::target::{Bank, Op, Reg, RegRange, Target};

/// The registers that hold no SSA value, yet carry data from one instruction of a block to another.
pub const FLAGS: [Reg; 4] = [Reg::SCC, Reg::VCC, Reg::VCC.offset(1), Reg::M0];

/// What allocation may do with an original.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freedom {
    /// It must stand in its block, once.
    Required,
    /// It may be dropped, since any move of the same bits will do in its place.
    Constant,
    /// It may be dropped, and repeated elsewhere.
    Repeatable,
}

#[derive(Clone, Copy)]
pub struct Original {
    pub id: InstId,
    pub block: BlockId,
    pub fingerprint: u64,
    pub freedom: Freedom,
    /// Where its entries start in [`Reference::units`] and [`Reference::flag_reads`].
    first_result_unit: u32,
    first_source_unit: u32,
    first_flag_read: u32,
}

/// One unit of one operand of an original.
#[derive(Clone, Copy)]
pub struct Unit {
    /// `UNDEF` if the operand names a register directly.
    pub value: Value,
    /// The register that it is fixed to, or that it names directly.
    pub reg: Option<Reg>,
}

/// Hands out an original's units, for each operand in turn.
pub struct Units<'a>(&'a [Unit]);

impl<'a> Units<'a> {
    /// The operand must be as wide as the original's was, which the fingerprint sees to.
    #[inline]
    pub fn next_for(&mut self, operand: &Operand) -> &'a [Unit] {
        let (own, rest) = self.0.split_at(operand.size());
        self.0 = rest;
        own
    }
}

pub struct Reference {
    target: &'static Target,
    originals: SecondaryMap<InstId, Option<Original>>,
    /// Those of all originals, end to end.
    units: Vec<Unit>,
    /// Likewise, the name that each read of one of [`FLAGS`] must find.
    flag_reads: Vec<Name>,
    /// The name that each block's branch must find in the flag that it tests.
    branch_flags: SecondaryMap<BlockId, Name>,
    /// A constant goes by its bits, and the result of a copy by the name of its source.
    names: PrimaryMap<Value, Name>,
    pub(super) defining_block: SecondaryMap<Value, BlockId>,
    pub(super) phis: SecondaryMap<BlockId, Vec<Phi>>,
    /// How many originals are [`Freedom::Required`].
    pub(super) required_count: usize,
    /// Whether any original may change how floats round.
    pub(super) changes_mode: bool,
}

/// The name in each of [`FLAGS`], on the way down a block.
type FlagNames = [Name; FLAGS.len()];

impl Reference {
    pub fn capture(function: &Function) -> Self {
        // Nearly every instruction has three or four units.
        let expected_units = 4 * function.inst_id_count();
        let mut reference = Self {
            target: function.target,
            originals: side_table(function.inst_id_count(), None),
            units: Vec::with_capacity(expected_units),
            flag_reads: Vec::new(),
            branch_flags: side_table(function.blocks.len(), Name::Any),
            names: (0..function.value_count()).map(|index| Name::Value(Value::new(index))).collect(),
            defining_block: side_table(function.value_count(), function.entry()),
            phis: side_table(function.blocks.len(), Vec::new()),
            required_count: 0,
            changes_mode: false,
        };
        reference.names[Value::UNDEF] = Name::Any;
        for &block in &function.layout {
            reference.add_block(function, block);
        }
        if function.insts().any(|inst| inst.op == Op::copy) {
            reference.resolve_copies(function);
        }
        reference
    }

    fn add_block(&mut self, function: &Function, id: BlockId) {
        let block = &function[id];
        self.phis[id] = block.phis.clone();
        for phi in &mut self.phis[id] {
            phi.sort_inputs();
            for &result in &phi.def {
                self.defining_block[result] = id;
            }
        }

        let mut flags: FlagNames = [Name::Any; FLAGS.len()];
        for inst in &block.insts {
            for result in inst.defs() {
                for &value in &result.values {
                    self.defining_block[value] = id;
                }
            }
            // Allocation may do as it likes with these two.
            if !matches!(inst.op, Op::copy | Op::debug_value) {
                self.add_original(inst, id, &mut flags);
            }
        }
        if let Some(tested) = read_by_exit(self.target, &block.exit)
            && let Some(flag) = flags_in(tested).next()
        {
            self.branch_flags[id] = flags[flag];
        }
    }

    fn add_original(&mut self, inst: &Inst, block: BlockId, flags: &mut FlagNames) {
        let mut freedom = if inst.is_repeatable() { Freedom::Repeatable } else { Freedom::Required };
        if let Some(bits) = inst.constant()
            && !inst.has_effect()
        {
            freedom = Freedom::Constant;
            for (unit, value) in inst.defined().enumerate() {
                self.names[value] = Name::constant_unit(bits, unit);
            }
        }
        self.required_count += usize::from(freedom == Freedom::Required);
        self.changes_mode |= inst.may_change_mode();

        self.originals[inst.id] = Some(Original {
            id: inst.id,
            block,
            fingerprint: fingerprint(inst),
            freedom,
            first_result_unit: self.add_units(inst.defs()),
            first_source_unit: self.add_units(inst.uses()),
            first_flag_read: self.flag_reads.len() as u32,
        });
        for_each_read(self.target, inst, |regs| {
            for flag in flags_in(regs) {
                self.flag_reads.push(flags[flag]);
            }
        });
        for_each_write(self.target, inst, |regs| flags[flags_in(regs)].fill(Name::Written(inst.id)));
    }

    /// Returns where they start.
    #[inline]
    fn add_units(&mut self, operands: &[Operand]) -> u32 {
        let start = self.units.len() as u32;
        for operand in operands {
            for unit in 0..operand.size() {
                let value = operand.values.get(unit).copied().unwrap_or(Value::UNDEF);
                self.units.push(Unit { value, reg: operand.reg.map(|first| first.offset(unit)) });
            }
        }
        start
    }

    /// Gives each copy's result the name of its source. A source is defined before its copies in the order of its own
    /// file's CFG, so a pass in each order settles every chain.
    fn resolve_copies(&mut self, function: &Function) {
        for cfg in [Cfg::linear(function), Cfg::logical(function)] {
            let insts = cfg.order().iter().flat_map(|&block| &function[block].insts);
            for copy in insts.filter(|inst| inst.op == Op::copy) {
                for (result, source) in copy.defs().iter().zip(copy.uses()) {
                    for (&to, &from) in result.values.iter().zip(&source.values) {
                        self.names[to] = self.names[from];
                    }
                }
            }
        }
    }

    pub(super) fn original(&self, id: InstId) -> Option<&Original> {
        self.originals[id].as_ref()
    }

    /// The id of the original that an allocated instruction is, or says that it repeats. `None` for a move or other
    /// code that allocation inserted, which includes a constant that is made again.
    pub(super) fn claimed_original(&self, inst: &Inst) -> Option<InstId> {
        // Two repeats of one constant may have become one move.
        let is_packed_move_for =
            |id| inst.op == Op::v_pk_mov_b32 && self.original(id).is_some_and(|it| it.fingerprint != fingerprint(inst));
        match inst.cause {
            Cause::Remat(original) if inst.constant().is_none() && !is_packed_move_for(original) => Some(original),
            _ => self.original(inst.id).map(|original| original.id),
        }
    }

    /// From the first result on, through the sources.
    pub(super) fn units(&self, original: &Original) -> Units<'_> {
        Units(&self.units[original.first_result_unit as usize..])
    }

    pub(super) fn source_units(&self, original: &Original) -> Units<'_> {
        Units(&self.units[original.first_source_unit as usize..])
    }

    /// The names that the original's reads of flags must find, in the order of [`for_each_read`]. Those of later
    /// originals follow.
    pub(super) fn flag_reads(&self, original: &Original) -> impl Iterator<Item = Name> {
        self.flag_reads[original.first_flag_read as usize..].iter().copied()
    }

    pub(super) fn branch_flag(&self, block: BlockId) -> Name {
        self.branch_flags[block]
    }

    /// `Unknown` for a value that allocation made.
    pub(super) fn name(&self, value: Value) -> Name {
        self.names.get(value).copied().unwrap_or(Name::Unknown)
    }
}

/// The positions in [`FLAGS`] of these registers. It is empty if they are not flags.
#[inline]
pub fn flags_in(regs: RegRange) -> Range<usize> {
    if regs.first.bank() == Bank::Special
        && let Some(first) = FLAGS.iter().position(|&flag| flag == regs.first)
    {
        return first..first + usize::from(regs.size);
    }
    0..0
}

/// A hash of all about an instruction that allocation must leave alone: everything but its registers and values.
pub fn fingerprint(inst: &Inst) -> u64 {
    let mut hasher = FxHasher::default();
    (inst.op, inst.def_count).hash(&mut hasher);
    // Most instructions have none, and they are many fields.
    if !inst.modifiers.is_empty() {
        inst.modifiers.hash(&mut hasher);
    }
    for operand in &inst.operands {
        let tied = operand.tied.unwrap_or(u8::MAX);
        let shape = [operand.size() as u8, operand.modifiers.bits(), tied, operand.early_clobber.into()];
        (operand.kind, u32::from_le_bytes(shape)).hash(&mut hasher);
    }
    hasher.finish()
}
