//! VOPD: the two instructions of a pair, each with its own opcode and operands, and one literal between them.

use super::fields::{Field, Literal};
use super::layout::{Bits, Role, Word, bits};
use super::{Bytes, Decoded};
use crate::target::legal::Encoding;
use crate::target::{Arg, Instruction, Modifiers, Op, Reg, Target};

const PREFIX: Bits = bits(31, 26);
const PATTERN: u32 = 0x32;
const BYTES: usize = 8;

#[rustfmt::skip]
const NUMBERS: [(u8, Op); 17] = [
    (0, Op::v_fmac_f32), (1, Op::v_fmaak_f32), (2, Op::v_fmamk_f32), (3, Op::v_mul_f32), (4, Op::v_add_f32),
    (5, Op::v_sub_f32), (6, Op::v_subrev_f32), (7, Op::v_mul_legacy_f32), (8, Op::v_mov_b32), (9, Op::v_cndmask_b32),
    (10, Op::v_max_f32), (11, Op::v_min_f32), (12, Op::v_dot2c_f32_f16), (13, Op::v_dot2c_f32_bf16),
    (16, Op::v_add_u32), (17, Op::v_lshlrev_b32), (18, Op::v_and_b32),
];

/// Where X or Y has its parts.
struct Side {
    opcode: Bits,
    sources: [Bits; 2],
}

const SIDES: [Side; 2] = [
    Side { opcode: bits(25, 22), sources: [bits(8, 0), bits(16, 9)] },
    Side { opcode: bits(21, 17), sources: [bits(40, 32), bits(48, 41)] },
];
const X_RESULT: Bits = bits(63, 56);
/// Without its lowest bit, which is the opposite of X's.
const Y_RESULT: Bits = bits(55, 49);

impl Side {
    /// By operand. The result and the accumulator have none.
    fn fields(&self, op: Op) -> [Field; Instruction::MAX_ARGS] {
        Role::of_operands(op).map(|role| match role {
            Some(Role::Source(index)) => {
                self.sources.get(usize::from(index)).map_or(Field::Vcc, |&at| Field::Operand(at))
            }
            Some(Role::Literal) => Field::Literal,
            _ => Field::Absent,
        })
    }
}

pub fn encode(target: &Target, parts: &[Instruction; 2]) -> Option<Bytes> {
    let [x, y] = parts.each_ref().map(|part| part.args[0].regs().map(|regs| u32::from(regs.first.index())));
    let (x, y) = x.zip(y).filter(|(x, y)| (x ^ y) & 1 == 1)?;
    let mut word = PREFIX.put(PATTERN) | X_RESULT.put(x) | Y_RESULT.put(y >> 1);
    let mut literal = Literal::new(0, false);
    for (side, part) in SIDES.iter().zip(parts) {
        let &(number, _) = NUMBERS.iter().find(|&&(_, op)| op == part.op)?;
        word |= side.opcode.put_all(number.into(), false)?;
        for ((slot, field), arg) in part.slots().zip(side.fields(part.op)).zip(part.args) {
            word |= field.write(target, part.op, slot, arg, &mut literal)?;
        }
    }
    Bytes::new(word, BYTES, &literal)
}

pub fn decode(target: &Target, word: Word) -> Option<Decoded> {
    if PREFIX.get(word) != PATTERN {
        return None;
    }
    let x = X_RESULT.get(word);
    let mut literal = Literal::new((word >> (8 * BYTES)) as u32, false);
    let mut part = |side: &Side, result: u32| {
        let &(_, op) = NUMBERS.iter().find(|&&(number, _)| u32::from(number) == side.opcode.get(word))?;
        let mut inst = Instruction::new(op, [], Modifiers::default());
        for (index, (slot, field)) in inst.slots().zip(side.fields(op)).enumerate() {
            inst.args[index] = match field {
                Field::Absent => Arg::Regs(Reg::vgpr(result as u16).range(1)),
                _ => field.read(target, op, slot, word, &mut literal)?,
            };
        }
        (op.written_sources() > 1 || side.sources[1].get(word) == 0).then_some(inst)
    };
    let instruction = Instruction::dual(&part(&SIDES[0], x)?, &part(&SIDES[1], Y_RESULT.get(word) << 1 | !x & 1)?);
    let size = (BYTES + literal.bytes()) as u32;
    // Text cannot ask for a literal in a pair.
    (!literal.is_forced).then_some(Decoded { instruction, encoding: Encoding::Plain, forces_literal: false, size })
}
