//! SSA form, and the uniformity of scalars.

use cranelift_entity::SecondaryMap;

use super::{Verdict, Verifier, fail};
use crate::analysis::cycles::Cycles;
use crate::analysis::divergence::Divergence;
use crate::analysis::dominators::Dominators;
use crate::analysis::frontiers::is_divergent;
use crate::analysis::tables::side_table;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{BlockId, Condition, Exit, File, Value};
use crate::target::Op;

/// These are ordered as a block runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Phis,
    Inst(usize),
    End,
}

#[derive(Clone, Copy)]
struct Point {
    block: BlockId,
    step: Step,
}

type Definitions = SecondaryMap<Value, Option<Point>>;

#[derive(Clone, Copy)]
struct Use {
    value: Value,
    /// Where the value must be defined. For a phi's input, that is the end of the predecessor.
    needed_at: Point,
    /// The block of the instruction, phi or branch that reads it.
    user: BlockId,
    span: Span,
}

impl Verifier<'_> {
    pub(super) fn check_values(&self) -> Verdict {
        let definitions = self.find_definitions()?;
        self.check_dominance(&definitions)?;
        self.check_uniformity(&definitions)
    }

    /// The name of all the values that were defined together with this one.
    fn whole_name(&self, value: Value) -> String {
        self.name(&self.function.group(value).values())
    }

    fn find_definitions(&self) -> Result<Definitions, Diagnostic> {
        let mut definitions = side_table(self.function.value_count(), None);
        let mut define = |values: &[Value], point: Point, span: Span| {
            for &value in values {
                if definitions[value].replace(point).is_some() {
                    let message = format!("`{}` is defined twice", self.whole_name(value));
                    return fail(span, message, "give each result a new name, and merge values with a phi");
                }
            }
            Ok(())
        };
        for block in self.blocks() {
            for phi in &self.function[block].phis {
                define(&phi.def, Point { block, step: Step::Phis }, phi.span)?;
            }
            for (index, inst) in self.function[block].insts.iter().enumerate() {
                for result in inst.defs() {
                    define(&result.values, Point { block, step: Step::Inst(index) }, inst.span)?;
                }
            }
        }
        Ok(definitions)
    }

    /// Checks each use in turn, until one fails. A debug marker's are not among them.
    fn check_each_use(&self, check: impl Fn(Use) -> Verdict) -> Verdict {
        for user in self.blocks() {
            let check_all = |values: &[Value], block: BlockId, step: Step, span: Span| -> Verdict {
                for &value in values.iter().filter(|value| !value.is_undef()) {
                    check(Use { value, needed_at: Point { block, step }, user, span })?;
                }
                Ok(())
            };
            let block = &self.function[user];
            for phi in &block.phis {
                for (pred, inputs) in phi.inputs.iter().filter(|(pred, _)| self.linear.contains(*pred)) {
                    check_all(inputs, *pred, Step::End, phi.span)?;
                }
            }
            for (index, inst) in block.insts.iter().enumerate() {
                for source in inst.real_uses() {
                    check_all(&source.values, user, Step::Inst(index), inst.span)?;
                }
            }
            if let Exit::Branch { condition: Condition::Mask(mask), .. } = &block.exit {
                check_all(mask, user, Step::End, block.span)?;
            }
        }
        Ok(())
    }

    /// A definition must dominate its uses in the CFG that its file follows.
    fn check_dominance(&self, definitions: &Definitions) -> Verdict {
        let linear = Dominators::new(self.linear);
        let logical = self.is_lowered.then(|| Dominators::new(self.logical));
        self.check_each_use(|Use { value, needed_at, span, .. }| {
            let dominators = match self.function.file(value) {
                File::Scalar => &linear,
                File::Vector => logical.as_ref().unwrap_or(&linear),
            };
            let (problem, remedy) = match definitions[value] {
                None => ("is not defined in any block that runs", "define it before this use"),
                Some(definition) if definition.block == needed_at.block && definition.step >= needed_at.step => {
                    ("is used before it is defined", "move the definition up, or carry it round the loop in a phi")
                }
                Some(definition) if !dominators.dominates(definition.block, needed_at.block) => {
                    ("is not defined on every path to here", "merge it with a phi where the paths meet")
                }
                Some(_) => return Ok(()),
            };
            fail(span, format!("`{}` {problem}", self.whole_name(value)), remedy)
        })
    }

    /// An SGPR holds one value for all lanes, so the lanes that read it must agree on where it came from. They do not
    /// if they came to its phi by different edges, or left its loop in different iterations.
    fn check_uniformity(&self, definitions: &Definitions) -> Verdict {
        let function = self.function;
        if !self.blocks().any(|block| is_divergent(&function[block].exit)) {
            return Ok(());
        }
        let cycles = Cycles::new(self.linear);
        let mut divergence = Divergence::new(self.linear, &cycles);
        for &block in cycles.order().iter().rev() {
            if is_divergent(&function[block].exit) {
                divergence.diverge_at(block);
            }
        }

        for block in self.blocks().filter(|&block| divergence.is_join(block)) {
            if let Some(phi) = function[block].phis.iter().find(|phi| self.is_uniform(phi.def[0])) {
                let name = self.name(&phi.def);
                let message = format!("`{name}` is a scalar, but lanes come to this phi by different edges");
                let remedy = format!("make it a vector, as in `{name}:v = phi ...`, or a lane mask with `:mask`");
                return fail(phi.span, message, remedy);
            }
        }

        self.check_each_use(|Use { value, user, span, .. }| {
            let definition = definitions[value].expect("dominance has been checked");
            if !self.is_uniform(value) || definition.block == user {
                return Ok(());
            }
            // Which cycles nest in an irreducible one depends on the choice of its header, so there every other block
            // counts as outside.
            let lanes_may_differ = divergence.is_in_divergent_irreducible_cycle(definition.block)
                || cycles.left_between(definition.block, user).any(|cycle| divergence.has_divergent_exit(cycle));
            if !lanes_may_differ || self.defines_constant(definition) {
                return Ok(());
            }
            let message =
                format!("`{}` is a scalar from a loop that lanes leave at different times", self.whole_name(value));
            fail(span, message, "copy it with `v_mov_b32` inside the loop, and use the copy here")
        })
    }

    /// Whether the value is the same for all lanes. A lane mask is scalar too, but each lane has its own bit of it.
    fn is_uniform(&self, value: Value) -> bool {
        self.function.file(value) == File::Scalar && !self.function.is_mask(value)
    }

    /// A constant is the same in every iteration.
    fn defines_constant(&self, definition: Point) -> bool {
        let Step::Inst(index) = definition.step else { return false };
        let inst = &self.function[definition.block].insts[index];
        matches!(inst.op, Op::s_mov_b32 | Op::s_mov_b64) && inst.uses()[0].as_imm().is_some()
    }
}
