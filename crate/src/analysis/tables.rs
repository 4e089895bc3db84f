//! Side tables: facts about values, blocks and other entities, kept outside the IR and indexed by their ids.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};

/// A table that has `default` for every key. Room for the first `len` keys is made at once, so that filling it never
/// reallocates.
pub fn side_table<K: EntityRef, V: Clone>(len: usize, default: V) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::with_default(default);
    table.resize(len);
    table
}

/// A table that maps each of the first `len` keys to itself: the start of a renaming, or of a union-find.
pub fn identity_table<K: EntityRef>(len: usize) -> PrimaryMap<K, K> {
    (0..len).map(K::new).collect()
}

/// A list for each of many keys.
///
/// The lists are linked through one arena. Grouping items by key therefore takes two allocations and no sort, where a
/// table of `Vec`s would allocate for every key.
pub struct Lists<K: EntityRef, T> {
    /// The item that was pushed last, for each key.
    heads: SecondaryMap<K, PackedOption<LinkId>>,
    links: PrimaryMap<LinkId, Link<T>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct LinkId(u32);
entity_impl!(LinkId);

struct Link<T> {
    item: T,
    /// The item that was pushed before this one, under the same key.
    next: PackedOption<LinkId>,
}

impl<K: EntityRef, T: Copy> Lists<K, T> {
    pub fn new(key_count: usize) -> Self {
        Self { heads: side_table(key_count, None.into()), links: PrimaryMap::with_capacity(key_count / 2) }
    }

    pub fn push(&mut self, key: K, item: T) {
        let head = &mut self.heads[key];
        *head = self.links.push(Link { item, next: *head }).into();
    }

    /// The lengths of all the lists together.
    pub fn item_count(&self) -> usize {
        self.links.len()
    }

    /// The keys whose list is not empty, in ascending order.
    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.heads.iter().filter(|(_, head)| head.is_some()).map(|(key, _)| key)
    }

    /// The items of one key, starting with the one that was pushed last.
    pub fn of(&self, key: K) -> impl Iterator<Item = T> {
        let mut next = self.heads[key];
        std::iter::from_fn(move || {
            let link = &self.links[next.expand()?];
            next = link.next;
            Some(link.item)
        })
    }
}
