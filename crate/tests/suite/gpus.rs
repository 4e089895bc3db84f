//! Choosing the GPU, and what gfx950 has beyond gfx942.

use regatta::sim::Launch;
use regatta::target::Target;
use regatta::{Options, Pass, ir, mc};

use crate::support::{ALLOCATORS, assembly, buffer, compile, simulate, words};

const LANES: usize = 64;

fn on(name: &str) -> Options {
    Options { target: Target::by_name(name), ..Options::default() }
}

fn gpu_of(source: &str, options: &Options) -> &'static str {
    compile(source, options).program.target.name
}

#[test]
fn the_input_chooses_the_gpu_unless_an_option_does() {
    let plain = "define amdgpu_kernel void @k() #0 { ret void }\nattributes #0 = { nounwind }";
    let by_attribute = plain.replace("nounwind", r#""target-cpu"="gfx950""#);
    let by_triple = format!("target triple = \"amdgpu9.50-amd-amdhsa\"\n{plain}");
    for source in [&by_attribute, &by_triple, "target gfx950\nkernel k\n  ret"] {
        assert_eq!(gpu_of(source, &Options::default()), "gfx950", "{source}");
        assert_eq!(gpu_of(source, &on("gfx942")), "gfx942", "{source}");
    }
    for source in [plain, &format!("{plain}\n; \"target-cpu\"=\"gfx950\""), "kernel k\n  ret"] {
        assert_eq!(gpu_of(source, &Options::default()), "gfx942", "{source}");
        assert!(assembly(source, &on("gfx950")).contains("amdgcn-amd-amdhsa--gfx950"));
    }
    let printed = ir::text::print(
        &compile(&by_triple, &Options { snapshots: vec![Pass::Select], ..Options::default() }).snapshots[0].1,
    );
    assert_eq!(gpu_of(&printed, &Options::default()), "gfx950");
    let refusal = &regatta::compile("target gfx803\nkernel k\n  ret", &Options::default()).unwrap_err()[0];
    assert!(refusal.message.contains("`gfx803`") && refusal.message.contains("gfx950"), "{}", refusal.message);
}

#[test]
fn a_workgroup_can_have_as_much_lds_as_its_gpu() {
    let source = "@big = addrspace(3) global [40000 x i32] undef
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %row = getelementptr i32, ptr addrspace(3) @big, i32 %id
      %far = getelementptr inbounds i32, ptr addrspace(3) %row, i32 39900
      store volatile i32 7, ptr addrspace(3) %far
      %aliased = getelementptr inbounds i32, ptr addrspace(3) %row, i32 7132
      store volatile i32 9, ptr addrspace(3) %aliased
      %back = load volatile i32, ptr addrspace(3) %far
      store i32 %back, ptr addrspace(1) %out
      ret void
    }";
    let outcome = simulate(&assembly(source, &on("gfx950")), &Launch::new("k", 1, 64, vec![buffer([0])]));
    assert_eq!(words(&outcome, 0), [7]);
    assert!(regatta::compile(source, &on("gfx942")).is_err());
}

/// A kernel in which each lane loads `%a`, `%b` and `%c` of these types from 512 bytes of its own, and stores `%r`.
pub fn kernel(types: [&str; 3], body: &str, result: &str) -> String {
    let load = |(index, ty): (usize, &&str)| {
        let name = ["a", "b", "c"][index];
        format!(
            "%p{name} = getelementptr i8, ptr addrspace(1) %own, i32 {}\n%{name} = load {ty}, ptr addrspace(1) %p{name}, align 4\n",
            128 * index
        )
    };
    let loads: String = types.iter().enumerate().map(load).collect();
    format!(
        "@lds = addrspace(3) global [1024 x i8] undef, align 16
        define amdgpu_kernel void @k(ptr addrspace(1) %data) #0 {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %own = getelementptr [512 x i8], ptr addrspace(1) %data, i32 %id
          %slot = getelementptr [16 x i8], ptr addrspace(3) @lds, i32 %id
          %last = getelementptr i8, ptr addrspace(1) %own, i32 384
          {loads}{body}
          store {result} %r, ptr addrspace(1) %last, align 4
          ret void
        }}
        attributes #0 = {{ \"target-cpu\"=\"gfx950\" \"amdgpu-flat-work-group-size\"=\"64,64\" }}"
    )
}

/// Each lane's 32 words of result. `word` takes a lane, an operand and an index.
pub fn results(assembly: &str, mut word: impl FnMut(usize, usize, usize) -> u32) -> Vec<Vec<u32>> {
    let data = (0..LANES * 128).map(|at| if at / 32 % 4 == 3 { 0 } else { word(at / 128, at / 32 % 4, at % 32) });
    let outcome = simulate(assembly, &Launch::new("k", 1, 64, vec![buffer(data)]));
    words(&outcome, 0).chunks(128).map(|lane| lane[96..].to_vec()).collect()
}

/// The same under every allocator.
fn run(source: &str, word: impl Fn(usize, usize, usize) -> u32) -> Vec<Vec<u32>> {
    let [first, rest @ ..] =
        ALLOCATORS.map(|allocator| results(&assembly(source, &Options { allocator, ..Options::default() }), &word));
    assert!(rest.iter().all(|other| *other == first));
    first
}

#[test]
fn narrow_floats_have_the_values_that_ocp_gives_them() {
    // A format, an f32, a scale, and the code of their quotient.
    let cases: [(&str, f32, f32, u32); 16] = [
        ("fp8", 448.0, 1.0, 0x7e),
        ("fp8", 480.0, 1.0, 0x7f),
        ("fp8", -0.0, 1.0, 0x80),
        ("fp8", 1.0625, 1.0, 0x38),
        ("fp8", 1.1875, 1.0, 0x3a),
        ("fp8", 0.001953125, 1.0, 0x01),
        ("fp8", 4.0, 4.9, 0x38),
        ("bf8", 57344.0, 1.0, 0x7b),
        ("bf8", -65536.0, 1.0, 0xfc),
        ("bf8", 1.0, 1.0, 0x3c),
        ("fp4", 6.0, 1.0, 7),
        ("fp4", -100.0, 1.0, 15),
        ("fp4", 2.5, 1.0, 4),
        ("fp4", 0.25, 1.0, 0),
        ("fp4", 0.75, 1.0, 2),
        ("fp4", 0.75, 0.25, 5),
    ];
    for (format, old, part, mask) in
        [("fp8", "<2 x i16>", "i1", 0xff), ("bf8", "<2 x i16>", "i1", 0xff), ("fp4", "i32", "i32", 15)]
    {
        let body = format!(
            "%r = call {old} @llvm.amdgcn.cvt.scalef32.pk.{format}.f32({old} %c, float %a, float 0.0, float %b, {part} 0)"
        );
        let own: Vec<_> = cases.iter().filter(|case| case.0 == format).collect();
        let input =
            |lane: usize, operand: usize, _| [own[lane % own.len()].1, own[lane % own.len()].2, 0.0][operand].to_bits();
        let found = run(&kernel(["float", "float", old], &body, old), input);
        assert!(own.iter().zip(&found).all(|(case, words)| words[0] & mask == case.3), "{format}: {found:x?}");
    }
    // Without a scale the instruction is gfx942's, where the same code is half as much.
    let widen = kernel(["i32"; 3], "%r = call float @llvm.amdgcn.cvt.f32.fp8(i32 %a, i32 1)", "float");
    assert_eq!(run(&widen, |_, _, _| 0x3800)[0][0], 1f32.to_bits());
    assert_eq!(results(&assembly(&widen, &on("gfx942")), |_, _, _| 0x3800)[0][0], 0.5f32.to_bits());
}

#[test]
fn lanes_are_swapped_between_two_values_and_within_one() {
    for (run_of, second) in [(16, "%b"), (32, "%b"), (32, "%a")] {
        let body = format!(
            "%both = call {{i32, i32}} @llvm.amdgcn.permlane{run_of}.swap(i32 %a, i32 {second}, i1 0, i1 0)
            %x = extractvalue {{i32, i32}} %both, 0
            %y = extractvalue {{i32, i32}} %both, 1
            %one = insertelement <3 x i32> poison, i32 %x, i32 0
            %two = insertelement <3 x i32> %one, i32 %y, i32 1
            %r = insertelement <3 x i32> %two, i32 %a, i32 2"
        );
        let found = run(&kernel(["i32"; 3], &body, "<3 x i32>"), |lane, operand, _| (100 * operand + lane) as u32);
        let base = if second == "%a" { 0 } else { 100 };
        for (lane, words) in (0..).zip(found) {
            let pair = if lane & run_of == 0 { [lane, lane + run_of] } else { [base + lane - run_of, base + lane] };
            assert_eq!(words[..3], [pair[0], pair[1], lane]);
        }
    }
}

#[test]
fn logic_on_three_values_is_one_instruction() {
    let body = "%x = xor i32 %a, %b\n%y = and i32 %x, %c\n%z = and i32 %a, %b\n%m = or i32 %y, %z\n%r = xor i32 %m, -1";
    let source = kernel(["i32"; 3], body, "i32");
    let text = assembly(&source, &Options::default());
    assert!(text.matches("v_bitop3_b32").count() == 1 && !text.contains("xor") && !text.contains("v_not"), "{text}");
    // It is the opposite of the majority.
    assert_eq!(run(&source, |_, operand, _| [0xf0, 0xcc, 0xaa][operand])[0][0], !0xe8);
}

#[test]
fn a_pair_of_floats_is_rounded_by_one_instruction() {
    // Both are ties, of which one goes down and one up.
    for (ty, sources, pair) in
        [("bfloat", [0x3f80_8000, 0x3f81_8000], 0x3f82_3f80), ("half", [0x3f80_1000, 0x3f80_3000], 0x3c02_3c00)]
    {
        let ty = format!("<2 x {ty}>");
        let source = kernel(["<2 x float>", "i32", "i32"], &format!("%r = fptrunc <2 x float> %a to {ty}"), &ty);
        assert_eq!(assembly(&source, &Options::default()).matches("v_cvt_").count(), 1);
        assert_eq!(run(&source, |_, _, index| sources[index % 2])[0][0], pair);
    }
}

#[test]
fn a_nan_wins_a_chain_of_maximums() {
    let body =
        "%x = call float @llvm.maximum.f32(float %a, float %b)\n%r = call float @llvm.maximum.f32(float %c, float %x)";
    let source = kernel(["float"; 3], body, "float");
    assert_eq!(assembly(&source, &Options::default()).matches("v_maximum3_f32").count(), 1);
    let cases = [[1.0, 3.0, 2.0], [-0.0, 0.0, -1.0], [f32::NAN, 1.0, 2.0], [1.0, 2.0, f32::NAN]];
    let found = run(&source, |lane, operand, _| cases[lane % 4][operand].to_bits());
    assert_eq!([found[0][0], found[1][0]], [3f32.to_bits(), 0]);
    assert!(f32::from_bits(found[2][0]).is_nan() && f32::from_bits(found[3][0]).is_nan());
}

#[test]
fn a_transposing_read_gives_each_lane_a_column() {
    let body = "store <2 x i32> %a, ptr addrspace(3) %slot
        %r = call <4 x i16> @llvm.amdgcn.ds.read.tr16.b64.v4i16(ptr addrspace(3) %slot)
        store <2 x i32> zeroinitializer, ptr addrspace(3) %slot";
    // The elements count up, so 16 lanes hold four rows of 16.
    let pair = |first: usize, step: usize| (first | (first + step) << 16) as u32;
    let found =
        run(&kernel(["<2 x i32>", "i32", "i32"], body, "<4 x i16>"), |lane, _, index| pair(4 * lane + 2 * index, 1));
    for (lane, words) in found.iter().enumerate() {
        let top = lane / 16 * 64 + lane % 16;
        assert_eq!(words[..2], [pair(top, 16), pair(top + 32, 16)]);
    }
}

#[test]
fn each_run_of_32_elements_of_a_product_has_its_own_scale() {
    let body = "%r = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4.v8i32.v8i32(<8 x i32> %a,
        <8 x i32> %b, <4 x float> zeroinitializer, i32 4, i32 0, i32 2, i32 %c, i32 0, i32 126)";
    // A is all 1.5 in fp4 and B all 2 in fp8. A's scales are 1, 2, 4 and 8 along a row, and B's is a half.
    let input = |lane: usize, operand: usize, _| [0x3333_3333, 0x4040_4040, (127 + lane as u32 / 16) << 16][operand];
    let found = run(&kernel(["<8 x i32>", "<8 x i32>", "i32"], body, "<4 x float>"), input);
    assert!(found.iter().all(|words| words[..4] == [(1.5f32 * 32.0 * 15.0).to_bits(); 4]), "{found:x?}");
}

#[test]
fn a_sparse_product_is_the_dense_one_with_its_zeros() {
    let half = |number: usize| u32::from(half::f16::from_f32(number as f32).to_bits());
    // In each four of a row, A has 1 at place 1 and 2 at place 3. B's element k is k in every column.
    let body = "%r = call <4 x float> @llvm.amdgcn.smfmac.f32.16x16x32.f16(<4 x half> %a, <8 x half> %b,
        <4 x float> zeroinitializer, i32 56576, i32 0, i32 1)";
    let input = |lane: usize, operand: usize, index: usize| match operand {
        0 => half(1) | half(2) << 16,
        _ => half(lane / 16 * 8 + 2 * index) | half(lane / 16 * 8 + 2 * index + 1) << 16,
    };
    let sum: usize = (0..32).step_by(4).map(|k| (k + 1) + 2 * (k + 3)).sum();
    let found = run(&kernel(["<4 x half>", "<8 x half>", "i32"], body, "<4 x float>"), input);
    assert!(found.iter().all(|words| words[..4] == [(sum as f32).to_bits(); 4]), "{found:x?}");
}

#[test]
fn an_intrinsic_of_another_gpu_is_refused_with_that_gpus_name() {
    let source = kernel(["i32"; 3], "%r = call i32 @llvm.amdgcn.prng.b32(i32 %a)", "i32");
    let features = source.replace("\"target-cpu\"", r#""target-features"="+permlane16-swap,+prng-inst" "target-cpu""#);
    assert!(compile(&features, &Options::default()).notices.is_empty());
    for name in ["prng.b32", "cvt.scalef32.f32.fp8"] {
        let refusal = &regatta::compile(&source.replace("prng.b32", name), &on("gfx942")).unwrap_err()[0];
        assert!(refusal.message.contains(name) && refusal.remedy.contains("gfx950"), "{refusal:?}");
    }
}

#[test]
fn padding_that_is_over_its_limit_is_left_out() {
    let address_after = |nops: usize| {
        let text = format!(".text\n{}.p2align 5, , 4\nloop: s_endpgm", "s_nop 0\n".repeat(nops));
        let module = mc::parse(&mc::print(&mc::parse(&text).unwrap()).text).unwrap();
        mc::Layout::new(&module, |_| 0).unwrap().address(&"loop".into())
    };
    assert_eq!([6, 7].map(address_after), [Some(24), Some(32)]);
}

#[test]
fn the_page_lists_the_compiler_s_gpus_and_their_limits() {
    let script = include_str!("../../../www/api/options.ts").replace('"', "");
    let all = Target::all();
    for gpu in all {
        assert!(script.contains(&format!("  {gpu}: {},\n", gpu.product)), "{gpu}");
    }
    assert_eq!(script.matches("\n  gfx").count(), all.len());
    let most = |figure: fn(&Target) -> u32| all.iter().map(|&gpu| figure(gpu)).max().unwrap();
    for limit in [
        format!("maxVgprs: {},", most(|gpu| gpu.registers.vector_total().into())),
        format!("wavesPerSimd: {},", most(|gpu| gpu.unit.max_waves)),
        format!("MOST_LDS_BYTES = {};", most(|gpu| gpu.unit.max_workgroup_lds_bytes)),
    ] {
        assert!(script.contains(&limit), "{limit}");
    }
}

#[test]
fn a_full_simd_is_no_worse_on_a_gpu_that_holds_fewer_waves() {
    let explained = |gpu| regatta::report::Explanation::new("kernel k()\n  s_nop 0", &on(gpu)).unwrap();
    let diff = regatta::report::diff::diff(&explained("gfx1201"), &explained("gfx90a"));
    let occupancy = &diff.functions[0].figures[1];
    assert_eq!((occupancy.name, occupancy.old, occupancy.new), ("occupancy in percent", 100, 100));
}
