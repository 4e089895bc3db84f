//! Which two instructions are likely to issue as one, on a GPU with dual issue.
//!
//! The scheduler asks this of many candidates, and the allocator asks before there are registers, so an instruction is
//! summed up once as a [`Half`]. Only speed rests on the answers: the pass `pairs` has the target judge each pair.

use crate::ir::{ExecMode, File, Function, Inst, Operand, OperandKind, Stage, Value};
use crate::target::{Class, Op, Reg, legal};

/// The two results must be one even and one odd.
pub const RESULT_BANKS: u32 = 2;
/// By the position of a source: the two halves must read it from different banks, of so many.
pub const SOURCE_BANKS: [u32; 3] = [4, 4, 2];
/// How many SGPRs and literals the two may read together.
const MOST_SCALARS: usize = 2;

/// A register is known by its number, and before allocation by that of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// An inline constant, or nothing.
    Free,
    Vector(u32),
    Scalar(u32),
    Mask(u32),
    Literal(i32),
}

type Sources = [Source; SOURCE_BANKS.len()];

/// An instruction that could be one half of a pair.
#[derive(Clone, Copy)]
pub struct Half {
    result: u32,
    sources: Sources,
    /// It can be X, the first half, which has fewer opcodes than Y.
    may_lead: bool,
    /// Its first two sources are VGPRs that can change places.
    commutes: bool,
    is_allocated: bool,
}

/// Two values that a pair needs in different banks, of so many.
pub struct Apart {
    pub values: [Value; 2],
    pub banks: u32,
}

impl Half {
    pub fn of(function: &Function, inst: &Inst) -> Option<Half> {
        let has_dual_form = |op: Op| op.dual_slots().y;
        if !has_dual_form(inst.op) || !inst.modifiers.is_empty() || inst.exec_mode != ExecMode::Active {
            return None;
        }
        let is_allocated = function.stage == Stage::Allocated;
        let number = |operand: &Operand| match operand.values.first() {
            Some(value) if !is_allocated => value.0,
            _ => operand.reg.map_or(0, |reg| reg.0.into()),
        };
        let mut sources = [Source::Free; SOURCE_BANKS.len()];
        for ((source, operand), slot) in sources.iter_mut().zip(inst.uses()).zip(inst.op.info().uses) {
            let file = operand.reg.map(File::of).or_else(|| operand.values.first().map(|&value| function.file(value)));
            *source = match operand.kind {
                _ if !operand.modifiers.is_empty() => return None,
                OperandKind::Imm(bits) if slot.class != Class::Immediate && legal::is_inline(bits, slot.ty) => continue,
                OperandKind::Imm(bits) => Source::Literal(bits as i32),
                _ if slot.class == Class::Mask && is_allocated && operand.reg != Some(Reg::VCC) => return None,
                _ if slot.class == Class::Mask => Source::Mask(number(operand)),
                _ if file == Some(File::Vector) => Source::Vector(number(operand)),
                _ => Source::Scalar(number(operand)),
            };
        }

        let result = number(&inst.defs()[0]);
        // A move of a register to itself is also the cure of a hazard, which the check of final code passes over.
        if inst.op == Op::v_mov_b32 && sources[0] == Source::Vector(result) {
            return None;
        }

        let is_vector = |source: Source| matches!(source, Source::Vector(_));
        let can_swap = is_vector(sources[0]) && inst.op.swapped().is_some_and(has_dual_form);
        let commutes = can_swap && is_vector(sources[1]);
        // There is only room for the number of a VGPR as the second source.
        if inst.op.info().uses.get(1).is_some_and(|slot| slot.class != Class::Immediate) && !is_vector(sources[1]) {
            if !can_swap {
                return None;
            }
            sources.swap(0, 1);
        }
        let may_lead = inst.op.dual_slots().x;
        Some(Half { result, sources, may_lead, commutes, is_allocated })
    }

    /// Whether it can issue together with the instruction that follows it.
    #[inline]
    pub fn pairs_with(&self, next: &Half) -> bool {
        self.arrange(next).is_some()
    }

    /// What registers must avoid for the two to be a pair, the most urgent first. `None` if they cannot be one.
    pub fn needs_apart(&self, next: &Half) -> Option<impl Iterator<Item = Apart> + use<>> {
        let [own, other] = self.arrange(next)?;
        let results = Apart { values: [Value(self.result), Value(next.result)], banks: RESULT_BANKS };
        let sources = own.into_iter().zip(other).zip(SOURCE_BANKS).filter_map(|(both, banks)| match both {
            (Source::Vector(a), Source::Vector(b)) => Some(Apart { values: [Value(a), Value(b)], banks }),
            _ => None,
        });
        Some(std::iter::once(results).chain(sources))
    }

    /// The sources of both, in an order in which no bank is read twice.
    fn arrange(&self, next: &Half) -> Option<[Sources; 2]> {
        // X may not overwrite a source of Y.
        let next_may_lead = next.may_lead && !self.sources.contains(&Source::Vector(next.result));
        let is_possible = (self.may_lead || next_may_lead)
            && !self.share_bank(self.result, next.result, RESULT_BANKS)
            && !next.sources.contains(&Source::Vector(self.result))
            && scalars_fit(self.sources.iter().chain(&next.sources));
        if !is_possible {
            return None;
        }
        let mut choices = self.orders().flat_map(|own| next.orders().map(move |other| [own, other]));
        choices.find(|[own, other]| {
            own.iter().zip(other).zip(SOURCE_BANKS).all(|(both, banks)| match both {
                (&Source::Vector(a), &Source::Vector(b)) => !self.share_bank(a, b, banks),
                _ => true,
            })
        })
    }

    fn orders(&self) -> impl Iterator<Item = Sources> + use<> {
        let [first, second, third] = self.sources;
        [self.sources, [second, first, third]].into_iter().take(1 + usize::from(self.commutes))
    }

    /// Before allocation, only a value is sure to share a bank with itself.
    fn share_bank(&self, a: u32, b: u32, banks: u32) -> bool {
        if self.is_allocated { a % banks == b % banks } else { a == b }
    }
}

/// A pair has one literal, and its one mask is vcc.
fn scalars_fit<'a>(sources: impl Iterator<Item = &'a Source>) -> bool {
    let (mut literal, mut mask, mut sgpr, mut count) = (None, None, None, 0);
    for &source in sources {
        match source {
            Source::Literal(bits) if literal.is_some_and(|other| other != bits) => return false,
            Source::Mask(number) if mask.is_some_and(|other| other != number) => return false,
            Source::Literal(bits) => count += usize::from(literal.replace(bits).is_none()),
            Source::Scalar(number) => count += usize::from(sgpr.replace(number) != Some(number)),
            Source::Mask(number) => count += usize::from(mask.replace(number).is_none()),
            Source::Free | Source::Vector(_) => {}
        }
    }
    count <= MOST_SCALARS
}
