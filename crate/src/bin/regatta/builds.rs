//! From an input of `inspect` or `diff` to its explanations, one for each code object.

use regatta::diagnostic::Diagnostic;
use regatta::mc::binary::{self, CodeObject};
use regatta::names;
use regatta::report::{BuildOptions, Explanation, Report};

use crate::failure::Failure;
use crate::files::{Binary, Source};
use crate::progress::ProgressLine;

/// A text, or one code object of a file.
pub struct Part {
    /// As messages show it.
    pub name: String,
    pub explanation: Explanation,
    pub report: Report,
}

impl Part {
    pub fn new(name: String, explanation: Explanation) -> Self {
        Self { name, report: explanation.report(), explanation }
    }

    pub fn of_assembly(source: &Source, options: &BuildOptions) -> Result<Self, Failure> {
        let explanation = Explanation::of_build(&source.text, options);
        Ok(Self::new(source.name.clone(), explanation.map_err(|faults| Failure::in_source(source, &faults))?))
    }

    /// For messages that point into its assembly.
    pub fn source(&self) -> Source {
        Source::new(self.name.clone(), self.explanation.text().into())
    }
}

/// Adds the functions of a further part to the report of the whole file.
pub fn merge(whole: &mut Option<Report>, part: Report) {
    match whole {
        Some(whole) => whole.functions.extend(part.functions),
        None => *whole = Some(part),
    }
}

/// Visits at least one part. A library holds hundreds, so they are made one at a time. Their lines are numbered as in one
/// listing of them all.
pub fn visit_code_objects(
    file: &Binary,
    options: &BuildOptions,
    mut visit: impl FnMut(Part) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let refused = |faults: &[Diagnostic]| {
        let faults: Vec<_> =
            faults.iter().map(|fault| Diagnostic { span: Default::default(), ..fault.clone() }).collect();
        Failure::in_source(&Source::new(file.name.clone(), Vec::new()), &faults)
    };
    let mut options = options.clone();
    let objects = binary::read(&file.bytes, options.target).map_err(|fault| refused(&[fault]))?;
    let objects = choose(objects, &mut options.kernel).map_err(|fault| refused(&[fault]))?;
    let mut progress = ProgressLine::new();
    for (number, object) in (1..).zip(&objects) {
        progress.show(format_args!("code object {number} of {}", objects.len()));
        let binary::Disassembly { text, module } =
            object.disassemble_for(options.kernel.as_deref()).map_err(|fault| refused(&[fault]))?;
        let lines = if number < objects.len() { text.lines().count() as u32 } else { 0 };
        let explanation = Explanation::of_module(text, module, &options).map_err(|faults| refused(&faults))?;
        let place = if object.origin.is_empty() { String::new() } else { format!(" ({})", object.origin) };
        let mut part = Part::new(format!("the assembly of {}{place}", file.name), explanation);
        for function in part.report.functions.iter_mut().filter(|_| !object.origin.is_empty()) {
            function.code_object = Some(object.origin.clone());
        }
        options.lines_before = options.lines_before.saturating_add(lines);
        visit(part)?;
    }
    Ok(())
}

/// Of several code objects, those that have the kernel, or any function if none is named. The kernel's name becomes its symbol.
fn choose(objects: Vec<CodeObject>, kernel: &mut Option<String>) -> Result<Vec<CodeObject>, Diagnostic> {
    if objects.len() == 1 && !objects[0].is_large() {
        return Ok(objects);
    }
    let list = |object: &CodeObject| if kernel.is_some() { object.kernels().to_vec() } else { object.functions() };
    let functions: Vec<Vec<String>> = objects.iter().map(list).collect();
    let mut symbols: Vec<&str> = functions.iter().flatten().map(String::as_str).collect();
    symbols.sort_unstable();
    symbols.dedup();
    if let Some(wanted) = kernel {
        *wanted = symbols[names::choose_kernel(wanted, &symbols)?].into();
    }
    // If none has a function, the first is kept so that it can say so.
    let is_wanted = |own: &[String]| own.iter().any(|symbol| kernel.as_ref().is_none_or(|wanted| symbol == wanted));
    let kept = objects.into_iter().zip(&functions).filter(|(_, own)| symbols.is_empty() || is_wanted(own));
    Ok(kept.map(|(object, _)| object).collect())
}
