//! Markers that give values to the source's variables.

use fixedbitset::FixedBitSet;

use super::Selector;
use crate::ir::{self, VariableId};
use crate::llvm::{Function, Op, Query, Type, Value};
use crate::select::graph::node::{Node, Role};
use crate::target::Op as Machine;

/// The values from which another of the same origin is computed. One ends a run if the rest was moved to its use.
pub(super) fn steps(function: &Function) -> FixedBitSet {
    let mut steps = FixedBitSet::with_capacity(function.values.len());
    for inst in function.blocks.iter().flat_map(|block| &block.insts).map(|&value| &function[value]) {
        let own = inst.args.iter().filter(|&&arg| !inst.is_phi() && function[arg].origin == inst.origin);
        steps.extend(own.map(|arg| arg.index()));
    }
    steps
}

impl Selector<'_, '_> {
    /// `run` is what one instruction of the input became: the pieces of a vector, or steps of which the last is the
    /// result.
    pub(super) fn note_variables(&mut self, run: &[Value]) {
        let (source, last) = (self.source, run[run.len() - 1]);
        let Some(part) = self.module.origin(&source[last]).variable else { return };
        let (part, bits) = (&self.module.variables[part.index()], source[last].ty.bits());
        let are_alike =
            run.iter().all(|&value| source[value].op == source[last].op && source[value].ty == source[last].ty);
        if are_alike && part.size() == Some(bits * run.len() as u32) {
            for (&piece, index) in run.iter().zip(0..) {
                self.mark(piece, part.name_of_piece(index * bits, bits));
            }
        } else if are_alike && source[last].is_phi() && run.len() > 1 {
            run.iter().for_each(|&piece| self.mark(piece, part.name_for(bits)));
        } else {
            let is_whole_load = matches!(source[last].op, Op::Load(_)) && part.size() == Some(bits);
            // A merged load has the origin of its first member, and holds the others too.
            let holds_more = part.size().is_some_and(|size| bits > size.next_multiple_of(32));
            if is_whole_load || !(holds_more || self.steps.contains(last.index())) {
                self.mark(last, part.name_for(bits));
            }
        }
    }

    fn mark(&mut self, value: Value, name: String) {
        let inst = &self.source[value];
        if inst.op == Op::Query(Query::KernargPtr) || inst.ty == Type::I1 {
            return;
        }
        let Some(content) = self.lowered[value] else { return };
        let variables = &mut self.function.variables;
        let variable = *self.variables.entry(name).or_insert_with_key(|name| {
            variables.push(ir::Variable { name: name.clone() });
            VariableId::new(variables.len() - 1)
        });
        self.graph.push(Node::new(Machine::debug_value, &[content]).with_role(Role::Debug(variable)));
    }
}
