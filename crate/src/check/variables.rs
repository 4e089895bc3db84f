//! Follows source variables through registers and slots, by the names that the checker has proved.

use smallvec::SmallVec;

use super::Objection;
use super::machine::Machine;
use super::state::{Name, State};
use crate::analysis::Cfg;
use crate::ir::{BlockId, File, Function, Inst, Operand, OperandKind, Place, Value};
use crate::limits;
use crate::target::{Op, RegSet};

/// A marker, and where each of its values was last said to be.
#[derive(Clone)]
struct Tracked<'a> {
    marker: &'a Inst,
    units: SmallVec<[Unit; 2]>,
}

#[derive(Clone, Copy)]
struct Unit {
    name: Name,
    file: File,
    location: Option<usize>,
}

/// A marker to stand before the instruction with this index, among those of its block that are not markers.
pub struct Located(BlockId, usize, Inst);

/// Says where each marker's values are, and again whenever one of them is only to be found elsewhere.
pub fn locate(machine: &mut Machine, mut tops: [Vec<Option<State>>; 2]) -> Result<Vec<Located>, Objection> {
    let function = machine.function;
    let cfg = Cfg::logical(function);
    let mut located = Vec::new();
    let mut at_bottom: Vec<Vec<Tracked>> = vec![Vec::new(); cfg.block_count()];
    for &block in cfg.order() {
        let mut states = [0, 1].map(|file| tops[file][block.index()].take().unwrap_or_default());
        let mut tracked = inherited(&cfg, block, &at_bottom);
        let (insts, mut position) = (&function[block].insts, 0);
        let mut markers_left = insts.iter().filter(|inst| inst.op == Op::debug_value).count();
        // The registers that hold a variable, unless that is yet to be worked out.
        let mut holders: Option<RegSet> = None;
        for inst in std::iter::once(None).chain(insts.iter().map(Some)) {
            if tracked.is_empty() && markers_left == 0 {
                break;
            }
            match inst {
                Some(marker) if marker.op == Op::debug_value => {
                    let earlier = tracked.iter().position(|other| other.marker.operands[0] == marker.operands[0]);
                    let earlier = earlier.map(|position| tracked.remove(position));
                    let values = marker.operands.iter().flat_map(|operand| &operand.values);
                    let unit = |&value: &Value| Unit {
                        name: machine.reference.name(value),
                        file: function.file(value),
                        location: None,
                    };
                    let mut fresh = Tracked { marker, units: values.map(unit).collect() };
                    fresh.refresh(machine, &states);
                    let described = fresh.describe(machine);
                    if earlier.is_none_or(|earlier| earlier.describe(machine).operands != described.operands) {
                        located.push(Located(block, position, described));
                    }
                    if tracked.len() == limits::FOLLOWED_VARIABLES {
                        let mut oldest = tracked.remove(0);
                        oldest.units.iter_mut().for_each(|unit| unit.location = None);
                        located.push(Located(block, position, oldest.describe(machine)));
                    }
                    tracked.push(fresh);
                    (markers_left, holders) = (markers_left - 1, None);
                    continue;
                }
                Some(inst) => {
                    machine.replay(&mut states, inst)?;
                    position += 1;
                    // An instruction of the input carries no value elsewhere, so it matters only where it overwrites one.
                    if inst.op != Op::call && machine.reference.original(inst.id).is_some() {
                        let holders = holders.get_or_insert_with(|| registers_of(&tracked, machine));
                        let mut written = inst.defs().iter().filter_map(Operand::regs);
                        if !written.any(|regs| regs.iter().any(|reg| holders.contains(reg))) {
                            continue;
                        }
                    }
                }
                None => {}
            }
            if inst.is_none_or(|inst| inst.op != Op::ret) {
                holders = None;
                tracked.retain_mut(|variable| {
                    if variable.refresh(machine, &states) {
                        located.push(Located(block, position, variable.describe(machine)));
                    }
                    variable.units.iter().any(|unit| unit.location.is_some())
                });
            }
        }
        at_bottom[block.index()] = tracked;
    }
    Ok(located)
}

fn registers_of(tracked: &[Tracked], machine: &Machine) -> RegSet {
    let register = |unit: &Unit| match machine.place(unit.location?, unit.file)? {
        Place::Reg(reg) | Place::Lane(reg, _) => Some(reg),
        _ => None,
    };
    tracked.iter().flat_map(|variable| &variable.units).filter_map(register).collect()
}

/// The variables on which all the predecessors agree. At a loop's header, one is yet to be visited, so there are none.
fn inherited<'a>(cfg: &Cfg, block: BlockId, at_bottom: &[Vec<Tracked<'a>>]) -> Vec<Tracked<'a>> {
    let Some((first, others)) = cfg.preds(block).split_first() else { return Vec::new() };
    let mut tracked = at_bottom[first.index()].clone();
    let agrees = |pred: &BlockId, variable: &Tracked| {
        at_bottom[pred.index()].iter().any(|other| other.marker.id == variable.marker.id)
    };
    tracked.retain(|variable| others.iter().all(|pred| agrees(pred, variable)));
    tracked
}

impl Tracked<'_> {
    /// Says whether any unit has moved or is lost.
    #[inline]
    fn refresh(&mut self, machine: &Machine, states: &[State; 2]) -> bool {
        let mut moved = false;
        for Unit { name, file, location } in &mut self.units {
            let state = &states[*file as usize];
            if matches!(name, Name::Value(_)) && location.is_none_or(|location| state.get(location) != *name) {
                // A marker that names a slot asks for the spilled copy.
                let in_memory = self.marker.operands.iter().any(|operand| matches!(operand.kind, OperandKind::Slot(_)));
                let mut places = state.find(*name).filter(|&location| machine.place(location, *file).is_some());
                let found = if in_memory { places.next_back() } else { places.next() };
                moved |= std::mem::replace(location, found) != found;
            }
        }
        moved
    }

    fn describe(&self, machine: &Machine) -> Inst {
        let is_kept = |operand: &&Operand| matches!(operand.kind, OperandKind::Variable(_) | OperandKind::Imm(_));
        let mut operands = Vec::with_capacity(1 + self.units.len());
        operands.extend(self.marker.operands.iter().filter(is_kept).cloned());
        operands.extend(self.units.iter().map(|unit| {
            match (unit.name, unit.location.and_then(|location| machine.place(location, unit.file))) {
                (Name::Constant(bits), _) => Operand::imm(bits.into()),
                (_, place) => Operand::new(place.map_or(OperandKind::Off, OperandKind::Place)),
            }
        }));
        Inst { operands, ..*self.marker }
    }
}

/// Replaces the function's markers by the located ones.
pub fn install(function: &mut Function, located: Vec<Located>) {
    function.blocks.iter_mut().for_each(|block| block.insts.retain(|inst| inst.op != Op::debug_value));
    let mut located = located.into_iter().peekable();
    while let Some(&Located(block, ..)) = located.peek() {
        let mut insts = std::mem::take(&mut function[block].insts).into_iter();
        let (mut out, mut position) = (Vec::with_capacity(insts.len() + 8), 0);
        while let Some(Located(_, before, marker)) = located.next_if(|next| next.0 == block) {
            out.extend(insts.by_ref().take(before - position));
            out.push(Inst { id: function.new_inst_id(), ..marker });
            position = before;
        }
        out.extend(insts);
        function[block].insts = out;
    }
}
