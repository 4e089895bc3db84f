//! Facts about a function, computed on demand and never kept up to date.

mod cfg;
pub mod cycles;
pub mod dependences;
pub mod divergence;
pub mod dominators;
pub mod edit;
pub mod frontiers;
pub mod lists;
mod liveness;
pub mod registers;
pub mod ssa_updater;
pub mod tables;
pub mod verify;

pub use crate::ir::BlockId;
pub use cfg::Cfg;
pub use liveness::Liveness;
