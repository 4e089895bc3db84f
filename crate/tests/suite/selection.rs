//! Instruction selection: each case runs its kernel, and names the instructions that it must, or must not, become.

mod addresses;
mod events;
mod inline_asm;
mod intrinsics;
mod memory;
mod random;
mod rdna;
mod rdna_memory;
mod shortcuts;
mod tiles;

use regatta::Options;
use regatta::sim::Launch;
use regatta::target::{Features, Op};

use crate::support::{assembly, buffer, for_chosen_gpu, gpu, on, run, value, words};

const LANES: u32 = 64;
const N: u32 = 0x1234_5678;

/// The last word of the resource of a plain buffer, whose offsets are checked against its size.
fn raw_buffer() -> u32 {
    if gpu().supports(Features::BUFFER_CHECK_MODES) { 0x3102_7000 } else { 0x2_7000 }
}

/// What `%in` holds.
fn input(index: u32) -> u32 {
    (index + 1).wrapping_mul(0x9e37_79b9)
}

/// The body sees the lane `%id`, its word `%x` of `%in` and the argument `%n`, and defines the `i32` result `%r`.
fn kernel(body: &str, rest: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {{
        start:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
          %x = load i32, ptr addrspace(1) %from
          {body}
          %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %r, ptr addrspace(1) %to
          ret void
        }}
        declare i32 @llvm.amdgcn.workitem.id.x()
        {rest}"
    )
}

/// `expected` maps a lane and its `%x` to its `%r`. A word that starts with `!` must not be in the assembly.
#[track_caller]
fn check_on(options: &Options, source: &str, wanted: &str, expected: impl Fn(u32, u32) -> u32) {
    let text = assembly(source, options);
    for word in wanted.split_whitespace() {
        assert_eq!(text.contains(word.trim_start_matches('!')), !word.starts_with('!'), "{word} in\n{text}");
    }
    let args = vec![buffer((0..LANES).map(|_| 0)), buffer((0..4 * LANES).map(input)), value(N)];
    let outcome = run(source, options, &Launch::new("k", 1, LANES, args));
    assert_eq!(words(&outcome, 0), (0..LANES).map(|id| expected(id, input(id))).collect::<Vec<_>>(), "{text}");
}

/// The words are gfx942's. For another GPU they are translated, and those for what it lacks are dropped.
#[track_caller]
fn check_source(source: &str, wanted: &str, expected: impl Fn(u32, u32) -> u32) {
    let translated = |word: &str| match Op::from_name(word) {
        // A pair of instructions has names of its own, which end alike.
        Some(op) if gpu().supports(Features::DUAL_ISSUE) && gpu().has(op) => Some(gpu().mnemonic(op)[1..].to_owned()),
        Some(op) => gpu().has(op).then(|| gpu().mnemonic(op).to_owned()),
        None => Some(word.to_owned()),
    };
    let needs_sdwa = ["BYTE_", "WORD_", "sdwa"].iter().any(|word| wanted.contains(word));
    let words = wanted.split_whitespace().filter(|_| !needs_sdwa || gpu().supports(Features::SDWA));
    let wanted: Vec<String> = words.filter_map(translated).collect();
    check_on(&Options::default(), source, &wanted.join(" "), expected);
}

#[track_caller]
fn check_with(body: &str, rest: &str, wanted: &str, expected: impl Fn(u32, u32) -> u32) {
    check_source(&kernel(body, rest), wanted, expected);
}

#[track_caller]
fn check_gfx942(body: &str, wanted: &str, expected: impl Fn(u32, u32) -> u32) {
    check_on(&on("gfx942"), &kernel(body, ""), wanted, expected);
}

/// A work-item's place in its wave.
fn lane(id: u32) -> u32 {
    id % gpu().wave_size() as u32
}

#[track_caller]
fn check(body: &str, wanted: &str, expected: impl Fn(u32, u32) -> u32) {
    check_with(body, "", wanted, expected);
}

fn errors(source: &str) -> Vec<String> {
    let diagnostics = regatta::compile(source, &for_chosen_gpu(&Options::default())).expect_err("it must be refused");
    diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect()
}

#[test]
fn uniform_work_goes_to_the_scalar_unit() {
    let body = "%a = mul i32 %n, %n\n%c = icmp ult i32 %a, 77\n%b = select i1 %c, i32 %n, i32 %a\n%r = xor i32 %b, %x";
    check(body, "s_mul_i32 s_cselect_b32 !v_mul !v_cndmask", |_, x| N.wrapping_mul(N) ^ x);
    let body =
        "%i = and i32 %n, 15\n%p = getelementptr i32, ptr addrspace(1) %in, i32 %i\n%r = load i32, ptr addrspace(1) %p";
    check(body, "!global_load", |_, _| input(N & 15));
}

#[test]
fn three_input_forms_and_sub_dword_selects() {
    check("%a = add i32 %x, %id\n%r = add i32 %a, %n", "v_add3_u32", |id, x| x.wrapping_add(id + N));
    check("%a = shl i32 %x, 7\n%r = add i32 %a, %id", "v_lshl_add_u32", |id, x| (x << 7) + id);
    check("%a = xor i32 %x, %n\n%b = and i32 %a, %id\n%r = xor i32 %b, %n", "v_bfi_b32", |id, x| x & id | N & !id);
    check("%a = lshr i32 %x, 16\n%b = mul i32 %a, %id\n%r = add i32 %b, %x", "v_mad_u32_u24", |id, x| {
        ((x >> 16) * id).wrapping_add(x)
    });
    check("%a = lshr i32 %x, 6\n%r = and i32 %a, 1020", "BYTE_1 !v_and", |_, x| x >> 6 & 1020);
    check(
        "%c = icmp ult i32 %x, %n\n%a = zext i1 %c to i32\n%r = add i32 %a, %id",
        "v_addc_co_u32 !v_cndmask",
        |id, x| id + u32::from(x < N),
    );
}

#[test]
fn bytes_are_rearranged_at_once() {
    let body = "%v = bitcast i32 %x to <4 x i8>\n%w = shufflevector <4 x i8> %v, <4 x i8> zeroinitializer, <4 x i32> <i32 2, i32 4, i32 0, i32 3>
        %r = bitcast <4 x i8> %w to i32";
    check(body, "v_perm_b32 !v_or !v_and", |_, x| x >> 16 & 0xff | (x & 0xff) << 16 | x & 0xff00_0000);
}

#[test]
fn a_chain_of_carries_is_a_chain_of_additions() {
    let body = "%y = mul i32 %x, %x\n%low = add i32 %x, %y\n%c = icmp ult i32 %low, %x\n%in0 = zext i1 %c to i32
        %not = xor i32 %y, -1\n%z = add i32 %not, %id\n%w = sub i32 %y, 31
        %s = add i32 %z, %w\n%c1 = icmp ult i32 %s, %z\n%t = add i32 %s, %in0\n%c2 = icmp ult i32 %t, %s
        %any = or i1 %c1, %c2\n%r = select i1 %any, i32 %t, i32 %low";
    check(body, "v_addc_co_u32 !s_or_b64", |id, x| {
        let y = x.wrapping_mul(x);
        let (low, carry) = x.overflowing_add(y);
        let (high, carry) = (!y).wrapping_add(id).carrying_add(y.wrapping_sub(31), carry);
        if carry { high } else { low }
    });
}

#[test]
fn a_small_dividend_is_divided_in_floating_point() {
    let body = "%a = sub i32 2097151, %id\n%k = and i32 %x, 15\n%d = add i32 %k, 1\n%top = and i32 %a, 2097151\n%r = udiv i32 %top, %d";
    check(body, "!v_mul_hi", |id, x| (2_097_151 - id) / (x % 16 + 1));
}

#[test]
fn clamps_become_medians_and_modifiers() {
    let rest = "declare float @llvm.minnum.f32(float, float)\ndeclare float @llvm.maxnum.f32(float, float)";
    for (high, wanted) in [(1.0, "clamp !v_med3"), (1.5, "v_med3_f32")] {
        let body = format!("%f = uitofp i32 %id to float\n%g = fsub float %f, 9.0\n%h = fmul float %g, 0.125
            %a = call float @llvm.maxnum.f32(float %h, float 0.0)\n%b = call float @llvm.minnum.f32(float %a, float {high:.1})
            %r = bitcast float %b to i32");
        check_with(&body, rest, wanted, |id, _| ((id as f32 - 9.0) / 8.0).clamp(0.0, high).to_bits());
    }
}

#[test]
fn vectors_of_floats_are_packed() {
    let body = "%p = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %id\n%v = load <2 x i32>, ptr addrspace(1) %p
        %f = uitofp <2 x i32> %v to <2 x float>\n%g = fmul <2 x float> %f, %f\n%h = fsub <2 x float> %g, %f
        %a = extractelement <2 x float> %h, i32 0\n%b = extractelement <2 x float> %h, i32 1
        %s = fsub float %a, %b\n%r = bitcast float %s to i32";
    let element = |index| input(index) as f32 * input(index) as f32 - input(index) as f32;
    check(body, "v_pk_mul_f32 v_pk_add_f32", |id, _| (element(2 * id) - element(2 * id + 1)).to_bits());

    let body =
        "%l = and i32 %x, 268374015\n%m = mul i32 %l, 3\n%v = bitcast i32 %m to <2 x half>\n%w = fmul <2 x half> %v, %v
        %s = fadd <2 x half> %w, <half 0xH3C00, half 0xH4200>\n%r = bitcast <2 x half> %s to i32";
    let half = |bits: u32, addend: f32| {
        let value = half::f16::from_bits((bits as u16 & 0xfff) * 3);
        u32::from((value * value + half::f16::from_f32(addend)).to_bits())
    };
    check(body, "v_pk_mul_f16 v_pk_add_f16 !v_perm", |_, x| half(x >> 16, 3.0) << 16 | half(x, 1.0));
}

#[test]
fn a_uniform_counter_differs_after_a_loop_that_lanes_leave_apart() {
    let body = "br label %loop\nloop:\n%i = phi i32 [0, %start], [%next, %loop]\n%next = add i32 %i, 3
        %odd = trunc i32 %next to i1\n%more = icmp ult i32 %next, %id\nbr i1 %more, label %loop, label %done
        done:\n%twice = shl i32 %next, 1\n%r = select i1 %odd, i32 %twice, i32 %i";
    check(body, "s_add_i32", |id, _| {
        let next = id.next_multiple_of(3).max(3);
        if next % 2 == 1 { 2 * next } else { next - 3 }
    });
}

#[test]
fn a_signalling_nan_loses_a_running_maximum() {
    let body = "%bits = or i32 %id, 2139095041\n%nan = bitcast i32 %bits to float\nbr label %loop
        loop:\n%i = phi i32 [0, %start], [%next, %loop]\n%m = phi float [%nan, %start], [%top, %loop]
        %left = sub i32 %id, %i\n%f = sitofp i32 %left to float\n%top = call float @llvm.maximumnum.f32(float %m, float %f)
        %next = add i32 %i, 1\n%k = and i32 %n, 15\n%more = icmp ult i32 %next, %k\nbr i1 %more, label %loop, label %done
        done:\n%r = fptosi float %top to i32";
    check_with(body, "declare float @llvm.maximumnum.f32(float, float)", "!v_max3", |id, _| id);
}

#[test]
fn lanes_see_each_other() {
    let rest = "declare i64 @llvm.amdgcn.icmp.i64.i16(i16, i16, i32)
        declare i64 @llvm.amdgcn.ballot.i64(i1)\ndeclare i32 @llvm.amdgcn.readlane.i32(i32, i32)
        declare i32 @llvm.amdgcn.writelane.i32(i32, i32, i32)\ndeclare i32 @llvm.amdgcn.ds.bpermute(i32, i32)
        declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)\ndeclare i32 @llvm.amdgcn.ds.swizzle(i32, i32)
        declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)\ndeclare i32 @llvm.amdgcn.mbcnt.hi(i32, i32)";
    let case = |body: &str, wanted, expected: &dyn Fn(u32, u32) -> u32| check_with(body, rest, wanted, expected);
    case("%r = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 9)", "v_readlane_b32", &|id, _| input(id - lane(id) + 9));
    case("%r = call i32 @llvm.amdgcn.writelane.i32(i32 %n, i32 20, i32 %x)", "!v_writelane", &|id, x| {
        if lane(id) == 20 { N } else { x }
    });
    case("%r = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 1055)", "ds_swizzle_b32", &|id, _| input(id ^ 1));
    let body = "%a = shl i32 %id, 2\n%b = add i32 %a, 12\n%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %b, i32 %x)";
    case(body, "offset:12", &|id, _| input(id - lane(id) + lane(id + 3)));
    let body = "%r = call i32 @llvm.amdgcn.update.dpp.i32(i32 %n, i32 %x, i32 273, i32 15, i32 15, i1 false)";
    case(body, "row_shr:1", &|id, _| if id % 16 == 0 { N } else { input(id - 1) });
    let body =
        "%a = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\n%r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %a)";
    case(body, "v_mbcnt_lo", &|id, _| lane(id));
    let body = "%h = trunc i32 %x to i16\n%b = call i64 @llvm.amdgcn.icmp.i64.i16(i16 %h, i16 5, i32 40)\n%r = trunc i64 %b to i32";
    case(body, "", &|id, _| (0..32).map(|bit| u32::from((input(id - lane(id) + bit) as i16) < 5) << bit).sum());
    // The inverted mask has bits for lanes that are not in the branch.
    let body = "%low = icmp ult i32 %id, 4\n%high = xor i1 %low, true\n%c = icmp ult i32 %id, 12\nbr i1 %c, label %some, label %all
        some:\n%b = call i64 @llvm.amdgcn.ballot.i64(i1 %high)\n%t = trunc i64 %b to i32\nbr label %all
        all:\n%r = phi i32 [%t, %some], [7, %start]";
    case(body, "", &|id, _| if id < 12 { 0xff0 } else { 7 });
}

#[test]
fn eight_bit_floats_go_to_the_half_that_is_asked_for() {
    let body = |is_high: bool| {
        format!("%r = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float 1.0, float -2.0, i32 %x, i1 {is_high})")
    };
    // With four bits of exponent and a bias of 8, 1.0 is 0x40 and -2.0 is 0xc8.
    // OCP's bias is 7.
    for (gpu, pair) in [("gfx942", 0xc840), ("gfx1201", 0xc038)] {
        check_on(&on(gpu), &kernel(&body(false), ""), "", |_, x| x & 0xffff_0000 | pair);
        check_on(&on(gpu), &kernel(&body(true), ""), "", |_, x| x & 0xffff | pair << 16);
    }
}

#[test]
fn dot_products_and_matrices() {
    let body = "%r = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %n, i32 %id, i1 false)";
    let dot =
        |x: u32| x.to_le_bytes().iter().zip(N.to_le_bytes()).map(|(&a, b)| u32::from(a) * u32::from(b)).sum::<u32>();
    check_with(body, "declare i32 @llvm.amdgcn.udot4(i32, i32, i32, i1)", "v_dot4_u32_u8", |id, x| dot(x) + id);

    let body = "%b = uitofp i32 %id to float
        %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float 2.0, float %b, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
        %e = extractelement <4 x float> %d, i32 1\n%r = fptoui float %e to i32";
    check_gfx942(body, "v_mfma_f32_16x16x4_f32", |id, _| 2 * (0..4).map(|k| 16 * k + id % 16).sum::<u32>());
}

#[test]
fn a_bit_field_counts_its_width_modulo_32() {
    let body = "%field = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 16, i32 40)\n%half = trunc i32 %field to i16
        store i16 %half, ptr addrspace(1) %from\n%r = load volatile i32, ptr addrspace(1) %from";
    check(body, "", |_, x| x & 0xffff_0000 | x >> 16 & 0xff);
}

#[test]
fn a_frozen_value_keeps_no_promise_of_those_it_came_from() {
    let body = "%a = lshr i32 %x, 1\n%b = or i32 %a, 1073741824\n%sum = add nsw i32 %a, %b\n%poison = xor i32 %sum, 1
        %any = freeze i32 %poison\n%r = and i32 %any, 2147483647";
    check(body, "", |_, x| (((x / 2) + ((x / 2) | 1 << 30)) ^ 1) & 0x7fff_ffff);
}

#[test]
fn a_root_is_correctly_rounded_where_denormals_are_flushed() {
    let rest = r#"define float @root(float %a) #0 {
          %b = call float @llvm.sqrt.f32(float %a)
          ret float %b
        }
        attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }"#;
    // Just above 2^-96 and 2^-126, with roots so near to halfway between two floats that a residual is denormal.
    for least in [31 << 23 | 5760, 1 << 23 | 5760] {
        let body = format!(
            "%bits = or i32 %id, {least}\n%a = bitcast i32 %bits to float\n%b = call float @root(float %a)\n%r = bitcast float %b to i32"
        );
        let source = kernel(&body, rest).replacen("i32 %n) {", "i32 %n) #0 {", 1);
        check_source(&source, "", |id, _| f32::from_bits(least | id).sqrt().to_bits());
    }
}

#[test]
fn calls_pass_arguments_in_registers_and_on_the_stack() {
    let list = |each: &dyn Fn(u32) -> String| (0..36).map(each).collect::<Vec<_>>().join(", ");
    let body = format!(
        "%r = call i32 @f(i32 inreg %n, {})",
        list(&|index| if index == 35 { "i32 %x".into() } else { format!("i32 {index}") })
    );
    let rest = format!(
        "define i32 @f(i32 inreg %s, {}) noinline {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %a = xor i32 %s, %a35\n%b = add i32 %a, %a30\n%c = mul i32 %b, %a31\n%d = sub i32 %c, %id\nret i32 %d\n}}",
        list(&|index| format!("i32 %a{index}"))
    );
    check_with(&body, &rest, "s_swappc_b64 scratch_store", |id, x| {
        (N ^ x).wrapping_add(30).wrapping_mul(31).wrapping_sub(id)
    });
}

#[test]
fn each_lane_may_call_its_own_function() {
    let body = "%odd = trunc i32 %id to i1\n%f = select i1 %odd, ptr @double, ptr @triangle\n%k = and i32 %x, 7\n%r = call i32 %f(i32 %k)";
    let rest = "define i32 @double(i32 %a) {\n%b = shl i32 %a, 1\nret i32 %b\n}
        define i32 @triangle(i32 %a) {\n%end = icmp eq i32 %a, 0\nbr i1 %end, label %zero, label %more\nzero:\nret i32 0
        more:\n%b = sub i32 %a, 1\n%c = call i32 @triangle(i32 %b)\n%d = add i32 %c, %a\nret i32 %d\n}";
    check_with(body, rest, "v_readfirstlane", |id, x| if id % 2 == 1 { 2 * (x & 7) } else { (0..=x & 7).sum() });
}

#[test]
fn a_function_finds_the_lds_of_its_kernel() {
    let body = "%p = getelementptr i32, ptr addrspace(3) @own, i32 %id\nstore i32 %n, ptr addrspace(3) %p
        %q = getelementptr i32, ptr addrspace(3) @shared, i32 %id\nstore i32 %x, ptr addrspace(3) %q
        %a = call i32 @get(i32 %id)\n%b = load i32, ptr addrspace(3) %p\n%r = xor i32 %a, %b";
    let rest = "@own = addrspace(3) global [64 x i32] poison, align 16\n@shared = addrspace(3) global [64 x i32] poison, align 4
        define i32 @get(i32 %i) noinline {\n%p = getelementptr i32, ptr addrspace(3) @shared, i32 %i
        %v = load i32, ptr addrspace(3) %p\nret i32 %v\n}";
    check_with(body, rest, "", |_, x| x ^ N);
}

#[test]
fn a_function_that_is_only_declared_is_called_through_the_offset_table() {
    let text =
        assembly(&kernel("%r = call i32 @elsewhere(i32 %x)", "declare i32 @elsewhere(i32)"), &Options::default());
    assert!(text.contains("elsewhere@gotpcrel32@lo") && text.contains("hidden_block_count_x"), "{text}");
}

#[test]
fn everything_that_cannot_be_selected_is_listed_at_once() {
    let body = r#"%a = call i32 asm "v_add_u32 $0, $1", "=v,v"(i32 %x)
        call void asm sideeffect "s_mov_b64 exec, 1", ""()
        %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a, i32 %x, i32 256, i32 15, i32 15, i1 false)"#;
    let rest = "declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)";
    let found = errors(&kernel(body, rest));
    assert_eq!(found.len(), 3, "{found:?}");
    for (message, subject) in found.iter().zip(["takes 3 operands", "writes exec", "update.dpp"]) {
        assert!(message.contains(subject), "{message}");
    }
    let body = "%r = call i32 @llvm.amdgcn.permlane.bcast(i32 %x, i32 1, i32 2)";
    assert!(errors(&kernel(body, ""))[0].contains("permlane.bcast"));
    let found =
        errors(&kernel("%r = load i32, ptr addrspace(3) @big", "@big = addrspace(3) global [20000 x i32] poison"));
    assert!(found[0].contains("80000 bytes of LDS"), "{found:?}");
}

/// The store puts `%v` in the register after a constant, and the product reads both from that pair.
#[test]
fn a_packed_operand_may_hold_a_constant_beside_a_value() {
    let body = "%f = uitofp i32 %id to float\n%v = fadd float %f, 3.0
        %stored = insertelement <2 x float> <float 2.0, float poison>, float %v, i32 1
        store volatile <2 x float> %stored, ptr addrspace(1) %in
        %factors = insertelement <2 x float> <float poison, float 2.0>, float %v, i32 0
        %one = insertelement <2 x float> poison, float %f, i32 0
        %both = shufflevector <2 x float> %one, <2 x float> poison, <2 x i32> zeroinitializer
        %products = fmul <2 x float> %both, %factors
        store volatile <2 x float> %products, ptr addrspace(1) %in
        %low = extractelement <2 x float> %products, i32 0\n%r = fptoui float %low to i32";
    check(body, "v_pk_mul_f32", |id, _| id * (id + 3));
}

/// Lanes go round out of step, so the wave may run `%top` again before a lane takes its ballot round by `%bottom`.
/// Whatever the ballot was, the phi must get the one that the lane stored.
#[test]
fn a_scalar_reaches_its_own_blocks_phi_round_an_irreducible_cycle() {
    let body = "%own = getelementptr i32, ptr addrspace(1) %out, i32 %id\n%rounds = and i32 %id, 3
        %late = icmp ugt i32 %id, 40\nstore volatile i32 0, ptr addrspace(1) %own\nbr i1 %late, label %side, label %top
        top:\n%previous = phi i32 [0, %start], [%seen, %bottom], [0, %side]
        %faults = phi i32 [0, %start], [%r, %bottom], [%carried, %side]
        %i = phi i32 [0, %start], [%next, %bottom], [%j, %side]
        %stored = load volatile i32, ptr addrspace(1) %own\n%wrong = xor i32 %stored, %previous\n%r = or i32 %faults, %wrong
        %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)\n%seen = trunc i64 %lanes to i32
        store volatile i32 %seen, ptr addrspace(1) %own\n%next = add i32 %i, 1\n%more = icmp ult i32 %i, 5
        br i1 %more, label %bottom, label %done
        bottom:\n%aside = icmp eq i32 %i, %rounds\nbr i1 %aside, label %side, label %top
        side:\n%j = phi i32 [0, %start], [%next, %bottom]\n%carried = phi i32 [0, %start], [%r, %bottom]
        store volatile i32 0, ptr addrspace(1) %own\nbr label %top
        done:";
    check_with(body, "declare i64 @llvm.amdgcn.ballot.i64(i1)", "", |_, _| 0);
}

#[test]
fn a_tuple_too_wide_for_any_register_file_is_refused() {
    let body = r#"%wide = call <256 x i32> asm "", "=v"()
        %r = extractelement <256 x i32> %wide, i32 200"#;
    assert!(errors(&kernel(body, ""))[0].contains("more than 255 registers"));
}
