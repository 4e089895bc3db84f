//! Scratch through a buffer, and the other code that only gfx90a needs.

use regatta::report::Mark;
use regatta::sim::{self, Launch};
use regatta::target::Target;
use regatta::{Allocator, Options, Pass, ir};

use crate::inspection::inspected;
use crate::support::{ALLOCATORS, assembly, buffer, compile, options, simulate, words};

fn on_mi200(options: Options) -> Options {
    Options { target: Target::by_name("gfx90a"), ..options }
}

/// Two waves, so that they could share a stack by mistake.
fn launch() -> Launch {
    Launch::new("k", 1, 128, vec![buffer(vec![0; 128])])
}

fn results(assembly: &str) -> Vec<u32> {
    words(&simulate(assembly, &launch()), 0)
}

/// Wide, narrow and negative accesses, by each kind of address, in a kernel and in a function.
const ACCESSES: &str = "
function inner(%x)
  .stack 32
  scratch_store_dwordx2 off, {%x, %x}, s33 offset:8
  %odd = s_add_i32 s33, 5
  %byte = v_mov_b32 7
  scratch_store_byte off, %byte, %odd offset:4
  %pair = scratch_load_dwordx2 off, s33 offset:8
  %sum = v_add_u32 %pair[0], %pair[1]
  ret %sum

kernel k(%out: u32*)
  .stack 8192
  %at = v_lshlrev_b32 2, %tid
  %far = s_mov_b32 4096
  scratch_store_dwordx4 off, {%tid, %at, %tid, %at}, off offset:4088
  %low = v_and_b32 4, %at
  %picked = scratch_load_dword %low, %far offset:-8
  %last = scratch_load_dword off, %far offset:4
  %called = call @inner, %picked
  %sum = v_add_u32 %called, %last
  global_store_dword %at, %sum, %out";

fn expected() -> Vec<u32> {
    let of_lane = |lane: u32| {
        let picked = if lane.is_multiple_of(2) { lane } else { 4 * lane };
        (picked & !0xff00 | 0x700) + picked + 4 * lane
    };
    (0..128).map(of_lane).collect()
}

#[test]
fn scratch_instructions_mean_the_same_through_the_buffer() {
    for allocator in ALLOCATORS {
        let text = assembly(ACCESSES, &on_mi200(options(allocator, None)));
        assert!(!text.contains("\tscratch_"), "{text}");
        assert_eq!(results(&text), expected());
    }
    assert_eq!(results(&assembly(ACCESSES, &Options::default())), expected());
}

#[test]
fn the_rewritten_accesses_can_be_printed_and_compiled_again() {
    let compilation = compile(ACCESSES, &on_mi200(Options { snapshots: vec![Pass::Exec], ..Options::default() }));
    let printed = ir::text::print(&compilation.snapshots[0].1);
    assert!(printed.contains("s[0:3]") && printed.contains("s_mul_hi_u32"), "{printed}");
    assert_eq!(results(&assembly(&printed, &on_mi200(Options::default()))), expected());
}

#[test]
fn the_simulator_notices_scratch_that_is_not_set_up() {
    let by_flat_pointer = "
define void @put(ptr %to, i32 %x) noinline {
  store volatile i32 %x, ptr %to
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  call void @put(ptr %flat, i32 9)
  %x = load i32, ptr addrspace(5) %slot
  store i32 %x, ptr addrspace(1) %out
  ret void
}";
    let [flat, direct] = [by_flat_pointer, ACCESSES].map(|source| assembly(source, &on_mi200(Options::default())));
    assert_eq!(results(&flat)[0], 9);
    for (text, right, wrong, complaint) in [
        (&flat, "s_addc_u32 flat_scratch_hi", "s_add_u32 flat_scratch_hi", "`flat_scratch` does not point"),
        (&direct, "s_addc_u32 s1, s1, 0", "s_nop 0", "outside this wave's scratch"),
        (&direct, "s_mov_b32 s32, 0x80000", "s_mov_b32 s32, 0x2010", "scratch of another lane"),
    ] {
        assert!(text.contains(right), "{text}");
        let fault = sim::run(&text.replace(right, wrong), &launch()).map(drop).unwrap_err();
        assert!(fault.message.contains(complaint), "{}", fault.message);
    }
}

#[test]
fn spills_beyond_the_offset_field_run_and_are_found_again() {
    let loads = (0..12).map(|at| format!("  %x{at} = global_load_dword %at, %out !ordered\n"));
    let stores = (0..12)
        .map(|at| format!("  %y{at} = v_add_u32 {at}, %x{at}\n  global_store_dword %at, %y{at}, %out !ordered\n"));
    let body: String = loads.chain(["  sched_barrier\n".into()]).chain(stores).collect();
    let source = format!("kernel k(%out: u32*)\n  .stack 4080\n  %at = v_lshlrev_b32 2, %tid\n{body}");
    let text = assembly(&source, &on_mi200(options(Allocator::Ssa, 6)));
    assert!(text.contains("s[0:3], m0"), "{text}");
    let outcome = simulate(&text, &launch());
    assert_eq!(words(&outcome, 0), [11; 128]);
    let spills = inspected(&text).report().functions.remove(0).spills.list;
    assert_eq!(spills.iter().filter(|spill| spill.kind == Mark::Spill).count(), text.matches("; spill").count());
    assert_eq!(outcome.executed.scratch_dwords, 2 * spills.len() as u64);
}

#[test]
fn a_wide_shift_has_no_amount_in_the_last_vgpr() {
    // The result is elsewhere; is the shifted pair; and is that pair with the amount in it.
    for (shift, value, amount) in [
        ("%r@v[2:3] = v_lshlrev_b64 %by@v7, {%tid, %high}@v[4:5]", 5, "v2"),
        ("%r@v[0:1] = v_lshlrev_b64 %by@v7, {%tid, %high}@v[0:1]", 5, "v2"),
        ("%r@v[6:7] = v_lshlrev_b64 %by, {%tid, %by}@v[6:7]", 30, "v1"),
    ] {
        let source = format!(
            "kernel k(%out: u32*)\n  .max_vgprs 8\n  %high = v_mov_b32 5\n  %by = v_mov_b32 30\n  {shift}
            %at = v_lshlrev_b32 2, %tid\n  global_store_dword %at, %r[1], %out"
        );
        let text = assembly(&source, &on_mi200(Options::default()));
        let line = text.lines().find(|line| line.contains("v_lshlrev_b64")).unwrap();
        assert_eq!(line.split(", ").nth(1), Some(amount), "{text}");
        let shifted = (0..128u64).map(|lane| ((value << 32 | lane) << 30 >> 32) as u32);
        assert_eq!(results(&text), shifted.collect::<Vec<_>>());
    }
}
