//! Tidies the wave's control flow once the checker has seen it. Lowering leaves room for copies on every edge and a
//! skip round every region; only now is it known which of them are needed.
//!
//! From here on there is one CFG, the linear one, and no phi.

mod compares;
mod layout;
mod masks;
mod merge;
mod scalars;
mod skips;
mod vccz;

use crate::analysis::Cfg;
use crate::ir::{BlockId, Cause, Function, Lanes};

/// `may_drop_skip` says of a guard whether the check of final code can prove its skip needless.
pub fn run(function: &mut Function, may_drop_skip: &dyn Fn(BlockId) -> bool) {
    if function.layout.len() == 1 {
        return;
    }
    skips::drop_short(function, may_drop_skip);
    for block in &mut function.blocks {
        block.phis.clear();
        block.lanes = Lanes::WithWave;
    }
    merge::simplify(function);
    if function.insts().any(|inst| inst.cause == Cause::Mask) {
        let cfg = Cfg::linear(function);
        masks::tighten(function, &cfg);
        masks::sink_latch_tests(function, &cfg);
        // That may have emptied more blocks.
        merge::simplify(function);
    }
    layout::arrange(function);
    vccz::refresh(function);
}
