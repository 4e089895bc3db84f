//! The events of `ssa`.

events! {}
