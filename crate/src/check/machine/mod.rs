//! What one instruction does to the names in one register file.
//!
//! An instruction of the input is not interpreted: [`original`] only looks for its sources and names its results. Code
//! that allocation [`inserted`] is interpreted, on names. This file has the calling convention: what a function finds
//! on entry, what it must leave at its return, and what a call destroys.

mod inserted;
mod original;

use cranelift_entity::SecondaryMap;

use super::Objection;
use super::locations::{Location, Locations};
use super::reference::Reference;
use super::shape::RegisterUsage;
use super::state::{Name, PerFile, State};
use crate::ir::{File, Function, Inst, InstId, Place};
use crate::target::{Op, Reg, Target};

/// The error completes a sentence that starts with the opcode.
type Verdict = Result<(), String>;

pub struct Machine<'a> {
    pub reference: &'a Reference,
    pub function: &'a Function,
    pub locations: Locations,
    target: &'static Target,
    usage: RegisterUsage,
    /// The offset in the frame of each scratch access that allocation made. Solving the scalar file finds these, and
    /// the vector file needs them.
    frame_offsets: SecondaryMap<InstId, u32>,
}

/// A location that holds a name on entry, and must hold it again at the return.
struct Preserved {
    location: Location,
    name: Name,
}

impl<'a> Machine<'a> {
    pub fn new(reference: &'a Reference, function: &'a Function, usage: RegisterUsage) -> Self {
        let locations = Locations::new(function, &usage);
        Self { reference, function, locations, target: function.target, usage, frame_offsets: SecondaryMap::new() }
    }

    pub fn step(&mut self, state: &mut State, inst: &Inst, file: File) -> Result<(), Objection> {
        let reference = self.reference;
        let verdict = match reference.claimed_original(inst) {
            Some(id) => self.step_original(state, inst, reference.original(id).expect("its shape was checked"), file),
            None if inst.op == Op::debug_value => Ok(()),
            None => self.step_inserted(state, inst, file),
        };
        verdict.map_err(|problem| Objection::to(inst, &problem))
    }

    /// Steps both files through an instruction that has been checked already, and so skips looking for its sources.
    pub fn replay(&mut self, states: &mut PerFile<State>, inst: &Inst) -> Result<(), Objection> {
        if let Some(original) = self.reference.original(inst.id)
            && inst.op != Op::call
        {
            self.name_results(&mut states.scalar, inst, original, File::Scalar);
            self.name_results(&mut states.vector, inst, original, File::Vector);
            return Ok(());
        }
        self.step(&mut states.scalar, inst, File::Scalar)?;
        self.step(&mut states.vector, inst, File::Vector)
    }

    pub fn state_on_entry(&mut self, file: File) -> State {
        let mut state = State::all_unknown(self.locations.register_count(file));
        for Preserved { location, name } in self.preserved(file) {
            state.set(location, name);
        }
        state
    }

    pub fn has_restored_callers_registers(&mut self, state: &State, file: File) -> bool {
        self.preserved(file).iter().all(|preserved| state.holds(preserved.location, preserved.name))
    }

    /// Whether exec is as the mask code left it. The input's own writes of exec do not change its name, so this fails
    /// only within, or after, inserted code that has changed it.
    #[inline]
    pub fn is_exec_intact(&self, state: &State) -> bool {
        let mut exec = self.target.exec().iter().zip(0..);
        exec.all(|(reg, unit)| state.get(self.locations.of_reg(reg)) == Name::ActiveLanes(unit))
    }

    #[inline]
    fn require_intact_exec(&self, state: &State) -> Verdict {
        require(self.is_exec_intact(state), "runs under the wrong exec")
    }

    /// The SGPRs or VGPRs up to the highest that is in use.
    fn used_regs(&self, file: File) -> impl Iterator<Item = Reg> + use<> {
        let count = match file {
            File::Scalar => self.usage.sgprs,
            File::Vector => self.usage.vgprs,
        };
        (0..count).map(move |index| file.reg(index))
    }

    fn preserved(&mut self, file: File) -> Vec<Preserved> {
        let mut preserved = Vec::new();
        if file == File::Scalar {
            for (reg, unit) in self.target.exec().iter().zip(0..) {
                preserved.push(Preserved { location: self.locations.of_reg(reg), name: Name::ActiveLanes(unit) });
            }
        }
        if self.function.kernel.is_some() {
            return preserved;
        }

        let abi = &self.target.abi;
        for reg in self.used_regs(file) {
            if abi.survives_call(reg) && !self.usage.lane_vgprs.contains(reg) {
                let name = if reg == abi.stack_pointer { Name::Frame(0) } else { Name::Callers(reg.0.into()) };
                preserved.push(Preserved { location: self.locations.of_reg(reg), name });
            }
        }
        // Even in a caller-saved VGPR, the caller counts on the lanes that are not active.
        if file == File::Scalar {
            for vgpr in self.usage.lane_vgprs.iter() {
                for location in self.locations.lanes_of(Place::Reg(vgpr)).iter() {
                    preserved.push(Preserved { location, name: Name::Callers(vgpr.0.into()) });
                }
            }
        }
        preserved
    }

    /// What the stack pointer must be at a call. A kernel's frame is at 0.
    fn frame_end(&self) -> Name {
        let bytes = (self.function.frame_bytes * self.target.stack_scale()) as i32;
        if self.function.kernel.is_some() { Name::Constant(bytes) } else { Name::Frame(bytes) }
    }

    /// Forgets what the callee may overwrite.
    fn step_call(&mut self, state: &mut State, file: File) -> Verdict {
        let abi = &self.target.abi;
        let agprs = if file == File::Vector { self.usage.agprs as u16 } else { 0 };
        for reg in self.used_regs(file).chain((0..agprs).map(Reg::agpr)) {
            if !abi.survives_call(reg) {
                state.set(self.locations.of_reg(reg), Name::Unknown);
            }
        }
        if file == File::Vector {
            return Ok(());
        }
        for vgpr in self.usage.lane_vgprs.iter().filter(|&vgpr| !abi.survives_call(vgpr)) {
            for lane in self.locations.lanes_of(Place::Reg(vgpr)).iter() {
                state.set(lane, Name::Unknown);
            }
        }
        let stack_pointer = self.locations.of_reg(abi.stack_pointer);
        require(state.holds(stack_pointer, self.frame_end()), "is made with the stack pointer inside the frame")
    }
}

#[inline]
fn require(holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(problem.into()) }
}
