//! Floating-point operations, and conversions.

use half::{bf16, f16};

use super::{Case, Ty, check, integers};

const FLOATS: [Ty; 4] = [Ty::Half, Ty::BFloat, Ty::Float, Ty::Double];

pub fn number(ty: Ty, bits: u128) -> f64 {
    match ty {
        Ty::Half => f16::from_bits(bits as u16).to_f64(),
        Ty::BFloat => bf16::from_bits(bits as u16).to_f64(),
        Ty::Float => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    }
}

fn fraction_bits(ty: Ty) -> u32 {
    [10, 7, 23, 52][FLOATS.iter().position(|&float| float == ty).expect("a float type")]
}

fn infinity(ty: Ty) -> u128 {
    ty.mask() >> 1 >> fraction_bits(ty) << fraction_bits(ty)
}

/// The nearest number of a type, by bisection for those that Rust does not have.
pub fn rounded(ty: Ty, exact: f64) -> u128 {
    match ty {
        Ty::Double => return exact.to_bits().into(),
        Ty::Float => return (exact as f32).to_bits().into(),
        _ if exact.is_nan() => return 0x7fff,
        _ => {}
    }
    let below = (0..15).rev().fold(0, |bits, place| {
        let tried = bits | 1 << place;
        if tried < infinity(ty) && number(ty, tried) <= exact.abs() { tried } else { bits }
    });
    let step = if below + 1 == infinity(ty) {
        number(ty, below) - number(ty, below - 1)
    } else {
        number(ty, below + 1) - number(ty, below)
    };
    let middle = number(ty, below) + step / 2.0;
    (below + u128::from(exact.abs() > middle || (exact.abs() == middle && below % 2 == 1)))
        | u128::from(exact.is_sign_negative()) << 15
}

fn edges(ty: Ty) -> Vec<u128> {
    let (sign, normal) = (1 << (ty.bits() - 1), 1 << fraction_bits(ty));
    let special = [
        0,
        sign,
        1,
        sign | (normal - 1),
        normal,
        infinity(ty) - 1,
        infinity(ty),
        sign | infinity(ty),
        infinity(ty) | normal >> 1,
    ];
    // The last is just above a tie between two halves, by less than a float can tell.
    let ordinary =
        [1.0, -1.0, 0.5f64.next_down(), 2.5, -3.5, 0.1, -127.9, 60000.7, 3e9, -9.1e18, 1.7e38, 1.00048828125 + 1e-12];
    special.into_iter().chain(ordinary.map(|value| rounded(ty, value))).collect()
}

fn call(name: &str, arity: usize) -> String {
    format!("%r = call $R @llvm.{name}({})", ["$T %a", "$T %b", "$T %c"][..arity].join(", "))
}

fn exact(ty: Ty) -> Vec<Case> {
    let unary =
        |name, op: fn(f64) -> f64| Case::new(&call(name, 1), ty, move |a, _, _| Some(rounded(ty, op(number(ty, a)))));
    let binary = |code: &str, op: fn(f64, f64) -> f64| {
        Case::new(code, ty, move |a, b, _| Some(rounded(ty, op(number(ty, a), number(ty, b)))))
    };
    let fused = move |a, b, c| match ty {
        Ty::Float => {
            Some(rounded(ty, (number(ty, a) as f32).mul_add(number(ty, b) as f32, number(ty, c) as f32).into()))
        }
        _ => Some(rounded(ty, number(ty, a).mul_add(number(ty, b), number(ty, c)))),
    };
    let least = |a: f64, b: f64| if a == b { std::cmp::min_by(a, b, f64::total_cmp) } else { a.min(b) };
    let extreme = |name, sign: f64, nan_wins: bool| {
        Case::new(&call(name, 2), ty, move |a, b, _| {
            let (a, b) = (number(ty, a), number(ty, b));
            Some(rounded(
                ty,
                if nan_wins && (a.is_nan() || b.is_nan()) { f64::NAN } else { sign * least(sign * a, sign * b) },
            ))
        })
    };
    let pair = |name: &str, second: &str, field: usize| {
        format!("%r.p = call {{$T, {second}}} @llvm.{name}($T %a)\n%r = extractvalue {{$T, {second}}} %r.p, {field}")
    };
    let mut cases = vec![
        binary("%r = fadd $T %a, %b", |a, b| a + b),
        binary("%r = fsub $T %a, %b", |a, b| a - b),
        binary("%r = fmul $T %a, %b", |a, b| a * b),
        binary("%r = fdiv $T %a, %b", |a, b| a / b),
        binary("%r = fneg $T %a", |a, _| -a),
        binary(&call("copysign", 2), f64::copysign),
        Case::new(&call("fma", 3), ty, fused),
        Case::new(&call("fmuladd", 3), ty, fused),
        unary("fabs", f64::abs),
        unary("sqrt", f64::sqrt),
        unary("floor", f64::floor),
        unary("ceil", f64::ceil),
        unary("trunc", f64::trunc),
        unary("round", f64::round),
        unary("rint", f64::round_ties_even),
        unary("nearbyint", f64::round_ties_even),
        unary("roundeven", f64::round_ties_even),
        unary("canonicalize", |a| a),
        extreme("minnum", 1.0, false),
        extreme("maxnum", -1.0, false),
        extreme("minimumnum", 1.0, false),
        extreme("maximumnum", -1.0, false),
        extreme("minimum", 1.0, true),
        extreme("maximum", -1.0, true),
        binary(&pair("frexp", "$W", 0), |a, _| libm::frexp(a).0),
        binary(&pair("modf", "$T", 0), |a, _| libm::modf(a).0),
        binary(&pair("modf", "$T", 1), |a, _| libm::modf(a).1),
        Case::new(&pair("frexp", "$W", 1), Ty::Int(32), move |a, _, _| {
            number(ty, a).is_finite().then(|| libm::frexp(number(ty, a)).1 as u128)
        }),
        binary("%r.n = call $W @llvm.fptosi.sat($T %b)\n%r = call $T @llvm.ldexp($T %a, $W %r.n)", |a, b| {
            libm::ldexp(a, b as i32)
        }),
    ];
    let names = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une",
        "true",
    ];
    for (outcomes, name) in names.into_iter().enumerate() {
        cases.push(Case::new(&format!("%r = fcmp {name} $T %a, %b"), Ty::Int(1), move |a, b, _| {
            let outcome =
                number(ty, a).partial_cmp(&number(ty, b)).map_or(3, |order| [2, 0, 1][(order as isize + 1) as usize]);
            Some(outcomes as u128 >> outcome & 1)
        }));
    }
    for mask in [0x003, 0x204, 0x090, 0x060, 0x1e0, 0x03c] {
        cases.push(Case::new(
            &format!("%r = call $R @llvm.is.fpclass($T %a, i32 {mask})"),
            Ty::Int(1),
            move |a, _, _| {
                let magnitude = a & ty.mask() >> 1;
                let size =
                    [1, 1 << fraction_bits(ty), infinity(ty)].iter().filter(|&&start| magnitude >= start).count();
                Some(
                    mask >> if magnitude > infinity(ty) {
                        1
                    } else if magnitude == a {
                        6 + size
                    } else {
                        5 - size
                    } & 1,
                )
            },
        ));
    }
    cases
}

/// The hardware's own functions are within a few units of the last place, for moderate arguments.
fn approximate(ty: Ty) -> Vec<Case> {
    let near = |code: String, op: fn(f64, f64) -> f64, limit: f64| {
        let is_moderate = move |value: f64| {
            value.abs() <= limit && (value.abs() >= 1.0 / limit || value == 0.0) || !value.is_finite()
        };
        let oracle = move |a, b, _| {
            (is_moderate(number(ty, a)) && is_moderate(number(ty, b)))
                .then(|| rounded(ty, op(number(ty, a), number(ty, b))))
        };
        Case { tolerance: 8, ..Case::new(&code, ty, oracle) }
    };
    let mut cases = vec![
        near("%r = call $T @llvm.powi($T %a, i32 -3)".into(), |a, _| a.powi(-3), 1e3),
        near("%r = fdiv afn $T %a, %b".into(), |a, b| a / b, 1e3),
    ];
    if ty == Ty::Double {
        // Without the final correction, the quotient of an infinity or by zero is not defined.
        cases.pop();
        return cases;
    }
    cases.extend([
        near(call("exp", 1), |a, _| a.exp(), f64::MAX),
        near(call("exp2", 1), |a, _| a.exp2(), f64::MAX),
        near(call("exp10", 1), |a, _| libm::exp10(a), f64::MAX),
        near(call("log", 1), |a, _| a.ln(), f64::MAX),
        near(call("log2", 1), |a, _| a.log2(), f64::MAX),
        near(call("log10", 1), |a, _| a.log10(), f64::MAX),
        near(call("sin", 1), |a, _| a.sin(), 2.0),
        near(call("cos", 1), |a, _| a.cos(), 1.0),
        near(call("pow", 2), f64::powf, 4.0),
    ]);
    cases
}

fn conversions(ty: Ty) -> Vec<Case> {
    let mut cases = Vec::new();
    for to in FLOATS.into_iter().filter(|to| to.bits() != ty.bits()) {
        let name = if to.bits() < ty.bits() { "fptrunc" } else { "fpext" };
        cases.push(Case::new(&format!("%r = {name} $T %a to $R"), to, move |a, _, _| Some(rounded(to, number(ty, a)))));
    }
    for to in [1, 8, 24, 32, 40, 64, 128].map(Ty::Int) {
        let (most, range) = ((to.mask() >> 1) as i128, 2f64.powi(to.bits() as i32));
        let signed = move |value: f64| (-range / 2.0..range / 2.0).contains(&value).then_some(value as i128 as u128);
        cases.extend([
            Case::new("%r = fptosi $T %a to $R", to, move |a, _, _| signed(number(ty, a).trunc())),
            Case::new("%r = fptoui $T %a to $R", to, move |a, _, _| {
                (0.0..range).contains(&number(ty, a).trunc()).then(|| number(ty, a) as u128)
            }),
            Case::new(&call("fptosi.sat", 1), to, move |a, _, _| {
                Some((number(ty, a) as i128).clamp(!most, most) as u128)
            }),
            Case::new(&call("fptoui.sat", 1), to, move |a, _, _| Some((number(ty, a) as u128).min(to.mask()))),
        ]);
        if matches!(to.bits(), 32 | 64) {
            cases.push(Case::new(&call("lround", 1), to, move |a, _, _| signed(number(ty, a).round())));
            cases.push(Case::new(&call("lrint", 1), to, move |a, _, _| signed(number(ty, a).round_ties_even())));
        }
    }
    cases
}

#[test]
fn arithmetic() {
    FLOATS
        .into_iter()
        .for_each(|ty| check(ty, &[exact(ty), approximate(ty)].into_iter().flatten().collect::<Vec<_>>(), &edges(ty)));
}

#[test]
fn remainders() {
    for ty in FLOATS {
        let case =
            Case::new("%r = frem $T %a, %b", ty, move |a, b, _| Some(rounded(ty, number(ty, a) % number(ty, b))));
        check(ty, &[case], &edges(ty));
    }
}

#[test]
fn from_floats() {
    FLOATS.into_iter().for_each(|ty| check(ty, &conversions(ty), &edges(ty)));
}

#[test]
fn from_integers() {
    // Keeps the bits that decide the rounding to any narrower type, so that a double holds them exactly.
    let sticky = |magnitude: u128| {
        let lost = (128 - magnitude.leading_zeros()).saturating_sub(40);
        ((magnitude >> lost | u128::from(magnitude & ((1 << lost) - 1) != 0)) << lost) as f64
    };
    for ty in [1, 8, 16, 32, 40, 64, 100, 128].map(Ty::Int) {
        let convert = |to: Ty| {
            let magnitude = move |bits: u128| if to == Ty::Double { bits as f64 } else { sticky(bits) };
            [
                Case::new("%r = uitofp $T %a to $R", to, move |a, _, _| Some(rounded(to, magnitude(a)))),
                Case::new("%r = sitofp $T %a to $R", to, move |a, _, _| {
                    Some(rounded(to, magnitude(ty.signed(a).unsigned_abs()).copysign(ty.signed(a) as f64)))
                }),
            ]
        };
        let ties = [8, 24, 53].into_iter().filter(|&kept| kept + 2 < ty.bits()).flat_map(|kept| {
            let tie = (1 << (ty.bits() - 2)) + (1 << (ty.bits() - 2 - kept));
            [tie, tie + 1]
        });
        let edges: Vec<_> = integers::edges(ty).into_iter().chain(ties).collect();
        check(ty, &FLOATS.into_iter().flat_map(convert).collect::<Vec<_>>(), &edges);
    }
}
