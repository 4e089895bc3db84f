//! Liveness, and the pressure in each block.

use crate::alloc::demand::demand;
use crate::alloc::task::{Task, index_of};
use crate::analysis::Liveness;
use crate::target::Op;

pub struct Survey {
    pub liveness: Liveness,
    /// By block. The registers that a call destroys count as taken there.
    pub block_peaks: Vec<usize>,
    pub peak: usize,
    /// One more than the highest register that an operand is fixed to.
    pub fixed_end: usize,
}

impl Survey {
    pub fn new(task: &Task) -> Self {
        let function = &*task.function;
        let liveness = Liveness::new(function, &task.graph.cfg, task.file);
        let mut block_peaks = vec![0; function.blocks.len()];
        let mut live = vec![false; function.value_count()];
        let mut fixed_end = 0;
        for &id in task.graph.order() {
            let mut count = liveness.live_out(id).len();
            let mut peak = count;
            liveness.live_out(id).iter().for_each(|value| live[value.index()] = true);
            for inst in function[id].insts.iter().rev() {
                let mut units = 0;
                for (index, operand) in task.operands(inst) {
                    units += operand.values.len();
                    fixed_end = fixed_end.max(index_of(operand).map_or(0, |first| first + operand.values.len()));
                    if index < inst.def_count.into() {
                        count -= operand.values.iter().filter(|value| std::mem::take(&mut live[value.index()])).count();
                    }
                }
                if inst.op == Op::call {
                    peak = peak.max(count + task.usable.count() - task.call_safe.count());
                }
                if count + units > peak {
                    peak = peak.max(count + demand(task, inst, |value| live[value.index()]));
                }
                if units > 0 {
                    let sources = inst.used().filter(|&value| task.owns(value));
                    count += sources.filter(|value| !std::mem::replace(&mut live[value.index()], true)).count();
                }
            }
            block_peaks[id.index()] = peak.max(count);
            let phi_results = function[id].phis.iter().flat_map(|phi| &phi.def);
            liveness.live_in(id).iter().chain(phi_results).for_each(|value| live[value.index()] = false);
        }
        Self { liveness, peak: block_peaks.iter().copied().max().unwrap_or(0), block_peaks, fixed_end }
    }
}
