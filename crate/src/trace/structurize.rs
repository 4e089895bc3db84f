//! The events of `structurize`.

events! {}
