//! The instructions that move registers to and from a lane, an AGPR or scratch.
//!
//! Spill code can land anywhere, even between a compare and its branch. So it must leave scc, vcc and exec as it found
//! them, and has only m0 for a temporary.

use super::{Direction, Lowering};
use crate::alloc::slots::WIDEST_ACCESS;
use crate::ir::{Operand, Place};
use crate::target::{Bank, Op, Reg};

/// By the number of dwords, less one.
const LOADS: [Op; WIDEST_ACCESS] =
    [Op::scratch_load_dword, Op::scratch_load_dwordx2, Op::scratch_load_dwordx3, Op::scratch_load_dwordx4];
const STORES: [Op; WIDEST_ACCESS] =
    [Op::scratch_store_dword, Op::scratch_store_dwordx2, Op::scratch_store_dwordx3, Op::scratch_store_dwordx4];

impl Lowering<'_> {
    pub(super) fn transfer(&mut self, direction: Direction, data: Operand, place: Place) {
        let is_agpr = data.reg.is_some_and(|reg| reg.bank() == Bank::Agpr);
        match (direction, place) {
            (Direction::Store, Place::Lane(vgpr, lane)) => {
                self.push(Op::v_writelane_b32, [vgpr.into()], [data, Operand::imm(lane.into()), vgpr.into()]);
            }
            (Direction::Load, Place::Lane(vgpr, lane)) => {
                self.push(Op::v_readlane_b32, [data], [vgpr.into(), Operand::imm(lane.into())]);
            }
            (Direction::Store, Place::Reg(agpr)) => {
                let op = if is_agpr { Op::v_accvgpr_mov_b32 } else { Op::v_accvgpr_write_b32 };
                self.push(op, [agpr.into()], [data]);
            }
            (Direction::Load, Place::Reg(agpr)) => {
                let op = if is_agpr { Op::v_accvgpr_mov_b32 } else { Op::v_accvgpr_read_b32 };
                self.push(op, [data], [agpr.into()]);
            }
            (_, Place::Stack(offset)) => self.transfer_in_scratch(direction, data, offset),
            (_, Place::Slot(_)) => unreachable!("the layout has placed every slot"),
        }
    }

    /// The instruction's own offset field reaches only so far. The rest of a larger offset must be in an SGPR.
    fn transfer_in_scratch(&mut self, direction: Direction, data: Operand, offset: u32) {
        let has_buffer = self.target.abi.scratch_resource.is_some();
        let reach =
            *self.target.offset_range(if has_buffer { Op::buffer_store_dword } else { STORES[0] }).end() as u32 + 1;
        let near = offset % reach;
        let far = i64::from((offset - near) * self.target.stack_scale());
        if far == 0 {
            self.push_scratch_access(direction, data, self.frame_base, near);
            return;
        }

        let m0 = || Operand::from(Reg::M0);
        if let Some(base) = self.frame_base {
            // Move the base there and back. The adds overwrite scc, so m0 remembers it.
            self.push_frame_code(Op::s_cselect_b32, [m0()], [Operand::imm(1), Operand::imm(0)]);
            self.push_frame_code(Op::s_add_i32, [base.into()], [base.into(), Operand::imm(far)]);
            self.push_scratch_access(direction, data, Some(base), near);
            self.push_frame_code(Op::s_add_i32, [base.into()], [base.into(), Operand::imm(-far)]);
            self.push_frame_code(Op::s_cmp_lg_u32, [], [m0(), Operand::imm(0)]);
        } else if let Some(spare) = if has_buffer { Some(Reg::M0) } else { self.layout.spare_sgpr } {
            self.push_frame_code(Op::s_mov_b32, [spare.into()], [Operand::imm(far)]);
            self.push_scratch_access(direction, data, Some(spare), near);
        } else {
            // Borrow an SGPR, and keep its content in m0 meanwhile.
            let borrowed = Reg::sgpr(0);
            self.push_frame_code(Op::s_mov_b32, [m0()], [borrowed.into()]);
            self.push_frame_code(Op::s_mov_b32, [borrowed.into()], [Operand::imm(far)]);
            self.push_scratch_access(direction, data, Some(borrowed), near);
            self.push_frame_code(Op::s_mov_b32, [borrowed.into()], [m0()]);
        }
    }

    fn push_scratch_access(&mut self, direction: Direction, data: Operand, base: Option<Reg>, offset: u32) {
        let resource = self.target.abi.scratch_resource.map(Operand::from);
        let base = base.map_or(if resource.is_some() { Operand::imm(0) } else { Operand::off() }, Operand::from);
        let dwords = data.size();
        let inst = match (direction, resource) {
            (Direction::Store, None) => self.push(STORES[dwords - 1], [], [Operand::off(), data, base]),
            (Direction::Load, None) => self.push(LOADS[dwords - 1], [data], [Operand::off(), base]),
            (Direction::Store, Some(resource)) => {
                self.push(Op::buffer_store_dword, [], [data, Operand::off(), resource, base])
            }
            (Direction::Load, Some(resource)) => {
                self.push(Op::buffer_load_dword, [data], [Operand::off(), resource, base])
            }
        };
        inst.modifiers.offset = offset as i32;
    }
}
