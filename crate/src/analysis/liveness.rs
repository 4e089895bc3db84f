//! Which values of one file are live at the top and the bottom of each block.
//!
//! In SSA this needs no iteration: from each use, walk up the CFG until the definition (Brandner and others,
//! "Computing Liveness Sets for SSA-Form Programs", 2011). The work is proportional to the size of the answer.

use super::Cfg;
use super::lists::Lists;
use crate::ir::{BlockId, Condition, Exit, File, Function, Value};

/// A phi's result is not live into its block, and its input is live out of that input's predecessor only.
#[derive(Clone, Debug)]
pub struct Liveness {
    /// All the sets, end to end.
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

        // Set 2b is what is live into block b, and set 2b + 1 what is live out of it. `joined` lists the sets that
        // each value is in, and `ends` says where each value's part of that list ends.
        let (mut joined, mut ends) =
            (Vec::<u32>::with_capacity(8 * needs.item_count()), Vec::with_capacity(needs.item_count()));
        let mut starts = vec![0u32; 2 * cfg.block_count() + 2];
        // Values arrive in ascending order, so a set has one exactly when it was the last to be added.
        let mut latest = vec![Value::UNDEF; 2 * cfg.block_count()];
        let mut stack = Vec::with_capacity(cfg.block_count());
        for value in needs.keys().map(Value::new) {
            let mut add = |set: usize| {
                let is_new = std::mem::replace(&mut latest[set], value) != value;
                if is_new {
                    joined.push(set as u32);
                    starts[set + 2] += 1;
                }
                is_new
            };
            for (block, at_bottom) in needs.of(value.index()) {
                if at_bottom {
                    add(2 * block.index() + 1);
                }
                stack.push(block);
            }
            while let Some(block) = stack.pop() {
                if home[value.index()] != block && add(2 * block.index()) {
                    stack.extend(cfg.preds(block).iter().filter(|pred| add(2 * pred.index() + 1)));
                }
            }
            ends.push((value, u32::try_from(joined.len()).ok().filter(|_| joined.len() <= limit)?));
        }

        // A counting sort by set. Filling a set moves its entry in `starts` from its start to the next set's.
        (1..starts.len()).for_each(|set| starts[set] += starts[set - 1]);
        let (mut values, mut done) = (vec![Value::UNDEF; joined.len()], 0);
        for (value, end) in ends {
            for &set in &joined[std::mem::replace(&mut done, end as usize)..end as usize] {
                values[starts[set as usize + 1] as usize] = value;
                starts[set as usize + 1] += 1;
            }
        }
        Some(Self { values, starts })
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
