//! What an order costs on a GPU whose arithmetic takes several slots, and which can issue two instructions in one.
//!
//! Time alone does not tell there. A pair saves an instruction even while the wave waits for a load, and each use of a
//! recent result is announced by an `s_delay_alu`, which other waves cannot hide as they can a stall.

use super::{Dependence, Dependences, NodeId};

/// An `s_delay_alu` can name a result of one of so many instructions before it.
const DELAY_REACH: u32 = 4;
/// And it can announce so many uses.
const USES_PER_DELAY: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub cycles: u32,
    /// In uses that need a delay, of which [`USES_PER_DELAY`] make an instruction. It is 1 where no order changes it.
    size: u32,
}

impl Estimate {
    /// A share of the time is worth the same share of the instructions.
    pub fn effort(self) -> i64 {
        i64::from(self.cycles) * i64::from(self.size)
    }
}

/// When a node issues.
#[derive(Clone, Copy, Default)]
struct Issue {
    clock: u32,
    /// How many instructions come before it.
    place: u32,
}

impl Dependences {
    pub fn is_pipelined(&self) -> bool {
        self.is_pipelined
    }

    /// Whether it can be half of a pair.
    #[inline]
    pub fn is_half(&self, node: NodeId) -> bool {
        self.halves[node].is_some()
    }

    /// Whether the two issue as one if `second` comes right after `first`.
    #[inline]
    pub fn are_pair(&self, first: NodeId, second: NodeId) -> bool {
        matches!((&self.halves[first], &self.halves[second]), (Some(first), Some(second)) if first.pairs_with(second))
    }

    pub fn estimate(&self, order: impl IntoIterator<Item = NodeId>) -> Estimate {
        if self.is_pipelined {
            self.pipelined_estimate(order)
        } else {
            Estimate { cycles: self.cycles(order), size: 1 }
        }
    }

    pub(super) fn pipelined_estimate(&self, order: impl IntoIterator<Item = NodeId>) -> Estimate {
        let mut issues = self.table(Issue::default());
        let (mut now, mut end, mut pipe_free, mut delays) = (Issue::default(), 0, 0, 0);
        // Memory instructions wait for all earlier arithmetic, so no result from before the last needs a delay.
        let mut settled = 0;
        let mut order = order.into_iter().peekable();
        while let Some(first) = order.next() {
            let second = order.next_if(|&second| self.are_pair(first, second));
            let members = || std::iter::once(first).chain(second);
            let mut needs_delay = false;
            for edge in members().flat_map(|node| self.preds(node)).filter(|edge| edge.node != first) {
                let (producer, delay) = (issues[edge.node], u32::from(edge.delay));
                now.clock = now.clock.max(producer.clock + delay);
                needs_delay |= edge.kind == Dependence::Data
                    && self[edge.node].is_arithmetic
                    && producer.place >= settled
                    && now.place - producer.place < delay.min(DELAY_REACH + 1);
            }
            let node = &self[first];
            if node.needs_pipe {
                now.clock = now.clock.max(pipe_free);
                pipe_free = now.clock + u32::from(node.pipe_slots);
            }
            if node.is_arithmetic {
                delays += u32::from(needs_delay);
            } else if node.slots > 0 {
                settled = now.place;
            }
            for member in members() {
                issues[member] = now;
                end = end.max(now.clock + u32::from(self[member].exit_latency));
            }
            now.clock += u32::from(node.slots);
            now.place += u32::from(node.slots);
        }
        Estimate { cycles: end.max(now.clock), size: USES_PER_DELAY * now.place + delays }
    }
}
