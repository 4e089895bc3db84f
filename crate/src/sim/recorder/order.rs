//! Whether one access is ordered before another wave's.
//!
//! There is one clock, which ticks at each workgroup, barrier and atomic. A barrier orders all that its workgroup did
//! before it; one that is split, what each wave did before its signal. An atomic write *publishes* what its wave has done, and what its workgroup did before the last barrier.
//! An atomic read of a word that another wave wrote atomically *acquires*. An access is ordered if it was later
//! published and the other wave has acquired since. The two atomics need not be at one address, which keeps the state
//! to a number for each wave; so a race may be missed in a kernel that has atomics, but none is made up.

use super::shadow::Stamp;

/// Waves are known by their number in the current workgroup.
#[derive(Default)]
pub struct Order {
    now: u32,
    /// By workgroup, up to the current one.
    starts: Vec<u32>,
    group_start: u32,
    /// By wave: the last barrier has ordered all that it did before this time.
    last_barrier: Vec<u32>,
    /// By wave: when it signalled the barrier that is to come, if it has.
    signals: Vec<Option<u32>>,
    /// By workgroup and then by wave: it has published all that it did before this time.
    published: Vec<u32>,
    /// By wave: when it last acquired.
    acquired: Vec<u32>,
}

impl Order {
    pub fn new(waves_per_group: usize) -> Self {
        let zeros = vec![0; waves_per_group];
        Self { last_barrier: zeros.clone(), signals: vec![None; waves_per_group], acquired: zeros, ..Self::default() }
    }

    pub fn now(&self) -> u32 {
        self.now
    }

    pub fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn group_start(&self) -> u32 {
        self.group_start
    }

    pub fn start_group(&mut self) {
        self.group_start = self.tick();
        self.last_barrier.fill(self.now);
        self.signals.fill(None);
        self.starts.push(self.now);
        self.published.resize(self.starts.len() * self.acquired.len(), 0);
        self.acquired.fill(0);
    }

    /// The index of the workgroup that made an access.
    pub fn group_of(&self, stamp: Stamp) -> usize {
        self.starts.partition_point(|&start| start <= stamp.time()) - 1
    }

    pub fn signal_barrier(&mut self, wave: usize) {
        self.signals[wave] = Some(self.tick());
    }

    pub fn pass_barrier(&mut self) {
        let now = self.tick();
        for (last, signal) in self.last_barrier.iter_mut().zip(&mut self.signals) {
            *last = signal.take().unwrap_or(now);
        }
        let latest = self.acquired.iter().copied().max().unwrap_or(0);
        self.acquired.fill(latest);
    }

    pub fn publish(&mut self, wave: usize) {
        let (first, now) = (self.published.len() - self.acquired.len(), self.tick());
        for (published, &last_barrier) in self.published[first..].iter_mut().zip(&self.last_barrier) {
            *published = last_barrier.max(*published);
        }
        self.published[first + wave] = now;
    }

    pub fn acquire(&mut self, wave: usize) {
        self.acquired[wave] = self.tick();
    }

    pub fn is_by(&self, earlier: Stamp, wave: usize) -> bool {
        earlier.time() >= self.group_start && earlier.wave() == wave
    }

    /// Whether an access is ordered before what a wave does now.
    #[inline]
    pub fn is_ordered(&self, earlier: Stamp, wave: usize) -> bool {
        let time = earlier.time();
        let published = || self.published[self.group_of(earlier) * self.acquired.len() + earlier.wave()];
        self.is_by(earlier, wave)
            || (self.group_start..self.last_barrier[earlier.wave()]).contains(&time)
            || (time < self.acquired[wave] && time < published())
    }
}
