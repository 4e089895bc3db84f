//! Constrained floating-point operations, and the rounding mode.

use regatta::{FpContract, Options};

use super::language::kernel;
use super::run_everywhere;
use crate::support::assembly;

fn constrained(name: &str, operands: &str, rounding: &str) -> String {
    format!(
        r#"call float @llvm.experimental.constrained.{name}({operands}, metadata !"round.{rounding}", metadata !"fpexcept.strict")"#
    )
}

/// By the number that `llvm.set.rounding` gives the mode.
fn round(exact: f64, mode: u32) -> f32 {
    let nearest = exact as f32;
    let down = if f64::from(nearest) > exact { nearest.next_down() } else { nearest };
    let up = if f64::from(nearest) < exact { nearest.next_up() } else { nearest };
    [if exact < 0.0 { up } else { down }, nearest, up, down][mode as usize]
}

#[test]
fn arithmetic_rounds_as_the_mode_says() {
    let mut random = fastrand::Rng::with_seed(1);
    let inputs: Vec<f32> = (0..64).map(|_| (random.f32() + 1.0) * [-8.0, 1.0, 32.0][random.usize(..3)]).collect();
    let bits: Vec<u32> = inputs.iter().map(|input| input.to_bits()).collect();
    const THIRD: f64 = (1.0f32 / 3.0) as f64;
    let third = format!("float 0x{:016X}", THIRD.to_bits());
    type Exact = fn(f32) -> f64;
    let cases: [(&str, String, Exact); 5] = [
        ("fadd.f32", format!("float %x, {third}"), |x| f64::from(x) + THIRD),
        ("fsub.f32", format!("{third}, float %x"), |x| THIRD - f64::from(x)),
        ("fmul.f32", format!("float %x, {third}"), |x| f64::from(x) * THIRD),
        ("fma.f32", "float %x, float %x, float 1.0".into(), |x| f64::from(x) * f64::from(x) + 1.0),
        ("sitofp.f32.i32", "i32 %bits".into(), |x| f64::from(x.to_bits() as i32)),
    ];
    for (name, operands, exact) in cases {
        for mode in 0..4 {
            // The same operation before and after must not be merged with it.
            let call = constrained(name, &operands, "dynamic");
            let body = format!(
                "%bits = load i32, ptr addrspace(1) %at\n%x = bitcast i32 %bits to float
                %before = {call}\nstore volatile float %before, ptr addrspace(1) %at
                call void @llvm.set.rounding(i32 {mode})\n%y = {call}\ncall void @llvm.set.rounding(i32 1)
                %after = {call}\nstore volatile float %after, ptr addrspace(1) %at
                %r = bitcast float %y to i32"
            );
            let expected: Vec<u32> = inputs.iter().map(|&x| round(exact(x), mode).to_bits()).collect();
            assert_eq!(run_everywhere(&kernel("", &body), 64, &bits), expected, "{name} in mode {mode}");
        }
    }
}

#[test]
fn each_mode_is_read_as_it_was_set() {
    let body = "%mode = load i32, ptr addrspace(1) %out
        call void @llvm.set.rounding(i32 %mode)\n%r = call i32 @llvm.get.rounding()";
    for mode in (0..4).chain(8..20) {
        assert_eq!(run_everywhere(&kernel("", body), 1, &[mode]), [mode]);
    }
}

#[test]
fn other_operations_are_compiled_for_rounding_to_nearest() {
    let body = |rounding| {
        let (quotient, root) = ("float %x, float 3.0", "float %q");
        format!(
            r#"%x = uitofp i32 %id to float
            %q = {}
            %s = {}
            %is_large = call i1 @llvm.experimental.constrained.fcmps.f32(float %s, float 1.0, metadata !"ogt", metadata !"fpexcept.strict")
            %y = select i1 %is_large, float %s, float %q
            %r = bitcast float %y to i32"#,
            constrained("fdiv.f32", quotient, rounding),
            constrained("sqrt.f32", root, "tonearest")
        )
    };
    let expected = (0..8).map(|id| id as f32 / 3.0).map(|q| if q.sqrt() > 1.0 { q.sqrt() } else { q }.to_bits());
    assert_eq!(run_everywhere(&kernel("", &body("dynamic")), 8, &[0; 8]), expected.collect::<Vec<_>>());
    let errors = regatta::compile(&kernel("", &body("upward")), &Options::default()).unwrap_err();
    assert!(errors[0].message.contains("rounding to nearest"), "{errors:?}");
}

#[test]
fn constrained_operations_are_never_fused() {
    let body = format!(
        "%x = bitcast i32 %id to float\n%p = {}\n%y = {}\n%r = bitcast float %y to i32",
        constrained("fmul.f32", "float %x, float %x", "tonearest"),
        constrained("fadd.f32", "float %p, float %x", "tonearest")
    );
    let text = assembly(&kernel("", &body), &Options { fp_contract: FpContract::Fast, ..Options::default() });
    assert!(!text.contains("v_fma"), "{text}");
}
