//! Adds the copies between VGPRs and AGPRs, so that each operand and each phi is of one class, and of one that suits it.
//!
//! A source of the wrong class is copied just before its instruction, a result just after, and a phi's input at the end
//! of its predecessor. Constants are made in the class that wants them. The copies are machine instructions from the
//! start, so each allocator sees only a result or a source of its own class in them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::class_leader;
use crate::alloc::normalize::used_values;
use crate::alloc::remat::{Recipe, Recipes, constant_move, fits_agpr};
use crate::alloc::task::{Task, is_result};
use crate::diagnostic::Span;
use crate::ir::{BlockId, Cause, File, Function, Inst, InstId, Operand, RegClass, Value};
use crate::target::Op;
use crate::trace::{Trace, agprs as event};

/// A copy serves the later uses in its block that come within this many instructions of the last. Keeping it for longer
/// would bring back the pressure that the AGPR was to take.
const REUSE_DISTANCE: usize = 32;

pub fn run(task: &mut Task) {
    let (function, order) = (&mut *task.function, task.graph.order());
    let constants = Recipes::for_constants_in(function, |result| is_vector(function, result));
    // A phi's class is that of its first unit, and must be settled before any use is looked at.
    for &block in order {
        let phis = std::mem::take(&mut function[block].phis);
        for phi in &phis {
            for &result in &phi.def {
                function.set_class(result, function.class(phi.def[0]));
            }
        }
        function[block].phis = phis;
    }

    let mut converter =
        Converter { function, trace: task.trace, constants, out: Vec::new(), copies: FxHashMap::default() };
    for &block in order {
        for inst in std::mem::take(&mut converter.function[block].insts) {
            converter.convert(inst);
        }
        for &successor in task.graph.cfg.succs(block) {
            converter.convert_phi_inputs(block, successor);
        }
        converter.function[block].insts = std::mem::take(&mut converter.out);
        converter.copies.clear();
    }
    drop_unused_constants(task.function);
}

fn is_vector(function: &Function, operand: &Operand) -> bool {
    operand.values.first().is_some_and(|&value| function.file(value) == File::Vector)
}

/// A value's copy in the other class.
struct OtherCopy {
    value: Value,
    /// The length of the block's code when it was last wanted.
    used_at: usize,
}

struct Converter<'a> {
    function: &'a mut Function,
    trace: &'a mut Trace,
    constants: Recipes,
    /// These two are of the block at hand.
    out: Vec<Inst>,
    copies: FxHashMap<Value, OtherCopy>,
}

impl Converter<'_> {
    fn convert(&mut self, mut inst: Inst) {
        let is_in_agpr = |value: &Value| self.function.class(*value) == RegClass::Agpr;
        if inst.op == Op::debug_value || !inst.operands.iter().flat_map(|operand| &operand.values).any(is_in_agpr) {
            return self.out.push(inst);
        }
        if inst.constant().is_some() && inst.defs()[0].reg.is_none() {
            for value in inst.defined() {
                self.define_constant(value, Cause::Source, inst.span);
            }
            return;
        }

        let classes: SmallVec<[RegClass; 8]> =
            (0..inst.operands.len()).map(|index| self.class_for(&inst, index)).collect();
        let mut late_copies = Vec::new();
        for (index, class) in classes.into_iter().enumerate() {
            if !is_vector(self.function, &inst.operands[index]) {
                continue;
            }
            for (unit, value) in inst.operands[index].values.clone().into_iter().enumerate() {
                if self.function.class(value) == class {
                    continue;
                }
                inst.operands[index].values[unit] = if is_result(&inst, index) {
                    let temporary = self.new_value_for(value, class);
                    late_copies.push((value, temporary));
                    temporary
                } else {
                    self.in_other_class(value, Some(inst.id), inst.span)
                };
            }
        }
        let (id, span) = (inst.id, inst.span);
        self.out.push(inst);
        for (value, temporary) in late_copies {
            self.push_copy(value, temporary, span);
            self.record_copy(Some(id), value, value);
            self.copies.insert(value, OtherCopy { value: temporary, used_at: self.out.len() });
        }
    }

    /// Operands that may be in either class go by the first of them, and that by most of its units.
    fn class_for(&self, inst: &Inst, index: usize) -> RegClass {
        let Some(leader) = class_leader(inst, index) else { return RegClass::Vgpr };
        let units = inst.operands[leader].values.iter().filter(|&&value| !self.constants.has(value));
        let lead: isize = units.map(|&value| if self.function.class(value) == RegClass::Agpr { 1 } else { -1 }).sum();
        let is_all_agprs =
            || inst.operands[leader].values.iter().all(|&value| self.function.class(value) == RegClass::Agpr);
        if lead > 0 || is_all_agprs() { RegClass::Agpr } else { RegClass::Vgpr }
    }

    fn convert_phi_inputs(&mut self, pred: BlockId, block: BlockId) {
        let mut phis = std::mem::take(&mut self.function[block].phis);
        for phi in &mut phis {
            let class = self.function.class(phi.def[0]);
            let inputs = phi.inputs.iter_mut().filter(|(from, _)| *from == pred && class != RegClass::Sgpr);
            for input in inputs.flat_map(|(_, inputs)| inputs) {
                if !input.is_undef() && self.function.class(*input) != class {
                    // Each phi gets a copy of its own, which can then share its register.
                    self.copies.remove(input);
                    *input = self.in_other_class(*input, None, self.function[pred].span);
                }
            }
        }
        self.function[block].phis = phis;
    }

    fn in_other_class(&mut self, value: Value, user: Option<InstId>, span: Span) -> Value {
        let now = self.out.len();
        if let Some(copy) = self.copies.get_mut(&value).filter(|copy| now - copy.used_at <= REUSE_DISTANCE) {
            copy.used_at = now;
            return copy.value;
        }
        let class = if self.function.class(value) == RegClass::Agpr { RegClass::Vgpr } else { RegClass::Agpr };
        let copy = self.new_value_for(value, class);
        if let Some(&Recipe::Constant { bits, definition }) = self.constants.of(value) {
            self.constants.insert(copy, Recipe::Constant { bits, definition });
            self.define_constant(copy, Cause::Remat(definition), span);
        } else {
            self.push_copy(copy, value, span);
            self.record_copy(user, value, copy);
            self.copies.insert(value, OtherCopy { value: copy, used_at: now });
        }
        copy
    }

    fn define_constant(&mut self, value: Value, cause: Cause, span: Span) {
        let bits = self.constants.bits(value).expect("it is a constant");
        let is_direct = self.function.class(value) == RegClass::Vgpr || fits_agpr(bits);
        let first = if is_direct { value } else { self.new_value_for(value, RegClass::Vgpr) };
        self.out.push(constant_move(self.function, first.into(), bits).because(cause, span));
        if !is_direct {
            self.push_copy(value, first, span);
        }
    }

    fn new_value_for(&mut self, value: Value, class: RegClass) -> Value {
        let new = self.function.new_values_like(&[value])[0];
        self.function.set_class(new, class);
        new
    }

    fn push_copy(&mut self, to: Value, from: Value, span: Span) {
        let is_write = self.function.class(to) == RegClass::Agpr;
        let op = if is_write { Op::v_accvgpr_write_b32 } else { Op::v_accvgpr_read_b32 };
        self.out.push(self.function.new_inst(op, [to.into()], [from.into()]).because(Cause::ClassCopy, span));
    }

    fn record_copy(&mut self, inst: Option<InstId>, value: Value, to: Value) {
        self.trace.record(|| event::Cross { inst, value, to_agpr: self.function.class(to) == RegClass::Agpr });
    }
}

/// A constant is left without uses if all of them have made it again in the other class.
fn drop_unused_constants(function: &mut Function) {
    let is_used = used_values(function);
    for block in &mut function.blocks {
        block.insts.retain(|inst| {
            let is_constant = inst.is_vector() && inst.constant().is_some() && !inst.has_effect();
            !is_constant || inst.defined().any(|value| is_used[value])
        });
    }
}
