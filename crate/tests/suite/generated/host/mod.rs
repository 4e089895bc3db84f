//! C and C++ programs must give, in each lane, what the same source gives on the host. Clang makes the IR, at levels
//! from `-O0` to `-Os`, and GCC makes the host's program. The sources are in `tests/host`.
//!
//! `REGATTA_PROGRAMS` is how many of Csmith's seeds to try (`1000`), which (`500..1000`), or for how long (`60s`, or
//! `500..60s`). `REGATTA_ALLOCATORS` narrows the allocators (`ssa,fast`), and `REGATTA_GPU` names the GPU. The IR and
//! the host's results are kept in `REGATTA_CACHE`, or else under `target/tmp`, so a second run costs only Regatta's part.

mod csmith;
mod program;

use std::collections::BTreeMap;
use std::time::Instant;

use regatta::sim::{self, Launch};
use regatta::{Allocator, Options};

use super::{Amount, allocators};
use crate::support::{ALLOCATORS, buffer, describe, words};
use program::{GLOBAL_BYTES, LEVELS, Language, Program, Source};

/// What went wrong with a program.
enum Fault {
    /// An error that blames the input, and says why.
    Refused(String),
    /// A wrong result, a fault in the simulator, an internal error or a panic.
    Wrong(String),
}

fn judge(program: &Program, options: &Options) -> Result<(), Fault> {
    let compilation = match std::panic::catch_unwind(|| regatta::compile(&program.ir, options)) {
        Ok(Ok(compilation)) => compilation,
        Ok(Err(faults)) if faults[0].message.contains("internal error") => {
            return Err(Fault::Wrong(describe(&program.ir, &faults[0])));
        }
        Ok(Err(faults)) => return Err(Fault::Refused(faults[0].message.clone())),
        Err(_) => return Err(Fault::Wrong("the compiler panicked".into())),
    };
    run(program, &compilation.assembly.text).map_err(Fault::Wrong)
}

fn run(program: &Program, assembly: &str) -> Result<(), String> {
    let lanes = &program.lanes;
    let inputs = lanes.iter().flat_map(|lane| [lane.input as u32, (lane.input >> 32) as u32]);
    let arguments = vec![buffer(inputs), buffer(vec![0; lanes.len() * GLOBAL_BYTES / 4])];
    let launch = Launch::new("lanes", 1, lanes.len() as u32, arguments);
    let outcome = sim::run(assembly, &launch).map_err(|fault| describe(assembly, &fault))?;
    for (index, (lane, &[low, high])) in lanes.iter().zip(words(&outcome, 0).as_chunks().0).enumerate() {
        let result = u64::from(high) << 32 | u64::from(low);
        if result != lane.result {
            return Err(format!("lane {index} gives {result:#x}, and the host {:#x}", lane.result));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Tally {
    right: usize,
    wrong: usize,
    /// How often each message came.
    refusals: BTreeMap<String, usize>,
}

impl Tally {
    /// Under each allocator. One of them is short of registers if `squeezed` names it.
    fn add(&mut self, program: &Program, squeezed: Option<Allocator>) {
        for allocator in allocators() {
            let max_vgprs = (squeezed == Some(allocator)).then_some(48);
            match judge(program, &Options { allocator, max_vgprs, ..Options::default() }) {
                Ok(()) => continue,
                Err(Fault::Refused(message)) => {
                    println!("{}: refused: {message}", program.path.display());
                    *self.refusals.entry(message).or_default() += 1;
                }
                Err(Fault::Wrong(problem)) => {
                    println!("{}: {allocator:?}, at most {max_vgprs:?} VGPRs: {problem}", program.path.display());
                    self.wrong += 1;
                }
            }
            return;
        }
        self.right += 1;
    }

    fn conclude(&self) {
        let refused: usize = self.refusals.values().sum();
        println!("{} programs gave the right results, {} did not, and {refused} were refused", self.right, self.wrong);
        for (message, count) in &self.refusals {
            println!("{count:6} {message}");
        }
        assert!(!allocators().is_empty(), "no allocator was tried");
        assert_eq!(self.wrong, 0, "programs went wrong");
        assert!(self.right > 20 * refused, "too few of the programs compile");
    }
}

fn judge_seeds(program: fn(u64) -> Option<Program>) {
    let (amount, start, mut tally) = (Amount::wanted("20"), Instant::now(), Tally::default());
    for seed in amount.seeds.take_while(|_| start.elapsed() < amount.time) {
        if let Some(program) = program(seed) {
            tally.add(&program, ALLOCATORS.get(seed as usize % 7).copied());
        }
        if seed % 500 == 499 {
            println!("up to seed {seed}: {} right, {} wrong", tally.right, tally.wrong);
        }
    }
    tally.conclude();
}

#[test]
#[ignore = "needs Csmith, clang-22 and GCC"]
fn csmith_programs_do_what_they_do_on_the_host() {
    judge_seeds(csmith::program);
}

#[test]
#[ignore = "needs Csmith, clang-22 and GCC"]
fn csmith_globals_end_as_they_do_on_the_host() {
    judge_seeds(csmith::program_with_globals);
}

fn library_program(name: &str, text: &str, flags: &[&str]) -> Program {
    let source = || Some(Source { text: text.to_owned(), inputs: program::inputs(1) });
    Program::cached(&format!("{name}{}", flags.concat()), Language::Cpp, text, flags, source).expect("every lane ends")
}

#[test]
#[ignore = "needs clang-22, GCC and libstdc++'s headers"]
fn library_algorithms_do_what_they_do_on_the_host() {
    let drivers = [
        ("sorting", include_str!("../../../host/sorting.cpp")),
        ("sequences", include_str!("../../../host/sequences.cpp")),
        ("utilities", include_str!("../../../host/utilities.cpp")),
    ];
    let mut tally = Tally::default();
    for (name, text) in drivers {
        for level in LEVELS {
            tally.add(&library_program(name, text, &[level]), None);
        }
        // The library's own functions stay functions too.
        for level in ["-O2", "-Os"] {
            tally.add(&library_program(name, text, &[level, "-fno-inline"]), None);
        }
    }
    tally.conclude();
}

#[test]
#[ignore = "needs Csmith, clang-22 and GCC"]
fn the_comparison_with_the_host_notices_a_wrong_opcode() {
    let program = (0..).find_map(csmith::program).expect("some seed gives a program");
    let assembly = crate::support::assembly(&program.ir, &Options::default());
    assert_eq!(run(&program, &assembly), Ok(()));
    assert!(run(&program, &assembly.replace("v_xor_b32", "v_or_b32")).is_err());
}
