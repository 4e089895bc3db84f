//! Reductions over a wave, and code that runs in inactive lanes.

use regatta::sim::Launch;

use super::language::kernel;
use super::run_everywhere;
use crate::support::{ALLOCATORS, buffer, gpu, options, run, words};

/// The last lanes are never launched.
const LANES: u32 = 53;

type Combine<T> = fn(T, T) -> T;

fn is_inside(id: u32) -> bool {
    id % 3 != 1
}

/// The inner text computes `%y` from the lane's input `%x`, in the lanes that are inside. The others keep their input.
fn divergent(inner: &str) -> String {
    format!(
        "%x = load i32, ptr addrspace(1) %at
        %third = urem i32 %id, 3\n%is_inside = icmp ne i32 %third, 1
        br i1 %is_inside, label %inside, label %join
        inside:\n{inner}\nbr label %last\nlast:\nbr label %join
        join:\n%r = phi i32 [%x, %entry], [%y, %last]"
    )
}

fn inputs() -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..LANES).map(|_| random.u32(..) | 0x0101_0000).collect()
}

fn wave_size() -> u32 {
    gpu().wave_size() as u32
}

/// The lanes of the same wave that are inside.
fn peers(own: u32) -> impl Iterator<Item = u32> {
    (0..LANES).filter(move |&id| is_inside(id) && id / wave_size() == own / wave_size())
}

fn expected(inputs: &[u32], result: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..LANES).map(|id| if is_inside(id) { result(id) } else { inputs[id as usize] }).collect()
}

#[test]
fn integers_are_reduced_over_the_active_lanes() {
    let cases: [(&str, i64, Combine<i64>); 9] = [
        ("add", 0, i64::wrapping_add),
        ("sub", 0, i64::wrapping_sub),
        ("and", -1, |a, b| a & b),
        ("or", 0, |a, b| a | b),
        ("xor", 0, |a, b| a ^ b),
        ("min", i64::MAX, i64::min),
        ("max", i64::MIN, i64::max),
        ("umin", -1, |a, b| (a as u64).min(b as u64) as i64),
        ("umax", 0, |a, b| (a as u64).max(b as u64) as i64),
    ];
    let inputs = inputs();
    for (name, identity, combine) in cases {
        for (operand, uniform) in [("%x", None), ("-77", Some(-77i32 as u32))] {
            let values = |own| peers(own).map(|id| i64::from(uniform.unwrap_or(inputs[id as usize]) as i32));
            let narrow = |own| values(own).fold(identity, combine) as u32;
            let wide = |own| (values(own).map(|x| x << 20).fold(identity, combine) >> 16) as u32;
            let inner = format!(
                "%narrow = call i32 @llvm.amdgcn.wave.reduce.{name}.i32(i32 {operand}, i32 0)
                %long = sext i32 {operand} to i64\n%shifted = shl i64 %long, 20
                %wide = call i64 @llvm.amdgcn.wave.reduce.{name}.i64(i64 %shifted, i32 1)
                %middle = lshr i64 %wide, 16\n%part = trunc i64 %middle to i32\n%y = add i32 %narrow, %part"
            );
            let found = run_everywhere(&kernel("", &divergent(&inner)), LANES, &inputs);
            assert_eq!(found, expected(&inputs, |id| narrow(id).wrapping_add(wide(id))), "{name} of {operand}");
        }
    }
}

/// The values are small integers, so the order of a sum does not matter.
#[test]
fn floats_are_reduced_over_the_active_lanes() {
    let cases: [(&str, f32, Combine<f32>); 4] = [
        ("fadd", 0.0, |a, b| a + b),
        ("fsub", 0.0, |a, b| a - b),
        ("fmin", f32::NAN, f32::min),
        ("fmax", f32::NAN, f32::max),
    ];
    let inputs: Vec<u32> = inputs().iter().map(|&x| f32::from(x as i16).to_bits()).collect();
    for (name, identity, combine) in cases {
        let inner = format!(
            "%f = bitcast i32 %x to float\n%g = call float @llvm.amdgcn.wave.reduce.{name}.f32(float %f, i32 0)
            %y = bitcast float %g to i32"
        );
        let total = |own| peers(own).map(|id| f32::from_bits(inputs[id as usize])).fold(identity, combine);
        let found = run_everywhere(&kernel("", &divergent(&inner)), LANES, &inputs);
        assert_eq!(found, expected(&inputs, |id| total(id).to_bits()), "{name}");
    }
}

/// The prefix sum that LLVM's atomic optimizer writes, with `between` after its second step.
fn scan(between: &str) -> String {
    let mut text = "%s0 = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)\n".to_owned();
    let across_rows: &[_] = if wave_size() == 64 { &[(322, 10), (323, 12)] } else { &[] };
    for (step, (control, rows)) in [(273, 15), (274, 15), (276, 15), (280, 15)].iter().chain(across_rows).enumerate() {
        text += &format!(
            "%m{step} = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s{step}, i32 {control}, i32 {rows}, i32 15, i1 false)
            %s{} = add i32 %s{step}, %m{step}\n{}\n",
            step + 1,
            if step == 1 { between } else { "" }
        );
    }
    if across_rows.is_empty() {
        text += "%other_row = call i32 @llvm.amdgcn.permlanex16.i32(i32 poison, i32 %s4, i32 -1, i32 -1, i1 false, i1 false)
            %m4 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %other_row, i32 228, i32 10, i32 15, i1 false)
            %s6 = add i32 %s4, %m4\n";
    }
    text + "%y = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %s6)"
}

/// Holds 40 values at once, in the registers of any lane that is active.
fn pressure() -> String {
    let loads = (0..40).map(|index| format!("%p{index} = load volatile i32, ptr addrspace(1) %at\n"));
    loads.chain((0..40).map(|index| format!("store volatile i32 %p{index}, ptr addrspace(1) %at\n"))).collect()
}

#[test]
fn inactive_lanes_survive_spills_branches_and_calls() {
    let scanning = |name: &str, between: &str| {
        format!("define i32 @{name}(i32 %x, ptr addrspace(1) %at) noinline {{\n{}\nret i32 %y\n}}\n", scan(between))
    };
    let call = "%unused = call i32 @inner(i32 7, ptr addrspace(1) %at)";
    let functions = scanning("inner", &pressure()) + &scanning("outer", call);
    let branch =
        format!("%is_odd = trunc i32 %id to i1\nbr i1 %is_odd, label %odd, label %on\nodd:\n{call}\nbr label %on\non:");
    let inputs = inputs();
    let prefix = |id| peers(id).filter(|&peer| peer <= id).fold(0u32, |sum, id| sum.wrapping_add(inputs[id as usize]));
    let from_outer = "%y = call i32 @outer(i32 %x, ptr addrspace(1) %at)".to_owned();
    for inner in [scan(""), scan(&pressure()), scan(call), scan(&branch), from_outer] {
        for allocator in ALLOCATORS {
            for budget in [None, Some(24)] {
                let launch = Launch::new("k", 1, LANES, vec![buffer(inputs.iter().copied())]);
                let outcome = run(&kernel(&functions, &divergent(&inner)), &options(allocator, budget), &launch);
                assert_eq!(words(&outcome, 0), expected(&inputs, prefix), "{allocator:?} {budget:?}\n{inner}");
            }
        }
    }
}

#[test]
fn a_loop_that_lanes_leave_reduces_over_those_that_are_left() {
    let body = "br label %loop
        loop:
        %i = phi i32 [0, %entry], [%next, %loop]
        %sum = phi i32 [0, %entry], [%r, %loop]
        %least = call i32 @llvm.amdgcn.wave.reduce.umin.i32(i32 %id, i32 0)
        %r = add i32 %sum, %least
        %next = add i32 %i, 1
        %more = icmp ult i32 %i, %id
        br i1 %more, label %loop, label %done
        done:";
    assert_eq!(run_everywhere(&kernel("", body), 20, &[0; 20]), (0..20).map(|id| (0..=id).sum()).collect::<Vec<u32>>());
}

#[test]
fn whole_quads_compute_for_their_active_lanes() {
    let inner = "%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
        %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
        %square = mul i32 %lane, %lane
        %other = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %square, i32 177, i32 15, i32 15, i1 true)
        %y = call i32 @llvm.amdgcn.NAME.i32(i32 %other)";
    let inputs = inputs();
    for name in ["wqm", "strict.wqm", "wwm"] {
        let found = run_everywhere(&kernel("", &divergent(&inner.replace("NAME", name))), LANES, &inputs);
        assert_eq!(found, expected(&inputs, |id| ((id % wave_size()) ^ 1).pow(2)), "{name}");
    }
}

#[test]
fn a_shuffle_reads_any_lane() {
    let body = "%x = mul i32 %id, %id\n%from = sub i32 63, %id
        %r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %x, i32 %from)";
    assert_eq!(
        run_everywhere(&kernel("", body), 64, &[0; 64]),
        (0..64).map(|id| (id ^ (wave_size() - 1)).pow(2)).collect::<Vec<_>>()
    );
}
