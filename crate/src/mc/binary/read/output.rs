//! Writes out the sections of a disassembly, with each label, source line and run of padding in its place.

use std::collections::{BTreeMap, btree_map};
use std::iter::Peekable;

use object::elf;
use rustc_hash::FxHashSet;

use super::code::{self, Item};
use super::image::{self, damaged};
use super::names::{Label, attributes};
use super::{Fallible, printable};
use crate::mc::addresses::{WORD_BYTES, ends_path};
use crate::mc::{Contents, Expr, Kind, Loc, LocFlags, Section, Statement};
use crate::target::Target;

/// The hardware starts a kernel at a multiple of 2 to this power.
const KERNEL_ALIGNMENT_POWER: u8 = 8;
/// Fewer zeros than this are spelled out with the data around them.
const LEAST_FILL: usize = 32;

/// What stands at an address of a data section, other than plain bytes.
pub struct Datum {
    pub address: u64,
    pub size: u64,
    pub statement: Statement,
}

pub struct Output<'a> {
    target: &'static Target,
    pub statements: Vec<Statement>,
    /// Those of the current section that are yet to be written.
    labels: Peekable<btree_map::IntoIter<u64, Vec<Label<'a>>>>,
    /// The addresses at which kernels start.
    entries: FxHashSet<u64>,
    /// Of the current function, by its symbol.
    function_end: u64,
    /// What the latest `.loc` said.
    is_statement: bool,
}

impl<'a> Output<'a> {
    pub fn new(target: &'static Target, statements: Vec<Statement>, entries: FxHashSet<u64>) -> Self {
        let labels = btree_map::IntoIter::default().peekable();
        Self { target, statements, labels, entries, function_end: 0, is_statement: true }
    }

    pub fn push(&mut self, kind: Kind) {
        self.statements.push(kind.into());
    }

    pub fn enter(&mut self, section: &image::Section, labels: BTreeMap<u64, Vec<Label<'a>>>) {
        self.labels = labels.into_iter().peekable();
        let flags = match section.is_code() {
            true => "ax",
            false if section.flags.contains(elf::SHF_WRITE) => "aw",
            false => "a",
        };
        let kind = match section.kind {
            elf::SHT_NOBITS => "nobits",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            _ => "progbits",
        };
        let mut entered = Section::new(printable(section.name), format!("\"{flags}\",@{kind}"));
        let is_misnamed = (entered.contents() == Contents::Code) != section.is_code();
        if entered.name.is_empty() || is_misnamed {
            entered.name = format!(".section{}", entered.name).into();
        }
        self.push(Kind::Blank);
        self.push(Kind::Section(if entered.name == Section::TEXT.name { Section::TEXT } else { entered }));
        self.push(Kind::Align { power: section.alignment.ilog2() as u8, word: None, most: None });
    }

    fn next_label(&mut self) -> u64 {
        self.labels.peek().map_or(u64::MAX, |&(address, _)| address)
    }

    /// Writes the labels at the address that has been reached, and those within the statement before it.
    fn labels_up_to(&mut self, reached: u64) {
        while let Some((address, labels)) = self.labels.next_if(|&(address, _)| address <= reached) {
            let mut function = None;
            for label in labels {
                let symbol = label.symbol.clone();
                if let Some(entry) = label.entry {
                    // The directives of a descriptor make its symbol.
                    if entry.described_kernel().is_some() {
                        continue;
                    }
                    if label.is_function() {
                        self.push(Kind::Blank);
                    }
                    self.statements.extend(attributes(&symbol, entry).into_iter().map(Statement::from));
                    if entry.size > 0 {
                        self.push(Kind::Size(symbol.clone(), Expr::Number(entry.size as i64)));
                    }
                }
                if address < reached {
                    let after = format!(".Lafter.{}", self.statements.len());
                    self.push(Kind::Label(after.as_str().into()));
                    self.push(Kind::Set(
                        symbol,
                        Expr::symbol(after.as_str().into()).plus(-((reached - address) as i64)),
                    ));
                } else if let Some(first) = function.clone().filter(|_| label.is_function()) {
                    self.push(Kind::Set(symbol, Expr::symbol(first)));
                } else {
                    if let Some(entry) = label.entry.filter(|_| label.is_function()) {
                        (function, self.function_end) = (Some(symbol.clone()), address + entry.size);
                    }
                    self.push(Kind::Label(symbol));
                }
            }
        }
    }

    pub fn code(&mut self, section: &image::Section, items: Vec<Item>, mut rows: &[(u64, Loc)]) {
        let kernel_alignment = 1 << KERNEL_ALIGNMENT_POWER;
        let is_aligned =
            |address: u64| section.alignment >= kernel_alignment && address.is_multiple_of(kernel_alignment);
        let (mut is_reached, mut padded_to) = (false, 0);
        for Item { address, kind } in items {
            if address < padded_to {
                continue;
            }
            if self.next_label() <= address {
                if self.entries.contains(&address) && is_aligned(address) && address > section.address {
                    self.push(Kind::Align { power: KERNEL_ALIGNMENT_POWER, word: None, most: None });
                }
                self.labels_up_to(address);
                is_reached = true;
            } else if address == self.function_end {
                is_reached = false;
            }
            let is_padding = |&word: &u32| self.target.is_padding(word);
            if !is_reached && let Some(word) = code::word_at(section, address).filter(is_padding) {
                let limit = self.next_label();
                padded_to = address;
                while padded_to + WORD_BYTES <= limit && code::word_at(section, padded_to) == Some(word) {
                    padded_to += WORD_BYTES;
                }
                let is_before_kernel = self.entries.contains(&padded_to) && is_aligned(padded_to);
                if word != self.target.nop_word() || !is_before_kernel || padded_to - address >= kernel_alignment {
                    self.push(Kind::Fill { count: (padded_to - address) / WORD_BYTES, width: 4, value: word.into() });
                }
                if padded_to > address {
                    continue;
                }
            }
            let passed = rows.iter().take_while(|&&(row, _)| row <= address).count();
            if let Some(&(_, loc)) = rows.split_off(..passed).and_then(<[_]>::last)
                && !matches!(kind, Kind::Fill { .. })
            {
                self.loc(loc);
            }
            is_reached = !matches!(&kind, Kind::Inst(inst) if ends_path(inst.instruction.op));
            self.push(kind);
        }
        self.labels_up_to(section.end());
    }

    fn loc(&mut self, mut loc: Loc) {
        let is_statement = loc.flags.contains(LocFlags::IS_STATEMENT);
        if std::mem::replace(&mut self.is_statement, is_statement) == is_statement {
            loc.flags -= LocFlags::IS_STATEMENT | LocFlags::IS_NO_STATEMENT;
        }
        self.push(Kind::Loc(loc));
    }

    pub fn data(&mut self, section: &image::Section, data: Vec<Datum>) -> Fallible {
        let mut address = section.address;
        for datum in data {
            if datum.address < address || datum.address + datum.size > section.end() {
                return Err(damaged(format_args!("its data at {:#x} is two things at once", datum.address)));
            }
            self.plain_data(section, address, datum.address);
            self.labels_up_to(datum.address);
            // The descriptors of kernels that are left out make one run of zeros.
            match (self.statements.last_mut().map(|last| &mut last.kind), &datum.statement.kind) {
                (Some(Kind::Fill { count, width: 1, .. }), Kind::Fill { .. }) => *count += datum.size,
                _ => self.statements.push(datum.statement),
            }
            address = datum.address + datum.size;
        }
        self.plain_data(section, address, section.end());
        self.labels_up_to(section.end());
        Ok(())
    }

    fn plain_data(&mut self, section: &image::Section, mut address: u64, end: u64) {
        while address < end {
            self.labels_up_to(address);
            let stop = self.next_label().min(end);
            let stored = |address: u64| (address - section.address).min(section.bytes.len() as u64) as usize;
            let bytes = &section.bytes[stored(address)..stored(stop)];
            let zeros = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
            let spelled = if zeros == bytes.len() {
                0
            } else if zeros < LEAST_FILL {
                bytes.len()
            } else {
                (bytes.len() - zeros).next_multiple_of(4)
            };
            let (words, rest) = bytes[..spelled].split_at(spelled - spelled % 4);
            for (width, bytes) in [(4, words), (1, rest)].into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
                self.push(Kind::Bytes { width, bytes: bytes.into() });
            }
            if address + (spelled as u64) < stop {
                self.push(Kind::Fill { count: stop - address - spelled as u64, width: 1, value: 0 });
            }
            address = stop;
        }
    }
}
