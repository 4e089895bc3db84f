//! What the runtime and the allocator must know of a function: its budget, and a kernel's inputs and arguments.

use super::linkage::{Linkage, Needs};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, ArgumentKind, Budget, Kernel, KernelArgument};
use crate::llvm::{self, Access, Attributes, FunctionId, Module, Op, Query, Space, Type};
use crate::target::abi::{Input, Inputs};

const LDS_BYTES: u64 = 1 << 16;
const HIDDEN_BYTES: u32 = 256;
const LARGEST_WORKGROUP: u32 = 1024;
/// vcc, the XNACK mask and flat scratch, which `amdgpu-num-sgpr` counts.
const RESERVED_SGPRS: u32 = 6;

/// The offset, size and kind of each hidden argument. The runtime fills in only those that the metadata lists.
const HIDDEN_ARGUMENTS: [(u32, u32, &str); 13] = [
    (0, 4, "hidden_block_count_x"),
    (4, 4, "hidden_block_count_y"),
    (8, 4, "hidden_block_count_z"),
    (12, 2, "hidden_group_size_x"),
    (14, 2, "hidden_group_size_y"),
    (16, 2, "hidden_group_size_z"),
    (18, 2, "hidden_remainder_x"),
    (20, 2, "hidden_remainder_y"),
    (22, 2, "hidden_remainder_z"),
    (40, 8, "hidden_global_offset_x"),
    (48, 8, "hidden_global_offset_y"),
    (56, 8, "hidden_global_offset_z"),
    (64, 2, "hidden_grid_dims"),
];

/// The runtime's services, which device libraries reach through the hidden arguments.
const SERVICES: [(u32, u32, &str); 7] = [
    (80, 8, "hidden_hostcall_buffer"),
    (88, 8, "hidden_multigrid_sync_arg"),
    (96, 8, "hidden_heap_v1"),
    (104, 8, "hidden_default_queue"),
    (112, 8, "hidden_completion_action"),
    (120, 4, "hidden_dynamic_lds_size"),
    (200, 8, "hidden_queue_ptr"),
];

/// A function with no code yet.
pub fn describe(module: &Module, linkage: &Linkage, id: FunctionId, errors: &mut Vec<Diagnostic>) -> ir::Function {
    let source = &module.functions[id.index()];
    let mut function = ir::Function::new(module.target, source.name.clone(), source.span);
    function.binding = source.binding;
    function.budget = budget(&source.attributes);
    if !source.is_kernel {
        return function;
    }
    let usage = linkage.usage(id);
    if usage.lds_bytes > LDS_BYTES {
        let message =
            format!("`{}` needs {} bytes of LDS, but a compute unit has {LDS_BYTES}", source.name, usage.lds_bytes);
        errors.push(Diagnostic::error(
            source.span,
            message,
            "make its shared arrays smaller, or keep some in global memory",
        ));
    }
    let mut kernel = Kernel {
        inputs: inputs(source, usage.needs),
        arguments: source.params.iter().map(|param| argument(module, param)).collect(),
        kernarg_bytes: source.kernarg_bytes,
        kernarg_align: source.params.iter().map(|param| param.align).fold(4, u32::max),
        lds_bytes: usage.lds_bytes as u32,
        max_workgroup_size: max_workgroup_size(&source.attributes),
        required_workgroup_size: source.attributes.required_workgroup_size,
        flush_f32_denormals: source.attributes.mode.single().are_flushed(),
        flush_f16_f64_denormals: source.attributes.mode.denormals.are_flushed(),
    };
    if usage.needs.contains(Needs::IMPLICIT_ARGS) {
        let loads = kernarg_loads(source);
        let may_read = |hidden_offset: u32| {
            let place = u64::from(source.implicit_offset() + hidden_offset);
            loads.iter().any(|&(start, bytes)| start.is_none_or(|start| place.wrapping_sub(start) < bytes))
        };
        let services = SERVICES.iter().filter(|service| usage.makes_calls || may_read(service.0));
        kernel.arguments.extend(HIDDEN_ARGUMENTS.iter().chain(services).map(|&(offset, size, kind)| KernelArgument {
            name: String::new(),
            offset: source.implicit_offset() + offset,
            size,
            kind: ArgumentKind::Hidden(kind),
            element_type: None,
        }));
        (kernel.kernarg_bytes, kernel.kernarg_align) =
            (source.implicit_offset() + HIDDEN_BYTES, kernel.kernarg_align.max(8));
    }
    function.kernel = Some(kernel);
    function
}

/// The offset, if it is constant, and the size of each load from the kernel's arguments.
fn kernarg_loads(function: &llvm::Function) -> Vec<(Option<u64>, u64)> {
    let load = |value: llvm::Value| {
        let Op::Load(access @ Access { space: Space::Constant, .. }) = function[value].op else { return None };
        let address = &function[function[value].args[0]];
        (address.op == Op::PtrAdd && function[address.args[0]].op == Op::Query(Query::KernargPtr))
            .then(|| (function.constant(address.args[1]), access.bytes.into()))
    };
    function.insts().filter_map(load).collect()
}

fn max_workgroup_size(attributes: &Attributes) -> u32 {
    let required = attributes.required_workgroup_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
    required
        .or(attributes.flat_workgroup_size.map(|range| range.1))
        .unwrap_or(LARGEST_WORKGROUP)
        .clamp(1, LARGEST_WORKGROUP)
}

fn budget(attributes: &Attributes) -> Budget {
    let mut budget = Budget::default();
    if let Some((waves @ 1..=8, _)) = attributes.waves_per_eu {
        budget.fit_waves(waves as u16, format!("the attribute amdgpu-waves-per-eu, which asks for {waves} waves"));
    }
    // As in LLVM, the attribute counts the VGPRs alone, and as many AGPRs come on top.
    if let Some(count @ 1..=256) = attributes.vgprs {
        budget.vgprs.lower_to(2 * count as u16, "the attribute amdgpu-num-vgpr");
    }
    if let Some(count @ 16..=128) = attributes.sgprs {
        budget.sgprs.lower_to((count - RESERVED_SGPRS) as u16, "the attribute amdgpu-num-sgpr");
    }
    budget.fit_workgroup(max_workgroup_size(attributes));
    budget
}

fn inputs(function: &llvm::Function, needs: Needs) -> Inputs {
    let mut inputs = Inputs::default();
    if function.kernarg_bytes > 0
        || function.blocks[0].insts.iter().any(|&value| function[value].op == Op::Query(Query::KernargPtr))
    {
        inputs.enable(Input::KernargPtr);
    }
    // The order of `Needs` is that of `Input`, with the hidden arguments in the place of all the arguments.
    let needed = Input::ALL.into_iter().filter(|&input| needs.bits() >> input as u8 & 1 != 0);
    needed.for_each(|input| inputs.enable(input));
    inputs.last_workitem_id = if needs.contains(Needs::ITEM_Z) { 2 } else { needs.contains(Needs::ITEM_Y).into() };
    inputs
}

fn argument(module: &Module, param: &llvm::Param) -> KernelArgument {
    let kind = match param.ty {
        _ if param.pointee.is_some() => ArgumentKind::ByValue,
        Type::Ptr(Space::Local) => ArgumentKind::DynamicLds(param.pointee_align),
        Type::Ptr(space @ (Space::Flat | Space::Global | Space::Constant)) => {
            ArgumentKind::Buffer(space.number() as u32)
        }
        _ => ArgumentKind::ByValue,
    };
    let element_type = match param.ty {
        Type::Int(1..=8) => Some("i8"),
        Type::Int(16) => Some("i16"),
        Type::I32 => Some("i32"),
        Type::I64 => Some("i64"),
        Type::F16 => Some("f16"),
        Type::F32 => Some("f32"),
        Type::F64 => Some("f64"),
        _ => None,
    };
    KernelArgument { name: module.text(param.name).into(), offset: param.offset, size: param.size, kind, element_type }
}
