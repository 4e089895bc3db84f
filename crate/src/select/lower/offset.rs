//! The 32-bit offset of a buffer access, regrouped so that the accesses of a tile share their work.
//!
//! A tile's offsets are sums of a row, a column, a loop's counter and a constant, nested in whatever way the source
//! had them. Sums modulo 2^32 may be taken in any order, and the hardware's addition of the instruction's own offset
//! wraps too. So the terms are sorted into three groups. The constants go into the instruction, and accesses that
//! differ only in those share one register. The terms that a loop does not change are added before it. What is left in
//! the loop is one addition for each register. Within a group the input's nesting stays, and with it its sharing.
//!
//! An offset that a loop carries in a VGPR, and steps by a uniform amount, counts as its first value plus a scalar
//! counter. All offsets with the same step share that counter, as they would after strength reduction in reverse.

use super::Selector;
use super::address::Address;
use crate::llvm::{BlockId, Flags, Inst, Op, Type, Value};
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{NodeId, Src, Unit, imm};
use crate::target::{Features, Op as Machine};

/// How many levels of an offset's operands are looked at.
const DEPTH: u32 = 6;
/// The bits of a resource's second word that belong to its base. The others hold the stride and the swizzle.
const BASE_BITS: u32 = 0xffff;
/// The bit of its fourth word that makes each lane's number part of the address.
const ADDS_LANE: u32 = 1 << 23;
/// The bits of that word that choose what is checked, where there is a choice. Both ask for the offset against the size.
const CHECKS_OFFSET: u32 = 3 << 28;

/// A value as the sum of three parts. Outside a loop nothing varies.
#[derive(Clone, Copy)]
struct Terms {
    invariant: Src,
    varying: Src,
    constant: u32,
}

impl Terms {
    const ZERO: Terms = Terms { invariant: Src::ZERO, varying: Src::ZERO, constant: 0 };

    /// Whether it has one part at most, so that taking it apart gained nothing.
    fn is_whole(self) -> bool {
        self.constant == 0 && (self.invariant == Src::ZERO || self.varying == Src::ZERO)
    }
}

/// A scalar that is zero in a loop's first iteration, and grows by a step in each.
pub(super) struct Counter {
    phi: NodeId,
    step: Value,
}

/// A phi of the current loop that only adds an invariant step to itself.
struct Induction {
    start: Value,
    step: Value,
    next: Value,
}

impl Selector<'_, '_> {
    /// `is_plain` says that the access has no index and no scalar offset.
    pub(super) fn buffer_offset(&mut self, offset: Value, resource: Src, is_plain: bool) -> Address {
        let reach = *self.target.offset_range(Machine::buffer_load_dword).end() as u32 + 1;
        // A lane is masked by an offset beyond the buffer's end, where it stays when a little more is added.
        if let Some(select) = self.peek(offset).filter(|inst| inst.op == Op::Select && is_plain)
            && let Some(size) = self.checked_size(resource)
            && let Some(side) = (1..=2).find(|&side| {
                let beyond = u64::from(size)..u64::from(u32::MAX - 2 * reach);
                self.source.constant(select.args[side]).is_some_and(|masked| beyond.contains(&masked))
            })
        {
            let address = self.regrouped(select.args[3 - side], reach);
            let (is_masked, masked) = (self.get(select.args[0]).neg_if(side == 2), self.get(select.args[side]));
            return Address { vector: self.graph.select(is_masked, masked, address.vector), ..address };
        }
        self.regrouped(offset, reach)
    }

    /// The size of a buffer, if it is a constant and all that an offset is checked against.
    fn checked_size(&self, resource: Src) -> Option<u32> {
        let &[_, second, Unit::Imm(size), Unit::Imm(flags)] = self.graph.units(&resource) else { return None };
        let kept_bits = self.graph.with_constant(Src::one(second), Binary::And)?.constant;
        let is_checked = flags & CHECKS_OFFSET == CHECKS_OFFSET || !self.target.supports(Features::BUFFER_CHECK_MODES);
        (kept_bits <= BASE_BITS && flags & ADDS_LANE == 0 && is_checked).then_some(size)
    }

    fn regrouped(&mut self, offset: Value, reach: u32) -> Address {
        // The scaling by the element's size stays last, where one instruction does it together with an addition.
        let scaled = self.peek(offset).filter(|inst| inst.op == Op::Shl);
        let scaled = scaled.and_then(|inst| Some((inst.args[0], self.source.constant(inst.args[1])? as u32 % 32)));
        let (index, shift) = scaled.unwrap_or((offset, 0));
        let terms = self.terms(index, DEPTH);
        let bytes = terms.constant << shift;
        let own = if (bytes as i32) < 0 { 0 } else { bytes % reach };
        let rest = terms.constant - (own >> shift);
        let invariant = self.graph.binary(Binary::Add, terms.invariant, imm(rest));
        let sum = self.graph.binary(Binary::Add, terms.varying, invariant);
        Address { vector: self.graph.binary(Binary::Shl, sum, imm(shift)), scalar: Src::OFF, offset: own as i32 }
    }

    /// Whether the current loop may change it.
    pub(super) fn varies(&self, value: Value) -> bool {
        let (control, home) = (&self.facts.control, self.source[value].block);
        home != BlockId::NONE
            && control.loop_around(self.graph.block).is_some_and(|around| control.cycles.contains(around.cycle, home))
    }

    fn terms(&mut self, value: Value, depth: u32) -> Terms {
        if depth > 0
            && let Some(inst) = self.peek(value)
            && let Some(terms) = self.terms_of_operation(value, inst, depth - 1)
        {
            return terms;
        }
        match self.get(value) {
            whole if let Some(constant) = whole.imm() => Terms { constant, ..Terms::ZERO },
            varying if self.varies(value) => Terms { varying, ..Terms::ZERO },
            invariant => Terms { invariant, ..Terms::ZERO },
        }
    }

    /// `None` if the value is best used as it is.
    fn terms_of_operation(&mut self, value: Value, inst: &Inst, depth: u32) -> Option<Terms> {
        match inst.op {
            Op::Phi => {
                let induction = self.vector_induction(value)?;
                Some(Terms { varying: self.counter(inst.block, induction.step), ..self.terms(induction.start, depth) })
            }
            // To look through a counter's step would keep its old value alive beside the new one.
            Op::Add if self.is_step(value, inst) => None,
            Op::Add | Op::Or if inst.op == Op::Add || inst.flags.contains(Flags::DISJOINT) => {
                let [a, b] = [0, 1].map(|side| self.terms(inst.args[side], depth));
                let mixes = [a, b].iter().any(|terms| terms.varying != Src::ZERO)
                    && [a, b].iter().any(|terms| terms.invariant != Src::ZERO);
                (mixes || !a.is_whole() || !b.is_whole()).then(|| Terms {
                    invariant: self.graph.binary(Binary::Add, a.invariant, b.invariant),
                    varying: self.graph.binary(Binary::Add, a.varying, b.varying),
                    constant: a.constant.wrapping_add(b.constant),
                })
            }
            Op::Shl | Op::Mul => {
                let is_product = inst.op == Op::Mul;
                let side = usize::from(is_product && self.varies(inst.args[1]));
                let (index, factor) = (inst.args[side], inst.args[1 - side]);
                if self.varies(factor) || self.facts.is_in_vgpr(factor) {
                    return None;
                }
                let (terms, factor) = (self.terms(index, depth), self.get(factor));
                // A multiple of an unknown stride is no constant, and only gains if a loop is spared the product.
                if terms.is_whole() || factor.imm().is_none() && terms.varying == Src::ZERO {
                    return None;
                }
                let kind = if is_product { Binary::Mul } else { Binary::Shl };
                let [invariant, varying, constant] = [terms.invariant, terms.varying, imm(terms.constant)]
                    .map(|part| self.graph.binary(kind, part, factor));
                Some(match constant.imm() {
                    Some(constant) => Terms { invariant, varying, constant },
                    None => {
                        Terms { invariant: self.graph.binary(Binary::Add, invariant, constant), varying, constant: 0 }
                    }
                })
            }
            _ => None,
        }
    }

    /// Whether it is the next value of a phi that will be kept.
    fn is_step(&self, value: Value, inst: &Inst) -> bool {
        inst.args.iter().any(|&arg| {
            self.source[arg].is_phi() && self.source[arg].args.contains(&value) && self.vector_induction(arg).is_none()
        })
    }

    /// Only one that nothing needs after its loop, since it would otherwise be stepped all the same.
    fn vector_induction(&self, phi: Value) -> Option<Induction> {
        let (source, control) = (self.source, &self.facts.control);
        let (inst, cycle) = (&source[phi], control.loop_around(self.graph.block)?.cycle);
        let is_carried = inst.ty == Type::I32 && inst.block == control.cycles.header(cycle) && inst.args.len() == 2;
        if !is_carried || !self.facts.is_in_vgpr(phi) || control.is_tangled(inst.block) {
            return None;
        }
        let latch = source[inst.block].preds.iter().position(|&pred| control.cycles.contains(cycle, pred))?;
        let (start, next) = (inst.args[1 - latch], inst.args[latch]);
        let (Op::Add, &[a, b]) = (source[next].op, source[next].args.as_slice()) else { return None };
        let induction = Induction { start, next, step: if a == phi { b } else { a } };
        let stays_inside =
            |value| self.facts.users.of(value).iter().all(|&user| control.cycles.contains(cycle, source[user].block));
        let has_scalar_step = !self.varies(induction.step) && !self.facts.is_in_vgpr(induction.step);
        ((a == phi || b == phi) && has_scalar_step && stays_inside(phi) && stays_inside(induction.next))
            .then_some(induction)
    }

    fn counter(&mut self, header: BlockId, step: Value) -> Src {
        let known =
            self.counters.iter().find(|counter| counter.step == step && self.graph[counter.phi].block == header);
        if let Some(counter) = known {
            return self.graph.result(counter.phi);
        }
        let block = std::mem::replace(&mut self.graph.block, header);
        let phi = self.graph.push(Node { width: 1, ..Node::new(Machine::copy, &[]).with_role(Role::Phi) });
        self.graph.block = block;
        self.counters.push(Counter { phi, step });
        self.graph.result(phi)
    }

    /// Steps each counter at the very end of its loop, after all its users, so that it needs one register.
    pub(super) fn close_counters(&mut self) {
        for Counter { phi, step } in std::mem::take(&mut self.counters) {
            let Node { block: header, origin, .. } = self.graph[phi];
            self.graph.origin = origin;
            for &pred in &self.source[header].preds {
                self.graph.block = pred;
                let mut input = Src::ZERO;
                if self.facts.control.dominators.dominates(header, pred) {
                    let (count, step) = (self.graph.result(phi), self.get(step));
                    input = self.graph.binary(Binary::Add, count, step);
                }
                self.graph[phi].srcs.push(input);
            }
        }
    }
}
