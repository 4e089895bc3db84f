//! RDNA's assembly as text: what is read and printed back, what is refused, and whether llvm-mc agrees on both.
//!
//! `REGATTA_GPU` chooses the GPU that llvm-mc is asked about. `REGATTA_ASSEMBLY` names a folder of `.s` files to read.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use regatta::target::{
    Arg, Cache, Class, Condition, Dpp, Flags, Format, Instruction, Modifiers, Op, Reg, Slot, SourceModifiers, Target,
    Type, syntax,
};
use regatta::{ir, mc};

use crate::gallery::files_with_extensions;

fn gpu(name: &str) -> &'static Target {
    Target::by_name(name).unwrap()
}

fn parse(target: &'static Target, line: &str) -> Result<mc::Module, String> {
    let mut module =
        mc::parse(&format!(".amdgcn_target \"{}\"\n{line}", target.id())).map_err(|fault| fault.message)?;
    module.statements.retain(|statement| statement.inst().is_some());
    Ok(module)
}

fn respelled(target: &'static Target, line: &str) -> Result<String, String> {
    parse(target, line).map(|module| mc::print(&module).text.trim().into())
}

/// Lines as llc prints them.
const RDNA3: &str = "
    s_and_not1_saveexec_b32 s104, vcc_lo
    s_load_b128 s[4:7], s[0:1], s3 offset:16 glc dlc
    s_waitcnt_vscnt null, 0x0
    s_waitcnt vmcnt(1) lgkmcnt(33)
    s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vdst(3)
    s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(SALU_CYCLE_1)
    s_clause 0x3
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)
    v_add_co_ci_u32_e64 v1, null, s1, v1, vcc_lo
    v_mad_u64_u32 v[1:2], null, 0x12345, v3, s[4:5]
    v_cmpx_gt_i32_e64 s2, 0x400
    v_add_f16_e32 v0.h, v1.l, v127.h
    v_add_f16_e64 v0.l, -v128.h, v1.l
    v_add_f16_e64 v0.h, s1, v2.l op_sel:[1,0,1]
    v_mov_b32_dpp v0, v1 row_xmask:3 row_mask:0xf bank_mask:0xf bound_ctrl:1 fi:1
    v_fma_f32_e64_dpp v0, v1, v2, s3 clamp dpp8:[7,6,5,4,3,2,1,0]
    v_dual_fmaak_f32 v0, v1, v2, 0x40490fdb :: v_dual_cndmask_b32 v3, 0, v5
    v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], 1.0 op_sel:[0,0,1]
    ds_load_2addr_stride64_b32 v[1:2], v0 offset1:4
    global_atomic_min_u64 v[0:1], v2, v[3:4], s[0:1] offset:-8 glc slc
    tbuffer_load_d16_format_x v0, off, s[0:3], 0 format:[BUF_FMT_32_32_FLOAT]";
const RDNA4: &str = "
    s_add_co_ci_u32 s0, ttmp9, s2
    s_fmac_f32 s0, 0x40490fdb, s2
    s_wait_loadcnt_dscnt 0x100
    s_wait_alu depctr_va_vcc(0)
    s_barrier_signal -1
    s_barrier_wait -1
    v_add_f16_e32 v0, v1, v2
    v_mov_b16_e32 v0.h, v1.l
    v_max_num_f64_e32 v[1:2], s[2:3], v[5:6]
    v_cvt_f32_fp8_e64 v0, v1 byte_sel:3
    v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v6
    v_dual_sub_f32 v0, v2, v4 :: v_dual_sub_f32 v1, v3, v4
    v_cvt_pk_f32_fp8_e32 v[0:1], v2.h
    v_cvt_pk_f32_fp8_e64 v[0:1], v2 op_sel:[1,0]
    v_swmmac_i32_16x16x32_iu8 v[0:7], v[8:9], v[10:13], v14 index_key:1 neg_lo:[1,0,0] clamp
    global_load_b32 v0, v1, s[0:1] offset:-70000 th:TH_LOAD_BYPASS scope:SCOPE_SYS
    buffer_atomic_add_u32 v0, v1, s[0:3], null offen th:TH_ATOMIC_RETURN scope:SCOPE_DEV
    global_inv scope:SCOPE_SE";

#[test]
fn rdna_code_is_printed_as_it_was_read() {
    for (name, lines) in [("gfx1100", RDNA3), ("gfx1201", RDNA4)] {
        for line in lines.trim().lines().map(str::trim) {
            assert_eq!(respelled(gpu(name), line).as_deref(), Ok(line));
        }
    }
}

#[test]
fn the_names_of_earlier_gpus_are_read_too() {
    for (name, line, printed) in [
        ("gfx1100", "ds_read_b32 v0, v1", "ds_load_b32 v0, v1"),
        ("gfx1100", "v_add_f16 v0, v1, v2", "v_add_f16_e32 v0.l, v1.l, v2.l"),
        ("gfx1100", "s_load_dword s0, s[0:1], null offset:8", "s_load_b32 s0, s[0:1], 8"),
        ("gfx1201", "v_minmax_f32 v0, v1, v2, v3", "v_minmax_num_f32 v0, v1, v2, v3"),
        ("gfx1201", "global_atomic_csub_u32 v0, v1, s[0:1]", "global_atomic_sub_clamp_u32 v0, v1, s[0:1]"),
    ] {
        assert_eq!(respelled(gpu(name), line).as_deref(), Ok(printed));
    }
}

#[test]
fn a_refusal_names_the_rule() {
    for (name, line, phrase) in [
        ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v3", "one even and one odd"),
        ("gfx1100", "v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v6", "different banks"),
        ("gfx1100", "v_dual_and_b32 v0, v1, v2 :: v_dual_mov_b32 v1, v3", "in this order"),
        ("gfx1100", "v_dual_mov_b32 v0, 0x100 :: v_dual_mov_b32 v1, 0x200", "one literal"),
        ("gfx1100", "v_dual_cndmask_b32 v0, s0, v1 :: v_dual_mov_b32 v1, s1", "constant bus"),
        ("gfx1100", "v_fma_f32 v0, s0, s1, s2", "constant bus"),
        ("gfx1100", "v_lshlrev_b64 v[0:1], s0, s[2:3]", "only one SGPR"),
        ("gfx1100", "v_add_f16_e32 v128.l, v0.l, v1.l", "do not fit"),
        ("gfx1100", "v_fmaak_f16 v128.l, v0.l, v1.l, 1.0", "v0 to v127"),
        ("gfx1100", "v_add_f32 v0.h, v1, v2", "whole register"),
        ("gfx1100", "v_mov_b32 v0, v1 row_bcast:15", "DPP control"),
        ("gfx1100", "v_mov_b32 v0, a1", "no register `a1`"),
        ("gfx1100", "global_load_b32 v0, v1, s[0:1] sc1", "`sc1` is not a modifier"),
        ("gfx1201", "global_load_b32 v0, v1, s[0:1] th:TH_STORE_NT", "not a modifier"),
        ("gfx1201", "buffer_load_b32 v0, off, s[0:3], 0", "an SGPR or `null`"),
        ("gfx942", "s_mov_b32 s102, 0", "no register `s102`"),
    ] {
        let message = respelled(gpu(name), line).unwrap_err();
        assert!(message.contains(phrase), "{line}: {message}");
    }
}

#[test]
fn regatta_ir_takes_the_names_of_any_gpu_and_prints_its_own() {
    let text = "kernel k(%p: i32*)
      %at = v_lshlrev_b32 2, %tid
      %x = global_load_b32 %at, %p
      %y = v_add_nc_u32_e32 %x, %group.y
      %z = global_atomic_add_rtn %at, %y, %p
      %w = global_atomic_max_u32_rtn %at, %z, %p
      global_store_dword %at, %w, %p";
    for (name, atomic) in [("gfx942", "global_atomic_umax_rtn"), ("gfx1201", "global_atomic_max_u32_rtn")] {
        let printed = ir::text::print(&ir::text::parse_for(text, Some(gpu(name))).unwrap());
        assert!(printed.contains(atomic), "{printed}");
        assert_eq!(ir::text::print(&ir::text::parse(&printed).unwrap()), printed);
    }
}

#[test]
fn code_for_a_generic_name_is_of_version_6() {
    let source = "define amdgpu_kernel void @k() \"target-cpu\"=\"gfx11-generic\" { ret void }";
    let assembly = regatta::compile(source, &Default::default()).unwrap().assembly.text;
    assert!(assembly.contains("--gfx11-generic\"") && assembly.contains("code_object_version 6"), "{assembly}");
}

#[test]
fn a_pair_keeps_the_order_of_its_reads_and_writes() {
    let target = gpu("gfx1100");
    let pair = |first: &str, second: &str| {
        let [first, second] =
            [first, second].map(|line| parse(target, line).unwrap().statements[0].inst().unwrap().instruction);
        target.pair(&first, &second)
    };
    let joined = |first, second| pair(first, second).map(|pair| syntax::spell(target, &pair));
    let commuted = "v_dual_add_f32 v0, v2, v3 :: v_dual_subrev_f32 v1, v7, v6";
    assert_eq!(joined("v_add_f32 v0, v2, v3", "v_sub_f32 v1, v6, v7").as_deref(), Some(commuted));
    let swapped = "v_dual_mov_b32 v1, v5 :: v_dual_and_b32 v0, 1, v3";
    assert_eq!(joined("v_and_b32 v0, 1, v3", "v_mov_b32 v1, v5").as_deref(), Some(swapped));
    assert_eq!(joined("v_and_b32 v0, 1, v1", "v_mov_b32 v1, v5"), None);
    assert_eq!(joined("v_mov_b32 v0, v3", "v_mov_b32 v1, v0"), None);

    let read: Vec<String> = pair("v_cndmask_b32 v0, 0, v3, vcc_lo", "v_fmac_f32 v1, v4, v6")
        .unwrap()
        .read()
        .map(|regs| regs.to_string())
        .collect();
    assert_eq!(read, ["v1", "v3", "v4", "v6", "vcc_lo"]);
}

/// Registers wherever they may stand, none shared.
fn plain(target: &Target, op: Op) -> Instruction {
    let offen = op.format() == Format::Buffer && !op.info().uses.is_empty();
    let mut inst = Instruction::new(op, [], Modifiers { offen, ..Modifiers::default() });
    for (index, slot) in inst.slots().enumerate() {
        let (size, place) = (usize::from(slot.size), 16 * index as u16);
        inst.args[index] = match slot.class {
            _ if slot.tied => inst.args[op.tied_result(index)],
            Class::ScalarSource if index + 1 == inst.slots().count() && slot.size == 1 => Arg::Regs(Reg::M0.range(1)),
            Class::Sgpr | Class::ScalarSource => Arg::Regs(Reg::sgpr(place).range(size)),
            Class::Mask => Arg::Regs(if target.implies_exec(op) { target.exec() } else { target.vcc() }),
            Class::ScalarAddress => Arg::Off,
            Class::Immediate | Class::Label => Arg::Imm(1),
            _ => Arg::Regs(Reg::vgpr(place).range(size)),
        };
    }
    inst
}

/// Forms on both sides of each rule, each with a word for what is changed.
fn variations(target: &Target, base: Instruction) -> Vec<(String, Instruction)> {
    let (op, mut all) = (base.op, Vec::new());
    let mut vary = |name: &str, change: &dyn Fn(&mut Instruction)| {
        let mut inst = base;
        change(&mut inst);
        all.push((name.into(), inst));
    };
    vary("plain", &|_| {});
    let (dpp, is_valu) = (Some(Dpp::new(0x111)), op.format().is_valu());
    let sgprs = |index: usize, size: u8| Arg::Regs(Reg::sgpr(8 * index as u16).range(size.into()));
    let is_spelled =
        |class| !matches!(class, Class::Label | Class::Immediate) && (class != Class::Mask || !target.implies_exec(op));
    for (index, slot) in base.slots().enumerate().filter(|(_, slot)| !slot.tied && is_spelled(slot.class)) {
        let (size, is_source) = (target.slot_size(slot) as u8, index >= base.defs().len());
        let literal = match slot.ty {
            Type::F64 => 0x4008 << 48,
            ty if ty.bits() == 16 && !ty.is_packed() => 0x1234,
            _ => 0x12_3456,
        };
        let high = Arg::Regs(Reg::vgpr(201).range(size.into()));
        for (name, arg) in [
            ("sgpr", sgprs(index, size)),
            ("v201", high),
            ("null", Arg::Off),
            ("inline", Arg::Imm(7)),
            ("literal", Arg::Imm(literal)),
        ] {
            if (is_source || arg.imm().is_none()) && !(size > 8 && name == "sgpr") {
                vary(&format!("{name} {index}"), &|inst| inst.args[index] = arg);
            }
            if is_valu && is_source && target.has_dpp(op, 0x111) && name != "null" {
                vary(&format!("dpp {name} {index}"), &|inst| (inst.args[index], inst.modifiers.dpp) = (arg, dpp));
            }
        }
        let signs = [("neg", SourceModifiers::NEG), ("abs", SourceModifiers::ABS)];
        for (name, applied) in signs.into_iter().filter(|_| is_valu && is_source) {
            vary(&format!("{name} {index}"), &|inst| inst.source_modifiers[index] = applied);
        }
        if target.is_half(op, index) {
            let bit = op.select_bit(index);
            vary(&format!("high {index}"), &|inst| inst.modifiers.op_sel = bit);
            if target.selects_halves(op) {
                vary(&format!("high sgpr {index}"), &|inst| {
                    (inst.args[index], inst.modifiers.op_sel) = (sgprs(0, 1), bit)
                });
            }
        }
    }
    if is_valu {
        vary("all sgprs", &|inst| {
            for (index, slot) in
                base.slots().enumerate().filter(|(_, slot)| slot.class == Class::Source && slot.size <= 2)
            {
                inst.args[index] = sgprs(index, slot.size);
            }
        });
        vary("dpp", &|inst| inst.modifiers.dpp = dpp);
        vary("dpp8", &|inst| inst.modifiers.dpp = Some(Dpp { fetch_inactive: true, ..Dpp::of_eight([1; 8]) }));
        vary("clamp", &|inst| inst.modifiers.clamp = true);
        vary("omod", &|inst| inst.modifiers.omod = 1);
    }
    for bit in (0..op.source_selects()).filter(|_| matches!(op.format(), Format::Vop3p | Format::Mfma)) {
        vary(&format!("op_sel {bit}"), &|inst| inst.modifiers.op_sel = 1 << bit);
        vary(&format!("op_sel_hi {bit}"), &|inst| inst.modifiers.op_sel_hi = Some(1 << bit));
        vary(&format!("neg_lo {bit}"), &|inst| inst.modifiers.neg_lo = 1 << bit);
        vary(&format!("neg_hi {bit}"), &|inst| inst.modifiers.neg_hi = 1 << bit);
    }
    if op.format().is_memory() {
        for cache in target.cache_bits().iter().chain([Cache::with_hint(6, 0)]) {
            vary(&format!("{cache:?}"), &|inst| inst.modifiers.cache = cache);
        }
        let range = target.offset_range(op);
        for (name, offset) in [
            ("below", range.start() - 1),
            ("least", *range.start()),
            ("most", *range.end()),
            ("above", range.end() + 1),
        ] {
            vary(&format!("offset {name}"), &|inst| inst.modifiers.offset = offset);
        }
    }
    all
}

/// The bytes that llvm-mc makes of each line, as text. A line that names halves is read with them turned on.
fn assembled_by_llvm(target: &Target, lines: &[&str]) -> Vec<Option<String>> {
    let mut all = vec![None; lines.len()];
    for names_halves in [false, true] {
        let chosen =
            lines.iter().enumerate().filter(|(_, line)| (line.contains(".l") || line.contains(".h")) == names_halves);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, chosen.map(|(index, line)| format!("line{index}:\n{line}\n")).collect::<String>())
            .unwrap();
        let mut command = Command::new("llvm-mc-22");
        command.args(["-triple=amdgcn-amd-amdhsa", "-show-encoding", &format!("-mcpu={target}")]).arg(file.path());
        let output = command.args(names_halves.then_some("-mattr=+real-true16")).output().unwrap();
        assert!(output.status.code().is_some(), "{}", String::from_utf8_lossy(&output.stderr).lines().last().unwrap());
        for entry in String::from_utf8(output.stdout).unwrap().split("\nline").skip(1) {
            let index: usize = entry.split(':').next().unwrap().parse().unwrap();
            all[index] = entry.split_once("encoding: ").map(|(_, bytes)| bytes.trim().into());
        }
    }
    all
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn llvm_takes_and_refuses_the_same_forms() {
    let target = gpu(&std::env::var("REGATTA_GPU").unwrap_or("gfx1100".into()));
    let stands_for_its_family = |op: &Op| op.condition().is_none_or(|condition| condition == Condition::LESS);
    let ops =
        Op::ALL.iter().copied().filter(|&op| !op.is_pseudo() && op != Op::v_dual && !op.is_branch() && target.has(op));
    let mut forms = Vec::new();
    for op in ops {
        let all = variations(target, plain(target, op)).into_iter();
        let count = if stands_for_its_family(&op) { usize::MAX } else { 1 };
        forms.extend(all.take(count).map(|(change, inst)| (change, inst, syntax::spell(target, &inst))));
    }
    let ours: Vec<Option<String>> = forms.iter().map(|(.., line)| respelled(target, line).ok()).collect();
    let theirs = assembled_by_llvm(target, &forms.iter().map(|(.., line)| line.as_str()).collect::<Vec<_>>());
    let printed = assembled_by_llvm(target, &ours.iter().map(|line| line.as_deref().unwrap_or("")).collect::<Vec<_>>());
    let mut wrong = BTreeMap::<_, (&str, BTreeSet<&str>)>::new();
    for (index, (change, inst, line)) in forms.iter().enumerate() {
        let fault = match (&ours[index], &theirs[index]) {
            (Some(_), _) if printed[index].is_none() => "LLVM refuses what is printed for",
            (Some(_), Some(_)) if printed[index] != theirs[index] => "other bytes come of printing",
            (None, Some(_)) if !is_refused_on_purpose(change, inst.op) => "only LLVM takes",
            (_, None) if target.encoding(inst).is_ok() => "only the rules allow",
            _ => continue,
        };
        wrong.entry((fault, change)).or_insert((line, BTreeSet::new())).1.insert(target.mnemonic(inst.op));
    }
    let report =
        wrong.iter().map(|((fault, change), (line, ops))| format!("{fault} {change}, as in `{line}`: {ops:?}\n"));
    assert!(wrong.is_empty(), "{}", report.collect::<String>());
    assert!(ours.iter().flatten().count() > 5000 && theirs.iter().filter(|bytes| bytes.is_none()).count() > 5000);
}

/// Forms that LLVM's assembler lets through, although it drops bits of them or the hardware gives them no meaning.
fn is_refused_on_purpose(change: &str, op: Op) -> bool {
    let is_wide = |slot: &Slot| slot.size > 2;
    match change.split(' ').next().unwrap() {
        "abs" | "neg" => op.info().defs.len() == 2 || matches!(op, Op::v_cmp_class_f16 | Op::v_cmpx_class_f16),
        "neg_lo" | "neg_hi" => op.has(Flags::CHOOSES_SIGNS),
        "op_sel" | "op_sel_hi" => op.has(Flags::WMMA),
        "null" => op.info().defs.iter().any(is_wide) || op.name().contains("barrier"),
        "offset" => op.format() == Format::Buffer || op.has(Flags::PREFETCHES),
        // `v_s_exp_f32` and its like.
        "v201" => op.has(Flags::IGNORES_EXEC) && op.has(Flags::TRANSCENDENTAL),
        _ => false,
    }
}

/// Numbers in one spelling, and no spaces.
fn canonical(line: &str) -> Vec<String> {
    let words = line.split([' ', '\t', ',', ':', '(', ')']).filter(|word| !word.is_empty());
    words.map(|word| syntax::parse_integer(word).map_or(word.into(), |number| (number as i16).to_string())).collect()
}

#[test]
#[ignore = "needs a folder of assembly in REGATTA_ASSEMBLY"]
fn a_folder_of_assembly_is_printed_as_it_was_read() {
    let folder = std::env::var("REGATTA_ASSEMBLY").unwrap();
    let (mut count, mut changed) = (0, BTreeMap::new());
    for path in files_with_extensions(&folder, &["s"]) {
        let source = std::fs::read_to_string(&path).unwrap();
        let module = mc::parse(&source).unwrap_or_else(|fault| {
            panic!(
                "{}: {}: {}",
                path.display(),
                &source[fault.span.start as usize..fault.span.end as usize],
                fault.message
            )
        });
        let listing = mc::print(&module);
        let lines: Vec<&str> = listing.text.lines().collect();
        for (statement, &line) in module.statements.iter().zip(&listing.lines) {
            let Some(inst) = statement.inst().filter(|inst| inst.symbolic.is_none()) else { continue };
            let read = &source[statement.span.start as usize..statement.span.end as usize];
            let printed = lines[line as usize].split(';').next().unwrap().trim();
            if canonical(read) != canonical(printed) {
                changed.insert(inst.instruction.op.name(), format!("{read}  became  {printed}"));
            }
            count += 1;
        }
    }
    println!("{count} instructions");
    assert!(count > 0 && changed.is_empty(), "{changed:#?}");
}
