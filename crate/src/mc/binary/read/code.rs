//! The instructions of one section, with symbols in the place of branch offsets and of distances to other things.

use std::ops::Range;

use object::elf;

use super::image::{Fixup, Home, Image, Section, damaged};
use super::names::{Names, holds};
use super::{Fallible, Fault};
use crate::limits;
use crate::mc::addresses::{PcRelative, WORD_BYTES};
use crate::mc::binary::relocation;
use crate::mc::{self, Expr, Inst, Kind, RelocationKind};
use crate::target::{Op, Target};

/// An instruction, an unknown word, or the bytes that are left of a word.
pub struct Item {
    pub address: u64,
    pub kind: Kind,
}

impl Item {
    pub fn inst(&self) -> Option<&Inst> {
        if let Kind::Inst(inst) = &self.kind { Some(inst) } else { None }
    }
}

pub fn word_at(section: &Section, address: u64) -> Option<u32> {
    section.bytes.get((address - section.address) as usize..)?.first_chunk().map(|&word| u32::from_le_bytes(word))
}

/// Zeros stand for the `skipped` addresses. The `earlier` items of other sections count towards the limit.
pub fn decode<'a>(
    image: &Image<'a>,
    index: usize,
    skipped: &[Range<u64>],
    target: &Target,
    names: &mut Names<'_, 'a>,
    earlier: usize,
) -> Fallible<Vec<Item>> {
    let section = &image.sections[index];
    let before = |address: u64| skipped.partition_point(|range| range.start < address);
    let skipped = &skipped[before(section.address)..before(section.end())];
    for range in skipped {
        names.label_at(index, range.start);
    }
    let mut gaps = skipped.iter().peekable();
    let mut items = Vec::with_capacity(if skipped.is_empty() { section.bytes.len() / 6 } else { 0 });
    // The items that are branches, each with its destination, and those that read the program counter.
    let (mut branches, mut pc_reads) = (Vec::new(), Vec::new());
    let mut address = section.address;
    // Decoding starts afresh at each symbol, so damage spreads no further.
    for &stop in names.labels[index].keys().chain([&section.end()]) {
        // Those that are left of an instruction that is not known.
        let mut unknown_words: usize = 0;
        while address < stop {
            if earlier + items.len() >= limits::STATEMENTS {
                return Err(Fault::too_much(format_args!("{} instructions", limits::STATEMENTS)));
            }
            if let Some(gap) = gaps.next_if(|gap| gap.start == address) {
                items.push(Item { address, kind: Kind::Fill { count: gap.end - address, width: 1, value: 0 } });
                address = gap.end;
                continue;
            }
            let bytes = &section.bytes[(address - section.address) as usize..(stop - section.address) as usize];
            let decoded = if unknown_words > 0 { None } else { mc::decode(target, bytes) };
            let (kind, size) = match (decoded, bytes.first_chunk()) {
                (Some(decoded), _) => {
                    if let Some(distance) = decoded.branch {
                        branches.push((items.len(), address.wrapping_add_signed(distance.into())));
                    } else if decoded.inst.instruction.op == Op::s_getpc_b64 {
                        pc_reads.push(items.len());
                    }
                    (Kind::Inst(decoded.inst), decoded.size.into())
                }
                (None, Some(&word)) => {
                    let word = u32::from_le_bytes(word);
                    unknown_words = unknown_words.checked_sub(1).unwrap_or_else(|| target.further_words(word));
                    (Kind::Word(word), WORD_BYTES)
                }
                (None, None) => (Kind::Bytes { width: 1, bytes: bytes.into() }, bytes.len() as u64),
            };
            items.push(Item { address, kind });
            address += size;
        }
    }

    let is_function =
        |symbol: &&super::image::Symbol| symbol.kind == elf::STT_FUNC && symbol.home == Home::Section(index);
    let mut functions: Vec<Range<u64>> = Vec::new();
    if image.is_loadable && !pc_reads.is_empty() {
        let end = |symbol: &super::image::Symbol| {
            if symbol.size > 0 { symbol.value.saturating_add(symbol.size) } else { u64::MAX }
        };
        functions.extend(image.symbols.iter().filter(is_function).map(|symbol| symbol.value..end(symbol)));
        functions.sort_by_key(|range| range.start);
    }
    let mut code = Code { image, target, index, items, functions, names };
    for fixup in image.fixups_in(section.address..section.end()).iter().filter(|fixup| !holds(skipped, fixup.address)) {
        code.relocate(fixup)?;
    }
    for (item, destination) in branches {
        code.label_branch(item, destination);
    }
    for item in pc_reads {
        code.name_pc_relative(item);
    }
    Ok(code.items)
}

struct Code<'n, 'i, 'a> {
    image: &'n Image<'a>,
    target: &'n Target,
    /// Of the section.
    index: usize,
    items: Vec<Item>,
    /// The addresses that the file's own symbols cover. One without a size covers all up to the next.
    functions: Vec<Range<u64>>,
    names: &'n mut Names<'i, 'a>,
}

impl<'a> Code<'_, '_, 'a> {
    fn relocate(&mut self, fixup: &Fixup<'a>) -> Fallible {
        let item = self.items.partition_point(|item| item.address <= fixup.address) - 1;
        let Item { address, kind } = &mut self.items[item];
        let nowhere = || damaged("a relocation leads nowhere");
        match (kind, relocation::spelling(fixup.kind)) {
            (Kind::Inst(inst), Some(spelling)) if fixup.address == *address + WORD_BYTES => {
                // Compilers put the two literals 4 and 12 bytes after the program counter.
                let bias = match spelling.kind {
                    RelocationKind::Absolute => 0,
                    _ if spelling.is_high => 12,
                    _ => 4,
                };
                let (symbol, addend) = self.names.of_fixup(fixup, bias).ok_or_else(nowhere)?;
                // The word that stood there may have passed for an inline constant, where no literal is allowed.
                if inst.relocate_literal(Expr::Symbol(symbol, Some(spelling)).plus(addend))
                    && self.target.check_rules(&inst.instruction).is_ok()
                {
                    return Ok(());
                }
            }
            (Kind::Inst(inst), _) if fixup.kind == relocation::REL16 && inst.instruction.op.is_branch() => {
                let (symbol, addend) = self.names.of_fixup(fixup, 0).ok_or_else(nowhere)?;
                inst.symbolic = Some(Box::new(Expr::symbol(symbol).plus(addend)));
                return Ok(());
            }
            _ => {}
        }
        Err(unsupported(fixup))
    }

    fn is_start(&self, address: u64) -> bool {
        address == self.image.sections[self.index].end()
            || self.items.binary_search_by_key(&address, |item| item.address).is_ok()
    }

    fn has_symbol(&self, address: u64) -> bool {
        let passed = self.functions.partition_point(|range| range.start <= address);
        self.functions[..passed].last().is_some_and(|range| range.contains(&address))
    }

    /// A branch that leads to no instruction is most likely none.
    fn label_branch(&mut self, item: usize, destination: u64) {
        let is_start = self.is_start(destination);
        let Item { address, kind } = &mut self.items[item];
        match kind {
            Kind::Inst(inst) if inst.symbolic.is_some() => {}
            Kind::Inst(inst) if is_start => {
                inst.symbolic = Some(Box::new(Expr::symbol(self.names.label_at(self.index, destination))));
            }
            _ => *kind = Kind::Word(word_at(&self.image.sections[self.index], *address).expect("it was decoded")),
        }
    }

    /// Once a linker has filled in a distance, only the instructions around it tell that it is one.
    fn name_pc_relative(&mut self, first: usize) {
        let Some(found) = PcRelative::at(self.items[first..].iter().map(Item::inst)) else { return };
        let pc = self.items[first].address + WORD_BYTES;
        let destination = pc.wrapping_add_signed(found.distance);
        let section = &self.image.sections[self.index];
        let labels = self.names.labels[self.index].get(&destination);
        let mut is_function = labels.is_some_and(|labels| labels.iter().any(|label| label.is_function()));
        let is_within = (section.address..section.end()).contains(&destination);
        let next = self.items.get(first + found.additions[1] + 1).and_then(Item::inst);
        let may_be_branch = next.is_some_and(|inst| inst.instruction.op == Op::s_setpc_b64) && !self.has_symbol(pc);
        if self.image.is_loadable
            && is_within
            && !is_function
            && !may_be_branch
            && !self.has_symbol(destination)
            && self.is_start(destination)
        {
            self.names.add_function(self.index, destination);
            is_function = true;
        }
        let (kind, named) = if is_within && !is_function {
            (None, Some((self.names.label_at(self.index, destination), 0)))
        } else if !self.image.is_loadable {
            (Some(RelocationKind::Relative), is_within.then(|| (self.names.label_at(self.index, destination), 0)))
        } else if let Some(symbol) = self.names.in_got(destination) {
            (Some(RelocationKind::GotRelative), Some((symbol, 0)))
        } else {
            (Some(RelocationKind::Relative), self.names.near(destination))
        };
        let Some((symbol, offset)) = named else { return };
        for (is_high, addition) in [false, true].into_iter().zip(found.additions) {
            let Item { address, kind: Kind::Inst(inst) } = &mut self.items[first + addition] else { continue };
            let bias = offset.wrapping_add((*address + WORD_BYTES - pc) as i64);
            self.names.spelled_bytes += symbol.name().len() as u64;
            inst.relocate_literal(match kind {
                Some(kind) => PcRelative::relocated(symbol.clone(), kind, is_high, bias),
                None => PcRelative::between(self.names.label_at(self.index, pc), symbol.clone(), is_high),
            });
        }
    }
}

pub fn unsupported(fixup: &Fixup) -> Fault {
    let Fixup { address, kind, .. } = fixup;
    let predicate =
        format!("is a code object with a relocation that Regatta cannot place: type {} at {address:#x}", kind.0);
    Fault::new(predicate, "link it with `ld.lld -shared`, or give its assembly")
}
