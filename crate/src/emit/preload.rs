//! The start of a kernel whose first arguments are preloaded into SGPRs.
//!
//! Firmware that preloads them enters the kernel past a header of a fixed size. Older firmware enters at the symbol, so
//! the header loads the same registers itself, and jumps to the same place.

use super::code::{branch, label_prefix, plain};
use super::{FunctionCode, Line};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Kernel};
use crate::mc::{Kind, Symbol};
use crate::target::abi::{Input, PRELOAD_HEADER_BYTES};
use crate::target::wait::Accesses;
use crate::target::{Arg, Op};

const LOADS: [Op; 4] = [Op::s_load_dwordx8, Op::s_load_dwordx4, Op::s_load_dwordx2, Op::s_load_dword];

/// Puts the header after the kernel's label. `index` is the function's in its program.
pub fn add_header(
    code: &mut FunctionCode,
    function: &Function,
    kernel: &Kernel,
    index: usize,
) -> Result<(), Diagnostic> {
    let (target, inputs) = (function.target, kernel.inputs);
    if inputs.preloaded == 0 {
        return Ok(());
    }
    if inputs.user_sgprs() > target.abi.preload_limit || u32::from(inputs.preloaded) > kernel.kernarg_bytes / 4 {
        let message = format!("`{}` preloads more than its arguments or its user SGPRs hold", function.name);
        return Err(Diagnostic::error(function.span, message, "lower the number after `.preload`"));
    }
    let (segment, regs) = (Arg::Regs(inputs.regs(Input::KernargPtr)), inputs.preloaded_regs());
    let (mut header, mut loaded) = (Vec::new(), 0);
    while loaded < usize::from(regs.size) {
        let result = |op: Op| regs.first.offset(loaded).range(op.info().defs[0].size.into());
        let fits = |&op: &Op| result(op).iter().all(|reg| regs.contains(reg)) && target.is_aligned(result(op));
        let op = LOADS.into_iter().find(fits).expect("one dword always fits");
        header.push(Kind::Inst(plain(op, [Arg::Regs(result(op)), segment, Arg::Imm(4 * loaded as i64)])));
        loaded += usize::from(result(op).size);
    }
    let waits = target.counters.instructions(target.counters.wait_for(Accesses::SCALAR));
    header.extend(waits.map(|(op, operand)| Kind::Inst(plain(op, [Arg::Imm(operand)]))));
    let body = Symbol::from(&*(label_prefix(index) + "preloaded"));
    header.extend([
        branch(Op::s_branch, body.clone()),
        Kind::Align { power: PRELOAD_HEADER_BYTES.ilog2() as u8, word: Some(target.nop_word()), most: None },
        Kind::Label(body),
    ]);
    let line = Line::Relay { function: index as u32, block: function.layout[0] };
    code.lines.splice(1..1, vec![line; header.len()]);
    code.statements.splice(1..1, header.into_iter().map(Into::into));
    Ok(())
}
