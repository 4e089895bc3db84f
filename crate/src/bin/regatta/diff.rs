//! `regatta diff`.

use std::fmt::Write;
use std::path::Path;

use regatta::mc;
use regatta::profile::{self, Profile};
use regatta::report::diff::{self, FunctionDiff};
use regatta::report::{BuildOptions, Explanation, Report, Subject};

use crate::arguments::{self, Diff};
use crate::builds::{self, Part};
use crate::failure::{self, Failure};
use crate::files::{self, Input};
use crate::language::Language;
use crate::outputs::Outputs;
use crate::{clang, explain};

/// The old or the new.
struct Side {
    explanations: Vec<Explanation>,
    report: Report,
    /// Clang was run for it.
    is_source: bool,
}

pub fn command(arguments: &Diff) -> Result<(), Failure> {
    if files::is_standard_stream(&arguments.old) && files::is_standard_stream(&arguments.new) {
        return Err(arguments::wrong_usage("diff", "OLD and NEW cannot both be standard input"));
    }
    let (old, new) = (files::read_input(&arguments.old)?, files::read_input(&arguments.new)?);
    match (profile_in(&old)?, profile_in(&new)?) {
        (None, None) => {}
        (Some(old), Some(new)) if arguments.tuning.options() == regatta::Options::default() => {
            let comparison = profile::compare(&old, &new);
            return write(arguments, &comparison.to_string(), &comparison);
        }
        _ => {
            let message = "a profile compares only with another profile, and takes no options for code generation";
            return Err(arguments::wrong_usage("diff", message));
        }
    }
    let (old, new) = (Side::new(old, &arguments.old, arguments)?, Side::new(new, &arguments.new, arguments)?);
    check_options(arguments, &old, &new)?;
    let figures = diff::Diff::new(&old.report, &new.report);
    let mut text = figures.to_string();
    if !arguments.brief {
        let (old, new) = (old.functions(), new.functions());
        for function in &figures.functions {
            write_changes(&mut text, function, &old, &new);
        }
    }
    write(arguments, &text, &figures)
}

fn profile_in(input: &Input) -> Result<Option<Profile>, Failure> {
    let Input::Text(source) = input else { return Ok(None) };
    let profile = Profile::is_profile(&source.text).then(|| Profile::parse(&source.text));
    profile.transpose().map_err(|fault| Failure::in_source(source, &[fault]))
}

fn write(arguments: &Diff, text: &str, figures: &impl serde::Serialize) -> Result<(), Failure> {
    let mut outputs = Outputs::new(&[(&arguments.old, "the old input"), (&arguments.new, "the new input")]);
    if arguments.report.as_deref().is_some_and(files::is_standard_stream) {
        failure::tell(text);
    } else {
        outputs.add(Path::new("-"), text)?;
    }
    if let Some(path) = &arguments.report {
        outputs.add(path, explain::json(figures))?;
    }
    outputs.commit()
}

impl Side {
    fn new(input: Input, path: &Path, arguments: &Diff) -> Result<Self, Failure> {
        let options = arguments.tuning.options();
        let build_options = BuildOptions::from(&options);
        let (mut explanations, mut report, mut is_source) = (Vec::new(), None, false);
        let mut add = |part: Part| {
            builds::merge(&mut report, part.report);
            explanations.push(part.explanation);
            Ok(())
        };
        match input {
            Input::Binary(binary) => builds::visit_code_objects(&binary, &build_options, add)?,
            Input::Text(source) if mc::is_assembly(&source.text) => add(Part::of_assembly(&source, &build_options)?)?,
            Input::Text(source) => {
                is_source = Language::of(path, &source.text).is_some();
                let source = if is_source {
                    clang::lowered(source, path, options.target, &arguments.clang.options)?
                } else {
                    source
                };
                let compiled =
                    Explanation::new(&source.text, &options).map_err(|faults| Failure::in_source(&source, &faults))?;
                failure::tell(&failure::render(&source, compiled.compilation().map_or(&[], |done| &done.notices)));
                add(Part::new(source.name, compiled))?;
            }
        }
        Ok(Self { explanations, report: report.expect("a file has at least one part"), is_source })
    }

    /// As the report numbers them.
    fn functions(&self) -> Vec<Subject<'_>> {
        self.explanations.iter().flat_map(Explanation::functions).collect()
    }
}

/// An option that neither side has a use for is wrong usage.
fn check_options(arguments: &Diff, old: &Side, new: &Side) -> Result<(), Failure> {
    if !arguments.clang.options.is_empty() && !old.is_source && !new.is_source {
        return Err(arguments::wrong_usage(
            "diff",
            "the options after `--` are for clang, and neither input is source",
        ));
    }
    let for_compiler = regatta::Options { kernel: None, dynamic_lds: None, ..arguments.tuning.options() };
    if for_compiler != regatta::Options::default() && old.report.allocator.or(new.report.allocator).is_none() {
        let message =
            "the options for code generation would do nothing: both inputs are builds, which stay as they are";
        return Err(arguments::wrong_usage("diff", message));
    }
    Ok(())
}

fn write_changes(text: &mut String, function: &FunctionDiff, old: &[Subject], new: &[Subject]) {
    let (Some(before), Some(after)) = (function.old, function.new) else { return };
    let (before, after) = (&old[before], &new[after]);
    let changes = diff::unified(before, after);
    if !changes.is_empty() {
        _ = write!(text, "\n--- {}\n+++ {}\n{changes}", before.symbol().escape_debug(), after.symbol().escape_debug());
    }
}
