//! Fences, barriers, and what surrounds an atomic or volatile access, as the GPU's [`Coherence`] has them.
//!
//! Each wait names all that the memory model asks for. The pass `waits` drops what cannot be outstanding.

use super::Selector;
use crate::ir::LdsSets;
use crate::llvm::{Access, BarrierPart, Flags, Ordering, Scope, Space};
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, imm};
use crate::target::coherence::{CacheControl, Coherence};
use crate::target::wait::Accesses;
use crate::target::{self, Format, Modifiers, Op};

/// Whatever goes through the vector caches, scratch included.
const GLOBAL: Accesses = Accesses::VECTOR_LOADS.union(Accesses::VECTOR_STORES);
const ALL_MEMORY: Accesses = GLOBAL.union(Accesses::LDS);
/// The number of the barrier that all waves of a workgroup belong to.
const WORKGROUP_BARRIER: u32 = u32::MAX;

impl Selector<'_, '_> {
    pub(super) fn coherence(&self) -> &'static Coherence {
        let usual = &self.target.coherence;
        usual.in_cu_mode.filter(|_| self.source.attributes.properties.asks_for_cu_mode()).unwrap_or(usual)
    }

    /// Those of some accesses that must have completed to be ordered at a scope.
    fn unordered_at(&self, mut accesses: Accesses, ordering: Ordering, scope: Scope) -> Accesses {
        let coherence = self.coherence();
        if scope < if ordering.releases() { coherence.release_waits_from } else { coherence.acquire_waits_from } {
            accesses -= GLOBAL;
        }
        if scope < Scope::Workgroup {
            accesses -= Accesses::LDS;
        }
        accesses
    }

    /// Adds an atomic access between the fences of its ordering.
    pub(super) fn synchronized(&mut self, node: Node, flags: Flags, access: Access) -> Src {
        let ordered = match access.space {
            _ if !flags.contains(Flags::ONE_SPACE) => ALL_MEMORY,
            Space::Local => Accesses::LDS,
            Space::Flat => ALL_MEMORY,
            _ => GLOBAL,
        };
        // No scope is wider than those who can see the memory.
        let scope = match access.space {
            Space::Local => access.scope.min(Scope::Workgroup),
            Space::Private => Scope::SingleThread,
            _ => access.scope,
        };
        let (op, ordering, coherence) = (node.op, access.ordering, self.coherence());
        if ordering.releases() {
            self.release_lds_loads(ordered, scope);
            if op.has(target::Flags::STORES) {
                self.maintain_caches(coherence.write_back.at(scope), ordered);
            }
            self.wait_for(self.unordered_at(ordered, ordering, scope));
        }
        let result = self.graph.value(Node { ordered: true, lds_sets: LdsSets(flags.lds_sets()), ..node });
        if op.has(target::Flags::LOADS) && ordering.acquires() {
            self.wait_for(self.unordered_at(Accesses::of(op), ordering, scope));
            self.maintain_caches(coherence.invalidate.at(scope), ordered);
        }
        result
    }

    /// Adds a volatile access that has its cache bits, and waits until it has completed.
    pub(super) fn volatile(&mut self, node: Node) -> Src {
        let op = node.op;
        self.drain_before_system_store(&node);
        let result = self.graph.value(Node { role: Role::Effect, invariant: false, ordered: true, ..node });
        // LDS keeps its accesses in order by itself.
        if op.format() != Format::Ds {
            self.wait_for(Accesses::of(op));
        }
        result
    }

    /// Waits for what a store could overtake because of its cache bits, and gives whether there is any such thing.
    pub(super) fn drain_before_system_store(&mut self, node: &Node) -> bool {
        let Coherence { stores, waits_before_system_store: overtaken, .. } = *self.coherence();
        let is_store = node.op.has(target::Flags::STORES) && !node.op.is_atomic();
        let must_wait = is_store && !overtaken.is_empty() && node.modifiers.cache.contains(stores.volatile);
        if must_wait {
            self.wait_for(overtaken);
        }
        must_wait
    }

    pub(super) fn fence(&mut self, flags: Flags, ordering: Ordering, scope: Scope) -> Src {
        let ordered = match flags & (Flags::FENCE_LOCAL | Flags::FENCE_GLOBAL) {
            Flags::FENCE_LOCAL => Accesses::LDS,
            Flags::FENCE_GLOBAL => GLOBAL,
            _ => ALL_MEMORY,
        };
        if ordering.releases() {
            self.release_lds_loads(ordered, scope);
        }
        let scope = if scope == Scope::Workgroup && self.is_one_wave() { Scope::Wavefront } else { scope };
        if ordering.releases() {
            self.maintain_caches(self.coherence().write_back.at(scope), ordered);
        }
        let unordered = self.unordered_at(ordered, ordering, scope);
        if unordered.is_empty() {
            // The hardware keeps the order, but the scheduler must too.
            self.graph.op(Op::sched_barrier, &[]);
        }
        self.wait_for(unordered);
        if ordering.acquires() {
            self.maintain_caches(self.coherence().invalidate.at(scope), ordered);
        }
        Src::NONE
    }

    /// They write LDS, but count as vector memory accesses.
    fn release_lds_loads(&mut self, ordered: Accesses, scope: Scope) {
        if ordered.contains(Accesses::LDS) && scope >= Scope::Workgroup && self.intrinsics.has_lds_loads() {
            self.graph.op(Op::wait_lds_loads, &[]);
        }
    }

    pub(super) fn barrier(&mut self, part: BarrierPart) -> Src {
        if self.is_one_wave() {
            return self.graph.op(Op::sched_barrier, &[]);
        }
        if !self.target.has(Op::s_barrier_signal) {
            return self.graph.op(Op::s_barrier, &[]);
        }
        if part != BarrierPart::Wait {
            self.graph.op(Op::s_barrier_signal, &[imm(WORKGROUP_BARRIER)]);
        }
        if part != BarrierPart::Signal {
            self.graph.op(Op::s_barrier_wait, &[imm(WORKGROUP_BARRIER)]);
        }
        Src::NONE
    }

    pub(super) fn is_one_wave(&self) -> bool {
        self.function
            .kernel
            .as_ref()
            .is_some_and(|kernel| kernel.max_workgroup_size as usize <= self.target.wave_size())
    }

    /// Waits until all accesses of some kinds have completed.
    fn wait_for(&mut self, accesses: Accesses) {
        let counters = &self.target.counters;
        for (op, operand) in counters.instructions(counters.wait_for(accesses)) {
            self.graph.op(op, &[imm(operand as u32)]);
        }
    }

    fn maintain_caches(&mut self, controls: &[CacheControl], ordered: Accesses) {
        if ordered.contains(GLOBAL) {
            for &CacheControl(op, cache) in controls {
                self.graph.push(Node::new(op, &[]).with_modifiers(Modifiers { cache, ..Default::default() }));
            }
        }
    }
}
