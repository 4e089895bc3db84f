//! Where a kernel's inputs arrive, and the calling convention.

use super::{Bank, Errata, Features, Reg, RegRange, RegSet, Target, Wave};

/// What `s_trap` asks of the runtime's trap handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trap {
    /// Halts the wave and aborts its queue.
    Abort = 2,
    /// Stops in a debugger. Without one, the wave goes on.
    Breakpoint = 3,
}

/// What the hardware can hand a kernel, in the order of the registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    DispatchPtr,
    QueuePtr,
    KernargPtr,
    DispatchId,
    GroupIdX,
    GroupIdY,
    GroupIdZ,
}

impl Input {
    pub const ALL: [Input; 7] = [
        Input::DispatchPtr,
        Input::QueuePtr,
        Input::KernargPtr,
        Input::DispatchId,
        Input::GroupIdX,
        Input::GroupIdY,
        Input::GroupIdZ,
    ];

    /// Whether it is the same for the whole launch. The hardware adds the others after all of these.
    pub fn is_user_sgpr(self) -> bool {
        !matches!(self, Input::GroupIdX | Input::GroupIdY | Input::GroupIdZ)
    }

    pub fn size(self) -> usize {
        if self.is_user_sgpr() { 2 } else { 1 }
    }
}

/// The inputs that a kernel asks for. The work-item ids always arrive, packed, in v0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    enabled: u8,
    /// 0 for x alone, 1 for x and y, 2 for all three.
    pub last_workitem_id: u8,
    /// So many dwords from the start of the arguments arrive in SGPRs, after the other user SGPRs.
    pub preloaded: u8,
    /// The resource for scratch arrives before all else, and the wave's offset in it after all else.
    pub scratch_buffer: bool,
    /// The address of the launch's scratch arrives after the other pointers. Flat accesses need it to reach the stack.
    pub flat_scratch: bool,
    /// Unused user SGPRs are added until the hardware fills so many SGPRs.
    least_filled: u8,
    /// The workgroup's ids arrive as [`GroupId::architected`] says, and not after the user SGPRs.
    has_architected_ids: bool,
}

/// Where a workgroup's id along one axis lies, in a kernel and in all that it calls.
pub struct GroupId {
    pub reg: Reg,
    pub offset: u32,
    pub bits: u32,
}

impl GroupId {
    /// On a GPU with [`Features::ARCHITECTED_SGPRS`].
    pub fn architected(axis: usize) -> Self {
        match axis {
            0 => Self { reg: Reg::TTMP9, offset: 0, bits: 32 },
            _ => Self { reg: Reg::TTMP7, offset: 16 * (axis as u32 - 1), bits: 16 },
        }
    }
}

/// The SGPRs of a buffer resource.
const RESOURCE_SIZE: u16 = 4;

impl Inputs {
    /// Those that every kernel has.
    pub fn new(target: &Target) -> Self {
        Self {
            scratch_buffer: target.abi.scratch_resource.is_some(),
            least_filled: if target.errata.contains(Errata::USER_SGPR_INIT_16) { 16 } else { 0 },
            has_architected_ids: target.supports(Features::ARCHITECTED_SGPRS),
            ..Self::default()
        }
    }

    pub fn enable(&mut self, input: Input) {
        self.enabled |= 1 << input as u8;
    }

    pub fn has(self, input: Input) -> bool {
        self.enabled >> input as u8 & 1 != 0
    }

    /// Whether it arrives among the first SGPRs.
    pub fn has_in_sgprs(self, input: Input) -> bool {
        self.has(input) && (input.is_user_sgpr() || !self.has_architected_ids)
    }

    /// The user SGPRs that hold nothing. They are the last ones.
    pub fn padding(self) -> RegRange {
        let bare = Self { least_filled: 0, ..self };
        Reg::sgpr(bare.user_sgprs()).range(self.least_filled.saturating_sub(bare.filled_sgprs().size).into())
    }

    /// Where such an input arrives; it depends on which others are enabled.
    pub fn regs(self, input: Input) -> RegRange {
        let before = Input::ALL[..input as usize].iter().filter(|&&earlier| self.has_in_sgprs(earlier));
        let mut first = RESOURCE_SIZE * u16::from(self.scratch_buffer);
        first += before.map(|earlier| earlier.size() as u16).sum::<u16>();
        if !input.is_user_sgpr() {
            first += 2 * u16::from(self.flat_scratch) + u16::from(self.preloaded);
        }
        if !input.is_user_sgpr() && self.least_filled > 0 {
            first += u16::from(self.padding().size);
        }
        Reg::sgpr(first).range(input.size())
    }

    pub fn flat_scratch_base(self) -> Option<RegRange> {
        let last = self.regs(Input::DispatchId).first;
        self.flat_scratch.then(|| last.offset(if self.has(Input::DispatchId) { 2 } else { 0 }).range(2))
    }

    /// Where the wave's offset in the scratch buffer arrives, if there is one.
    pub fn scratch_wave_offset(self) -> Reg {
        self.regs(Input::GroupIdZ).first.offset(self.has_in_sgprs(Input::GroupIdZ).into())
    }

    /// The preloaded ones included.
    pub fn user_sgprs(self) -> u16 {
        self.regs(Input::GroupIdX).first.index()
    }

    pub fn preloaded_regs(self) -> RegRange {
        Reg::sgpr(self.user_sgprs() - u16::from(self.preloaded)).range(self.preloaded.into())
    }

    /// All the SGPRs that are filled at the start.
    pub fn filled_sgprs(self) -> RegRange {
        let end = self.scratch_wave_offset().index() + u16::from(self.scratch_buffer);
        Reg::sgpr(0).range(end.into())
    }
}

/// Firmware that preloads arguments starts a kernel this far in. The code before is for firmware that does not.
pub const PRELOAD_HEADER_BYTES: u32 = 256;
/// For `s_getreg` and `s_setreg`: the low four bits of MODE, which say how f32, and how f16 and f64, are rounded.
pub const ROUNDING_FIELD: u32 = 1 | (4 - 1) << 11;

/// The calling convention.
#[derive(Clone, Copy, Debug)]
pub struct Abi {
    pub return_address: RegRange,
    pub stack_pointer: Reg,
    pub frame_pointer: Reg,
    /// Where every function has the buffer resource through which it reaches scratch, unless it uses `scratch_`
    /// instructions. The stack and frame pointers then count the bytes of a whole wave: see [`Target::stack_scale`].
    pub scratch_resource: Option<RegRange>,
    /// In bytes per lane.
    pub frame_alignment: u32,
    /// No more arguments than fill these are passed in registers.
    pub argument_vgprs: usize,
    /// The numbers of those that `inreg` arguments take, in order. The implicit inputs lie between them.
    pub argument_sgprs: &'static [std::ops::Range<u16>],
    /// A larger result goes through memory.
    pub result_vgprs: usize,
    pub saved_sgprs: CalleeSaved,
    pub saved_vgprs: CalleeSaved,
    pub saved_agprs: CalleeSaved,
    /// Arguments are preloaded until a kernel has this many user SGPRs; 0 if the GPU preloads none.
    pub preload_limit: u16,
}

/// The registers of one file that a function must leave as it found them.
#[derive(Clone, Copy, Debug)]
pub enum CalleeSaved {
    From {
        first: u16,
    },
    /// Every other run of eight, so that a function of any budget has some of both kinds.
    Striped {
        first: u16,
    },
}

impl CalleeSaved {
    const STRIPE: u16 = 8;

    fn contains(self, index: u16) -> bool {
        match self {
            CalleeSaved::From { first } => index >= first,
            CalleeSaved::Striped { first } => index >= first && ((index - first) / Self::STRIPE).is_multiple_of(2),
        }
    }
}

impl Abi {
    /// Whether a register keeps its content across a call.
    pub fn survives_call(&self, reg: Reg) -> bool {
        match reg.bank() {
            Bank::Sgpr => self.saved_sgprs.contains(reg.index()) || self.is_in_scratch_resource(reg),
            Bank::Vgpr => self.saved_vgprs.contains(reg.index()),
            Bank::Agpr => self.saved_agprs.contains(reg.index()),
            Bank::Special => Reg::EXEC.range(Wave::MAX_MASK_SIZE).contains(reg),
        }
    }

    /// Every register that can carry an argument or a result, the hidden arguments included.
    pub fn argument_registers(&self) -> RegSet {
        let sgprs = (0..self.return_address.first.index()).map(Reg::sgpr);
        // The work-item ids follow the arguments.
        sgprs.chain((0..=self.argument_vgprs as u16).map(Reg::vgpr)).collect()
    }

    /// Whether the register is the stack pointer or the frame pointer.
    pub fn points_into_stack(&self, reg: Reg) -> bool {
        reg == self.stack_pointer || reg == self.frame_pointer
    }

    pub fn is_in_scratch_resource(&self, reg: Reg) -> bool {
        self.scratch_resource.is_some_and(|resource| resource.contains(reg))
    }

    /// The registers of that resource; none, if there is none. No value is ever put there.
    pub fn scratch_resource_regs(&self) -> impl Iterator<Item = Reg> + use<> {
        self.scratch_resource.into_iter().flat_map(RegRange::iter)
    }
}

impl Target {
    /// What the stack pointer grows by for each byte of a lane's stack.
    pub const fn stack_scale(&self) -> u32 {
        if self.abi.scratch_resource.is_some() { self.wave_size() as u32 } else { 1 }
    }
}
