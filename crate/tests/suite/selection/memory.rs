//! Addresses, buffers and atomics.

use regatta::Options;

use regatta::target::Target;

use super::{check, check_on, check_with, input, kernel, raw_buffer};
use crate::support::{assembly, gpu};

/// Defines `%b`, a buffer over `%in`.
fn resource() -> String {
    format!(
        "%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 1024, i32 {})",
        raw_buffer()
    )
}

/// The words are looked for on the default GPU. `llc::coherence` judges the sequences of all.
#[track_caller]
fn check_ordered(body: &str, wanted: &str, expected: impl Fn(u32, u32) -> u32) {
    check_on(&Options::default(), &kernel(body, ""), if gpu() == Target::DEFAULT { wanted } else { "" }, expected);
}

#[test]
fn addresses_use_a_scalar_base_and_an_offset() {
    let body = "%p = getelementptr i32, ptr addrspace(1) %from, i32 9\n%r = load i32, ptr addrspace(1) %p";
    check(body, "offset:36 !_u64 !v_add", |id, _| input(id + 9));
    let body = "%i = ashr i32 %x, 28\n%middle = getelementptr i32, ptr addrspace(1) %in, i32 8
        %p = getelementptr i32, ptr addrspace(1) %middle, i32 %i\n%r = load i32, ptr addrspace(1) %p";
    check(body, "v_mad_i64_i32 !v_lshl_add_u64", |_, x| input((8 + (x as i32 >> 28)) as u32));
}

#[test]
fn lds_accesses_to_one_base_are_paired() {
    let body =
        "%p = getelementptr i32, ptr addrspace(3) @tile, i32 %id\n%q = getelementptr i32, ptr addrspace(3) %p, i32 64
        store i32 %x, ptr addrspace(3) %p\nstore i32 %id, ptr addrspace(3) %q\ncall void @llvm.amdgcn.s.barrier()
        %s = getelementptr i32, ptr addrspace(3) %p, i32 1\n%t = getelementptr i32, ptr addrspace(3) %p, i32 7
        %a = load i32, ptr addrspace(3) %s\n%b = load i32, ptr addrspace(3) %t\n%r = xor i32 %a, %b";
    let tile = |index| if index < 64 { input(index) } else { index - 64 };
    let rest = "@tile = addrspace(3) global [128 x i32] poison\ndeclare void @llvm.amdgcn.s.barrier()";
    check_with(body, rest, "!ds_write_b32 ds_read2_b32", |id, _| tile(id + 1) ^ tile(id + 7));
}

#[test]
fn buffers_check_their_range_even_if_each_lane_has_its_own() {
    let rest = "declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
        declare i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8), i32, i32, i32)";
    let flags = raw_buffer();
    let body = |base: &str| {
        format!(
            "%k = and i32 %id, 3\n%own = getelementptr i32, ptr addrspace(1) %in, i32 %k
            %b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) {base}, i16 0, i64 80, i32 {flags})
            %a = shl i32 %id, 2\n%o = add i32 %a, 8
            %r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %b, i32 %o, i32 0, i32 0)"
        )
    };
    check_with(&body("%in"), rest, "offen offset:8 !v_readfirstlane", |id, _| if id < 18 { input(id + 2) } else { 0 });
    check_with(&body("%own"), rest, "v_readfirstlane", |id, _| if id < 18 { input(id % 4 + id + 2) } else { 0 });
}

#[test]
fn a_scalar_operand_from_a_loop_that_lanes_leave_apart_is_served_lane_by_lane() {
    let after_loop = |inside: &str, after: &str| {
        format!(
            "br label %loop\nloop:\n%i = phi i32 [0, %start], [%next, %loop]\n%next = add i32 %i, 4\n{inside}
            %more = icmp ult i32 %i, %id\nbr i1 %more, label %loop, label %done\ndone:\n{after}"
        )
    };
    let resource = resource();
    let load = format!(
        "{resource}\n%r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %b, i32 0, i32 %i, i32 0)"
    );
    check(&after_loop("", &load), "", |id, _| input(id.div_ceil(4)));
    let choice = "%early = icmp ult i32 %i, 9\n%f = select i1 %early, ptr @one, ptr @two";
    let rest = "define i32 @one() {\nret i32 1\n}\ndefine i32 @two() {\nret i32 2\n}";
    check_with(&after_loop(choice, "%r = call i32 %f()"), rest, "", |id, _| if id <= 8 { 1 } else { 2 });
}

#[test]
fn buffer_accesses_keep_their_volatility_and_ordering() {
    let resource = resource();
    let body = |accesses: &str| {
        format!(
            "{resource}\n%all = addrspacecast ptr addrspace(8) %b to ptr addrspace(7)
            %p = getelementptr i32, ptr addrspace(7) %all, i32 %id\n{accesses}"
        )
    };
    check_ordered(
        &body("%unused = load volatile i32, ptr addrspace(7) %p\n%r = add i32 %x, 0"),
        "buffer_load_dword",
        |_, x| x,
    );
    check_ordered(
        &body("%r = load atomic i32, ptr addrspace(7) %p acquire, align 4"),
        "buffer_inv !buffer_wbl2",
        |_, x| x,
    );
    let store = "store atomic i32 %id, ptr addrspace(7) %p release, align 4\n%r = load i32, ptr addrspace(7) %p";
    check_ordered(&body(store), "buffer_wbl2 !buffer_inv", |id, _| id);
    let load = "%r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %b, i32 8, i32 0, i32 -2147483648)";
    check_ordered(&body(load), "sc0 sc1", |_, _| input(2));
}

#[test]
fn scopes_decide_the_cache_work_round_an_atomic() {
    let add = |scope: &str| format!("%r = atomicrmw add ptr addrspace(1) %from, i32 %n {scope}");
    check_ordered(&add("syncscope(\"agent\") monotonic"), "global_atomic_add !buffer_", |_, x| x);
    check_ordered(&add("syncscope(\"workgroup\") seq_cst"), "!buffer_", |_, x| x);
    check_ordered(&add("syncscope(\"agent\") release"), "buffer_wbl2 !buffer_inv", |_, x| x);
    check_ordered(&add("acquire"), "buffer_inv sc1 !buffer_wbl2", |_, x| x);
    let body = "%pair = cmpxchg ptr addrspace(1) %from, i32 %x, i32 %id monotonic monotonic
        %r = load atomic i32, ptr addrspace(1) %from syncscope(\"agent\") acquire, align 4";
    check_ordered(body, "global_atomic_cmpswap buffer_inv", |id, _| id);
}

#[test]
fn unsafe_float_atomics_leave_integer_ones_safe() {
    let swaps = |update: &str| {
        let source = format!(
            r#"define void @f(ptr addrspace(1) %p) "amdgpu-unsafe-fp-atomics"="true" {{
              %old = atomicrmw {update} monotonic
              ret void
            }}"#
        );
        assembly(&source, &Options::default()).contains("cmpswap")
    };
    assert!(swaps("or ptr addrspace(1) %p, i32 1") && !swaps("fadd ptr addrspace(1) %p, float 1.0"));
}
