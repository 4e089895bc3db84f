//! Facts about a function, computed on demand and never kept up to date: a pass that changes what one of them describes
//! computes it again.
//!
//! [`Cfg`], [`dominators`], [`cycles`], [`divergence`] and [`forward`] need only numbered blocks and their edges, so they serve LLVM
//! IR and final machine code too. The rest is about machine IR. [`edit`] and [`ssa_updater`] are the two that change
//! it, and are here because passes may not import each other.

mod cfg;
pub mod cycles;
pub mod dependences;
pub mod divergence;
pub mod dominators;
pub mod edit;
pub mod forward;
pub mod frontiers;
mod liveness;
pub mod pairs;
pub mod registers;
pub mod ssa_updater;
pub mod tables;
pub mod variables;
pub mod verify;

pub use crate::ir::BlockId;
pub use cfg::Cfg;
pub use liveness::Liveness;
