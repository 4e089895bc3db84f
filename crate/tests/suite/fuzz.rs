//! Mutates the examples and sends them through everything that reads text. The only right outcomes are a result and a
//! diagnostic about the input.
//!
//! Each test tries a few hundred inputs. For a long run, set `FUZZ_CASES=0..1000000` and pass `--profile soak`; `FUZZ_SAMPLES`
//! names a folder of further samples, and `REGATTA_GPU` the GPU. With `FUZZ_DEEP=20`, one case in twenty goes beyond its
//! reader, to be compiled, run or inspected. Each find is saved in Cargo's `target/tmp`.

mod mutate;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, panic};

use fastrand::Rng;
use regatta::Options;
use regatta::diagnostic::Diagnostic;
use regatta::report::Explanation;
use regatta::sim::{self, Launch};

use self::mutate::Sample;
use crate::support::{ALLOCATORS, chosen_gpu, for_chosen_gpu, options};

const MAX_STEPS: u64 = 5000;

/// A source file, with the text of its launch.
struct Example {
    source: String,
    launch: Option<String>,
}

fn examples(extensions: &[&str]) -> Vec<Example> {
    let folders = [
        Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples")),
        env::var_os("FUZZ_SAMPLES").map(PathBuf::from),
    ];
    let entries = folders.into_iter().flatten().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref())));
    paths.sort();
    let read = |path: &PathBuf| Example {
        source: fs::read_to_string(path).unwrap(),
        launch: fs::read_to_string(path.with_extension("launch.json")).ok(),
    };
    paths.iter().map(read).collect()
}

/// The assembly of each example that has a launch, with that launch's text.
fn runnable() -> Vec<(String, String)> {
    let compiled = |source: &str| {
        regatta::compile(source, &for_chosen_gpu(&Options::default())).ok().map(|done| done.assembly.text)
    };
    let pair = |Example { source, launch }| {
        Some((if sim::is_assembly(&source) { source } else { compiled(&source)? }, launch?))
    };
    examples(&["ll", "rir", "s"]).into_iter().filter_map(pair).collect()
}

pub fn cases() -> Range<u64> {
    let Ok(text) = env::var("FUZZ_CASES") else { return 0..400 };
    let (first, end) = text.split_once("..").expect("FUZZ_CASES is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Whether the case goes beyond its reader.
pub fn is_deep(case: u64) -> bool {
    static EVERY: LazyLock<u64> =
        LazyLock::new(|| env::var("FUZZ_DEEP").map_or(1, |text| text.parse().expect("FUZZ_DEEP is a number")));
    case.is_multiple_of(*EVERY)
}

/// Reads a text and gives its faults, if it has any.
type Reader = fn(&str) -> Option<Vec<Diagnostic>>;

const MACHINE_CODE: Reader = |text| regatta::mc::read(text, chosen_gpu()).err().map(Vec::from);

/// `check` gets the index of the sample and its mutation, and says whether it was accepted, or what went wrong.
fn fuzz(kind: &str, texts: Vec<String>, read: Reader, check: impl Fn(usize, &str, &mut Rng) -> Result<bool, String>) {
    let samples: Vec<Sample> = texts.into_iter().map(Sample::new).collect();
    let (mut finds, mut accepted) = (BTreeMap::new(), 0);
    for case in cases() {
        let mut random = Rng::with_seed(case);
        // The shorter of two, so that the long samples do not take all the time.
        let [first, donor] = [(); 2].map(|()| random.usize(..samples.len()));
        let index = if samples[first].text.len() < samples[donor].text.len() { first } else { donor };
        let text = samples[index].mutated(&samples[first + donor - index], &mut random);
        let result = panic::catch_unwind(panic::AssertUnwindSafe(|| match is_deep(case) {
            true => check(index, &text, &mut random),
            false => read(&text).map_or(Ok(true), |faults| check_refusal(&text, &faults)),
        }));
        let panicked = |payload: Box<dyn std::any::Any + Send>| {
            let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            Err(format!("panic: {}", message.unwrap_or("")))
        };
        match result.unwrap_or_else(panicked) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(problem) => {
                let shape: String = problem.chars().filter(|character| character.is_alphabetic()).take(40).collect();
                finds.entry(shape).or_insert_with(|| {
                    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{case}.{kind}"));
                    fs::write(&path, &text).unwrap();
                    format!("{}: {problem}", path.display())
                });
            }
        }
    }
    println!("{kind}: {accepted} of the cases {:?} were accepted", cases());
    assert!(finds.is_empty(), "{}", finds.into_values().collect::<Vec<_>>().join("\n"));
    assert!(accepted > 0 || cases().count() < 100, "every input was refused, so little was tested");
}

/// A refusal must blame the input, point into it and offer a remedy.
fn check_refusal(text: &str, diagnostics: &[Diagnostic]) -> Result<bool, String> {
    let is_wrong = |diagnostic: &&Diagnostic| {
        let place = text.get(diagnostic.span.start as usize..diagnostic.span.end as usize);
        diagnostic.message.starts_with("internal error") || diagnostic.remedy.is_empty() || place.is_none()
    };
    match diagnostics.iter().find(is_wrong) {
        Some(diagnostic) => Err(format!("{} at {:?}", diagnostic.message, diagnostic.span)),
        None if diagnostics.is_empty() => Err("a refusal without a diagnostic".into()),
        None => Ok(false),
    }
}

fn run(assembly: &str, launch: &Launch) -> Result<sim::Outcome, Diagnostic> {
    sim::run(assembly, &Launch { max_steps: MAX_STEPS, ..launch.clone() })
}

/// A mutated kernel may stray or loop, but the simulator must be able to read its code and must find no fault of the compiler.
fn check_compiled(assembly: &str, launch: &Launch) -> Result<bool, String> {
    let Err(fault) = run(assembly, launch) else { return Ok(true) };
    let is_unreadable = !fault.span.is_empty() && !fault.message.contains("(lane ") && !fault.message.contains("limit");
    let is_ours = ["waited for", "wait state", "descriptor asks", "past the end"]
        .iter()
        .any(|phrase| fault.message.contains(phrase));
    if is_unreadable || is_ours { Err(format!("simulator: {}", fault.message)) } else { Ok(true) }
}

fn fuzz_compiler(extension: &str, read: Reader) {
    let examples = examples(&[extension]);
    let parse = |example: &Example| {
        example.launch.as_deref().map_or(Launch::new("", 1, 1, Vec::new()), |text| Launch::parse(text).unwrap())
    };
    let launches: Vec<Launch> = examples.iter().map(parse).collect();
    fuzz(extension, examples.into_iter().map(|example| example.source).collect(), read, |index, text, random| {
        let options = options(ALLOCATORS[random.usize(..3)], [None, Some(8), Some(24)][random.usize(..3)]);
        let options = for_chosen_gpu(&options);
        let explained = || {
            Explanation::new(text, &options)
                .inspect(|done| _ = (done.report(), done.dot()))
                .map(|done| done.into_compilation().unwrap())
        };
        let verdict = match if random.u8(..) < 32 { explained() } else { regatta::compile(text, &options) } {
            Ok(compilation) => check_compiled(&compilation.assembly.text, &launches[index]),
            Err(diagnostics) => check_refusal(text, &diagnostics),
        };
        verdict.map_err(|problem| format!("{problem} ({:?}, {:?} VGPRs)", options.allocator, options.max_vgprs))
    });
}

#[test]
fn llvm_ir() {
    fuzz_compiler("ll", |text| match regatta::llvm::Input::new(text, chosen_gpu()) {
        Ok(input) => input.parse(input.whole(), |_| true).err(),
        Err(fault) => Some(fault.into()),
    });
}

#[test]
fn regatta_ir() {
    fuzz_compiler("rir", |text| regatta::ir::text::parse_for(text, chosen_gpu()).err());
}

#[test]
fn assembly() {
    let (texts, launches): (Vec<_>, Vec<_>) =
        runnable().into_iter().map(|(text, launch)| (text, Launch::parse(&launch).unwrap())).unzip();
    fuzz("s", texts, MACHINE_CODE, |index, text, _| {
        run(text, &launches[index]).map_or_else(|fault| check_refusal(text, &[fault]), |_| Ok(true))
    });
}

#[test]
fn listings_and_pieces() {
    use crate::builds::objects::{LINKED, LINKINGS};
    use crate::builds::texts::LISTING;
    let piece = &LINKED[LINKED.find(".Lfar:").unwrap()..LINKED.find(".size k").unwrap()];
    let further = examples(&["listing"]).into_iter().map(|example| example.source);
    let texts = [LISTING, LINKED, piece].map(String::from).into_iter().chain(further);
    fuzz("txt", texts.collect(), MACHINE_CODE, |_, text, random| {
        let explained = match Explanation::of_build(text, &Default::default()) {
            Ok(explained) => explained,
            Err(faults) => return check_refusal(text, &faults),
        };
        _ = explained.report();
        let written = regatta::mc::binary::write(explained.module(), LINKINGS[random.usize(..2)]);
        written.map_or_else(|fault| check_refusal(text, &[fault]).map(|_| true), |_| Ok(true))
    });
}

#[test]
fn launches() {
    let (assemblies, texts): (Vec<_>, Vec<_>) = runnable().into_iter().unzip();
    let read: Reader = |text| Launch::parse(text).err().map(Vec::from);
    fuzz("json", texts, read, |index, text, _| match Launch::parse(text) {
        Ok(launch) => run(&assemblies[index], &launch)
            .map_or_else(|fault| check_refusal(&assemblies[index], &[fault]), |_| Ok(true)),
        Err(fault) => check_refusal(text, &[fault]),
    });
}

#[test]
fn builds() {
    let texts = runnable().into_iter().map(|(assembly, _)| assembly).filter(|assembly| assembly.len() < 12_000);
    fuzz("build.s", texts.collect(), MACHINE_CODE, |_, text, _| {
        match Explanation::of_build(text, &Default::default()) {
            Ok(build) => {
                let subject = build.function(0).ok_or("a build without a function")?;
                _ = (build.report().to_string(), build.listing(), subject.nodes(), subject.flow());
                Ok(true)
            }
            Err(diagnostics) => check_refusal(text, &diagnostics),
        }
    });
}
