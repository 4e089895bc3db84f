//! Which parts of a module one kernel needs.
//!
//! This looks at tokens alone: where each function and global ends, and which others it names. So whatever is wrong
//! with the parts that the kernel does not lead to is never seen.

use rustc_hash::FxHashMap;

use super::lexer::{self, Kind, Token};
use crate::diagnostic::Diagnostic;
use crate::names;

/// A function's definition or a global.
struct Entity<'a> {
    name: Token<'a>,
    is_kernel: bool,
    start: u32,
    end: u32,
    mentions: Vec<&'a str>,
}

/// The end of each function and global that the kernel does not need, by its start.
pub fn unneeded(source: &str, start: usize, kernel: &str) -> Result<FxHashMap<u32, u32>, Diagnostic> {
    let entities = entities(source, start);
    let kernels: Vec<&Entity> = entities.iter().filter(|entity| entity.is_kernel).collect();
    let symbols: Vec<String> = kernels.iter().map(|kernel| kernel.name.symbol()).collect();
    let chosen = names::choose_kernel(kernel, &symbols.iter().map(String::as_str).collect::<Vec<_>>())?;

    let mut unreached: FxHashMap<&str, &Entity> = entities.iter().map(|entity| (entity.name.text, entity)).collect();
    let mut work = vec![kernels[chosen].name.text];
    while let Some(name) = work.pop() {
        if let Some(entity) = unreached.remove(name) {
            work.extend(&entity.mentions);
        }
    }
    // Constructors would run before any kernel, so the parser must still see them.
    unreached.remove("llvm.global_ctors");
    Ok(unreached.values().map(|entity| (entity.start, entity.end)).collect())
}

fn entities(source: &str, start: usize) -> Vec<Entity<'_>> {
    let mut entities = Vec::new();
    let mut first = lexer::token_at(source, start);
    while first.kind != Kind::End {
        let entity = match (first.kind, first.text) {
            (Kind::Word, "define") | (Kind::Global, _) => entity(source, first),
            _ => None,
        };
        let end =
            entity.as_ref().map_or_else(|| lexer::line_end(source, first.span.start as usize), |it| it.end as usize);
        entities.extend(entity);
        first = lexer::token_at(source, end.max(first.span.end as usize));
    }
    entities
}

/// A global ends with the first line that leaves no bracket open, and a function with the brace that closes its body.
fn entity<'a>(source: &'a str, first: Token<'a>) -> Option<Entity<'a>> {
    let is_function = first.kind == Kind::Word;
    let (mut name, mut is_kernel, mut mentions) = (None, false, Vec::new());
    let (mut token, mut depth) = (first, 0usize);
    loop {
        match token.kind {
            Kind::Global if name.is_none() => name = Some(token),
            Kind::Global => mentions.push(token.text),
            Kind::Word | Kind::Number if name.is_none() && depth == 0 => {
                is_kernel |= matches!(token.text, "amdgpu_kernel" | "spir_kernel" | "cc91" | "91" | "cc76" | "76");
            }
            Kind::Mark(b'(' | b'{' | b'[') => depth += 1,
            Kind::Mark(b')' | b'}' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        let next = lexer::token_at(source, token.span.end as usize);
        let starts_line = || source[token.span.end as usize..next.span.start as usize].contains(['\n', '\r']);
        let is_last = if is_function {
            // The heading may have metadata in braces, which the body's brace or more metadata follows.
            let closes = token.kind == Kind::Mark(b'}') && depth == 0 && name.is_some();
            let goes_on = next.kind == Kind::Mark(b'{') || next.kind == Kind::Metadata && !starts_line();
            (closes && !goes_on) || (next.kind == Kind::Word && next.text == "define")
        } else {
            depth == 0 && starts_line()
        };
        if is_last || next.kind == Kind::End {
            return Some(Entity { name: name?, is_kernel, start: first.span.start, end: token.span.end, mentions });
        }
        token = next;
    }
}
