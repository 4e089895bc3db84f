//! Finds races, reads of what nothing wrote, and scalar loads of what the kernel wrote.
//!
//! Each word of LDS and of writable global memory has a cell, which remembers its last write and two reads by
//! different waves. That is enough: a write races with some earlier read if it does with one of those. Cells come in
//! pages as they are first touched, so memory follows the buffers and not the length of the run.

use rustc_hash::FxHashSet;

use super::order::{Order, WaveId};
use super::touch::{Space, Touch, Verb};
use crate::sim::memory::Memory;

const WORD_BYTES: u64 = 4;
const PAGE_WORDS: usize = 1024;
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
    pub group: u32,
    pub wave: u32,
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

/// One access of a word.
#[derive(Clone, Copy, Default)]
struct Stamp {
    /// 0 if there was none.
    wave: WaveId,
    time: u32,
    /// The instruction, above [`Self::ATOMIC`] and a bit for each byte.
    tag: u32,
}

impl Stamp {
    const BYTES: u32 = 0xf;
    const ATOMIC: u32 = 0x10;
    const PC_SHIFT: u32 = 5;

    fn is_atomic(self) -> bool {
        self.tag & Self::ATOMIC != 0
    }

    fn overlaps(self, other: Stamp) -> bool {
        self.tag & other.tag & Self::BYTES != 0
    }

    /// Takes the place of `old`, and keeps its bytes if it is as good as the same access.
    fn replace(mut self, old: &mut Stamp) {
        if (old.wave, old.time) == (self.wave, self.time) {
            self.tag |= old.tag & Self::BYTES;
        }
        *old = self;
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Stamp,
    /// The latest, and one by another wave.
    reads: [Stamp; 2],
}

type Page = Option<Box<[Cell]>>;

/// An earlier access that the one at hand must not follow.
#[derive(Clone, Copy)]
struct Clash {
    kind: RaceKind,
    earlier: Stamp,
    was_write: bool,
}

/// One instruction's access.
#[derive(Clone, Copy)]
pub struct Accessor {
    pub pc: usize,
    /// In its workgroup.
    pub wave: usize,
    /// It is an atomic, or has the scope bits of an atomic load or store.
    pub is_atomic: bool,
}

pub struct Checker {
    pub order: Order,
    pub races: Vec<Race>,
    reported: FxHashSet<(RaceKind, u32, usize)>,
    lds: Vec<Cell>,
    /// By region.
    global: Vec<Vec<Page>>,
    /// By wave of the workgroup, and by word: the lanes that have written it.
    scratch: Vec<Vec<u64>>,
    is_lds_zeroed: bool,
    scalar_cache_emptied: u32,
}

impl Checker {
    pub fn new(waves_per_group: usize, lds_bytes: usize, is_lds_zeroed: bool, memory: &Memory) -> Self {
        let page_bytes = PAGE_WORDS * WORD_BYTES as usize;
        let pages = |bytes: usize| std::iter::repeat_with(|| None).take(bytes.div_ceil(page_bytes)).collect();
        let global = memory.regions.iter().map(|region| pages(if region.is_writable { region.bytes.len() } else { 0 }));
        Self {
            order: Order::new(waves_per_group),
            races: Vec::new(),
            reported: FxHashSet::default(),
            lds: vec![Cell::default(); lds_bytes.div_ceil(WORD_BYTES as usize)],
            global: global.collect(),
            scratch: vec![Vec::new(); waves_per_group],
            is_lds_zeroed,
            scalar_cache_emptied: 0,
        }
    }

    pub fn start_group(&mut self) {
        self.order.start_group();
        self.lds.fill(Cell::default());
        self.scratch.iter_mut().for_each(Vec::clear);
        self.scalar_cache_emptied = 0;
    }

    pub fn empty_scalar_cache(&mut self) {
        self.scalar_cache_emptied = self.order.tick();
    }

    pub fn check(&mut self, touch: &Touch, by: Accessor, memory: &Memory) {
        if touch.space == Space::Scratch {
            return self.check_scratch(touch, by);
        }
        let wave = self.order.id(by.wave);
        let tag = (by.pc as u32) << Stamp::PC_SHIFT | if by.is_atomic { Stamp::ATOMIC } else { 0 };
        let stamp = Stamp { wave, time: self.order.now(), tag };
        let mut visit = Visit { order: &self.order, stamp, verb: touch.verb, clash: None, sees_atomic: false };
        let (mut previous, mut found) = (None, Vec::new());
        for (lane, address) in touch.active() {
            if previous.replace(address) == Some(address) && touch.verb == Verb::Read {
                continue;
            }
            let located = (touch.space != Space::Lds).then(|| memory.locate(address));
            let (region, start) = located.map_or((None, address), |(region, offset)| (Some(region), offset));
            let (end, is_unchanged) = (start + u64::from(touch.bytes), touch.unchanged >> lane & 1 != 0);
            for word in touch.words_at(start) {
                let cell = match region {
                    None => self.lds.get_mut(word as usize),
                    Some(region) => cell_in(&mut self.global[region], word as usize),
                };
                let Some(cell) = cell else { break };
                let offset = word * WORD_BYTES;
                let (skipped, used) = (start.saturating_sub(offset), (end - offset).min(WORD_BYTES));
                visit.stamp.tag = tag | ((1 << used) - (1 << skipped));

                let written = cell.write;
                if touch.space == Space::Scalar && !by.is_atomic && visit.stamp.overlaps(written) {
                    visit.object(written.time >= self.scalar_cache_emptied, RaceKind::StaleScalarLoad, written, true);
                } else if touch.space == Space::Lds && touch.verb != Verb::Write && written.wave == 0 {
                    visit.object(!self.is_lds_zeroed, RaceKind::UnwrittenRead, visit.stamp, false);
                }
                visit.cell(cell, is_unchanged);
                if let Some(clash) = visit.clash.take()
                    && self.reported.insert((clash.kind, clash.earlier.tag >> Stamp::PC_SHIFT, by.pc))
                {
                    found.push((clash, region, offset.max(start)));
                }
            }
        }
        let sees_atomic = visit.sees_atomic;
        for (Clash { kind, earlier, was_write }, region, offset) in found {
            let memory = region.map_or("LDS", |region| &memory.regions[region].name).into();
            let is_write = touch.verb != Verb::Read && kind != RaceKind::UnwrittenRead;
            self.report(Race {
                kind,
                parties: [self.party(earlier, was_write), self.party(stamp, is_write)],
                memory,
                offset,
            });
        }
        if by.is_atomic && touch.verb != Verb::Read {
            self.order.publish(wave);
        }
        if by.is_atomic && sees_atomic && matches!(touch.verb, Verb::Read | Verb::Update { returns: true }) {
            self.order.acquire(wave);
        }
    }

    /// Scratch is each lane's own, so it has no races.
    fn check_scratch(&mut self, touch: &Touch, by: Accessor) {
        let (written, mut unwritten) = (&mut self.scratch[by.wave], None);
        for (lane, address) in touch.active() {
            let words = touch.words_at(address);
            if written.len() <= *words.end() as usize {
                written.resize(*words.end() as usize + 1, 0);
            }
            let words = &mut written[*words.start() as usize..=*words.end() as usize];
            // A wide load may take padding along with what was written.
            if touch.verb != Verb::Write && words.iter().all(|lanes| lanes >> lane & 1 == 0) {
                unwritten.get_or_insert(address);
            }
            if touch.verb != Verb::Read {
                words.iter_mut().for_each(|lanes| *lanes |= 1 << lane);
            }
        }
        if let Some(offset) = unwritten
            && self.reported.insert((RaceKind::UnwrittenRead, by.pc as u32, by.pc))
        {
            let (group, wave) = self.order.locate(self.order.id(by.wave));
            let party = Party { pc: by.pc, is_write: false, group, wave };
            self.report(Race { kind: RaceKind::UnwrittenRead, parties: [party; 2], memory: "scratch".into(), offset });
        }
    }

    fn party(&self, stamp: Stamp, is_write: bool) -> Party {
        let (group, wave) = self.order.locate(stamp.wave);
        Party { pc: (stamp.tag >> Stamp::PC_SHIFT) as usize, is_write, group, wave }
    }

    fn report(&mut self, race: Race) {
        if self.races.len() < MOST_RACES {
            self.races.push(race);
        }
    }

    /// A read that came too early is reported as the race that it is, and not also as a read of nothing.
    pub fn finish(self) -> Vec<Race> {
        let races = self.races.iter().filter(|race| race.kind == RaceKind::Race);
        let racing: FxHashSet<usize> = races.flat_map(|race| race.parties.map(|party| party.pc)).collect();
        let is_news = |race: &Race| race.kind != RaceKind::UnwrittenRead || !racing.contains(&race.parties[0].pc);
        self.races.into_iter().filter(is_news).collect()
    }
}

#[inline]
fn cell_in(pages: &mut [Page], word: usize) -> Option<&mut Cell> {
    let page = pages.get_mut(word / PAGE_WORDS)?.get_or_insert_with(|| vec![Cell::default(); PAGE_WORDS].into());
    page.get_mut(word % PAGE_WORDS)
}

/// An access on its way over its words.
struct Visit<'a> {
    order: &'a Order,
    stamp: Stamp,
    verb: Verb,
    /// At the current word.
    clash: Option<Clash>,
    /// Whether another wave has written one of the words atomically.
    sees_atomic: bool,
}

impl Visit<'_> {
    #[inline]
    fn object(&mut self, is_at_fault: bool, kind: RaceKind, earlier: Stamp, was_write: bool) {
        if is_at_fault {
            self.clash = Some(Clash { kind, earlier, was_write });
        }
    }

    #[inline]
    fn races_with(&self, earlier: Stamp) -> bool {
        self.stamp.overlaps(earlier)
            && !self.order.is_ordered(earlier.wave, earlier.time, self.stamp.wave)
            && !(earlier.is_atomic() && self.stamp.is_atomic())
    }

    #[inline]
    fn cell(&mut self, cell: &mut Cell, is_unchanged: bool) {
        let follows_write = self.races_with(cell.write);
        self.sees_atomic |= cell.write.is_atomic() && cell.write.wave != self.stamp.wave;
        if self.verb == Verb::Read {
            self.object(follows_write, RaceKind::Race, cell.write, true);
            let [latest, other] = &mut cell.reads;
            // No barrier will ever order an earlier workgroup's read, so that is the one to keep.
            if latest.wave != self.stamp.wave && (other.wave == 0 || self.order.is_of_this_group(other.wave)) {
                *other = *latest;
            }
            return self.stamp.replace(latest);
        }
        // Waves that store the same value give the same result in any order, and tuned kernels do so on purpose.
        if !(follows_write && is_unchanged) {
            for read in cell.reads {
                self.object(self.races_with(read), RaceKind::Race, read, false);
            }
            self.object(follows_write, RaceKind::Race, cell.write, true);
        }
        self.stamp.replace(&mut cell.write);
    }
}
