//! Where each LDS variable lies.
//!
//! A function that is not a kernel cannot know which kernel it runs in. So the variables that such functions name come
//! first, at the same offsets in every kernel that makes calls, and each kernel's own follow. Dynamic LDS starts where
//! a kernel's static variables end; if a callee names it, all those kernels are padded to end at the same place.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::PrimaryMap;

use crate::llvm::{Function, FunctionId, Global, GlobalId, Module, Op, Space};

/// Far more than a GPU has, which is reported later. Sizes and ends are cut off at these, so that no sum overflows.
const LARGEST_VARIABLE: u64 = 1 << 32;
const LARGEST_END: u64 = 1 << 40;

/// Some static variables, one after another.
struct Segment {
    offsets: BTreeMap<GlobalId, u64>,
    end: u64,
    /// Whether dynamic LDS follows it.
    is_open: bool,
}

pub struct LdsLayout {
    /// The variables that functions other than kernels name.
    common: Segment,
    /// The others that each function names.
    own: PrimaryMap<FunctionId, Segment>,
}

impl LdsLayout {
    pub fn new(module: &Module, makes_calls: impl Fn(FunctionId) -> bool) -> Self {
        let function = |id: FunctionId| &module.functions[id.index()];
        let uses_common = |id: FunctionId| makes_calls(id) || !function(id).is_kernel;
        let has_lds = module.globals.iter().any(|global| global.space == Space::Local);
        let named: PrimaryMap<FunctionId, _> = module
            .functions
            .iter()
            .map(|each| if has_lds { variables_of(module, each) } else { BTreeSet::new() })
            .collect();

        let in_callees: BTreeSet<GlobalId> = named
            .iter()
            .filter(|&(id, _)| !function(id).is_kernel)
            .flat_map(|(_, variables)| variables)
            .copied()
            .collect();
        let reserved = named.keys().filter(|&id| uses_common(id)).map(|id| function(id).attributes.reserved_lds).max();
        let common = place(module, in_callees.iter().copied(), reserved.unwrap_or(0));

        let mut own = PrimaryMap::new();
        for (id, variables) in &named {
            let mut segment = if uses_common(id) {
                place(module, variables.difference(&in_callees).copied(), common.end)
            } else {
                place(module, variables.iter().copied(), function(id).attributes.reserved_lds)
            };
            let globals = variables.iter().map(|id| &module.globals[id.index()]);
            segment.is_open = globals.clone().any(is_dynamic);
            segment.end = segment.end.next_multiple_of(dynamic_alignment(globals));
            own.push(segment);
        }
        if in_callees.iter().any(|id| is_dynamic(&module.globals[id.index()])) {
            let largest = own.iter().filter(|&(id, _)| uses_common(id)).map(|(_, segment)| segment.end).max();
            let end = largest.unwrap_or(0).next_multiple_of(dynamic_alignment(module.globals.iter()));
            for (_, segment) in own.iter_mut().filter(|&(id, _)| uses_common(id)) {
                (segment.end, segment.is_open) = (end, true);
            }
        }
        Self { common, own }
    }

    /// Dynamic LDS starts here.
    pub fn static_bytes(&self, function: FunctionId) -> u64 {
        self.own[function].end
    }

    /// Whether a kernel, or a function that it may call, names a variable whose size the launch chooses.
    pub fn has_dynamic_variable(&self, kernel: FunctionId) -> bool {
        self.own[kernel].is_open
    }

    /// The address of a variable that the function names.
    pub fn offset(&self, module: &Module, function: FunctionId, variable: GlobalId) -> u32 {
        if is_dynamic(&module.globals[variable.index()]) {
            return self.static_bytes(function) as u32;
        }
        let offset = self.own[function].offsets.get(&variable).or_else(|| self.common.offsets.get(&variable));
        *offset.expect("every static variable that a function names is placed") as u32
    }
}

fn is_dynamic(global: &Global) -> bool {
    global.space == Space::Local && !global.is_defined && global.size == 0
}

fn alignment(global: &Global) -> u64 {
    u64::from(global.align).next_power_of_two()
}

fn dynamic_alignment<'a>(globals: impl Iterator<Item = &'a Global>) -> u64 {
    globals.filter(|global| is_dynamic(global)).map(alignment).max().unwrap_or(1)
}

fn variables_of(module: &Module, function: &Function) -> BTreeSet<GlobalId> {
    let mut variables = BTreeSet::new();
    for &arg in function.insts().flat_map(|value| &function[value].args) {
        if let Op::GlobalAddress(id) = function[arg].op
            && module.globals[id.index()].space == Space::Local
        {
            variables.insert(id);
        }
    }
    variables
}

/// Places the static ones among some variables, the most aligned first, which needs the least padding.
fn place(module: &Module, variables: impl Iterator<Item = GlobalId>, start: u64) -> Segment {
    let global = |id: GlobalId| &module.globals[id.index()];
    let mut variables: Vec<GlobalId> = variables.filter(|&id| !is_dynamic(global(id))).collect();
    variables.sort_by_key(|&id| Reverse(alignment(global(id))));
    let mut segment = Segment { offsets: BTreeMap::new(), end: start, is_open: false };
    for id in variables {
        let offset = segment.end.next_multiple_of(alignment(global(id)));
        segment.offsets.insert(id, offset);
        segment.end = (offset + global(id).size.min(LARGEST_VARIABLE)).min(LARGEST_END);
    }
    segment
}
