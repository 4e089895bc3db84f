//! Atomics, fences and barriers: the memory model of the GPUs whose accesses have scope bits.
//!
//! A workgroup shares one L1 cache and its vector accesses stay in order, so only LDS needs waiting for within it.
//! Wider scopes write the L2 cache back before a release and invalidate the caches after an acquire.

use smallvec::SmallVec;

use super::Selector;
use super::memory::{access_node, format_of};
use crate::ir::LdsSets;
use crate::llvm::{Access, AtomicOp, Flags, Inst, Ordering, Scope, Space, Value};
use crate::select::facts::intrinsics::Update;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm};
use crate::target::wait::Accesses;
use crate::target::{self, Atomic, Cache, Format, Modifiers, Number, Op, Target};

/// The instruction for an update of 4 or 8 bytes.
pub fn atomic_op(target: &Target, format: Format, update: Update, bytes: u32, returns: bool) -> Option<Op> {
    let [unsigned, signed, float] = match bytes {
        4 => [Number::U32, Number::I32, Number::F32],
        8 => [Number::U64, Number::I64, Number::F64],
        _ => return None,
    };
    let Update::Apply(op) = update else { return target.atomic(format, Atomic::CompareSwap, unsigned, returns) };
    use AtomicOp::*;
    let (operation, number) = match op {
        Exchange => (Atomic::Swap, unsigned),
        Add => (Atomic::Add, unsigned),
        Sub => (Atomic::Sub, unsigned),
        And => (Atomic::And, unsigned),
        Or => (Atomic::Or, unsigned),
        Xor => (Atomic::Xor, unsigned),
        SMin => (Atomic::Min, signed),
        SMax => (Atomic::Max, signed),
        UMin => (Atomic::Min, unsigned),
        UMax => (Atomic::Max, unsigned),
        IncrementWrap => (Atomic::Increment, unsigned),
        DecrementWrap => (Atomic::Decrement, unsigned),
        FAdd => (Atomic::Add, float),
        FMin => (Atomic::Min, float),
        FMax => (Atomic::Max, float),
        Nand | FSub | FMinimum | FMaximum | SubIfNoWrap | SubSaturating => return None,
    };
    target.atomic(format, operation, number, returns)
}

/// The kinds of memory that an ordering or a wait applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Memories {
    /// Whatever goes through the vector caches, scratch included.
    global: bool,
    local: bool,
}

impl Memories {
    const NONE: Self = Self { global: false, local: false };
    const ALL: Self = Self { global: true, local: true };

    pub fn touched_by(space: Space) -> Self {
        Self { global: space != Space::Local, local: matches!(space, Space::Local | Space::Flat) }
    }

    /// Those whose accesses must have completed to be ordered at a scope.
    fn unordered_at(self, scope: Scope) -> Self {
        Self { global: self.global && scope >= Scope::Agent, local: self.local && scope >= Scope::Workgroup }
    }
}

impl Selector<'_, '_> {
    pub(super) fn atomic(&mut self, value: Value, inst: &Inst, update: Update, access: Access) -> Option<Src> {
        let format = format_of(access.space)?;
        let op = atomic_op(self.target, format, update, access.bytes.into(), self.facts.is_used(value))?;
        let address = self.address(inst.args[0], access.space)?;
        let data: SmallVec<[Src; 2]> = inst.args[1..].iter().map(|&arg| self.get(arg)).collect();
        let mut node = match *data {
            [expected, new] if format != Format::Ds => access_node(op, address, &[self.graph.join(&[new, expected])]),
            _ => access_node(op, address, &data),
        };
        node.modifiers.cache.set(Cache::SC1, format != Format::Ds && access.scope == Scope::System);
        Some(self.synchronized(node, inst.flags, access))
    }

    /// Adds an atomic or volatile access between the fences of its ordering.
    pub(super) fn synchronized(&mut self, node: Node, flags: Flags, access: Access) -> Src {
        let touched = Memories::touched_by(access.space);
        let ordered = if flags.contains(Flags::ONE_SPACE) { touched } else { Memories::ALL };
        // No scope is wider than those who can see the memory.
        let scope = match access.space {
            Space::Local => access.scope.min(Scope::Workgroup),
            Space::Private => Scope::SingleThread,
            _ => access.scope,
        };
        let op = node.op;
        if access.ordering.releases() {
            self.release_lds_loads(ordered, scope);
            if op.has(target::Flags::STORES) {
                self.maintain_cache(Op::buffer_wbl2, ordered, scope);
            }
            self.wait_for(ordered.unordered_at(scope));
        }
        let result = self.graph.value(Node { ordered: true, lds_sets: LdsSets(flags.lds_sets()), ..node });
        if op.has(target::Flags::LOADS) && access.ordering.acquires() {
            self.wait_for(touched.unordered_at(scope));
            self.maintain_cache(Op::buffer_inv, ordered, scope);
        }
        result
    }

    pub(super) fn fence(&mut self, flags: Flags, ordering: Ordering, scope: Scope) -> Src {
        let only = flags & (Flags::FENCE_LOCAL | Flags::FENCE_GLOBAL);
        let ordered = Memories { global: only != Flags::FENCE_LOCAL, local: only != Flags::FENCE_GLOBAL };
        if ordering.releases() {
            self.release_lds_loads(ordered, scope);
        }
        let scope = if scope == Scope::Workgroup && self.is_one_wave() { Scope::Wavefront } else { scope };
        if ordering.releases() {
            self.maintain_cache(Op::buffer_wbl2, ordered, scope);
        }
        match ordered.unordered_at(scope) {
            // The hardware keeps the order, but the scheduler must too.
            Memories::NONE => _ = self.graph.op(Op::sched_barrier, &[]),
            unordered => self.wait_for(unordered),
        }
        if ordering.acquires() {
            self.maintain_cache(Op::buffer_inv, ordered, scope);
        }
        Src::NONE
    }

    /// They write LDS, but count as vector memory accesses.
    fn release_lds_loads(&mut self, ordered: Memories, scope: Scope) {
        if ordered.unordered_at(scope).local && self.intrinsics.has_lds_loads() {
            self.graph.op(Op::wait_lds_loads, &[]);
        }
    }

    pub(super) fn barrier(&mut self) -> Src {
        self.graph.op(if self.is_one_wave() { Op::sched_barrier } else { Op::s_barrier }, &[])
    }

    fn is_one_wave(&self) -> bool {
        self.function
            .kernel
            .as_ref()
            .is_some_and(|kernel| kernel.max_workgroup_size as usize <= self.target.wave_size())
    }

    /// Waits until all accesses to some memories have completed.
    pub(super) fn wait_for(&mut self, memories: Memories) {
        if memories == Memories::NONE {
            return;
        }
        let mut kinds = Accesses::empty();
        kinds.set(Accesses::VECTOR_LOADS | Accesses::VECTOR_STORES, memories.global);
        kinds.set(Accesses::LDS | Accesses::SCALAR, memories.local);
        for (op, operand) in self.target.counters.instructions(self.target.counters.wait_for(kinds)) {
            self.graph.op(op, &[imm(operand as u32)]);
        }
    }

    fn maintain_cache(&mut self, op: Op, ordered: Memories, scope: Scope) {
        if ordered.unordered_at(scope).global {
            let cache = if scope == Scope::System { Cache::SC0 | Cache::SC1 } else { Cache::SC1 };
            self.graph.push(Node::new(op, &[]).with_modifiers(Modifiers { cache, ..Default::default() }));
        }
    }
}
