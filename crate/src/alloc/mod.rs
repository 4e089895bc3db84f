//! Register allocation: three allocators, and what they share.
//!
//! An allocator works on one register class at a time, along the CFG that its file follows. It gives every operand a
//! register and every phi its places, and inserts `copy`, `spill` and `reload` of single units. Around that, the same
//! steps run whichever allocator is chosen:
//!
//! 1. `normalize` removes undefined operands and wide copies.
//! 2. `agprs` decides which vector values are kept in AGPRs, if any.
//! 3. `ssa`, `color` or `fast` allocates the AGPRs, the SGPRs and then the VGPRs. For each it is handed a `Task`.
//! 4. `slots` lets spill slots share storage, and `frame` decides where that storage is.
//! 5. `lower` turns copies, spills and reloads into machine instructions, and adds the prologue and epilogue.
//!
//! These words mean the same in every file here:
//!
//! | Word | Meaning |
//! |---|---|
//! | register | Where it is a `usize`, the index within the class being allocated: 7 for s7, v7 or a7. |
//! | unit | One 32-bit value of an operand. A *tuple* has several, which must be in adjacent, aligned registers. |
//! | window | The adjacent registers of an operand, or of a group. Its *start* is the lowest of them. |
//! | constrained | Of a source: a tuple, or tied to a result, or fixed to a register. |
//! | resident | Of a value: in a register at this point. |
//! | slot | Storage for one spilled unit. It ends up as a lane of a VGPR, an AGPR or a dword of scratch. |
//! | group, column | Values that are coalesced at fixed offsets, and one such offset. See `groups`. |
//! | recipe | How to rematerialise a value instead of reloading it. See `remat`. |

mod agprs;
mod color;
mod demand;
mod fast;
mod flow_graph;
mod frame;
mod groups;
mod intervals;
mod local_uses;
mod lower;
mod moves;
mod normalize;
mod pressure;
mod reg_mask;
mod remat;
mod slots;
mod ssa;
mod task;

use flow_graph::FlowGraph;
use frame::Frame;
use pressure::Pressure;
use task::Task;

use crate::Allocator;
use crate::diagnostic::Diagnostic;
use crate::ir::{File, Function, Lanes, RegClass, Stage};
use crate::trace::Trace;

pub fn run(function: &mut Function, allocator: Allocator, trace: &mut Trace) -> Result<(), Diagnostic> {
    function.begin_allocation();
    normalize::run(function);
    if allocator == Allocator::Ssa {
        // It places its own copies, wherever a constraint needs one.
        normalize::propagate_copies(function);
    }

    // Without a divergent branch the two CFGs are the same, and one is enough.
    let linear = FlowGraph::new(function, File::Scalar);
    let diverges = function.layout.iter().any(|&block| function[block].lanes != Lanes::WithWave);
    let logical = diverges.then(|| FlowGraph::new(function, File::Vector));
    let logical = logical.as_ref().unwrap_or(&linear);
    let mut frame = Frame::new(function);

    let allocate = |task: &mut Task, pressure| match allocator {
        Allocator::Ssa => ssa::run(task, pressure),
        Allocator::Color => color::run(task),
        Allocator::Fast => fast::run(task),
    };

    // AGPRs go first. They read no scalars, and their moves may need VGPRs.
    let mut vector_pressure = None;
    if agprs::prepare(&mut Task::new(function, trace, logical, &mut frame, RegClass::Vgpr), &mut vector_pressure) {
        allocate(&mut Task::new(function, trace, logical, &mut frame, RegClass::Agpr), None)?;
        frame.finish_agprs(function);
    }

    // Rematerialising a vector value may read scalars in new places, so `ssa` spills VGPRs before it allocates SGPRs.
    if allocator == Allocator::Ssa {
        let task = &mut Task::new(function, trace, logical, &mut frame, RegClass::Vgpr);
        let pressure = vector_pressure.unwrap_or_else(|| Pressure::measure(task));
        vector_pressure = Some(ssa::spill_vectors_first(task, pressure, &linear)?);
    }

    // Scalars get their registers before the VGPRs, because their spills take VGPRs away.
    for (class, graph, pressure) in [(RegClass::Sgpr, &linear, None), (RegClass::Vgpr, logical, vector_pressure)] {
        allocate(&mut Task::new(function, trace, graph, &mut frame, class), pressure)?;
        frame.finish_file(function, &graph.cfg, class.file());
    }

    lower::run(function, &frame.layout(function)?);
    function.stage = Stage::Allocated;
    Ok(())
}
