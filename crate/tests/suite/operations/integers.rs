//! Integers of ordinary, odd and wide widths.

use std::cmp::Ordering;

use super::{Case, Mode, Ty, check, check_mode, rounds};

pub fn edges(ty: Ty) -> Vec<u128> {
    let (sign, width) = (1 << (ty.bits() - 1), u128::from(ty.bits()));
    let pattern = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let small = [0, 1, 2, 7, width - 1, width / 2 + 1, u32::MAX.into(), 1 << 32];
    let large = [sign - 1, sign, sign + 1, u128::MAX, u128::MAX - 9, pattern, (pattern & ty.mask()) >> (ty.bits() / 2)];
    let mut edges: Vec<_> = small.into_iter().chain(large).map(|bits| bits & ty.mask()).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

fn call(name: &str, operands: &str) -> String {
    format!("%r = call $R @llvm.{name}({operands})")
}

pub fn divisions(ty: Ty) -> Vec<Case> {
    let signed = move |a, b, divide: fn(i128, i128) -> Option<i128>| {
        let overflows = a == 1 << (ty.bits() - 1) && b == ty.mask();
        divide(ty.signed(a), ty.signed(b)).filter(|_| !overflows).map(|result| result as u128)
    };
    vec![
        Case::new("%r = udiv $T %a, %b", ty, |a, b, _| a.checked_div(b)),
        Case::new("%r = urem $T %a, %b", ty, |a, b, _| a.checked_rem(b)),
        Case::new("%r = sdiv $T %a, %b", ty, move |a, b, _| signed(a, b, i128::checked_div)),
        Case::new("%r = srem $T %a, %b", ty, move |a, b, _| signed(a, b, i128::checked_rem)),
    ]
}

/// The operations that instructions spell, with the promises that they can carry.
pub fn instructions(ty: Ty) -> Vec<Case> {
    let (width, mask) = (ty.bits(), ty.mask());
    let amount = move |b: u128| (b < u128::from(width)).then_some(b as u32);
    let mut cases = vec![
        Case::new("%r = and $T %a, %b", ty, |a, b, _| Some(a & b)),
        Case::new("%r = or $T %a, %b", ty, |a, b, _| Some(a | b)),
        Case::new("%r = or disjoint $T %a, %b", ty, |a, b, _| (a & b == 0).then_some(a | b)),
        Case::new("%r = xor $T %a, %b", ty, |a, b, _| Some(a ^ b)),
        Case::new("%r = shl $T %a, %b", ty, move |a, b, _| Some(a << amount(b)?)),
        Case::new("%r = lshr $T %a, %b", ty, move |a, b, _| Some(a >> amount(b)?)),
        Case::new("%r = ashr $T %a, %b", ty, move |a, b, _| Some((ty.signed(a) >> amount(b)?) as u128)),
    ];
    for (name, wrapping, overflows) in arithmetic() {
        cases.push(Case::new(&format!("%r = {name} $T %a, %b"), ty, move |a, b, _| Some(wrapping(a, b) & mask)));
        for (promise, is_signed) in [("nuw", false), ("nsw", true)] {
            let oracle = move |a, b, _| (!overflows(ty, a, b, is_signed)).then(|| wrapping(a, b));
            cases.push(Case::new(&format!("%r = {name} {promise} $T %a, %b"), ty, oracle));
        }
    }
    let tests = [
        ("lt", Ordering::is_lt as fn(_) -> _),
        ("le", Ordering::is_le),
        ("gt", Ordering::is_gt),
        ("ge", Ordering::is_ge),
    ];
    let mut compare = |name: String, holds: Box<dyn Fn(u128, u128) -> bool>| {
        let code = format!("%r.c = icmp {name} $T %a, %b\n%r = select $B %r.c, $T %c, $T %a");
        cases.push(Case::new(&code, ty, move |a, b, c| Some(if holds(a, b) { c } else { a })));
    };
    compare("eq".into(), Box::new(|a, b| a == b));
    compare("ne".into(), Box::new(|a, b| a != b));
    for (name, holds) in tests {
        compare(format!("u{name}"), Box::new(move |a, b| holds(a.cmp(&b))));
        compare(format!("s{name}"), Box::new(move |a, b| holds(ty.signed(a).cmp(&ty.signed(b)))));
    }
    cases
}

type Arithmetic = (&'static str, fn(u128, u128) -> u128, fn(Ty, u128, u128, bool) -> bool);

fn arithmetic() -> [Arithmetic; 3] {
    macro_rules! row {
        ($name:literal, $wrapping:ident, $checked:ident) => {
            ($name, u128::$wrapping, |ty: Ty, a: u128, b: u128, is_signed: bool| match is_signed {
                true => ty.signed(a).$checked(ty.signed(b)).is_none_or(|exact| ty.signed(exact as u128) != exact),
                false => a.$checked(b).is_none_or(|exact| exact > ty.mask()),
            })
        };
    }
    [
        row!("add", wrapping_add, checked_add),
        row!("sub", wrapping_sub, checked_sub),
        row!("mul", wrapping_mul, checked_mul),
    ]
}

pub fn intrinsics(ty: Ty) -> Vec<Case> {
    let (width, mask, unused) = (ty.bits(), ty.mask(), 128 - ty.bits());
    let (most, least) = ((mask >> 1) as i128, !(mask >> 1) as i128);
    let binary = |name| call(name, "$T %a, $T %b");
    let signed = move |name, op: fn(i128, i128) -> i128| {
        Case::new(&binary(name), ty, move |a, b, _| Some(op(ty.signed(a), ty.signed(b)).clamp(least, most) as u128))
    };
    let unsigned =
        |name, op: fn(u128, u128) -> u128| Case::new(&binary(name), ty, move |a, b, _| Some(op(a, b).min(mask)));
    let funnel = move |high: u128, low: u128, right: u32| high.unbounded_shl(width - right) | low.unbounded_shr(right);
    let modulo = move |amount: u128| (amount % u128::from(width)) as u32;
    let mut cases = vec![
        signed("smin", i128::min),
        signed("smax", i128::max),
        signed("sadd.sat", i128::saturating_add),
        signed("ssub.sat", i128::saturating_sub),
        unsigned("umin", u128::min),
        unsigned("umax", u128::max),
        unsigned("uadd.sat", u128::saturating_add),
        unsigned("usub.sat", u128::saturating_sub),
        Case::new(&binary("ushl.sat"), ty, move |a, b, _| {
            (b < u128::from(width)).then(|| a.saturating_mul(1 << b).min(mask))
        }),
        Case::new(&binary("sshl.sat"), ty, move |a, b, _| {
            (b < u128::from(width))
                .then(|| (0..b).fold(ty.signed(a), |a, _| a.saturating_mul(2)).clamp(least, most) as u128)
        }),
        Case::new(&binary("ucmp"), Ty::Int(8), |a, b, _| Some(a.cmp(&b) as u128)),
        Case::new(&binary("scmp"), Ty::Int(64), move |a, b, _| Some(ty.signed(a).cmp(&ty.signed(b)) as u128)),
        Case::new(&call("abs", "$T %a, i1 false"), ty, move |a, _, _| Some(ty.signed(a).unsigned_abs())),
        Case::new(&call("ctpop", "$T %a"), ty, |a, _, _| Some(a.count_ones().into())),
        Case::new(&call("ctlz", "$T %a, i1 false"), ty, move |a, _, _| Some((a.leading_zeros() - unused).into())),
        Case::new(&call("ctlz", "$T %b, i1 true"), ty, move |_, b, _| {
            (b != 0).then(|| (b.leading_zeros() - unused).into())
        }),
        Case::new(&call("cttz", "$T %a, i1 false"), ty, move |a, _, _| Some(a.trailing_zeros().min(width).into())),
        Case::new(&call("cttz", "$T %b, i1 true"), ty, |_, b, _| (b != 0).then(|| b.trailing_zeros().into())),
        Case::new(&call("bitreverse", "$T %a"), ty, move |a, _, _| Some(a.reverse_bits() >> unused)),
        Case::new(&call("fshl", "$T %a, $T %c, $T %b"), ty, move |a, b, c| Some(funnel(a, c, width - modulo(b)))),
        Case::new(&call("fshr", "$T %a, $T %c, $T %b"), ty, move |a, b, c| Some(funnel(a, c, modulo(b)))),
    ];
    if width % 16 == 0 {
        cases.push(Case::new(&call("bswap", "$T %a"), ty, move |a, _, _| Some(a.swap_bytes() >> unused)));
    }
    for (name, wrapping, overflows) in arithmetic() {
        for (sign, is_signed) in [('u', false), ('s', true)] {
            let code = format!(
                "%r.p = call {{$T, $B}} @llvm.{sign}{name}.with.overflow($T %a, $T %b)\n%r.v = extractvalue {{$T, $B}} %r.p, 0\n\
                 %r.o = extractvalue {{$T, $B}} %r.p, 1\n%r.f = xor $T %r.v, %c\n%r = select $B %r.o, $T %r.f, $T %r.v"
            );
            let oracle = move |a, b, c| Some(wrapping(a, b) ^ if overflows(ty, a, b, is_signed) { c } else { 0 });
            cases.push(Case::new(&code, ty, oracle));
        }
    }
    cases
}

pub fn resizes(ty: Ty, widths: &[u32]) -> Vec<Case> {
    let resize = |to: Ty| match to.bits().cmp(&ty.bits()) {
        Ordering::Less => vec![Case::new("%r = trunc $T %a to $R", to, |a, _, _| Some(a))],
        Ordering::Equal => Vec::new(),
        Ordering::Greater => vec![
            Case::new("%r = zext $T %a to $R", to, |a, _, _| Some(a)),
            Case::new("%r = sext $T %a to $R", to, move |a, _, _| Some(ty.signed(a) as u128)),
        ],
    };
    widths.iter().flat_map(|&width| resize(Ty::Int(width))).collect()
}

fn check_widths(widths: &[u32]) {
    for ty in widths.iter().map(|&width| Ty::Int(width)) {
        let cases = [instructions(ty), divisions(ty), intrinsics(ty), resizes(ty, &[1, 8, 20, 32, 40, 64, 100, 128])];
        check(ty, &cases.into_iter().flatten().collect::<Vec<_>>(), &edges(ty));
    }
}

#[test]
fn ordinary_widths() {
    check_widths(&[1, 8, 16, 32, 64]);
}

#[test]
fn odd_widths() {
    check_widths(&[7, 24, 33]);
}

#[test]
fn wide_widths() {
    check_widths(&[96, 128]);
}

#[test]
fn division_by_constants() {
    let (mut random, mut faults) = (fastrand::Rng::with_seed(1), Vec::new());
    for ty in [Ty::Int(16), Ty::Int(32), Ty::Int(64)] {
        let mut any = || (random.u128(..) & ty.mask()) >> random.u32(..ty.bits());
        let divisors: Vec<_> =
            (0..4 * rounds()).map(|_| any()).chain([3, 7, 14, 641, ty.mask() - 6, ty.mask() / 2]).collect();
        for divisor in divisors.into_iter().filter(|&divisor| divisor != 0) {
            let multiples = [ty.mask(), ty.mask() / 2, any()].map(|limit| limit / divisor * divisor);
            let near = multiples
                .into_iter()
                .flat_map(|near| [near, near.wrapping_sub(1), near.wrapping_neg(), 1u128.wrapping_sub(near)]);
            let rows: Vec<_> = near.chain(edges(ty)).map(|dividend| [dividend & ty.mask(), divisor, 0]).collect();
            check_mode(ty, &divisions(ty), &rows, Mode::Constant(1), &mut faults);
        }
        let rows: Vec<_> = (0..512).map(|_| [any(), any(), 0]).collect();
        check_mode(ty, &divisions(ty), &rows, Mode::Divergent, &mut faults);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
