//! Edges and phis.

use super::{Verdict, Verifier, require};
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Condition, Exit, File, Lanes, Phi, Stage};

const UNLOWER: &str = "write plain branches without `.lowered`, and Regatta will add the mask code";

impl Verifier<'_> {
    pub(super) fn check_edges(&self, id: BlockId) -> Verdict {
        let (function, block) = (self.function, &self.function[id]);
        let check = |holds, message| require(holds, block.span, message, UNLOWER);
        let (wave, lanes) = (block.exit.targets(), block.logical_targets());
        let is_reentered = wave.contains(&function.entry()) || lanes.contains(&function.entry());
        require(!is_reentered, block.span, "nothing may branch to the first block", "put a label after its code")?;
        let condition = if let Exit::Branch { condition, .. } = &block.exit { Some(condition) } else { None };
        if let Some(Condition::Mask(mask)) = condition {
            check(function.stage == Stage::Selected, "a lowered function cannot branch on a lane mask")?;
            let remedy = "compare first, as in `%c = v_cmp_ne_u32 0, %x`, and branch on that";
            require(mask.len() == 2 && self.is_in(mask, File::Scalar), block.span, "this is not a lane mask", remedy)?;
        }
        if function.stage == Stage::Selected {
            let is_plain = block.lanes == Lanes::WithWave && condition != Some(&Condition::Exec);
            let remedy = "branch on a lane mask, scc or vcc, or add `.lowered` if the mask code is complete";
            return require(is_plain, block.span, "mask blocks, `->` and `br exec` belong to lowered code", remedy);
        }
        check(self.linear.contains(id), "the wave never comes to this block")?;
        check(block.is_logical() == self.logical.contains(id), "lanes must come to every block but the mask blocks")?;
        for (targets, cfg) in [(wave, self.linear), (lanes, self.logical)] {
            let is_critical = targets.len() > 1 && targets.iter().any(|&target| cfg.preds(target).len() > 1);
            check(!is_critical, "in lowered code, no edge may lead from a branch straight to a join")?;
        }
        Ok(())
    }

    pub(super) fn check_phis(&self, id: BlockId) -> Verdict {
        self.function[id].phis.iter().try_for_each(|phi| self.check_phi(id, phi))
    }

    fn check_phi(&self, id: BlockId, phi: &Phi) -> Verdict {
        let fail = |message: String, remedy: &str| Err(Diagnostic::error(phi.span, message, remedy));
        let file = self.function.file(phi.def[0]);
        let is_whole = self.is_in(&phi.def, file) && !phi.def.iter().any(|value| value.is_undef());
        require(is_whole, phi.span, "a phi's result lies in one register file", "write a phi for each part")?;
        let group = self.function.group(phi.def[0]);
        let splits_mask = phi.def.iter().any(|&unit| self.function.is_mask(unit)) && phi.def != group.values();
        require(!splits_mask, phi.span, "a phi defines a whole lane mask or none of it", "give the mask its own phi")?;
        let preds = self.cfg(file).preds(id);
        let least = if self.function.stage == Stage::Selected { 1 } else { 2 };
        require(
            preds.len() >= least,
            phi.span,
            "this block is not a join, so it needs no phi",
            "use the input itself",
        )?;
        let mut labels: Vec<BlockId> = Vec::with_capacity(preds.len());
        for (pred, values) in phi.inputs.iter().filter(|(pred, _)| least == 2 || self.linear.contains(*pred)) {
            if values.len() != phi.def.len() || !self.is_in(values, file) {
                let (input, result) = (self.name(values), self.name(&phi.def));
                let message = format!("`{input}` is not {} {}(s), as `{result}` is", phi.def.len(), file.name());
                return fail(message, "give every input of the phi the same file and width");
            }
            if !self.cfg(file).succs(*pred).contains(&id) {
                let message = format!("`{}` does not branch to `{}`", self.label(*pred), self.label(id));
                return fail(message, "name the block whose branch, or whose end, leads here");
            }
            labels.push(*pred);
        }
        labels.sort_unstable();
        if let Some(twice) = labels.windows(2).find(|pair| pair[0] == pair[1]) {
            return fail(format!("the phi has two inputs from `{}`", self.label(twice[0])), "remove one");
        }
        match preds.iter().find(|pred| labels.binary_search(pred).is_err()).map(|&pred| self.label(pred)) {
            Some(label) => {
                fail(format!("the phi has no input from `{label}`"), &format!("add `[undef, {label}]`, say"))
            }
            None => Ok(()),
        }
    }
}
