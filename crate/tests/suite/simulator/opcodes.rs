//! Every row of the opcode table, in every form that the operand rules allow.

use std::process::Command;

use regatta::Options;
use regatta::sim::{self, Launch};
use regatta::target::legal::Encoding;
use regatta::target::{
    Arg, Cache, Class, Condition, Dpp, Features, Flags, Format, Instruction, Modifiers, Op, Reg, Sdwa, SourceModifiers,
    Target, Type, syntax,
};

use super::{assert_stops, file, launch};
use crate::support::{buffer, run, simulate, words};

/// Registers wherever they may stand.
fn plain(target: &Target, op: Op) -> Instruction {
    let mut inst = Instruction::new(
        op,
        [],
        Modifiers { offen: op.format() == Format::Buffer && !op.info().uses.is_empty(), ..Modifiers::default() },
    );
    for (index, slot) in inst.slots().enumerate() {
        let (size, place) = (usize::from(slot.size), if slot.size > 4 { 16 } else { 4 * index as u16 });
        inst.args[index] = match slot.class {
            _ if slot.tied => inst.args[op.tied_result(index)],
            Class::Agpr => Arg::Regs(Reg::agpr(place).range(size)),
            Class::Vgpr | Class::Data | Class::Source | Class::VectorAddress => Arg::Regs(Reg::vgpr(place).range(size)),
            Class::Sgpr | Class::ScalarSource => Arg::Regs(Reg::sgpr(if size > 4 { 16 } else { 8 }).range(size)),
            Class::Mask if target.implies_exec(op) => Arg::Regs(target.exec()),
            Class::Mask => Arg::Regs(target.vcc()),
            Class::ScalarAddress => Arg::Off,
            Class::Immediate => Arg::Imm(1),
            Class::Label => Arg::Symbol,
        };
    }
    inst
}

/// The plain form, and that with DPP and with SDWA.
fn bases(target: &Target, op: Op) -> Vec<Instruction> {
    let (base, mut dpp, mut sdwa) = [plain(target, op); 3].into();
    dpp.modifiers.dpp = Some(Dpp { row_mask: 3, bank_mask: 12, bound_ctrl: true, ..Dpp::new(0x153) });
    sdwa.modifiers.sdwa = Some(Sdwa { src_sel: [5, Sdwa::DWORD], ..Sdwa::WHOLE });
    if op.written_sources() == 0 {
        sdwa.modifiers.sdwa = Some(Sdwa::WHOLE);
    }
    let dpp8 = Modifiers { dpp: Some(Dpp::of_eight([1, 0, 7, 2, 6, 3, 5, 4])), ..base.modifiers };
    vec![base, dpp, sdwa, Instruction { modifiers: dpp8, ..base }]
}

/// Each opcode as X and as Y, beside each other, with one kind of first source after another.
fn pairs(target: &Target) -> Vec<Instruction> {
    let ops = || Op::ALL.iter().copied().filter(|&op| op.dual_slots().y && target.has(op));
    let mut firsts = [None, Some(Arg::Imm(-16)), Some(Arg::Regs(Reg::sgpr(3).range(1))), Some(Arg::Imm(0x1234)), None]
        .into_iter()
        .cycle();
    let mut part = |op: Op, shift: usize| {
        let mut inst = plain(target, op);
        for arg in &mut inst.args {
            match arg {
                Arg::Regs(regs) if regs.first.is_vector() => regs.first = regs.first.offset(shift),
                Arg::Imm(constant) => *constant = 0x1234,
                _ => {}
            }
        }
        inst.args[1] = firsts.next().flatten().unwrap_or(inst.args[1]);
        inst
    };
    let both = ops().flat_map(|x| ops().map(move |y| (x, y)));
    both.map(|(x, y)| Instruction::dual(&part(x, 130), &part(y, 201))).collect()
}

/// A form with one operand or modifier changed, legal or not.
fn variations(target: &Target, base: Instruction) -> Vec<Instruction> {
    let (op, mut all) = (base.op, vec![base]);
    if base.parts().is_some() {
        return all;
    }
    let mut vary = |change: &dyn Fn(&mut Instruction)| {
        let mut inst = base;
        change(&mut inst);
        all.push(inst);
    };
    for (index, slot) in base.slots().enumerate().filter(|(_, slot)| !slot.tied && slot.class != Class::Label) {
        let is_tied_to = index < base.defs().len() && base.slots().any(|slot| slot.tied);
        let one = match slot.ty {
            Type::F16 | Type::PackedF16 => 0x3c00,
            Type::Bf16 | Type::PackedBf16 => 0x3f80,
            Type::F64 | Type::Int64 => 0x3ff0 << 48,
            _ => 0x3f80_0000,
        };
        let literal = if slot.ty == Type::F64 { 0x4008 << 48 } else { 0x1234 };
        let constants = [Arg::Imm(-16), Arg::Imm(one), Arg::Imm(literal)];
        let registers = [Reg::sgpr(12), Reg::agpr(0)].map(|first| Arg::Regs(first.range(target.slot_size(slot))));
        let of_rdna = [Arg::Off, Arg::Regs(Reg::M0.range(1)), Arg::Regs(Reg::vgpr(200).range(slot.size.into()))];
        let of_rdna = of_rdna.into_iter().filter(|_| target.supports(Features::NULL_REGISTER));
        if target.is_half(op, index) {
            vary(&|inst| inst.modifiers.op_sel = op.select_bit(index));
        }
        for arg in constants.into_iter().chain(registers).chain(of_rdna).filter(|_| !is_tied_to) {
            vary(&|inst| inst.args[index] = arg);
        }
        for applied in SourceModifiers::all().iter().filter(|_| index >= base.defs().len()) {
            vary(&|inst| inst.source_modifiers[index] = applied);
        }
    }
    vary(&|inst| inst.modifiers.dpp.iter_mut().for_each(|dpp| dpp.control = 0x111));
    vary(&|inst| inst.modifiers.dpp.iter_mut().for_each(|dpp| dpp.fetch_inactive = true));
    vary(&|inst| inst.modifiers.sdwa.iter_mut().for_each(|sdwa| sdwa.dst_sel = 1));
    vary(&|inst| inst.modifiers.clamp = true);
    vary(&|inst| inst.modifiers.omod = 3);
    vary(&|inst| inst.modifiers.op_sel = 1);
    vary(&|inst| inst.modifiers.op_sel_hi = Some(1));
    vary(&|inst| inst.modifiers.neg_lo = 1);
    vary(&|inst| inst.modifiers.neg_hi = 1);
    vary(&|inst| inst.modifiers.blgp = 1);
    vary(&|inst| inst.modifiers.truth_table = 0xca);
    vary(&|inst| {
        inst.modifiers.op_sel = 1 << op.source_selects().min(3) >> (2 * usize::from(op.format() != Format::Vop3))
    });
    if op.has(Flags::CHOOSES_FORMATS) {
        vary(&|inst| {
            (inst.modifiers.cbsz, inst.modifiers.blgp) = (4, 2);
            (inst.args[1], inst.args[2]) = (Arg::Regs(Reg::vgpr(8).range(4)), Arg::Regs(Reg::agpr(2).range(6)));
        });
    }
    Cache::all().iter().for_each(|cache| vary(&|inst| inst.modifiers.cache = cache));
    vary(&|inst| inst.modifiers.offset = *target.offset_range(op).end());
    vary(&|inst| inst.modifiers.offset = *target.offset_range(op).start());
    all.dedup();
    all
}

fn opcodes() -> impl Iterator<Item = Op> {
    Op::ALL.iter().copied().filter(|&op| !op.is_pseudo() && Target::DEFAULT.has(op))
}

pub fn text(inst: &Instruction) -> String {
    let mut text = String::new();
    let spelling = syntax::Spelling {
        target: Default::default(),
        encoding: Encoding::of(Target::DEFAULT, inst),
        forces_literal: false,
    };
    syntax::write_instruction(&mut text, inst, spelling, &|text| text.push('k'));
    text
}

pub fn base_forms_of(target: &Target) -> impl Iterator<Item = Instruction> {
    let ops = Op::ALL.iter().copied().filter(|&op| !op.is_pseudo() && op != Op::v_dual && target.has(op));
    ops.flat_map(|op| bases(target, op)).chain(pairs(target)).filter(|inst| target.encoding(inst).is_ok())
}

pub fn legal_forms_of(target: &Target) -> impl Iterator<Item = Instruction> {
    let is_legal = |inst: &Instruction| target.encoding(inst).is_ok() && target.encoding(&inst.as_assembled()).is_ok();
    base_forms_of(target).flat_map(|base| variations(target, base)).filter(is_legal)
}

pub fn legal_forms() -> impl Iterator<Item = Instruction> {
    legal_forms_of(Target::DEFAULT)
}

#[test]
fn every_legal_form_is_read_back() {
    let code: Vec<String> = legal_forms().map(|inst| text(&inst)).collect();
    assert!(code.len() > 5000);
    for part in code.chunks(1000) {
        simulate(&file("", &part.join("\n")), &launch());
    }
}

/// Code after which the plain form of a memory instruction has an address in its own memory.
fn valid_address(inst: &Instruction) -> String {
    let mut code = String::new();
    let is_pointer = matches!(inst.op.format(), Format::Global | Format::Flat);
    for (slot, arg) in inst.op.info().uses.iter().zip(inst.uses()) {
        let Some(regs) = arg.regs() else { continue };
        let word = |index| regs.first.offset(index);
        code += &match slot.class {
            Class::Vgpr | Class::VectorAddress if is_pointer => format!("v_mov_b64 {regs}, s[2:3]\n"),
            Class::Vgpr | Class::VectorAddress => format!("v_mov_b32 {regs}, 0\n"),
            // A pointer, or a buffer resource of 256 bytes.
            _ if !regs.first.is_vector() && regs.size > 1 => {
                format!("s_mov_b64 {}, s[2:3]\ns_mov_b32 {}, 0x100\n", regs.first.range(2), word(2))
            }
            _ => String::new(),
        };
    }
    code + "s_nop 4\n"
}

#[test]
fn every_opcode_runs() {
    let mut refused = Vec::new();
    for op in opcodes() {
        let mut inst = plain(Target::DEFAULT, op);
        assert_eq!(
            (Op::from_name(op.name()), Target::DEFAULT.encoding(&inst)),
            (Some(op), Ok(Encoding::of(Target::DEFAULT, &inst)))
        );
        let mut before = String::from("s_nop 1\n");
        if op.access().is_some() {
            if matches!(op.format(), Format::Smem | Format::Buffer) {
                // The scalar offset comes last.
                inst.args[inst.scalar_offset_index()] = Arg::Imm(0);
            }
            before = valid_address(&inst);
        }
        let stop = match op {
            Op::s_trap | Op::s_sethalt => Some("trapped"),
            Op::s_setpc_b64 | Op::s_swappc_b64 => Some("no instruction starts"),
            _ => None,
        };
        if op.has(Flags::READS_M0) {
            before += "s_mov_b32 m0, 0\ns_nop 0\n";
        }
        if matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32) {
            // A bit of the denormal mode, which may have any value.
            inst.args[0] = Arg::Imm(1 | 4 << 6);
        }
        let line = text(&inst).replace(" k", " next");
        let assembly = file(&format!("{before}{line}\nnext: s_endpgm"), "");
        match stop {
            Some(phrase) => assert_stops(&assembly, &launch(), &[phrase]),
            None if let Err(fault) = sim::run(&assembly, &launch()) => {
                assert!(fault.message.contains(&format!("does not model {}", op.name())), "{line}: {}", fault.message);
                refused.push(op);
            }
            None => {}
        }
    }
    // The rest are hand-written code's: formatted buffers, scalar stores, and the trap handler's instructions.
    assert!(refused.len() <= 300, "{refused:?}");
}

#[test]
fn an_8_bit_float_from_a_signed_shift_is_converted() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %p) {
      %x = load volatile i32, ptr addrspace(1) %p
      %top = ashr i32 %x, 24
      %wide = call float @llvm.amdgcn.cvt.f32.fp8(i32 %top, i32 0)
      store float %wide, ptr addrspace(1) %p
      ret void
    }";
    let outcome = run(source, &Options::default(), &Launch::new("k", 1, 1, vec![buffer([0xc812_3456])]));
    assert_eq!(words(&outcome, 0), [(-2f32).to_bits()]);
}

#[test]
fn swapping_and_negating_keep_the_meaning() {
    let run = |op, a, b| sim::alu::vector(op, &Modifiers::default(), [], [a, b, 1], 0);
    let values = [0, 3, 0x4000_0000_4000_4000, u64::MAX];
    for op in opcodes().filter(|op| op.format().is_valu()) {
        for (a, b) in values.into_iter().zip(values.into_iter().cycle().skip(1)).chain([(3, 3)]) {
            if let Some(swapped) = op.swapped() {
                assert_eq!(run(op, a, b), run(swapped, b, a), "{op:?}");
            }
            if let Some(negated) = op.negated() {
                assert_ne!(run(op, a, b).1, run(negated, a, b).1, "{op:?}");
            }
        }
    }
    assert_eq!(Op::s_cmp_lt_i32.swapped(), Some(Op::s_cmp_gt_i32));
    assert_eq!(Op::s_cmp_eq_u64.negated(), Some(Op::s_cmp_lg_u64));
    assert_eq!(Op::s_cmp_eq_u64.with_condition(Condition::LESS), None);
}

/// The lines that llvm-mc takes, each with the way that it prints them, which is by their encoding.
fn respelled_by_llvm(lines: &[String]) -> Vec<(&str, String)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let labelled = lines.iter().enumerate().map(|(index, line)| format!("line{index}:\n{line}\n"));
    std::fs::write(&file, labelled.collect::<String>()).unwrap();
    let arguments = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942"];
    let output = Command::new("llvm-mc-22").args(arguments).arg(file.path()).output().unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    let printed = listing.split("\nline").skip(1).map(|entry| entry.split_once(':').unwrap().1.trim().to_string());
    lines.iter().map(String::as_str).zip(printed).filter(|(_, printed)| !printed.is_empty()).collect()
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn llvm_assembles_each_constant_to_what_the_simulator_reads() {
    let spellings =
        "-1 64 -17 0xffff 0xffffffff 1.0 -0.5 0.1 0.15915494 0.15915494309189532 0x3c00 0x3f800000 0x3ff00000";
    let mut lines = Vec::new();
    for op in opcodes().filter(|op| op.info().uses.len() <= 3 && !op.has(Flags::SIDE_EFFECT | Flags::READS_M0)) {
        let is_source = |class| matches!(class, Class::Source | Class::ScalarSource) && !op.format().is_memory();
        for (index, _) in
            plain(Target::DEFAULT, op).slots().enumerate().filter(|(_, slot)| is_source(slot.class) && !slot.tied)
        {
            let mut inst = plain(Target::DEFAULT, op);
            inst.args[index] = Arg::Imm(63);
            let halves: &[&str] = if op.is_mix() { &["", " op_sel_hi:[1,1,1]"] } else { &[""] };
            for (spelling, suffix) in spellings.split(' ').flat_map(|one| halves.iter().map(move |half| (one, half))) {
                assert!(text(&inst).contains(" 63"));
                lines.push(
                    text(&inst).replace("_e32", "").replace("_e64", "").replace(" 63", &format!(" {spelling}"))
                        + suffix,
                );
            }
        }
    }
    // Folds every register that a plain form writes into v2.
    let digest = ["v0", "v1", "v16", "s8", "s9", "vcc_lo", "scc"]
        .map(|reg| format!("v_mul_lo_u32 v2, v2, 33\nv_add_u32 v2, {reg}, v2\n"));
    let result = |line: &str| {
        let body =
            format!("v_mov_b32 v14, v1\ns_nop 4\n{line}\ns_nop 15\ns_nop 7\n{}v_mov_b32 v1, v14", digest.concat());
        sim::run(&file(&body, ""), &launch()).map(|outcome| outcome.buffers).map_err(|fault| fault.message)
    };
    let taken = respelled_by_llvm(&lines);
    assert!(taken.len() > 5000, "{}", taken.len());
    let mut wrong = Vec::new();
    for (line, printed) in taken {
        let (ours, theirs) = (result(line), result(&printed));
        // The table gives this power its true type, an integer, so the bits of an f16 are refused there.
        let may_refuse = printed.starts_with("v_ldexp_f16_e64") && printed.contains('.');
        let is_unmodelled = theirs.as_ref().is_err_and(|message| message.contains("does not model"));
        if (ours.is_err() && !may_refuse && !is_unmodelled) || ours != theirs {
            wrong.push(format!("{line}  is  {printed}: {:?}", ours.and(theirs).err()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
