//! The counters of outstanding memory accesses, and the operand of `s_waitcnt`.

use super::{Format, Op};

/// How many accesses of each kind may still be outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waitcnt {
    pub vm: u8,
    pub lgkm: u8,
}

impl Waitcnt {
    /// The counters' maxima, which wait for nothing.
    pub const NONE: Waitcnt = Waitcnt { vm: 63, lgkm: 15 };
    pub const ALL: Waitcnt = Waitcnt { vm: 0, lgkm: 0 };
    /// The field of `expcnt`, which compute code leaves at its maximum.
    pub const EXP_BITS: i64 = 0x70;

    pub fn encode(self) -> i64 {
        let (vm, lgkm) = (i64::from(self.vm.min(Self::NONE.vm)), i64::from(self.lgkm.min(Self::NONE.lgkm)));
        vm & 15 | Self::EXP_BITS | lgkm << 8 | (vm >> 4) << 14
    }

    pub fn decode(bits: i64) -> Self {
        Self { vm: (bits & 15 | (bits >> 14 & 3) << 4) as u8, lgkm: (bits >> 8 & 15) as u8 }
    }
}

pub fn counts_as_vm(op: Op) -> bool {
    op.format().is_vmem() && op != Op::buffer_inv
}

pub fn counts_as_lgkm(op: Op) -> bool {
    matches!(op.format(), Format::Smem | Format::Ds | Format::Flat)
}
