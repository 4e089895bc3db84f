//! Which of the input's values each register holds. This is what the compiler alone knows of final code.
//!
//! Names are carried forwards through the allocated function: a result or a phi names its register, and a move that
//! allocation made passes its source's name on. One predecessor is enough for a block, since the checker has proved
//! that all agree on every register that is still needed.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::NodeId;
use super::values::Values;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Cause, File, Function, Inst, Operand, Place};
use crate::target::{Op, Reg};

/// A register, and the value in it.
#[derive(Clone, Copy)]
pub struct Holding {
    pub reg: Reg,
    pub node: Option<NodeId>,
}

/// What every register holds at one point.
pub struct Holders(Vec<Option<NodeId>>);

impl Holders {
    pub fn new() -> Self {
        Self(vec![None; Reg::COUNT])
    }

    pub fn get(&self, reg: Reg) -> Option<NodeId> {
        self.0[usize::from(reg.0)]
    }

    pub fn set(&mut self, holdings: impl IntoIterator<Item = Holding>) {
        for Holding { reg, node } in holdings {
            self.0[usize::from(reg.0)] = node;
        }
    }

    /// Forgets all of one file, and then takes these.
    pub fn reset(&mut self, file: File, holdings: &[Holding]) {
        self.set(Reg::all().filter(|&reg| File::of(reg) == file).map(|reg| Holding { reg, node: None }));
        self.set(holdings.iter().copied());
    }

    fn of_file(&self, file: File) -> Box<[Holding]> {
        let all = Reg::all().map(|reg| Holding { reg, node: self.get(reg) });
        all.filter(|holding| holding.node.is_some() && File::of(holding.reg) == file).collect()
    }

    /// Goes past an instruction.
    pub fn step(&mut self, inst: &Inst, values: &Values) {
        self.set(inst.real_uses().iter().flat_map(|source| named(source, values)));
        let results = || inst.defs().iter().filter_map(Operand::regs).flat_map(|regs| regs.iter());
        let sources = inst.real_uses().iter().filter_map(Operand::regs).flat_map(|regs| regs.iter());
        let mut passed: SmallVec<[Option<NodeId>; 4]> = match inst.cause {
            _ if inst.op == Op::v_swap_b32 => results().map(|reg| self.get(reg)).collect(),
            // A VGPR whose lanes hold scalars stands for none of them.
            _ if inst.op == Op::v_writelane_b32 => SmallVec::new(),
            Cause::Spill(value, _) | Cause::Reload(value, _) => results().map(|_| values.node(value)).collect(),
            Cause::PhiCopy | Cause::OperandCopy | Cause::ClassCopy | Cause::SplitCopy => {
                sources.map(|reg| self.get(reg)).collect()
            }
            _ => SmallVec::new(),
        };
        if inst.op == Op::v_swap_b32 {
            passed.reverse();
        }
        self.set(results().enumerate().map(|(unit, reg)| Holding { reg, node: passed.get(unit).copied().flatten() }));
        self.set(inst.defs().iter().flat_map(|def| named(def, values)));
    }
}

/// The registers of an operand for which it names a value.
pub fn named<'a>(operand: &'a Operand, values: &'a Values) -> impl Iterator<Item = Holding> + 'a {
    let regs = operand.regs().into_iter().flat_map(|regs| regs.iter());
    let all = regs.zip(&operand.values).map(|(reg, &value)| Holding { reg, node: values.node(value) });
    all.filter(|holding| holding.node.is_some())
}

/// What the registers of one file hold at the top of each block of its CFG, after the phis.
pub fn at_block_starts(allocated: &Function, file: File, values: &Values) -> SecondaryMap<BlockId, Box<[Holding]>> {
    let cfg = Cfg::of(allocated, file);
    let mut starts = SecondaryMap::<BlockId, Box<[Holding]>>::new();
    let mut ends = starts.clone();
    let mut holders = Holders::new();
    for &block in cfg.order() {
        holders.reset(file, cfg.preds(block).first().map_or(&[], |&pred| &ends[pred]));
        for (&value, place) in allocated[block].phis.iter().flat_map(|phi| phi.def.iter().zip(&phi.places)) {
            if let Some(Place::Reg(reg)) = *place {
                holders.set([Holding { reg, node: values.node(value) }]);
            }
        }
        // The function's label stands for its `entry`, which makes no line.
        if let Some(entry) = allocated[block].insts.first().filter(|inst| inst.op == Op::entry) {
            holders.step(entry, values);
        }
        starts[block] = holders.of_file(file);
        for inst in &allocated[block].insts {
            holders.step(inst, values);
        }
        ends[block] = holders.of_file(file);
    }
    starts
}
