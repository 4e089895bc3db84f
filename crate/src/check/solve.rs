//! Finds the names at the top of each block, for one file, and checks every instruction on the way.
//!
//! It is the usual forward iteration. A block starts with the names of the first path that reaches it, and each
//! further path can only take names away. So it ends, and a name that an instruction misses at any stage would also be
//! missing at the fixed point: an objection is final, and no second pass is needed to check.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Objection;
use super::locations::Location;
use super::machine::Machine;
use super::state::{Name, State};
use crate::analysis::Cfg;
use crate::analysis::registers::read_by_exit;
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, Exit, File};
use crate::target::Reg;

/// The state at the top of each block that the file's CFG reaches.
pub type BlockStates = SecondaryMap<BlockId, Option<State>>;

pub fn solve(machine: &mut Machine, file: File) -> Result<BlockStates, Objection> {
    let cfg = Cfg::of(machine.function, file);
    let mut tops: BlockStates = side_table(cfg.block_count(), None);
    let mut is_pending = side_table(cfg.block_count(), false);
    tops[cfg.entry()] = Some(machine.state_on_entry(file));
    is_pending[cfg.entry()] = true;

    let (mut bottom, mut scratch) = (State::default(), State::default());
    let mut needs_another_round = true;
    while needs_another_round {
        needs_another_round = false;
        for &block in cfg.order() {
            if !is_pending[block] {
                continue;
            }
            is_pending[block] = false;
            bottom.copy_from(tops[block].as_ref().expect("a pending block has a state"));
            run_block(machine, &mut bottom, block, file)?;

            let successors = cfg.succs(block);
            for (index, &successor) in successors.iter().enumerate() {
                // An edge changes the state, so all but the last work on a copy.
                let mut state = &mut bottom;
                if index + 1 < successors.len() {
                    scratch.copy_from(state);
                    state = &mut scratch;
                }
                take_edge(machine, state, block, successor, file)?;
                if merge(&mut tops[successor], state) {
                    is_pending[successor] = true;
                    needs_another_round |= cfg.rank(successor) <= cfg.rank(block);
                }
            }
        }
    }
    Ok(tops)
}

/// Says whether the state at the top has changed.
fn merge(top: &mut Option<State>, arriving: &State) -> bool {
    match top {
        Some(top) => top.meet(arriving),
        None => {
            *top = Some(arriving.clone());
            true
        }
    }
}

fn run_block(machine: &mut Machine, state: &mut State, id: BlockId, file: File) -> Result<(), Objection> {
    let block = &machine.function[id];
    for inst in &block.insts {
        machine.step(state, inst, file)?;
    }

    if block.exit == Exit::Return && !machine.has_restored_callers_registers(state, file) {
        return Err(Objection::new(block.span, "a register that the caller counts on is not restored"));
    }
    if file == File::Scalar {
        if !machine.is_exec_intact(state) {
            return Err(Objection::new(block.span, "exec is not restored by the end of a block"));
        }
        if let Some(tested) = read_by_exit(machine.function.target, &block.exit)
            && tested.first != Reg::EXEC
            && !state.holds(machine.locations.of_reg(tested.first), machine.reference.branch_flag(id))
        {
            return Err(Objection::new(block.span, "a branch's condition was overwritten"));
        }
    }
    Ok(())
}

/// Renames each phi's place, if it holds the phi's input. Otherwise the phi is nowhere, which is a fault only if
/// something comes to read it.
fn take_edge(
    machine: &mut Machine,
    state: &mut State,
    from: BlockId,
    to: BlockId,
    file: File,
) -> Result<(), Objection> {
    let (reference, function) = (machine.reference, machine.function);
    // Phis act all at once, so every input is looked for before any place is renamed.
    let mut renamings = SmallVec::<[(Location, Name); 8]>::new();
    // The phis that allocation added come last. They only join copies of one value, whose name stays the same.
    for (phi, allocated) in reference.phis[to].iter().zip(&function[to].phis) {
        if function.file(phi.def[0]) != file {
            continue;
        }
        let Some(inputs) = phi.input_from(from) else {
            return Err(Objection::new(phi.span, format!("a phi has no input from {from:?}")));
        };
        for ((&result, &input), &place) in phi.def.iter().zip(inputs).zip(&allocated.places) {
            if let Some(place) = place
                && let Some(location) = machine.locations.of_place(place, file)
                && state.holds(location, reference.name(input))
            {
                renamings.push((location, reference.name(result)));
            }
        }
    }
    for &(location, name) in &renamings {
        state.set(location, name);
    }
    Ok(())
}
