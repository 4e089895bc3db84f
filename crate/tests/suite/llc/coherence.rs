//! The memory model is llc's. The simulator has no caches, so nothing else would show a wrong bit or a missing fence.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use regatta::Options;

use super::{judge_all, tool};
use crate::support::{assembly, gpu, mcpu};

const POINTERS: [&str; 3] = ["ptr addrspace(1) %global", "ptr %flat", "ptr addrspace(3) %local"];
const SCOPES: [&str; 5] = ["singlethread", "wavefront", "workgroup", "agent", ""];
const ORDERINGS: [&str; 5] = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
/// The statements are compiled so many to a module.
const BATCH: usize = 100;

/// A kernel for each statement. When that starts, a global load, a global store and a write to LDS are outstanding.
fn module(statements: &[String], features: &str) -> String {
    let kernel = |(index, statement): (usize, &String)| {
        let keep = match statement.contains("%r =") {
            true => format!("store {} %r, ptr addrspace(1) %global", type_of(statement)),
            false => String::new(),
        };
        format!(
            "define amdgpu_kernel void @k{index}(i64 %base, ptr addrspace(8) %buffer) #0 {{
              %id = call i32 @llvm.amdgcn.workitem.id.x()
              %wide = zext i32 %id to i64
              %address = mul i64 %wide, %base
              %global = inttoptr i64 %address to ptr addrspace(1)
              %flat = inttoptr i64 %address to ptr
              %local = inttoptr i32 %id to ptr addrspace(3)
              %private = inttoptr i32 %id to ptr addrspace(5)
              %other = getelementptr i8, ptr addrspace(1) %global, i32 %id
              store i8 1, ptr addrspace(1) %other
              %earlier = load i32, ptr addrspace(1) %global
              store i8 1, ptr addrspace(3) %local
              call void @llvm.amdgcn.s.setprio(i16 1)
              call void @llvm.amdgcn.sched.barrier(i32 0)
              {statement}
              call void @llvm.amdgcn.sched.barrier(i32 0)
              call void @llvm.amdgcn.s.setprio(i16 2)
              call void @llvm.amdgcn.sched.barrier(i32 0)
              store i32 %earlier, ptr addrspace(1) %other
              {keep}
              ret void
            }}\n"
        )
    };
    let kernels: String = statements.iter().enumerate().map(kernel).collect();
    format!(
        "{kernels}attributes #0 = {{ \"target-features\"=\"{features}\" }}
        !0 = !{{}}
        !1 = !{{i32 1}}
        !2 = !{{!\"amdgpu-synchronize-as\", !\"local\"}}
        !3 = !{{!\"amdgpu-synchronize-as\", !\"global\"}}
        !4 = !{{i32 5, i32 6}}"
    )
}

fn type_of(statement: &str) -> &str {
    let named = ["i64", "float", "double"].into_iter().find(|ty| statement.contains(&format!(", {ty} ")));
    if statement.contains("cmpxchg") { "{i32, i1}" } else { named.unwrap_or("i32") }
}

/// Regatta's lines and llc's, for each statement's kernel.
fn both_builds(folder: &Path, statements: &[String], features: &str) -> Vec<[Vec<String>; 2]> {
    let source = module(statements, features);
    std::fs::write(folder.join("k.ll"), &source).unwrap();
    let line = format!("llc-22 -mtriple=amdgcn-amd-amdhsa {} -amdgpu-atomic-optimizer-strategy=None k.ll -o -", mcpu());
    let builds = [assembly(&source, &Options::default()), tool(folder, &line).unwrap()];
    let kernel = |text: &String, index: usize| {
        let lines = text[text.find(&format!("\nk{index}:")).unwrap()..].lines();
        let lines = lines.map(|line| line.split(';').next().unwrap().trim().to_string());
        lines.take_while(|line| !line.starts_with(".amdhsa_kernel") && !line.starts_with(".size")).collect()
    };
    (0..statements.len()).map(|index| builds.each_ref().map(|text| kernel(text, index))).collect()
}

/// An access, a cache operation or the statement's end, and the earlier ones that may not have completed by then.
#[derive(Debug)]
struct Event {
    what: String,
    outstanding: BTreeSet<String>,
}

/// The counters that a line waits on until they are zero, by RDNA4's names.
fn drained(line: &str) -> Vec<&'static str> {
    let vector: &[&str] = if gpu().wave_size() == 64 { &["load", "store"] } else { &["load"] };
    let mut counters = Vec::new();
    if line.contains("vmcnt(0)") {
        counters.extend(vector);
    }
    if line.contains("lgkmcnt(0)") {
        counters.push("ds");
    }
    if let Some(name) = line.strip_suffix(" 0x0").or(line.strip_suffix(" 0")).filter(|_| line.starts_with("s_wait")) {
        let name = name.replace("vscnt", "storecnt");
        counters.extend(["load", "store", "ds"].iter().filter(|counter| name.contains(&format!("{counter}cnt"))));
    }
    counters
}

fn events(lines: &[String]) -> Vec<Event> {
    let (mut found, mut counted, mut has_started) = (Vec::new(), HashMap::<&str, Vec<String>>::new(), false);
    for line in lines {
        for counter in drained(line) {
            counted.remove(counter);
        }
        has_started |= line == "s_setprio 1";
        let mnemonic = line.split(' ').next().unwrap();
        let is_bit = |word: &&str| {
            ["glc", "slc", "dlc", "scc", "sc0", "sc1", "nt"].contains(word)
                || word.starts_with("th:")
                || word.starts_with("scope:")
        };
        let what = [mnemonic].into_iter().chain(line.split(' ').filter(is_bit)).collect::<Vec<_>>().join(" ");
        let is_access = ["global_", "flat_", "scratch_", "buffer_", "ds_"].iter().any(|unit| line.starts_with(unit));
        if has_started && is_access || line == "s_setprio 2" {
            let with_counter = |(counter, names): (&&str, &Vec<String>)| {
                names.iter().map(|name| format!("{name} on {counter}")).collect::<Vec<_>>()
            };
            found.push(Event { what: what.clone(), outstanding: counted.iter().flat_map(with_counter).collect() });
        }
        if line == "s_setprio 2" {
            break;
        }
        let returns = mnemonic.contains("atomic") && ["glc", "sc0", "RETURN"].iter().any(|bit| what.contains(bit));
        let vector = if mnemonic.contains("load") || returns { "load" } else { "store" };
        let counters: &[&str] = match mnemonic.split('_').next().unwrap() {
            _ if !is_access || mnemonic.contains("inv") => &[],
            "ds" => &["ds"],
            "flat" => &["ds", vector],
            _ => &[vector],
        };
        for &counter in counters {
            counted.entry(counter).or_default().push(if has_started { what.clone() } else { "earlier".into() });
        }
    }
    found
}

fn ordered_statements() -> Vec<String> {
    let mut all = Vec::new();
    for (scope, spaces) in SCOPES.into_iter().flat_map(|scope| [(scope, ""), (scope, "one-as")]) {
        let scope = format!("syncscope(\"{}\")", format!("{scope}-{spaces}").trim_matches('-'));
        for ordering in ORDERINGS {
            for pointer in POINTERS {
                if !matches!(ordering, "release" | "acq_rel") {
                    all.push(format!("%r = load atomic i32, {pointer} {scope} {ordering}, align 4"));
                }
                if !matches!(ordering, "acquire" | "acq_rel") {
                    all.push(format!("store atomic i32 %id, {pointer} {scope} {ordering}, align 4"));
                }
                for result in ["%r", "%unused"] {
                    all.push(format!("{result} = atomicrmw add {pointer}, i32 %id {scope} {ordering}"));
                }
                let failure = if ordering == "release" { "acquire" } else { "monotonic" };
                all.push(format!("%r = cmpxchg {pointer}, i32 %id, i32 7 {scope} {ordering} {failure}"));
            }
            if ordering != "monotonic" {
                all.extend(["", ", !mmra !2", ", !mmra !3"].map(|only| format!("fence {scope} {ordering}{only}")));
            }
        }
    }
    for pointer in POINTERS.into_iter().chain(["ptr addrspace(5) %private"]) {
        for (volatile, hint) in ["", "volatile"].into_iter().flat_map(|it| [(it, ""), (it, ", !nontemporal !1")]) {
            all.push(format!("%r = load {volatile} i32, {pointer}{hint}"));
            all.push(format!("store {volatile} i32 %id, {pointer}{hint}"));
        }
    }
    // Each bit that this GPU has in a buffer intrinsic's last operand, and the one for `volatile`.
    let known = i64::from(gpu().cache_bits().bits());
    for policy in [0, 1, 2, 4, 8, 16, 24, -1 << 31, -1 << 31 | 2].into_iter().filter(|bits| bits & 31 & !known == 0) {
        let (call, place) =
            ("@llvm.amdgcn.raw.ptr.buffer", format!("ptr addrspace(8) %buffer, i32 %id, i32 0, i32 {policy}"));
        all.push(format!("%r = call i32 {call}.load.i32({place})"));
        all.push(format!("call void {call}.store.i32(i32 %id, {place})"));
        // In an atomic, these bits mean that it returns, or on RDNA4 that it does not.
        if policy & 5 == 0 {
            all.push(format!("%r = call i32 {call}.atomic.add.i32(i32 %id, {place})"));
        }
    }
    all
}

/// The same accesses and cache operations, with the same bits, and at none of them more outstanding.
#[test]
#[ignore = "needs LLVM 22"]
fn every_ordering_has_llcs_bits_waits_and_cache_operations() {
    let statements = ordered_statements();
    let in_workgroup: Vec<String> = statements.iter().filter(|it| it.contains("\"workgroup")).cloned().collect();
    let mut batches: Vec<_> = statements.chunks(BATCH).map(|batch| (batch, "")).collect();
    if gpu().coherence.in_cu_mode.is_some() {
        batches.extend(in_workgroup.chunks(BATCH).map(|batch| (batch, "+cumode")));
    }
    judge_all(&batches, |folder, &(statements, features)| {
        let mut found = Vec::new();
        for (statement, builds) in statements.iter().zip(both_builds(folder, statements, features)) {
            let [ours, theirs] = builds.each_ref().map(|lines| events(lines));
            assert!(theirs.len() > usize::from(!statement.starts_with("fence")), "{statement}: {theirs:?}");
            let agree = |(ours, theirs): (&Event, &Event)| {
                ours.what == theirs.what && ours.outstanding.is_subset(&theirs.outstanding)
            };
            if ours.len() != theirs.len() || !ours.iter().zip(&theirs).all(agree) {
                found.push(format!("{statement} {features}\n  ours {ours:?}\n  llc  {theirs:?}"));
            }
        }
        found
    });
}

#[test]
#[ignore = "needs LLVM 22"]
fn an_atomic_is_one_instruction_where_llcs_is() {
    const PROMISES: [&str; 4] = [
        "",
        ", !amdgpu.no.remote.memory !0",
        ", !amdgpu.no.fine.grained.memory !0",
        ", !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0",
    ];
    let integers = ["xchg", "add", "sub", "and", "nand", "umax", "uinc_wrap", "usub_cond", "usub_sat"];
    let integers = integers.into_iter().flat_map(|op| [(op, "i32 %id"), (op, "i64 %wide")]);
    let floats = ["fadd", "fsub", "fmin", "fmax"].into_iter().flat_map(|op| [(op, "float 1.0"), (op, "double 1.0")]);
    let mut statements = Vec::new();
    for (op, operand) in integers.chain(floats) {
        // llc cannot select the saturating one in a flat address space, and on RDNA3 nor in LDS.
        for pointer in POINTERS.into_iter().filter(|pointer| op != "usub_sat" || pointer.contains("global")) {
            let promises =
                if pointer.contains("local") { &PROMISES[..1] } else { &PROMISES[..3 + usize::from(op == "fadd")] };
            for (scope, promise) in promises.iter().flat_map(|promise| [("agent", promise), ("", promise)]) {
                let rest = format!("syncscope(\"{scope}\") monotonic, !noalias.addrspace !4{promise}");
                statements.push(format!("%r = atomicrmw {op} {pointer}, {operand} {rest}"));
            }
        }
    }
    judge_all(&statements.chunks(BATCH).collect::<Vec<_>>(), |folder, statements| {
        let mut found = Vec::new();
        for (statement, builds) in statements.iter().zip(both_builds(folder, statements, "")) {
            let is_update =
                |line: &&String| line.contains("_atomic_") || line.starts_with("ds_") && line.contains("rtn");
            let [ours, theirs] = builds.each_ref().map(|lines| {
                lines.iter().filter(is_update).map(|line| line.split(' ').next().unwrap()).collect::<BTreeSet<_>>()
            });
            // Where there is no flat instruction, llc may ask which memory the pointer is in. A loop does as well.
            let is_split = theirs.len() > 1 && ours.iter().eq([&"flat_atomic_cmpswap"]);
            if ours.is_empty() || ours != theirs && !is_split {
                found.push(format!("{statement}: ours {ours:?}, llc {theirs:?}"));
            }
        }
        found
    });
}
