//! What one instruction does to the names in one register file.

use super::Objection;
use super::reference::{FLAGS, Original, Reference, flags_in};
use super::shape::{Facts, source_of};
use super::state::{Name, State};
use crate::analysis::registers::{for_each_implicit_write, for_each_read};
use crate::ir::{File, Function, Inst, InstId, Operand, OperandKind, Place};
use crate::target::abi::{FRAME_POINTER, STACK_POINTER, survives_call};
use crate::target::{Bank, Flags, Format, Op, Reg, RegRange};

/// The locations of the scalar state start with these; the SGPRs and then the lanes follow.
const SPECIALS: [Reg; 6] = [Reg::SCC, Reg::VCC, Reg::VCC.offset(1), Reg::M0, Reg::EXEC, Reg::EXEC.offset(1)];
const SCC_LOCATION: usize = 0;
const EXEC_LOCATION: usize = 4;
/// For the read-only registers, which hold nothing that has a name.
const NOWHERE: usize = SPECIALS.len();
const FIRST_SGPR: usize = NOWHERE + 1;
const LANES: usize = 64;

pub struct Machine<'a> {
    pub reference: &'a Reference,
    pub function: &'a Function,
    facts: Facts,
    /// What the scalar locations after the registers stand for, 64 at a time: a VGPR's lanes, or their copy in scratch.
    lane_sets: Vec<Place>,
    /// For each scratch access that allocation made, its offset in the frame. The scalar file works these out.
    addresses: Vec<u32>,
}

type Verdict = Result<(), String>;

impl<'a> Machine<'a> {
    pub fn new(reference: &'a Reference, function: &'a Function, facts: Facts) -> Self {
        let lane_sets = facts.whole_wave.iter().map(Place::Reg).collect();
        Self { reference, function, facts, lane_sets, addresses: vec![0; function.inst_id_count()] }
    }

    fn reg(&self, reg: Reg) -> usize {
        match reg.bank() {
            Bank::Special => SPECIALS.iter().position(|&special| special == reg).unwrap_or(NOWHERE),
            Bank::Sgpr => FIRST_SGPR + usize::from(reg.index()),
            Bank::Agpr => self.facts.vgprs + usize::from(reg.index()),
            Bank::Vgpr => reg.index().into(),
        }
    }

    fn first_lane(&self) -> usize {
        FIRST_SGPR + self.facts.sgprs
    }

    fn lane_set(&mut self, holder: Place) -> usize {
        let known = self.lane_sets.iter().position(|&set| set == holder);
        let index = known.unwrap_or_else(|| {
            self.lane_sets.push(holder);
            self.lane_sets.len() - 1
        });
        self.first_lane() + LANES * index
    }

    /// The location of a place in the state of this file, if the place is one that the file may use.
    pub fn location(&mut self, place: Place, file: File) -> Option<usize> {
        match (place, file) {
            (Place::Reg(reg), _) if File::of(reg) == file => {
                Some(self.reg(reg)).filter(|&at| self.place(at, file) == Some(place))
            }
            (Place::Lane(vgpr, lane), File::Scalar) => Some(self.lane_set(Place::Reg(vgpr)) + usize::from(lane)),
            (Place::Stack(offset), File::Vector) if offset % 4 == 0 && offset < self.function.frame_bytes => {
                let dword = offset.checked_sub(self.function.object_bytes)? / 4;
                Some(self.facts.vgprs + self.facts.agprs + dword as usize)
            }
            _ => None,
        }
    }

    /// The inverse of [`Self::location`], for the places that can hold a value.
    pub fn place(&self, location: usize, file: File) -> Option<Place> {
        let Facts { vgprs, agprs, .. } = self.facts;
        Some(match file {
            File::Scalar if location < self.first_lane() => {
                Place::Reg(Reg::sgpr(location.checked_sub(FIRST_SGPR)? as u16))
            }
            File::Scalar => match *self.lane_sets.get((location - self.first_lane()) / LANES)? {
                Place::Reg(vgpr) => Place::Lane(vgpr, ((location - self.first_lane()) % LANES) as u8),
                _ => return None,
            },
            File::Vector if location < vgprs => Place::Reg(Reg::vgpr(location as u16)),
            File::Vector if location < vgprs + agprs => Place::Reg(Reg::agpr((location - vgprs) as u16)),
            File::Vector => {
                Place::Stack(self.function.object_bytes.next_multiple_of(4) + 4 * (location - vgprs - agprs) as u32)
            }
        })
    }

    fn frame_address(&self, offset: u32) -> Name {
        if self.function.kernel.is_some() { Name::Constant(offset as i32) } else { Name::Frame(offset as i32) }
    }

    /// The locations of a file that a caller counts on, and what they hold for it.
    fn promises(&mut self, file: File) -> Vec<(usize, Name)> {
        let mut promises = Vec::new();
        if file == File::Scalar {
            promises.extend([0, 1].map(|half| (self.reg(Reg::EXEC.offset(half)), Name::ActiveLanes(half as u32))));
        }
        if self.function.kernel.is_none() {
            let count = if file == File::Scalar { self.facts.sgprs } else { self.facts.vgprs };
            let kept = (0..count).map(|index| file.reg(index));
            let kept = kept.filter(|&reg| survives_call(reg) && !self.facts.whole_wave.contains(reg));
            promises.extend(kept.map(|reg| {
                (self.reg(reg), if reg == STACK_POINTER { Name::Frame(0) } else { Name::Callers(reg.0.into()) })
            }));
            for vgpr in self.facts.whole_wave.iter().filter(|_| file == File::Scalar) {
                let first = self.lane_set(Place::Reg(vgpr));
                promises.extend((first..first + LANES).map(|lane| (lane, Name::Callers(vgpr.0.into()))));
            }
        }
        promises
    }

    pub fn state_on_entry(&mut self, file: File) -> State {
        let mut state = State::new(if file == File::Scalar { self.first_lane() } else { self.facts.vgprs });
        self.promises(file).into_iter().for_each(|(location, name)| state.set(location, name));
        state
    }

    pub fn keeps_promises(&mut self, state: &State, file: File) -> bool {
        self.promises(file).into_iter().all(|(location, name)| state.holds(location, name))
    }

    pub fn holds(&self, state: &State, regs: RegRange, name: Name) -> bool {
        regs.iter().all(|reg| state.holds(self.reg(reg), name))
    }

    pub fn exec_is_intact(&self, state: &State) -> bool {
        (0..2).all(|half| state.get(EXEC_LOCATION + half) == Name::ActiveLanes(half as u32))
    }

    pub fn step(&mut self, state: &mut State, inst: &Inst, file: File) -> Result<(), Objection> {
        let verdict = match source_of(self.reference, inst) {
            Some(_) if file == File::Vector && !self.facts.concerns_vectors[inst.id.index()] => return Ok(()),
            Some(source) => self.step_original(state, inst, source, file),
            None if inst.op == Op::debug_value => Ok(()),
            None if inst.op.format() == Format::Scratch => self.step_scratch(state, inst, file),
            None if file == File::Scalar => self.step_inserted_scalar(state, inst),
            None => self.step_inserted_vector(state, inst),
        };
        verdict.map_err(|problem| Objection(inst.span, format!("{} {problem}", inst.op.name())))
    }

    /// Steps both files through an instruction that has been checked already.
    pub fn replay(&mut self, [scalar, vector]: &mut [State; 2], inst: &Inst) -> Result<(), Objection> {
        let Some(original) = self.reference.original(inst.id).filter(|_| inst.op != Op::call) else {
            return self.step(scalar, inst, File::Scalar).and_then(|()| self.step(vector, inst, File::Vector));
        };
        self.name_results(scalar, inst, (inst.id, original), File::Scalar);
        self.name_results(vector, inst, (inst.id, original), File::Vector);
        Ok(())
    }

    fn step_original(&mut self, state: &mut State, inst: &Inst, source: InstId, file: File) -> Verdict {
        let reference = self.reference;
        let original = reference.original(source).expect("its shape was checked");
        let mut sources = reference.sources(original);
        let mut reads_flags = inst.op.has(Flags::READS_SCC | Flags::READS_VCC | Flags::READS_M0);
        for operand in inst.uses() {
            // Its shape was checked, so only an operand with a register has units.
            let Some(first) = operand.reg else { continue };
            let units;
            (units, sources) = sources.split_at(operand.size());
            if File::of(first) != file {
                continue;
            }
            for (index, unit) in units.iter().enumerate() {
                let name = match unit.fixed.filter(|_| operand.kind != OperandKind::Values) {
                    Some(FRAME_POINTER) if self.function.kernel.is_none() => Name::Frame(0),
                    Some(STACK_POINTER) if self.facts.makes_calls => self.frame_address(self.function.frame_bytes),
                    Some(reg) if reg != first.offset(index) => return Err(format!("no longer reads {reg}")),
                    Some(reg) => {
                        reads_flags |= FLAGS.contains(&reg);
                        continue;
                    }
                    None => reference.name(unit.value),
                };
                let reg = first.offset(index);
                if !state.holds(self.reg(reg), name) {
                    return Err(mismatch(name, reg, state.get(self.reg(reg))));
                }
            }
        }
        if file == File::Scalar {
            if reads_flags {
                let (mut expected, mut intact) = (reference.flag_reads(original).iter(), true);
                for_each_read(inst, |regs| {
                    intact &=
                        flags_in(regs).zip(&mut expected).all(|(flag, &name)| state.holds(self.reg(FLAGS[flag]), name));
                });
                ensure(intact, "reads an scc, vcc or m0 that was overwritten")?;
            }
            ensure(self.exec_is_intact(state), "runs under the wrong exec")?;
        }
        if inst.op == Op::call {
            self.step_call(state, file)?;
        }
        self.name_results(state, inst, (source, original), file);
        Ok(())
    }

    #[inline]
    fn name_results(&self, state: &mut State, inst: &Inst, (source, original): (InstId, &Original), file: File) {
        let mut results = self.reference.units(original);
        for operand in inst.defs() {
            let Some(first) = operand.reg else { continue };
            let units;
            (units, results) = results.split_at(operand.size());
            if File::of(first) != file {
                continue;
            }
            for (index, unit) in units.iter().enumerate() {
                let reg = first.offset(index);
                if !Reg::EXEC.range(2).contains(reg) {
                    let is_value = operand.kind == OperandKind::Values;
                    state.set(
                        self.reg(reg),
                        if is_value { self.reference.name(unit.value) } else { Name::Written(source) },
                    );
                }
            }
        }
        if file == File::Scalar {
            for_each_implicit_write(inst, |regs| {
                flags_in(regs).for_each(|flag| state.set(self.reg(FLAGS[flag]), Name::Written(source)));
            });
        }
    }

    fn step_call(&mut self, state: &mut State, file: File) -> Verdict {
        let count = if file == File::Scalar { self.facts.sgprs } else { self.facts.vgprs };
        let agprs = (0..self.facts.agprs as u16).map(Reg::agpr).filter(|_| file == File::Vector);
        for reg in (0..count).map(|index| file.reg(index)).chain(agprs).filter(|&reg| !survives_call(reg)) {
            state.set(self.reg(reg), Name::Unknown);
        }
        if file == File::Scalar {
            for vgpr in self.facts.whole_wave.iter().filter(|&vgpr| !survives_call(vgpr)) {
                let first = self.lane_set(Place::Reg(vgpr));
                (first..first + LANES).for_each(|lane| state.set(lane, Name::Unknown));
            }
            let top = self.frame_address(self.function.frame_bytes);
            ensure(state.holds(self.reg(STACK_POINTER), top), "is made with the stack pointer inside the frame")?;
        }
        Ok(())
    }

    /// The name of one unit of a source.
    fn read(&self, state: &State, source: &Operand, unit: usize) -> Name {
        match (source.reg, source.as_imm()) {
            (Some(reg), _) => state.get(self.reg(reg.offset(unit))),
            (_, Some(bits)) => Name::Constant((bits >> (32 * unit)) as i32),
            _ => Name::Unknown,
        }
    }

    fn step_move(&self, state: &mut State, inst: &Inst) -> Verdict {
        let (result, source) = (inst.defs()[0].regs().ok_or("has no result")?, &inst.uses()[0]);
        let is_plain = inst.modifiers.is_empty() && source.modifiers.is_empty();
        ensure(
            is_plain && source.reg.is_none_or(|reg| File::of(reg) == File::of(result.first)),
            "is not a plain move",
        )?;
        let names = [0, usize::from(result.size) - 1].map(|unit| self.read(state, source, unit));
        result.iter().zip(names).for_each(|(reg, name)| state.set(self.reg(reg), name));
        Ok(())
    }

    fn step_inserted_scalar(&mut self, state: &mut State, inst: &Inst) -> Verdict {
        let reg = |index: usize| inst.operands[index].reg.ok_or("lacks a register");
        let source = |index: usize| self.read(state, &inst.uses()[index], 0);
        match inst.op {
            Op::s_mov_b32 | Op::s_mov_b64 => self.step_move(state, inst)?,
            Op::v_writelane_b32 | Op::v_readlane_b32 => {
                let lane =
                    inst.uses()[1].as_imm().filter(|lane| (0..LANES as i64).contains(lane)).ok_or("names no lane")?
                        as usize;
                if inst.op == Op::v_writelane_b32 {
                    let name = source(0);
                    state.set(self.lane_set(Place::Reg(reg(0)?)) + lane, name);
                } else {
                    let name = state.get(self.lane_set(Place::Reg(reg(1)?)) + lane);
                    state.set(self.reg(reg(0)?), name);
                }
            }
            Op::s_add_i32 => {
                let sum = match (source(0), source(1)) {
                    (Name::Frame(offset), Name::Constant(more)) => Name::Frame(offset.wrapping_add(more)),
                    _ => Name::Unknown,
                };
                state.set(self.reg(reg(0)?), sum);
                state.set(SCC_LOCATION, Name::Unknown);
            }
            // These two park scc in a register, as 1 or 0, and fetch it back.
            Op::s_cselect_b32 if [source(0), source(1)] == [Name::Constant(1), Name::Constant(0)] => {
                state.set(self.reg(reg(0)?), state.get(SCC_LOCATION));
            }
            Op::s_cmp_lg_u32 if source(1) == Name::Constant(0) => state.set(SCC_LOCATION, source(0)),
            Op::s_or_saveexec_b64 if source(0) == Name::Constant(-1) => {
                for half in 0..2 {
                    let exec = self.reg(Reg::EXEC.offset(half));
                    state.set(self.reg(reg(0)?.offset(half)), state.get(exec));
                    state.set(exec, Name::Constant(-1));
                }
                state.set(SCC_LOCATION, Name::Unknown);
            }
            _ if inst.is_vector() => ensure(self.exec_is_intact(state), "runs under the wrong exec")?,
            _ => return Err("is not something that allocation may insert".into()),
        }
        Ok(())
    }

    fn step_inserted_vector(&mut self, state: &mut State, inst: &Inst) -> Verdict {
        match inst.op {
            Op::v_mov_b32 | Op::v_mov_b64 | Op::v_accvgpr_read_b32 | Op::v_accvgpr_write_b32 => {
                self.step_move(state, inst)
            }
            Op::v_swap_b32 => {
                let names = [1, 0].map(|side| self.read(state, &inst.operands[side], 0));
                inst.operands
                    .iter()
                    .filter_map(|side| side.reg)
                    .zip(names)
                    .for_each(|(reg, name)| state.set(self.reg(reg), name));
                Ok(())
            }
            Op::v_writelane_b32 | Op::v_readlane_b32 => Ok(()),
            _ => ensure(!inst.is_vector(), "is not something that allocation may insert"),
        }
    }

    fn step_scratch(&mut self, state: &mut State, inst: &Inst, file: File) -> Verdict {
        let stores = inst.op.has(Flags::STORES);
        let data = inst.operands[usize::from(stores)].regs().ok_or("has no data")?;
        let whole_wave = self.facts.whole_wave.contains(data.first);
        let carry = |state: &mut State, in_register: usize, in_memory: usize| match stores {
            true => state.set(in_memory, state.get(in_register)),
            false => state.set(in_register, state.get(in_memory)),
        };
        if file == File::Vector {
            for (unit, reg) in data.iter().enumerate() {
                let place = Place::Stack(self.addresses[inst.id.index()] + 4 * unit as u32);
                carry(state, self.reg(reg), self.location(place, file).ok_or("is outside the spill area")?);
            }
            return Ok(());
        }

        let base = &inst.operands[2];
        let base = if base.kind == OperandKind::Off { Name::Constant(0) } else { self.read(state, base, 0) };
        let address = match (base, self.function.kernel.is_some(), inst.uses()[0].kind) {
            (Name::Constant(base), true, OperandKind::Off) | (Name::Frame(base), false, OperandKind::Off) => {
                base.wrapping_add(inst.modifiers.offset) as u32
            }
            _ => return Err("is not addressed from the frame".into()),
        };
        self.addresses[inst.id.index()] = address;
        if !whole_wave {
            let overwrites_lanes =
                (0..data.size).any(|unit| self.lane_sets.contains(&Place::Stack(address + 4 * u32::from(unit))));
            ensure(!overwrites_lanes, "shares its place with the lanes of a VGPR")?;
            return ensure(self.exec_is_intact(state), "runs under the wrong exec");
        }
        let all_lanes = self.holds(state, Reg::EXEC.range(2), Name::Constant(-1));
        ensure(all_lanes && data.size == 1, "moves spilled scalars without all lanes active")?;
        let [in_register, in_memory] = [Place::Reg(data.first), Place::Stack(address)].map(|set| self.lane_set(set));
        (0..LANES).for_each(|lane| carry(state, in_register + lane, in_memory + lane));
        Ok(())
    }
}

#[cold]
fn mismatch(needed: Name, reg: Reg, found: Name) -> String {
    format!("needs {needed:?} in {reg}, which holds {found:?}")
}

fn ensure(holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(problem.into()) }
}
