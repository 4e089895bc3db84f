//! What the runtime and the allocator must know of a function: its budget, and a kernel's inputs and mode.

use std::ops::RangeInclusive;

use super::arguments;
use crate::diagnostic::Diagnostic;
use crate::ir::{self, ArgumentKind, Budget, InitialMode, Kernel, PropertyKey, PropertyValue};
use crate::llvm::{self, Attributes, FunctionId, Module, Op, Query};
use crate::select::facts::linkage::{Linkage, Needs};
use crate::target::Target;
use crate::target::abi::{Input, Inputs};

/// The values of `amdgpu-num-sgpr` that are taken as a limit. They count the reserved SGPRs too.
const SGPR_REQUESTS: RangeInclusive<u32> = 16..=128;

/// A function with no code yet. `max_sgprs` is the cap that its budget will get.
pub fn describe(
    module: &Module,
    linkage: &Linkage,
    id: FunctionId,
    max_sgprs: Option<u16>,
    errors: &mut Vec<Diagnostic>,
) -> ir::Function {
    let source = &module.functions[id.index()];
    let mut function = ir::Function::new(module.target, source.name.clone(), source.span);
    function.symbol = source.symbol.clone();
    function.budget = budget(module.target, &source.attributes);
    if !source.is_kernel {
        return function;
    }
    let usage = linkage.usage(id);
    let (lds_bytes, limit) = (linkage.lds.static_bytes(id), module.target.unit.max_workgroup_lds_bytes);
    if lds_bytes > u64::from(limit) {
        let message = format!("`{}` needs {lds_bytes} bytes of LDS, but a compute unit has {limit}", source.name);
        let remedy = "make its shared arrays smaller, or keep some in global memory";
        errors.push(Diagnostic::error(source.span, message, remedy));
    }
    let (attributes, mode) = (&source.attributes, source.attributes.mode);
    let mut kernel = Kernel {
        inputs: inputs(source, usage.needs),
        lds_bytes: lds_bytes as u32,
        max_waves: attributes
            .waves_per_eu
            .and_then(|(least, most)| most.filter(|most| (least.max(1)..module.target.unit.max_waves).contains(most))),
        max_workgroup_size: max_workgroup_size(module.target, attributes),
        required_workgroup_size: attributes.required_workgroup_size,
        mode: InitialMode {
            f32_denormals: mode.single().bits(),
            f16_f64_denormals: mode.denormals.bits(),
            dx10_clamp: !mode.clamp_keeps_nans,
            ieee: !mode.is_not_ieee,
        },
        properties: attributes.properties.clone(),
        ..Kernel::default()
    };
    if module.target.abi.scratch_resource.is_some() {
        let is_private_aperture =
            |value: llvm::Value| source[value].op == Op::Query(Query::Aperture(llvm::Space::Private));
        kernel.inputs.flat_scratch = usage.makes_calls || source.insts().any(is_private_aperture);
    }
    if attributes.uniform_workgroup_size {
        // The code leaves out the remainders, so the runtime must refuse a grid that has any.
        kernel.properties.set(PropertyKey::UniformWorkgroupSize, PropertyValue::Number(1));
    }
    arguments::describe(module, source, usage, &mut kernel);
    let sgprs = function.budget.sgprs.count.min(max_sgprs.unwrap_or(u16::MAX));
    let for_users = module.target.abi.preload_limit.saturating_sub(kernel.inputs.user_sgprs());
    let room = for_users.min(sgprs.saturating_sub(kernel.inputs.filled_sgprs().size.into()));
    kernel.inputs.preloaded = arguments::preloaded_dwords(source, u32::from(room).min(kernel.kernarg_bytes / 4));
    kernel.uses_dynamic_lds = linkage.lds.has_dynamic_variable(id)
        || kernel.arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::DynamicLds(_)));
    function.kernel = Some(kernel);
    function
}

fn max_workgroup_size(target: &Target, attributes: &Attributes) -> u32 {
    let largest = target.unit.max_workgroup_size;
    let required = attributes.required_workgroup_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
    let allowed = attributes.flat_workgroup_size.map(|(_, most)| most);
    required.or(allowed).unwrap_or(largest).clamp(1, largest)
}

fn budget(target: &'static Target, attributes: &Attributes) -> Budget {
    let mut budget = Budget::whole(target);
    if let Some((waves, _)) = attributes.waves_per_eu
        && (1..=target.unit.max_waves).contains(&waves)
    {
        budget.fit_waves(waves as u16, format!("the attribute amdgpu-waves-per-eu, which asks for {waves} waves"));
    }
    // As in LLVM, the attribute counts the VGPRs alone, and as many AGPRs come on top.
    if let Some(count) = attributes.vgprs.filter(|count| (1..=target.registers.vgprs.into()).contains(count)) {
        let vgprs = count as u16;
        budget.vgprs.lower_to(vgprs + vgprs.min(target.registers.agprs), "the attribute amdgpu-num-vgpr");
    }
    if let Some(count) = attributes.sgprs.filter(|count| SGPR_REQUESTS.contains(count)) {
        budget.sgprs.lower_to(count as u16 - target.registers.reserved_sgprs, "the attribute amdgpu-num-sgpr");
    }
    budget.note_cu_mode(&attributes.properties);
    budget.fit_workgroup(max_workgroup_size(target, attributes));
    budget
}

fn inputs(function: &llvm::Function, needs: Needs) -> Inputs {
    let mut inputs = Inputs::new(function.target);
    let is_segment = |&value: &llvm::Value| function[value].op == Op::Query(Query::KernargPtr);
    if function.kernarg_bytes > 0 || function.blocks[0].insts.iter().any(is_segment) {
        inputs.enable(Input::KernargPtr);
    }
    for input in Input::ALL {
        if needs.contains(Needs::met_by(input)) {
            inputs.enable(input);
        }
    }
    inputs.last_workitem_id = if needs.contains(Needs::ITEM_Z) { 2 } else { needs.contains(Needs::ITEM_Y).into() };
    inputs
}
