//! A list for each of many keys, all in one allocation. It groups items without sorting them.

const END: u32 = u32::MAX;

pub struct Lists<T> {
    /// By key, its latest item.
    latest: Vec<u32>,
    /// Each with the one before it in its list.
    items: Vec<(T, u32)>,
}

impl<T: Copy> Lists<T> {
    pub fn new(keys: usize) -> Self {
        Self { latest: vec![END; keys], items: Vec::with_capacity(keys / 2) }
    }

    pub fn push(&mut self, key: usize, item: T) {
        let previous = std::mem::replace(&mut self.latest[key], self.items.len() as u32);
        self.items.push((item, previous));
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// Those that have an item, in ascending order.
    pub fn keys(&self) -> impl Iterator<Item = usize> {
        self.latest.iter().enumerate().filter(|(_, latest)| **latest != END).map(|(key, _)| key)
    }

    /// The latest first.
    pub fn of(&self, key: usize) -> impl Iterator<Item = T> {
        let item = |index: u32| self.items.get(index as usize);
        std::iter::successors(item(self.latest[key]), move |later| item(later.1)).map(|entry| entry.0)
    }
}
