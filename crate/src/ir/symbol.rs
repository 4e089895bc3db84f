//! What the linker must know of a function or a variable.

use super::SymbolId;

/// What other files see of a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    Global,
    /// Another file may define it too, and the linker keeps one. If no file defines it, its address is null.
    Weak,
    /// Zeroed data that other files may define too, in any size. The linker keeps the largest.
    Common,
    Local,
}

/// What is seen of a symbol from outside the linked code object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// ELF's default: exported, and another code object may take its place.
    Preemptible,
    /// Exported.
    #[default]
    Protected,
    Hidden,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SymbolInfo {
    pub binding: Binding,
    pub visibility: Visibility,
    /// Without one, the content decides.
    pub section: Option<String>,
    /// The linker keeps the members of a group of this name from one file only.
    pub comdat: Option<String>,
    /// An alignment that the input asks for, beyond what the content needs.
    pub align: Option<u32>,
}

/// A second name for a function, or for a place in a variable.
#[derive(Clone, Debug)]
pub struct Alias {
    pub name: String,
    pub symbol: SymbolInfo,
    pub target: SymbolId,
    pub offset: i64,
}

/// A symbol of another file that is weak, or has a stated visibility. Others need no declaration.
#[derive(Clone, Debug)]
pub struct External {
    pub name: String,
    pub symbol: SymbolInfo,
}
