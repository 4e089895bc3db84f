//! The record of every decision: typed events, kept only when asked for and put into words only when shown.

mod field;
mod read;
mod render;

pub use field::{Field, ToField};
pub use read::{FromField, ReadEvent};

/// How much to record. Each level includes the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Off,
    /// Outcomes: what was spilled, folded, sunk or renamed.
    Summary,
    /// Every step of every algorithm.
    Step,
    /// Also every edge and candidate that a step looked at. Their number is quadratic.
    Detail,
}

#[derive(Debug)]
pub struct Kind {
    /// Such as `color.push`.
    pub name: &'static str,
    pub level: Level,
    pub fields: &'static [&'static str],
    /// `{field}` stands for a field. `{field?yes|no}` chooses by whether it is true, present or not empty; `|no` may be
    /// left out, and both sides may hold plain `{field}`s.
    pub sentence: &'static str,
}

impl Kind {
    pub fn pass(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(pass, _)| pass)
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: &'static Kind,
    /// An index into the program's functions.
    pub function: u32,
    /// One for each of the kind's field names.
    pub fields: Box<[Field]>,
}

impl Event {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.kind.fields.iter().position(|field| *field == name).map(|index| &self.fields[index])
    }
}

/// A struct that [`events!`] declared.
pub trait TypedEvent {
    const KIND: &'static Kind;

    fn into_fields(self) -> Box<[Field]>;
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    level: Level,
    function: u32,
    pub events: Vec<Event>,
    /// Events past [`Self::MAX_EVENTS`] are only counted.
    pub dropped: u64,
}

impl Trace {
    pub const MAX_EVENTS: usize = 4_000_000;

    pub fn new(level: Level) -> Self {
        Self { level, ..Self::default() }
    }

    /// Later events belong to this function.
    pub fn enter_function(&mut self, index: usize) {
        self.function = index as u32;
    }

    /// Adds the events of another trace.
    pub fn append(&mut self, mut other: Trace) {
        let kept = other.events.len().min(Self::MAX_EVENTS - self.events.len());
        self.dropped += other.dropped + (other.events.len() - kept) as u64;
        other.events.truncate(kept);
        self.events.append(&mut other.events);
    }

    /// Brings each function's events together, in the order in which they happened. Selection goes through the whole
    /// program before any later pass starts.
    pub fn group_by_function(&mut self) {
        self.events.sort_by_key(|event| event.function);
    }

    /// For work that only feeds the trace.
    pub fn wants(&self, level: Level) -> bool {
        self.level >= level
    }

    /// Calls `event` only if the trace is that detailed.
    #[inline]
    pub fn record<E: TypedEvent>(&mut self, event: impl FnOnce() -> E) {
        if self.wants(E::KIND.level) {
            self.push(E::KIND, event().into_fields());
        }
    }

    #[cold]
    fn push(&mut self, kind: &'static Kind, fields: Box<[Field]>) {
        if self.events.len() < Self::MAX_EVENTS {
            self.events.push(Event { kind, function: self.function, fields });
        } else {
            self.dropped += 1;
        }
    }
}

/// Declares a pass's events: a struct for each, and `KINDS`, the list of them all.
///
/// ```text
/// events! {
///     Push "color.push" Step { value: Value, maybe_spill: bool } "pushed {value}{maybe_spill? (spill candidate)}";
/// }
/// ```
macro_rules! events {
    ($($type:ident $name:literal $level:ident { $($field:ident: $field_type:ty),* $(,)? } $sentence:literal;)*) => {
        $(
            #[doc = concat!("`", $name, "`")]
            pub struct $type { $(pub $field: $field_type),* }

            impl $crate::trace::TypedEvent for $type {
                const KIND: &'static $crate::trace::Kind = &$crate::trace::Kind {
                    name: $name,
                    level: $crate::trace::Level::$level,
                    fields: &[$(stringify!($field)),*],
                    sentence: $sentence,
                };

                fn into_fields(self) -> Box<[$crate::trace::Field]> {
                    Box::new([$($crate::trace::ToField::to_field(self.$field)),*])
                }
            }

            // `for<'a>` makes each bound a condition: an event with a field that cannot be read back is no error.
            impl $crate::trace::ReadEvent for $type where $(for<'a> $field_type: $crate::trace::FromField),* {
                fn from_fields(fields: &[$crate::trace::Field]) -> Option<Self> {
                    let [$($field),*] = fields else { return None };
                    Some(Self { $($field: $crate::trace::FromField::from_field($field)?),* })
                }
            }
        )*

        pub const KINDS: &[&$crate::trace::Kind] = &[$(<$type as $crate::trace::TypedEvent>::KIND),*];
    };
}

/// Declares an enumeration whose members a trace shows as words.
macro_rules! words {
    ($(#[$doc:meta])* $type:ident { $($name:ident $word:literal $meaning:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $(#[doc = $meaning] $name),* }

        impl $type {
            pub const ALL: &[$type] = &[$($type::$name),*];

            pub fn word(self) -> &'static str {
                match self { $($type::$name => $word),* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $($type::$name => $meaning),* }
            }
        }

        impl $crate::trace::ToField for $type {
            fn to_field(self) -> $crate::trace::Field {
                $crate::trace::Field::Word(self.word())
            }
        }

        impl $crate::trace::FromField for $type {
            fn from_field(field: &$crate::trace::Field) -> Option<Self> {
                Self::ALL.iter().copied().find(|member| *field == $crate::trace::Field::Word(member.word()))
            }
        }
    };
}

pub mod agprs;
pub mod antidep;
pub mod color;
pub mod dpp;
pub mod fast;
pub mod pairs;
pub mod schedule;
pub mod select;
pub mod ssa;
pub mod structurize;

/// Every kind of event, in the order of the passes.
pub fn kinds() -> impl Iterator<Item = &'static Kind> {
    [
        select::KINDS,
        structurize::KINDS,
        dpp::KINDS,
        schedule::KINDS,
        agprs::KINDS,
        color::KINDS,
        fast::KINDS,
        ssa::KINDS,
        antidep::KINDS,
        pairs::KINDS,
    ]
    .into_iter()
    .flatten()
    .copied()
}
