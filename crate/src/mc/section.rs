//! The sections that statements go into.

use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: Cow<'static, str>,
    /// What follows the name in `.section`, such as `"a",@progbits`. A well-known name implies it.
    pub attributes: Option<Cow<'static, str>>,
}

/// What the loader does with a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Code,
    Constants,
    Data,
    /// Debug information and the like.
    Unloaded,
}

impl Section {
    pub const TEXT: Section = Section { name: Cow::Borrowed(".text"), attributes: None };

    pub fn new(name: impl Into<Cow<'static, str>>, attributes: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), attributes: Some(attributes.into()) }
    }

    /// As in the assembler, the flags that the name implies add to those that are written.
    pub fn contents(&self) -> Contents {
        let written = self.attributes.as_deref().and_then(|attributes| attributes.split(',').next()).unwrap_or("");
        let is_under =
            |root: &str| self.name.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let has = |letter: char, word: &str| match self.attributes.as_deref() {
            // LLVM wrote `#alloc,#write` until version 17.
            Some(words) if words.starts_with('#') => words.contains(word),
            _ => written.contains(letter),
        };
        if is_under(".text") || has('x', "#execinstr") {
            Contents::Code
        } else if is_under(".data") || is_under(".bss") || has('w', "#write") {
            Contents::Data
        } else if is_under(".rodata") || has('a', "#alloc") {
            Contents::Constants
        } else {
            Contents::Unloaded
        }
    }
}
