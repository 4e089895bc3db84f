//! Events read back as the structs that they were recorded from, so that a renamed event or field fails to compile.

use super::{Event, Field, ToField, TypedEvent};
use crate::ir::{InstId, RegClass, SlotId, Value, Values};
use crate::target::{Reg, RegRange};

/// An event whose fields all implement [`FromField`].
pub trait ReadEvent: TypedEvent + Sized {
    fn from_fields(fields: &[Field]) -> Option<Self>;
}

impl Event {
    pub fn is<E: TypedEvent>(&self) -> bool {
        self.kind.name == E::KIND.name
    }

    /// `None` if it is of another kind.
    pub fn read<E: ReadEvent>(&self) -> Option<E> {
        self.is::<E>().then(|| E::from_fields(&self.fields).expect("`FromField` undoes `ToField`"))
    }
}

/// The inverse of [`ToField`].
pub trait FromField: Sized {
    fn from_field(field: &Field) -> Option<Self>;
}

macro_rules! from_field {
    ($($type:ty: $field:pat => $value:expr;)*) => {$(
        impl FromField for $type {
            fn from_field(field: &Field) -> Option<Self> {
                if let $field = field { Some($value) } else { None }
            }
        }
    )*};
}

from_field! {
    bool: Field::Bool(flag) => *flag;
    u32: Field::Int(number) => *number as u32;
    usize: Field::Int(number) => *number as usize;
    f32: Field::Float(number) => *number as f32;
    &'static str: Field::Word(word) => word;
    Value: Field::Value(value) => *value;
    Values: Field::Tuple(values) => values.iter().copied().collect();
    InstId: Field::Inst(id, _) => *id;
    Reg: Field::Regs(regs) => regs.first;
    RegRange: Field::Regs(regs) => *regs;
    SlotId: Field::Slot(slot) => *slot;
}

impl FromField for Field {
    fn from_field(field: &Field) -> Option<Self> {
        Some(field.clone())
    }
}

impl FromField for RegClass {
    fn from_field(field: &Field) -> Option<Self> {
        RegClass::ALL.into_iter().find(|file| file.to_field() == *field)
    }
}

impl<T: FromField> FromField for Option<T> {
    fn from_field(field: &Field) -> Option<Self> {
        if *field == Field::None { Some(None) } else { T::from_field(field).map(Some) }
    }
}

impl<T: FromField> FromField for Vec<T> {
    fn from_field(field: &Field) -> Option<Self> {
        let Field::List(items) = field else { return None };
        items.iter().map(T::from_field).collect()
    }
}
