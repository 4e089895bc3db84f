//! From either kind of text to machine IR.

use crate::analysis::verify::verify;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{self, Program};
use crate::trace::Trace;
use crate::{Options, limits, llvm, paste, prepare, select};

/// A program that no pass has seen yet.
pub struct Selected {
    pub program: Program,
    pub trace: Trace,
    pub notices: Vec<Diagnostic>,
}

/// Machine IR from either kind of input, with the notices that reading it gave.
pub fn read(source: &str) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    whole(source, &Options::default()).map(|selected| (selected.program, selected.notices))
}

pub fn whole(source: &str, options: &Options) -> Result<Selected, Vec<Diagnostic>> {
    if source.len() > limits::TEXT_BYTES {
        let message = format!("the input is larger than {} MiB", limits::TEXT_BYTES >> 20);
        return Err(Diagnostic::error(Span::default(), message, "split it, for instance with llvm-extract").into());
    }
    paste::read(source, |text| {
        if !ir::text::is_regatta_ir(text) {
            return selected(prepared(text, options)?, options);
        }
        let mut program = ir::text::parse_for(text, options.target)?;
        if let Some(kernel) = &options.kernel {
            program.keep_only(kernel)?;
        }
        program.functions.iter().try_for_each(verify)?;
        Ok(Selected { program, trace: Trace::new(options.trace), notices: Vec::new() })
    })
}

pub fn part(input: &llvm::Input, part: llvm::Part, options: &Options) -> Result<Selected, Vec<Diagnostic>> {
    selected(prepared_part(input, part, options)?, options)
}

fn selected(module: llvm::Module, options: &Options) -> Result<Selected, Vec<Diagnostic>> {
    let mut trace = Trace::new(options.trace);
    Ok(Selected { program: select::select(&module, options.max_sgprs, &mut trace)?, trace, notices: module.notices })
}

fn prepared<'a>(source: &'a str, options: &Options) -> Result<llvm::Module<'a>, Vec<Diagnostic>> {
    let input = llvm::Input::new(source, options.target)?;
    let part = options.kernel.as_deref().map_or_else(|| Ok(input.whole()), |kernel| input.extract(kernel))?;
    prepared_part(&input, part, options)
}

fn prepared_part<'a>(
    input: &llvm::Input<'a>,
    part: llvm::Part,
    options: &Options,
) -> Result<llvm::Module<'a>, Vec<Diagnostic>> {
    let mut module = input.parse(part, select::knows_intrinsic)?;
    prepare::prepare(&mut module, options.fp_contract)?;
    Ok(module)
}

/// A listing of the simplified LLVM IR that selection starts from. It is for people to read, and may change in any release.
pub fn prepared_text(source: &str, options: &Options) -> Result<String, Vec<Diagnostic>> {
    // An input that cannot be read gets the errors that a compile gives.
    whole(source, options)?;
    paste::read(source, |text| {
        if ir::text::is_regatta_ir(text) {
            let remedy = "give LLVM IR, or print after `select` or a later pass";
            return Err(Diagnostic::error(Span::default(), "Regatta IR does not go through preparation", remedy).into());
        }
        Ok(prepared(text, options)?.to_string())
    })
}
