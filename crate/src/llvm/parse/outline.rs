//! Where the functions, globals and metadata of a module lie, and which of them a part of it needs.
//!
//! The outline is found at the speed of a search for single bytes, and a body is passed over whole. So a kernel costs
//! little more in a library than alone, and whatever is wrong with the text that it does not lead to is never seen.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{self, Kind, Token};
use crate::diagnostic::Diagnostic;
use crate::names;

/// Beside each OpenCL kernel, clang keeps its body as a function, in case another kernel calls it. One that nothing
/// calls would only double the output, and a register cap meant for the kernel would be too small for it.
pub const SPARE_BODY: &str = "__clang_ocl_kern_imp_";
/// The least text of functions that is worth a part of its own.
pub const PART_BYTES: usize = 96 << 10;
/// A part has this many times as much text of its own as it shares with others, which each of them reads again.
const OWN_TO_SHARED: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Kernel,
    Function,
    /// A variable or an alias.
    Global,
}

struct Entity {
    /// As the text spells it, and as the assembly does.
    name: String,
    symbol: String,
    name_end: usize,
    role: Role,
    text: Range<usize>,
}

pub struct Outline<'a> {
    source: Cow<'a, str>,
    entities: Vec<Entity>,
    by_name: FxHashMap<String, usize>,
    /// What every part reads: types, declarations, attributes and named metadata.
    common: Vec<Range<usize>>,
    /// Where each numbered node of metadata starts.
    metadata: Arc<FxHashMap<u32, u32>>,
}

/// The text to read of a module.
#[derive(Clone, Default)]
pub struct Part {
    /// Ascending.
    pub(super) text: Vec<Range<usize>>,
    /// The nodes that lie outside it.
    pub(super) metadata: Arc<FxHashMap<u32, u32>>,
    /// It was cut out for one kernel, which nothing else in the module may stop.
    pub(super) is_extract: bool,
    /// For each function that it defines, the place among those of all parts. Empty if it is the only part.
    pub positions: Vec<usize>,
}

impl Part {
    pub(super) fn all_of(text: Range<usize>) -> Self {
        Self { text: vec![text], ..Self::default() }
    }
}

impl Entity {
    fn new(name: Token, role: Role, text: Range<usize>) -> Self {
        Self { name: name.text.into(), symbol: name.symbol(), name_end: name.span.end as usize, role, text }
    }
}

impl<'a> Outline<'a> {
    /// The module starts at `start`.
    pub fn new(text: Cow<'a, str>, start: usize) -> Self {
        let source = &*text;
        let (mut entities, mut common, mut metadata) = (Vec::new(), Vec::<Range<usize>>::new(), FxHashMap::default());
        let (mut first, mut follows_common) = (lexer::token_at(source, start), false);
        while first.kind != Kind::End {
            let start = first.span.start as usize;
            let mut end = lexer::line_end(source, start).max(first.span.end as usize);
            let mut is_common = false;
            if let Some(entity) = entity(source, first, end) {
                end = entity.text.end;
                entities.push(entity);
            } else if let Some((number, node)) = numbered_node(source, first, end) {
                metadata.insert(number, node);
            } else if !(first.text.starts_with('$') && source[start..end].ends_with("= comdat any")) {
                is_common = true;
                match common.last_mut().filter(|_| follows_common) {
                    Some(last) => last.end = end,
                    None => common.push(start..end),
                }
            }
            (first, follows_common) = (lexer::token_at(source, end), is_common);
        }
        let by_name = entities.iter().enumerate().map(|(index, entity)| (entity.name.clone(), index)).collect();
        Self { source: text, entities, by_name, common, metadata: Arc::new(metadata) }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The symbol of each kernel, and where its text lies.
    pub fn kernels(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.with_role(Role::Kernel).map(|index| (&*self.entities[index].symbol, self.entities[index].text.clone()))
    }

    /// The number of the kernel with this symbol, or else of the first that leads to such a function.
    pub fn kernel_with(&self, symbol: &str) -> Option<usize> {
        let wanted = self.entities.iter().position(|entity| entity.symbol == symbol)?;
        let own = self.with_role(Role::Kernel).position(|kernel| kernel == wanted);
        own.or_else(|| self.with_role(Role::Kernel).position(|kernel| self.reached_from([kernel]).contains(&wanted)))
    }

    /// A kernel, by its number, as a module of its own. It has all that the kernel leads to, metadata included.
    pub fn excerpt(&self, kernel: usize) -> Vec<Range<usize>> {
        let mut text = self.part(self.reached_from(self.with_role(Role::Kernel).nth(kernel))).text;
        let (mut known, mut scanned) = (FxHashSet::default(), 0);
        while let Some(piece) = text.get(scanned).cloned() {
            let names = marks(&self.source, piece, [b'!'; 2]).map(|at| lexer::token_at(&self.source, at).text);
            for number in names.filter_map(|name| name.parse().ok()).filter(|&number: &u32| known.insert(number)) {
                let Some(&node) = self.metadata.get(&number) else { continue };
                let line_start = self.source[..node as usize].rfind(['\n', '\r']).map_or(0, |end| end + 1);
                text.push(line_start..lexer::line_end(&self.source, node as usize));
            }
            scanned += 1;
        }
        text.sort_unstable_by_key(|piece| piece.start);
        text
    }

    /// A kernel, with the functions and globals that it leads to.
    pub fn extract(&self, kernel: &str) -> Result<Part, Diagnostic> {
        let chosen = names::choose_kernel(kernel, &self.kernels().map(|(symbol, _)| symbol).collect::<Vec<_>>())?;
        let mut needed = self.reached_from(self.with_role(Role::Kernel).nth(chosen));
        // Constructors would run before any kernel, so the parser must still see them.
        needed.extend(self.by_name.get("llvm.global_ctors"));
        Ok(Part { is_extract: true, ..self.part(needed) })
    }

    /// All but the spare bodies, unless there are none.
    pub(super) fn without_spare_bodies(&self) -> Option<Part> {
        let used = self.in_use();
        (used.len() < self.entities.len()).then(|| self.part(used))
    }

    /// Parts that can be compiled apart, or none if there would be only one.
    ///
    /// A kernel stands alone if nothing names it, and it leads to no function of the module and does not print. Such
    /// kernels are taken in runs. The first part has the first run and all else, every global included.
    pub fn split(&self) -> Vec<Part> {
        if self.by_name.len() < self.entities.len() {
            return Vec::new();
        }
        let mut used = Vec::from_iter(self.in_use());
        used.sort_unstable();
        let mentions: Vec<Vec<&str>> = (0..self.entities.len()).map(|index| self.mentions(index)).collect();
        let mut users = FxHashMap::<&str, usize>::default();
        for &name in used.iter().flat_map(|&index| &mentions[index]) {
            *users.entry(name).or_default() += 1;
        }
        let common_bytes: usize = self.common.iter().map(Range::len).sum();

        let (mut groups, mut run) = (vec![FxHashSet::default()], 0);
        let (mut own_bytes, mut shared_bytes) = (0, common_bytes);
        for &index in &used {
            let entity = &self.entities[index];
            let may_stand_alone = entity.role == Role::Kernel && !users.contains_key(&*entity.name);
            let Some(globals) = may_stand_alone.then(|| self.globals_alone(index, &mentions)).flatten() else {
                groups[0].insert(index);
                continue;
            };
            if own_bytes >= PART_BYTES.max(OWN_TO_SHARED * shared_bytes) {
                groups.push(FxHashSet::default());
                (run, own_bytes, shared_bytes) = (run + 1, 0, common_bytes);
            }
            groups[run].insert(index);
            own_bytes += entity.text.len();
            for global in globals {
                // A longer run would save nothing on a table that has one user.
                let Entity { name, text, .. } = &self.entities[global];
                if groups[run].insert(global) && users[name.as_str()] > 1 {
                    shared_bytes += text.len();
                }
            }
        }
        if groups.len() == 1 {
            return Vec::new();
        }
        used.retain(|&index| self.entities[index].role != Role::Global);
        let with_positions = |group: FxHashSet<usize>| {
            let mut positions: Vec<usize> = group.iter().filter_map(|index| used.binary_search(index).ok()).collect();
            positions.sort_unstable();
            Part { positions, ..self.part(group) }
        };
        groups.into_iter().map(with_positions).collect()
    }

    /// The globals that a kernel leads to, if it leads to nothing else.
    fn globals_alone(&self, kernel: usize, mentions: &[Vec<&str>]) -> Option<FxHashSet<usize>> {
        let (mut globals, mut work) = (FxHashSet::default(), vec![kernel]);
        while let Some(index) = work.pop() {
            for &name in &mentions[index] {
                match self.by_name.get(name) {
                    Some(&other) if self.entities[other].role != Role::Global => return None,
                    Some(&other) => work.extend(globals.insert(other).then_some(other)),
                    // Formats are numbered through the whole module.
                    None if matches!(name, "printf" | "__printf_alloc") => return None,
                    None => {}
                }
            }
        }
        Some(globals)
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.entities.len()).filter(move |&index| self.entities[index].role == role)
    }

    fn in_use(&self) -> FxHashSet<usize> {
        let is_spare = |entity: &Entity| entity.role == Role::Function && entity.name.starts_with(SPARE_BODY);
        let others = (0..self.entities.len()).filter(|&index| !is_spare(&self.entities[index]));
        if self.entities.iter().any(is_spare) { self.reached_from(others) } else { others.collect() }
    }

    fn reached_from(&self, roots: impl IntoIterator<Item = usize>) -> FxHashSet<usize> {
        let (mut reached, mut work) = (FxHashSet::default(), Vec::from_iter(roots));
        while let Some(index) = work.pop() {
            if reached.insert(index) {
                work.extend(self.mentions(index).into_iter().filter_map(|name| self.by_name.get(name)));
            }
        }
        reached
    }

    /// The names after an entity's own. Lists such as `llvm.used` reach no object file, so they name nothing.
    fn mentions(&self, index: usize) -> Vec<&str> {
        let Entity { name, name_end, text, role, .. } = &self.entities[index];
        if *role == Role::Global && name.starts_with("llvm.") {
            return Vec::new();
        }
        let sigils = marks(&self.source, *name_end..text.end, [b'@'; 2]);
        let mut names: Vec<&str> = sigils.map(|at| lexer::token_at(&self.source, at).text).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn part(&self, entities: FxHashSet<usize>) -> Part {
        let mut text = self.common.clone();
        text.extend(entities.into_iter().map(|index| self.entities[index].text.clone()));
        text.sort_unstable_by_key(|range| range.start);
        Part { text, metadata: self.metadata.clone(), ..Part::default() }
    }
}

/// The number and the start of a node of metadata that fills the line, as LLVM prints it.
fn numbered_node(source: &str, first: Token, line_end: usize) -> Option<(u32, u32)> {
    let number = first.text.parse().ok().filter(|_| first.kind == Kind::Metadata)?;
    let node = source.get(first.span.end as usize..line_end)?.strip_prefix(" = ")?;
    let node = node.strip_prefix("distinct ").unwrap_or(node);
    let after = source[line_end..].trim_ascii_start();
    let is_whole = node.starts_with('!') && node.ends_with([')', '}']) && (after.is_empty() || after.starts_with('!'));
    is_whole.then_some((number, (line_end - node.len()) as u32))
}

fn entity(source: &str, first: Token, line_end: usize) -> Option<Entity> {
    match (first.kind, first.text) {
        (Kind::Word, "define") => function(source, first),
        (Kind::Global, _) => {
            let text = first.span.start as usize..global_end(source, first, line_end);
            Some(Entity::new(first, Role::Global, text))
        }
        _ => None,
    }
}

/// A global ends with the first line that leaves no bracket open.
fn global_end(source: &str, first: Token, line_end: usize) -> usize {
    let after = |token: Token| lexer::token_at(source, token.span.end as usize);
    let next = lexer::token_at(source, line_end);
    let starts_entity = match next.kind {
        Kind::Global => after(next).kind == Kind::Mark(b'='),
        kind => kind == Kind::Word && matches!(next.text, "define" | "declare"),
    };
    if starts_entity {
        return line_end;
    }
    let (mut token, mut depth) = (first, 0);
    loop {
        depth = depth_after(token, depth);
        let next = after(token);
        if next.kind == Kind::End || (depth == 0 && starts_line(source, token, next)) {
            return token.span.end as usize;
        }
        token = next;
    }
}

/// A function ends with the brace that closes its body, or else before the next function.
fn function<'a>(source: &'a str, first: Token<'a>) -> Option<Entity> {
    let source = &source[..next_definition(source, first.span.end as usize)];
    let (mut name, mut role, mut token, mut depth) = (None, Role::Function, first, 0);
    loop {
        let is_group = token.kind == Kind::Mark(b'{') && depth == 0 && name.is_some();
        match token.kind {
            _ if is_group => token.span.end = closing_brace(source, token.span.start as usize) as u32,
            Kind::Global if name.is_none() => name = Some(token),
            Kind::Word | Kind::Number if name.is_none() && depth == 0 => {
                if matches!(token.text, "amdgpu_kernel" | "spir_kernel" | "cc91" | "91" | "cc76" | "76") {
                    role = Role::Kernel;
                }
            }
            _ => depth = depth_after(token, depth),
        }
        // The heading may have metadata in braces, which the body's brace or more metadata follows.
        let next = lexer::token_at(source, token.span.end as usize);
        let goes_on =
            next.kind == Kind::Mark(b'{') || (next.kind == Kind::Metadata && !starts_line(source, token, next));
        if (is_group && !goes_on) || next.kind == Kind::End {
            return Some(Entity::new(name?, role, first.span.start as usize..token.span.end as usize));
        }
        token = next;
    }
}

fn depth_after(token: Token, depth: usize) -> usize {
    match token.kind {
        Kind::Mark(b'(' | b'{' | b'[') => depth + 1,
        Kind::Mark(b')' | b'}' | b']') => depth.saturating_sub(1),
        _ => depth,
    }
}

fn starts_line(source: &str, previous: Token, token: Token) -> bool {
    source[previous.span.end as usize..token.span.start as usize].contains(['\n', '\r'])
}

/// The next line that starts with `define`, or else the end.
fn next_definition(source: &str, from: usize) -> usize {
    let is_first = |&at: &usize| source[..at].trim_end_matches([' ', '\t', '\u{a0}']).ends_with(['\n', '\r']);
    memmem::find_iter(&source.as_bytes()[from..], "define ").map(|at| from + at).find(is_first).unwrap_or(source.len())
}

/// The offset after the brace that closes the one at `opening`, or else the end.
fn closing_brace(source: &str, opening: usize) -> usize {
    let mut depth = 0;
    for at in marks(source, opening..source.len(), [b'{', b'}']) {
        depth = if source.as_bytes()[at] == b'{' { depth + 1 } else { depth - 1 };
        if depth == 0 {
            return at + 1;
        }
    }
    source.len()
}

/// Where either of two marks stands in a stretch of text, outside strings and comments.
fn marks(source: &str, stretch: Range<usize>, [a, b]: [u8; 2]) -> impl Iterator<Item = usize> {
    let (source, mut at) = (&source[..stretch.end], stretch.start);
    let bytes = source.as_bytes();
    let find = move |text: &str, from: usize| memmem::find(&bytes[from..], text.as_bytes()).map(|found| from + found);
    let mut comment = find("/*", at);
    std::iter::from_fn(move || {
        loop {
            if comment.is_some_and(|start| start < at) {
                comment = find("/*", at);
            }
            let searched = &bytes[at..comment.unwrap_or(bytes.len())];
            let found = memchr::memchr3(a, b, b'"', searched).map(|found| at + found).or(comment)?;
            // Most lines of a body have no mark, so comments are looked for only backwards from one.
            let is_comment =
                memchr::memrchr3(b';', b'\n', b'\r', &bytes[at..found]).is_some_and(|n| bytes[at + n] == b';');
            at = match bytes[found] {
                _ if is_comment => lexer::line_end(source, found),
                b'"' => lexer::closing_quote(bytes, found)? + 1,
                b'/' => find("*/", found + 2)? + 2,
                _ => {
                    at = found + 1;
                    return Some(found);
                }
            };
        }
    })
}
