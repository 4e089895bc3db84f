//! The address matrix: every kind of address, passed on in every way, in kernels and in callees.
//!
//! A program takes the address of an object with known content, sends it along some [`Way`]s, and then loads through
//! it and compares it. The expected results come from a model of which word each lane's pointer points to.
//!
//! `REGATTA_ADDRESSES` is how many random programs to try (`1000`), from which seed (`500..1000`), or for how long
//! (`60s`).

mod objects;
mod program;
mod ways;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use regatta::sim::{self, Launch};

use crate::generated::compile_within;
use crate::support::{ALLOCATORS, assembly, buffer, describe, options, simulate, words};
use objects::Kind;
use program::{Case, LANES, Program};
use ways::Way;

/// The seeds that an environment variable asks for: so many (`1000`), a range (`500..1000`), or for so long (`60s`).
fn seeds(variable: &str, default_count: u64) -> impl Iterator<Item = u64> + use<> {
    let amount = std::env::var(variable).unwrap_or(default_count.to_string());
    let number = |text: &str| text.parse().unwrap_or_else(|_| panic!("{variable} is like 1000, 500..1000 or 60s"));
    let (seeds, time) = match (amount.strip_suffix('s'), amount.split_once("..")) {
        (Some(seconds), _) => (0..u64::MAX, Duration::from_secs(number(seconds))),
        (_, Some((first, end))) => (number(first)..number(end), Duration::MAX),
        _ => (0..number(&amount), Duration::MAX),
    };
    let start = Instant::now();
    seeds.take_while(move |_| start.elapsed() <= time)
}

fn run(program: &Program, assembly: &str) -> Result<(), String> {
    let outcome = sim::run(assembly, &program.launch).map_err(|fault| describe(assembly, &fault))?;
    let results = words(&outcome, 0);
    for (observation, got) in program.observations.iter().zip(results.chunks(LANES)) {
        if got != observation.expected {
            return Err(format!("{}: got {got:?}, and expected {:?}", observation.what, observation.expected));
        }
    }
    Ok(())
}

/// What goes wrong under any allocator, if anything.
fn failure(program: &Program, max_vgprs: Option<u16>) -> Option<String> {
    ALLOCATORS.into_iter().find_map(|allocator| {
        let compiled = compile_within(&program.source, &options(allocator, max_vgprs));
        let problem = compiled.and_then(|compilation| run(program, &compilation.assembly.text)).err()?;
        Some(format!("{:?}, {allocator:?}: {problem}", program.case))
    })
}

#[track_caller]
fn report(failures: &[(String, Program)]) {
    let Some((_, shortest)) = failures.iter().min_by_key(|(_, program)| program.source.len()) else { return };
    let problems: Vec<&str> = failures.iter().map(|(problem, _)| problem.as_str()).collect();
    panic!("{}\n{:?} is above. All failures:\n{}", shortest.source, shortest.case, problems.join("\n"));
}

/// For each case, one program that tries each of the ways once.
fn matrix(ways: impl IntoIterator<Item = Way>) -> impl Iterator<Item = Program> {
    let routes: Vec<_> = ways.into_iter().map(|way| vec![way]).collect();
    Case::all().zip(0..).map(move |(case, seed)| Program::new(case, &routes, Rng::with_seed(seed)))
}

fn random_program(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let cases: Vec<Case> = Case::all().collect();
    let case = Case { may_be_promoted: rng.bool(), ..cases[rng.usize(..cases.len())] };
    let routes: Vec<Vec<Way>> = (0..rng.usize(1..4))
        .map(|_| (0..rng.usize(1..=ways::LONGEST_ROUTE)).map(|_| Way::ALL[rng.usize(..Way::ALL.len())]).collect())
        .collect();
    Program::new(case, &routes, rng)
}

fn check_matrix(wanted: impl Fn(Case) -> bool) {
    let programs = matrix(Way::ALL).filter(|program| wanted(program.case));
    report(&programs.filter_map(|program| Some((failure(&program, None)?, program))).collect::<Vec<_>>());
}

#[test]
fn every_address_passes_every_way_in_a_kernel() {
    check_matrix(|case| !case.in_callee);
}

#[test]
fn every_address_passes_every_way_in_a_callee() {
    check_matrix(|case| case.in_callee);
}

#[test]
fn addresses_pass_along_random_routes() {
    let (mut failures, mut count) = (Vec::new(), 0);
    for seed in seeds("REGATTA_ADDRESSES", 40) {
        let program = random_program(seed);
        // A low cap makes the frame hold spills as well as objects.
        if let Some(problem) = failure(&program, (seed % 3 == 0).then_some(8)) {
            failures.push((format!("seed {seed}, {problem}"), program));
        }
        count += 1;
        if failures.len() >= 20 {
            break;
        }
    }
    report(&failures);
    println!("{count} programs gave the right results");
}

/// The smallest programs that need the frame pointer itself as a value: in a phi, and as half of a flat address.
#[test]
fn the_frame_pointer_is_a_value_like_any_other() {
    let walk = "%p = phi ptr addrspace(5) [ %slot, %start ], [ %next, %loop ]
        %next = getelementptr i8, ptr addrspace(5) %p, i32 4
        %r = load volatile i32, ptr addrspace(5) %p
        %done = icmp ne i32 %r, 5
        %first = call i1 @llvm.amdgcn.readfirstlane.i1(i1 %done)
        br i1 %first, label %exit, label %loop";
    let compare = "%flat = addrspacecast ptr addrspace(5) %slot to ptr
        %differs = icmp ne ptr %other, %flat
        %r = select i1 %differs, i32 6, i32 0
        br label %exit";
    for body in [walk, compare] {
        let source = format!(
            "define internal i32 @f(ptr %other) noinline {{
            start:
              %slot = alloca <2 x i32>, addrspace(5)
              store volatile <2 x i32> <i32 5, i32 6>, ptr addrspace(5) %slot
              br label %loop
            loop:
              {body}
            exit:
              ret i32 %r
            }}
            define amdgpu_kernel void @k(ptr %out) {{
              %r = call i32 @f(ptr %out)
              store i32 %r, ptr %out
              ret void
            }}
            declare i1 @llvm.amdgcn.readfirstlane.i1(i1)"
        );
        for allocator in ALLOCATORS {
            let assembly = assembly(&source, &options(allocator, None));
            assert_eq!(words(&simulate(&assembly, &Launch::new("k", 1, 1, vec![buffer([0])])), 0), [6], "{assembly}");
        }
    }
}

#[test]
fn the_comparison_notices_a_wrong_frame_address() {
    let case = Case::all().find(|case| case.kind == Kind::FirstSlot && case.in_callee).unwrap();
    let program = Program::new(case, &[vec![Way::UniformSwaps]], Rng::with_seed(0));
    let right = assembly(&program.source, &Default::default());
    assert_eq!(run(&program, &right), Ok(()));
    // The address becomes that of the next word, wherever it is copied to a scalar.
    let spoil = |line: &str| match line.trim_start().starts_with("s_mov_b32") && line.ends_with(", s32") {
        true => line.replace("s_mov_b32", "s_add_i32") + ", 4\n",
        false => format!("{line}\n"),
    };
    assert!(run(&program, &right.lines().map(spoil).collect::<String>()).is_err(), "{right}");
}

/// This judges the programs and their model, not Regatta's compiler. It leaves out callees, where llc 22 overwrites scc
/// as it works out a frame address between a comparison and its select, and fails on some `inreg` arguments.
#[test]
#[ignore = "needs llc-22"]
fn llc_agrees_with_the_model() {
    let mut failures = Vec::new();
    // llc refuses a scalar constraint on what it keeps in a VGPR.
    for program in
        matrix(Way::ALL.into_iter().filter(|&way| way != Way::ScalarAssembly)).filter(|program| !program.case.in_callee)
    {
        let mut llc = Command::new("llc-22");
        llc.args(["-mtriple=amdgcn-amd-amdhsa", &crate::support::mcpu()]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut llc = llc.spawn().expect("llc-22 is installed");
        llc.stdin.take().unwrap().write_all(program.source.as_bytes()).unwrap();
        let output = llc.wait_with_output().unwrap();
        let verdict = match output.status.success() {
            true => run(&program, &String::from_utf8_lossy(&output.stdout)),
            false => Err("llc failed".into()),
        };
        if let Err(problem) = verdict {
            failures.push((format!("{:?}: {problem}", program.case), program));
        }
    }
    report(&failures);
}
