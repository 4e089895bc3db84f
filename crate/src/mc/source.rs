//! Where instructions come from in the program's source: `.file` and `.loc`, from which an assembler makes line tables.

use rustc_hash::FxHashMap;

use super::{Kind, Module};

/// `.file`: a source file, and the number by which `.loc` names it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    /// From 1. DWARF 5 also has a file 0, which is the one that was compiled.
    pub number: u32,
    /// May be empty.
    pub directory: String,
    pub name: String,
    /// The MD5 of its content.
    pub checksum: Option<[u8; 16]>,
    /// Its content, which `-gembed-source` adds.
    pub text: Option<String>,
}

impl SourceFile {
    pub fn new(number: u32, directory: impl Into<String>, name: impl Into<String>) -> Self {
        Self { number, directory: directory.into(), name: name.into(), checksum: None, text: None }
    }

    /// The name, with the directory before it unless it is absolute.
    pub fn path(&self) -> String {
        let is_absolute = self.name.starts_with(['/', '\\']) || self.name.get(1..2) == Some(":");
        if is_absolute || self.directory.is_empty() {
            return self.name.clone();
        }
        format!("{}/{}", self.directory.trim_end_matches('/'), self.name)
    }
}

/// `.loc`: the place in the source of the instructions that follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Loc {
    pub file: u32,
    /// 0 says that they belong to no line.
    pub line: u32,
    /// 0 if it is not known.
    pub column: u32,
    pub flags: LocFlags,
    /// Tells apart blocks that share a line.
    pub discriminator: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct LocFlags: u8 {
        const BASIC_BLOCK = 1;
        const PROLOGUE_END = 1 << 1;
        const EPILOGUE_BEGIN = 1 << 2;
        /// From here on, rows are good places for breakpoints. They are so at the start.
        const IS_STATEMENT = 1 << 3;
        /// From here on, they are not.
        const IS_NO_STATEMENT = 1 << 4;
    }
}

impl LocFlags {
    pub const SPELLINGS: [(Self, &str); 5] = [
        (Self::BASIC_BLOCK, "basic_block"),
        (Self::PROLOGUE_END, "prologue_end"),
        (Self::EPILOGUE_BEGIN, "epilogue_begin"),
        (Self::IS_STATEMENT, "is_stmt 1"),
        (Self::IS_NO_STATEMENT, "is_stmt 0"),
    ];
}

impl Loc {
    pub fn new(file: u32, line: u32, column: u32) -> Self {
        Self { file, line, column, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition<'a> {
    pub file: &'a SourceFile,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
}

/// The source position of each statement of a module.
#[derive(Clone, Debug, Default)]
pub struct SourceMap<'a> {
    /// Each position, with the statement from which it holds.
    changes: Vec<(usize, Option<SourcePosition<'a>>)>,
}

impl<'a> SourceMap<'a> {
    /// The latest `.loc` before a statement, unless that is in an earlier function or names no line.
    pub fn at(&self, statement: usize) -> Option<SourcePosition<'a>> {
        let passed = self.changes.partition_point(|&(first, _)| first <= statement);
        self.changes[passed.checked_sub(1)?].1
    }

    /// Whether the module has no `.loc`.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }
}

impl Module {
    pub fn source_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.kinds().filter_map(|kind| if let Kind::File(file) = kind { Some(&**file) } else { None })
    }

    pub fn source_map(&self) -> SourceMap<'_> {
        let files: FxHashMap<u32, &SourceFile> = self.source_files().map(|file| (file.number, file)).collect();
        if files.is_empty() {
            return SourceMap::default();
        }
        let mut changes = Vec::new();
        let mut function_ends = self.functions().into_iter().map(|function| function.statements.end).peekable();
        for (index, kind) in self.kinds().enumerate() {
            if function_ends.next_if_eq(&index).is_some() && !changes.is_empty() {
                changes.push((index, None));
            }
            if let &Kind::Loc(Loc { file, line, column, .. }) = kind {
                let file = files.get(&file).filter(|_| line > 0);
                changes.push((index, file.map(|file| SourcePosition { file, line, column })));
            }
        }
        SourceMap { changes }
    }
}
