//! `regatta inspect`.

use std::path::Path;

use regatta::diagnostic::Severity;
use regatta::mc;
use regatta::report::{BuildOptions, Report};

use crate::arguments::Inspect;
use crate::builds::{self, Part};
use crate::explain;
use crate::failure::{self, Failure};
use crate::files::{self, Input, Source};
use crate::outputs::Outputs;

/// What is kept of the parts of a file.
#[derive(Default)]
struct Collected {
    report: Option<Report>,
    listing: String,
    /// What the thresholds have to say, rendered.
    messages: String,
    has_breach: bool,
}

pub fn command(arguments: &Inspect) -> Result<(), Failure> {
    let Inspect { file, gpu, kernel, dynamic_lds, thresholds, .. } = arguments;
    let options =
        BuildOptions { target: gpu.target, kernel: kernel.clone(), dynamic_lds: *dynamic_lds, lines_before: 0 };
    let mut collected = Collected::default();
    match files::read_input(file)? {
        Input::Text(source) if !mc::is_assembly(&source.text) => return Err(not_a_build(&source)),
        Input::Text(source) => collected.add(Part::of_assembly(&source, &options)?, arguments),
        Input::Binary(binary) => builds::visit_code_objects(&binary, &options, |part| {
            collected.add(part, arguments);
            Ok(())
        })?,
    }
    let Collected { report, listing, mut messages, has_breach } = collected;
    let report = report.expect("a file has at least one part");
    if let Some(warning) = thresholds.without_kernel(&report) {
        messages += &failure::render(&Source::new(file.display().to_string(), Vec::new()), &[warning]);
    }

    let mut outputs = Outputs::new(&[(file, "the input")]);
    // The summary says why a threshold was passed, so it is printed even then.
    if [&arguments.report, &arguments.listing].into_iter().flatten().any(|path| files::is_standard_stream(path)) {
        failure::tell(&report.to_string());
    } else {
        outputs.add(Path::new("-"), report.to_string())?;
    }
    if has_breach {
        outputs.commit()?;
        return Err(Failure::Fault(messages));
    }
    if let Some(path) = &arguments.report {
        outputs.add(path, explain::json(&report))?;
    }
    if let Some(path) = &arguments.listing {
        outputs.add(path, listing)?;
    }
    outputs.commit()?;
    failure::tell(&messages);
    Ok(())
}

impl Collected {
    fn add(&mut self, part: Part, arguments: &Inspect) {
        let advice = "the summary shows what fills the registers at the peak, and --listing shows each spill";
        let verdicts = arguments.thresholds.judge(&part.explanation, &part.report.functions, advice);
        if !verdicts.is_empty() {
            self.messages += &failure::render(&part.source(), &verdicts);
            self.has_breach |= verdicts.iter().any(|verdict| verdict.severity == Severity::Error);
        }
        if arguments.listing.is_some() {
            self.listing += &part.explanation.listing();
        }
        builds::merge(&mut self.report, part.report);
    }
}

fn not_a_build(source: &Source) -> Failure {
    let remedy =
        "give assembly, an llvm-objdump listing or a code object; for source or IR, use `regatta compile --summary`";
    Failure::plain(&format!("{} is not a build", source.name), remedy)
}
