//! The command line. The doc comments are the help text.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, CommandFactory, Parser, Subcommand, ValueEnum};
use regatta::target::Target;
use regatta::trace::Level;
use regatta::{Allocator, FpContract, Options, Pass};

use crate::failure::Failure;

/// A compiler back end for AMD GPUs that explains its decisions
#[derive(Parser)]
#[command(name = "regatta", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile HIP, CUDA, OpenCL, LLVM IR or Regatta IR to assembly
    Compile(Compile),
    /// Explain a build as it is: its registers, occupancy, spills, loops and faults
    Inspect(Inspect),
    /// Compare two builds, or anything that compiles; or two profiles
    Diff(Diff),
    /// Run a kernel in the simulator, and print its buffers and counts as JSON
    Run(Run),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Compile {
    /// HIP, CUDA, OpenCL, LLVM IR or Regatta IR; `-` is standard input
    pub file: PathBuf,
    /// Write here instead of to standard output: a code object if it ends in .hsaco, .co or .o, or else assembly
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub options: CompileOptions,
    #[command(flatten)]
    pub clang: ClangOptions,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Run {
    /// Source, IR, assembly, a code object or a file that holds one; `-` is standard input
    pub file: PathBuf,
    /// The grid and the arguments
    #[arg(long, value_name = "LAUNCH.json")]
    pub launch: PathBuf,
    /// Stop after this many instructions, whatever the launch says
    #[arg(long, value_name = "N", value_parser = between(1, u64::MAX))]
    pub max_steps: Option<u64>,
    /// Write where the launch loses its time, and its races, as JSON; and print a summary on standard error
    #[arg(long, value_name = "FILE.json")]
    pub profile: Option<PathBuf>,
    /// Write the final content of the buffer that is argument N, counted from 0; the outcome then lists no buffer
    #[arg(long, value_name = "N=FILE.npy", value_parser = parse_saving)]
    pub save: Vec<(usize, PathBuf)>,
    /// Also write the code that was run, as `compile` does
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub options: CompileOptions,
    #[command(flatten)]
    pub clang: ClangOptions,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Inspect {
    /// Assembly, a listing, a code object, or a file that holds some; `-` is standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub gpu: Gpu,
    /// Explain just this kernel, with what it calls: a symbol or a demangled name
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// The LDS that a launch adds to each kernel's own
    #[arg(long, value_name = "BYTES", value_parser = between(0, most(|gpu| gpu.unit.max_workgroup_lds_bytes)))]
    pub dynamic_lds: Option<u32>,
    /// Write the whole report as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// Write the assembly, with the registers in use and the cause of each spill, wait and nop as comments
    #[arg(long, value_name = "FILE.s")]
    pub listing: Option<PathBuf>,
    #[command(flatten)]
    pub thresholds: Thresholds,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Diff {
    /// A build; source or IR, which is compiled first; or a profile. `-` is standard input
    pub old: PathBuf,
    /// Likewise
    pub new: PathBuf,
    /// Write the figures as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// Print only the figures, and not the instructions that changed
    #[arg(long)]
    pub brief: bool,
    #[command(flatten)]
    pub tuning: Tuning,
    #[command(flatten)]
    pub clang: ClangOptions,
}

#[derive(Args)]
pub struct Gpu {
    /// The GPU, where a build names none or holds code for several
    #[arg(long, value_name = "GPU", value_parser = parse_target)]
    pub target: Option<&'static Target>,
}

#[derive(Args)]
#[command(next_help_heading = "Source")]
pub struct ClangOptions {
    /// Options for clang, such as -DTILE=32 or -ffast-math
    #[arg(last = true, value_name = "CLANG OPTIONS")]
    pub options: Vec<OsString>,
}

#[derive(Args)]
pub struct CompileOptions {
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    pub explanations: Explanations,
    #[command(flatten)]
    pub thresholds: Thresholds,
}

#[derive(Args)]
#[command(next_help_heading = "Code generation")]
pub struct Tuning {
    /// The GPU; without it the input decides
    #[arg(long, value_name = "GPU", value_parser = parse_target)]
    target: Option<&'static Target>,
    /// Compile just this kernel, with what it calls: a symbol or a demangled name
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// When to fuse a multiplication and an addition
    #[arg(long, value_name = "WHEN", value_enum, default_value_t)]
    fp_contract: FpContract,
    /// The register allocator
    #[arg(long, value_enum, default_value_t)]
    allocator: Allocator,
    /// Use at most N VGPRs and AGPRs together
    #[arg(long, value_name = "N", value_parser = between(1, most(|gpu| gpu.registers.vector_total())))]
    max_vgprs: Option<u16>,
    /// Use at most N SGPRs
    #[arg(long, value_name = "N", value_parser = between(1, most(|gpu| gpu.registers.sgprs + gpu.registers.reserved_sgprs)))]
    max_sgprs: Option<u16>,
    /// Use few enough VGPRs for N waves to fit on a SIMD
    #[arg(long, value_name = "N", value_parser = between(1, most(|gpu| gpu.unit.max_waves as u16)))]
    waves_per_simd: Option<u16>,
    /// Compile for workgroups of at most N work-items; the input must allow that many
    #[arg(long, value_name = "N", value_parser = between(1, most(|gpu| gpu.unit.max_workgroup_size)))]
    workgroup_size: Option<u32>,
    /// The LDS that a launch adds to each kernel's own; it limits the waves that registers are saved for
    #[arg(long, value_name = "BYTES", value_parser = between(0, most(|gpu| gpu.unit.max_workgroup_lds_bytes)))]
    dynamic_lds: Option<u32>,
    /// Do not fold DPP moves into the instructions that use them
    #[arg(long)]
    no_dpp_combine: bool,
    /// Do not rename registers to break anti-dependences
    #[arg(long)]
    no_anti_dep: bool,
    /// Perform only the renames whose number leaves K when divided by N
    #[arg(long, value_name = "N:K", value_parser = parse_bisection, conflicts_with = "no_anti_dep")]
    anti_dep_bisect: Option<(u32, u32)>,
}

/// The largest figure of any GPU. Which GPU is meant shows only in the input.
fn most<T: Ord>(figure: fn(&'static Target) -> T) -> T {
    Target::all().iter().copied().map(figure).max().expect("there is a GPU")
}

/// A parser whose message gives the range, whatever is wrong with the text.
fn between<T>(least: T, most: T) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: Copy + Display + FromStr + PartialOrd,
{
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("expected a whole number from {least} to {most}"))
    }
}

fn parse_target(text: &str) -> Result<&'static Target, String> {
    let known = || Target::all().iter().map(|target| target.name).collect::<Vec<_>>().join(", ");
    Target::by_id(text).ok_or_else(|| format!("Regatta knows only {}", known()))
}

fn parse_saving(text: &str) -> Result<(usize, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
    parts.and_then(|(index, path)| Some((index.parse().ok()?, path.into()))).ok_or("expected N=FILE, such as 2=out.npy")
}

fn parse_bisection(text: &str) -> Result<(u32, u32), &'static str> {
    let numbers =
        text.split_once(':').and_then(|(divisor, remainder)| divisor.parse().ok().zip(remainder.parse().ok()));
    numbers.filter(|(divisor, remainder)| remainder < divisor).ok_or("expected N:K with K below N, such as 2:0")
}

#[derive(Clone, Copy, ValueEnum)]
enum TraceLevel {
    /// What was spilled, folded or renamed
    Summary,
    /// Every step of every algorithm
    Step,
    /// Also every edge and candidate that a step looked at
    Detail,
}

#[derive(Args)]
#[command(next_help_heading = "Explanations")]
pub struct Explanations {
    /// Print each function's registers, occupancy and spills on standard error
    #[arg(long)]
    pub summary: bool,
    /// Write the whole report as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// Write the interference graph for Graphviz
    #[arg(long, value_name = "FILE.dot")]
    pub dot: Option<PathBuf>,
    /// Write every decision: as JSON Lines if the name ends in .jsonl, otherwise as text
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// How much the trace holds
    #[arg(long, value_name = "LEVEL", value_enum, default_value = "detail", requires = "trace")]
    trace_level: TraceLevel,
    /// Print the program after this pass; the assembly is then written only with -o
    #[arg(long, value_name = "PASS", value_enum)]
    pub print_after: Option<Step>,
}

/// What `--print-after` takes. Preparation gives no Regatta IR, so it is not a [`Pass`].
#[derive(Clone, Copy)]
pub enum Step {
    Prepare,
    Pass(Pass),
}

impl ValueEnum for Step {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Step>> = LazyLock::new(|| [&[Step::Prepare][..], &Pass::ALL.map(Step::Pass)].concat());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Prepare => {
                Some(PossibleValue::new("prepare").help("The simplified LLVM IR that selection starts from"))
            }
            Self::Pass(pass) => pass.to_possible_value(),
        }
    }
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Thresholds")]
pub struct Thresholds {
    /// Fail if a function has more than N spill stores
    #[arg(long, value_name = "N", value_parser = between(0, usize::MAX))]
    pub max_spills: Option<usize>,
    /// Fail if a function needs more scratch per lane, for spills and stack objects
    #[arg(long, value_name = "BYTES", value_parser = between(0, u32::MAX))]
    pub max_scratch: Option<u32>,
    /// Fail if fewer than N waves of a kernel fit on a SIMD
    #[arg(long, value_name = "N", value_parser = between(1, most(|gpu| gpu.unit.max_waves)))]
    pub min_occupancy: Option<u32>,
    /// Fail if a function has more than N missing waits, missing wait states and registers past its descriptor
    #[arg(long, value_name = "N", value_parser = between(0, usize::MAX))]
    pub max_findings: Option<usize>,
}

impl Run {
    pub fn wrong_usage(message: &str) -> Failure {
        wrong_usage("run", message)
    }
}

pub fn wrong_usage(subcommand: &str, message: &str) -> Failure {
    let mut command = Arguments::command();
    command.build();
    let subcommand = command.find_subcommand_mut(subcommand).expect("it is a subcommand");
    Failure::Usage(subcommand.error(ErrorKind::ArgumentConflict, message))
}

/// Which of the [`CompileOptions`] the command line of `run` gives, even if with their default values.
pub fn given_compile_options(matches: &ArgMatches) -> Vec<String> {
    let Some(given) = matches.subcommand_matches("run") else { return Vec::new() };
    let options = CompileOptions::augment_args(clap::Command::default());
    let is_given = |option: &&clap::Arg| given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
    options.get_arguments().filter(is_given).filter_map(|option| Some(format!("--{}", option.get_long()?))).collect()
}

impl CompileOptions {
    pub fn needs_report(&self) -> bool {
        let wanted = &self.explanations;
        wanted.summary || wanted.report.is_some() || wanted.dot.is_some() || self.thresholds != Thresholds::default()
    }

    pub fn options(&self) -> Options {
        let Self { tuning, explanations, .. } = self;
        Options {
            trace: match explanations.trace_level {
                _ if explanations.trace.is_none() => Level::Off,
                TraceLevel::Summary => Level::Summary,
                TraceLevel::Step => Level::Step,
                TraceLevel::Detail => Level::Detail,
            },
            snapshots: match explanations.print_after {
                Some(Step::Pass(pass)) => vec![pass],
                Some(Step::Prepare) | None => Vec::new(),
            },
            ..tuning.options()
        }
    }
}

impl Tuning {
    pub fn options(&self) -> Options {
        Options {
            target: self.target,
            kernel: self.kernel.clone(),
            fp_contract: self.fp_contract,
            allocator: self.allocator,
            max_vgprs: self.max_vgprs,
            max_sgprs: self.max_sgprs,
            waves_per_simd: self.waves_per_simd,
            workgroup_size: self.workgroup_size,
            dynamic_lds: self.dynamic_lds,
            dpp_combine: !self.no_dpp_combine,
            anti_dep: !self.no_anti_dep,
            anti_dep_bisect: self.anti_dep_bisect,
            ..Options::default()
        }
    }
}
