//! The types that an intrinsic takes and gives. Preparation relies on them, so every call is checked.

use crate::llvm::{Function, Inst, Space, Type, Types, Value};

/// Most intrinsics are overloaded on one type, their *subject*: that of the first [`Slot::Subject`] among the
/// operands, or else of the result.
#[derive(Clone, Copy)]
pub struct Signature {
    pub class: Class,
    pub result: Slot,
    pub operands: &'static [Slot],
    /// Any number of further operands may follow, of this kind.
    pub rest: Option<Slot>,
}

/// What the subject may be.
#[derive(Clone, Copy)]
pub enum Class {
    Anything,
    /// A scalar or a vector, like the next three.
    Integers,
    IntegersOfEvenBytes,
    Floats,
    Addresses,
    /// `half`, `float` or `double`.
    HardwareFloat,
    /// Floats of 32 or 64 bits in all.
    AtomicFloats,
    ScalarInteger,
    /// `i32` or `i64`.
    Word,
    Vector,
    IntegerVector,
    /// A vector whose elements each have an address.
    VectorOfBytes,
}

/// What an operand or a result may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Any,
    Exactly(Type),
    Subject,
    /// The subject's element.
    Element,
    /// A vector of the subject's element, of any length.
    Elements,
    /// A struct of such vectors.
    Rows,
    /// Integers, booleans or pointers, in as many lanes as the subject has.
    IntegerLanes,
    Mask,
    PointerLanes,
    /// Floats of another width, likewise.
    OtherFloatLanes,
    /// A struct of the subject and this.
    SubjectAnd(&'static Slot),
    Integer,
    ConstantInteger,
    /// A vector of booleans, of any length.
    AnyMask,
    /// A pointer through which memory can be read.
    Pointer,
    Pointer64,
    /// A buffer resource, with or without an offset.
    Buffer,
}

impl Signature {
    pub const UNCHECKED: Self = Self::new(Class::Anything, Slot::Any, &[]).and_more(Slot::Any);

    pub const fn new(class: Class, result: Slot, operands: &'static [Slot]) -> Self {
        Self { class, result, operands, rest: None }
    }

    pub const fn and_more(self, rest: Slot) -> Self {
        Self { rest: Some(rest), ..self }
    }

    pub fn admits(&self, call: &Inst, function: &Function, types: &Types) -> bool {
        let position = self.operands.iter().position(|&slot| slot == Slot::Subject);
        let subject = position.and_then(|position| call.args.get(position)).map_or(call.ty, |&arg| function[arg].ty);
        let operand_fits = |(position, &arg): (usize, &Value)| {
            self.operands.get(position).copied().or(self.rest).is_some_and(|slot: Slot| {
                slot.admits(function[arg].ty, subject, types)
                    && (slot != Slot::ConstantInteger || function.constant(arg).is_some())
            })
        };
        call.args.len() >= self.operands.len()
            && call.args.iter().enumerate().all(operand_fits)
            && self.class.admits(subject, types)
            && self.result.admits(call.ty, subject, types)
    }
}

fn is_address(ty: Type) -> bool {
    ty.space().is_some_and(|space| space != Space::BufferResource)
}

impl Class {
    fn admits(self, subject: Type, types: &Types) -> bool {
        let (element, is_vector) = (types.element(subject), types.lanes(subject).is_some());
        match self {
            Class::Anything => true,
            Class::Integers => element.is_int(),
            Class::IntegersOfEvenBytes => element.is_int() && element.bits().is_multiple_of(16),
            Class::Floats => element.is_float(),
            Class::Addresses => is_address(element),
            Class::HardwareFloat => matches!(subject, Type::F16 | Type::F32 | Type::F64),
            Class::AtomicFloats => matches!(types.bits(subject), 32 | 64) && element.is_float(),
            Class::ScalarInteger => subject.is_int(),
            Class::Word => matches!(subject, Type::I32 | Type::I64),
            Class::Vector => is_vector,
            Class::IntegerVector => is_vector && element.is_int(),
            Class::VectorOfBytes => is_vector && element.bits().is_multiple_of(8),
        }
    }
}

impl Slot {
    fn admits(self, ty: Type, subject: Type, types: &Types) -> bool {
        let (element, lanes) = (types.element(ty), types.lanes(ty));
        let member_is = |index: u64, slot: Slot| {
            types.member(ty, index).is_some_and(|member| slot.admits(member.ty, subject, types))
        };
        match self {
            Slot::Any => true,
            Slot::Exactly(wanted) => ty == wanted,
            Slot::Subject => ty == subject,
            Slot::Element => ty == types.element(subject),
            Slot::Elements => lanes.is_some() && element == types.element(subject),
            Slot::Rows => {
                types.is_aggregate(ty)
                    && types.parts(ty) > 0
                    && (0..types.member_count(ty)).all(|row| member_is(row, Slot::Elements))
            }
            Slot::IntegerLanes => lanes == types.lanes(subject) && element.is_int(),
            Slot::OtherFloatLanes => {
                lanes == types.lanes(subject) && element.is_float() && element.bits() != types.element(subject).bits()
            }
            Slot::Mask => lanes == types.lanes(subject) && element == Type::I1,
            Slot::PointerLanes => lanes == types.lanes(subject) && is_address(element),
            Slot::SubjectAnd(&second) => {
                types.is_aggregate(ty)
                    && types.member_count(ty) == 2
                    && member_is(0, Slot::Subject)
                    && member_is(1, second)
            }
            Slot::Integer | Slot::ConstantInteger => ty.is_int(),
            Slot::AnyMask => lanes.is_some() && element == Type::I1,
            Slot::Pointer => is_address(ty),
            Slot::Pointer64 => ty.space().is_some() && ty.bits() == 64,
            Slot::Buffer => matches!(ty.space(), Some(Space::BufferPointer | Space::BufferResource)),
        }
    }
}
