//! Finds races, reads of what nothing wrote, and scalar loads of what the kernel wrote.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::order::Order;
use super::shadow::{PAGE_WORDS, Page, Stamp, Stretch};
use super::touch::{Space, Touch, Verb};
use crate::sim::memory::Memory;

const WORD_BYTES: u64 = 4;
const PAGE_BYTES: u64 = PAGE_WORDS as u64 * WORD_BYTES;
/// Pairs of instructions. After so many, the rest would only be more of the same.
const MOST_RACES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum RaceKind {
    /// Two waves, at least one of them writing, with nothing to order them.
    Race,
    /// Of LDS or scratch.
    UnwrittenRead,
    /// The scalar cache does not see the kernel's writes.
    StaleScalarLoad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Party {
    /// Among the instructions.
    pub pc: usize,
    pub is_write: bool,
    /// The index of its workgroup, with x varying fastest.
    pub group: usize,
    pub wave: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    pub kind: RaceKind,
    /// In the order in which the simulator ran them. An unwritten read is both.
    pub parties: [Party; 2],
    /// `LDS`, `scratch`, or the name of a buffer.
    pub memory: String,
    /// In bytes, from its start.
    pub offset: u64,
}

/// One instruction's access.
#[derive(Clone, Copy)]
pub struct Accessor {
    pub pc: usize,
    /// In its workgroup.
    pub wave: usize,
    /// It is an atomic, or has the scope bits of an atomic load or store.
    pub is_atomic: bool,
    /// In this memory, an atomic store looks like a plain one. So a store is taken to be atomic where it meets an atomic.
    pub may_store_atomics: bool,
}

pub struct Checker {
    pub order: Order,
    races: Vec<Race>,
    /// Each with its two instructions.
    reported: FxHashSet<(RaceKind, usize, usize)>,
    lds: Vec<Page>,
    lds_bytes: u64,
    /// By region. One that cannot be written has no pages.
    global: Vec<Vec<Page>>,
    /// By wave of the workgroup, and by word: the lanes that have written it.
    scratch: Vec<Vec<u64>>,
    is_lds_zeroed: bool,
    scalar_cache_emptied: u32,
}

fn pages(bytes: usize) -> Vec<Page> {
    std::iter::repeat_with(Page::default).take(bytes.div_ceil(PAGE_BYTES as usize)).collect()
}

impl Checker {
    pub fn new(waves_per_group: usize, lds_bytes: usize, is_lds_zeroed: bool, memory: &Memory) -> Self {
        let global = memory.regions.iter().map(|region| pages(if region.is_writable { region.bytes.len() } else { 0 }));
        Self {
            order: Order::new(waves_per_group),
            races: Vec::new(),
            reported: FxHashSet::default(),
            lds: pages(lds_bytes),
            lds_bytes: lds_bytes as u64,
            global: global.collect(),
            scratch: vec![Vec::new(); waves_per_group],
            is_lds_zeroed,
            scalar_cache_emptied: 0,
        }
    }

    pub fn start_group(&mut self) {
        self.order.start_group();
        self.lds.iter_mut().for_each(Page::clear);
        self.scratch.iter_mut().for_each(Vec::clear);
        self.scalar_cache_emptied = 0;
    }

    pub fn empty_scalar_cache(&mut self) {
        self.scalar_cache_emptied = self.order.tick();
    }

    /// `runs` are the touch's distinct bytes.
    pub fn check(&mut self, touch: &Touch, runs: impl Iterator<Item = Range<u64>>, by: Accessor, memory: &Memory) {
        let stamp = Stamp::new(self.order.now(), by.pc, by.wave, by.is_atomic);
        if touch.space == Space::Scratch {
            return self.check_scratch(touch, stamp, memory);
        }
        let mut visit = Visit {
            order: &self.order,
            touch,
            stale_from: (touch.space == Space::Scalar && !by.is_atomic).then_some(self.scalar_cache_emptied),
            needs_write: touch.space == Space::Lds && touch.verb != Verb::Write && !self.is_lds_zeroed,
            may_store_atomics: by.may_store_atomics,
            clashes: Vec::new(),
            sees_atomic: false,
        };
        for run in runs {
            if touch.space == Space::Lds {
                visit.run(&mut self.lds, 0, run.start..run.end.min(self.lds_bytes), stamp);
            } else {
                let (region, start) = memory.locate(run.start);
                visit.run(&mut self.global[region], run.start - start, start..start + (run.end - run.start), stamp);
            }
        }
        let Visit { clashes, sees_atomic, .. } = visit;
        for clash in clashes {
            self.report(clash, stamp, touch, memory);
        }
        if (by.is_atomic || (by.may_store_atomics && matches!(touch.bytes, 4 | 8))) && touch.verb != Verb::Read {
            self.order.publish(by.wave);
        }
        if by.is_atomic && sees_atomic && matches!(touch.verb, Verb::Read | Verb::Update { returns: true }) {
            self.order.acquire(by.wave);
        }
    }

    /// Scratch is each lane's own, so it has no races.
    fn check_scratch(&mut self, touch: &Touch, stamp: Stamp, memory: &Memory) {
        let (written, mut unwritten) = (&mut self.scratch[stamp.wave()], None);
        // Spills have one address for all lanes, and take one turn.
        let first = touch.active().next().map_or(0, |(_, address)| address);
        let is_uniform = touch.active().all(|(_, address)| address == first);
        for (lane, address) in touch.active().take(if is_uniform { 1 } else { usize::MAX }) {
            let (words, lanes) = (touch.words_at(address), if is_uniform { touch.lanes } else { 1 << lane });
            if written.len() <= *words.end() as usize {
                written.resize(*words.end() as usize + 1, 0);
            }
            let words = &mut written[*words.start() as usize..=*words.end() as usize];
            // A wide load may take padding along with what was written.
            if touch.verb != Verb::Write && words.iter().fold(lanes, |left, written| left & !written) != 0 {
                unwritten.get_or_insert(address);
            }
            if touch.verb != Verb::Read {
                words.iter_mut().for_each(|written| *written |= lanes);
            }
        }
        if let Some(address) = unwritten {
            let clash = Clash { kind: RaceKind::UnwrittenRead, earlier: stamp, was_write: false, address };
            self.report(clash, stamp, touch, memory);
        }
    }

    #[cold]
    fn report(
        &mut self,
        Clash { kind, earlier, was_write, address }: Clash,
        stamp: Stamp,
        touch: &Touch,
        memory: &Memory,
    ) {
        if self.races.len() == MOST_RACES || !self.reported.insert((kind, earlier.pc(), stamp.pc())) {
            return;
        }
        let (memory, offset) = match touch.space {
            Space::Lds => ("LDS", address),
            Space::Scratch => ("scratch", address),
            Space::Global | Space::Scalar => {
                let (region, offset) = memory.locate(address);
                (&*memory.regions[region].name, offset)
            }
        };
        let party = |stamp: Stamp, is_write| Party {
            pc: stamp.pc(),
            is_write,
            group: self.order.group_of(stamp),
            wave: stamp.wave(),
        };
        let is_write = touch.verb != Verb::Read && kind != RaceKind::UnwrittenRead;
        self.races.push(Race {
            kind,
            parties: [party(earlier, was_write), party(stamp, is_write)],
            memory: memory.into(),
            offset,
        });
    }

    /// A read that came too early is reported as the race that it is, and not also as a read of nothing.
    pub fn finish(self) -> Vec<Race> {
        let races = self.races.iter().filter(|race| race.kind == RaceKind::Race);
        let racing: FxHashSet<usize> = races.flat_map(|race| race.parties.map(|party| party.pc)).collect();
        let is_news = |race: &Race| race.kind != RaceKind::UnwrittenRead || !racing.contains(&race.parties[0].pc);
        self.races.into_iter().filter(is_news).collect()
    }
}

/// An earlier access that the one at hand must not follow.
struct Clash {
    kind: RaceKind,
    earlier: Stamp,
    was_write: bool,
    address: u64,
}

/// An access on its way over its words.
struct Visit<'a> {
    order: &'a Order,
    touch: &'a Touch,
    /// For a scalar load: its cache may have missed the writes from this time on.
    stale_from: Option<u32>,
    needs_write: bool,
    may_store_atomics: bool,
    clashes: Vec<Clash>,
    /// Whether another wave has written one of the words atomically.
    sees_atomic: bool,
}

impl Visit<'_> {
    /// `bytes` count from `base`, where the pages start. Whole words go together as far as their page does.
    fn run(&mut self, pages: &mut [Page], base: u64, bytes: Range<u64>, stamp: Stamp) {
        let mut at = bytes.start;
        while let Some(page) = pages.get_mut((at / PAGE_BYTES) as usize).filter(|_| at < bytes.end) {
            let (skipped, page_start) = (at % WORD_BYTES, at - at % PAGE_BYTES);
            let (end, stamp) = if skipped > 0 || bytes.end - at < WORD_BYTES {
                let end = bytes.end.min(at - skipped + WORD_BYTES);
                (end, stamp.narrowed(skipped..skipped + end - at))
            } else {
                ((bytes.end - bytes.end % WORD_BYTES).min(page_start + PAGE_BYTES), stamp)
            };
            let words = ((at - page_start) / WORD_BYTES) as usize..(end - page_start).div_ceil(WORD_BYTES) as usize;
            if self.touch.verb == Verb::Read {
                self.judge_read(page, base + page_start, words.clone(), stamp);
                page.read(words, stamp, self.order.group_start());
            } else {
                self.judge_write(page, base + page_start, words.clone(), stamp);
                page.write(words, stamp);
            }
            at = end;
        }
    }

    #[inline]
    fn races(&self, earlier: Stamp, was_write: bool, stamp: Stamp) -> bool {
        let are_atomic = || match (earlier.is_atomic(), stamp.is_atomic()) {
            (true, true) => true,
            (true, false) => self.may_store_atomics && self.touch.verb == Verb::Write,
            (false, true) => self.may_store_atomics && was_write,
            (false, false) => false,
        };
        stamp.overlaps(earlier) && !self.order.is_ordered(earlier, stamp.wave()) && !are_atomic()
    }

    /// Notes what a stretch's last write means to any access, and says whether the two race.
    #[inline]
    fn follows(&mut self, write: &Stretch, start: u64, stamp: Stamp) -> bool {
        if self.needs_write && write.stamp == Stamp::NONE {
            self.object(RaceKind::UnwrittenRead, &Stretch { words: write.words.clone(), stamp }, false, start);
        }
        let is_atomic = write.stamp.is_atomic() || (self.may_store_atomics && write.stamp != Stamp::NONE);
        self.sees_atomic |= is_atomic && !self.order.is_by(write.stamp, stamp.wave());
        self.races(write.stamp, true, stamp)
    }

    #[inline]
    fn judge_read(&mut self, page: &Page, start: u64, words: Range<usize>, stamp: Stamp) {
        for write in page.writes(words) {
            if self.follows(&write, start, stamp) {
                self.object(RaceKind::Race, &write, true, start);
            } else if self.stale_from.is_some_and(|from| write.stamp.overlaps(stamp) && write.stamp.time() >= from) {
                self.object(RaceKind::StaleScalarLoad, &write, true, start);
            }
        }
    }

    fn judge_write(&mut self, page: &Page, start: u64, words: Range<usize>, stamp: Stamp) {
        let address = |word: usize| start + word as u64 * WORD_BYTES;
        for write in page.writes(words) {
            if self.follows(&write, start, stamp) {
                // Waves that store the same value give the same result in any order, and tuned kernels do so on purpose.
                if !self.touch.is_unchanged(address(write.words.start)..address(write.words.end)) {
                    self.object(RaceKind::Race, &write, true, start);
                }
                continue;
            }
            for read in page.reads(write.words) {
                if self.races(read.stamp, false, stamp) {
                    self.object(RaceKind::Race, &read, false, start);
                }
            }
        }
    }

    /// `start` is the address of the stretch's page.
    #[cold]
    fn object(&mut self, kind: RaceKind, Stretch { words, stamp: earlier }: &Stretch, was_write: bool, start: u64) {
        if !self.clashes.iter().any(|clash| (clash.kind, clash.earlier.pc()) == (kind, earlier.pc())) {
            let address = start + words.start as u64 * WORD_BYTES;
            self.clashes.push(Clash { kind, earlier: *earlier, was_write, address });
        }
    }
}
