//! Copies a function through a builder, without its dead code and needless phis, and lets a pass change it on the way.
//!
//! Blocks are copied in pre-order of the dominator tree, so every operand but a phi's is copied before its user. Phis are
//! made empty and filled in at the end. Since each instruction goes through the builder again, whatever a pass changes
//! is folded into its users in the same walk, and no pass needs use lists or a clean-up of its own.

use super::builder::Builder;
use super::demanded::all_of;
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
    /// By block, as [`Function::edge_slots`] gives them.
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

    fn copy(&mut self, pass: &mut dyn Rewrite, value: Value) -> Value {
        let old = &self.old[value];
        let mut inst = Inst { flags: old.flags, ..Inst::new(old.op, old.ty, &old.args) };
        for arg in &mut inst.args {
            *arg = self.value(*arg);
        }
        let rewritten = pass.rewrite(self, value, &mut inst);
        rewritten.unwrap_or_else(|| self.builder.emit(inst.op, inst.ty, &inst.args, inst.flags))
    }

    fn open_phi(&mut self, pass: &dyn Rewrite, phi: Value) -> OpenPhi {
        let (old, ty) = (&self.old[phi], pass.phi_type(self.old, phi));
        let known = match self.known_of_all(&old.args) {
            Some(known) if ty == old.ty => known,
            // In a loop, only the old function can tell.
            _ => {
                let kept_bits = if ty.is_int() { pass.phi_bits(phi) & all_of(old.ty) } else { 0 };
                KnownBits::of_phi(self.old, phi).restricted(kept_bits, ty.bits())
            }
        };
        self.builder.origin = old.origin;
        self.new_values[phi.index()] = self.builder.phi(ty, known);
        OpenPhi { old: phi, new: self.new_values[phi.index()] }
    }

    /// An operand that needs another type gets it at the end of its predecessor.
    fn close_phi(&mut self, phi: OpenPhi) {
        let old = &self.old[phi.old];
        self.builder.origin = old.origin;
        for (slot, &pred) in self.old[old.block].preds.iter().enumerate() {
            self.builder.block = pred;
            let arg = self.value(old.args[slot]);
            self.builder.function[phi.new].args[slot] = self.coerce(arg, self.builder.ty(phi.new));
        }
    }

    fn coerce(&mut self, value: Value, ty: Type) -> Value {
        match self.builder.ty(value) {
            from if from == ty => value,
            Type::Ptr(_) => self.builder.op(Op::Source(SourceOp::SpaceCast), ty, &[value]),
            _ => self.builder.resize(value, ty, Op::ZExt),
        }
    }
}

/// By value: whether an instruction with an effect depends on it.
pub fn live_values(function: &Function) -> Vec<bool> {
    let mut is_live = vec![false; function.values.len()];
    let mut work = Vec::with_capacity(function.values.len());
    for value in function.insts() {
        if function[value].is_needed() {
            work.push(value);
        }
    }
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
    for block in &mut function.blocks {
        block.insts.retain(|value| is_live[value.index()]);
    }
    if function.slots.is_empty() {
        return;
    }
    let slots = std::mem::take(&mut function.slots);
    for (inst, is_live) in function.values.iter_mut().zip(is_live) {
        let Op::SlotAddress(slot) = inst.op else { continue };
        if is_live {
            inst.op = Op::SlotAddress(function.slots.len() as u32);
            function.slots.push(slots[slot as usize]);
        } else {
            inst.op = Op::Undef;
        }
    }
}

/// Each round sees through one more level of loops. A phi that is left is merely not optimal.
const COPY_ROUNDS: usize = 8;

/// By value: for a phi whose operands are itself and one other value, that value. Otherwise `Value::NONE`.
fn copies(function: &Function) -> Vec<Value> {
    let mut copy_of = vec![Value::NONE; function.values.len()];
    let mut phis = Vec::with_capacity(32);
    for block in function.block_ids() {
        phis.extend_from_slice(function.phis(block));
    }
    let resolve = |copy_of: &[Value], mut value: Value| {
        while copy_of[value.index()] != Value::NONE {
            value = copy_of[value.index()];
        }
        value
    };
    for _ in 0..COPY_ROUNDS {
        let mut changed = false;
        for &phi in &phis {
            let mut others = function[phi].args.iter().map(|&arg| resolve(&copy_of, arg)).filter(|&arg| arg != phi);
            if let Some(first) = others.next()
                && others.all(|other| other == first)
            {
                changed |= copy_of[phi.index()] == Value::NONE;
                copy_of[phi.index()] = first;
            }
        }
        if !changed {
            break;
        }
    }
    for phi in phis {
        if copy_of[phi.index()] != Value::NONE {
            copy_of[phi.index()] = resolve(&copy_of, phi);
        }
    }
    copy_of
}

/// A phi whose operands are still to be filled in.
struct OpenPhi {
    old: Value,
    new: Value,
}

pub fn rebuild(mut old: Function, pass: &mut dyn Rewrite) -> Function {
    let builder = Builder::like(&mut old);
    let old = &old;
    let is_live = if pass.keeps(Value(0)).is_some() { Vec::new() } else { live_values(old) };
    let keeps = |pass: &dyn Rewrite, value: Value| pass.keeps(value).unwrap_or_else(|| is_live[value.index()]);
    let copy_of = copies(old);
    let order = builder.dominators.order().to_vec();
    let mut new =
        Rebuilder { old, builder, edge_slots: old.edge_slots(), new_values: vec![Value::NONE; old.values.len()] };
    let mut open_phis = Vec::new();
    for block in order {
        new.builder.block = block;
        pass.enter(&mut new);
        for &phi in old.phis(block) {
            if keeps(pass, phi) && copy_of[phi.index()] == Value::NONE {
                open_phis.push(new.open_phi(pass, phi));
            }
        }
        for &value in &old[block].insts {
            if !keeps(pass, value) {
                continue;
            }
            new.builder.origin = old[value].origin;
            new.new_values[value.index()] = match old[value].op {
                Op::Phi if copy_of[value.index()] != Value::NONE => new.value(copy_of[value.index()]),
                // Its users expect the old type.
                Op::Phi => new.coerce(new.new_values[value.index()], old[value].ty),
                _ => new.copy(pass, value),
            };
        }
        pass.leave(&mut new);
    }
    for phi in open_phis {
        new.close_phi(phi);
    }
    new.builder.finish()
}
