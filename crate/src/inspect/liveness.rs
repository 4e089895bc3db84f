//! Which registers are in use at each statement.
//!
//! Two data-flow problems are solved on the lane graph. Backwards, a register is *live* if a lane may yet read what it
//! holds. Forwards, it is *defined* if something may have been put in it. It is in use only where it is both, so that
//! reading a register that nothing wrote does not keep it busy from the start.
//!
//! The vector registers in use are those of the lanes that are active. That is the pressure that an allocator faces:
//! lanes that are masked off keep their own values in the same registers at no cost.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::Code;
use super::flow::Flow;
use super::lanes::{LaneGraph, NodeId, Run, RunId};
use super::reads::{Live, runs_for};
use crate::mc::{Inst, Statement};
use crate::target::{Op, Reg, RegSet};

pub struct Liveness {
    pub graph: LaneGraph,
    /// By statement: the registers that are live after it, or that it writes.
    pub in_use: Vec<RegSet>,
    live_in: SecondaryMap<NodeId, RegSet>,
    live_out: SecondaryMap<NodeId, Live>,
    defined_in: SecondaryMap<NodeId, RegSet>,
    /// The caller's registers that the function writes, and so must have put back when it returns.
    restored: RegSet,
    /// What a call or a return may pass if it has no signature: the registers that can carry an argument or a result, but
    /// for those that the function never names and so makes no use of.
    passable: RegSet,
}

impl Liveness {
    /// `inputs` may hold something at the start.
    pub fn new(code: Code, flow: &Flow, inputs: &RegSet) -> Self {
        let (mut written, mut passable) = (RegSet::default(), RegSet::default());
        for (_, inst) in code.insts() {
            for regs in inst.written() {
                written.insert_range(regs);
            }
            for regs in inst.args.iter().filter_map(|arg| arg.regs()) {
                passable.insert_range(regs);
            }
        }
        passable.intersect_with(&code.target.abi.argument_registers());
        let restored = written.iter().filter(|&reg| code.target.abi.survives_call(reg)).collect();
        let graph = LaneGraph::new(code, flow);
        let mut liveness = Self {
            graph,
            in_use: Vec::new(),
            live_in: SecondaryMap::new(),
            live_out: SecondaryMap::new(),
            defined_in: SecondaryMap::new(),
            restored,
            passable,
        };
        liveness.solve_defined(code, inputs);
        liveness.solve_live(code);
        liveness.in_use = liveness.find_in_use(code);
        liveness
    }

    /// The registers that are in use when a lane comes to a node.
    pub fn in_use_before(&self, node: NodeId) -> RegSet {
        let mut in_use = self.live_in[node];
        in_use.intersect_with(&self.defined_in[node]);
        in_use
    }

    fn solve_defined(&mut self, code: Code, inputs: &RegSet) {
        let entry = self.graph.nodes.keys().next().expect("the graph has its entry");
        self.defined_in[entry] = *inputs;
        // By run, and by whether the lane is active.
        let mut written = SecondaryMap::<RunId, [Option<RegSet>; 2]>::new();
        // Earlier code goes first, so that most nodes are seen only once for each loop around them.
        let mut work: BTreeSet<_> = self.graph.nodes.keys().map(|node| self.rank(node)).collect();
        while let Some((_, id)) = work.pop_first() {
            let node = &self.graph.nodes[id];
            let mut defined = self.defined_in[id];
            defined.union_with(written[node.run][usize::from(node.is_active)].get_or_insert_with(|| {
                let mut written = RegSet::default();
                for inst in
                    code.statements[self.graph.runs[node.run].statements.clone()].iter().filter_map(Statement::inst)
                {
                    add_written(&mut written, code, inst, node.is_active);
                }
                written
            }));
            for &succ in &node.succs {
                if self.defined_in[succ].union_with(&defined) {
                    work.insert(self.rank(succ));
                }
            }
        }
    }

    fn solve_live(&mut self, code: Code) {
        let mut work: BTreeSet<_> = self.graph.nodes.keys().map(|node| self.rank(node)).collect();
        while let Some((_, id)) = work.pop_last() {
            let node = &self.graph.nodes[id];
            let mut live = self.live_out[id];
            for statement in code.statements[self.graph.runs[node.run].statements.clone()].iter().rev() {
                if let Some(inst) = statement.inst() {
                    self.step_back(&mut live, code, inst, id);
                }
            }
            self.live_in[id] = live.regs();
            for &pred in &node.preds {
                if self.live_out[pred].union_with(&live) {
                    work.insert(self.rank(pred));
                }
            }
        }
    }

    /// Orders nodes as the code does.
    fn rank(&self, node: NodeId) -> (u32, NodeId) {
        (self.graph.nodes[node].run.as_u32(), node)
    }

    fn step_back(&self, live: &mut Live, code: Code, inst: &Inst, id: NodeId) {
        let (node, abi) = (&self.graph.nodes[id], &code.target.abi);
        let is_call = inst.instruction.op == Op::s_swappc_b64;
        let is_return = inst.instruction.op == Op::s_setpc_b64 && node.succs.is_empty();
        if node.is_active && (is_call || is_return) {
            match &inst.handover {
                Some(handover) => {
                    live.remove_all(&handover.received);
                    live.insert_all(&handover.passed);
                }
                None => live.insert_all(&self.passable),
            }
            let stack = || abi.scratch_resource_regs().chain([abi.stack_pointer]).collect();
            live.insert_all(&if is_call { stack() } else { self.restored });
        }
        live.step_back(code.target, &inst.instruction, node.is_active);
    }

    fn find_in_use(&self, code: Code) -> Vec<RegSet> {
        let scalars: RegSet = Reg::all().filter(|reg| !reg.is_vector()).collect();
        let (mut in_use, mut defined) = (vec![RegSet::default(); code.statements.len()], Vec::new());
        for run in self.graph.runs.values() {
            // After a loop has run out of lanes, nothing is active until they are brought back.
            let has_active = run.nodes.iter().any(|&node| self.graph.nodes[node].is_active);
            for (place, &node) in run.nodes.iter().enumerate() {
                if run.nodes[..place].iter().any(|&earlier| self.adds_nothing_to(earlier, node, &scalars)) {
                    continue;
                }
                let counts_vectors = self.graph.nodes[node].is_active || !has_active;
                self.visit_node(code, run, node, &mut defined, |offset, mut regs| {
                    if !counts_vectors {
                        regs.intersect_with(&scalars);
                    }
                    in_use[run.statements.start + offset].union_with(&regs);
                });
            }
        }
        in_use
    }

    /// Whether all that counts as in use for a node does so for another of its run too.
    fn adds_nothing_to(&self, other: NodeId, node: NodeId, scalars: &RegSet) -> bool {
        let (is_active, other_is_active) = (self.graph.nodes[node].is_active, self.graph.nodes[other].is_active);
        let (mut live, mut defined) = (self.live_out[node], self.defined_in[node]);
        // Beside an active lane, one that is masked off counts only for its scalars.
        if other_is_active && !is_active {
            live.retain(scalars);
            defined.intersect_with(scalars);
        }
        let (mut all_live, mut all_defined) = (self.live_out[other], self.defined_in[other]);
        other_is_active >= is_active && !all_live.union_with(&live) && !all_defined.union_with(&defined)
    }

    /// Statements are counted from the start of the run. `defined` is scratch space.
    fn visit_node(
        &self,
        code: Code,
        run: &Run,
        node: NodeId,
        defined: &mut Vec<RegSet>,
        mut visit: impl FnMut(usize, RegSet),
    ) {
        let (statements, is_active) = (&code.statements[run.statements.clone()], self.graph.nodes[node].is_active);
        defined.clear();
        let mut so_far = self.defined_in[node];
        for statement in statements {
            if let Some(inst) = statement.inst() {
                add_written(&mut so_far, code, inst, is_active);
            }
            defined.push(so_far);
        }
        let mut live = self.live_out[node];
        for (offset, statement) in statements.iter().enumerate().rev() {
            let mut in_use = live.regs();
            in_use.intersect_with(&defined[offset]);
            if let Some(inst) = statement.inst() {
                for regs in inst.instruction.written() {
                    in_use.insert_range(regs);
                }
                self.step_back(&mut live, code, inst, node);
            }
            visit(offset, in_use);
        }
    }
}

fn add_written(defined: &mut RegSet, code: Code, inst: &Inst, is_active: bool) {
    let runs = runs_for(&inst.instruction, is_active);
    for regs in inst.instruction.written().filter(|regs| runs || !regs.first.is_vector()) {
        defined.insert_range(regs);
    }
    if inst.instruction.op == Op::s_swappc_b64 && is_active {
        let received = inst.handover.as_ref().map(|handover| handover.received);
        defined.union_with(&received.unwrap_or_else(|| code.target.abi.argument_registers()));
    }
}
