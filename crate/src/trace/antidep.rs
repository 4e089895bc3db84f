//! The events of `antidep`.

events! {}
