//! What a kernel's descriptor means: the registers that its waves may use, and what they find in them at the start.

use std::ops::Range;

use super::descriptor::wave64_refusal;
use super::{Descriptor, Field, Layout};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::Reg;
use crate::target::abi::{Input, Inputs};
use crate::target::object::ReservedSgprs;

/// A descriptor with every field evaluated, and the defaults filled in, also of the fields that the GPU lacks.
#[derive(Clone, Debug)]
pub struct KernelSetup {
    /// By [`Field`].
    values: Vec<u32>,
    pub inputs: Inputs,
    /// The SGPR that gets the bytes of scratch per lane, if the kernel asks for that.
    pub scratch_size_sgpr: Option<Reg>,
    pub preload: Preload,
    /// The SGPRs that it takes besides the numbered ones.
    pub reserved_sgprs: u16,
}

/// Arguments that a wave finds in SGPRs when it starts.
#[derive(Clone, Debug)]
pub struct Preload {
    /// Which dwords of the arguments.
    pub dwords: Range<u32>,
    pub first_sgpr: Reg,
}

impl KernelSetup {
    /// `span` is the descriptor's.
    pub fn new<'a>(descriptor: &'a Descriptor, span: Span, layout: &mut Layout<'a>) -> Result<Self, Diagnostic> {
        let mut values = Vec::with_capacity(Field::ALL.len());
        for &field in Field::ALL {
            values.push(evaluate(descriptor, field, span, layout)?);
        }
        // These are two names for one bit.
        values[Field::EnableScratch as usize] |= values[Field::ScratchWaveOffset as usize];
        let (target, get) = (layout.target(), |field: Field| values[field as usize]);
        if get(Field::Wave32) == 0 {
            return Err(wave64_refusal(target, span));
        }
        let reserved_sgprs = target.count_reserved(ReservedSgprs {
            vcc: get(Field::ReserveVcc) == 1,
            xnack_mask: get(Field::ReserveXnackMask) == 1,
            flat_scratch: get(Field::ReserveFlatScratch) == 1,
        });

        let mut inputs = Inputs::default();
        inputs.last_workitem_id = get(Field::LastWorkItemId) as u8;
        inputs.scratch_buffer = get(Field::ScratchBuffer) == 1;
        inputs.flat_scratch = get(Field::FlatScratchInit) == 1;
        for input in Input::ALL.into_iter().filter(|&input| get(Field::enabling(input)) == 1) {
            inputs.enable(input);
        }
        let mut user_sgprs = inputs.user_sgprs();
        let mut scratch_size_sgpr = None;
        if get(Field::ScratchSizeSgpr) == 1 {
            scratch_size_sgpr = Some(Reg::sgpr(user_sgprs));
            user_sgprs += 1;
        }
        let (skipped, preloaded) = (get(Field::PreloadOffset), get(Field::PreloadLength));
        let preload = Preload { dwords: skipped..skipped + preloaded, first_sgpr: Reg::sgpr(user_sgprs) };

        let (needed, declared) = (u32::from(user_sgprs) + preloaded, get(Field::UserSgprCount));
        if descriptor.get(Field::UserSgprCount).is_none() {
            values[Field::UserSgprCount as usize] = needed;
        } else if declared < needed {
            let name = descriptor.kernel.name();
            let message = format!("`{name}` asks for {needed} user SGPRs, and declares {declared}");
            return Err(Diagnostic::error(span, message, "raise `.amdhsa_user_sgpr_count`, or leave it out"));
        }
        Ok(Self { values, inputs, scratch_size_sgpr, preload, reserved_sgprs })
    }

    pub fn get(&self, field: Field) -> u32 {
        self.values[field as usize]
    }

    /// How many SGPRs the hardware fills, from s0 up: the user SGPRs, the workgroup's ids, and the offset in scratch.
    pub fn initial_sgprs(&self) -> u16 {
        let fields = [Field::UserSgprCount, Field::GroupIdX, Field::GroupIdY, Field::GroupIdZ, Field::GroupInfo];
        fields.into_iter().chain([Field::ScratchWaveOffset]).map(|field| self.get(field) as u16).sum()
    }

    /// The SGPR that gets the wave's offset in the launch's scratch, if the kernel asks for that.
    pub fn scratch_wave_offset(&self) -> Option<Reg> {
        (self.get(Field::ScratchWaveOffset) == 1).then(|| Reg::sgpr(self.initial_sgprs() - 1))
    }
}

fn evaluate<'a>(
    descriptor: &'a Descriptor,
    field: Field,
    span: Span,
    layout: &mut Layout<'a>,
) -> Result<u32, Diagnostic> {
    let name = field.name();
    let (target, registers) = (layout.target(), layout.target().registers);
    let Some(setting) = descriptor.get(field) else {
        let default = match field {
            Field::UserSgprCount => Some(0),
            Field::ReserveXnackMask => Some(layout.allows_xnack().into()),
            Field::AccumOffset if !field.exists(target) => Some(registers.vgprs.into()),
            _ => field.default(),
        };
        return default.ok_or_else(|| Diagnostic::error(span, format!("`.amdhsa_{name}` is missing"), "add it"));
    };
    let max = match field {
        Field::NextFreeVgpr => registers.vector_total().into(),
        Field::NextFreeSgpr => registers.sgprs.into(),
        Field::AccumOffset => registers.vgprs.into(),
        Field::PrefetchedLines => target.object_format().prefetched_lines(u64::MAX),
        _ => field.max(),
    };
    let value = u32::try_from(layout.constant(&setting.value, setting.span)?).ok().filter(|&value| value <= max);
    value.ok_or_else(|| Diagnostic::error(setting.span, format!("`.amdhsa_{name}` is not in 0 to {max}"), "correct it"))
}
