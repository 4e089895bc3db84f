//! What a function needs from the rest of the module: symbols, its place in LDS, and the inputs of its callees.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::ir::{self, Binding, SymbolId, SymbolInfo, Visibility};
use crate::llvm::{self, FunctionId, GlobalId, Module, Op, Query, Space, Symbol};

bitflags::bitflags! {
    /// The implicit inputs that a function or one of its callees reads.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Needs: u16 {
        const DISPATCH_PTR = 1;
        const QUEUE_PTR = 1 << 1;
        const IMPLICIT_ARGS = 1 << 2;
        const DISPATCH_ID = 1 << 3;
        const GROUP_X = 1 << 4;
        const GROUP_Y = 1 << 5;
        const GROUP_Z = 1 << 6;
        const ITEM_X = 1 << 7;
        const ITEM_Y = 1 << 8;
        const ITEM_Z = 1 << 9;
        const ITEMS = 7 << 7;
    }
}

impl Needs {
    pub fn of(query: Query) -> Needs {
        match query {
            Query::DispatchPtr => Needs::DISPATCH_PTR,
            Query::QueuePtr => Needs::QUEUE_PTR,
            Query::ImplicitArgPtr => Needs::IMPLICIT_ARGS,
            Query::DispatchId => Needs::DISPATCH_ID,
            Query::WorkgroupId(axis) => Needs::from_bits_retain(Needs::GROUP_X.bits() << axis),
            Query::WorkitemId(axis) => Needs::from_bits_retain(Needs::ITEM_X.bits() << axis),
            Query::KernargPtr | Query::Aperture(_) | Query::StaticLdsSize => Needs::empty(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Usage {
    pub needs: Needs,
    pub makes_calls: bool,
    /// The bytes of static LDS; the dynamic part starts there.
    pub lds_bytes: u64,
    callees: Vec<FunctionId>,
    /// The LDS variables that it names.
    globals: FixedBitSet,
    /// The LDS variables that only kernels name, by ascending id, with their offsets.
    own_lds: Vec<(GlobalId, u64)>,
}

/// Functions that are not kernels cannot know who calls them. So the LDS variables that they name come first, at the
/// same offsets in every kernel that makes calls, and if they name dynamic LDS all those kernels have the same size.
pub struct Linkage {
    usages: Vec<Usage>,
    shared_lds: Vec<(GlobalId, u64)>,
}

impl Linkage {
    pub fn new(module: &Module) -> Self {
        let has_lds = module.globals.iter().any(|global| global.space == Space::Local);
        let mut usages: Vec<_> = module.functions.iter().map(|function| scan(module, function, has_lds)).collect();
        inherit_needs(&mut usages);

        let mut shared = FixedBitSet::with_capacity(module.globals.len());
        let callable = module.functions.iter().zip(&usages).filter(|(function, _)| !function.is_kernel);
        callable.for_each(|(_, usage)| shared.union_with(&usage.globals));
        let shares = |function: &llvm::Function, usage: &Usage| usage.makes_calls || !function.is_kernel;
        let sharing = module.functions.iter().zip(&usages).filter(|(function, usage)| shares(function, usage));
        let reserved = sharing.map(|(function, _)| function.attributes.reserved_lds).max().unwrap_or(0);
        let (shared_lds, shared_bytes) = place_lds(module, shared.ones(), reserved);
        for (function, usage) in module.functions.iter().zip(&mut usages) {
            (usage.own_lds, usage.lds_bytes) = match shares(function, usage) {
                true => place_lds(module, usage.globals.difference(&shared), shared_bytes),
                false => place_lds(module, usage.globals.ones(), function.attributes.reserved_lds),
            };
            let dynamic =
                usage.globals.ones().map(|index| &module.globals[index]).filter(|global| is_dynamic_lds(global));
            usage.lds_bytes = usage.lds_bytes.next_multiple_of(dynamic.map(alignment).max().unwrap_or(1));
        }
        if shared.ones().any(|index| is_dynamic_lds(&module.globals[index])) {
            let align = module.globals.iter().filter(|global| is_dynamic_lds(global)).map(alignment).max().unwrap_or(1);
            let mut sharing: Vec<_> =
                module.functions.iter().zip(&mut usages).filter(|(function, usage)| shares(function, usage)).collect();
            let largest = sharing.iter().map(|(_, usage)| usage.lds_bytes).max().unwrap_or(0).next_multiple_of(align);
            sharing.iter_mut().for_each(|(_, usage)| usage.lds_bytes = largest);
        }
        Self { usages, shared_lds }
    }

    pub fn usage(&self, function: FunctionId) -> &Usage {
        &self.usages[function.index()]
    }

    pub fn lds_offset(&self, function: FunctionId, global: GlobalId) -> u32 {
        let usage = self.usage(function);
        let find = |places: &[(GlobalId, u64)]| {
            places.binary_search_by_key(&global, |place| place.0).ok().map(|index| places[index].1)
        };
        find(&usage.own_lds).or_else(|| find(&self.shared_lds)).unwrap_or(usage.lds_bytes) as u32
    }

    /// The module's symbols and data, without functions yet.
    pub fn program(&self, module: &Module) -> ir::Program {
        let names = module
            .functions
            .iter()
            .map(|function| &function.name)
            .chain(module.globals.iter().map(|global| &global.name));
        let stand_ins: FxHashSet<_> =
            module.aliases.iter().filter_map(|alias| Some(symbol(module, alias.stand_in?))).collect();
        let mut program = ir::Program { symbols: names.cloned().collect(), ..ir::Program::default() };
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
        program
    }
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

pub fn symbol(module: &Module, symbol: Symbol) -> SymbolId {
    SymbolId::new(match symbol {
        Symbol::Function(id) => id.index(),
        Symbol::Global(id) => module.functions.len() + id.index(),
    })
}

fn is_dynamic_lds(global: &llvm::Global) -> bool {
    global.space == Space::Local && !global.is_defined && global.size == 0
}

fn alignment(global: &llvm::Global) -> u64 {
    global.align.max(1).into()
}

fn scan(module: &Module, function: &llvm::Function, has_lds: bool) -> Usage {
    let mut usage = Usage::default();
    if function.is_declaration() || (function.attributes.is_interposable && !function.is_kernel) {
        usage.needs = Needs::all();
    } else if function.reads_implicit_args {
        usage.needs = Needs::IMPLICIT_ARGS;
    }
    for inst in function.blocks.iter().flat_map(|block| &block.insts).map(|&value| &function[value]) {
        match inst.op {
            Op::Query(query) => usage.needs |= Needs::of(query),
            Op::Call(callee, _) => usage.callees.push(callee),
            Op::CallIndirect(_) => (usage.needs, usage.makes_calls) = (Needs::all(), true),
            _ => {}
        }
        for &arg in inst.args.iter().filter(|_| has_lds) {
            if let Op::GlobalAddress(global) = function[arg].op
                && module.globals[global.index()].space == Space::Local
            {
                usage.globals.grow_and_insert(global.index());
            }
        }
    }
    usage.makes_calls |= !usage.callees.is_empty();
    usage
}

fn inherit_needs(usages: &mut [Usage]) {
    let mut callers = vec![Vec::new(); usages.len()];
    for (caller, usage) in usages.iter().enumerate() {
        usage.callees.iter().for_each(|callee| callers[callee.index()].push(caller));
    }
    let mut pending: Vec<_> = (0..usages.len()).collect();
    while let Some(callee) = pending.pop() {
        let needs = usages[callee].needs;
        for &caller in &callers[callee] {
            if !usages[caller].needs.contains(needs) {
                usages[caller].needs |= needs;
                pending.push(caller);
            }
        }
    }
}

/// Places the static LDS variables among some globals, the most aligned first, and gives the end of the last.
fn place_lds(module: &Module, globals: impl Iterator<Item = usize>, start: u64) -> (Vec<(GlobalId, u64)>, u64) {
    let is_static =
        |&index: &usize| module.globals[index].space == Space::Local && !is_dynamic_lds(&module.globals[index]);
    let mut places: Vec<_> = globals.filter(is_static).map(|index| (GlobalId(index as u32), 0)).collect();
    let mut end = start;
    for align in (0..u32::BITS).rev().map(|power| 1 << power) {
        for (id, offset) in &mut places {
            let global = &module.globals[id.index()];
            if alignment(global).next_power_of_two() == align {
                *offset = end.next_multiple_of(align);
                end = (*offset + global.size.min(1 << 32)).min(1 << 40);
            }
        }
    }
    (places, end)
}
