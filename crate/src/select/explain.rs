//! Selection's large decisions, as trace events.
//!
//! They are read off the facts that lowering goes by, so that a compile without a trace does no work for them. One
//! instruction of the input may have become many values, and is reported once for each thing there is to say.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use super::facts::Facts;
use super::facts::intrinsics::Intrinsics;
use super::facts::scalar::scalar_load_obstacle;
use super::facts::uniformity::{Cause, Divergent, Uniformity};
use super::lower::waterfall::varying_operands;
use crate::diagnostic::LineIndex;
use crate::llvm::{Function, Module, Op, Space, Type, Value};
use crate::trace::select::{self as events, Divergence, VectorLoadReason};
use crate::trace::{Level, Trace};

pub struct Explainer<'a> {
    module: &'a Module<'a>,
    lines: LineIndex<'a>,
    trace: &'a mut Trace,
}

impl<'a> Explainer<'a> {
    /// `None` if the trace is off.
    pub fn new(module: &'a Module<'a>, trace: &'a mut Trace) -> Option<Self> {
        trace.wants(Level::Summary).then(|| Self { module, lines: LineIndex::new(module.source), trace })
    }

    /// `index` is the function's among those of the program.
    pub fn explain(&mut self, index: usize, function: &Function, facts: &Facts, intrinsics: &Intrinsics) {
        self.trace.enter_function(index);
        self.divergence(function, facts, intrinsics);
        self.loads(function, facts);
        self.waterfalls(function, facts, intrinsics);
    }

    fn waterfalls(&mut self, function: &Function, facts: &Facts, intrinsics: &Intrinsics) {
        for value in function.insts() {
            let varying = varying_operands(function, &function[value], facts, intrinsics);
            if !varying.is_empty() {
                let operands = varying.iter().map(|&index| self.name(function, function[value].args[index])).collect();
                let line = self.line(function, value);
                self.trace.record(|| events::Waterfall { line, operands });
            }
        }
    }

    fn divergence(&mut self, function: &Function, facts: &Facts, intrinsics: &Intrinsics) {
        // The steps that lead up to a `readfirstlane` may be divergent, but the instruction that they belong to is not.
        let mut settled = EntitySet::new();
        for inst in function.insts().map(|value| &function[value]) {
            if matches!(inst.op, Op::Target(id, _) if intrinsics.uniformity(id) == Uniformity::Always) {
                settled.insert(inst.origin);
            }
        }
        for &Divergent { value, cause } in &facts.divergent.in_order {
            let inst = &function[value];
            if inst.op == Op::Branch {
                let (line, condition) = (self.line(function, value), self.name(function, inst.args[0]));
                self.trace.record(|| events::DivergentBranch { line, condition });
            }
            if inst.ty == Type::Void || self.module.origin(inst).name.is_empty() || !settled.insert(inst.origin) {
                continue;
            }
            let (name, line) = (self.name(function, value), self.line(function, value));
            let (reason, branch) = match cause {
                Cause::Operand(operand) => {
                    let operand = self.name(function, operand);
                    self.trace.record(|| events::DivergentOperand { value: name, line, operand });
                    continue;
                }
                Cause::Nature(reason) => (reason, None),
                Cause::Join(branch) => (Divergence::Join, Some(branch)),
                Cause::CycleExit(branch) => (Divergence::LoopExit, Some(branch)),
                Cause::Irreducible(branch) => (Divergence::Irreducible, Some(branch)),
            };
            let branch_line = branch.map(|branch| self.line(function, branch));
            self.trace.record(|| events::Divergent { value: name, line, reason, why: reason.meaning(), branch_line });
        }
    }

    /// Loads from LDS and from private memory are left out, since none of them is ever scalar.
    fn loads(&mut self, function: &Function, facts: &Facts) {
        let mut reported = FxHashSet::default();
        for value in function.insts() {
            let inst = &function[value];
            let Op::Load(access) = inst.op else { continue };
            if matches!(access.space, Space::Local | Space::Private) {
                continue;
            }
            let reason = match scalar_load_obstacle(self.module.target, access, inst.flags) {
                // A flat load is divergent even at a uniform address.
                Some(VectorLoadReason::Space) if !facts.is_divergent(inst.args[0]) => Some(VectorLoadReason::Space),
                _ if facts.is_divergent(value) => Some(VectorLoadReason::DivergentAddress),
                obstacle => obstacle,
            };
            if !reported.insert((inst.origin, reason.map(VectorLoadReason::word))) {
                continue;
            }
            let (value, line) = (self.name(function, value), self.line(function, value));
            match reason {
                Some(reason) => self.trace.record(|| events::VectorLoad { value, line, reason, why: reason.meaning() }),
                None => self.trace.record(|| events::ScalarLoad { value, line }),
            }
        }
    }

    /// The line of the instruction that a value comes from, or else of its function.
    fn line(&self, function: &Function, value: Value) -> u32 {
        let span = self.module.origin(&function[value]).span;
        self.lines.line(if span.is_empty() { function.span.start } else { span.start })
    }

    fn name(&self, function: &Function, value: Value) -> String {
        match self.module.text(self.module.origin(&function[value]).name) {
            "" => format!("a value of line {}", self.line(function, value)),
            name => format!("%{name}"),
        }
    }
}
