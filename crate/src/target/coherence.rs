//! The memory model: the cache bits, waits and cache operations that make one wave's accesses visible to another.
//!
//! An atomic access goes past the caches that its scope does not share. A release first writes such caches back, where
//! they hold writes, and waits for the earlier accesses. An acquire waits for its own access, and then invalidates them.
//! The sequences are those of LLVM's AMDGPU guide, so that code from both compilers can share memory.

use super::wait::Accesses;
use super::{Cache, Op};

/// Those who must agree on the order of an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    SingleThread,
    Wavefront,
    Workgroup,
    Agent,
    System,
}

/// Something for each scope that is wider than a wave.
#[derive(Clone, Copy, Debug)]
pub struct ByScope<T> {
    workgroup: T,
    agent: T,
    system: T,
}

impl<T: Copy + Default> ByScope<T> {
    /// The lanes of a wave share every cache, so the narrower scopes get nothing.
    pub fn at(&self, scope: Scope) -> T {
        match scope {
            Scope::SingleThread | Scope::Wavefront => T::default(),
            Scope::Workgroup => self.workgroup,
            Scope::Agent => self.agent,
            Scope::System => self.system,
        }
    }
}

/// An instruction that writes a cache back or invalidates it, and its bits.
#[derive(Clone, Copy, Debug)]
pub struct CacheControl(pub Op, pub Cache);

/// The bits for the loads, or for the stores.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub atomic: ByScope<Cache>,
    pub volatile: Cache,
    pub nontemporal: Cache,
}

/// How a GPU orders accesses to global memory. LDS has no cache, and needs only waits.
#[derive(Clone, Copy, Debug)]
pub struct Coherence {
    pub loads: Policy,
    pub stores: Policy,
    /// The bits for an atomic that reads and writes.
    pub updates: ByScope<Cache>,
    /// A volatile access can be nontemporal too, because the two have different fields.
    pub volatile_takes_hint: bool,
    pub write_back: ByScope<&'static [CacheControl]>,
    pub invalidate: ByScope<&'static [CacheControl]>,
    /// The narrowest scope at which a release waits for vector memory accesses.
    pub release_waits_from: Scope,
    /// Likewise for an acquire that is no release too.
    pub acquire_waits_from: Scope,
    /// What a store that is not atomic, and has all the bits of a volatile one, could overtake.
    pub waits_before_system_store: Accesses,
    /// Every atomic works at agent scope on fine-grained memory, even that of the host or another GPU.
    pub has_fine_grained_atomics: bool,
    /// An atomic addition of f32 outside LDS flushes denormals, whatever the mode.
    pub atomic_add_flushes: bool,
    /// The model for a kernel that keeps each workgroup on one of the two compute units of a workgroup processor.
    pub in_cu_mode: Option<&'static Coherence>,
}

impl Coherence {
    pub fn policy(&self, is_store: bool) -> &Policy {
        if is_store { &self.stores } else { &self.loads }
    }

    /// The bits for a load or a store that is not atomic.
    pub fn plain_bits(&self, is_store: bool, is_volatile: bool, is_nontemporal: bool) -> Cache {
        let (policy, mut bits) = (self.policy(is_store), NO_BITS);
        if is_volatile {
            bits |= policy.volatile;
        }
        if is_nontemporal && (!is_volatile || self.volatile_takes_hint) {
            bits |= policy.nontemporal;
        }
        bits
    }
}

const NO_BITS: Cache = Cache::empty();
const AT_NO_SCOPE: ByScope<Cache> = ByScope { workgroup: NO_BITS, agent: NO_BITS, system: NO_BITS };

const BOTH_SCOPE_BITS: Cache = Cache::SC0.union(Cache::SC1);
const BY_SCOPE_BITS: Policy = Policy {
    atomic: ByScope { workgroup: Cache::SC0, agent: Cache::SC1, system: BOTH_SCOPE_BITS },
    volatile: BOTH_SCOPE_BITS,
    nontemporal: Cache::NT,
};

/// A workgroup shares one L1 cache, which keeps its accesses in order. An agent may have several L2 caches.
pub const CDNA3: Coherence = Coherence {
    loads: BY_SCOPE_BITS,
    stores: BY_SCOPE_BITS,
    updates: ByScope { system: Cache::SC1, ..AT_NO_SCOPE },
    volatile_takes_hint: false,
    write_back: ByScope {
        workgroup: &[],
        agent: &[CacheControl(Op::buffer_wbl2, Cache::SC1)],
        system: &[CacheControl(Op::buffer_wbl2, BOTH_SCOPE_BITS)],
    },
    invalidate: ByScope {
        workgroup: &[],
        agent: &[CacheControl(Op::buffer_inv, Cache::SC1)],
        system: &[CacheControl(Op::buffer_inv, BOTH_SCOPE_BITS)],
    },
    release_waits_from: Scope::Agent,
    acquire_waits_from: Scope::Agent,
    waits_before_system_store: Accesses::empty(),
    has_fine_grained_atomics: true,
    atomic_add_flushes: false,
    in_cu_mode: None,
};

const STREAMING: Cache = Cache::GLC.union(Cache::SLC);
const INVALIDATE_L1: CacheControl = CacheControl(Op::buffer_wbinvl1_vol, NO_BITS);

/// L1 writes through, so only loads go past it. An agent has one L2 cache.
pub const CDNA2: Coherence = Coherence {
    loads: Policy {
        atomic: ByScope { workgroup: NO_BITS, agent: Cache::GLC, system: Cache::GLC },
        volatile: Cache::GLC,
        nontemporal: STREAMING,
    },
    stores: Policy { atomic: AT_NO_SCOPE, volatile: NO_BITS, nontemporal: STREAMING },
    updates: AT_NO_SCOPE,
    write_back: ByScope { workgroup: &[], agent: &[], system: &[CacheControl(Op::buffer_wbl2, NO_BITS)] },
    invalidate: ByScope {
        workgroup: &[],
        agent: &[INVALIDATE_L1],
        system: &[CacheControl(Op::buffer_invl2, NO_BITS), INVALIDATE_L1],
    },
    has_fine_grained_atomics: false,
    atomic_add_flushes: true,
    ..CDNA3
};

const INVALIDATE_GL0: CacheControl = CacheControl(Op::buffer_gl0_inv, NO_BITS);
/// The outer one first, or the inner one could be filled again from stale lines.
const INVALIDATE_GL1_AND_GL0: &[CacheControl] = &[CacheControl(Op::buffer_gl1_inv, NO_BITS), INVALIDATE_GL0];

/// The waves of a workgroup may be on two compute units, each with an L0 cache. L0 and L1 write through.
pub const RDNA3: Coherence = Coherence {
    loads: Policy { atomic: ByScope { workgroup: Cache::GLC, ..RDNA3_CU.loads.atomic }, ..RDNA3_CU.loads },
    invalidate: ByScope { workgroup: &[INVALIDATE_GL0], ..RDNA3_CU.invalidate },
    acquire_waits_from: Scope::Workgroup,
    in_cu_mode: Some(&RDNA3_CU),
    ..RDNA3_CU
};

const RDNA3_CU: Coherence = Coherence {
    loads: Policy { volatile: Cache::GLC.union(Cache::DLC), nontemporal: Cache::SLC.union(Cache::DLC), ..CDNA2.loads },
    stores: Policy { atomic: AT_NO_SCOPE, volatile: Cache::DLC, nontemporal: STREAMING.union(Cache::DLC) },
    updates: AT_NO_SCOPE,
    volatile_takes_hint: false,
    write_back: ByScope { workgroup: &[], agent: &[], system: &[] },
    invalidate: ByScope { workgroup: &[], agent: INVALIDATE_GL1_AND_GL0, system: INVALIDATE_GL1_AND_GL0 },
    // Even through one L0 cache, a wave's accesses may still be on their way when another wave's start.
    release_waits_from: Scope::Workgroup,
    acquire_waits_from: Scope::Agent,
    waits_before_system_store: Accesses::empty(),
    has_fine_grained_atomics: false,
    atomic_add_flushes: false,
    in_cu_mode: None,
};

const CU_SCOPES: ByScope<Cache> = ByScope { workgroup: NO_BITS, agent: Cache::SCOPE_DEV, system: Cache::SCOPE_SYS };
/// `th:TH_LOAD_NT` and `th:TH_STORE_NT`.
const NOT_TEMPORAL: Cache = Cache::with_hint(1, 0);
const CU_POLICY: Policy = Policy { atomic: CU_SCOPES, volatile: Cache::SCOPE_SYS, nontemporal: NOT_TEMPORAL };
const WGP_POLICY: Policy = Policy { atomic: ByScope { workgroup: Cache::SCOPE_SE, ..CU_SCOPES }, ..CU_POLICY };

/// Each access names its scope. The narrowest that covers both compute units of a workgroup is the shader engine.
pub const RDNA4: Coherence = Coherence {
    loads: WGP_POLICY,
    stores: WGP_POLICY,
    updates: WGP_POLICY.atomic,
    invalidate: ByScope { workgroup: &[CacheControl(Op::global_inv, Cache::SCOPE_SE)], ..RDNA4_CU.invalidate },
    acquire_waits_from: Scope::Workgroup,
    in_cu_mode: Some(&RDNA4_CU),
    ..RDNA4_CU
};

const RDNA4_CU: Coherence = Coherence {
    loads: CU_POLICY,
    stores: CU_POLICY,
    updates: CU_SCOPES,
    volatile_takes_hint: true,
    write_back: ByScope { workgroup: &[], agent: &[], system: &[CacheControl(Op::global_wb, Cache::SCOPE_SYS)] },
    invalidate: ByScope {
        workgroup: &[],
        agent: &[CacheControl(Op::global_inv, Cache::SCOPE_DEV)],
        system: &[CacheControl(Op::global_inv, Cache::SCOPE_SYS)],
    },
    waits_before_system_store: Accesses::VECTOR_LOADS.union(Accesses::VECTOR_STORES).union(Accesses::SCALAR),
    has_fine_grained_atomics: true,
    ..RDNA3_CU
};
