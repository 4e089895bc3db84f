//! One kernel of a program, with what it leads to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{OperandKind, Program, SymbolId};
use crate::diagnostic::Diagnostic;
use crate::names;

impl Program {
    /// Drops the functions, data and aliases that a kernel does not name, directly or through others.
    pub fn keep_only(&mut self, kernel: &str) -> Result<(), Diagnostic> {
        let kernels = self.functions.iter().filter(|function| function.kernel.is_some());
        let kernels: Vec<&str> = kernels.map(|function| &*function.name).collect();
        let mut work = vec![kernels[names::choose_kernel(kernel, &kernels)?]];

        let mut mentions: FxHashMap<&str, Vec<SymbolId>> = FxHashMap::default();
        for function in &self.functions {
            let symbols = function.insts().flat_map(|inst| inst.uses()).filter_map(|source| match source.kind {
                OperandKind::Symbol(symbol, _) => Some(symbol),
                _ => None,
            });
            mentions.insert(&function.name, symbols.collect());
        }
        for global in &self.globals {
            mentions.insert(&global.name, global.relocations.iter().map(|&(_, symbol, _)| symbol).collect());
        }
        for alias in &self.object.aliases {
            mentions.insert(&alias.name, vec![alias.target]);
        }
        let mut needed = FxHashSet::default();
        while let Some(name) = work.pop() {
            needed.insert(name.to_owned());
            work.extend(mentions.remove(name).into_iter().flatten().map(|symbol| &*self.symbols[symbol.index()]));
        }
        self.functions.retain(|function| needed.contains(&function.name));
        self.globals.retain(|global| needed.contains(&global.name));
        self.object.aliases.retain(|alias| needed.contains(&alias.name));
        Ok(())
    }
}
