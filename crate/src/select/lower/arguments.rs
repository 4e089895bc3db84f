//! A kernel's arguments as the runtime sees them: those that the host passes, then the hidden ones.
//!
//! The runtime fills in only the hidden arguments that the metadata lists. The sizes of the grid cost it nothing, and
//! are listed together. Each service costs a buffer, or a thread on the host, so one is left out where nothing can
//! read it: either all accesses to the segment are in sight and none covers it, or an attribute says so.

use std::ops::Range;

use crate::ir::{ArgumentKind, Kernel, KernelArgument, Properties, PropertyKey};
use crate::llvm::{ArgumentInfo, Function, Module, Op, Param, ParamFlags, Query, Space, Type, Unread, Value};
use crate::select::facts::linkage::{Needs, Usage};

const HIDDEN_BYTES: u32 = 256;
const HIDDEN_ALIGNMENT: u32 = 8;

struct Hidden {
    offset: u32,
    size: u32,
    kind: &'static str,
    listed: Listed,
}

enum Listed {
    Always,
    /// If the module has formats for it.
    WithPrintf,
    /// If it may be read. The attribute, if there is one, rules that out.
    OnDemand(Unread),
}

const HIDDEN_ARGUMENTS: [Hidden; 21] = {
    use Listed::*;
    const fn hidden(offset: u32, size: u32, kind: &'static str, listed: Listed) -> Hidden {
        Hidden { offset, size, kind, listed }
    }
    [
        hidden(0, 4, "hidden_block_count_x", Always),
        hidden(4, 4, "hidden_block_count_y", Always),
        hidden(8, 4, "hidden_block_count_z", Always),
        hidden(12, 2, "hidden_group_size_x", Always),
        hidden(14, 2, "hidden_group_size_y", Always),
        hidden(16, 2, "hidden_group_size_z", Always),
        hidden(18, 2, "hidden_remainder_x", Always),
        hidden(20, 2, "hidden_remainder_y", Always),
        hidden(22, 2, "hidden_remainder_z", Always),
        hidden(40, 8, "hidden_global_offset_x", Always),
        hidden(48, 8, "hidden_global_offset_y", Always),
        hidden(56, 8, "hidden_global_offset_z", Always),
        hidden(64, 2, "hidden_grid_dims", Always),
        hidden(72, 8, "hidden_printf_buffer", WithPrintf),
        hidden(80, 8, "hidden_hostcall_buffer", OnDemand(Unread::HOSTCALL_BUFFER)),
        hidden(88, 8, "hidden_multigrid_sync_arg", OnDemand(Unread::MULTIGRID_SYNC)),
        hidden(96, 8, "hidden_heap_v1", OnDemand(Unread::HEAP)),
        hidden(104, 8, "hidden_default_queue", OnDemand(Unread::DEFAULT_QUEUE)),
        hidden(112, 8, "hidden_completion_action", OnDemand(Unread::COMPLETION_ACTION)),
        hidden(120, 4, "hidden_dynamic_lds_size", OnDemand(Unread::empty())),
        hidden(200, 8, "hidden_queue_ptr", OnDemand(Unread::QUEUE)),
    ]
};

/// Fills in the arguments of `kernel`, and the size and alignment of their segment.
pub fn describe(module: &Module, function: &Function, usage: &Usage, kernel: &mut Kernel) {
    for (index, param) in function.params.iter().enumerate() {
        if !param.flags.contains(ParamFlags::HIDDEN) {
            kernel.arguments.push(explicit(module, param, function.attributes.arguments.get(index)));
            kernel.kernarg_align = kernel.kernarg_align.max(param.align);
        }
    }
    // Scalar loads read whole dwords.
    kernel.kernarg_bytes = function.kernarg_bytes.next_multiple_of(4);

    let (reads, start, unread) = (SegmentReads::of(function), function.implicit_offset(), function.attributes.unread);
    let reads_past_explicit =
        reads.covers(start..start + HIDDEN_BYTES) || (reads.has_unknown && !unread.contains(Unread::ANY));
    if !usage.needs.contains(Needs::IMPLICIT_ARGS) && !reads_past_explicit {
        return;
    }
    for hidden in &HIDDEN_ARGUMENTS {
        let (offset, size) = (start + hidden.offset, hidden.size);
        let is_listed = match hidden.listed {
            Listed::Always => true,
            Listed::WithPrintf => !module.printf_formats.is_empty(),
            Listed::OnDemand(attribute) => {
                let is_out_of_sight = reads.has_unknown || usage.makes_calls;
                reads.covers(offset..offset + size) || (is_out_of_sight && !unread.intersects(attribute))
            }
        };
        if is_listed {
            let (kind, properties) = (ArgumentKind::Hidden(hidden.kind), Properties::default());
            kernel.arguments.push(KernelArgument {
                name: String::new(),
                offset,
                size,
                kind,
                element_type: None,
                properties,
            });
        }
    }
    kernel.kernarg_bytes = start + HIDDEN_BYTES;
    kernel.kernarg_align = kernel.kernarg_align.max(HIDDEN_ALIGNMENT);
}

/// How many dwords of its arguments a kernel gets in SGPRs, if it has `room` for so many. As in LLVM, these are the
/// whole `inreg` arguments at the start. If that is all of them, the sizes of the grid that it reads may follow.
pub fn preloaded_dwords(function: &Function, room: u32) -> u8 {
    /// The counts, sizes and remainders of the workgroups.
    const GRID_BYTES: u64 = 24;
    let is_preloaded = |param: &&Param| {
        param.flags.contains(ParamFlags::INREG) && param.pointee.is_none() && param.offset + param.size <= 4 * room
    };
    let preloaded = &function.params[..function.params.iter().take_while(is_preloaded).count()];
    let Some(last) = preloaded.last() else { return 0 };
    let mut end = u64::from(last.offset + last.size);
    if preloaded.len() == function.params.len() {
        let limit = (u64::from(function.implicit_offset()) + GRID_BYTES).min(4 * u64::from(room));
        let loads = SegmentReads::of(function).loads;
        end = loads.iter().filter(|load| load.start < limit).map(|load| load.end.min(limit)).fold(end, u64::max);
    }
    end.div_ceil(4) as u8
}

/// What a kernel's own code does with the address of its arguments.
#[derive(Default)]
struct SegmentReads {
    /// The bytes of each load at a constant offset.
    loads: Vec<Range<u64>>,
    /// It does anything else: it adds a variable, chooses between addresses, casts one, stores it or passes it on.
    has_unknown: bool,
}

impl SegmentReads {
    fn of(function: &Function) -> Self {
        let is_segment = |value: Value| function[value].op == Op::Query(Query::KernargPtr);
        let offset_of = |value: Value| match &function[value] {
            inst if inst.op == Op::PtrAdd && is_segment(inst.args[0]) => function.constant(inst.args[1]),
            _ => is_segment(value).then_some(0),
        };
        let mut reads = Self::default();
        // An address with a constant offset is judged by its own users.
        for user in function.insts().filter(|&user| offset_of(user).is_none()) {
            for offset in function[user].args.iter().filter_map(|&arg| offset_of(arg)) {
                match function[user].op {
                    Op::Load(access) => reads.loads.push(offset..offset.saturating_add(access.bytes.into())),
                    _ => reads.has_unknown = true,
                }
            }
        }
        reads
    }

    fn covers(&self, bytes: Range<u32>) -> bool {
        self.loads.iter().any(|load| load.start < u64::from(bytes.end) && load.end > u64::from(bytes.start))
    }
}

fn explicit(module: &Module, param: &Param, info: Option<&ArgumentInfo>) -> KernelArgument {
    let ArgumentInfo { name, handle, mut properties } = info.cloned().unwrap_or_default();
    let stored = param.pointee.unwrap_or(param.ty);
    let kind = match (handle, stored) {
        (Some(handle), _) => ArgumentKind::Handle(handle),
        (_, Type::Ptr(Space::Local)) => ArgumentKind::DynamicLds(param.pointee_align),
        (_, Type::Ptr(space @ (Space::Flat | Space::Global | Space::Constant))) => {
            ArgumentKind::Buffer(space.number() as u32)
        }
        _ => ArgumentKind::ByValue,
    };
    // Without `noalias`, the kernel may reach the same buffer through another argument.
    if param.flags.contains(ParamFlags::NO_ALIAS | ParamFlags::READ_ONLY) {
        properties.set_text(PropertyKey::ActualAccess, "read_only");
    } else if param.flags.contains(ParamFlags::NO_ALIAS | ParamFlags::WRITE_ONLY) {
        properties.set_text(PropertyKey::ActualAccess, "write_only");
    }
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
    let name = name.unwrap_or_else(|| crate::llvm::unescape_text(module.text(param.name)));
    KernelArgument { name, offset: param.offset, size: param.size, kind, element_type, properties }
}
