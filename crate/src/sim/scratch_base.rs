//! Where a wave's scratch starts, on a GPU whose kernels must work that out themselves.
//!
//! A kernel is given the start of the launch's scratch, as a buffer resource and as a plain address, and its wave's offset
//! from there. The simulator keeps each lane's scratch apart, so these addresses lead nowhere. They serve to check that
//! the kernel has added them up: on hardware, waves that did not would share their stacks.

use super::load::Kernel;
use super::wave::Wave;
use super::{Fallible, Fault};
use crate::target::Reg;

/// Just below a multiple of 2^32, so that a lost carry shows.
const LAUNCH_BASE: u64 = (1 << 32) - 1024;
/// More than the scratch of any wave.
const WAVE_STRIDE: u64 = 1 << 23;
/// The high bit of a resource's second word: the elements of the lanes are interleaved.
pub const SWIZZLED: u64 = 1 << 63;
/// The last two words of the runtime's resource: no limit, 64 lanes to a row, and each lane's number as its index.
const LAYOUT: u64 = u32::MAX as u64 | 0b111 << 53;
/// What each lane has in a row.
const ELEMENT_BYTES: u64 = 4;

/// Hands the wave with this number in its workgroup what its kernel asks for.
pub fn set_inputs(wave: &mut Wave, kernel: &Kernel, number: usize) {
    let Some(resource) = wave.target.abi.scratch_resource else { return };
    let offset = (number as u64 + 1) * WAVE_STRIDE;
    wave.scratch.base = LAUNCH_BASE + offset;
    wave.set_scalar(Reg::FLAT_SCRATCH.range(2), 0);
    if kernel.inputs.scratch_buffer {
        wave.set_scalar(resource.first.range(2), LAUNCH_BASE | SWIZZLED);
        wave.set_scalar(resource.first.offset(2).range(2), LAYOUT);
    }
    if let Some(regs) = kernel.inputs.flat_scratch_base() {
        wave.set_scalar(regs, LAUNCH_BASE);
    }
    if let Some(reg) = kernel.scratch_wave_offset {
        wave.set_word(reg, offset as u32);
    }
}

/// Where in a lane's scratch a swizzled resource leads, with a scalar offset.
pub fn in_lane(wave: &Wave, resource: Reg, scalar_offset: u64) -> Fallible<u64> {
    if wave.target.abi.scratch_resource.is_none() || wave.pair(resource.offset(2)) != LAYOUT {
        return Err(Fault::unsupported("swizzled buffers other than that for scratch"));
    }
    let in_wave = ((wave.pair(resource) & !SWIZZLED) + scalar_offset).wrapping_sub(wave.scratch.base);
    if in_wave >= WAVE_STRIDE {
        return Err(Fault::new(
            "the buffer resource and the scalar offset lead outside this wave's scratch",
            "add the wave's offset to the resource's first two words at the kernel's start, and check the stack pointer",
        ));
    }
    let lanes = u64::from(wave.target.stack_scale());
    if !in_wave.is_multiple_of(lanes * ELEMENT_BYTES) {
        return Err(Fault::new(
            format!("the scalar offset {scalar_offset} leads into the scratch of another lane"),
            "it counts the bytes of the whole wave: multiply it by the number of lanes, or put the offset in a VGPR",
        ));
    }
    Ok(in_wave / lanes)
}

/// For a flat or `scratch_` access of private memory.
pub fn check_flat(wave: &Wave) -> Fallible {
    if wave.target.abi.scratch_resource.is_none() || wave.pair(Reg::FLAT_SCRATCH) == wave.scratch.base {
        return Ok(());
    }
    Err(Fault::new(
        "`flat_scratch` does not point to this wave's scratch",
        "set `.amdhsa_user_sgpr_flat_scratch_init`, and start the kernel by putting that plus the wave's offset there",
    ))
}
