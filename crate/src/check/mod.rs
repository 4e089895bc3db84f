//! The symbolic checker: a proof, for all paths and inputs, that one allocation keeps the program's data flow.
//!
//! Before allocation, a [`Reference`] notes which value each operand reads or writes. Afterwards, every register, lane
//! and scratch dword is given the *name* of what it holds (the idea is regalloc2's):
//!
//! - An instruction of the input needs each source's name in that source's register, and names its results.
//! - A move, spill or reload that allocation made carries a name along. Any other inserted instruction is refused.
//! - An edge that finds a phi's input at the phi's place puts the phi's name there.
//! - Where paths meet, a place keeps its name only if they all agree.
//!
//! Scalar places are solved along the linear CFG and vector places along the logical one. That is a true model because
//! vector code is refused in mask blocks, and exec must be untouched wherever else it stands.
//!
//! regalloc2 keeps a set of names for each place, and at each definition strikes the name from all others, lest a copy
//! from an earlier iteration pass for the new value. Here a place has one name, since the input's copies are resolved
//! beforehand. And no stale copy reaches a definition: in SSA there is a path from the entry to it on which the value
//! does not exist yet, and where that path meets the back edge, the name is lost.
//!
//! The checker knows nothing of how the allocation was made. It says nothing about selection, masks, the order of
//! memory accesses, waits or hazards. What happens to the function afterwards is covered by `final_code`.
//!
//! `shape` makes the checks that need no data flow. `solve` then finds the names, with `machine` to say what each
//! instruction does to them. Last, `variables` uses the names to say where the source's variables are.

mod final_code;
mod locations;
mod machine;
mod reference;
mod shape;
mod solve;
mod state;
mod variables;

pub use final_code::{Checked, Skips};
use machine::Machine;
pub use reference::Reference;
use state::PerFile;

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{File, Function, Inst};

/// What the checker objects to, and where.
struct Objection {
    span: Span,
    problem: String,
}

impl Objection {
    fn new(span: Span, problem: impl Into<String>) -> Self {
        Self { span, problem: problem.into() }
    }

    /// `problem` completes a sentence that starts with the opcode.
    #[cold]
    fn to(inst: &Inst, problem: &str) -> Self {
        Self::new(inst.span, format!("{} {problem}", inst.op.name()))
    }

    /// `subject` is what was being checked, such as "allocation".
    fn diagnostic(self, subject: &str, function: &Function) -> Diagnostic {
        let span = if self.span.is_empty() { function.span } else { self.span };
        Diagnostic::internal(span, format!("the checker refused the {subject} of {}: {}", function.name, self.problem))
    }
}

impl Reference {
    /// Checks the allocated function. As it knows where every value is, it also fills in the debug markers.
    pub fn check(&self, function: &mut Function) -> Result<(), Diagnostic> {
        self.prove(function).map_err(|objection| objection.diagnostic("allocation", function))
    }

    fn prove(&self, function: &mut Function) -> Result<(), Objection> {
        let usage = shape::check(self, function)?;
        let mut machine = Machine::new(self, function, usage);
        // The scalars go first: they hold the addresses of the vector spills.
        let scalar = solve::solve(&mut machine, File::Scalar)?;
        let vector = solve::solve(&mut machine, File::Vector)?;
        if !function.variables.is_empty() {
            let markers = variables::locate(&mut machine, PerFile { scalar, vector })?;
            variables::install(function, markers);
        }
        Ok(())
    }
}
