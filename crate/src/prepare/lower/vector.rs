//! Operations that move the members of vectors and aggregates about, and those that work on each lane.

use smallvec::SmallVec;

use super::Lower;
use super::scalar::Scalar;
use crate::llvm::{Flags, Inst, Op, Reduction, SourceOp, Type, Value};
use crate::prepare::builder::Values;

impl Lower<'_, '_> {
    /// The result may be a struct of vectors.
    pub(super) fn each_lane(&mut self, inst: &Inst) -> Values {
        if !matches!(inst.ty, Type::Composite(_)) {
            let mut args = SmallVec::<[Scalar; 3]>::new();
            for &arg in &inst.args {
                args.push(self.scalar_operand(arg));
            }
            return self.scalar_parts(inst.op, inst.ty, &args, inst.flags);
        }
        let operands: SmallVec<[(Type, Values); 3]> =
            inst.args.iter().map(|&arg| (self.old[arg].ty, self.parts(arg))).collect();
        let types = self.types;
        let first = types.member(inst.ty, 0).filter(|_| types.is_aggregate(inst.ty)).map_or(inst.ty, |field| field.ty);
        let (element, mut firsts, mut seconds) = (types.element(first), Values::new(), Values::new());
        let second = types.member(inst.ty, 1).map_or(element, |field| types.element(field.ty));
        for lane in 0..types.lanes(first).unwrap_or(1) as usize {
            // A single lane of very wide integers can be a million instructions. The caller reports the excess.
            if self.check_size().is_err() {
                return self.filled(inst.ty, Op::Undef);
            }
            let args: SmallVec<[Scalar; 3]> = operands.iter().map(|(ty, parts)| self.lane(parts, *ty, lane)).collect();
            if first == inst.ty {
                firsts.extend(self.scalar_parts(inst.op, element, &args, inst.flags));
            } else {
                let pair = self.builder.pair_operation(inst.op, second, &args);
                firsts.extend(self.builder.split(pair[0]));
                seconds.extend(self.builder.split(pair[1]));
            }
        }
        firsts.append(&mut seconds);
        firsts
    }

    /// A scalar operand stands for itself in every lane.
    fn lane(&mut self, parts: &[Value], ty: Type, lane: usize) -> Scalar {
        let element = self.types.element(ty);
        let count = self.types.parts(element) as usize;
        self.builder.join(element, &parts[if element == ty { 0 } else { lane * count }..][..count])
    }

    pub(super) fn scalar_operand(&mut self, value: Value) -> Scalar {
        let ty = self.old[value].ty;
        if ty.bits() <= 64 {
            return Scalar::new(ty, self.part(value));
        }
        let parts = self.parts(value);
        self.builder.join(ty, &parts)
    }

    pub(super) fn scalar_parts(&mut self, op: Op, ty: Type, args: &[Scalar], flags: Flags) -> Values {
        let result = self.scalar(op, ty, args, flags);
        self.builder.split(result)
    }

    pub(super) fn select(&mut self, inst: &Inst) -> Values {
        let (condition, mut choices) = (self.part(inst.args[0]), [self.parts(inst.args[1]), self.parts(inst.args[2])]);
        let is_computed = |&part: &Value| {
            self.builder.ty(part) == Type::F16
                && !matches!(self.builder.inst(part).op, Op::Bitcast | Op::Const(_) | Op::Undef)
        };
        let is_packed = self.has_small_lanes(inst.ty) && !choices.iter().flatten().any(is_computed);
        if is_packed {
            choices = choices.map(|parts| self.pack(&parts, inst.ty));
        }
        let chosen: Values =
            choices[0].iter().zip(&choices[1]).map(|(&a, &b)| self.builder.select(condition, a, b)).collect();
        if is_packed { self.unpack(&chosen, inst.ty) } else { chosen }
    }

    pub(super) fn rearrange(&mut self, inst: &Inst) -> Values {
        use SourceOp::*;
        let (mut parts, count) = (self.parts(inst.args[0]), self.types.parts(inst.ty) as usize);
        match inst.op {
            Op::Source(Splat) => parts.iter().copied().cycle().take(count).collect(),
            Op::Source(ExtractMember(first)) => parts[first as usize..][..count].into(),
            Op::Source(InsertMember(first)) => {
                let member = self.parts(inst.args[1]);
                parts[first as usize..][..member.len()].copy_from_slice(&member);
                parts
            }
            Op::Source(ExtractElement) => self.extract_element(inst, &parts),
            Op::Source(InsertElement) => self.insert_element(inst, parts),
            Op::Source(Shuffle) => self.shuffle(inst, parts),
            Op::Source(Reduce(reduction)) => self.reduce(inst, reduction),
            _ => unreachable!("not an operation on members"),
        }
    }

    fn index(&mut self, value: Value) -> Value {
        let index = self.scalar_operand(value);
        self.builder.extend(index, Type::I32, Op::ZExt).low
    }

    fn extract_element(&mut self, inst: &Inst, parts: &[Value]) -> Values {
        let (index, count) = (self.index(inst.args[1]), self.types.parts(inst.ty) as usize);
        let (vector, width) = (self.old[inst.args[0]].ty, inst.ty.bits());
        if let Some(lane) = self.builder.bits(index) {
            return parts
                .chunks(count)
                .nth(lane as usize)
                .map_or_else(|| self.filled(inst.ty, Op::Undef), Values::from_slice);
        }
        if self.has_small_lanes(vector) {
            let (units, first_bit) = (self.pack(parts, vector), self.builder.with(Op::Mul, index, width.into()));
            let unit = self.builder.with(Op::LShr, index, (32 / width).ilog2().into());
            let unit = self.builder.choose(unit, &units);
            let shifted = self.builder.apply(Op::LShr, &[unit, first_bit]);
            return self.unpack(&[shifted], inst.ty);
        }
        let column = |first| parts.iter().copied().skip(first).step_by(count).collect::<Values>();
        (0..count).map(|first| self.builder.choose(index, &column(first))).collect()
    }

    fn insert_element(&mut self, inst: &Inst, mut parts: Values) -> Values {
        let (element, index) = (self.parts(inst.args[1]), self.index(inst.args[2]));
        if let Some(lane) = self.builder.bits(index) {
            if let Some(old) = parts.chunks_mut(element.len()).nth(lane as usize) {
                old.copy_from_slice(&element);
            }
            return parts;
        }
        if self.has_small_lanes(inst.ty) {
            let (mut units, width) = (self.pack(&parts, inst.ty), self.types.element(inst.ty).bits());
            let builder = &mut self.builder;
            let unit = builder.with(Op::LShr, index, (32 / width).ilog2().into());
            let (old, shift) = (builder.choose(unit, &units), builder.with(Op::Mul, index, width.into()));
            let new = builder.integer(element[0]);
            let updated = builder.replace_bits(old, shift, new, width);
            self.builder.replace_at(&mut units, unit, &[updated]);
            return self.unpack(&units, inst.ty);
        }
        self.builder.replace_at(&mut parts, index, &element);
        parts
    }

    fn shuffle(&mut self, inst: &Inst, mut parts: Values) -> Values {
        parts.extend(self.parts(inst.args[1]));
        let (undefined, mut result) = (self.filled(self.types.element(inst.ty), Op::Undef), Values::new());
        for index in self.parts(inst.args[2]) {
            let lane = self.builder.bits(index).and_then(|lane| parts.chunks(undefined.len()).nth(lane as usize));
            result.extend_from_slice(lane.unwrap_or(&undefined));
        }
        result
    }

    fn reduce(&mut self, inst: &Inst, reduction: Reduction) -> Values {
        let op = match reduction {
            Reduction::Add => Op::Add,
            Reduction::Mul => Op::Mul,
            Reduction::And => Op::And,
            Reduction::Or => Op::Or,
            Reduction::Xor => Op::Xor,
            Reduction::SMin => Op::SMin,
            Reduction::SMax => Op::SMax,
            Reduction::UMin => Op::UMin,
            Reduction::UMax => Op::UMax,
            Reduction::FAdd => Op::FAdd,
            Reduction::FMul => Op::FMul,
            Reduction::FMin => Op::FMin,
            Reduction::FMax => Op::FMax,
            Reduction::Minimum => Op::Source(SourceOp::Minimum),
            Reduction::Maximum => Op::Source(SourceOp::Maximum),
        };
        let parts: Values = inst.args.iter().flat_map(|&arg| self.parts(arg)).collect();
        let mut lanes = parts.chunks(self.types.parts(inst.ty) as usize);
        let mut total = self.builder.join(inst.ty, lanes.next().expect("a vector has a lane"));
        for lane in lanes {
            if self.check_size().is_err() {
                break;
            }
            let lane = self.builder.join(inst.ty, lane);
            total = self.scalar(op, inst.ty, &[total, lane], inst.flags & Flags::FAST);
        }
        self.builder.split(total)
    }
}
