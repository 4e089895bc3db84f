//! What selection does differently for RDNA, and how the input chooses its GPU.

use regatta::Options;
use regatta::sim::Launch;

use super::{N, check_on, kernel};
use crate::support::{assembly, buffer, compile, on, run, words};

#[track_caller]
fn check(gpus: &str, body: &str, wanted: &str, expected: impl Fn(u32, u32) -> u32) {
    for gpu in gpus.split(' ') {
        check_on(&on(gpu), &kernel(body, ""), wanted, &expected);
    }
}

const BOTH: &str = "gfx1100 gfx1201";

#[test]
fn a_long_instruction_reads_a_literal_and_a_scalar() {
    let body = "%a = and i32 %x, 1193046\n%r = or i32 %a, %n";
    check(BOTH, body, "v_and_or_b32 0x123456 !mov_b32", |_, x| x & 0x12_3456 | N);
    // The mask and the literal fill the constant bus.
    let body = "%c = icmp ult i32 %x, %n\n%r = select i1 %c, i32 1000, i32 2000";
    check(BOTH, body, "_mov_b32", |_, x| if x < N { 1000 } else { 2000 });
    // A 64-bit shift has room for one scalar only.
    let body = "%w = zext i32 %n to i64\n%k = and i32 %x, 63\n%by = zext i32 %k to i64\n%a = shl i64 4660, %by
        %b = lshr i64 %w, %by\n%s = xor i64 %a, %b\n%r = trunc i64 %s to i32";
    check(BOTH, body, "", |_, x| (4660u64 << (x & 63) ^ u64::from(N) >> (x & 63)) as u32);
}

#[test]
fn the_new_forms_with_three_inputs_are_used() {
    check(BOTH, "%a = xor i32 %x, %id\n%r = xor i32 %a, %n", "v_xor3_b32", |id, x| x ^ id ^ N);
    for (inner, outer, wanted) in [("umin", "umax", "v_minmax_u32"), ("umax", "umin", "v_maxmin_u32")] {
        let body = format!(
            "%y = shl i32 %id, 26\n%a = call i32 @llvm.{inner}.i32(i32 %x, i32 %y)
            %r = call i32 @llvm.{outer}.i32(i32 %a, i32 %n)"
        );
        check(
            BOTH,
            &body,
            wanted,
            |id, x| if inner == "umin" { x.min(id << 26).max(N) } else { x.max(id << 26).min(N) },
        );
    }
}

#[test]
fn uniform_floats_stay_in_the_scalar_unit_where_it_has_them() {
    let body = "%f = uitofp i32 %n to float\n%g = fmul float %f, 0.375\n%c = fcmp ogt float %g, 100.0
        %i = fptoui float %g to i32\n%s = select i1 %c, i32 %i, i32 7\n%r = add i32 %s, %x";
    let expected = |_, x: u32| x.wrapping_add((N as f32 * 0.375) as u32);
    check("gfx1150 gfx1201", body, "s_mul_f32 s_cmp_gt_f32 s_cvt_u32_f32 !v_cvt !v_cndmask", expected);
    check("gfx1100", body, "v_mul_f32", expected);
}

#[test]
fn a_wide_scalar_product_is_one_instruction() {
    let body = "%w = zext i32 %n to i64\n%a = mul i64 %w, %w\n%b = mul i64 %a, %a\n%c = lshr i64 %b, 20\n%r = trunc i64 %c to i32";
    check("gfx1201", body, "s_mul_u64", |_, _| (u64::from(N).wrapping_pow(4) >> 20) as u32);
}

#[test]
fn a_high_half_needs_no_shift() {
    let body = "%y = and i32 %x, 1006599167\n%v = bitcast i32 %y to <2 x half>\n%h = extractelement <2 x half> %v, i32 1
        %f = fpext half %h to float\n%i = uitofp i32 %id to float\n%g = fmul float %f, %i\n%r = bitcast float %g to i32";
    let high = |x: u32| half::f16::from_bits(((x & 1_006_599_167) >> 16) as u16).to_f32();
    check(BOTH, body, "v_fma_mix_f32 !v_cvt_f32_f16", |id, x| (high(x) * id as f32).to_bits());
}

#[test]
fn without_an_ieee_mode_nothing_is_quieted_first() {
    let body = "%bits = or i32 %id, 2139095104\n%nan = bitcast i32 %bits to float\n%f = uitofp i32 %id to float
        %m = call float @llvm.minimumnum.f32(float %nan, float %f)\n%r = fptoui float %m to i32";
    check(BOTH, body, "", |id, _| id);
    assert_eq!(assembly(&kernel(body, ""), &on("gfx1201")).matches("_min_").count(), 1);
}

#[test]
fn a_wide_product_keeps_clear_of_its_sources_where_the_erratum_asks() {
    let body = "%a = zext i32 %x to i64\n%b = mul i64 %a, %a\n%c = lshr i64 %b, 7\n%r = trunc i64 %c to i32";
    let text = assembly(&kernel(body, ""), &on("gfx1100"));
    let line = text.lines().find(|line| line.contains("v_mad_u64_u32")).unwrap();
    let operands: Vec<_> = line.split(',').map(|operand| operand.split_whitespace().last().unwrap()).collect();
    let [result, source] = [0, 2].map(|index| regatta::target::syntax::parse_register(operands[index]).unwrap());
    assert!(!result.overlaps(source), "{line}");
}

#[test]
fn a_trap_that_may_do_nothing_is_followed_by_the_handlers_work() {
    let source = "define amdgpu_kernel void @k() {\ncall void @llvm.trap()\nunreachable\n}";
    assert!(assembly(source, &on("gfx1100")).contains("s_sethalt 5"));
    assert!(!assembly(source, &on("gfx1201")).contains("s_sethalt"));
}

#[test]
fn workgroup_ids_reach_a_kernel_and_its_callee() {
    let ids = "%x = call i32 @llvm.amdgcn.workgroup.id.x()\n%y = call i32 @llvm.amdgcn.workgroup.id.y()
        %z = call i32 @llvm.amdgcn.workgroup.id.z()\n%a = mul i32 %z, 3\n%b = add i32 %a, %y\n%c = mul i32 %b, 2
        %place = add i32 %c, %x";
    let source = format!(
        "define i32 @f() noinline {{\n{ids}\nret i32 %place\n}}
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {{\n{ids}\n%r = call i32 @f()
        %at = getelementptr i32, ptr addrspace(1) %out, i32 %place\nstore i32 %r, ptr addrspace(1) %at\nret void\n}}"
    );
    let launch = Launch { groups: [2, 3, 2], ..Launch::new("k", 1, 1, vec![buffer([99; 12])]) };
    for gpu in ["gfx1100", "gfx1101", "gfx1201"] {
        assert_eq!(words(&run(&source, &on(gpu), &launch), 0), (0..12).collect::<Vec<_>>(), "{gpu}");
    }
    // With the three ids, that makes the 16 SGPRs that gfx1100 needs filled.
    assert!(assembly(&source, &on("gfx1100")).contains(".amdhsa_user_sgpr_count 13"));
    assert!(assembly(&source, &on("gfx1101")).contains(".amdhsa_user_sgpr_count 2"));
}

fn made_for(attributes: &str, body: &str) -> String {
    kernel(body, "").replacen("i32 %n) {", &format!("i32 %n) {attributes} {{"), 1)
}

#[test]
fn a_gpu_or_a_wave_size_that_is_lacking_is_refused_by_name() {
    let refusal = |attributes| regatta::compile(&made_for(attributes, "%r = add i32 %x, 1"), &Options::default());
    for (attributes, name) in [
        (r#""target-cpu"="gfx908""#, "gfx908"),
        (r#""target-cpu"="gfx1030""#, "gfx1030"),
        (r#""target-cpu"="gfx1100" "target-features"="+wavefrontsize64""#, "64 lanes"),
        (r#""target-features"="+wavefrontsize32""#, "32 lanes"),
    ] {
        let error = refusal(attributes).unwrap_err().remove(0);
        assert!(error.message.contains(name) && error.remedy.contains("--target"), "{error:?}");
    }
    assert!(refusal(r#""target-cpu"="gfx1151""#).unwrap().assembly.text.contains("--gfx1151"));
}

#[test]
fn another_wave_size_is_given_on_request_unless_the_code_can_tell() {
    for (from, to) in [("gfx942", "gfx1100"), ("gfx1201", "gfx942"), ("gfx1030", "gfx90a")] {
        let attributes = format!(r#""target-cpu"="{from}""#);
        let source = made_for(&attributes, "%r = add i32 %x, 1");
        check_on(&on(to), &source, to, |_, x| x + 1);
        assert!(compile(&source, &on(to)).notices.iter().any(|notice| notice.message.contains("lanes")));
        let source = made_for(&attributes, "%r = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)");
        let error = regatta::compile(&source, &on(to)).unwrap_err().remove(0);
        assert!(error.message.contains("depends on the size of a wave"), "{error:?}");
    }
}
