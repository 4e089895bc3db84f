//! Final machine code, Regatta's or anyone's.
//!
//! A [`Module`] is the list of statements that an assembler would act on: sections, labels, instructions on physical
//! registers, data, symbols, kernel descriptors and metadata. Emission makes one and [`parse`] reads one. [`print`]
//! spells it out and decides nothing, so printing what was parsed gives the same module again. [`Layout`] gives its
//! statements addresses, and its symbols values.
//!
//! The simulator, `inspect` and the final check read this form alone, so what they say of Regatta's code they would
//! say of the same code from llc.

mod addresses;
pub mod binary;
mod code;
mod descriptor;
mod expression;
mod kernel;
mod layout;
mod metadata;
mod parse;
mod print;
mod section;
mod source;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub use addresses::NamedRegisters;
pub use code::{Decoded, decode, encode};
pub use descriptor::{Descriptor, Field, Setting};
pub use expression::{Builtin, Expr, Operator, Relocation, RelocationKind, Symbol};
pub use kernel::{KernelSetup, Preload};
pub use layout::{Layout, Place};
pub use metadata::{Metadata, Text};
pub use parse::{FRAGMENT, is_assembly, parse, parse_fragment, read};
pub use print::{Listing, print};
pub use section::{Contents, Section};
pub use source::{Loc, LocFlags, SourceFile, SourceMap, SourcePosition};

use crate::diagnostic::Span;
use crate::target::legal::{self, Encoding};
use crate::target::{Features, Instruction, RegSet, Target};

/// Whether a file is no text, and so is one for [`binary::read`], which also names those that it cannot take.
pub fn is_binary(bytes: &[u8]) -> bool {
    const MAGIC_NUMBERS: [&[u8]; 5] = [b"\x7fELF", b"CCOB", b"__CLANG_OFFLOAD_BUNDLE__", b"!<arch>\n", b"!<thin>\n"];
    MAGIC_NUMBERS.iter().any(|magic| bytes.starts_with(magic)) || bytes[..bytes.len().min(64)].contains(&0)
}

#[derive(Clone, Debug)]
pub struct Module {
    pub target: &'static Target,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: Kind,
    /// What follows the `;` on its line.
    pub comment: Option<Box<str>>,
    /// Where it came from: its place in the assembly that was parsed, or in the IR that was compiled.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// An empty line, or a comment alone.
    Blank,
    Label(Symbol),
    Inst(Inst),
    /// Four bytes among the instructions that are none that Regatta knows.
    Word(u32),
    File(Box<SourceFile>),
    Loc(Loc),
    /// `.amdgcn_target`: the triple, the GPU and its settings, such as `:xnack-`.
    TargetId(Box<str>),
    CodeObjectVersion(u32),
    Section(Section),
    /// Pads to a multiple of 2 to this power, with a word or else with the section's own padding.
    Align {
        power: u8,
        word: Option<u32>,
        /// It adds nothing if that would take more bytes than this.
        most: Option<u32>,
    },
    /// So many copies of a value of `width` bytes.
    Fill {
        count: u64,
        width: u8,
        value: u64,
    },
    /// Known bytes, spelled `width` at a time.
    Bytes {
        width: u8,
        bytes: Box<[u8]>,
    },
    /// A value of `width` bytes that is known only after layout, such as an address.
    Value {
        width: u8,
        value: Expr,
    },
    Attribute(Symbol, Attribute),
    Size(Symbol, Expr),
    /// Gives a symbol the value of an expression.
    Set(Symbol, Expr),
    /// Zeroed data that the linker places.
    Common {
        symbol: Symbol,
        size: u64,
        align: u64,
    },
    Descriptor(Descriptor),
    Metadata(Metadata),
    /// A directive for debuggers or the linker, which has no bearing on what the code does.
    Note(Box<str>),
}

/// What the symbol table says of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Global,
    Weak,
    Local,
    Protected,
    Hidden,
    Internal,
    Function,
    Object,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub instruction: Instruction,
    /// Assembly may ask for a longer encoding than the operands need.
    pub encoding: Encoding,
    /// Assembly may also ask, by `lit(...)`, for a literal where an inline constant would do.
    pub forces_literal: bool,
    /// What its `Arg::Symbol` operand stands for: a branch's target, or a literal with a relocation.
    pub symbolic: Option<Box<Expr>>,
    /// On a call or a return that Regatta made. Text has no place for it.
    pub handover: Option<Box<Handover>>,
}

/// The registers that a call or a return passes, which only its signature tells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Handover {
    /// The arguments of a call, or the results at a return.
    pub passed: RegSet,
    /// The results of a call.
    pub received: RegSet,
}

/// A function or a kernel, as its labels mark it out.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub name: &'a Symbol,
    /// From its label to its last instruction.
    pub statements: Range<usize>,
    /// Only a kernel has one.
    pub descriptor: Option<&'a Descriptor>,
}

impl Statement {
    pub fn inst(&self) -> Option<&Inst> {
        if let Kind::Inst(inst) = &self.kind { Some(inst) } else { None }
    }
}

impl From<Kind> for Statement {
    fn from(kind: Kind) -> Self {
        Self { kind, comment: None, span: Span::default() }
    }
}

impl Inst {
    /// With the shortest encoding.
    pub fn new(target: &Target, instruction: Instruction) -> Self {
        Self::encoded(instruction, Encoding::of(target, &instruction))
    }

    pub fn encoded(instruction: Instruction, encoding: Encoding) -> Self {
        Self { instruction, encoding, forces_literal: false, symbolic: None, handover: None }
    }

    /// In bytes.
    pub fn size(&self, target: &Target) -> u32 {
        let inst = &self.instruction;
        let has_literal =
            || inst.slots().zip(inst.args).any(|(slot, arg)| legal::literal(inst.op, slot, arg).is_some());
        target.size(inst, self.encoding) + if self.forces_literal && !has_literal() { 4 } else { 0 }
    }

    /// The label that a branch names.
    pub fn target(&self) -> Option<&Symbol> {
        match self.symbolic.as_deref() {
            Some(Expr::Symbol(label, None)) if self.instruction.op.is_branch() => Some(label),
            _ => None,
        }
    }
}

impl Module {
    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.statements.iter().map(|statement| &statement.kind)
    }

    pub fn descriptors(&self) -> impl Iterator<Item = &Descriptor> {
        self.kinds().filter_map(|kind| if let Kind::Descriptor(descriptor) = kind { Some(descriptor) } else { None })
    }

    pub fn metadata(&self) -> Option<&Metadata> {
        self.kinds().find_map(|kind| if let Kind::Metadata(metadata) = kind { Some(metadata) } else { None })
    }

    /// Whether a page fault may replay a memory access. Code that does not rule it out must allow for it.
    pub fn allows_xnack(&self) -> bool {
        let is_ruled_out = |kind: &Kind| matches!(kind, Kind::TargetId(id) if id.contains(":xnack-"));
        self.target.supports(Features::XNACK) && !self.kinds().any(is_ruled_out)
    }

    /// In the order of the code. A function starts at a label that is typed as one, or that a descriptor names.
    pub fn functions(&self) -> Vec<Function<'_>> {
        let descriptors: rustc_hash::FxHashMap<_, _> =
            self.descriptors().map(|descriptor| (&descriptor.kernel, descriptor)).collect();
        let mut typed = FxHashSet::default();
        for kind in self.kinds() {
            if let Kind::Attribute(symbol, Attribute::Function) = kind {
                typed.insert(symbol);
            }
        }
        let mut functions: Vec<Function> = Vec::new();
        for (index, kind) in self.kinds().enumerate() {
            match (kind, functions.last_mut()) {
                (Kind::Label(name), _) if typed.contains(name) || descriptors.contains_key(name) => {
                    let descriptor = descriptors.get(name).copied();
                    functions.push(Function { name, statements: index..index + 1, descriptor });
                }
                (Kind::Inst(_) | Kind::Word(_), Some(function)) => function.statements.end = index + 1,
                _ => {}
            }
        }
        functions
    }
}
