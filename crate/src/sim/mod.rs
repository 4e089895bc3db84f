//! The wave simulator. It knows only the assembly text, and stops at anything that hardware would get wrong in silence.

pub mod alu;
mod arguments;
mod dispatch;
mod execute;
mod generate;
mod kernarg;
mod launch;
mod load;
mod memory;
mod pipeline;
mod printf;
pub mod recorder;
mod scratch_base;
mod values;
mod watch;
mod wave;

use serde::Serialize;

pub use generate::Generated;
pub use launch::{Argument, Field, Launch};
pub use values::{DataType, Values};

use self::recorder::Recording;
use crate::diagnostic::{Diagnostic, LineIndex, Span};
use crate::mc;
pub use crate::mc::is_assembly;

/// What a launch left behind.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// One for each argument; `None` for those that are not buffers of numbers.
    pub buffers: Vec<Option<Values>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nested: Vec<Nested>,
    pub executed: Executed,
    /// What `printf` wrote.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub printed: String,
    /// At most one for each instruction.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

/// The final content of a field that is a buffer of numbers, or that is a value in a buffer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Nested {
    /// The index of the argument, and then that of the field at each level.
    pub path: Vec<usize>,
    pub data: Values,
}

/// Something that hardware allows, and that is right only if the kernel discards its result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Warning {
    /// In the assembly.
    #[serde(skip)]
    pub span: Span,
    /// Of the assembly, counted from 1.
    pub line: u32,
    pub message: String,
    pub remedy: String,
}

impl Warning {
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::warning(self.span, &self.message, &self.remedy)
    }
}

/// Counts summed over all waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Executed {
    /// Instructions issued, `s_nop` and `s_waitcnt` included.
    pub total: u64,
    /// The dwords per lane that scratch instructions moved.
    pub scratch_dwords: u64,
    /// Each wave's time alone on an in-order pipe, in issue slots. It comes from a model, not from hardware.
    pub cycles: u64,
}

/// How far a launch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub finished_groups: u32,
    pub groups: u32,
    pub instructions: u64,
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (group, millions) = (self.finished_groups + 1, self.instructions as f64 / 1e6);
        write!(f, "workgroup {group} of {}, {millions:.1} million instructions", self.groups)
    }
}

/// What is wanted of a run besides its outcome.
#[derive(Default)]
pub struct Observer<'a> {
    pub records: bool,
    /// Called about every hundred thousand instructions.
    pub progress: Option<&'a mut dyn FnMut(Progress)>,
}

/// Runs one kernel of a whole assembly file. A diagnostic's span is in the assembly, or empty if the launch is at fault.
pub fn run(assembly: &str, launch: &Launch) -> Result<Outcome, Diagnostic> {
    Ok(observe(&mc::read(assembly, None)?, assembly, launch, Observer::default())?.0)
}

/// As [`run`], for the module that was read from `assembly`.
pub fn observe(
    module: &mc::Module,
    assembly: &str,
    launch: &Launch,
    observer: Observer,
) -> Result<(Outcome, Option<Recording>), Diagnostic> {
    let (mut outcome, recording) = dispatch::run(load::load(module)?, launch, observer)?;
    if !outcome.warnings.is_empty() {
        let lines = LineIndex::new(assembly);
        for warning in &mut outcome.warnings {
            warning.line = lines.line(warning.span.start);
        }
    }
    Ok((outcome, recording))
}

/// Why a wave cannot go on, or what it is warned of. The dispatcher adds the place.
#[derive(Debug)]
struct Fault {
    message: String,
    remedy: &'static str,
    lane: Option<usize>,
}

impl Fault {
    #[cold]
    fn new(message: impl Into<String>, remedy: &'static str) -> Box<Fault> {
        Box::new(Fault { message: message.into(), remedy, lane: None })
    }

    #[cold]
    fn unsupported(what: &str) -> Box<Fault> {
        Fault::new(format!("the simulator does not model {what}"), "run this kernel on hardware, or avoid the feature")
    }

    #[cold]
    fn in_lane(mut self: Box<Self>, lane: usize) -> Box<Fault> {
        self.lane = Some(lane);
        self
    }
}

type Fallible<T = ()> = Result<T, Box<Fault>>;
