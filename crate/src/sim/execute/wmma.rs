//! WMMA and its sparse form, SWMMAC, on waves of 32 lanes. The layouts are those of AMD's matrix instruction calculator.
//!
//! A lane works on the row of A, and the column of B, C and D, that its number modulo 16 names. RDNA3 wants the whole
//! row or column in both of those lanes, and RDNA4 shares it between them. As for MFMA, the order of summation is not
//! published, and here a sum is rounded once.

use super::elements::{element, set_element, value_of};
use crate::sim::alu::{Float, Lanes, round_to_bf16};
use crate::sim::wave::Wave;
use crate::sim::{Fallible, Fault};
use crate::target::{Element, Instruction, Matrix, Type};

const SIZE: usize = 16;
/// The place of C among the sources, and so of its bit in the modifiers.
const ACCUMULATOR: usize = 2;

pub fn run(inst: &Instruction, shape: Matrix, wave: &mut Wave) -> Fallible {
    let Some(result) = inst.args[0].regs().filter(|_| wave.exec() != 0) else { return Ok(()) };
    if wave.exec() != wave.target.all_lanes() {
        return Err(Fault::new("a matrix product with inactive lanes", "move it out of divergent code"));
    }
    let is_replicated = usize::from(inst.op.info().uses[1].size) * 32 == shape.depth * shape.b.bits();
    if is_replicated {
        check_copies(inst, wave)?;
    }
    let [a, b] = [0, 1].map(|source| factor(inst, source, shape, is_replicated, wave));
    let ty = inst.op.info().defs[0].ty;
    let (bits, addends) = (ty.bits() as usize, inst.accumulator());
    let mut registers: Vec<Lanes> = result.iter().map(|reg| *wave.vector(reg)).collect();
    for lane in 0..2 * SIZE {
        for index in 0..SIZE / 2 {
            let row = if is_replicated { 2 * index + lane / SIZE } else { index + lane / SIZE * SIZE / 2 };
            // RDNA3 has a register for each element, of which one of 16 bits takes the half that `op_sel` picks.
            let half = usize::from(inst.modifiers.op_sel >> ACCUMULATOR & 1);
            let place = if is_replicated && bits == 16 { 2 * index + half } else { index };
            let addend = element(wave, addends, bits, if addends.is_vector() { place } else { 0 }, lane);
            let terms = a[row * shape.depth..][..shape.depth].iter().zip(&b[lane % SIZE * shape.depth..]);
            let sum = accumulate(inst, ty, addend, terms.map(|(a, b)| a * b), wave);
            set_element(&mut registers, bits, place, lane, sum);
        }
    }
    result.iter().zip(registers).for_each(|(reg, lanes)| *wave.vector_mut(reg) = lanes);
    Ok(())
}

fn check_copies(inst: &Instruction, wave: &Wave) -> Fallible {
    for reg in inst.uses()[..ACCUMULATOR].iter().filter_map(|arg| arg.regs()).flat_map(|regs| regs.iter()) {
        let lanes = wave.vector(reg);
        if let Some(lane) = (0..SIZE).find(|&lane| lanes[lane] != lanes[lane + SIZE]) {
            let message = format!("{reg}, a factor of a matrix product, differs in lanes {lane} and {}", lane + SIZE);
            let remedy = "on this GPU, lanes 16 to 31 must hold the same parts of A and B as lanes 0 to 15";
            return Err(Fault::new(message, remedy).in_lane(lane));
        }
    }
    Ok(())
}

/// A (0) by row and k, or B (1) by column and k.
fn factor(inst: &Instruction, source: usize, shape: Matrix, is_replicated: bool, wave: &Wave) -> Vec<f64> {
    let (ty, arg) = ([shape.a, shape.b][source], inst.uses()[source]);
    let (holders, per_lane) = if is_replicated { (SIZE, shape.depth) } else { (2 * SIZE, shape.depth / 2) };
    // The two lanes of a row take turns with runs of its elements.
    let run = if ty.bits() == 16 && !is_replicated { per_lane / 2 } else { per_lane };
    let is_sparse = shape.is_sparse && source == 0;
    let stored = if is_sparse { per_lane / 2 } else { per_lane };
    let mut values = vec![0.0; SIZE * shape.depth];
    for lane in 0..holders {
        for index in 0..stored {
            let place =
                if is_sparse { index / 2 * 4 + place_among_four(inst, stored, index, lane, wave) } else { index };
            let k = (place / run * 2 + lane / SIZE) * run + place % run;
            let bits = element(wave, arg, ty.bits(), index, lane);
            values[lane % SIZE * shape.depth + k] += signed_value(inst, source, ty, index, bits, wave);
        }
    }
    values
}

/// The third source has two bits for each stored element, and room for several sets, of which `index_key` picks one.
fn place_among_four(inst: &Instruction, stored: usize, index: usize, lane: usize, wave: &Wave) -> usize {
    element(wave, inst.uses()[2], 2, (usize::from(inst.modifiers.op_sel) * stored + index) % 16, lane) as usize
}

/// For integers `neg_lo` says that they have a sign. For floats it negates low halves, and `neg_hi` high ones.
fn signed_value(inst: &Instruction, source: usize, ty: Element, index: usize, bits: u64, wave: &Wave) -> f64 {
    let [low, high] = [inst.modifiers.neg_lo, inst.modifiers.neg_hi].map(|mask| mask >> source & 1 != 0);
    match ty {
        Element::I8 | Element::I4 if low && bits >> (ty.bits() - 1) != 0 => bits as f64 - f64::from(1 << ty.bits()),
        Element::I8 | Element::I4 => bits as f64,
        _ if [low, high][index % 2] => -value_of(bits, ty, wave.target),
        _ => value_of(bits, ty, wave.target),
    }
}

/// Of a float C, `neg_hi` takes the magnitude, and `neg_lo` then negates it.
fn accumulate(inst: &Instruction, ty: Type, addend: u64, products: impl Iterator<Item = f64>, wave: &Wave) -> u32 {
    let format = match ty {
        Type::F32 => Element::F32,
        Type::F16 => Element::F16,
        Type::Bf16 => Element::Bf16,
        _ => {
            let sum = i64::from(addend as i32) + products.sum::<f64>() as i64;
            return if inst.modifiers.clamp { sum.clamp(i32::MIN.into(), i32::MAX.into()) } else { sum } as u32;
        }
    };
    let mut start = value_of(addend, format, wave.target);
    if inst.modifiers.neg_hi >> ACCUMULATOR & 1 != 0 {
        start = start.abs();
    }
    if inst.modifiers.neg_lo >> ACCUMULATOR & 1 != 0 {
        start = -start;
    }
    let sum = products.fold(start, |sum, product| sum + product);
    match format {
        Element::F16 => Float::<16>::round(sum).0 as u32,
        Element::Bf16 => round_to_bf16(sum).into(),
        _ => Float::<32>::round(sum).0 as u32,
    }
}
