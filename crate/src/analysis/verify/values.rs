//! SSA form, and the uniformity of scalars.

use super::{Verdict, Verifier};
use crate::analysis::cycles::Cycles;
use crate::analysis::divergence::Divergence;
use crate::analysis::dominators::Dominators;
use crate::analysis::frontiers::is_divergent;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{BlockId, Condition, Exit, File, Inst, Stage, Value};
use crate::target::Op;

/// A block, and a place in it: 0 for its phis, then its instructions, then its end.
type Point = (BlockId, usize);

impl Verifier<'_> {
    pub(super) fn check_values(&self) -> Verdict {
        let definitions = self.find_definitions()?;
        let linear = Dominators::new(self.linear);
        let logical = (self.function.stage != Stage::Selected).then(|| Dominators::new(self.logical));
        self.try_for_each_use(&mut |value, (block, place), _, span| {
            let dominators = logical.as_ref().filter(|_| self.function.file(value) == File::Vector).unwrap_or(&linear);
            let (problem, remedy) = match definitions[value.index()] {
                None => ("is not defined in any block that runs", "define it before this use"),
                Some((home, defined)) if home == block && defined >= place => {
                    ("is used before it is defined", "move the definition up, or carry it round the loop in a phi")
                }
                Some((home, _)) if !dominators.dominates(home, block) => {
                    ("is not defined on every path to here", "merge it with a phi where the paths meet")
                }
                Some(_) => return Ok(()),
            };
            Err(Diagnostic::error(span, format!("`{}` {problem}", self.whole_name(value)), remedy))
        })?;
        self.check_uniformity(&definitions)
    }

    fn whole_name(&self, value: Value) -> String {
        self.name(&self.function.group(value).values())
    }

    fn find_definitions(&self) -> Result<Vec<Option<Point>>, Diagnostic> {
        let mut definitions = vec![None; self.function.value_count()];
        let mut define = |value: Value, point: Point, span| match definitions[value.index()].replace(point) {
            None => Ok(()),
            Some(_) => {
                let message = format!("`{}` is defined twice", self.whole_name(value));
                Err(Diagnostic::error(span, message, "give each result a new name, and merge values with a phi"))
            }
        };
        for id in self.blocks() {
            for phi in &self.function[id].phis {
                phi.def.iter().try_for_each(|&value| define(value, (id, 0), phi.span))?;
            }
            for (index, inst) in self.function[id].insts.iter().enumerate() {
                inst.defined().try_for_each(|value| define(value, (id, index + 1), inst.span))?;
            }
        }
        Ok(definitions)
    }

    /// Gives the point that the definition must reach, and the user's block: they differ for a phi's input.
    fn try_for_each_use(&self, visit: &mut dyn FnMut(Value, Point, BlockId, Span) -> Verdict) -> Verdict {
        for id in self.blocks() {
            let mut visit_all = |values: &[Value], point, span| {
                values.iter().filter(|value| !value.is_undef()).try_for_each(|&value| visit(value, point, id, span))
            };
            let block = &self.function[id];
            for phi in &block.phis {
                let mut inputs = phi.inputs.iter().filter(|(pred, _)| self.linear.contains(*pred));
                inputs.try_for_each(|(pred, values)| visit_all(values, (*pred, usize::MAX), phi.span))?;
            }
            for (index, inst) in block.insts.iter().enumerate() {
                inst.real_uses().iter().try_for_each(|source| visit_all(&source.values, (id, index + 1), inst.span))?;
            }
            if let Exit::Branch { condition: Condition::Mask(mask), .. } = &block.exit {
                visit_all(mask, (id, usize::MAX), block.span)?;
            }
        }
        Ok(())
    }

    /// An SGPR holds one value for all lanes, so lanes that read it must agree on where it came from.
    fn check_uniformity(&self, definitions: &[Option<Point>]) -> Verdict {
        let function = self.function;
        if !self.blocks().any(|block| is_divergent(&function[block].exit)) {
            return Ok(());
        }
        let cycles = Cycles::new(self.linear);
        let mut divergence = Divergence::new(self.linear, &cycles);
        for &block in cycles.order().iter().rev().filter(|&&block| is_divergent(&function[block].exit)) {
            divergence.diverge_at(block);
        }
        let is_uniform = |value: Value| function.file(value) == File::Scalar && !function.is_mask(value);
        for block in self.blocks().filter(|block| divergence.is_join[block.index()]) {
            if let Some(phi) = function[block].phis.iter().find(|phi| is_uniform(phi.def[0])) {
                let name = self.name(&phi.def);
                let message = format!("`{name}` is a scalar, but lanes come to this phi by different edges");
                let remedy = format!("make it a vector, as in `{name}:v = phi ...`, or a lane mask with `:mask`");
                return Err(Diagnostic::error(phi.span, message, remedy));
            }
        }
        self.try_for_each_use(&mut |value, _, block, span| {
            let Some((home, place)) = definitions[value.index()].filter(|_| is_uniform(value)) else { return Ok(()) };
            let mut left = cycles.around(home).take_while(|&cycle| !cycles.contains(cycle, block));
            let is_constant =
                |inst: &Inst| matches!(inst.op, Op::s_mov_b32 | Op::s_mov_b64) && inst.uses()[0].as_imm().is_some();
            // Which cycles nest in an irreducible one depends on the choice of its header, so any other block counts as outside.
            let is_tangled = divergence.is_tangled[home.index()] && home != block;
            if !(is_tangled || left.any(|cycle| divergence.is_split[cycle.index()]))
                || (place > 0 && is_constant(&function[home].insts[place - 1]))
            {
                return Ok(());
            }
            let name = self.whole_name(value);
            let message = format!("`{name}` is a scalar from a loop that lanes leave at different times");
            Err(Diagnostic::error(span, message, "copy it with `v_mov_b32` inside the loop, and use the copy here"))
        })
    }
}
