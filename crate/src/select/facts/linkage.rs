//! What a function needs from the rest of the module: the inputs of its callees, and its place in LDS.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::lds::LdsLayout;
use crate::llvm::{self, FunctionId, Module, Op, Query};
use crate::target::abi::Input;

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
    /// The one that a kernel's input meets. Hidden arguments are reached through the pointer to all the arguments.
    pub fn met_by(input: Input) -> Needs {
        match input {
            Input::DispatchPtr => Needs::DISPATCH_PTR,
            Input::QueuePtr => Needs::QUEUE_PTR,
            Input::KernargPtr => Needs::IMPLICIT_ARGS,
            Input::DispatchId => Needs::DISPATCH_ID,
            Input::GroupIdX => Needs::GROUP_X,
            Input::GroupIdY => Needs::GROUP_Y,
            Input::GroupIdZ => Needs::GROUP_Z,
        }
    }

    pub fn of(query: Query) -> Needs {
        match query {
            Query::DispatchPtr => Needs::DISPATCH_PTR,
            Query::QueuePtr => Needs::QUEUE_PTR,
            Query::ImplicitArgPtr => Needs::IMPLICIT_ARGS,
            Query::DispatchId => Needs::DISPATCH_ID,
            Query::WorkgroupId(axis) => [Needs::GROUP_X, Needs::GROUP_Y, Needs::GROUP_Z][usize::from(axis)],
            Query::WorkitemId(axis) => [Needs::ITEM_X, Needs::ITEM_Y, Needs::ITEM_Z][usize::from(axis)],
            Query::KernargPtr | Query::Aperture(_) | Query::StaticLdsSize => Needs::empty(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Usage {
    pub needs: Needs,
    pub makes_calls: bool,
}

pub struct Linkage {
    usages: PrimaryMap<FunctionId, Usage>,
    pub lds: LdsLayout,
}

impl Linkage {
    pub fn new(module: &Module) -> Self {
        let mut usages = PrimaryMap::new();
        let mut callers = SecondaryMap::new();
        for function in &module.functions {
            let usage = own_usage(usages.next_key(), function, &mut callers);
            usages.push(usage);
        }
        // Callers inherit the needs of their callees. Needs only grow, so this ends for recursion too.
        let mut worklist: Vec<FunctionId> = usages.keys().collect();
        while let Some(callee) = worklist.pop() {
            let needs = usages[callee].needs;
            for &caller in &callers[callee] {
                if !usages[caller].needs.contains(needs) {
                    usages[caller].needs |= needs;
                    worklist.push(caller);
                }
            }
        }
        let lds = LdsLayout::new(module, |function| usages[function].makes_calls);
        Self { usages, lds }
    }

    pub fn usage(&self, function: FunctionId) -> &Usage {
        &self.usages[function]
    }
}

/// What a function's own code needs, and everything if the code that will run is unknown. Also adds the function to the
/// callers of each that it calls.
fn own_usage(
    id: FunctionId,
    function: &llvm::Function,
    callers: &mut SecondaryMap<FunctionId, Vec<FunctionId>>,
) -> Usage {
    let mut usage = Usage::default();
    if function.is_declaration() || (function.attributes.is_interposable && !function.is_kernel) {
        usage.needs = Needs::all();
    } else if function.reads_implicit_args {
        usage.needs = Needs::IMPLICIT_ARGS;
    }
    for value in function.insts() {
        match function[value].op {
            Op::Query(query) => usage.needs |= Needs::of(query),
            Op::Call(callee, _) => {
                usage.makes_calls = true;
                callers[callee].push(id);
            }
            Op::CallIndirect(_) => usage = Usage { needs: Needs::all(), makes_calls: true },
            _ => {}
        }
    }
    usage
}
