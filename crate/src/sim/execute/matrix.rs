//! MFMA. The hardware's order of summation is not published: here f32 and f64 products accumulate one by one, and
//! narrower ones are summed exactly enough to round once.

use crate::sim::alu::{Float, Lanes, Minifloat, ZEROS, saturate_sum, widen_bf16};
use crate::sim::wave::Wave;
use crate::target::{Arg, Element, Instruction, Matrix};

pub fn run(inst: &Instruction, shape: Matrix, wave: &mut Wave) {
    let Arg::Regs(result) = inst.args[0] else { return };
    let (modifiers, lanes) = (&inst.modifiers, wave.target.wave_size());
    let a = factor(wave, inst.args[1], shape, shape.a, |lane| lane);
    let b = factor(wave, inst.args[2], shape, shape.b, |lane| match usize::from(modifiers.blgp) {
        0 => lane,
        pattern @ (1 | 2) => lane % (lanes / 2) + lanes / 2 * (pattern - 1),
        3 => (lane + lanes / 4) % lanes,
        pattern => lane % (lanes / 4) + lanes / 4 * (pattern - 4),
    });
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
            let sum = accumulate(shape.a, element(wave, inst.args[3], bits, index, lane), terms);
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

/// The element with this index in a lane's share of an operand. A constant is every element.
fn element(wave: &Wave, arg: Arg, bits: usize, index: usize, lane: usize) -> u64 {
    let Arg::Regs(regs) = arg else { return wave.scalar(arg) };
    let word = |number: usize| u64::from(wave.vector(regs.first.offset(index * bits / 32 + number))[lane]);
    if bits == 64 { word(0) | word(1) << 32 } else { word(0) >> (index * bits % 32) & ((1 << bits) - 1) }
}

/// A, by block, row and k; or B, by block, column and k.
fn factor(wave: &Wave, arg: Arg, shape: Matrix, ty: Element, source_lane: impl Fn(usize) -> usize) -> Vec<f64> {
    let mut values = vec![0.0; shape.blocks * shape.size * shape.depth];
    let lanes = wave.target.wave_size();
    let per_lane = values.len() / lanes;
    for lane in 0..lanes {
        let (block, first_k) = (lane / shape.size % shape.blocks, lane / shape.size / shape.blocks * per_lane);
        for index in 0..per_lane {
            let bits = element(wave, arg, ty.bits(), index, source_lane(lane));
            values[(block * shape.size + lane % shape.size) * shape.depth + first_k + index] = match ty {
                Element::I8 => (bits as i8).into(),
                Element::Fp8 => Minifloat::Fp8.widen(bits as u32),
                Element::Bf8 => Minifloat::Bf8.widen(bits as u32),
                Element::F16 => Float::<16>(bits).get(),
                Element::Bf16 => widen_bf16(bits as u32),
                Element::Xf32 => Float::<32>(bits & !0x1fff).get(),
                Element::F32 => Float::<32>(bits).get(),
                Element::F64 => f64::from_bits(bits),
            };
        }
    }
    values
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
