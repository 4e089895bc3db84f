//! Checks a function before allocation for all that the passes take for granted.
//!
//! It runs on all Regatta IR that a user writes, so each error has a place and a remedy. In a debug build it also runs
//! after every pass. It stops at the first error, and each check may rely on those before it:
//!
//! - `shape`: the two CFGs, mask blocks, returns, and the inputs of phis;
//! - `insts`: where each instruction may stand, and scc and vcc within their block;
//! - `operands`: files, fixed registers and ties;
//! - `forms`: that the operands suit the opcode;
//! - `values`: one definition that dominates every use, and no scalar that differs between lanes.
//!
//! It does not check that the exec masks of a lowered function do what its logical CFG says.

mod forms;
mod insts;
mod operands;
mod shape;
mod values;

use super::{Cfg, cycles};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::text::Namer;
use crate::ir::text::Names;
use crate::ir::{BlockId, File, Function, Stage, Value};
use crate::limits;
use crate::target::Target;

type Verdict = Result<(), Diagnostic>;

struct Verifier<'a> {
    target: &'static Target,
    function: &'a Function,
    /// Whether exec lowering has run. Until then the two CFGs are the same.
    is_lowered: bool,
    linear: &'a Cfg,
    logical: &'a Cfg,
}

pub fn verify(function: &Function) -> Verdict {
    let linear = Cfg::linear(function);
    if let Some(block) = cycles::too_deep(function.layout.len(), || linear.clone()) {
        return Err(limits::too_deep(function[block].span));
    }
    let is_lowered = function.stage != Stage::Selected;
    let logical = is_lowered.then(|| Cfg::logical(function));
    let logical = logical.as_ref().unwrap_or(&linear);
    let verifier = Verifier { target: function.target, function, is_lowered, linear: &linear, logical };
    for block in verifier.blocks() {
        verifier.check_edges(block)?;
        for phi in &function[block].phis {
            verifier.check_phi(block, phi)?;
        }
        verifier.check_insts(block)?;
    }
    verifier.check_values()?;
    verifier.check_returns()
}

impl Verifier<'_> {
    /// Blocks that the entry does not reach are ignored until exec lowering, which comes after they are dropped.
    fn is_checked(&self, block: BlockId) -> bool {
        self.is_lowered || self.linear.contains(block)
    }

    fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.function.layout.iter().copied().filter(|&block| self.is_checked(block))
    }

    fn cfg(&self, file: File) -> &Cfg {
        match file {
            File::Scalar => self.linear,
            File::Vector => self.logical,
        }
    }

    /// The values as the text form spells them.
    fn name(&self, values: &[Value]) -> String {
        let mut name = String::new();
        Namer::new(self.function).write_values(&mut name, values);
        name
    }

    fn label(&self, block: BlockId) -> String {
        let mut label = String::new();
        Namer::new(self.function).write_block(&mut label, block);
        label
    }

    /// Whether the units that are defined all lie in this file.
    fn is_in(&self, values: &[Value], file: File) -> bool {
        values.iter().all(|&value| value.is_undef() || self.function.file(value) == file)
    }

    /// That of the first unit that is defined.
    fn file_of(&self, values: &[Value]) -> Option<File> {
        values.iter().find(|value| !value.is_undef()).map(|&value| self.function.file(value))
    }
}

fn fail(span: Span, message: impl Into<String>, remedy: impl Into<String>) -> Verdict {
    Err(Diagnostic::error(span, message, remedy))
}
