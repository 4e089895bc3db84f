//! Live ranges after allocation: which value each register holds, from which line of assembly to which.

use std::ops::Range;

use super::code::is_allocatable;
use super::{NodeId, Subject};
use crate::ir::{Cause, Operand, Place};
use crate::target::{Reg, RegSet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub reg: Reg,
    /// Indices of the function's lines: from the one that writes it to the last that reads it.
    pub lines: Range<usize>,
    pub node: Option<NodeId>,
}

/// The segments so far, and for each register the latest of them.
struct Sweep {
    segments: Vec<Segment>,
    latest: Vec<Option<usize>>,
}

impl Sweep {
    fn current(&mut self, reg: Reg) -> Option<&mut Segment> {
        Some(&mut self.segments[self.latest[usize::from(reg.0)]?])
    }

    fn start(&mut self, reg: Reg, line: usize, node: Option<NodeId>) {
        if let Some(previous) = self.current(reg) {
            previous.lines.end = previous.lines.end.min(line);
        }
        self.latest[usize::from(reg.0)] = Some(self.segments.len());
        self.segments.push(Segment { reg, lines: line..line, node });
    }
}

impl<'a> Subject<'a> {
    pub fn segments(&self) -> &'a [Segment] {
        self.facts.segments.get_or_init(|| self.find_segments())
    }

    pub fn segment_at(&self, reg: Reg, line: usize) -> Option<&'a Segment> {
        self.segments()
            .iter()
            .rfind(|segment| segment.reg == reg && (segment.lines.start..=segment.lines.end).contains(&line))
    }

    /// Each register of an operand, with the node that the operand says it holds.
    fn holders(&self, operand: &'a Operand) -> impl Iterator<Item = (Reg, Option<NodeId>)> {
        let regs = operand.regs().into_iter().flat_map(|regs| regs.iter()).enumerate();
        let node = |unit: usize| self.facts.values.node(*operand.values.get(unit)?);
        regs.filter(|&(_, reg)| is_allocatable(reg)).map(move |(unit, reg)| (reg, node(unit)))
    }

    fn find_segments(&self) -> Vec<Segment> {
        let (code, values) = (&self.facts.code, &self.facts.values);
        let allocated = self.allocated();
        let mut live = vec![RegSet::default(); code.lines.len()];
        code.visit_live(allocated, &mut |index, regs| live[index] = *regs);

        let mut sweep = Sweep { segments: Vec::new(), latest: vec![None; Reg::COUNT] };
        for (index, line) in code.lines.iter().enumerate() {
            if index == 0 || code.lines[index - 1].block != line.block {
                let phis = allocated.blocks.get(line.block.index()).into_iter().flat_map(|block| &block.phis);
                for (&value, place) in phis.flat_map(|phi| phi.def.iter().zip(&phi.places)) {
                    if let Some(Place::Reg(reg)) = *place {
                        sweep.start(reg, index, values.node(value));
                    }
                }
            }
            let entry = allocated.insts().next().filter(|inst| index == 0 && inst.op == crate::target::Op::entry);
            if let Some(inst) = code.inst(self.function, index).or(entry) {
                // A move that allocation made names no values: it passes on what its source holds.
                let mut moved = None;
                for (reg, node) in inst.real_uses().iter().flat_map(|source| self.holders(source)) {
                    if let Some(segment) = sweep.current(reg).filter(|segment| segment.lines.end == index) {
                        segment.node = segment.node.or(node);
                        moved = moved.or(segment.node);
                    }
                }
                if let Cause::Spill(value, _) | Cause::Reload(value, _) = inst.cause {
                    moved = values.node(value);
                }
                for (reg, node) in inst.defs().iter().flat_map(|def| self.holders(def)) {
                    sweep.start(reg, index, node.or(moved));
                }
            }
            for reg in live[index].iter().filter(|&reg| is_allocatable(reg)) {
                // After a stretch of other lanes' code, a register still holds what it did.
                let previous = sweep.current(reg).map(|segment| (segment.lines.end, segment.node));
                if previous.is_none_or(|(end, _)| end != index) {
                    sweep.start(reg, index, previous.and_then(|(_, node)| node));
                }
                sweep.current(reg).into_iter().for_each(|segment| segment.lines.end = index + 1);
            }
        }
        sweep.segments.retain(|segment| !segment.lines.is_empty());
        sweep.segments
    }
}
