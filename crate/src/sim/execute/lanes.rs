//! Moves between lanes, other than DPP.

use super::vector::write;
use crate::sim::alu::{Lanes, ZEROS};
use crate::sim::wave::{Wave, lanes_of};
use crate::target::{Arg, Flags, Instruction, Modifiers, Op, Reg};

pub fn run(inst: &Instruction, wave: &mut Wave) {
    let [to, from, data] = [0, 1, 2].map(|index| inst.args[index].regs().map_or(Reg::vgpr(0), |regs| regs.first));
    let (exec, offset) = (wave.exec(), inst.modifiers.offset as u32);
    // A wave has a power of two of lanes.
    let last_lane = wave.target.wave_size() - 1;
    let named_lane = |wave: &Wave| wave.scalar(inst.args[2]) as usize & last_lane;
    let addressed_lane =
        |wave: &Wave, lane: usize| (wave.vector(from)[lane].wrapping_add(offset) as usize / 4) & last_lane;
    let pull = |values: &Lanes, source_of: &dyn Fn(usize) -> usize| -> Lanes {
        std::array::from_fn(|lane| {
            Some(source_of(lane)).filter(|source| exec >> source & 1 != 0).map_or(0, |source| values[source])
        })
    };
    let result = match inst.op {
        Op::v_readlane_b32 | Op::v_readfirstlane_b32 if inst.written().next().is_none() => return,
        // Only a wave of 64 lanes has halves to exchange.
        Op::v_permlane64_b32 => return,
        op if op.has(Flags::PERMUTES_ROWS) => return permute_rows(inst, [to, from], wave),
        Op::v_readlane_b32 => return wave.set_word(to, wave.vector(from)[named_lane(wave)]),
        Op::v_readfirstlane_b32 => return wave.set_word(to, wave.vector(from)[lanes_of(exec).next().unwrap_or(0)]),
        Op::v_writelane_b32 => {
            let (value, lane) = (wave.scalar(inst.args[1]) as u32, named_lane(wave));
            wave.vector_mut(to)[lane] = value;
            return;
        }
        Op::v_swap_b32 | Op::v_swaprel_b32 => {
            let (first, second) = (*wave.vector(to), *wave.vector(from));
            write(wave.vector_mut(from), &first, exec);
            second
        }
        Op::v_swap_b16 => return swap_halves(inst, [to, from], wave),
        Op::v_permlane16_swap_b32 => return swap_lanes(inst, [to, from], 16, wave),
        Op::v_permlane32_swap_b32 => return swap_lanes(inst, [to, from], 32, wave),
        Op::ds_swizzle_b32 => pull(wave.vector(from), &|lane| swizzle(offset as usize, lane)),
        Op::ds_bpermute_b32 => pull(wave.vector(data), &|lane| addressed_lane(wave, lane)),
        Op::ds_bpermute_fi_b32 => std::array::from_fn(|lane| wave.vector(data)[addressed_lane(wave, lane)]),
        _ => {
            let mut received = ZEROS;
            lanes_of(exec).for_each(|lane| received[addressed_lane(wave, lane)] = wave.vector(data)[lane]);
            received
        }
    };
    write(wave.vector_mut(to), &result, exec);
}

/// The two may be halves of one register.
fn swap_halves(inst: &Instruction, registers: [Reg; 2], wave: &mut Wave) {
    let shifts = [0, 1].map(|index| if inst.is_high(index) { 16 } else { 0 });
    for lane in lanes_of(wave.exec()) {
        let [first, second] = [0, 1].map(|index| wave.vector(registers[index])[lane] >> shifts[index] & 0xffff);
        for (reg, shift) in registers.into_iter().zip(shifts) {
            wave.vector_mut(reg)[lane] ^= (first ^ second) << shift;
        }
    }
}

/// Each lane reads one of its own row of 16, or of the other row. Four bits name that: the lane's share of two scalars,
/// or the low ones of a VGPR.
fn permute_rows(inst: &Instruction, [to, from]: [Reg; 2], wave: &mut Wave) {
    const ROW: usize = 16;
    let (exec, controls, values) = (wave.exec(), inst.modifiers.op_sel, *wave.vector(from));
    let crossed = if matches!(inst.op, Op::v_permlanex16_b32 | Op::v_permlanex16_var_b32) { ROW } else { 0 };
    for lane in lanes_of(exec) {
        let named = match inst.args[2] {
            Arg::Regs(regs) if regs.first.is_vector() => wave.vector(regs.first)[lane].into(),
            _ => wave.scalar(inst.args[2 + lane % ROW / 8]) >> (lane % 8 * 4),
        };
        let source = ((lane - lane % ROW) ^ crossed) + named as usize % ROW;
        if exec >> source & 1 != 0 || controls & Modifiers::FETCH_INACTIVE != 0 {
            wave.vector_mut(to)[lane] = values[source];
        } else if controls & Modifiers::BOUND_CTRL != 0 {
            wave.vector_mut(to)[lane] = 0;
        }
    }
}

/// Exchanges every second run of lanes of the first register with the run before it of the second.
fn swap_lanes(inst: &Instruction, registers: [Reg; 2], run: usize, wave: &mut Wave) {
    let (exec, controls, before) = (wave.exec(), inst.modifiers.op_sel, registers.map(|reg| *wave.vector(reg)));
    for lane in lanes_of(exec) {
        let (written, partner) = (usize::from(lane & run == 0), lane ^ run);
        if exec >> partner & 1 != 0 || controls & Modifiers::FETCH_INACTIVE != 0 {
            wave.vector_mut(registers[written])[lane] = before[1 - written][partner];
        } else if controls & Modifiers::BOUND_CTRL != 0 {
            wave.vector_mut(registers[written])[lane] = 0;
        }
    }
}

/// The lane that `lane` reads under a `ds_swizzle_b32` pattern. Each pattern stays within 32 lanes.
fn swizzle(pattern: usize, lane: usize) -> usize {
    let (within, mask, second) = (lane % 32, pattern % 32, pattern >> 5 & 31);
    let source = match pattern {
        0xe000.. => ((within as u8).reverse_bits() >> 3 >> mask.count_ones()) as usize | within & mask,
        0xc000.. => {
            let rotated = if pattern & 0x400 == 0 { within + second } else { within + 32 - second };
            within & mask | rotated & 31 & !mask
        }
        0x8000.. => (within & !3) + (pattern >> (2 * (lane % 4)) & 3),
        _ => (within & mask | second) ^ pattern >> 10,
    };
    lane - within + source
}
