//! What the hardware and the runtime are told about a kernel: its descriptor and its metadata.

use super::{Output, Usage};
use crate::diagnostic::Span;
use crate::ir::{
    ArgumentKind, Cause, Function, Kernel, KernelArgument, Operand, Program, Properties, PropertyKey, PropertyValue,
};
use crate::mc::{Descriptor, Expr, Field, Kind, Metadata, Section, Setting, Statement, Symbol, Text};
use crate::target::Op;
use crate::target::abi::Input;

/// The version of the metadata in code objects 5 and 6.
const METADATA_VERSION: [u32; 2] = [1, 2];

type Entries = Vec<(Text, Metadata)>;

/// `out` holds the kernel's code.
pub fn add_descriptor(out: &mut Output, name: Symbol, kernel: &Kernel, usage: Usage) {
    let target = usage.registers.target;
    let code = out.0.iter().filter_map(Statement::inst).filter(|_| Field::PrefetchedLines.exists(target));
    let code_bytes = code.map(|inst| u64::from(inst.size(target))).sum();
    let has = |input| u32::from(kernel.inputs.has(input));
    let values = [
        (Field::LdsBytes, kernel.lds_bytes),
        (Field::ScratchBytes, usage.scratch_bytes),
        (Field::KernargBytes, kernel.kernarg_bytes),
        (Field::UserSgprCount, kernel.inputs.user_sgprs().into()),
        (Field::ScratchBuffer, kernel.inputs.scratch_buffer.into()),
        (Field::DispatchPtr, has(Input::DispatchPtr)),
        (Field::QueuePtr, has(Input::QueuePtr)),
        (Field::KernargPtr, has(Input::KernargPtr)),
        (Field::DispatchId, has(Input::DispatchId)),
        (Field::FlatScratchInit, kernel.inputs.flat_scratch.into()),
        (Field::PreloadLength, kernel.inputs.preloaded.into()),
        (Field::Wave32, 1),
        (Field::UsesDynamicStack, usage.dynamic_stack.into()),
        (Field::EnableScratch, usage.has_scratch().into()),
        (Field::ScratchWaveOffset, usage.has_scratch().into()),
        (Field::GroupIdX, has(Input::GroupIdX)),
        (Field::GroupIdY, has(Input::GroupIdY)),
        (Field::GroupIdZ, has(Input::GroupIdZ)),
        (Field::LastWorkItemId, kernel.inputs.last_workitem_id.into()),
        (Field::NextFreeVgpr, usage.registers.vector_total().into()),
        (Field::NextFreeSgpr, usage.registers.sgprs.into()),
        (Field::AccumOffset, usage.registers.accum_offset().into()),
        (Field::DenormMode32, kernel.mode.f32_denormals),
        (Field::DenormMode16And64, kernel.mode.f16_f64_denormals),
        (Field::Dx10Clamp, kernel.mode.dx10_clamp.into()),
        (Field::IeeeMode, kernel.mode.ieee.into()),
        (Field::WorkgroupProcessorMode, (!kernel.properties.asks_for_cu_mode()).into()),
        (Field::MemoryOrdered, 1),
        (Field::ForwardProgress, 1),
        (Field::PrefetchedLines, target.object_format().prefetched_lines(code_bytes)),
    ];
    let setting =
        |(field, value): (Field, u32)| Setting { field, value: Expr::Number(value.into()), span: Span::default() };
    out.enter(Section::new(".rodata", "\"a\",@progbits"));
    out.push(Kind::Align { power: Descriptor::BYTES.ilog2() as u8, word: None, most: None });
    let is_stated =
        |&(field, value): &(Field, u32)| field.exists(target) && (field != Field::PreloadLength || value > 0);
    let stated = values.into_iter().filter(is_stated);
    out.push(Kind::Descriptor(Descriptor { kernel: name, settings: stated.map(setting).collect() }));
}

pub fn metadata(program: &Program, kernels: Vec<Metadata>) -> Metadata {
    let mut entries: Entries = vec![("amdhsa.kernels".into(), Metadata::List(kernels))];
    let formats = &program.object.printf_formats;
    if !formats.is_empty() {
        entries.push(("amdhsa.printf".into(), formats.iter().map(|format| Metadata::string(format)).collect()));
    }
    entries.push(("amdhsa.target".into(), Metadata::Word(program.target.id().into())));
    entries.push(("amdhsa.version".into(), METADATA_VERSION.into_iter().collect()));
    Metadata::Map(entries)
}

pub fn describe_kernel(function: &Function, kernel: &Kernel, usage: Usage) -> Metadata {
    let (target, registers) = (function.target, usage.registers);
    let mut entries = Entries::with_capacity(24);
    if target.registers.agprs > 0 {
        entries.push((".agpr_count".into(), u32::from(registers.agprs).into()));
    }
    entries.extend([
        (".args".into(), kernel.arguments.iter().map(describe_argument).collect()),
        (".name".into(), Metadata::string(&function.name)),
        (".symbol".into(), Metadata::string(&format!("{}.kd", function.name))),
    ]);
    if let Some(size) = kernel.required_workgroup_size {
        entries.push((".reqd_workgroup_size".into(), size.into_iter().collect()));
    }
    add_properties(&mut entries, &kernel.properties);
    let spilled = SpilledDwords::of(function);
    let numbers = [
        (".group_segment_fixed_size", kernel.lds_bytes),
        (".kernarg_segment_align", kernel.kernarg_align),
        (".kernarg_segment_size", kernel.kernarg_bytes),
        (".max_flat_workgroup_size", kernel.max_workgroup_size),
        (".private_segment_fixed_size", usage.scratch_bytes),
        (".sgpr_count", (registers.sgprs + target.registers.reserved_sgprs).into()),
        (".sgpr_spill_count", spilled.scalar),
        (".vgpr_count", registers.vector_total().into()),
        (".vgpr_spill_count", spilled.vector),
        (".wavefront_size", target.wave_size() as u32),
    ];
    entries.extend(numbers.map(|(key, number)| (key.into(), number.into())));
    entries.push((".uses_dynamic_stack".into(), Metadata::Boolean(usage.dynamic_stack)));
    if Field::WorkgroupProcessorMode.exists(target) {
        entries.push((".workgroup_processor_mode".into(), u32::from(!kernel.properties.asks_for_cu_mode()).into()));
    }
    Metadata::Map(entries)
}

/// The dwords that the code stores from SGPRs and from VGPRs.
#[derive(Default)]
struct SpilledDwords {
    scalar: u32,
    vector: u32,
}

impl SpilledDwords {
    fn of(function: &Function) -> Self {
        let mut dwords = Self::default();
        for inst in function.insts().filter(|inst| matches!(inst.cause, Cause::Spill(..))) {
            match inst.op {
                Op::v_writelane_b32 => dwords.scalar += 1,
                Op::v_accvgpr_write_b32 => dwords.vector += 1,
                _ if inst.accesses_scratch() => dwords.vector += inst.accessed_data().map_or(0, Operand::size) as u32,
                _ => {}
            }
        }
        dwords
    }
}

fn describe_argument(argument: &KernelArgument) -> Metadata {
    const SPACES: [&str; 6] = ["generic", "global", "region", "local", "constant", "private"];
    let word = |word: &'static str| Metadata::Word(word.into());
    let mut entries = Entries::with_capacity(6);
    entries.extend([(".offset".into(), argument.offset.into()), (".size".into(), argument.size.into())]);
    // A number is how LLVM IR writes an argument that has no name.
    if !argument.name.bytes().all(|byte| byte.is_ascii_digit()) && !matches!(argument.kind, ArgumentKind::Hidden(_)) {
        entries.push((".name".into(), Metadata::string(&argument.name)));
    }
    let kind = match argument.kind {
        ArgumentKind::ByValue => "by_value",
        ArgumentKind::Handle(kind) | ArgumentKind::Hidden(kind) => kind,
        ArgumentKind::Buffer(space) => {
            entries.push((".address_space".into(), word(SPACES.get(space as usize).unwrap_or(&"global"))));
            "global_buffer"
        }
        ArgumentKind::DynamicLds(align) => {
            entries.extend([(".address_space".into(), word("local")), (".pointee_align".into(), align.into())]);
            "dynamic_shared_pointer"
        }
    };
    entries.push((".value_kind".into(), word(kind)));
    add_properties(&mut entries, &argument.properties);
    Metadata::Map(entries)
}

fn add_properties(entries: &mut Entries, properties: &Properties) {
    // Only some GPUs have that mode, and those always state it.
    for property in properties.iter().filter(|property| property.key != PropertyKey::WorkgroupProcessorMode) {
        let value = match &property.value {
            PropertyValue::True => Metadata::Boolean(true),
            &PropertyValue::Number(number) => number.into(),
            PropertyValue::Text(text) => Metadata::string(text),
            PropertyValue::Numbers(numbers) => numbers.iter().copied().collect(),
        };
        entries.push(([".", property.key.name()].concat().into(), value));
    }
}
