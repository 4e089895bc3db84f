//! The top level of a file: its version, and its kernels, functions and data.

use rustc_hash::{FxHashMap, FxHashSet};

use super::VERSION;
use super::body::parse_body;
use super::directives::{apply_directives, parse_data, parse_symbol};
use super::linking::{parse_alias, parse_external, parse_object};
use super::statement::{Source, find_op, split_label, split_results, split_word};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Kernel, Program, SymbolId};
use crate::limits;
use crate::target::syntax::parse_integer;
use crate::target::{Op, Target};

#[derive(Default)]
pub struct Symbols {
    names: Vec<String>,
    ids: FxHashMap<String, SymbolId>,
}

impl Symbols {
    pub fn intern(&mut self, name: &str) -> SymbolId {
        *self.ids.entry(name.to_owned()).or_insert_with(|| {
            self.names.push(name.to_owned());
            SymbolId::new(self.names.len() - 1)
        })
    }
}

fn without_comment(line: &str) -> &str {
    if memchr::memchr2(b';', b'/', line.as_bytes()).is_none() {
        return line;
    }
    let (mut quoted, mut escaped) = (false, false);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            b';' if !quoted => return &line[..at],
            b'/' if !quoted && line[at..].starts_with("//") => return &line[..at],
            _ => {}
        }
    }
    line
}

/// The lines that hold anything, without comments and the space around them.
fn lines(source: &str) -> impl Iterator<Item = &str> {
    let (source, mut start) = (source.trim_start_matches('\u{feff}'), 0);
    let ends = memchr::memchr2_iter(b'\n', b'\r', source.as_bytes()).chain([source.len()]);
    let all = ends.map(move |end| &source[std::mem::replace(&mut start, end + 1)..end]);
    all.map(|line| without_comment(line).trim()).filter(|line| !line.is_empty())
}

fn is_heading(line: &str) -> bool {
    matches!(split_word(line).0, "kernel" | "function" | "data" | "alias" | "external") || line == "object"
}

/// Judges by the first line that is no label or directive: a heading, the version, the GPU, or an instruction on a value.
pub fn is_regatta_ir(source: &str) -> bool {
    let mut unlabelled = lines(source).map(|line| split_label(line).map_or(line, |(_, rest)| rest));
    unlabelled.find(|line| !line.is_empty() && !line.starts_with('.')).is_some_and(|line| {
        let op = || find_op(Target::DEFAULT, split_word(split_results(line).1).0).filter(|&op| op != Op::call);
        is_heading(line)
            || split_word(line).0 == "rir"
            || line.starts_with("target gfx")
            || (line.contains('%') && op().is_some())
    })
}

/// Checks the syntax only; `analysis::verify` checks the sense.
pub fn parse(text: &str) -> Result<Program, Vec<Diagnostic>> {
    parse_for(text, None)
}

/// `target` overrides the GPU that the text names.
pub fn parse_for(text: &str, target: Option<&'static Target>) -> Result<Program, Vec<Diagnostic>> {
    let mut source = Source { text, target: target.unwrap_or_default() };
    let all: Vec<&str> = lines(text).collect();
    if let Some(line) = all.get(limits::INSTRUCTIONS) {
        return Err(limits::too_many_instructions(source.span(line)).into());
    }
    let mut rest = all.as_slice();
    if let Some(("rir", version)) = rest.first().map(|line| split_word(line)) {
        if !parse_integer(version).is_some_and(|version| (1..=VERSION).contains(&version)) {
            let message = format!("this is not a version of Regatta IR that this build reads; its newest is {VERSION}");
            return Err(source.error(rest[0], message, "use a newer Regatta, or write `rir 1`").into());
        }
        rest = &rest[1..];
    }
    if let Some(("target", name)) = rest.first().map(|line| split_word(line)) {
        let unknown = || source.error(rest[0], Target::lack_of(name), "name one of those");
        source.target = target.or(Target::by_name(name)).ok_or_else(unknown)?;
        rest = &rest[1..];
    }
    let (mut program, mut symbols) =
        (Program { target: source.target, is_from_text: true, ..Program::default() }, Symbols::default());
    let (mut defined, mut errors) = (FxHashSet::default(), Vec::new());
    for item in rest.chunk_by(|_, next| !is_heading(next)) {
        if item[0] == "object" {
            if let Err(error) = parse_object(source, &item[1..], &mut program.object) {
                errors.push(error);
            }
            continue;
        }
        match parse_item(source, item, &mut program, &mut symbols) {
            Ok(name) if defined.insert(name.clone()) => {}
            Ok(name) => errors.push(source.error(item[0], format!("`{name}` is defined twice"), "rename one of them")),
            Err(error) => errors.push(error),
        }
    }
    if program.functions.is_empty() && errors.is_empty() {
        let first = all.first().copied().unwrap_or(text);
        errors.push(source.error(first, "the file has no code", "start a kernel with `kernel name(%out: i32*)`"));
    }
    program.symbols = symbols.names;
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}

/// Returns the item's name. Code without a heading is a kernel called `main`.
fn parse_item(
    source: Source,
    item: &[&str],
    program: &mut Program,
    symbols: &mut Symbols,
) -> Result<String, Diagnostic> {
    let has_heading = is_heading(item[0]);
    let (keyword, heading) = if has_heading { split_word(item[0]) } else { ("kernel", "main") };
    let name_end = heading.rfind('"').unwrap_or(0);
    let (name, parameters) = heading.split_at(heading[name_end..].find('(').map_or(heading.len(), |at| name_end + at));
    let name = parse_symbol(source, name.trim_end().trim_start_matches('@'))?;
    if name.is_empty() {
        return Err(source.error(item[0], "the name is empty", "write a name between the quotes"));
    }
    let lines = &item[usize::from(has_heading)..];
    if !matches!(keyword, "kernel" | "function") {
        match keyword {
            "alias" => program.object.aliases.push(parse_alias(source, name.clone(), item, symbols)?),
            "external" => program.object.externals.push(parse_external(source, name.clone(), lines)?),
            _ => program.globals.push(parse_data(source, name.clone(), item, symbols)?),
        }
        return Ok(name);
    }
    let mut function = Function::new(program.target, name.clone(), source.span(item[0]));
    function.kernel = (keyword == "kernel").then(Kernel::default);
    if let Some(kernel) = &mut function.kernel {
        kernel.inputs = crate::target::abi::Inputs::new(function.target);
    }
    let (directives, code): (Vec<&str>, Vec<&str>) =
        lines.iter().partition(|line| line.starts_with('.') && split_label(line).is_none());
    apply_directives(source, &directives, &mut function)?;
    parse_body(source, parameters, &code, &mut function, symbols)?;
    program.functions.push(function);
    Ok(name)
}
