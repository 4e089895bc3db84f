//! Allocation alone: the default allocator beside regalloc2's Ion, on the same programs with the same registers.
//!
//! Each time is the least of several runs, taken in turn. Ion keeps its context from run to run, as Cranelift has it do.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod ion;
mod programs;

use std::time::{Duration, Instant};

use programs::Shape;
use regalloc2::{Ctx, RegallocOptions};
use regatta::trace::Trace;
use regatta::{Allocator, Options, Pass};

const REGISTERS: u16 = 32;
const RUNS: usize = 15;

fn main() {
    println!("instructions  block  live    Ion ms  Regatta ms  ratio  Ion's moves  Regatta's");
    let mut ratios = Vec::new();
    for instructions in [200, 2000, 20_000] {
        for block_length in [8, 80] {
            for live in [12, 28, 48] {
                ratios.push(compare(Shape { instructions, live, block_length }));
            }
        }
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("geometric mean {mean:.2}, least {:.2}", ratios.into_iter().fold(f64::MAX, f64::min));
}

/// Prints a row, and returns Ion's time over ours. Moves include spills and reloads.
fn compare(shape: Shape) -> f64 {
    let options = Options { max_vgprs: Some(REGISTERS), snapshots: vec![Pass::Exec], ..Options::default() };
    let mut compilation = regatta::compile(&programs::generate(shape, 1), &options).expect("the program is valid");
    let function = compilation.snapshots.remove(0).1.functions.remove(0);
    let (translated, machine, mut context) = (ion::Function::new(&function), ion::machine(REGISTERS), Ctx::default());
    let validating = RegallocOptions { validate_ssa: true, ..RegallocOptions::default() };
    let ion_moves = regalloc2::run(&translated, &machine, &validating).expect("Ion takes the program").edits.len();

    let (mut theirs, mut ours, mut our_moves) = (Duration::MAX, Duration::MAX, 0);
    for _ in 0..RUNS {
        let start = Instant::now();
        regalloc2::run_with_ctx(&translated, &machine, &RegallocOptions::default(), &mut context).unwrap();
        theirs = theirs.min(start.elapsed());

        let mut function = function.clone();
        let start = Instant::now();
        regatta::alloc::run(&mut function, Allocator::Ssa, &mut Trace::default()).unwrap();
        ours = ours.min(start.elapsed());
        our_moves = function.insts().filter(|inst| inst.cause.is_from_allocation()).count();
    }
    let Shape { instructions, live, block_length } = shape;
    let ([theirs, ours], ratio) = ([theirs, ours].map(|time| time.as_secs_f64() * 1e3), theirs.div_duration_f64(ours));
    println!(
        "{instructions:12} {block_length:6} {live:5} {theirs:9.3} {ours:11.3} {ratio:6.2} {ion_moves:12} {our_moves:10}"
    );
    ratio
}
