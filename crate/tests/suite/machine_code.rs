//! Machine code as text: what the reader takes, and that printing and reading undo each other.

use std::process::Command;

use regatta::mc;

use crate::support::describe;

/// As people write it, and as it is printed. `llvm_assembles_each_spelling_alike` holds both sides to LLVM's assembler.
const SPELLINGS: &[(&str, &str)] = &[
    ("V_ADD_U32 v0, v1, v2", "v_add_u32_e32 v0, v1, v2"),
    ("v_add_u32 v0 v1 v2,", "v_add_u32_e32 v0, v1, v2"),
    ("v_add_u32_e64 v0, v1, v2 noclamp", "v_add_u32_e64 v0, v1, v2"),
    ("v_cmp_lt_u32 v1, v2", "v_cmp_lt_u32_e32 vcc, v1, v2"),
    ("v_cndmask_b32 v0, v1, v2", "v_cndmask_b32_e32 v0, v1, v2, vcc"),
    ("v_add_co_u32 v0, v1, v2", "v_add_co_u32_e32 v0, vcc, v1, v2"),
    ("ds_swizzle_b32 v0, v1, offset:31", "ds_swizzle_b32 v0, v1 offset:31"),
    ("ds_swizzle_b32 v0, v1 offset:swizzle(SWAP, 2*8)", "ds_swizzle_b32 v0, v1 offset:16415"),
    ("ds_read_b32 v0, v1 offset : 4*4", "ds_read_b32 v0, v1 offset:16"),
    ("ds_read_b32 v0, v1, offset:010", "ds_read_b32 v0, v1 offset:8"),
    ("ds_read2_b32 [v0,v1], v1, offset0:(1<<4), offset1:0b11", "ds_read2_b32 v[0:1], v1 offset0:16 offset1:3"),
    ("v_accvgpr_read v0, acc0", "v_accvgpr_read_b32 v0, a0"),
    ("v_mov_b32 v[1+2], 'a'", "v_mov_b32_e32 v3, 0x61"),
    ("v_mov_b32 v0, ';'", "v_mov_b32_e32 v0, 59"),
    ("v_mov_b32 v0, .5", "v_mov_b32_e32 v0, 0.5"),
    ("v_mov_b32 v0, - 1.", "v_mov_b32_e32 v0, -1.0"),
    ("v_mov_b32 v0, 25e-1", "v_mov_b32_e32 v0, 0x40200000"),
    ("v_mov_b32 v0, 0x1.8p3", "v_mov_b32_e32 v0, 0x41400000"),
    ("v_mov_b32 v0, +1ULL", "v_mov_b32_e32 v0, 1"),
    ("v_mov_b32 v0, lit(1)", "v_mov_b32_e32 v0, lit(1)"),
    ("v_mov_b32 v0, 1 + 2 | 4 * 2", "v_mov_b32_e32 v0, 11"),
    ("v_mov_b32 v0, (1 <> 2) + !0 + ~2", "v_mov_b32_e32 v0, -3"),
    ("v_mov_b32 v0, -8 >> 60", "v_mov_b32_e32 v0, 15"),
    ("v_mov_b32 v0, /* one,\n not two */ 1 // so", "v_mov_b32_e32 v0, 1"),
    ("v_add_f32 v0, - v1, | v2 |", "v_add_f32_e64 v0, -v1, |v2|"),
    ("v_add_f32 v0, neg ( v1 ), -abs(v2) mul : 2", "v_add_f32_e64 v0, -v1, -|v2| mul:2"),
    ("s_waitcnt vmcnt(1+1) & lgkmcnt(0)", "s_waitcnt vmcnt(2) lgkmcnt(0)"),
    ("s_waitcnt vmcnt_sat(100), lgkmcnt (0)", "s_waitcnt lgkmcnt(0)"),
    ("s_waitcnt 0", "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"),
    ("global_load_dword v0, v[0:1] off offset:-4 nosc0", "global_load_dword v0, v[0:1], off offset:-4"),
    ("global_atomic_add v0, v[2:3], v1, off, sc0", "global_atomic_add v0, v[2:3], v1, off sc0"),
    ("v_mfma_f32_32x32x1f32 a[0:31], v0, v1, 0", "v_mfma_f32_32x32x1_2b_f32 a[0:31], v0, v1, 0"),
    ("v_mfma_f32_16x16x16bf16_1k v[4:7], v[0:1], v[2:3], 0", "v_mfma_f32_16x16x16_bf16 v[4:7], v[0:1], v[2:3], 0"),
    (
        "v_mov_b32 v0, v1 quad_perm:[ 1, 0, 1+2, 2 ], row_mask:15",
        "v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf",
    ),
    ("s_getreg_b32 s0, hwreg(HW_REG_MODE, 1+1, 2)", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 2)"),
    ("s_mov_b64 s [0:1], [exec_lo,exec_hi]", "s_mov_b64 s[0:1], exec"),
    ("s_mov_b64 s[0:1], shared_base", "s_mov_b64 s[0:1], src_shared_base"),
    ("s_load_dword s0, s[0:1]", "s_load_dword s0, s[0:1], 0"),
    ("x = 5\nv_mov_b32 v[x], x\n.set x, x+1\nv_mov_b32 v0, x", "v_mov_b32_e32 v5, 5\nv_mov_b32_e32 v0, 6"),
    (".rept 2\ns_nop 1\n.endr", "s_nop 1\ns_nop 1"),
    (".irp n, 3, 4\n.rept 1\ns_nop \\n\n.endr\n.endr", "s_nop 3\ns_nop 4"),
    (".if 0\n.if 1\ns_nop 0\n.else\nnonsense\n.endif\n.elseif 2 > 1\ns_nop 1\n.else\ns_nop 2\n.endif", "s_nop 1"),
    (".ifndef y\ny = 2\n.endif\n.ifdef y\ns_nop y\n.endif", "s_nop 2"),
    (
        ".macro twice op, to from=7\nv_\\op\\()_u32 v[\\to], \\from, v[\\to]\n.endm\ntwice add 1 + 1\ntwice sub, from=3, to=4",
        "v_add_u32_e32 v2, 7, v2\nv_sub_u32_e32 v4, 3, v4",
    ),
    (".macro down n\n.if \\n\ns_nop \\n\ndown \\n-1\n.endif\n.endm\ndown 2", "s_nop 2\ns_nop 1"),
    ("1: s_branch 1f\n1: s_branch 1b", ".L1.1:\ns_branch .L1.2\n.L1.2:\ns_branch .L1.2"),
];

fn printed(text: &str) -> String {
    match mc::parse(text) {
        Ok(module) => mc::print(&module).text,
        Err(fault) => panic!("{}", describe(text, &fault)),
    }
}

#[test]
fn the_reader_takes_what_the_assembler_takes() {
    for (written, expected) in SPELLINGS {
        let text = printed(written);
        let lines = text.lines().map(|line| line.split(" ; ").next().unwrap().trim());
        assert_eq!(lines.filter(|line| !line.starts_with(".set")).collect::<Vec<_>>().join("\n"), *expected);
    }
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn llvm_assembles_each_spelling_alike() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = |text: &str| {
        let [source, object, code] = ["a.s", "a.o", "a.bin"].map(|name| folder.path().join(name));
        std::fs::write(&source, format!("{text}\n")).unwrap();
        let mut assemble = Command::new("llvm-mc-22");
        assemble.args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o"]).args([&object, &source]);
        assert!(assemble.status().unwrap().success(), "{text}");
        let mut extract = Command::new("llvm-objcopy-22");
        extract.arg(format!("--dump-section=.text={}", code.display())).arg(&object);
        assert!(extract.status().unwrap().success());
        std::fs::read(code).unwrap()
    };
    for (written, expected) in SPELLINGS {
        let theirs = bytes(written);
        assert_eq!(theirs, bytes(expected), "{written}");
        let module = mc::parse(written).unwrap();
        let size: u32 =
            module.statements.iter().filter_map(mc::Statement::inst).map(|inst| inst.size(module.target)).sum();
        assert_eq!(size as usize, theirs.len(), "{written}");
    }
}

#[test]
fn a_fault_is_named_and_placed() {
    let deep = format!("s_nop {}1", "(".repeat(300));
    let long = format!(".quad {}", ["x"; 300].join("+"));
    let cases = [
        ("v_ad_u32 v0, v1, v2", "v_ad_u32", "unknown instruction"),
        ("v_add_u32 v0, v1, v[256]", "v[256]", "no register"),
        ("v_add_u32 v0, v1", "v_add_u32 v0, v1", "takes 3 operands, not 2"),
        ("ds_read_b32 v0, v1 offset:later", "later", "not defined as a number"),
        ("ds_read_b32 v0, v1 offset:09", "09", "not an integer"),
        ("s_nop 1/0", "1/0", "divides by zero"),
        (".if 1\ns_nop 0", ".if", "never ends"),
        (".rept 3\ns_nop 0", "3", "never ends"),
        (".macro m\nm\n.endm\nm", "m", "nest more than"),
        (
            ".macro m a\nm \\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\n.endm\nm aaaaaaaaaaaaaaaa",
            "m \\a",
            "expand to more",
        ),
        (".include \"other.s\"", ".include", "unknown directive"),
        (&deep, "(", "nests more than"),
        (&long, "x", "nests more than"),
    ];
    for (text, place, message) in cases {
        let fault = mc::parse(text).unwrap_err();
        assert!(fault.message.contains(message), "{text}: {}", fault.message);
        assert!(text[fault.span.start as usize..fault.span.end as usize].starts_with(place), "{text}: {fault:?}");
    }
}
