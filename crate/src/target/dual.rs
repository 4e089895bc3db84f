//! VOPD: two VALU instructions, X and Y, that issue as one. Both read their sources before either writes.
//!
//! A pair is one [`Instruction`] of the row `v_dual`, so whatever counts instructions or follows registers needs to know
//! nothing about it. Its operands are the two results, X's two register fields and Y's two.

use smallvec::SmallVec;

use super::legal::{self, Encoding};
use super::{Arg, Class, Family, Features, Instruction, Modifiers, Op, Reg, Target};

/// Sources in the same place must come from different banks, of which there are four. A third has only two.
const BANK_MASKS: [u16; 3] = [3, 3, 1];

/// Which of a pair an opcode can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DualSlots {
    pub x: bool,
    pub y: bool,
}

impl Op {
    /// The opcodes that can be Y. All but the first three can also be X.
    pub const DUAL_PARTS: [Op; 17] = [
        Op::v_add_u32,
        Op::v_lshlrev_b32,
        Op::v_and_b32,
        Op::v_fmac_f32,
        Op::v_fmaak_f32,
        Op::v_fmamk_f32,
        Op::v_mul_f32,
        Op::v_add_f32,
        Op::v_sub_f32,
        Op::v_subrev_f32,
        Op::v_mul_legacy_f32,
        Op::v_mov_b32,
        Op::v_cndmask_b32,
        Op::v_max_f32,
        Op::v_min_f32,
        Op::v_dot2c_f32_f16,
        Op::v_dot2c_f32_bf16,
    ];

    pub fn dual_slots(self) -> DualSlots {
        let place = Self::DUAL_PARTS.iter().position(|&op| op == self);
        DualSlots { x: place >= Some(3), y: place.is_some() }
    }

    /// The index of the operand that stands at this place in the text. A pair spells all of X before Y.
    pub fn operand_spelled_at(self, place: usize) -> usize {
        [0, 2, 3, 1].get(place).copied().filter(|_| self == Op::v_dual).unwrap_or(place)
    }
}

impl Instruction {
    /// Joins two instructions without looking at the rules. Modifiers are lost, and a mask is taken to be vcc.
    pub fn dual(x: &Instruction, y: &Instruction) -> Instruction {
        let mut pair = Instruction::new(Op::v_dual, [], Modifiers { pair: Some([x.op, y.op]), ..Modifiers::default() });
        for (place, part) in [x, y].into_iter().enumerate() {
            pair.args[place] = part.args[0];
            let mut field = 2 + 2 * place;
            for (slot, &arg) in part.op.info().uses.iter().zip(part.uses()) {
                match (slot.class, arg) {
                    (Class::Source, _) => (pair.args[field], field) = (arg, field + 1),
                    (Class::Immediate, Arg::Imm(bits)) => pair.modifiers.offset = bits as i32,
                    _ => {}
                }
            }
        }
        pair
    }

    /// X and Y as ordinary instructions, if it is a pair.
    pub fn parts(&self) -> Option<[Instruction; 2]> {
        let ops = self.modifiers.pair?;
        Some([0, 1].map(|place| {
            let mut part = Instruction::new(ops[place], [], Modifiers::default());
            let mut fields = self.args[2 + 2 * place..].iter().copied();
            for (index, slot) in part.slots().enumerate() {
                part.args[index] = match slot.class {
                    Class::Source => fields.next().unwrap_or_default(),
                    Class::Immediate => Arg::Imm(self.modifiers.offset.into()),
                    Class::Mask => Arg::Regs(Reg::VCC.range(1)),
                    _ => self.args[place],
                };
            }
            part
        }))
    }

    /// The indices of its operands in the order of assembly, tied ones included.
    pub fn in_spelled_order(&self) -> impl Iterator<Item = usize> + use<> {
        let op = self.op;
        (0..self.slots().count()).map(move |place| op.operand_spelled_at(place))
    }

    /// The same with its first two sources exchanged, if some opcode computes that.
    fn commuted(&self) -> Option<Instruction> {
        let mut other = Instruction { op: self.op.swapped()?, ..*self };
        other.args.swap(1, 2);
        Some(other)
    }
}

impl Target {
    /// One instruction that does what `first` and then `second` do, if they can issue together. Either may have had
    /// its sources exchanged.
    pub fn pair(&self, first: &Instruction, second: &Instruction) -> Option<Instruction> {
        let can_pair = self.supports(Features::DUAL_ISSUE) && first.op.dual_slots().y && second.op.dual_slots().y;
        if !can_pair || second.read().any(|regs| first.writes(regs)) {
            return None;
        }
        for one in [Some(*first), first.commuted()].iter().flatten() {
            for other in [Some(*second), second.commuted()].iter().flatten() {
                // AMD's guide does not let X overwrite a source of Y, although LLVM's assembler does.
                let may_swap = !first.read().any(|regs| second.writes(regs));
                let [x, y] = if may_swap && !one.op.dual_slots().x { [other, one] } else { [one, other] };
                // LLVM 22's assembler does not know that one VGPR can serve both.
                let shares_vgpr = x.uses().iter().zip(y.uses()).any(|(a, b)| a == b && a.is_vector());
                if self.check_pair(x, y).is_ok() && (!shares_vgpr || self.has_own_ports(x, y)) {
                    return Some(Instruction::dual(x, y));
                }
            }
        }
        None
    }

    /// On RDNA4, the second of two moves reads through the port of a third source.
    fn has_own_ports(&self, x: &Instruction, y: &Instruction) -> bool {
        self.family == Family::Gfx12 && [x.op, y.op] == [Op::v_mov_b32; 2]
    }

    /// The rule that keeps two instructions from being X and Y, as a sentence without its subject.
    pub fn check_pair(&self, x: &Instruction, y: &Instruction) -> Result<(), &'static str> {
        if !x.op.dual_slots().x || !y.op.dual_slots().y {
            return Err("cannot pair these two opcodes in this order");
        }
        let vgpr = |arg: Option<&Arg>| arg?.regs().filter(|regs| regs.first.is_vector()).map(|regs| regs.first.index());
        let share_bank = |a, b, mask: u16| vgpr(a).zip(vgpr(b)).is_some_and(|(a, b)| (a ^ b) & mask == 0);
        if share_bank(x.args.first(), y.args.first(), 1) {
            return Err("needs one even and one odd result");
        }
        let conflicts = |source: usize| {
            let (a, b) = (x.uses().get(source), y.uses().get(source));
            // RDNA4 reads one VGPR once for both.
            share_bank(a, b, BANK_MASKS[source]) && (a != b || self.family != Family::Gfx12)
        };
        if !self.has_own_ports(x, y) && (0..BANK_MASKS.len()).any(conflicts) {
            return Err(
                "needs sources in the same place to be in different banks, which go by a VGPR's number modulo 4",
            );
        }
        let mut on_bus = SmallVec::<[Arg; Instruction::MAX_ARGS]>::new();
        for part in [x, y] {
            if !part.modifiers.is_empty() || !legal::fits_short(self, part, Encoding::E32) {
                return Err("takes no modifiers, only VGPRs as second sources, and only vcc_lo as a mask");
            }
            for (&slot, &arg) in part.op.info().uses.iter().zip(part.uses()) {
                let is_scalar = arg.regs().is_some_and(|regs| !regs.first.is_vector());
                let scalar = if is_scalar { Some(arg) } else { legal::literal(part.op, slot, arg) };
                if let Some(scalar) = scalar.filter(|scalar| !on_bus.contains(scalar)) {
                    on_bus.push(scalar);
                }
            }
        }
        if on_bus.contains(&Arg::Symbol) {
            return Err("takes no symbol");
        }
        if on_bus.iter().filter(|arg| arg.imm().is_some()).count() > 1 {
            return Err("has room for only one literal constant");
        }
        if on_bus.len() > self.operands.constant_bus {
            return Err("reads more SGPRs and literals, masks included, than the constant bus carries");
        }
        Ok(())
    }
}
