//! The `regatta` command.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod arguments;
mod arrays;
mod builds;
mod clang;
mod compile;
mod diff;
mod explain;
mod failure;
mod files;
mod inspect;
mod language;
mod objects;
mod outputs;
mod platform;
mod progress;
mod run;
mod thresholds;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use self::arguments::{Arguments, Command};
use self::outputs::Outputs;

/// It takes 0.15 ms longer to start than glibc's allocator, and compiles Triton's kernels 8% faster.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let matches = Arguments::command().get_matches();
    let result = match Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command {
        Command::Compile(arguments) => compile::command(&arguments),
        Command::Inspect(arguments) => inspect::command(&arguments),
        Command::Diff(arguments) => diff::command(&arguments),
        Command::Run(arguments) => run::command(&arguments, &arguments::given_compile_options(&matches)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "regatta", &mut script);
            let mut outputs = Outputs::new(&[]);
            outputs.add(Path::new("-"), script).and_then(|()| outputs.commit())
        }
    };
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
