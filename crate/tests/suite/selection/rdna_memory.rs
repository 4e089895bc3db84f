//! RDNA's addressing modes, barriers and memory model.

use regatta::Options;
use regatta::sim::Launch;
use regatta::target::Target;

use super::{LANES, N, input, kernel};
use crate::support::{assembly, buffer, simulate, value, words};

fn on(gpu: &str) -> Options {
    Options { target: Target::by_name(gpu), ..Options::default() }
}

/// Runs the body in two waves, checks each lane's result, and gives the code.
#[track_caller]
fn check(gpu: &str, body: &str, rest: &str, expected: impl Fn(u32) -> u32) -> String {
    let code = assembly(&kernel(body, rest), &on(gpu));
    let arguments = vec![buffer([0; LANES as usize]), buffer((0..LANES).map(input)), value(N)];
    let outcome = simulate(&code, &Launch::new("k", 1, LANES, arguments));
    assert_eq!(words(&outcome, 0), (0..LANES).map(expected).collect::<Vec<_>>(), "{code}");
    code
}

fn lines_with<'a>(code: &'a str, part: &str) -> Vec<&'a str> {
    code.lines().map(|line| line.split(';').next().unwrap().trim()).filter(|line| line.contains(part)).collect()
}

#[test]
fn rdna4_loads_bytes_halves_and_three_words_into_sgprs() {
    let body = "%p = getelementptr i8, ptr addrspace(1) %in, i32 7
        %byte = load i8, ptr addrspace(1) %p
        %q = getelementptr i8, ptr addrspace(1) %in, i32 18
        %half = load i16, ptr addrspace(1) %q
        %s = getelementptr i8, ptr addrspace(1) %in, i32 32
        %three = load <3 x i32>, ptr addrspace(1) %s, align 4
        %sum = call i32 @llvm.vector.reduce.add(<3 x i32> %three)
        %a = sext i8 %byte to i32
        %b = zext i16 %half to i32
        %c = xor i32 %a, %b
        %r = xor i32 %c, %sum";
    let expected = (input(1) as i32 >> 24) as u32 ^ input(4) >> 16 ^ (8..11).map(input).fold(0, u32::wrapping_add);
    let code = check("gfx1201", body, "", |_| expected);
    assert!(code.contains("s_load_b96") && code.contains("s_load_u16") && !code.contains("global_load"), "{code}");
    assert!(check("gfx1100", body, "", |_| expected).contains("global_load_u16"));
}

#[test]
fn rdna3_adds_the_parts_of_a_scratch_address_itself_if_their_low_bits_may_carry() {
    let body = |element: &str| {
        format!(
            "%slot = alloca [128 x {element}], addrspace(5)
            %low = and i32 %n, 63
            %row = getelementptr {element}, ptr addrspace(5) %slot, i32 %low
            %index = and i32 %x, 31
            %p = getelementptr {element}, ptr addrspace(5) %row, i32 %index
            store volatile i8 9, ptr addrspace(5) %p
            %byte = load volatile i8, ptr addrspace(5) %p
            %r = zext i8 %byte to i32"
        )
    };
    for (gpu, element, has_both) in [("gfx1100", "i8", false), ("gfx1100", "i32", true), ("gfx1201", "i8", true)] {
        let code = check(gpu, &body(element), "", |_| 9);
        assert_eq!(!lines_with(&code, "scratch_load")[0].contains("off"), has_both, "{code}");
    }
}

#[test]
fn a_masked_offset_takes_no_constant_where_the_resource_does_not_check_it() {
    let body = |flags: u32| {
        format!(
            "%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 8, i32 {flags})
            %is_low = icmp ult i32 %id, 1
            %next = add i32 %id, 4
            %offset = select i1 %is_low, i32 %next, i32 16
            %r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)"
        )
    };
    for gpu in ["gfx1100", "gfx1201"] {
        let checked = check(gpu, &body(0x3102_7000), "", |id| if id == 0 { input(1) } else { 0 });
        assert!(lines_with(&checked, "buffer_load")[0].contains("offset:4"), "{checked}");
        check(gpu, &body(0x2102_7000), "", |id| input(if id == 0 { 1 } else { 4 }));
    }
}

#[test]
fn what_one_wave_wrote_before_a_barrier_is_read_after_it() {
    let exchange = |barrier: &str| {
        format!(
            "%own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
            store i32 %x, ptr addrspace(3) %own
            fence syncscope(\"workgroup\") release
            {barrier}
            fence syncscope(\"workgroup\") acquire
            %partner = xor i32 %id, 32
            %other = getelementptr i32, ptr addrspace(3) @shared, i32 %partner
            %r = load i32, ptr addrspace(3) %other"
        )
    };
    let shared = "@shared = addrspace(3) global [64 x i32] poison";
    let whole = "call void @llvm.amdgcn.s.barrier()";
    let wait = "call void @llvm.amdgcn.s.barrier.wait(i16 -1)";
    let split = format!("call void @llvm.amdgcn.s.barrier.signal(i32 -1)\n{wait}");
    assert!(check("gfx1100", &exchange(whole), shared, |id| input(id ^ 32)).contains("buffer_gl0_inv"));
    for barrier in [whole, &split] {
        let code = check("gfx1201", &exchange(barrier), shared, |id| input(id ^ 32));
        assert_eq!(lines_with(&code, "s_barrier"), ["s_barrier_signal -1", "s_barrier_wait -1"]);
        assert_eq!(lines_with(&code, "global_inv"), ["global_inv scope:SCOPE_SE"]);
    }

    // Two uses of the answer must not signal twice. The simulator starts the waves in order.
    let body = format!(
        "%first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
        {wait}
        %a = select i1 %first, i32 %n, i32 0
        %b = add i32 %a, 3
        %r = select i1 %first, i32 %b, i32 7"
    );
    let code = check("gfx1201", &body, "", |id| if id < 32 { N + 3 } else { 7 });
    assert_eq!(lines_with(&code, "s_barrier_signal").len(), 1);
}

#[test]
fn cu_mode_spares_a_workgroup_its_invalidations_and_costs_it_registers() {
    let source = |features: &str| {
        format!(
            "define amdgpu_kernel void @k() #0 {{
              fence syncscope(\"workgroup\") acquire
              ret void
            }}
            attributes #0 = {{ \"target-features\"=\"{features}\" }}"
        )
    };
    for (features, invalidates, vgprs) in [("-cumode", true, 192), ("+cumode", false, 96)] {
        let compiled = crate::support::compile(&source(features), &on("gfx1100"));
        assert_eq!(compiled.assembly.text.contains("buffer_gl0_inv"), invalidates);
        assert_eq!(compiled.program.functions[0].budget.vgprs.count, vgprs);
    }
}

#[test]
fn an_intrinsic_that_the_gpu_lacks_is_refused_at_the_call() {
    for (gpu, call, owner) in [
        ("gfx942", "%r = call i32 @llvm.amdgcn.permlanex16.i32(i32 0, i32 %x, i32 0, i32 0, i1 0, i1 0)", "gfx1100"),
        ("gfx1100", "%r = call i32 @llvm.amdgcn.wave.id()", "gfx120"),
        ("gfx1100", "%r = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float 1.0, float 1.0, i32 %x, i1 0)", "gfx942"),
        ("gfx1201", "%r = call i32 @llvm.amdgcn.sdot2(<2 x i16> poison, <2 x i16> poison, i32 %x, i1 0)", "gfx9"),
    ] {
        let source = kernel(call, "");
        let refusal = &regatta::compile(&source, &on(gpu)).unwrap_err()[0];
        assert!(source[refusal.span.start as usize..].starts_with("%r = call"), "{refusal:?}");
        assert!(refusal.message.contains(gpu) && format!("{refusal:?}").contains(owner), "{refusal:?}");
    }
    // `row_bcast:15`.
    let across_rows = "%r = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 322, i32 15, i32 15, i1 0)";
    assert!(regatta::compile(&kernel(across_rows, ""), &on("gfx1100")).is_err());
}
