//! What is known of the input's lane masks, and the code that carries them out of divergent loops.

use rustc_hash::FxHashMap;

use super::routes::Routes;
use crate::analysis::cycles::CycleId;
use crate::analysis::frontiers::Frontiers;
use crate::diagnostic::Span;
use crate::ir::{BlockId, Cause, Condition, Exit, File, Function, Inst, Operand, Value, Values};
use crate::sort;
use crate::target::{Flags, Format, Op, Reg};
use crate::trace::Trace;
use crate::trace::structurize as event;

/// Some of the active lanes, in the cheapest form to compute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Share {
    None,
    All,
    /// The mask has no bit of another lane.
    Exactly(Values),
    Where(Values),
    Unless(Values),
}

#[derive(Clone, Copy)]
enum Fact {
    Constant(bool),
    /// The bits of inactive lanes are clear, for the stops whose lanes have this number.
    Clean(usize),
    Not([Value; 2]),
}

#[derive(Clone, Copy)]
struct Mask {
    home: BlockId,
    fact: Option<Fact>,
}

/// A mask that a loop merges into in every iteration, and that loop's header.
pub type Carried = (Value, BlockId);

pub struct Masks<'a> {
    routes: &'a Routes<'a>,
    /// By the first unit.
    known: FxHashMap<Value, Mask>,
    /// The masks that lost a use by being folded.
    folded: Vec<Value>,
}

pub fn mask_inst(function: &mut Function, op: Op, def: Operand, uses: &[Operand], span: Span) -> Inst {
    function.new_inst(op, [def], uses.iter().cloned()).because(Cause::Mask, span)
}

pub fn named_mask(function: &mut Function, name: &str) -> Values {
    let mask = function.new_mask();
    function.group_mut(mask[0]).name = Some(name.into());
    mask
}

impl<'a> Masks<'a> {
    pub fn new(function: &Function, routes: &'a Routes<'a>) -> Self {
        let mut masks = Self { routes, known: FxHashMap::default(), folded: Vec::new() };
        for &home in &function.layout {
            for phi in function[home].phis.iter().filter(|phi| function.is_whole_mask(&phi.def)) {
                masks.known.insert(phi.def[0], Mask { home, fact: None });
            }
            for inst in &function[home].insts {
                for def in inst.defs().iter().filter(|def| function.is_whole_mask(&def.values)) {
                    let fact = masks.deduce(inst, routes.of(home).lanes);
                    masks.known.insert(def.values[0], Mask { home, fact });
                }
            }
        }
        masks
    }

    fn fact(&self, mask: &[Value]) -> Option<Fact> {
        let [first, second] = *mask else { return None };
        self.known.get(&first).filter(|_| second.0 == first.0 + 1)?.fact
    }

    fn deduce(&self, inst: &Inst, lanes: usize) -> Option<Fact> {
        let is_clean = |source: &Operand| {
            *source == Operand::exec() || matches!(self.fact(&source.values), Some(Fact::Clean(own)) if own == lanes)
        };
        let negation = |source: &Operand| Some(Fact::Not(source.values.as_slice().try_into().ok()?));
        let clean_if = |holds: bool| holds.then_some(Fact::Clean(lanes));
        match (inst.op, inst.uses()) {
            (Op::s_mov_b64, [source]) if matches!(source.as_imm(), Some(0 | -1)) => {
                Some(Fact::Constant(source.as_imm() == Some(-1)))
            }
            (Op::s_not_b64, [source]) => negation(source),
            (Op::s_xor_b64, [source, ones] | [ones, source]) if ones.as_imm() == Some(-1) => negation(source),
            (Op::s_and_b64, [first, second]) => clean_if(is_clean(first) || is_clean(second)),
            (Op::s_andn2_b64, [first, _]) => clean_if(is_clean(first)),
            (Op::s_or_b64 | Op::s_xor_b64, [first, second]) => clean_if(is_clean(first) && is_clean(second)),
            (op, _) => clean_if(op.format() == Format::Vopc),
        }
    }

    /// The lanes of `block` whose bit in `mask` is `set`.
    pub fn share(&mut self, mask: &Values, set: bool, block: BlockId) -> Share {
        match self.fact(mask) {
            _ if mask.iter().all(|unit| unit.is_undef()) && set => Share::None,
            Some(Fact::Constant(value)) => {
                self.folded.push(mask[0]);
                if value == set { Share::All } else { Share::None }
            }
            Some(Fact::Clean(lanes)) if set && lanes == self.routes.of(block).lanes => Share::Exactly(mask.clone()),
            _ if set => Share::Where(mask.clone()),
            _ => Share::Unless(mask.clone()),
        }
    }

    /// A branch on a negated mask is the opposite branch on the mask itself.
    pub fn fold_negations(&mut self, function: &mut Function) {
        for block in &mut function.blocks {
            while let Exit::Branch { condition: Condition::Mask(mask), taken, otherwise } = &mut block.exit
                && let Some(Fact::Not(source)) = self.fact(mask)
                && self.known.contains_key(&source[0])
            {
                self.folded.push(mask[0]);
                *mask = Values::from_slice(&source);
                std::mem::swap(taken, otherwise);
            }
        }
    }

    /// Deletes the definitions that folding left without a use.
    pub fn remove_folded(mut self, function: &mut Function, trace: &mut Trace) {
        if self.folded.is_empty() {
            return;
        }
        let mut is_used = vec![false; function.value_count()];
        for block in &function.blocks {
            let inputs = block.phis.iter().flat_map(|phi| &phi.inputs).flat_map(|(_, values)| values).copied();
            inputs.chain(block.insts.iter().flat_map(Inst::used)).for_each(|value| is_used[value.index()] = true);
        }
        sort::by_key(&mut self.folded, |mask| (self.known[mask].home, *mask));
        self.folded.dedup();
        let alive = |mask: Value| is_used[mask.index()] || is_used[mask.index() + 1];
        for masks in self.folded.chunk_by(|a, b| self.known[a].home == self.known[b].home) {
            for &mask in masks {
                trace.record(|| event::LiveAfterReplace { value: function.group(mask).values(), alive: alive(mask) });
            }
            let home = self.known[&masks[0]].home;
            let mut scc_live = live_scc(function, home).into_iter().skip(1);
            function[home].insts.retain(|inst| {
                let scc_is_read = scc_live.next() == Some(true) && inst.writes_scc();
                scc_is_read
                    || !inst.defined().next().is_some_and(|def| masks.binary_search(&def).is_ok() && !alive(def))
            });
        }
    }

    /// Lanes leave a divergent loop in different iterations, and each must keep the bit that it last computed. So a
    /// mask that is read after the loop is merged, under exec, into one that goes round with it. The merge reads its
    /// own result; the repair of SSA turns that into a phi.
    pub fn carry_out_of_loops(
        &mut self,
        function: &mut Function,
        frontiers: &Frontiers,
        trace: &mut Trace,
    ) -> Vec<Carried> {
        if !frontiers.splits.contains(&true) {
            return Vec::new();
        }
        let cycles = &frontiers.cycles;
        // Each mask, the one that takes its place outside, and the outermost loop that it leaves.
        let mut leaving: Vec<(Value, Values, CycleId, usize)> = Vec::new();
        let mut index_of: FxHashMap<Value, usize> = FxHashMap::default();
        for position in 0..function.layout.len() {
            let id = function.layout[position];
            let mut block = std::mem::take(&mut function[id]);
            let mut redirect = |value: &mut Value, place: BlockId| {
                let group = function.group(*value);
                let Some(mask) = group.is_mask.then(|| self.known.get(&group.first)).flatten() else { return };
                let left = cycles.around(mask.home).take_while(|&cycle| !cycles.contains(cycle, place));
                let Some(cycle) = left.filter(|cycle| frontiers.splits[cycle.index()]).last() else { return };
                if matches!(mask.fact, Some(Fact::Constant(_))) {
                    return;
                }
                let (first, values) = (group.first, group.values());
                let index = *index_of.entry(first).or_insert_with(|| {
                    leaving.push((first, function.new_values_like(&values), cycle, 0));
                    leaving.len() - 1
                });
                let (_, merged, outermost, uses) = &mut leaving[index];
                (*outermost, *uses) = (cycle.min(*outermost), *uses + usize::from(*value == first));
                *value = merged[(value.0 - first.0) as usize];
            };
            for (pred, values) in block.phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
                values.iter_mut().for_each(|value| redirect(value, *pred));
            }
            for inst in block.insts.iter_mut().filter(|inst| inst.op != Op::debug_value) {
                inst.uses_mut().iter_mut().flat_map(|source| &mut source.values).for_each(|value| redirect(value, id));
            }
            if let Exit::Branch { condition: Condition::Mask(mask), .. } = &mut block.exit {
                mask.iter_mut().for_each(|value| redirect(value, id));
            }
            function[id] = block;
        }
        let carry = |(first, merged, cycle, uses): (Value, Values, CycleId, usize)| {
            let (home, mask) = (self.known[&first].home, function.group(first).values());
            trace.record(|| event::LiveOut { scope: home, value: mask.clone(), reason: "loop" });
            trace.record(|| event::ReplaceReg { old: mask.clone(), new: merged.clone(), scope: "outside", uses });
            let share = self.share(&mask, true, home);
            merge_after_definition(function, home, &mask, share, &merged);
            (merged[0], cycles.header(cycle))
        };
        leaving.into_iter().map(carry).collect()
    }
}

/// Whether scc is live before each instruction of the block, and before its branch.
fn live_scc(function: &Function, block: BlockId) -> Vec<bool> {
    let mut live = vec![matches!(function[block].exit, Exit::Branch { condition: Condition::Scc, .. })];
    for inst in function[block].insts.iter().rev() {
        let names_scc = inst.uses().iter().any(|source| source.reg == Some(Reg::SCC));
        live.push(inst.op.has(Flags::READS_SCC) || names_scc || (live[live.len() - 1] && !inst.writes_scc()));
    }
    live.reverse();
    live
}

fn merge_after_definition(function: &mut Function, home: BlockId, mask: &Values, share: Share, merged: &Values) {
    let span = function[home].span;
    let others = function.new_mask();
    let mut code = vec![mask_inst(
        function,
        Op::s_andn2_b64,
        others.clone().into(),
        &[merged.clone().into(), Operand::exec()],
        span,
    )];
    code.extend(add_share(function, merged, Some(&others), share, span));

    let defined = function[home].insts.iter().position(|inst| inst.defined().any(|value| value == mask[0]));
    let earliest = defined.map_or(0, |index| index + 1);
    let free = live_scc(function, home)[earliest..].iter().position(|&live| !live);
    if free.is_none() {
        let flag = function.new_value(File::Scalar);
        code.insert(0, mask_inst(function, Op::s_cselect_b32, flag.into(), &[Operand::imm(1), Operand::imm(0)], span));
        code.push(function.new_inst(Op::s_cmp_lg_u32, [], [flag.into(), Operand::imm(0)]).because(Cause::Mask, span));
    }
    let at = earliest + free.unwrap_or(0);
    function[home].insts.splice(at..at, code);
}

/// The code for `result = before | share`, where a missing `before` is empty.
pub fn add_share(
    function: &mut Function,
    result: &Values,
    before: Option<&Values>,
    share: Share,
    span: Span,
) -> Vec<Inst> {
    let (op, sources) = match share {
        Share::None => (Op::s_mov_b64, vec![Operand::imm(0)]),
        Share::All => (Op::s_mov_b64, vec![Operand::exec()]),
        Share::Exactly(mask) => (Op::s_mov_b64, vec![mask.into()]),
        Share::Where(mask) => (Op::s_and_b64, vec![Operand::exec(), mask.into()]),
        Share::Unless(mask) => (Op::s_andn2_b64, vec![Operand::exec(), mask.into()]),
    };
    let Some(before) = before else { return vec![mask_inst(function, op, result.clone().into(), &sources, span)] };
    let mut code = Vec::with_capacity(2);
    let added = if op == Op::s_mov_b64 {
        sources[0].clone()
    } else {
        let part = Operand::from(function.new_mask());
        code.push(mask_inst(function, op, part.clone(), &sources, span));
        part
    };
    code.push(mask_inst(function, Op::s_or_b64, result.clone().into(), &[before.clone().into(), added], span));
    code
}
