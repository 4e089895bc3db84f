//! `regatta run`.

use std::path::Path;

use regatta::Compilation;
use regatta::diagnostic::{Diagnostic, LineIndex, Span};
use regatta::emit::Line;
use regatta::sim::{self, Launch};

use crate::arguments::Run;
use crate::compile;
use crate::failure::{self, Failure};
use crate::files::{self, Outputs, Source};

pub fn command(arguments: &Run) -> Result<(), Failure> {
    let (source, launch_file) = (files::read(&arguments.file)?, files::read(&arguments.launch)?);
    let mut launch = Launch::parse(&launch_file.text).map_err(|fault| Failure::in_source(&launch_file, &[fault]))?;
    launch.max_steps = arguments.max_steps.unwrap_or(launch.max_steps);
    let mut outputs = Outputs::new(&arguments.file);
    let compilation = (!sim::is_assembly(&source.text))
        .then(|| compile::compile(&source, &arguments.options, &mut outputs))
        .transpose()?;
    let print_after = arguments.options.explanations.print_after;
    if let Some(ir) = compilation.as_ref().and_then(|compilation| compile::printed_ir(compilation, print_after)) {
        failure::tell(&ir);
    }
    let assembly = compilation.as_ref().map_or(&source.text, |compilation| &compilation.assembly.text);
    let outcome = sim::run(assembly, &launch).map_err(|fault| match &compilation {
        _ if fault.span == Span::default() => Failure::in_source(&launch_file, &[fault]),
        None => Failure::in_source(&source, &[fault]),
        Some(compilation) => fault_in_compiled_code(&source, compilation, fault),
    })?;
    if let Some(path) = &arguments.output {
        outputs.add(path, assembly)?;
    }
    outputs.add(Path::new("-"), &(serde_json::to_string(&outcome).expect("an outcome is valid JSON") + "\n"))?;
    outputs.commit()
}

/// Shows the line of the input that the faulting instruction came from, and then the instruction.
fn fault_in_compiled_code(source: &Source, compilation: &Compilation, fault: Diagnostic) -> Failure {
    let assembly = Source { name: format!("the assembly of {}", source.name), text: compilation.assembly.text.clone() };
    let line = LineIndex::new(&assembly.text).line(fault.span.start) as usize - 1;
    let span = match compilation.assembly.lines.get(line) {
        Some(&Line::Inst { function, block, index }) => {
            compilation.program.functions[function as usize][block].insts[index as usize].span
        }
        _ => Span::default(),
    };
    let instruction = Diagnostic::notice(fault.span, "the wave stopped at this instruction", "");
    Failure::Fault(
        failure::render(source, &[Diagnostic { span, ..fault }]) + &failure::render(&assembly, &[instruction]),
    )
}
