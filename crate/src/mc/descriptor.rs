//! A kernel's descriptor: what the hardware is told before it starts a wave.

use super::{Expr, Symbol};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::abi::Input;
use crate::target::{Features, Target};

#[derive(Clone, Debug, PartialEq)]
pub struct Descriptor {
    pub kernel: Symbol,
    /// In the order of the text. No field is set twice.
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub field: Field,
    pub value: Expr,
    pub span: Span,
}

impl Descriptor {
    pub const BYTES: u64 = 64;

    pub fn get(&self, field: Field) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.field == field)
    }
}

pub(super) const WAVE64_REMEDY: &str = "build it without `-mwavefrontsize64`";

/// Of code whose waves have 64 lanes, on a GPU that also has waves of 32.
pub(super) fn wave64_predicate(target: &Target) -> String {
    format!("is wave64 code, and for {target} Regatta has only wave32")
}

pub(super) fn wave64_refusal(target: &Target, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("this {}", wave64_predicate(target)), WAVE64_REMEDY)
}

macro_rules! fields {
    ($($field:ident $name:literal $default:expr, $max:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($field,)* }

        impl Field {
            pub const ALL: &[Field] = &[$(Field::$field,)*];

            /// Its directive, less `.amdhsa_`.
            pub fn name(self) -> &'static str {
                match self { $(Field::$field => $name,)* }
            }

            /// What the assembler assumes if it is left out. Some must be given, or follow from others.
            pub fn default(self) -> Option<u32> {
                match self { $(Field::$field => $default,)* }
            }

            /// The most that its bits hold. The GPU may allow less.
            pub fn max(self) -> u32 {
                match self { $(Field::$field => $max,)* }
            }
        }
    };
}

fields! {
    LdsBytes "group_segment_fixed_size" Some(0), u32::MAX;
    ScratchBytes "private_segment_fixed_size" Some(0), u32::MAX;
    KernargBytes "kernarg_size" Some(0), u32::MAX;
    UserSgprCount "user_sgpr_count" None, 32;
    ScratchBuffer "user_sgpr_private_segment_buffer" Some(0), 1;
    DispatchPtr "user_sgpr_dispatch_ptr" Some(0), 1;
    QueuePtr "user_sgpr_queue_ptr" Some(0), 1;
    KernargPtr "user_sgpr_kernarg_segment_ptr" Some(0), 1;
    DispatchId "user_sgpr_dispatch_id" Some(0), 1;
    FlatScratchInit "user_sgpr_flat_scratch_init" Some(0), 1;
    PreloadLength "user_sgpr_kernarg_preload_length" Some(0), 16;
    PreloadOffset "user_sgpr_kernarg_preload_offset" Some(0), 511;
    ScratchSizeSgpr "user_sgpr_private_segment_size" Some(0), 1;
    Wave32 "wavefront_size32" Some(1), 1;
    UsesDynamicStack "uses_dynamic_stack" Some(0), 1;
    EnableScratch "enable_private_segment" Some(0), 1;
    ScratchWaveOffset "system_sgpr_private_segment_wavefront_offset" Some(0), 1;
    GroupIdX "system_sgpr_workgroup_id_x" Some(1), 1;
    GroupIdY "system_sgpr_workgroup_id_y" Some(0), 1;
    GroupIdZ "system_sgpr_workgroup_id_z" Some(0), 1;
    GroupInfo "system_sgpr_workgroup_info" Some(0), 1;
    LastWorkItemId "system_vgpr_workitem_id" Some(0), 2;
    NextFreeVgpr "next_free_vgpr" None, u32::MAX;
    NextFreeSgpr "next_free_sgpr" None, u32::MAX;
    AccumOffset "accum_offset" None, u32::MAX;
    ReserveVcc "reserve_vcc" Some(1), 1;
    ReserveFlatScratch "reserve_flat_scratch" Some(1), 1;
    ReserveXnackMask "reserve_xnack_mask" None, 1;
    RoundMode32 "float_round_mode_32" Some(0), 3;
    RoundMode16And64 "float_round_mode_16_64" Some(0), 3;
    DenormMode32 "float_denorm_mode_32" Some(0), 3;
    DenormMode16And64 "float_denorm_mode_16_64" Some(3), 3;
    Dx10Clamp "dx10_clamp" Some(1), 1;
    IeeeMode "ieee_mode" Some(1), 1;
    Fp16Overflow "fp16_overflow" Some(0), 1;
    SplitWorkgroups "tg_split" Some(0), 1;
    WorkgroupProcessorMode "workgroup_processor_mode" Some(1), 1;
    MemoryOrdered "memory_ordered" Some(1), 1;
    ForwardProgress "forward_progress" Some(1), 1;
    SharedVgprs "shared_vgpr_count" Some(0), 0;
    PrefetchedLines "inst_pref_size" Some(0), 255;
    RoundRobin "round_robin_scheduling" Some(0), 1;
    TrapOnInvalid "exception_fp_ieee_invalid_op" Some(0), 1;
    TrapOnDenormal "exception_fp_denorm_src" Some(0), 1;
    TrapOnDivisionByZero "exception_fp_ieee_div_zero" Some(0), 1;
    TrapOnOverflow "exception_fp_ieee_overflow" Some(0), 1;
    TrapOnUnderflow "exception_fp_ieee_underflow" Some(0), 1;
    TrapOnInexact "exception_fp_ieee_inexact" Some(0), 1;
    TrapOnIntegerDivisionByZero "exception_int_div_zero" Some(0), 1;
}

impl Field {
    /// Whether the GPU's descriptors have it.
    pub fn exists(self, target: &Target) -> bool {
        let (format, sets_up_scratch) = (target.object_format(), target.supports(Features::ARCHITECTED_SCRATCH));
        match self {
            Field::EnableScratch => sets_up_scratch,
            Field::ScratchBuffer | Field::FlatScratchInit | Field::ScratchWaveOffset | Field::ReserveFlatScratch => {
                !sets_up_scratch
            }
            Field::PreloadLength | Field::PreloadOffset => target.abi.preload_limit > 0,
            Field::AccumOffset | Field::SplitWorkgroups => target.registers.agprs > 0,
            Field::Wave32 | Field::WorkgroupProcessorMode | Field::MemoryOrdered | Field::ForwardProgress => {
                format.has_workgroup_processors
            }
            Field::Dx10Clamp | Field::IeeeMode => format.has_nan_modes,
            Field::SharedVgprs => format.has_shared_vgprs,
            Field::PrefetchedLines => format.prefetch_bits > 0,
            Field::RoundRobin => format.has_round_robin,
            _ => true,
        }
    }

    /// The field that asks for an input.
    pub fn enabling(input: Input) -> Field {
        match input {
            Input::DispatchPtr => Field::DispatchPtr,
            Input::QueuePtr => Field::QueuePtr,
            Input::KernargPtr => Field::KernargPtr,
            Input::DispatchId => Field::DispatchId,
            Input::GroupIdX => Field::GroupIdX,
            Input::GroupIdY => Field::GroupIdY,
            Input::GroupIdZ => Field::GroupIdZ,
        }
    }
}
