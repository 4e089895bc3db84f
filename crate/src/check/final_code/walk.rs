//! Goes through the allocated function and the machine code in step.
//!
//! The code's table of origins says which instruction or exit each statement is meant to be. That only guides the walk:
//! what a statement is, and where a branch goes, is read from the statement itself.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Checked;
use super::drift::{Rewrite, Scalars, Stretch, StretchId};
use super::halves::{self, Side};
use crate::analysis::registers::{for_each_read, for_each_write, machine_form, read_by_exit};
use crate::check::Objection;
use crate::diagnostic::Span;
use crate::emit::{FunctionCode, Line};
use crate::ir::{BlockId, Condition, Exit, Function, Inst, OperandKind, Relocation};
use crate::mc::{self, Expr, Kind, RelocationKind, Symbol};
use crate::target::hazard::Cure;
use crate::target::{Arg, Features, Flags, Format, Instruction, Op};

/// A place in the machine code, at a statement that does something.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    At {
        statement: usize,
        /// A test of exec further on that the allocated function has already made, and found lanes.
        passed_test: Option<usize>,
        /// In a pair, the half that the allocated function has already run.
        done: Option<Side>,
    },
    /// Any `s_endpgm`.
    End,
    /// A loop of jumps alone.
    Spin,
}

/// A conditional branch of the machine code.
struct Test {
    condition: Condition,
    /// The statements that come next if the condition holds, and if not.
    holds: usize,
    fails: usize,
}

/// The start of a block of the allocated function, and the place in the code that stands for it.
#[derive(Clone, Copy)]
struct Arrival {
    block: BlockId,
    position: Position,
}

/// One walk through a block.
#[derive(Clone)]
struct Visit {
    stretch: StretchId,
    /// A rewritten instruction of an earlier block, which may stand for instructions of this one too.
    rewrite: Option<Box<Rewrite>>,
}

/// A block is walked once for each open rewrite that comes to it, up to this many times.
const MAX_VISITS: usize = 16;

type Checking<T = ()> = Result<T, Objection>;

pub fn walk(
    checked: &Checked,
    function: &Function,
    symbols: &[String],
    code: &FunctionCode,
) -> Checking<PrimaryMap<StretchId, Stretch>> {
    let mut labels = FxHashMap::default();
    for (index, statement) in code.statements.iter().enumerate() {
        if let Kind::Label(label) = &statement.kind {
            labels.insert(label, index);
        }
    }
    let mut walk = Walk {
        checked,
        function,
        symbols,
        code,
        labels,
        starts: SecondaryMap::with_capacity(checked.blocks.len()),
        visits: SecondaryMap::with_capacity(checked.blocks.len()),
        stretches: PrimaryMap::with_capacity(checked.blocks.len()),
        open: Vec::new(),
    };
    walk.arrive(Arrival { block: function.entry(), position: walk.settle(0, None)? }, None)?;
    while let Some((arrival, visit)) = walk.open.pop() {
        walk.block(arrival, visit)?;
    }
    Ok(walk.stretches)
}

struct Walk<'a> {
    checked: &'a Checked,
    function: &'a Function,
    symbols: &'a [String],
    code: &'a FunctionCode,
    labels: FxHashMap<&'a Symbol, usize>,
    /// Where each block of the allocated function starts.
    starts: SecondaryMap<BlockId, Option<Position>>,
    visits: SecondaryMap<BlockId, SmallVec<[Visit; 1]>>,
    stretches: PrimaryMap<StretchId, Stretch>,
    /// The visits that are yet to be made.
    open: Vec<(Arrival, Visit)>,
}

impl<'a> Walk<'a> {
    fn block(&mut self, arrival: Arrival, Visit { stretch: id, mut rewrite }: Visit) -> Checking {
        let block = &self.checked.blocks[arrival.block.index()];
        let mut stretch = Stretch::new(block.span);
        let mut position = arrival.position;
        for inst in &block.insts {
            position = self.instruction(inst, position, &mut rewrite, &mut stretch)?;
        }
        let must_finish = || {
            block.exit == Exit::Return
                || self.test_for(arrival.block, position).is_some()
                || block.exit.targets().iter().any(|&next| self.visits[next].len() >= MAX_VISITS)
        };
        if let Some(rewrite) = rewrite.take_if(|_| must_finish()) {
            rewrite.finish(&mut stretch);
        }
        for next in self.exit(arrival.block, position, &mut stretch)? {
            stretch.succs.push(self.arrive(next, rewrite.as_deref())?);
        }
        self.stretches[id] = stretch;
        Ok(())
    }

    fn arrive(&mut self, arrival: Arrival, rewrite: Option<&Rewrite>) -> Checking<StretchId> {
        let Arrival { block, position } = arrival;
        if *self.starts[block].get_or_insert(position) != position {
            let span = self.checked.blocks[block.index()].span;
            return Err(Objection::new(span, "two ways into one block lead to different code"));
        }
        if let Some(same) = self.visits[block].iter().find(|visit| visit.rewrite.as_deref() == rewrite) {
            return Ok(same.stretch);
        }
        let visit = Visit { stretch: self.stretches.push(Stretch::default()), rewrite: rewrite.cloned().map(Box::new) };
        self.visits[block].push(visit.clone());
        Ok(self.open.push_mut((arrival, visit)).1.stretch)
    }

    fn instruction(
        &self,
        inst: &Inst,
        position: Position,
        rewrite: &mut Option<Box<Rewrite>>,
        stretch: &mut Stretch,
    ) -> Checking<Position> {
        let target = self.function.target;
        let (mut reads, mut writes) = (Scalars::default(), Scalars::default());
        for_each_write(self.function.target, inst, |regs| writes |= Scalars::of(regs));
        let expected = machine_form(self.function.target, inst);
        if expected.is_some_and(|expected| is_ignored(&expected, self.function)) || inst.op == Op::debug_value {
            return Ok(position);
        }
        if inst.op.format() == Format::Vopc
            && let Some(next) = self.comparison_into_exec(inst, position, rewrite, stretch)?
        {
            return Ok(next);
        }
        let found = match position {
            Position::At { statement, passed_test, done } if self.is_meant_as(statement, inst) => {
                Some((statement, passed_test, done))
            }
            _ => None,
        };
        if let (Some(expected), None) = (&expected, found) {
            if !inst.op.format().is_salu() || inst.op.has(Flags::SIDE_EFFECT) {
                return Err(Objection::new(inst.span, format!("{} is missing, or out of its place", inst.op.name())));
            }
            match rewrite {
                Some(rewrite) => rewrite.stands_for(expected, target),
                None => stretch.spoil(writes),
            }
            return Ok(position);
        }

        if let Some(rewrite) = rewrite.take() {
            rewrite.finish(stretch);
        }
        let (Some(expected), Some((statement, passed_test, done))) = (expected, found) else {
            for_each_read(self.function.target, inst, |regs| reads |= Scalars::of(regs));
            stretch.read(reads, inst.span)?;
            stretch.write(writes);
            return Ok(position);
        };
        let emitted = &self.inst(statement)?.instruction;
        let (mut length, mut first_half) = (1, None);
        if let Some(parts) = emitted.parts() {
            let side = halves::side_for(&expected, &parts, done).ok_or_else(|| changed(inst))?;
            first_half = done.is_none().then_some(side);
        } else if expected.args.contains(&Arg::Symbol) {
            length = self.address(inst, statement).ok_or_else(|| changed(inst))?;
        } else if *emitted != expected {
            let mut started =
                Rewrite::new(emitted, target).filter(|_| inst.op.bitwise().is_some()).ok_or_else(|| changed(inst))?;
            started.stands_for(&expected, target);
            *rewrite = Some(Box::new(started));
            for regs in emitted.read().chain([target.exec()].into_iter().filter(|_| emitted.op.reads_exec())) {
                reads |= Scalars::of(regs);
            }
            stretch.read(reads, inst.span)?;
            return self.settle(statement + 1, passed_test);
        }
        for_each_read(self.function.target, inst, |regs| reads |= Scalars::of(regs));
        stretch.read(reads, inst.span)?;
        stretch.write(writes);
        if first_half.is_some() {
            return Ok(Position::At { statement, passed_test, done: first_half });
        }
        self.settle(statement + length, passed_test)
    }

    /// Starts a rewrite and returns the position after it, if the comparison is here as one that writes exec.
    fn comparison_into_exec(
        &self,
        inst: &Inst,
        position: Position,
        rewrite: &mut Option<Box<Rewrite>>,
        stretch: &mut Stretch,
    ) -> Checking<Option<Position>> {
        let target = self.function.target;
        let Position::At { mut statement, mut passed_test, .. } = position else { return Ok(None) };
        let save = Some(&self.inst(statement)?.instruction).filter(|first| first.op == target.mask_ops().mov);
        if save.is_some() {
            let Position::At { statement: next, passed_test: test, .. } = self.settle(statement + 1, passed_test)?
            else {
                return Ok(None);
            };
            (statement, passed_test) = (next, test);
        }
        let emitted = &self.inst(statement)?.instruction;
        if emitted.op == inst.op || !emitted.writes_exec() || !self.is_meant_as(statement, inst) {
            return Ok(None);
        }
        let expected = machine_form(target, inst).expect("a comparison makes code");
        let started = Rewrite::of_comparison(&expected, save, emitted, target).ok_or_else(|| changed(inst))?;
        if let Some(earlier) = rewrite.replace(Box::new(started)) {
            earlier.finish(stretch);
        }
        let read = save.into_iter().chain([emitted]).flat_map(Instruction::read).chain([target.exec()]);
        stretch.read(read.fold(Scalars::default(), |all, regs| all | Scalars::of(regs)), inst.span)?;
        self.settle(statement + 1, passed_test).map(Some)
    }

    /// The length of the sequence that puts a symbol's address in a pair, if that is what stands here.
    fn address(&self, inst: &Inst, statement: usize) -> Option<usize> {
        let (pair, OperandKind::Symbol(symbol, relocation)) = (inst.defs()[0].regs()?, inst.uses()[0].kind) else {
            return None;
        };
        let kind =
            if relocation == Relocation::GotEntry { RelocationKind::GotRelative } else { RelocationKind::Relative };
        let get_pc = self.inst(statement).ok()?;
        let mut is_right = get_pc.instruction.op == Op::s_getpc_b64 && get_pc.instruction.defs() == [Arg::Regs(pair)];
        // The program counter is that of the next instruction, and each relocation counts from its own literal, which
        // is the second word of its addition.
        let (mut distance, mut length) = (0, 1);
        let mut next = || loop {
            let (inst, start) = (self.inst(statement + length).ok()?, distance);
            (distance, length) = (distance + i64::from(inst.size(self.function.target)), length + 1);
            if !is_ignored(&inst.instruction, self.function) {
                return Some((inst, start));
            }
        };
        if self.function.target.supports(Features::ZERO_EXTENDED_PC) {
            let (extension, high) = (&next()?.0.instruction, Arg::Regs(pair.first.offset(1).range(1)));
            is_right &= extension.op == Op::s_sext_i32_i16 && extension.args[..2] == [high; 2];
        }
        for (half, op) in [Op::s_add_u32, Op::s_addc_u32].into_iter().enumerate() {
            let (addition, start) = next()?;
            let reg = Arg::Regs(pair.first.offset(half).range(1));
            let relocation = mc::Relocation { kind, is_high: half == 1 };
            let literal = Expr::Symbol(Symbol::from(&*self.symbols[symbol.index()]), Some(relocation));
            is_right &= addition.instruction.op == op
                && addition.instruction.args[..3] == [reg, reg, Arg::Symbol]
                && addition.symbolic.as_deref() == Some(&literal.plus(start + 4));
        }
        Some(length).filter(|_| is_right)
    }

    /// Where the wave goes on after a block.
    fn exit(&self, id: BlockId, position: Position, stretch: &mut Stretch) -> Checking<SmallVec<[Arrival; 2]>> {
        let block = &self.checked.blocks[id.index()];
        let here = |block| Arrival { block, position };
        let (condition, taken, otherwise) = match &block.exit {
            Exit::Return => return self.leave(id, position, stretch).map(|()| smallvec![]),
            &Exit::Jump(next) => return Ok(smallvec![here(next)]),
            Exit::Branch { condition, taken, otherwise } => (condition, *taken, *otherwise),
        };
        let (Some((statement, test)), Position::At { statement: first, passed_test, done }) =
            (self.test_for(id, position), position)
        else {
            // The branch is gone: either the skip is needless, or both sides come to the same code.
            let is_needless_skip = *condition == Condition::Exec && self.checked.skips.may_drop(id);
            return Ok(if is_needless_skip { smallvec![here(taken)] } else { smallvec![here(taken), here(otherwise)] });
        };
        let is_next = statement == first;
        if test.condition != *condition || !(is_next || (*condition == Condition::Exec && passed_test.is_none())) {
            return Err(Objection::new(block.span, "a branch tests something else, or at another point"));
        }
        stretch.read(
            read_by_exit(self.function.target, &block.exit).map_or(Scalars::default(), Scalars::of),
            block.span,
        )?;
        let with_hoisted = Position::At { statement: first, passed_test: Some(statement), done };
        let holds = if is_next { self.settle(test.holds, None)? } else { with_hoisted };
        let fails = self.settle(test.fails, None)?;
        Ok(smallvec![Arrival { block: taken, position: holds }, Arrival { block: otherwise, position: fails }])
    }

    fn leave(&self, id: BlockId, position: Position, stretch: &mut Stretch) -> Checking {
        let block = &self.checked.blocks[id.index()];
        let returns = match (position, block.insts.iter().rfind(|inst| inst.op == Op::ret)) {
            (Position::End, _) => {
                self.function.kernel.is_some() || block.insts.iter().any(|inst| inst.op == Op::s_endpgm)
            }
            (Position::At { statement, .. }, ret) if self.function.kernel.is_none() => {
                let address =
                    ret.and_then(|ret| ret.uses().first()?.regs()).unwrap_or(self.function.target.abi.return_address);
                let jump = &self.inst(statement)?.instruction;
                // The caller may read any register.
                stretch.read(!Scalars::SCC, block.span)?;
                jump.op == Op::s_setpc_b64 && jump.uses() == [Arg::Regs(address)]
            }
            _ => false,
        };
        if returns { Ok(()) } else { Err(Objection::new(block.span, "the code goes on where the function ends")) }
    }

    /// The branch that is meant as the exit of this block. Only vector instructions that do nothing without lanes may
    /// stand before it.
    fn test_for(&self, id: BlockId, position: Position) -> Option<(usize, Test)> {
        let Position::At { statement: first, .. } = position else { return None };
        for statement in first..self.code.statements.len() {
            let inst = match &self.code.statements[statement].kind {
                Kind::Inst(inst) => &inst.instruction,
                _ => continue,
            };
            if let Line::Branch { block, .. } = self.code.lines[statement]
                && inst.op != Op::s_branch
            {
                let is_meant = self.function[block].exit_of.unwrap_or(block) == id;
                return Some((statement, self.test(statement).filter(|_| is_meant)?));
            }
            let needs_lanes = inst.op.format().is_valu()
                && inst.op.reads_exec()
                && !inst.op.has(Flags::SIDE_EFFECT | Flags::WRITES_EXEC)
                && inst.op.format() != Format::Mfma
                && inst.written().all(|regs| regs.first.is_vector());
            if !needs_lanes && !is_ignored(inst, self.function) && !self.is_relay(statement) {
                return None;
            }
        }
        None
    }

    /// Whether the statement belongs to a station of relays, which straight-line code jumps over.
    fn is_relay(&self, statement: usize) -> bool {
        matches!(self.code.lines[statement], Line::Relay { .. })
    }

    fn test(&self, statement: usize) -> Option<Test> {
        let inst = self.code.statements[statement].inst()?;
        let (condition, jumps_if_holds) = match inst.instruction.op {
            Op::s_cbranch_scc1 => (Condition::Scc, true),
            Op::s_cbranch_scc0 => (Condition::Scc, false),
            Op::s_cbranch_vccnz => (Condition::Vcc, true),
            Op::s_cbranch_vccz => (Condition::Vcc, false),
            Op::s_cbranch_execnz => (Condition::Exec, true),
            Op::s_cbranch_execz => (Condition::Exec, false),
            _ => return None,
        };
        let (label, next) = (*self.labels.get(inst.target()?)?, statement + 1);
        let (holds, fails) = if jumps_if_holds { (label, next) } else { (next, label) };
        Some(Test { condition, holds, fails })
    }

    /// Goes on from a statement, past labels, jumps, waits and nops.
    fn settle(&self, mut statement: usize, mut passed_test: Option<usize>) -> Checking<Position> {
        for _ in 0..=self.code.statements.len() {
            let Some(next) = self.code.statements.get(statement) else {
                return Err(Objection::new(Span::default(), "the code runs past its end"));
            };
            statement = match next.inst() {
                Some(inst) if inst.instruction.op == Op::s_branch => {
                    let label = inst.target().and_then(|label| self.labels.get(label));
                    *label.ok_or_else(|| Objection::new(next.span, "a jump leaves the function"))?
                }
                Some(_) if passed_test.take_if(|test| *test == statement).is_some() => {
                    self.test(statement).expect("it was found as a test").holds
                }
                Some(inst)
                    if inst.instruction.op == Op::s_endpgm
                        && !matches!(self.code.lines[statement], Line::Inst { .. }) =>
                {
                    return Ok(Position::End);
                }
                Some(inst) if !is_ignored(&inst.instruction, self.function) => {
                    return Ok(Position::At { statement, passed_test, done: None });
                }
                _ => statement + 1,
            };
        }
        Ok(Position::Spin)
    }

    fn is_meant_as(&self, statement: usize, inst: &Inst) -> bool {
        let Line::Inst { block, index, .. } = self.code.lines[statement] else { return false };
        self.function.halves(&self.function[block].insts[index as usize]).iter().any(|half| half.id == inst.id)
    }

    fn inst(&self, statement: usize) -> Checking<&'a mc::Inst> {
        let inst = self.code.statements.get(statement).and_then(mc::Statement::inst);
        inst.ok_or_else(|| Objection::new(Span::default(), "an instruction is missing"))
    }
}

/// Whether it changes no register and no memory: a wait, a nop, a hint, or a copy onto itself, such as that of vcc which
/// refreshes vccz.
fn is_ignored(inst: &Instruction, function: &Function) -> bool {
    inst.op.is_wait()
        || function.target.is_spacer(inst.op)
        || matches!(inst.op, Op::s_clause | Op::s_delay_alu)
        || (inst.op == Op::s_sendmsg && function.target.deallocation() == Some(*inst))
        || (inst.op == Op::v_mov_b32 && inst.args[0].regs().is_some_and(|regs| *inst == Cure::Move(regs).instruction()))
        || (inst.op == function.target.mask_ops().mov && inst.args[..2] == [Arg::Regs(function.target.vcc()); 2])
}

fn changed(inst: &Inst) -> Objection {
    Objection::new(inst.span, format!("{} has changed", inst.op.name()))
}
