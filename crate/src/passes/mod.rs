//! Passes over machine IR. None imports another; `pipeline/function.rs` gives their order.

pub mod antidep;
pub mod branches;
pub mod clauses;
pub mod delays;
pub mod dpp;
pub mod errata;
pub mod exec;
pub mod hazards;
pub mod lane_reads;
pub mod m0;
pub mod markers;
pub mod null;
pub mod pairs;
pub mod schedule;
pub mod scratch_buffer;
pub mod shift_amounts;
pub mod structurize;
pub mod vcc;
pub mod waits;
pub mod whole_wave;
