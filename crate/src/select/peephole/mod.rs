//! Rewrites of the finished graph that let one instruction do the work of several.

mod bytes;
mod combine;
mod pairs;
mod subword;
