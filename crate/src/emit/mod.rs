//! Emission: the allocated program becomes machine code, with its data, kernel descriptors and metadata.
//!
//! Everything that is left to decide is decided here: which branches end a block, where long ones need relays, how a
//! symbol's address is made, and what each kernel asks of the hardware. Printing the result decides nothing.

mod code;
mod data;
mod kernel;
mod preload;
mod relays;
mod scratch;
mod source;
mod symbols;
mod usage;

pub use code::{FunctionCode, function_code};
pub use usage::{Callee, Usage, call_targets, deepest_chain};

use std::mem::take;

use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Program};
use crate::mc::{self, Expr, Kind, Metadata, Operator, Section, Statement, Symbol};
use crate::target::Target;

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
    /// preloaded arguments or sets up scratch.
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

/// A function from its label to its descriptor, as statements or as text.
pub struct Body<Code> {
    code: Code,
    /// A kernel's entry in the metadata.
    description: Option<Metadata>,
    about: About,
}

/// What the rest of the file needs to know of a function's code.
struct About {
    usage: Usage,
    references: Vec<symbols::Reference>,
    has_places: bool,
}

/// Finishes the code of each function of a program, which has all that they call. `positions` are theirs in the file.
pub fn bodies(
    program: &Program,
    functions: Vec<FunctionCode>,
    positions: &[usize],
) -> Result<Vec<Body<FunctionCode>>, Diagnostic> {
    let usages = usage::usages(program)?;
    let mut bodies = Vec::with_capacity(functions.len());
    for (((function, mut code), &index), usage) in program.functions.iter().zip(functions).zip(positions).zip(usages) {
        if let Some(kernel) = &function.kernel {
            scratch::add_setup(&mut code, function, kernel, index, usage);
            preload::add_header(&mut code, function, kernel, index)?;
        }
        let FunctionCode { statements, lines } = source::with_places(code, &program.sources);
        let mut out = Output(statements);
        let (name, end) = (Symbol::from(&*function.name), Symbol::from(&*(code::label_prefix(index) + "end")));
        out.push(Kind::Label(end.clone()));
        let size = Expr::binary(Expr::symbol(end), Operator::Subtract, Expr::symbol(name.clone()));
        out.push(Kind::Size(name.clone(), size));
        if let Some(kernel) = &function.kernel {
            kernel::add_descriptor(&mut out, name, kernel, usage);
        }
        let references = symbols::references(program, function);
        let about = About { usage, references, has_places: !program.sources.is_empty() };
        let description = function.kernel.as_ref().map(|kernel| kernel::describe_kernel(function, kernel, usage));
        bodies.push(Body { code: FunctionCode { statements: out.0, lines }, description, about });
    }
    Ok(bodies)
}

impl Body<FunctionCode> {
    /// Text takes a sixth of the memory.
    pub fn printed(self, target: &'static Target) -> Body<String> {
        let mut code = mc::print(&mc::Module { target, statements: self.code.statements }).text;
        code.shrink_to_fit();
        Body { code, description: self.description, about: self.about }
    }
}

/// Puts the file together. `bodies` has that of each of the program's functions.
pub fn assemble(program: &Program, bodies: Vec<Body<FunctionCode>>) -> Result<Assembly, Diagnostic> {
    /// The statements that go before a function, and at the file's two ends.
    const OVERHEAD: usize = 16;
    let length: usize = bodies.iter().map(|body| body.code.statements.len() + OVERHEAD).sum();
    let mut out = Output(Vec::with_capacity(length + OVERHEAD));
    // The first statement of each function, and what its lines stand for.
    let mut origins = Vec::with_capacity(bodies.len());
    let usage = lay_out(program, bodies, &mut out, |out, code| {
        origins.push((out.0.len(), code.lines));
        out.0.extend(code.statements);
    })?;

    let code = mc::Module { target: program.target, statements: out.0 };
    let listing = mc::print(&code);
    let mut lines = vec![Line::Other; listing.line_count as usize];
    for (first, own) in origins {
        lines[listing.lines[first] as usize..][..own.len()].copy_from_slice(&own);
    }
    Ok(Assembly { code, text: listing.text, lines, statement_lines: listing.lines, usage })
}

/// The text of what [`assemble`] gives. The program's functions need have no blocks.
pub fn join(program: &Program, bodies: Vec<Body<String>>) -> Result<String, Diagnostic> {
    let mut text = String::with_capacity(bodies.iter().map(|body| body.code.len()).sum::<usize>() * 9 / 8);
    let take_printed =
        |out: &mut Output| mc::print(&mc::Module { target: program.target, statements: take(&mut out.0) }).text;
    let mut out = Output(Vec::new());
    lay_out(program, bodies, &mut out, |out, code| text.extend([take_printed(out), code]))?;
    Ok(text + &take_printed(&mut out))
}

/// Writes all that goes round the functions, and has `add_code` write each in its turn. Gives their usage.
fn lay_out<Code>(
    program: &Program,
    mut bodies: Vec<Body<Code>>,
    out: &mut Output,
    mut add_code: impl FnMut(&mut Output, Code),
) -> Result<Vec<Usage>, Diagnostic> {
    symbols::check(program)?;
    let kernels = bodies.iter_mut().filter_map(|body| body.description.take()).collect();
    let (codes, abouts): (Vec<Code>, Vec<About>) = bodies.into_iter().map(|body| (body.code, body.about)).unzip();
    let mut symbols = symbols::Symbols::new(program, abouts.iter().flat_map(|about| &about.references));
    out.push(Kind::TargetId(program.target.id().into()));
    out.push(Kind::CodeObjectVersion(program.object.version.max(program.target.first_object_version()).into()));
    let has_places = abouts.iter().any(|about| about.has_places);
    if has_places {
        source::files(&program.sources).for_each(|file| out.push(file));
    }
    for ((function, code), about) in program.functions.iter().zip(codes).zip(&abouts) {
        symbols.begin_function(out, function);
        if has_places && !about.has_places {
            out.push(source::nowhere());
        }
        add_code(out, code);
    }

    let format = program.target.object_format();
    out.enter(Section::TEXT);
    out.push(Kind::Align { power: format.line_bytes.ilog2() as u8, word: Some(format.end_word), most: None });
    out.push(Kind::Fill { count: format.end_words, width: 4, value: format.end_word.into() });
    for global in &program.globals {
        if symbols.begin_global(out, global) {
            data::add_content(out, program, global);
        }
    }
    symbols.add_other_names(out);
    out.push(Kind::Blank);
    out.push(Kind::Metadata(kernel::metadata(program, kernels)));
    Ok(abouts.iter().map(|about| about.usage).collect())
}
