//! Compiling a text and running it, for every test module.

use regatta::diagnostic::{Diagnostic, LineIndex};
use regatta::sim::{self, Argument, DataType, Launch, Outcome, Values};
use regatta::target::Target;
use regatta::{Allocator, Compilation, Options};

pub const ALLOCATORS: [Allocator; 3] = [Allocator::Ssa, Allocator::Color, Allocator::Fast];

pub fn options(allocator: Allocator, max_vgprs: impl Into<Option<u16>>) -> Options {
    Options { allocator, max_vgprs: max_vgprs.into(), ..Options::default() }
}

/// For a test that is about one GPU, whatever `REGATTA_GPU` says.
pub fn on(gpu: &str) -> Options {
    Options { target: Some(Target::by_name(gpu).expect("a GPU")), ..Options::default() }
}

/// A diagnostic with its line, for a failing test's message.
pub fn describe(text: &str, diagnostic: &Diagnostic) -> String {
    let line = LineIndex::new(text).line(diagnostic.span.start) as usize;
    format!("line {line}: {}\n    {}", diagnostic.message, text.lines().nth(line - 1).unwrap_or("").trim())
}

#[track_caller]
pub fn compile(source: &str, options: &Options) -> Compilation {
    match regatta::compile(source, &for_chosen_gpu(options)) {
        Ok(compilation) => compilation,
        Err(faults) => panic!("{}\nwith {options:?}", describe(source, &faults[0])),
    }
}

#[track_caller]
pub fn assembly(source: &str, options: &Options) -> String {
    compile(source, options).assembly.text
}

#[track_caller]
pub fn simulate(assembly: &str, launch: &Launch) -> Outcome {
    match sim::run(assembly, launch) {
        Ok(outcome) if outcome.warnings.is_empty() => outcome,
        Ok(outcome) => panic!("{assembly}\n{}", describe(assembly, &outcome.warnings[0].diagnostic())),
        Err(fault) => panic!("{assembly}\n{}", describe(assembly, &fault)),
    }
}

/// Compiles either kind of IR, and runs it.
#[track_caller]
pub fn run(source: &str, options: &Options, launch: &Launch) -> Outcome {
    simulate(&assembly(source, options), launch)
}

pub fn buffer(words: impl IntoIterator<Item = u32>) -> Argument {
    Argument::Buffer(Values::from_bits(DataType::U32, words.into_iter().map(u64::from)))
}

pub fn value(word: u32) -> Argument {
    Argument::Value(Values::from_bits(DataType::U32, [word.into()]))
}

/// The final content of a buffer argument, as 32-bit words whatever its type.
#[track_caller]
pub fn words(outcome: &Outcome, argument: usize) -> Vec<u32> {
    let buffer = outcome.buffers[argument].as_ref().expect("the argument is a buffer");
    buffer.bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The GPU of the tests that are for any: the one that `REGATTA_GPU` names, or else the default.
pub fn gpu() -> &'static Target {
    chosen_gpu().unwrap_or_default()
}

pub fn chosen_gpu() -> Option<&'static Target> {
    std::env::var("REGATTA_GPU").ok().map(|name| Target::by_name(&name).expect("REGATTA_GPU names a GPU"))
}

/// `REGATTA_GPU` overrides the GPU that an input names, but not one that a test asks for.
pub fn for_chosen_gpu(options: &Options) -> Options {
    Options { target: options.target.or(chosen_gpu()), ..options.clone() }
}

/// Regatta IR for [`gpu`], from text for gfx942 in which all 64-bit scalar logic is on lane masks.
pub fn with_masks_of_gpu(source: &str) -> String {
    let (wide, own) = (Target::DEFAULT.mask_ops(), gpu().mask_ops());
    let logic = |ops: &regatta::target::MaskOps| {
        [ops.and, ops.or, ops.xor, ops.andn2, ops.orn2, ops.not, ops.cselect, ops.bcnt1].map(|op| op.name())
    };
    let text =
        logic(wide).into_iter().zip(logic(own)).fold(source.to_owned(), |text, (from, to)| text.replace(from, to));
    if gpu() == Target::DEFAULT { text } else { format!("target {}\n{text}", gpu()) }
}

/// What makes one of LLVM's tools, or clang, work for [`gpu`].
pub fn mcpu() -> String {
    format!("-mcpu={}", gpu())
}

/// As the Run pane does.
pub fn run_in_view(
    subject: &regatta::report::Subject,
    launch: &str,
) -> Result<regatta::views::launch::RunResult, String> {
    subject.run("", launch, &mut |_| {}).map(|(result, _)| result)
}
