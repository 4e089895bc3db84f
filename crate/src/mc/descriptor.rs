//! A kernel's descriptor: what the hardware is told before it starts a wave.

use super::{Expr, Symbol};
use crate::diagnostic::Span;
use crate::target::abi::Input;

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
    DispatchPtr "user_sgpr_dispatch_ptr" Some(0), 1;
    QueuePtr "user_sgpr_queue_ptr" Some(0), 1;
    KernargPtr "user_sgpr_kernarg_segment_ptr" Some(0), 1;
    DispatchId "user_sgpr_dispatch_id" Some(0), 1;
    PreloadLength "user_sgpr_kernarg_preload_length" Some(0), 16;
    PreloadOffset "user_sgpr_kernarg_preload_offset" Some(0), 511;
    ScratchSizeSgpr "user_sgpr_private_segment_size" Some(0), 1;
    UsesDynamicStack "uses_dynamic_stack" Some(0), 1;
    EnableScratch "enable_private_segment" Some(0), 1;
    GroupIdX "system_sgpr_workgroup_id_x" Some(1), 1;
    GroupIdY "system_sgpr_workgroup_id_y" Some(0), 1;
    GroupIdZ "system_sgpr_workgroup_id_z" Some(0), 1;
    GroupInfo "system_sgpr_workgroup_info" Some(0), 1;
    LastWorkItemId "system_vgpr_workitem_id" Some(0), 2;
    NextFreeVgpr "next_free_vgpr" None, u32::MAX;
    NextFreeSgpr "next_free_sgpr" None, u32::MAX;
    AccumOffset "accum_offset" None, u32::MAX;
    ReserveVcc "reserve_vcc" Some(1), 1;
    ReserveXnackMask "reserve_xnack_mask" Some(1), 1;
    RoundMode32 "float_round_mode_32" Some(0), 3;
    RoundMode16And64 "float_round_mode_16_64" Some(0), 3;
    DenormMode32 "float_denorm_mode_32" Some(0), 3;
    DenormMode16And64 "float_denorm_mode_16_64" Some(3), 3;
    Dx10Clamp "dx10_clamp" Some(1), 1;
    IeeeMode "ieee_mode" Some(1), 1;
    Fp16Overflow "fp16_overflow" Some(0), 1;
    SplitWorkgroups "tg_split" Some(0), 1;
    TrapOnInvalid "exception_fp_ieee_invalid_op" Some(0), 1;
    TrapOnDenormal "exception_fp_denorm_src" Some(0), 1;
    TrapOnDivisionByZero "exception_fp_ieee_div_zero" Some(0), 1;
    TrapOnOverflow "exception_fp_ieee_overflow" Some(0), 1;
    TrapOnUnderflow "exception_fp_ieee_underflow" Some(0), 1;
    TrapOnInexact "exception_fp_ieee_inexact" Some(0), 1;
    TrapOnIntegerDivisionByZero "exception_int_div_zero" Some(0), 1;
}

impl Field {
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
