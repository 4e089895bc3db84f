//! Follows source variables through registers and slots, by the names that the checker has proved.
//!
//! A `debug_value` marker says that a variable has some values from there on. This replays each block from its solved
//! state, and looks those values up among the names. It writes a marker with their places there, and another whenever
//! one of them is overwritten and is then somewhere else, or nowhere. So no allocator has to keep markers true, and
//! they also hold after renaming and scheduling.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Objection;
use super::locations::{Location, Locations};
use super::machine::Machine;
use super::solve::BlockStates;
use super::state::{Name, PerFile, State};
use crate::analysis::Cfg;
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, File, Function, Inst, Operand, OperandKind, Place};
use crate::limits;
use crate::target::{Op, RegSet};

/// A marker that has places for its values.
pub struct PlacedMarker {
    block: BlockId,
    /// It stands before the instruction with this index, among those of the block that are not markers.
    before: usize,
    marker: Inst,
}

/// A variable that is being followed.
#[derive(Clone)]
struct Variable<'a> {
    /// Its latest marker in the allocated code.
    marker: &'a Inst,
    units: SmallVec<[VariableUnit; 2]>,
}

#[derive(Clone, Copy)]
struct VariableUnit {
    name: Name,
    file: File,
    /// Where it was last said to be. A constant is said to be its bits, and has no location.
    location: Option<Location>,
}

/// Returns the new markers, block by block.
pub fn locate(machine: &mut Machine, mut tops: PerFile<BlockStates>) -> Result<Vec<PlacedMarker>, Objection> {
    let cfg = Cfg::logical(machine.function);
    let mut placed = Vec::new();
    let mut at_bottom: SecondaryMap<BlockId, Vec<Variable>> = side_table(cfg.block_count(), Vec::new());
    for &block in cfg.order() {
        let mut walk = BlockWalk {
            machine,
            placed: &mut placed,
            block,
            position: 0,
            states: PerFile {
                scalar: tops.scalar[block].take().unwrap_or_default(),
                vector: tops.vector[block].take().unwrap_or_default(),
            },
            variables: inherited_variables(&cfg, block, &at_bottom),
            watched_regs: None,
        };
        walk.run()?;
        at_bottom[block] = walk.variables;
    }
    Ok(placed)
}

/// The variables that have the same marker at the end of every predecessor. A loop's header inherits none, since one
/// of its predecessors is yet to be visited.
fn inherited_variables<'a>(
    cfg: &Cfg,
    block: BlockId,
    at_bottom: &SecondaryMap<BlockId, Vec<Variable<'a>>>,
) -> Vec<Variable<'a>> {
    let Some((&first, others)) = cfg.preds(block).split_first() else { return Vec::new() };
    let mut variables = at_bottom[first].clone();
    for &pred in others {
        variables.retain(|variable| at_bottom[pred].iter().any(|other| other.marker.id == variable.marker.id));
    }
    variables
}

struct BlockWalk<'w, 'a> {
    machine: &'w mut Machine<'a>,
    placed: &'w mut Vec<PlacedMarker>,
    block: BlockId,
    /// How many instructions have been passed, not counting markers.
    position: usize,
    states: PerFile<State>,
    /// The oldest first.
    variables: Vec<Variable<'a>>,
    /// The registers that hold the variables, if that has been worked out since they last changed.
    watched_regs: Option<RegSet>,
}

impl<'a> BlockWalk<'_, 'a> {
    fn run(&mut self) -> Result<(), Objection> {
        let insts = &self.machine.function[self.block].insts;
        let mut markers_left = insts.iter().filter(|inst| inst.op == Op::debug_value).count();
        // The edges into the block may have moved what it inherits.
        self.update_variables();
        for inst in insts {
            if self.variables.is_empty() && markers_left == 0 {
                break;
            }
            if inst.op == Op::debug_value {
                self.start_variable(inst);
                markers_left -= 1;
                continue;
            }
            self.machine.replay(&mut self.states, inst)?;
            self.position += 1;
            // Nothing may follow a `ret`.
            if inst.op != Op::ret && self.may_disturb_variables(inst) {
                self.update_variables();
            }
        }
        Ok(())
    }

    fn start_variable(&mut self, marker: &'a Inst) {
        let Machine { reference, function, locations, .. } = &*self.machine;
        let values = marker.operands.iter().flat_map(|operand| &operand.values);
        let units = values.map(|&value| VariableUnit {
            name: reference.name(value),
            file: function.file(value),
            location: None,
        });
        let mut variable = Variable { marker, units: units.collect() };
        variable.find_units(locations, &self.states);
        let described = variable.describe(locations);

        // The new marker is left out if it would only repeat the last one for this variable.
        let earlier = self.variables.iter().position(|other| other.marker.operands[0] == marker.operands[0]);
        let earlier = earlier.map(|index| self.variables.remove(index));
        if earlier.is_none_or(|earlier| earlier.describe(locations).operands != described.operands) {
            self.placed.push(PlacedMarker { block: self.block, before: self.position, marker: described });
        }

        if self.variables.len() == limits::FOLLOWED_VARIABLES {
            // The oldest is said to be lost, or its last place would be believed after that is overwritten.
            let mut oldest = self.variables.remove(0);
            for unit in &mut oldest.units {
                unit.location = None;
            }
            self.placed.push(PlacedMarker {
                block: self.block,
                before: self.position,
                marker: oldest.describe(locations),
            });
        }
        self.variables.push(variable);
        self.watched_regs = None;
    }

    /// An instruction of the input carries no value elsewhere, so it matters only if it overwrites a variable. This
    /// spares most instructions a look at every variable.
    fn may_disturb_variables(&mut self, inst: &Inst) -> bool {
        if inst.op == Op::call || self.machine.reference.original(inst.id).is_none() {
            return true;
        }
        let watched = self.watched_regs.get_or_insert_with(|| registers_of(&self.variables, &self.machine.locations));
        inst.defs().iter().filter_map(Operand::regs).any(|regs| regs.iter().any(|reg| watched.contains(reg)))
    }

    /// Adds a marker for each variable that has moved or is lost, and stops following those that are in no place.
    fn update_variables(&mut self) {
        let locations = &self.machine.locations;
        for variable in &mut self.variables {
            if variable.find_units(locations, &self.states) {
                self.placed.push(PlacedMarker {
                    block: self.block,
                    before: self.position,
                    marker: variable.describe(locations),
                });
            }
        }
        self.variables.retain(|variable| variable.units.iter().any(|unit| unit.location.is_some()));
        self.watched_regs = None;
    }
}

fn registers_of(variables: &[Variable], locations: &Locations) -> RegSet {
    let mut regs = RegSet::default();
    for unit in variables.iter().flat_map(|variable| &variable.units) {
        if let Some(Place::Reg(reg) | Place::Lane(reg, _)) = unit.place(locations) {
            regs.insert(reg);
        }
    }
    regs
}

impl VariableUnit {
    fn place(&self, locations: &Locations) -> Option<Place> {
        locations.place_at(self.location?, self.file)
    }
}

impl Variable<'_> {
    /// Looks for each unit that is not where it was last said to be. Says whether any has moved or is lost.
    #[inline]
    fn find_units(&mut self, locations: &Locations, states: &PerFile<State>) -> bool {
        let mut has_changed = false;
        for unit in &mut self.units {
            let state = &states[unit.file];
            let Name::Value(value) = unit.name else { continue };
            if unit.location.is_some_and(|location| state.get(location) == unit.name) {
                continue;
            }
            // Registers have the lowest locations. A marker that names a slot asks for the spilled copy instead.
            let prefers_memory =
                self.marker.operands.iter().any(|operand| matches!(operand.kind, OperandKind::Slot(_)));
            let mut copies =
                state.locations_of(value).filter(|&location| locations.place_at(location, unit.file).is_some());
            let found = if prefers_memory { copies.next_back() } else { copies.next() };
            has_changed |= found != unit.location;
            unit.location = found;
        }
        has_changed
    }

    /// Its marker, with a place in the stead of each value. `off` stands for a unit that is lost.
    fn describe(&self, locations: &Locations) -> Inst {
        let mut operands = Vec::with_capacity(1 + self.units.len());
        for operand in &self.marker.operands {
            if matches!(operand.kind, OperandKind::Variable(_) | OperandKind::Imm(_)) {
                operands.push(operand.clone());
            }
        }
        for unit in &self.units {
            operands.push(match (unit.name, unit.place(locations)) {
                (Name::Constant(bits), _) => Operand::imm(bits.into()),
                (_, Some(place)) => Operand::new(OperandKind::Place(place)),
                (_, None) => Operand::off(),
            });
        }
        Inst { operands, ..*self.marker }
    }
}

/// Replaces the function's markers by those of [`locate`].
pub fn install(function: &mut Function, placed: Vec<PlacedMarker>) {
    for block in &mut function.blocks {
        block.insts.retain(|inst| inst.op != Op::debug_value);
    }
    let mut placed = placed.into_iter().peekable();
    while let Some(block) = placed.peek().map(|next| next.block) {
        let mut insts = std::mem::take(&mut function[block].insts).into_iter();
        let mut out = Vec::with_capacity(insts.len());
        let mut copied = 0;
        while let Some(PlacedMarker { before, marker, .. }) = placed.next_if(|next| next.block == block) {
            out.extend(insts.by_ref().take(before - copied));
            copied = before;
            out.push(Inst { id: function.new_inst_id(), ..marker });
        }
        out.extend(insts);
        function[block].insts = out;
    }
}
