//! What is known of an address in scratch, from the instructions that made it.
//!
//! Such an address is a small number, or the stack pointer plus one. An index that is not known is taken to be from 0 up,
//! so the least that the address of an element can be is where its array starts.

use rustc_hash::FxHashMap;

use crate::inspect::{Code, Flow, Values};
use crate::target::{Arg, Op, Reg};

/// How many instructions back an address is followed.
const DEPTH: u32 = 4;

#[derive(Clone, Copy)]
pub struct Estimate {
    /// The stack or frame pointer, if the address is counted from that.
    pub base: Option<Reg>,
    pub least: u32,
    /// It is never more.
    pub is_exact: bool,
}

impl Estimate {
    const UNKNOWN: Self = Self { base: None, least: 0, is_exact: false };

    pub fn exactly(number: u32) -> Self {
        Self { base: None, least: number, is_exact: true }
    }

    pub fn plus(self, other: Self) -> Self {
        let Some(least) = self.least.checked_add(other.least) else { return Self::UNKNOWN };
        Self { base: self.base.or(other.base), least, is_exact: self.is_exact && other.is_exact }
    }
}

pub struct Reader<'a> {
    code: Code<'a>,
    flow: &'a Flow,
    values: &'a Values,
    /// The stack and frame pointers are what their names say.
    has_stack: bool,
    /// By a fixed offset: the statement that stores a dword there, if only one does. An address may itself be spilled.
    stores: FxHashMap<i32, Option<usize>>,
}

impl<'a> Reader<'a> {
    pub fn new(code: Code<'a>, flow: &'a Flow, values: &'a Values, has_stack: bool) -> Self {
        let mut stores = FxHashMap::default();
        for (statement, inst) in code.insts() {
            if let (Op::scratch_store_dword, [Arg::Off, _, Arg::Off]) = (inst.op, inst.uses()) {
                stores.entry(inst.modifiers.offset).and_modify(|only| *only = None).or_insert(Some(statement));
            }
        }
        Self { code, flow, values, has_stack, stores }
    }

    /// `arg` is counted as in [`Instruction::args`](crate::target::Instruction::args).
    pub fn operand(&self, statement: usize, arg: usize) -> Estimate {
        self.follow(statement, arg, DEPTH).unwrap_or(Estimate::UNKNOWN)
    }

    fn follow(&self, statement: usize, arg: usize, depth: u32) -> Option<Estimate> {
        match self.code.inst(statement)?.args[arg] {
            Arg::Imm(number) => return u32::try_from(number).ok().map(Estimate::exactly),
            Arg::Regs(regs) if self.has_stack && self.code.target.abi.points_into_stack(regs.first) => {
                return Some(Estimate { base: Some(regs.first), ..Estimate::exactly(0) });
            }
            _ => {}
        }
        let value = &self.values.list[self.values.in_operand(statement, arg).next()?];
        // The latest write in the block, or else the only one.
        let block_start = self.flow.blocks[self.flow.block_of(statement)].statements.start;
        let nearest = value.writes.iter().rfind(|&&write| (block_start..statement).contains(&(write as usize)));
        let &write = nearest.or(value.writes.first().filter(|_| value.writes.len() == 1 && !value.is_input))?;
        let (inst, depth) = (self.code.inst(write as usize)?, depth.checked_sub(1)?);
        if inst.defs().first()?.regs() != self.code.inst(statement)?.args[arg].regs() {
            return None;
        }
        if let (Op::scratch_load_dword, [Arg::Off, Arg::Off]) = (inst.op, inst.uses()) {
            let stored = self.follow((*self.stores.get(&inst.modifiers.offset)?)?, 1, depth)?;
            return Some(Estimate { is_exact: false, ..stored });
        }
        if !inst.modifiers.is_empty() {
            return None;
        }
        let source = |index| self.follow(write as usize, inst.defs().len() + index, depth).unwrap_or(Estimate::UNKNOWN);
        // Compilers add with `or` only where no bits meet.
        Some(match inst.op {
            Op::s_mov_b32 | Op::s_movk_i32 | Op::v_mov_b32 | Op::v_readfirstlane_b32 => source(0),
            Op::s_add_i32 | Op::s_add_u32 | Op::s_or_b32 | Op::v_add_u32 | Op::v_or_b32 => source(0).plus(source(1)),
            Op::v_lshl_add_u32 | Op::v_lshl_or_b32 | Op::v_mad_u32_u24 => Estimate::UNKNOWN.plus(source(2)),
            Op::v_add3_u32 => source(0).plus(source(1)).plus(source(2)),
            _ => return None,
        })
    }
}
