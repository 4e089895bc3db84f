//! The table of a function's loops.

use cranelift_entity::SecondaryMap;

use super::{Source, Subject};
use crate::analysis::cycles::CycleId;
use crate::inspect::{self, Mix};

outputs! {
    /// The counts are of instructions, and take in the loops inside it.
    pub struct Loop {
        /// The label of its header.
        pub name: String,
        /// 1 for an outermost loop.
        pub depth: u32,
        pub assembly_line: u32,
        pub source: Option<Source>,
        pub instructions: usize,
        pub matrix: usize,
        /// The vector ALU's others.
        pub vector: usize,
        /// The scalar ALU's, and branches.
        pub scalar: usize,
        /// Accesses of memory other than LDS.
        pub memory: usize,
        pub lds: usize,
        pub waits: usize,
        pub nops: usize,
        /// Those of `vector` that only move, to and from AGPRs too.
        pub moves: usize,
        pub spills: usize,
        pub reloads: usize,
        /// The most VGPRs and AGPRs that are in use at once.
        pub peak: u16,
    }
}

impl Subject<'_> {
    pub fn loops(&self) -> Vec<Loop> {
        let (code, flow) = (self.code(), &self.code().inspection.flow);
        // Each with the index of its line, and whether it is a store.
        let transfers: Vec<(usize, bool)> = match self {
            Self::Compiled(compiled) => compiled.spill_transfers().map(|it| (it.index, it.is_store)).collect(),
            Self::Built(built) => built.spills.transfers.iter().map(|it| (it.statement, it.is_store)).collect(),
        };
        let (mut spills, mut reloads) = (SecondaryMap::<CycleId, usize>::new(), SecondaryMap::<CycleId, usize>::new());
        for (index, is_store) in transfers {
            let counts = if is_store { &mut spills } else { &mut reloads };
            for cycle in flow.loops.around(flow.block_of(index)) {
                counts[cycle] += 1;
            }
        }
        let describe = |inspect::Loop { id, header, depth, mix, peak }| {
            let Mix { instructions, matrix, vector, scalar, memory, lds, waits, nops, moves } = mix;
            Loop {
                name: self.label_at(header),
                depth,
                assembly_line: code.number(header),
                source: code.source(header),
                instructions,
                matrix,
                vector,
                scalar,
                memory,
                lds,
                waits,
                nops,
                moves,
                spills: spills[id],
                reloads: reloads[id],
                peak: peak.vgprs,
            }
        };
        code.inspection.loops(self.explanation().module()).into_iter().map(describe).collect()
    }
}
