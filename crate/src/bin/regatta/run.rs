//! `regatta run`.

use std::path::Path;

use regatta::Compilation;
use regatta::diagnostic::{Diagnostic, LineIndex, Severity, Span};
use regatta::emit::Line;
use regatta::mc;
use regatta::profile::{Code, Profile};
use regatta::sim::{self, Launch, Observer};

use crate::arguments::Run;
use crate::arrays::Arrays;
use crate::clang;
use crate::compile;
use crate::failure::{self, Failure};
use crate::files::{self, Input, Source};
use crate::objects;
use crate::outputs::Outputs;
use crate::progress::ProgressLine;

/// `compile_options` names those that the command line gives.
pub fn command(arguments: &Run, compile_options: &[String]) -> Result<(), Failure> {
    if files::is_standard_stream(&arguments.file) && files::is_standard_stream(&arguments.launch) {
        return Err(Run::wrong_usage("the input and the launch cannot both be standard input"));
    }
    let (input, launch_file) = (files::read_input(&arguments.file)?, files::read(&arguments.launch)?);
    let launch = Launch::parse(&launch_file.text).map_err(|fault| Failure::in_source(&launch_file, &[fault]));
    let target = arguments.options.options().target;
    let what = match &input {
        Input::Text(source) => format!("{} is assembly", source.name),
        Input::Binary(file) => format!("{} is machine code", file.name),
    };
    let source = match input {
        Input::Text(source) => source,
        Input::Binary(file) => objects::assembly_of(&file, target, launch.as_ref().ok().map(|launch| &*launch.kernel))?,
    };
    let source = clang::lowered(source, &arguments.file, target, &arguments.clang.options)?;
    let is_assembly = sim::is_assembly(&source.text);
    // A GPU also picks among a file's code objects, and stands in where assembly names none.
    let compile_options: Vec<&str> =
        compile_options.iter().map(String::as_str).filter(|&name| name != "--target").collect();
    if is_assembly && !compile_options.is_empty() {
        let options = compile_options.join(", ");
        let message = format!("{options} would do nothing: {what}, which runs as it is; give the IR instead");
        return Err(Run::wrong_usage(&message));
    }
    let mut launch = launch?;
    launch.max_steps = arguments.max_steps.unwrap_or(launch.max_steps);
    let mut outputs = Outputs::new(&[(&arguments.file, "the input"), (&arguments.launch, "the launch")]);
    let arrays = Arrays::read(&mut launch, &arguments.launch, &mut outputs)?;
    Arrays::check_saves(&arguments.save, &launch)?;
    let compilation =
        (!is_assembly).then(|| compile::compile(&source, &arguments.options, &mut outputs)).transpose()?;
    if let Some(compilation) = &compilation
        && let Some(ir) = compile::printed_ir(&source, compilation, &arguments.options)?
    {
        failure::tell(&ir);
    }
    let assembly = compilation.as_ref().map_or(&source.text, |compilation| &compilation.assembly.text);
    let render = |diagnostic: Diagnostic| match &compilation {
        _ if diagnostic.span == Span::default() => failure::render(&launch_file, &[diagnostic]),
        None => failure::render(&source, &[diagnostic]),
        Some(compilation) => render_in_compiled_code(&source, compilation, diagnostic),
    };
    let module = mc::read(assembly, target).map_err(|fault| Failure::Fault(render(fault)))?;
    let mut line = ProgressLine::new();
    let observer =
        Observer { records: arguments.profile.is_some(), progress: Some(&mut |progress| line.show(progress)) };
    let result = sim::observe(&module, assembly, &launch, observer);
    drop(line);
    let (mut outcome, recording) = result.map_err(|fault| Failure::Fault(render(fault)))?;
    failure::tell(&outcome.printed);
    for warning in outcome.warnings.iter().take(failure::MAX_SHOWN) {
        failure::tell(&render(warning.diagnostic()));
    }
    if let Some((path, recording)) = arguments.profile.as_ref().zip(recording) {
        let compiled = compilation.as_ref().map(|compilation| (&compilation.assembly, &*source.text));
        let profile = Profile::new(Code { module: &module, text: assembly, compiled }, &recording);
        outputs.add(path, serde_json::to_string(&profile).expect("a profile is valid JSON") + "\n")?;
        failure::tell(&profile.to_string());
    }
    arrays.save(&arguments.save, &mut outcome, &mut outputs)?;
    if let Some(path) = &arguments.output {
        let code = compilation.as_ref().map_or(&module, |compilation| &compilation.assembly.code);
        outputs.add(path, objects::output(path, &source, assembly, code)?)?;
    }
    outputs.add(Path::new("-"), serde_json::to_string(&outcome).expect("an outcome is valid JSON") + "\n")?;
    outputs.commit()
}

/// Shows the line of the input that the faulting instruction came from, and then the instruction.
fn render_in_compiled_code(source: &Source, compilation: &Compilation, fault: Diagnostic) -> String {
    let assembly =
        Source::new(format!("the assembly of {}", source.file_name()), compilation.assembly.text.clone().into());
    let line = LineIndex::new(&assembly.text).line(fault.span.start) as usize - 1;
    let span = match compilation.assembly.lines.get(line) {
        Some(&Line::Inst { function, block, index }) => {
            compilation.program.functions[function as usize][block].insts[index as usize].span
        }
        _ => Span::default(),
    };
    let what = if fault.severity == Severity::Error { "stopped" } else { "was" };
    let instruction = Diagnostic::notice(fault.span, format!("the wave {what} at this instruction"), "");
    failure::render(source, &[Diagnostic { span, ..fault }]) + &failure::render(&assembly, &[instruction])
}
