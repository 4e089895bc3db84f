//! Loads into LDS, and the waits for them.

use regatta::Options;
use regatta::sim::{self, Launch};

use super::language::kernel;
use super::run_everywhere;
use crate::support::{ALLOCATORS, assembly, buffer, options, run, words};

const TILES: &str = "@a = internal addrspace(3) global [160 x i32] poison
    @b = internal addrspace(3) global [160 x i32] poison";
const RESOURCE: &str = "%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 128, i32 u0x20000)
    %offset = shl i32 %id, 2";
const BARRIER: &str = r#"fence syncscope("workgroup") release
    call void @llvm.amdgcn.s.barrier()
    fence syncscope("workgroup") acquire"#;

fn data() -> Vec<u32> {
    (0..160).map(|index| 0x8180_8000 + index).collect()
}

fn load(intrinsic: &str, tile: &str, marks: &str) -> String {
    format!(
        "call void @llvm.amdgcn.{intrinsic}(ptr addrspace(1) %at, ptr addrspace(3) {tile}, i32 4, i32 0, i32 0){marks}\n"
    )
}

fn read(name: &str, tile: &str, marks: &str) -> String {
    format!(
        "%{name}.at = getelementptr i32, ptr addrspace(3) {tile}, i32 %id
        %{name} = load i32, ptr addrspace(3) %{name}.at{marks}\n"
    )
}

/// The count of each wait for vector memory.
fn waits(source: &str) -> Vec<u32> {
    let text = assembly(source, &Options::default());
    assert_eq!(run_everywhere(source, 64, &data())[..64], data()[..64]);
    let printed = regatta::ir::text::print(&regatta::read(source).unwrap().0);
    assert_eq!(assembly(&printed, &Options::default()), text, "{printed}");
    text.split("vmcnt(").skip(1).map(|rest| rest.split(')').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn each_form_fills_a_word_for_each_lane() {
    let (data, tile) = (data(), "ptr addrspace(3) @a");
    let beyond = |word: usize| if word < 32 { data[word] } else { 0 };
    type ByLane<'a> = &'a dyn Fn(usize) -> u32;
    let cases: [(String, u32, ByLane); 8] = [
        (format!("global.load.lds(ptr addrspace(1) %at, {tile}, i32 4, i32 8, i32 0)"), 2, &|id| data[id + 2]),
        (format!("global.load.lds(ptr addrspace(1) %next, {tile}, i32 2, i32 0, i32 1)"), 0, &|id| {
            data[id + 1] & 0xffff
        }),
        (format!("load.to.lds.p1(ptr addrspace(1) %out, {tile}, i32 1, i32 4, i32 -2147483648)"), 1, &|_| 1),
        ("load.to.lds.p1(ptr addrspace(1) %far, ptr addrspace(3) %low, i32 4, i32 8192, i32 0)".into(), 0, &|id| {
            data[id]
        }),
        (format!("load.to.lds.p7(ptr addrspace(7) %fat, {tile}, i32 4, i32 0, i32 0)"), 0, &beyond),
        (
            format!(
                "raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, {tile}, i32 4, i32 %offset, i32 0, i32 4, i32 0)"
            ),
            1,
            &|id| beyond(id + 1),
        ),
        (
            format!("raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, {tile}, i32 4, i32 0, i32 %some, i32 0, i32 0)"),
            0,
            &|id| data[id & 3],
        ),
        (
            format!(
                "struct.ptr.buffer.load.lds(ptr addrspace(8) %rows, {tile}, i32 4, i32 %id, i32 4, i32 0, i32 0, i32 0)"
            ),
            0,
            &|id| data[2 * id + 1],
        ),
    ];
    for (call, first, expected) in cases {
        let body = format!(
            "{RESOURCE}\n%some = and i32 %offset, 12
            %rows = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 8, i64 64, i32 u0x20000)
            %start = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
            %fat = getelementptr i32, ptr addrspace(7) %start, i32 %id
            %next = getelementptr i32, ptr addrspace(1) %at, i32 1
            %far = getelementptr i8, ptr addrspace(1) %at, i32 -8192
            %low = getelementptr i8, {tile}, i32 -8192
            call void @llvm.amdgcn.{call}
            %from = getelementptr i32, {tile}, i32 {first}\n{}",
            read("r", "%from", "")
        );
        let found = run_everywhere(&kernel(TILES, &body), 64, &data);
        assert_eq!(found[..64], (0..64).map(expected).collect::<Vec<_>>(), "{call}");
    }
}

#[test]
fn a_read_waits_only_for_the_loads_that_it_may_overlap() {
    let two = |tiles: [&str; 2], load_marks: [&str; 2], read_marks: &str| {
        let loads = [0, 1].map(|index| load("global.load.lds", tiles[index], load_marks[index]));
        let metadata = "!0 = !{!\"domain\"}\n!1 = distinct !{!1, !0}\n!2 = !{!\"second\", !0}\n!3 = !{!1}\n!4 = !{!2}";
        let body = format!(
            "%upper = getelementptr i32, ptr addrspace(3) @a, i32 64\n{}{}",
            loads.concat(),
            read("r", tiles[0], read_marks)
        );
        waits(&(kernel(TILES, &body) + "\n" + metadata))
    };
    assert_eq!(two(["@a", "@b"], ["", ""], ""), [1]);
    assert_eq!(two(["@a", "%upper"], ["", ""], ""), [0]);
    let scopes = [", !alias.scope !3", ", !alias.scope !4"];
    assert_eq!(two(["@a", "%upper"], scopes, ", !noalias !4"), [1]);
    assert_eq!(two(["@a", "%upper"], scopes, ", !alias.scope !3"), [0]);
    assert_eq!(two(["@a", "%upper"], ["", ", !noalias !3"], ", !alias.scope !3"), [1]);
}

#[test]
fn asynchronous_loads_are_waited_for_by_their_groups() {
    let mark = "call void @llvm.amdgcn.asyncmark()\n";
    let (first, later) = (load("global.load.async.lds", "@a", ""), load("global.load.async.lds", "@b", ""));
    let body = |spared: u32| {
        let wait = format!("call void @llvm.amdgcn.wait.asyncmark(i16 {spared})\n");
        [&first, mark, &later, &later, mark, &later, &wait, BARRIER, "\n", &read("r", "@a", "")].concat()
    };
    assert_eq!(waits(&kernel(TILES, &body(1))), [3]);
    assert_eq!(waits(&kernel(TILES, &body(0))), [1]);
    let text = assembly(&kernel(TILES, &body(2)), &Options::default());
    let outcome = sim::run(&text, &Launch::new("k", 1, 64, vec![buffer(data())])).unwrap();
    assert!(outcome.warnings[0].diagnostic().message.contains("before a load into it was waited for"));
}

/// Each wave reads what the other loaded in the round before, under enough pressure for spill code to use m0.
#[test]
fn a_release_hands_the_loads_to_other_waves() {
    let held: String =
        (0..30).map(|index| format!("%h{index} = call i32 @llvm.amdgcn.s.getreg(i32 {index})\n")).collect();
    let used: String = (0..30).map(|index| format!("call void asm sideeffect \"\", \"s\"(i32 %h{index})\n")).collect();
    let body = format!(
        "%first = and i32 %id, 64\n%own = getelementptr i32, ptr addrspace(3) @a, i32 %first\n%other = xor i32 %id, 64
        {held}{}br label %loop
        loop:
        %i = phi i32 [0, %entry], [%next, %loop]
        %sum = phi i32 [0, %entry], [%r, %loop]
        {BARRIER}
        %from = getelementptr i32, ptr addrspace(3) @a, i32 %other
        %x = load i32, ptr addrspace(3) %from
        %r = add i32 %sum, %x
        {BARRIER}
        %next = add i32 %i, 1
        %source = getelementptr i32, ptr addrspace(1) %at, i32 %next
        call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %source, ptr addrspace(3) %own, i32 4, i32 0, i32 0)
        %more = icmp ult i32 %next, 3
        br i1 %more, label %loop, label %done
        done:\n{used}{BARRIER}",
        load("global.load.lds", "%own", "")
    );
    let expected: Vec<u32> = (0..128).map(|id| 3 * (id ^ 64) + 3).collect();
    for allocator in ALLOCATORS {
        let options = Options { max_sgprs: Some(24), ..options(allocator, None) };
        let outcome = run(&kernel(TILES, &body), &options, &Launch::new("k", 1, 128, vec![buffer(0..160)]));
        assert_eq!(words(&outcome, 0)[..128], expected);
    }
}

/// As Composable Kernel writes it.
#[test]
fn inline_assembly_loads_through_m0() {
    let body = format!(
        r#"{RESOURCE}
        %bits = ptrtoint ptr addrspace(8) %buffer to i128
        %words = bitcast i128 %bits to <4 x i32>
        %tile = ptrtoint ptr addrspace(3) @a to i32
        call void asm sideeffect "s_mov_b32 m0, $0\0Abuffer_load_dword $1, $2, 0 offen lds", "s,v,s,~{{memory}}"(i32 %tile, i32 %offset, <4 x i32> %words)
        call void asm sideeffect "s_waitcnt vmcnt(0)", "~{{memory}}"()
        {}"#,
        read("r", "@a", "")
    );
    assert_eq!(run_everywhere(&kernel(TILES, &body), 32, &data()), data());
}

/// The sums overwrite scc, which the loop's branch needs.
#[test]
fn places_at_constant_distances_are_added_up_in_m0() {
    let body = format!(
        "br label %loop
        loop:
        %i = phi i32 [0, %entry], [%next, %loop]
        %next = add i32 %i, 1
        %more = icmp ult i32 %next, 3
        %base = getelementptr i32, ptr addrspace(3) @a, i32 %i
        %first = getelementptr i32, ptr addrspace(3) %base, i32 1
        %second = getelementptr i32, ptr addrspace(3) %base, i32 70
        {}{}br i1 %more, label %loop, label %done
        done:\n{}",
        load("global.load.lds", "%first", ""),
        load("global.load.lds", "%second", ""),
        read("r", "%second", "")
    );
    let source = kernel(TILES, &body);
    assert_eq!(waits(&source), [0]);
    assert_eq!(assembly(&source, &Options::default()).matches("s_add_i32 m0").count(), 2);
}
