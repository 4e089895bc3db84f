//! What matrix kernels do to whole tiles: offsets, masks, roundings and divisions, against Rust's own arithmetic.

use std::fmt::Write;

use fastrand::Rng;
use regatta::Options;
use regatta::sim::Launch;
use regatta::target::Features;

use super::{LANES, check_with, input, raw_buffer};
use crate::support::{assembly, buffer, gpu, run, value, words};

const BUFFERS: &str = "declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
    declare i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8), i32, i32, i32)";

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("REGATTA_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// The leaves of an offset: the lane, an argument, a uniform counter, and one that starts at the lane.
const LEAVES: [&str; 6] = ["%id", "%n", "%i", "%i.next", "%v", "%v.next"];

enum Offset {
    Leaf(usize),
    Constant(u32),
    Apply(&'static str, Box<Offset>, Box<Offset>),
}

impl Offset {
    fn random(rng: &mut Rng, depth: u32) -> Offset {
        let apply = |op, a, b| Offset::Apply(op, Box::new(a), Box::new(b));
        match rng.u32(..10) {
            0..=4 if depth > 0 => apply("add", Self::random(rng, depth - 1), Self::random(rng, depth - 1)),
            5 if depth > 0 => apply("shl", Self::random(rng, depth - 1), Offset::Constant(rng.u32(1..3))),
            6 if depth > 0 => {
                let factor = if rng.bool() { Offset::Constant(3) } else { Offset::Leaf(rng.usize(1..3)) };
                apply("mul", Self::random(rng, depth - 1), factor)
            }
            7 => Offset::Constant([1, 16, 700, 1030, -5i32 as u32, 1 << 30][rng.usize(..6)]),
            _ => Offset::Leaf(rng.usize(..LEAVES.len())),
        }
    }

    fn evaluate(&self, leaves: [u32; 6]) -> u32 {
        match self {
            Offset::Leaf(leaf) => leaves[*leaf],
            Offset::Constant(bits) => *bits,
            Offset::Apply("add", a, b) => a.evaluate(leaves).wrapping_add(b.evaluate(leaves)),
            Offset::Apply("mul", a, b) => a.evaluate(leaves).wrapping_mul(b.evaluate(leaves)),
            Offset::Apply(_, a, b) => a.evaluate(leaves) << b.evaluate(leaves),
        }
    }

    fn print(&self, text: &mut String) -> String {
        match self {
            Offset::Leaf(leaf) => LEAVES[*leaf].into(),
            Offset::Constant(bits) => (*bits as i32).to_string(),
            Offset::Apply(op, a, b) => {
                let (a, b) = (a.print(text), b.print(text));
                let name = format!("%t{}", text.len());
                writeln!(text, "{name} = {op} i32 {a}, {b}").unwrap();
                name
            }
        }
    }
}

/// Some loads are masked, some run past the end, and in some programs the lanes leave the loop one by one.
#[test]
fn random_buffer_offsets_read_what_rust_does() {
    const WORDS: u32 = 2048;
    for seed in seeds(40) {
        let mut rng = Rng::with_seed(seed);
        let (n, leaves_apart, steps_by_n) = ([2, 7, -3i32 as u32][rng.usize(..3)], rng.bool(), rng.bool());
        let masks = [None, Some(1 << 31), Some(8), Some(-4i32 as u32)];
        let loads: Vec<_> = (0..3).map(|_| (Offset::random(&mut rng, 4), masks[rng.usize(..4)])).collect();
        let mut body = String::new();
        for (index, (offset, masked)) in loads.iter().enumerate() {
            let (element, next) = (offset.print(&mut body), index + 1);
            writeln!(body, "%bytes{index} = shl i32 {element}, 2").unwrap();
            let (keeps, masked) = masked.map_or(("true", 0), |masked: u32| ("%is_even", masked as i32));
            writeln!(
                body,
                "%at{index} = select i1 {keeps}, i32 %bytes{index}, i32 {masked}
                %x{index} = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %b, i32 %at{index}, i32 0, i32 0)
                %times{index} = mul i32 %sum{index}, 31\n%sum{next} = add i32 %times{index}, %x{index}"
            )
            .unwrap();
        }
        let (step, last) = (if steps_by_n { "%n" } else { "5" }, if leaves_apart { "%few" } else { "2" });
        let source = format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {{
            start:
              %id = call i32 @llvm.amdgcn.workitem.id.x()\n%few = and i32 %id, 3\n%bit = and i32 %id, 4
              %is_even = icmp eq i32 %bit, 0\n%first = add i32 %id, 9
              %b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 {}, i32 {})
              br label %loop
            loop:
              %i = phi i32 [0, %start], [%i.next, %loop]\n%v = phi i32 [%first, %start], [%v.next, %loop]
              %sum0 = phi i32 [0, %start], [%sum3, %loop]
              %i.next = add i32 %i, 1\n%v.next = add i32 %v, {step}
              {body}
              %again = icmp ult i32 %i, {last}
              br i1 %again, label %loop, label %done
            done:
              %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
              store i32 %sum3, ptr addrspace(1) %to
              ret void
            }}
            declare i32 @llvm.amdgcn.workitem.id.x()\n{BUFFERS}",
            4 * WORDS,
            raw_buffer()
        );
        let expected = |id: u32| {
            let (mut sum, mut v) = (0u32, id + 9);
            for i in 0..=if leaves_apart { id & 3 } else { 2 } {
                let next = v.wrapping_add(if steps_by_n { n } else { 5 });
                for (offset, masked) in &loads {
                    let at = masked.filter(|_| id & 4 != 0).unwrap_or(offset.evaluate([id, n, i, i + 1, v, next]) << 2);
                    sum = sum.wrapping_mul(31).wrapping_add(if at / 4 < WORDS { input(at / 4) } else { 0 });
                }
                v = next;
            }
            sum
        };
        let args = vec![buffer((0..LANES).map(|_| 0)), buffer((0..WORDS).map(input)), value(n)];
        let outcome = run(&source, &Options::default(), &Launch::new("k", 1, LANES, args));
        assert_eq!(words(&outcome, 0), (0..LANES).map(expected).collect::<Vec<_>>(), "seed {seed}:\n{source}");
    }
}

#[test]
fn the_constant_of_a_masked_offset_goes_into_the_instruction() {
    let body = "%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 1024, i32 FLAGS)
        %c = icmp ult i32 %x, %n\n%column = add i32 %id, 24\n%row = and i32 %x, 64\n%index = add i32 %row, %column
        %bytes = shl i32 %index, 2\n%at = select i1 %c, i32 -2147483648, i32 %bytes
        %r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %b, i32 %at, i32 0, i32 0)";
    check_with(&body.replace("FLAGS", &raw_buffer().to_string()), BUFFERS, "offset:96", |id, x| {
        if x < super::N { 0 } else { input(id + 24 + (x & 64)) }
    });
}

/// Runs a body over pairs of words. It sees `%a` and `%b`, and defines `%r`.
#[track_caller]
fn on_pairs(body: &str, rest: &str, wanted: &str, pairs: &[[u32; 2]]) -> Vec<u32> {
    let source = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
        start:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %from = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %id\n%pair = load <2 x i32>, ptr addrspace(1) %from
          %a = extractelement <2 x i32> %pair, i32 0\n%b = extractelement <2 x i32> %pair, i32 1
          %fa = bitcast i32 %a to float\n%fb = bitcast i32 %b to float
          {body}
          %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %r, ptr addrspace(1) %to
          ret void
        }}
        declare i32 @llvm.amdgcn.workitem.id.x()\n{rest}"
    );
    let text = assembly(&source, &Options::default());
    // The words are for a GPU that divides in f64, and multiplies pairs of f32.
    for word in wanted.split_whitespace().filter(|_| gpu().supports(Features::FAST_F64 | Features::PACKED_F32)) {
        assert_eq!(text.contains(word.trim_start_matches('!')), !word.starts_with('!'), "{word} in\n{text}");
    }
    let launch = |pairs: &[[u32; 2]]| {
        let args = vec![buffer(pairs.iter().map(|_| 0)), buffer(pairs.as_flattened().iter().copied())];
        words(&crate::support::simulate(&text, &Launch::new("k", 1, pairs.len() as u32, args)), 0)
    };
    pairs.chunks(1024).flat_map(launch).collect()
}

fn all_pairs(words: &[u32]) -> Vec<[u32; 2]> {
    words.iter().flat_map(|&a| words.iter().map(move |&b| [a, b])).collect()
}

#[test]
fn a_row_of_a_mask_is_right_at_the_ends_of_the_range() {
    const COLUMNS: [u32; 8] = [0, 1, 2, 63, 64, 65, 66, 127];
    let edges = [0, 1, 2, 64, 65, 128, 129, 194, 0x7fff_ff80, 0x7fff_ffff, 1 << 31, 0x8000_0041, !127, !64, !0];
    let pairs = all_pairs(&edges);
    let less = |signed: bool, a: u32, b: u32| if signed { (a as i32) < b as i32 } else { a < b };
    for predicate in ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
        // The second test of each column is with the lane's own bound, on the other side.
        let mut body = "%base = and i32 %a, -256\n%odd = and i32 %id, 1\n%shift = shl i32 %odd, 7\nbr label %loop
            loop:\n%i = phi i32 [0, %start], [%next, %loop]\n%m0 = phi i32 [0, %start], [%r, %loop]
            %first = xor i32 %base, %i\n%is_odd = icmp ne i32 %odd, 0\n"
            .to_string();
        for (index, column) in COLUMNS.into_iter().enumerate() {
            let other = if index < 4 { format!("icmp sge i32 %a, %at{index}") } else { "or i1 %is_odd, false".into() };
            writeln!(
                body,
                "%column{index} = or disjoint i32 %shift, {column}\n%at{index} = or disjoint i32 %first, %column{index}
                %c{index} = icmp {predicate} i32 %at{index}, %b\n%d{index} = {other}\n%e{index} = and i1 %c{index}, %d{index}
                %twice{index} = shl i32 %m{index}, 1\n%z{index} = zext i1 %e{index} to i32
                %m{} = or i32 %twice{index}, %z{index}",
                index + 1
            )
            .unwrap();
        }
        body += "%r = add i32 %m8, 0\n%next = add i32 %i, 256\n%again = icmp ult i32 %next, 512
            br i1 %again, label %loop, label %done\ndone:";
        let expected = pairs.iter().zip(0..).map(|(&[a, b], id): (_, u32)| {
            let tests = [0, 256].into_iter().flat_map(|i| COLUMNS.into_iter().enumerate().map(move |test| (i, test)));
            tests.fold(0, |mask, (i, (index, column))| {
                let (at, signed) = ((a & !255 ^ i) | (id & 1) << 7 | column, predicate.starts_with('s'));
                let holds = match &predicate[1..] {
                    "lt" => less(signed, at, b),
                    "le" => !less(signed, b, at),
                    "gt" => less(signed, b, at),
                    _ => !less(signed, at, b),
                };
                mask << 1 | u32::from(holds && if index < 4 { !less(true, a, at) } else { id & 1 != 0 })
            })
        });
        let wanted = if predicate == "slt" { "clamp v_min_i32" } else { "clamp" };
        assert_eq!(on_pairs(&body, "", wanted, &pairs), expected.collect::<Vec<_>>(), "{predicate}");
    }
}

/// Zeros, denormals, the ends of the range, infinities, NaN, and numbers that halfway cases are made of.
fn awkward_floats() -> Vec<u32> {
    let numbers = [0.0, 1.0, 2.0, 3.0, 6.0, 49.0, 98.0, 0.1, 65504.0, 65520.0, 1.0004883, 3e-8, 1e-20, 1e30, f32::MAX];
    let bits = [1, 3, 9, 49, 147, 0x7f_ffff, 0x80_0000, 0x3f7f_ffff, 0x3fff_ffff, 0x7f80_0000, 0x7fc0_0000];
    numbers.map(f32::to_bits).into_iter().chain(bits).flat_map(|bits| [bits, bits | 1 << 31]).collect()
}

#[track_caller]
fn assert_same_floats(got: &[u32], pairs: &[[u32; 2]], expected: impl Fn(f32, f32) -> f32) {
    for (&got, &[a, b]) in got.iter().zip(pairs) {
        let expected = expected(f32::from_bits(a), f32::from_bits(b));
        let are_nan = expected.is_nan() && f32::from_bits(got).is_nan();
        assert!(got == expected.to_bits() || are_nan, "{a:#x}, {b:#x} give {got:#x}, not {:#x}", expected.to_bits());
    }
}

#[test]
fn divisions_by_one_denominator_are_correctly_rounded() {
    let (mut pairs, mut rng) = (all_pairs(&awkward_floats()), Rng::with_seed(1));
    for _ in seeds(1000) {
        // The second quotient lies halfway between two denormals.
        let (odd, half) = (rng.u32(..2048) | 1, rng.u32(1..2048));
        pairs.extend([[rng.u32(..), rng.u32(..)], [odd * half, ((2 * half) as f32).to_bits()]]);
    }
    let body = "%q = fdiv float %fa, %fb\n%other = fdiv float 3.0, %fb\n%never = icmp eq i32 %a, 77777
        %chosen = select i1 %never, float %other, float %q\n%r = bitcast float %chosen to i32";
    pairs.retain(|pair| pair[0] != 77777);
    assert_same_floats(&on_pairs(body, "", "v_rcp_f64 !v_div_scale", &pairs), &pairs, |a, b| a / b);
    pairs.truncate(3072);
    for constant in [6.0, -98.0, 0.375] {
        let body = format!("%q = fdiv float %fa, {constant:?}\n%r = bitcast float %q to i32");
        assert_same_floats(&on_pairs(&body, "", "!v_rcp", &pairs), &pairs, |a, _| a / constant);
    }
}

#[test]
fn powers_of_two_reach_the_smallest_denormal() {
    let exponents = (0..400).map(|step| -125.0 - step as f32 * 0.0677).chain([-126.0, -149.0, -150.0, 127.5, 128.0]);
    let pairs: Vec<_> = exponents.map(f32::to_bits).chain(awkward_floats()).map(|bits| [bits, 0]).collect();
    let body = "%p = call float @llvm.exp2.f32(float %fa)\n%r = bitcast float %p to i32";
    let powers = on_pairs(body, "declare float @llvm.exp2.f32(float)", "!v_ldexp", &pairs);
    for (got, [x, _]) in powers.into_iter().zip(pairs) {
        let exact = f64::from(f32::from_bits(x)).exp2() as f32;
        let is_close = if exact.is_nan() { f32::from_bits(got).is_nan() } else { got.abs_diff(exact.to_bits()) <= 1 };
        assert!(is_close, "2 to the {} is not {got:#x}", f32::from_bits(x));
    }
}

#[test]
fn two_expansions_are_packed_step_by_step() {
    let body = "%v = bitcast <2 x i32> %pair to <2 x float>\n%w = fmul <2 x float> %v, splat (float 3.0)
        %p = call <2 x float> @llvm.exp2.v2f32(<2 x float> %w)\n%low = extractelement <2 x float> %p, i32 0
        %high = extractelement <2 x float> %p, i32 1\n%d = fsub float %low, %high\n%r = bitcast float %d to i32";
    let pairs = all_pairs(&[-49.0, -43.0, -1.0, 0.0, 5.0].map(f32::to_bits));
    let got = on_pairs(body, "declare <2 x float> @llvm.exp2.v2f32(<2 x float>)", "v_pk_fma_f32 !v_fma_f32", &pairs);
    assert_same_floats(&got, &pairs, |a, b| (f64::from(3.0 * a).exp2() - f64::from(3.0 * b).exp2()) as f32);
}

#[test]
fn a_half_is_rounded_into_its_place() {
    let mut pairs = all_pairs(&awkward_floats());
    pairs.retain(|pair| !pair.iter().any(|&bits| f32::from_bits(bits).is_nan()));
    let body = "%v = bitcast <2 x i32> %pair to <2 x float>\n%h = fptrunc <2 x float> %v to <2 x half>
        %r = bitcast <2 x half> %h to i32";
    let half = |bits| u32::from(half::f16::from_f32(f32::from_bits(bits)).to_bits());
    let expected: Vec<_> = pairs.iter().map(|&[low, high]| half(low) | half(high) << 16).collect();
    assert_eq!(on_pairs(body, "", "v_fma_mixhi_f16 !v_perm", &pairs), expected);
}

#[test]
fn a_rounding_to_bfloat_leaves_its_shift_to_the_packing() {
    let body = "%v = bitcast <2 x i32> %pair to <2 x float>\n%nan = fcmp uno <2 x float> %v, zeroinitializer
        %top = lshr <2 x i32> %pair, splat (i32 16)\n%odd = and <2 x i32> %top, splat (i32 1)
        %up = add <2 x i32> %pair, splat (i32 32767)\n%sum = add <2 x i32> %up, %odd
        %high = lshr <2 x i32> %sum, splat (i32 16)\n%short = trunc <2 x i32> %high to <2 x i16>
        %h = select <2 x i1> %nan, <2 x i16> splat (i16 32767), <2 x i16> %short\n%r = bitcast <2 x i16> %h to i32";
    let short = |bits| match half::bf16::from_f32(f32::from_bits(bits)) {
        nan if nan.is_nan() => 0x7fff,
        number => u32::from(number.to_bits()),
    };
    let pairs = all_pairs(&awkward_floats());
    let expected: Vec<_> = pairs.iter().map(|&[low, high]| short(low) | short(high) << 16).collect();
    assert_eq!(on_pairs(body, "", "v_perm_b32 !v_lshrrev", &pairs), expected);
}

#[test]
fn the_rows_of_a_swizzled_tile_share_an_address() {
    let body = "%own = shl i32 %id, 2\n%p = getelementptr i8, ptr addrspace(3) @tile, i32 %own
        store i32 %x, ptr addrspace(3) %p\n%q = getelementptr i8, ptr addrspace(3) %p, i32 1024
        store i32 %id, ptr addrspace(3) %q
        %i = xor i32 %own, 16\n%j = xor i32 %own, 1040
        %pi = getelementptr i8, ptr addrspace(3) @tile, i32 %i\n%pj = getelementptr i8, ptr addrspace(3) @tile, i32 %j
        %a = load i32, ptr addrspace(3) %pi\n%b = load i32, ptr addrspace(3) %pj\n%r = sub i32 %a, %b";
    let source = super::kernel(body, "@tile = addrspace(3) global [512 x i32] poison")
        .replace("i32 %n) {", "i32 %n) \"amdgpu-flat-work-group-size\"=\"64,64\" {");
    super::check_source(&source, "ds_read2st64_b32", |id, _| input(id ^ 4).wrapping_sub(id ^ 4));
}

#[test]
fn approximate_quotients_and_roots_keep_to_their_error_for_denormals_too() {
    let mut rng = Rng::with_seed(2);
    let mut pairs = all_pairs(&awkward_floats());
    pairs.extend((0..300).map(|_| [rng.u32(..), rng.u32(..)]));
    type Meaning = fn(f64, f64) -> f64;
    let cases: [(&str, &str, Meaning); 5] = [
        ("fdiv float %fa, %fb", "v_rcp_f64", |a, b| a / b),
        ("fdiv float 1.0, %fb", "v_rcp_f64 !v_mul", |_, b| 1.0 / b),
        ("fdiv float %fa, 49.0", "v_mul_f32 !v_rcp", |a, _| a / 49.0),
        ("call float @llvm.sqrt.f32(float %fa)", "v_sqrt_f64", |a, _| a.sqrt()),
        ("fdiv contract float 1.0, %root", "v_rsq_f64", |_, b| 1.0 / b.sqrt()),
    ];
    for (operation, wanted, meaning) in cases {
        let body = format!(
            "%root = call contract float @llvm.sqrt.f32(float %fb), !fpmath !0
            %q = {operation}, !fpmath !0\n%r = bitcast float %q to i32"
        );
        let results = on_pairs(&body, "declare float @llvm.sqrt.f32(float)\n!0 = !{float 2.5}", wanted, &pairs);
        for (got, pair) in results.into_iter().zip(&pairs) {
            let [a, b] = pair.map(|bits| f64::from(f32::from_bits(bits)));
            let exact = meaning(a, b) as f32;
            let is_close =
                if exact.is_nan() { f32::from_bits(got).is_nan() } else { got.abs_diff(exact.to_bits()) <= 2 };
            assert!(is_close, "{operation} of {pair:#x?} is not {got:#x}");
        }
    }
}
