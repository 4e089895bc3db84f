//! The code that keeps the calling convention: the prologue, the epilogue, and the saves around a call.
//!
//! The stack grows upwards. On entry the stack pointer is at the base of the function's frame. A function that makes
//! calls copies it to the frame pointer, and moves it past the frame.

use super::{Direction, Lowering};
use crate::alloc::frame::SavedReg;
use crate::diagnostic::Span;
use crate::ir::{Cause, Inst, Operand};
use crate::target::Op;
use crate::target::abi::Abi;

impl Lowering<'_> {
    pub(super) fn prologue(&mut self) {
        let Abi { stack_pointer, frame_pointer, .. } = self.target.abi;
        self.span = Span::default();
        let is_kernel = self.function.kernel.is_some();
        if !is_kernel {
            // The SGPRs are saved in the lane VGPRs, so the caller's content of those must go first.
            let layout = self.layout;
            let frame_base = self.frame_base.replace(stack_pointer);
            self.transfer_whole_wave(Direction::Store, &layout.saved_lane_vgprs);
            self.transfer_each(Direction::Store, &layout.saved_sgprs);
            self.transfer_each(Direction::Store, &layout.saved_vgprs);
            self.frame_base = frame_base;
        }
        if self.layout.makes_calls {
            let frame_size = Operand::imm((self.layout.bytes * self.target.stack_scale()).into());
            if is_kernel {
                self.push_frame_code(Op::s_mov_b32, [stack_pointer.into()], [frame_size]);
            } else {
                self.push_frame_code(Op::s_mov_b32, [frame_pointer.into()], [stack_pointer.into()]);
                self.push_frame_code(Op::s_add_i32, [stack_pointer.into()], [stack_pointer.into(), frame_size]);
            }
        }
    }

    pub(super) fn epilogue(&mut self) {
        let Abi { stack_pointer, frame_pointer, .. } = self.target.abi;
        let layout = self.layout;
        if layout.makes_calls {
            self.push_frame_code(Op::s_mov_b32, [stack_pointer.into()], [frame_pointer.into()]);
        }
        // The frame pointer is one of the saved registers, so the stack pointer addresses the frame from here on.
        let frame_base = self.frame_base.replace(stack_pointer);
        self.transfer_each(Direction::Load, &layout.saved_sgprs);
        self.transfer_each(Direction::Load, &layout.saved_vgprs);
        self.transfer_whole_wave(Direction::Load, &layout.saved_lane_vgprs);
        self.frame_base = frame_base;
    }

    /// The allocator has moved its own values out of the call's way. Only the lane VGPRs are left to save.
    pub(super) fn call(&mut self, call: Inst) {
        let clobbered = &self.layout.call_clobbered_lane_vgprs;
        self.transfer_whole_wave(Direction::Store, clobbered);
        self.out.push(call);
        self.transfer_whole_wave(Direction::Load, clobbered);
    }

    fn transfer_each(&mut self, direction: Direction, saved: &[SavedReg]) {
        self.cause = Cause::Frame;
        for &SavedReg { reg, place } in saved {
            self.transfer(direction, reg.into(), place);
        }
    }

    /// Moves every lane of each register, active or not. Exec waits in vcc meanwhile, and scc is overwritten: both are
    /// dead at a call, at the entry and at the return.
    fn transfer_whole_wave(&mut self, direction: Direction, saved: &[SavedReg]) {
        if saved.is_empty() {
            return;
        }
        let (ops, exec, vcc) = (self.target.mask_ops(), self.target.exec(), self.target.vcc());
        self.push_frame_code(ops.or_saveexec, [vcc.into()], [Operand::imm(-1)]);
        self.transfer_each(direction, saved);
        self.push_frame_code(ops.mov, [exec.into()], [vcc.into()]);
    }
}
