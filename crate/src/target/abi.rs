//! Where a kernel's inputs arrive, and the calling convention.

use super::{Bank, Reg, RegRange};

/// The calling convention passes no more in registers.
pub const ARGUMENT_VGPRS: usize = 31;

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

    pub fn size(self) -> usize {
        if matches!(self, Input::GroupIdX | Input::GroupIdY | Input::GroupIdZ) { 1 } else { 2 }
    }
}

/// The inputs that a kernel asks for. The work-item ids always arrive, packed, in v0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    enabled: u8,
    /// 0 for x alone, 1 for x and y, 2 for all three.
    pub last_workitem_id: u8,
}

impl Inputs {
    pub fn enable(&mut self, input: Input) {
        self.enabled |= 1 << input as u8;
    }

    pub fn has(self, input: Input) -> bool {
        self.enabled >> input as u8 & 1 != 0
    }

    /// Where an enabled input arrives; it depends on which others are enabled.
    pub fn regs(self, input: Input) -> RegRange {
        let before = Input::ALL[..input as usize].iter().filter(|&&earlier| self.has(earlier));
        Reg::sgpr(before.map(|earlier| earlier.size() as u16).sum()).range(input.size())
    }
}

pub const RETURN_ADDRESS: RegRange = Reg::sgpr(30).range(2);
pub const STACK_POINTER: Reg = Reg::sgpr(32);
pub const FRAME_POINTER: Reg = Reg::sgpr(33);
/// In bytes per lane.
pub const FRAME_ALIGNMENT: u32 = 16;

/// Whether a register keeps its content across a call.
pub fn survives_call(reg: Reg) -> bool {
    let index = reg.index();
    match reg.bank() {
        Bank::Sgpr => (32..40).contains(&index) || (index >= 48 && index & 8 == 0),
        Bank::Vgpr => index >= 40 && index & 8 != 0,
        Bank::Agpr => index >= 32,
        Bank::Special => Reg::EXEC.range(2).contains(reg),
    }
}
