//! `regatta compile`, and the part of `regatta run` that compiles.

use std::path::Path;

use regatta::{Compilation, Options};

use crate::arguments::{self, Compile, Explanations};
use crate::failure::{self, Failure};
use crate::files::{self, Outputs, Source};

pub fn command(arguments: &Compile) -> Result<(), Failure> {
    let (source, mut outputs) = (files::read(&arguments.file)?, Outputs::new(&arguments.file));
    let options = arguments::options(&arguments.tuning, &arguments.explanations);
    let compilation = compile(&source, &options, &arguments.explanations, &mut outputs)?;
    let (printed_ir, stdout) = (printed_ir(&compilation), Path::new("-"));
    if let Some(path) = arguments.output.as_deref().or(printed_ir.is_none().then_some(stdout)) {
        outputs.add(path, &compilation.assembly.text)?;
    }
    outputs.add(stdout, &printed_ir.unwrap_or_default())?;
    // The process is about to end, and freeing a large program piece by piece takes a measurable time.
    std::mem::forget(compilation);
    outputs.commit()
}

pub fn printed_ir(compilation: &Compilation) -> Option<String> {
    compilation.snapshots.first().map(|(_, program)| regatta::ir::text::print(program))
}

/// Compiles, shows the notices, and adds the explanations that were asked for to the outputs.
pub fn compile(
    source: &Source,
    options: &Options,
    _wanted: &Explanations,
    _outputs: &mut Outputs,
) -> Result<Compilation, Failure> {
    let compilation = regatta::compile(&source.text, options).map_err(|faults| Failure::in_source(source, &faults))?;
    if !compilation.notices.is_empty() {
        failure::tell(&failure::render(source, &compilation.notices));
    }
    Ok(compilation)
}
