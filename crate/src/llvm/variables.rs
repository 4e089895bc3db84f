//! The source program's variables, as debug information describes them.

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

/// A source type, as far as it takes to name its parts.
#[derive(Debug)]
pub enum SourceType {
    Scalar { bits: u32, is_float: bool },
    Array { element: Rc<SourceType>, count: u32 },
    Record { bits: u32, members: Vec<SourceMember> },
}

#[derive(Debug)]
pub struct SourceMember {
    /// Empty for a base class or an anonymous union.
    pub name: String,
    /// In bits.
    pub offset: u32,
    pub ty: Rc<SourceType>,
}

impl SourceType {
    pub fn bits(&self) -> u32 {
        match self {
            Self::Scalar { bits, .. } | Self::Record { bits, .. } => *bits,
            Self::Array { element, count } => element.bits().saturating_mul(*count),
        }
    }

    /// Whether it starts with a float.
    pub fn has_floats(&self) -> bool {
        match self {
            Self::Scalar { is_float, .. } => *is_float,
            Self::Array { element, .. } => element.has_floats(),
            Self::Record { members, .. } => members.first().is_some_and(|member| member.ty.has_floats()),
        }
    }

    /// Appends the subscripts and members that lead to the smallest part with all these bits in it.
    fn write_path(&self, out: &mut String, bits: Range<u32>) {
        if bits.len() as u32 >= self.bits() {
            return;
        }
        match self {
            Self::Scalar { .. } => {}
            Self::Array { element, .. } => {
                let size = element.bits();
                let (first, last) = (bits.start / size, (bits.end - 1) / size);
                if first == last {
                    _ = write!(out, "[{first}]");
                    element.write_path(out, bits.start - first * size..bits.end - first * size);
                } else {
                    _ = write!(out, "[{first}:{last}]");
                }
            }
            Self::Record { members, .. } => {
                let holds = |member: &&SourceMember| {
                    member.offset <= bits.start && bits.end <= member.offset.saturating_add(member.ty.bits())
                };
                // Vector types are unions of an array and of `x`, `y` and so on, which come last and read better.
                let Some(member) = members.iter().rfind(holds) else { return };
                if !member.name.is_empty() {
                    out.extend([".", &member.name]);
                }
                member.ty.write_path(out, bits.start - member.offset..bits.end - member.offset);
            }
        }
    }
}

/// What a value holds of a variable.
#[derive(Clone, Debug)]
pub struct VariablePart {
    pub name: String,
    pub ty: Option<Rc<SourceType>>,
    pub extent: Extent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Never empty.
    Bits(Range<u32>),
    /// Some part, and nothing tells which.
    Unknown,
}

impl VariablePart {
    /// Of the variable, where that is known.
    fn bits(&self) -> Option<Range<u32>> {
        match &self.extent {
            Extent::Whole => self.ty.as_ref().map(|ty| 0..ty.bits()),
            Extent::Bits(bits) => Some(bits.clone()),
            Extent::Unknown => None,
        }
    }

    /// In bits.
    pub fn size(&self) -> Option<u32> {
        self.bits().map(|bits| bits.len() as u32)
    }

    /// `acc[3]` or `point.x`, for the bits from `offset` on of what the value holds.
    pub fn name_of_piece(&self, offset: u32, size: u32) -> String {
        let mut name = self.name.clone();
        if let (Some(ty), Some(bits)) = (&self.ty, self.bits()) {
            let start = bits.start.saturating_add(offset);
            let piece = start..start.saturating_add(size).min(bits.end);
            if !piece.is_empty() {
                ty.write_path(&mut name, piece);
            }
        }
        name
    }

    /// The name for a value of so many bits. One that is too narrow is some part of it, which is spelled `acc[?]`.
    pub fn name_for(&self, value_bits: u32) -> String {
        let is_aggregate = self.ty.as_deref().is_some_and(|ty| !matches!(ty, SourceType::Scalar { .. }));
        match self.size() {
            Some(size) if !is_aggregate || size <= value_bits => self.name_of_piece(0, size),
            _ if is_aggregate => format!("{}[?]", self.name),
            _ => self.name.clone(),
        }
    }
}
