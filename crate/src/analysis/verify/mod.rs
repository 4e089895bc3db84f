//! Checks a function before allocation for all that the passes take for granted:
//!
//! - `shape`: the two CFGs, mask blocks, and the inputs of phis;
//! - `operands`: each instruction on its own, and scc and vcc within their block;
//! - `values`: one definition that dominates every use, and no scalar that differs between lanes.
//!
//! It does not check that the exec masks of a lowered function do what its logical CFG says.

mod operands;
mod shape;
mod values;

use super::{Cfg, cycles};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::text::Namer;
use crate::ir::{BlockId, File, Function, Stage, Value};
use crate::limits;
use crate::trace::Names;

type Verdict = Result<(), Diagnostic>;

struct Verifier<'a> {
    function: &'a Function,
    linear: &'a Cfg,
    logical: &'a Cfg,
}

/// Blocks that the entry does not reach are ignored until exec lowering, which comes after they are dropped.
pub fn verify(function: &Function) -> Verdict {
    let linear = Cfg::linear(function);
    if let Some(block) = cycles::too_deep(function.layout.len(), || linear.clone()) {
        return Err(limits::too_deep(function[block].span));
    }
    let logical = (function.stage != Stage::Selected).then(|| Cfg::logical(function));
    let verifier = Verifier { function, linear: &linear, logical: logical.as_ref().unwrap_or(&linear) };
    for block in verifier.blocks() {
        verifier.check_edges(block)?;
        verifier.check_phis(block)?;
        verifier.check_insts(block)?;
    }
    verifier.check_values()
}

impl Verifier<'_> {
    fn blocks(&self) -> impl Iterator<Item = BlockId> {
        let counts = |block: &BlockId| self.function.stage != Stage::Selected || self.linear.contains(*block);
        self.function.layout.iter().copied().filter(counts)
    }

    fn cfg(&self, file: File) -> &Cfg {
        if file == File::Scalar { self.linear } else { self.logical }
    }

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

    fn file_of(&self, values: &[Value]) -> Option<File> {
        values.iter().find(|value| !value.is_undef()).map(|&value| self.function.file(value))
    }
}

fn require(holds: bool, span: Span, message: &str, remedy: &str) -> Verdict {
    if holds { Ok(()) } else { Err(Diagnostic::error(span, message, remedy)) }
}
