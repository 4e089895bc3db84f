//! What is known of an address in scratch, from the instructions that made it.
//!
//! Such an address is a small number, or the stack pointer plus one. An index that is not known is taken to be from 0 up,
//! so the least that the address of an element can be is where its array starts.

use rustc_hash::FxHashMap;

use crate::inspect::{Code, Flow, Values, first_source};
use crate::target::{Arg, Class, Format, Instruction, Op, Reg, RegRange, Target};

/// How many instructions back an address is followed.
const DEPTH: u32 = 4;
/// How many statements back the write of m0 is looked for.
const M0_DISTANCE: usize = 8;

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

    /// `None` unless it is counted from the stack or frame pointer.
    fn unscaled(self, target: &Target) -> Option<Self> {
        self.base.map(|_| Self { least: self.least / target.stack_scale(), ..self })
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
    /// The buffer resource that leads to scratch.
    resource: Option<RegRange>,
    /// By a fixed offset: the statement that stores a dword there, if only one does. An address may itself be spilled.
    stores: FxHashMap<i32, Option<usize>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        code: Code<'a>,
        flow: &'a Flow,
        values: &'a Values,
        has_stack: bool,
        resource: Option<RegRange>,
    ) -> Self {
        let mut reader = Self { code, flow, values, has_stack, resource, stores: FxHashMap::default() };
        for (statement, inst) in code.insts() {
            if matches!(inst.op, Op::scratch_store_dword | Op::buffer_store_dword) && reader.is_at_offset(inst) {
                reader.stores.entry(inst.modifiers.offset).and_modify(|only| *only = None).or_insert(Some(statement));
            }
        }
        reader
    }

    pub fn accesses_scratch(&self, inst: &Instruction) -> bool {
        match inst.op.format() {
            Format::Buffer => self.resource.is_some_and(|resource| inst.uses().contains(&Arg::Regs(resource))),
            format => format == Format::Scratch,
        }
    }

    /// Whether it accesses scratch at its own offset, with no register added.
    fn is_at_offset(&self, inst: &Instruction) -> bool {
        self.accesses_scratch(inst) && address_parts(inst).next().is_none()
    }

    /// What the registers add to the offset of an access, in the bytes of one lane.
    pub fn address(&self, statement: usize, inst: &Instruction) -> Estimate {
        let part = |(arg, class)| {
            let estimate = self.follow(statement, arg, DEPTH).unwrap_or(Estimate::UNKNOWN);
            let scale = if class == Class::ScalarSource { self.code.target.stack_scale() } else { 1 };
            Estimate { least: estimate.least / scale, ..estimate }
        };
        address_parts(inst).map(part).fold(Estimate::exactly(0), Estimate::plus)
    }

    /// m0 holds no value of its own, so this looks for the move just before.
    fn constant_in_m0(&self, statement: usize) -> Option<Estimate> {
        let block_start = self.flow.blocks[self.flow.block_of(statement)].statements.start;
        let mut earlier = (block_start..statement).rev().take(M0_DISTANCE).filter_map(|index| self.code.inst(index));
        let write = earlier.find(|inst| inst.writes(Reg::M0.range(1))).filter(|inst| inst.op == Op::s_mov_b32)?;
        u32::try_from(write.uses()[0].imm()?).ok().map(Estimate::exactly)
    }

    /// `arg` is counted as in [`Instruction::args`].
    fn follow(&self, statement: usize, arg: usize, depth: u32) -> Option<Estimate> {
        match self.code.inst(statement)?.args[arg] {
            Arg::Imm(number) => return u32::try_from(number).ok().map(Estimate::exactly),
            Arg::Regs(regs) if self.has_stack && self.code.target.abi.points_into_stack(regs.first) => {
                return Some(Estimate { base: Some(regs.first), ..Estimate::exactly(0) });
            }
            Arg::Regs(regs) if regs.first == Reg::M0 => return self.constant_in_m0(statement),
            _ => {}
        }
        let value = &self.values.list[self.values.in_operand(statement, arg).next()?];
        // The latest write in the block, or else the only one.
        let block_start = self.flow.blocks[self.flow.block_of(statement)].statements.start;
        let nearest = value.writes.iter().rfind(|&&write| (block_start..statement).contains(&(write as usize)));
        let &write = nearest.or(value.writes.first().filter(|_| value.writes.len() == 1 && !value.is_input))?;
        let (regs, depth) = (self.code.inst(statement)?.args[arg].regs()?, depth.checked_sub(1)?);
        let inst = &self.code.writer(write as usize, regs.first)?;
        if inst.defs().first()?.regs() != Some(regs) {
            return None;
        }
        if matches!(inst.op, Op::scratch_load_dword | Op::buffer_load_dword) && self.is_at_offset(inst) {
            let store = (*self.stores.get(&inst.modifiers.offset)?)?;
            let data = self.code.inst(store)?.slots().position(|slot| slot.class == Class::Data)?;
            let stored = self.follow(store, data, depth)?;
            return Some(Estimate { is_exact: false, ..stored });
        }
        if !inst.modifiers.is_empty() {
            return None;
        }
        let whole = self.code.inst(write as usize)?;
        let sources = first_source(whole, usize::from(whole.args[0] != inst.args[0]));
        let source = |index| self.follow(write as usize, sources + index, depth).unwrap_or(Estimate::UNKNOWN);
        // Compilers add with `or` only where no bits meet.
        Some(match inst.op {
            Op::s_mov_b32 | Op::s_movk_i32 | Op::v_mov_b32 | Op::v_readfirstlane_b32 => source(0),
            Op::s_add_i32 | Op::s_add_u32 | Op::s_or_b32 | Op::v_add_u32 | Op::v_or_b32 => source(0).plus(source(1)),
            Op::v_lshl_add_u32 | Op::v_lshl_or_b32 | Op::v_mad_u32_u24 => Estimate::UNKNOWN.plus(source(2)),
            Op::v_add3_u32 => source(0).plus(source(1)).plus(source(2)),
            // These turn a pointer that counts the bytes of the wave into a lane's address.
            Op::s_lshr_b32 | Op::s_mul_hi_u32 if self.resource.is_some() => source(0).unscaled(self.code.target)?,
            Op::v_lshrrev_b32 if self.resource.is_some() => source(1).unscaled(self.code.target)?,
            _ => return None,
        })
    }
}

/// The operands that an access adds to its offset, counted as in [`Instruction::args`].
fn address_parts(inst: &Instruction) -> impl Iterator<Item = (usize, Class)> {
    let is_part = |class| matches!(class, Class::ScalarAddress | Class::VectorAddress | Class::ScalarSource);
    let classes = inst.slots().map(|slot| slot.class).enumerate();
    classes.filter(move |&(arg, class)| is_part(class) && !matches!(inst.args[arg], Arg::Off | Arg::Imm(0)))
}
