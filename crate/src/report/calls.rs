//! What a function costs together with all that it calls.

use rustc_hash::FxHashSet;

use super::explanation::Origin;
use super::{Compiled, Explanation, counted};
use crate::analysis::registers::RegisterCounts;
use crate::emit::{Callee, Usage, call_targets, deepest_chain};
use crate::ir::OperandKind;
use crate::target::Op;

/// A sentence names no more functions.
const NAMES_SHOWN: usize = 3;

outputs! {
    /// The spills of a function and of every function in the file that it may reach. Each instruction counts once.
    pub struct SpillsWithCallees {
        pub stores: usize,
        pub reloads: usize,
        /// Stores and reloads inside a loop, or in a function that is called inside one.
        pub in_loops: usize,
        /// Per lane along the deepest known chain of calls, stack objects included.
        pub scratch_bytes: u32,
        /// Recursion or an unknown callee may take more scratch than that.
        pub has_dynamic_stack: bool,
        /// The other functions that add to the counts.
        pub callees: Vec<String>,
        pub verdict: String,
    }
}

/// What a function adds to the figures of its callers.
pub struct Share {
    pub name: String,
    pub is_kernel: bool,
    pub calls: Vec<Call>,
    pub registers: RegisterCounts,
    pub frame_bytes: u32,
    pub stores: usize,
    pub reloads: usize,
    pub in_loops: usize,
    /// Its calls of, or references to, functions that the file does not define.
    pub external: Vec<String>,
}

pub struct Call {
    pub callee: Callee,
    pub is_in_loop: bool,
}

/// A function and all that it may call.
pub struct Reach<'a> {
    index: usize,
    shares: &'a [Share],
    /// In the order of the program.
    functions: Vec<Reached<'a>>,
}

struct Reached<'a> {
    index: usize,
    share: &'a Share,
    /// Some chain of calls to it goes through a loop.
    is_in_loop: bool,
}

impl Explanation {
    /// One for each function.
    pub(super) fn shares(&self) -> &[Share] {
        self.shares.get_or_init(|| match &self.origin {
            Origin::Compile(compile) => {
                let program = &compile.compilation.program;
                let functions = program.functions.iter().map(|function| &*function.name);
                let defined = functions.chain(program.globals.iter().map(|global| &*global.name)).collect();
                let targets = self.compiled_functions().zip(call_targets(program));
                targets.map(|(compiled, callees)| compiled.share(callees, &defined)).collect()
            }
            Origin::Build(_) => self.functions().filter_map(|subject| Some(subject.built()?.share())).collect(),
        })
    }

    /// A call through a pointer may lead to any function that is not a kernel, as it does for the descriptor.
    pub(super) fn reach(&self, function: usize) -> Reach<'_> {
        let shares = self.shares();
        // Each callee is followed at most twice: from outside every loop, and from inside one.
        let mut seen = FxHashSet::default();
        let mut pending = vec![(Callee::Defined(function), false)];
        while let Some((callee, is_in_loop)) = pending.pop() {
            if !seen.insert((callee, is_in_loop)) {
                continue;
            }
            match callee {
                Callee::Defined(index) => {
                    pending.extend(shares[index].calls.iter().map(|call| (call.callee, is_in_loop || call.is_in_loop)));
                }
                Callee::Unknown => {
                    let callable = (0..shares.len()).filter(|&index| !shares[index].is_kernel);
                    pending.extend(callable.map(|index| (Callee::Defined(index), is_in_loop)));
                }
                Callee::External => {}
            }
        }
        let mut reached = Vec::new();
        for &(callee, is_in_loop) in &seen {
            if let Callee::Defined(index) = callee
                && (is_in_loop || !seen.contains(&(callee, true)))
            {
                reached.push(Reached { index, share: &shares[index], is_in_loop });
            }
        }
        reached.sort_unstable_by_key(|function| function.index);
        Reach { index: function, shares, functions: reached }
    }
}

impl Compiled<'_> {
    fn share(&self, callees: Vec<Callee>, defined: &FxHashSet<&str>) -> Share {
        let (function, code) = (self.function, &self.facts.code);
        let sites = function.insts().filter(|inst| inst.op == Op::call);
        let is_in_loop = |id| code.index_of(id).is_some_and(|index| code.loop_depth(index) > 0);
        let calls = sites.zip(callees).map(|(site, callee)| Call { callee, is_in_loop: is_in_loop(site.id) }).collect();
        let mut share = Share {
            name: function.name.clone(),
            is_kernel: function.kernel.is_some(),
            calls,
            registers: RegisterCounts::of(function),
            frame_bytes: function.frame_bytes.max(function.object_bytes),
            stores: 0,
            reloads: 0,
            in_loops: 0,
            external: self.external_symbols(defined),
        };
        for transfer in self.spill_transfers() {
            share.stores += usize::from(transfer.is_store);
            share.reloads += usize::from(!transfer.is_store);
            share.in_loops += usize::from(transfer.loop_depth > 0);
        }
        share
    }

    fn external_symbols(&self, defined: &FxHashSet<&str>) -> Vec<String> {
        if !self.function.makes_calls() {
            return Vec::new();
        }
        let symbols = &self.compile.compilation.program.symbols;
        let mut named = Vec::new();
        for operand in self.function.insts().flat_map(|inst| inst.uses()) {
            if let OperandKind::Symbol(symbol, _) = operand.kind {
                named.push(symbol.index());
            }
        }
        named.sort_unstable();
        named.dedup();
        named
            .into_iter()
            .map(|index| &symbols[index])
            .filter(|name| !defined.contains(name.as_str()))
            .cloned()
            .collect()
    }
}

impl Reach<'_> {
    fn callees(&self) -> impl Iterator<Item = &Reached<'_>> {
        self.functions.iter().filter(|function| function.index != self.index)
    }

    pub fn own(&self) -> &Share {
        &self.shares[self.index]
    }

    /// By their indices, its own included.
    pub fn functions(&self) -> impl Iterator<Item = usize> {
        self.functions.iter().map(|function| function.index)
    }

    fn calls(&self) -> impl Iterator<Item = Callee> {
        self.functions.iter().flat_map(|function| &function.share.calls).map(|call| call.callee)
    }

    /// Whether a call may lead to code that is not in the file.
    pub fn may_leave(&self) -> bool {
        self.calls().any(|callee| !matches!(callee, Callee::Defined(_)))
    }

    /// What the code in this file takes, for a function that has no descriptor to say so.
    pub fn known_usage(&self) -> Usage {
        let place = |index| self.functions.binary_search_by_key(&index, |function| function.index).ok();
        let defined = |call: &Call| if let Callee::Defined(index) = call.callee { place(index) } else { None };
        let calls: Vec<Vec<usize>> =
            self.functions.iter().map(|function| function.share.calls.iter().filter_map(defined).collect()).collect();
        let root = place(self.index).expect("a function reaches itself");
        Usage {
            registers: self.known_registers(),
            scratch_bytes: deepest_chain(root, &calls, |place| self.functions[place].share.frame_bytes),
            dynamic_stack: self.may_leave() || self.calls().any(|callee| callee == Callee::Defined(self.index)),
        }
    }

    /// `own_verdict` is that on the function's own spills.
    pub fn spills(&self, own_verdict: &str, usage: Usage) -> SpillsWithCallees {
        let (mut stores, mut reloads, mut in_loops) = (0, 0, 0);
        for Reached { share, is_in_loop, .. } in &self.functions {
            stores += share.stores;
            reloads += share.reloads;
            in_loops += if *is_in_loop { share.stores + share.reloads } else { share.in_loops };
        }
        let spilling: Vec<_> = self.callees().filter(|callee| callee.share.stores + callee.share.reloads > 0).collect();
        let in_callees: usize = spilling.iter().map(|callee| callee.share.stores + callee.share.reloads).sum();
        let names: Vec<&str> = spilling.iter().map(|callee| &*callee.share.name).collect();
        let verdict = match in_loops {
            _ if names.is_empty() => own_verdict.into(),
            0 => format!("{in_callees} of {} in {}; none is inside a loop", stores + reloads, some_of(&names)),
            _ => format!("{in_callees} of {} in {}; {in_loops} inside loops", stores + reloads, some_of(&names)),
        };
        SpillsWithCallees {
            stores,
            reloads,
            in_loops,
            scratch_bytes: usage.scratch_bytes,
            has_dynamic_stack: usage.dynamic_stack,
            callees: names.into_iter().map(String::from).collect(),
            verdict,
        }
    }

    /// The registers that the code in this file takes.
    pub fn known_registers(&self) -> RegisterCounts {
        let counts = self.functions.iter().map(|function| function.share.registers);
        counts.reduce(RegisterCounts::max).expect("a function reaches itself")
    }

    /// The registers that it takes with the functions that it calls by name.
    pub fn surely_called_registers(&self) -> RegisterCounts {
        let (mut registers, mut seen, mut open) = (self.own().registers, FxHashSet::default(), vec![self.own()]);
        while let Some(share) = open.pop() {
            registers = registers.max(share.registers);
            for call in &share.calls {
                if let Callee::Defined(index) = call.callee
                    && seen.insert(index)
                {
                    open.push(&self.shares[index]);
                }
            }
        }
        registers
    }

    /// The call for which a kernel has to reserve registers that no code in this file uses.
    pub fn unknown_call(&self, taken: RegisterCounts) -> Option<String> {
        if taken == self.known_registers() || !self.may_leave() {
            return None;
        }
        let calls_out = |function: &&Reached| function.share.calls.iter().any(|call| call.callee == Callee::External);
        let external = self.functions.iter().filter(calls_out).flat_map(|function| &function.share.external);
        let mut names: Vec<&str> = external.map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        Some(match names[..] {
            [] => "a call through a pointer, which may leave this file".into(),
            _ => format!("the external call to {}", some_of(&names)),
        })
    }

    /// The callee that takes the most VGPRs, if that is more than the function takes itself.
    pub fn widest_callee(&self) -> Option<&str> {
        let own = self.own().registers.vector_total();
        let widest = self.callees().max_by_key(|callee| callee.share.registers.vector_total())?;
        (widest.share.registers.vector_total() > own).then_some(&widest.share.name)
    }
}

/// `f`, or `f, g, h and 2 other functions`.
fn some_of(names: &[&str]) -> String {
    let shown: Vec<String> = names.iter().take(NAMES_SHOWN).map(|name| name.escape_debug().to_string()).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {}", shown.join(", "), counted(more, "other function")),
    }
}
