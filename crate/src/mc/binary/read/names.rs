//! The symbol that stands for each address that something refers to: one of the file's own, or else a new label.

use std::collections::BTreeMap;
use std::ops::Range;

use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::image::{self, Fixup, Home, Image};
use super::printable;
use crate::mc::{Attribute, Expr, Kind, Symbol};

/// A name for a place in a section.
#[derive(Clone)]
pub struct Label<'a> {
    pub symbol: Symbol,
    /// Its entry in the file's table. A new label has none.
    pub entry: Option<image::Symbol<'a>>,
}

pub struct Names<'i, 'a> {
    image: &'i Image<'a>,
    /// By section, and by address. The first of several is the one that code uses.
    pub labels: Vec<BTreeMap<u64, Vec<Label<'a>>>>,
    /// The statements for the symbols in use that lie in no section.
    pub declarations: Vec<Kind>,
    /// The length of all the names that have been handed out, which the text will hold.
    pub spelled_bytes: u64,
    /// By name and value in the file.
    known: FxHashMap<(&'a [u8], u64), Symbol>,
    /// Linking can leave several local symbols with one name.
    taken: FxHashSet<Symbol>,
}

impl Label<'_> {
    pub fn is_function(&self) -> bool {
        self.entry.is_some_and(|entry| entry.kind == elf::STT_FUNC)
    }
}

impl<'i, 'a> Names<'i, 'a> {
    /// `kernels` are the symbols of the kernels' entries, which the file's table may lack. Symbols in the
    /// `skipped` addresses are left out.
    pub fn new(image: &'i Image<'a>, kernels: &[image::Symbol<'a>], skipped: &[Range<u64>]) -> Self {
        let labels = vec![BTreeMap::new(); image.sections.len()];
        let (declarations, known, taken) = Default::default();
        let mut names = Self { image, labels, declarations, spelled_bytes: 0, known, taken };
        // Those that come first keep their names, and are preferred for their addresses.
        let mut symbols: Vec<_> = image.symbols.iter().collect();
        symbols.sort_by_key(|symbol| (symbol.binding == elf::STB_LOCAL, symbol.kind != elf::STT_FUNC));
        for &entry in kernels.iter().chain(symbols) {
            let is_declared =
                entry.home == Home::Common || (entry.home == Home::Absolute && entry.binding != elf::STB_LOCAL);
            if is_declared || (names.is_placed(entry) && !holds(skipped, entry.value)) {
                names.add(entry);
            }
        }
        names
    }

    fn is_placed(&self, entry: image::Symbol) -> bool {
        let Home::Section(index) = entry.home else { return false };
        let section = &self.image.sections[index];
        section.is_the_programs() && (section.address..=section.end()).contains(&entry.value)
    }

    fn add(&mut self, entry: image::Symbol<'a>) -> Symbol {
        if let Some(symbol) = self.known.get(&(entry.name, entry.value)) {
            return symbol.clone();
        }
        let symbol = self.unique(&printable(entry.name));
        self.known.insert((entry.name, entry.value), symbol.clone());
        if let Home::Section(index) = entry.home {
            let label = Label { symbol: symbol.clone(), entry: Some(entry) };
            self.labels[index].entry(entry.value).or_default().push(label);
            return symbol;
        }
        self.declarations.extend(attributes(&symbol, entry));
        if entry.home == Home::Absolute {
            self.declarations.push(Kind::Set(symbol.clone(), Expr::Number(entry.value as i64)));
        } else if entry.home == Home::Common {
            let align = 1 << entry.value.max(1).ilog2().min(31);
            self.declarations.push(Kind::Common { symbol: symbol.clone(), size: entry.size, align });
        }
        symbol
    }

    fn unique(&mut self, name: &str) -> Symbol {
        let mut symbol = Symbol::from(name);
        while !self.taken.insert(symbol.clone()) {
            symbol = Symbol::from(&*format!("{}.{}", symbol.name(), self.taken.len()));
        }
        symbol
    }

    fn spelled(&mut self, symbol: Symbol) -> Symbol {
        self.spelled_bytes += symbol.name().len() as u64;
        symbol
    }

    /// A label that is certainly this file's own, as a branch or a distance needs.
    pub fn label_at(&mut self, section: usize, address: u64) -> Symbol {
        let is_own = |label: &&Label| {
            label.entry.is_none_or(|entry| entry.binding == elf::STB_LOCAL || entry.visibility != elf::STV_DEFAULT)
        };
        if let Some(label) = self.labels[section].get(&address).and_then(|labels| labels.iter().find(is_own)) {
            return self.spelled(label.symbol.clone());
        }
        let symbol = self.unique(&format!(".L{address:x}"));
        self.labels[section].entry(address).or_default().push(Label { symbol: symbol.clone(), entry: None });
        symbol
    }

    /// Stripping a file takes the symbols of the functions that only it calls. This gives one a name again.
    pub fn add_function(&mut self, section: usize, value: u64) {
        let symbol = self.unique(&format!("function_{value:x}"));
        let (kind, binding, visibility) = (elf::STT_FUNC, elf::STB_LOCAL, elf::STV_DEFAULT);
        let entry =
            image::Symbol { name: b"", home: Home::Section(section), value, size: 0, kind, binding, visibility };
        self.labels[section].entry(value).or_default().insert(0, Label { symbol, entry: Some(entry) });
    }

    /// A symbol and the distance from it. That is zero unless the address lies in a variable, or in no section.
    pub fn near(&mut self, address: u64) -> Option<(Symbol, i64)> {
        let index = self.image.section_near(address)?;
        let section = &self.image.sections[index];
        let mut base = address.clamp(section.address, section.end());
        let is_around = |label: &Label| {
            label.entry.is_some_and(|entry| entry.kind == elf::STT_OBJECT && base < entry.value + entry.size)
        };
        if let Some((&start, labels)) = self.labels[index].range(..=base).next_back()
            && is_around(&labels[0])
        {
            base = start;
        }
        Some((self.label_at(index, base), address.wrapping_sub(base) as i64))
    }

    /// The symbol and the addend of a relocation. Of the addend, `bias` is no part of the address that is meant.
    pub fn of_fixup(&mut self, fixup: &Fixup<'a>, bias: i64) -> Option<(Symbol, i64)> {
        match fixup.symbol {
            Some(entry)
                if !entry.name.is_empty() && (self.is_placed(entry) || !matches!(entry.home, Home::Section(_))) =>
            {
                let symbol = self.add(entry);
                Some((self.spelled(symbol), fixup.addend))
            }
            entry => {
                let address = entry.map_or(0, |entry| entry.value).wrapping_add_signed(fixup.addend.wrapping_sub(bias));
                self.near(address).map(|(symbol, offset)| (symbol, offset.wrapping_add(bias)))
            }
        }
    }

    /// The symbol whose address the GOT holds at an address.
    pub fn in_got(&mut self, address: u64) -> Option<Symbol> {
        let fixup = self.image.fixups_in(address..address.checked_add(1)?).first()?;
        let index = self.image.section_near(address)?;
        if (self.image.sections[index].address..self.image.sections[index].end()).contains(&address) {
            return None;
        }
        match self.of_fixup(fixup, 0)? {
            (symbol, 0) => Some(symbol),
            _ => None,
        }
    }

    /// The name that an entry of the file's table was given.
    pub fn of(&self, entry: image::Symbol<'a>) -> Symbol {
        self.known[&(entry.name, entry.value)].clone()
    }
}

/// Whether one of some ranges, which are in order, holds an address.
pub fn holds(ranges: &[Range<u64>], address: u64) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= address)).is_some_and(|range| range.contains(&address))
}

/// The directives that give a symbol the binding, visibility and type of its entry.
pub fn attributes(symbol: &Symbol, entry: image::Symbol) -> Vec<Kind> {
    let all = [
        (entry.visibility == elf::STV_PROTECTED, Attribute::Protected),
        (entry.visibility == elf::STV_HIDDEN, Attribute::Hidden),
        (entry.visibility == elf::STV_INTERNAL, Attribute::Internal),
        (entry.binding == elf::STB_GLOBAL && entry.home != Home::Common, Attribute::Global),
        (entry.binding == elf::STB_WEAK, Attribute::Weak),
        (entry.kind == elf::STT_FUNC, Attribute::Function),
        (entry.kind == elf::STT_OBJECT, Attribute::Object),
    ];
    all.into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, attribute)| Kind::Attribute(symbol.clone(), attribute))
        .collect()
}
