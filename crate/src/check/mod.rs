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
//! It knows nothing of how the allocation was made. It says nothing about selection, masks, the order of memory
//! accesses, waits or hazards. What happens to the function afterwards is covered by `final_code`.

mod final_code;
mod machine;
mod reference;
mod shape;
mod solve;
mod state;
mod variables;

pub use final_code::{Checked, Skips};
pub use reference::Reference;

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{File, Function};

/// What the checker objects to, and where.
struct Objection(Span, String);

impl Objection {
    fn diagnostic(self, subject: &str, function: &Function) -> Diagnostic {
        let Objection(span, problem) = self;
        let span = if span.is_empty() { function.span } else { span };
        Diagnostic::internal(span, format!("the checker refused the {subject} of {}: {problem}", function.name))
    }
}

impl Reference {
    /// Checks the allocated function. As it knows where every value is, it also fills in the debug markers.
    pub fn check(&self, function: &mut Function) -> Result<(), Diagnostic> {
        self.prove(function).map_err(|objection| objection.diagnostic("allocation", function))
    }

    fn prove(&self, function: &mut Function) -> Result<(), Objection> {
        let facts = shape::check(self, function)?;
        let mut machine = machine::Machine::new(self, function, facts);
        let scalar = solve::solve(&mut machine, File::Scalar)?;
        let vector = solve::solve(&mut machine, File::Vector)?;
        if !function.variables.is_empty() {
            let markers = variables::locate(&mut machine, [scalar, vector])?;
            variables::install(function, markers);
        }
        Ok(())
    }
}
