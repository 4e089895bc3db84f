//! Waits, hazard nops and the assembly file. The simulator objects to a missing wait or wait state, so running is the proof.

use regatta::emit::Line;
use regatta::ir::Cause;
use regatta::sim::{self, Argument, Launch};
use regatta::target::hazard::Rule;
use regatta::{Options, compile};

use crate::support::{ALLOCATORS, assembly, buffer, options, run, words};

fn kernel(body: &str) -> String {
    format!("kernel k(%in: u32*, %out: u32*)\n%at = v_lshlrev_b32 2, %tid\n{body}")
}

fn buffers() -> Vec<Argument> {
    vec![buffer(0..1024), buffer([0; 256])]
}

fn launch() -> Launch {
    Launch::new("k", 1, 64, buffers())
}

/// The assembly, and the first 64 words of the output.
fn compile_and_run(source: &str) -> (String, Vec<u32>) {
    let options = Options::default();
    (assembly(source, &options), words(&run(source, &options, &launch()), 1)[..64].to_vec())
}

fn each_lane(result: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..64).map(result).collect()
}

fn lines_with<'a>(text: &'a str, word: &str) -> Vec<&'a str> {
    text.lines().filter(|line| line.contains(word)).map(str::trim).collect()
}

/// Whether the simulator objects when any one line that has `word` is taken out.
fn each_is_needed(text: &str, word: &str, launch: &Launch) -> bool {
    let lines: Vec<&str> = text.lines().collect();
    (0..lines.len()).filter(|&at| lines[at].contains(word)).all(|at| {
        let without = [&lines[..at], &lines[at + 1..]].concat().join("\n");
        sim::run(&without, launch).is_err()
    })
}

#[test]
fn a_wait_leaves_later_accesses_outstanding() {
    let (text, out) = compile_and_run(&kernel(
        "%a = global_load_dword %at, %in
         sched_barrier
         %b = global_load_dword %at, %in offset:256
         global_store_dword %at, %tid, %out offset:256
         sched_barrier
         global_store_dword %at, %a, %out offset:512
         %sum = v_add_u32 %a, %b
         global_store_dword %at, %sum, %out",
    ));
    assert_eq!(out, each_lane(|lane| 2 * lane + 64));
    assert!(!text.contains("vmcnt(0)") && text.contains("vmcnt(1)"), "{text}");
    assert!(each_is_needed(&text, "s_waitcnt", &launch()), "{text}");
}

#[test]
fn loads_that_arrive_together_share_one_wait() {
    let (text, out) = compile_and_run(&kernel(
        "%a = global_load_dword %at, %in
         %b = global_load_dword %at, %in offset:4
         %c = global_load_dword %at, %in offset:8
         %x = v_not_b32 %a
         %y = v_xor_b32 %x, %b
         %z = v_xor_b32 %y, %c
         global_store_dword %at, %z, %out",
    ));
    assert_eq!(out, each_lane(|lane| !lane ^ (lane + 1) ^ (lane + 2)));
    assert_eq!(lines_with(&text, "vmcnt"), ["s_waitcnt vmcnt(0)"]);
}

#[test]
fn a_join_assumes_the_worst_path() {
    let source = kernel(
        "%a = global_load_dword %at, %in
         s_cmp_eq_u32 %group, 5
         br scc, more, join
       more:
         global_store_dword %at, %tid, %out offset:256
         global_store_dword %at, %tid, %out offset:512
       join:
         global_store_dword %at, %a, %out",
    );
    let (text, out) = compile_and_run(&source);
    assert_eq!(out, each_lane(|lane| lane));
    assert_eq!(lines_with(&text, "vmcnt"), ["s_waitcnt vmcnt(0)"]);
}

#[test]
fn a_load_before_a_loop_is_waited_for_once() {
    let source = kernel(
        "%step = global_load_dword %at, %in
       loop:
         %i = phi [0, entry], [%next, loop]
         %value = v_mul_lo_u32 %i, %step
         global_store_dword %at, %value, %out
         %next = s_add_u32 %i, 1
         s_cmp_lt_u32 %next, 10
         br scc, loop, done
       done:
         end",
    );
    let (text, out) = compile_and_run(&source);
    assert_eq!(out, each_lane(|lane| 9 * lane));
    assert!(text.rfind("s_waitcnt") < text.find("; loop"), "{text}");
}

#[test]
fn a_load_is_waited_for_around_the_back_edge() {
    let source = kernel(
        "loop:
         %i = phi [0, entry], [%next, loop]
         %index = phi [%tid, entry], [%loaded, loop]
         %address = v_lshlrev_b32 2, %index
         %loaded = global_load_dword %address, %in offset:12
         %next = s_add_u32 %i, 1
         s_cmp_lt_u32 %next, 4
         br scc, loop, done
       done:
         global_store_dword %at, %loaded, %out",
    );
    for allocator in ALLOCATORS {
        assert_eq!(words(&run(&source, &options(allocator, None), &launch()), 1)[..64], each_lane(|lane| lane + 12));
    }
}

#[test]
fn more_accesses_than_a_counter_holds_are_waited_for() {
    let stores = "ds_write_b32 %at, %tid offset:256\nglobal_store_dword %at, %tid, %out offset:256\n".repeat(70);
    let (_, out) = compile_and_run(&kernel(&format!(
        ".lds 512
         ds_write_b32 %at, %at
         %a = ds_read_b32 %at
         %b = global_load_dword %at, %in
         {stores}
         sched_barrier
         %sum = v_add_u32 %a, %b
         global_store_dword %at, %sum, %out"
    )));
    assert_eq!(out, each_lane(|lane| 5 * lane));
}

#[test]
fn a_fence_waits_only_for_what_is_outstanding() {
    let (text, _) = compile_and_run(&kernel(
        ".lds 256
         ds_write_b32 %at, %tid
         s_waitcnt vmcnt(0) lgkmcnt(0)
         s_barrier
         s_waitcnt vmcnt(0) lgkmcnt(0)
         %x = ds_read_b32 %at
         global_store_dword %at, %x, %out",
    ));
    let barrier = text.find("s_barrier").unwrap();
    assert_eq!(lines_with(&text[text.find("ds_write").unwrap()..barrier], "s_waitcnt"), ["s_waitcnt lgkmcnt(0)"]);
    assert!(text[barrier..].find("s_waitcnt") > text[barrier..].find("ds_read_b32"), "{text}");
}

/// The simulator reads memory when a load issues, so only the text shows this.
#[test]
fn a_store_cannot_overtake_a_scalar_load() {
    let waits_before = |marks: &str, later: &str| {
        let (text, out) = compile_and_run(&kernel(&format!(
            ".lds 256
             %x = s_load_dword %in, 12 {marks}
             sched_barrier
             s_cmp_eq_u32 %group, 5
             br scc, done, next
           next:
             {later}
             sched_barrier
             %old = v_mov_b32 %x
             global_store_dword %at, %old, %out
           done:
             end"
        )));
        assert_eq!(out, [3; 64]);
        let mnemonic = later.split(' ').next().unwrap();
        text[text.find("s_load_dword ").unwrap()..text.find(mnemonic).unwrap()].contains("lgkmcnt(0)")
    };
    for later in ["global_store_dword %at, %tid, %in", "global_atomic_add %at, %tid, %in", "s_barrier"] {
        assert!(waits_before("", later), "{later}");
    }
    assert!(!waits_before("", "ds_write_b32 %at, %tid"));
    assert!(!waits_before("!invariant", "global_store_dword %at, %tid, %in offset:256"));
}

#[test]
fn a_branch_on_vcc_follows_a_write_of_the_whole_pair() {
    let copies = |writes: &str| {
        let body = format!("{writes}\nbr vcc, store, done\nstore:\nglobal_store_dword %at, %tid, %out\ndone:\nend");
        let (text, out) = compile_and_run(&kernel(&body));
        assert_eq!(out, each_lane(|lane| lane));
        text.contains("s_mov_b64 vcc, vcc\n\ts_cbranch_vcc")
    };
    assert!(copies("vcc_lo = s_mov_b32 0\nvcc_hi = s_mov_b32 1"));
    assert!(copies("vcc = s_mov_b64 0\nvcc_lo = s_mov_b32 1"));
    assert!(!copies("vcc = s_mov_b64 1"));
}

#[test]
fn every_nop_and_wait_of_the_example_is_needed_and_has_its_cause() {
    let launch = Launch::parse(include_str!("../../../examples/hazard-nops.launch.json")).unwrap();
    let compilation = compile(include_str!("../../../examples/hazard-nops.rir"), &Options::default()).unwrap();
    let text = &compilation.assembly.text;
    sim::run(text, &launch).unwrap();
    assert!(each_is_needed(text, "s_nop", &launch) && each_is_needed(text, "s_waitcnt", &launch), "{text}");
    let function = &compilation.program.functions[0];
    let name = |id| function.insts().find(|inst| inst.id == id).unwrap().op.name();
    let hazards = function.insts().filter_map(|inst| match inst.cause {
        Cause::Hazard(first, rule) => Some((name(first), rule)),
        _ => None,
    });
    assert_eq!(
        hazards.collect::<Vec<_>>(),
        [
            ("v_sqrt_f32", Rule::TranscendentalResult),
            ("v_cmp_gt_f32", Rule::SgprToValu),
            ("v_cndmask_b32", Rule::VgprToDpp)
        ]
    );
    assert!(function.insts().any(|inst| matches!(inst.cause, Cause::Wait(load) if name(load) == "global_load_dword")));
}

#[test]
fn hazards_are_found_across_blocks_and_back_edges() {
    let (text, out) = compile_and_run(&kernel(
        "%low = v_readfirstlane_b32 %tid
         %base:s2 = s_mov_b64 %in
       loop:
         %i = phi [0, entry], [%next, loop]
         %address = phi [%base, entry], [{%moved, %in[1]}, loop]
         %x = global_load_dword %at, %address
         %next = s_add_u32 %i, 1
         %copy = v_mov_b32 %in[0]
         %ahead = v_add_u32 4, %copy
         s_cmp_lt_u32 %next, 3
         %moved = v_readfirstlane_b32 %ahead
         br scc, loop, done
       done:
         global_store_dword %at, %x, %out",
    ));
    assert_eq!(out, each_lane(|lane| lane + 1));
    assert!(text.contains("s_nop"), "{text}");
}

#[test]
fn a_clause_never_overwrites_its_own_address() {
    let (text, out) = compile_and_run(&kernel(
        "%p = v_add_u32 4, %at
         %q = v_add_u32 8, %at
         sched_barrier
         %a@v4 = global_load_dword %p@v4, %in
         %b@v5 = global_load_dword %q@v5, %in
         %sum = v_add_u32 %a, %b
         global_store_dword %at, %sum, %out",
    ));
    assert_eq!(out, each_lane(|lane| 2 * lane + 3));
    let lines: Vec<&str> = text.lines().collect();
    assert!(!lines.windows(2).any(|pair| pair.iter().all(|line| line.contains("global_load"))), "{text}");
}

#[test]
fn a_branch_beyond_sixteen_bits_goes_through_relays() {
    // Each address takes three instructions and 20 bytes.
    let chain = "_ = s_mov_b64 @k\n".repeat(7000);
    let source = kernel(&format!(
        "s_cmp_eq_u32 %group, 1
         br scc, done, loop
       loop:
         %i = phi [0, entry], [%next, loop]
         %v0 = phi [%tid, entry], [%v1, loop]
         %v1 = v_add_u32 1000, %v0
         {chain}
         %next = s_add_u32 %i, 1
         s_cmp_lt_u32 %next, 2
         br scc, loop, store
       store:
         global_store_dword %at, %v1, %out
       done:
         end"
    ));
    let text = assembly(&source, &Options::default());
    let outcome = sim::run(&text, &Launch::new("k", 2, 64, buffers())).unwrap();
    assert_eq!(words(&outcome, 1)[..64], each_lane(|lane| lane + 2000));
    let lines: Vec<&str> = text.lines().collect();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.contains("branch")) {
        let label = format!("{}:", line.rsplit(' ').next().unwrap());
        let target = lines.iter().position(|line| line.starts_with(&label)).unwrap();
        assert!(8 * at.abs_diff(target) < 1 << 17, "{line}");
    }
}

const CALLER: &str = "kernel k(%in: u32*, %out: u32*)
    .stack 16
    %at = v_lshlrev_b32 2, %tid
    %r = call @f, %tid
    global_store_dword %at, %r, %out\n";

#[test]
fn a_descriptor_covers_the_registers_and_the_stack_of_callees() {
    let source = format!(
        "{CALLER}
         function f(%x)
           .stack 32
           %y = call @g, %x
           ret %y
         function g(%x)
           .stack 64
           %high@v70 = v_add_u32 1, %x
           ret %high
         function unused(%x)
           %high@v99 = v_add_u32 1, %x
           ret %high"
    );
    assert_eq!(compile_and_run(&source).1, each_lane(|lane| lane + 1));
    let compilation = compile(&source, &Options::default()).unwrap();
    let (usage, frames) = (compilation.assembly.usage[0], &compilation.program.functions[..3]);
    assert_eq!(usage.registers.vgprs, 71);
    assert_eq!(usage.scratch_bytes, frames.iter().map(|function| function.frame_bytes).sum::<u32>());
    assert!(usage.scratch_bytes >= 112 && !usage.dynamic_stack);
    assert!(compilation.assembly.text.contains(".amdhsa_next_free_vgpr 71"));
}

#[test]
fn recursion_and_external_callees_ask_for_a_dynamic_stack() {
    let recursive = format!("{CALLER}function f(%x)\n%y = call @f, %x\nret %y");
    assert!(assembly(&recursive, &Options::default()).contains(".uses_dynamic_stack: true"));
    let external = compile(CALLER, &Options { max_vgprs: Some(96), ..Options::default() }).unwrap().assembly.usage[0];
    assert!(external.dynamic_stack);
    assert_eq!(external.registers.vector_total(), 96);
}

#[test]
fn the_fixed_stack_holds_one_round_of_a_recursion() {
    let source = format!(
        "{CALLER}
         function f(%x)
           .stack 2048
           %y = call @g, %x
           ret %y
         function g(%x)
           .stack 4096
           %y = call @f, %x
           ret %y
         kernel other()
           %r = call @g, %tid"
    );
    let compilation = compile(&source, &Options::default()).unwrap();
    let frames: Vec<u32> = compilation.program.functions.iter().map(|function| function.frame_bytes).collect();
    assert!(frames[1] >= 2048 && frames[2] >= 4096);
    for kernel in [0, 3] {
        assert_eq!(compilation.assembly.usage[kernel].scratch_bytes, frames[kernel] + frames[1] + frames[2]);
    }
}

#[test]
fn a_pointer_that_may_lead_to_another_file_takes_the_whole_budget() {
    let vgprs = |target: &str| {
        let source = format!(
            "kernel k()
               %table = s_mov_b64 @table
               %pointer = s_load_dwordx2 %table, 0
               call %pointer
             function here()
               %high@v9 = v_mov_b32 1
               ret
             data table
               .size 8
               .align 8
               .address 0, {target}, 0"
        );
        let options = Options { max_vgprs: Some(96), ..Options::default() };
        compile(&source, &options).unwrap().assembly.usage[0].registers.vector_total()
    };
    assert_eq!([vgprs("here"), vgprs("elsewhere")], [10, 96]);
}

#[test]
fn data_and_its_addresses_are_emitted() {
    let source = kernel(
        "%pointers = s_mov_b64 @pointers
         %table = s_load_dwordx2 %pointers, 8
         %low = v_and_b32 4, %at
         %x = global_load_dword %low, %table
         global_store_dword %at, %x, %out
       data \"the table\"
         .size 12
         .align 4
         .constant
         .bytes 9, 9, 9, 9, 1, 2, 0, 0, 3
       data pointers
         .size 16
         .align 8
         .address 8, \"the table\", 4",
    );
    assert_eq!(compile_and_run(&source).1, each_lane(|lane| if lane % 2 == 0 { 0x201 } else { 3 }));
}

#[test]
fn names_stay_names() {
    for name in ["n", "12", "a b; c", "größe", "v0", "x: {y} #z", ".end_amdgpu_metadata"] {
        let source = format!(
            "kernel \"{name}\"(%in: u32*, %out: u32*)
               %at = v_lshlrev_b32 2, %tid
               %low = v_cmp_gt_u32 9, %tid
               br %low, store, done
             store:
               global_store_dword %at, %tid, %out
             done:
               end"
        );
        let outcome = run(&source, &Options::default(), &Launch::new(name, 1, 64, buffers()));
        assert_eq!(words(&outcome, 1)[8..10], [8, 0], "{name}");
    }
    for source in [
        "kernel \"a\\nb\"()\nend",
        "kernel \".text\"()\nend",
        "kernel .LBB0_1()\nend",
        "kernel \"a@b\"()\nend",
        "kernel k()\nend\nfunction k.kd()\nret",
    ] {
        assert_eq!(compile(source, &Options::default()).unwrap_err()[0].remedy, "rename the symbol");
    }
}

#[test]
fn each_line_leads_back_to_its_instruction() {
    let source = format!("{CALLER}debug_value result, %r\nfunction f(%x)\n%y = v_not_b32 %x\nret %y");
    let compilation = compile(&source, &Options::default()).unwrap();
    let (text, lines) = (&compilation.assembly.text, &compilation.assembly.lines);
    assert_eq!(text.lines().count(), lines.len());
    for (text, line) in text.lines().zip(lines) {
        match *line {
            Line::Inst { function, block, index } => {
                let inst = &compilation.program.functions[function as usize][block].insts[index as usize];
                let expansion = match inst.op.name() {
                    "call" => "s_swappc_b64",
                    "debug_value" => "; result = v",
                    "s_mov_b64" => "s_",
                    name => name,
                };
                assert!(text.trim().starts_with(expansion), "{text}");
            }
            Line::Branch { .. } => {
                assert!(text.contains("branch") || text.contains("s_endpgm") || text.contains("s_setpc"), "{text}")
            }
            Line::Relay { .. } | Line::Place { .. } => panic!("{text}"),
            Line::Label { .. } => assert!(text.contains(':'), "{text}"),
            Line::Other => assert!(!text.starts_with("\ts_") && !text.starts_with("\tv_"), "{text}"),
        }
    }
}

#[test]
fn what_several_files_may_define_stays_weak() {
    let source = "@count = weak addrspace(1) global i32 3
                  @own = internal addrspace(1) global i32 3
                  define linkonce_odr void @inlined() { ret void }
                  define void @plain() { ret void }";
    let printed = regatta::ir::text::print(&regatta::read(source).unwrap().0);
    for text in [source, &printed].map(|source| assembly(source, &Options::default())) {
        let bindings =
            text.lines().map(str::trim).filter(|line| line.starts_with(".weak") || line.starts_with(".globl"));
        assert_eq!(bindings.collect::<Vec<_>>(), [".weak inlined", ".globl plain", ".weak count"]);
    }
}
