//! Random programs, compiled every way and simulated, must do what a lane-by-lane interpreter says.
//!
//! `REGATTA_PROGRAMS` is how many to try (`1000`), from which seed (`500..1000`), or for how long (`60s`).
//! `REGATTA_ALLOCATORS` narrows the allocators (`ssa,fast`), and `REGATTA_GPU` names the GPU.

mod amount;
mod code;
mod graph;
mod host;
mod interpreter;
mod program;

use std::time::{Duration, Instant};

use fastrand::Rng;
use regatta::ir::text;
use regatta::sim::{self, Launch};
use regatta::trace::Level;
use regatta::{Allocator, Compilation, Options, Pass};

use crate::support::{buffer, describe, value, words};
pub use amount::{Amount, allocators};
use code::{LANE_WORDS, TABLE_WORDS};
pub use program::random_program;

/// A program, its inputs and what it should leave in `out`.
pub struct Trial<'a> {
    source: &'a str,
    pub launch: Launch,
    pub expected: Vec<u32>,
}

impl<'a> Trial<'a> {
    /// For a kernel `main(out, table, seed)`. `None` if it runs too long.
    pub fn new(source: &'a str, seed: u64) -> Result<Option<Self>, String> {
        let (program, _) = regatta::read(source).map_err(|faults| describe(source, &faults[0]))?;
        let mut rng = Rng::with_seed(!seed);
        // A matrix product needs whole waves.
        let lanes =
            if source.contains("v_mfma") || source.contains("v_wmma") { 64 } else { [64, 64, 37, 70][rng.usize(..4)] };
        let buffers = [vec![0; lanes * LANE_WORDS], (0..TABLE_WORDS).map(|_| rng.u32(..)).collect()];
        let scalar = rng.u32(..);
        let expected = interpreter::interpret(&program, lanes, &buffers, &[scalar]);
        let arguments = buffers.into_iter().map(buffer).chain([value(scalar)]).collect();
        let launch = Launch { max_steps: 200_000, ..Launch::new("main", 1, lanes as u32, arguments) };
        Ok(expected.map(|mut buffers| Self { source, launch, expected: buffers.swap_remove(0) }))
    }

    fn check(&self, compilation: &Compilation) -> Result<(), String> {
        let assembly = &compilation.assembly.text;
        let outcome = sim::run(assembly, &self.launch).map_err(|fault| describe(assembly, &fault))?;
        match words(&outcome, 0).iter().zip(&self.expected).position(|(got, wanted)| got != wanted) {
            Some(index) => Err(format!("wrong result: word {} of lane {}", index % LANE_WORDS, index / LANE_WORDS)),
            None => Ok(()),
        }
    }

    /// Also compiles and runs each snapshot that the options ask for, from its text.
    pub fn run(&self, options: &Options) -> Result<Compilation, String> {
        let compilation = compile_within(self.source, options)?;
        self.check(&compilation)?;
        compilation.snapshots.iter().try_for_each(|(pass, program)| {
            let again = compile_within(&text::print(program), &Options { snapshots: Vec::new(), ..options.clone() });
            again.and_then(|again| self.check(&again)).map_err(|problem| format!("printed after {pass:?}: {problem}"))
        })?;
        Ok(compilation)
    }
}

/// Follows each piece of advice to raise a cap, in the options or in the text.
pub fn compile_within(source: &str, options: &Options) -> Result<Compilation, String> {
    let options = &Options { target: options.target.or(Some(crate::support::gpu())), ..options.clone() };
    let (mut source, mut options) = (source.to_owned(), options.clone());
    loop {
        let fault = match std::panic::catch_unwind(|| regatta::compile(&source, &options)) {
            Ok(Ok(compilation)) => return Ok(compilation),
            Ok(Err(mut faults)) => faults.swap_remove(0),
            Err(_) => return Err("the compiler panicked".into()),
        };
        let caps = format!("with caps of {:?} VGPRs and {:?} SGPRs", options.max_vgprs, options.max_sgprs);
        if let Some((directive, count)) =
            fault.remedy.strip_prefix("raise .").and_then(|rest| rest.split_once(" to at least "))
        {
            let raised = |line: &str| match line.trim_start().starts_with(&format!(".{directive}")) {
                true => format!("  .{directive} {count}\n"),
                false => format!("{line}\n"),
            };
            let edited: String = source.lines().map(raised).collect();
            if std::mem::replace(&mut source, edited) != source {
                continue;
            }
        }
        let says = |text| fault.message.contains(text) || fault.remedy.contains(text);
        let cap = if says("the SGPR cap") { &mut options.max_sgprs } else { &mut options.max_vgprs };
        let needed = fault.remedy.split_once("at least ").and_then(|(_, count)| count.parse().ok());
        match cap.filter(|&cap| cap < 128).zip(needed) {
            Some((old, needed)) => *cap = Some(u16::max(needed, old + 1)),
            None => return Err(format!("{}\n{caps}", describe(&source, &fault))),
        }
    }
}

/// Each allocator, with room to spare and with the least that works. The optional passes are on in one of the two.
fn configurations(seed: u64, allocators: &[Allocator]) -> Vec<Options> {
    let mut rng = Rng::with_seed(seed.rotate_left(32));
    let mut all = Vec::new();
    for &allocator in allocators {
        let (dpp_combine, anti_dep) = (rng.bool(), rng.bool());
        let roomy = Options { allocator, dpp_combine, anti_dep, ..Options::default() };
        // A budget is divided between VGPRs and AGPRs only if each half holds the widest instruction.
        let caps = if program::has_matrices(seed) { [2, 36, 52, 64] } else { [2, 2, 10, 16] };
        let (max_vgprs, max_sgprs) = (Some(caps[rng.usize(..4)]), [Some(6), Some(6), Some(20), None][rng.usize(..4)]);
        all.push(Options { max_vgprs, max_sgprs, dpp_combine: !dpp_combine, anti_dep: !anti_dep, ..roomy.clone() });
        all.push(roomy);
    }
    let special = rng.usize(..all.len());
    match rng.usize(..8) {
        pass @ 0..5 => all[special].snapshots = vec![Pass::ALL[pass]],
        5 => all[special].trace = Level::Step,
        _ => {}
    }
    all
}

/// What failures of one kind have in common.
fn gist(problem: &str) -> String {
    problem.chars().filter(char::is_ascii_alphabetic).take(24).collect()
}

/// Drops and simplifies lines for as long as the program is valid and still fails in the same way.
fn shrink(source: &str, seed: u64, options: &Options, problem: &str) -> String {
    let fails = |lines: &[String]| {
        let source = lines.join("\n");
        matches!(Trial::new(&source, seed), Ok(Some(trial)) if trial.run(options).is_err_and(|now| gist(&now) == gist(problem)))
    };
    let mut lines: Vec<String> = source.lines().map(String::from).collect();
    let deadline = Instant::now() + Duration::from_secs(10);
    loop {
        let before = lines.clone();
        for index in (0..lines.len()).rev().take_while(|_| Instant::now() < deadline) {
            let old = lines.remove(index);
            if fails(&lines) {
                continue;
            }
            let result = old.split_once(" = ").filter(|_| !old.contains("_mov_b32")).map(|(result, _)| result);
            let moves = result.into_iter().flat_map(|def| ["v", "s"].map(|unit| format!("{def} = {unit}_mov_b32 4")));
            let jumps = old.split(", ").skip(1).filter(|_| old.starts_with("  br")).map(|to| format!("  br {to}"));
            lines.insert(index, String::new());
            let simpler = moves.chain(jumps).any(|line| {
                lines[index] = line;
                fails(&lines)
            });
            if !simpler {
                lines[index] = old;
            }
        }
        if lines == before {
            return lines.join("\n");
        }
    }
}

#[test]
fn compiled_programs_do_what_their_lanes_would() {
    let (Amount { seeds, time }, allocators) = (Amount::wanted("16"), allocators());
    let (start, mut passed, mut endless) = (Instant::now(), 0, 0);
    let mut failures: Vec<String> = Vec::new();
    for seed in seeds {
        if start.elapsed() > time || failures.len() >= 20 {
            break;
        }
        let source = random_program(seed);
        let trial = Trial::new(&source, seed).unwrap_or_else(|problem| panic!("{source}\nseed {seed}: {problem}"));
        for options in configurations(seed, &allocators) {
            let outcome = match &trial {
                Some(trial) => trial.run(&options).map(drop),
                None => compile_within(&source, &options).map(drop),
            };
            if let Err(problem) = outcome {
                if !failures.iter().any(|known| gist(known) == gist(&problem)) {
                    println!("{}\n{options:?}", shrink(&source, seed, &options, &problem));
                }
                println!("seed {seed}, {:?}: {problem}\n", options.allocator);
                failures.push(problem);
                break;
            }
        }
        *if trial.is_some() { &mut passed } else { &mut endless } += 1;
    }
    assert!(failures.is_empty(), "{} of {} programs failed", failures.len(), passed + endless);
    println!("{passed} programs gave the right results; {endless} more ran too long, and were only compiled");
    assert!(endless <= 2 + passed / 4, "too few of the programs end");
}

#[test]
fn the_comparison_notices_wrong_mask_code() {
    let mut noticed = Vec::new();
    for seed in 0..12 {
        let source = random_program(seed);
        let Some(trial) = Trial::new(&source, seed).unwrap() else { continue };
        let mut compilation = trial.run(&Options::default()).unwrap();
        let gpu = crate::support::gpu();
        let [flip, and] = [gpu.mask_ops().andn2, gpu.mask_ops().and].map(|op| format!("{} exec", gpu.mnemonic(op)));
        let broken = compilation.assembly.text.replace(&flip, &and);
        if std::mem::replace(&mut compilation.assembly.text, broken) != compilation.assembly.text {
            noticed.push(trial.check(&compilation).is_err());
        }
    }
    assert!(2 * noticed.iter().filter(|&&noticed| noticed).count() > noticed.len(), "{noticed:?}");
}
