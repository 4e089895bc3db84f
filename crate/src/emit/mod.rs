//! Not written yet.

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub text: String,
    /// One for each line of the text.
    pub lines: Vec<Line>,
}

/// What a line of assembly stands for. Functions are counted as in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    Other,
    Label {
        function: u32,
        block: crate::ir::BlockId,
    },
    /// The instruction at `index` in the block.
    Inst {
        function: u32,
        block: crate::ir::BlockId,
        index: u32,
    },
    Branch {
        function: u32,
        block: crate::ir::BlockId,
        op: crate::target::Op,
    },
}

pub fn emit(_program: &crate::ir::Program) -> Result<Assembly, crate::diagnostic::Diagnostic> {
    Err(crate::diagnostic::Diagnostic::internal(Default::default(), "emission is not written yet"))
}
