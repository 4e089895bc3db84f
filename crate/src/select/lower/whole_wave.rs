//! Work in inactive lanes: the operations that [the facts](crate::select::facts) pick, and reductions over a wave.
//!
//! Nodes only carry their [`ExecMode`]. The pass `whole_wave` later finds their values registers and sets exec.

use super::Selector;
use crate::ir::ExecMode;
use crate::llvm::{self, Inst, IntPredicate, Type, Value};
use crate::select::facts::intrinsics::Reduction;
use crate::select::graph::float::{MAXIMUM, MINIMUM, Precision};
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, double, imm, imm64, single};
use crate::target::Op;

/// The DPP controls that pair each lane with one in the other half of its 2, 4, 8 and 16 lanes.
const BUTTERFLY: [u32; 4] = [0xb1, 0x4e, 0x141, 0x140];
const ROW_LANES: usize = 16;

impl Selector<'_, '_> {
    pub(super) fn in_mode<T>(&mut self, mode: ExecMode, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.graph.exec_mode, mode);
        let made = make(self);
        self.graph.exec_mode = outer;
        made
    }

    /// Copies a value to VGPRs at this very place.
    pub(super) fn pinned_copy(&mut self, value: Src) -> Src {
        let mut units = self.graph.units(&value).to_vec();
        for unit in &mut units {
            *unit = self.graph.value(Node::new(Op::v_mov_b32, &[Src::one(*unit)]).with_role(Role::Pinned)).units[0];
        }
        self.graph.tuple(&units)
    }

    /// Keeps the version of a result that holds in inactive lanes, if that is wanted, and gives the one for other users.
    pub(super) fn part_versions(&mut self, value: Value, result: Src) -> Src {
        let (is_boolean, facts) = (self.source[value].ty == Type::I1, self.facts);
        let (running, wanted) = (facts.whole_wave.running(value), facts.whole_wave.wanted(value));
        if wanted != ExecMode::Active {
            let whole = match (facts.is_divergent(value), is_boolean) {
                _ if running != ExecMode::Active || result.constant().is_some() => result,
                (false, false) => self.first_lane(result),
                (false, true) => self.graph.test(result),
                // Once a lane is inactive, its part of an ordinary register may be given to another value.
                (true, false) => self.in_mode(wanted, |this| this.pinned_copy(result)),
                (true, true) => result,
            };
            self.in_all_lanes.insert(value, whole);
        }
        if running == ExecMode::Active || !is_boolean {
            return result;
        }
        // Later passes take it that a comparison is false in the inactive lanes.
        let mask = self.graph.mask(result);
        self.graph.pinned_mask(mask)
    }

    pub(super) fn set_inactive(&mut self, inst: &Inst, args: &[Src]) -> Option<Src> {
        let &[own, inactive] = args else { return None };
        if own.len != inactive.len || inst.ty == Type::I1 {
            return None;
        }
        if self.graph.exec_mode == ExecMode::Active {
            return Some(own);
        }
        let active = self.in_mode(ExecMode::Active, Self::active_lanes);
        let merged = self.graph.select(active, own, inactive);
        Some(if merged == own { self.pinned_copy(own) } else { merged })
    }

    fn active_lanes(&mut self) -> Src {
        let read = Node::new(self.target.mask_ops().mov, &[self.graph.exec()]);
        self.graph.value(read.with_role(Role::Pinned))
    }

    /// The operand of all active lanes combined, in SGPRs. Inactive lanes take the operation's identity, so that each
    /// row can be combined by shuffles. A difference is the negated sum.
    pub(super) fn reduce(&mut self, reduction: Reduction, operand: Src) -> Option<Src> {
        use Binary::*;
        let zero = [Src::ZERO, imm64(0)].into_iter().find(|zero| zero.len == operand.len)?;
        let result = match reduction {
            Reduction::Integers(Sub) => {
                let sum = self.reduce(Reduction::Integers(Add), operand)?;
                self.combine(reduction, zero, sum)?
            }
            Reduction::Floats(llvm::Op::FSub) => {
                let sum = self.reduce(Reduction::Floats(llvm::Op::FAdd), operand)?;
                self.combine(Reduction::Floats(llvm::Op::FAdd), zero, sum.neg())?
            }
            Reduction::Integers(And | Or | SMin | SMax | UMin | UMax) if !self.graph.is_vector(operand) => operand,
            Reduction::Integers(kind) if !self.graph.is_vector(operand) => {
                let active = self.active_lanes();
                let count = self.graph.op(self.target.mask_ops().bcnt1, &[active]);
                let count = if kind == Xor { self.graph.binary(And, count, imm(1)) } else { count };
                let count = if operand.len == 2 { Src::pair(count, Src::ZERO) } else { count };
                self.combine(Reduction::Integers(Mul), operand, count)?
            }
            _ => {
                let active = self.active_lanes();
                let rows = self.in_mode(ExecMode::WholeWave, |this| this.reduce_rows(reduction, operand, active))?;
                rows[1..].iter().try_fold(rows[0], |total, &row| self.combine(reduction, total, row))?
            }
        };
        Some(self.first_lane(result))
    }

    /// The result for each row, in SGPRs.
    fn reduce_rows(&mut self, reduction: Reduction, operand: Src, active: Src) -> Option<Vec<Src>> {
        let mut total = self.graph.select(active, operand, identity(reduction, operand.len));
        if let Reduction::Floats(llvm::Op::FMin | llvm::Op::FMax) = reduction {
            // A signalling NaN would win.
            total = self.combine(reduction, total, total)?;
        }
        for control in BUTTERFLY {
            let control = [imm(control), imm(15), imm(15), imm(1)];
            let other = self.each_unit(total, |this, unit| this.move_by_dpp(Src::UNDEF, unit, &control))?;
            total = self.combine(reduction, other, total)?;
        }
        let mut rows = Vec::new();
        for lane in (0..self.target.wave_size() as u32).step_by(ROW_LANES) {
            rows.push(self.each_unit(total, |this, unit| Some(this.graph.op(Op::v_readlane_b32, &[unit, imm(lane)])))?);
        }
        Some(rows)
    }

    fn each_unit(&mut self, value: Src, apply: impl Fn(&mut Self, Src) -> Option<Src>) -> Option<Src> {
        let low = apply(self, value.low())?;
        Some(if value.len == 2 { Src::pair(low, apply(self, value.high())?) } else { low })
    }

    fn combine(&mut self, reduction: Reduction, a: Src, b: Src) -> Option<Src> {
        let predicate = match reduction {
            Reduction::Floats(op) => {
                let forms = match op {
                    llvm::Op::FMin => MINIMUM,
                    llvm::Op::FMax => MAXIMUM,
                    _ => [Op::v_add_f16, Op::v_add_f32, Op::v_add_f64],
                };
                let precision = if a.len == 2 { Precision::Double } else { Precision::Single };
                return Some(self.graph.op(precision.pick(forms), &[a, b]));
            }
            Reduction::Integers(kind) if a.len == 1 => return Some(self.graph.binary(kind, a, b)),
            Reduction::Integers(Binary::SMin) => IntPredicate::Slt,
            Reduction::Integers(Binary::SMax) => IntPredicate::Sgt,
            Reduction::Integers(Binary::UMin) => IntPredicate::Ult,
            Reduction::Integers(Binary::UMax) => IntPredicate::Ugt,
            Reduction::Integers(kind) => return self.graph.binary64(kind, a, b),
        };
        let is_first = self.graph.compare(predicate, a, b);
        Some(self.graph.select(is_first, a, b))
    }
}

fn identity(reduction: Reduction, units: u8) -> Src {
    let (narrow, wide) = match reduction {
        Reduction::Integers(Binary::And | Binary::UMin) => (imm(u32::MAX), imm64(u64::MAX)),
        Reduction::Integers(Binary::SMin) => (imm(i32::MAX as u32), imm64(i64::MAX as u64)),
        Reduction::Integers(Binary::SMax) => (imm(i32::MIN as u32), imm64(i64::MIN as u64)),
        Reduction::Integers(_) => (Src::ZERO, imm64(0)),
        // Quiet NaNs.
        Reduction::Floats(llvm::Op::FMin | llvm::Op::FMax) => (imm(0x7fc0 << 16), imm64(0x7ff8 << 48)),
        Reduction::Floats(_) => (single(-0.0), double(-0.0)),
    };
    if units == 2 { wide } else { narrow }
}
