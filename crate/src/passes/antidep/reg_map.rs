//! A table with an entry for every register.

use std::ops::{Index, IndexMut};

use crate::target::Reg;

#[derive(Clone, Debug)]
pub struct RegMap<T>(Box<[T]>);

impl<T: Clone> RegMap<T> {
    pub fn new(initial: T) -> Self {
        Self(vec![initial; Reg::COUNT].into())
    }

    pub fn fill(&mut self, entry: T) {
        self.0.fill(entry);
    }
}

impl<T> Index<Reg> for RegMap<T> {
    type Output = T;

    fn index(&self, reg: Reg) -> &T {
        &self.0[usize::from(reg.0)]
    }
}

impl<T> IndexMut<Reg> for RegMap<T> {
    fn index_mut(&mut self, reg: Reg) -> &mut T {
        &mut self.0[usize::from(reg.0)]
    }
}
