//! Intrinsics that look at other lanes.

use smallvec::SmallVec;

use super::Selector;
use crate::llvm::{FloatPredicate, Inst, IntPredicate, Type};
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, Unit, imm, imm64};
use crate::select::intrinsic::Lanes;
use crate::target::{Dpp, Modifiers, Op};

impl Selector<'_, '_> {
    /// `None` if the operands are not what the intrinsic takes.
    pub fn across_lanes(&mut self, inst: &Inst, name: &str, kind: Lanes, args: &[Src]) -> Option<Src> {
        let takes_any =
            matches!(kind, Lanes::Ballot | Lanes::InverseBallot | Lanes::CompareIntegers | Lanes::CompareFloats);
        let is_dpp = matches!(kind, Lanes::UpdateDpp | Lanes::MoveDpp);
        if !takes_any && args[..args.len().saturating_sub(is_dpp.into())].iter().any(|arg| arg.len != 1) {
            return None;
        }
        let graph = &mut self.graph;
        Some(match (kind, args) {
            (Lanes::ReadFirst, &[value]) | (Lanes::Read, &[value, _]) if !graph.is_vector(value) => value,
            (Lanes::ReadFirst, &[value]) => graph.op(Op::v_readfirstlane_b32, &[value]),
            (Lanes::Read, &[value, lane]) => {
                let lane = graph.shift_amount(lane, 63);
                let lane = self.first_lane(lane);
                self.graph.op(Op::v_readlane_b32, &[value, lane])
            }
            // `v_writelane_b32` would also write a lane that is waiting on another path, and may share the register.
            (Lanes::Write, &[value, lane, old]) => {
                let (value, lane) = (self.first_lane(value), self.first_lane(lane));
                let bit = self.graph.binary64(Binary::Shl, imm64(1), lane);
                self.graph.select(bit, value, old)
            }
            (Lanes::UpdateDpp, &[old, value, ref control @ ..]) => self.move_by_dpp(old, value, control)?,
            (Lanes::MoveDpp, &[value, ref control @ ..]) => self.move_by_dpp(value, value, control)?,
            (Lanes::Swizzle, &[value, pattern]) => {
                let offset = pattern.imm().filter(|&pattern| pattern <= 0xffff)? as i32;
                graph.value(
                    Node::new(Op::ds_swizzle_b32, &[value]).with_modifiers(Modifiers { offset, ..Default::default() }),
                )
            }
            (Lanes::Permute(op), &[address, value]) => {
                let (address, offset) = self.peel_offset(address, 1 << 16);
                self.graph
                    .value(Node::new(op, &[address, value]).with_modifiers(Modifiers { offset, ..Default::default() }))
            }
            (Lanes::CountBelow(op), &[mask, start]) => graph.op(op, &[mask, start]),
            (Lanes::Ballot, &[condition]) if self.source[inst.args[0]].ty == Type::I1 => self.ballot(inst, condition),
            (Lanes::InverseBallot, &[mask]) if mask.len == 2 => {
                let mask = self.first_lane(mask);
                self.graph.value(Node { is_mask: true, role: Role::Pinned, ..Node::new(Op::s_mov_b64, &[mask]) })
            }
            (Lanes::CompareIntegers, &[a, b, code]) if a.len == b.len => {
                use IntPredicate::*;
                let predicate =
                    *[Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle].get(code.imm()?.checked_sub(32)? as usize)?;
                let [a, b] = [a, b].map(|x| match name.rsplit('.').next() {
                    _ if self.source[inst.args[0]].ty == Type::I1 => graph.select(x, imm(u32::MAX), Src::ZERO),
                    Some("i16") if predicate.is_signed() => graph.bit_field(x, 0, 16, true),
                    Some("i8") if predicate.is_signed() => graph.bit_field(x, 0, 8, true),
                    _ => x,
                });
                let condition = graph.compare(predicate, a, b);
                self.ballot(inst, condition)
            }
            (Lanes::CompareFloats, &[a, b, code]) if self.source[inst.args[0]].ty.is_float() && a.len == b.len => {
                let predicate = FloatPredicate(code.imm().filter(|&code| code < 16)? as u8);
                let condition = self.compare_floats(self.source[inst.args[0]].ty, predicate, a, b);
                self.ballot(inst, condition)
            }
            _ => return None,
        })
    }

    /// The value that the first active lane has, with no unit left in a VGPR.
    pub fn first_lane(&mut self, value: Src) -> Src {
        let mut units = SmallVec::<[Unit; 4]>::from_slice(self.graph.units(&value));
        for unit in &mut units {
            if self.graph.is_vector_unit(*unit) {
                *unit = self.graph.op(Op::v_readfirstlane_b32, &[Src::one(*unit)]).units[0];
            }
        }
        self.graph.tuple(&units)
    }

    fn ballot(&mut self, inst: &Inst, condition: Src) -> Src {
        let lanes = self.graph.ballot(condition);
        if inst.ty == Type::I32 { lanes.low() } else { lanes }
    }

    fn move_by_dpp(&mut self, old: Src, value: Src, control: &[Src]) -> Option<Src> {
        let &[control, rows, banks, bound] = control else { return None };
        let dpp = Dpp {
            control: control.imm()?.try_into().ok()?,
            row_mask: rows.imm()? as u8 & 15,
            bank_mask: banks.imm()? as u8 & 15,
            bound_ctrl: bound.constant()? != 0,
        };
        let writes_all = dpp.bound_ctrl && dpp.row_mask == 15 && dpp.bank_mask == 15;
        let node =
            Node::new(Op::v_mov_b32, &[value, if writes_all { Src::UNDEF } else { old }]).with_role(Role::Pinned);
        dpp.is_valid()
            .then(|| self.graph.value(node.with_modifiers(Modifiers { dpp: Some(dpp), ..Default::default() })))
    }
}
