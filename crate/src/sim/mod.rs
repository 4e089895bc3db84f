//! The wave simulator. It knows only the assembly text, and stops at anything that hardware would get wrong in silence.

pub mod alu;
mod dispatch;
mod execute;
mod kernarg;
mod launch;
mod load;
mod memory;
mod values;
mod watch;
mod wave;

use serde::Serialize;

pub use crate::mc::is_assembly;
pub use launch::{Argument, Launch};
pub use values::{DataType, Values};

use crate::diagnostic::Diagnostic;
use crate::mc;

/// What a launch left behind.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// One for each argument; `None` for those that are not buffers.
    pub buffers: Vec<Option<Values>>,
    pub executed: Executed,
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

/// Runs one kernel of a whole assembly file. A diagnostic's span is in the assembly, or empty if the launch is at fault.
pub fn run(assembly: &str, launch: &Launch) -> Result<Outcome, Diagnostic> {
    dispatch::run(load::load(&mc::parse(assembly)?)?, launch)
}

/// Why a wave cannot go on. The dispatcher adds the place.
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
