//! What is known of the input's lane masks, and the code that carries them out of divergent loops.
//!
//! A mask of the input is a boolean for each lane, and its bits for inactive lanes may be anything. So in general it
//! must be combined with exec before it is merged with other lanes' bits. The facts gathered here spare that step for
//! constants, and for masks whose inactive bits are known to be clear, such as a comparison's. LLVM's SILowerI1Copies
//! does the same merging for its `i1` phis.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::routes::{LaneSet, Routes};
use crate::analysis::cycles::CycleId;
use crate::diagnostic::Span;
use crate::ir::{BlockId, Cause, Condition, ExecMode, Exit, File, Function, Inst, Operand, Value, Values};
use crate::target::{Flags, Format, Op, Reg, Target};
use crate::trace::Trace;
use crate::trace::structurize::{self as event, LiveOutReason};

/// Some of the active lanes, in the cheapest form to compute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subset {
    None,
    All,
    /// Those of this mask, which has no bit of an inactive lane.
    Exactly(Values),
    /// Those whose bit in this mask is set.
    Where(Values),
    /// Those whose bit in this mask is clear.
    Unless(Values),
}

#[derive(Clone)]
enum Fact {
    /// Every lane's bit is this.
    Constant(bool),
    /// No bit is set outside these lanes.
    Within(LaneSet),
    /// It is the complement of this mask.
    Not(Values),
}

struct Mask {
    def_block: BlockId,
    fact: Option<Fact>,
}

/// A mask that a loop merges into in every iteration.
pub struct Carried {
    /// Its first unit.
    pub mask: Value,
    /// That of the outermost loop that it goes round.
    pub header: BlockId,
}

/// A mask that is read after a divergent loop that defines it.
struct Escaping {
    mask: Values,
    /// What takes its place outside.
    merged: Values,
    outermost_loop: CycleId,
    /// How many uses lie outside.
    uses: usize,
}

pub struct Masks<'a> {
    target: &'static Target,
    routes: &'a Routes<'a>,
    /// By the first unit.
    known: FxHashMap<Value, Mask>,
    /// The first units of the masks that lost a use by being folded.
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
        let mut masks = Self { target: function.target, routes, known: FxHashMap::default(), folded: Vec::new() };
        for &def_block in &function.layout {
            for phi in function[def_block].phis.iter().filter(|phi| function.is_whole_mask(&phi.def)) {
                masks.known.insert(phi.def[0], Mask { def_block, fact: None });
            }
            for inst in &function[def_block].insts {
                for def in inst.defs().iter().filter(|def| function.is_whole_mask(&def.values)) {
                    let fact = masks.deduce(inst, routes.of(def_block).lanes);
                    masks.known.insert(def.values[0], Mask { def_block, fact });
                }
            }
        }
        masks
    }

    /// Nothing is known of an operand that was put together from the parts of several masks.
    fn fact(&self, mask: &[Value]) -> Option<&Fact> {
        let first = mask.first()?;
        let is_whole = *mask == first.run(self.target.mask_size())[..];
        self.known.get(first).filter(|_| is_whole)?.fact.as_ref()
    }

    /// What holds of the mask that an instruction defines, when it runs with `lanes` active.
    fn deduce(&self, inst: &Inst, lanes: LaneSet) -> Option<Fact> {
        let (op, ops) = (inst.op, self.target.mask_ops());
        let is_within = |source: &Operand| {
            *source == self.target.exec().into()
                || matches!(self.fact(&source.values), Some(Fact::Within(own)) if *own == lanes)
        };
        let complement = |source: &Operand| {
            (source.values.len() == self.target.mask_size()).then(|| Fact::Not(source.values.clone()))
        };
        let stays_within = match inst.uses() {
            [source] if op == ops.mov && source.as_imm() == Some(0) => return Some(Fact::Constant(false)),
            [source] if op == ops.mov && source.as_imm() == Some(-1) => return Some(Fact::Constant(true)),
            [source] if op == ops.not => return complement(source),
            [source, ones] | [ones, source] if op == ops.xor && ones.as_imm() == Some(-1) => return complement(source),
            [first, second] if op == ops.and => is_within(first) || is_within(second),
            [first, _] if op == ops.andn2 => is_within(first),
            [first, second] if op == ops.or || op == ops.xor => is_within(first) && is_within(second),
            // A comparison writes 0 for the inactive lanes.
            _ => op.format() == Format::Vopc,
        };
        (stays_within && inst.exec_mode == ExecMode::Active).then_some(Fact::Within(lanes))
    }

    /// The lanes of `block` whose bit in `mask` equals `bit`.
    pub fn subset(&mut self, mask: &Values, bit: bool, block: BlockId) -> Subset {
        if bit && mask.iter().all(|unit| unit.is_undef()) {
            return Subset::None;
        }
        match self.fact(mask) {
            Some(&Fact::Constant(constant)) => {
                self.folded.push(mask[0]);
                if constant == bit { Subset::All } else { Subset::None }
            }
            Some(&Fact::Within(lanes)) if bit && lanes == self.routes.of(block).lanes => Subset::Exactly(mask.clone()),
            _ if bit => Subset::Where(mask.clone()),
            _ => Subset::Unless(mask.clone()),
        }
    }

    /// A branch on a negated mask is the opposite branch on the mask itself.
    pub fn fold_negations(&mut self, function: &mut Function) {
        for block in &mut function.blocks {
            while let Exit::Branch { condition: Condition::Mask(mask), taken, otherwise } = &mut block.exit
                && let Some(Fact::Not(source)) = self.fact(mask)
                && self.known.contains_key(&source[0])
            {
                let negated = std::mem::replace(mask, source.clone());
                self.folded.push(negated[0]);
                std::mem::swap(taken, otherwise);
            }
        }
    }

    /// Deletes the definitions that folding left without a use.
    pub fn remove_folded(self, function: &mut Function, trace: &mut Trace) {
        let Self { target, known, mut folded, .. } = self;
        if folded.is_empty() {
            return;
        }
        let used = used_values(function);
        let is_used = |mask: Value| mask.run(target.mask_size()).into_iter().any(|unit| used.contains(unit));
        folded.sort_by_key(|mask| (known[mask].def_block, *mask));
        folded.dedup();
        for masks in folded.chunk_by(|a, b| known[a].def_block == known[b].def_block) {
            for &mask in masks {
                trace.record(|| event::LiveAfterReplace { value: function.group(mask).values(), alive: is_used(mask) });
            }
            let block = known[&masks[0]].def_block;
            let mut scc_live_after = scc_liveness(function, block).into_iter().skip(1);
            function[block].insts.retain(|inst| {
                let its_scc_is_read = scc_live_after.next() == Some(true) && inst.writes_scc();
                let is_dead_mask = |def: Value| masks.binary_search(&def).is_ok() && !is_used(def);
                its_scc_is_read || !inst.defined().next().is_some_and(is_dead_mask)
            });
        }
    }

    /// Lanes leave a divergent loop in different iterations, and each must keep the bit that it last computed. So a
    /// mask that is read after the loop is merged, under exec, into one that goes round with it. The merge reads its
    /// own result; the repair of SSA turns that into a phi. Returns the merged masks, in ascending order.
    pub fn carry_out_of_loops(&mut self, function: &mut Function, trace: &mut Trace) -> Vec<Carried> {
        let frontiers = self.routes.frontiers;
        if frontiers.divergent_exits.is_empty() {
            return Vec::new();
        }
        let mut carried = Vec::new();
        for Escaping { mask, merged, outermost_loop, uses } in self.redirect_uses_after_loops(function) {
            let block = self.known[&mask[0]].def_block;
            trace.record(|| event::LiveOut { scope: block, value: mask.clone(), reason: LiveOutReason::Loop });
            trace.record(|| event::ReplaceReg { old: mask.clone(), new: merged.clone(), scope: "outside", uses });
            let subset = self.subset(&mask, true, block);
            merge_after_definition(function, block, &mask, subset, &merged);
            carried.push(Carried { mask: merged[0], header: frontiers.cycles.header(outermost_loop) });
        }
        debug_assert!(carried.is_sorted_by_key(|carried| carried.mask));
        carried
    }

    /// Makes each use of a mask outside its divergent loop read a new mask, which nothing defines yet.
    fn redirect_uses_after_loops(&self, function: &mut Function) -> Vec<Escaping> {
        let mut escaping: Vec<Escaping> = Vec::new();
        let mut index_of: FxHashMap<Value, usize> = FxHashMap::default();
        for position in 0..function.layout.len() {
            let id = function.layout[position];
            let mut block = std::mem::take(&mut function[id]);
            let mut redirect = |value: &mut Value, use_block: BlockId| {
                let Some(left_loop) = self.loop_left(function, *value, use_block) else { return };
                let mask = function.group(*value).values();
                let unit = value.index() - mask[0].index();
                let index = *index_of.entry(mask[0]).or_insert_with(|| {
                    let merged = function.new_values_like(&mask);
                    escaping.push(Escaping { mask, merged, outermost_loop: left_loop, uses: 0 });
                    escaping.len() - 1
                });
                let entry = &mut escaping[index];
                // An outer loop has the lower number.
                entry.outermost_loop = entry.outermost_loop.min(left_loop);
                if unit == 0 {
                    entry.uses += 1;
                }
                *value = entry.merged[unit];
            };
            for (pred, values) in block.phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
                for value in values {
                    redirect(value, *pred);
                }
            }
            for inst in block.insts.iter_mut().filter(|inst| inst.op != Op::debug_value) {
                for value in inst.uses_mut().iter_mut().flat_map(|source| &mut source.values) {
                    redirect(value, id);
                }
            }
            if let Exit::Branch { condition: Condition::Mask(mask), .. } = &mut block.exit {
                for value in mask {
                    redirect(value, id);
                }
            }
            function[id] = block;
        }
        escaping
    }

    /// If the value is part of a mask that is no constant: the outermost divergent loop that holds its definition and
    /// not `use_block`.
    fn loop_left(&self, function: &Function, value: Value, use_block: BlockId) -> Option<CycleId> {
        let group = function.group(value);
        if !group.is_mask {
            return None;
        }
        let mask = self.known.get(&group.first).filter(|mask| !matches!(mask.fact, Some(Fact::Constant(_))))?;
        let frontiers = self.routes.frontiers;
        let cycles = &frontiers.cycles;
        let left = cycles.around(mask.def_block).take_while(|&cycle| !cycles.contains(cycle, use_block));
        left.filter(|&cycle| frontiers.divergent_exits.contains(cycle)).last()
    }
}

/// By phis and instructions.
fn used_values(function: &Function) -> EntitySet<Value> {
    let mut used = EntitySet::with_capacity(function.value_count());
    for block in &function.blocks {
        let phi_inputs = block.phis.iter().flat_map(|phi| &phi.inputs).flat_map(|(_, values)| values).copied();
        used.extend(phi_inputs.chain(block.insts.iter().flat_map(Inst::used)));
    }
    used
}

/// Whether scc is live before each instruction of the block, and last before its branch.
fn scc_liveness(function: &Function, block: BlockId) -> Vec<bool> {
    let mut is_live = matches!(function[block].exit, Exit::Branch { condition: Condition::Scc, .. });
    let mut liveness = vec![is_live];
    for inst in function[block].insts.iter().rev() {
        let reads = inst.op.has(Flags::READS_SCC) || inst.uses().iter().any(|source| source.reg == Some(Reg::SCC));
        is_live = reads || (is_live && !inst.writes_scc());
        liveness.push(is_live);
    }
    liveness.reverse();
    liveness
}

/// Inserts `merged = (merged & !exec) | subset`, at the first place after the definition of `mask` where scc is dead.
/// If there is none, the code saves scc and restores it.
fn merge_after_definition(function: &mut Function, block: BlockId, mask: &Values, subset: Subset, merged: &Values) {
    let (target, span) = (function.target, function[block].span);
    let inactive_bits = function.new_mask();
    let sources = [merged.clone().into(), target.exec().into()];
    let mut code = vec![mask_inst(function, target.mask_ops().andn2, inactive_bits.clone().into(), &sources, span)];
    code.extend(add_subset(function, merged, Some(&inactive_bits), subset, span));

    let definition = function[block].insts.iter().position(|inst| inst.defined().any(|value| value == mask[0]));
    // A phi is defined before the first instruction.
    let earliest = definition.map_or(0, |index| index + 1);
    let at = match scc_liveness(function, block)[earliest..].iter().position(|&is_live| !is_live) {
        Some(distance) => earliest + distance,
        None => {
            let scc = function.new_value(File::Scalar);
            let save = mask_inst(function, Op::s_cselect_b32, scc.into(), &[Operand::imm(1), Operand::imm(0)], span);
            let restore = function.new_inst(Op::s_cmp_lg_u32, [], [scc.into(), Operand::imm(0)]);
            code.insert(0, save);
            code.push(restore.because(Cause::Mask, span));
            earliest
        }
    };
    function[block].insts.splice(at..at, code);
}

/// The code for `result = before | subset`, where a missing `before` is empty.
pub fn add_subset(
    function: &mut Function,
    result: &Values,
    before: Option<&Values>,
    subset: Subset,
    span: Span,
) -> Vec<Inst> {
    let (ops, exec) = (function.target.mask_ops(), Operand::from(function.target.exec()));
    let (op, sources) = match subset {
        Subset::None => (ops.mov, vec![Operand::imm(0)]),
        Subset::All => (ops.mov, vec![exec]),
        Subset::Exactly(mask) => (ops.mov, vec![mask.into()]),
        Subset::Where(mask) => (ops.and, vec![exec, mask.into()]),
        Subset::Unless(mask) => (ops.andn2, vec![exec, mask.into()]),
    };
    let Some(before) = before else { return vec![mask_inst(function, op, result.clone().into(), &sources, span)] };
    let mut code = Vec::with_capacity(2);
    let added = if op == ops.mov {
        sources[0].clone()
    } else {
        let lanes = Operand::from(function.new_mask());
        code.push(mask_inst(function, op, lanes.clone(), &sources, span));
        lanes
    };
    code.push(mask_inst(function, ops.or, result.clone().into(), &[before.clone().into(), added], span));
    code
}
