//! What an instruction does to one lane's bit of the masks.
//!
//! The lane is any of the lower 32, so its bit of a mask is in the mask's first register. All lanes are alike here.

use smallvec::{SmallVec, smallvec};

use crate::target::{Arg, Bitwise, Class, Flags, Instruction, Logic, Op, Reg};

/// Where a mask can be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Scalar(Reg),
    /// A lane of a VGPR, to which it has been spilled.
    Lane(Reg, u8),
}

pub const EXEC: Place = Place::Scalar(Reg::EXEC);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Place(Place),
    Constant(bool),
    /// It depends on data, as the outcome of a comparison does.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub enum Formula {
    Logic(Logic, [Input; 2]),
    /// One of the two, as scc decides.
    Either([Input; 2]),
}

/// All assignments of one instruction read the bits from before it.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    pub place: Place,
    pub formula: Formula,
}

impl Formula {
    const UNKNOWN: Formula = Formula::copy(Input::Unknown);
    /// A lane that is not active gets 0 from a comparison or a carry.
    const IF_ACTIVE: Formula = Formula::Logic(Logic::AND, [Input::Place(EXEC), Input::Unknown]);

    const fn copy(input: Input) -> Self {
        Self::Logic(Logic::FIRST, [input, Input::Constant(false)])
    }

    /// The places that it reads.
    pub fn places(self) -> impl Iterator<Item = Place> {
        let (Self::Logic(_, inputs) | Self::Either(inputs)) = self;
        inputs.into_iter().filter_map(|input| if let Input::Place(place) = input { Some(place) } else { None })
    }

    /// Its value, if the bits that are known decide it.
    pub fn evaluate(self, known: impl Fn(Place) -> Option<bool>) -> Option<bool> {
        let (Self::Logic(_, inputs) | Self::Either(inputs)) = self;
        let [a, b] = inputs.map(|input| match input {
            Input::Place(place) => known(place),
            Input::Constant(bit) => Some(bit),
            Input::Unknown => None,
        });
        let Self::Logic(logic, _) = self else { return a.filter(|_| a == b) };
        let outcome = |guess_a: bool, guess_b: bool| logic.apply(a.unwrap_or(guess_a), b.unwrap_or(guess_b));
        let first = outcome(false, false);
        Some(first).filter(|_| [outcome(false, true), outcome(true, false), outcome(true, true)] == [first; 3])
    }
}

/// One for each scalar register or lane that the instruction writes.
pub fn assignments(inst: &Instruction) -> SmallVec<[Assignment; 4]> {
    let source = |index: usize| match inst.uses().get(index) {
        Some(Arg::Regs(regs)) if !regs.first.is_vector() => Input::Place(Place::Scalar(regs.first)),
        Some(Arg::Imm(bits @ (0 | -1))) => Input::Constant(*bits != 0),
        Some(Arg::Off) => Input::Constant(false),
        _ => Input::Unknown,
    };
    let lane = |vgpr: Arg| Some(Place::Lane(vgpr.regs()?.first, inst.uses()[1].imm()? as u8));
    if inst.op == Op::v_writelane_b32 {
        let formula = Formula::copy(source(0));
        return lane(inst.defs()[0]).map(|place| Assignment { place, formula }).into_iter().collect();
    }

    let mut assignments = smallvec![];
    for (slot, def) in inst.slots().zip(inst.defs()) {
        let Some(regs) = def.regs().filter(|regs| !regs.first.is_vector()) else { continue };
        let formula = match (inst.op.bitwise(), inst.op) {
            (Some(Bitwise::Plain(logic)), _) => Formula::Logic(logic, [source(0), source(1)]),
            (Some(Bitwise::SavesExec(_)), _) => Formula::copy(Input::Place(EXEC)),
            (_, Op::s_cselect_b32 | Op::s_cselect_b64) => Formula::Either([source(0), source(1)]),
            (_, Op::v_readlane_b32) => Formula::copy(lane(inst.uses()[0]).map_or(Input::Unknown, Input::Place)),
            _ if slot.class == Class::Mask => Formula::IF_ACTIVE,
            _ => Formula::UNKNOWN,
        };
        for reg in regs.iter() {
            let formula = if reg == regs.first { formula } else { Formula::UNKNOWN };
            assignments.push(Assignment { place: Place::Scalar(reg), formula });
        }
    }
    if inst.op.has(Flags::WRITES_EXEC) {
        let formula = match inst.op.bitwise() {
            Some(Bitwise::SavesExec(logic)) => Formula::Logic(logic, [source(0), Input::Place(EXEC)]),
            _ => Formula::IF_ACTIVE,
        };
        assignments.push(Assignment { place: EXEC, formula });
    }
    assignments
}
