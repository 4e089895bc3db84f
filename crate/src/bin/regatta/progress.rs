//! A line on the terminal that says how far long work has come.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// Work that is over by then says nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(200);

pub struct ProgressLine {
    /// `None` if standard error is not a terminal.
    due: Option<Instant>,
    width: usize,
}

impl ProgressLine {
    pub fn new() -> Self {
        Self { due: io::stderr().is_terminal().then(|| Instant::now() + PATIENCE), width: 0 }
    }

    pub fn show(&mut self, progress: impl std::fmt::Display) {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            let text = progress.to_string();
            self.width = self.width.max(text.len());
            self.due = Some(Instant::now() + INTERVAL);
            _ = write!(io::stderr(), "\r{text:<0$}", self.width);
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.width > 0 {
            _ = write!(io::stderr(), "\r{:1$}\r", "", self.width);
        }
    }
}
