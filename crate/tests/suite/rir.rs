//! Regatta IR: its short forms, its round trip through the printer, and what the parser and the verifier refuse.

use std::path::Path;

use regatta::diagnostic::LineIndex;
use regatta::ir::text::{is_regatta_ir, print};
use regatta::sim::{Argument, DataType, Launch, Values};
use regatta::{Options, Pass};

use crate::support::{assembly, buffer, compile, run, value, words};

/// Every part of version 1. Users store such files, so this text must compile for ever.
const VERSION_1: &str = r#"rir 1
data squares                     // both kinds of comment
  .constant
  .align 16
  .words 0, 1, 4
  .bytes 9, 0, 0, 0
data pointer
  .local
  .address 0, squares, 4

kernel "größe 1"(%out: u32*, %n: u32, %wide: u64)
  .workgroup 2, 2
  .max_vgprs 48
  .max_sgprs 64
  .lds 16
  .stack 8
  .flush_f32
  %id = v_lshl_add_u32 %tid.y, 1, %tid
  v_lshlrev_b32_e32 %at, 2, %id  ; as in assembly
  %table = s_mov_b64 @squares
  %square = global_load_dword %at, %table !invariant
  debug_value "the square", %square
  %left = v_mov_b32_dpp %square, %id row_shr:1
  %sum, _ = v_add_co_u32 %left, %group
  %negative = v_mul_f32 -|%sum|, 0.5
  %pair:v2!, %same = keep %negative@v3, %sum^1
  {%low, %high} = v_mov_b64 %wide
  %odd = v_cmp_lt_u32 1, %id
  br %odd, größer
bb: %called = call @add, %same, {%low, %high}
größer: %r = phi [%called, bb], [%n, entry]
  global_store_dword %at, %r, %out !ordered

function add(%a, %b:v2)
  .local
  %sum = v_add3_u32 %a, %b[0], %b[1]
  ret %sum
"#;

#[test]
fn version_1_runs() {
    let wide = Argument::Value(Values::from_bits(DataType::U64, [100 << 32 | 10]));
    let mut launch = Launch::new("größe 1", 1, 2, vec![buffer([0; 4]), value(7), wide]);
    launch.block = [2, 2, 1];
    assert_eq!(words(&run(VERSION_1, &Options::default(), &launch), 0), [110, 110, 7, 7]);
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    let (clean, options) = (VERSION_1, Options::default());
    let code = |source: &str| assembly(source, &options);
    for saved in
        [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{}", clean.replace("  ", "\t"))]
    {
        assert_eq!(code(&saved), code(clean));
    }
}

#[test]
fn a_literal_without_room_gets_a_move() {
    let source = "kernel k(%out: u32*)
        %x = v_cvt_f32_u32 %tid
        %y = v_fmaak_f32 3.5, %x, 7.5
        %z = v_fmamk_f32 %y, 6.0, 100.0
        %whole = v_cvt_u32_f32 %z
        %patched = v_writelane_b32 1000, 2, %whole
        %at = v_lshlrev_b32 2, %tid
        %size = s_mov_b32 112
        %flags = s_mov_b32 0x27000
        buffer_store_dword %patched, %at, {%out, %size, %flags}, 100 offen";
    let outcome = run(source, &Options::default(), &Launch::new("k", 1, 3, vec![buffer([0; 28])]));
    assert_eq!(words(&outcome, 0)[25..], [145, 166, 1000]);
}

#[test]
fn it_is_told_from_llvm_ir() {
    for source in
        ["; note\nkernel k", "rir 1", "%a = v_mov_b32 1", "top:\n  s_cmp_eq_u32 %group, 0", ".lds 4\nkeep %tid"]
    {
        assert!(is_regatta_ir(source), "{source}");
    }
    for source in [
        "",
        "; kernel k",
        "%pair = type { i32 }",
        "define void @kernel() {",
        "target datalayout = \"e\"",
        "%x = call i32 @f()",
        ".text\nk:\n  v_mov_b32 v1, 0",
    ] {
        assert!(!is_regatta_ir(source), "{source}");
    }
}

fn instructions(assembly: &str) -> Vec<&str> {
    let code = assembly.lines().filter(|line| line.starts_with('\t'));
    code.filter_map(|line| line.split_whitespace().next()).filter(|word| !word.starts_with(['.', ';'])).collect()
}

#[test]
fn what_is_printed_before_allocation_compiles_to_the_same_work() {
    let examples = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples")).unwrap();
    let paths = examples.map(|entry| entry.unwrap().path());
    let sources =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll" || extension == "rir"));
    for source in sources.map(|path| std::fs::read_to_string(path).unwrap()).chain([VERSION_1.into()]) {
        let first = compile(&source, &Options { snapshots: Pass::ALL.into(), ..Options::default() });
        for (pass, program) in &first.snapshots {
            let text = print(program);
            if text.contains(".allocated") {
                assert!(regatta::read(&text).unwrap_err()[0].message.contains("after allocation"));
                continue;
            }
            let (read, _) = regatta::read(&text).unwrap_or_else(|faults| panic!("after {pass:?}: {faults:?}\n{text}"));
            let shape = |text: &str| text.chars().filter(|c| !c.is_ascii_digit() && *c != '\'').collect::<String>();
            assert_eq!(shape(&print(&read)), shape(&text));
            if *pass == Pass::Exec {
                let count = |text: &str| instructions(text).iter().filter(|op| op.starts_with("global_")).count();
                assert_eq!(count(&assembly(&text, &Options::default())), count(&first.assembly.text));
            }
        }
    }
}

/// The faulty line is marked with `; <-` and a part of the message.
#[track_caller]
fn refuse(body: &str) {
    let source = format!("kernel k(%out: u32*, %n: u32)\n%c = v_cmp_lt_u32 %tid, %n\n{}", body.replace(" | ", "\n"));
    let (line, expected) =
        (1..).zip(source.lines()).find_map(|(line, text)| Some((line, text.split_once("; <- ")?.1))).unwrap();
    let Err(faults) = regatta::compile(&source, &Options::default()) else { panic!("this compiled:\n{source}") };
    let fault = &faults[0];
    assert!(fault.message.contains(expected) && !fault.remedy.is_empty(), "{fault:?}\n{source}");
    assert_eq!(LineIndex::new(&source).line(fault.span.start), line, "{fault:?}\n{source}");
}

#[test]
fn faults_of_syntax_have_a_place_and_a_remedy() {
    [
        "%a = v_plus %tid ; <- unknown opcode",
        "%a = v_add_u32 %tid %tid ; <- is not a value",
        "%a = v_add_u32 tid, %tid ; <- not a constant",
        "%a = v_mov_b32 %nothing ; <- not defined",
        "%a = v_mov_b32 %out[2] ; <- has only 2",
        "%a[0] = v_mov_b32 1 ; <- how wide",
        "%a:v33 = keep ; <- is not a value",
        "%a = v_mov_b32 %tid row_shr:99 ; <- not a modifier",
        "keep %out@s4 ; <- does not fit",
        "keep %tid@x ; <- not a register",
        "br nowhere ; <- no label",
        "br %tid, a, b, c ; <- one or two labels",
        "a: | br 1, a, a ; <- not a condition",
        "a: | br %c, a ; <- nothing follows",
        "a: | a: ; <- used twice",
        "%p = phi [1, entry] ; <- comes first",
        ".lds 70000 ; <- cannot take",
        ".lds 4,096 ; <- at most 1 argument",
        ".flush_f32 0 ; <- at most 0 argument",
        ".workgroup 16, 4 | .max_workgroup 8 ; <- cannot take",
        "%a = v_add_f16 100000.0, %tid ; <- beyond the range",
        ".registers 4 ; <- means nothing",
        "kernel k ; <- defined twice",
        "kernel j(%x) ; <- needs a type",
        "kernel j(%x: u32) { ; <- does not end",
        "function f(%x:v32) ; <- at most 31",
    ]
    .into_iter()
    .for_each(refuse);
    let newer = regatta::read("rir 2\nkernel k").unwrap_err();
    assert!(newer[0].message.contains("version"));
}

#[test]
fn illegal_instructions_are_refused() {
    [
        "%a = v_add_u32 %tid ; <- 2 source(s)",
        "%a = s_add_u32 %tid, 1 ; <- must be an SGPR",
        "%a = v_add_u32 %n, %out[0] ; <- only one SGPR",
        "%a = s_add_u32 1000, 2000 ; <- one literal",
        "global_store_dwordx2 %tid, %tid, %out ; <- 2 registers wide",
        "keep {%tid, %n} ; <- mixes SGPRs and VGPRs",
        "%a = v_mov_b32 v3 ; <- allocator owns",
        "%a = s_mov_b32 m0 ; <- allocator owns",
        "exec = s_mov_b64 %c ; <- may write exec",
        "%a = s_and_saveexec_b64 %c ; <- may write exec",
        "%a = s_cselect_b32 1, 2 ; <- written scc",
        "vcc = v_cmp_eq_u32 0, %tid | next: | %a = v_cndmask_b32 0, 1, vcc ; <- written vcc",
        "s_cmp_eq_u32 %n, 0 | call @k | br scc, a, b ; <- written scc | a: | b:",
        "s_branch 3 ; <- has no `s_branch`",
        "%a = v_accvgpr_write_b32 %tid ; <- has no",
        "%a:v = copy %n ; <- cannot take these operands",
        "%a:v = keep %n^0 ; <- cannot share",
        "keep %tid@s0 ; <- cannot be fixed",
        "keep %n@s32 ; <- cannot be fixed",
        "keep %out@s[1:2] ; <- not aligned",
        "keep %n@s0, %out@s[0:1] ; <- same register",
        "%a@v0! = keep %tid@v0 ; <- same register",
        "%a = v_mov_b32 @k ; <- symbol cannot",
        "ret %tid ; <- cannot take these operands",
    ]
    .into_iter()
    .for_each(refuse);
}

#[test]
fn broken_ssa_and_scalars_that_lanes_disagree_on_are_refused() {
    [
        "%a = v_mov_b32 1 | %a = v_mov_b32 2 ; <- defined twice",
        "%a = v_add_u32 1, %a ; <- before it is defined",
        "br %c, a, b | a: | %x = v_mov_b32 1 | b: | keep %x ; <- on every path",
        "br %tid, a, b ; <- not a lane mask | a: | b:",
        "br %c, a, b | a: | b: | %p = phi [%tid, a] ; <- no input from `entry`",
        "br %c, a, b | a: | b: | %p = phi [%tid, a], [%tid, b], [%tid, entry] ; <- does not branch",
        "br %c, a, b | a: | b: | %p = phi [%tid, a], [%tid, a], [%tid, entry] ; <- two inputs",
        "br %c, a, b | a: | b: | %p:s = phi [%tid, a], [%n, entry] ; <- is not 1 SGPR",
        "br %c, a, b | a: | b: | %p = phi [%n, a], [0, entry] ; <- different edges",
        "a: | %i = phi [0, entry], [%j, a] | %j = s_add_u32 %i, 1 | %m = v_cmp_lt_u32 %j, %tid | br %m, a, b | b: | \
         keep %j ; <- different times",
        // The lanes that `a` parts meet again at `j`, one group after entering a cycle from the side.
        "s_cmp_eq_u32 %n, 0 | br scc, a, head | a: | br %c, j, side | side: | br head | head: | \
         s_cmp_eq_u32 %n, 1 | br scc, side, j | j: | %p = phi [%n, a], [0, head] ; <- different edges",
        "br exec, a, b ; <- lowered code | a: | b:",
        ".lowered | br %c, a, b ; <- cannot branch on a lane mask | a: | ret | b:",
        ".lowered | s_cmp_eq_u32 %n, 0 | br scc, a, b ; <- straight to a join | a: | b:",
        ".lowered | br a -> b | mask a: | %x = v_mov_b32 1 ; <- only scalar code | b:",
    ]
    .into_iter()
    .for_each(refuse);
}
