//! What each place holds at one point of the program.

use crate::ir::{InstId, Value};

/// All that it carries is 32 bits wide, so that a comparison needs no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Unknown,
    /// Only ever asked for: any content will do.
    Any,
    Value(Value),
    Constant(i32),
    /// The frame's address plus this many bytes.
    Frame(i32),
    /// What the caller left in the register with this number.
    Callers(u32),
    /// What this instruction wrote to a flag.
    Written(InstId),
    /// Half of exec, as the mask code left it.
    ActiveLanes(u32),
}

/// Names by location number; the numbering is [`Machine`](super::machine::Machine)'s.
#[derive(Clone, Debug, Default)]
pub struct State(Vec<Name>);

impl State {
    /// It grows past `size` as needed.
    pub fn new(size: usize) -> Self {
        Self(vec![Name::Unknown; size])
    }

    pub fn copy_from(&mut self, other: &State) -> &mut Self {
        self.0.clone_from(&other.0);
        self
    }

    pub fn get(&self, location: usize) -> Name {
        self.0.get(location).copied().unwrap_or(Name::Unknown)
    }

    #[inline]
    pub fn set(&mut self, location: usize, name: Name) {
        let name = if name == Name::Any { Name::Unknown } else { name };
        match self.0.get_mut(location) {
            Some(place) => *place = name,
            None => self.grow(location, name),
        }
    }

    #[cold]
    fn grow(&mut self, location: usize, name: Name) {
        self.0.resize(location, Name::Unknown);
        self.0.push(name);
    }

    pub fn holds(&self, location: usize, name: Name) -> bool {
        name == Name::Any || (name != Name::Unknown && self.get(location) == name)
    }

    /// The locations that hold a name.
    pub fn find(&self, name: Name) -> impl DoubleEndedIterator<Item = usize> + '_ {
        (0..self.0.len()).filter(move |&location| self.0[location] == name && name != Name::Unknown)
    }

    /// Forgets what the other path disagrees on, and says whether there was any.
    pub fn meet(&mut self, other: &State) -> bool {
        let mut changed = false;
        for (name, _) in self.0.iter_mut().zip(&other.0).filter(|(name, theirs)| *name != *theirs) {
            changed |= std::mem::replace(name, Name::Unknown) != Name::Unknown;
        }
        changed |= self.0.iter().skip(other.0.len()).any(|&name| name != Name::Unknown);
        self.0.truncate(other.0.len());
        changed
    }
}
