//! What final machine code says of itself: its blocks and loops, and which registers are in use where.
//!
//! It reads `mc` and knows nothing of the compiler, so it holds for llc's code as for Regatta's. Every figure and
//! picture of final code comes from here, which is why they agree.
//!
//! `flow` finds the wave's blocks. `lanes` finds the paths that one lane can take through them, active or masked off,
//! and `liveness` is solved along those paths, with `reads` saying what each instruction needs. `ranges` cuts the
//! result into stretches of one register.

mod flow;
mod lanes;
mod liveness;
mod loop_blocks;
mod masks;
mod ranges;
mod reads;

use std::ops::Range;

pub use flow::Flow;
pub use loop_blocks::{LoopBlocks, loops_of};
pub use ranges::LiveRange;

use self::liveness::Liveness;
use crate::diagnostic::Diagnostic;
use crate::mc::{self, KernelSetup, Layout, Module, Statement};
use crate::target::{Bank, Reg, RegSet, Target};

/// How many registers are in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    /// Without vcc and the other named ones.
    pub sgprs: u16,
    /// VGPRs and AGPRs together.
    pub vgprs: u16,
}

/// One function of a module. Statements are counted from its label.
pub struct Inspection {
    /// Its place among the module's statements.
    pub statements: Range<usize>,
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

/// Every function, in the order of the code. It fails if a descriptor cannot be evaluated.
pub fn inspect(module: &Module) -> Result<Vec<Inspection>, Diagnostic> {
    let mut layout = Layout::new(module, |_| 0)?;
    let mut inspections = Vec::new();
    for function in module.functions() {
        let span = module.statements[function.statements.start].span;
        let setup =
            function.descriptor.map(|descriptor| KernelSetup::new(descriptor, span, &mut layout)).transpose()?;
        inspections.push(Inspection::new(module, &function, setup.as_ref()));
    }
    Ok(inspections)
}

impl Inspection {
    fn new(module: &Module, function: &mc::Function, setup: Option<&KernelSetup>) -> Self {
        let code = Code { target: module.target, statements: &module.statements[function.statements.clone()] };
        let flow = Flow::new(code);
        let liveness = Liveness::new(code, &flow, &inputs(module.target, setup));
        let mut pressure = vec![Pressure::default(); code.statements.len()];
        let mut peak = Pressure::default();
        liveness.visit(code, &mut |statement, in_use| {
            let here = Pressure::of(in_use);
            pressure[statement] = here;
            // A later label has no more than the code that leads to it, or else is between two regions' lanes.
            if statement > 0 && code.statements[statement].inst().is_none() {
                return;
            }
            peak = Pressure { sgprs: peak.sgprs.max(here.sgprs), vgprs: peak.vgprs.max(here.vgprs) };
        });
        Self { statements: function.statements.clone(), flow, pressure, peak, liveness }
    }

    /// By first statement. `module` is the one that was inspected.
    pub fn live_ranges(&self, module: &Module) -> Vec<LiveRange> {
        let code = Code { target: module.target, statements: &module.statements[self.statements.clone()] };
        ranges::find(code, &self.liveness)
    }
}

impl Pressure {
    fn of(regs: &RegSet) -> Self {
        let mut pressure = Self::default();
        for reg in regs.iter() {
            match reg.bank() {
                Bank::Sgpr => pressure.sgprs += 1,
                Bank::Vgpr | Bank::Agpr => pressure.vgprs += 1,
                Bank::Special => {}
            }
        }
        pressure
    }
}

/// The registers that may hold something at the start: what the hardware gives a kernel, or a caller a function.
fn inputs(target: &Target, setup: Option<&KernelSetup>) -> RegSet {
    match setup {
        Some(setup) => (0..setup.initial_sgprs()).map(Reg::sgpr).chain([Reg::vgpr(0)]).collect(),
        None => {
            let mut inputs = target.abi.argument_registers();
            inputs.extend(target.abi.return_address.iter());
            inputs.extend(Reg::all().filter(|&reg| target.abi.survives_call(reg)));
            inputs
        }
    }
}
