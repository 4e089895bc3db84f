//! What the runtime and the allocator must know of a function: its budget, and a kernel's inputs and mode.

use super::arguments;
use super::linkage::{Linkage, Needs};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, Budget, InitialMode, Kernel, PropertyKey, PropertyValue};
use crate::llvm::{self, Attributes, FunctionId, Module, Op, Query};
use crate::target::abi::{Input, Inputs};

const LDS_BYTES: u64 = 1 << 16;
const LARGEST_WORKGROUP: u32 = 1024;
/// vcc, the XNACK mask and flat scratch, which `amdgpu-num-sgpr` counts.
const RESERVED_SGPRS: u32 = 6;

/// A function with no code yet.
pub fn describe(module: &Module, linkage: &Linkage, id: FunctionId, errors: &mut Vec<Diagnostic>) -> ir::Function {
    let source = &module.functions[id.index()];
    let mut function = ir::Function::new(module.target, source.name.clone(), source.span);
    function.symbol = source.symbol.clone();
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
    let (attributes, mode) = (&source.attributes, source.attributes.mode);
    let mut kernel = Kernel {
        inputs: inputs(source, usage.needs),
        lds_bytes: usage.lds_bytes as u32,
        max_workgroup_size: max_workgroup_size(attributes),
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
    if attributes.uniform_workgroup_size {
        // The code leaves out the remainders, so the runtime must refuse a grid that has any.
        kernel.properties.set(PropertyKey::UniformWorkgroupSize, PropertyValue::Number(1));
    }
    arguments::describe(module, source, usage, &mut kernel);
    function.kernel = Some(kernel);
    function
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
