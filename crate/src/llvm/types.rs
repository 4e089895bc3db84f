//! Types and their layout in memory on AMD GPUs.

use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::limits;
use crate::target::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Flat,
    Global,
    /// LDS.
    Local,
    Constant,
    /// Scratch.
    Private,
    /// Constant memory behind a 32-bit pointer. Gone after preparation.
    Constant32,
    /// A buffer resource with an offset. Gone after preparation.
    BufferPointer,
    /// A buffer resource: `Units(4)` after preparation.
    BufferResource,
}

impl Space {
    const NUMBERS: [(Space, u64); 8] = [
        (Space::Flat, 0),
        (Space::Global, 1),
        (Space::Local, 3),
        (Space::Constant, 4),
        (Space::Private, 5),
        (Space::Constant32, 6),
        (Space::BufferPointer, 7),
        (Space::BufferResource, 8),
    ];

    pub fn from_number(number: u64) -> Option<Self> {
        Self::NUMBERS.iter().find(|entry| entry.1 == number).map(|entry| entry.0)
    }

    pub fn number(self) -> u64 {
        Self::NUMBERS[self as usize].1
    }

    /// The vector instructions that reach it, if it outlasts preparation as a pointer.
    pub fn format(self) -> Option<Format> {
        match self {
            Space::Local => Some(Format::Ds),
            Space::Flat => Some(Format::Flat),
            Space::Private => Some(Format::Scratch),
            Space::Global | Space::Constant => Some(Format::Global),
            Space::Constant32 | Space::BufferPointer | Space::BufferResource => None,
        }
    }

    pub fn pointer_bits(self) -> u32 {
        match self {
            Space::Flat | Space::Global | Space::Constant => 64,
            Space::Local | Space::Private | Space::Constant32 => 32,
            Space::BufferPointer => 160,
            Space::BufferResource => 128,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u16),
    F16,
    BF16,
    F32,
    F64,
    Ptr(Space),
    /// So many 32-bit units, two at least. Only after preparation.
    Units(u16),
    /// A vector, array or struct, by its index in [`Types`]. Gone after preparation.
    Composite(u16),
}

impl Type {
    pub const I1: Type = Type::Int(1);
    pub const I32: Type = Type::Int(32);
    pub const I64: Type = Type::Int(64);

    /// The width of anything but a composite.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Type::Void | Type::Composite(_) => 0,
            Type::Int(bits) => bits.into(),
            Type::F16 | Type::BF16 => 16,
            Type::F32 => 32,
            Type::F64 => 64,
            Type::Ptr(space) => space.pointer_bits(),
            Type::Units(count) => 32 * u32::from(count),
        }
    }

    /// How many 32-bit units hold a value.
    pub fn units(self) -> u32 {
        self.bits().div_ceil(32)
    }

    /// The plainest type of so many units.
    pub fn of_units(count: u32) -> Type {
        match count {
            0 => Type::Void,
            1 => Type::I32,
            _ => Type::Units(count as u16),
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::BF16 | Type::F32 | Type::F64)
    }

    pub fn space(self) -> Option<Space> {
        if let Type::Ptr(space) = self { Some(space) } else { None }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Void => out.write_str("void"),
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::F16 => out.write_str("half"),
            Type::BF16 => out.write_str("bfloat"),
            Type::F32 => out.write_str("float"),
            Type::F64 => out.write_str("double"),
            Type::Ptr(Space::Flat) => out.write_str("ptr"),
            Type::Ptr(space) => write!(out, "ptr addrspace({})", space.number()),
            Type::Units(count) => write!(out, "<{count} x i32>"),
            Type::Composite(_) => out.write_str("a vector, array or struct"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Vector(Type, u32),
    Array(Type, u64),
    Struct { fields: Vec<Type>, packed: bool },
}

struct Composite {
    shape: Shape,
    size: u64,
    align: u64,
    parts: u64,
    depth: usize,
    /// Where each field of a struct starts, in bytes and in parts.
    starts: Vec<(u64, u64)>,
}

/// A member of a vector, an array or a struct.
#[derive(Clone, Copy)]
pub struct Member {
    pub ty: Type,
    pub offset: u64,
    pub first_part: u64,
}

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy)]
pub enum Step {
    Field { offset: u64 },
    Elements { size: u64 },
}

impl Step {
    pub fn bytes(self, index: u64) -> u64 {
        match self {
            Step::Field { offset } => offset,
            Step::Elements { size } => size.wrapping_mul(index),
        }
    }
}

/// The vector, array and struct types of a module. Structs with the same fields are one type, whatever their names.
#[derive(Default)]
pub struct Types {
    composites: Vec<Composite>,
    by_shape: FxHashMap<Shape, u16>,
    /// The data layout aligns `i128` to 16 bytes, not to 8.
    pub aligns_i128: bool,
}

impl Types {
    /// `None` if the type is too large or too deep, or if there are too many.
    pub fn intern(&mut self, shape: Shape) -> Option<Type> {
        if let Some(&index) = self.by_shape.get(&shape) {
            return Some(Type::Composite(index));
        }
        let mut new = Composite { shape: shape.clone(), size: 0, align: 1, parts: 0, depth: 0, starts: Vec::new() };
        match &shape {
            &Shape::Vector(element, count) => {
                new.size = (u64::from(element.bits()) * u64::from(count)).div_ceil(8).next_power_of_two();
                (new.align, new.parts) = (new.size, self.parts(element) * u64::from(count));
            }
            &Shape::Array(element, count) => {
                new.size = self.size(element).checked_mul(count)?;
                new.parts = self.parts(element).checked_mul(count)?;
                (new.align, new.depth) = (self.align(element), self.depth(element));
            }
            Shape::Struct { fields, packed } => {
                for &field in fields {
                    let align = if *packed { 1 } else { self.align(field) };
                    let offset = new.size.checked_next_multiple_of(align)?;
                    new.starts.push((offset, new.parts));
                    new.size = offset.checked_add(self.size(field))?;
                    new.parts = new.parts.checked_add(self.parts(field))?;
                    (new.align, new.depth) = (new.align.max(align), new.depth.max(self.depth(field)));
                }
                new.size = new.size.checked_next_multiple_of(new.align)?;
            }
        }
        new.depth += 1;
        let index = u16::try_from(self.composites.len()).ok();
        let index = index.filter(|_| new.size < 1 << 48 && new.depth <= limits::NESTING)?;
        self.composites.push(new);
        self.by_shape.insert(shape, index);
        Some(Type::Composite(index))
    }

    fn composite(&self, ty: Type) -> Option<&Composite> {
        if let Type::Composite(index) = ty { Some(&self.composites[index as usize]) } else { None }
    }

    fn depth(&self, ty: Type) -> usize {
        self.composite(ty).map_or(0, |composite| composite.depth)
    }

    pub fn shape(&self, ty: Type) -> Option<&Shape> {
        self.composite(ty).map(|composite| &composite.shape)
    }

    /// The length of a vector.
    pub fn lanes(&self, ty: Type) -> Option<u32> {
        if let Some(&Shape::Vector(_, count)) = self.shape(ty) { Some(count) } else { None }
    }

    /// The element of a vector; any other type itself.
    pub fn element(&self, ty: Type) -> Type {
        if let Some(&Shape::Vector(element, _)) = self.shape(ty) { element } else { ty }
    }

    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.element(ty), Type::Composite(_))
    }

    /// The width of a scalar or a vector.
    pub fn bits(&self, ty: Type) -> u32 {
        self.element(ty).bits() * self.lanes(ty).unwrap_or(1)
    }

    /// The distance between two of them in an array.
    pub fn size(&self, ty: Type) -> u64 {
        let scalar = || u64::from(ty.bits().div_ceil(8)).next_multiple_of(self.align(ty));
        self.composite(ty).map_or_else(scalar, |composite| composite.size)
    }

    pub fn align(&self, ty: Type) -> u64 {
        // An integer is aligned like the widest that the data layout names, at most.
        let limit = match ty {
            Type::Int(_) if self.aligns_i128 => 16,
            Type::Int(_) => 8,
            _ => 32,
        };
        let scalar = || u64::from(ty.bits().div_ceil(8)).next_power_of_two().min(limit);
        self.composite(ty).map_or_else(scalar, |composite| composite.align)
    }

    /// How many values of at most 64 bits preparation makes of one of this type.
    pub fn parts(&self, ty: Type) -> u64 {
        self.composite(ty).map_or(ty.bits().div_ceil(64).into(), |composite| composite.parts)
    }

    pub fn member_count(&self, ty: Type) -> u64 {
        match self.shape(ty) {
            None => 0,
            Some(&Shape::Vector(_, count)) => count.into(),
            Some(&Shape::Array(_, count)) => count,
            Some(Shape::Struct { fields, .. }) => fields.len() as u64,
        }
    }

    pub fn member(&self, ty: Type, index: u64) -> Option<Member> {
        let composite = self.composite(ty).filter(|_| index < self.member_count(ty))?;
        let (ty, (offset, first_part)) = match composite.shape {
            Shape::Vector(ty, _) | Shape::Array(ty, _) => (ty, (index * self.size(ty), index * self.parts(ty))),
            Shape::Struct { ref fields, .. } => (fields[index as usize], composite.starts[index as usize]),
        };
        Some(Member { ty, offset, first_part })
    }

    /// Where an index of a `getelementptr` leads, if anywhere. Only a constant can choose a field.
    pub fn step(&self, ty: Type, is_first: bool, index: Option<u64>) -> Option<(Type, Step)> {
        match self.shape(ty) {
            _ if is_first => Some((ty, Step::Elements { size: self.size(ty) })),
            Some(&(Shape::Vector(ty, _) | Shape::Array(ty, _))) => Some((ty, Step::Elements { size: self.size(ty) })),
            _ => self.member(ty, index?).map(|field| (field.ty, Step::Field { offset: field.offset })),
        }
    }

    /// The scalars and vectors that make up a value, in order.
    pub fn leaves(&self, ty: Type) -> SmallVec<[Member; 1]> {
        let (mut leaves, mut work) = (SmallVec::new(), SmallVec::from_buf([Member { ty, offset: 0, first_part: 0 }]));
        while let Some(outer) = work.pop() {
            if self.parts(outer.ty) == 0 {
                continue;
            }
            if !self.is_aggregate(outer.ty) {
                leaves.push(outer);
                continue;
            }
            let members = (0..self.member_count(outer.ty)).rev().filter_map(|index| self.member(outer.ty, index));
            work.extend(members.map(|Member { ty, offset, first_part }| Member {
                ty,
                offset: outer.offset + offset,
                first_part: outer.first_part + first_part,
            }));
        }
        leaves
    }

    /// For messages: as LLVM spells it, but with nested aggregates abridged.
    pub fn name(&self, ty: Type) -> String {
        let inner = |&ty: &Type| if self.is_aggregate(ty) { "...".to_owned() } else { self.name(ty) };
        match self.shape(ty) {
            None => ty.to_string(),
            Some(Shape::Vector(element, count)) => format!("<{count} x {element}>"),
            Some(Shape::Array(element, count)) => format!("[{count} x {}]", inner(element)),
            Some(Shape::Struct { fields, .. }) => {
                format!("{{ {} }}", fields.iter().map(inner).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
