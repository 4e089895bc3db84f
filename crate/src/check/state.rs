//! What each place holds at one point of the program.

use std::ops::Index;

use super::locations::Location;
use crate::ir::{File, InstId, Value};

/// What 32 bits are known to be. Every variant carries 32 bits or none, which keeps comparing two of them cheap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// Nothing is known. It satisfies no reader that cares.
    Unknown,
    /// Only ever asked for: any content will do.
    Any,
    Value(Value),
    /// Constants go by their bits, so that one may be made again by any move.
    Constant(i32),
    /// The frame's address plus this many bytes.
    Frame(i32),
    /// What the caller left in the register with this number.
    Callers(u32),
    /// What this instruction wrote to a flag.
    Written(InstId),
    /// This register of exec, as the mask code left it.
    ActiveLanes(u32),
}

impl Name {
    /// One 32-bit unit of a constant that may be 64 bits wide.
    pub fn constant_unit(bits: i64, unit: usize) -> Self {
        Name::Constant((bits >> (32 * unit)) as i32)
    }
}

/// The name at each location of one file. It grows when written, and locations past its end are `Unknown`. So the
/// blocks before the first spill do not pay for the slots.
#[derive(Clone, Debug, Default)]
pub struct State {
    names: Vec<Name>,
}

impl State {
    pub fn all_unknown(size: usize) -> Self {
        Self { names: vec![Name::Unknown; size] }
    }

    /// Reuses this state's memory.
    pub fn copy_from(&mut self, other: &State) {
        self.names.clone_from(&other.names);
    }

    pub fn get(&self, location: Location) -> Name {
        self.names.get(location.index()).copied().unwrap_or(Name::Unknown)
    }

    #[inline]
    pub fn set(&mut self, location: Location, name: Name) {
        if location.index() >= self.names.len() {
            self.names.resize(location.index() + 1, Name::Unknown);
        }
        self.names[location.index()] = if name == Name::Any { Name::Unknown } else { name };
    }

    pub fn copy(&mut self, to: Location, from: Location) {
        self.set(to, self.get(from));
    }

    /// Whether a reader that needs this name would find it.
    pub fn holds(&self, location: Location, name: Name) -> bool {
        name == Name::Any || (name != Name::Unknown && self.get(location) == name)
    }

    /// The locations that hold a value, in ascending order.
    pub fn locations_of(&self, value: Value) -> impl DoubleEndedIterator<Item = Location> + '_ {
        let holders = self.names.iter().enumerate().filter(move |(_, name)| **name == Name::Value(value));
        holders.map(|(index, _)| Location::new(index))
    }

    /// Forgets whatever another path disagrees on, and says whether anything was forgotten.
    pub fn meet(&mut self, other: &State) -> bool {
        let mut changed = self.names.iter().skip(other.names.len()).any(|&name| name != Name::Unknown);
        self.names.truncate(other.names.len());
        for (ours, theirs) in self.names.iter_mut().zip(&other.names) {
            if ours != theirs && *ours != Name::Unknown {
                *ours = Name::Unknown;
                changed = true;
            }
        }
        changed
    }
}

pub struct PerFile<T> {
    pub scalar: T,
    pub vector: T,
}

impl<T> Index<File> for PerFile<T> {
    type Output = T;

    fn index(&self, file: File) -> &T {
        match file {
            File::Scalar => &self.scalar,
            File::Vector => &self.vector,
        }
    }
}
