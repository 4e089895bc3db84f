//! The trace, the report and the thresholds.

use regatta::Compilation;
use regatta::diagnostic::{Diagnostic, Span};
use regatta::ir::Function;
use regatta::ir::text::Namer;
use regatta::report::{Explanation, FunctionReport, Report};

use crate::arguments::{CompileOptions, Thresholds};
use crate::failure::{self, Failure};
use crate::files::Source;
use crate::outputs::Outputs;

pub fn trace(compilation: &Compilation, as_json: bool) -> String {
    let (trace, mut text) = (&compilation.trace, String::new());
    for events in trace.events.chunk_by(|a, b| a.function == b.function) {
        let function = &compilation.program.functions[events[0].function as usize];
        let names = Namer::new(function);
        if !as_json {
            text += &format!("function {}\n", function.name.escape_debug());
        }
        for event in events {
            if as_json {
                event.write_json(&mut text, &function.name, &names);
            } else {
                text += &format!("  {:<28} ", event.kind.name);
                event.write_sentence(&mut text, &names);
            }
            text.push('\n');
        }
    }
    if trace.dropped > 0 {
        let (kept, dropped) = (trace.events.len(), trace.dropped);
        failure::tell(&format!(
            "note: the trace ends after {kept} events and lacks {dropped}; try --trace-level step\n"
        ));
    }
    text
}

pub fn report(
    source: &Source,
    explanation: &Explanation,
    wanted: &CompileOptions,
    outputs: &mut Outputs,
) -> Result<(), Failure> {
    let report = explanation.report();
    if wanted.explanations.summary {
        failure::tell(&report.to_string());
    }
    let functions = explanation.compilation.program.functions.iter().zip(&report.functions);
    let breaches: Vec<_> =
        functions.flat_map(|(function, facts)| breaches(function, facts, &wanted.thresholds)).collect();
    if !breaches.is_empty() {
        return Err(Failure::in_source(source, &breaches));
    }
    failure::tell(&failure::render(source, &unchecked(explanation, &report, &wanted.thresholds)));
    if let Some(path) = &wanted.explanations.report {
        outputs.add(path, &(serde_json::to_string_pretty(&report).expect("a report is valid JSON") + "\n"))?;
    }
    wanted.explanations.dot.iter().try_for_each(|path| outputs.add(path, &explanation.dot()))
}

/// Warnings for the thresholds that pass because there is nothing to hold them against.
fn unchecked(explanation: &Explanation, report: &Report, thresholds: &Thresholds) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    if thresholds.min_occupancy.is_some() && !report.functions.iter().any(|facts| facts.is_kernel) {
        let message = "--min-occupancy checks nothing, since the file has no kernel";
        found.push(Diagnostic::warning(Span::default(), message, "check the kernels that call these functions"));
    }
    for (function, facts) in explanation.compilation.program.functions.iter().zip(&report.functions) {
        if thresholds.max_scratch.is_some() && facts.is_kernel && facts.spills_with_callees.has_dynamic_stack {
            let message = format!("`{}` has a stack of unknown size, which --max-scratch cannot check", function.name);
            found.push(Diagnostic::warning(function.span, message, "avoid recursion and unknown callees"));
        }
    }
    found
}

fn breaches(function: &Function, facts: &FunctionReport, thresholds: &Thresholds) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut breach = |what: String, remedy: &str| {
        found.push(Diagnostic::error(function.span, format!("`{}` {what}", function.name), remedy));
    };
    let (spills, see_summary) = (&facts.spills_with_callees, "--summary shows the values that are live at the peak");
    if let Some(most) = thresholds.max_spills.filter(|&most| spills.stores > most) {
        let share = match spills.stores - facts.spills.stores {
            0 => String::new(),
            in_callees => format!(" ({in_callees} in the functions that it calls)"),
        };
        breach(format!("has a spill count of {}{share}, and --max-spills allows {most}", spills.stores), see_summary);
    }
    let scratch = spills.scratch_bytes;
    if let Some(most) = thresholds.max_scratch.filter(|&most| scratch > most) {
        let is_own = scratch == facts.spills.scratch_bytes + facts.stack_object_bytes;
        let share = if is_own { "" } else { " with the functions that it calls" };
        breach(
            format!("needs {scratch} bytes of scratch per lane{share}, and --max-scratch allows {most}"),
            see_summary,
        );
    }
    if let (Some(least), Some(occupancy)) = (thresholds.min_occupancy, &facts.occupancy)
        && occupancy.waves < least
    {
        breach(
            format!("has an occupancy of {}, and --min-occupancy asks for {least}", occupancy.waves),
            &occupancy.advice,
        );
    }
    found
}
