//! What `llvm-objdump -d` prints. Its instructions are assembly, with their addresses and bytes in comments. Symbols,
//! source lines (`-l`) and relocations (`-r`) have lines of their own, and become the statements that they stand for.

use rustc_hash::FxHashMap;

use super::lines::{Line, Lines};
use super::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::mc::{self, Expr, Field, Kind, Loc, Relocation, RelocationKind, Section, SourceFile, Statement, Symbol};
use crate::target::Target;

const SECTION: &str = "Disassembly of section ";
const FILE_FORMAT: &str = "file format elf64-amdgpu";
/// A listing shows itself within so many lines of code.
const FIRST_LINES: usize = 16;

#[derive(Default)]
pub struct Listing {
    /// `-D` decodes data as instructions.
    is_in_data: bool,
    /// The numbers of the source files, by path.
    files: FxHashMap<String, u32>,
}

/// What the comment of an instruction says.
pub struct Bytes {
    pub address: u64,
    pub first_word: u32,
}

impl Bytes {
    pub fn of(comment: Option<&str>) -> Option<Self> {
        let (address, words) = comment?.split_once(": ").filter(|(address, _)| address.len() >= 8)?;
        let first_word = u32::from_str_radix(words.get(..8)?, 16).ok()?;
        Some(Self { address: u64::from_str_radix(address, 16).ok()?, first_word })
    }
}

pub fn is_heading(code: &str) -> bool {
    code.ends_with(FILE_FORMAT)
}

pub fn is_listing(lines: Lines) -> bool {
    let is_telling = |line: Line| {
        is_heading(&line.code)
            || line.code.starts_with(SECTION)
            || symbol(&line.code).is_some()
            || Bytes::of(line.comment).is_some()
    };
    lines.filter(|line| !line.code.is_empty()).take(FIRST_LINES).any(is_telling)
}

/// `0000000000001700 <NAME>:`
fn symbol(code: &str) -> Option<&str> {
    code.trim_start_matches(|letter: char| letter.is_ascii_hexdigit() || letter == ' ')
        .strip_prefix('<')?
        .strip_suffix(">:")
}

/// `PATH:LINE`, as `-l` and LLVM's assembly have it in a comment, perhaps with more after it.
pub fn source_position(comment: &str) -> Option<(&str, u32)> {
    let place = comment.split(" (discriminator").next()?.split(" @[").next()?;
    let (mut path, mut line) = place.rsplit_once(':')?;
    if let Some((shorter, number)) = path.rsplit_once(':').filter(|(_, number)| number.parse::<u32>().is_ok()) {
        (path, line) = (shorter, number);
    }
    let is_path =
        path.contains(['.', '/', '\\']) && !path.contains([';', '?', '=', '"']) && !path.ends_with([' ', ')']);
    Some((path, line.parse().ok().filter(|_| is_path)?))
}

/// `0000000000000014:  R_AMDGPU_REL32_LO table+0x4`
fn relocation(code: &str) -> Option<Expr> {
    let (name, value) = code.split_once("R_AMDGPU_")?.1.split_once(char::is_whitespace)?;
    let (name, half) = name.rsplit_once('_').filter(|(_, half)| matches!(*half, "LO" | "HI"))?;
    let kind = RelocationKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))?;
    let value = value.trim();
    let addend = value
        .rfind(['+', '-'])
        .and_then(|at| Some((at, i64::from_str_radix(&value[at..].replace("0x", ""), 16).ok()?)));
    let (length, addend) = addend.unwrap_or((value.len(), 0));
    Some(Expr::Symbol(value[..length].into(), Some(Relocation { kind, is_high: half == "HI" })).plus(addend))
}

impl Parser<'_> {
    pub(super) fn listing_line(&mut self, listing: &mut Listing, line: &Line) -> Parsed {
        let code = &*line.code;
        if is_heading(code) {
            return Ok(());
        } else if let Some(section) = code.strip_prefix(SECTION) {
            listing.is_in_data = !section.starts_with(".text");
            self.push(Kind::Section(Section::TEXT), line.span);
        } else if code.starts_with(".amdhsa_") || self.open_descriptor.is_some() {
            self.line(line)?;
            self.leave_out_reserved_sgprs();
        } else if listing.is_in_data || code == "..." {
            return Ok(());
        } else if let Some(name) = symbol(code) {
            let mut label = Symbol::from(name);
            while !self.defined.insert(label.clone()) {
                label = Symbol::from(&*format!("{}.{}", label.name(), self.defined.len()));
            }
            self.push(Kind::Label(label), line.span);
        } else if code.contains("R_AMDGPU_") {
            if let (Some(expr), Some(Statement { kind: Kind::Inst(inst), .. })) =
                (relocation(code), self.statements.last_mut())
            {
                inst.relocate_literal(expr);
            }
        } else if let Some((path, number)) = line.comment.filter(|_| code.is_empty()).and_then(source_position) {
            let next = listing.files.len() as u32 + 1;
            let file = *listing.files.entry(path.into()).or_insert(next);
            if file == next {
                self.push(Kind::File(Box::new(SourceFile::new(file, "", path))), line.span);
            }
            self.push(Kind::Loc(Loc::new(file, number, 0)), line.span);
        } else if let Some(bytes) = Bytes::of(line.comment).filter(|bytes| bytes.first_word == 0 || code == "<unknown>")
        {
            self.statements.push(Statement {
                kind: Kind::Word(bytes.first_word),
                comment: line.comment.map(Into::into),
                span: line.span,
            });
        } else {
            self.listed_instruction(line)?;
        }
        Ok(())
    }

    /// A listing does not name its GPU, and many lines of another's would pass. Their bytes give them away.
    fn listed_instruction(&mut self, line: &Line) -> Parsed {
        let target = self.target;
        let remedy = || {
            let known: Vec<&str> = Target::all().iter().map(|target| target.name).collect();
            format!(
                "give a listing of code for {}, or remove the comment of a line that you changed",
                known.join(" or ")
            )
        };
        let words =
            line.comment.filter(|_| Bytes::of(line.comment).is_some()).into_iter().flat_map(str::split_whitespace);
        let words = words.skip(1).map_while(|word| u32::from_str_radix(word, 16).ok());
        let decoded = mc::decode(target, &words.flat_map(u32::to_le_bytes).collect::<Vec<u8>>());
        let first = self.statements.len();
        self.line(line)?;
        let listed = self.statements[first..].last().and_then(Statement::inst);
        match (listed, decoded) {
            (Some(listed), Some(decoded))
                if listed.instruction.op.mnemonic() != decoded.inst.instruction.op.mnemonic() =>
            {
                let message =
                    format!("this is not a listing for {target}, on which these bytes are another instruction");
                Err(Diagnostic::error(line.span, message, remedy()))
            }
            _ => Ok(()),
        }
    }

    /// In a descriptor that has just ended. The disassembler counts them in, and the assembler adds them again.
    /// Where the bytes have no count of SGPRs, the one that it prints means nothing.
    fn leave_out_reserved_sgprs(&mut self) {
        let (all, reserved) = (self.target.registers.sgprs.into(), self.target.count_reserved(Default::default()));
        let is_counted = self.target.object_format().sgpr_granule.is_some();
        let last = self.statements.last_mut().filter(|_| self.open_descriptor.is_none());
        let Some(Statement { kind: Kind::Descriptor(descriptor), .. }) = last else { return };
        for setting in descriptor.settings.iter_mut().filter(|setting| setting.field == Field::NextFreeSgpr) {
            if let Expr::Number(count) = &mut setting.value {
                *count = if is_counted { count.saturating_sub(reserved.into()).clamp(0, all) } else { all };
            }
        }
    }
}
