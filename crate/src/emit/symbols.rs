//! Symbols and sections: what the linker is told about each function and variable.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Output;
use crate::diagnostic::Diagnostic;
use crate::ir::{Binding, Function, Global, Operand, OperandKind, Program, Relocation, SymbolInfo, Visibility};
use crate::mc::{Attribute, Expr, Kind, Section, Symbol};
use crate::target::syntax::Quoted;

/// The hardware starts a kernel at a multiple of this.
const KERNEL_ALIGNMENT: u32 = 256;
const INSTRUCTION_ALIGNMENT: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Code,
    Constants,
    /// Constants with addresses in them, which the loader must be able to write.
    RelocatedConstants,
    Variables,
    Zeros,
}

impl Content {
    const ALL: [Content; 5] = [Self::Code, Self::Constants, Self::RelocatedConstants, Self::Variables, Self::Zeros];

    fn of(global: &Global) -> Self {
        // A section of the input's choice has room in the file, unless its name says otherwise.
        let may_be_empty = global.symbol.section.as_deref().is_none_or(|name| is_within(name, ".bss"));
        match (global.read_only, global.relocations.is_empty()) {
            (true, true) => Self::Constants,
            (true, false) => Self::RelocatedConstants,
            (false, true) if may_be_empty && global.is_zeroed() => Self::Zeros,
            (false, _) => Self::Variables,
        }
    }

    fn usual_section(self) -> &'static str {
        match self {
            Self::Code => ".text",
            Self::Constants => ".rodata",
            Self::RelocatedConstants => ".data.rel.ro",
            Self::Variables => ".data",
            Self::Zeros => ".bss",
        }
    }

    fn flags(self) -> &'static str {
        match self {
            Self::Code => "ax",
            Self::Constants => "a",
            Self::RelocatedConstants | Self::Variables | Self::Zeros => "aw",
        }
    }

    fn section_type(self, name: &str) -> &'static str {
        let arrays = [".init_array", ".fini_array", ".preinit_array"];
        match arrays.into_iter().find(|array| is_within(name, array)) {
            Some(array) => &array[1..],
            None if name.starts_with(".note") => "note",
            None if self == Self::Zeros => "nobits",
            None => "progbits",
        }
    }
}

/// Whether a section is `family`, or one that the linker merges into it.
fn is_within(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The section of a definition. One that the linker may keep or drop by itself needs a section to itself.
fn section_name(name: &str, symbol: &SymbolInfo, content: Content) -> String {
    match &symbol.section {
        Some(section) => section.clone(),
        None if symbol.comdat.is_some() => format!("{}.{name}", content.usual_section()),
        None => content.usual_section().to_owned(),
    }
}

/// A symbol that code names.
pub struct Reference {
    name: String,
    relocation: Relocation,
}

pub fn references(program: &Program, function: &Function) -> Vec<Reference> {
    let reference = |operand: &Operand| match operand.kind {
        OperandKind::Symbol(symbol, relocation) => {
            Some(Reference { name: program.symbols[symbol.index()].clone(), relocation })
        }
        _ => None,
    };
    function.insts().flat_map(|inst| inst.uses()).filter_map(reference).collect()
}

pub struct Symbols<'a> {
    program: &'a Program,
    /// Those that code or data refers to.
    referenced: FxHashSet<&'a str>,
    /// Those that code reaches relative to the program counter. The linker allows that only if they cannot be preempted.
    reached_directly: FxHashSet<&'a str>,
    /// The flags and types that each section's name has been used with. The assembler takes a second as a new section.
    sections: FxHashMap<String, Vec<(String, &'static str)>>,
}

impl<'a> Symbols<'a> {
    /// `references` are those of the program's code.
    pub fn new(program: &'a Program, references: impl Iterator<Item = &'a Reference>) -> Self {
        let (mut referenced, mut reached_directly) = (FxHashSet::default(), FxHashSet::default());
        for Reference { name, relocation } in references {
            referenced.insert(name.as_str());
            if *relocation == Relocation::Address {
                reached_directly.insert(name.as_str());
            }
        }
        for &(_, symbol, _) in program.globals.iter().flat_map(|global| &global.relocations) {
            referenced.insert(&program.symbols[symbol.index()]);
        }
        let usual = Content::ALL.map(|content| {
            let name = content.usual_section();
            (name.to_owned(), vec![(content.flags().to_owned(), content.section_type(name))])
        });
        Self { program, referenced, reached_directly, sections: usual.into_iter().collect() }
    }

    /// All that comes before a function's label.
    pub fn begin_function(&mut self, out: &mut Output, function: &Function) {
        let (name, mut symbol) = (Symbol::from(&*function.name), function.symbol.clone());
        if function.kernel.is_some() && symbol.binding == Binding::Local {
            // The runtime must find a kernel.
            (symbol.binding, symbol.visibility) = (Binding::Global, Visibility::Protected);
        }
        let least = if function.kernel.is_some() { KERNEL_ALIGNMENT } else { INSTRUCTION_ALIGNMENT };
        out.enter(self.section(&function.name, &symbol, Content::Code));
        self.bind(out, &name, &symbol);
        out.push(Kind::Align { power: symbol.align.unwrap_or(least).max(least).ilog2() as u8, word: None, most: None });
        out.push(Kind::Attribute(name, Attribute::Function));
    }

    /// All that comes before a variable's content. A common symbol has none, and for it this gives false.
    pub fn begin_global(&mut self, out: &mut Output, global: &Global) -> bool {
        let (name, align) = (Symbol::from(&*global.name), global.align.max(1));
        if global.symbol.binding == Binding::Common {
            out.push(Kind::Blank);
            self.bind(out, &name, &global.symbol);
            out.push(Kind::Attribute(name.clone(), Attribute::Object));
            out.push(Kind::Common { symbol: name, size: global.size.max(1), align: align.into() });
            return false;
        }
        out.enter(self.section(&global.name, &global.symbol, Content::of(global)));
        self.bind(out, &name, &global.symbol);
        out.push(Kind::Align { power: align.ilog2() as u8, word: None, most: None });
        out.push(Kind::Attribute(name.clone(), Attribute::Object));
        out.push(Kind::Label(name));
        true
    }

    /// Aliases, which take their type and size from their targets, and the symbols of other files that are in use.
    pub fn add_other_names(&self, out: &mut Output) {
        for alias in &self.program.object.aliases {
            let (name, target) =
                (Symbol::from(&*alias.name), Symbol::from(&*self.program.symbols[alias.target.index()]));
            out.push(Kind::Blank);
            self.bind(out, &name, &alias.symbol);
            out.push(Kind::Set(name, Expr::symbol(target).plus(alias.offset)));
        }
        for external in &self.program.object.externals {
            if self.referenced.contains(external.name.as_str()) {
                out.push(Kind::Blank);
                self.bind(out, &Symbol::from(&*external.name), &external.symbol);
            }
        }
    }

    fn section(&mut self, name: &str, symbol: &SymbolInfo, content: Content) -> Section {
        let section = section_name(name, symbol, content);
        let mut flags = if section.starts_with(".AMDGPU.comment.") { "" } else { content.flags() }.to_owned();
        if symbol.comdat.is_some() {
            flags.push('G');
        }
        let kind = (flags, content.section_type(&section));
        let kinds = self.sections.entry(section.clone()).or_default();
        let number = kinds.iter().position(|known| *known == kind).unwrap_or(kinds.len());
        if number == kinds.len() {
            kinds.push(kind);
        }
        if section == Section::TEXT.name && number == 0 {
            return Section::TEXT;
        }
        let (flags, section_type) = &kinds[number];
        let mut attributes = format!("\"{flags}\",@{section_type}");
        if let Some(comdat) = &symbol.comdat {
            attributes += &format!(",{},comdat", Quoted(comdat));
        }
        if number > 0 {
            attributes += &format!(",unique,{number}");
        }
        Section::new(section, attributes)
    }

    fn bind(&self, out: &mut Output, name: &Symbol, symbol: &SymbolInfo) {
        let visibility = match symbol.visibility {
            Visibility::Preemptible if !self.reached_directly.contains(name.name()) => None,
            Visibility::Preemptible | Visibility::Protected => Some(Attribute::Protected),
            Visibility::Hidden => Some(Attribute::Hidden),
        };
        let binding = match symbol.binding {
            Binding::Local => return,
            Binding::Global => Some(Attribute::Global),
            Binding::Weak => Some(Attribute::Weak),
            Binding::Common => None,
        };
        for attribute in visibility.into_iter().chain(binding) {
            out.push(Kind::Attribute(name.clone(), attribute));
        }
    }
}

/// Refuses what the assembler or the linker would refuse, or would read as something else.
pub fn check(program: &Program) -> Result<(), Diagnostic> {
    let error = |name: &str, message: String, remedy: &str| {
        let function = program.functions.iter().find(|function| function.name == name).or(program.functions.first());
        Err(Diagnostic::error(function.map(|function| function.span).unwrap_or_default(), message, remedy))
    };
    let is_unwritable =
        |name: &str| name.is_empty() || name.contains(|c: char| c.is_control() || matches!(c, '"' | '\\' | '@'));
    const UNWRITABLE: &str = "has a character that the assembler or the linker does not take";

    let code = program.functions.iter().map(|function| (&function.name, &function.symbol, Content::Code));
    let data = program.globals.iter().map(|global| (&global.name, &global.symbol, Content::of(global)));
    let definitions = code.chain(data);
    let mut sections: FxHashSet<String> = Content::ALL.iter().map(|content| content.usual_section().into()).collect();
    for (name, symbol, content) in definitions.clone() {
        if let Some(bad) = symbol.section.iter().chain(&symbol.comdat).find(|name| is_unwritable(name)) {
            return error(name, format!("the section or comdat {bad:?} {UNWRITABLE}"), "rename it");
        }
        sections.insert(section_name(name, symbol, content));
    }

    let kernels = program.functions.iter().filter(|function| function.kernel.is_some());
    let kernels: FxHashSet<&str> = kernels.map(|kernel| kernel.name.as_str()).collect();
    let aliases = &program.object.aliases;
    let defined = definitions.map(|(name, ..)| name);
    for name in defined.clone().chain(aliases.iter().map(|alias| &alias.name)).chain(&program.symbols) {
        let problem = match name.strip_suffix(".kd") {
            Some(kernel) if kernels.contains(kernel) => "is that of a kernel's descriptor",
            _ if is_unwritable(name) => UNWRITABLE,
            _ if name.starts_with(".L") || name == "." || name == ".note" => "is the assembler's own",
            _ if sections.contains(name) => "is that of a section",
            _ => continue,
        };
        return error(name, format!("the name {name:?} {problem}"), "rename the symbol");
    }

    let defined: FxHashSet<&String> = defined.collect();
    if let Some(alias) = aliases.iter().find(|alias| !defined.contains(&program.symbols[alias.target.index()])) {
        let message = format!("the alias `{}` leads to no function or data of this file", alias.name);
        return error(&alias.name, message, "define its target here, or declare the alias as an external symbol");
    }
    Ok(())
}
