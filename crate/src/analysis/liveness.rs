//! Which values of one file are live at the top and the bottom of each block.
//!
//! In SSA a value is live exactly on the paths from its one definition to its uses. So there are no data-flow equations
//! to iterate: from each use, walk up the CFG and stop at the definition. This is the path exploration of Brandner and
//! others, "Computing Liveness Sets for SSA-Form Programs" (2011), with two changes. A value that is used only in its
//! own block, as most are, is never looked at again. And the others walk in batches, as the bits of a word, so a block
//! that many values pass through is visited once for each batch and not once for each value.
//!
//! The sets are sorted slices of one array. Their size is that of the answer, where a bit set for each block would
//! take blocks times values.

use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::Cfg;
use super::tables::{Lists, side_table};
use crate::ir::{BlockId, Condition, Exit, File, Function, RegClass, Value};

/// A bit for each value of a batch.
type BatchBits = u64;
const BATCH_SIZE: usize = BatchBits::BITS as usize;

/// A phi's result is not live into its block, and its input is live out of that input's predecessor only.
#[derive(Clone, Debug)]
pub struct Liveness {
    /// All the sets, end to end.
    values: Vec<Value>,
    sets: SecondaryMap<BlockId, BlockSets>,
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockSets {
    live_in: SetRange,
    live_out: SetRange,
}

/// A part of [`Liveness::values`].
#[derive(Clone, Copy, Debug, Default)]
struct SetRange {
    start: u32,
    len: u32,
}

/// The values of one batch that are live in one block.
struct BatchSets<'a> {
    batch: &'a [Value],
    block: BlockId,
    live_in: BatchBits,
    live_out: BatchBits,
}

impl Liveness {
    /// `cfg` is the graph that `file` follows.
    pub fn new(function: &Function, cfg: &Cfg, file: File) -> Self {
        Self::within(usize::MAX, function, cfg, file).expect("there is no limit")
    }

    /// Of one class alone, where the others of its file do not matter.
    pub fn of_class(function: &Function, cfg: &Cfg, class: RegClass) -> Self {
        Self::of_classes(usize::MAX, function, cfg, [class; 2]).expect("there is no limit")
    }

    /// `None` if the sets would hold more than `limit` values together.
    pub fn within(limit: usize, function: &Function, cfg: &Cfg, file: File) -> Option<Self> {
        let classes = if file == File::Vector { [RegClass::Vgpr, RegClass::Agpr] } else { [RegClass::Sgpr; 2] };
        Self::of_classes(limit, function, cfg, classes)
    }

    fn of_classes(limit: usize, function: &Function, cfg: &Cfg, classes: [RegClass; 2]) -> Option<Self> {
        if cfg.succs(cfg.entry()).is_empty() {
            return Some(Self { values: Vec::new(), sets: SecondaryMap::new() });
        }
        let uses = GlobalUses::find(function, cfg, classes);
        let mut global_values = Vec::with_capacity(uses.of_value.item_count());
        global_values.extend(uses.of_value.keys());

        let mut walk = Walk::new(cfg);
        let mut found = Vec::with_capacity(cfg.order().len());
        let mut total = 0;
        for batch in global_values.chunks(BATCH_SIZE) {
            let first_new = found.len();
            walk.run(batch, &uses, &mut found);
            for sets in &found[first_new..] {
                total += (sets.live_in.count_ones() + sets.live_out.count_ones()) as usize;
            }
            if total > limit.min(u32::MAX as usize) {
                return None;
            }
        }
        Some(Self::gather(&found, cfg.block_count()))
    }

    /// A counting sort by block. The batches are in ascending order, so each set comes out sorted.
    fn gather(found: &[BatchSets], block_count: usize) -> Self {
        let mut sets = side_table(block_count, BlockSets::default());
        for part in found {
            let block = &mut sets[part.block];
            block.live_in.len += part.live_in.count_ones();
            block.live_out.len += part.live_out.count_ones();
        }
        let mut end = 0;
        for block in sets.values_mut() {
            for set in [&mut block.live_in, &mut block.live_out] {
                let size = set.len;
                *set = SetRange { start: end, len: 0 };
                end += size;
            }
        }
        let mut values = vec![Value::UNDEF; end as usize];
        for part in found {
            let block = &mut sets[part.block];
            append(&mut values, &mut block.live_in, part.batch, part.live_in);
            append(&mut values, &mut block.live_out, part.batch, part.live_out);
        }
        Self { values, sets }
    }

    /// The sizes of all the sets together.
    pub fn total(&self) -> usize {
        self.values.len()
    }

    fn set(&self, SetRange { start, len }: SetRange) -> &[Value] {
        &self.values[start as usize..][..len as usize]
    }

    /// In ascending order.
    pub fn live_in(&self, block: BlockId) -> &[Value] {
        self.set(self.sets[block].live_in)
    }

    /// In ascending order.
    pub fn live_out(&self, block: BlockId) -> &[Value] {
        self.set(self.sets[block].live_out)
    }

    pub fn is_live_out(&self, block: BlockId, value: Value) -> bool {
        self.live_out(block).binary_search(&value).is_ok()
    }

    /// For each value that is live into `to`, its position among those that are live out of its predecessor `from`.
    /// With these, a table that runs parallel to one set can be carried over an edge without a search.
    pub fn positions_across(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = usize> {
        let live_out = self.live_out(from);
        let mut position = 0;
        self.live_in(to).iter().map(move |&value| {
            while live_out[position] != value {
                position += 1;
            }
            position
        })
    }
}

/// Adds the chosen values of a batch to a set that has room for them.
fn append(values: &mut [Value], set: &mut SetRange, batch: &[Value], mut chosen: BatchBits) {
    let count = chosen.count_ones();
    let room = &mut values[(set.start + set.len) as usize..][..count as usize];
    set.len += count;
    if room.len() == batch.len() {
        room.copy_from_slice(batch);
        return;
    }
    for value in room {
        *value = batch[chosen.trailing_zeros() as usize];
        // Clears the lowest bit.
        chosen &= chosen - 1;
    }
}

/// A use that makes a value live at one end of a block.
#[derive(Clone, Copy)]
struct GlobalUse {
    block: BlockId,
    /// The block's branch reads it, or a phi of a successor does. Otherwise one of its instructions does, and the value
    /// is defined elsewhere.
    is_at_bottom: bool,
}

struct GlobalUses {
    defining_block: SecondaryMap<Value, PackedOption<BlockId>>,
    of_value: Lists<Value, GlobalUse>,
}

impl GlobalUses {
    fn find(function: &Function, cfg: &Cfg, classes: [RegClass; 2]) -> Self {
        let mut defining_block = side_table(function.value_count(), PackedOption::default());
        let mut of_value = Lists::new(function.value_count());
        let is_in_file = |value: Value| !value.is_undef() && classes.contains(&function.class(value));
        for &id in cfg.order() {
            let block = &function[id];
            for phi in block.phis.iter().filter(|phi| is_in_file(phi.def[0])) {
                for &result in &phi.def {
                    defining_block[result] = id.into();
                }
                for (pred, inputs) in phi.inputs.iter().filter(|(pred, _)| cfg.contains(*pred)) {
                    for &input in inputs.iter().filter(|&&input| is_in_file(input)) {
                        of_value.push(input, GlobalUse { block: *pred, is_at_bottom: true });
                    }
                }
            }
            for inst in &block.insts {
                for source in inst.real_uses() {
                    for &value in &source.values {
                        if defining_block[value] != id.into() && is_in_file(value) {
                            of_value.push(value, GlobalUse { block: id, is_at_bottom: false });
                        }
                    }
                }
                for result in inst.defs() {
                    for &value in &result.values {
                        defining_block[value] = id.into();
                    }
                }
            }
            if let Exit::Branch { condition: Condition::Mask(mask), .. } = &block.exit {
                for &value in mask.iter().filter(|&&value| is_in_file(value)) {
                    of_value.push(value, GlobalUse { block: id, is_at_bottom: true });
                }
            }
        }
        Self { defining_block, of_value }
    }
}

/// The walk of one batch from its uses up to its definitions. It is reused for the next batch.
struct Walk<'a> {
    cfg: &'a Cfg,
    blocks: SecondaryMap<BlockId, BlockBits>,
    /// The blocks that this batch has come to. Only they are read and cleared afterwards.
    visited: Vec<BlockId>,
    /// The ranks of the blocks whose predecessors have yet to hear of some value. The last in the order goes first, so
    /// that outside loops each block has one turn.
    worklist: BinaryHeap<u32>,
}

#[derive(Clone, Copy, Default)]
struct BlockBits {
    defined: BatchBits,
    live_in: BatchBits,
    live_out: BatchBits,
    is_visited: bool,
    is_queued: bool,
}

impl<'a> Walk<'a> {
    fn new(cfg: &'a Cfg) -> Self {
        Self {
            cfg,
            blocks: side_table(cfg.block_count(), BlockBits::default()),
            visited: Vec::with_capacity(cfg.order().len()),
            worklist: BinaryHeap::new(),
        }
    }

    fn run<'b>(&mut self, batch: &'b [Value], uses: &GlobalUses, found: &mut Vec<BatchSets<'b>>) {
        for (index, &value) in batch.iter().enumerate() {
            let bit = 1 << index;
            if let Some(block) = uses.defining_block[value].expand() {
                self.visit(block).defined |= bit;
            }
            for GlobalUse { block, is_at_bottom } in uses.of_value.of(value) {
                self.mark_live(block, bit, is_at_bottom);
            }
        }

        while let Some(rank) = self.worklist.pop() {
            let block = self.cfg.order()[rank as usize];
            let bits = &mut self.blocks[block];
            bits.is_queued = false;
            let live_in = bits.live_in;
            for &pred in self.cfg.preds(block) {
                self.mark_live(pred, live_in, true);
            }
        }

        for block in self.visited.drain(..) {
            let BlockBits { live_in, live_out, .. } = std::mem::take(&mut self.blocks[block]);
            found.push(BatchSets { batch, block, live_in, live_out });
        }
    }

    #[inline]
    fn visit(&mut self, block: BlockId) -> &mut BlockBits {
        let bits = &mut self.blocks[block];
        if !bits.is_visited {
            bits.is_visited = true;
            self.visited.push(block);
        }
        bits
    }

    /// The values are needed in the block, or after it. Those that it does not define are then live into it.
    #[inline]
    fn mark_live(&mut self, block: BlockId, values: BatchBits, is_at_bottom: bool) {
        let bits = self.visit(block);
        if is_at_bottom {
            bits.live_out |= values;
        }
        let newly_live_in = values & !bits.defined & !bits.live_in;
        bits.live_in |= newly_live_in;
        if newly_live_in != 0 && !bits.is_queued {
            bits.is_queued = true;
            self.worklist.push(self.cfg.rank(block) as u32);
        }
    }
}
