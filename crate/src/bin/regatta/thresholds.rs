//! The limits that make `compile` and `inspect` fail.

use regatta::diagnostic::{Diagnostic, Span};
use regatta::report::{Explanation, FunctionReport, Report};

use crate::arguments::Thresholds;

impl Thresholds {
    /// An error for each that is passed, and a warning for each that cannot be checked. `advice` says where to learn
    /// why a function spills.
    pub fn judge(&self, explanation: &Explanation, reports: &[FunctionReport], advice: &str) -> Vec<Diagnostic> {
        let functions = explanation.functions().zip(reports);
        functions.flat_map(|(subject, report)| self.judge_function(subject.span(), report, advice)).collect()
    }

    /// A warning, if a threshold passes because there is nothing to hold it against.
    pub fn without_kernel(&self, report: &Report) -> Option<Diagnostic> {
        let message = "--min-occupancy checks nothing, since the file has no kernel";
        (self.min_occupancy.is_some() && !report.functions.iter().any(|function| function.is_kernel))
            .then(|| Diagnostic::warning(Span::default(), message, "check the kernels that call these functions"))
    }

    fn judge_function(&self, span: Span, facts: &FunctionReport, advice: &str) -> Vec<Diagnostic> {
        let about = |what: &str| format!("`{}` {what}", facts.name);
        let mut found = Vec::new();
        let spills = &facts.spills_with_callees;
        if let Some(most) = self.max_spills.filter(|&most| spills.stores > most) {
            let share = match spills.stores - facts.spills.stores {
                0 => String::new(),
                in_callees => format!(" ({in_callees} in the functions that it calls)"),
            };
            let what = format!("has a spill count of {}{share}, and --max-spills allows {most}", spills.stores);
            found.push(Diagnostic::error(span, about(&what), advice));
        }

        let scratch = spills.scratch_bytes;
        if let Some(most) = self.max_scratch.filter(|&most| scratch > most) {
            let is_own = scratch <= facts.spills.scratch_bytes.saturating_add(facts.stack_object_bytes);
            let share = if is_own { "" } else { " with the functions that it calls" };
            let what = format!("needs {scratch} bytes of scratch per lane{share}, and --max-scratch allows {most}");
            found.push(Diagnostic::error(span, about(&what), advice));
        } else if self.max_scratch.is_some() && facts.is_kernel && spills.has_dynamic_stack {
            let what = "has a stack of unknown size, which --max-scratch cannot check";
            found.push(Diagnostic::warning(span, about(what), "avoid recursion and unknown callees"));
        }

        if let (Some(least), Some(occupancy)) = (self.min_occupancy, &facts.occupancy) {
            if occupancy.waves < least {
                let what = format!("has an occupancy of {}, and --min-occupancy asks for {least}", occupancy.waves);
                found.push(Diagnostic::error(span, about(&what), &occupancy.advice));
            } else if occupancy.is_ceiling && least > 1 {
                let what = "has dynamic LDS of unknown size, which --min-occupancy cannot check";
                found.push(Diagnostic::warning(span, about(what), "give its size with --dynamic-lds"));
            }
        }

        if let Some(most) = self.max_findings.filter(|&most| facts.findings.len() > most) {
            let (count, first) = (facts.findings.len(), &facts.findings[0]);
            let what = format!("has a finding count of {count}, and --max-findings allows {most}");
            let remedy =
                format!("on line {} of the assembly, {}; {}", first.assembly_line, first.message, first.remedy);
            found.push(Diagnostic::error(span, about(&what), remedy));
        }
        found
    }
}
