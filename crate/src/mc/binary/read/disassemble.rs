//! The statements that would assemble to a code object.
//!
//! Every byte of a loaded section keeps its offset, so a distance within a section holds even where it is not known to
//! be one. References are found first, since they add labels, and then each section is written out in order.

use std::collections::btree_map;
use std::iter::Peekable;

use object::elf;

use super::code::{self, Item};
use super::image::{self, Home, Image, damaged};
use super::kernels::{self, Kernel};
use super::names::{Label, Names, attributes};
use super::{CodeObject, Fallible, Fault, lines, printable};
use crate::limits;
use crate::mc::addresses::{WORD_BYTES, ends_path};
use crate::mc::binary::descriptor::ENTRY_OFFSET;
use crate::mc::binary::relocation;
use crate::mc::{Descriptor, Expr, Kind, Loc, LocFlags, Metadata, Module, Operator, Section, Statement};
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

/// With `only`, all other kernels are left out.
pub fn module(image: &Image, object: &CodeObject, only: Option<&str>) -> Fallible<Module> {
    let (target, mut metadata) = (object.target, image.metadata()?);
    let is_kept = |kernel: &Kernel| only.is_none_or(|only| printable(kernel.entry.name) == only);
    let (kernels, left_out): (Vec<_>, Vec<_>) = kernels::find(image)?.into_iter().partition(is_kept);
    let mut skipped = Vec::new();
    if only.is_some() {
        skipped = kernels::extents(image, &left_out, &kernels, target);
        kernels::describe_only(&mut metadata, &kernels);
    }
    check_sizes(image, skipped.iter().map(|range| range.end - range.start).sum())?;
    let mut names = Names::new(image, &kernels.iter().map(|kernel| kernel.entry).collect::<Vec<_>>(), &skipped);
    let mut items: Vec<Vec<Item>> = image.sections.iter().map(|_| Vec::new()).collect();
    for &index in image.loaded.iter().filter(|&&index| image.sections[index].is_code()) {
        items[index] = code::decode(image, index, &skipped, target, &mut names)?;
    }
    let mut data = kernels::descriptors(image, &kernels, &items, &metadata, &names, target);
    for Kernel { descriptor, .. } in left_out {
        let (Home::Section(index), size) = (descriptor.home, Descriptor::BYTES) else { continue };
        data[index].push(Datum {
            address: descriptor.value,
            size,
            statement: Kind::Fill { count: size, width: 1, value: 0 }.into(),
        });
    }
    add_addresses(image, &mut names, &mut data)?;
    if names.spelled_bytes > limits::NAME_BYTES {
        return Err(Fault::too_large("names", limits::NAME_BYTES));
    }

    let table = lines::read(image);
    let length = items.iter().map(Vec::len).sum::<usize>() + table.as_ref().map_or(0, |table| table.rows.len());
    let mut statements: Vec<Statement> = Vec::with_capacity(length + length / 16 + 64);
    statements.push(Kind::TargetId(format!("{}--{}", target.triple, object.target_id).into()).into());
    statements.push(Kind::CodeObjectVersion(image.version).into());
    if table.is_none() {
        let comment = "The line table of this code object cannot be read, so no instruction has a source line.";
        statements.push(Statement { comment: Some(comment.into()), ..Kind::Blank.into() });
    }
    let table = table.unwrap_or_default();
    statements.extend(table.files.into_iter().map(|file| Kind::File(Box::new(file)).into()));
    statements.extend(names.declarations.drain(..).map(Statement::from));

    let mut out = Output {
        target,
        statements,
        labels: btree_map::IntoIter::default().peekable(),
        entries: kernels.iter().map(|kernel| kernel.entry.value).collect(),
        function_end: 0,
        is_statement: true,
    };
    let mut order = image.loaded.clone();
    order.sort_by_key(|&index| !image.sections[index].is_code());
    for index in order {
        let section = &image.sections[index];
        if section.size == 0 && names.labels[index].is_empty() {
            continue;
        }
        out.labels = std::mem::take(&mut names.labels[index]).into_iter().peekable();
        out.enter(section);
        if section.is_code() {
            let rows = &table.rows[table.rows.partition_point(|&(address, _)| address < section.address)..];
            out.code(section, std::mem::take(&mut items[index]), rows);
        } else {
            out.data(section, std::mem::take(&mut data[index]))?;
        }
        out.labels_up_to(section.end());
    }
    if metadata != Metadata::Missing {
        out.push(Kind::Blank);
        out.push(Kind::Metadata(metadata));
    }
    Ok(Module { target, statements: out.statements })
}

fn check_sizes(image: &Image, skipped_code: u64) -> Fallible {
    for (is_code, what, limit) in [(true, "code", limits::CODE_BYTES), (false, "data", limits::INITIALISED_BYTES)] {
        let sections = image.loaded.iter().map(|&index| &image.sections[index]);
        let sizes = sections.filter(|section| section.is_code() == is_code).map(|section| section.bytes.len() as u64);
        if sizes.sum::<u64>() > limit + if is_code { skipped_code } else { 0 } {
            return Err(Fault::too_large(what, limit));
        }
    }
    Ok(())
}

/// Adds the addresses that data holds.
fn add_addresses<'a>(image: &Image<'a>, names: &mut Names<'_, 'a>, data: &mut [Vec<Datum>]) -> Fallible {
    for &index in image.loaded.iter().filter(|&&index| !image.sections[index].is_code()) {
        let (section, data) = (&image.sections[index], &mut data[index]);
        let entries: rustc_hash::FxHashSet<u64> = data.iter().map(|datum| datum.address + ENTRY_OFFSET).collect();
        for fixup in
            image.fixups_in(section.address..section.end()).iter().filter(|fixup| !entries.contains(&fixup.address))
        {
            let (symbol, addend) = names.of_fixup(fixup, 0).ok_or_else(|| code::unsupported(fixup))?;
            let value = match (fixup.kind, relocation::spelling(fixup.kind)) {
                (relocation::ABS64 | relocation::ABS32 | relocation::RELATIVE64, _) => {
                    Expr::symbol(symbol).plus(addend)
                }
                (relocation::REL64 | relocation::REL32, _) => {
                    let here = Expr::symbol(names.label_at(index, fixup.address));
                    Expr::binary(Expr::symbol(symbol).plus(addend), Operator::Subtract, here)
                }
                (_, Some(spelling)) => Expr::Symbol(symbol, Some(spelling)).plus(addend),
                _ => return Err(code::unsupported(fixup)),
            };
            let width = relocation::width(fixup.kind) as u8;
            data.push(Datum {
                address: fixup.address,
                size: width.into(),
                statement: Kind::Value { width, value }.into(),
            });
        }
        data.sort_by_key(|datum| datum.address);
    }
    Ok(())
}

struct Output<'a> {
    target: &'static Target,
    statements: Vec<Statement>,
    /// Those of the current section that are yet to be written.
    labels: Peekable<btree_map::IntoIter<u64, Vec<Label<'a>>>>,
    /// The addresses at which kernels start.
    entries: rustc_hash::FxHashSet<u64>,
    /// Of the current function, by its symbol.
    function_end: u64,
    /// What the latest `.loc` said.
    is_statement: bool,
}

impl Output<'_> {
    fn push(&mut self, kind: Kind) {
        self.statements.push(kind.into());
    }

    fn enter(&mut self, section: &image::Section) {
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
        let is_misnamed = (entered.contents() == crate::mc::Contents::Code) != section.is_code();
        if entered.name.is_empty() || is_misnamed {
            entered.name = format!(".section{}", entered.name).into();
        }
        self.push(Kind::Blank);
        self.push(Kind::Section(if entered.name == Section::TEXT.name { Section::TEXT } else { entered }));
        self.push(Kind::Align { power: section.alignment.ilog2() as u8, word: None });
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

    fn code(&mut self, section: &image::Section, items: Vec<Item>, mut rows: &[(u64, Loc)]) {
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
                    self.push(Kind::Align { power: KERNEL_ALIGNMENT_POWER, word: None });
                }
                self.labels_up_to(address);
                is_reached = true;
            } else if address == self.function_end {
                is_reached = false;
            }
            let is_padding = |&word: &u32| word == 0 || word == self.target.nop_word();
            if !is_reached && let Some(word) = code::word_at(section, address).filter(is_padding) {
                let limit = self.next_label();
                padded_to = address;
                while padded_to + WORD_BYTES <= limit && code::word_at(section, padded_to) == Some(word) {
                    padded_to += WORD_BYTES;
                }
                let is_before_kernel = self.entries.contains(&padded_to) && is_aligned(padded_to);
                if word == 0 || !is_before_kernel || padded_to - address >= kernel_alignment {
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
    }

    fn loc(&mut self, mut loc: Loc) {
        let is_statement = loc.flags.contains(LocFlags::IS_STATEMENT);
        if std::mem::replace(&mut self.is_statement, is_statement) == is_statement {
            loc.flags -= LocFlags::IS_STATEMENT | LocFlags::IS_NO_STATEMENT;
        }
        self.push(Kind::Loc(loc));
    }

    fn data(&mut self, section: &image::Section, data: Vec<Datum>) -> Fallible {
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
