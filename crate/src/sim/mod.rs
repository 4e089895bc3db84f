//! The wave simulator.
