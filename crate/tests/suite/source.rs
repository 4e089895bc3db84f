//! HIP, CUDA and OpenCL as input. The tests that are ignored need clang, and `REGATTA_GPU` names their GPU.

mod builtins;
mod command;
mod examples;
mod maths;
mod pointers;
mod printing;

use regatta::mc::{self, Module};
use regatta::sim::{self, Argument, DataType, Launch, Observer, Outcome, Values};

use crate::cli::Folder;
use crate::support::gpu;

/// With Regatta's own headers, also where ROCm is installed.
#[track_caller]
fn compiled(name: &str, source: &str, clang_options: &str) -> Module {
    let folder = Folder::new();
    folder.write(name, source);
    let line =
        format!("compile {name} --target {} -- -nogpuinc -Wno-unused-command-line-argument {clang_options}", gpu());
    mc::parse(&folder.output(&line)).unwrap()
}

#[track_caller]
fn launch(module: &Module, kernel: &str, groups: u32, block: u32, args: Vec<Argument>) -> Outcome {
    let launch = Launch::new(kernel, groups, block, args);
    sim::observe(module, "", &launch, Observer::default()).unwrap().0
}

fn longs(bits: impl IntoIterator<Item = u64>) -> Argument {
    Argument::Buffer(Values::from_bits(DataType::U64, bits))
}

fn longs_of(outcome: &Outcome, argument: usize) -> Vec<u64> {
    outcome.buffers[argument].as_ref().expect("it is a buffer").bits().collect()
}
