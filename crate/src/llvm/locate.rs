//! From a span of LLVM IR to the place in its main source file. It reads only the few lines that lead there, so it also
//! serves the errors of a module that cannot be parsed.

use rustc_hash::FxHashMap;

use crate::diagnostic::{LineIndex, Span};

/// More links than this are a cycle.
const MOST_INLINED: usize = 1000;

pub struct Locator<'a> {
    ir: &'a str,
    /// The text of each metadata node, by its name, such as `!7`.
    nodes: FxHashMap<&'a str, &'a str>,
    main_file: Option<&'a str>,
}

impl<'a> Locator<'a> {
    pub fn new(ir: &'a str) -> Self {
        let definitions = ir.lines().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = "));
        let mut locator = Self { ir, nodes: definitions.collect(), main_file: None };
        let unit = locator.nodes.get("!llvm.dbg.cu").and_then(|list| locator.nodes.get(word(list.strip_prefix("!{")?)));
        locator.main_file = unit.and_then(|unit| locator.file_name(unit));
        locator
    }

    /// The span of the token in `source` that the instruction or the function at `span` came from. Code that was inlined
    /// from another file counts for its call, and an instruction that has no place for its function.
    pub fn span_in(&self, source: &str, span: Span) -> Option<Span> {
        let (before, rest) = self.ir.split_at_checked(span.start as usize).filter(|_| span != Span::default())?;
        let place = self.place(rest).or_else(|| {
            let function = &before[before.rfind("\ndefine ")? + 1..];
            if function.contains("\n}") { None } else { self.place(function) }
        })?;
        let number = |name| field(place, name).and_then(|text| word(text).parse::<usize>().ok()).filter(|&n| n > 0);

        let (lines, line) = (LineIndex::new(source), u32::try_from(number("line")?).ok()?);
        if line > lines.line(source.len() as u32) {
            return None;
        }
        let text = lines.text(line);
        let (start, length) = match number("column") {
            Some(column) => {
                let start = text.floor_char_boundary(column - 1);
                let rest = &text[start..];
                let name = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
                (start, rest.ceil_char_boundary(name.max(1)))
            }
            None => (text.len() - text.trim_start().len(), text.trim().len()),
        };
        let start = text.as_ptr().addr() - source.as_ptr().addr() + start;
        Some(Span::new(start, start + length))
    }

    /// The node that has the place of the first line of `text`.
    fn place(&self, text: &str) -> Option<&'a str> {
        let first = self.nodes.get(word(text.lines().next()?.rsplit_once("!dbg ")?.1)).copied();
        let is_in_main_file = |node: &&str| {
            let scope = if field(node, "file").is_some() { Some(*node) } else { self.linked(node, "scope") };
            let has_line = field(node, "line").is_some_and(|line| word(line) != "0");
            has_line && scope.and_then(|scope| self.file_name(scope)) == self.main_file
        };
        let calls = std::iter::successors(first, |node| self.linked(node, "inlinedAt"));
        calls.take(MOST_INLINED).find(is_in_main_file)
    }

    fn linked(&self, node: &str, name: &str) -> Option<&'a str> {
        self.nodes.get(word(field(node, name)?)).copied()
    }

    /// Without its folders, which clang spells in more than one way.
    fn file_name(&self, node: &str) -> Option<&'a str> {
        field(self.linked(node, "file")?, "filename")?.split('"').nth(1)?.rsplit('/').next()
    }
}

/// What follows `name: ` in a node.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let starts = node.match_indices(name).filter(|&(at, _)| node[..at].ends_with(['(', ' ']));
    starts.into_iter().find_map(|(at, _)| node[at + name.len()..].strip_prefix(": "))
}

fn word(text: &str) -> &str {
    text.split([',', ')', '}', ' ']).next().unwrap_or(text)
}
