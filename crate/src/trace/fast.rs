//! The events of `fast`.

events! {}
