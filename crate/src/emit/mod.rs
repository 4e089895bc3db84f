//! Emission: the allocated program becomes machine code, with its data, kernel descriptors and metadata.
//!
//! Everything that is left to decide is decided here: which branches end a block, where long ones need relays, how a
//! symbol's address is made, and what each kernel asks of the hardware. Printing the result decides nothing.

mod code;
mod data;
mod kernel;
mod preload;
mod relays;
mod source;
mod symbols;
mod usage;

pub use code::{FunctionCode, function_code};
pub use usage::{Callee, Usage, call_targets, deepest_chain};

use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Program};
use crate::mc::{self, Expr, Kind, Operator, Section, Statement, Symbol};

/// The instruction prefetcher reads past the last instruction: to the end of its cache line, and this many words on.
const PREFETCHED_WORDS: u64 = 256;
const CACHE_LINE_POWER: u8 = 6;

#[derive(Clone, Debug)]
pub struct Assembly {
    pub code: mc::Module,
    /// The code, printed.
    pub text: String,
    /// One for each line of the text.
    pub lines: Vec<Line>,
    /// By statement of the code: the line of the text on which it starts, counted from 0.
    pub statement_lines: Vec<u32>,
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
    /// The block's exit.
    Branch {
        function: u32,
        block: BlockId,
    },
    /// A `.loc` in this block.
    Place {
        function: u32,
        block: BlockId,
    },
    /// A label or a jump that passes on a long branch, in the middle of this block, or a line of the header that loads
    /// preloaded arguments.
    Relay {
        function: u32,
        block: BlockId,
    },
}

/// The statements of the file so far.
struct Output(Vec<Statement>);

impl Output {
    fn push(&mut self, kind: Kind) {
        self.0.push(kind.into());
    }

    /// With an empty line before it.
    fn enter(&mut self, section: Section) {
        self.push(Kind::Blank);
        self.push(Kind::Section(section));
    }
}

/// Puts the file together. `functions` has the code of each of the program's.
pub fn assemble(program: &Program, functions: Vec<FunctionCode>) -> Result<Assembly, Diagnostic> {
    /// The statements that go round a function, and at the file's two ends.
    const OVERHEAD: usize = 16;
    symbols::check(program)?;
    let usage = usage::usages(program)?;
    let length: usize = functions.iter().map(|code| code.statements.len() + OVERHEAD).sum();
    let mut out = Output(Vec::with_capacity(length + OVERHEAD));
    let mut symbols = symbols::Symbols::new(program);
    out.push(Kind::TargetId(program.target.id().into()));
    out.push(Kind::CodeObjectVersion(program.object.version.into()));
    source::files(&program.sources).for_each(|file| out.push(file));

    // The first statement of each function, and what its lines stand for.
    let mut origins = Vec::with_capacity(functions.len());
    for (index, (function, mut code)) in program.functions.iter().zip(functions).enumerate() {
        if let Some(kernel) = &function.kernel {
            preload::add_header(&mut code, function, kernel, index)?;
        }
        let (name, end) = (Symbol::from(&*function.name), Symbol::from(&*(code::label_prefix(index) + "end")));
        symbols.begin_function(&mut out, function);
        let code = source::with_places(code, &program.sources);
        origins.push((out.0.len(), code.lines));
        out.0.extend(code.statements);
        out.push(Kind::Label(end.clone()));
        let size = Expr::binary(Expr::symbol(end), Operator::Subtract, Expr::symbol(name.clone()));
        out.push(Kind::Size(name.clone(), size));
        if let Some(kernel) = &function.kernel {
            kernel::add_descriptor(&mut out, name, kernel, usage[index]);
        }
    }

    let nop = program.target.nop_word();
    out.enter(Section::TEXT);
    out.push(Kind::Align { power: CACHE_LINE_POWER, word: Some(nop), most: None });
    out.push(Kind::Fill { count: PREFETCHED_WORDS, width: 4, value: nop.into() });
    for global in &program.globals {
        if symbols.begin_global(&mut out, global) {
            data::add_content(&mut out, program, global);
        }
    }
    symbols.add_other_names(&mut out);
    out.push(Kind::Blank);
    out.push(Kind::Metadata(kernel::metadata(program, &usage)));

    let code = mc::Module { target: program.target, statements: out.0 };
    let listing = mc::print(&code);
    let mut lines = vec![Line::Other; listing.line_count as usize];
    for (first, own) in origins {
        lines[listing.lines[first] as usize..][..own.len()].copy_from_slice(&own);
    }
    Ok(Assembly { code, text: listing.text, lines, statement_lines: listing.lines, usage })
}
