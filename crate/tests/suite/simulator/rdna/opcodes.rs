//! Every row of the opcode table that a Radeon has either runs or is refused by name.

use regatta::sim;
use regatta::target::{Class, Flags, Format, Instruction, Op, Target, syntax};

use super::{file, launch};
use crate::simulator::opcodes::base_forms_of;

/// Gives a memory instruction an address in its own memory, and a matrix product equal factors in all lanes.
fn preparation(inst: &Instruction) -> String {
    let is_pointer = matches!(inst.op.format(), Format::Global | Format::Flat);
    let mut code = String::from("s_mov_b32 m0, 0\n");
    for (slot, arg) in inst.op.info().uses.iter().zip(inst.uses()) {
        for (index, reg) in arg.regs().into_iter().flat_map(|regs| regs.iter()).enumerate() {
            let is_address = if reg.is_vector() { is_pointer && slot.class != Class::Data } else { slot.size > 1 };
            let value = if is_address && index < 2 { format!("s{}", 2 + index) } else { "0".into() };
            code += &format!("{}_mov_b32 {reg}, {value}\n", if reg.is_vector() { 'v' } else { 's' });
        }
    }
    code
}

/// The instructions of graphics, of the trap handler, and of features that a launch cannot have.
fn may_be_refused(op: Op) -> bool {
    let parts = "format _cdbg gws gs_reg ordered bvh _block mskor wrxchg2 wrap condxchg subvector s_alloc s_barrier_ \
                 barrier_state sendmsg s_rfe s_setkill s_endpgm_ s_code_end s_wait_event mullit";
    parts.split(' ').any(|part| op.name().contains(part))
}

#[test]
fn every_opcode_runs() {
    for target in ["gfx1151", "gfx1201"].map(|name| Target::by_name(name).unwrap()) {
        let mut forms: Vec<Instruction> = base_forms_of(target).filter(|inst| inst.modifiers.dpp.is_none()).collect();
        // These have tests of their own, which give them the operands that they need.
        forms.retain(|inst| !matches!(inst.op, Op::v_dual | Op::global_load_addtid_b32 | Op::global_store_addtid_b32));
        // Comparisons are many, and those of one type are one piece of code.
        forms.dedup_by(|a, b| a.op == b.op || (a.op.condition().is_some() && a.op.info().uses == b.op.info().uses));
        assert!(forms.len() > 700, "{}", forms.len());
        let mut faults = Vec::new();
        for mut inst in forms.into_iter().filter(|inst| !inst.op.has(Flags::JUMPS) && !inst.op.is_branch()) {
            if inst.op.access().is_some() && matches!(inst.op.format(), Format::Smem | Format::Buffer) {
                inst.args[inst.scalar_offset_index()] = Default::default();
            }
            let line = syntax::spell(target, &inst);
            let assembly = file(target.name, &format!("{}{{wait}}\n{line}\ns_endpgm", preparation(&inst)));
            let Err(fault) = sim::run(&assembly, &launch()) else { continue };
            let is_refusal = fault.message.contains("does not model") && may_be_refused(inst.op);
            if !is_refusal && !fault.message.contains("trapped") {
                faults.push(format!("{line}: {}", fault.message));
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
