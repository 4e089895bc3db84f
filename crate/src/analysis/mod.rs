//! Facts about a function, computed on demand and never kept up to date.

mod cfg;
mod liveness;

pub use cfg::Cfg;
pub use liveness::Liveness;
