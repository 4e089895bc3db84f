//! The generic intrinsics that only vectorisers and rare options emit.

use std::process::Command;

use super::run_everywhere;

/// The start of each case: `%a` is 1 2 3 4, `%b` is 50 -60 70 80, and `%m` is false true false true. `V` and `M` are their types.
const INPUTS: [i32; 12] = [1, 2, 3, 4, 50, -60, 70, 80, 0, 1, 0, 1];

/// Code that defines the vector `%r`, and its value.
const CASES: &[(&str, [i32; 4])] = &[
    ("%r = call V @llvm.stepvector()", [0, 1, 2, 3]),
    ("%r = call V @llvm.vector.reverse(V %a)", [4, 3, 2, 1]),
    ("%r = call V @llvm.vector.splice.left(V %a, V %b, i32 1)", [2, 3, 4, 50]),
    ("%r = call V @llvm.vector.splice.right(V %a, V %b, i32 1)", [4, 50, -60, 70]),
    ("%r = call V @llvm.vector.splice.v4i32(V %a, V %b, i32 -3)", [2, 3, 4, 50]),
    ("%h = call <2 x i32> @llvm.vector.extract(V %b, i64 2)\n%r = call V @llvm.vector.insert(V %a, <2 x i32> %h, i64 0)", [70, 80, 3, 4]),
    ("%w = call <8 x i32> @llvm.vector.interleave2(V %a, V %b)\n%r = call V @llvm.vector.extract(<8 x i32> %w, i64 4)", [3, 70, 4, 80]),
    (
        "%w = call <12 x i32> @llvm.vector.interleave3(V %a, V %b, V %a)
        %s = call {<6 x i32>, <6 x i32>} @llvm.vector.deinterleave2(<12 x i32> %w)
        %odd = extractvalue {<6 x i32>, <6 x i32>} %s, 1\n%r = call V @llvm.vector.extract(<6 x i32> %odd, i64 0)",
        [50, 2, 2, 70],
    ),
    ("%r = call V @llvm.experimental.vector.compress(V %a, M %m, V %b)", [2, 4, 70, 80]),
    ("%x = call M @llvm.experimental.vector.match(V %a, <2 x i32> <i32 3, i32 4>, M %m)\n%r = zext M %x to V", [0, 0, 0, 1]),
    ("%w = call <8 x i32> @llvm.vector.interleave2(V %a, V %a)\n%r = call V @llvm.vector.partial.reduce.add(V %b, <8 x i32> %w)", [54, -56, 76, 86]),
    ("%n = extractelement V %a, i32 1\n%x = call M @llvm.get.active.lane.mask(i32 %n, i32 5)\n%r = zext M %x to V", [1, 1, 1, 0]),
    ("%x = call M @llvm.get.active.lane.mask(i8 -3, i8 -1)\n%r = zext M %x to V", [1, 1, 0, 0]),
    (
        "%x = call i32 @llvm.experimental.cttz.elts.i32.v4i1(M %m, i1 false)\n%none = icmp eq V %a, %b
        %y = call i32 @llvm.experimental.cttz.elts.i32.v4i1(M %none, i1 false)
        %s = insertelement V %a, i32 %x, i32 3\n%r = insertelement V %s, i32 %y, i32 0",
        [4, 2, 3, 1],
    ),
    (
        "%few = icmp slt V %a, splat (i32 3)\n%x = call i32 @llvm.experimental.vector.extract.last.active(V %b, M %few, i32 9)
        %none = icmp eq V %a, %b\n%y = call i32 @llvm.experimental.vector.extract.last.active(V %b, M %none, i32 9)
        %s = insertelement V %a, i32 %x, i32 0\n%r = insertelement V %s, i32 %y, i32 1",
        [-60, 9, 3, 4],
    ),
    ("%r = call V @llvm.masked.expandload(ptr %p, M %m, V %b)", [50, 1, 70, 2]),
    ("call void @llvm.masked.compressstore(V %b, ptr align 4 %p, M %m)\n%r = load V, ptr %p, align 4", [-60, 80, 3, 4]),
    (
        "%n = extractelement V %a, i32 2\ncall void @llvm.experimental.memset.pattern(ptr %p, <2 x i16> <i16 7, i16 0>, i32 %n, i1 false)
        %r = load V, ptr %p, align 4",
        [7, 7, 7, 4],
    ),
    ("%r = call V @llvm.smul.fix(V %a, V %b, i32 4)", [3, -8, 13, 20]),
    ("%r = call V @llvm.umul.fix.sat(V %a, V %b, i32 0)", [50, -1, 210, 320]),
    ("%r = call V @llvm.sdiv.fix(V %a, V %b, i32 8)", [5, -9, 10, 12]),
    ("%r = call V @llvm.sdiv.fix.sat(V %b, V %a, i32 27)", [i32::MAX, i32::MIN, i32::MAX, i32::MAX]),
    (
        "%x = sext V %b to <4 x i64>\n%q = call <4 x i64> @llvm.udiv.fix(<4 x i64> %x, <4 x i64> splat (i64 u0x30000000000), i32 40)
        %r = trunc <4 x i64> %q to V",
        [16, 0x5555_5541, 23, 26],
    ),
    ("%r = call V @llvm.clmul(V %a, V %b)", [50, -120, 202, 320]),
    (
        "%bits = call i16 @llvm.convert.to.fp16.f32(float 2049.0)\n%f = call float @llvm.convert.from.fp16.f32(i16 %bits)
        %x = fptosi float %f to i32\n%r = insertelement V %a, i32 %x, i32 0",
        [2048, 2, 3, 4],
    ),
    ("%x = call i1 @llvm.allow.runtime.check(metadata !\"mine\")\n%r = select i1 %x, V %a, V %b", [1, 2, 3, 4]),
];

/// A function that leaves `%r` in the place of `%a`.
fn function(heading: &str, code: &str) -> String {
    let text = format!(
        "define {heading} @k(ptr %p) {{
          %a = load V, ptr %p, align 4
          %b.at = getelementptr V, ptr %p, i32 1\n%b = load V, ptr %b.at, align 4
          %m.at = getelementptr V, ptr %p, i32 2\n%m.words = load V, ptr %m.at, align 4\n%m = trunc V %m.words to M
          {code}
          store V %r, ptr %p, align 4
          ret void
        }}\n"
    );
    text.replace('V', "<4 x i32>").replace('M', "<4 x i1>")
}

#[test]
fn each_gives_its_result() {
    for (code, wanted) in CASES {
        let out = run_everywhere(&function("amdgpu_kernel void", code), 1, &INPUTS.map(i32::cast_unsigned));
        assert_eq!(out[..4], wanted.map(i32::cast_unsigned), "{code}");
    }
}

#[test]
#[ignore = "needs lli-22"]
fn llvm_on_the_host_gives_the_same_results() {
    let list = |numbers: &[i32]| numbers.iter().map(|number| format!("i32 {number}")).collect::<Vec<_>>().join(", ");
    let file = tempfile::NamedTempFile::new().unwrap();
    // LLVM 22 cannot compile a threefold interleaving for the host.
    for (code, wanted) in CASES.iter().filter(|case| !case.0.contains("interleave3")) {
        let main = format!(
            "@data = global [12 x i32] [{}]
            define i32 @main() {{
              call void @k(ptr @data)\n%r = load <4 x i32>, ptr @data, align 4\n%differ = icmp ne <4 x i32> %r, <{}>
              %bits = bitcast <4 x i1> %differ to i4\n%status = zext i4 %bits to i32\nret i32 %status
            }}",
            list(&INPUTS),
            list(wanted)
        );
        std::fs::write(&file, function("void", code) + &main).unwrap();
        assert!(Command::new("lli-22").arg(file.path()).status().expect("lli-22 runs").success(), "{code}");
    }
}

#[test]
fn operands_of_the_wrong_shape_are_refused() {
    for code in [
        "%r = call V @llvm.vector.reverse(<2 x i32> zeroinitializer)",
        "%r = call V @llvm.vector.extract(i32 1, i64 0)",
        "%r = call V @llvm.vector.interleave2(<2 x i8> poison, <2 x i8> poison)",
        "%n = extractelement V %a, i32 0\n%r = call V @llvm.smul.fix(V %a, V %b, i32 %n)",
    ] {
        let errors = regatta::compile(&function("void", code), &regatta::Options::default()).unwrap_err();
        assert!(errors[0].message.contains("types that this intrinsic takes"), "{code}: {errors:?}");
    }
}
