//! Copies a function through a builder, without its dead code and needless phis, and lets a pass change it on the way.

use super::builder::Builder;
use crate::llvm::{BlockId, Function, Inst, KnownBits, Op, SourceOp, Type, Value};

/// Blocks are visited in pre-order of the dominator tree.
pub trait Rewrite {
    /// Whether a value is copied. One that is not, but is named by one that is, becomes undefined.
    fn keeps(&self, _old: Value) -> Option<bool> {
        None
    }

    /// A phi may be given a narrower integer type, or a pointer type of a specific space.
    fn phi_type(&self, old: &Function, phi: Value) -> Type {
        old[phi].ty
    }

    /// What may still be assumed of the bits of a phi.
    fn phi_bits(&self, _phi: Value) -> u64 {
        u64::MAX
    }

    /// Comes before any value of the block is made, so it can add phis.
    fn enter(&mut self, _new: &mut Rebuilder) {}

    /// The new value for an instruction, whose operands are already new ones. `None` copies it.
    fn rewrite(&mut self, new: &mut Rebuilder, old: Value, inst: &mut Inst) -> Option<Value>;

    fn leave(&mut self, _new: &mut Rebuilder) {}
}

pub struct Rebuilder<'a> {
    pub old: &'a Function,
    pub builder: Builder,
    pub edge_slots: Vec<[usize; 2]>,
    new_values: Vec<Value>,
}

impl Rebuilder<'_> {
    /// The copy of a value that has been passed.
    pub fn value(&mut self, old: Value) -> Value {
        if self.new_values[old.index()] == Value::NONE {
            let inst = &self.old[old];
            let op = if inst.block == BlockId::NONE { inst.op } else { Op::Undef };
            self.new_values[old.index()] = self.builder.op(op, inst.ty, &[]);
        }
        self.new_values[old.index()]
    }

    /// What holds for the copies of these values, if all have been made.
    fn known_of_all(&self, values: &[Value]) -> Option<KnownBits> {
        let known = |&value: &Value| match self.old[value].block {
            BlockId::NONE => Some(self.old.known[value.index()]),
            block if block == self.builder.block => None,
            _ => self.builder.function.known.get(self.new_values[value.index()].index()).copied(),
        };
        values.iter().map(known).reduce(|all, next| Some(all?.meet(next?)))?
    }

    fn coerce(&mut self, value: Value, ty: Type) -> Value {
        match self.builder.ty(value) {
            from if from == ty => value,
            Type::Ptr(_) => self.builder.op(Op::Source(SourceOp::SpaceCast), ty, &[value]),
            _ => self.builder.resize(value, ty, Op::ZExt),
        }
    }
}

pub fn live_values(function: &Function) -> Vec<bool> {
    let mut is_live = vec![false; function.values.len()];
    let mut work = Vec::with_capacity(function.values.len());
    function.insts().filter(|&value| function[value].is_needed()).for_each(|value| work.push(value));
    while let Some(value) = work.pop() {
        is_live[value.index()] = true;
        for &arg in &function[value].args {
            if !std::mem::replace(&mut is_live[arg.index()], true) {
                work.push(arg);
            }
        }
    }
    is_live
}

/// Drops unused stack slots too.
pub fn remove_dead_code(function: &mut Function) {
    let is_live = live_values(function);
    function.blocks.iter_mut().for_each(|block| block.insts.retain(|value| is_live[value.index()]));
    let slots = std::mem::take(&mut function.slots);
    for (inst, is_live) in function.values.iter_mut().zip(is_live).filter(|_| !slots.is_empty()) {
        if let Op::SlotAddress(slot) = inst.op {
            inst.op = if is_live { Op::SlotAddress(function.slots.len() as u32) } else { Op::Undef };
            function.slots.extend(is_live.then_some(slots[slot as usize]));
        }
    }
}

/// For each phi that always has the value of one other, that one.
fn copies(function: &Function) -> Vec<Value> {
    let mut copy_of = vec![Value::NONE; function.values.len()];
    let mut phis = Vec::with_capacity(32);
    function.block_ids().for_each(|block| phis.extend_from_slice(function.phis(block)));
    let resolve = |copy_of: &[Value], value| {
        std::iter::successors(Some(value), |value: &Value| {
            Some(copy_of[value.index()]).filter(|&next| next != Value::NONE)
        })
        .last()
        .unwrap_or(value)
    };
    // Each round sees through one more level of loops. What is left is merely not optimal.
    for _ in 0..8 {
        let mut changed = false;
        for &phi in &phis {
            let mut others = function[phi].args.iter().map(|&arg| resolve(&copy_of, arg)).filter(|&arg| arg != phi);
            if let Some(first) = others.next().filter(|&first| others.all(|other| other == first)) {
                changed |= std::mem::replace(&mut copy_of[phi.index()], first) == Value::NONE;
            }
        }
        if !changed {
            break;
        }
    }
    phis.iter().for_each(|&phi| {
        copy_of[phi.index()] = Some(resolve(&copy_of, phi)).filter(|&to| to != phi).unwrap_or(Value::NONE)
    });
    copy_of
}

pub fn rebuild(mut old: Function, pass: &mut dyn Rewrite) -> Function {
    let builder = Builder::like(&mut old);
    let old = &old;
    let is_live = if pass.keeps(Value(0)).is_some() { Vec::new() } else { live_values(old) };
    let copy_of = copies(old);
    let order = builder.dominators.order().to_vec();
    let mut new =
        Rebuilder { old, builder, edge_slots: old.edge_slots(), new_values: vec![Value::NONE; old.values.len()] };
    let mut phis = Vec::new();
    for block in order {
        new.builder.block = block;
        pass.enter(&mut new);
        let keeps = |pass: &dyn Rewrite, value: Value| pass.keeps(value).unwrap_or_else(|| is_live[value.index()]);
        for &phi in old.phis(block).iter().filter(|&&phi| keeps(pass, phi) && copy_of[phi.index()] == Value::NONE) {
            let ty = pass.phi_type(old, phi);
            let kept_bits = if ty.is_int() { pass.phi_bits(phi) & super::demanded::all_of(old[phi].ty) } else { 0 };
            let known = match new.known_of_all(&old[phi].args).filter(|_| ty == old[phi].ty) {
                Some(known) => known,
                None => KnownBits::of_phi(old, phi).restricted(kept_bits, ty.bits()),
            };
            new.builder.origin = old[phi].origin;
            new.new_values[phi.index()] = new.builder.phi(ty, known);
            phis.push((phi, new.new_values[phi.index()]));
        }
        for &value in &old[block].insts {
            if !keeps(pass, value) {
                continue;
            }
            let inst = &old[value];
            new.builder.origin = inst.origin;
            new.new_values[value.index()] = match inst.op {
                Op::Phi if copy_of[value.index()] != Value::NONE => new.value(copy_of[value.index()]),
                Op::Phi => new.coerce(new.new_values[value.index()], inst.ty),
                _ => {
                    let mut inst = Inst { flags: inst.flags, ..Inst::new(inst.op, inst.ty, &inst.args) };
                    inst.args.iter_mut().for_each(|arg| *arg = new.value(*arg));
                    let rewritten = pass.rewrite(&mut new, value, &mut inst);
                    rewritten.unwrap_or_else(|| new.builder.emit(inst.op, inst.ty, &inst.args, inst.flags))
                }
            };
        }
        pass.leave(&mut new);
    }
    for (phi, new_phi) in phis {
        new.builder.origin = old[phi].origin;
        for (slot, &pred) in old[old[phi].block].preds.iter().enumerate() {
            new.builder.block = pred;
            let arg = new.value(old[phi].args[slot]);
            new.builder.function[new_phi].args[slot] = new.coerce(arg, new.builder.ty(new_phi));
        }
    }
    new.builder.finish()
}
