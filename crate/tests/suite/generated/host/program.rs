//! From a source file to its IR and the host's results, by way of a cache.

use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fastrand::Rng;

use crate::support::{gpu, mcpu};

/// As in `lanes.h`: most of one wave of 64 lanes, or one and a half of 32.
const LANES: usize = 48;
pub const GLOBAL_BYTES: usize = 4096;
pub const LEVELS: [&str; 5] = ["-O0", "-O1", "-O2", "-O3", "-Os"];

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cpp,
}

impl Language {
    /// By name, with their text.
    fn headers(self) -> [(&'static str, &'static str); 2] {
        let own = match self {
            Self::C => ("csmith.h", include_str!("../../../host/csmith.h")),
            Self::Cpp => ("library.h", include_str!("../../../host/library.h")),
        };
        [("lanes.h", include_str!("../../../host/lanes.h")), own]
    }
}

pub struct Source {
    pub text: String,
    pub inputs: Vec<u64>,
}

pub struct Lane {
    /// Zero if the lane is off, because the host found that it runs too long.
    pub input: u64,
    pub result: u64,
}

pub struct Program {
    /// Of the IR. The source lies in the folder above.
    pub path: PathBuf,
    pub ir: String,
    pub lanes: Vec<Lane>,
}

/// One for each lane, and never zero.
pub fn inputs(seed: u64) -> Vec<u64> {
    let mut rng = Rng::with_seed(seed);
    (0..LANES).map(|_| rng.u64(1..)).collect()
}

impl Program {
    /// `recipe` is whatever else the source depends on than its name, and `flags` are for clang alone. `None` if there
    /// is no source, or too few lanes end.
    pub fn cached(
        name: &str,
        language: Language,
        recipe: &str,
        flags: &[&str],
        source: impl FnOnce() -> Option<Source>,
    ) -> Option<Self> {
        let cache = std::env::var_os("REGATTA_CACHE").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
        let folder = Path::new(&cache)
            .join(format!("host-{:016x}", rustc_hash::FxBuildHasher.hash_one((language.headers(), recipe))));
        let file = folder.join(name).with_extension(if language == Language::C { "c" } else { "cpp" });
        let results = made_once(&file.with_extension("results"), || {
            source().and_then(|source| source.run_on_host(language, &file)).unwrap_or_default()
        });
        let lanes = parse_lanes(&results);
        let path = folder.join(gpu().name).join(name).with_extension("ll");
        (!lanes.is_empty()).then(|| Self { ir: made_once(&path, || to_ir(language, &file, flags)), path, lanes })
    }
}

/// The file is written last and whole, so that an interrupted run leaves nothing that counts.
fn made_once(path: &Path, make: impl FnOnce() -> String) -> String {
    if !path.exists() {
        let folder = path.parent().unwrap();
        std::fs::create_dir_all(folder).unwrap();
        let mut file = tempfile::NamedTempFile::new_in(folder).unwrap();
        file.write_all(make().as_bytes()).unwrap();
        file.persist(path).unwrap();
    }
    std::fs::read_to_string(path).unwrap()
}

fn parse_lanes(results: &str) -> Vec<Lane> {
    let lane = |line: &str| {
        let (input, result) = line.split_once(' ').expect("the host prints two numbers on a line");
        Lane { input: input.parse().unwrap(), result: result.parse().unwrap() }
    };
    results.lines().map(lane).collect()
}

/// A command that compiles the file, with the headers in the folder `work`.
fn compiler(name: &str, language: Language, file: &Path, work: &Path) -> Command {
    for (name, text) in language.headers() {
        std::fs::write(work.join(name), text).unwrap();
    }
    let language_flags = match language {
        Language::C => ["-ffreestanding", "-idirafter", "/usr/include/csmith"],
        Language::Cpp => ["-std=c++20", "-fno-exceptions", "-fno-rtti"],
    };
    let mut command = Command::new(name);
    command.args(["-w", "-fno-strict-aliasing", "-ffp-contract=off"]).args(language_flags);
    command.arg("-I").arg(work).arg(file);
    command
}

impl Source {
    /// Saves it in the file, and gives what the host's program printed.
    fn run_on_host(&self, language: Language, file: &Path) -> Option<String> {
        let work = tempfile::tempdir().unwrap();
        std::fs::write(file, &self.text).unwrap();
        let (name, executable) = (if language == Language::C { "gcc" } else { "g++" }, work.path().join("host"));
        output(compiler(name, language, file, work.path()).args(["-pipe", "-o"]).arg(&executable), "");
        let inputs: String = self.inputs.iter().map(|input| format!("{input}\n")).collect();
        let results = output(&mut Command::new(&executable), &inputs);
        let ended = parse_lanes(&results).iter().filter(|lane| lane.input != 0).count();
        (4 * ended >= self.inputs.len()).then_some(results)
    }
}

fn to_ir(language: Language, file: &Path, flags: &[&str]) -> String {
    let work = tempfile::tempdir().unwrap();
    let mut clang = compiler("clang-22", language, file, work.path());
    clang.args(["-target", "amdgcn-amd-amdhsa", &mcpu(), "-nogpulib", "-S", "-emit-llvm", "-o", "-"]);
    if language == Language::Cpp {
        clang.args(host_library_flags());
    }
    output(clang.args(flags), "")
}

/// Lets clang read the host's libstdc++ and C library when it compiles for the GPU.
fn host_library_flags() -> Vec<String> {
    let [version, machine] = ["-dumpversion", "-dumpmachine"].map(|query| output(Command::new("g++").arg(query), ""));
    let (version, machine) = (version.trim(), machine.trim());
    let processor = machine.split('-').next().unwrap_or_default();
    vec![
        format!("-D__{processor}__"),
        "-D_GNU_SOURCE".into(),
        format!("-isystem/usr/include/c++/{version}"),
        format!("-isystem/usr/include/{machine}/c++/{version}"),
        format!("-idirafter/usr/include/{machine}"),
        "-idirafter/usr/include".into(),
    ]
}

/// What a command prints, which must succeed.
pub fn output(command: &mut Command, input: &str) -> String {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
