//! Fetches a VALU instruction's operands, and writes its results to the active lanes.

use std::ops::Range;

use crate::sim::alu::{Lanes, MAX_LANES, Operation, Results, Source, Workspace, ZEROS};
use crate::sim::wave::Wave;
use crate::target::{Arg, Class, Dpp, Flags, Instruction, Type};

/// The lanes that one word of a mask stands for.
const WORD_LANES: usize = u32::BITS as usize;

const fn table(is_bit: bool) -> Lanes {
    let (mut lanes, mut lane) = ([0; MAX_LANES], 0);
    while lane < MAX_LANES {
        lanes[lane] = if is_bit { 1 << (lane % WORD_LANES) } else { lane as u32 };
        lane += 1;
    }
    lanes
}

static LANE_IDS: Lanes = table(false);
/// Each lane's bit in its word of a mask. Going through this, and not through shifts, lets the loops vectorise.
static LANE_BITS: Lanes = table(true);

pub struct VectorUnit {
    /// For sources that are not vector registers as they stand: a low and a high word each.
    fetched: [[Lanes; 2]; 4],
    workspace: Workspace,
    results: Results,
}

impl Default for VectorUnit {
    fn default() -> Self {
        Self { fetched: [[ZEROS; 2]; 4], workspace: Workspace::EMPTY, results: Results::EMPTY }
    }
}

impl VectorUnit {
    #[inline]
    pub fn run(&mut self, inst: &Instruction, operation: &Operation, wave: &mut Wave) {
        let (info, mut active) = (inst.op.info(), wave.exec());
        let mut sources = [Source { low: &ZEROS, high: &ZEROS }; 4];
        let [first, second, third, fourth] = &mut self.fetched;
        let operands = info.uses.iter().zip(&inst.args[info.defs.len()..]);
        for (index, ((slot, &arg), [low, high])) in operands.zip([first, second, third]).enumerate() {
            sources[index] = match arg {
                Arg::Regs(regs) if regs.first.is_vector() => {
                    let last = regs.first.offset(usize::from(regs.size) - 1);
                    let source = Source { low: wave.vector(regs.first), high: wave.vector(last) };
                    match &inst.modifiers.dpp {
                        Some(dpp) if index == 0 => {
                            active = shuffle(*dpp, active, source, low, high);
                            Source { low, high }
                        }
                        _ => source,
                    }
                }
                _ if slot.class == Class::Mask => {
                    spread(wave.scalar(arg), low);
                    Source { low, high }
                }
                _ => {
                    let bits = wave.scalar(arg);
                    low.fill(bits as u32);
                    if slot.size > 1 {
                        high.fill(if slot.ty == Type::PackedF32 && arg.regs().is_none() {
                            0
                        } else {
                            (bits >> 32) as u32
                        });
                    }
                    Source { low, high }
                }
            };
        }
        if info.flags.contains(Flags::READS_VCC) {
            spread(wave.vcc(), &mut fourth[0]);
            sources[3].low = &fourth[0];
        } else if operation.reads_lane_id() {
            sources[2].low = &LANE_IDS;
        }
        let count = ((u64::BITS - active.leading_zeros()) as usize).next_multiple_of(16);
        operation.run(wave.mode, sources, count, &mut self.workspace, &mut self.results);
        for regs in inst.written() {
            if !regs.first.is_vector() {
                let mask = gather(&self.results.flag) & active;
                wave.set_scalar(regs, mask);
                if info.flags.contains(Flags::WRITES_EXEC) {
                    wave.set_exec(mask);
                }
                continue;
            }
            operation.place(&mut self.results.low, wave.vector(regs.first));
            write(wave.vector_mut(regs.first), &self.results.low, active);
            if regs.size > 1 {
                write(wave.vector_mut(regs.first.offset(1)), &self.results.high, active);
            }
        }
    }

    /// Runs X and Y of a pair. Y may read what X overwrites, so X's result is held back until Y has run.
    pub fn run_pair(&mut self, [x, y]: &[(Instruction, Operation); 2], wave: &mut Wave) {
        let overwritten = x.0.written().next().filter(|&result| y.0.read().any(|regs| regs.overlaps(result)));
        let mut held = overwritten.map(|regs| (regs.first, *wave.vector(regs.first)));
        for (inst, operation) in [x, y] {
            self.run(inst, operation, wave);
            if let Some((reg, lanes)) = &mut held {
                std::mem::swap(wave.vector_mut(*reg), lanes);
            }
        }
    }

    /// Runs float arithmetic on scalar registers, as one lane. A result of 16 bits clears the other half.
    pub fn run_scalar(&mut self, inst: &Instruction, operation: &Operation, wave: &mut Wave) {
        for (&arg, [low, _]) in inst.uses().iter().zip(&mut self.fetched) {
            low[0] = wave.scalar(arg) as u32;
        }
        let sources = self.fetched.each_ref().map(|[low, high]| Source { low, high });
        operation.run(wave.mode, sources, 1, &mut self.workspace, &mut self.results);
        match inst.defs() {
            [] => wave.set_scc(self.results.flag[0] != 0),
            _ => inst.written().for_each(|regs| wave.set_word(regs.first, self.results.low[0])),
        }
    }
}

/// Fetches a DPP source, and returns the lanes that are to be written.
fn shuffle(dpp: Dpp, exec: u64, source: Source, low: &mut Lanes, high: &mut Lanes) -> u64 {
    let mut written = exec & dpp.enabled_lanes();
    let (readable, reads_zeros) = (if dpp.fetch_inactive { u64::MAX } else { exec }, dpp.bound_ctrl || dpp.is_eight());
    for lane in 0..MAX_LANES {
        let from = dpp.source_lane(lane).filter(|from| readable >> from & 1 != 0);
        (low[lane], high[lane]) = from.map_or((0, 0), |from| (source.low[from], source.high[from]));
        written &= !(u64::from(from.is_none() && !reads_zeros) << lane);
    }
    written
}

/// The lanes that each word of a mask stands for, with that word.
#[inline(always)]
fn mask_words(mask: u64) -> [(Range<usize>, u32); MAX_LANES / WORD_LANES] {
    [(0..WORD_LANES, mask as u32), (WORD_LANES..MAX_LANES, (mask >> WORD_LANES) as u32)]
}

#[inline(always)]
fn spread(mask: u64, lanes: &mut Lanes) {
    for (range, bits) in mask_words(mask) {
        range.for_each(|lane| lanes[lane] = bits & LANE_BITS[lane]);
    }
}

#[inline(always)]
fn gather(flags: &Lanes) -> u64 {
    let [low, high] =
        mask_words(0).map(|(range, _)| range.fold(0, |bits, lane| bits | flags[lane].wrapping_neg() & LANE_BITS[lane]));
    u64::from(low) | u64::from(high) << WORD_LANES
}

#[inline(always)]
pub fn write(register: &mut Lanes, values: &Lanes, active: u64) {
    if active == u64::MAX {
        *register = *values;
    } else if active == u64::from(u32::MAX) {
        register[..WORD_LANES].copy_from_slice(&values[..WORD_LANES]);
    } else {
        write_some(register, values, active);
    }
}

/// Inlined, its masks would be worked out for every instruction, also those with all lanes active.
#[inline(never)]
fn write_some(register: &mut Lanes, values: &Lanes, active: u64) {
    for (range, bits) in mask_words(active) {
        for lane in range {
            let keep = u32::from(bits & LANE_BITS[lane] == 0).wrapping_neg();
            register[lane] = register[lane] & keep | values[lane] & !keep;
        }
    }
}
