//! How the memories serve a wave's access: LDS by banks, and global memory by cache lines.
//!
//! The groups of lanes are those of AMD's Composable Kernel manual ("Understanding AMD GPU LDS and Bank Conflicts") and
//! of the "AMDGPU Kernel Optimization Guide". Neither names 12-byte accesses, which are taken to go as 16-byte ones do.

use super::Target;

/// The width of an LDS bank.
pub const BANK_BYTES: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub struct MemorySystem {
    pub cache_line_bytes: u32,
    /// By ascending width.
    pub lds_reads: &'static [Phases],
    pub lds_writes: &'static [Phases],
}

/// How LDS serves accesses of up to some width. Only the lanes of one phase can conflict.
#[derive(Clone, Copy, Debug)]
pub struct Phases {
    pub bytes: u32,
    pub banks: u32,
    /// A mask for each phase.
    pub lanes: &'static [u64],
}

/// Phases of neighbouring lanes.
pub(super) const fn in_order<const PHASES: usize>() -> [u64; PHASES] {
    let (mut masks, mut phase, width) = ([0; PHASES], 0, 64 / PHASES);
    while phase < PHASES {
        masks[phase] = u64::MAX >> (64 - width) << (phase * width);
        phase += 1;
    }
    masks
}

/// The lanes of two runs of four, by the first of each.
const fn quads(first: u32, second: u32) -> u64 {
    0xf << first | 0xf << second
}

const DWORDS: Phases = Phases { bytes: 4, banks: 32, lanes: &in_order::<2>() };
const PAIRS: Phases = Phases { bytes: 8, banks: 32, lanes: &in_order::<4>() };

pub(super) const CDNA3: MemorySystem = MemorySystem {
    cache_line_bytes: 128,
    lds_reads: &[
        DWORDS,
        PAIRS,
        Phases {
            bytes: 16,
            banks: 32,
            lanes: &[
                quads(0, 20),
                quads(4, 16),
                quads(8, 28),
                quads(12, 24),
                quads(32, 52),
                quads(36, 48),
                quads(40, 60),
                quads(44, 56),
            ],
        },
    ],
    lds_writes: &[DWORDS, PAIRS, Phases { bytes: 16, banks: 32, lanes: &in_order::<8>() }],
};

/// The line is that of the vector cache, as ROCm's compute profiler counts it.
pub(super) const CDNA2: MemorySystem = MemorySystem { cache_line_bytes: 64, ..CDNA3 };

/// Wide reads have 64 banks. The groups for 16 bytes are those of rocRoller's notes on swizzling LDS.
pub(super) const CDNA4: MemorySystem = MemorySystem {
    lds_reads: &[
        DWORDS,
        Phases { bytes: 8, banks: 64, lanes: &in_order::<2>() },
        Phases {
            bytes: 16,
            banks: 64,
            lanes: &[
                quads(0, 12) | quads(20, 24),
                quads(32, 44) | quads(52, 56),
                quads(4, 8) | quads(16, 28),
                quads(36, 40) | quads(48, 60),
            ],
        },
    ],
    ..CDNA3
};

/// A wave of 32 lanes goes as the first half of CDNA3's does. The reads are as measured in the "Empirical LDS
/// Measurements" of AMD's SHARK project, and writes are taken to go in order.
pub const RDNA3: MemorySystem = CDNA3;

/// Reads of 16 bytes go in order too.
pub const RDNA4: MemorySystem = MemorySystem { lds_reads: CDNA3.lds_writes, ..CDNA3 };

impl Target {
    /// An atomic goes as a write does.
    pub fn lds_phases(&self, bytes: u32, is_write: bool) -> &'static Phases {
        let all = if is_write { self.memory.lds_writes } else { self.memory.lds_reads };
        all.iter().find(|phases| bytes <= phases.bytes).unwrap_or(&all[all.len() - 1])
    }
}
