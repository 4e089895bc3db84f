//! The arithmetic `llvm.amdgcn.*` intrinsics against Rust, on edge values that are divergent and uniform.

use half::f16;
use regatta::Options;
use regatta::sim::Launch;
use regatta::target::Op;

use crate::support::{assembly, buffer, gpu, simulate, value, words};

const INTEGERS: [u32; 8] = [0, 1, 7, 0x0102_0c80, 0x00ff_fffe, 0x7fff_ffff, 0x8000_0000, u32::MAX];
const FLOATS: [f32; 8] = [0.0, -0.0, 0.25, -1.0, 4.0, 16.0, f32::MAX, f32::NEG_INFINITY];

/// A name, the types of the result and the operands (`i`nteger, `f`loat, two `h`alves, two `s`horts, or a `b`oolean,
/// which as an operand is false), and the meaning, which is `None` where it is approximate or unspecified.
type Case = (&'static str, &'static str, fn(u32, u32, u32) -> Option<u32>);

fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

/// The fields of a word, lowest first.
fn fields(word: u32, width: u32, signed: bool) -> impl Iterator<Item = i64> {
    let top = move |index| word << (32 - width * (index + 1));
    (0..32 / width)
        .map(move |index| if signed { i64::from(top(index) as i32) } else { top(index).into() } >> (32 - width))
}

fn over_fields(a: u32, b: u32, sum: u32, width: u32, signed: bool, each: fn(i64, i64) -> i64) -> Option<u32> {
    Some(
        (fields(a, width, signed).zip(fields(b, width, signed)).map(|(a, b)| each(a, b)).sum::<i64>() as u32)
            .wrapping_add(sum),
    )
}

fn product24(a: u32, b: u32, signed: bool) -> Option<i64> {
    Some(fields(a, 24, signed).next()? * fields(b, 24, signed).next()?)
}

/// For functions that the hardware approximates: only results that are powers of two are certain.
fn exact(result: f32) -> Option<u32> {
    Some(result.to_bits()).filter(|bits| bits << 9 == 0 && result.is_normal())
}

fn pack(low: i64, high: i64) -> Option<u32> {
    Some(low as u32 & 0xffff | (high as u32) << 16)
}

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("ubfe.i32", "iiii", |a, b, c| Some(a >> (b & 31) & ((1 << (c & 31)) - 1))),
    ("sbfe.i32", "iiii", |a, b, c| Some(fields((a as i32 >> (b & 31)) as u32, Some(c & 31).filter(|&width| width > 0)?, true).next()? as u32)),
    ("sffbh.i32", "ii", |a, _, _| Some(match a.leading_zeros().max(a.leading_ones()) { 32 => u32::MAX, count => count })),
    ("alignbyte", "iiii", |a, b, c| Some(((u64::from(a) << 32 | u64::from(b)) >> (8 * (c & 3))) as u32)),
    ("perm", "iiii", |a, b, c| (c < 8).then(|| u32::from((u64::from(a) << 32 | u64::from(b)).to_le_bytes()[c as usize]) + (b & 255) * 0x0101_0100)),
    ("lerp", "iiii", |a, b, c| Some((0..4).map(|at| 8 * at).map(|at| ((a >> at & 255) + (b >> at & 255) + (c >> at & 1)) >> 1 << at).sum())),
    ("sad.u8", "iiii", |a, b, c| over_fields(a, b, c, 8, false, |a, b| (a - b).abs())),
    ("sad.hi.u8", "iiii", |a, b, c| over_fields(a, b, c, 8, false, |a, b| (a - b).abs() << 16)),
    ("sad.u16", "iiii", |a, b, c| over_fields(a, b, c, 16, false, |a, b| (a - b).abs())),
    ("msad.u8", "iiii", |a, b, c| over_fields(a, b, c, 8, false, |a, b| if b == 0 { 0 } else { (a - b).abs() })),
    ("mul.u24.i32", "iii", |a, b, _| Some(product24(a, b, false)? as u32)),
    ("mul.i24.i32", "iii", |a, b, _| Some(product24(a, b, true)? as u32)),
    ("mulhi.u24", "iii", |a, b, _| Some((product24(a, b, false)? >> 32) as u32)),
    ("mulhi.i24", "iii", |a, b, _| Some((product24(a, b, true)? >> 32) as u32)),
    ("sdot2", "issib", |a, b, c| over_fields(a, b, c, 16, true, |a, b| a * b)),
    ("udot2", "issib", |a, b, c| over_fields(a, b, c, 16, false, |a, b| a * b)),
    ("sdot4", "iiiib", |a, b, c| over_fields(a, b, c, 8, true, |a, b| a * b)),
    ("udot4", "iiiib", |a, b, c| over_fields(a, b, c, 8, false, |a, b| a * b)),
    ("sdot8", "iiiib", |a, b, c| over_fields(a, b, c, 4, true, |a, b| a * b)),
    ("udot8", "iiiib", |a, b, c| over_fields(a, b, c, 4, false, |a, b| a * b)),
    ("cvt.pk.u16", "sii", |a, b, _| pack(a.min(0xffff).into(), b.min(0xffff).into())),
    ("cvt.pk.i16", "sii", |a, b, _| pack((a as i32).clamp(-0x8000, 0x7fff).into(), (b as i32).clamp(-0x8000, 0x7fff).into())),
    ("cvt.pkrtz", "hff", |a, b, _| {
        let [low, high] = [a, b].map(|x| if float(x) == f32::MAX { f16::MAX } else { f16::from_f32(float(x)) }.to_bits().into());
        pack(low, high)
    }),
    ("cvt.pknorm.u16", "sff", |a, b, _| {
        let [low, high] = [a, b].map(|x| (float(x).clamp(0.0, 1.0) * 65535.0).round() as i64);
        pack(low, high)
    }),
    ("cvt.off.f32.i4", "fi", |a, _, _| Some((fields(a, 4, true).next()? as f32 / 16.0).to_bits())),
    ("rsq.f32", "ff", |a, _, _| exact(float(a).sqrt().recip()).filter(|_| float(a) < 99.0)),
    ("rsq.clamp.f32", "ff", |a, _, _| (float(a) == 0.0).then(|| f32::MAX.copysign(float(a)).to_bits())),
    ("sqrt.f32", "ff", |a, _, _| exact(float(a).sqrt()).filter(|_| float(a) < 99.0)),
    ("exp2.f32", "ff", |a, _, _| exact(float(a).exp2())),
    ("log.f32", "ff", |a, _, _| exact(float(a).log2()).filter(|_| float(a) < 99.0)),
    ("sin.f32", "ff", |a, _, _| (float(a) == 0.25).then(|| 1f32.to_bits())),
    ("cos.f32", "ff", |a, _, _| (float(a) == 0.0).then(|| 1f32.to_bits())),
    ("fract.f32", "ff", |a, _, _| (float(a).is_finite() && float(a) != 0.0).then(|| (float(a) - float(a).floor()).to_bits())),
    ("fmul.legacy", "fff", |a, b, _| Some(if float(a) == 0.0 || float(b) == 0.0 { 0 } else { (float(a) * float(b)).to_bits() })),
    ("fmed3.f32", "ffff", |a, b, c| {
        let mut sorted = [a, b, c].map(float);
        sorted.sort_by(f32::total_cmp);
        (sorted[1] != 0.0).then(|| sorted[1].to_bits())
    }),
    // Bits 1 to 8 of the mask: quiet NaN, then from negative infinity to positive normal numbers.
    ("class.f32", "bfi", |a, b, _| [(2, f32::NEG_INFINITY), (5, -0.0), (6, 0.0), (8, 4.0)].iter().find(|class| class.1.to_bits() == a).map(|class| b >> class.0 & 1)),
];

fn spell(letter: char) -> &'static str {
    match letter {
        'f' => "float",
        'h' => "<2 x half>",
        's' => "<2 x i16>",
        'b' => "i1",
        _ => "i32",
    }
}

/// Stores the intrinsic of each lane's three words of `%in`, and after those, that of the three arguments.
fn kernel(name: &str, signature: &str) -> String {
    let (result, operands) = (spell(signature.chars().next().unwrap()), &signature[1..]);
    let types: Vec<_> = operands.chars().map(spell).collect();
    let mut text = format!(
        "declare {result} @llvm.amdgcn.{name}({})\ndeclare i32 @llvm.amdgcn.workitem.id.x()
        define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %u0, i32 %u1, i32 %u2) {{
        %id = call i32 @llvm.amdgcn.workitem.id.x()\n%v.to = getelementptr i32, ptr addrspace(1) %out, i32 %id
        %u.to = getelementptr i32, ptr addrspace(1) %out, i32 512\n",
        types.join(", ")
    );
    for index in 0..3 {
        text += &format!("%p{index} = getelementptr [3 x i32], ptr addrspace(1) %in, i32 %id, i32 {index}\n");
        text += &format!("%v{index} = load i32, ptr addrspace(1) %p{index}\n");
    }
    for kind in ["v", "u"] {
        let mut args = Vec::new();
        for (index, &ty) in types.iter().enumerate() {
            if ty != "i1" {
                text += &format!("%{kind}{index}.as = bitcast i32 %{kind}{index} to {ty}\n");
            }
            args.push(if ty == "i1" { "i1 false".into() } else { format!("{ty} %{kind}{index}.as") });
        }
        let cast = if result == "i1" { "zext" } else { "bitcast" };
        text += &format!(
            "%{kind} = call {result} @llvm.amdgcn.{name}({})\n%{kind}.bits = {cast} {result} %{kind} to i32\n",
            args.join(", ")
        );
        text += &format!("store i32 %{kind}.bits, ptr addrspace(1) %{kind}.to\n");
    }
    text + "ret void\n}"
}

#[test]
fn arithmetic_intrinsics_agree_with_rust() {
    let has_it = |case: &&Case| !case.0.ends_with("dot2") || gpu().has(Op::v_dot2_i32_i16);
    for &(name, signature, meaning) in CASES.iter().filter(has_it) {
        let edge = |index: usize, which: usize| match signature.as_bytes().get(index + 1) {
            Some(b'f') => FLOATS[which % 8].to_bits(),
            _ => INTEGERS[which % 8],
        };
        let inputs: Vec<_> = (0..512).map(|lane| [edge(0, lane), edge(1, lane / 8), edge(2, lane / 64)]).collect();
        let defined: Vec<_> = (0..512)
            .filter_map(|lane| Some((lane, meaning(inputs[lane][0], inputs[lane][1], inputs[lane][2])?)))
            .collect();
        let (uniform, uniform_result) = defined[defined.len() / 3];
        let mut args = vec![buffer([0; 513]), buffer(inputs.concat())];
        args.extend(inputs[uniform].map(value));
        let code = assembly(&kernel(name, signature), &Options::default());
        let results = words(&simulate(&code, &Launch::new("k", 1, 512, args)), 0);
        for (lane, expected) in defined {
            assert_eq!(results[lane], expected, "{name} of {:x?}", inputs[lane]);
        }
        assert_eq!(results[512], uniform_result, "{name} of the uniform {:x?}", inputs[uniform]);
    }
}
