//! The `regatta` command.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod arguments;
mod compile;
mod explain;
mod failure;
mod files;
#[cfg(target_os = "linux")]
mod heap;
mod run;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, Command};

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Compile(arguments) => compile::command(&arguments),
        Command::Run(arguments) => run::command(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "regatta", &mut script);
            files::print(&script)
        }
    };
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
