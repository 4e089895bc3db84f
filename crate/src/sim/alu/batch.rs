//! The form in which arithmetic is written: one expression for a lane, looped over a wave so that it vectorises.

use crate::target::Wave;

/// Registers have room for the widest wave. In a narrower one, the other lanes are never active.
pub const MAX_LANES: usize = Wave::MAX_LANES;

/// One 32-bit register of a whole wave.
pub type Lanes = [u32; MAX_LANES];

pub static ZEROS: Lanes = [0; MAX_LANES];

/// A source's words. `high` matters only for 64-bit operands. A mask arrives as zero or non-zero in each lane.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub low: &'a Lanes,
    pub high: &'a Lanes,
}

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub sources: [Source<'a>; 4],
    /// Lanes from here on need no result.
    pub count: usize,
    /// A comparison's `Condition` bits.
    pub condition: u32,
}

#[derive(Clone)]
pub struct Results {
    pub low: Lanes,
    pub high: Lanes,
    /// 1 or 0: a comparison's outcome, or a carry.
    pub flag: Lanes,
}

impl Results {
    pub const EMPTY: Results = Results { low: [0; MAX_LANES], high: [0; MAX_LANES], flag: [0; MAX_LANES] };
}

pub type Kernel = fn(&Batch, &mut Results);

pub trait Input {
    fn load(low: u32, high: u32) -> Self;
}

pub trait Output {
    fn store(self, results: &mut Results, lane: usize);
}

macro_rules! integer_words {
    ($($ty:ty as $unsigned:ty),*) => {$(
        impl Input for $ty {
            #[inline(always)]
            fn load(low: u32, high: u32) -> Self {
                (u64::from(low) | u64::from(high) << 32) as $ty
            }
        }

        impl Output for $ty {
            #[inline(always)]
            fn store(self, results: &mut Results, lane: usize) {
                results.low[lane] = self as $unsigned as u32;
                if Self::BITS == 64 {
                    results.high[lane] = (self as u64 >> 32) as u32;
                }
            }
        }
    )*};
}

integer_words!(u16 as u16, i16 as u16, u32 as u32, i32 as u32, u64 as u64, i64 as u64);

impl Input for bool {
    #[inline(always)]
    fn load(low: u32, _: u32) -> Self {
        low != 0
    }
}

impl Output for bool {
    #[inline(always)]
    fn store(self, results: &mut Results, lane: usize) {
        results.flag[lane] = self.into();
    }
}

impl<T: Output> Output for (T, bool) {
    #[inline(always)]
    fn store(self, results: &mut Results, lane: usize) {
        self.0.store(results, lane);
        self.1.store(results, lane);
    }
}

/// Makes a [`Kernel`] of what looks like a closure over one lane. A comparison names its condition first.
macro_rules! each {
    ($($condition:ident,)? |$($name:ident: $ty:ty),+| $body:expr) => {
        |batch: &$crate::sim::alu::Batch, results: &mut $crate::sim::alu::Results| {
            use $crate::sim::alu::batch::{Input, Output};
            let [$($name,)+ ..] = batch.sources;
            $(let $condition = batch.condition;)?
            let (mut lane, count) = (0, batch.count.min(results.low.len()));
            // A range would be several times slower in unoptimised builds, which run the tests.
            while lane < count {
                $(let $name = <$ty as Input>::load($name.low[lane], $name.high[lane]);)+
                Output::store($body, results, lane);
                lane += 1;
            }
        }
    };
}

pub(super) use each;

/// Whether the outcome of comparing two values is among the condition's bits.
#[inline(always)]
pub fn holds<T: PartialOrd>(condition: u32, a: T, b: T) -> bool {
    let outcome = u32::from(a < b) | u32::from(a == b) << 1 | u32::from(a > b) << 2;
    (outcome | u32::from(outcome == 0) << 3) & condition != 0
}
