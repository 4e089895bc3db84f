//! `regatta compile`, and the part of `regatta run` that compiles.

use std::path::Path;

use regatta::Compilation;
use regatta::diagnostic::Diagnostic;
use regatta::report::Explanation;

use crate::arguments::{Compile, CompileOptions, Step};
use crate::clang;
use crate::explain;
use crate::failure::{self, Failure};
use crate::files::{self, Source};
use crate::objects;
use crate::outputs::Outputs;
use crate::progress::ProgressLine;

pub fn command(arguments: &Compile) -> Result<(), Failure> {
    let source = clang::lowered(
        files::read(&arguments.file)?,
        &arguments.file,
        arguments.options.options().target,
        &arguments.clang.options,
    )?;
    let mut outputs = Outputs::new(&[(&arguments.file, "the input")]);
    let (stdout, explanations) = (Path::new("-"), &arguments.options.explanations);
    let path = arguments.output.as_deref().unwrap_or(stdout);
    let explains =
        arguments.options.needs_report() || explanations.trace.is_some() || explanations.print_after.is_some();
    if !explains && objects::linking(path).is_none() {
        outputs.add(path, assembly(&source, &arguments.options)?)?;
        return outputs.commit();
    }
    let compilation = compile(&source, &arguments.options, &mut outputs)?;
    let printed_ir = printed_ir(&source, &compilation, &arguments.options)?;
    if let Some(path) = arguments.output.as_deref().or(printed_ir.is_none().then_some(stdout)) {
        let assembly = &compilation.assembly;
        outputs.add(path, objects::output(path, &source, &assembly.text, &assembly.code)?)?;
    }
    if let Some(ir) = printed_ir {
        outputs.add(stdout, ir)?;
    }
    // The process is about to end, and freeing a large program piece by piece takes a measurable time.
    std::mem::forget(compilation);
    outputs.commit()
}

fn assembly(source: &Source, wanted: &CompileOptions) -> Result<String, Failure> {
    let mut line = ProgressLine::new();
    let text = regatta::compile_to_text(&source.text, &wanted.options(), &mut |progress| line.show(progress));
    drop(line);
    let text = text.map_err(|faults| Failure::in_source(source, &faults))?;
    show_notices(source, &text.notices);
    Ok(text.assembly)
}

fn show_notices(source: &Source, notices: &[Diagnostic]) {
    if !notices.is_empty() {
        failure::tell(&failure::render(source, notices));
    }
}

/// What `--print-after` asks for.
pub fn printed_ir(
    source: &Source,
    compilation: &Compilation,
    wanted: &CompileOptions,
) -> Result<Option<String>, Failure> {
    match wanted.explanations.print_after {
        None => Ok(None),
        Some(Step::Prepare) => regatta::prepared_text(&source.text, &wanted.options())
            .map(Some)
            .map_err(|faults| Failure::in_source(source, &faults)),
        Some(Step::Pass(pass)) => {
            let snapshot = compilation.snapshots.iter().find(|(after, _)| *after == pass);
            Ok(snapshot.map(|(_, program)| regatta::ir::text::print(program)))
        }
    }
}

/// Compiles, shows the notices, applies the thresholds, and adds the explanations that were asked for to the outputs.
pub fn compile(source: &Source, wanted: &CompileOptions, outputs: &mut Outputs) -> Result<Compilation, Failure> {
    let (options, refused) = (wanted.options(), |faults: Vec<_>| Failure::in_source(source, &faults));
    let compilation = if wanted.needs_report() {
        let explanation = Explanation::new(&source.text, &options).map_err(refused)?;
        explain::report(source, &explanation, wanted, outputs)?;
        explanation.into_compilation().expect("it was compiled")
    } else {
        regatta::compile(&source.text, &options).map_err(refused)?
    };
    show_notices(source, &compilation.notices);
    if let Some(path) = &wanted.explanations.trace {
        outputs.add(path, explain::trace(&compilation, path.extension() == Some("jsonl".as_ref())))?;
    }
    Ok(compilation)
}
