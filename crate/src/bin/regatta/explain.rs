//! The trace and the report of a compile.

use regatta::Compilation;
use regatta::diagnostic::Severity;
use regatta::report::{Explanation, Wording};

use crate::arguments::CompileOptions;
use crate::failure::{self, Failure};
use crate::files::Source;
use crate::outputs::Outputs;

pub fn trace(compilation: &Compilation, as_json: bool) -> String {
    let (trace, mut text) = (&compilation.trace, String::new());
    for events in trace.events.chunk_by(|a, b| a.function == b.function) {
        let function = &compilation.program.functions[events[0].function as usize];
        let wording = Wording::new(&compilation.program, function);
        if !as_json {
            text += &format!("function {}\n", function.name.escape_debug());
        }
        for event in events {
            if as_json {
                wording.write_json(&mut text, event);
            } else {
                text += &format!("  {:<28} ", event.kind.name);
                wording.write_sentence(&mut text, event);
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
    let verdicts =
        wanted.thresholds.judge(explanation, &report.functions, "--summary shows the values that are live at the peak");
    if verdicts.iter().any(|verdict| verdict.severity == Severity::Error) {
        return Err(Failure::in_source(source, &verdicts));
    }
    failure::tell(&failure::render(source, &verdicts));
    failure::tell(&failure::render(source, wanted.thresholds.without_kernel(&report).as_slice()));
    if let Some(path) = &wanted.explanations.report {
        outputs.add(path, json(&report))?;
    }
    if wanted.explanations.dot.is_some() && explanation.dot_is_cut() {
        failure::tell("note: the graph is too large to draw, so it has only the values that are live at each peak\n");
    }
    wanted.explanations.dot.iter().try_for_each(|path| outputs.add(path, explanation.dot()))
}

pub fn json(report: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(report).expect("a report is valid JSON") + "\n"
}
