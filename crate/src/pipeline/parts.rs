//! A module, compiled part by part.
//!
//! Most kernels of a library call nothing, so each can be read and compiled as if it were alone in its file. The outline
//! puts them in runs, and all the rest in the first part. A thread takes a part from text to final code while it is in
//! the cache. The results are joined in the order of the parts, which depends on the text alone. If any part fails, the
//! module is compiled in one piece, so that its errors are listed as those of any other input are.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::read::{self, Selected};
use super::{Kept, Progress, function};
use crate::diagnostic::Diagnostic;
use crate::emit::{self, Body, FunctionCode};
use crate::ir::{self, Function, OperandKind, Program, SourceFile, SourceMap, SymbolId};
use crate::trace::Trace;
use crate::{Options, Pass, limits, llvm, parallel};

/// Fewer values than this are compiled before threads would have started.
const VALUES_FOR_THREADS: usize = 8192;

pub struct Whole<Code> {
    pub program: Program,
    /// One for each function.
    pub bodies: Vec<Body<Code>>,
    pub trace: Trace,
    pub snapshots: Vec<(Pass, Program)>,
    pub notices: Vec<Diagnostic>,
}

/// A part after the passes.
struct Compiled {
    selected: Selected,
    /// These three have an entry for each function.
    positions: Vec<usize>,
    code: Vec<FunctionCode>,
    snapshots: Vec<Vec<Function>>,
}

type Watcher<'a> = &'a mut (dyn FnMut(Progress) + Send);

pub fn compile<Code: Kept>(source: &str, options: &Options, progress: Watcher) -> Result<Whole<Code>, Vec<Diagnostic>> {
    if let Some(whole) = in_parts(source, options, progress) {
        return Ok(whole);
    }
    let selected = read::whole(source, options)?;
    let positions = (0..selected.program.functions.len()).collect();
    let mut joint = Joint::default();
    joint.add(run_passes(selected, positions, options, progress)?)?;
    Ok(joint.finish(options))
}

fn in_parts<Code: Kept>(source: &str, options: &Options, progress: Watcher) -> Option<Whole<Code>> {
    if options.kernel.is_some() || !(llvm::PART_BYTES..=limits::TEXT_BYTES).contains(&source.len()) {
        return None;
    }
    let input = llvm::Input::new(source, options.target).ok().filter(|_| !ir::text::is_regatta_ir(source))?;
    let parts = Some(input.outline().split()).filter(|parts| !parts.is_empty())?;
    let functions = parts.iter().map(|part| part.positions.len()).sum();
    let compile_part = |mut part: llvm::Part| {
        let positions = std::mem::take(&mut part.positions);
        let selected = read::part(&input, part, options).ok()?;
        let is_as_outlined = selected.program.functions.len() == positions.len();
        is_as_outlined.then(|| run_passes(selected, positions, options, &mut |_| {}).ok())?
    };
    let mut joint = Joint::default();
    let add = |part: Option<Compiled>| {
        let part = part.filter(|part| !joint.may_be_called_by(&part.selected.program)).ok_or(())?;
        joint.add(part).map_err(drop)?;
        progress(Progress { done: joint.functions.len(), functions });
        Ok::<(), ()>(())
    };
    parallel::in_order(parts.into_iter(), true, compile_part, add).ok()?;
    Some(joint.finish(options))
}

fn run_passes(
    mut selected: Selected,
    positions: Vec<usize>,
    options: &Options,
    progress: Watcher,
) -> Result<Compiled, Diagnostic> {
    let Selected { program, trace, notices } = &mut selected;
    notices.extend(options.set_budgets(program)?);
    for event in &mut trace.events {
        event.function = positions[event.function as usize] as u32;
    }
    let Program { functions, symbols, is_from_text, .. } = program;
    let (count, values) = (functions.len(), functions.iter().map(Function::value_count).sum::<usize>());
    let (mut code, mut snapshots) = (Vec::with_capacity(count), Vec::with_capacity(count));
    parallel::in_order(
        functions.iter_mut().zip(&positions),
        count > 1 && values > VALUES_FOR_THREADS,
        |(function, &index)| function::compile(function, index, symbols, *is_from_text, options),
        |products| {
            let products = products?;
            trace.append(products.trace);
            code.push(products.code);
            snapshots.push(products.snapshots);
            progress(Progress { done: code.len(), functions: count });
            Ok::<(), Diagnostic>(())
        },
    )?;
    Ok(Compiled { selected, positions, code, snapshots })
}

/// The parts so far.
struct Joint<Code> {
    /// The first part, without its functions. It has all the data.
    first: Option<Selected>,
    functions: Vec<Finished<Code>>,
    has_callees: bool,
    /// The numbers of the program's symbols, once a later part has needed one.
    symbols: FxHashMap<String, SymbolId>,
    files: Vec<SourceFile>,
    sources: Vec<SourceMap>,
}

struct Finished<Code> {
    position: usize,
    function: Function,
    snapshots: Vec<Function>,
    body: Body<Code>,
}

impl<Code> Default for Joint<Code> {
    fn default() -> Self {
        let (functions, symbols, files, sources) = Default::default();
        Self { first: None, functions, has_callees: false, symbols, files, sources }
    }
}

impl<Code: Kept> Joint<Code> {
    /// A call through a pointer or another file can reach a function that the caller's text does not name. The two
    /// must then share their budget and their LDS.
    fn may_be_called_by(&self, part: &Program) -> bool {
        self.has_callees && part.functions.iter().any(Function::makes_calls)
    }

    fn add(&mut self, part: Compiled) -> Result<(), Diagnostic> {
        let Compiled { mut selected, positions, code, snapshots } = part;
        let program = &mut selected.program;
        Arc::make_mut(&mut program.sources).renumber(&mut self.files);
        let bodies = emit::bodies(program, code, &positions)?;
        if Code::WITH_IR {
            self.sources.push(Arc::unwrap_or_clone(std::mem::take(&mut program.sources)));
        }
        let functions = std::mem::take(&mut program.functions).into_iter().zip(snapshots);
        for (((mut function, mut snapshots), body), position) in functions.zip(bodies).zip(positions) {
            self.has_callees |= function.kernel.is_none();
            if Code::WITH_IR {
                for version in snapshots.iter_mut().chain([&mut function]) {
                    self.adopt_symbols(version, &program.symbols);
                }
            } else {
                function = function.into_heading();
            }
            self.functions.push(Finished { position, function, snapshots, body: Code::keep(body, program.target) });
        }
        let Some(first) = &mut self.first else {
            self.first = Some(selected);
            return Ok(());
        };
        first.trace.append(selected.trace);
        for notice in selected.notices {
            // What is said of the module as a whole, each part says.
            if first.notices.iter().all(|known| known.message != notice.message) {
                first.notices.push(notice);
            }
        }
        Ok(())
    }

    /// Makes a later part's function count its symbols as the first part does.
    fn adopt_symbols(&mut self, function: &mut Function, names: &[String]) {
        let Some(Selected { program, .. }) = &mut self.first else { return };
        if self.symbols.is_empty() {
            self.symbols = program.symbols.iter().cloned().zip((0..).map(SymbolId::new)).collect();
        }
        let insts = function.blocks.iter_mut().flat_map(|block| &mut block.insts);
        for operand in insts.flat_map(|inst| &mut inst.operands) {
            if let OperandKind::Symbol(symbol, _) = &mut operand.kind {
                let name = &names[symbol.index()];
                *symbol = *self.symbols.entry(name.clone()).or_insert_with(|| {
                    program.symbols.push(name.clone());
                    SymbolId::new(program.symbols.len() - 1)
                });
            }
        }
    }

    fn finish(mut self, options: &Options) -> Whole<Code> {
        let Selected { mut program, mut trace, notices } = self.first.expect("a module has a part");
        program.sources = SourceMap::join(self.files, &self.sources).into();
        trace.group_by_function();
        let wanted = Pass::ALL.into_iter().filter(|pass| options.snapshots.contains(pass));
        let mut snapshots: Vec<_> = wanted.map(|pass| (pass, program.without_functions())).collect();
        let mut bodies = Vec::with_capacity(self.functions.len());
        self.functions.sort_by_cached_key(|finished| finished.position);
        for finished in self.functions {
            for ((_, snapshot), function) in snapshots.iter_mut().zip(finished.snapshots) {
                snapshot.functions.push(function);
            }
            program.functions.push(finished.function);
            bodies.push(finished.body);
        }
        Whole { program, bodies, trace, snapshots, notices }
    }
}
