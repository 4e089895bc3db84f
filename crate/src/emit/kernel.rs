//! What the hardware and the runtime are told about a kernel: its descriptor and its metadata.

use std::fmt::{self, Display, Result, Write};

use super::{TARGET, Usage};
use crate::ir::{ArgumentKind, Cause, Function, Kernel, KernelArgument, Operand, Program, Properties, PropertyValue};
use crate::target::abi::Input;
use crate::target::occupancy::RESERVED_SGPRS;
use crate::target::syntax::push_number;
use crate::target::{Format, Op};

/// A line that ends in a number.
fn entry(out: &mut String, parts: &[&str], number: u32) {
    parts.iter().for_each(|part| out.push_str(part));
    push_number(out, number);
    out.push('\n');
}

/// `name` is quoted.
pub fn write_descriptor(out: &mut String, name: &str, kernel: &Kernel, usage: Usage) -> Result {
    let has = |input| u32::from(kernel.inputs.has(input));
    let user_inputs = [Input::DispatchPtr, Input::QueuePtr, Input::KernargPtr, Input::DispatchId];
    let directives = [
        ("group_segment_fixed_size", kernel.lds_bytes),
        ("private_segment_fixed_size", usage.scratch_bytes),
        ("kernarg_size", kernel.kernarg_bytes),
        ("user_sgpr_count", user_inputs.into_iter().map(|input| has(input) * input.size() as u32).sum()),
        ("user_sgpr_dispatch_ptr", has(Input::DispatchPtr)),
        ("user_sgpr_queue_ptr", has(Input::QueuePtr)),
        ("user_sgpr_kernarg_segment_ptr", has(Input::KernargPtr)),
        ("user_sgpr_dispatch_id", has(Input::DispatchId)),
        ("uses_dynamic_stack", usage.dynamic_stack.into()),
        ("enable_private_segment", (usage.scratch_bytes > 0 || usage.dynamic_stack).into()),
        ("system_sgpr_workgroup_id_x", has(Input::GroupIdX)),
        ("system_sgpr_workgroup_id_y", has(Input::GroupIdY)),
        ("system_sgpr_workgroup_id_z", has(Input::GroupIdZ)),
        ("system_vgpr_workitem_id", kernel.inputs.last_workitem_id.into()),
        ("next_free_vgpr", usage.registers.vector_total().into()),
        ("next_free_sgpr", usage.registers.sgprs.into()),
        ("accum_offset", usage.registers.accum_offset().into()),
        ("float_denorm_mode_32", kernel.mode.f32_denormals),
        ("float_denorm_mode_16_64", kernel.mode.f16_f64_denormals),
        ("dx10_clamp", kernel.mode.dx10_clamp.into()),
        ("ieee_mode", kernel.mode.ieee.into()),
    ];
    writeln!(out, "\n\t.section .rodata,\"a\",@progbits\n\t.p2align 6\n\t.amdhsa_kernel {name}")?;
    directives.into_iter().for_each(|(name, value)| entry(out, &["\t\t.amdhsa_", name, " "], value));
    writeln!(out, "\t.end_amdhsa_kernel")
}

pub fn write_metadata(out: &mut String, program: &Program, usages: &[Usage]) -> Result {
    let none = program.functions.iter().all(|function| function.kernel.is_none());
    writeln!(out, "\n\t.amdgpu_metadata\n---\namdhsa.kernels:{}", if none { " []" } else { "" })?;
    for (function, &usage) in program.functions.iter().zip(usages) {
        if let Some(kernel) = &function.kernel {
            write_kernel(out, function, kernel, usage)?;
        }
    }
    if !program.object.printf_formats.is_empty() {
        writeln!(out, "amdhsa.printf:")?;
        for format in &program.object.printf_formats {
            writeln!(out, "  - {}", Yaml(format))?;
        }
    }
    writeln!(out, "amdhsa.target: {TARGET}\namdhsa.version:\n  - 1\n  - 2\n...\n\t.end_amdgpu_metadata")
}

fn write_kernel(out: &mut String, function: &Function, kernel: &Kernel, usage: Usage) -> Result {
    writeln!(out, "  - .agpr_count: {}", usage.registers.agprs)?;
    writeln!(out, "    .args:{}", if kernel.arguments.is_empty() { " []" } else { "" })?;
    kernel.arguments.iter().try_for_each(|argument| write_argument(out, argument))?;
    writeln!(out, "    .name: {}", Yaml(&function.name))?;
    writeln!(out, "    .symbol: {}", Yaml(&format!("{}.kd", function.name)))?;
    if let Some([x, y, z]) = kernel.required_workgroup_size {
        writeln!(out, "    .reqd_workgroup_size:\n      - {x}\n      - {y}\n      - {z}")?;
    }
    write_properties(out, "    ", &kernel.properties)?;
    let (sgpr_spills, vgpr_spills) = spilled_dwords(function);
    let numbers = [
        ("group_segment_fixed_size", kernel.lds_bytes),
        ("kernarg_segment_align", kernel.kernarg_align),
        ("kernarg_segment_size", kernel.kernarg_bytes),
        ("max_flat_workgroup_size", kernel.max_workgroup_size),
        ("private_segment_fixed_size", usage.scratch_bytes),
        ("sgpr_count", u32::from(usage.registers.sgprs) + RESERVED_SGPRS),
        ("sgpr_spill_count", sgpr_spills),
        ("vgpr_count", usage.registers.vector_total().into()),
        ("vgpr_spill_count", vgpr_spills),
        ("wavefront_size", 64),
    ];
    numbers.into_iter().for_each(|(key, value)| entry(out, &["    .", key, ": "], value));
    writeln!(out, "    .uses_dynamic_stack: {}", usage.dynamic_stack)
}

/// The dwords that the code stores from SGPRs and from VGPRs.
fn spilled_dwords(function: &Function) -> (u32, u32) {
    let (mut scalar, mut vector) = (0, 0);
    for inst in function.insts().filter(|inst| matches!(inst.cause, Cause::Spill(..))) {
        match inst.op {
            Op::v_writelane_b32 => scalar += 1,
            Op::v_accvgpr_write_b32 => vector += 1,
            op if op.format() == Format::Scratch => vector += inst.uses().get(1).map_or(0, Operand::size) as u32,
            _ => {}
        }
    }
    (scalar, vector)
}

fn write_argument(out: &mut String, argument: &KernelArgument) -> Result {
    entry(out, &["      - .offset: "], argument.offset);
    entry(out, &["        .size: "], argument.size);
    // A number is how LLVM IR writes an argument that has no name.
    if !argument.name.bytes().all(|byte| byte.is_ascii_digit()) && !matches!(argument.kind, ArgumentKind::Hidden(_)) {
        writeln!(out, "        .name: {}", Yaml(&argument.name))?;
    }
    let kind = match argument.kind {
        ArgumentKind::ByValue => "by_value",
        ArgumentKind::Handle(kind) | ArgumentKind::Hidden(kind) => kind,
        ArgumentKind::Buffer(space) => {
            let names = ["generic", "global", "region", "local", "constant", "private"];
            out.extend(["        .address_space: ", names.get(space as usize).unwrap_or(&"global"), "\n"]);
            "global_buffer"
        }
        ArgumentKind::DynamicLds(align) => {
            writeln!(out, "        .address_space: local\n        .pointee_align: {align}")?;
            "dynamic_shared_pointer"
        }
    };
    out.extend(["        .value_kind: ", kind, "\n"]);
    write_properties(out, "        ", &argument.properties)
}

fn write_properties(out: &mut String, indent: &str, properties: &Properties) -> Result {
    for property in properties.iter() {
        write!(out, "{indent}.{}:", property.key.name())?;
        match &property.value {
            PropertyValue::True => write!(out, " true")?,
            PropertyValue::Number(number) => write!(out, " {number}")?,
            PropertyValue::Text(text) => write!(out, " {}", Yaml(text))?,
            PropertyValue::Numbers(numbers) => {
                for number in numbers {
                    write!(out, "\n{indent}  - {number}")?;
                }
            }
        }
        out.push('\n');
    }
    Ok(())
}

/// A string that stays one, unchanged, through both the assembler's lexer and its YAML reader.
struct Yaml<'a>(&'a str);

impl Display for Yaml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> Result {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
        let is_word = self.0.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && self.0.chars().all(is_plain);
        let keywords = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];
        if is_word && !keywords.iter().any(|keyword| self.0.eq_ignore_ascii_case(keyword)) {
            return f.write_str(self.0);
        }
        // Words with spaces and stars, such as `unsigned int*`, need only quotes.
        let is_phrase = self.0.contains([' ', '*']) && self.0.chars().all(|c| is_plain(c) || c == ' ' || c == '*');
        if is_phrase && self.0.starts_with(|c: char| c.is_ascii_alphabetic()) && !self.0.ends_with(' ') {
            return write!(f, "\"{}\"", self.0);
        }
        // Quotes alone would not keep the reader from seeing a number or a boolean.
        f.write_str("!str \"")?;
        for c in self.0.chars() {
            match u32::from(c) {
                _ if is_plain(c) => f.write_char(c),
                code @ ..0x100 => write!(f, "\\x{code:02x}"),
                code => write!(f, "\\U{code:08x}"),
            }?;
        }
        f.write_char('"')
    }
}
