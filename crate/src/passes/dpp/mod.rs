//! DPP combine: folds a lane shuffle (`v_mov_b32` with a DPP control) into the instructions that use it.
//!
//! After LLVM's GCNDPPCombine. Every user is planned before anything changes, so all fold or none does.

mod fuse;

use self::fuse::{Fusion, Old, Shuffle, Site};
use crate::analysis::dependences::remove_insts;
use crate::analysis::registers;
use crate::ir::{BlockId, Function, Inst, Operand, OperandKind, Value, text};
use crate::sort;
use crate::target::{Op, Reg, RegSet};
use crate::trace::dpp::{self as event, Refusal};
use crate::trace::{Field, Level, Trace};

/// An instruction, by its block and its index there.
type Position = (BlockId, usize);

/// A reason, and the user that it is about, if any.
type Failure = (Option<Position>, Refusal);

fn is_shuffle(inst: &Inst) -> bool {
    matches!(inst.op, Op::v_mov_b32 | Op::v_mov_b64) && inst.modifiers.dpp.is_some()
}

pub fn run(function: &mut Function, trace: &mut Trace) {
    if !function.insts().any(is_shuffle) {
        return;
    }
    let mut pass = Combiner::new(function, trace);
    for block in pass.function.layout.clone() {
        if pass.function[block].insts.iter().any(is_shuffle) {
            let points = points(pass.function, block);
            for index in (0..points.len()).rev() {
                if is_shuffle(&pass.function[block].insts[index]) {
                    pass.combine((block, index), &points);
                }
            }
        }
    }
    pass.sweep();
}

/// The state of the wave at an instruction.
#[derive(Clone, Copy, Default)]
struct Point {
    /// How many writes of exec come before it in the block.
    exec_version: u32,
    vcc_live_after: bool,
}

fn points(function: &Function, block: BlockId) -> Vec<Point> {
    let block = &function[block];
    let mut version = 0;
    let point = |inst: &Inst| {
        let exec_version = version;
        version += u32::from(inst.writes_exec());
        Point { exec_version, vcc_live_after: false }
    };
    let mut points: Vec<Point> = block.insts.iter().map(point).collect();
    let mut live: RegSet = registers::read_by_exit(&block.exit).into_iter().flat_map(|regs| regs.iter()).collect();
    for (inst, point) in block.insts.iter().zip(&mut points).rev() {
        point.vcc_live_after = Reg::VCC.range(2).iter().any(|reg| live.contains(reg));
        registers::step_back(&mut live, inst);
    }
    points
}

struct Combiner<'a> {
    function: &'a mut Function,
    trace: &'a mut Trace,
    definitions: Vec<Option<Position>>,
    /// Sorted: each use of a shuffle's result, with its instruction, or `None` for a phi.
    uses: Vec<(Value, Option<Position>)>,
    use_counts: Vec<u32>,
    /// Values whose definition may have lost its last use.
    orphans: Vec<Value>,
}

impl<'a> Combiner<'a> {
    fn new(function: &'a mut Function, trace: &'a mut Trace) -> Self {
        let (mut definitions, mut is_shuffled) =
            (vec![None; function.value_count()], vec![false; function.value_count()]);
        let positioned = || {
            let blocks = function.layout.iter();
            blocks
                .flat_map(|&block| function[block].insts.iter().enumerate().map(move |(at, inst)| ((block, at), inst)))
        };
        for (position, inst) in positioned() {
            for value in inst.defined() {
                (definitions[value.index()], is_shuffled[value.index()]) = (Some(position), is_shuffle(inst));
            }
        }
        let in_insts = positioned().flat_map(|(position, inst)| inst.used().map(move |value| (value, Some(position))));
        let all = in_insts.chain(phi_inputs(function).map(|value| (value, None)));
        let mut uses: Vec<_> = all.filter(|(value, _)| is_shuffled[value.index()]).collect();
        sort::by_key(&mut uses, |&entry| entry);
        Self { use_counts: use_counts(function), function, trace, definitions, uses, orphans: Vec::new() }
    }

    fn inst(&self, (block, index): Position) -> &Inst {
        &self.function[block].insts[index]
    }

    /// An instruction as an event shows it.
    fn shown(&self, position: Position) -> Field {
        let inst = self.inst(position);
        let text = if self.trace.wants(Level::Summary) { text::inst(self.function, inst) } else { String::new() };
        Field::Inst(inst.id, text.into())
    }

    fn combine(&mut self, at: Position, points: &[Point]) {
        let mov = self.shown(at);
        self.trace.record(|| event::Begin { mov: mov.clone() });
        let fusions = self.plan(at, &mov, points).inspect_err(|(user, reason)| {
            let (user, why) = (user.map(|user| self.shown(user)), reason.meaning());
            self.trace.record(|| event::Failed { mov: mov.clone(), user, reason: *reason, why });
        });
        let (committed, users) = (fusions.is_ok(), fusions.as_ref().map_or(0, Vec::len));
        for (position, fusion) in fusions.into_iter().flatten() {
            let (user, function) = (self.shown(position), &*self.function);
            self.trace.record(|| event::Combining { mov: mov.clone(), user: user.clone() });
            if let Some(commuted) = &fusion.commuted {
                self.trace.record(|| event::Commuted { user: user.clone(), text: text::inst(function, commuted) });
            }
            self.trace.record(|| event::Combined { user, text: text::inst(function, &fusion.fused) });
            self.function[position.0].insts[position.1] = fusion.fused;
        }
        let inst = &mut self.function[at.0].insts[at.1];
        if committed {
            self.orphans.extend(inst.defined());
        } else if inst.modifiers.dpp.is_some_and(fuse::writes_every_lane)
            && let [_, old @ Operand { reg: None, .. }] = inst.uses_mut()
        {
            self.orphans.extend(old.defined_values());
            old.values.fill(Value::UNDEF);
        }
        self.trace.record(|| event::Done { mov, committed, users });
    }

    fn plan(&mut self, at: Position, mov: &Field, points: &[Point]) -> Result<Vec<(Position, Fusion)>, Failure> {
        let inst = self.inst(at).clone();
        let is_fixed = |operand: &Operand| operand.reg.is_some();
        if inst.defs().iter().any(is_fixed) {
            return Err((None, Refusal::WritesPhysreg));
        }
        if inst.uses().iter().any(is_fixed) {
            return Err((None, Refusal::ReadsPhysreg));
        }
        let mut users: Vec<Option<Position>> = inst.defined().flat_map(|value| self.uses_of(value)).collect();
        sort::by_key(&mut users, |&entry| entry);
        users.dedup();
        let is_near =
            |(block, index): Position| block == at.0 && points[index].exec_version == points[at.1].exec_version;
        if let Some(&far) = users.iter().find(|user| !user.is_some_and(is_near)) {
            return Err((far, Refusal::ExecChanges));
        }

        let dpp = inst.modifiers.dpp.expect("it is a shuffle");
        let old = inst.uses().get(1).map_or(Old::Undefined, |old| self.classify(old));
        self.trace.record(|| {
            let (old, constant) = match old {
                Old::Undefined => ("undef", None),
                Old::Constant(bits) => {
                    ("constant", Some(if bits < 10 { format!("{bits}") } else { format!("{bits:#x}") }))
                }
                Old::Value(_) => ("value", None),
            };
            event::Old { mov: mov.clone(), old, constant, bound_ctrl: dpp.bound_ctrl }
        });
        let shuffle = Shuffle::new(&inst, dpp, old).map_err(|reason| (None, reason))?;
        let mut fusions = Vec::with_capacity(users.len());
        for position in users.into_iter().flatten() {
            let user = self.shown(position);
            self.trace.record(|| event::Try { mov: mov.clone(), user: user.clone() });
            let site = Site {
                function: self.function,
                vcc_live_after: points[position.1].vcc_live_after,
                carry_is_used: self.carry_is_used(self.inst(position)),
                is_canonical: &|value| self.is_canonical(value),
            };
            match shuffle.fuse(self.inst(position), &site) {
                Ok(fusion) => fusions.push((position, fusion)),
                Err((reason, unshrinkable)) => {
                    if let Some(reason) = unshrinkable {
                        self.trace.record(|| event::NotShrinkable { user, reason, why: reason.meaning() });
                    }
                    return Err((Some(position), reason));
                }
            }
        }
        Ok(fusions)
    }

    fn uses_of(&self, value: Value) -> impl Iterator<Item = Option<Position>> + '_ {
        let first = self.uses.partition_point(|(used, _)| *used < value);
        self.uses[first..].iter().take_while(move |(used, _)| *used == value).map(|(_, position)| *position)
    }

    fn carry_is_used(&self, user: &Inst) -> bool {
        user.defs().iter().skip(1).flat_map(Operand::defined_values).any(|value| self.use_counts[value.index()] > 0)
    }

    fn definition(&self, value: Value) -> Option<&Inst> {
        self.definitions[value.index()].map(|position| self.inst(position))
    }

    /// Looks through copies and moves.
    fn classify(&self, old: &Operand) -> Old {
        let mut value = match old.values[..] {
            _ if old.defined_values().next().is_none() => return Old::Undefined,
            [value] => value,
            _ => return Old::Value(Value::UNDEF),
        };
        while let Some(inst) = self.definition(value)
            && matches!(inst.op, Op::copy | Op::v_mov_b32 | Op::s_mov_b32)
            && inst.modifiers.is_empty()
            && let Some((_, from)) = inst.defs().iter().zip(inst.uses()).find(|(def, _)| def.values[..] == [value])
        {
            match (from.kind, &from.values[..]) {
                (OperandKind::Imm(bits), _) => return Old::Constant(bits as u32),
                (_, &[source]) => value = source,
                _ => break,
            }
        }
        Old::Value(old.values[0])
    }

    /// Whether it comes from f32 arithmetic, which leaves no signalling NaN and no denormal that would be flushed.
    fn is_canonical(&self, value: Value) -> bool {
        use Op::{v_add_f32, v_fma_f32, v_fmac_f32, v_max_f32, v_min_f32, v_mul_f32, v_sub_f32};
        self.definition(value).is_some_and(|inst| {
            let keeps_old = inst.modifiers.dpp.is_some_and(|dpp| !fuse::writes_every_lane(dpp));
            let is_arithmetic =
                matches!(inst.op, v_add_f32 | v_sub_f32 | v_mul_f32 | v_fma_f32 | v_fmac_f32 | v_min_f32 | v_max_f32);
            is_arithmetic && inst.modifiers.sdwa.is_none() && !keeps_old
        })
    }

    /// Deletes the folded moves, and the moves that fed only them.
    fn sweep(mut self) {
        let mut counts = use_counts(self.function);
        let mut is_gone = vec![false; self.function.inst_id_count()];
        while let Some(value) = self.orphans.pop() {
            let Some(inst) = self.definition(value).filter(|inst| !is_gone[inst.id.index()]) else { continue };
            let is_move = matches!(inst.op, Op::copy | Op::v_mov_b32 | Op::v_mov_b64 | Op::s_mov_b32);
            if is_move && !inst.has_effect() && inst.defined().all(|value| counts[value.index()] == 0) {
                is_gone[inst.id.index()] = true;
                let sources: Vec<Value> = inst.used().collect();
                sources.iter().for_each(|source| counts[source.index()] -= 1);
                self.orphans.extend(sources);
            }
        }
        remove_insts(self.function, &is_gone);
    }
}

fn phi_inputs(function: &Function) -> impl Iterator<Item = Value> + '_ {
    let phis = function.layout.iter().flat_map(|&block| &function[block].phis);
    phis.flat_map(|phi| &phi.inputs).flat_map(|(_, values)| values.iter().copied())
}

/// After exec lowering, no branch uses a value.
fn use_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.value_count()];
    function.insts().flat_map(Inst::used).chain(phi_inputs(function)).for_each(|value| counts[value.index()] += 1);
    counts
}
