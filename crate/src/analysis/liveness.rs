//! Which values of one file are live at the top and the bottom of each block.
//!
//! In SSA this needs no iteration: from each use, walk up the CFG until the definition (Brandner and others,
//! "Computing Liveness Sets for SSA-Form Programs", 2011). The work is proportional to the size of the answer.

use super::Cfg;
use crate::ir::{BlockId, Condition, Exit, File, Function, Value};

/// A phi's result is not live into its block, and its input is live out of that input's predecessor only.
#[derive(Clone, Debug)]
pub struct Liveness {
    live_in: Vec<Vec<Value>>,
    live_out: Vec<Vec<Value>>,
}

impl Liveness {
    /// `cfg` is the graph that `file` follows.
    pub fn new(function: &Function, cfg: &Cfg, file: File) -> Self {
        let mut home = vec![None; function.value_count()];
        // A value, a block that needs it from above, and whether it is needed at the bottom.
        let mut needs: Vec<(Value, BlockId, bool)> = Vec::new();
        let in_file = |value: &Value| !value.is_undef() && function.file(*value) == file;
        for &id in cfg.order() {
            let block = &function[id];
            for phi in block.phis.iter().filter(|phi| in_file(&phi.def[0])) {
                phi.def.iter().for_each(|value| home[value.index()] = Some(id));
                for (pred, values) in phi.inputs.iter().filter(|(pred, _)| cfg.contains(*pred)) {
                    needs.extend(values.iter().copied().filter(in_file).map(|value| (value, *pred, true)));
                }
            }
            for inst in &block.insts {
                let from_above = inst.used().filter(|value| in_file(value) && home[value.index()] != Some(id));
                needs.extend(from_above.map(|value| (value, id, false)));
                inst.defined().for_each(|value| home[value.index()] = Some(id));
            }
            if let Exit::Branch { condition: Condition::Mask(mask), .. } = &block.exit {
                needs.extend(mask.iter().copied().filter(in_file).map(|value| (value, id, true)));
            }
        }
        needs.sort_unstable_by_key(|need| need.0);

        let mut live =
            Self { live_in: vec![Vec::new(); cfg.block_count()], live_out: vec![Vec::new(); cfg.block_count()] };
        // Values arrive in ascending order, so a set has one exactly when it ends with it.
        let add = |set: &mut Vec<Value>, value| {
            let new = set.last() != Some(&value);
            set.extend(new.then_some(value));
            new
        };
        let mut stack = Vec::new();
        for (value, start, at_bottom) in needs {
            if at_bottom {
                add(&mut live.live_out[start.index()], value);
            }
            stack.push(start);
            while let Some(block) = stack.pop() {
                if home[value.index()] != Some(block) && add(&mut live.live_in[block.index()], value) {
                    for &pred in cfg.preds(block) {
                        add(&mut live.live_out[pred.index()], value);
                        stack.push(pred);
                    }
                }
            }
        }
        live
    }

    /// In ascending order.
    pub fn live_in(&self, block: BlockId) -> &[Value] {
        &self.live_in[block.index()]
    }

    /// In ascending order.
    pub fn live_out(&self, block: BlockId) -> &[Value] {
        &self.live_out[block.index()]
    }

    pub fn is_live_in(&self, block: BlockId, value: Value) -> bool {
        self.live_in(block).binary_search(&value).is_ok()
    }

    pub fn is_live_out(&self, block: BlockId, value: Value) -> bool {
        self.live_out(block).binary_search(&value).is_ok()
    }
}
