//! Inserts `s_nop` where the hardware needs wait states between two instructions.
//!
//! A walk through a block keeps a window of the recent instructions that later ones may still owe wait states, and
//! pays the largest debt before each instruction. Each block is first walked on its own. Then the window at its end is
//! carried into its successors, and on from there until it is empty. A nop only lengthens distances, so paying one debt
//! never makes another, and no path has to be looked at twice. LLVM searches backwards from each instruction instead;
//! going forwards, a block without hazards costs one pass.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::registers::machine_form;
use crate::ir::{BlockId, Cause, Exit, Function, InstId, Operand};
use crate::target::hazard::{self, Clause, Footprint, Hazard, LONGEST_NOP, Rigor, Rule};
use crate::target::{Features, Instruction, Op, Target};

/// Before a callee's first instruction come the call, and the wait that opens every function.
const WAIT_STATES_OF_CALL: u8 = 2;
const WAIT_STATES_OF_RETURN: u8 = 1;

pub fn run(function: &mut Function) {
    if function.target.supports(Features::INTERLOCKS) {
        return;
    }
    let layout = function.layout.clone();
    let mut paths = Paths::new(function);
    let mut clauses = Clauses::new(function.target);
    for &block in &layout {
        let window = pad_within(function, block, &mut clauses);
        paths.leave(function, block, window);
        if !paths.falls_through.contains(block) {
            clauses.current.end();
        }
    }
    while let Some((block, window)) = paths.pending.pop() {
        let window = pad_for_predecessor(function, block, window);
        paths.leave(function, block, window);
    }
}

/// Pays what a block's instructions owe to each other. Gives the window at its end.
fn pad_within(function: &mut Function, block: BlockId, clauses: &mut Clauses) -> Window {
    let (mut window, mut nops) = (Window::default(), Vec::new());
    for (index, inst) in function[block].insts.iter().enumerate() {
        let Some(machine) = machine_form(function.target, inst) else { continue };
        let mut debt = window.debt_of(function.target, &machine);
        if debt.is_some() {
            clauses.current.end();
        }
        if let Some(split) = clauses.debt_of(inst.id, &machine) {
            debt = Some(split);
        }
        if let Some(debt) = debt {
            nops.push(Nop { before: index, debt });
        }
        window.pass(debt, &machine);
        window.admit(function.target, inst.id, machine);
    }
    finish_block(function, block, &window, nops);
    window
}

/// Pays what a block owes to the instructions before it. Gives those that reach past its end.
fn pad_for_predecessor(function: &mut Function, block: BlockId, mut window: Window) -> Window {
    let mut nops = Vec::new();
    for (index, inst) in function[block].insts.iter().enumerate() {
        if window.recent.is_empty() {
            break;
        }
        let Some(machine) = machine_form(function.target, inst) else { continue };
        let debt = window.debt_of(function.target, &machine);
        if let Some(debt) = debt {
            nops.push(Nop { before: index, debt });
        }
        window.pass(debt, &machine);
    }
    finish_block(function, block, &window, nops);
    window
}

/// Inserts the nops, and one more if the block returns to a caller.
fn finish_block(function: &mut Function, block: BlockId, window: &Window, mut nops: Vec<Nop>) {
    let returns = function[block].exit == Exit::Return && function.kernel.is_none();
    if returns && let Some(debt) = window.debt_of_unknown_code(WAIT_STATES_OF_RETURN) {
        let insts = &function[block].insts;
        let ends_in_ret = insts.last().is_some_and(|last| last.op == Op::ret);
        nops.push(Nop { before: insts.len() - usize::from(ends_in_ret), debt });
    }
    if !nops.is_empty() {
        insert(function, block, &nops);
    }
}

/// Wait states that are missing before an instruction.
#[derive(Clone, Copy)]
struct Debt {
    wait_states: u8,
    cause: Cause,
}

struct Nop {
    /// The index of an instruction in its block.
    before: usize,
    debt: Debt,
}

/// An instruction that later ones may owe wait states.
#[derive(Clone, Copy)]
struct Recent {
    id: InstId,
    inst: Instruction,
    at_stake: Footprint,
    /// The wait states since.
    distance: u8,
    /// The distance at which it is owed nothing any more.
    reach: u8,
}

#[derive(Default)]
struct Window {
    recent: Vec<Recent>,
}

impl Window {
    fn admit(&mut self, target: &Target, id: InstId, inst: Instruction) {
        let reach = target.reach(inst.op);
        if reach > 0 {
            self.recent.push(Recent { id, inst, at_stake: Footprint::at_stake(&inst), distance: 0, reach });
        }
    }

    /// Moves past an instruction and the nop that pays its debt.
    fn pass(&mut self, debt: Option<Debt>, inst: &Instruction) {
        self.advance(debt.map_or(0, |debt| debt.wait_states) + hazard::wait_states(inst));
    }

    fn advance(&mut self, wait_states: u8) {
        self.recent.retain_mut(|recent| {
            recent.distance += wait_states;
            recent.distance < recent.reach
        });
    }

    fn debt_of(&self, target: &Target, next: &Instruction) -> Option<Debt> {
        if self.recent.is_empty() {
            return None;
        }
        if next.op == Op::s_swappc_b64 {
            return self.debt_of_unknown_code(WAIT_STATES_OF_CALL);
        }
        let footprint = Footprint::of(next);
        self.worst_debt(|recent| {
            let hazard = || target.hazard(&recent.inst, next, Rigor::Emit);
            if recent.at_stake.concerns(footprint) {
                return hazard();
            }
            debug_assert_eq!(hazard(), None, "a rule goes beyond the registers of its exposure");
            None
        })
    }

    /// What the other side of a call or a return may owe, after `given` wait states.
    fn debt_of_unknown_code(&self, given: u8) -> Option<Debt> {
        self.worst_debt(|recent| {
            Some(Hazard { rule: Rule::UnknownCode, wait_states: recent.reach.saturating_sub(given) })
        })
    }

    fn worst_debt(&self, hazard_after: impl Fn(&Recent) -> Option<Hazard>) -> Option<Debt> {
        let debts = self.recent.iter().filter_map(|recent| {
            let hazard = hazard_after(recent).filter(|hazard| hazard.wait_states > recent.distance)?;
            debug_assert!(hazard.wait_states <= recent.reach, "{:?} goes beyond its reach", hazard.rule);
            Some(Debt {
                wait_states: hazard.wait_states - recent.distance,
                cause: Cause::Hazard(recent.id, hazard.rule),
            })
        });
        debts.max_by_key(|debt| debt.wait_states)
    }
}

/// The run of memory accesses that the walk is in. It goes on into a block that is fallen into.
struct Clauses {
    may_replay: bool,
    current: Clause,
    last_member: InstId,
}

impl Clauses {
    fn new(target: &Target) -> Self {
        Self { may_replay: target.supports(Features::XNACK), current: Clause::default(), last_member: InstId(0) }
    }

    /// Takes the next instruction. One wait state keeps it out of a run that it would spoil.
    fn debt_of(&mut self, id: InstId, inst: &Instruction) -> Option<Debt> {
        let previous = std::mem::replace(&mut self.last_member, id);
        let must_split = self.may_replay && self.current.push(inst);
        must_split.then_some(Debt { wait_states: 1, cause: Cause::Hazard(previous, Rule::ReplayedClause) })
    }
}

/// An instruction that was carried into a block.
#[derive(Clone, Copy)]
struct Arrival {
    id: InstId,
    distance: u8,
}

/// Carries windows from block to block.
struct Paths {
    /// The blocks that end in no branch.
    falls_through: EntitySet<BlockId>,
    /// Windows that are yet to be checked against a block.
    pending: Vec<(BlockId, Window)>,
    /// An instruction is carried into a block again only at a shorter distance, so the walk ends even round a loop.
    arrivals: SecondaryMap<BlockId, Vec<Arrival>>,
}

impl Paths {
    fn new(function: &Function) -> Self {
        let mut falls_through = EntitySet::with_capacity(function.blocks.len());
        for &[block, next] in function.layout.array_windows() {
            if function[block].exit == Exit::Jump(next) {
                falls_through.insert(block);
            }
        }
        Self { falls_through, pending: Vec::new(), arrivals: SecondaryMap::new() }
    }

    fn leave(&mut self, function: &Function, block: BlockId, mut window: Window) {
        if !self.falls_through.contains(block) {
            // The branch is a wait state.
            window.advance(1);
        }
        for successor in function[block].exit.targets() {
            let mut carried = Window::default();
            for recent in &window.recent {
                let arrivals = &mut self.arrivals[successor];
                if !arrivals.iter().any(|earlier| earlier.id == recent.id && earlier.distance <= recent.distance) {
                    arrivals.push(Arrival { id: recent.id, distance: recent.distance });
                    carried.recent.push(*recent);
                }
            }
            if !carried.recent.is_empty() {
                self.pending.push((successor, carried));
            }
        }
    }
}

/// `nops` are in the order of the block. One that follows a nop of an earlier walk lengthens that.
fn insert(function: &mut Function, block: BlockId, nops: &[Nop]) {
    let mut old = std::mem::take(&mut function[block].insts).into_iter();
    let mut insts = Vec::with_capacity(old.len() + nops.len());
    let mut copied = 0;
    for &Nop { before, debt: Debt { mut wait_states, cause } } in nops {
        insts.extend(old.by_ref().take(before - copied));
        copied = before;
        if let Some(earlier) = insts.pop_if(|last| matches!(last.cause, Cause::Hazard(..))) {
            wait_states += machine_form(function.target, &earlier).map_or(0, |nop| hazard::wait_states(&nop));
        }
        let span = old.as_slice().first().map_or(function[block].span, |inst| inst.span);
        while wait_states > 0 {
            let length = wait_states.min(LONGEST_NOP);
            insts.push(function.new_inst(Op::s_nop, [], [Operand::imm(i64::from(length) - 1)]).because(cause, span));
            wait_states -= length;
        }
    }
    insts.extend(old);
    function[block].insts = insts;
}
