//! Branches, waits, barriers and the mode register.

use super::Next;
use crate::sim::alu::Mode;
use crate::sim::load::Program;
use crate::sim::wave::{State, Wave};
use crate::sim::{Fallible, Fault};
use crate::target::abi::Trap;
use crate::target::{Instruction, Op, Reg, hazard};

const MODE_REGISTER: u64 = 1;
/// The message that wakes the host. It does nothing to the wave.
const INTERRUPT: u64 = 1;
/// On the GPUs whose messages can return something: the one that gives the wave's VGPRs back, and the clock's.
const DEALLOC_VGPRS: u64 = 3;
const GET_REALTIME: u64 = 131;
/// The register that counts cycles there.
const SHADER_CYCLES: u64 = 29;

pub fn run(inst: &Instruction, wave: &mut Wave, program: &Program) -> Fallible<Next> {
    let [first, second] = [inst.args[0], inst.args[1]].map(|arg| wave.scalar(arg));
    let set_result = |wave: &mut Wave, value| inst.written().for_each(|regs| wave.set_scalar(regs, value));
    let next_address = |wave: &Wave| program.code[wave.pc].address + u64::from(program.code[wave.pc].size);
    let target = match inst.op {
        Op::s_branch => Some(first as usize),
        Op::s_cbranch_scc0 => (!wave.scc()).then_some(first as usize),
        Op::s_cbranch_scc1 => wave.scc().then_some(first as usize),
        Op::s_cbranch_vccz => (wave.vcc() == 0).then_some(first as usize),
        Op::s_cbranch_vccnz => (wave.vcc() != 0).then_some(first as usize),
        Op::s_cbranch_execz => (wave.exec() == 0).then_some(first as usize),
        Op::s_cbranch_execnz => (wave.exec() != 0).then_some(first as usize),
        Op::s_setpc_b64 => Some(statement_at(program, first)?),
        Op::s_swappc_b64 => {
            set_result(wave, next_address(wave));
            Some(statement_at(program, second)?)
        }
        Op::s_call_b64 => {
            set_result(wave, next_address(wave));
            Some(second as usize)
        }
        _ => None,
    };
    if let Some(target) = target {
        wave.watch.cycle += u64::from(program.target.timing.taken_branch - 1);
        return Ok(Next::Jump(target));
    }
    let has_new_messages = program.target.has(Op::s_sendmsg_rtn_b32);
    match inst.op {
        op if op.is_wait() => wave.watch.wait(&program.target.counters, op, first as i64),
        Op::s_nop => wave.watch.cycle += u64::from(hazard::wait_states(inst) - 1),
        Op::s_getpc_b64 => set_result(wave, next_address(wave)),
        Op::s_memtime | Op::s_memrealtime => set_result(wave, 4 * wave.watch.cycle),
        Op::s_endpgm => wave.state = State::Ended,
        Op::s_barrier => wave.state = State::AtBarrier,
        Op::s_trap if first == Trap::Breakpoint as u64 => {}
        Op::s_sendmsg if first == INTERRUPT => {}
        Op::s_sendmsg if first == DEALLOC_VGPRS && has_new_messages => {
            let following = program.code.get(wave.pc + 1).map(|next| next.inst.op);
            if following != Some(Op::s_endpgm) {
                return Err(Fault::new("the wave gives its VGPRs back and goes on", "end it with s_endpgm at once"));
            }
        }
        Op::s_sendmsg => return Err(Fault::unsupported("s_sendmsg with this message")),
        Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64 if second == GET_REALTIME => set_result(wave, wave.watch.cycle),
        Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64 => {
            return Err(Fault::unsupported(&format!("{} with any message but that for the time", inst.op.name())));
        }
        Op::s_round_mode => wave.mode = wave.mode.with(first as u32, 0xf),
        Op::s_denorm_mode => wave.mode = wave.mode.with((first as u32) << 4, 0xf0),
        Op::s_trap | Op::s_sethalt => {
            return Err(Fault::new(
                "the kernel trapped",
                "an assertion failed, or the kernel aborted: check its inputs",
            ));
        }
        Op::s_set_gpr_idx_on => {
            wave.is_indexing = true;
            wave.set_word(Reg::M0, wave.word(Reg::M0) & !0xf0ff | (first & 0xff | (second & 15) << 12) as u32);
        }
        Op::s_set_gpr_idx_idx => wave.set_word(Reg::M0, wave.word(Reg::M0) & !0xff | first as u32 & 0xff),
        Op::s_set_gpr_idx_mode => wave.set_word(Reg::M0, wave.word(Reg::M0) & !0xf000 | (first as u32) << 12),
        Op::s_setvskip => wave.skips_vectors_since = (first >> (second % 32) & 1 != 0).then_some(wave.pc),
        Op::s_set_gpr_idx_off => wave.is_indexing = false,
        Op::s_getreg_b32 => {
            let (offset, mask) = hardware_field(second);
            let register = match second & 63 {
                MODE_REGISTER => wave.mode.0 & !Mode::fixed_bits(wave.target),
                SHADER_CYCLES if has_new_messages => wave.watch.cycle as u32,
                _ => 0,
            };
            set_result(wave, ((register & mask) >> offset).into());
        }
        Op::s_setreg_b32 | Op::s_setreg_imm32_b32 if first & 63 == MODE_REGISTER => {
            let (offset, mask) = hardware_field(first);
            wave.mode = wave.mode.with((second as u32) << offset, mask & !Mode::fixed_bits(wave.target));
            check_mode(wave.mode)?;
        }
        _ => {}
    }
    Ok(if wave.state != State::Running || matches!(inst.op, Op::s_sleep | Op::s_sleep_var) {
        Next::Yield
    } else {
        Next::Follow
    })
}

pub fn check_mode(mode: Mode) -> Fallible {
    match () {
        _ if mode.traps_on_exceptions() => Err(Fault::unsupported("traps on arithmetic exceptions")),
        _ if mode.redirects_vector_code() => {
            Err(Fault::unsupported("setting VSKIP or GPR_IDX_EN in the mode register"))
        }
        _ => Ok(()),
    }
}

/// The offset and the mask of the field that a `hwreg(...)` names.
fn hardware_field(operand: u64) -> (u32, u32) {
    let (offset, width) = (operand as u32 >> 6 & 31, (operand as u32 >> 11 & 31) + 1);
    (offset, u32::MAX >> (32 - width) << offset)
}

fn statement_at(program: &Program, address: u64) -> Fallible<usize> {
    program.statement_at(address).ok_or_else(|| match program.undefined_symbol_at(address) {
        Some(name) => Fault::new(
            format!("a call of `{name}`, which is not defined in this file"),
            "link its definition into the module before running it",
        ),
        None => Fault::new(
            format!("a jump to {address:#x}, where no instruction starts"),
            "check the function pointer or the return address",
        ),
    })
}
