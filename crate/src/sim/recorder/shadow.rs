//! What is remembered of each word of a memory: its last write, and two reads by different waves.
//!
//! That is enough, since a write races with some earlier read if it does with one of those. Each of the three comes
//! in pages as it is first needed, so memory follows the buffers and not the length of the run.

use std::ops::Range;

pub const PAGE_WORDS: usize = 1024;

/// One access of a word. The words of one execution have equal stamps, so they are judged together.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    pub const NONE: Self = Self(0);
    /// From the low end: a bit for each byte, this one, the wave, the instruction and the time, which is never 0.
    const BYTES: u64 = 0xf;
    const ATOMIC: u64 = 0x10;
    const WAVE_SHIFT: u32 = 5;
    const PC_SHIFT: u32 = 10;
    const TIME_SHIFT: u32 = 32;

    /// Of a whole word. `wave` is its number in its workgroup.
    pub fn new(time: u32, pc: usize, wave: usize, is_atomic: bool) -> Self {
        let who = (pc as u64) << Self::PC_SHIFT | (wave as u64) << Self::WAVE_SHIFT;
        Self(u64::from(time) << Self::TIME_SHIFT | who | if is_atomic { Self::ATOMIC } else { 0 } | Self::BYTES)
    }

    /// Of only these bytes of the word.
    pub fn narrowed(self, bytes: Range<u64>) -> Self {
        Self(self.0 & !Self::BYTES | ((1 << bytes.end) - (1 << bytes.start)))
    }

    pub fn time(self) -> u32 {
        (self.0 >> Self::TIME_SHIFT) as u32
    }

    pub fn pc(self) -> usize {
        (self.0 as u32 >> Self::PC_SHIFT) as usize
    }

    pub fn wave(self) -> usize {
        ((self.0 % (1 << Self::PC_SHIFT)) >> Self::WAVE_SHIFT) as usize
    }

    pub fn is_atomic(self) -> bool {
        self.0 & Self::ATOMIC != 0
    }

    pub fn overlaps(self, other: Stamp) -> bool {
        self.0 & other.0 & Self::BYTES != 0
    }

    /// Takes the place of others, and keeps the bytes of those that are as good as the same access.
    fn replace(self, stamps: &mut [Stamp]) {
        match stamps {
            [old] if (old.wave(), old.time()) == (self.wave(), self.time()) => old.0 = self.0 | old.0 & Self::BYTES,
            _ => stamps.fill(self),
        }
    }
}

#[derive(Default)]
struct Layer(Option<Box<[Stamp]>>);

impl Layer {
    fn get(&self, words: Range<usize>) -> &[Stamp] {
        static BLANK: [Stamp; PAGE_WORDS] = [Stamp::NONE; PAGE_WORDS];
        &self.0.as_deref().unwrap_or(&BLANK)[words]
    }

    fn get_mut(&mut self, words: Range<usize>) -> &mut [Stamp] {
        &mut self.0.get_or_insert_with(|| vec![Stamp::NONE; PAGE_WORDS].into())[words]
    }
}

#[derive(Default)]
pub struct Page {
    writes: Layer,
    latest_reads: Layer,
    other_reads: Layer,
}

/// Neighbouring words with one stamp.
pub struct Stretch {
    pub words: Range<usize>,
    pub stamp: Stamp,
}

fn stretches(layer: &Layer, words: Range<usize>) -> impl Iterator<Item = Stretch> {
    let mut end = words.start;
    layer.get(words).chunk_by(|a, b| a == b).map(move |equal| {
        end += equal.len();
        Stretch { words: end - equal.len()..end, stamp: equal[0] }
    })
}

impl Page {
    pub fn clear(&mut self) {
        for layer in [&mut self.writes, &mut self.latest_reads, &mut self.other_reads] {
            layer.0.iter_mut().for_each(|stamps| stamps.fill(Stamp::NONE));
        }
    }

    pub fn writes(&self, words: Range<usize>) -> impl Iterator<Item = Stretch> {
        stretches(&self.writes, words)
    }

    pub fn reads(&self, words: Range<usize>) -> impl Iterator<Item = Stretch> {
        let layers = [&self.latest_reads, &self.other_reads].into_iter().filter(|layer| layer.0.is_some());
        layers.flat_map(move |layer| stretches(layer, words.clone()))
    }

    pub fn write(&mut self, words: Range<usize>, stamp: Stamp) {
        stamp.replace(self.writes.get_mut(words));
    }

    /// `group_start` is the time at which the reader's workgroup started.
    pub fn read(&mut self, words: Range<usize>, stamp: Stamp, group_start: u32) {
        let latest = self.latest_reads.get_mut(words.clone());
        let is_foreign = |old: Stamp| old != Stamp::NONE && (old.time() < group_start || old.wave() != stamp.wave());
        if latest.iter().any(|&old| is_foreign(old)) {
            for (other, &old) in self.other_reads.get_mut(words).iter_mut().zip(&*latest) {
                // No barrier will ever order an earlier workgroup's read, so that is the one to keep.
                if is_foreign(old) && (*other == Stamp::NONE || other.time() >= group_start) {
                    *other = old;
                }
            }
        }
        stamp.replace(latest);
    }
}
