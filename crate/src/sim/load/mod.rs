//! Loading: machine code is laid out in the simulator's memory, and its relocations are applied.

mod kernel;

use rustc_hash::FxHashMap;

pub use kernel::{Kernel, Parameter};

use super::memory::{Region, region_base};
use super::printf::Formats;
use crate::diagnostic::{Diagnostic, Span};
use crate::mc::{self, Contents, Expr, Kind, Layout, Module, RelocationKind, Symbol};
use crate::target::{Arg, Instruction, Target, hazard};

const MAX_INSTRUCTIONS: usize = 4_000_000;
/// Of an entry of the global offset table.
const ADDRESS_BYTES: u64 = 8;
/// A literal follows its instruction's first word, and a branch counts from there.
const WORD_BYTES: i64 = 4;

/// The first regions of memory, in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    Code,
    Constants,
    Data,
    /// The global offset table.
    Got,
    /// Gives each undefined symbol an address that nothing can use.
    Undefined,
}

impl Segment {
    const ALL: [Segment; 5] = [Self::Code, Self::Constants, Self::Data, Self::Got, Self::Undefined];

    fn of(contents: Contents) -> Option<Segment> {
        match contents {
            Contents::Code => Some(Self::Code),
            Contents::Constants => Some(Self::Constants),
            Contents::Data => Some(Self::Data),
            Contents::Unloaded => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Code => "the code",
            Self::Constants => "the constant data",
            Self::Data => "the global variables",
            Self::Got => "the global offset table",
            Self::Undefined => "an undefined symbol",
        }
    }

    /// Aligned for any variable, unlike a buffer's.
    fn base(self) -> u64 {
        region_base(self as usize).next_multiple_of(1 << 32)
    }
}

pub struct Statement {
    /// Symbols are resolved: a label is the index of its statement.
    pub inst: Instruction,
    pub address: u64,
    pub size: u32,
    pub span: Span,
}

pub struct Program {
    pub target: &'static Target,
    pub code: Vec<Statement>,
    pub regions: Vec<Region>,
    pub kernels: Vec<Kernel>,
    pub formats: Formats,
    /// Whether the target allows page faults to replay memory accesses.
    pub xnack: bool,
    /// How far back a hazard can lie in this code.
    pub longest_reach: u8,
    undefined: Vec<Symbol>,
}

impl Program {
    /// The index of the statement at an address.
    pub fn statement_at(&self, address: u64) -> Option<usize> {
        self.code.binary_search_by_key(&address, |statement| statement.address).ok()
    }

    pub fn undefined_symbol_at(&self, address: u64) -> Option<&str> {
        let index = usize::try_from(address.checked_sub(Segment::Undefined.base())?).ok()?;
        self.undefined.get(index).map(Symbol::name)
    }
}

pub fn load(module: &Module) -> Result<Program, Diagnostic> {
    let layout = Layout::new(module, |contents| Segment::of(contents).map_or(0, Segment::base))?;
    let mut loader = Loader::new(module, layout)?;
    let mut instructions = 0;
    for (index, statement) in module.statements.iter().enumerate() {
        if let Kind::Inst(inst) = &statement.kind {
            loader.relocate(instructions, inst)?;
            instructions += 1;
        } else {
            loader.store(index, statement)?;
        }
    }
    let kernels = loader.kernels(module)?;

    let region = |(segment, bytes): (Segment, Vec<u8>)| Region {
        name: segment.name().into(),
        base: segment.base(),
        bytes,
        is_writable: segment == Segment::Data,
    };
    Ok(Program {
        target: module.target,
        longest_reach: loader.code.iter().map(|statement| hazard::reach(statement.inst.op)).max().unwrap_or(0),
        code: loader.code,
        regions: Segment::ALL.into_iter().zip(loader.bytes).map(region).collect(),
        kernels,
        formats: Formats::of(module),
        xnack: module.allows_xnack(),
        undefined: loader.undefined,
    })
}

struct Loader<'a> {
    layout: Layout<'a>,
    code: Vec<Statement>,
    /// By [`Segment`]. The code has none, since it is not encoded.
    bytes: [Vec<u8>; Segment::ALL.len()],
    /// The address of each symbol's entry in the global offset table.
    got_entries: FxHashMap<&'a Symbol, u64>,
    /// The value of each symbol that the module does not define. That of a weak one is null.
    external: FxHashMap<&'a Symbol, i64>,
    undefined: Vec<Symbol>,
}

impl<'a> Loader<'a> {
    fn new(module: &'a Module, layout: Layout<'a>) -> Result<Self, Diagnostic> {
        let mut code = Vec::new();
        let mut external = FxHashMap::default();
        for (index, statement) in module.statements.iter().enumerate() {
            let (address, span) = (layout.place(index).address, statement.span);
            match &statement.kind {
                Kind::Inst(_) if code.len() == MAX_INSTRUCTIONS => {
                    let message = format!("the code passes the simulator's limit of {MAX_INSTRUCTIONS} instructions");
                    let remedy = "leave out the functions that the kernel does not call";
                    return Err(Diagnostic::error(span, message, remedy));
                }
                Kind::Inst(inst) => {
                    code.push(Statement { inst: inst.instruction, address, size: inst.size(module.target), span })
                }
                Kind::Attribute(symbol, mc::Attribute::Weak) => _ = external.insert(symbol, 0),
                _ => {}
            }
        }
        let mut bytes: [Vec<u8>; _] = Default::default();
        for (segment, contents) in [(Segment::Constants, Contents::Constants), (Segment::Data, Contents::Data)] {
            bytes[segment as usize] = vec![0; (layout.end(contents) - segment.base()) as usize];
        }
        Ok(Self { layout, code, bytes, got_entries: FxHashMap::default(), external, undefined: Vec::new() })
    }

    /// Puts a statement's data in its place.
    fn store(&mut self, index: usize, statement: &'a mc::Statement) -> Result<(), Diagnostic> {
        let place = self.layout.place(index);
        let Some(segment) = Segment::of(place.contents) else { return Ok(()) };
        let nop = u64::from(self.layout.target().nop_word());
        let end = u64::from(self.layout.target().object_format().end_word);
        let repeated = |pattern: &[u8]| pattern.iter().copied().cycle().take(place.size as usize).collect::<Vec<u8>>();
        let data = match (&statement.kind, segment) {
            (Kind::Fill { value: 0, .. }, _) | (Kind::Align { .. }, Segment::Code) => return Ok(()),
            (&Kind::Fill { width: 4, value, .. }, Segment::Code) if [nop, end].contains(&value) => return Ok(()),
            (Kind::Word(_) | Kind::Fill { .. } | Kind::Bytes { .. } | Kind::Value { .. }, Segment::Code) => {
                let message = "the simulator does not model data in the code section";
                let remedy = "write the instruction, or move the data to `.rodata`";
                return Err(Diagnostic::error(statement.span, message, remedy));
            }
            (Kind::Align { word: Some(word), .. }, _) => repeated(&word.to_le_bytes()),
            (&Kind::Fill { width, value, .. }, _) => repeated(&value.to_le_bytes()[..width.into()]),
            (Kind::Bytes { bytes, .. }, _) => bytes.to_vec(),
            (Kind::Value { value, .. }, _) => repeated(&self.address(value, statement.span)?.to_le_bytes()),
            _ => return Ok(()),
        };
        let offset = (place.address - segment.base()) as usize;
        self.bytes[segment as usize][offset..][..data.len()].copy_from_slice(&data);
        Ok(())
    }

    /// The value of an expression that may name symbols of other files.
    fn address(&mut self, expr: &'a Expr, span: Span) -> Result<i64, Diagnostic> {
        self.layout.evaluate(expr, span, &mut |symbol| {
            Some(*self.external.entry(symbol).or_insert_with(|| {
                self.undefined.push(symbol.clone());
                Segment::Undefined.base() as i64 + self.undefined.len() as i64 - 1
            }))
        })
    }

    /// Gives the symbolic operand of the instruction with this index its value.
    fn relocate(&mut self, index: usize, inst: &'a mc::Inst) -> Result<(), Diagnostic> {
        let Some(expr) = inst.symbolic.as_deref() else { return Ok(()) };
        let value =
            if inst.instruction.op.is_branch() { self.branch_target(index, expr)? } else { self.literal(index, expr)? };
        for arg in self.code[index].inst.args.iter_mut().filter(|arg| **arg == Arg::Symbol) {
            *arg = Arg::Imm(value);
        }
        Ok(())
    }

    /// The index of the first instruction from an address on.
    fn statement_from(&self, address: u64, span: Span) -> Result<usize, Diagnostic> {
        if !(Segment::Code.base()..=self.layout.end(Contents::Code)).contains(&address) {
            return Err(Diagnostic::error(span, "this is not a label in the code", "define it under `.text`"));
        }
        Ok(self.code.partition_point(|statement| statement.address < address))
    }

    fn branch_target(&mut self, index: usize, label: &'a Expr) -> Result<i64, Diagnostic> {
        let Statement { address: own, span, .. } = self.code[index];
        let address = self.layout.constant(label, span)?;
        let target = self.statement_from(address as u64, span)?;
        if i16::try_from((address - own as i64 - WORD_BYTES) / WORD_BYTES).is_err() {
            return Err(Diagnostic::error(
                span,
                "the branch is too far for its 16-bit offset",
                "jump with s_setpc_b64",
            ));
        }
        Ok(target as i64)
    }

    fn literal(&mut self, index: usize, expr: &'a Expr) -> Result<i64, Diagnostic> {
        let Statement { address: own, span, .. } = self.code[index];
        let Some((symbol, relocation)) = expr.relocated() else {
            // To the assembler a label alone stands for the distance to it.
            let value = self.layout.constant(expr, span)?;
            let is_label = (Segment::Code.base()..=self.layout.end(Contents::Code)).contains(&(value as u64));
            return Ok((if is_label { value - own as i64 - WORD_BYTES } else { value } as i32).into());
        };
        let mut value = self.address(expr, span)?;
        if relocation.kind == RelocationKind::GotRelative {
            let target = self.layout.address(symbol).map_or_else(|| self.external[symbol], |address| address as i64);
            let got = &mut self.bytes[Segment::Got as usize];
            let entry = *self.got_entries.entry(symbol).or_insert_with(|| {
                got.extend(target.to_le_bytes());
                Segment::Got.base() + got.len() as u64 - ADDRESS_BYTES
            });
            value = value.wrapping_sub(target).wrapping_add(entry as i64);
        }
        if relocation.kind != RelocationKind::Absolute {
            value = value.wrapping_sub(own as i64 + WORD_BYTES);
        }
        Ok((if relocation.is_high { value >> 32 } else { value } as i32).into())
    }
}
