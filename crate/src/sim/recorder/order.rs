//! Whether one access is ordered before another wave's.
//!
//! There is one clock, which ticks at each barrier and each atomic. A barrier orders all that its workgroup did before
//! it. An atomic write *publishes* what its wave has done, and what its workgroup did before the last barrier. An
//! atomic read of a word that another wave wrote atomically *acquires*. An access is ordered if it was later published
//! and the other wave has acquired since. The two atomics need not be at one address, which keeps the state to a
//! number for each wave; so a race may be missed in a kernel that has atomics, but none is made up.

/// A wave of the launch, counted from 1, workgroup by workgroup.
pub type WaveId = u32;

pub struct Order {
    now: u32,
    waves_per_group: u32,
    first_wave: WaveId,
    pub group_start: u32,
    last_barrier: u32,
    /// By wave: it has published all that it did before this time.
    published: Vec<u32>,
    /// By wave of the workgroup: when it last acquired.
    acquired: Vec<u32>,
}

impl Order {
    pub fn new(waves_per_group: usize) -> Self {
        let (now, first_wave, group_start, last_barrier) = Default::default();
        let (published, acquired) = (vec![0], vec![0; waves_per_group]);
        Self {
            now,
            waves_per_group: waves_per_group as u32,
            first_wave,
            group_start,
            last_barrier,
            published,
            acquired,
        }
    }

    pub fn now(&self) -> u32 {
        self.now
    }

    pub fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn start_group(&mut self) {
        self.group_start = self.tick();
        (self.last_barrier, self.first_wave) = (self.now, self.published.len() as u32);
        self.published.resize(self.published.len() + self.acquired.len(), 0);
        self.acquired.fill(0);
    }

    /// Of the wave with this number in the current workgroup.
    pub fn id(&self, number: usize) -> WaveId {
        self.first_wave + number as u32
    }

    /// The index of a wave's workgroup, and its number there.
    pub fn locate(&self, wave: WaveId) -> (u32, u32) {
        ((wave - 1) / self.waves_per_group, (wave - 1) % self.waves_per_group)
    }

    pub fn is_of_this_group(&self, wave: WaveId) -> bool {
        wave >= self.first_wave
    }

    pub fn pass_barrier(&mut self) {
        self.last_barrier = self.tick();
        let latest = self.acquired.iter().copied().max().unwrap_or(0);
        self.acquired.fill(latest);
    }

    pub fn publish(&mut self, wave: WaveId) {
        for published in &mut self.published[self.first_wave as usize..] {
            *published = self.last_barrier.max(*published);
        }
        self.published[wave as usize] = self.tick();
    }

    pub fn acquire(&mut self, wave: WaveId) {
        self.acquired[(wave - self.first_wave) as usize] = self.tick();
    }

    /// Whether what `earlier` did at `time` is ordered before what `wave` does now.
    #[inline]
    pub fn is_ordered(&self, earlier: WaveId, time: u32, wave: WaveId) -> bool {
        earlier == wave
            || (self.is_of_this_group(earlier) && time < self.last_barrier)
            || time < self.published[earlier as usize].min(self.acquired[(wave - self.first_wave) as usize])
    }
}
