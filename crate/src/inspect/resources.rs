//! What a function takes: by its code, and for a kernel also by its descriptor and its metadata.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Code;
use crate::analysis::registers::RegisterCounts;
use crate::diagnostic::Diagnostic;
use crate::mc::{self, Field, KernelSetup, Kind, Layout, Metadata, Module, Preload, Symbol};
use crate::target::{Bank, Flags, Format, Op, Reg, RegRange, RegSet, Target};

#[derive(Clone, Debug)]
pub struct Resources {
    pub name: Symbol,
    /// Its place among the module's statements.
    pub statements: Range<usize>,
    /// Those that its own code names, and that hold a kernel's work-item ids and preloaded arguments.
    pub registers: RegisterCounts,
    /// Code that ends the wave is taken for a kernel even if it has no descriptor, as in a listing.
    pub kernel: Option<KernelResources>,
    /// It is only a piece of a function, so any register or slot may have been filled before it.
    pub is_fragment: bool,
    pub accesses_lds: bool,
    /// It picks registers by an index that is known only at run time, so it uses some that it does not name.
    pub indexes_registers: bool,
    /// The words among its instructions that are none that Regatta knows.
    pub unknown_words: usize,
    /// Where it keeps the buffer resource for scratch, if it reaches scratch that way.
    pub scratch_resource: Option<RegRange>,
    /// The registers that may hold something at the start.
    pub(super) inputs: RegSet,
}

/// What the file does not say is `None`, or 0.
#[derive(Clone, Debug, Default)]
pub struct KernelResources {
    /// What the descriptor lets a wave use.
    pub granted: Option<RegisterCounts>,
    /// What the metadata says that it uses, callees included.
    pub declared: Option<RegisterCounts>,
    pub max_workgroup_size: Option<u32>,
    pub lds_bytes: u32,
    /// The metadata has an argument that points to LDS, or that gives the size of what a launch adds.
    pub has_lds_argument: bool,
    /// Per lane, callees included.
    pub scratch_bytes: u32,
    pub has_dynamic_stack: bool,
    /// Its descriptor keeps each workgroup on one compute unit.
    pub is_in_cu_mode: bool,
}

/// Of every function, in the order of the code. It fails if a descriptor cannot be evaluated.
pub fn resources(module: &Module) -> Result<Vec<Resources>, Diagnostic> {
    let mut layout = Layout::new(module, |_| 0)?;
    let entries = module.metadata().map_or(&[][..], |metadata| metadata.get("amdhsa.kernels").items());
    let entries: FxHashMap<&str, &Metadata> =
        entries.iter().filter_map(|entry| Some((entry.get(".symbol").text().strip_suffix(".kd")?, entry))).collect();
    let mut all = Vec::new();
    for function in module.functions() {
        let span = module.statements[function.statements.start].span;
        let setup =
            function.descriptor.map(|descriptor| KernelSetup::new(descriptor, span, &mut layout)).transpose()?;
        let entry = entries.get(function.name.name()).copied().unwrap_or(&Metadata::Missing);
        all.push(Resources::new(module, &function, setup.as_ref(), entry));
    }
    Ok(all)
}

impl Resources {
    fn new(module: &Module, function: &mc::Function, setup: Option<&KernelSetup>, entry: &Metadata) -> Self {
        let (target, code) = (module.target, Code::new(module, &function.statements));
        let mut registers = RegisterCounts::none(target);
        let (mut ends_wave, mut accesses_lds, mut indexes_registers) = (false, false, false);
        for (_, inst) in code.insts() {
            for regs in inst.args.iter().filter_map(|arg| arg.regs()) {
                registers.cover(regs);
            }
            ends_wave |= inst.op.has(Flags::ENDS);
            accesses_lds |= inst.op.format() == Format::Ds && inst.op.has(Flags::LOADS | Flags::STORES);
            indexes_registers |= inst.op.has(Flags::INDEXES);
        }
        let is_fragment = setup.is_none() && function.name.name() == mc::FRAGMENT;
        let kernel_inputs = |sgprs| (0..sgprs).map(Reg::sgpr).chain([Reg::vgpr(0)]).collect();
        let inputs = match setup {
            Some(setup) => kernel_inputs(setup.initial_sgprs()),
            None if is_fragment => Reg::all().collect(),
            None if ends_wave => kernel_inputs(target.registers.sgprs),
            None => caller_registers(target),
        };
        // As LLVM counts: the hardware may fill further SGPRs, which a kernel that ignores them does not take.
        if let Some(Preload { dwords, first_sgpr }) = setup.map(|setup| &setup.preload) {
            registers.cover(Reg::vgpr(0).range(1));
            if !dwords.is_empty() {
                registers.cover(first_sgpr.range(dwords.len()));
            }
        }
        Self {
            name: function.name.clone(),
            statements: function.statements.clone(),
            registers,
            kernel: (setup.is_some() || ends_wave).then(|| KernelResources::new(target, setup, entry)),
            is_fragment,
            scratch_resource: scratch_resource(code, setup, ends_wave),
            accesses_lds,
            indexes_registers,
            unknown_words: code.statements.iter().filter(|statement| matches!(statement.kind, Kind::Word(_))).count(),
            inputs,
        }
    }
}

/// A kernel may move the resource. It is the tuple to whose start the kernel adds its wave's offset, before any buffer
/// access. Without a descriptor that offset's register is unknown, so only the usual place counts.
fn scratch_resource(code: Code, setup: Option<&KernelSetup>, is_kernel: bool) -> Option<RegRange> {
    let usual = code.target.abi.scratch_resource?;
    let wave_offset = match setup {
        Some(setup) => Some(setup.scratch_wave_offset()?),
        None if is_kernel => None,
        None => return Some(usual),
    };
    let start = code.insts().take_while(|(_, inst)| inst.op.format() != Format::Buffer);
    let mut sums = start.filter(|(_, inst)| inst.op == Op::s_add_u32 && inst.args[0] == inst.args[1]);
    sums.find_map(|(_, inst)| {
        let (resource, added) = (inst.args[0].regs()?.first.range(usual.size.into()), inst.args[2].regs()?.first);
        let is_tuple = resource.first.bank() == Bank::Sgpr && code.target.is_aligned(resource);
        (is_tuple && wave_offset.map_or(resource == usual, |offset| offset == added)).then_some(resource)
    })
}

impl KernelResources {
    fn new(target: &'static Target, setup: Option<&KernelSetup>, entry: &Metadata) -> Self {
        let field = |field| setup.map_or(0, |setup| setup.get(field));
        let is_lds = |argument: &Metadata| {
            matches!(argument.get(".value_kind").text(), "dynamic_shared_pointer" | "hidden_dynamic_lds_size")
        };
        let required = entry.get(".reqd_workgroup_size").items().iter().filter_map(Metadata::number);
        let size = required.reduce(u32::saturating_mul).or(entry.get(".max_flat_workgroup_size").number());
        Self {
            granted: setup.map(|setup| granted_registers(target, setup)),
            declared: declared_registers(target, setup, entry),
            max_workgroup_size: size.filter(|&size| size > 0).map(|size| size.min(target.unit.max_workgroup_size)),
            lds_bytes: field(Field::LdsBytes),
            has_lds_argument: entry.get(".args").items().iter().any(is_lds),
            scratch_bytes: field(Field::ScratchBytes),
            has_dynamic_stack: field(Field::UsesDynamicStack) == 1,
            is_in_cu_mode: setup.is_some_and(|setup| setup.get(Field::WorkgroupProcessorMode) == 0),
        }
    }
}

fn granted_registers(target: &'static Target, setup: &KernelSetup) -> RegisterCounts {
    let total = setup.get(Field::NextFreeVgpr) as u16;
    let vgprs = total.min(setup.get(Field::AccumOffset) as u16);
    let agprs = (total - vgprs).min(target.registers.agprs);
    RegisterCounts { target, vgprs, agprs, sgprs: setup.get(Field::NextFreeSgpr) as u16 }
}

/// The metadata counts AGPRs among the VGPRs, and the reserved SGPRs among the others.
fn declared_registers(
    target: &'static Target,
    setup: Option<&KernelSetup>,
    entry: &Metadata,
) -> Option<RegisterCounts> {
    let files = &target.registers;
    let count = |key: &str, most: u16| Some(entry.get(key).number()?.min(most.into()) as u16);
    let total = count(".vgpr_count", files.vector_total())?;
    let agprs = count(".agpr_count", total.min(files.agprs)).unwrap_or(total.saturating_sub(files.vgprs));
    let reserved = setup.map_or(files.reserved_sgprs, |setup| setup.reserved_sgprs);
    let sgprs = count(".sgpr_count", files.sgprs + reserved)?.saturating_sub(reserved);
    Some(RegisterCounts { target, vgprs: (total - agprs).min(files.vgprs), agprs, sgprs })
}

/// What a caller may have left for a function.
fn caller_registers(target: &Target) -> RegSet {
    let mut inputs = target.abi.argument_registers();
    inputs.extend(target.abi.return_address.iter());
    inputs.extend(Reg::all().filter(|&reg| target.abi.survives_call(reg)));
    inputs
}
