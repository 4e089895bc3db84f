//! LLVM 22 as an outside judge. The compiler and the simulator share their picture of the GPU and of its runtime, so
//! a fact that is wrong or missing there is invisible to both.
//!
//! These tests need `llc-22`, `llvm-mc-22`, `llvm-readobj-22` and `ld.lld-22`, and so run only with `--ignored`.
//! `REGATTA_SUITES` may name a folder, whose `.ll` files at any depth they then judge too. `REGATTA_SEEDS`, such as
//! `100..200`, chooses other generated inputs. `REGATTA_GPU` names the GPU.

mod builds;
mod code_objects;
mod coherence;
mod hints;
mod interface;
mod intrinsics;
mod linking;
mod mir;
mod object;
mod signatures;
mod waits;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use crate::gallery::ir_files;

struct Input {
    name: String,
    source: String,
}

/// The examples, and the suites if there are any.
fn stored_inputs() -> Vec<Input> {
    let mut paths = ir_files("examples");
    if let Ok(folder) = std::env::var("REGATTA_SUITES") {
        let suites = ir_files(&folder);
        assert!(!suites.is_empty(), "REGATTA_SUITES holds no kernel");
        paths.extend(suites);
    }
    paths.sort();
    let read =
        |path: PathBuf| Input { name: path.display().to_string(), source: std::fs::read_to_string(path).unwrap() };
    paths.into_iter().map(read).collect()
}

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("REGATTA_SEEDS") else { return usual };
    let (start, end) = range.split_once("..").expect("REGATTA_SEEDS is a range");
    start.parse().unwrap()..end.parse().unwrap()
}

/// Runs a tool in a folder, and gives its output or its complaint.
fn tool(folder: &Path, line: &str) -> Result<String, String> {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{line}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(format!("{line}: {}", text(&output.stderr))) }
}

/// Judges the inputs on all cores, each core in a folder of its own, and fails with what was found.
fn judge_all<T: Sync>(inputs: &[T], judge: impl Fn(&Path, &T) -> Vec<String> + Sync) {
    let (queue, findings) = (Mutex::new(inputs.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let folder = tempfile::tempdir().unwrap();
                while let Some(input) = next() {
                    let found = judge(folder.path(), input);
                    findings.lock().unwrap().extend(found);
                }
            });
        }
    });
    let findings = findings.into_inner().unwrap();
    assert!(findings.is_empty(), "{} findings:\n{}", findings.len(), findings[..findings.len().min(200)].join("\n"));
}
