//! The integration tests, in one binary so that they link once.
#![cfg(not(target_arch = "wasm32"))]

mod agreement;
mod allocation;
mod architecture;
mod builds;
mod checker;
mod cli;
mod control_flow;
mod dpp;
mod emit;
mod events;
mod final_code;
mod fuzz;
mod gallery;
mod generated;
mod golden;
mod inspect;
mod known_cases;
mod launch_form;
mod limits;
mod llc;
mod llvm_ir;
mod machine_code;
mod manual;
mod operations;
mod outputs;
mod report;
mod report_totals;
mod rir;
mod runtime;
mod scheduling;
mod selection;
mod simulator;
mod support;
mod target;
mod tours;
