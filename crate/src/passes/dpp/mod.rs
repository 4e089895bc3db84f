//! DPP combine: folds a lane shuffle (`v_mov_b32` with a DPP control) into the instructions that use it.
//!
//! Most short VALU instructions can apply a shuffle to their first source themselves. The fused instruction reads the
//! other lanes where the user stands, and not where the move did, so the same lanes must be active at both: they are in
//! one block, with no write of exec between them. SSA sees to it that the source has not changed. `fuse` deals with the
//! lanes that the shuffle leaves out.
//!
//! The model is LLVM's GCNDPPCombine. That pass builds the new instructions as it goes and deletes them if one user
//! fails; here every user is planned before anything changes, so all fold or none does. And where it scans a few
//! instructions for a write of exec and then gives up, this one numbers the writes, so distance does not matter.

mod fuse;

use cranelift_entity::{EntitySet, SecondaryMap};

use self::fuse::{Fusion, Old, Rejection, Shuffle, Site};
use crate::analysis::dependences::remove_insts;
use crate::analysis::registers;
use crate::ir::{Block, Function, Inst, InstId, Operand, OperandKind, Position, Value, text};
use crate::target::{Op, RegSet, Target};
use crate::trace::dpp::{self as event, Refusal};
use crate::trace::{Field, Level, Trace};

fn is_shuffle(inst: &Inst) -> bool {
    matches!(inst.op, Op::v_mov_b32 | Op::v_mov_b64) && inst.modifiers.dpp.is_some()
}

pub fn run(function: &mut Function, trace: &mut Trace) {
    if !function.insts().any(is_shuffle) {
        return;
    }
    let mut combiner = Combiner::new(function, trace);
    for block in combiner.function.layout.clone() {
        if !combiner.function[block].insts.iter().any(is_shuffle) {
            continue;
        }
        let states = wave_states(combiner.function.target, &combiner.function[block]);
        for index in (0..states.len()).rev() {
            let position = Position { block, index };
            if is_shuffle(&combiner.function[position]) {
                combiner.combine(position, &states);
            }
        }
    }
    combiner.remove_dead_moves();
}

/// The state of the wave at an instruction.
#[derive(Clone, Copy)]
struct WaveState {
    /// How many writes of exec come before it in the block.
    exec_version: u32,
    vcc_live_after: bool,
}

/// By instruction.
fn wave_states(target: &'static Target, block: &Block) -> Vec<WaveState> {
    let (mut states, mut exec_version) = (Vec::with_capacity(block.insts.len()), 0);
    for inst in &block.insts {
        states.push(WaveState { exec_version, vcc_live_after: false });
        exec_version += u32::from(inst.writes_exec());
    }
    let mut live: RegSet =
        registers::read_by_exit(target, &block.exit).into_iter().flat_map(|regs| regs.iter()).collect();
    for (inst, state) in block.insts.iter().zip(&mut states).rev() {
        state.vcc_live_after = target.vcc().iter().any(|reg| live.contains(reg));
        registers::step_back(target, &mut live, inst);
    }
    states
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum User {
    Phi,
    Inst(Position),
}

/// A use of a shuffle's result.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    value: Value,
    user: User,
}

/// Why a shuffle stays.
struct Failure {
    reason: Refusal,
    /// The instruction that it is about, if any.
    user: Option<Position>,
}

impl From<Refusal> for Failure {
    fn from(reason: Refusal) -> Self {
        Self { reason, user: None }
    }
}

/// Instructions are only replaced until the very end, so positions stay true.
struct Combiner<'a> {
    function: &'a mut Function,
    trace: &'a mut Trace,
    definitions: SecondaryMap<Value, Option<Position>>,
    /// Sorted.
    uses: Vec<Use>,
    /// From before the pass.
    use_counts: SecondaryMap<Value, u32>,
    /// Values whose definition may have lost its last use.
    maybe_dead: Vec<Value>,
}

impl<'a> Combiner<'a> {
    fn new(function: &'a mut Function, trace: &'a mut Trace) -> Self {
        let mut definitions = SecondaryMap::with_capacity(function.value_count());
        let mut shuffled: EntitySet<Value> = EntitySet::with_capacity(function.value_count());
        for (position, inst) in function.positioned_insts() {
            for value in inst.defined() {
                definitions[value] = Some(position);
            }
            if is_shuffle(inst) {
                shuffled.extend(inst.defined());
            }
        }
        let by_phis = phi_inputs(function).map(|value| Use { value, user: User::Phi });
        let by_insts = function
            .positioned_insts()
            .flat_map(|(position, inst)| inst.used().map(move |value| Use { value, user: User::Inst(position) }));
        let mut uses: Vec<Use> = by_phis.chain(by_insts).filter(|found| shuffled.contains(found.value)).collect();
        uses.sort_unstable();
        Self { use_counts: count_uses(function), function, trace, definitions, uses, maybe_dead: Vec::new() }
    }

    /// An instruction as an event shows it.
    fn quoted(&self, position: Position) -> Field {
        let inst = &self.function[position];
        let text = if self.trace.wants(Level::Summary) { text::inst(self.function, inst) } else { String::new() };
        Field::Inst(inst.id, text.into())
    }

    /// Folds the shuffle at `position` if it can. `states` are those of its block.
    fn combine(&mut self, position: Position, states: &[WaveState]) {
        let mov = self.quoted(position);
        self.trace.record(|| event::Begin { mov: mov.clone() });
        match self.plan(position, &mov, states) {
            Ok(fusions) => {
                let users = fusions.len();
                for (user, fusion) in fusions {
                    self.replace_user(user, fusion, &mov);
                }
                self.maybe_dead.extend(self.function[position].defined());
                self.trace.record(|| event::Done { mov, committed: true, users });
            }
            Err(Failure { reason, user }) => {
                let user = user.map(|user| self.quoted(user));
                self.trace.record(|| event::Failed { mov: mov.clone(), user, reason, why: reason.meaning() });
                self.drop_unused_old(position);
                self.trace.record(|| event::Done { mov, committed: false, users: 0 });
            }
        }
    }

    fn replace_user(&mut self, position: Position, fusion: Fusion, mov: &Field) {
        let (user, function) = (self.quoted(position), &*self.function);
        self.trace.record(|| event::Combining { mov: mov.clone(), user: user.clone() });
        if let Some(commuted) = &fusion.commuted {
            self.trace.record(|| event::Commuted { user: user.clone(), text: text::inst(function, commuted) });
        }
        self.trace.record(|| event::Combined { user, text: text::inst(function, &fusion.fused) });
        self.function[position] = fusion.fused;
    }

    /// A shuffle that writes every lane needs no old value, which would cost a move and a tied register.
    fn drop_unused_old(&mut self, position: Position) {
        let inst = &mut self.function[position];
        if inst.modifiers.dpp.is_some_and(fuse::writes_every_lane)
            && let [_, old @ Operand { reg: None, .. }] = inst.uses_mut()
        {
            self.maybe_dead.extend(old.defined_values());
            old.values.fill(Value::UNDEF);
        }
    }

    /// What each user would become.
    fn plan(
        &mut self,
        position: Position,
        mov: &Field,
        states: &[WaveState],
    ) -> Result<Vec<(Position, Fusion)>, Failure> {
        let inst = &self.function[position];
        let is_fixed = |operand: &Operand| operand.reg.is_some();
        if inst.defs().iter().any(is_fixed) {
            return Err(Refusal::WritesPhysreg.into());
        }
        if inst.uses().iter().any(is_fixed) {
            return Err(Refusal::ReadsPhysreg.into());
        }
        let users = self.users_under_same_exec(position, states)?;

        let dpp = inst.modifiers.dpp.expect("it is a shuffle");
        let old = inst.uses().get(1).map_or(Old::Undefined, |old| self.classify(old));
        self.trace.record(|| {
            let (old, constant) = match old {
                Old::Undefined => ("undef", None),
                Old::Constant(digit @ 0..=9) => ("constant", Some(digit.to_string())),
                Old::Constant(bits) => ("constant", Some(format!("{bits:#x}"))),
                Old::Value(_) => ("value", None),
            };
            event::Old { mov: mov.clone(), old, constant, bound_ctrl: dpp.bound_ctrl }
        });
        let shuffle = Shuffle::new(inst, dpp, old)?;

        let mut fusions = Vec::with_capacity(users.len());
        for position in users {
            let user = self.quoted(position);
            self.trace.record(|| event::Try { mov: mov.clone(), user: user.clone() });
            let site = Site {
                function: self.function,
                vcc_live_after: states[position.index].vcc_live_after,
                carry_is_used: self.carry_is_used(&self.function[position]),
                is_canonical: &|value| self.is_canonical(value),
            };
            let reason = match shuffle.fuse(&self.function[position], &site) {
                Ok(fusion) => {
                    fusions.push((position, fusion));
                    continue;
                }
                Err(Rejection::Refused(reason)) => reason,
                Err(Rejection::Unshrinkable(reason)) => {
                    self.trace.record(|| event::NotShrinkable { user, reason, why: reason.meaning() });
                    Refusal::NotVop
                }
            };
            return Err(Failure { reason, user: Some(position) });
        }
        Ok(fusions)
    }

    /// The users of a shuffle, in order, provided that the same lanes are active at each.
    fn users_under_same_exec(&self, shuffle: Position, states: &[WaveState]) -> Result<Vec<Position>, Failure> {
        let mut users: Vec<User> = self.function[shuffle].defined().flat_map(|value| self.users_of(value)).collect();
        users.sort_unstable();
        users.dedup();
        let has_same_exec = |user: Position| {
            user.block == shuffle.block
                && self.function[user].exec_mode == self.function[shuffle].exec_mode
                && states[user.index].exec_version == states[shuffle.index].exec_version
        };
        let checked = users.into_iter().map(|user| match user {
            User::Inst(position) if has_same_exec(position) => Ok(position),
            User::Inst(position) => Err(Failure { reason: Refusal::ExecChanges, user: Some(position) }),
            User::Phi => Err(Refusal::ExecChanges.into()),
        });
        checked.collect()
    }

    fn users_of(&self, value: Value) -> impl Iterator<Item = User> + '_ {
        let first = self.uses.partition_point(|found| found.value < value);
        self.uses[first..].iter().take_while(move |found| found.value == value).map(|found| found.user)
    }

    fn carry_is_used(&self, user: &Inst) -> bool {
        user.defs().iter().skip(1).flat_map(Operand::defined_values).any(|value| self.use_counts[value] > 0)
    }

    fn definition(&self, value: Value) -> Option<&Inst> {
        self.definitions[value].map(|position| &self.function[position])
    }

    /// What a shuffle's old operand is. It looks through copies and moves for a constant.
    fn classify(&self, old: &Operand) -> Old {
        if old.defined_values().next().is_none() {
            return Old::Undefined;
        }
        let [mut value] = old.values[..] else { return Old::Value(None) };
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
        Old::Value(Some(old.values[0]))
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
    fn remove_dead_moves(mut self) {
        let mut use_counts = count_uses(self.function);
        let mut removed: EntitySet<InstId> = EntitySet::new();
        while let Some(value) = self.maybe_dead.pop() {
            let Some(position) = self.definitions[value] else { continue };
            let inst = &self.function[position];
            let is_move = matches!(inst.op, Op::copy | Op::v_mov_b32 | Op::v_mov_b64 | Op::s_mov_b32);
            let is_dead = is_move && !inst.has_effect() && inst.defined().all(|value| use_counts[value] == 0);
            if is_dead && removed.insert(inst.id) {
                for source in inst.used() {
                    use_counts[source] -= 1;
                    self.maybe_dead.push(source);
                }
            }
        }
        remove_insts(self.function, &removed);
    }
}

fn phi_inputs(function: &Function) -> impl Iterator<Item = Value> + '_ {
    let phis = function.layout.iter().flat_map(|&block| &function[block].phis);
    phis.flat_map(|phi| &phi.inputs).flat_map(|(_, values)| values.iter().copied())
}

/// After exec lowering, no branch uses a value.
fn count_uses(function: &Function) -> SecondaryMap<Value, u32> {
    let mut counts = SecondaryMap::new();
    counts.resize(function.value_count());
    for value in function.insts().flat_map(Inst::used).chain(phi_inputs(function)) {
        counts[value] += 1;
    }
    counts
}
