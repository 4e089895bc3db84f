//! A build that someone else made. Its names and causes are what `inspect` recovers from the machine code.
//!
//! A value is named after its registers and the line that first writes it, as `v[4:7]@120`. The input of a build is its
//! assembly, so a line of the one is a line of the other.

mod causes;
mod graph;
mod peak;
mod summary;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::code::{Code, Positions};
use super::ranges::Segment;
use super::{Explanation, Node};
use crate::diagnostic::{Diagnostic, LineIndex, Span};
use crate::emit::Callee;
use crate::inspect::{self, Call, Inspection, Resources, Spills, Values};
use crate::mc::{Expr, Kind, Module, Symbol};
use crate::target::Target;
use crate::{Options, names};

/// What a build does not say of itself.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// For code that names no GPU.
    pub target: Option<&'static Target>,
    /// Explains just this kernel, with what it calls. It is a symbol or a demangled name.
    pub kernel: Option<String>,
    /// The bytes of LDS that a launch adds to each kernel's static LDS.
    pub dynamic_lds: Option<u32>,
    /// Lines are numbered as if so many came before the text, as those of a library's earlier code objects do.
    pub lines_before: u32,
}

impl From<&Options> for BuildOptions {
    fn from(options: &Options) -> Self {
        Self {
            target: options.target,
            kernel: options.kernel.clone(),
            dynamic_lds: options.dynamic_lds,
            ..Self::default()
        }
    }
}

pub(super) struct Build {
    pub text: String,
    pub module: Module,
    pub options: BuildOptions,
    functions: Vec<Facts>,
}

struct Facts {
    code: Code,
    values: Values,
    spills: Spills,
    calls: Vec<(Call, Callee)>,
    segments: OnceCell<Vec<Segment>>,
    nodes: OnceCell<Vec<Node>>,
}

/// One function of a build. Its nodes are numbered as its values are.
#[derive(Clone, Copy)]
pub struct Built<'a> {
    pub(crate) explanation: &'a Explanation,
    pub(crate) index: usize,
    pub(crate) code: &'a Code,
    pub(crate) values: &'a Values,
    pub(crate) spills: &'a Spills,
    build: &'a Build,
    facts: &'a Facts,
}

impl Build {
    pub fn new(text: String, module: Module, options: &BuildOptions) -> Result<Self, Diagnostic> {
        let mut resources = inspect::resources(&module)?;
        if resources.is_empty() {
            let remedy =
                "give code with a function in it: a label with `.type NAME,@function`, or a kernel's descriptor";
            return Err(Diagnostic::error(Span::default(), "there is no function here", remedy));
        }
        if let Some(wanted) = &options.kernel {
            resources = with_callees(&module, resources, wanted)?;
        }
        for function in &resources {
            check_lds(&module, function, options.dynamic_lds)?;
        }
        let calls = resolve_calls(&module, &resources);
        let (lines, positions) = (LineIndex::new(&text), Positions::new(&module));
        let line_at = |offset| lines.line(offset) + options.lines_before;
        let mut functions = Vec::with_capacity(resources.len());
        for (resources, calls) in resources.into_iter().zip(calls) {
            let inspection = Inspection::new(&module, resources);
            let values = inspection.values(&module);
            let spills = inspection.spills(&module, &values);
            let code = Code::of_build(&module, inspection, &positions, &line_at);
            functions.push(Facts { code, values, spills, calls, segments: OnceCell::new(), nodes: OnceCell::new() });
        }
        Ok(Self { text, module, options: options.clone(), functions })
    }

    pub fn function<'a>(&'a self, explanation: &'a Explanation, index: usize) -> Option<Built<'a>> {
        let facts @ Facts { code, values, spills, .. } = self.functions.get(index)?;
        Some(Built { explanation, index, code, values, spills, build: self, facts })
    }
}

/// For each function, its calls with where each leads among these functions.
fn resolve_calls(module: &Module, functions: &[Resources]) -> Vec<Vec<(Call, Callee)>> {
    let mut by_name: FxHashMap<&Symbol, usize> = functions.iter().map(|function| &function.name).zip(0..).collect();
    for kind in module.kinds() {
        if let Kind::Set(alias, Expr::Symbol(name, None)) = kind
            && let Some(&index) = by_name.get(name)
        {
            by_name.insert(alias, index);
        }
    }
    let resolve = |call: Call| {
        let callee = match &call.callee {
            Some(name) => by_name.get(name).map_or(Callee::External, |&index| Callee::Defined(index)),
            None => Callee::Unknown,
        };
        (call, callee)
    };
    functions.iter().map(|function| inspect::calls(module, function).into_iter().map(resolve).collect()).collect()
}

/// The kernel that a user means, and all that it may call.
fn with_callees(module: &Module, functions: Vec<Resources>, wanted: &str) -> Result<Vec<Resources>, Diagnostic> {
    let (kernels, callable): (Vec<usize>, Vec<usize>) =
        (0..functions.len()).partition(|&at| functions[at].kernel.is_some());
    let symbols: Vec<&str> = kernels.iter().map(|&at| functions[at].name.name()).collect();
    let mut open = vec![kernels[names::choose_kernel(wanted, &symbols)?]];
    let (calls, mut is_kept) = (resolve_calls(module, &functions), vec![false; functions.len()]);
    let mut callable = Some(callable);
    while let Some(function) = open.pop() {
        if std::mem::replace(&mut is_kept[function], true) {
            continue;
        }
        for (_, callee) in &calls[function] {
            match *callee {
                Callee::Defined(index) => open.push(index),
                Callee::Unknown => open.extend(callable.take().unwrap_or_default()),
                Callee::External => {}
            }
        }
    }
    Ok(functions.into_iter().zip(is_kept).filter(|&(_, is_kept)| is_kept).map(|(function, _)| function).collect())
}

fn check_lds(module: &Module, function: &Resources, dynamic_lds: Option<u32>) -> Result<(), Diagnostic> {
    let (Some(kernel), Some(bytes)) = (&function.kernel, dynamic_lds) else { return Ok(()) };
    let span = module.statements[function.statements.start].span;
    crate::options::check_dynamic_lds(module.target, function.name.name(), span, kernel.lds_bytes, bytes)
}
