//! What each loop holds.

use cranelift_entity::SecondaryMap;

use super::{Code, Inspection, Pressure};
use crate::analysis::cycles::CycleId;
use crate::target::{Format, Instruction, Op};

/// The counts take in the loops inside it.
#[derive(Clone, Debug)]
pub struct Loop {
    pub id: CycleId,
    /// The first statement of its header.
    pub header: usize,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub mix: Mix,
    pub peak: Pressure,
}

/// Instructions by class. The classes from `matrix` to `nops` add up to `instructions`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mix {
    pub instructions: usize,
    pub matrix: usize,
    /// The vector ALU's others.
    pub vector: usize,
    /// The scalar ALU's, and branches.
    pub scalar: usize,
    /// Vector and scalar accesses of memory other than LDS.
    pub memory: usize,
    pub lds: usize,
    pub waits: usize,
    pub nops: usize,
    /// Those of `vector` that only move.
    pub moves: usize,
}

/// Whether it only puts a constant or another register's content in vector registers. A DPP move does work.
pub fn is_vector_move(inst: &Instruction) -> bool {
    let is_plain = matches!(inst.op, Op::v_mov_b32 | Op::v_mov_b64 | Op::v_pk_mov_b32 | Op::v_swap_b32)
        || matches!(inst.op, Op::v_mov_b16 | Op::v_swap_b16)
        || inst.modifiers.pair == Some([Op::v_mov_b32; 2]);
    let has_agpr = matches!(inst.op, Op::v_accvgpr_read_b32 | Op::v_accvgpr_write_b32 | Op::v_accvgpr_mov_b32);
    (is_plain || has_agpr) && inst.modifiers.dpp.is_none()
}

impl Mix {
    fn add(&mut self, inst: &Instruction) {
        let class = match inst.op.format() {
            _ if inst.op.is_wait() => &mut self.waits,
            _ if matches!(inst.op, Op::s_nop | Op::s_waitcnt_depctr | Op::s_delay_alu) => &mut self.nops,
            Format::Mfma => &mut self.matrix,
            Format::Ds => &mut self.lds,
            format if format.is_valu() => &mut self.vector,
            format if format.is_memory() => &mut self.memory,
            _ => &mut self.scalar,
        };
        *class += 1;
        self.instructions += 1;
        self.moves += usize::from(is_vector_move(inst));
    }

    fn add_all(&mut self, other: Mix) {
        self.instructions += other.instructions;
        self.matrix += other.matrix;
        self.vector += other.vector;
        self.scalar += other.scalar;
        self.memory += other.memory;
        self.lds += other.lds;
        self.waits += other.waits;
        self.nops += other.nops;
        self.moves += other.moves;
    }
}

pub(super) fn find(code: Code, inspection: &Inspection) -> Vec<Loop> {
    let flow = &inspection.flow;
    let mut contents = SecondaryMap::<CycleId, (Mix, Pressure)>::new();
    for (id, block) in flow.blocks.iter() {
        let Some(cycle) = flow.loops.innermost(id) else { continue };
        let (mix, peak) = &mut contents[cycle];
        for (index, inst) in code.insts_in(block.statements.clone()) {
            mix.add(inst);
            *peak = peak.max_each(inspection.pressure[index]);
        }
    }
    let mut loops = Vec::new();
    // Children come first.
    for id in flow.loops.ids().rev() {
        let ((mix, peak), header) = (contents[id], flow.loops.header(id));
        if let Some(parent) = flow.loops.parent(id) {
            let (outer_mix, outer_peak) = &mut contents[parent];
            outer_mix.add_all(mix);
            *outer_peak = outer_peak.max_each(peak);
        }
        loops.push(Loop {
            id,
            header: flow.blocks[header].statements.start,
            depth: flow.loops.depth(header),
            mix,
            peak,
        });
    }
    loops.sort_by_key(|found| found.header);
    loops
}
