//! The scalar instructions that treat each bit alone, which is how lane masks are computed.

use super::Op;

/// A function of two bits, as its truth table: bit `2 * a + b` is the result for `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Logic(u8);

impl Logic {
    const A: u8 = 0b1100;
    const B: u8 = 0b1010;
    pub const FIRST: Logic = Logic(Self::A);
    pub const AND: Logic = Logic(Self::A & Self::B);

    pub fn apply(self, a: bool, b: bool) -> bool {
        self.0 >> (2 * u8::from(a) + u8::from(b)) & 1 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bitwise {
    /// The result is this function of the sources. With one source, it ignores the second bit.
    Plain(Logic),
    /// The result is the old exec, and exec becomes this function of the source and the old exec.
    SavesExec(Logic),
}

impl Op {
    pub fn bitwise(self) -> Option<Bitwise> {
        let (a, b) = (Logic::A, Logic::B);
        let plain = |table: u8| Some(Bitwise::Plain(Logic(table & 15)));
        let saves_exec = |table: u8| Some(Bitwise::SavesExec(Logic(table & 15)));
        match self {
            Op::s_mov_b32 | Op::s_mov_b64 => plain(a),
            Op::s_not_b32 | Op::s_not_b64 => plain(!a),
            Op::s_and_b32 | Op::s_and_b64 => plain(a & b),
            Op::s_or_b32 | Op::s_or_b64 => plain(a | b),
            Op::s_xor_b32 | Op::s_xor_b64 => plain(a ^ b),
            Op::s_nand_b32 | Op::s_nand_b64 => plain(!(a & b)),
            Op::s_nor_b32 | Op::s_nor_b64 => plain(!(a | b)),
            Op::s_xnor_b32 | Op::s_xnor_b64 => plain(!(a ^ b)),
            Op::s_andn2_b32 | Op::s_andn2_b64 => plain(a & !b),
            Op::s_orn2_b32 | Op::s_orn2_b64 => plain(a | !b),
            Op::s_and_saveexec_b32 | Op::s_and_saveexec_b64 => saves_exec(a & b),
            Op::s_or_saveexec_b32 | Op::s_or_saveexec_b64 => saves_exec(a | b),
            Op::s_xor_saveexec_b32 | Op::s_xor_saveexec_b64 => saves_exec(a ^ b),
            Op::s_andn1_saveexec_b32 | Op::s_andn1_saveexec_b64 => saves_exec(!a & b),
            Op::s_andn2_saveexec_b32 | Op::s_andn2_saveexec_b64 => saves_exec(a & !b),
            Op::s_orn2_saveexec_b32 | Op::s_orn2_saveexec_b64 => saves_exec(a | !b),
            _ => None,
        }
    }
}
