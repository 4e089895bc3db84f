//! What final machine code says of itself: its loops, values, spills and waits, and what is wrong with it.
//!
//! It reads `mc` and knows nothing of the compiler, so it holds for llc's code as for Regatta's. Every figure and
//! picture of final code comes from here, which is why they agree. All is data; `report` puts it into words.
//!
//! `flow` finds the wave's blocks. `lanes` finds the paths that one lane can take through them, active or masked off,
//! and `liveness` is solved along those paths, with `reads` saying what each instruction needs. That much is in every
//! [`Inspection`]. The rest is worked out when it is asked for:
//!
//! - `ranges` cuts what is in use into stretches of one register, and `loops` counts what each loop holds.
//! - `values` joins each read to the writes that reach it, and `roles` says what a value is for.
//! - `spills` finds the values that are put aside and fetched again.
//! - `audit` says what each wait and nop is owed to, and which are missing.
//!
//! `resources` and `calls` need no inspection: they read what a function takes, and whom it calls.

mod audit;
mod calls;
mod flow;
mod lanes;
mod liveness;
mod loop_blocks;
mod loops;
mod masks;
mod partition;
mod ranges;
mod reads;
mod resources;
mod roles;
mod spills;
mod values;

use std::ops::Range;

pub use audit::{Audit, Fault, Finding, Stall};
pub use calls::{Call, calls};
pub use flow::Flow;
pub use loop_blocks::{LoopBlocks, loops_of};
pub use loops::{Loop, Mix, is_vector_move};
pub use ranges::LiveRange;
pub use resources::{KernelResources, Resources, resources};
pub use roles::Role;
pub use spills::{Slot, Spills, Transfer};
pub use values::{Stretch, Value, ValueId, Values};

use self::liveness::Liveness;
use crate::diagnostic::Diagnostic;
use crate::mc::{Module, Statement};
use crate::target::{Bank, Instruction, Reg, RegSet, Target};

/// How many registers are in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    /// Without vcc and the other named ones.
    pub sgprs: u16,
    /// VGPRs and AGPRs together.
    pub vgprs: u16,
}

/// One function of a module. Statements are counted from its label.
///
/// Its methods take the module that was inspected.
pub struct Inspection {
    /// Its place among the module's statements.
    pub statements: Range<usize>,
    pub resources: Resources,
    pub flow: Flow,
    /// By statement: the registers that are live after it, or that it writes.
    pub pressure: Vec<Pressure>,
    /// The most in each file at the entry or at an instruction, which need not be at one place.
    pub peak: Pressure,
    liveness: Liveness,
}

/// The statements of one function.
#[derive(Clone, Copy)]
struct Code<'a> {
    target: &'static Target,
    statements: &'a [Statement],
}

impl<'a> Code<'a> {
    fn new(module: &'a Module, statements: &Range<usize>) -> Self {
        Self { target: module.target, statements: &module.statements[statements.clone()] }
    }

    fn inst(self, index: usize) -> Option<&'a Instruction> {
        self.statements[index].inst().map(|inst| &inst.instruction)
    }

    /// The instruction, or the one of a pair, that writes a register.
    fn writer(self, index: usize, reg: Reg) -> Option<Instruction> {
        let inst = self.inst(index)?;
        Some(inst.parts().map_or(*inst, |[x, y]| if x.writes(reg.range(1)) { x } else { y }))
    }

    /// The instructions among these statements, each with its index.
    fn insts_in(self, indices: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, &'a Instruction)> {
        indices.filter_map(move |index| Some((index, self.inst(index)?)))
    }

    fn insts(self) -> impl DoubleEndedIterator<Item = (usize, &'a Instruction)> {
        self.insts_in(0..self.statements.len())
    }
}

/// Where in [`Instruction::args`] the sources of an instruction start, or those of X (0) or Y (1) in a pair.
fn first_source(inst: &Instruction, part: usize) -> usize {
    inst.defs().len() + 2 * part
}

/// Every function, in the order of the code. It fails if a descriptor cannot be evaluated.
pub fn inspect(module: &Module) -> Result<Vec<Inspection>, Diagnostic> {
    Ok(resources(module)?.into_iter().map(|resources| Inspection::new(module, resources)).collect())
}

impl Inspection {
    pub fn new(module: &Module, resources: Resources) -> Self {
        let statements = resources.statements.clone();
        let code = Code::new(module, &statements);
        let flow = Flow::new(code);
        let liveness = Liveness::new(code, &flow, &resources.inputs);
        let sgprs: RegSet = Reg::all().filter(|reg| reg.bank() == Bank::Sgpr).collect();
        let vgprs: RegSet = Reg::all().filter(|reg| reg.is_vector()).collect();
        let count = |regs: &RegSet| Pressure { sgprs: regs.count_among(&sgprs), vgprs: regs.count_among(&vgprs) };
        let pressure: Vec<Pressure> = liveness.in_use.iter().map(count).collect();
        // A later label has no more than the code that leads to it, or else is between two regions' lanes.
        let peak = code.insts().fold(pressure[0], |peak, (index, _)| peak.max_each(pressure[index]));
        Self { statements, resources, flow, pressure, peak, liveness }
    }

    /// By first statement.
    pub fn live_ranges(&self, module: &Module) -> Vec<LiveRange> {
        ranges::find(self.code(module), &self.liveness)
    }

    /// In the order of their headers.
    pub fn loops(&self, module: &Module) -> Vec<Loop> {
        loops::find(self.code(module), self)
    }

    pub fn values(&self, module: &Module) -> Values {
        Values::new(self.code(module), &self.liveness)
    }

    pub fn spills(&self, module: &Module, values: &Values) -> Spills {
        Spills::new(self.code(module), self, values)
    }

    /// `allows_xnack` is the module's answer, which takes a search of it.
    pub fn audit(&self, module: &Module, allows_xnack: bool) -> Audit {
        Audit::new(self.code(module), self, allows_xnack)
    }

    /// Where one file has its peak: of the statements that reach it, the first that is deepest in loops.
    pub fn peak_statement(&self, module: &Module, count: fn(Pressure) -> u16) -> usize {
        let candidates = std::iter::once(0).chain(self.code(module).insts().map(|(index, _)| index));
        let highest = candidates.filter(|&index| count(self.pressure[index]) == count(self.peak));
        highest.min_by_key(|&index| std::cmp::Reverse(self.flow.loop_depth(index))).unwrap_or(0)
    }

    fn code<'a>(&self, module: &'a Module) -> Code<'a> {
        Code::new(module, &self.statements)
    }
}

impl Pressure {
    fn max_each(self, other: Self) -> Self {
        Self { sgprs: self.sgprs.max(other.sgprs), vgprs: self.vgprs.max(other.vgprs) }
    }
}
