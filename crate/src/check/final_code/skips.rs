//! Which regions can run without lanes, in place of being skipped.
//!
//! A *guard* ends in a test of exec: with lanes it enters a region, and without it takes the skip to the block where the
//! two meet. Both ways are evaluated with exec zero, on the SSA form from before allocation. The region may have no
//! effect, and both ways must leave the same in exec and in each phi. The allocation's own check covers either way, so
//! what is proved here holds for the allocated function too.

use std::cell::OnceCell;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bits::{Bits, Unknowns, constant};
use crate::ir::{BlockId, Condition, Exit, Function, Inst, Operand, OperandKind, Phi, Value};
use crate::target::{Bitwise, Class, Flags, Format, Logic, Op, Reg};

/// No longer region is worth running without lanes, so none is looked into.
const MAX_REGION_BLOCKS: usize = 128;

/// The guards whose skip can go.
pub struct Skips(EntitySet<BlockId>);

impl Skips {
    /// `function` is lowered, and not yet allocated.
    pub fn prove(function: &Function) -> Self {
        let mut guards = EntitySet::new();
        let constants = OnceCell::new();
        for &guard in &function.layout {
            if is_needless(function, guard, &constants).is_some() {
                guards.insert(guard);
            }
        }
        Self(guards)
    }

    pub(super) fn may_drop(&self, guard: BlockId) -> bool {
        self.0.contains(guard)
    }
}

fn is_needless(function: &Function, guard: BlockId, constants: &OnceCell<Constants>) -> Option<()> {
    let Exit::Branch { condition: Condition::Exec, taken: region, otherwise: skip } = function[guard].exit else {
        return None;
    };
    let Exit::Jump(merge) = function[skip].exit else { return None };
    let constants = constants.get_or_init(|| mask_constants(function));
    let mut outside = Outside { constants, unknowns: Unknowns::default() };
    let through = Path::run(function, guard, region, merge, &mut outside)?;
    let round = Path::run(function, guard, skip, merge, &mut outside)?;

    let exec = function.target.exec().iter().map(Unit::Register);
    let mut pairs: SmallVec<[_; 8]> = exec.map(|unit| (unit, unit)).collect();
    for phi in &function[merge].phis {
        let (ours, theirs) = (phi.input_from(through.last)?, phi.input_from(round.last)?);
        for (unit, (&ours, &theirs)) in ours.iter().zip(theirs).enumerate() {
            if !theirs.is_undef() && !carries_one_value(function, phi, unit, ours) {
                pairs.push((Unit::Value(ours), Unit::Value(theirs)));
            }
        }
    }
    for (ours, theirs) in pairs {
        if through.get(ours, &mut outside)? != round.get(theirs, &mut outside)? {
            return None;
        }
    }
    Some(())
}

/// Whether the phi only repairs SSA for a scalar that the wave may skip. Every lane passes the scalar's definition
/// before it comes to a use, so computing it without lanes changes nothing that a lane sees.
fn carries_one_value(function: &Function, phi: &Phi, unit: usize, from_region: Value) -> bool {
    let origin = function.origin(phi.def[unit]);
    let is_same = |value: Value| value.is_undef() || function.origin(value) == origin;
    // A mask that gathers the bits of several lanes' paths has that origin too, but is not the value itself.
    let is_gathered = function.is_mask(phi.def[unit]) && from_region != origin;
    !is_gathered && phi.inputs.iter().all(|(_, input)| is_same(input[unit]))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Value(Value),
    Register(Reg),
}

/// The values that are all zeros or all ones, wherever they are defined.
type Constants = FxHashMap<Value, Bits>;

fn mask_constants(function: &Function) -> Constants {
    let mut constants = Constants::default();
    for inst in function.insts().filter(|inst| inst.op == function.target.mask_ops().mov) {
        if let Some(bits) = inst.constant().and_then(constant) {
            constants.extend(inst.defined().map(|value| (value, bits.clone())));
        }
    }
    constants
}

/// What both ways find when they start.
struct Outside<'a> {
    constants: &'a Constants,
    unknowns: Unknowns<Unit>,
}

impl Outside<'_> {
    fn get(&mut self, unit: Unit) -> Option<Bits> {
        match unit {
            Unit::Value(value) if let Some(bits) = self.constants.get(&value) => Some(bits.clone()),
            _ => self.unknowns.get(unit),
        }
    }
}

/// One way from the guard to the merge, run with exec zero.
struct Path {
    /// The scalars that it defines and of which something is known, the latest last.
    known: SmallVec<[(Unit, Option<Bits>); 16]>,
    last: BlockId,
}

impl Path {
    fn run(function: &Function, guard: BlockId, first: BlockId, merge: BlockId, outside: &mut Outside) -> Option<Path> {
        // If the guard has copied a mask to exec, that mask is empty too.
        let last_write = function[guard].insts.iter().rfind(|inst| inst.writes_exec());
        let copied =
            last_write.filter(|inst| inst.op == function.target.mask_ops().mov).into_iter().flat_map(Inst::used);
        let empty = function.target.exec().iter().map(Unit::Register).chain(copied.map(Unit::Value));
        let mut path = Path { known: empty.map(|unit| (unit, Some(Bits::zeros()))).collect(), last: guard };
        let mut block = first;
        for _ in 0..MAX_REGION_BLOCKS {
            if block == merge {
                return Some(path);
            }
            let mut results = SmallVec::<[_; 8]>::new();
            for phi in function[block].phis.iter().filter(|phi| function.is_mask(phi.def[0])) {
                for (&result, &input) in phi.def.iter().zip(phi.input_from(path.last)?) {
                    results.push((Unit::Value(result), path.get(Unit::Value(input), outside)));
                }
            }
            path.known.extend(results);
            for inst in &function[block].insts {
                path.step(function, inst, outside)?;
            }
            path.last = block;
            block = match function[block].exit {
                Exit::Jump(next) => next,
                Exit::Branch { condition: Condition::Exec, otherwise, .. } if !path.may_have_lanes(function) => {
                    otherwise
                }
                _ => return None,
            };
        }
        None
    }

    /// `None` if it cannot be said, as of `undef`.
    fn get(&self, unit: Unit, outside: &mut Outside) -> Option<Bits> {
        match self.known.iter().rfind(|known| known.0 == unit) {
            Some((_, bits)) => bits.clone(),
            None if unit == Unit::Value(Value::UNDEF) => None,
            None => outside.get(unit),
        }
    }

    fn may_have_lanes(&self, function: &Function) -> bool {
        let latest =
            |reg| self.known.iter().rfind(|known| known.0 == Unit::Register(reg)).and_then(|known| known.1.as_ref());
        function.target.exec().iter().any(|reg| latest(reg) != Some(&Bits::zeros()))
    }

    /// `None` if the instruction may have an effect.
    fn step(&mut self, function: &Function, inst: &Inst, outside: &mut Outside) -> Option<()> {
        let (op, format) = (inst.op, inst.op.format());
        // Loads would be harmless, but no region with one is short.
        let has_effect = (op.has(Flags::SIDE_EFFECT) && format != Format::Pseudo) || op.has(Flags::LOADS);
        let ignores_exec = matches!(format, Format::Mfma | Format::Smem) || op == Op::v_writelane_b32;
        if has_effect || ignores_exec || (inst.is_vector() && self.may_have_lanes(function)) {
            return None;
        }
        let exec = Operand::from(function.target.exec());
        let mut results = SmallVec::<[_; 4]>::new();
        for (position, def) in inst.defs().iter().enumerate() {
            let is_lane_mask = op.info().defs.get(position).is_some_and(|slot| slot.class == Class::Mask);
            for index in 0..def.size() {
                let mut source = |operand: Option<&Operand>| self.operand(operand?, index, outside);
                let bits = match op.bitwise() {
                    Some(Bitwise::Plain(logic)) => {
                        let (a, b) = (source(inst.uses().first()), source(inst.uses().last()));
                        logic_of_known(logic, a, b)
                    }
                    Some(Bitwise::SavesExec(_)) => source(Some(&exec)),
                    None if op == Op::copy && inst.def_count == 1 => source(inst.uses().first()),
                    None if matches!(op, Op::s_cselect_b32 | Op::s_cselect_b64) => {
                        source(inst.uses().first()).filter(|a| Some(a) == source(inst.uses().last()).as_ref())
                    }
                    None if is_lane_mask => Some(Bits::zeros()),
                    None => None,
                };
                // An SSA value of which nothing is known is its own unknown.
                match unit_of(def, index) {
                    Some(Unit::Value(_)) if bits.is_none() => {}
                    Some(unit) => results.push((unit, bits)),
                    None => return None,
                }
            }
        }
        if op.has(Flags::WRITES_EXEC) && !inst.is_vector() {
            let Some(Bitwise::SavesExec(logic)) = op.bitwise() else { return None };
            for index in 0..exec.size() {
                let (a, b) = (self.operand(&inst.uses()[0], index, outside), self.operand(&exec, index, outside));
                results.push((unit_of(&exec, index)?, logic_of_known(logic, a, b)));
            }
        }
        self.known.extend(results);
        Some(())
    }

    fn operand(&self, operand: &Operand, index: usize, outside: &mut Outside) -> Option<Bits> {
        match operand.kind {
            OperandKind::Imm(bits) => constant(bits),
            _ => self.get(unit_of(operand, index)?, outside),
        }
    }
}

/// Nothing need be known of a source that the other one makes irrelevant, as zero does in an `and`.
fn logic_of_known(logic: Logic, a: Option<Bits>, b: Option<Bits>) -> Option<Bits> {
    let either = [Bits::zeros(), Bits::ones()];
    let with = |guess: &Bits| Bits::apply(logic, a.as_ref().unwrap_or(guess), b.as_ref().unwrap_or(guess));
    match (&a, &b) {
        (Some(a), Some(b)) => Bits::apply(logic, a, b),
        (None, None) => None,
        _ => with(&either[0]).filter(|result| Some(result) == with(&either[1]).as_ref()),
    }
}

fn unit_of(operand: &Operand, index: usize) -> Option<Unit> {
    match operand.kind {
        OperandKind::Values => operand.values.get(index).map(|&value| Unit::Value(value)),
        OperandKind::Physical { .. } => operand.reg.map(|reg| Unit::Register(reg.offset(index))),
        _ => None,
    }
}
