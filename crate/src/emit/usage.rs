//! The registers and the stack that each function needs together with everything it may call.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::registers::RegisterCounts;
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, OperandKind, Program};
use crate::limits;
use crate::target::Op;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub registers: RegisterCounts,
    /// Bytes per lane, along the deepest chain of calls that is known. A kernel's includes one round of each recursion.
    pub scratch_bytes: u32,
    /// Recursion, an unknown callee or an object of variable size makes the stack's true size unknown.
    pub dynamic_stack: bool,
}

impl Usage {
    pub fn has_scratch(self) -> bool {
        self.scratch_bytes > 0 || self.dynamic_stack
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// By its index in the program.
    Defined(usize),
    External,
    /// Through a pointer.
    Unknown,
}

/// For each function, where each of its `call` instructions leads, in their order.
pub fn call_targets(program: &Program) -> Vec<Vec<Callee>> {
    let by_name = program.functions.iter().map(|function| &*function.name).zip(0..).collect();
    let targets =
        |function: &Function| if function.makes_calls() { callees(program, function, &by_name) } else { Vec::new() };
    program.functions.iter().map(targets).collect()
}

/// One for each function.
pub fn usages(program: &Program) -> Result<Vec<Usage>, Diagnostic> {
    let functions = &program.functions;
    let own = |function: &Function| Usage {
        registers: RegisterCounts::of(function),
        scratch_bytes: function.frame_bytes.max(function.object_bytes),
        dynamic_stack: function.dynamic_stack,
    };
    let own: Vec<Usage> = functions.iter().map(own).collect();
    if !functions.iter().any(Function::makes_calls) {
        return Ok(own);
    }

    // One more node stands for the target of an indirect call, which may be any function.
    let (any, mut usages) = (functions.len(), own.clone());
    usages.push(Usage { registers: RegisterCounts::none(program.target), scratch_bytes: 0, dynamic_stack: true });
    let targets = call_targets(program);
    let (mut callers, mut calls) = (vec![Vec::new(); any + 1], vec![Vec::new(); any + 1]);
    let mut calls_external = vec![false; any + 1];
    for (caller, function) in functions.iter().enumerate() {
        let mut link = |callee: usize, caller: usize| {
            callers[callee].push(caller);
            calls[caller].push(callee);
        };
        if function.kernel.is_none() {
            link(caller, any);
        }
        for &callee in &targets[caller] {
            match callee {
                Callee::Defined(callee) => link(callee, caller),
                Callee::Unknown => link(any, caller),
                Callee::External => (calls_external[caller], usages[caller].dynamic_stack) = (true, true),
            }
        }
    }

    calls_external[any] = !callers[any].is_empty() && refers_to_another_file(program);

    // Callees first. What is left over can reach a cycle.
    let mut open_calls: Vec<usize> = calls.iter().map(Vec::len).collect();
    let frame = |node: usize| own.get(node).map_or(0, |own| own.scratch_bytes);
    let mut finished: Vec<usize> = (0..=any).filter(|&node| open_calls[node] == 0).collect();
    while let Some(callee) = finished.pop() {
        for &caller in &callers[callee] {
            let through = frame(caller).saturating_add(usages[callee].scratch_bytes);
            usages[caller].scratch_bytes = usages[caller].scratch_bytes.max(through);
            open_calls[caller] -= 1;
            finished.extend((open_calls[caller] == 0).then_some(caller));
        }
    }
    for node in (0..=any).filter(|&node| open_calls[node] > 0) {
        usages[node].dynamic_stack = true;
        if functions.get(node).is_some_and(|function| function.kernel.is_some()) {
            usages[node].scratch_bytes = deepest_chain(node, &calls, frame);
        }
    }

    let mut changed: Vec<usize> = (0..=any).collect();
    while let Some(callee) = changed.pop() {
        for &caller in &callers[callee] {
            let before = (usages[caller], calls_external[caller]);
            usages[caller].registers = usages[caller].registers.max(usages[callee].registers);
            usages[caller].dynamic_stack |= usages[callee].dynamic_stack;
            calls_external[caller] |= calls_external[callee];
            changed.extend((before != (usages[caller], calls_external[caller])).then_some(caller));
        }
    }

    usages.pop();
    for ((function, usage), external) in functions.iter().zip(&mut usages).zip(calls_external) {
        if function.kernel.is_some() {
            check_budget(function, usage.registers)?;
            limits::check_scratch(usage.scratch_bytes, function.span)?;
            if external {
                usage.registers = whole_budget(function, usage.registers);
            }
        }
    }
    Ok(usages)
}

/// The stack that `root` takes if no function is entered twice. The runtime's default for a dynamic stack is small, and
/// need not hold even one frame.
pub fn deepest_chain(root: usize, calls: &[Vec<usize>], frame: impl Fn(usize) -> u32) -> u32 {
    // A function that is still on the path counts as 0.
    let mut depths = FxHashMap::from_iter([(root, 0)]);
    let mut path = vec![(root, calls[root].iter())];
    while let Some((node, mut rest)) = path.pop() {
        if let Some(&callee) = rest.find(|callee| !depths.contains_key(callee)) {
            depths.insert(callee, 0);
            path.extend([(node, rest), (callee, calls[callee].iter())]);
        } else {
            let below = calls[node].iter().map(|callee| depths[callee]).max().unwrap_or(0);
            depths.insert(node, frame(node).saturating_add(below));
        }
    }
    depths[&root]
}

/// Whether code or data holds the address of a symbol that the file does not define, so that a pointer may lead there.
fn refers_to_another_file(program: &Program) -> bool {
    let functions = program.functions.iter().map(|function| &function.name);
    let defined: FxHashSet<_> = functions.chain(program.globals.iter().map(|global| &global.name)).collect();
    let sources = program.functions.iter().flat_map(Function::insts).flat_map(|inst| inst.uses());
    let in_code = sources.filter_map(|source| match source.kind {
        OperandKind::Symbol(symbol, _) => Some(symbol),
        _ => None,
    });
    let in_data = program.globals.iter().flat_map(|global| &global.relocations).map(|&(_, symbol, _)| symbol);
    in_code.chain(in_data).any(|symbol| !defined.contains(&program.symbols[symbol.index()]))
}

fn callees(program: &Program, function: &Function, by_name: &FxHashMap<&str, usize>) -> Vec<Callee> {
    let mut addresses = FxHashMap::default();
    for inst in function.insts() {
        if let ([address], [source]) = (inst.defs(), inst.uses())
            && let (OperandKind::Symbol(symbol, _), Some(&first)) = (source.kind, address.values.first())
        {
            addresses.insert(function.origin(first), &*program.symbols[symbol.index()]);
        }
        // An address that is loaded from the global offset table.
        if inst.op == Op::s_load_dwordx2
            && let (Some(&first), Some(&entry)) = (inst.defs()[0].values.first(), inst.uses()[0].values.first())
            && let Some(&name) = addresses.get(&function.origin(entry))
            && !program.globals.iter().any(|global| global.name == name)
        {
            addresses.insert(function.origin(first), name);
        }
    }
    let calls = function.insts().filter(|inst| inst.op == Op::call);
    let names = calls.map(|call| addresses.get(&function.origin(*call.uses()[0].values.first()?)));
    names
        .map(|name| match name {
            Some(name) => by_name.get(name).map_or(Callee::External, |&index| Callee::Defined(index)),
            None => Callee::Unknown,
        })
        .collect()
}

/// Code in another file may use any register that the kernel's budget allows.
fn whole_budget(function: &Function, known: RegisterCounts) -> RegisterCounts {
    let (total, files) = (function.budget.vgprs.count, &function.target.registers);
    let granule = files.accum_granule.max(1);
    let vgprs = if known.agprs == 0 { total } else { (total - known.agprs) / granule * granule }.min(files.vgprs);
    let agprs = total.saturating_sub(vgprs.next_multiple_of(granule)).min(files.agprs);
    known.max(RegisterCounts { vgprs, agprs, sgprs: function.budget.sgprs.count, ..known })
}

fn check_budget(kernel: &Function, counts: RegisterCounts) -> Result<(), Diagnostic> {
    let files = [("VGPRs", counts.vector_total(), &kernel.budget.vgprs), ("SGPRs", counts.sgprs, &kernel.budget.sgprs)];
    let Some((file, count, limit)) = files.into_iter().find(|(_, count, limit)| *count > limit.count) else {
        return Ok(());
    };
    Err(Diagnostic::error(
        kernel.span,
        format!(
            "with the functions it calls, `{}` takes {count} {file}, but its budget is {}, set by {}",
            kernel.name, limit.count, limit.set_by
        ),
        "raise the budget, or inline the callees",
    ))
}
