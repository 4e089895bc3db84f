//! Walks the blocks, dominators first, and puts each value where the plan has it if that is free.
//! A value may move; where paths then disagree on its register, the edge gets a parallel copy.

use smallvec::{SmallVec, smallvec};

use super::plan::Plan;
use crate::alloc::intervals::Intervals;
use crate::alloc::moves::{Move, push_parallel};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{Task, index_of};
use crate::analysis::Liveness;
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Cause, Inst, Place, Value};
use crate::target::Op;
use crate::trace::ssa as event;

/// For each operand of an instruction that is in this file, its first register.
pub type Windows = SmallVec<[u8; 16]>;

pub struct Assigner<'a, 't> {
    pub task: &'a mut Task<'t>,
    intervals: &'a Intervals,
    pub plan: Plan,
    pub holders: [Value; RegMask::CAPACITY],
    pub free: RegMask,
    /// By value, while it is live.
    pub registers: Vec<u8>,
    /// By value: where its current range ends.
    until: Vec<u32>,
    /// Where the current instruction reads.
    now: u32,
    pub out: Vec<Inst>,
    pub move_count: usize,
    end: usize,
}

pub fn run(task: &mut Task, liveness: &Liveness, intervals: &Intervals, plan: Plan) -> Result<(), Diagnostic> {
    let (graph, values, blocks) = (task.graph, task.function.value_count(), task.function.blocks.len());
    let mut assigner = Assigner {
        task,
        intervals,
        plan,
        holders: [Value::UNDEF; RegMask::CAPACITY],
        free: RegMask::EMPTY,
        registers: vec![0; values],
        until: vec![0; values],
        now: 0,
        out: Vec::new(),
        move_count: 0,
        end: 0,
    };
    let mut ends = Ends { liveness, registers: Vec::with_capacity(liveness.total()), starts: vec![None; blocks] };
    for &block in graph.order() {
        assigner.enter(block, &ends);
        let top = ends.registers.len();
        ends.registers.extend(assigner.registers_of(liveness.live_in(block)));
        assigner.block(block)?;
        ends.starts[block.index()] = Some([top, ends.registers.len()]);
        ends.registers.extend(assigner.registers_of(liveness.live_out(block)));
    }
    for &block in graph.order() {
        if graph.cfg.preds(block).len() > 1 || !assigner.task.function[block].phis.is_empty() {
            graph.cfg.preds(block).iter().for_each(|&pred| assigner.connect(pred, block, &ends));
        }
    }
    let Assigner { task, end, move_count, .. } = assigner;
    task.trace.record(|| event::Done { file: task.file, registers: end, moves: move_count });
    Ok(())
}

/// The registers of the values that are live into and out of each block.
struct Ends<'a> {
    liveness: &'a Liveness,
    registers: Vec<u8>,
    /// For each block that is done, where those of its top and of its bottom start.
    starts: Vec<Option<[usize; 2]>>,
}

impl Ends<'_> {
    fn at_top(&self, block: BlockId) -> impl Iterator<Item = (Value, usize)> {
        let registers = self.starts[block.index()].map_or(&[][..], |[top, _]| &self.registers[top..]);
        self.liveness.live_in(block).iter().zip(registers).map(|(&value, &register)| (value, register.into()))
    }

    /// The registers in which `from` leaves the values that are live into `to`.
    fn across(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = usize> {
        let [_, bottom] = self.starts[from.index()].expect("the predecessor is done");
        self.liveness.positions_across(from, to).map(move |position| self.registers[bottom + position].into())
    }

    fn at_bottom(&self, block: BlockId, value: Value) -> Option<usize> {
        let [_, bottom] = self.starts[block.index()]?;
        Some(self.registers[bottom + self.liveness.live_out(block).binary_search(&value).ok()?].into())
    }
}

impl Assigner<'_, '_> {
    fn registers_of(&self, values: &[Value]) -> impl Iterator<Item = u8> {
        values.iter().map(|value| self.registers[value.index()])
    }

    pub fn register(&self, value: Value) -> usize {
        self.registers[value.index()].into()
    }

    /// Whether the current instruction is the value's last reader.
    pub fn dies(&self, value: Value) -> bool {
        self.until[value.index()] <= self.now + 1
    }

    pub fn occupy(&mut self, value: Value, index: usize) {
        (self.holders[index], self.registers[value.index()]) = (value, index as u8);
        self.free.remove(index);
        self.end = self.end.max(index + 1);
    }

    pub fn release(&mut self, value: Value) {
        let index = self.register(value);
        if self.holders[index] == value {
            self.holders[index] = Value::UNDEF;
            self.free.insert(index);
        }
    }

    fn begin_range(&mut self, value: Value, index: usize, position: u32) {
        self.occupy(value, index);
        self.until[value.index()] = self.intervals.of(value).around(position).map_or(position, |range| range.end);
    }

    /// A start for values that cannot be where the plan has them, among `starts`: if possible one that is planned for
    /// nothing else while they live, and one with room for the rest of their group.
    pub fn improvise(&mut self, values: &[Value], starts: RegMask) -> Option<usize> {
        let (id, column) = self.plan.groups.place(values[0]);
        let mut unplanned = starts;
        for (unit, &value) in values.iter().enumerate() {
            let ranges = self.intervals.of(value);
            unplanned &= (self.task.registers_for(self.intervals, ranges) & !self.plan.occupancy.taken(ranges))
                .shifted_down(unit);
        }
        let group_starts = self.plan.groups[id].starts(|_| self.plan.usable);
        let suits_group = |start: &usize| start.checked_sub(column).is_some_and(|first| group_starts.contains(first));
        let first_member = self.plan.starts[id].is_none();
        let in_step = [unplanned, starts]
            .into_iter()
            .filter(|_| first_member)
            .find_map(|choices| choices.iter().find(suits_group));
        if let Some(start) = in_step {
            self.plan.starts[id] = Some((start - column) as u16);
        }
        in_step.or(unplanned.first()).or(starts.first())
    }

    /// Chooses the registers at the top of a block. A loop starts as planned, so that its body need not move anything.
    fn enter(&mut self, block: BlockId, ends: &Ends) {
        let (graph, top) = (self.task.graph, self.intervals.top(block));
        let (preds, is_header) = (graph.cfg.preds(block), graph.cycles.headed_by(block).is_some());
        let continues = matches!(preds, [_]) && self.task.function[block].phis.is_empty();
        if continues && graph.cycles.position(preds[0]) + 1 == graph.cycles.position(block) {
            // The ranges of the values that stay run on from the block that was just done.
            let ended = |value: &&Value| self.until[value.index()] <= top;
            let ended: SmallVec<[Value; 8]> = ends.liveness.live_out(preds[0]).iter().filter(ended).copied().collect();
            return ended.into_iter().for_each(|value| self.release(value));
        }
        self.holders[..self.end].fill(Value::UNDEF);
        self.free = self.plan.usable;
        if continues {
            for (&value, index) in ends.liveness.live_in(block).iter().zip(ends.across(preds[0], block)) {
                self.begin_range(value, index, top);
            }
            return;
        }
        let phi_results = self.task.function[block].phis.iter().flat_map(|phi| phi.def.iter().copied());
        let phi_results: SmallVec<[Value; 16]> =
            phi_results.filter(|&value| self.task.owns(value) && self.plan.groups.contains(value)).collect();

        let mut homeless = Vec::new();
        let earliest = preds.iter().find(|pred| ends.starts[pred.index()].is_some());
        let mut from_earliest = earliest.map(|&pred| ends.across(pred, block));
        for &value in ends.liveness.live_in(block).iter().chain(&phi_results) {
            let mut arriving = preds.iter().filter_map(|&pred| ends.at_bottom(pred, value));
            let first = from_earliest.as_mut().and_then(Iterator::next).or_else(|| arriving.next());
            let planned = self.plan.register(value);
            let follows_plan =
                first.is_none() || first == planned || is_header || arriving.any(|other| Some(other) == planned);
            match planned.filter(|&planned| follows_plan && self.free.contains(planned)) {
                Some(planned) => self.begin_range(value, planned, top),
                None => homeless.push((value, first)),
            }
        }
        homeless.retain(|&(value, first)| {
            let stays = first.filter(|&first| self.free.contains(first));
            stays.map(|first| self.begin_range(value, first, top)).is_none()
        });
        for (value, _) in homeless {
            let planned = self.plan.register(value).filter(|&planned| self.free.contains(planned));
            let index = planned.or_else(|| self.improvise(&[value], self.free));
            self.begin_range(value, index.expect("the pressure fits"), top);
        }

        let mut phis = std::mem::take(&mut self.task.function[block].phis);
        for phi in phis.iter_mut().filter(|phi| self.task.function.file(phi.def[0]) == self.task.file) {
            phi.places.resize(phi.def.len(), None);
            for (&value, place) in
                phi.def.iter().zip(&mut phi.places).filter(|(value, _)| self.plan.groups.contains(**value))
            {
                let (reg, preferred) =
                    (self.task.file.reg(self.register(value)), self.plan.register(value) == Some(self.register(value)));
                *place = Some(Place::Reg(reg));
                self.task.trace.record(|| event::Assign {
                    inst: None,
                    value: smallvec![value],
                    reg: reg.range(1),
                    preferred,
                });
            }
        }
        self.task.function[block].phis = phis;
    }

    fn block(&mut self, block: BlockId) -> Result<(), Diagnostic> {
        let mut insts = std::mem::take(&mut self.task.function[block].insts);
        // Moves are rare, so they are put in afterwards.
        let mut pending: Vec<(usize, Vec<Inst>)> = Vec::new();
        let mut windows = Windows::new();
        for (index, inst) in insts.iter_mut().enumerate() {
            if inst.op != Op::call && self.task.operands(inst).next().is_none() {
                continue;
            }
            self.now = self.intervals.position(block, index);
            windows.resize(inst.operands.len(), 0);
            if inst.op == Op::call || self.place_without_moves(inst, &mut windows).is_none() {
                self.arrange(inst, &mut windows)?;
                pending.push((index, std::mem::take(&mut self.out)));
            }
            self.commit(inst, &windows);
        }
        self.task.function[block].insts = if pending.is_empty() { insts } else { interleave(insts, pending) };
        Ok(())
    }

    /// Succeeds if the sources lie as the instruction needs them, and the results fit without spoiling the plan.
    fn place_without_moves(&mut self, inst: &Inst, windows: &mut Windows) -> Option<()> {
        let (file, def_count) = (self.task.file, usize::from(inst.def_count));
        let (mut after, mut claimed, mut tied) = (self.free, RegMask::EMPTY, 0u64);
        for (index, source) in self.task.operands(inst).filter(|(index, _)| *index >= def_count) {
            let (first, size) = (self.register(source.values[0]), source.values.len());
            for (register, &value) in (first..).zip(&source.values) {
                (self.register(value) == register).then_some(())?;
                if self.dies(value) {
                    after.insert(register);
                }
            }
            (first % file.alignment(size) == 0 && index_of(source).is_none_or(|fixed| fixed == first)).then_some(())?;
            windows[index] = first as u8;
            if let Some(def) = source.tied.map(usize::from) {
                let result = &inst.operands[def];

                let fits = (after & !claimed).contains_window(first, size)
                    && index_of(result).is_none_or(|fixed| fixed == first);
                (fits && def < 64 && !(result.early_clobber && inst.is_repeated(source))).then_some(())?;
                (windows[def], tied, claimed) = (first as u8, tied | 1 << def, claimed | RegMask::window(first, size));
            }
        }
        for (index, result) in inst.defs().iter().enumerate() {
            if !self.task.owns_operand(result) || (index < 64 && tied >> index & 1 != 0) {
                continue;
            }
            let (room, size) = (if result.early_clobber { self.free } else { after } & !claimed, result.values.len());
            let start = match index_of(result).or(self.plan.register(result.values[0])) {
                Some(start) if room.contains_window(start, size) => start,
                Some(_) if result.reg.is_some() || self.plan.has_company(result.values[0]) => return None,
                _ => self.improvise(&result.values, room.starts(file, size))?,
            };
            windows[index] = start as u8;
            if def_count > 1 {
                claimed |= RegMask::window(start, size);
            }
        }
        Some(())
    }

    fn commit(&mut self, inst: &mut Inst, windows: &Windows) {
        let (id, def_count) = (inst.id, usize::from(inst.def_count));
        // Sources come last in the list, and must give up their registers first.
        for (index, operand) in inst.operands.iter_mut().enumerate().rev() {
            if !self.task.owns_operand(operand) {
                continue;
            }
            let (start, reg) = (usize::from(windows[index]), self.task.file.reg(windows[index].into()));
            operand.reg = Some(reg);
            for (register, &value) in (start..).zip(&operand.values) {
                if index < def_count {
                    self.begin_range(value, register, self.now + 1);
                }
                if self.until[value.index()] <= self.now + 1 + u32::from(index < def_count) {
                    self.release(value);
                }
            }
            if index < def_count {
                let preferred = self.plan.register(operand.values[0]) == Some(start);
                let reg = reg.range(operand.values.len());
                self.task.trace.record(|| event::Assign {
                    inst: Some(id),
                    value: operand.values.clone(),
                    reg,
                    preferred,
                });
            }
        }
    }

    fn connect(&mut self, pred: BlockId, block: BlockId, ends: &Ends) {
        let mut moves = Vec::new();
        let mut add = |value: Value, from: Option<usize>, to: usize| {
            moves.extend(from.filter(|&from| from != to).map(|from| Move { value, from, to, cause: Cause::PhiCopy }));
        };
        ends.at_top(block).zip(ends.across(pred, block)).for_each(|((value, to), from)| add(value, Some(from), to));
        for phi in self.task.function[block].phis.iter().filter(|phi| self.task.owns(phi.def[0])) {
            for (&input, place) in phi.input_from(pred).into_iter().flatten().zip(&phi.places) {
                if let Some(Place::Reg(reg)) = place {
                    add(input, ends.at_bottom(pred, input), reg.index().into());
                }
            }
        }
        if moves.is_empty() {
            return;
        }
        let file = self.task.file;
        for &Move { value, from, to, .. } in &moves {
            self.task.trace.record(|| event::EdgeCopy { pred, block, value, from: file.reg(from), to: file.reg(to) });
        }
        self.move_count += moves.len();
        let mut code = Vec::new();
        push_parallel(self.task, &mut moves, self.task.function[pred].span, &mut code);
        self.task.insert_on_edge(pred, block, code);
    }
}

/// Puts each piece of code before the instruction with its index.
fn interleave(insts: Vec<Inst>, pieces: Vec<(usize, Vec<Inst>)>) -> Vec<Inst> {
    let mut out = Vec::with_capacity(insts.len() + pieces.iter().map(|(_, code)| code.len()).sum::<usize>());
    let (mut insts, mut position) = (insts.into_iter(), 0);
    for (index, code) in pieces {
        out.extend(insts.by_ref().take(index - position).chain(code));
        position = index;
    }
    out.extend(insts);
    out
}
