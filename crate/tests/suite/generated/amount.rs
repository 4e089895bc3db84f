//! What the environment asks of a run of random programs.

use std::ops::Range;
use std::time::Duration;

use regatta::Allocator;

use crate::support::ALLOCATORS;

/// Those that `REGATTA_ALLOCATORS` names, or all.
pub fn allocators() -> Vec<Allocator> {
    let wanted = std::env::var("REGATTA_ALLOCATORS").unwrap_or("ssa,color,fast".into());
    ALLOCATORS.into_iter().filter(|each| wanted.contains(&format!("{each:?}").to_lowercase())).collect()
}

/// How many random programs to try.
pub struct Amount {
    pub seeds: Range<u64>,
    pub time: Duration,
}

impl Amount {
    /// What `REGATTA_PROGRAMS` asks for: a count or a time, with or without a first seed.
    pub fn wanted(default: &str) -> Self {
        let amount = std::env::var("REGATTA_PROGRAMS").unwrap_or(default.into());
        let number = |text: &str| text.parse().expect("REGATTA_PROGRAMS is like 1000, 500..1000, 60s or 500..60s");
        let (first, end) = amount.split_once("..").unwrap_or(("0", &amount));
        match end.strip_suffix('s') {
            Some(seconds) => Self { seeds: number(first)..u64::MAX, time: Duration::from_secs(number(seconds)) },
            None => Self { seeds: number(first)..number(end), time: Duration::MAX },
        }
    }
}
