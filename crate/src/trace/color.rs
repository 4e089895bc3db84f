//! The events of `color`.

events! {}
