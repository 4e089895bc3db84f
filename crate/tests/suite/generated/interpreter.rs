//! A plain interpreter of the input, in which every lane has its own copy of every value and follows its own path.
//! It has no exec mask and no registers, and shares no arithmetic with the simulator.
//!
//! Only cross-lane operations care which lanes are together: those in the same iteration of every enclosing loop.

use regatta::analysis::Cfg;
use regatta::analysis::cycles::Cycles;
use regatta::ir::{BlockId, Condition, Exit, Function, Inst, Operand, OperandKind, Phi, Program, Value};
use regatta::target::{Op, Reg};
use smallvec::{SmallVec, smallvec};

type Words = SmallVec<[u32; 4]>;

/// A lane's share of a mask is all ones or all zeros, so that scalar logic works on it.
fn mask(bit: bool) -> Words {
    smallvec![u32::from(bit).wrapping_neg(); 2]
}

fn pair(bits: u64) -> Words {
    smallvec![bits as u32, (bits >> 32) as u32]
}

struct Lane {
    id: usize,
    values: Vec<u32>,
    scc: bool,
    vcc: bool,
    block: Option<BlockId>,
    /// The position of each enclosing cycle's header and the iteration of that cycle, outermost first.
    iterations: Vec<(usize, usize)>,
    /// By register: the arguments at first, and the results in the end.
    registers: Vec<(Reg, u32)>,
}

impl Lane {
    fn read_values(&self, values: &[Value]) -> Words {
        values.iter().map(|value| self.values[value.index()]).collect()
    }

    fn read(&self, operand: &Operand) -> Words {
        match operand.kind {
            OperandKind::Values => self.read_values(&operand.values),
            OperandKind::Imm(bits) => pair(bits as u64),
            OperandKind::Symbol(symbol, _) => pair(symbol.0.into()),
            _ => mask(operand.reg != Some(Reg::VCC) || self.vcc),
        }
    }

    fn write(&mut self, operand: &Operand, words: &[u32]) {
        self.vcc = if operand.reg == Some(Reg::VCC) { words[0] != 0 } else { self.vcc };
        operand.values.iter().zip(words).for_each(|(value, word)| self.values[value.index()] = *word);
    }

    fn pass(&self, operands: &[Operand]) -> Vec<(Reg, u32)> {
        operands
            .iter()
            .flat_map(|operand| operand.regs().into_iter().flat_map(|r| r.iter()).zip(self.read(operand)))
            .collect()
    }

    fn receive(&mut self, operands: &[Operand], registers: &[(Reg, u32)]) {
        for operand in operands {
            let find = |reg| registers.iter().find(|entry| entry.0 == reg).map_or(0, |entry| entry.1);
            let words: Words = operand.regs().into_iter().flat_map(|regs| regs.iter()).map(find).collect();
            self.write(operand, &words);
        }
    }
}

pub struct Interpreter<'a> {
    program: &'a Program,
    /// The kernel's arguments, LDS, and then the buffers. A pointer's high word picks one.
    memories: Vec<Vec<u32>>,
    steps_left: usize,
}

/// Runs one workgroup of the first function, whose arguments are the buffers and then the words. Returns the buffers,
/// or `None` if it takes too long.
pub fn interpret(program: &Program, lanes: usize, buffers: &[Vec<u32>], words: &[u32]) -> Option<Vec<Vec<u32>>> {
    let pointers = (0..buffers.len() as u32).flat_map(|index| [0, index + 2]);
    let mut memories = vec![pointers.chain(words.iter().copied()).collect(), vec![0; 1024]];
    memories.extend_from_slice(buffers);
    let mut interpreter = Interpreter { program, memories, steps_left: 5000 * 64 / program.target.wave_size() };
    let size = program.target.wave_size();
    for first in (0..lanes).step_by(size) {
        let wave = (first..lanes.min(first + size)).map(|id| (id % size, vec![(Reg::vgpr(0), id as u32)]));
        interpreter.call(&program.functions[0], wave.collect())?;
    }
    Some(interpreter.memories.split_off(2))
}

impl Interpreter<'_> {
    fn call(&mut self, function: &Function, callers: Vec<(usize, Vec<(Reg, u32)>)>) -> Option<Vec<Lane>> {
        let cycles = Cycles::new(&Cfg::logical(function));
        let start = |(id, registers)| {
            let (values, block) = (vec![0; function.value_count()], Some(function.entry()));
            Lane { id, values, scc: false, vcc: false, block, iterations: Vec::new(), registers }
        };
        let mut lanes: Vec<Lane> = callers.into_iter().map(start).collect();
        let time = |lane: &Lane| Some([&lane.iterations[..], &[(cycles.position(lane.block?), 0)]].concat());
        loop {
            let times: Vec<_> = lanes.iter().map(time).collect();
            let Some(earliest) = times.iter().flatten().min() else { return Some(lanes) };
            let is_due = |(_, time): &(&mut Lane, &Option<Vec<_>>)| time.as_ref() == Some(earliest);
            let mut group: Vec<&mut Lane> = lanes.iter_mut().zip(&times).filter(is_due).map(|(lane, _)| lane).collect();
            let id = group[0].block?;
            self.steps_left = self.steps_left.checked_sub(1 + function[id].insts.len())?;
            function[id].insts.iter().try_for_each(|inst| self.execute(inst, &mut group))?;
            let any_vcc = group.iter().any(|lane| lane.vcc);
            for lane in group {
                lane.block = match &function[id].exit {
                    Exit::Return => None,
                    Exit::Jump(target) => Some(*target),
                    Exit::Branch { condition, taken, otherwise } => {
                        let holds = match condition {
                            Condition::Mask(mask) => lane.read_values(mask)[0] != 0,
                            Condition::Scc => lane.scc,
                            Condition::Vcc | Condition::Exec => any_vcc,
                        };
                        Some(if holds { *taken } else { *otherwise })
                    }
                };
                lane.block.into_iter().for_each(|next| take_edge(function, &cycles, lane, id, next));
            }
        }
    }

    fn execute(&mut self, inst: &Inst, group: &mut [&mut Lane]) -> Option<()> {
        let first = |lane: &Lane| lane.read(&inst.uses()[0]);
        let same_for_all = |words: Words| vec![words; group.len()];
        let results: Vec<Words> = match (inst.op, inst.modifiers.dpp) {
            (Op::call, _) => {
                let name = &self.program.symbols[first(group[0])[0] as usize];
                let callee = self.program.functions.iter().find(|function| function.name == *name)?;
                let callers = group.iter().map(|lane| (lane.id, lane.pass(inst.uses()))).collect();
                let returned = self.call(callee, callers)?;
                group.iter_mut().zip(returned).for_each(|(lane, done)| lane.receive(inst.defs(), &done.registers));
                return Some(());
            }
            (Op::v_mfma_i32_16x16x32_i8 | Op::v_mfma_i32_16x16x16_i8, _) => matrix_product(16, inst, group),
            (Op::v_mfma_i32_32x32x16_i8 | Op::v_mfma_i32_32x32x8_i8, _) => matrix_product(32, inst, group),
            (Op::v_wmma_i32_16x16x16_iu8 | Op::v_wmma_i32_16x16x16_iu8_wide, _) => wave_matrix_product(inst, group),
            (Op::v_readfirstlane_b32, _) => same_for_all(first(group[0])),
            (Op::s_and_b32 | Op::s_and_b64, _) if inst.uses()[1] == self.program.target.exec().into() => {
                same_for_all(pair(group.iter().map(|lane| u64::from(first(lane)[0] & 1) << lane.id).sum()))
            }
            (Op::v_mov_b32, Some(dpp)) => {
                let shuffle = |lane: &&mut Lane| {
                    let source = dpp.source_lane(lane.id).and_then(|id| group.iter().find(|other| other.id == id));
                    let moved =
                        source.map(|source| first(source)).or((dpp.bound_ctrl || dpp.is_eight()).then(|| pair(0)));
                    moved.filter(|_| dpp.enabled_lanes() >> lane.id & 1 != 0).unwrap_or(lane.read(&inst.uses()[1]))
                };
                group.iter().map(shuffle).collect()
            }
            _ => return group.iter_mut().try_for_each(|lane| self.execute_alone(inst, lane)),
        };
        group.iter_mut().zip(results).for_each(|(lane, words)| lane.write(&inst.defs()[0], &words));
        Some(())
    }

    fn execute_alone(&mut self, inst: &Inst, lane: &mut Lane) -> Option<()> {
        let sources: SmallVec<[Words; 3]> = inst.uses().iter().map(|source| lane.read(source)).collect();
        let word = |index: usize| sources.get(index).map_or(0, |words| words[0]);
        let wide = |index: usize| u64::from(sources[index][0]) | u64::from(sources[index][1]) << 32;
        let (a, b, c) = (word(0), word(1), word(2));
        let one = |word: u32| -> Words { smallvec![word] };
        let [x, y, z] = [a, b, c].map(f32::from_bits);
        let float = |number: f32| one(number.to_bits());
        let result = match inst.op {
            _ if inst.op.format().is_memory() => self.access(inst, &sources)?,
            Op::entry => {
                let arguments = std::mem::take(&mut lane.registers);
                lane.receive(inst.defs(), &arguments);
                return Some(());
            }
            Op::ret => {
                lane.registers = lane.pass(inst.uses());
                return Some(());
            }
            Op::debug_value | Op::sched_barrier | Op::s_barrier => return Some(()),
            Op::s_barrier_signal | Op::s_barrier_wait => return Some(()),
            Op::v_mov_b32 | Op::v_mov_b64 | Op::s_mov_b32 | Op::s_mov_b64 | Op::copy | Op::keep => sources[0].clone(),
            Op::v_add_u32 | Op::s_add_u32 => one(a.wrapping_add(b)),
            Op::v_sub_u32 => one(a.wrapping_sub(b)),
            Op::v_subrev_u32 => one(b.wrapping_sub(a)),
            Op::v_xor_b32 | Op::s_xor_b32 => one(a ^ b),
            Op::v_or_b32 | Op::s_or_b32 => one(a | b),
            Op::v_and_b32 | Op::s_and_b32 => one(a & b),
            Op::s_andn2_b32 => one(a & !b),
            Op::s_orn2_b32 => one(a | !b),
            Op::s_not_b32 => one(!a),
            Op::s_bcnt1_i32_b32 => one(a.count_ones()),
            Op::v_lshlrev_b64 => pair(wide(1) << a),
            Op::v_cvt_f32_ubyte0 => float(f32::from(a as u8)),
            Op::v_add_f32 => float(x + y),
            Op::v_sub_f32 => float(x - y),
            Op::v_subrev_f32 => float(y - x),
            Op::v_mul_f32 => float(x * y),
            Op::v_max_f32 => float(std::cmp::max_by(x, y, f32::total_cmp)),
            Op::v_fmac_f32 | Op::v_fmaak_f32 | Op::v_fmamk_f32 => float(x.mul_add(y, z)),
            Op::v_max_u32 => one(a.max(b)),
            Op::v_mul_u32_u24 => one((a & 0xff_ffff).wrapping_mul(b & 0xff_ffff)),
            Op::s_mul_i32 => one(a.wrapping_mul(b)),
            Op::s_bitset1_b32 => one(b | 1 << (a % 32)),
            Op::s_bcnt1_i32_b64 => one(wide(0).count_ones()),
            Op::v_lshlrev_b32 => one(b << (a % 32)),
            Op::v_add3_u32 => one(a.wrapping_add(b).wrapping_add(c)),
            Op::v_lshl_add_u32 => one((a << (b % 32)).wrapping_add(c)),
            Op::v_alignbit_b32 => one(((u64::from(a) << 32 | u64::from(b)) >> (c % 32)) as u32),
            Op::v_lshl_add_u64 => pair((wide(0) << b).wrapping_add(wide(2))),
            Op::v_mad_u64_u32 => pair((u64::from(a) * u64::from(b)).wrapping_add(wide(2))),
            Op::v_dot4c_i32_i8 => one(dot_product(a, b).wrapping_add(c)),
            Op::v_add_co_u32 | Op::v_addc_co_u32 => {
                let sum = u64::from(a) + u64::from(b) + u64::from(c & 1);
                lane.write(&inst.defs()[1], &mask(sum >> 32 != 0));
                pair(sum)
            }
            Op::v_cndmask_b32 => one(if c != 0 { b } else { a }),
            Op::s_cselect_b32 | Op::s_cselect_b64 => sources[usize::from(!lane.scc)].clone(),
            Op::v_cmp_eq_u32 => mask(a == b),
            Op::v_cmp_ne_u32 => mask(a != b),
            Op::v_cmp_lt_u32 => mask(a < b),
            Op::v_cmp_le_i32 => mask(a as i32 <= b as i32),
            Op::v_cmp_gt_i32 => mask(a as i32 > b as i32),
            Op::s_and_b64 => pair(wide(0) & wide(1)),
            Op::s_or_b64 => pair(wide(0) | wide(1)),
            Op::s_xor_b64 => pair(wide(0) ^ wide(1)),
            Op::s_andn2_b64 => pair(wide(0) & !wide(1)),
            Op::s_orn2_b64 => pair(wide(0) | !wide(1)),
            Op::s_not_b64 => pair(!wide(0)),
            Op::s_cmp_gt_i32 | Op::s_bitcmp1_b32 => {
                lane.scc = if inst.op == Op::s_cmp_gt_i32 { a as i32 > b as i32 } else { a >> (b % 32) & 1 != 0 };
                return Some(());
            }
            other => panic!("the interpreter does not know {}", other.name()),
        };
        inst.defs().iter().take(1).for_each(|def| lane.write(def, &result));
        Some(())
    }

    /// `None` for an address outside its memory.
    fn access(&mut self, inst: &Inst, sources: &[Words]) -> Option<Words> {
        let (memory, offset) = match &inst.op.name()[..2] {
            "s_" => (sources[0][1], sources[1][0]),
            "ds" => (1, sources[0][0]),
            _ => (sources[sources.len() - 1][1], sources[0][0]),
        };
        let words = self
            .memories
            .get_mut(memory as usize)?
            .get_mut((offset as usize + inst.modifiers.offset as usize) / 4..)?;
        match inst.defs() {
            [loaded] => return words.get(..loaded.size()).map(Words::from_slice),
            _ if inst.op == Op::global_atomic_add => *words.first_mut()? = words.first()?.wrapping_add(sources[1][0]),
            _ => words.get_mut(..sources[1].len())?.copy_from_slice(&sources[1]),
        }
        Some(Words::new())
    }
}

/// Of four signed bytes each.
fn dot_product(a: u32, b: u32) -> u32 {
    let product = |(x, y): (u8, u8)| i32::from(x as i8) * i32::from(y as i8);
    a.to_le_bytes().into_iter().zip(b.to_le_bytes()).map(product).sum::<i32>() as u32
}

/// Each lane's part of a `size` x `size` product of bytes. A row of A, or a column of B, is spread over the lanes whose
/// numbers leave that remainder. A lane has one column of the result, and of its rows every so many groups of four.
fn matrix_product(size: usize, inst: &Inst, wave: &[&mut Lane]) -> Vec<Words> {
    assert_eq!(wave.len(), 64, "a matrix product needs every lane");
    let read = |source: usize| -> Vec<Words> { wave.iter().map(|lane| lane.read(&inst.uses()[source])).collect() };
    let (a, b, mut sums) = (read(0), read(1), read(2));
    let parts = wave.len() / size;
    for (lane, sums) in sums.iter_mut().enumerate() {
        // The only constant that the programs add is 0.
        sums.resize(size / parts, 0);
        for (unit, sum) in sums.iter_mut().enumerate() {
            let (row, column) = (4 * (unit / 4 * parts + lane / size) + unit % 4, lane % size);
            for first in (0..wave.len()).step_by(size) {
                for (&x, &y) in a[first + row].iter().zip(&b[first + column]) {
                    *sum = sum.wrapping_add(dot_product(x, y));
                }
            }
        }
    }
    sums
}

/// The same for RDNA's 16 x 16 product. On RDNA3 each half of the wave has all of A and B, and every other row of the
/// result. On RDNA4 it has half of each row of A and column of B, and eight adjacent rows of the result.
fn wave_matrix_product(inst: &Inst, wave: &[&mut Lane]) -> Vec<Words> {
    assert_eq!(wave.len(), 32, "a matrix product needs every lane");
    let is_mirrored = inst.op == Op::v_wmma_i32_16x16x16_iu8_wide;
    let line = |source: usize, index: usize| -> Vec<u32> {
        let lanes = [index, index + 16].into_iter().take(if is_mirrored { 1 } else { 2 });
        lanes.flat_map(|lane| wave[lane].read(&inst.uses()[source])).collect()
    };
    let part = |lane: &&mut Lane| {
        let (mut sums, half) = (lane.read(&inst.uses()[2]), lane.id / 16);
        sums.resize(8, 0);
        for (unit, sum) in sums.iter_mut().enumerate() {
            let row = if is_mirrored { 2 * unit + half } else { 8 * half + unit };
            for (x, y) in line(0, row).into_iter().zip(line(1, lane.id % 16)) {
                *sum = sum.wrapping_add(dot_product(x, y));
            }
        }
        sums
    };
    wave.iter().map(part).collect()
}

fn take_edge(function: &Function, cycles: &Cycles, lane: &mut Lane, from: BlockId, to: BlockId) {
    let read = |phi: &Phi| lane.read_values(phi.input_from(from).expect("a phi has an input for each edge"));
    let inputs: Vec<Words> = function[to].phis.iter().map(read).collect();
    for (phi, words) in function[to].phis.iter().zip(inputs) {
        phi.def.iter().zip(words).for_each(|(value, word)| lane.values[value.index()] = word);
    }
    let iteration = |cycle| {
        let header = cycles.header(cycle);
        let so_far = lane.iterations.iter().find(|entry| entry.0 == cycles.position(header));
        (cycles.position(header), so_far.map_or(0, |entry| entry.1 + usize::from(header == to)))
    };
    let mut iterations: Vec<_> = cycles.around(to).map(iteration).collect();
    iterations.reverse();
    lane.iterations = iterations;
}
