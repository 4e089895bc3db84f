//! MFMA. The hardware's order of summation is not published: here f32 and f64 products accumulate one by one, and
//! narrower ones are summed exactly enough to round once.

use super::elements::{element, scale_of, value_of};
use crate::sim::alu::{Float, Lanes, ZEROS, saturate_sum};
use crate::sim::wave::Wave;
use crate::target::{Arg, Element, Flags, Instruction, Matrix, Modifiers};

pub fn run(inst: &Instruction, shape: Matrix, wave: &mut Wave) {
    let Arg::Regs(result) = inst.args[0] else { return };
    let lanes = wave.target.wave_size();
    // Where the broadcasts' fields mean something else, nothing is broadcast.
    let broadcasts = !shape.is_sparse && !inst.op.has(Flags::CHOOSES_FORMATS);
    let modifiers = if broadcasts { inst.modifiers } else { Modifiers::default() };
    let mut a = if shape.is_sparse {
        sparse_factor(wave, inst, shape)
    } else {
        factor(wave, inst.args[1], shape, shape.a, |lane| lane)
    };
    let mut b = factor(wave, inst.args[2], shape, shape.b, |lane| match usize::from(modifiers.blgp) {
        0 => lane,
        pattern @ (1 | 2) => lane % (lanes / 2) + lanes / 2 * (pattern - 1),
        3 => (lane + lanes / 4) % lanes,
        pattern => lane % (lanes / 4) + lanes / 4 * (pattern - 4),
    });
    if inst.op.has(Flags::SCALED) {
        apply_scales(&mut a, wave, inst, shape, 0);
        apply_scales(&mut b, wave, inst, shape, 1);
    }
    let bits = shape.a.bits().max(32);
    let broadcast = (1 << modifiers.cbsz) - 1;
    let saturates = wave.mode.saturates() && !matches!(shape.a, Element::F64 | Element::I8);
    let mut registers: Vec<Lanes> = vec![ZEROS; result.size.into()];
    for (index, words) in registers.chunks_mut(bits / 32).enumerate() {
        for lane in 0..lanes {
            let (block, row) = result_position(shape, index, lane);
            let a_block = (block & !broadcast | usize::from(modifiers.abid) & broadcast) % shape.blocks;
            let line = |block: usize, index: usize| (block * shape.size + index) * shape.depth..;
            let terms = a[line(a_block, row)].iter().zip(&b[line(block, lane % shape.size)]).take(shape.depth);
            let sum = accumulate(shape.a, element(wave, inst.accumulator(), bits, index, lane), terms);
            let sum = if saturates { saturate_sum(sum) } else { sum };
            words.iter_mut().zip([sum, sum >> 32]).for_each(|(lanes, word)| lanes[lane] = word as u32);
        }
    }
    result.iter().zip(registers).for_each(|(reg, lanes)| *wave.vector_mut(reg) = lanes);
}

fn accumulate<'a>(input: Element, addend: u64, terms: impl Iterator<Item = (&'a f64, &'a f64)>) -> u64 {
    let single = Float::<32>(addend as u32 as u64);
    match input {
        Element::F64 => Float::<64>::round(terms.fold(f64::from_bits(addend), |sum, (a, b)| a.mul_add(*b, sum))).0,
        Element::F32 => terms.fold(single, |sum, (&a, &b)| Float::round(a).mul_add(Float::round(b), sum)).0,
        Element::I8 => addend.wrapping_add(terms.map(|(a, b)| a * b).sum::<f64>() as i64 as u64),
        _ => Float::<32>::round(terms.fold(single.get(), |sum, (a, b)| sum + a * b)).0,
    }
}

/// A, by block, row and k; or B, by block, column and k. The lanes of one row hold runs of its elements in turn.
fn factor(wave: &Wave, arg: Arg, shape: Matrix, ty: Element, source_lane: impl Fn(usize) -> usize) -> Vec<f64> {
    let mut values = vec![0.0; shape.blocks * shape.size * shape.depth];
    let lanes = wave.target.wave_size();
    let per_lane = values.len() / lanes;
    // An operand of eight registers has two runs, one from each half of the row.
    let run = if per_lane * ty.bits() == 256 { per_lane / 2 } else { per_lane };
    for lane in 0..lanes {
        let (block, turn) = (lane / shape.size % shape.blocks, lane / shape.size / shape.blocks);
        for index in 0..per_lane {
            let k = index / run * shape.depth / 2 + turn * run + index % run;
            let bits = element(wave, arg, ty.bits(), index, source_lane(lane));
            values[(block * shape.size + lane % shape.size) * shape.depth + k] = value_of(bits, ty, wave.target);
        }
    }
    values
}

/// A, with its zeros. Each stored element has two bits that give its place among four.
fn sparse_factor(wave: &Wave, inst: &Instruction, shape: Matrix) -> Vec<f64> {
    let mut values = vec![0.0; shape.size * shape.depth];
    let stored = values.len() / wave.target.wave_size() / 2;
    // The register has room for the places of several instructions.
    let set = if inst.modifiers.cbsz & 3 == 0 { usize::from(inst.modifiers.abid) % (16 / stored) } else { 0 };
    for lane in 0..wave.target.wave_size() {
        let first = lane % shape.size * shape.depth + lane / shape.size * 2 * stored;
        for index in 0..stored {
            let place = element(wave, inst.uses()[2], 2, set * stored + index, lane) as usize;
            let bits = element(wave, inst.uses()[0], shape.a.bits(), index, lane);
            values[first + index / 2 * 4 + place] += value_of(bits, shape.a, wave.target);
        }
    }
    values
}

/// Each lane has the scale of 32 elements of one row of A (0), or of one column of B (1).
fn apply_scales(values: &mut [f64], wave: &Wave, inst: &Instruction, shape: Matrix, factor: usize) {
    const RUN: usize = 32;
    let byte = (inst.modifiers.op_sel >> factor & 1) + 2 * (inst.op_sel_hi() >> factor & 1);
    for lane in 0..wave.target.wave_size() {
        let scale = scale_of(element(wave, inst.uses()[3 + factor], 8, byte.into(), lane) as u8);
        for value in &mut values[lane % shape.size * shape.depth + lane / shape.size * RUN..][..RUN] {
            *value *= scale;
        }
    }
}

/// The block and the row of a lane's element of C and D. Its column is the lane modulo the size.
fn result_position(shape: Matrix, index: usize, lane: usize) -> (usize, usize) {
    match (shape.size, shape.a) {
        (4, Element::F64) => (lane / 4 % 4, lane / 16),
        (_, Element::F64) => (0, 4 * index + lane / 16),
        (4, _) => (lane / 4, index),
        (16, _) => (index / 4, 4 * (lane / 16) + index % 4),
        _ => (index / 16, 8 * (index % 16 / 4) + 4 * (lane / 32) + index % 4),
    }
}
