//! The IR files of `examples/` and `crate/tests/`, with the settings and launches that go with them.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use regatta::sim::Launch;
use regatta::target::Target;
use regatta::{Allocator, Options};

use crate::support::{for_chosen_gpu, gpu};

pub struct Sample {
    pub name: String,
    pub source: String,
    /// From the line `; Options: ...`, if there is one.
    pub options: Options,
    pub launch: Option<Launch>,
}

impl Sample {
    /// `fast` parks SGPRs in a VGPR between blocks, so it gets one more than a cap that was chosen for another.
    pub fn options_under(&self, allocator: Allocator) -> Options {
        let spare = u16::from(allocator == Allocator::Fast && self.options.allocator != Allocator::Fast);
        Options { allocator, max_vgprs: self.options.max_vgprs.map(|cap| cap + spare), ..self.options.clone() }
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The files at any depth, sorted. A relative folder starts at the repository's root.
pub fn files_with_extensions(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let mut paths = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder));
    paths.retain(|path| path.extension().is_some_and(|extension| extensions.iter().any(|known| extension == *known)));
    paths.sort();
    paths
}

pub fn ir_files(folder: &str) -> Vec<PathBuf> {
    files_with_extensions(folder, &["ll", "rir"])
}

pub fn options_of(source: &str) -> Options {
    let mut options = Options::default();
    let mut words = source.lines().find_map(|line| line.strip_prefix("; Options:")).unwrap_or("").split_whitespace();
    while let Some(word) = words.next() {
        let mut argument = || words.next().unwrap();
        match word {
            "--allocator" => options.allocator = Allocator::from_str(argument(), false).unwrap(),
            "--max-vgprs" => options.max_vgprs = argument().parse().ok(),
            "--max-sgprs" => options.max_sgprs = argument().parse().ok(),
            "--no-dpp-combine" => options.dpp_combine = false,
            "--no-anti-dep" => options.anti_dep = false,
            "--anti-dep-bisect" => {
                let (period, phase) = argument().split_once(':').unwrap();
                options.anti_dep_bisect = Some((period.parse().unwrap(), phase.parse().unwrap()));
            }
            _ => panic!("{word} is not an option that a sample may use"),
        }
    }
    options
}

/// Every `.ll` and `.rir` file under a folder of the repository, in the order of their names.
pub fn samples(folder: &str) -> Vec<Sample> {
    let sample = |path: PathBuf| {
        let source = fs::read_to_string(&path).unwrap();
        let launch =
            fs::read_to_string(path.with_extension("launch.json")).ok().map(|json| Launch::parse(&json).unwrap());
        Sample {
            name: path.file_stem().unwrap().to_string_lossy().into(),
            options: options_of(&source),
            source,
            launch,
        }
    };
    ir_files(folder).into_iter().map(sample).collect()
}

/// The examples that the GPU of the tests can have: some are for waves of 64 lanes, or use instructions of CDNA.
pub fn examples_for_gpu() -> Vec<Sample> {
    let is_refused = |sample: &Sample| {
        let faults = regatta::compile(&sample.source, &for_chosen_gpu(&Options::default())).err();
        faults.is_some_and(|faults| !faults[0].message.contains("internal"))
    };
    let mut examples = samples("examples");
    examples.retain(|sample| gpu() == Target::DEFAULT || !is_refused(sample));
    for sample in &mut examples {
        sample.options = for_chosen_gpu(&sample.options);
    }
    examples
}

pub fn example(name: &str) -> Sample {
    samples("examples").into_iter().find(|sample| sample.name == name).unwrap()
}
