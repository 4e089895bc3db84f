//! What the runtime prepares for a launch: the buffers, the kernel arguments and the dispatch packet.

use std::ops::Range;

use super::arguments::{Allocations, LDS_ALIGNMENT, Origin, Shape};
use super::launch::{Argument, Launch};
use super::load::{Kernel, Parameter};
use super::memory::Memory;
use super::printf::Formats;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;
use crate::target::Target;

pub struct Prepared {
    pub kernarg_address: u64,
    pub packet_address: u64,
    /// In whole dwords. Hardware gives at least that, and an atomic on a last byte or half works on its dword.
    pub lds_bytes: usize,
    pub printf_buffer: Option<u64>,
    /// The dwords of the arguments that arrive in SGPRs.
    pub preloaded: Vec<u32>,
    pub allocations: Allocations,
}

pub fn launch_error(message: String, remedy: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Span::default(), message, remedy)
}

pub fn prepare(target: &Target, kernel: &Kernel, launch: &Launch, memory: &mut Memory) -> Result<Prepared, Diagnostic> {
    let natural = natural_parameters(launch);
    let parameters = kernel.parameters.as_ref().unwrap_or(&natural);
    let (hidden, explicit): (Vec<_>, Vec<_>) = parameters.iter().partition(|p| p.kind.starts_with("hidden_"));
    let Some(runs) = entries_by_parameter(&explicit, &launch.args) else {
        let message =
            format!("`{}` takes {} arguments, and the launch gives {}", kernel.name, explicit.len(), launch.args.len());
        return Err(launch_error(
            message,
            "list every argument in `args`, in order, and a struct's fields in `struct`",
        ));
    };
    let ends = parameters.iter().map(|parameter| u64::from(parameter.offset) + u64::from(parameter.size));
    let size = ends.fold(kernel.kernarg_bytes.into(), u64::max);
    if size > limits::KERNARG_BYTES {
        let message = format!("the simulator takes at most {} MiB of arguments", limits::KERNARG_BYTES >> 20);
        return Err(launch_error(message, "pass large data in a buffer"));
    }
    // Compilers widen loads of arguments, relying on the runtime's padding.
    let mut segment = vec![0; (size as usize).next_multiple_of(64)];
    let mut allocations = Allocations::after_lds(u64::from(kernel.lds_bytes) + u64::from(launch.dynamic_lds));
    for (parameter, run) in explicit.into_iter().zip(runs) {
        let (is_whole, mut fields) = (run.len() == 1, Shape::EMPTY);
        for index in run {
            let (argument, origin) = (&launch.args[index], origin(index, parameter));
            if is_whole {
                check_argument(&origin.name, parameter, argument)?;
            }
            let start = fields.append(Shape::of(argument), None);
            put(&mut segment, parameter, start, &allocations.bytes(argument, &origin, memory)?);
        }
    }
    let lds_bytes = allocations.lds_bytes;
    let most_lds = target.unit.max_workgroup_lds_bytes;
    if lds_bytes > u64::from(most_lds) {
        let message = format!("a workgroup would need {lds_bytes} bytes of LDS, and a compute unit has {most_lds}");
        return Err(launch_error(message, "ask for less with `dynamic_lds` and `lds`"));
    }
    let mut printf_buffer = None;
    for parameter in hidden {
        let value = match &*parameter.kind {
            "hidden_printf_buffer" => *printf_buffer.get_or_insert_with(|| Formats::add_buffer(memory)),
            kind => hidden_value(kind, launch, lds_bytes as u32 - kernel.lds_bytes),
        };
        put(&mut segment, parameter, 0, &value.to_le_bytes());
    }
    let Some(preloaded) = preloaded_words(kernel, &segment) else {
        let message = format!("`{}` preloads more than its {size} bytes of arguments", kernel.name);
        return Err(launch_error(message, "correct `.amdhsa_user_sgpr_kernarg_preload_length` or `_offset`"));
    };
    let kernarg_address = memory.add("the kernel's arguments".into(), segment, false);
    let packet = dispatch_packet(kernel, launch, lds_bytes as u32, kernarg_address);
    let packet_address = memory.add("the dispatch packet".into(), packet, false);
    Ok(Prepared {
        kernarg_address,
        packet_address,
        lds_bytes: (lds_bytes as usize).next_multiple_of(4),
        printf_buffer,
        preloaded,
        allocations,
    })
}

fn preloaded_words(kernel: &Kernel, segment: &[u8]) -> Option<Vec<u32>> {
    let words = segment.as_chunks().0;
    kernel.preload.dwords.clone().map(|index| words.get(index as usize).map(|&word| u32::from_le_bytes(word))).collect()
}

/// Which entries of `args` go to each parameter. That is one each, unless there are more entries than parameters: then
/// a struct takes as many as fill it exactly.
fn entries_by_parameter(parameters: &[&Parameter], args: &[Argument]) -> Option<Vec<Range<usize>>> {
    let (mut runs, mut end) = (Vec::new(), 0);
    for parameter in parameters {
        let (start, mut filled) = (end, Shape::EMPTY);
        filled.append(Shape::of(args.get(end)?), None);
        end += 1;
        while args.len() > parameters.len() && parameter.kind == "by_value" && filled.used < parameter.size as usize {
            filled.append(Shape::of(args.get(end)?), None);
            end += 1;
        }
        // Numbers alone could as well be too many arguments, and a list gives them.
        let has_pointer = args[start..end].iter().any(|argument| !matches!(argument, Argument::Value(_)));
        if end - start > 1 && !(has_pointer && filled.used == parameter.size as usize) {
            return None;
        }
        runs.push(start..end);
    }
    (end == args.len()).then_some(runs)
}

fn origin(index: usize, parameter: &Parameter) -> Origin {
    let name = match &*parameter.name {
        "" => format!("argument {index}"),
        name => format!("argument {index} (`{name}`)"),
    };
    Origin { name, path: vec![index], lds_alignment: parameter.pointee_align.unwrap_or(0).max(LDS_ALIGNMENT) }
}

/// Writes into a parameter, from its byte `start` on and no further than its end.
fn put(segment: &mut [u8], parameter: &Parameter, start: usize, bytes: &[u8]) {
    let place = &mut segment[parameter.offset as usize..][start..parameter.size as usize];
    let size = bytes.len().min(place.len());
    place[..size].copy_from_slice(&bytes[..size]);
}

/// The usual layout, for assembly without metadata.
fn natural_parameters(launch: &Launch) -> Vec<Parameter> {
    let mut end = 0u32;
    let parameter = |argument: &Argument| {
        let shape = Shape::of(argument);
        let (mut size, mut alignment) = (shape.size().min(1 << 30) as u32, shape.alignment as u32);
        let kind = match argument {
            Argument::Buffer(_) | Argument::Generated(_) | Argument::File { .. } | Argument::StructBuffer(_) => {
                "global_buffer"
            }
            Argument::Lds(_) => "dynamic_shared_pointer",
            Argument::Struct(_) => "by_value",
            Argument::Value(_) => {
                // A list is taken for a vector.
                size = size.next_power_of_two();
                alignment = size;
                "by_value"
            }
        };
        let offset = end.min(1 << 30).next_multiple_of(alignment);
        end = offset + size;
        Parameter { name: String::new(), kind: kind.into(), offset, size, pointee_align: None }
    };
    launch.args.iter().map(parameter).collect()
}

fn check_argument(name: &str, parameter: &Parameter, argument: &Argument) -> Result<(), Diagnostic> {
    let size = parameter.size as usize;
    let fits = match argument {
        Argument::Buffer(_) | Argument::Generated(_) | Argument::File { .. } | Argument::StructBuffer(_) => size == 8,
        Argument::Struct(_) => (Shape::of(argument).used..=Shape::of(argument).size()).contains(&size),
        Argument::Lds(_) => size == 4 && parameter.kind == "dynamic_shared_pointer",
        // A vector of three is padded to four.
        Argument::Value(values) => {
            values.bytes.len() == size || (values.bits().len() == 3 && 4 * values.ty.size() == size)
        }
    };
    let (what, remedy) = match &*parameter.kind {
        _ if fits => return Ok(()),
        "global_buffer" => ("a pointer to a buffer".into(), "give it `type` and `data`"),
        "dynamic_shared_pointer" => ("a pointer to LDS".into(), "give its size in bytes as `lds`"),
        _ if matches!(argument, Argument::Struct(_)) => (
            format!("a value of {size} bytes, where the fields take {}", Shape::of(argument).size()),
            "list all of its fields, with an `offset` for any that is not at its natural place",
        ),
        _ => (
            format!("a value of {size} bytes"),
            "give it a `type` and a `value` of that size, where a list fills a vector, or list its fields in `struct`",
        ),
    };
    Err(launch_error(format!("the launch does not fit {name}, which is {what}"), remedy))
}

fn dimensions(launch: &Launch) -> u32 {
    (1..3).rfind(|&axis| launch.groups[axis] * launch.block[axis] > 1).map_or(1, |axis| axis as u32 + 1)
}

fn hidden_value(kind: &str, launch: &Launch, dynamic_lds: u32) -> u64 {
    let axis = ["_x", "_y", "_z"].iter().position(|suffix| kind.ends_with(suffix)).unwrap_or(0);
    u64::from(match kind {
        _ if kind.starts_with("hidden_block_count") => launch.groups[axis],
        _ if kind.starts_with("hidden_group_size") => launch.block[axis],
        "hidden_hostcall_buffer" => return super::memory::HOSTCALL_BUFFER,
        "hidden_grid_dims" => dimensions(launch),
        "hidden_dynamic_lds_size" => dynamic_lds,
        _ => 0,
    })
}

/// An `hsa_kernel_dispatch_packet_t`.
fn dispatch_packet(kernel: &Kernel, launch: &Launch, lds_bytes: u32, kernarg_address: u64) -> Vec<u8> {
    const KERNEL_DISPATCH: u32 = 2;
    let [x, y, z] = launch.block;
    let mut words = vec![KERNEL_DISPATCH | dimensions(launch) << 16, x | y << 16, z];
    words.extend((0..3).map(|axis| launch.groups[axis] * launch.block[axis]));
    words.extend([
        kernel.scratch_bytes,
        lds_bytes,
        0,
        0,
        kernarg_address as u32,
        (kernarg_address >> 32) as u32,
        0,
        0,
        0,
        0,
    ]);
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
