//! The parts of the report that the compiler knows of its own code: budgets, the peak before allocation, and spills.

use rustc_hash::FxHashMap;

use super::calls::Reach;
use super::causes::{Mark, spill_place};
use super::form::{Particulars, workgroup_note};
use super::occupancy::Workgroup;
use super::{Compiled, FileReport, LiveValue, NodeId, Occupancy, Peak, Spill, Spills, counted, known};
use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::ir::text::Names;
use crate::ir::{Budget, Cause, File, SpillReason, Value};

/// A spill lists no more of its value's reloads, nor a reload more of its stores.
const MOST_PARTNERS: usize = 64;

/// An instruction that moves a spilled value to its place or back.
pub(super) struct SpillTransfer {
    /// Of its line.
    pub index: usize,
    pub is_store: bool,
    value: Value,
    reason: SpillReason,
    place: &'static str,
    registers: usize,
    pub loop_depth: u32,
}

impl Compiled<'_> {
    pub(super) fn particulars(&self, reach: &Reach) -> Particulars {
        let (usage, own) = (self.usage(), reach.own().registers);
        let vgprs = self.file_report(File::Vector, usage.registers.vector_total(), own.vector_total());
        Particulars {
            line: self.facts.line,
            usage,
            notes: self.notes(&vgprs, reach),
            vgprs,
            sgprs: self.file_report(File::Scalar, usage.registers.sgprs, own.sgprs),
            occupancy: self.occupancy(reach),
            spills: self.spills(),
            stack_object_bytes: self.function.object_bytes,
            dpp: self.dpp_moves().into_iter().map(|(_, outcome)| outcome).collect(),
        }
    }

    fn occupancy(&self, reach: &Reach) -> Option<Occupancy> {
        let (target, kernel, taken) = (self.function.target, self.function.kernel.as_ref()?, self.usage().registers);
        let workgroup = Workgroup {
            site: self.function.budget.site,
            work_items: kernel.max_workgroup_size,
            static_lds: kernel.lds_bytes,
            dynamic_lds: kernel.dynamic_lds_bytes,
            has_unknown_lds: kernel.has_unknown_lds(),
        };
        Some(Occupancy::with_callees(target, workgroup, taken, reach))
    }

    fn file_report(&self, file: File, used: u16, used_alone: u16) -> FileReport {
        let budget = self.limit(file);
        let crest = &self.facts.values.crests[file as usize];
        let mut order: Vec<usize> = (0..crest.live.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(crest.live[at].1));
        let value = |(id, registers): (NodeId, u32)| {
            let line = known(self.nodes()[id].line);
            LiveValue {
                id,
                name: self.name(id),
                registers,
                line,
                source: self.source_of(line),
                variable: self.variable(id),
                ..LiveValue::default()
            }
        };
        let values: Vec<LiveValue> = order.into_iter().map(|at| value(crest.live[at])).collect();
        let peak = Peak {
            registers: crest.live.iter().map(|(_, registers)| registers).sum(),
            line: known(crest.line),
            source: self.source_of(known(crest.line)),
            block: self.block_name(crest.block),
            loop_depth: Cycles::new(&Cfg::linear(self.allocated())).depth(crest.block),
            groups: self.groups(&values),
            values,
            ..Peak::default()
        };
        let final_peak = self.facts.code.most_in_use(file);
        let lost_to_alignment = used_alone.saturating_sub(final_peak);
        FileReport {
            used,
            budget: budget.count,
            budget_set_by: budget.set_by.clone(),
            peak,
            final_peak,
            lost_to_alignment,
        }
    }

    pub(crate) fn variable(&self, node: NodeId) -> Option<String> {
        self.namer().variable(&self.function.group(self.nodes()[node].first).values())
    }

    /// What to call a value where there is room for one name: the author's, if debug information has it.
    pub fn label(&self, node: NodeId) -> String {
        self.variable(node).map_or_else(|| self.name(node), |variable| variable.replace(char::is_control, " "))
    }

    pub(super) fn spill_transfers(&self) -> impl Iterator<Item = SpillTransfer> {
        let code = &self.facts.code;
        self.insts().filter_map(|(index, inst)| {
            let (Cause::Spill(value, reason) | Cause::Reload(value, reason)) = inst.cause else { return None };
            let (place, registers) = spill_place(inst)?;
            let (is_store, loop_depth) = (matches!(inst.cause, Cause::Spill(..)), code.loop_depth(index));
            Some(SpillTransfer { index, is_store, value, reason, place, registers, loop_depth })
        })
    }

    fn spills(&self) -> Spills {
        let code = &self.facts.code;
        let node = |transfer: &SpillTransfer| self.facts.values.node(transfer.value);
        // Spills of one value to different places have nothing to do with each other.
        let key = |transfer: &SpillTransfer, is_store| (node(transfer), transfer.place, is_store);
        let mut lines: FxHashMap<_, Vec<u32>> = FxHashMap::default();
        for transfer in self.spill_transfers().filter(|transfer| node(transfer).is_some()) {
            lines.entry(key(&transfer, transfer.is_store)).or_default().push(code.number(transfer.index));
        }
        let describe = |transfer: SpillTransfer| {
            let partners = lines.get(&key(&transfer, !transfer.is_store)).into_iter().flatten();
            Spill {
                kind: if transfer.is_store { Mark::Spill } else { Mark::Reload },
                value: self.value_name(transfer.value),
                variable: self.function.variable(transfer.value).map(|variable| variable.name.clone()),
                value_source: self.source_of(node(&transfer).map(|node| self.nodes()[node].line)),
                registers: transfer.registers,
                reason: self.spill_reason(transfer.value, transfer.reason),
                loop_depth: transfer.loop_depth,
                place: transfer.place,
                slot: None,
                is_guess: false,
                paired_with: partners.take(MOST_PARTNERS).copied().collect(),
                line: known(code.lines[transfer.index].source_line),
                assembly_line: code.number(transfer.index),
                source: code.source(transfer.index),
            }
        };
        let rematerialized = self.insts().filter(|(_, inst)| Mark::of(inst) == Some(Mark::Remat)).count();
        let scratch_bytes = self.function.frame_bytes.saturating_sub(self.function.object_bytes);
        Spills::new(self.spill_transfers().map(describe).collect(), rematerialized, scratch_bytes)
    }

    fn notes(&self, vgprs: &FileReport, reach: &Reach) -> Vec<String> {
        let FileReport { used, budget, budget_set_by, peak, .. } = vgprs;
        let used_alone = reach.own().registers.vector_total();
        let mut notes = Vec::new();
        let work_items = self.function.kernel.as_ref().map_or(1, |kernel| kernel.max_workgroup_size);
        let target = self.function.target;
        let mut by_workgroup = Budget::whole(target);
        by_workgroup.site = self.function.budget.site;
        by_workgroup.fit_workgroup(work_items);
        if *budget < target.registers.vector_total() {
            notes.push(match *budget == by_workgroup.vgprs.count {
                true => workgroup_note(target, by_workgroup.site, work_items, *budget),
                false => format!(
                    "A SIMD has {} VGPRs per lane, but {budget_set_by} limits this function to {budget}.",
                    target.unit.vector_registers
                ),
            });
        }
        if peak.registers > u32::from(*budget) {
            let excess = peak.registers - u32::from(*budget);
            notes.push(format!("At its peak the code asks for {} VGPRs, {excess} more than that.", peak.registers));
        }
        if let Some(call) = reach.unknown_call(self.usage().registers) {
            notes.push(format!(
                "The whole budget and a stack of unknown size are reserved for {call}, since code outside this file \
                 may take any register. The code in this file takes {} VGPRs.",
                reach.known_registers().vector_total()
            ));
        } else if !reach.own().external.is_empty() {
            notes.push(format!(
                "It calls {} outside this file, which may take any register of the budget and a stack of unknown \
                 size. Alone it takes {used_alone} VGPRs.",
                counted(reach.own().external.len(), "function")
            ));
        } else if *used > used_alone {
            notes.push(format!("The functions it calls raise its VGPRs from {used_alone} to {used}."));
        }
        notes
    }
}
