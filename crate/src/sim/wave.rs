//! The state of one wave.

use super::Fallible;
use super::alu::{Lanes, MAX_LANES, Mode, ZEROS};
use super::execute::LdsLoads;
use super::load::Kernel;
use super::memory::{self, Garbage, PRIVATE_APERTURE, SHARED_APERTURE};
use super::watch::Watch;
use crate::target::{Arg, Reg, RegRange, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    AtBarrier,
    Ended,
}

pub struct Wave {
    pub target: &'static Target,
    /// The target's, kept at hand because nearly every instruction reads exec.
    all_lanes: u64,
    pub state: State,
    /// The index of the statement to run, or of the one at fault.
    pub pc: usize,
    pub mode: Mode,
    /// Whether `s_set_gpr_idx_on` is in force.
    pub is_indexing: bool,
    /// The `s_setvskip` after which vector instructions do not issue.
    pub skips_vectors_since: Option<usize>,
    /// Whether it has signalled a split barrier, and not yet waited for that.
    pub has_signalled: bool,
    pub watch: Watch,
    pub lds_loads: LdsLoads,
    pub scratch: Scratch,
    /// By register number, so with vcc, exec and the other named registers.
    scalars: [u32; 256],
    /// The VGPRs, then from index 256 the AGPRs.
    vectors: Vec<Lanes>,
}

impl Wave {
    pub fn new(target: &'static Target, kernel: &Kernel) -> Self {
        let count = if kernel.agprs > 0 { Reg::VGPRS + kernel.agprs } else { kernel.vgprs.max(1) };
        Self {
            target,
            all_lanes: target.all_lanes(),
            state: State::Ended,
            pc: 0,
            mode: kernel.mode,
            is_indexing: false,
            skips_vectors_since: None,
            has_signalled: false,
            watch: Watch::new(),
            lds_loads: LdsLoads::new(),
            scratch: Scratch {
                lanes: vec![Vec::new(); target.wave_size()],
                limit: kernel.scratch_bytes as usize,
                garbage: Garbage(0),
                base: 0,
            },
            scalars: [0; 256],
            vectors: vec![ZEROS; count.into()],
        }
    }

    /// Puts the wave at the kernel's start, with garbage everywhere.
    pub fn reset(&mut self, kernel: &Kernel, mut garbage: Garbage) {
        (self.state, self.pc, self.mode, self.is_indexing) = (State::Running, kernel.entry, kernel.mode, false);
        (self.watch, self.has_signalled) = (Watch::new(), false);
        garbage.fill(self.vectors.as_flattened_mut());
        garbage.fill(&mut self.scalars[..usize::from(Reg::EXEC.0)]);
        self.set_scc(garbage.word() & 1 != 0);
        self.set_scalar(Reg::SHARED_BASE.range(2), u64::from(SHARED_APERTURE) << 32);
        self.set_scalar(Reg::PRIVATE_BASE.range(2), u64::from(PRIVATE_APERTURE) << 32);
        self.scratch.lanes.iter_mut().for_each(Vec::clear);
        self.scratch.garbage = garbage;
    }

    pub fn word(&self, reg: Reg) -> u32 {
        self.scalars[usize::from(reg.0 as u8)]
    }

    pub fn set_word(&mut self, reg: Reg, word: u32) {
        self.scalars[usize::from(reg.0 as u8)] = word;
    }

    pub fn pair(&self, first: Reg) -> u64 {
        u64::from(self.word(first)) | u64::from(self.word(first.offset(1))) << 32
    }

    /// An SGPR, a pair or a constant; `off` is 0. Above a 32-bit operand's width the bits mean nothing.
    pub fn scalar(&self, arg: Arg) -> u64 {
        match arg {
            Arg::Regs(regs) if regs.size == 1 => self.word(regs.first).into(),
            Arg::Regs(regs) => self.pair(regs.first),
            Arg::Imm(bits) => bits as u64,
            Arg::Off | Arg::Symbol => 0,
        }
    }

    pub fn set_scalar(&mut self, regs: RegRange, value: u64) {
        self.set_word(regs.first, value as u32);
        if regs.size > 1 {
            self.set_word(regs.first.offset(1), (value >> 32) as u32);
        }
    }

    pub fn exec(&self) -> u64 {
        self.pair(Reg::EXEC) & self.all_lanes
    }

    pub fn vcc(&self) -> u64 {
        self.pair(Reg::VCC) & self.all_lanes
    }

    pub fn set_exec(&mut self, mask: u64) {
        self.set_scalar(self.target.exec(), mask);
    }

    pub fn scc(&self) -> bool {
        self.word(Reg::SCC) != 0
    }

    pub fn set_scc(&mut self, scc: bool) {
        self.set_word(Reg::SCC, scc.into());
    }

    pub fn vector(&self, reg: Reg) -> &Lanes {
        &self.vectors[usize::from(reg.0 - Reg::vgpr(0).0)]
    }

    pub fn vector_mut(&mut self, reg: Reg) -> &mut Lanes {
        &mut self.vectors[usize::from(reg.0 - Reg::vgpr(0).0)]
    }

    /// Some vector registers and the scratch, for moving data between them.
    pub fn tuple_and_scratch(&mut self, regs: RegRange) -> (&mut [Lanes], &mut Scratch) {
        (&mut self.vectors[usize::from(regs.first.0 - Reg::vgpr(0).0)..][..regs.size.into()], &mut self.scratch)
    }
}

/// Each lane's private memory. It grows as it is touched, since a stack's limit is far above its usual depth.
pub struct Scratch {
    lanes: Vec<Vec<u8>>,
    limit: usize,
    garbage: Garbage,
    /// The address that the kernel must work out for it, where the hardware does not.
    pub base: u64,
}

impl Scratch {
    #[inline]
    pub fn bytes(&mut self, lane: usize, address: u64, size: usize) -> Fallible<&mut [u8]> {
        if !memory::fits(address, size, self.limit) {
            return Err(memory::out_of_bounds("the lane's scratch", address as i64, size, self.limit));
        }
        let (bytes, start) = (&mut self.lanes[lane], address as usize);
        if bytes.len() < start + size {
            self.garbage.extend(bytes, (start + size).next_multiple_of(256));
        }
        Ok(&mut bytes[start..start + size])
    }

    pub fn touched_bytes(&self) -> usize {
        self.lanes.iter().map(Vec::len).sum()
    }
}

/// The set bits of a lane mask, lowest first.
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % MAX_LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
