//! The fixed point of the names of one file. Names are only ever lost, so an objection at any stage is final.

use smallvec::SmallVec;

use super::Objection;
use super::machine::Machine;
use super::state::State;
use crate::analysis::Cfg;
use crate::analysis::registers::read_by_exit;
use crate::ir::{BlockId, Exit, File};
use crate::target::Reg;

/// Returns the state at the top of each block that the file's CFG reaches.
pub fn solve(machine: &mut Machine, file: File) -> Result<Vec<Option<State>>, Objection> {
    let cfg = Cfg::of(machine.function, file);
    let mut tops = vec![None; cfg.block_count()];
    tops[cfg.entry().index()] = Some(machine.state_on_entry(file));
    let mut pending = vec![false; cfg.block_count()];
    pending[cfg.entry().index()] = true;
    let (mut again, mut bottom, mut spare) = (true, State::default(), State::default());
    while std::mem::take(&mut again) {
        for &block in cfg.order() {
            if !std::mem::take(&mut pending[block.index()]) {
                continue;
            }
            bottom.copy_from(tops[block.index()].as_ref().expect("a pending block has a state"));
            run_block(machine, &mut bottom, block, file)?;
            for (index, &succ) in cfg.succs(block).iter().enumerate() {
                let is_last = index + 1 == cfg.succs(block).len();
                let state = if is_last { &mut bottom } else { spare.copy_from(&bottom) };
                take_edge(machine, state, block, succ, file)?;
                let changed = match &mut tops[succ.index()] {
                    Some(top) => top.meet(state),
                    top => top.replace(state.clone()).is_none(),
                };
                pending[succ.index()] |= changed;
                again |= changed && cfg.rank(succ) <= cfg.rank(block);
            }
        }
    }
    Ok(tops)
}

fn run_block(machine: &mut Machine, state: &mut State, id: BlockId, file: File) -> Result<(), Objection> {
    let block = &machine.function[id];
    block.insts.iter().try_for_each(|inst| machine.step(state, inst, file))?;
    let tested = read_by_exit(&block.exit).filter(|regs| regs.first != Reg::EXEC);
    let problem = if block.exit == Exit::Return && !machine.keeps_promises(state, file) {
        "a register that the caller counts on is not restored"
    } else if file == File::Scalar && !machine.exec_is_intact(state) {
        "exec is not restored by the end of a block"
    } else if file == File::Scalar
        && tested.is_some_and(|regs| !machine.holds(state, regs.first.range(1), machine.reference.exit_flag(id)))
    {
        "a branch's condition was overwritten"
    } else {
        return Ok(());
    };
    Err(Objection(block.span, problem.into()))
}

fn take_edge(
    machine: &mut Machine,
    state: &mut State,
    from: BlockId,
    to: BlockId,
    file: File,
) -> Result<(), Objection> {
    let (reference, function) = (machine.reference, machine.function);
    let mut arrivals = SmallVec::<[_; 8]>::new();
    for (phi, allocated) in reference.phis[to.index()].iter().zip(&function[to].phis) {
        if function.file(phi.def[0]) != file {
            continue;
        }
        let inputs =
            phi.input_from(from).ok_or_else(|| Objection(phi.span, format!("a phi has no input from {from:?}")))?;
        for ((&result, &input), &place) in phi.def.iter().zip(inputs).zip(&allocated.places) {
            let Some(location) = place.and_then(|place| machine.location(place, file)) else { continue };
            // Without its input the phi has no place. That is a fault only if something comes to read it.
            if state.holds(location, reference.name(input)) {
                arrivals.push((location, reference.name(result)));
            }
        }
    }
    arrivals.iter().for_each(|&(location, name)| state.set(location, name));
    Ok(())
}
