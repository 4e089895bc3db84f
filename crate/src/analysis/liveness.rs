//! Which values of one file are live at the top and the bottom of each block.
//!
//! In SSA this needs no iteration: from each use, walk up the CFG until the definition (Brandner and others,
//! "Computing Liveness Sets for SSA-Form Programs", 2011). Values walk together, as the bits of a word, so the work is
//! less than the size of the answer.

use std::collections::BinaryHeap;

use super::Cfg;
use super::lists::Lists;
use crate::ir::{BlockId, Condition, Exit, File, Function, Value};

/// A phi's result is not live into its block, and its input is live out of that input's predecessor only.
#[derive(Clone, Debug)]
pub struct Liveness {
    /// All the sets, end to end. Set 2b is what is live into block b, and set 2b + 1 what is live out of it.
    values: Vec<Value>,
    starts: Vec<u32>,
}

impl Liveness {
    /// `cfg` is the graph that `file` follows.
    pub fn new(function: &Function, cfg: &Cfg, file: File) -> Self {
        Self::within(usize::MAX, function, cfg, file).expect("there is no limit")
    }

    /// `None` if the sets would hold more than `limit` values together.
    pub fn within(limit: usize, function: &Function, cfg: &Cfg, file: File) -> Option<Self> {
        if cfg.succs(cfg.entry()).is_empty() {
            return Some(Self { values: Vec::new(), starts: vec![0; 2 * cfg.block_count() + 1] });
        }
        let mut home = vec![BlockId(u32::MAX); function.value_count()];
        // By value: each block that needs it from above, and whether at its bottom.
        let mut needs = Lists::<(BlockId, bool)>::new(function.value_count());
        let in_file = |value: &Value| !value.is_undef() && function.file(*value) == file;
        for &id in cfg.order() {
            let block = &function[id];
            for phi in block.phis.iter().filter(|phi| in_file(&phi.def[0])) {
                phi.def.iter().for_each(|value| home[value.index()] = id);
                for (pred, values) in phi.inputs.iter().filter(|(pred, _)| cfg.contains(*pred)) {
                    values.iter().copied().filter(in_file).for_each(|value| needs.push(value.index(), (*pred, true)));
                }
            }
            for inst in &block.insts {
                for source in inst.real_uses() {
                    for value in source.values.iter().filter(|value| home[value.index()] != id && in_file(value)) {
                        needs.push(value.index(), (id, false));
                    }
                }
                for result in inst.defs() {
                    result.values.iter().for_each(|value| home[value.index()] = id);
                }
            }
            if let Exit::Branch { condition: Condition::Mask(mask), .. } = &block.exit {
                mask.iter().copied().filter(in_file).for_each(|value| needs.push(value.index(), (id, true)));
            }
        }

        let mut travellers = Vec::with_capacity(needs.item_count());
        needs.keys().for_each(|key| travellers.push(Value::new(key)));
        let mut walk = Walk::new(cfg);
        // The bits that each party has in each set, party by party.
        let mut shares: Vec<(&[Value], usize, u64)> = Vec::with_capacity(2 * cfg.order().len());
        let (mut starts, mut total) = (vec![0u32; 2 * cfg.block_count() + 2], 0);
        for party in travellers.chunks(64) {
            for (bit, value) in party.iter().enumerate() {
                walk.define(home[value.index()], 1 << bit);
                needs.of(value.index()).for_each(|(block, at_bottom)| walk.need(block, at_bottom, 1 << bit));
            }
            walk.finish(|set, bits| {
                shares.push((party, set, bits));
                starts[set + 2] += bits.count_ones();
                total += bits.count_ones() as usize;
            });
            (total <= limit.min(u32::MAX as usize)).then_some(())?;
        }

        // A counting sort by set. Filling a set moves its entry in `starts` from its start to the next set's.
        (1..starts.len()).for_each(|set| starts[set] += starts[set - 1]);
        let mut values = vec![Value::UNDEF; total];
        for (party, set, mut bits) in shares {
            let start = starts[set + 1];
            starts[set + 1] += bits.count_ones();
            let places = &mut values[start as usize..starts[set + 1] as usize];
            if places.len() == party.len() {
                places.copy_from_slice(party);
                continue;
            }
            for place in places {
                *place = party[bits.trailing_zeros() as usize];
                bits &= bits - 1;
            }
        }
        Some(Self { values, starts })
    }

    /// The sizes of all the sets together.
    pub fn total(&self) -> usize {
        self.values.len()
    }

    fn set(&self, set: usize) -> &[Value] {
        &self.values[self.starts[set] as usize..self.starts[set + 1] as usize]
    }

    /// In ascending order.
    pub fn live_in(&self, block: BlockId) -> &[Value] {
        self.set(2 * block.index())
    }

    /// In ascending order.
    pub fn live_out(&self, block: BlockId) -> &[Value] {
        self.set(2 * block.index() + 1)
    }

    /// For each value that is live into `to`, its position among those that are live out of its predecessor `from`.
    pub fn positions_across(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = usize> {
        let (live_out, mut position) = (self.live_out(from), 0);
        self.live_in(to).iter().map(move |&value| {
            while live_out[position] != value {
                position += 1;
            }
            position
        })
    }

    pub fn is_live_out(&self, block: BlockId, value: Value) -> bool {
        self.live_out(block).binary_search(&value).is_ok()
    }
}

/// The way of up to 64 values from their uses to their definitions, with a bit for each.
struct Walk<'a> {
    cfg: &'a Cfg,
    blocks: Vec<Bits>,
    touched: Vec<BlockId>,
    /// The ranks of the blocks whose predecessors have yet to hear of some bit. The latest goes first, so that outside
    /// loops each has one turn.
    pending: BinaryHeap<u32>,
}

#[derive(Clone, Copy, Default)]
struct Bits {
    defined: u64,
    live_in: u64,
    live_out: u64,
    is_touched: bool,
    is_pending: bool,
}

impl<'a> Walk<'a> {
    fn new(cfg: &'a Cfg) -> Self {
        let (touched, pending) = (Vec::with_capacity(cfg.order().len()), BinaryHeap::with_capacity(16));
        Self { cfg, blocks: vec![Bits::default(); cfg.block_count()], touched, pending }
    }

    #[inline]
    fn touch(&mut self, block: BlockId) -> &mut Bits {
        let bits = &mut self.blocks[block.index()];
        if !std::mem::replace(&mut bits.is_touched, true) {
            self.touched.push(block);
        }
        bits
    }

    fn define(&mut self, home: BlockId, bit: u64) {
        if home.index() < self.blocks.len() {
            self.touch(home).defined |= bit;
        }
    }

    #[inline]
    fn need(&mut self, block: BlockId, at_bottom: bool, needed: u64) {
        let bits = self.touch(block);
        bits.live_out |= if at_bottom { needed } else { 0 };
        let new = needed & !bits.defined & !bits.live_in;
        bits.live_in |= new;
        if new != 0 && !std::mem::replace(&mut bits.is_pending, true) {
            self.pending.push(self.cfg.rank(block) as u32);
        }
    }

    /// Gives each set that has any bits, and is then ready for other values.
    fn finish(&mut self, mut found: impl FnMut(usize, u64)) {
        while let Some(rank) = self.pending.pop() {
            let block = self.cfg.order()[rank as usize];
            self.blocks[block.index()].is_pending = false;
            let live_in = self.blocks[block.index()].live_in;
            self.cfg.preds(block).iter().for_each(|&pred| self.need(pred, true, live_in));
        }
        for block in self.touched.drain(..) {
            let Bits { live_in, live_out, .. } = std::mem::take(&mut self.blocks[block.index()]);
            for (set, bits) in [(2 * block.index(), live_in), (2 * block.index() + 1, live_out)] {
                if bits != 0 {
                    found(set, bits);
                }
            }
        }
    }
}
