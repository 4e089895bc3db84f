//! The headers' maths, against the host's. `SAMPLES=N` tries more arguments, and `--nocapture` shows the errors.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use super::{compiled, launch, longs, longs_of};

struct Case {
    name: &'static str,
    reference: fn(f64, f64) -> f64,
    /// In units of the last place, from the reference, which for double is itself within one or two.
    most_error: f64,
}

const fn case(name: &'static str, most_error: f64, reference: fn(f64, f64) -> f64) -> Case {
    Case { name, reference, most_error }
}

const UNARY: &[Case] = &[
    case("acos", 3.0, |x, _| x.acos()),
    case("acosh", 4.0, |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    case("asin", 3.0, |x, _| x.asin()),
    case("asinh", 4.0, |x, _| libm::asinh(x)),
    case("atan", 2.0, |x, _| x.atan()),
    case("atanh", 4.0, |x, _| libm::atanh(x)),
    case("cbrt", 1.0, |x, _| libm::cbrt(x)),
    case("ceil", 0.0, |x, _| x.ceil()),
    case("cos", 2.0, |x, _| libm::cos(x)),
    case("cosh", 3.0, |x, _| x.cosh()),
    case("cospi", 3.0, |x, _| sin_of_half_turns(x.abs(), 1) + 0.0),
    case("erf", 2.0, |x, _| libm::erf(x)),
    case("erfc", 6.0, |x, _| libm::erfc(x)),
    case("exp", 2.0, |x, _| x.exp()),
    case("exp10", 2.0, |x, _| 10f64.powf(x)),
    case("exp2", 1.0, |x, _| x.exp2()),
    case("expm1", 2.0, |x, _| x.exp_m1()),
    case("floor", 0.0, |x, _| x.floor()),
    case("lgamma", 64.0, |x, _| libm::lgamma(x)),
    case("log", 2.0, |x, _| x.ln()),
    case("log10", 3.0, |x, _| x.log10()),
    case("log1p", 3.0, |x, _| x.ln_1p()),
    case("log2", 2.0, |x, _| x.log2()),
    case("logb", 0.0, |x, _| if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { x.abs().ln() }),
    case("rint", 0.0, |x, _| x.round_ties_even()),
    case("round", 0.0, |x, _| x.round()),
    case("rsqrt", 2.0, |x, _| 1.0 / x.sqrt()),
    case("sin", 2.0, |x, _| x.sin()),
    case("sinh", 3.0, |x, _| x.sinh()),
    case("sinpi", 3.0, |x, _| (sin_of_half_turns(x.abs(), 0) + 0.0) * x.signum()),
    case("sqrt", 0.5, |x, _| x.sqrt()),
    case("tan", 4.0, |x, _| libm::tan(x)),
    case("tanh", 4.0, |x, _| x.tanh()),
    case("tgamma", 12.0, |x, _| libm::tgamma(x)),
    case("trunc", 0.0, |x, _| x.trunc()),
];

const BINARY: &[Case] = &[
    case("atan2", 2.0, f64::atan2),
    case("copysign", 0.0, f64::copysign),
    case("fdim", 0.5, libm::fdim),
    case("fmod", 0.0, libm::fmod),
    case("hypot", 2.0, f64::hypot),
    case("pow", 2.0, f64::powf),
    case("remainder", 0.0, libm::remainder),
];

const ONLY_IN_HIP: &[Case] = &[case("erfinv", 8.0, |x, _| inverse_erf(x)), case("normcdf", 8.0, |x, _| normal_cdf(x))];

fn sin_of_half_turns(x: f64, more_quarters: i64) -> f64 {
    let quarters = (2.0 * (x % 2.0)).round_ties_even();
    let rest = (x % 2.0 - quarters / 2.0) * PI;
    [rest.sin(), rest.cos(), -rest.sin(), -rest.cos()][(quarters as i64 + more_quarters) as usize % 4]
}

/// By bisection on the bits.
fn inverse_erf(y: f64) -> f64 {
    if y.abs() >= 1.0 || y.is_nan() {
        return if y.abs() == 1.0 { y * f64::INFINITY } else { f64::NAN };
    }
    let is_below = |x: f64| if y.abs() < 0.5 { libm::erf(x) <= y.abs() } else { libm::erfc(x) >= 1.0 - y.abs() };
    let bits = (0..63)
        .rev()
        .fold(0, |bits, bit| if is_below(f64::from_bits(bits | 1 << bit)) { bits | 1 << bit } else { bits });
    f64::from_bits(bits).copysign(y)
}

/// With the first term of Taylor's series for what rounding the argument loses.
fn normal_cdf(x: f64) -> f64 {
    let t = -x.clamp(-50.0, 50.0) * FRAC_1_SQRT_2;
    let lost = (-x.clamp(-50.0, 50.0)).mul_add(FRAC_1_SQRT_2, -t) + x.clamp(-50.0, 50.0) * 4.833646656726457e-17;
    libm::erfc(t) / 2.0 - lost * (-t * t).exp() / PI.sqrt()
}

/// All pairs of the edges, and then numbers of every size, most of them moderate.
fn arguments() -> Vec<(f64, f64)> {
    let edges = [0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f64::NAN, 5e-324, 1e-45, f64::MAX, f32::MAX.into()];
    let edges = edges.into_iter().flat_map(|edge| [edge, -edge]);
    let mut pairs: Vec<_> = edges.clone().flat_map(|x| edges.clone().map(move |y| (x, y))).collect();
    // The last is the double that is nearest to a multiple of a quarter turn.
    let hard =
        [88.7, 89.4, 709.7, 710.4, -103.9, -745.1, 171.6, FRAC_PI_2, PI, 1e22, 6381956970095103.0 * 2f64.powi(797)];
    pairs.extend(hard.map(|x| (x, 1.0)));
    let mut random = fastrand::Rng::with_seed(18);
    let mut number = || match random.u8(0..8) {
        0 => f64::from_bits(random.u64(..)),
        1 => f32::from_bits(random.u32(..)).into(),
        2 => 1.0 + (random.f64() - 0.5) * 2f64.powi(-random.i32(0..30)),
        3 => random.i32(-30..30).into(),
        _ => (random.f64() * 2.0 - 1.0) * 2f64.powi(random.i32(-2..11)),
    };
    let samples = std::env::var("SAMPLES").map_or(500, |count| count.parse().unwrap());
    let total = (pairs.len() + samples).next_multiple_of(64);
    pairs.resize_with(total, || (number(), number()));
    pairs
}

fn error_in_ulps(case: &Case, is_float: bool, result: f64, expected: f64) -> f64 {
    let rounded = if is_float { f64::from(expected as f32) } else { expected };
    if result.to_bits() == rounded.to_bits() || (result.is_nan() && rounded.is_nan()) {
        return 0.0;
    }
    if !(result - rounded).is_finite() || (result == 0.0 && expected == 0.0) {
        return f64::INFINITY;
    }
    // Near its zeros, only the absolute error of lgamma is small.
    let size = if case.name == "lgamma" { expected.abs().max(1.0) } else { expected };
    let (digits, least) = if is_float { (23, -126) } else { (52, -1022) };
    libm::ldexp((result - expected).abs(), digits - libm::ilogb(size).max(least))
}

/// `kernel` makes a kernel from its name and the call that gives a result.
fn check(file: &str, ty: &str, cases: &[&[Case]], kernel: impl Fn(&str, &str) -> String) {
    let is_float = ty == "float";
    let cases: Vec<&Case> = cases.iter().copied().flatten().collect();
    let call = |case: &Case| {
        let second =
            if BINARY.iter().any(|binary| binary.name == case.name) { format!(", ({ty})y[i]") } else { String::new() };
        kernel(&format!("k_{}", case.name), &format!("{}(({ty})x[i]{second})", case.name))
    };
    let module = compiled(file, &cases.iter().map(|case| call(case)).collect::<String>(), "");
    // Converting a NaN need not keep its sign.
    let narrowed = |x: f64| {
        if x.is_nan() {
            f64::NAN
        } else if is_float {
            f64::from(x as f32)
        } else {
            x
        }
    };
    let (xs, ys): (Vec<f64>, Vec<f64>) = arguments().into_iter().map(|(x, y)| (narrowed(x), narrowed(y))).unzip();
    let mut faults = Vec::new();
    for case in cases {
        let args = [&xs, &ys].map(|numbers| longs(numbers.iter().map(|number| number.to_bits()))).into();
        let outcome = launch(&module, &format!("k_{}", case.name), xs.len() as u32 / 64, 64, args);
        let results = longs_of(&outcome, 0).into_iter().map(f64::from_bits);
        let errors = results.zip(xs.iter().zip(&ys)).map(|(result, (&x, &y))| {
            let expected = (case.reference)(x, y);
            (error_in_ulps(case, is_float, result, expected), x, y, result, expected)
        });
        let (error, x, y, result, expected) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let line = format!("{ty} {}: {error:.2} ulp at {x:e}, {y:e}: {result:e} for {expected:e}", case.name);
        println!("{line}");
        if error > case.most_error {
            faults.push(line);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn check_hip(ty: &str) {
    check("k.hip", ty, &[UNARY, BINARY, ONLY_IN_HIP], |name, call| {
        format!(
            "extern \"C\" __global__ void {name}(double* x, double* y) {{ int i = blockIdx.x * 64 + threadIdx.x; x[i] = {call}; }}\n"
        )
    });
}

#[test]
#[ignore = "needs clang"]
fn hip_float() {
    check_hip("float");
}

#[test]
#[ignore = "needs clang"]
fn hip_double() {
    check_hip("double");
}

/// OpenCL's own division and root of a float are not exact, which the functions that use them inherit.
#[test]
#[ignore = "needs clang"]
fn opencl() {
    for ty in ["float", "double"] {
        check("k.cl", ty, &[UNARY, BINARY], |name, call| {
            format!(
                "kernel void {name}(global double* x, global double* y) {{ int i = get_global_id(0); x[i] = {call}; }}\n"
            )
        });
    }
}
