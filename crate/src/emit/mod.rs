//! A whole assembly file: code, data, kernel descriptors and metadata.

mod code;
mod data;
mod kernel;
mod relays;
mod usage;

use std::fmt::{self, Write};

pub use usage::Usage;

use crate::diagnostic::Diagnostic;
use crate::ir::{Binding, BlockId, Program};
use crate::target::Op;
use crate::target::syntax::{Quoted, push_number};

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
    check_names(program)?;
    let usage = usage::usages(program)?;
    let length: usize = program.functions.iter().flat_map(|function| &function.blocks).map(|b| b.insts.len() + 2).sum();
    let (text, lines) = (String::with_capacity(length * 36 + 4096), Vec::with_capacity(length + 160));
    let mut out = Assembly { text, lines, usage: Vec::new() };
    out.directives(|text| writeln!(text, "\t.amdgcn_target \"{TARGET}\"\n\t.amdhsa_code_object_version 5"));
    for (index, function) in program.functions.iter().enumerate() {
        let name = Quoted(&function.name).to_string();
        code::write_function(&mut out, program, index, &name)?;
        if let Some(kernel) = &function.kernel {
            out.directives(|text| kernel::write_descriptor(text, &name, kernel, usage[index]));
        }
    }
    out.directives(|text| {
        // The instruction prefetcher reads past the last instruction, so s_nop follows it.
        writeln!(text, "\n\t.text\n\t.p2alignl 6, 0xbf800000\n\t.fill 256, 4, 0xbf800000")?;
        program.globals.iter().try_for_each(|global| data::write_global(text, program, global))?;
        kernel::write_metadata(text, program, &usage)
    });
    Ok(Assembly { usage, ..out })
}

fn names(program: &Program) -> impl Iterator<Item = &String> {
    let functions = program.functions.iter().map(|function| &function.name);
    functions.chain(program.globals.iter().map(|global| &global.name)).chain(&program.symbols)
}

fn check_names(program: &Program) -> Result<(), Diagnostic> {
    let place = |name: &str| {
        let function = program.functions.iter().find(|function| function.name == name);
        function.or(program.functions.first()).map(|function| function.span).unwrap_or_default()
    };
    let is_kernel = |name: &str| program.functions.iter().any(|f| f.kernel.is_some() && f.name == name);
    for name in names(program) {
        let problem = match name.strip_suffix(".kd") {
            Some(kernel) if is_kernel(kernel) => "is that of a kernel's descriptor",
            _ if name.is_empty() || name.contains(|c: char| c.is_control() || matches!(c, '"' | '\\' | '@')) => {
                "has a character that the assembler or the linker does not take"
            }
            _ if name.starts_with(".L")
                || [".", ".text", ".data", ".rodata", ".bss", ".data.rel.ro", ".note"].contains(&name.as_str()) =>
            {
                "is the assembler's own"
            }
            _ => continue,
        };
        return Err(Diagnostic::error(place(name), format!("the name {name:?} {problem}"), "rename the symbol"));
    }
    Ok(())
}

/// Declares a symbol, by its quoted name. Protected visibility lets code reach an exported one by a relative address.
fn declare(out: &mut String, name: &str, binding: Binding, log_align: u32, kind: &str) {
    if binding != Binding::Local {
        out.extend([
            "\t.protected ",
            name,
            if binding == Binding::Weak { "\n\t.weak " } else { "\n\t.globl " },
            name,
            "\n",
        ]);
    }
    out.push_str("\t.p2align ");
    push_number(out, log_align);
    out.extend(["\n\t.type ", name, ",@", kind, "\n"]);
}
