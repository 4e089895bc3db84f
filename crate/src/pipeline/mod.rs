//! From text to assembly.
//!
//! `read` makes a program of the text, and `function` has the order of the passes over each of its functions. A large
//! module goes through both in `parts`, several at a time, so that little of it is in memory as IR at once.

mod function;
mod parts;
mod read;

pub use read::{prepared_text, read};

use crate::diagnostic::Diagnostic;
use crate::emit::{self, Assembly, Body, FunctionCode};
use crate::ir::Program;
use crate::target::Target;
use crate::trace::Trace;
use crate::{Options, Pass};

/// All that a compile produced.
#[derive(Clone, Debug)]
pub struct Compilation {
    pub assembly: Assembly,
    /// The program as it was emitted.
    pub program: Program,
    pub trace: Trace,
    /// The program after each pass that [`Options::snapshots`] names, in the order of the passes.
    pub snapshots: Vec<(Pass, Program)>,
    pub notices: Vec<Diagnostic>,
}

/// The assembly alone.
#[derive(Clone, Debug)]
pub struct Text {
    pub assembly: String,
    pub notices: Vec<Diagnostic>,
}

/// How far the compile of a large module has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: usize,
    pub functions: usize,
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "compiled {} of {} functions", self.done, self.functions)
    }
}

/// Compiles LLVM IR or Regatta IR. The allocation and the final code have each passed their check.
///
/// A large input is compiled on all processors, or in the Rayon pool that this is called in. The result is the same.
pub fn compile(source: &str, options: &Options) -> Result<Compilation, Vec<Diagnostic>> {
    let whole = parts::compile::<FunctionCode>(source, options, &mut |_| {})?;
    let parts::Whole { program, bodies, trace, snapshots, notices } = whole;
    Ok(Compilation { assembly: emit::assemble(&program, bodies)?, program, trace, snapshots, notices })
}

/// Gives the text that [`compile`] does. It keeps no IR, so a library takes a fraction of the memory.
pub fn compile_to_text(
    source: &str,
    options: &Options,
    progress: &mut (dyn FnMut(Progress) + Send),
) -> Result<Text, Vec<Diagnostic>> {
    let parts::Whole { program, bodies, notices, .. } = parts::compile::<String>(source, options, progress)?;
    Ok(Text { assembly: emit::join(&program, bodies)?, notices })
}

/// The form in which a function's code waits for the rest of the file.
trait Kept: Send + Sized {
    /// Whether the function's IR is kept too.
    const WITH_IR: bool;

    fn keep(body: Body<FunctionCode>, target: &'static Target) -> Body<Self>;
}

impl Kept for FunctionCode {
    const WITH_IR: bool = true;

    fn keep(body: Body<FunctionCode>, _: &'static Target) -> Body<Self> {
        body
    }
}

impl Kept for String {
    const WITH_IR: bool = false;

    fn keep(body: Body<FunctionCode>, target: &'static Target) -> Body<Self> {
        body.printed(target)
    }
}
