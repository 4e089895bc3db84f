//! A module's symbols and data, as machine IR has them.

use rustc_hash::FxHashSet;

use crate::ir::{self, Binding, SymbolId, SymbolInfo, Visibility};
use crate::llvm::{self, FunctionId, GlobalId, Module, Space, Symbol};

/// The module's symbols and data, without functions yet.
pub fn empty_program(module: &Module) -> ir::Program {
    let names =
        module.functions.iter().map(|function| &function.name).chain(module.globals.iter().map(|global| &global.name));
    let stand_ins: FxHashSet<_> =
        module.aliases.iter().filter_map(|alias| Some(symbol(module, alias.stand_in?))).collect();
    let mut program =
        ir::Program { symbols: names.cloned().collect(), target: module.target, ..ir::Program::default() };
    let object = &mut program.object;
    let mut declare = |name: &String, info: &SymbolInfo| {
        if info.binding == Binding::Weak || info.visibility == Visibility::Hidden {
            let symbol = SymbolInfo { binding: info.binding, visibility: info.visibility, ..SymbolInfo::default() };
            object.externals.push(ir::External { name: name.clone(), symbol });
        }
    };
    for (function, id) in module.functions.iter().zip(0..) {
        if function.is_declaration() && !stand_ins.contains(&symbol(module, Symbol::Function(FunctionId(id)))) {
            declare(&function.name, &function.symbol);
        }
    }
    for (global, id) in module.globals.iter().zip(0..) {
        if global.space == Space::Local || stand_ins.contains(&symbol(module, Symbol::Global(GlobalId(id)))) {
            continue;
        }
        if global.is_defined {
            program.globals.push(data(module, global));
        } else {
            declare(&global.name, &global.symbol);
        }
    }
    for alias in &module.aliases {
        let (name, target) = (alias.name.clone(), symbol(module, alias.target));
        object.aliases.push(ir::Alias { name, symbol: alias.symbol.clone(), target, offset: alias.offset });
    }
    object.version = module.code_object_version.unwrap_or(object.version);
    object.printf_formats = module.printf_formats.clone();
    if !module.files.is_empty() {
        let headings = module.functions.iter().map(|function| (function.span, function.place));
        let places = module.origins.iter().map(|origin| (origin.span, origin.place)).chain(headings);
        program.sources = ir::SourceMap::new(module.files.clone(), places).into();
    }
    program
}

fn data(module: &Module, global: &llvm::Global) -> ir::Global {
    ir::Global {
        name: global.name.clone(),
        symbol: SymbolInfo { align: None, ..global.symbol.clone() },
        read_only: global.is_constant,
        align: global.align.max(global.symbol.align.unwrap_or(1)),
        size: global.size,
        bytes: global.bytes.clone(),
        relocations: global.relocations.iter().map(|at| (at.offset, symbol(module, at.symbol), at.addend)).collect(),
    }
}

/// The functions come first among the symbols.
pub fn symbol(module: &Module, symbol: Symbol) -> SymbolId {
    SymbolId::new(match symbol {
        Symbol::Function(id) => id.index(),
        Symbol::Global(id) => module.functions.len() + id.index(),
    })
}
