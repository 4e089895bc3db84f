//! The instructions that allocation may insert, and what each does to names.
//!
//! Each instruction is stepped once for either file. An opcode, or a form of one, that is not listed here is refused by
//! the file that it belongs to.

use super::{Machine, Verdict, require};
use crate::check::locations::{DWORD_BYTES, Location};
use crate::check::state::{Name, State};
use crate::ir::{File, Inst, Operand, OperandKind, Place};
use crate::target::{Flags, Modifiers, Op, Reg, RegRange, Target};

const NOT_INSERTABLE: &str = "is not something that allocation may insert";
/// Each register of an exec in which every lane is active.
const ALL_LANES: Name = Name::Constant(-1);

/// A scratch load or store, taken apart.
struct ScratchAccess<'a> {
    is_store: bool,
    data: RegRange,
    vector_address: &'a Operand,
    scalar_base: &'a Operand,
}

impl<'a> ScratchAccess<'a> {
    fn of(target: &Target, inst: &'a Inst) -> Result<Self, &'static str> {
        let is_store = inst.op.has(Flags::STORES);
        let (data, vector_address, scalar_base) = match (target.abi.scratch_resource, is_store, &inst.operands[..]) {
            (None, true, [vector_address, data, scalar_base]) | (None, false, [data, vector_address, scalar_base]) => {
                (data, vector_address, scalar_base)
            }
            // The buffer interleaves the lanes, so a wider access would reach into the next.
            (Some(scratch), _, [data, vector_address, resource, scalar_base])
                if resource.regs() == Some(scratch)
                    && matches!(inst.op, Op::buffer_load_dword | Op::buffer_store_dword) =>
            {
                (data, vector_address, scalar_base)
            }
            _ => return Err(NOT_INSERTABLE),
        };
        Ok(Self { is_store, data: data.regs().ok_or("has no data")?, vector_address, scalar_base })
    }

    /// Carries a name in the access's direction.
    fn carry(&self, state: &mut State, in_register: Location, in_memory: Location) {
        if self.is_store {
            state.copy(in_memory, in_register);
        } else {
            state.copy(in_register, in_memory);
        }
    }
}

impl Machine<'_> {
    pub(super) fn step_inserted(&mut self, state: &mut State, inst: &Inst, file: File) -> Verdict {
        let is_scratch = inst.accesses_scratch();
        match file {
            File::Scalar if is_scratch => self.step_scratch_address(state, inst),
            File::Vector if is_scratch => self.step_scratch_data(state, inst),
            File::Scalar => self.step_scalar(state, inst),
            File::Vector => self.step_vector(state, inst),
        }
    }

    /// The name of one unit of a source.
    fn read(&self, state: &State, source: &Operand, unit: usize) -> Name {
        if let Some(first) = source.reg {
            state.get(self.locations.of_reg(first.offset(unit)))
        } else if let Some(bits) = source.as_imm() {
            Name::constant_unit(bits, unit)
        } else {
            Name::Unknown
        }
    }

    fn write(&self, state: &mut State, reg: Reg, name: Name) {
        state.set(self.locations.of_reg(reg), name);
    }

    fn step_scalar(&mut self, state: &mut State, inst: &Inst) -> Verdict {
        let result = || register_of(&inst.defs()[0]);
        let source = |index: usize| self.read(state, &inst.uses()[index], 0);
        let scc = self.locations.of_reg(Reg::SCC);
        match inst.op {
            Op::s_mov_b32 | Op::s_mov_b64 => self.step_move(state, inst)?,
            Op::v_writelane_b32 => {
                let name = source(0);
                state.set(self.lane_location(&inst.defs()[0], &inst.uses()[1])?, name);
            }
            Op::v_readlane_b32 => {
                let lane = self.lane_location(&inst.uses()[0], &inst.uses()[1])?;
                state.copy(self.locations.of_reg(result()?), lane);
            }
            // This moves the stack or frame pointer.
            Op::s_add_i32 => {
                let sum = match (source(0), source(1)) {
                    (Name::Frame(offset), Name::Constant(more)) => Name::Frame(offset.wrapping_add(more)),
                    _ => Name::Unknown,
                };
                self.write(state, result()?, sum);
                state.set(scc, Name::Unknown);
            }
            // These two save scc in a register, as 1 or 0, and restore it.
            Op::s_cselect_b32 if source(0) == Name::Constant(1) && source(1) == Name::Constant(0) => {
                state.copy(self.locations.of_reg(result()?), scc);
            }
            Op::s_cmp_lg_u32 if source(1) == Name::Constant(0) => state.set(scc, source(0)),
            // This saves exec, and makes every lane active.
            op if op == self.target.mask_ops().or_saveexec && source(0) == ALL_LANES => {
                for (unit, exec) in self.target.exec().iter().enumerate() {
                    state.copy(self.locations.of_reg(result()?.offset(unit)), self.locations.of_reg(exec));
                    self.write(state, exec, ALL_LANES);
                }
                state.set(scc, Name::Unknown);
            }
            _ if inst.is_vector() => self.require_intact_exec(state)?,
            _ => return Err(NOT_INSERTABLE.into()),
        }
        Ok(())
    }

    fn step_vector(&mut self, state: &mut State, inst: &Inst) -> Verdict {
        match inst.op {
            Op::v_mov_b32 | Op::v_mov_b64 => self.step_move(state, inst),
            Op::v_accvgpr_read_b32 | Op::v_accvgpr_write_b32 | Op::v_accvgpr_mov_b32 => self.step_move(state, inst),
            Op::v_pk_mov_b32 => self.step_packed_move(state, inst),
            Op::v_swap_b32 => {
                let (first, second) = (&inst.operands[0], &inst.operands[1]);
                let (first_name, second_name) = (self.read(state, first, 0), self.read(state, second, 0));
                self.write(state, register_of(first)?, second_name);
                self.write(state, register_of(second)?, first_name);
                Ok(())
            }
            // The lanes that these touch are locations of the scalar file.
            Op::v_writelane_b32 | Op::v_readlane_b32 => Ok(()),
            _ => require(!inst.is_vector(), NOT_INSERTABLE),
        }
    }

    /// A move of one register, or of a pair.
    fn step_move(&self, state: &mut State, inst: &Inst) -> Verdict {
        let result = inst.defs()[0].regs().ok_or("has no result")?;
        let source = &inst.uses()[0];
        let stays_in_file = source.reg.is_none_or(|reg| File::of(reg) == File::of(result.first));
        require(inst.modifiers.is_empty() && source.modifiers.is_empty() && stays_in_file, "is not a plain move")?;
        // Both units are read before either is written.
        let names = [self.read(state, source, 0), self.read(state, source, usize::from(result.size) - 1)];
        for (reg, name) in result.iter().zip(names) {
            self.write(state, reg, name);
        }
        Ok(())
    }

    /// Each half of the result comes from a source of its own, in which `op_sel` picks a register.
    fn step_packed_move(&self, state: &mut State, inst: &Inst) -> Verdict {
        let result = register_of(&inst.defs()[0])?;
        let is_plain = |source: &Operand| source.modifiers.is_empty() && source.reg.is_none_or(Reg::is_vector);
        let has_only_selects = Modifiers { op_sel: 0, ..inst.modifiers }.is_empty();
        require(has_only_selects && inst.uses().iter().all(is_plain), "is not a plain move")?;
        let names =
            [0, 1].map(|half| self.read(state, &inst.uses()[half], usize::from(inst.modifiers.op_sel >> half & 1)));
        for (reg, name) in result.range(2).iter().zip(names) {
            self.write(state, reg, name);
        }
        Ok(())
    }

    fn lane_location(&mut self, vgpr: &Operand, lane: &Operand) -> Result<Location, &'static str> {
        let row = self.locations.lanes_of(Place::Reg(register_of(vgpr)?));
        lane.as_imm().and_then(|lane| row.lane(usize::try_from(lane).ok()?)).ok_or("names no lane")
    }

    /// The scalar file's part in a scratch access: its address, its exec, and its data if those are spilled scalars.
    fn step_scratch_address(&mut self, state: &mut State, inst: &Inst) -> Verdict {
        let access = ScratchAccess::of(self.target, inst)?;
        let base = self.frame_offset_of_base(state, &access).ok_or("is not addressed from the frame")?;
        let offset = base.wrapping_add(inst.modifiers.offset) as u32;
        self.frame_offsets[inst.id] = offset;

        if !self.usage.lane_vgprs.contains(access.data.first) {
            let mut dwords = (0..u32::from(access.data.size)).map(|unit| Place::Stack(offset + DWORD_BYTES * unit));
            require(!dwords.any(|dword| self.locations.is_holder(dword)), "shares its place with the lanes of a VGPR")?;
            return self.require_intact_exec(state);
        }

        let are_all_active = self.target.exec().iter().all(|exec| state.holds(self.locations.of_reg(exec), ALL_LANES));
        require(are_all_active && access.data.size == 1, "moves spilled scalars without all lanes active")?;
        let in_register = self.locations.lanes_of(Place::Reg(access.data.first));
        let in_memory = self.locations.lanes_of(Place::Stack(offset));
        for (register_lane, memory_lane) in in_register.iter().zip(in_memory.iter()) {
            access.carry(state, register_lane, memory_lane);
        }
        Ok(())
    }

    /// Where the access's base points in the frame, if that is known and the same for every lane.
    fn frame_offset_of_base(&self, state: &State, access: &ScratchAccess) -> Option<i32> {
        if access.vector_address.kind != OperandKind::Off {
            return None;
        }
        let has_base = access.scalar_base.kind != OperandKind::Off;
        let base = if has_base { self.read(state, access.scalar_base, 0) } else { Name::Constant(0) };
        // A kernel's frame is at 0, and any other function's is wherever its caller put it.
        match (base, self.function.kernel.is_some()) {
            (Name::Constant(offset), true) | (Name::Frame(offset), false) => self.in_lane_bytes(offset),
            _ => None,
        }
    }

    /// Where the base counts the bytes of the wave, it must be at a dword of every lane.
    fn in_lane_bytes(&self, base: i32) -> Option<i32> {
        let scale = self.target.stack_scale() as i32;
        (scale == 1 || base % (scale * DWORD_BYTES as i32) == 0).then_some(base / scale)
    }

    fn step_scratch_data(&mut self, state: &mut State, inst: &Inst) -> Verdict {
        let access = ScratchAccess::of(self.target, inst)?;
        for (reg, unit) in access.data.iter().zip(0..) {
            let dword = Place::Stack(self.frame_offsets[inst.id] + DWORD_BYTES * unit);
            let in_memory = self.locations.of_place(dword, File::Vector).ok_or("is outside the spill area")?;
            access.carry(state, self.locations.of_reg(reg), in_memory);
        }
        Ok(())
    }
}

fn register_of(operand: &Operand) -> Result<Reg, &'static str> {
    operand.reg.ok_or("lacks a register")
}
