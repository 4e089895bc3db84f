//! Races are reported, and what barriers and atomics order is not.

use regatta::profile::Profile;
use regatta::sim::recorder::RaceKind;

use super::profile;

const BARRIER: &str = "fence syncscope(\"workgroup\") release
    call void @llvm.amdgcn.s.barrier()
    fence syncscope(\"workgroup\") acquire";

/// `%own` is the lane's word of LDS and `%other` that of the other wave's lane; `%out` is its word of a buffer, and
/// `%peer` that of the other workgroup's lane. The body starts at line 13.
fn run(body: &str, groups: u32) -> Profile {
    run_on("gfx942", body, groups)
}

fn run_on(gpu: &str, body: &str, groups: u32) -> Profile {
    let source = format!(
        "@s = internal addrspace(3) global [128 x i32] undef
         define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %flag) \"target-cpu\"=\"{gpu}\" {{
           %t = call i32 @llvm.amdgcn.workitem.id.x()
           %group = call i32 @llvm.amdgcn.workgroup.id.x()
           %u = xor i32 %t, 64
           %own = getelementptr i32, ptr addrspace(3) @s, i32 %t
           %other = getelementptr i32, ptr addrspace(3) @s, i32 %u
           %out = getelementptr [128 x i32], ptr addrspace(1) %p, i32 %group, i32 %t
           %next = xor i32 %group, 1
           %peer = getelementptr [128 x i32], ptr addrspace(1) %p, i32 %next, i32 %t
           br label %body
         body:
           {body}
           ret void
         }}"
    );
    let zeros = r#"{"type": "u32", "count": 256, "fill": "zeros"}"#;
    profile(&source, &format!(r#"{{"groups": [{groups}, 1, 1], "block": [128, 1, 1], "args": [{zeros}, {zeros}]}}"#))
}

/// Each race's kind, with the lines of the IR in ascending order.
fn found(body: &str, groups: u32) -> Vec<(RaceKind, [u32; 2])> {
    let sorted = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let races = run(body, groups).races.into_iter();
    races.map(|race| (race.kind, sorted(race.positions.map(|position| position.line.unwrap())))).collect()
}

#[test]
fn an_exchange_through_lds_needs_its_barrier() {
    let exchange = |between: &str| {
        format!(
            "store i32 %t, ptr addrspace(3) %own\n{between}\n%x = load i32, ptr addrspace(3) %other\nstore i32 %x, ptr addrspace(1) %out"
        )
    };
    assert_eq!(found(&exchange(BARRIER), 2), []);
    assert_eq!(found(&exchange(""), 2), [(RaceKind::Race, [13, 15])]);
    let message = &run(&exchange(""), 1).races[0].message;
    assert!(message.contains("wave 0 of workgroup 0") && message.contains("wave 1 of workgroup 0"), "{message}");
    assert!(
        message.contains("IR line 13") && message.contains("IR line 15") && message.contains("of LDS"),
        "{message}"
    );
}

#[test]
fn overwriting_what_another_wave_reads_needs_a_barrier_too() {
    let rounds = |between: &str| {
        format!(
            "store i32 %t, ptr addrspace(3) %own\n{BARRIER}\n%x = load i32, ptr addrspace(3) %other\n{between}
             store i32 %x, ptr addrspace(3) %own\nstore i32 %x, ptr addrspace(1) %out"
        )
    };
    assert_eq!(found(&rounds(BARRIER), 1), []);
    assert_eq!(found(&rounds(""), 1), [(RaceKind::Race, [17, 19])]);
}

#[test]
fn lanes_of_one_wave_do_not_race() {
    let body = "%n = xor i32 %t, 1\n%near = getelementptr i32, ptr addrspace(3) @s, i32 %n
        store volatile i32 %t, ptr addrspace(3) %own\n%x = load volatile i32, ptr addrspace(3) %near
        store i32 %x, ptr addrspace(1) %out";
    assert_eq!(found(body, 1), []);
}

#[test]
fn a_barrier_does_not_order_workgroups() {
    let body = format!(
        "%x = load i32, ptr addrspace(1) %peer\n{BARRIER}\n%y = add i32 %x, 1\nstore i32 %y, ptr addrspace(1) %out"
    );
    assert_eq!(found(&body, 1), []);
    assert_eq!(found(&body, 2), [(RaceKind::Race, [13, 18])]);
}

#[test]
fn waves_may_write_different_bytes_of_a_word_or_the_same_value() {
    let bytes = "%wave = lshr i32 %t, 6\n%at = getelementptr i8, ptr addrspace(1) %p, i32 %wave\nstore i8 7, ptr addrspace(1) %at";
    assert_eq!(found(bytes, 1), []);
    assert_eq!(found("store i32 7, ptr addrspace(1) %p", 2), []);
    assert_eq!(found("%wave = lshr i32 %t, 6\nstore i32 %wave, ptr addrspace(1) %p", 1), [(RaceKind::Race, [14, 14])]);
}

#[test]
fn atomics_do_not_race_with_each_other_but_do_with_plain_accesses() {
    let add = "atomicrmw add ptr addrspace(1) %peer, i32 %t monotonic";
    assert_eq!(found(&format!("%a = {add}\n%b = {}", add.replace("%peer", "%out")), 2), []);
    assert_eq!(found(&format!("%a = {add}\nstore i32 %t, ptr addrspace(1) %out"), 2), [(RaceKind::Race, [13, 14])]);
}

/// The last workgroup to count itself reads what the other wrote.
#[test]
fn an_atomic_counter_orders_workgroups() {
    let hand_over = |count: &str| {
        format!(
            "store i32 %u, ptr addrspace(1) %out\n{BARRIER}
             %first = icmp eq i32 %t, 0\nbr i1 %first, label %count, label %share
             count:\n%before = {count}\nstore i32 %before, ptr addrspace(3) @s\nbr label %share
             share:\n{BARRIER}
             %turn = load i32, ptr addrspace(3) @s\n%last = icmp eq i32 %turn, 1\nbr i1 %last, label %gather, label %end
             gather:\n%x = load i32, ptr addrspace(1) %peer\nstore i32 %x, ptr addrspace(1) %out\nbr label %end
             end:"
        )
    };
    assert_eq!(found(&hand_over("atomicrmw add ptr addrspace(1) %flag, i32 1 acq_rel"), 2), []);
    assert_eq!(found(&hand_over("add i32 %group, 0"), 2), [(RaceKind::Race, [13, 31])]);
}

/// On some GPUs an atomic store has no bits of its own, and a nontemporal one has those of a scope.
#[test]
fn a_flag_orders_workgroups_on_every_kind_of_gpu() {
    for gpu in ["gfx942", "gfx1100", "gfx1201"] {
        let races = |load: &str| {
            let body = format!(
                "%first = icmp eq i32 %group, 0\nbr i1 %first, label %give, label %take
                 give:\nstore i32 %u, ptr addrspace(1) %out, !nontemporal !{{i32 1}}\n{BARRIER}
                 %one = icmp eq i32 %t, 0\nbr i1 %one, label %raise, label %end
                 raise:\nstore atomic i32 1, ptr addrspace(1) %flag release, align 4\nbr label %end
                 take:\n%seen = {load}\n%set = icmp eq i32 %seen, 1\nbr i1 %set, label %read, label %end
                 read:\n%x = load i32, ptr addrspace(1) %peer, !nontemporal !{{i32 1}}
                 store i32 %x, ptr addrspace(1) %out\nbr label %end
                 end:"
            );
            run_on(gpu, &body, 2).races.len()
        };
        assert_eq!(races("load atomic i32, ptr addrspace(1) %flag acquire, align 4"), 0, "{gpu}");
        assert_eq!(races("add i32 %group, 0"), 1, "{gpu}");
    }
}

#[test]
fn a_split_barrier_orders_only_what_came_before_its_signal() {
    let (store, signal) = ("store i32 %t, ptr addrspace(3) %own", "call void @llvm.amdgcn.s.barrier.signal(i32 -1)");
    let (load, wait) = ("%x = load i32, ptr addrspace(3) %other", "call void @llvm.amdgcn.s.barrier.wait(i16 -1)");
    let races = |steps: [&str; 4]| {
        let body = steps.join("\nfence syncscope(\"workgroup\") acq_rel\n") + "\nstore i32 %x, ptr addrspace(1) %out";
        run_on("gfx1201", &body, 1).races.len()
    };
    assert_eq!(races([store, signal, wait, load]), 0);
    assert_eq!(races([signal, store, wait, load]), 1);
    assert_eq!(races([store, signal, load, wait]), 1);
}

#[test]
fn a_read_of_what_nothing_wrote_is_reported() {
    let lds = "%x = load volatile i32, ptr addrspace(3) %own\nstore i32 %x, ptr addrspace(1) %out";
    assert_eq!(found(lds, 1), [(RaceKind::UnwrittenRead, [13, 13])]);
    let scratch = |index: &str| {
        format!(
            "%a = alloca [128 x i32], addrspace(5)\n%w = getelementptr i32, ptr addrspace(5) %a, i32 %t
             store volatile i32 1, ptr addrspace(5) %w\n%r = getelementptr i32, ptr addrspace(5) %a, i32 {index}
             %x = load volatile i32, ptr addrspace(5) %r\nstore i32 %x, ptr addrspace(1) %out"
        )
    };
    assert_eq!(found(&scratch("%t"), 1), []);
    assert_eq!(found(&scratch("%u"), 1), [(RaceKind::UnwrittenRead, [17, 17])]);
}

/// `!invariant.load` is a lie here, which makes the compiler use the scalar cache.
#[test]
fn a_scalar_load_of_what_the_kernel_wrote_is_reported() {
    let body = |promise: &str| {
        format!(
            "store i32 %u, ptr addrspace(1) %out\n{BARRIER}
             %word = getelementptr i32, ptr addrspace(1) %p, i32 %next\n%x = load i32, ptr addrspace(1) %word{promise}
             store i32 %x, ptr addrspace(1) %peer"
        )
    };
    assert_eq!(found(&body(""), 1), []);
    assert_eq!(found(&body(", !invariant.load !{}"), 1), [(RaceKind::StaleScalarLoad, [13, 18])]);
}
