//! Instructions that also run in inactive lanes.
//!
//! An allocator follows the paths of lanes, so the inactive lanes of any register may hold other values, and its copies
//! and spills move only the active ones. So the values of such instructions never meet an allocator. They get VGPRs of
//! their own, which the frame reserves beside those for spilled scalars, and saves and restores in the same way.
//!
//! [`hide`] runs before allocation. It numbers those registers in one walk: a value that stays in its block gives its
//! register back after its last use, and any other has one to itself. Each instruction that names such a register then
//! makes way for a `keep` of its other operands, and of a copy of exec. After the allocation has been checked,
//! [`Hidden::reveal`] puts the instructions back, with writes of exec around each run of them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{BlockId, Cause, ExecMode, File, Function, Inst, InstId, Operand, OperandKind, Value, Values};
use crate::target::{Flags, Op, Reg};

/// By id: the instruction that a `keep` stands for. Its VGPRs count from the first reserved one.
#[derive(Default)]
pub struct Hidden(FxHashMap<InstId, Inst>);

fn is_wide(inst: &Inst) -> bool {
    inst.exec_mode != ExecMode::Active
}

/// Whether the operand goes through allocation.
fn is_kept(operand: &Operand) -> bool {
    operand.kind == OperandKind::Values || operand.reg.is_some_and(|reg| !reg.is_vector())
}

pub fn hide(function: &mut Function) -> Result<Hidden, Diagnostic> {
    if !function.insts().any(is_wide) {
        return Ok(Hidden::default());
    }
    let is_fixed = |operand: &Operand| operand.kind == OperandKind::Values && operand.reg.is_some();
    let is_unfit = |inst: &&Inst| is_wide(inst) && (inst.op.is_pseudo() || inst.operands.iter().any(is_fixed));
    if let Some(inst) = function.insts().find(is_unfit) {
        let message = "only a machine instruction without fixed registers can run in inactive lanes";
        return Err(Diagnostic::error(inst.span, message, "remove the mark"));
    }
    let mut hider = Hider::new(function);
    for block in hider.function.layout.clone() {
        hider.hide_block(block);
    }
    let Hider { hidden, is_taken, has_tuples, .. } = hider;
    // The first of them may have to be skipped, for the sake of alignment.
    let count = is_taken.len() + usize::from(has_tuples);
    if count >= function.target.registers.vgprs.into() {
        let message = format!("`{}` needs {count} VGPRs for values of the whole wave", function.name);
        return Err(Diagnostic::error(
            function.span,
            message,
            "keep fewer such values at once: they cannot be spilled",
        ));
    }
    function.reserved_vgprs = Reg::vgpr(0).range(count);
    Ok(hidden)
}

/// What the current block has made of exec.
#[derive(Default)]
struct Masks {
    active: Option<Values>,
    quads: Option<Values>,
}

struct Hider<'a> {
    function: &'a mut Function,
    hidden: Hidden,
    /// The number of each value's register.
    numbers: FxHashMap<Value, usize>,
    is_taken: Vec<bool>,
    has_tuples: bool,
    /// For the values that stay in their block: how many reads in inactive lanes are yet to come.
    reads_left: FxHashMap<Value, u32>,
    /// The values that ordinary code reads too, from an ordinary copy.
    copied: FxHashSet<Value>,
    masks: Masks,
    out: Vec<Inst>,
}

impl<'a> Hider<'a> {
    fn new(function: &'a mut Function) -> Self {
        let mut homes = FxHashMap::default();
        let mut results = Vec::new();
        for (position, inst) in function.positioned_insts().filter(|(_, inst)| is_wide(inst)) {
            for result in inst.defs().iter().filter(|result| is_vector(function, result)) {
                homes.extend(result.values.iter().map(|&value| (value, position.block)));
                results.push(result.values.clone());
            }
        }
        let mut reads_left: FxHashMap<Value, u32> = homes.keys().map(|&value| (value, 0)).collect();
        let phis = function.layout.iter().flat_map(|&block| &function[block].phis);
        let mut copied: FxHashSet<Value> = phis.flat_map(|phi| &phi.inputs).flat_map(|input| input.1.clone()).collect();
        for (position, inst) in function.positioned_insts() {
            for value in inst.uses().iter().flat_map(Operand::defined_values) {
                match homes.get(&value) {
                    None => {}
                    Some(_) if !is_wide(inst) => _ = copied.insert(value),
                    Some(&home) if home != position.block => _ = reads_left.remove(&value),
                    Some(_) => _ = reads_left.entry(value).and_modify(|count| *count += 1),
                }
            }
        }
        let (hidden, numbers, is_taken, masks, out) = Default::default();
        let mut hider = Self { function, hidden, numbers, is_taken, has_tuples: false, reads_left, copied, masks, out };
        for values in results {
            if values.iter().any(|value| !hider.reads_left.contains_key(value)) {
                let first = hider.take(values.len());
                hider.numbers.extend(values.iter().copied().zip(first..));
                for value in &values {
                    hider.reads_left.remove(value);
                }
            }
        }
        hider
    }

    /// The first of so many free registers in a row.
    fn take(&mut self, size: usize) -> usize {
        let is_free = |number: usize| self.is_taken.get(number) != Some(&true);
        let first =
            (0..).step_by(size.min(2)).find(|&first| (first..first + size).all(is_free)).expect("there is no end");
        self.is_taken.resize(self.is_taken.len().max(first + size), false);
        self.is_taken[first..first + size].fill(true);
        self.has_tuples |= size > 1;
        first
    }

    fn hide_block(&mut self, block: BlockId) {
        let insts = std::mem::take(&mut self.function[block].insts);
        let mut in_quads = insts.iter().find(|inst| inst.exec_mode == ExecMode::WholeQuads).map(|inst| inst.span);
        self.masks = Masks::default();
        for mut inst in insts {
            // This overwrites scc, which is only known to be dead at the start.
            if let Some(span) = in_quads.take_if(|_| inst.op != Op::entry) {
                self.masks.quads = Some(self.read_exec(self.function.target.mask_ops().wqm, span));
            }
            if !is_wide(&inst) {
                self.out.push(inst);
            } else if inst.is_vector() {
                self.hide_inst(inst);
            } else {
                let (exec, enabled) = (Some(self.function.target.exec()), self.enabled_lanes(inst.exec_mode));
                for source in inst.uses_mut().iter_mut().filter(|source| source.regs() == exec) {
                    *source = enabled.clone();
                }
                self.out.push(Inst { exec_mode: ExecMode::Active, ..inst });
            }
        }
        self.function[block].insts = std::mem::take(&mut self.out);
    }

    fn read_exec(&mut self, op: Op, span: Span) -> Values {
        let target = self.function.target;
        let mask = self.function.new_values(File::Scalar, target.mask_size());
        let read = self.function.new_inst(op, [mask.clone().into()], [target.exec().into()]);
        self.out.push(read.because(Cause::Source, span));
        mask
    }

    fn enabled_lanes(&self, mode: ExecMode) -> Operand {
        match (mode, &self.masks.quads) {
            (ExecMode::WholeQuads, Some(quads)) => quads.clone().into(),
            _ => Operand::imm(-1),
        }
    }

    /// Where the values are, if they lie in order and aligned.
    fn window(&self, values: &[Value]) -> Option<usize> {
        let first = *self.numbers.get(values.first()?)?;
        let is_in_order = values.iter().zip(first..).all(|(value, number)| self.numbers.get(value) == Some(&number));
        (is_in_order && first % values.len().min(2) == 0).then_some(first)
    }

    fn hide_inst(&mut self, mut inst: Inst) {
        let read: Vec<Value> = inst.used().collect();
        let mut given_back = Vec::new();
        let mut results = Vec::new();
        for index in 0..inst.defs().len() {
            if !is_vector(self.function, &inst.operands[index]) {
                continue;
            }
            let values = inst.operands[index].values.clone();
            let old = inst.tied_source(index).map(|old| &old.values);
            let dies_here = |value| self.reads_left.get(value) == Some(&1);
            let reused = old.filter(|old| old.iter().all(dies_here)).and_then(|old| Some((old, self.window(old)?)));
            let first = match (self.numbers.get(&values[0]), reused) {
                (Some(&own), _) => own,
                (None, Some((old, first))) => {
                    self.reads_left.retain(|value, _| !old.contains(value));
                    first
                }
                (None, None) => self.take(values.len()),
            };
            inst.operands[index] = reserved(first, values.len());
            results.extend(values.into_iter().zip(first..));
        }
        for index in inst.defs().len()..inst.operands.len() {
            let source = inst.operands[index].clone();
            let tied =
                source.tied.and_then(|result| inst.operands[usize::from(result)].reg.filter(|reg| reg.is_vector()));
            let first = match (tied, self.window(&source.values)) {
                (Some(result), _) => result.index().into(),
                (None, Some(first)) => first,
                (None, None) if source.values.iter().any(|value| self.numbers.contains_key(value)) => {
                    let first = self.take(source.size());
                    given_back.extend(first..first + source.size());
                    first
                }
                (None, None) => continue,
            };
            self.gather(&inst, &source.values, first);
            inst.operands[index] =
                Operand { modifiers: source.modifiers, tied: source.tied, ..reserved(first, source.size()) };
        }
        let span = inst.span;
        self.stand_in(inst);

        for &(value, number) in &results {
            self.numbers.insert(value, number);
            if self.copied.contains(&value) {
                let copy = self.function.new_inst(Op::v_mov_b32, [value.into()], [reserved(number, 1)]);
                self.stand_in(copy.because(Cause::Source, span));
            }
        }
        for &value in &read {
            self.reads_left.entry(value).and_modify(|count| *count -= 1);
        }
        for value in read.into_iter().chain(results.into_iter().map(|(value, _)| value)) {
            if self.reads_left.get(&value) == Some(&0) {
                self.reads_left.remove(&value);
                given_back.push(self.numbers[&value]);
            }
        }
        for number in given_back {
            self.is_taken[number] = false;
        }
    }

    /// Moves the units of a source of `user` to the registers from `first` up.
    fn gather(&mut self, user: &Inst, values: &[Value], first: usize) {
        for (&value, number) in values.iter().zip(first..) {
            let source = match self.numbers.get(&value) {
                Some(&own) if own == number => continue,
                Some(&own) => reserved(own, 1),
                None if value.is_undef() => continue,
                None => value.into(),
            };
            let copy = self.function.new_inst(Op::v_mov_b32, [reserved(number, 1)], [source]);
            self.stand_in(Inst { exec_mode: user.exec_mode, ..copy.because(Cause::Source, user.span) });
        }
    }

    /// The sources of the `keep` end in the lanes to enable, unless that is all, and the lanes to go back to.
    fn stand_in(&mut self, inst: Inst) {
        let target = self.function.target;
        let plain = |operand: &Operand| Operand { modifiers: Default::default(), tied: None, ..operand.clone() };
        let mut sources: Vec<Operand> = inst.uses().iter().filter(|source| is_kept(source)).map(plain).collect();
        if inst.op.has(Flags::READS_VCC) {
            sources.push(target.vcc().into());
        }
        if is_wide(&inst) {
            let active = self.masks.active.clone().unwrap_or_else(|| self.read_exec(target.mask_ops().mov, inst.span));
            sources.extend(Some(self.enabled_lanes(inst.exec_mode)).filter(is_kept));
            sources.push(self.masks.active.insert(active).clone().into());
        }
        // No result may overwrite the copy of exec.
        let results = inst.defs().iter().filter(|result| is_kept(result));
        let results =
            results.map(|result| Operand { early_clobber: result.kind == OperandKind::Values, ..plain(result) });
        let keep = Inst::new(inst.id, Op::keep, results, sources).because(Cause::Source, inst.span);
        self.out.push(Inst { ordered: true, ..keep });
        self.hidden.0.insert(inst.id, inst);
    }
}

fn is_vector(function: &Function, operand: &Operand) -> bool {
    operand.defined_values().next().is_some_and(|value| function.file(value) == File::Vector)
}

fn reserved(first: usize, size: usize) -> Operand {
    Reg::vgpr(first as u16).range(size).into()
}

impl Hidden {
    pub fn reveal(mut self, function: &mut Function) {
        if self.0.is_empty() {
            return;
        }
        let has_tuples = self.0.values().flat_map(|inst| &inst.operands).any(|it| !is_kept(it) && it.size() > 1);
        let first = function.reserved_vgprs.first.index();
        let base = Reg::vgpr(if has_tuples { first.next_multiple_of(2) } else { first });
        for block in function.layout.clone() {
            let mut out = Vec::new();
            // The mode that exec is in, with the instruction that would end it.
            let mut entered: Option<(ExecMode, Inst)> = None;
            for keep in std::mem::take(&mut function[block].insts) {
                let hidden = self.0.remove(&keep.id);
                let mode = hidden.as_ref().map_or(ExecMode::Active, |inst| inst.exec_mode);
                out.extend(entered.take_if(|(current, _)| *current != mode).map(|(_, leave)| leave));
                if let (true, [others @ .., active]) = (mode != ExecMode::Active, keep.uses()) {
                    if entered.is_none() {
                        let quads = others.last().filter(|_| mode == ExecMode::WholeQuads);
                        out.push(set_exec(function, quads.cloned().unwrap_or(Operand::imm(-1)), &keep));
                    }
                    entered = Some((mode, set_exec(function, active.clone(), &keep)));
                }
                out.push(match hidden {
                    Some(inst) => with_registers(inst, &keep, base),
                    None => keep,
                });
            }
            out.extend(entered.map(|(_, leave)| leave));
            function[block].insts = out;
        }
    }
}

fn set_exec(function: &mut Function, lanes: Operand, user: &Inst) -> Inst {
    let target = function.target;
    function.new_inst(target.mask_ops().mov, [target.exec().into()], [lanes]).because(Cause::Source, user.span)
}

fn with_registers(mut inst: Inst, keep: &Inst, base: Reg) -> Inst {
    let mut allocated = keep.operands.iter();
    for operand in &mut inst.operands {
        if is_kept(operand) {
            let own = allocated.next().expect("the keep has each of them");
            *operand = Operand { modifiers: operand.modifiers, tied: operand.tied, ..own.clone() };
        } else {
            operand.reg = operand.reg.map(|reg| base.offset(reg.index().into()));
        }
    }
    Inst { exec_mode: ExecMode::Active, ..inst }
}
