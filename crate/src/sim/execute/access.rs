//! Decodes a memory instruction: where it goes, and what it moves.

use smallvec::SmallVec;

use super::atomic::{self, Update};
use crate::sim::scratch_base::SWIZZLED;
use crate::sim::wave::Wave;
use crate::target::{self, Arg, Atomic, Class, Features, Flags, Format, Instruction, Reg, RegRange, Target, Transfer};

#[derive(Clone, Copy)]
pub enum Direction {
    Load {
        is_signed: bool,
    },
    /// Each lane's data goes so many bytes after that of the lane before.
    ToLds {
        is_signed: bool,
        stride: usize,
    },
    /// From this byte of the register on.
    Store {
        skip: usize,
    },
    Atomic {
        update: Update,
        expected: Option<Reg>,
        result: Option<Reg>,
    },
}

/// A run of bytes in memory, and the registers that go with it.
#[derive(Clone, Copy)]
pub struct Piece {
    pub regs: RegRange,
    pub offset: i32,
    pub bytes: usize,
}

pub struct Access {
    pub format: Format,
    pub direction: Direction,
    /// The `read2` and `write2` families have two, and a buffer access has one for each dword, since each is checked apart.
    pub pieces: SmallVec<[Piece; 2]>,
    /// The VGPR address, if any.
    pub vector: Option<RegRange>,
    /// The scalar base or the buffer resource.
    pub base: Arg,
    pub scalar_offset: Arg,
    /// Each lane has the next dword, as in the `addtid` instructions.
    pub is_by_lane: bool,
    /// The register of which a load leaves one half as it was. Registers with ECC are written whole.
    pub merged: Option<Reg>,
}

impl Access {
    pub fn of(inst: &Instruction, facts: target::Access, target: &Target) -> Access {
        let (op, info) = (inst.op, inst.op.info());
        let (mut vector, mut scalars, mut data) = (None, Vec::new(), Vec::new());
        for (slot, &arg) in info.uses.iter().zip(inst.uses()) {
            match slot.class {
                Class::Data => data.extend(arg.regs()),
                Class::Vgpr | Class::VectorAddress => vector = arg.regs(),
                _ => scalars.push(arg),
            }
        }
        if info.format == Format::Smem && op.has(Flags::STORES) {
            // Its data comes first, or is the result too.
            data.extend(inst.args[0].regs());
            scalars.drain(..usize::from(info.defs.is_empty()));
        }
        let result = inst.written().next();
        let mut regs = data.last().copied().or(result).unwrap_or(Reg::vgpr(0).range(1));
        let direction = match facts.transfer {
            Transfer::Load { is_signed } => Direction::Load { is_signed },
            Transfer::LoadToLds { is_signed } => {
                regs.size = facts.bytes.div_ceil(4);
                Direction::ToLds { is_signed, stride: 4 * usize::from(regs.size).next_power_of_two() }
            }
            Transfer::LoadHalf { is_signed, .. } => Direction::Load { is_signed },
            Transfer::LoadTransposed { .. } => Direction::Load { is_signed: false },
            Transfer::Store { from_high_half } => Direction::Store { skip: if from_high_half { 2 } else { 0 } },
            Transfer::Atomic(operation, number) => {
                let expected = match (operation, &data[..]) {
                    (Atomic::CompareSwap, [new, expected]) if op.has(Flags::REVERSED) => {
                        regs = *new;
                        Some(expected.first)
                    }
                    (Atomic::CompareSwap, [expected, _new]) => Some(expected.first),
                    (Atomic::CompareSwap, _) => {
                        regs.size /= 2;
                        Some(regs.first.offset(regs.size.into()))
                    }
                    _ => None,
                };
                let update = atomic::update(operation, number, info.format, target);
                Direction::Atomic { update, expected, result: result.map(|regs| regs.first) }
            }
        };
        let bytes = usize::from(facts.bytes);
        let whole = Piece { regs, offset: inst.modifiers.offset, bytes };
        let pieces = if let Some(step) = facts.offset_step {
            two_pieces(inst, &data, regs, bytes, step.into())
        } else if info.format == Format::Buffer && !op.is_atomic() {
            let dword = |(reg, index): (Reg, i32)| Piece {
                regs: reg.range(1),
                offset: whole.offset + 4 * index,
                bytes: bytes.min(4),
            };
            regs.iter().zip(0..).map(dword).collect()
        } else {
            [whole].into_iter().collect()
        };
        let [base, scalar_offset] = [0, 1].map(|index| scalars.get(index).copied().unwrap_or(Arg::Off));
        let is_by_lane = matches!(info.format, Format::Ds | Format::Global) && vector.is_none();
        let keeps_half = matches!(facts.transfer, Transfer::LoadHalf { .. }) && target.supports(Features::HALVES);
        let merged = keeps_half.then_some(regs.first);
        Access { format: info.format, direction, pieces, vector, base, scalar_offset, is_by_lane, merged }
    }

    /// The first register of its buffer resource, if that is swizzled, as the one for scratch is.
    pub fn swizzled_resource(&self, wave: &Wave) -> Option<Reg> {
        let resource = self.base.regs().filter(|regs| regs.size == 4)?;
        (wave.pair(resource.first) & swizzle_bits(wave.target) != 0).then_some(resource.first)
    }

    pub fn scratch_dwords(&self, wave: &Wave) -> u64 {
        if self.format == Format::Scratch || self.swizzled_resource(wave).is_some() {
            self.pieces[0].regs.size.into()
        } else {
            0
        }
    }
}

/// RDNA has two, which give the size of an element.
fn swizzle_bits(target: &Target) -> u64 {
    if target.supports(Features::BUFFER_CHECK_MODES) { SWIZZLED | SWIZZLED >> 1 } else { SWIZZLED }
}

fn two_pieces(
    inst: &Instruction,
    data: &[RegRange],
    result: RegRange,
    bytes: usize,
    step: i32,
) -> SmallVec<[Piece; 2]> {
    let half = usize::from(result.size / 2);
    let regs = data.try_into().unwrap_or([result.first.range(half), result.first.offset(half).range(half)]);
    let offsets = [inst.modifiers.offset, inst.modifiers.offset1.into()];
    regs.into_iter().zip(offsets).map(|(regs, offset)| Piece { regs, offset: offset * step, bytes }).collect()
}
