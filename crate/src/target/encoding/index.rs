//! One GPU's tables, joined so that a row or a word leads straight to its fields. It is built when first needed.

use std::ops::Range;
use std::sync::OnceLock;

use super::fields::Field;
use super::layout::{Layout, Role, Word, bits};
use super::{cdna2, gfx9, gfx9_numbers, rdna, rdna_numbers};
use crate::target::gpus::ALL;
use crate::target::legal::Encoding;
use crate::target::{Family, Features, Instruction, Op, Target};

/// These bits narrow a word down to a few layouts.
const PREFIX: super::layout::Bits = bits(31, 23);

/// A row in one layout.
pub struct Entry {
    pub op: Op,
    pub layout: &'static Layout,
    /// What the opcode field holds.
    pub number: u16,
    /// By operand.
    pub fields: [Field; Instruction::MAX_ARGS],
    /// The bits that neither the layout's pattern, the opcode nor an operand takes up.
    pub spare: Word,
    /// A bit for each operand whose field says which half of a VGPR it is.
    halves: u8,
}

impl Entry {
    pub fn has_half(&self, operand: usize) -> bool {
        self.halves >> operand & 1 != 0
    }
}

/// The entries of one layout.
struct Page {
    layout: &'static Layout,
    /// By the opcode field, and below that by the bit that says whether an atomic returns.
    entries: Vec<Option<u16>>,
}

pub struct Index {
    entries: Vec<Entry>,
    /// By row.
    rows: Vec<Range<usize>>,
    /// In the order of the family's layouts.
    pages: Vec<Page>,
    /// By [`PREFIX`].
    candidates: Vec<Vec<u8>>,
}

impl Index {
    pub fn of(target: &Target) -> &'static Index {
        static INDEXES: [OnceLock<Index>; ALL.len()] = [const { OnceLock::new() }; ALL.len()];
        let position = ALL.iter().position(|known| known.isa_version == target.isa_version);
        INDEXES[position.expect("every GPU is in the list")].get_or_init(|| Index::new(target))
    }

    fn new(target: &Target) -> Self {
        let rdna = |layouts, numbers| ([rdna::BOTH, &[layouts]].concat(), [rdna_numbers::BOTH, numbers].concat());
        let (groups, runs) = match target.family {
            Family::Gfx9 if target.supports(Features::CDNA2) => {
                (vec![cdna2::LAYOUTS, gfx9::LAYOUTS], gfx9_numbers::NUMBERS.to_vec())
            }
            Family::Gfx9 => (vec![gfx9::LAYOUTS], gfx9_numbers::NUMBERS.to_vec()),
            Family::Gfx11 => rdna(rdna::GFX11, rdna_numbers::GFX11),
            Family::Gfx12 => rdna(rdna::GFX12, rdna_numbers::GFX12),
        };
        let layouts: Vec<&'static Layout> = groups.into_iter().flatten().collect();
        let page = |layout: &'static Layout| Page { layout, entries: vec![None; 2 << layout.opcode.width()] };
        let starts_with =
            |layout: &Layout, prefix| (layout.pattern ^ PREFIX.put(prefix)) & layout.mask & PREFIX.mask() == 0;
        let candidates = |prefix| (0..).zip(&layouts).filter(move |(_, layout)| starts_with(layout, prefix));
        let mut index = Index {
            entries: Vec::new(),
            rows: vec![0..0; Op::ALL.len()],
            pages: layouts.iter().copied().map(page).collect(),
            candidates: (0..=PREFIX.max()).map(|prefix| candidates(prefix).map(|(page, _)| page).collect()).collect(),
        };
        for (first, ops) in runs {
            for (number, &plain) in (first..).zip(ops) {
                let returning = plain.returning().filter(|op| op.returns_by_cache_bit());
                for op in [Some(plain), returning, plain.into_lds()].into_iter().flatten().filter(|&op| target.has(op))
                {
                    index.add(target, op, number);
                }
            }
        }
        index
    }

    fn add(&mut self, target: &Target, op: Op, number: u16) {
        let (start, roles) = (self.entries.len(), Role::of_operands(op));
        let mut is_replaced = false;
        for page in self.pages.iter_mut().filter(|page| page.layout.format == target.format(op)) {
            let layout = page.layout;
            let has_encoding = match layout.encoding {
                Encoding::Plain => !target.has_two_encodings(op),
                Encoding::E64Dpp if layout.format.is_short() && !target.has_long_dpp(op) => false,
                Encoding::Dpp | Encoding::E64Dpp => !roles.contains(&Some(Role::Literal)),
                _ => target.has_two_encodings(op),
            };
            if !has_encoding || !(layout.holds)(op) || (is_replaced && !layout.replaces) {
                continue;
            }
            is_replaced = layout.replaces;
            let field = |role| layout.operands.iter().find(|operand| operand.0 == role).map(|operand| operand.1);
            let fields =
                roles.map(|role| role.map_or(Field::Absent, |role| field(role).expect("a role has its field")));
            let slots = op.info().defs.iter().chain(op.info().uses);
            let operands = slots.zip(fields).fold(0, |mask, (&slot, field)| mask | field.mask(op, slot));
            let whole = Word::MAX >> (Word::BITS as usize - 8 * layout.bytes());
            let (number, spare) =
                (number.wrapping_add(layout.first_opcode), whole & !(layout.mask | layout.opcode.mask() | operands));
            for returns in [false, true] {
                if !op.is_atomic() || returns == op.returns_by_cache_bit() {
                    page.entries[2 * usize::from(number) + usize::from(returns)] = Some(self.entries.len() as u16);
                }
            }
            let is_short = !matches!(layout.encoding, Encoding::E64 | Encoding::E64Dpp) && layout.format.is_short();
            let is_half = |&index: &usize| is_short && roles[index].is_some() && target.is_half(op, index);
            let halves = (0..Instruction::MAX_ARGS).filter(is_half).map(|index| 1 << index).sum();
            self.entries.push(Entry { op, layout, number, fields, spare, halves });
        }
        self.rows[op as usize] = start..self.entries.len();
    }

    pub fn entries_of(&self, op: Op) -> impl Iterator<Item = &Entry> {
        self.entries[self.rows[op as usize].clone()].iter()
    }

    #[inline]
    pub fn entry_at(&self, word: Word) -> Option<&Entry> {
        self.candidates[PREFIX.get(word) as usize].iter().find_map(|&page| {
            let Page { layout, entries } = &self.pages[usize::from(page)];
            if word & layout.mask != layout.pattern {
                return None;
            }
            let entry = entries[(2 * layout.opcode.get(word) + layout.returns.get(word)) as usize]?;
            Some(&self.entries[usize::from(entry)])
        })
    }
}
