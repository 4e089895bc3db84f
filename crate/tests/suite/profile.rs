//! The profiler: its counts against values worked out by hand, its advice, and its sums.

mod examples;
mod launches;
mod races;

use regatta::profile::{Code, InstructionProfile, LossKind, Picture, Profile, compare};
use regatta::sim::{self, Launch, Observer};
use regatta::{Options, mc};

use crate::support;

/// Of IR. It also holds that recording changes nothing in the run.
#[track_caller]
pub fn profile(source: &str, launch: &str) -> Profile {
    let (assembly, launch) = (support::compile(source, &Options::default()).assembly, Launch::parse(launch).unwrap());
    let (module, text) = (mc::parse(&assembly.text).unwrap(), &*assembly.text);
    let (outcome, recording) =
        sim::observe(&module, text, &launch, Observer { records: true, progress: None }).unwrap();
    assert_eq!(outcome, sim::run(text, &launch).unwrap());
    let profile =
        Profile::new(Code { module: &module, text, compiled: Some((&assembly, source)) }, &recording.unwrap());
    assert_eq!((profile.totals.executed, profile.totals.cycles()), (outcome.executed.total, outcome.executed.cycles));
    profile
}

fn only<'a>(profile: &'a Profile, mnemonic: &str) -> &'a InstructionProfile {
    let mut all = profile.instructions.iter().filter(|instruction| instruction.mnemonic.starts_with(mnemonic));
    let (Some(first), None) = (all.next(), all.next()) else { panic!("not one {mnemonic} in {profile:#?}") };
    first
}

/// Each lane reads an element of `ty` at `stride` times its id, from global memory and then through LDS.
fn strided(ty: &str, bytes: u32) -> String {
    format!(
        "@s = internal addrspace(3) global [16384 x i32] undef, align 16
         define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %stride) {{
           %t = call i32 @llvm.amdgcn.workitem.id.x()
           %i = mul i32 %t, %stride
           %g = getelementptr {ty}, ptr addrspace(1) %p, i32 %i
           %l = getelementptr {ty}, ptr addrspace(3) @s, i32 %i
           %x = load {ty}, ptr addrspace(1) %g, align {bytes}
           store volatile {ty} %x, ptr addrspace(3) %l, align {bytes}
           %y = load volatile {ty}, ptr addrspace(3) %l, align {bytes}
           store {ty} %y, ptr addrspace(1) %g, align {bytes}
           ret void
         }}"
    )
}

fn strided_launch(lanes: u32, stride: u32) -> String {
    format!(
        r#"{{"groups": [1, 1, 1], "block": [{lanes}, 1, 1],
             "args": [{{"type": "u32", "count": 16384, "fill": "zeros"}}, {{"type": "u32", "value": {stride}}}]}}"#
    )
}

#[test]
fn the_radeons_serve_32_lanes_in_phases_of_their_own() {
    let conflicts = |gpu: &str, ty: &str, bytes, stride| {
        let source = strided(ty, bytes).replace("%stride) {", &format!("%stride) \"target-cpu\"=\"{gpu}\" {{"));
        let profile = profile(&source, &strided_launch(32, stride));
        assert_eq!(only(&profile, "ds_load").counts.idle_lanes, 0);
        only(&profile, "ds_load").counts.bank_conflicts
    };
    assert_eq!([1, 2, 32].map(|stride| conflicts("gfx1100", "i32", 4, stride)), [0, 1, 31]);
    assert_eq!(conflicts("gfx1201", "<4 x i32>", 16, 8), 4 * 7);
    let phase = |gpu| regatta::target::Target::by_name(gpu).unwrap().lds_phases(16, false).lanes[0];
    assert_eq!(["gfx1100", "gfx1201"].map(phase), [0xf0_000f, 0xff]);
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The closed forms. A phase of `n` lanes covers the 32 banks once, so at a stride of `s` elements its lanes fall on
/// `n / gcd(s, n)` places. The two runs of four in a phase of a 16-byte read are 20 or 12 lanes apart, which is 4
/// modulo 8, just as in a write.
#[test]
fn conflicts_and_cache_lines_have_their_closed_forms_for_every_width_and_stride() {
    for (ty, bytes) in [("i8", 1), ("i16", 2), ("i32", 4), ("<2 x i32>", 8), ("<4 x i32>", 16)] {
        let assembly = support::assembly(&strided(ty, bytes), &Options::default());
        let module = mc::parse(&assembly).unwrap();
        for stride in 1..=64 {
            let launch = Launch::parse(&strided_launch(64, stride)).unwrap();
            let (_, recording) =
                sim::observe(&module, &assembly, &launch, Observer { records: true, progress: None }).unwrap();
            let profile = Profile::new(Code { module: &module, text: &assembly, compiled: None }, &recording.unwrap());
            let (bytes, step) = (u64::from(bytes), u64::from(bytes * stride));

            let lines = if step >= 128 { 64 } else { (63 * step + bytes).div_ceil(128) };
            for access in ["global_load", "global_store"].map(|name| only(&profile, name).counts) {
                assert_eq!(
                    (access.cache_lines, access.fewest_cache_lines),
                    (lines, (64 * bytes).div_ceil(128)),
                    "{ty} {stride}"
                );
            }

            let lanes = 128 / bytes.max(4);
            let conflicts = match step {
                _ if step % 4 == 0 => 64 / lanes * (gcd(step / bytes.max(4), lanes) - 1),
                // 32 lanes then stay within one round of the banks.
                ..4 => 0,
                _ => {
                    let ways = |first: u64| {
                        let in_bank =
                            |bank| (first..first + 32).filter(|lane| lane * step / 4 % 32 == bank).count() as u64;
                        (0..32).map(in_bank).max().unwrap()
                    };
                    ways(0) + ways(32) - 2
                }
            };
            for access in ["ds_write", "ds_read"] {
                assert_eq!(only(&profile, access).counts.bank_conflicts, conflicts, "{access} {ty} {stride}");
            }
            assert!(profile.races.is_empty());
        }
    }
}

/// ROCm Compute Profiler's tutorial, "LDS examples", measured on hardware: lanes 32 words apart have one conflict
/// cycle for each work-item after the first.
#[test]
fn conflicts_grow_as_in_amds_tutorial() {
    for lanes in 1..=20 {
        let profile = profile(&strided("i32", 4), &strided_launch(lanes, 32));
        assert_eq!(only(&profile, "ds_read").counts.bank_conflicts, u64::from(lanes) - 1);
    }
}

/// Composable Kernel's manual, "Understanding AMD GPU LDS and Bank Conflicts": rows of 64 halves are written along
/// and read down as for an MFMA. The reads have 4-way conflicts in every phase, and none once columns are swizzled.
#[test]
fn the_tile_of_composable_kernels_manual_has_its_conflicts() {
    let tile = |mask: u32| {
        let place = |name: &str| {
            format!(
                "%{name}.key = and i32 %{name}.row, {mask}
                 %{name}.swizzled = xor i32 %{name}.column, %{name}.key
                 %{name} = getelementptr [8 x <8 x half>], ptr addrspace(3) @s, i32 %{name}.row, i32 %{name}.swizzled"
            )
        };
        let source = format!(
            "@s = internal addrspace(3) global [16 x [8 x <8 x half>]] undef, align 16
             define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %unused) {{
               %t = call i32 @llvm.amdgcn.workitem.id.x()
               %w.row = lshr i32 %t, 3
               %w.column = and i32 %t, 7
               %r.row = and i32 %t, 15
               %r.column = lshr i32 %t, 4
               {}
               {}
               store volatile <8 x half> zeroinitializer, ptr addrspace(3) %w, align 16
               %y = load volatile <8 x half>, ptr addrspace(3) %r, align 16
               store <8 x half> %y, ptr addrspace(1) %p
               ret void
             }}",
            place("w"),
            place("r")
        );
        let profile = profile(&source, &strided_launch(64, 0));
        ["ds_write_b128", "ds_read_b128"]
            .map(|name| only(&profile, name))
            .map(|it| (it.conflict_ways, it.counts.bank_conflicts))
    };
    assert_eq!(tile(0), [(1, 0), (4, 8 * 3)]);
    assert_eq!(tile(7), [(1, 0), (1, 0)]);
}

#[test]
fn lanes_that_read_one_word_do_not_conflict() {
    let profile = profile(&strided("i32", 4), &strided_launch(64, 0));
    assert_eq!((profile.totals.bank_conflicts, only(&profile, "global_load").counts.cache_lines), (0, 1));
}

#[test]
fn the_advice_for_a_conflict_is_true() {
    let conflicted = profile(&strided("i32", 4), &strided_launch(64, 32));
    let kinds: Vec<_> = conflicted.losses.iter().map(|loss| loss.kind).collect();
    assert!(kinds.contains(&LossKind::BankConflicts) && kinds.contains(&LossKind::CacheLines), "{conflicted}");
    let text = conflicted.to_string();
    assert!(text.contains("writes LDS with a 32-way bank conflict, which costs 62 extra cycles"), "{text}");
    assert!(text.contains("a row of 33 words of 4 bytes, in place of 32, would have none"), "{text}");
    assert!(
        text.contains("64 cache lines, where 2 would hold its bytes: neighbouring lanes are 128 bytes apart"),
        "{text}"
    );

    let padded = profile(&strided("i32", 4), &strided_launch(64, 33));
    assert_eq!(padded.totals.bank_conflicts, 0);
    let change = compare(&conflicted, &padded).totals.pop().unwrap();
    assert_eq!((change.measure, change.old, change.new), ("bank conflicts", 124, 0));
    assert_eq!(Profile::parse(&serde_json::to_string(&padded).unwrap()).unwrap(), padded);
}

#[test]
fn a_picture_has_a_row_for_each_cycle_or_line() {
    let assembly = support::assembly(&strided("<2 x i32>", 8), &Options::default());
    let (module, launch) = (mc::parse(&assembly).unwrap(), Launch::parse(&strided_launch(64, 6)).unwrap());
    let recording =
        sim::observe(&module, &assembly, &launch, Observer { records: true, progress: None }).unwrap().1.unwrap();
    let profile = Profile::new(Code { module: &module, text: &assembly, compiled: None }, &recording);
    let picture =
        |name| Picture::new(&recording, module.target, &assembly, only(&profile, name).position.assembly_line);
    let (banks, lines) = (picture("ds_read").unwrap(), picture("global_load").unwrap());
    assert_eq!((banks.rows.len(), banks.rows.iter().filter(|row| row.is_extra).count()), (8, 4));
    assert_eq!(banks.rows[0].cells.iter().find(|cell| cell.column == 12).unwrap().lanes, [1]);
    assert_eq!(lines.rows.len() as u64, only(&profile, "global_load").counts.cache_lines);
    assert!(picture("s_endpgm").is_none());
}

#[test]
fn a_loop_sums_its_instructions_and_a_stall_names_its_load() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
        entry:
          %t = call i32 @llvm.amdgcn.workitem.id.x()
          %g = getelementptr float, ptr addrspace(1) %p, i32 %t
          %few = icmp ult i32 %t, 16
          br i1 %few, label %loop, label %end
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %x = load volatile float, ptr addrspace(1) %g
          %y = call float @llvm.fma.f32(float %x, float %x, float 1.0)
          store float %y, ptr addrspace(1) %g
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %end
        end:
          ret void
        }";
    let profile = profile(source, &strided_launch(64, 10));
    let [only_loop] = &profile.loops[..] else { panic!("{:?}", profile.loops) };
    assert_eq!((only_loop.depth, only_loop.iterations), (1, 10));
    let counts = only_loop.counts;
    assert_eq!((counts.float_operations, counts.global_bytes_read, counts.global_bytes_written), (320, 640, 640));
    assert_eq!(counts.active_lanes, 16 * counts.executed);

    let load = only(&profile, "global_load");
    assert_eq!((load.counts.executed, load.counts.active_lanes, load.position.line), (10, 160, Some(9)));
    let wait = profile.instructions.iter().max_by_key(|instruction| instruction.counts.stall_cycles).unwrap();
    assert_eq!((&*wait.mnemonic, wait.waits_for), ("s_waitcnt", Some(load.position.assembly_line)));
    assert_eq!(profile.lines.iter().find(|line| line.position.line == Some(10)).unwrap().counts.float_operations, 320);
}

#[test]
fn the_matrix_unit_is_counted() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
          %a = load <4 x half>, ptr addrspace(1) %p
          %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
          store <4 x float> %d, ptr addrspace(1) %p
          ret void
        }";
    let totals = profile(source, &strided_launch(64, 0)).totals;
    assert_eq!((totals.matrix_operations, totals.matrix_cycles, totals.float_operations), (2 * 16 * 16 * 16, 4, 0));
}
