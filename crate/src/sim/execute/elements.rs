//! Operands that are arrays of small elements, and the instructions that convert or transpose them.

use super::vector::write;
use crate::sim::alu::{Float, Lanes, Minifloat, Tie, ZEROS, next_random, round_to_bf16, widen_bf16};
use crate::sim::wave::{Wave, lanes_of};
use crate::sim::{Fallible, Fault};
use crate::target::{Arg, Conversion, Element, Format, Instruction, RegRange, SourceModifiers, Target, Transfer};

/// The element with this index in a lane's share of an operand. It may lie across two registers. A scalar or a
/// constant of 32 bits or more is every element.
pub fn element(wave: &Wave, arg: Arg, bits: usize, index: usize, lane: usize) -> u64 {
    let (first, shift) = (index * bits / 32, index * bits % 32);
    let words = match arg {
        Arg::Regs(regs) if regs.first.is_vector() => {
            let word = |number: usize| u64::from(wave.vector(regs.first.offset(first + number))[lane]);
            if shift + bits > 32 { word(0) | word(1) << 32 } else { word(0) }
        }
        _ => wave.scalar(arg),
    };
    words >> shift & u64::MAX >> (64 - bits)
}

pub fn set_element(registers: &mut [Lanes], bits: usize, index: usize, lane: usize, value: u32) {
    let (first, shift) = (index * bits / 32, index * bits % 32);
    let (mask, value) = (u64::MAX >> (64 - bits) << shift, u64::from(value) << shift);
    for (register, half) in registers[first..].iter_mut().zip([0, 32]) {
        register[lane] = register[lane] & !(mask >> half) as u32 | (value >> half) as u32;
    }
}

pub fn value_of(bits: u64, ty: Element, target: &Target) -> f64 {
    match ty {
        _ if let Some(format) = Minifloat::of(ty, target) => format.widen(bits as u32),
        Element::I8 => (bits as i8).into(),
        Element::F16 => Float::<16>(bits).get(),
        Element::Bf16 => widen_bf16(bits as u32),
        Element::Xf32 => Float::<32>(bits & !0x1fff).get(),
        Element::F64 => f64::from_bits(bits),
        _ => Float::<32>(bits).get(),
    }
}

/// A scale is the exponent field of an f32 alone, whose last value is NaN.
pub fn scale_of(exponent: u8) -> f64 {
    if exponent == u8::MAX { f64::NAN } else { libm::scalbn(1.0, i32::from(exponent) - Float::<32>::BIAS) }
}

fn bits_of(value: f64, ty: Element, tie: Tie, wave: &Wave) -> u32 {
    // Leaves a value that the format has, so that rounding to nearest changes nothing more.
    let rounded = |fraction_bits: i32, lowest_exponent: i32| {
        let last_place = (libm::frexp(value).1 - 1).max(lowest_exponent) - fraction_bits;
        libm::scalbn(tie.round(libm::scalbn(value.abs(), -last_place)), last_place).copysign(value)
    };
    match ty {
        _ if let Some(format) = Minifloat::of(ty, wave.target) => format.narrow_by(value, tie, wave.mode.saturates()),
        Element::F16 => {
            let half = Float::<16>::round(rounded(10, -14));
            let overflows = half.get().is_infinite() && value.is_finite();
            half.0 as u32 - u32::from(overflows && wave.mode.saturates())
        }
        Element::Bf16 => round_to_bf16(rounded(7, -126)).into(),
        _ => Float::<32>::round(value).0 as u32,
    }
}

fn store(wave: &mut Wave, regs: RegRange, registers: &[Lanes]) {
    let exec = wave.exec();
    for (reg, lanes) in regs.iter().zip(registers) {
        write(wave.vector_mut(reg), lanes, exec);
    }
}

pub fn convert(inst: &Instruction, conversion: Conversion, wave: &mut Wave) {
    let Arg::Regs(result) = inst.args[0] else { return };
    let Conversion { from, to, is_scaled, is_stochastic, .. } = conversion;
    let (sources, count) = (&inst.uses()[..inst.op.written_sources()], usize::from(conversion.count));
    let data_sources = sources.len() - usize::from(is_scaled) - usize::from(is_stochastic);
    // The first element of the part that `op_sel` picks: a byte by two bits, or a half by one.
    let (op_sel, selects) = (usize::from(inst.modifiers.op_sel), inst.op.source_selects());
    let first_read = count * if count * from.bits() < 32 { op_sel % (32 / (count * from.bits())) } else { 0 };
    let first_written = count
        * match count * to.bits() {
            8 => op_sel >> (selects - 1),
            16 => op_sel >> selects,
            _ => 0,
        };
    let mut registers: Vec<Lanes> = result.iter().map(|reg| *wave.vector(reg)).collect();
    for lane in lanes_of(wave.exec()) {
        let word = |source: usize| element(wave, sources[source], 32, 0, lane) as u32;
        let scale = if is_scaled { scale_of((word(sources.len() - 1) >> Float::<32>::FRACTION) as u8) } else { 1.0 };
        let mut seed = if is_stochastic { word(data_sources) } else { 0 };
        for index in 0..count {
            let (source, place) = (index % data_sources, first_read + index / data_sources);
            let mut value = value_of(element(wave, sources[source], from.bits(), place, lane), from, wave.target);
            let modifiers = inst.use_modifiers()[source];
            if modifiers.contains(SourceModifiers::ABS) {
                value = value.abs();
            }
            if modifiers.contains(SourceModifiers::NEG) {
                value = -value;
            }
            let scaled = if from.bits() > to.bits() { value / scale } else { value * scale };
            let tie = if is_stochastic { Tie::Random(seed) } else { Tie::NearestEven };
            set_element(&mut registers, to.bits(), first_written + index, lane, bits_of(scaled, to, tie, wave));
            seed = next_random(seed);
        }
    }
    store(wave, result, &registers);
}

/// Finishes a load that does not leave its data as it came. `kept` is what its register held, if half of that stays.
pub fn rearrange(inst: &Instruction, kept: Option<&Lanes>, wave: &mut Wave) -> Fallible {
    let (Some(access), Arg::Regs(regs)) = (inst.op.access(), inst.args[0]) else { return Ok(()) };
    match access.transfer {
        Transfer::LoadTransposed { element_bits } => {
            transpose(regs, element_bits.into(), inst.op.format(), wave)?;
        }
        Transfer::LoadHalf { to_high_half, .. } => {
            let (loaded, old) = (wave.vector(regs.first), kept.unwrap_or(&ZEROS));
            let halves = std::array::from_fn(|lane| match to_high_half {
                true => loaded[lane] << 16 | old[lane] & 0xffff,
                false => loaded[lane] & 0xffff | old[lane] & 0xffff_0000,
            });
            store(wave, regs, &[halves]);
        }
        _ => {}
    }
    Ok(())
}

/// The 16 lanes of a group have each read a part of a matrix with 16 columns, row after
/// row, and each is left with one column. In global memory, the rows of eight columns come in runs, as Composable
/// Kernel's wave tiles have them.
fn transpose(regs: RegRange, bits: usize, format: Format, wave: &mut Wave) -> Fallible {
    const COLUMNS: usize = 16;
    if wave.exec() != wave.target.all_lanes() {
        return Err(Fault::new("a transposing read with inactive lanes", "move it out of divergent code"));
    }
    let per_lane = usize::from(regs.size) * 32 / bits;
    let mut registers = vec![ZEROS; regs.size.into()];
    for lane in 0..wave.target.wave_size() {
        for row in 0..per_lane {
            let position = row * COLUMNS + lane % COLUMNS;
            let holder = match bits {
                16 if format == Format::Global => lane / 8 * 8 + row,
                _ if format == Format::Global => lane / COLUMNS * COLUMNS + row / 4 * 8 + lane / 8 % 2 * 4 + row % 4,
                // Two groups share 32 lanes, four at a time.
                6 => lane / 32 * 32 + row / 4 * 8 + lane / COLUMNS % 2 * 4 + row % 4,
                _ => lane / COLUMNS * COLUMNS + position / per_lane,
            };
            let value = element(wave, Arg::Regs(regs), bits, position % per_lane, holder);
            set_element(&mut registers, bits, row, lane, value as u32);
        }
    }
    store(wave, regs, &registers);
    Ok(())
}
