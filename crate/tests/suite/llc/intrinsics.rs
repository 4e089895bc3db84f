//! The intrinsics that gfx942 lacks compute, on each GPU, what llc's code for them does, on random bits.

use regatta::Options;
use regatta::target::Target;

use super::{judge_all, tool};
use crate::gpus::{kernel, results};
use crate::support::{ALLOCATORS, assembly};

type Signatures = Vec<(String, String, String)>;

/// A name, a result type, and operands. One with a `%` is loaded; `?` is a boolean and `#` one of four bytes, and each
/// of their values is tried.
fn of_gfx950() -> Signatures {
    let mut all = Vec::new();
    let mut add = |name: String, result: &str, operands: String| all.push((name, result.to_string(), operands));
    let floats = [("f32", "float"), ("f16", "half"), ("bf16", "bfloat")];
    for (wide, scalar) in floats {
        let (pair, array) = (format!("<2 x {scalar}>"), format!("<32 x {scalar}>"));
        let two = if wide == "f32" { "float %a, float -1.5".into() } else { format!("{pair} %a") };
        let cvt = |rest: String| format!("cvt.scalef32.{rest}");
        for narrow in ["fp8", "bf8"] {
            add(cvt(format!("pk.{narrow}.{wide}")), "<2 x i16>", format!("<2 x i16> %b, {two}, float %c, ?"));
            add(cvt(format!("sr.{narrow}.{wide}")), "i32", format!("i32 %b, {scalar} %a, i32 %b, float %c, #"));
            add(cvt(format!("pk.{wide}.{narrow}")), &pair, "i32 %a, float %c, ?".into());
            match wide {
                "f32" => add(cvt(format!("f32.{narrow}")), "float", "i32 %a, float %c, #".into()),
                "f16" => add(cvt(format!("f16.{narrow}")), &pair, format!("{pair} %b, i32 %a, float %c, #, ?")),
                _ => add(format!("cvt.sr.{narrow}.f32"), "i32", "float %a, i32 %b, i32 %c, #".into()),
            }
        }
        add(cvt(format!("pk.fp4.{wide}")), "i32", format!("i32 %b, {two}, float %c, #"));
        add(cvt(format!("sr.pk.fp4.{wide}")), "i32", format!("i32 %b, {pair} %a, i32 %b, float %c, #"));
        add(cvt(format!("pk.{wide}.fp4")), &pair, "i32 %a, float %c, #".into());
        for narrow in ["fp6", "bf6"] {
            add(cvt(format!("pk32.{wide}.{narrow}")), &array, "<6 x i32> %a, float %c".into());
            add(cvt(format!("sr.pk32.{narrow}.{wide}")), "<6 x i32>", format!("{array} %a, i32 %b, float %c"));
            match wide {
                "f32" => add(
                    cvt(format!("2xpk16.{narrow}.f32")),
                    "<6 x i32>",
                    "<16 x float> %a, <16 x float> %b, float %c".into(),
                ),
                _ => add(cvt(format!("pk32.{narrow}.{wide}")), "<6 x i32>", format!("{array} %a, float %c")),
            }
        }
        if wide != "f32" {
            add(format!("cvt.sr.{wide}.f32"), &pair, format!("{pair} %c, float %a, i32 %b, ?"));
        }
    }
    for (size, depth, result) in [(16, 32, "<4 x float>"), (32, 16, "<16 x float>")] {
        let shape = |times: usize| format!("{size}x{size}x{}", depth * times);
        let dense = format!("{result} %c, i32 0, i32 0, i32 0");
        let sparse = format!("{result} %c, i32 305419896, i32 0, #");
        for (name, scalar) in &floats[1..] {
            add(
                format!("mfma.f32.{}.{name}", shape(1)),
                result,
                format!("<8 x {scalar}> %a, <8 x {scalar}> %b, {dense}"),
            );
            add(
                format!("smfmac.f32.{}.{name}", shape(2)),
                result,
                format!("<8 x {scalar}> %a, <16 x {scalar}> %b, {sparse}"),
            );
        }
        for pair in ["fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8"] {
            add(format!("smfmac.f32.{}.{pair}", shape(4)), result, format!("<4 x i32> %a, <8 x i32> %b, {sparse}"));
        }
        let integers = |text: &str| text.replace("float", "i32");
        add(
            format!("mfma.i32.{}.i8", shape(2)),
            &integers(result),
            format!("<4 x i32> %a, <4 x i32> %b, {}", integers(&dense)),
        );
        add(
            format!("smfmac.i32.{}.i8", shape(4)),
            &integers(result),
            format!("<4 x i32> %a, <8 x i32> %b, {}", integers(&sparse)),
        );
        for (a, b, scales) in [
            (2, 4, "#, i32 2122219134, i32 1, i32 33152"),
            (3, 2, "i32 0, i32 129, #, i32 2071757951"),
            (1, 0, "i32 0, i32 0, i32 0, i32 0"),
        ] {
            let [wide_a, wide_b] = [a, b].map(|format| [8, 8, 6, 6, 4][format]);
            let operands = format!("<{wide_a} x i32> %a, <{wide_b} x i32> %b, {result} %c, i32 {a}, i32 {b}, {scales}");
            add(format!("mfma.scale.f32.{}.f8f6f4.v{wide_a}i32.v{wide_b}i32", shape(4)), result, operands);
        }
    }
    for (name, result, operands) in [
        ("prng.b32", "i32", "i32 %a"),
        ("bitop3.i32", "i32", "i32 %a, i32 %b, i32 %c, i32 202"),
        ("bitop3.i16", "i16", "i16 %a, i16 1000, i16 %c, i32 22"),
        ("ashr.pk.i8.i32", "i16", "i32 %a, i32 %b, i32 23"),
        ("ashr.pk.u8.i32", "i16", "i32 %a, i32 %b, i32 22"),
        ("fdot2.f32.bf16", "float", "<2 x bfloat> %a, <2 x bfloat> %b, float %c, ?"),
        ("permlane16.swap", "{i32, i32}", "i32 %a, i32 %b, ?, ?"),
        ("permlane32.swap", "{i32, i32}", "i32 %a, i32 7, ?, ?"),
        ("cvt.f32.bf8", "float", "i32 %a, #"),
        ("cvt.pk.f32.fp8", "<2 x float>", "i32 %a, ?"),
        ("ds.read.tr4.b64.v2i32", "<2 x i32>", "ptr addrspace(3) %slot"),
        ("ds.read.tr6.b96.v3i32", "<3 x i32>", "ptr addrspace(3) %slot"),
        ("ds.read.tr8.b64.v2i32", "<2 x i32>", "ptr addrspace(3) %slot"),
        ("ds.read.tr16.b64.v4f16", "<4 x half>", "ptr addrspace(3) %slot"),
    ] {
        add(name.into(), result, operands.into());
    }
    all
}

fn of_rdna(is_fourth: bool) -> Signatures {
    let mut all = Vec::new();
    let mut add = |name: &str, result: &str, operands: &str| all.push((name.into(), result.into(), operands.into()));
    let vector =
        |count: usize, element: &str| if count == 1 { element.into() } else { format!("<{count} x {element}>") };
    let (floats, integers) = ("<8 x float>", "<8 x i32>");
    // On RDNA3 the two halves of a wave must hold the same factors.
    let depth = if is_fourth { 8 } else { 16 };
    for (name, element) in [("f16", "half"), ("bf16", "i16")] {
        let (factor, double) = (vector(depth, element), vector(16, element));
        let factors = format!("{factor} %a, {factor} %b");
        for sum in ["%c", "zeroinitializer", "splat (float 1.0)"] {
            add(&format!("wmma.f32.16x16x16.{name}"), floats, &format!("{factors}, {floats} {sum}"));
        }
        if is_fourth {
            add(&format!("wmma.{name}.16x16x16.{name}"), &factor, &format!("{factors}, {factor} %c, i1 0"));
            let sparse = |sum: &str| format!("{factor} %a, {double} %b, {sum} %c, i16 19918");
            add(&format!("swmmac.f32.16x16x32.{name}"), floats, &sparse(floats));
            add(&format!("swmmac.{name}.16x16x32.{name}"), &factor, &sparse(&factor));
            add("global.load.tr.b128", &factor, "ptr addrspace(1) %own");
        } else {
            for (form, sum) in [("", "%c"), (".tied", "%c"), (".tied", "zeroinitializer")] {
                add(&format!("wmma.{name}.16x16x16.{name}{form}"), &factor, &format!("{factors}, {factor} {sum}, ?"));
            }
        }
    }
    let mut shapes = vec![("16x16x16.iu8", depth / 4), ("16x16x16.iu4", depth / 8)];
    if is_fourth {
        shapes.push(("16x16x32.iu4", 2));
        for (shape, units, index) in
            [("32.iu8", 2, "i16 19918"), ("32.iu4", 1, "i16 -25004"), ("64.iu4", 2, "i32 1305386580")]
        {
            let operands = format!(
                "?, {} %a, ?, {} %b, {integers} %c, {index}, ?",
                vector(units, "i32"),
                vector(2 * units, "i32")
            );
            add(&format!("swmmac.i32.16x16x{shape}"), integers, &operands);
        }
        for pair in ["fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8"] {
            add(&format!("wmma.f32.16x16x16.{pair}"), floats, "<2 x i32> %a, <2 x i32> %b, <8 x float> %c");
            add(
                &format!("swmmac.f32.16x16x32.{pair}"),
                floats,
                "<2 x i32> %a, <4 x i32> %b, <8 x float> %c, i16 19918",
            );
            add(&format!("dot4.f32.{pair}"), "float", "i32 %a, i32 %b, float %c");
        }
        for narrow in ["fp8", "bf8"] {
            add(&format!("cvt.f32.{narrow}"), "float", "i32 %a, #");
            add(&format!("cvt.pk.f32.{narrow}"), "<2 x float>", "i32 %a, ?");
            add(&format!("cvt.pk.{narrow}.f32"), "i32", "float %a, float %b, i32 %c, ?");
            add(&format!("cvt.sr.{narrow}.f32"), "i32", "float %a, i32 %b, i32 %c, #");
        }
        add("permlane16.var", "i32", "i32 %a, i32 %b, i32 %c, ?, ?");
        add("permlanex16.var", "i32", "i32 %a, i32 %b, i32 %c, ?, ?");
        add("ds.bpermute.fi.b32", "i32", "i32 %a, i32 %b");
        add("global.load.tr.b64", "<2 x i32>", "ptr addrspace(1) %own");
        add("wave.id", "i32", "");
    }
    for (shape, units) in shapes {
        let factor = vector(units, "i32");
        add(&format!("wmma.i32.{shape}"), integers, &format!("?, {factor} %a, ?, {factor} %b, {integers} %c, ?"));
    }
    for count in [4, 8] {
        add(&format!("sudot{count}"), "i32", "?, i32 %a, ?, i32 %b, i32 %c, ?");
        add(&format!("sdot{count}"), "i32", "i32 %a, i32 %b, i32 %c, ?");
    }
    for ty in ["i32", "double", "half"] {
        add("permlane16", ty, &format!("{ty} %a, {ty} %b, i32 324508639, i32 38177486, ?, ?"));
        add("permlanex16", ty, &format!("{ty} %a, {ty} %b, i32 -1, i32 1985229328, ?, ?"));
        add("mov.dpp8", ty, &format!("{ty} %a, i32 1753429"));
    }
    // `row_shr:3`, `row_share:5` and `row_xmask:9`.
    for control in [0x113, 0x155, 0x169] {
        add("update.dpp", "i32", &format!("i32 %a, i32 %b, i32 {control}, i32 2, i32 13, ?"));
    }
    for (name, result, operands) in [
        ("fdot2.f16.f16", "half", "<2 x half> %a, <2 x half> %b, half %c"),
        ("fdot2.bf16.bf16", "bfloat", "<2 x bfloat> %a, <2 x bfloat> %b, bfloat %c"),
        ("fdot2.f32.bf16", "float", "<2 x bfloat> %a, <2 x bfloat> %b, float %c, ?"),
        ("fma.legacy", "float", "float %a, float %b, float %c"),
        ("mbcnt.lo", "i32", "i32 %a, i32 %b"),
        ("mbcnt.hi", "i32", "i32 %a, i32 %b"),
        ("ds.bpermute", "i32", "i32 %a, i32 %b"),
        ("ds.swizzle", "i32", "i32 %a, i32 16415"),
        ("readlane", "i32", "i32 %a, i32 19"),
        ("writelane", "i32", "i32 5, i32 19, i32 %a"),
        ("icmp.i32", "i32", "i32 %a, i32 %b, i32 36"),
        ("wave.reduce.add", "i32", "i32 %a, i32 1"),
        ("wave.reduce.umin", "i64", "i64 %a, i32 1"),
        ("wavefrontsize", "i32", ""),
    ] {
        add(name, result, operands);
    }
    all
}

fn of_gfx90a() -> Signatures {
    let product = |name: &str, count: usize, factor: &str| {
        let result = format!("<{count} x {}>", if name.starts_with("i32") { "i32" } else { "float" });
        let operands = format!("{factor} %a, {factor} %b, {result} %c, i32 0, i32 0, #");
        (format!("mfma.{name}"), result, operands)
    };
    let (two, four) = ("<2 x i16>", "<4 x i16>");
    vec![
        product("i32.32x32x8i8", 16, "i32"),
        product("i32.16x16x16i8", 4, "i32"),
        product("f32.32x32x2bf16", 32, two),
        product("f32.16x16x2bf16", 16, two),
        product("f32.4x4x2bf16", 4, two),
        product("f32.32x32x4bf16", 16, two),
        product("f32.16x16x8bf16", 4, two),
        product("f32.32x32x4bf16.1k", 32, four),
        product("f32.16x16x16bf16.1k", 4, four),
        ("fmad.ftz.f32".into(), "float".into(), "float %a, float %b, float %c".into()),
    ]
}

/// A kernel for each choice of its control operands.
fn sources(name: &str, result: &str, operands: &str) -> Vec<String> {
    if operands.contains(['?', '#']) {
        let (mark, ty, count) = if operands.contains('?') { ('?', "i1", 2) } else { ('#', "i32", 4) };
        return (0..count)
            .flat_map(|value| sources(name, result, &operands.replacen(mark, &format!("{ty} {value}"), 1)))
            .collect();
    }
    let type_of =
        |value: &str| operands.split(", ").find_map(|operand| operand.strip_suffix(value)).unwrap_or("<4 x i32>");
    let fill = if name.starts_with("ds.read") { "store <4 x i32> %a, ptr addrspace(3) %slot\n" } else { "" };
    let mut body = format!("{fill}%r = call {result} @llvm.amdgcn.{name}({operands})");
    if result.starts_with("<16 x") && name.starts_with("wmma") && !name.ends_with("tied") {
        // The other half of each register is undefined.
        let halves = (0..16).map(|index| format!("i32 {}", index & !1 | usize::from(operands.ends_with('1'))));
        let halves = halves.collect::<Vec<_>>().join(", ");
        body = format!(
            "{}\n%r = shufflevector {result} %d, {result} poison, <16 x i32> <{halves}>",
            body.replace("%r", "%d")
        );
    }
    vec![kernel([" %a", " %b", " %c"].map(type_of), &body, result)]
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_intrinsic_of_gfx950_gives_what_llc_makes_of_it() {
    judge("gfx950", &of_gfx950());
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_intrinsic_of_gfx90a_gives_what_llc_makes_of_it() {
    judge("gfx90a", &of_gfx90a());
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_intrinsic_of_rdna3_gives_what_llc_makes_of_it() {
    judge("gfx1100", &of_rdna(false));
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_intrinsic_of_rdna4_gives_what_llc_makes_of_it() {
    judge("gfx1201", &of_rdna(true));
}

fn judge(gpu: &str, signatures: &Signatures) {
    judge_all(signatures, |folder, (name, result, operands)| {
        // Every byte is a moderate exponent, so that few results overflow.
        let word = |lane: usize, operand: usize, index: usize| {
            let lane = if gpu == "gfx1100" && name.starts_with("wmma") && operand < 2 { lane & !16 } else { lane };
            fastrand::Rng::with_seed((lane * 128 + operand * 32 + index) as u64).u32(..) & 0x81f7_83ff | 0x3e00_3c00
        };
        let sources: Vec<String> = sources(name, result, operands).iter().map(|it| it.replace("gfx950", gpu)).collect();
        let numbered = |(index, source): (usize, &String)| {
            let start = if index == 0 { 0 } else { source.find("define").unwrap() };
            source[start..].replace("@k(", &format!("@k{index}(")).replace("#0", &format!("#{index}")) + "\n"
        };
        std::fs::write(folder.join("k.ll"), sources.iter().enumerate().map(numbered).collect::<String>()).unwrap();
        let theirs = tool(folder, &format!("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu={gpu} k.ll -o -")).unwrap();
        let mut found = Vec::new();
        for ((index, source), allocator) in
            sources.iter().enumerate().zip(ALLOCATORS.into_iter().cycle().skip(name.len()))
        {
            let ours = assembly(source, &Options { allocator, target: Target::by_name(gpu), ..Options::default() });
            let mut both = [results(&ours, word), results(&theirs.replace(&format!("k{index}"), "k"), word)];
            if name.contains("sr.pk.fp4") {
                // llc loses the old value here, though the instruction keeps the other three bytes.
                both.iter_mut().flatten().for_each(|words| words[0] &= 0xff << (8 * index));
            }
            if both[0] != both[1] {
                found.push(format!("{name}({operands}), choice {index}, {allocator:?}"));
            }
        }
        found
    });
}
