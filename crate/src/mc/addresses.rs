//! What disassembled code says of addresses and registers, where assembly would have had symbols.

use super::{Expr, Inst, Operator, Relocation, RelocationKind, Symbol};
use crate::target::{Arg, Bank, Flags, Instruction, Op, RegRange};

/// How far apart the three instructions of a [`PcRelative`] are looked for.
const MOST_BETWEEN: usize = 16;
/// A literal follows its instruction's first word, and `s_getpc_b64` gives the address after its only one.
pub const WORD_BYTES: u64 = 4;

/// One more than the highest register of each file that some instructions name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NamedRegisters {
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
}

impl NamedRegisters {
    pub fn add(&mut self, instruction: &Instruction) {
        for regs in instruction.args.iter().filter_map(|arg| arg.regs()) {
            let count = match regs.first.bank() {
                Bank::Sgpr => &mut self.sgprs,
                Bank::Vgpr => &mut self.vgprs,
                Bank::Agpr => &mut self.agprs,
                _ => continue,
            };
            *count = (*count).max(regs.first.index() + u16::from(regs.size));
        }
    }
}

/// An address that is made from the program counter: `s_getpc_b64`, and a constant added to each half.
#[derive(Clone, Copy, Debug)]
pub struct PcRelative {
    /// The two additions, counted in instructions from `s_getpc_b64`.
    pub additions: [usize; 2],
    /// From the address after `s_getpc_b64`.
    pub distance: i64,
}

impl PcRelative {
    /// The one that some instructions start with.
    pub fn at<'a>(mut code: impl Iterator<Item = Option<&'a Inst>>) -> Option<Self> {
        let get_pc = code.next()?.filter(|inst| inst.instruction.op == Op::s_getpc_b64)?;
        let pc = get_pc.instruction.args[0].regs()?.first;
        let mut later = (1..).zip(code.take(MOST_BETWEEN));
        let mut addition = |op: Op, half: RegRange| {
            for (index, inst) in later.by_ref() {
                let Some(Inst { instruction, .. }) = inst else { continue };
                if let [Arg::Regs(regs), Arg::Imm(bits)] | [Arg::Imm(bits), Arg::Regs(regs)] = *instruction.uses()
                    && instruction.op == op
                    && regs == half
                {
                    return Some((index, bits as u32));
                }
                if instruction.writes(half) || instruction.op.changes_flow() {
                    break;
                }
            }
            None
        };
        let (low, low_bits) = addition(Op::s_add_u32, pc.range(1))?;
        let (high, high_bits) = addition(Op::s_addc_u32, pc.offset(1).range(1))?;
        Some(Self { additions: [low, high], distance: (u64::from(high_bits) << 32 | u64::from(low_bits)) as i64 })
    }

    /// One half of the distance to a symbol, for a literal that lies `bias` bytes after the program counter.
    pub fn relocated(symbol: Symbol, kind: RelocationKind, is_high: bool, bias: i64) -> Expr {
        Expr::Symbol(symbol, Some(Relocation { kind, is_high })).plus(bias)
    }

    /// One half of the distance between two labels, as llc writes it for a long branch.
    pub fn between(pc: Symbol, destination: Symbol, is_high: bool) -> Expr {
        let distance = Expr::binary(Expr::symbol(destination), Operator::Subtract, Expr::symbol(pc));
        let (operator, operand) = if is_high { (Operator::ShiftRight, 32) } else { (Operator::And, u32::MAX.into()) };
        Expr::binary(distance, operator, Expr::Number(operand))
    }
}

/// Whether the wave never runs on into the next instruction.
pub fn ends_path(op: Op) -> bool {
    matches!(op, Op::s_branch | Op::s_setpc_b64) || op.has(Flags::ENDS)
}
