//! The WebAssembly API.
