//! The 64 bytes of a kernel's descriptor, as LLVM's AMDGPUUsage lays them out.

use crate::diagnostic::Span;
use crate::mc::{Descriptor, Expr, Field, KernelSetup, NamedRegisters, Setting, Symbol};
use crate::target::object::ReservedSgprs;
use crate::target::{Flags, Instruction, Op, Reg, Target};

pub type Bytes = [u8; Descriptor::BYTES as usize];

/// Where the distance from the descriptor to the kernel's first instruction stands.
pub const ENTRY_OFFSET: u64 = 16;

// The words, by their index.
const ENTRY: [usize; 2] = [4, 5];
const RESOURCES_3: usize = 11;
const RESOURCES_1: usize = 12;
const RESOURCES_2: usize = 13;
const PROPERTIES: usize = 14;

#[derive(Clone, Copy)]
struct Bits {
    word: usize,
    shift: u32,
    width: u32,
}

impl Bits {
    fn mask(self) -> u32 {
        u32::MAX >> (u32::BITS - self.width) << self.shift
    }
}

/// Some fields have none, and only say how SGPRs are counted.
fn bits(field: Field, target: &Target) -> Option<Bits> {
    let format = target.object_format();
    let (word, shift, width) = match field {
        _ if !field.exists(target) => return None,
        Field::LdsBytes => (0, 0, 32),
        Field::ScratchBytes => (1, 0, 32),
        Field::KernargBytes => (2, 0, 32),
        Field::AccumOffset => (RESOURCES_3, 0, 6),
        Field::SplitWorkgroups => (RESOURCES_3, 16, 1),
        Field::SharedVgprs => (RESOURCES_3, 0, 4),
        Field::PrefetchedLines => (RESOURCES_3, 4, format.prefetch_bits),
        Field::NextFreeVgpr => (RESOURCES_1, 0, 6),
        Field::NextFreeSgpr if format.sgpr_granule.is_none() => return None,
        Field::NextFreeSgpr => (RESOURCES_1, 6, 4),
        Field::RoundMode32 => (RESOURCES_1, 12, 2),
        Field::RoundMode16And64 => (RESOURCES_1, 14, 2),
        Field::DenormMode32 => (RESOURCES_1, 16, 2),
        Field::DenormMode16And64 => (RESOURCES_1, 18, 2),
        Field::Dx10Clamp | Field::RoundRobin => (RESOURCES_1, 21, 1),
        Field::IeeeMode => (RESOURCES_1, 23, 1),
        Field::Fp16Overflow => (RESOURCES_1, 26, 1),
        Field::WorkgroupProcessorMode => (RESOURCES_1, 29, 1),
        Field::MemoryOrdered => (RESOURCES_1, 30, 1),
        Field::ForwardProgress => (RESOURCES_1, 31, 1),
        Field::EnableScratch | Field::ScratchWaveOffset => (RESOURCES_2, 0, 1),
        Field::UserSgprCount => (RESOURCES_2, 1, 5),
        Field::GroupIdX => (RESOURCES_2, 7, 1),
        Field::GroupIdY => (RESOURCES_2, 8, 1),
        Field::GroupIdZ => (RESOURCES_2, 9, 1),
        Field::GroupInfo => (RESOURCES_2, 10, 1),
        Field::LastWorkItemId => (RESOURCES_2, 11, 2),
        Field::TrapOnInvalid => (RESOURCES_2, 24, 1),
        Field::TrapOnDenormal => (RESOURCES_2, 25, 1),
        Field::TrapOnDivisionByZero => (RESOURCES_2, 26, 1),
        Field::TrapOnOverflow => (RESOURCES_2, 27, 1),
        Field::TrapOnUnderflow => (RESOURCES_2, 28, 1),
        Field::TrapOnInexact => (RESOURCES_2, 29, 1),
        Field::TrapOnIntegerDivisionByZero => (RESOURCES_2, 30, 1),
        Field::ScratchBuffer => (PROPERTIES, 0, 1),
        Field::DispatchPtr => (PROPERTIES, 1, 1),
        Field::QueuePtr => (PROPERTIES, 2, 1),
        Field::KernargPtr => (PROPERTIES, 3, 1),
        Field::DispatchId => (PROPERTIES, 4, 1),
        Field::FlatScratchInit => (PROPERTIES, 5, 1),
        Field::ScratchSizeSgpr => (PROPERTIES, 6, 1),
        Field::Wave32 => (PROPERTIES, 10, 1),
        Field::UsesDynamicStack => (PROPERTIES, 11, 1),
        Field::PreloadLength => (PROPERTIES, 16, 7),
        Field::PreloadOffset => (PROPERTIES, 23, 9),
        Field::ReserveVcc | Field::ReserveFlatScratch | Field::ReserveXnackMask => return None,
    };
    Some(Bits { word, shift, width })
}

/// How a count of registers is stored: with some that are reserved, rounded up to whole blocks, less one block.
#[derive(Clone, Copy)]
struct Blocks {
    granule: u32,
    reserved: u32,
    most: u32,
}

impl Blocks {
    fn of(field: Field, reserved_sgprs: u16, target: &Target) -> Option<Self> {
        let (files, format) = (target.registers, target.object_format());
        let (granule, reserved, most) = match field {
            Field::NextFreeVgpr => (format.vgpr_granule, 0, files.vector_total()),
            Field::NextFreeSgpr => (format.sgpr_granule?, reserved_sgprs, files.sgprs),
            Field::AccumOffset => (files.accum_granule.into(), 0, files.vgprs),
            _ => return None,
        };
        Some(Self { granule, reserved: reserved.into(), most: most.into() })
    }

    fn encode(self, count: u32) -> u32 {
        (count.saturating_add(self.reserved)).max(1).div_ceil(self.granule) - 1
    }

    /// The most registers that are stored so.
    fn decode(self, stored: u32) -> u32 {
        ((stored + 1) * self.granule - self.reserved).min(self.most)
    }
}

/// The distance to the entry is left to a relocation. An error names the fault.
pub fn encode(setup: &KernelSetup, target: &Target) -> Result<Bytes, String> {
    let (offset, granule) = (setup.get(Field::AccumOffset), u32::from(target.registers.accum_granule));
    let vgprs = setup.get(Field::NextFreeVgpr).max(1).next_multiple_of(granule.max(1));
    if Field::AccumOffset.exists(target) && (offset == 0 || !offset.is_multiple_of(granule) || offset > vgprs) {
        return Err(format!("`.amdhsa_accum_offset` is not a multiple of {granule} from {granule} to {vgprs}"));
    }
    let mut words = [0_u32; 16];
    for &field in Field::ALL {
        let Some(bits) = bits(field, target) else { continue };
        let blocks = Blocks::of(field, setup.reserved_sgprs, target);
        let value = blocks.map_or(setup.get(field), |blocks| blocks.encode(setup.get(field)));
        if value > bits.mask() >> bits.shift {
            return Err(format!("`.amdhsa_{}` is too large for its {} bits", field.name(), bits.width));
        }
        words[bits.word] |= value << bits.shift;
    }
    Ok(words.map(u32::to_le_bytes).as_flattened().try_into().expect("16 words are 64 bytes"))
}

/// What else is known of a kernel's registers. The descriptor has them only in whole blocks.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// `.vgpr_count` and `.sgpr_count` of its metadata.
    pub vgprs: Option<u32>,
    pub sgprs: Option<u32>,
    pub code: OwnCode,
    pub allows_xnack: bool,
}

/// What a kernel's own instructions show.
#[derive(Clone, Copy, Default)]
pub struct OwnCode {
    named: NamedRegisters,
    uses_vcc: bool,
    makes_calls: bool,
}

impl OwnCode {
    pub fn add(&mut self, inst: &Instruction) {
        self.named.add(inst);
        let mut operands = inst.args.iter().filter_map(|arg| arg.regs());
        self.uses_vcc |= inst.op.has(Flags::READS_VCC) || operands.any(|regs| Reg::VCC.range(2).contains(regs.first));
        self.makes_calls |= matches!(inst.op, Op::s_swappc_b64 | Op::s_call_b64);
    }
}

impl Counts {
    /// Which pairs a total of SGPRs includes. In doubt it is fewer, which leaves more numbered ones for the callees.
    fn reserved(&self, total: u32, sets_flat_scratch: bool, target: &Target) -> ReservedSgprs {
        let spare = total.saturating_sub(self.code.named.sgprs.into());
        let beyond = total.saturating_sub(target.registers.sgprs.into());
        let has_pairs = |pairs: u32| beyond > 2 * (pairs - 1) || (!self.code.makes_calls && spare >= 2 * pairs);
        ReservedSgprs {
            vcc: self.code.uses_vcc || has_pairs(1),
            xnack_mask: self.allows_xnack,
            flat_scratch: sets_flat_scratch || has_pairs(3),
        }
    }
}

pub struct Decoded {
    pub descriptor: Descriptor,
    /// The offset and the value of each word that has bits which no directive sets.
    pub stray_bits: Vec<(usize, u32)>,
}

/// A count of registers is the metadata's, if that is stored the same and covers the code. Else it is the whole blocks.
pub fn decode(bytes: &Bytes, kernel: Symbol, counts: Counts, target: &Target) -> Decoded {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (mut stray, mut settings) = (words.clone(), Vec::new());
    let stored = |field| bits(field, target).map(|bits| (words[bits.word] & bits.mask()) >> bits.shift);
    let whole = |field| Some(Blocks::of(field, 0, target)?.granule * (stored(field)? + 1));
    let (files, NamedRegisters { sgprs, vgprs, agprs }) = (target.registers, counts.code.named);
    let accum_offset = whole(Field::AccumOffset).unwrap_or(0);
    let all_sgprs = counts.sgprs.or(whole(Field::NextFreeSgpr)).unwrap_or((files.sgprs + files.reserved_sgprs).into());
    let reserved = counts.reserved(all_sgprs, stored(Field::FlatScratchInit) == Some(1), target);
    let reserved_count = target.count_reserved(reserved);
    let says = |reserved: ReservedSgprs| target.count_reserved(reserved) != reserved_count;
    for &field in Field::ALL.iter().filter(|field| field.exists(target)) {
        let mut set = |value: u32| {
            if field.default() != Some(value) {
                settings.push(Setting { field, value: Expr::Number(value.into()), span: Span::default() });
            }
        };
        let (Some(bits), Some(stored)) = (bits(field, target), stored(field)) else {
            match field {
                Field::NextFreeSgpr => {
                    set(all_sgprs.saturating_sub(reserved_count.into()).max(sgprs.into()).min(files.sgprs.into()))
                }
                Field::ReserveVcc if says(ReservedSgprs { vcc: true, ..reserved }) => set(0),
                Field::ReserveFlatScratch if says(ReservedSgprs { flat_scratch: true, ..reserved }) => set(0),
                _ => {}
            }
            continue;
        };
        stray[bits.word] &= !bits.mask();
        set(Blocks::of(field, reserved_count, target).map_or(stored, |blocks| {
            let (declared, needed) = match field {
                Field::NextFreeVgpr if agprs > 0 => (counts.vgprs, accum_offset + u32::from(agprs)),
                Field::NextFreeVgpr => {
                    let reaches_offset = accum_offset.saturating_sub(files.accum_granule.into()) + 1;
                    (
                        counts.vgprs.map(|count| count.max(u32::from(reaches_offset == 1))),
                        reaches_offset.max(vgprs.into()),
                    )
                }
                Field::NextFreeSgpr => (counts.sgprs.and_then(|all| all.checked_sub(blocks.reserved)), sgprs.into()),
                _ => (None, 0),
            };
            let fits = |&count: &u32| (needed..=blocks.most).contains(&count) && blocks.encode(count) == stored;
            declared.filter(fits).unwrap_or(blocks.decode(stored))
        }));
    }
    let is_stray = |&(index, bits): &(usize, u32)| bits != 0 && !ENTRY.contains(&index);
    let stray_bits = stray.into_iter().enumerate().filter(is_stray).map(|(index, bits)| (4 * index, bits)).collect();
    Decoded { descriptor: Descriptor { kernel, settings }, stray_bits }
}
