//! A whole assembly file: code, data, kernel descriptors and metadata.

mod code;
mod data;
mod kernel;
mod relays;
mod symbols;
mod usage;

use std::fmt::{self, Write};

pub use usage::{Callee, Usage, call_targets};

use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Program};
use crate::target::Op;
use crate::target::syntax::Quoted;

const TARGET: &str = "amdgcn-amd-amdhsa--gfx942";

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub text: String,
    /// One for each line of the text.
    pub lines: Vec<Line>,
    /// One for each function: what it takes together with its callees, as a kernel's descriptor says.
    pub usage: Vec<Usage>,
}

/// What a line of assembly stands for. Functions are counted as in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    Other,
    Label {
        function: u32,
        block: BlockId,
    },
    /// The instruction at `index` in the block.
    Inst {
        function: u32,
        block: BlockId,
        index: u32,
    },
    Branch {
        function: u32,
        block: BlockId,
        op: Op,
    },
}

impl Assembly {
    /// Ends the line that is being written.
    fn end_line(&mut self, line: Line) {
        self.text.push('\n');
        self.lines.push(line);
    }

    /// Appends whole lines that stand for no code.
    fn directives(&mut self, write: impl FnOnce(&mut String) -> fmt::Result) {
        let start = self.text.len();
        write(&mut self.text).expect("a string takes any text");
        let count = memchr::memchr_iter(b'\n', &self.text.as_bytes()[start..]).count();
        self.lines.resize(self.lines.len() + count, Line::Other);
    }
}

pub fn emit(program: &Program) -> Result<Assembly, Diagnostic> {
    symbols::check(program)?;
    let usage = usage::usages(program)?;
    let length: usize = program.functions.iter().flat_map(|function| &function.blocks).map(|b| b.insts.len() + 2).sum();
    let (text, lines) = (String::with_capacity(length * 36 + 4096), Vec::with_capacity(length + 160));
    let mut out = Assembly { text, lines, usage: Vec::new() };
    let (mut symbols, version) = (symbols::Symbols::new(program), program.object.version);
    out.directives(|text| writeln!(text, "\t.amdgcn_target \"{TARGET}\"\n\t.amdhsa_code_object_version {version}"));
    for (index, function) in program.functions.iter().enumerate() {
        let name = Quoted(&function.name).to_string();
        out.directives(|text| symbols.begin_function(text, function));
        code::write_function(&mut out, program, index, &name)?;
        if let Some(kernel) = &function.kernel {
            out.directives(|text| kernel::write_descriptor(text, &name, kernel, usage[index]));
        }
    }
    out.directives(|text| {
        // The instruction prefetcher reads past the last instruction, so s_nop follows it.
        writeln!(text, "\n\t.text\n\t.p2alignl 6, 0xbf800000\n\t.fill 256, 4, 0xbf800000")?;
        for global in &program.globals {
            if symbols.begin_global(text, global)? {
                data::write_content(text, program, global)?;
            }
        }
        symbols.write_other_names(text)?;
        kernel::write_metadata(text, program, &usage)
    });
    Ok(Assembly { usage, ..out })
}
