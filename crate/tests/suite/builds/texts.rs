//! Machine code as text, in the forms that tools print and people paste.

use regatta::mc::{self, Kind};

use crate::support::describe;

/// Each function, with its labels and instructions and their source lines.
fn outline(text: &str) -> String {
    assert!(mc::is_assembly(text), "{text}");
    let module = mc::read(text, None).unwrap_or_else(|fault| panic!("{}", describe(text, &fault)));
    let (listing, map) = (mc::print(&module), module.source_map());
    let lines: Vec<&str> = listing.text.lines().collect();
    let mut outline = Vec::new();
    for index in module.functions().into_iter().flat_map(|function| function.statements) {
        let line = lines[listing.lines[index] as usize].split(" ; ").next().unwrap().trim();
        match (&module.statements[index].kind, map.at(index)) {
            (Kind::Inst(_), Some(at)) => outline.push(format!("{line} @{}:{}", at.file.path(), at.line)),
            (Kind::Inst(_) | Kind::Label(_) | Kind::Word(_), _) => outline.push(line.into()),
            _ => {}
        }
    }
    outline.join(" | ")
}

pub const LISTING: &str = "
k.hsaco:\tfile format elf64-amdgpu

Disassembly of section .text:

0000000000001700 <f(int, char*)>:
; f():
; /src/k.hip:7
;   return a ? b.x:1;
\ts_setpc_b64 s[30:31]                   // 000000001700: BE801D1E
\ts_nop 0                                // 000000001704: BF800000
\t\t...

0000000000001800 <k>:
; /src/k.hip:9 (discriminator 2)
\ts_getpc_b64 s[0:1]                     // 000000001800: BE801C00
\ts_add_u32 s0, s0, 0xfffffefc           // 000000001804: 8000FF00 FFFFFEFC
\ts_addc_u32 s1, s1, lit(0xffffffff)     // 00000000180C: 8201FF01 FFFFFFFF
\ts_branch L0                            // 000000001814: BF820001

0000000000001818 <label_0006>:
\t.long 0xffffffff                       // 000000001818: FFFFFFFF

000000000000181c <L0>:
\ts_add_u32 s0, s0, lit(0x0)             // 00000000181C: 8000FF00 00000000
\t\t0000000000001820:  R_AMDGPU_REL32_LO\ttable+0x4
\ts_cbranch_scc0 65526                   // 000000001824: BF84FFF6 <k>
\ts_cbranch_scc1 65530                   // 000000001828: BF85FFFA <k+0x14>
\ts_endpgm                               // 00000000182C: BF810000
\ts_nop 0                                // 000000001830: BF800000
";

#[test]
fn a_listing_has_functions_labels_calls_and_lines() {
    let expected = "\"f(int, char*)\": | s_setpc_b64 s[30:31] @/src/k.hip:7 | k: | s_getpc_b64 s[0:1] \
        | s_add_u32 s0, s0, \"f(int, char*)\"@rel32@lo+4 | s_addc_u32 s1, s1, \"f(int, char*)\"@rel32@hi+12 \
        | .L1814_: | s_branch L0 | label_0006: | .long 0xffffffff | L0: | s_add_u32 s0, s0, table@rel32@lo+4 \
        | s_cbranch_scc0 k | s_cbranch_scc1 .L1814_ | s_endpgm";
    for text in [LISTING.into(), LISTING.replace('\n', "\r\n"), format!("I get:\n```\n{LISTING}```\nWhy?")] {
        let outline = outline(&text);
        assert_eq!(outline.matches(" @/src/k.hip:9").count(), 8);
        assert_eq!(outline.replace(" @/src/k.hip:9", ""), expected);
    }
}

#[test]
fn a_listing_for_another_gpu_is_refused() {
    let line = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0) // 000000001700: BF890000";
    assert_eq!(mc::read(line, None).unwrap().target.name, "gfx1100");
    let fault = mc::read(line, Some(Default::default())).unwrap_err();
    assert!(fault.message.starts_with("this is not a listing for gfx942"), "{fault:?}");
}

#[test]
fn a_piece_with_a_fault_is_judged_for_the_gpu_that_suits_it() {
    let text = "s_wait_loadcnt 0x0\nv_add_nc_u32 v0, v1, v2\nv_add_nc_u32 v0, v1";
    assert_eq!(mc::read(text.rsplit_once('\n').unwrap().0, None).unwrap().target.name, "gfx1200");
    assert!(mc::read(text, None).unwrap_err().span.start as usize > text.rfind('\n').unwrap());
}

#[test]
fn a_loop_may_be_pasted_alone() {
    let body =
        ".LBB0_2: ; =>This Inner Loop Header\n.loc 1 61 5 ; k.py:61:5\ns_cbranch_execz .LBB0_9\ns_cbranch_scc1 .LBB0_2";
    let expected = "fragment: | .LBB0_2: | s_cbranch_execz .LBB0_9 @k.py:61 | s_cbranch_scc1 .LBB0_2 @k.py:61";
    let prefixed = |prefix: fn(usize) -> String| {
        body.lines().enumerate().map(|(index, line)| prefix(index + 98) + line + "\n").collect::<String>()
    };
    let fenced = format!("This kernel is slow:\n\n```asm\n{body}\n```\n");
    for text in [body.into(), fenced, prefixed(|_| "> ".into()), prefixed(|number| format!("{number:4}  "))] {
        assert_eq!(outline(&text), expected, "{text}");
    }
    assert_eq!(outline("gemm:\n s_nop 1\n s_branch -1"), "gemm: | s_nop 1 | .L4_: | s_branch .L4_");
    for decorated in [body.replace(' ', "\u{a0}"), body.replace("s_cbranch_execz", "\x1b[1;32ms_cbranch_execz\x1b[m")] {
        assert!(outline(&decorated).starts_with("fragment: | .LBB0_2: | s_cbranch_execz .LBB0_9"));
    }
    let cut = &LISTING[LISTING.find("\ts_cbranch_scc0").unwrap()..];
    assert!(outline(cut).starts_with("fragment: | s_cbranch_scc0 .Lelsewhere | s_cbranch_scc1 .Lelsewhere | s_endpgm"));
}

#[test]
fn a_bundle_gives_the_assembly_for_the_gpu() {
    let part = |id: &str, text: &str| {
        format!("\n# __CLANG_OFFLOAD_BUNDLE____START__ {id}\n{text}\n# __CLANG_OFFLOAD_BUNDLE____END__ {id}\n")
    };
    let others =
        part("hip-amdgcn-amd-amdhsa--gfx906", "v_mac_f32 v0, v1, v2") + &part("host-x86_64-unknown-linux-gnu-", "retq");
    let ours = part("hip-amdgcn-amd-amdhsa--gfx942:xnack-", ".type f,@function\nf: s_endpgm");
    assert_eq!(outline(&format!("{others}{ours}")), "f: | s_endpgm");
    assert_eq!(
        mc::read(&others, None).unwrap_err().message,
        "this is an offload bundle that holds assembly for gfx906"
    );
}

#[test]
fn ir_and_source_are_not_taken_for_assembly() {
    let texts = [
        "kernel k()\n    s_endpgm",
        "global_store_dword %at, %y, %data",
        "; s_nop 0\ndefine void @f() {\n.amdhsa_kernel:\n ret void\n}",
        "__global__ void k() {\n asm(R\"(\n s_nop 0\n)\");\n}",
        "\t.text\nmain:\n\tretq",
    ];
    for text in texts {
        assert!(!mc::is_assembly(text), "{text}");
    }
}

#[test]
fn words_that_are_instructions_are_read_as_such() {
    let text = "s_nop 1\n.long 0xC00206C0, 0x00000000\n.long 0xdd7c8000\n.long 0xbf810000\n.long 0xbf810000";
    let expected = "fragment: | s_nop 1 | s_load_dword s27, s[0:1], 0 | .long 0xdd7c8000 | .long 0xbf810000 | s_endpgm";
    assert_eq!(outline(text), expected);
}

#[test]
fn data_is_read_as_instructions_where_the_code_runs_into_it() {
    let text = "s_nop 1\n.fill 2, 4, 0x7e000301\ns_branch next\n.fill 9, 4, 0xbf800000\nnext: .byte 0, 0, 0x81, 0xbf
        .fill 9, 4, 0xbf800000\ntable: .byte 1";
    let expected =
        "fragment: | s_nop 1 | v_mov_b32_e32 v0, v1 | v_mov_b32_e32 v0, v1 | s_branch next | next: | s_endpgm";
    assert_eq!(outline(text), expected);
    let refusal = |data| mc::read(&format!("s_nop 1\n{data}\ns_endpgm"), None).unwrap_err().message;
    assert_eq!(refusal(".short 1"), "the code runs into data that is no whole number of words");
    assert_eq!(refusal(".fill 9000000, 4, 1"), "the assembly passes the limit of 8000000 statements");
}
