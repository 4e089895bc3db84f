//! Intrinsics that look at other lanes. Preparation has split those that move data, so that each moves one unit.

use smallvec::SmallVec;

use super::Selector;
use crate::llvm::{FloatPredicate, Inst, Type};
use crate::select::facts::Extension;
use crate::select::facts::intrinsics::Lanes;
use crate::select::graph::boolean::INT_PREDICATES;
use crate::select::graph::float::Precision;
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, Unit, imm, imm64};
use crate::target::{Dpp, Modifiers, Op};

/// LLVM's number for `icmp eq`, which the other integer predicates follow.
const FIRST_INT_PREDICATE: u32 = 32;
/// A DPP mask with all four rows, or all four banks.
const ALL_FOUR: u8 = 0b1111;

/// The two booleans of an instruction that reads lanes of other rows.
pub fn lane_switches(fetches_inactive: Src, bound_ctrl: Src) -> Option<Modifiers> {
    let bit = |switch: Src, bit: u8| switch.constant().map(|is_on| if is_on == 0 { 0 } else { bit });
    let op_sel = bit(fetches_inactive, Modifiers::FETCH_INACTIVE)? | bit(bound_ctrl, Modifiers::BOUND_CTRL)?;
    Some(Modifiers { op_sel, ..Modifiers::default() })
}

impl Selector<'_, '_> {
    /// By a select, since `v_writelane_b32` would also write a lane that is waiting on another path, and may share the
    /// register.
    pub(super) fn write_lane(&mut self, value: Src, lane: Src, old: Src) -> Src {
        let (value, lane) = (self.first_lane(value), self.first_lane(lane));
        let is_that_lane = match self.target.mask_size() {
            1 => self.graph.binary(Binary::Shl, imm(1), lane),
            _ => self.graph.binary64(Binary::Shl, imm64(1), lane).expect("a shift has a 64-bit form"),
        };
        self.graph.select(is_that_lane, value, old)
    }

    /// `None` if the operands are not what the intrinsic takes.
    pub(super) fn across_lanes(&mut self, inst: &Inst, kind: Lanes, args: &[Src]) -> Option<Src> {
        let single_units = match kind {
            Lanes::Ballot | Lanes::InverseBallot | Lanes::CompareIntegers { .. } | Lanes::CompareFloats => &[],
            // The last operand is a boolean.
            Lanes::UpdateDpp | Lanes::MoveDpp => args.split_last()?.1,
            _ => args,
        };
        if single_units.iter().any(|arg| arg.len != 1) {
            return None;
        }
        let graph = &mut self.graph;
        Some(match (kind, args) {
            (Lanes::ReadFirst, &[value]) | (Lanes::Read, &[value, _]) if !graph.is_vector(value) => value,
            (Lanes::ReadFirst, &[value]) => graph.op(Op::v_readfirstlane_b32, &[value]),
            (Lanes::Read, &[value, lane]) => {
                let lane = graph.shift_amount(lane, self.target.wave_size() as u32 - 1);
                let lane = self.first_lane(lane);
                self.graph.op(Op::v_readlane_b32, &[value, lane])
            }
            (Lanes::Write, &[value, lane, old]) => self.write_lane(value, lane, old),
            (Lanes::UpdateDpp, &[old, value, ref control @ ..]) => self.move_by_dpp(old, value, control)?,
            (Lanes::MoveDpp, &[value, ref control @ ..]) => self.move_by_dpp(value, value, control)?,
            (Lanes::MoveDpp8, &[value, lanes]) => {
                let lanes = lanes.imm()?;
                let dpp = Dpp::of_eight(std::array::from_fn(|lane| (lanes >> (3 * lane) & 7) as u8));
                self.shuffled(Src::UNDEF, value, dpp)
            }
            (Lanes::PermuteRow(op), &[old, value, ref choices @ .., fetches_inactive, bound_ctrl])
                if choices.len() + 2 == op.info().uses.len() =>
            {
                let modifiers = lane_switches(fetches_inactive, bound_ctrl)?;
                let mut node = Node::new(op, &[value]).with_modifiers(modifiers);
                for &choice in choices {
                    node.srcs.push(if choices.len() == 2 { self.first_lane(choice) } else { choice });
                }
                // With either switch on, every active lane is written.
                node.srcs.push(if modifiers.op_sel == 0 { old } else { Src::UNDEF });
                self.graph.value(node)
            }
            (Lanes::SwapHalves, &[value]) if self.target.mask_size() == 1 => value,
            (Lanes::Swizzle, &[value, pattern]) => {
                let pattern = u16::try_from(pattern.imm()?).ok()?;
                graph.value(Node::new(Op::ds_swizzle_b32, &[value]).with_offset(pattern.into()))
            }
            (Lanes::Permute(op), &[address, value]) => {
                let address = self.wrapping_address(address, op);
                self.graph.value(Node::new(op, &[address.vector, value]).with_offset(address.offset))
            }
            (Lanes::Shuffle, &[value, _]) if !graph.is_vector(value) => value,
            (Lanes::Shuffle, &[value, lane]) => {
                let address = graph.binary(Binary::Shl, lane, imm(2));
                graph.op(Op::ds_bpermute_b32, &[address, value])
            }
            (Lanes::CountBelow(Op::v_mbcnt_hi_u32_b32), &[_, start]) if self.target.mask_size() == 1 => start,
            (Lanes::CountBelow(op), &[mask, start]) => graph.op(op, &[mask, start]),
            (Lanes::Ballot, &[condition]) if self.source[inst.args[0]].ty == Type::I1 => self.ballot(inst, condition),
            (Lanes::InverseBallot, &[bits]) if usize::from(bits.len) == self.target.mask_size() => {
                let bits = self.first_lane(bits);
                self.graph.pinned_mask(bits)
            }
            (Lanes::CompareIntegers { bits }, &[a, b, code]) if a.len == b.len => {
                let predicate = *INT_PREDICATES.get(code.imm()?.checked_sub(FIRST_INT_PREDICATE)? as usize)?;
                let [a, b] = [a, b].map(|x| match self.source[inst.args[0]].ty {
                    Type::I1 => graph.extend_boolean(x, Extension::Sign),
                    _ if bits < 32 && predicate.is_signed() => graph.bit_field(x, 0, bits, Extension::Sign),
                    _ => x,
                });
                let condition = graph.compare(predicate, a, b);
                self.ballot(inst, condition)
            }
            (Lanes::CompareFloats, &[a, b, code]) if a.len == b.len => {
                let predicate = code.imm().filter(|&code| code <= FloatPredicate::ALWAYS.0.into())?;
                let precision = Precision::of(self.operand_type(inst, 0))?;
                let condition = self.compare_floats(precision, FloatPredicate(predicate as u8), a, b);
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

    /// In the instruction's type, which may have fewer or more bits than the wave has lanes.
    fn ballot(&mut self, inst: &Inst, condition: Src) -> Src {
        let lanes = self.graph.ballot(condition);
        match (inst.ty, lanes.len) {
            (Type::I32, _) => lanes.low(),
            (Type::I64, 1) => self.graph.extend(lanes, Extension::Zero),
            _ => lanes,
        }
    }

    pub(super) fn move_by_dpp(&mut self, old: Src, value: Src, control: &[Src]) -> Option<Src> {
        let &[control, rows, banks, bound] = control else { return None };
        let dpp = Dpp {
            control: control.imm()?,
            row_mask: rows.imm()? as u8 & ALL_FOUR,
            bank_mask: banks.imm()? as u8 & ALL_FOUR,
            bound_ctrl: bound.constant()? != 0,
            fetch_inactive: false,
        };
        if !self.target.has_dpp_control(dpp.control) || dpp.is_eight() {
            return None;
        }
        let writes_all_lanes = dpp.bound_ctrl && dpp.row_mask == ALL_FOUR && dpp.bank_mask == ALL_FOUR;
        Some(self.shuffled(if writes_all_lanes { Src::UNDEF } else { old }, value, dpp))
    }

    fn shuffled(&mut self, old: Src, value: Src, dpp: Dpp) -> Src {
        let modifiers = Modifiers { dpp: Some(dpp), ..Default::default() };
        self.graph.value(Node::new(Op::v_mov_b32, &[value, old]).with_role(Role::Pinned).with_modifiers(modifiers))
    }
}
