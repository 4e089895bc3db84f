//! The start of a kernel that uses scratch, on a GPU whose hardware does not set that up.
//!
//! The runtime says where the scratch of the whole launch lies, and the hardware how far into it this wave's part is. The
//! kernel adds the two: in the buffer resource, and in `flat_scratch` if a flat pointer may lead to the stack. This comes
//! before all else, so the allocator is free to use the registers that it reads.

use super::code::plain;
use super::{FunctionCode, Line, Usage};
use crate::ir::{Function, Kernel};
use crate::mc::{Kind, Statement};
use crate::target::{Arg, Op, Reg};

/// Puts it after the kernel's label. `index` is the function's in its program.
pub fn add_setup(code: &mut FunctionCode, function: &Function, kernel: &Kernel, index: usize, usage: Usage) {
    let Some(resource) = function.target.abi.scratch_resource.filter(|_| usage.has_scratch()) else { return };
    let one = |reg: Reg| Arg::Regs(reg.range(1));
    let wave_offset = one(kernel.inputs.scratch_wave_offset());
    let mut setup: Vec<Statement> = Vec::new();
    let mut add_offset = |sum: Reg, base: Reg, comment: &str| {
        let low = Kind::Inst(plain(Op::s_add_u32, [one(sum), one(base), wave_offset]));
        let high = Kind::Inst(plain(Op::s_addc_u32, [one(sum.offset(1)), one(base.offset(1)), Arg::Imm(0)]));
        setup.extend([Statement { comment: Some(comment.into()), ..low.into() }, high.into()]);
    };
    if let Some(base) = kernel.inputs.flat_scratch_base() {
        add_offset(Reg::FLAT_SCRATCH, base.first, "this wave's scratch, for flat pointers");
    }
    add_offset(resource.first, resource.first, "this wave's scratch");
    let line = Line::Relay { function: index as u32, block: function.layout[0] };
    code.lines.splice(1..1, vec![line; setup.len()]);
    code.statements.splice(1..1, setup);
}
