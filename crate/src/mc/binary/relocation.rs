//! AMD's relocation types. In their formulas S is the symbol, A the addend, P the place and G the symbol's GOT entry.

use object::elf::RelocationType;

use crate::mc::{Relocation, RelocationKind};

pub const NONE: RelocationType = RelocationType(0);
/// S + A
pub const ABS64: RelocationType = RelocationType(3);
/// S + A - P
pub const REL32: RelocationType = RelocationType(4);
pub const REL64: RelocationType = RelocationType(5);
pub const ABS32: RelocationType = RelocationType(6);
/// The address at which the file is loaded, plus A.
pub const RELATIVE64: RelocationType = RelocationType(13);
/// (S + A - P - 4) / 4, in a branch.
pub const REL16: RelocationType = RelocationType(14);

/// The types for the low and the high word of S + A, of S + A - P and of G + A - P.
fn halves(kind: RelocationKind) -> [RelocationType; 2] {
    let low = match kind {
        RelocationKind::Absolute => 1,
        RelocationKind::Relative => 10,
        RelocationKind::GotRelative => 8,
    };
    [low, low + 1].map(RelocationType)
}

pub fn type_of(relocation: Relocation) -> RelocationType {
    halves(relocation.kind)[usize::from(relocation.is_high)]
}

/// How assembly asks for a type, if that is one for half of a value.
pub fn spelling(wanted: RelocationType) -> Option<Relocation> {
    let all =
        RelocationKind::ALL.into_iter().flat_map(|kind| [false, true].map(|is_high| Relocation { kind, is_high }));
    all.into_iter().find(|&relocation| type_of(relocation) == wanted)
}

/// The bytes that it sets.
pub fn width(kind: RelocationType) -> usize {
    if matches!(kind, ABS64 | REL64 | RELATIVE64) { 8 } else { 4 }
}
