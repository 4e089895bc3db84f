//! The order that a block's `sched_group_barrier` and `iglp_opt` hints ask for.
//!
//! A hint names a *group*: so many of the instructions before it, of the kinds in a mask. The groups must issue in the
//! order of their hints, as far as dependences allow, and all other instructions may go anywhere. `iglp_opt` stands
//! for a repeated pattern of groups. No hint reaches across a boundary such as `sched_barrier`.
//!
//! LLVM's AMDGPUIGroupLP assigns instructions to groups from the bottom, and adds edges between the groups. Here the
//! groups are filled from the top, in the sequence of an order that is good already, and each member is issued at once
//! with whatever it still needs. Of a few candidates, the one that drags along the fewest members of other groups
//! wins. Hints with different sync ids need no order among each other, so the order in which they stand will do.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::dependences::{Dependences, NodeId, is_boundary};
use crate::ir::Inst;
use crate::target::{Flags, Format, Op, Target};

/// How many instructions are tried for each place in a group, and how many of their operands are looked at.
const CANDIDATES: usize = 8;
const SEARCHED_OPERANDS: usize = 48;

bitflags::bitflags! {
    /// The mask of a hint.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Kinds: u32 {
        const ALU = 1;
        /// Neither products nor transcendentals.
        const VALU = 1 << 1;
        const SALU = 1 << 2;
        const MFMA = 1 << 3;
        const VMEM = 1 << 4;
        const VMEM_READ = 1 << 5;
        const VMEM_WRITE = 1 << 6;
        const DS = 1 << 7;
        const DS_READ = 1 << 8;
        const DS_WRITE = 1 << 9;
        const TRANSCENDENTAL = 1 << 10;
    }
}

impl Kinds {
    fn of(inst: &Inst) -> Kinds {
        let (op, format) = (inst.op, inst.op.format());
        let access = |any, read, write| {
            let if_flag = |flag, kind| if op.has(flag) { kind } else { Kinds::empty() };
            any | if_flag(Flags::LOADS, read) | if_flag(Flags::STORES, write)
        };
        match format {
            Format::Mfma => Kinds::ALU | Kinds::MFMA,
            Format::Ds => access(Kinds::DS, Kinds::DS_READ, Kinds::DS_WRITE),
            _ if format.is_vmem() => access(Kinds::VMEM, Kinds::VMEM_READ, Kinds::VMEM_WRITE),
            _ if op.has(Flags::TRANSCENDENTAL) => Kinds::ALU | Kinds::TRANSCENDENTAL,
            _ if format.is_valu() => Kinds::ALU | Kinds::VALU,
            _ if format.is_salu() && !op.has(Flags::SIDE_EFFECT) => Kinds::ALU | Kinds::SALU,
            _ => Kinds::empty(),
        }
    }
}

#[derive(Clone, Copy)]
struct Group {
    kinds: Kinds,
    size: usize,
    /// Its members come before this node in the input.
    end: NodeId,
}

/// The groups of one round of an `iglp_opt`. LLVM's strategies 1 and 2 have many more rules, of which this is the gist.
fn pattern(strategy: i64) -> &'static [(Kinds, usize)] {
    match strategy {
        0 => &[(Kinds::DS, 2), (Kinds::MFMA, 1)],
        1 => &[(Kinds::DS, 1), (Kinds::VMEM_READ, 1), (Kinds::MFMA, 1)],
        _ => &[(Kinds::TRANSCENDENTAL, 1), (Kinds::MFMA, 1)],
    }
}

pub struct Grouped {
    pub order: Vec<NodeId>,
    pub members: EntitySet<NodeId>,
}

/// `given` is an order of the graph, which was built from `insts`.
pub fn arrange(target: &Target, graph: &Dependences, insts: &[Inst], given: &[NodeId]) -> Grouped {
    let inst = |node: NodeId| &insts[graph.first_inst(node)];
    let mut arranger = Arranger {
        graph,
        kinds: graph.table(Kinds::empty()),
        taken: EntitySet::new(),
        grouped: Grouped { order: Vec::with_capacity(given.len()), members: EntitySet::new() },
    };
    for node in graph.nodes() {
        arranger.kinds[node] = Kinds::of(inst(node));
    }
    for region in given.split_inclusive(|&node| is_boundary(target, inst(node))) {
        let mut hints: Vec<NodeId> =
            region.iter().copied().filter(|&node| inst(node).op.is_scheduling_hint()).collect();
        hints.sort_unstable();
        let operand = |hint, index: usize| inst(hint).uses().get(index).and_then(|source| source.as_imm()).unwrap_or(0);
        let mut groups = Vec::new();
        for &end in hints.iter().filter(|&&hint| inst(hint).op == Op::sched_group_barrier) {
            let (kinds, size) = (Kinds::from_bits_truncate(operand(end, 0) as u32), operand(end, 1).max(0) as usize);
            groups.push(Group { kinds, size, end });
        }
        // As in LLVM, a strategy gives way to explicit groups, and the last one counts.
        if let (Some(&strategy), true) = (hints.last(), groups.is_empty()) {
            let end = NodeId::from_u32(graph.len() as u32);
            for _ in region.iter().filter(|&&node| graph[node].pipe_slots > 0) {
                groups.extend(pattern(operand(strategy, 0)).iter().map(|&(kinds, size)| Group { kinds, size, end }));
            }
        }
        arranger.fill(region, &groups);
    }
    arranger.grouped
}

struct Arranger<'a> {
    graph: &'a Dependences,
    kinds: SecondaryMap<NodeId, Kinds>,
    taken: EntitySet<NodeId>,
    grouped: Grouped,
}

impl Arranger<'_> {
    fn fill(&mut self, region: &[NodeId], groups: &[Group]) {
        let named = groups.iter().fold(Kinds::empty(), |named, group| named | group.kinds);
        // For each mask, the nodes that it matches. The first few are all that is ever looked at.
        let mut queues: Vec<(Kinds, VecDeque<NodeId>)> = Vec::new();
        for group in groups {
            let index = queues.iter().position(|(kinds, _)| *kinds == group.kinds).unwrap_or_else(|| {
                let matching = region.iter().copied().filter(|&node| self.kinds[node].intersects(group.kinds));
                queues.push((group.kinds, matching.collect()));
                queues.len() - 1
            });
            let queue = &mut queues[index].1;
            for _ in 0..group.size {
                while queue.pop_front_if(|node| self.taken.contains(*node)).is_some() {}
                let candidates = queue.iter().copied().filter(|&node| node < group.end && !self.taken.contains(node));
                let Some(member) = candidates.take(CANDIDATES).min_by_key(|&node| self.dragged(node, named)) else {
                    break;
                };
                self.grouped.members.insert(member);
                self.take(member);
            }
        }
        for &node in region {
            self.take(node);
        }
    }

    /// How many nodes of these kinds must come before it, and have not been taken. A long search counts as many.
    fn dragged(&self, node: NodeId, kinds: Kinds) -> usize {
        let (mut needed, mut visited) = (vec![node], 0);
        while let Some(&user) = needed.get(visited) {
            visited += 1;
            for edge in self.graph.preds(user) {
                if needed.len() > SEARCHED_OPERANDS {
                    return SEARCHED_OPERANDS;
                }
                if !self.taken.contains(edge.node) && !needed.contains(&edge.node) {
                    needed.push(edge.node);
                }
            }
        }
        needed[1..].iter().filter(|&&operand| self.kinds[operand].intersects(kinds)).count()
    }

    /// Issues a node, after all that it needs. Those keep the order of the input.
    fn take(&mut self, node: NodeId) {
        let order = &mut self.grouped.order;
        let (first, mut visited) = (order.len(), order.len());
        if self.taken.insert(node) {
            order.push(node);
        }
        while let Some(&user) = order.get(visited) {
            visited += 1;
            order.extend(self.graph.preds(user).iter().map(|edge| edge.node).filter(|&pred| self.taken.insert(pred)));
        }
        order[first..].sort_unstable();
    }
}
