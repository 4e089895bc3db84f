//! What the function meant before allocation.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::state::Name;
use crate::analysis::Cfg;
use crate::analysis::registers::{for_each_read, for_each_write, read_by_exit};
use crate::ir::{BlockId, Function, Inst, InstId, Operand, Phi, Value};
use crate::target::{Bank, Op, Reg, RegRange};

/// The registers that hold no SSA value, yet carry data from one instruction of a block to another.
pub const FLAGS: [Reg; 4] = [Reg::SCC, Reg::VCC, Reg::VCC.offset(1), Reg::M0];

#[derive(Clone, Copy)]
pub struct Original {
    pub block: BlockId,
    /// Of all but the registers and values.
    pub fingerprint: u64,
    /// It only defines a value, so it may be dropped if that is not needed.
    pub optional: bool,
    pub constant: bool,
    first_unit: u32,
    first_source: u32,
    first_flag: u32,
}

/// One unit of one operand.
#[derive(Clone, Copy)]
pub struct Unit {
    pub value: Value,
    /// The register that it is fixed to, or that it names directly.
    pub fixed: Option<Reg>,
}

pub struct Reference {
    originals: Vec<Option<Original>>,
    units: Vec<Unit>,
    /// For each read of one of [`FLAGS`], in order, the name that it must find.
    flag_reads: Vec<Name>,
    exit_flags: Vec<Name>,
    names: Vec<Name>,
    /// By value, the block that defines it.
    pub(super) homes: Vec<BlockId>,
    pub(super) phis: Vec<Vec<Phi>>,
    pub(super) required: usize,
    pub(super) changes_mode: bool,
}

impl Reference {
    pub fn capture(function: &Function) -> Self {
        let mut this = Self {
            originals: vec![None; function.inst_id_count()],
            units: Vec::with_capacity(4 * function.inst_id_count()),
            flag_reads: Vec::new(),
            exit_flags: vec![Name::Any; function.blocks.len()],
            names: (0..function.value_count()).map(|index| Name::Value(Value::new(index))).collect(),
            homes: vec![function.entry(); function.value_count()],
            phis: function.blocks.iter().map(|block| block.phis.clone()).collect(),
            required: 0,
            changes_mode: false,
        };
        this.names[Value::UNDEF.index()] = Name::Any;
        this.phis.iter_mut().flatten().for_each(Phi::sort_inputs);
        let mut has_copies = false;
        for &id in &function.layout {
            let block = &function[id];
            block.phis.iter().flat_map(|phi| &phi.def).for_each(|value| this.homes[value.index()] = id);
            let mut flags = [Name::Any; FLAGS.len()];
            for inst in &block.insts {
                this.note(inst, id, &mut flags);
                has_copies |= inst.op == Op::copy;
                inst.defined().for_each(|value| this.homes[value.index()] = id);
            }
            if let Some(flag) = read_by_exit(&block.exit).into_iter().flat_map(flags_in).next() {
                this.exit_flags[id.index()] = flags[flag];
            }
        }
        // A copy's result is its source under another name. Each file's order visits sources first.
        if has_copies {
            for cfg in [Cfg::linear(function), Cfg::logical(function)] {
                let copies =
                    cfg.order().iter().flat_map(|&block| &function[block].insts).filter(|inst| inst.op == Op::copy);
                for (def, source) in copies.flat_map(|copy| copy.defs().iter().zip(copy.uses())) {
                    def.values
                        .iter()
                        .zip(&source.values)
                        .for_each(|(to, from)| this.names[to.index()] = this.names[from.index()]);
                }
            }
        }
        this
    }

    fn note(&mut self, inst: &Inst, block: BlockId, flags: &mut [Name; FLAGS.len()]) {
        if matches!(inst.op, Op::copy | Op::debug_value) {
            return;
        }
        let constant = inst.constant().filter(|_| !inst.has_effect());
        let optional = constant.is_some() || inst.is_repeatable();
        self.required += usize::from(!optional);
        self.changes_mode |= inst.may_change_mode();
        let first_unit = self.units.len() as u32;
        inst.defs().iter().for_each(|result| self.note_units(result));
        let first_source = self.units.len() as u32;
        inst.uses().iter().for_each(|source| self.note_units(source));
        self.originals[inst.id.index()] = Some(Original {
            block,
            fingerprint: fingerprint(inst),
            optional,
            constant: constant.is_some(),
            first_unit,
            first_source,
            first_flag: self.flag_reads.len() as u32,
        });
        if let Some(bits) = constant {
            for (unit, value) in inst.defined().enumerate() {
                self.names[value.index()] = Name::Constant((bits >> (32 * unit)) as i32);
            }
        }
        for_each_read(inst, |regs| flags_in(regs).for_each(|flag| self.flag_reads.push(flags[flag])));
        for_each_write(inst, |regs| flags_in(regs).for_each(|flag| flags[flag] = Name::Written(inst.id)));
    }

    #[inline]
    fn note_units(&mut self, operand: &Operand) {
        for unit in 0..operand.size() {
            let value = operand.values.get(unit).copied().unwrap_or(Value::UNDEF);
            self.units.push(Unit { value, fixed: operand.reg.map(|reg| reg.offset(unit)) });
        }
    }

    pub(super) fn original(&self, id: InstId) -> Option<&Original> {
        self.originals.get(id.index())?.as_ref()
    }

    /// Starts with the original's units, operand by operand.
    pub(super) fn units(&self, original: &Original) -> &[Unit] {
        &self.units[original.first_unit as usize..]
    }

    /// Likewise, from its sources on.
    pub(super) fn sources(&self, original: &Original) -> &[Unit] {
        &self.units[original.first_source as usize..]
    }

    /// Starts with what the original's reads of flags must find.
    pub(super) fn flag_reads(&self, original: &Original) -> &[Name] {
        &self.flag_reads[original.first_flag as usize..]
    }

    pub(super) fn exit_flag(&self, block: BlockId) -> Name {
        self.exit_flags[block.index()]
    }

    pub(super) fn name(&self, value: Value) -> Name {
        self.names.get(value.index()).copied().unwrap_or(Name::Unknown)
    }
}

/// The positions in [`FLAGS`] of these registers.
pub fn flags_in(regs: RegRange) -> std::ops::Range<usize> {
    let first =
        if regs.first.bank() == Bank::Special { FLAGS.iter().position(|&flag| flag == regs.first) } else { None };
    first.map_or(0..0, |first| first..first + usize::from(regs.size))
}

pub fn fingerprint(inst: &Inst) -> u64 {
    let mut hasher = FxHasher::default();
    (inst.op, inst.def_count).hash(&mut hasher);
    if !inst.modifiers.is_empty() {
        inst.modifiers.hash(&mut hasher);
    }
    for operand in &inst.operands {
        let shape =
            [operand.size() as u8, operand.modifiers.bits(), operand.tied.unwrap_or(!0), operand.early_clobber.into()];
        (operand.kind, u32::from_le_bytes(shape)).hash(&mut hasher);
    }
    hasher.finish()
}
