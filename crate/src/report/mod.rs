//! Answers and pictures derived from a compile.
