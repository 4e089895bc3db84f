//! The compiler may assume what the input promises, and no more.

use fastrand::Rng;
use regatta::Options;
use regatta::sim::{Argument, Launch};

use crate::support::{ALLOCATORS, assembly, buffer, compile, options, run, value, words};

/// The first buffer, which must be the same under every allocator.
#[track_caller]
fn result(source: &str, launch: &Launch) -> Vec<u32> {
    let [first, second, third] = ALLOCATORS.map(|allocator| words(&run(source, &options(allocator, None), launch), 0));
    assert!(first == second && first == third, "{first:?} {second:?} {third:?}\n{source}");
    first
}

fn one_lane(arguments: Vec<Argument>) -> Launch {
    Launch::new("k", 1, 1, arguments)
}

const RELEASE: &str = "fence syncscope(\"workgroup\") release";
const BARRIER: &str = "fence syncscope(\"workgroup\") release
    call void @llvm.amdgcn.s.barrier()
    fence syncscope(\"workgroup\") acquire";

/// Wave 0 waits at one barrier more than wave 1 does in the same loop, and then reads what wave 1 wrote after the loop.
fn handover(wait: &str, load_marks: &str, publish: &str) -> String {
    format!(
        "define void @meet() {{
          {BARRIER}
          ret void
        }}
        define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) %p) {{
        entry:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %before = load i32, ptr addrspace(1) %p{load_marks}
          %wave = lshr i32 %id, 6
          %rounds = sub i32 3, %wave
          br label %loop
        loop:
          %i = phi i32 [0, %entry], [%n, %loop]
          {wait}
          %n = add i32 %i, 1
          %more = icmp ult i32 %n, %rounds
          br i1 %more, label %loop, label %after
        after:
          %reads = icmp eq i32 %wave, 0
          br i1 %reads, label %reader, label %writer
        reader:
          %now = load i32, ptr addrspace(1) %p{load_marks}
          store i32 %now, ptr addrspace(1) %out
          ret void
        writer:
          %new = add i32 %before, 41
          store i32 %new, ptr addrspace(1) %p
          {publish}
          ret void
        }}
        !0 = !{{}}"
    )
}

#[test]
fn any_barrier_may_meet_any_other() {
    let text = match crate::support::gpu().has(regatta::target::Op::s_barrier) {
        true => "s_waitcnt vmcnt(0)\\0As_barrier",
        false => "s_wait_storecnt 0\\0As_barrier_signal -1\\0As_barrier_wait -1",
    };
    let (call, inline) = ("call void @meet()", &*format!("call void asm sideeffect \"{text}\", \"~{{memory}}\"()"));
    // A wave that ends counts as arrived.
    let ways =
        [(BARRIER, BARRIER), (BARRIER, call), (call, BARRIER), (call, call), (BARRIER, inline), (BARRIER, RELEASE)];
    for (wait, publish) in ways {
        for marks in ["", ", !amdgpu.noclobber !0"] {
            let launch = Launch::new("k", 1, 128, vec![buffer([0]), buffer([1])]);
            assert_eq!(result(&handover(wait, marks, publish), &launch), [42], "{wait}\n{publish}{marks}");
        }
    }
}

#[test]
fn a_write_that_nothing_publishes_leaves_loads_after_a_barrier_scalar() {
    assert!(!assembly(&handover(BARRIER, "", ""), &Options::default()).contains("global_load"));
}

/// A kernel that passes a flat pointer to element 0 of an array, in which element `n` holds `70 + n`.
fn with_array(space: u32, functions: &str, body: &str) -> String {
    let array = match space {
        3 => "%array = getelementptr i8, ptr addrspace(3) @lds, i32 0",
        _ => "%array = alloca [8 x i32], addrspace(5)",
    };
    format!(
        "@lds = internal addrspace(3) global [8 x i32] poison
        {functions}
        define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %minus_one) {{
        entry:
          {array}
          store volatile <8 x i32> <i32 70, i32 71, i32 72, i32 73, i32 74, i32 75, i32 76, i32 77>, ptr addrspace({space}) %array, align 4
          %p = addrspacecast ptr addrspace({space}) %array to ptr
          %i = sext i32 %minus_one to i64
          {body}
          store i32 %result, ptr addrspace(1) %out
          ret void
        }}"
    )
}

#[track_caller]
fn check_in_both_apertures(functions: &str, body: &str, expected: u32) {
    for space in [3, 5] {
        let source = with_array(space, functions, body);
        assert_eq!(result(&source, &one_lane(vec![buffer([0]), value(u32::MAX)])), [expected], "{source}");
    }
}

#[test]
fn reordered_address_arithmetic_is_not_in_bounds() {
    let ways = [
        "%at = getelementptr inbounds [8 x i32], ptr %p, i64 1, i64 %i",
        "%at = getelementptr inbounds {[8 x i32], [0 x i32]}, ptr %p, i64 0, i32 1, i64 %i",
        "%at = getelementptr inbounds [2 x [2 x i32]], ptr %p, i64 2, i64 %i, i64 1",
        "%end = getelementptr inbounds i32, ptr %p, i64 8\n%at = getelementptr inbounds i32, ptr %end, i64 %i",
        "%n = add nsw i64 %i, 8\n%at = getelementptr inbounds i32, ptr %p, i64 %n",
        "%low = getelementptr i32, ptr %p, i64 %i\n%at = getelementptr i32, ptr %low, i64 8",
    ];
    for way in ways {
        let get = format!("define i32 @get(ptr %p, i64 %i) {{\n{way}\n%v = load i32, ptr %at\nret i32 %v\n}}");
        check_in_both_apertures(&get, "%result = call i32 @get(ptr %p, i64 %i)", 77);
        check_in_both_apertures("", &format!("{way}\n%result = load i32, ptr %at"), 77);
    }
}

#[test]
fn a_flat_pointer_may_leave_its_aperture_and_come_back() {
    let get = "define i32 @get(ptr %low) {
          %at = getelementptr i32, ptr %low, i64 3
          %v = load i32, ptr %at
          ret i32 %v
        }";
    let below = "%low = getelementptr i32, ptr %p, i64 %i";
    check_in_both_apertures(get, &format!("{below}\n%result = call i32 @get(ptr %low)"), 72);
    let chosen = "%negative = icmp slt i64 %i, 0\n%chosen = select i1 %negative, ptr %low, ptr %p";
    check_in_both_apertures(get, &format!("{below}\n{chosen}\n%result = call i32 @get(ptr %chosen)"), 72);
    let downwards = "%last = getelementptr inbounds i32, ptr %p, i64 2
          br label %loop
        loop:
          %at = phi ptr [%last, %entry], [%next, %loop]
          %sum = phi i32 [0, %entry], [%result, %loop]
          %v = load i32, ptr %at
          %result = add i32 %sum, %v
          %next = getelementptr i32, ptr %at, i64 -1
          %more = icmp uge ptr %next, %p
          br i1 %more, label %loop, label %done
        done:";
    check_in_both_apertures("", downwards, 70 + 71 + 72);
}

/// Stores the frozen `%u`, its sum with `%n` after a call, and its sign.
fn frozen(definition: &str) -> String {
    format!(
        "define void @other() {{
          ret void
        }}
        define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
        entry:
          %slot = alloca [2 x i32], addrspace(5)
          %is_large = icmp ugt i32 %n, 100
          {definition}
          %f = freeze i32 %u
          store volatile i32 %f, ptr addrspace(1) %out
          call void @other()
          %sum = add i32 %f, %n
          %second = getelementptr i32, ptr addrspace(1) %out, i32 1
          store volatile i32 %sum, ptr addrspace(1) %second
          %sign = ashr i32 %f, 31
          %third = getelementptr i32, ptr addrspace(1) %out, i32 2
          store volatile i32 %sign, ptr addrspace(1) %third
          ret void
        }}"
    )
}

#[test]
fn all_uses_of_a_freeze_see_one_value() {
    let (load, overflow) =
        ("%u = load i32, ptr addrspace(5) %slot", "%half = lshr i32 %n, 1\n%poison = add nsw i32 %half, 2147483647");
    let maybe = "br i1 %is_large, label %then, label %join\nthen:";
    let definitions = [
        load.to_owned(),
        "%u = add i32 poison, %n".into(),
        "%flat = addrspacecast ptr addrspace(5) %slot to ptr\n%u = load i32, ptr %flat".into(),
        "%at = getelementptr i32, ptr addrspace(5) %slot, i1 %is_large\n%u = load i32, ptr addrspace(5) %at".into(),
        format!("store i16 1, ptr addrspace(5) %slot\n{load}"),
        format!("store i32 undef, ptr addrspace(5) %slot\n{load}"),
        format!("{maybe}\nstore i32 3, ptr addrspace(5) %slot\nbr label %join\njoin:\n{load}"),
        format!("{maybe}\nbr label %join\njoin:\n%u = phi i32 [undef, %entry], [poison, %then]"),
        "br i1 false, label %then, label %join\nthen:\nbr label %join\njoin:\n%u = phi i32 [undef, %entry], [%n, %then]".into(),
        "%x = fneg float undef\n%u = bitcast float %x to i32".into(),
        "%u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 undef)".into(),
        "%v = insertelement <2 x i32> poison, i32 %n, i32 0\n%w = bitcast <2 x i32> %v to i64\n\
         %x = lshr i64 %w, 32\n%u = trunc i64 %x to i32"
            .into(),
        format!("{overflow}\n%u = or i32 %poison, 1"),
        format!("{overflow}\nstore i32 %poison, ptr addrspace(5) %slot\n{load}"),
        format!(
            "{overflow}\nstore i32 %poison, ptr addrspace(5) %slot\n\
             {maybe}\nstore i32 3, ptr addrspace(5) %slot\nbr label %join\njoin:\n{load}"
        ),
    ];
    for definition in definitions {
        for allocator in ALLOCATORS {
            let launch = one_lane(vec![buffer([0; 3]), value(5)]);
            let out = words(&run(&frozen(&definition), &options(allocator, None), &launch), 0);
            assert_eq!(out[1..], [out[0].wrapping_add(5), (out[0] as i32 >> 31) as u32], "{allocator:?}\n{definition}");
        }
    }
}

fn sized(size: u32) -> Options {
    Options { workgroup_size: Some(size), ..Options::default() }
}

fn empty_kernel(name: &str, marks: &str) -> String {
    format!("define amdgpu_kernel void @{name}() {marks} {{\nret void\n}}\n")
}

const UP_TO_64: &str = "\"amdgpu-flat-work-group-size\"=\"1,64\"";

#[test]
fn the_workgroup_size_cannot_be_raised() {
    let required = empty_kernel("k", "!reqd_work_group_size !0") + "!0 = !{i32 8, i32 4, i32 2}";
    let sources = [
        empty_kernel("k", UP_TO_64),
        empty_kernel("k", UP_TO_64).replace("amdgpu_kernel", ""),
        required.clone(),
        "kernel k()\n.max_workgroup 64\nret".into(),
        "kernel k()\n.workgroup 16, 4\nret".into(),
    ];
    for source in sources {
        let faults = regatta::compile(&source, &sized(128)).unwrap_err();
        assert!(faults[0].message.contains("64 work-items, which a setting cannot"), "{faults:?}");
        assert!(compile(&source, &sized(64)).notices.is_empty());
    }
    assert!(regatta::compile(&required, &sized(32)).unwrap_err()[0].message.contains("requires workgroups of 64"));
}

#[test]
fn a_kernel_with_a_lower_limit_keeps_it_beside_others() {
    let compilation = compile(&(empty_kernel("small", UP_TO_64) + &empty_kernel("any", "")), &sized(256));
    let sizes =
        compilation.assembly.text.lines().filter_map(|line| line.trim().strip_prefix(".max_flat_workgroup_size: "));
    assert_eq!(sizes.collect::<Vec<_>>(), ["64", "256"]);
    assert!(compilation.notices.len() == 1 && compilation.notices[0].message.contains("`small`"));
}

#[test]
fn a_smaller_workgroup_keeps_the_limits_on_registers() {
    let cases = [
        (empty_kernel("k", ""), [512, 102]),
        (empty_kernel("k", "\"amdgpu-num-vgpr\"=\"100\" \"amdgpu-num-sgpr\"=\"46\""), [200, 40]),
        (empty_kernel("k", "\"amdgpu-waves-per-eu\"=\"2\""), [256, 102]),
        ("kernel k()\n.max_vgprs 200\n.max_sgprs 40\nret".into(), [200, 40]),
        ("kernel k()\n.max_vgprs 24\nret".into(), [24, 102]),
    ];
    for (source, expected) in cases {
        let budget =
            &compile(&source, &Options { target: Some(Default::default()), ..sized(64) }).program.functions[0].budget;
        assert_eq!([budget.vgprs.count, budget.sgprs.count], expected, "{source}");
    }
}

#[test]
fn every_lds_variable_of_size_zero_is_the_dynamic_one() {
    for definition in ["internal addrspace(3) global [0 x i8] undef", "addrspace(3) global {} poison"] {
        let source = format!(
            "@fixed = internal addrspace(3) global [3 x i32] poison, align 4
            @dynamic = {definition}, align 16
            @same = external addrspace(3) global [0 x i32], align 4
            define void @write() {{
              store i32 4, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @dynamic, i32 2)
              ret void
            }}
            define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
              store <3 x i32> <i32 1, i32 1, i32 1>, ptr addrspace(3) @fixed, align 4
              call void @write()
              store i32 2, ptr addrspace(3) @dynamic
              %first = load i32, ptr addrspace(3) @dynamic
              store i32 3, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @same, i32 1)
              %rest = load <2 x i32>, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @dynamic, i32 1), align 4
              %fixed = load <3 x i32>, ptr addrspace(3) @fixed, align 4
              %a = insertvalue <{{i32, <2 x i32>, <3 x i32>}}> poison, i32 %first, 0
              %b = insertvalue <{{i32, <2 x i32>, <3 x i32>}}> %a, <2 x i32> %rest, 1
              %c = insertvalue <{{i32, <2 x i32>, <3 x i32>}}> %b, <3 x i32> %fixed, 2
              store <{{i32, <2 x i32>, <3 x i32>}}> %c, ptr addrspace(1) %out, align 4
              ret void
            }}"
        );
        let launch = Launch { dynamic_lds: 64, ..one_lane(vec![buffer([0; 6])]) };
        assert_eq!(result(&source, &launch), [2, 3, 4, 1, 1, 1], "{definition}");
    }
}

/// A finite `bfloat` as a whole number times a power of two.
fn exact(bits: u32) -> (i128, i32) {
    let (exponent, fraction) = (bits >> 7 & 0xff, i128::from(bits & 0x7f));
    let magnitude = if exponent == 0 { fraction } else { fraction + 128 };
    (if bits >> 15 == 0 { magnitude } else { -magnitude }, exponent.max(1) as i32 - 134)
}

/// Rounded once, in integers. The terms are less than 2^100 apart.
fn exact_fma([a, b, c]: [u32; 3]) -> u32 {
    let ((a, a_scale), (b, b_scale), (c, c_scale)) = (exact(a), exact(b), exact(c));
    let scale = (a_scale + b_scale).min(c_scale);
    let sum = ((a * b) << (a_scale + b_scale - scale)) + (c << (c_scale - scale));
    let magnitude = sum.unsigned_abs() << 8;
    let Some(top) = magnitude.checked_ilog2() else { return 0 };
    let last_place = (top as i32 - 8 + scale - 7).max(-133);
    let dropped = last_place - scale + 8;
    let rounded = (magnitude + (1 << (dropped - 1)) - 1 + (magnitude >> dropped & 1)) >> dropped;
    u32::from(sum < 0) << 15 | (((last_place + 133) << 7) as u32 + rounded as u32).min(0x7f80)
}

#[test]
fn a_bfloat_fma_rounds_once() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %at = getelementptr [3 x i32], ptr addrspace(1) %out, i32 %id
          %v = load <6 x bfloat>, ptr addrspace(1) %at, align 4
          %a = extractelement <6 x bfloat> %v, i32 0
          %b = extractelement <6 x bfloat> %v, i32 2
          %c = extractelement <6 x bfloat> %v, i32 4
          %r = call bfloat @llvm.fma.bf16(bfloat %a, bfloat %b, bfloat %c)
          store bfloat %r, ptr addrspace(1) %at
          ret void
        }";
    let mut rng = Rng::with_seed(1);
    let mut cases =
        vec![([0x3fc0, 0x3f81, 0xad00], 0x3fc1), ([0x7f80, 0x3f80, 1], 0x7f80), ([0x8000, 0x3f80, 0x8000], 0x8000)];
    while cases.len() < 1024 {
        // Times 1.5, every other number lands on a tie.
        let (exponent, fraction) = (rng.u32(0..255), if rng.bool() { 0x40 } else { rng.u32(..128) });
        let addend_exponent = (exponent + 10).saturating_sub(rng.u32(..95)).min(254);
        let fields = [(exponent, rng.u32(..128)), (127, fraction), (addend_exponent, rng.u32(1..128))];
        let operands = fields.map(|(exponent, fraction)| rng.u32(..2) << 15 | exponent << 7 | fraction);
        cases.push((operands, exact_fma(operands)));
    }
    let launch = Launch::new("k", 1, 1024, vec![buffer(cases.iter().flat_map(|case| case.0))]);
    for (&(operands, expected), got) in cases.iter().zip(result(source, &launch).chunks(3)) {
        assert_eq!(got[0], expected, "{operands:x?}");
    }
}

#[test]
fn the_last_bytes_of_constant_data_are_read_with_their_dword() {
    let source = "@table = addrspace(4) constant [9 x i8] c\"\\01\\00\\00\\00\\02\\00\\00\\00\\03\", align 4
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %word = load i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4), align 4
          %byte = load i8, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 8), align 4
          %wide = zext i8 %byte to i32
          %sum = add i32 %word, %wide
          store i32 %sum, ptr addrspace(1) %out
          ret void
        }";
    assert_eq!(result(source, &one_lane(vec![buffer([0])])), [5]);
}

#[test]
fn null_may_be_said_to_have_the_largest_alignment() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
        entry:
          %is_zero = icmp eq i32 %n, 0
          br i1 %is_zero, label %crash, label %done
        crash:
          %v = load volatile i32, ptr null, align 4294967296
          call void @llvm.memset.p0.i64(ptr align 4294967296 null, i8 0, i64 8, i1 true)
          br label %done
        done:
          store i32 %n, ptr addrspace(1) %out
          ret void
        }";
    assert_eq!(result(source, &one_lane(vec![buffer([0]), value(7)])), [7]);
}
