//! Atomics, fences and barriers: gfx942's memory model.
//!
//! A workgroup shares one L1 cache and its vector accesses stay in order, so only LDS needs waiting for within it.
//! Wider scopes write the L2 cache back before a release and invalidate the caches after an acquire.

use super::Selector;
use super::memory::{access_node, format_of};
use crate::llvm::{Access, AtomicOp, Flags, Inst, Ordering, Scope, Space, Value};
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm};
use crate::target::wait::Waitcnt;
use crate::target::{Cache, Format, Modifiers, Op};

/// The instruction for an operation, `None` being compare-and-swap, on 4 or 8 bytes.
pub fn atomic_op(format: Format, op: Option<AtomicOp>, bytes: u32, returns: bool) -> Option<Op> {
    use AtomicOp::*;
    // The names in vector memory and in LDS, and the letter of the type in LDS.
    let (memory, local, letter) = match op {
        None => ("cmpswap", "cmpst", 'b'),
        Some(Exchange) => ("swap", "wrxchg", 'b'),
        Some(Add) => ("add", "add", 'u'),
        Some(Sub) => ("sub", "sub", 'u'),
        Some(And) => ("and", "and", 'b'),
        Some(Or) => ("or", "or", 'b'),
        Some(Xor) => ("xor", "xor", 'b'),
        Some(SMin) => ("smin", "min", 'i'),
        Some(SMax) => ("smax", "max", 'i'),
        Some(UMin) => ("umin", "min", 'u'),
        Some(UMax) => ("umax", "max", 'u'),
        Some(IncrementWrap) => ("inc", "inc", 'u'),
        Some(DecrementWrap) => ("dec", "dec", 'u'),
        Some(FAdd) => ("add", "add", 'f'),
        Some(FMin) => ("min", "min", 'f'),
        Some(FMax) => ("max", "max", 'f'),
        Some(_) => return None,
    };
    let (bits, rtn) = (8 * bytes, if returns || (format, op) == (Format::Ds, Some(Exchange)) { "_rtn" } else { "" });
    let prefix = match format {
        Format::Ds => return Op::from_name(&format!("ds_{local}{rtn}_{letter}{bits}")),
        Format::Global => "global",
        Format::Flat => "flat",
        Format::Buffer => "buffer",
        _ => return None,
    };
    Op::from_name(&match (letter, bytes) {
        ('f', _) => format!("{prefix}_atomic_{memory}_f{bits}{rtn}"),
        (_, 8) => format!("{prefix}_atomic_{memory}_x2{rtn}"),
        _ => format!("{prefix}_atomic_{memory}{rtn}"),
    })
}

/// The kinds of memory that an ordering applies to.
#[derive(Clone, Copy)]
struct Memories {
    global: bool,
    local: bool,
}

impl Memories {
    /// What must have completed for accesses to be ordered at a scope.
    fn wait(self, scope: Scope) -> Waitcnt {
        let (vm, lgkm) = (self.global && scope >= Scope::Agent, self.local && scope >= Scope::Workgroup);
        Waitcnt { vm: if vm { 0 } else { Waitcnt::NONE.vm }, lgkm: if lgkm { 0 } else { Waitcnt::NONE.lgkm } }
    }
}

impl Selector<'_, '_> {
    pub fn atomic(&mut self, value: Value, inst: &Inst, op: Option<AtomicOp>, access: Access) -> Src {
        let (format, returns) = (format_of(access.space), !self.facts.users.of(value).is_empty());
        let Some(machine) = atomic_op(format, op, access.bytes.into(), returns) else { return self.unprepared(inst) };
        let address = self.address(inst.args[0], access.space);
        let mut data: Vec<_> = inst.args[1..].iter().map(|&arg| self.get(arg)).collect();
        if op.is_none() && format != Format::Ds {
            data = vec![self.graph.join(&[data[1], data[0]])];
        }
        let mut node = access_node(machine, address, &data);
        node.modifiers.cache.set(Cache::SC1, format != Format::Ds && access.scope == Scope::System);
        self.synchronized(node, inst.flags, access)
    }

    /// Adds an atomic or volatile access between the fences of its ordering.
    pub fn synchronized(&mut self, node: Node, flags: Flags, access: Access) -> Src {
        let touched = Memories {
            global: access.space != Space::Local,
            local: matches!(access.space, Space::Local | Space::Flat),
        };
        let ordered = if flags.contains(Flags::ONE_SPACE) { touched } else { Memories { global: true, local: true } };
        let scope = match access.space {
            Space::Local => access.scope.min(Scope::Workgroup),
            Space::Private => Scope::SingleThread,
            _ => access.scope,
        };
        let (loads, stores) = (node.op.has(crate::target::Flags::LOADS), node.op.has(crate::target::Flags::STORES));
        if access.ordering.releases() {
            if stores {
                self.maintain_cache(Op::buffer_wbl2, ordered, scope);
            }
            self.wait(ordered.wait(scope));
        }
        let result = self.graph.value(Node { ordered: true, ..node });
        if loads && access.ordering.acquires() {
            self.wait(touched.wait(scope));
            self.maintain_cache(Op::buffer_inv, ordered, scope);
        }
        result
    }

    pub fn fence(&mut self, flags: Flags, ordering: Ordering, scope: Scope) -> Src {
        let only = flags & (Flags::FENCE_LOCAL | Flags::FENCE_GLOBAL);
        let ordered = Memories { global: only != Flags::FENCE_LOCAL, local: only != Flags::FENCE_GLOBAL };
        if ordering.releases() {
            self.maintain_cache(Op::buffer_wbl2, ordered, scope);
        }
        let wait = ordered.wait(if self.is_one_wave() && scope == Scope::Workgroup { Scope::Wavefront } else { scope });
        if wait == Waitcnt::NONE {
            self.graph.op(Op::sched_barrier, &[]);
        }
        self.wait(wait);
        if ordering.acquires() {
            self.maintain_cache(Op::buffer_inv, ordered, scope);
        }
        Src::UNDEF
    }

    pub fn barrier(&mut self) -> Src {
        self.graph.op(if self.is_one_wave() { Op::sched_barrier } else { Op::s_barrier }, &[])
    }

    fn is_one_wave(&self) -> bool {
        self.function.kernel.as_ref().is_some_and(|kernel| kernel.max_workgroup_size <= 64)
    }

    pub fn wait(&mut self, counts: Waitcnt) {
        if counts != Waitcnt::NONE {
            self.graph.op(Op::s_waitcnt, &[imm(counts.encode() as u32)]);
        }
    }

    fn maintain_cache(&mut self, op: Op, ordered: Memories, scope: Scope) {
        if ordered.global && scope >= Scope::Agent {
            let cache = if scope == Scope::System { Cache::SC0 | Cache::SC1 } else { Cache::SC1 };
            self.graph.push(Node::new(op, &[]).with_modifiers(Modifiers { cache, ..Default::default() }));
        }
    }
}
