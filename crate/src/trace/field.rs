//! The data in an event.

use crate::ir::{BlockId, InstId, Place, RegClass, SlotId, Value, Values};
use crate::target::{Reg, RegRange, RegSet};

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// One of a fixed set of names, such as a reason.
    Word(&'static str),
    Text(Box<str>),
    Value(Value),
    /// The values of one operand.
    Tuple(Box<[Value]>),
    Block(BlockId),
    /// An instruction, and how it read at the time (which may be left empty).
    Inst(InstId, Box<str>),
    Regs(RegRange),
    Slot(SlotId),
    /// From the first number up to, and without, the second.
    Range(u32, u32),
    List(Box<[Field]>),
    /// A few fields that belong together, such as a phi's input and its block.
    Pair(Box<[Field]>),
}

impl Field {
    /// Calls `visit` on this field and on everything within it.
    pub fn walk(&self, visit: &mut dyn FnMut(&Field)) {
        visit(self);
        match self {
            Field::List(items) | Field::Pair(items) => {
                for item in items {
                    item.walk(visit);
                }
            }
            Field::Tuple(values) => {
                for &value in values {
                    visit(&Field::Value(value));
                }
            }
            _ => {}
        }
    }
}

/// Enumerations of causes and reasons implement this as a [`Field::Word`].
pub trait ToField {
    fn to_field(self) -> Field;
}

macro_rules! to_field {
    ($($type:ty: $it:pat => $field:expr;)*) => {$(
        impl ToField for $type {
            fn to_field(self) -> Field {
                let $it = self;
                $field
            }
        }
    )*};
}

to_field! {
    Field: field => field;
    bool: flag => Field::Bool(flag);
    u32: number => Field::Int(number.into());
    i32: number => Field::Int(number.into());
    i64: number => Field::Int(number);
    usize: number => Field::Int(number as i64);
    f32: number => Field::Float(number.into());
    &'static str: word => Field::Word(word);
    String: text => Field::Text(text.into());
    Value: value => Field::Value(value);
    Values: values => Field::Tuple(values.as_slice().into());
    BlockId: block => Field::Block(block);
    InstId: inst => Field::Inst(inst, "".into());
    Reg: reg => Field::Regs(reg.range(1));
    RegRange: regs => Field::Regs(regs);
    RegSet: regs => runs(&regs).to_field();
    SlotId: slot => Field::Slot(slot);
    RegClass: file => Field::Word(file.name());
    std::ops::Range<u32>: range => Field::Range(range.start, range.end);
    Place: place => match place {
        Place::Reg(reg) => reg.to_field(),
        Place::Slot(slot) => slot.to_field(),
        Place::Lane(..) | Place::Stack(_) => place.to_string().to_field(),
    };
}

/// The set as ranges of consecutive registers, none of which passes from one bank to the next.
fn runs(regs: &RegSet) -> Vec<RegRange> {
    let mut runs: Vec<RegRange> = Vec::new();
    for reg in regs.iter() {
        match runs.last_mut() {
            Some(run) if run.first.offset(run.size.into()) == reg && run.size < u8::MAX && reg.index() != 0 => {
                run.size += 1
            }
            _ => runs.push(reg.range(1)),
        }
    }
    runs
}

impl<T: ToField> ToField for Option<T> {
    fn to_field(self) -> Field {
        self.map_or(Field::None, T::to_field)
    }
}

impl<T: ToField> ToField for Vec<T> {
    fn to_field(self) -> Field {
        Field::List(self.into_iter().map(T::to_field).collect())
    }
}

impl<A: ToField, B: ToField> ToField for (A, B) {
    fn to_field(self) -> Field {
        Field::Pair(Box::new([self.0.to_field(), self.1.to_field()]))
    }
}

impl<A: ToField, B: ToField, C: ToField> ToField for (A, B, C) {
    fn to_field(self) -> Field {
        Field::Pair(Box::new([self.0.to_field(), self.1.to_field(), self.2.to_field()]))
    }
}
