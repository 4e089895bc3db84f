//! Edges, returns and phis.

use super::{Verdict, Verifier, fail};
use crate::ir::{Block, BlockId, Condition, Exit, File, Lanes, Phi};
use crate::target::Op;

/// The remedy for mask code that is wrong.
const LEAVE_LOWERING_TO_US: &str = "write plain branches without `.lowered`, and Regatta will add the mask code";

impl Verifier<'_> {
    pub(super) fn check_edges(&self, id: BlockId) -> Verdict {
        let block = &self.function[id];
        let entry = self.function.entry();
        if block.exit.targets().contains(&entry) || block.logical_targets().contains(&entry) {
            return fail(block.span, "nothing may branch to the first block", "put a label after its code");
        }
        if self.is_lowered { self.check_lowered_edges(id, block) } else { self.check_selected_edges(block) }
    }

    fn check_selected_edges(&self, block: &Block) -> Verdict {
        if let Exit::Branch { condition: Condition::Mask(mask), .. } = &block.exit
            && (mask.len() != self.target.mask_size() || !self.is_in(mask, File::Scalar))
        {
            let remedy = "compare first, as in `%c = v_cmp_ne_u32 0, %x`, and branch on that";
            return fail(block.span, "this is not a lane mask", remedy);
        }
        if block.lanes != Lanes::WithWave || matches!(block.exit, Exit::Branch { condition: Condition::Exec, .. }) {
            let remedy = "branch on a lane mask, scc or vcc, or add `.lowered` if the mask code is complete";
            return fail(block.span, "mask blocks, `->` and `br exec` belong to lowered code", remedy);
        }
        Ok(())
    }

    fn check_lowered_edges(&self, id: BlockId, block: &Block) -> Verdict {
        let has_critical_edge = |file: File| {
            let (cfg, targets) = (self.cfg(file), self.cfg(file).succs(id));
            targets.len() > 1 && targets.iter().any(|&target| cfg.preds(target).len() > 1)
        };
        let problem = if matches!(block.exit, Exit::Branch { condition: Condition::Mask(_), .. }) {
            "a lowered function cannot branch on a lane mask"
        } else if !self.linear.contains(id) {
            "the wave never comes to this block"
        } else if block.is_logical() != self.logical.contains(id) {
            "lanes must come to every block but the mask blocks"
        } else if File::BOTH.into_iter().any(has_critical_edge) {
            "in lowered code, no edge may lead from a branch straight to a join"
        } else {
            return Ok(());
        };
        fail(block.span, problem, LEAVE_LOWERING_TO_US)
    }

    /// Only a `ret` keeps the return address alive and gets an epilogue, so a function cannot end without one.
    pub(super) fn check_returns(&self) -> Verdict {
        if self.function.kernel.is_some() {
            return Ok(());
        }
        let blocks = || self.blocks().map(|block| &self.function[block]);
        let has_ret = |block: &Block| block.insts.last().is_some_and(|last| last.op == Op::ret);
        let Some(bare_end) = blocks().find(|block| block.exit == Exit::Return && !has_ret(block)) else {
            return Ok(());
        };
        // Where lanes can part, structurization leads every end to one `ret`, if there is any.
        let parts_lanes = |block: &Block| matches!(block.exit, Exit::Branch { condition: Condition::Mask(_), taken, otherwise } if taken != otherwise);
        if blocks().any(parts_lanes) && blocks().any(has_ret) {
            return Ok(());
        }
        let address = self.target.abi.return_address;
        let remedy = format!("end it with `ret %address@{address}`, where `entry` defines `%address@{address}`");
        let span = if bare_end.span.is_empty() { self.function.span } else { bare_end.span };
        fail(span, "the function ends here without a `ret`", remedy)
    }

    pub(super) fn check_phi(&self, block: BlockId, phi: &Phi) -> Verdict {
        let file = self.function.file(phi.def[0]);
        if !self.is_in(&phi.def, file) || phi.def.iter().any(|value| value.is_undef()) {
            return fail(phi.span, "a phi's result lies in one register file", "write a phi for each part");
        }
        // Exec lowering merges a mask lane by lane, and must know which phis those are.
        let has_mask_unit = phi.def.iter().any(|&unit| self.function.is_mask(unit));
        if has_mask_unit && phi.def != self.function.group(phi.def[0]).values() {
            return fail(phi.span, "a phi defines a whole lane mask or none of it", "give the mask its own phi");
        }
        // The passes after exec lowering count on finding phis only at joins.
        let fewest_preds = if self.is_lowered { 2 } else { 1 };
        if self.cfg(file).preds(block).len() < fewest_preds {
            return fail(phi.span, "this block is not a join, so it needs no phi", "use the input itself");
        }
        self.check_phi_inputs(block, phi, file)
    }

    /// A phi has one input for each predecessor in its file's CFG, and no others.
    fn check_phi_inputs(&self, block: BlockId, phi: &Phi, file: File) -> Verdict {
        let cfg = self.cfg(file);
        let mut named_preds = Vec::with_capacity(phi.inputs.len());
        for (pred, values) in phi.inputs.iter().filter(|(pred, _)| self.is_checked(*pred)) {
            if values.len() != phi.def.len() || !self.is_in(values, file) {
                let (input, result) = (self.name(values), self.name(&phi.def));
                let message = format!("`{input}` is not {} {}(s), as `{result}` is", phi.def.len(), file.name());
                return fail(phi.span, message, "give every input of the phi the same file and width");
            }
            if !cfg.succs(*pred).contains(&block) {
                let message = format!("`{}` does not branch to `{}`", self.label(*pred), self.label(block));
                return fail(phi.span, message, "name the block whose branch, or whose end, leads here");
            }
            named_preds.push(*pred);
        }

        named_preds.sort_unstable();
        if let Some(twice) = named_preds.windows(2).find(|pair| pair[0] == pair[1]) {
            return fail(phi.span, format!("the phi has two inputs from `{}`", self.label(twice[0])), "remove one");
        }
        if let Some(&missing) = cfg.preds(block).iter().find(|pred| named_preds.binary_search(pred).is_err()) {
            let label = self.label(missing);
            return fail(
                phi.span,
                format!("the phi has no input from `{label}`"),
                format!("add `[undef, {label}]`, say"),
            );
        }
        Ok(())
    }
}
