//! Inserts `s_nop` where the hardware needs wait states between two instructions.
//!
//! Each block is first settled on its own. Then what its last instructions may still be owed is carried into its
//! successors, as far as it reaches. Nops only lengthen distances, so nothing has to be looked at twice.

use crate::analysis::registers::machine_form;
use crate::ir::{BlockId, Cause, Exit, Function, InstId, Operand};
use crate::target::hazard::{self, Clause, Footprint, Rigor};
use crate::target::{Instruction, Op};

/// The largest number of wait states in one `s_nop`.
const LONGEST_NOP: u8 = 16;

/// An instruction that later ones may owe wait states.
#[derive(Clone, Copy)]
struct Recent {
    id: InstId,
    inst: Instruction,
    at_stake: Footprint,
    /// The wait states since.
    distance: u8,
    reach: u8,
}

#[derive(Clone, Default)]
struct Window(Vec<Recent>);

/// Wait states that are missing before an instruction.
#[derive(Clone, Copy)]
struct Debt {
    wait_states: u8,
    cause: Cause,
}

impl Window {
    fn advance(&mut self, wait_states: u8) {
        self.0.retain_mut(|recent| {
            recent.distance += wait_states;
            recent.distance < recent.reach
        });
    }

    fn debt_of(&self, next: &Instruction) -> Option<Debt> {
        if next.op == Op::s_swappc_b64 {
            // The call and the wait that opens the callee come first.
            return self.debt_of_unknown_code(2);
        }
        let footprint = Footprint::of(next);
        self.worst_debt(|recent| {
            let hazard = || hazard::between(&recent.inst, next, Rigor::Emit);
            let is_possible = recent.at_stake.concerns(footprint);
            debug_assert!(is_possible || hazard().is_none());
            is_possible.then(hazard)?.map(|hazard| (hazard.wait_states, hazard.rule))
        })
    }

    /// What the other side of a call or a return may owe, after `given` wait states.
    fn debt_of_unknown_code(&self, given: u8) -> Option<Debt> {
        self.worst_debt(|recent| Some((recent.reach.saturating_sub(given), hazard::CALL_RULE)))
    }

    fn worst_debt(&self, owed: impl Fn(&Recent) -> Option<(u8, u8)>) -> Option<Debt> {
        let debts = self.0.iter().filter_map(|recent| {
            let (needed, rule) = owed(recent).filter(|(needed, _)| *needed > recent.distance)?;
            Some(Debt { wait_states: needed - recent.distance, cause: Cause::Hazard(recent.id, rule) })
        });
        debts.max_by_key(|debt| debt.wait_states)
    }
}

pub fn run(function: &mut Function) {
    let layout = function.layout.clone();
    let mut falls_through = vec![false; function.blocks.len()];
    for pair in layout.windows(2) {
        falls_through[pair[0].index()] = function[pair[0]].exit == Exit::Jump(pair[1]);
    }
    let mut pass = Pass { falls_through, carried: Vec::new(), nearest: vec![Vec::new(); function.blocks.len()] };
    let mut clause = (Clause::default(), InstId(0));
    for &block in &layout {
        pass.settle(function, block, Window::default(), Some(&mut clause));
        if !pass.falls_through[block.index()] {
            clause.0.end();
        }
    }
    while let Some((block, window)) = pass.carried.pop() {
        pass.settle(function, block, window, None);
    }
}

struct Pass {
    falls_through: Vec<bool>,
    /// Windows that are yet to be checked against a block.
    carried: Vec<(BlockId, Window)>,
    /// For each block, the least distance at which each instruction has been carried into it.
    nearest: Vec<Vec<(InstId, u8)>>,
}

impl Pass {
    /// Pays what the block owes to `window`, and on the first visit (which has the clause and its last member) to itself.
    fn settle(
        &mut self,
        function: &mut Function,
        block: BlockId,
        mut window: Window,
        mut first_visit: Option<&mut (Clause, InstId)>,
    ) {
        let mut debts = Vec::new();
        let insts = &function[block].insts;
        for (index, inst) in insts.iter().enumerate() {
            if first_visit.is_none() && window.0.is_empty() {
                break;
            }
            let Some(next) = machine_form(inst) else { continue };
            let mut debt = if window.0.is_empty() { None } else { window.debt_of(&next) };
            if let Some((clause, last_member)) = &mut first_visit {
                if debt.is_some() {
                    clause.end();
                }
                if clause.push(&next) {
                    debt = Some(Debt { wait_states: 1, cause: Cause::Hazard(*last_member, hazard::CLAUSE_RULE) });
                }
                *last_member = inst.id;
            }
            debts.extend(debt.map(|debt| (index, debt)));
            window.advance(debt.map_or(0, |debt| debt.wait_states) + hazard::wait_states(&next));
            let reach = hazard::reach(next.op);
            if first_visit.is_some() && reach > 0 {
                window.0.push(Recent {
                    id: inst.id,
                    inst: next,
                    at_stake: Footprint::at_stake(&next),
                    distance: 0,
                    reach,
                });
            }
        }
        if function[block].exit == Exit::Return && function.kernel.is_none() {
            let before_ret = insts.len() - usize::from(insts.last().is_some_and(|last| last.op == Op::ret));
            debts.extend(window.debt_of_unknown_code(1).map(|debt| (before_ret, debt)));
        }
        pay(function, block, &debts);

        window.advance(u8::from(!self.falls_through[block.index()]));
        for succ in function[block].exit.targets() {
            let nearest = &mut self.nearest[succ.index()];
            let is_new =
                |recent: &&Recent| !nearest.iter().any(|&(id, seen)| id == recent.id && seen <= recent.distance);
            let new: Vec<Recent> = window.0.iter().filter(is_new).copied().collect();
            if !new.is_empty() {
                nearest.extend(new.iter().map(|recent| (recent.id, recent.distance)));
                self.carried.push((succ, Window(new)));
            }
        }
    }
}

/// Puts nops before the instructions at these ascending indices, lengthening one that is already there.
fn pay(function: &mut Function, block: BlockId, debts: &[(usize, Debt)]) {
    if debts.is_empty() {
        return;
    }
    let mut old = std::mem::take(&mut function[block].insts).into_iter();
    let mut insts = Vec::with_capacity(old.len() + debts.len());
    let mut copied = 0;
    for &(index, Debt { mut wait_states, cause }) in debts {
        insts.extend(old.by_ref().take(index - copied));
        copied = index;
        if let Some(nop) = insts.pop_if(|last| matches!(last.cause, Cause::Hazard(..))) {
            wait_states += nop.uses()[0].as_imm().unwrap_or(0) as u8 + 1;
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
