//! Register allocation: three allocators, and what they share.
//!
//! An allocator works on one file at a time, along the CFG that the file follows. It gives every operand a register
//! and every phi its places, and inserts `copy`, `spill` and `reload` of single units. The shared code here turns those
//! into machine instructions.

mod color;
mod demand;
mod fast;
mod frame;
mod groups;
mod intervals;
mod lower;
mod moves;
mod normalize;
mod reg_mask;
mod remat;
mod slots;
mod ssa;
mod task;

use frame::Frame;
use task::{Graph, Task};

use crate::Allocator;
use crate::diagnostic::Diagnostic;
use crate::ir::{File, Function, Lanes, Stage};
use crate::trace::Trace;

pub fn run(function: &mut Function, allocator: Allocator, trace: &mut Trace) -> Result<(), Diagnostic> {
    normalize::run(function, allocator == Allocator::Ssa);
    let linear = Graph::new(function, File::Scalar);
    let lanes_part = function.layout.iter().any(|&block| function[block].lanes != Lanes::WithWave);
    let logical = lanes_part.then(|| Graph::new(function, File::Vector));
    let logical = logical.as_ref().unwrap_or(&linear);
    let mut frame = Frame::new(function);

    // Vector values may be re-created from scalar ones, which must then be live there: so their spills come first.
    let vector_survey = match allocator {
        Allocator::Ssa => {
            Some(ssa::spill_early(&mut Task::new(function, trace, logical, &mut frame, File::Vector), &linear)?)
        }
        Allocator::Color | Allocator::Fast => None,
    };
    // Scalars are assigned first, because their spills take VGPRs.
    for (file, graph, survey) in [(File::Scalar, &linear, None), (File::Vector, logical, vector_survey)] {
        let task = &mut Task::new(function, trace, graph, &mut frame, file);
        match allocator {
            Allocator::Ssa => ssa::run(task, survey)?,
            Allocator::Color => color::run(task)?,
            Allocator::Fast => fast::run(task)?,
        }
        frame.finish_file(function, &graph.cfg, file);
    }
    lower::run(function, &frame.layout(function)?);
    function.stage = Stage::Allocated;
    Ok(())
}
