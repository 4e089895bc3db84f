//! Liveness, and the most registers that each block needs at once.

use cranelift_entity::SecondaryMap;

use crate::alloc::demand::demand;
use crate::alloc::task::{Task, is_result, register_of};
use crate::analysis::Liveness;
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, Value};
use crate::target::Op;

pub struct Pressure {
    pub liveness: Liveness,
    /// At a call, the registers that it overwrites count as taken. The values that are live across it must fit in the
    /// rest, and this way that is the same test as everywhere else.
    pub block_peaks: SecondaryMap<BlockId, usize>,
    pub peak: usize,
    /// One more than the highest register that an operand is fixed to.
    pub fixed_end: usize,
}

impl Pressure {
    pub fn measure(task: &Task) -> Self {
        let mut pressure = Self {
            liveness: Liveness::of_class(task.function, &task.graph.cfg, task.class),
            block_peaks: side_table(task.function.blocks.len(), 0),
            peak: 0,
            fixed_end: 0,
        };
        let mut is_live = side_table(task.function.value_count(), false);
        for &block in task.graph.order() {
            let peak = pressure.measure_block(task, block, &mut is_live);
            pressure.block_peaks[block] = peak;
            pressure.peak = pressure.peak.max(peak);
        }
        pressure
    }

    /// Walks up the block from its live-out set. `is_live` is all false before and after.
    fn measure_block(&mut self, task: &Task, block: BlockId, is_live: &mut SecondaryMap<Value, bool>) -> usize {
        let live_out = self.liveness.live_out(block);
        for &value in live_out {
            is_live[value] = true;
        }
        let mut live_count = live_out.len();
        let mut peak = live_count;

        for inst in task.function[block].insts.iter().rev() {
            let mut units = 0;
            for (index, operand) in task.operands(inst) {
                units += operand.values.len();
                if let Some(start) = register_of(operand) {
                    self.fixed_end = self.fixed_end.max(start + operand.values.len());
                }
                if is_result(inst, index) {
                    for &value in &operand.values {
                        if std::mem::replace(&mut is_live[value], false) {
                            live_count -= 1;
                        }
                    }
                }
            }

            // What is live now is live across the instruction.
            if inst.op == Op::call {
                peak = peak.max(live_count + task.call_clobber_count());
            }
            if units == 0 {
                continue;
            }
            // The demand is at most a register for each unit, so it seldom has to be worked out.
            if live_count + units > peak {
                peak = peak.max(live_count + demand(task, inst, |value| is_live[value]));
            }

            for (_, source) in task.sources(inst) {
                for &value in &source.values {
                    if !std::mem::replace(&mut is_live[value], true) {
                        live_count += 1;
                    }
                }
            }
        }

        for &value in self.liveness.live_in(block) {
            is_live[value] = false;
        }
        for result in task.phi_results(block) {
            is_live[result] = false;
        }
        peak.max(live_count)
    }
}
