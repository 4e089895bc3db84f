//! The report: registers, occupancy, pressure and spills, function by function.

use super::calls::Reach;
use super::causes::{Mark, spill_place};
use super::{DppMove, Explanation, NodeId, Occupancy, SpillsWithCallees, Subject, counted, known};
use crate::Allocator;
use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::registers::RegisterCounts;
use crate::ir::text::Names;
use crate::ir::{Budget, Cause, File, SpillReason, Value};

/// Fields may be added within a version, but none is removed or changes its meaning.
const VERSION: u32 = 1;

const CAVEAT: &str =
    "This is Regatta's allocation, not LLVM's: pressure and budgets carry over roughly, single spills do not.";

outputs! {
    /// Lines count from 1.
    pub struct Report {
        pub version: u32,
        pub allocator: Allocator,
        pub caveat: &'static str,
        pub functions: Vec<FunctionReport>,
    }

    pub struct FunctionReport {
        pub name: String,
        pub is_kernel: bool,
        pub line: u32,
        pub assembly_line: u32,
        pub instructions: usize,
        /// VGPRs and AGPRs together.
        pub vgprs: FileReport,
        /// Without those that the hardware adds.
        pub sgprs: FileReport,
        pub agprs: u16,
        /// Only a kernel has one.
        pub occupancy: Option<Occupancy>,
        /// In its own code.
        pub spills: Spills,
        pub spills_with_callees: SpillsWithCallees,
        /// Scratch per lane for the input's own arrays and variables.
        pub stack_object_bytes: u32,
        pub inserted: Inserted,
        pub dpp: Vec<DppMove>,
        /// The functions that it calls, or takes the address of, and that the file does not define.
        pub external_calls: Vec<String>,
        /// The call, if any, for which a kernel reserves its whole budget, in words.
        pub registers_reserved_for: Option<String>,
        /// Why the budget and the use are what they are, in words.
        pub notes: Vec<String>,
    }

    pub struct FileReport {
        /// One more than the highest register, those of callees included.
        pub used: u16,
        pub budget: u16,
        pub budget_set_by: String,
        pub peak: Peak,
        /// The most that the final code has in use at once.
        pub final_peak: u16,
        /// Registers that the function takes beyond the most it ever has live: gaps that aligned tuples and fixed
        /// registers leave.
        pub lost_to_alignment: u16,
    }

    /// The most registers that the code asks for at once, before any is spilled.
    pub struct Peak {
        pub registers: u32,
        pub line: Option<u32>,
        pub block: String,
        pub loop_depth: u32,
        /// The widest first.
        pub values: Vec<LiveValue>,
    }

    pub struct LiveValue {
        pub id: NodeId,
        pub name: String,
        pub registers: u32,
        pub line: Option<u32>,
        /// Its name in the source language, where debug information gives one.
        pub variable: Option<String>,
    }

    pub struct Spills {
        pub stores: usize,
        pub reloads: usize,
        pub rematerialized: usize,
        /// Stores and reloads inside a loop.
        pub in_loops: usize,
        /// Per lane, for spills and saved registers.
        pub scratch_bytes: u32,
        pub verdict: String,
        pub list: Vec<Spill>,
    }

    pub struct Spill {
        /// `spill` or `reload`.
        pub kind: Mark,
        pub value: String,
        pub registers: usize,
        pub reason: String,
        pub loop_depth: u32,
        /// `lane`, `AGPR` or `scratch`.
        pub place: &'static str,
        pub line: Option<u32>,
        pub assembly_line: u32,
    }

    pub struct Inserted {
        pub copies: usize,
        pub waits: usize,
        pub nops: usize,
        pub hazards: Vec<Nop>,
    }

    pub struct Nop {
        pub assembly_line: u32,
        pub reason: String,
    }
}

/// An instruction that moves a spilled value to its place or back.
pub(super) struct SpillTransfer {
    /// Of its line.
    index: usize,
    pub is_store: bool,
    value: Value,
    reason: SpillReason,
    place: &'static str,
    registers: usize,
    pub loop_depth: u32,
}

impl Explanation {
    pub fn report(&self) -> Report {
        let functions = self.functions().map(|subject| subject.report()).collect();
        Report { version: VERSION, allocator: self.options.allocator, caveat: CAVEAT, functions }
    }
}

impl Subject<'_> {
    pub fn report(&self) -> FunctionReport {
        let (function, code) = (self.function, &self.facts.code);
        let (registers, reach, spills) = (self.usage().registers, self.reach(), self.spills());
        let own = RegisterCounts::of(function);
        let mut report = FunctionReport {
            name: function.name.clone(),
            is_kernel: function.kernel.is_some(),
            line: self.facts.line,
            assembly_line: code.number(0),
            instructions: code.lines.iter().filter(|line| line.op.is_some()).count(),
            vgprs: self.file_report(File::Vector, registers.vector_total(), own.vector_total()),
            sgprs: self.file_report(File::Scalar, registers.sgprs, own.sgprs),
            agprs: registers.agprs,
            occupancy: self.occupancy(&reach),
            spills_with_callees: reach.spills(&spills.verdict),
            spills,
            stack_object_bytes: function.object_bytes,
            inserted: self.inserted(),
            dpp: self.dpp_moves().into_iter().map(|(_, outcome)| outcome).collect(),
            external_calls: self.external_calls(),
            registers_reserved_for: reach.unknown_call(),
            notes: Vec::new(),
        };
        report.notes = self.notes(&report, own.vector_total(), reach.known_registers().vector_total());
        report
    }

    /// The advice says so if the registers to free are not the kernel's own.
    fn occupancy(&self, reach: &Reach) -> Option<Occupancy> {
        let (target, kernel) = (self.function.target, self.function.kernel.as_ref()?);
        let mut occupancy = Occupancy::of(target, kernel, self.usage().registers);
        if occupancy.is_limited_by_registers()
            && let Some(call) = reach.unknown_call()
        {
            let known = counted(Occupancy::of(target, kernel, reach.known_registers()).waves as usize, "wave");
            occupancy.advice = format!(
                "The whole register budget is reserved for {call}. Link the callee in, or inline it: the code in this \
                 file allows {known}"
            );
        } else if occupancy.next.as_ref().is_some_and(|next| next.vgprs_to_free > 0)
            && let Some(callee) = reach.widest_callee()
        {
            occupancy.advice += &format!(". Its callee {} takes the most VGPRs", callee.escape_debug());
        }
        Some(occupancy)
    }

    fn file_report(&self, file: File, used: u16, used_alone: u16) -> FileReport {
        let budget = self.limit(file);
        let crest = &self.facts.values.crests[file as usize];
        let mut order: Vec<usize> = (0..crest.live.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(crest.live[at].1));
        let value = |(id, registers): (NodeId, u32)| {
            let node = &self.nodes()[id];
            LiveValue { id, name: self.name(id), registers, line: known(node.line), variable: self.variable(id) }
        };
        let peak = Peak {
            registers: crest.live.iter().map(|(_, registers)| registers).sum(),
            line: known(crest.line),
            block: self.block_name(crest.block),
            loop_depth: Cycles::new(&Cfg::linear(self.allocated())).depth(crest.block),
            values: order.into_iter().map(|at| value(crest.live[at])).collect(),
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
        let describe = |transfer: SpillTransfer| Spill {
            kind: if transfer.is_store { Mark::Spill } else { Mark::Reload },
            value: self.value_name(transfer.value),
            registers: transfer.registers,
            reason: self.spill_reason(transfer.value, transfer.reason),
            loop_depth: transfer.loop_depth,
            place: transfer.place,
            line: known(code.lines[transfer.index].source_line),
            assembly_line: code.number(transfer.index),
        };
        let list: Vec<Spill> = self.spill_transfers().map(describe).collect();
        let stores = list.iter().filter(|spill| spill.kind == Mark::Spill).count();
        let in_loops = list.iter().filter(|spill| spill.loop_depth > 0).count();
        let verdict = match list.iter().map(|spill| spill.loop_depth).max() {
            None => "Every value stays in a register".into(),
            Some(0) => "None is inside a loop".into(),
            Some(depth) => format!("{in_loops} of {} inside loops, the deepest at depth {depth}", list.len()),
        };
        Spills {
            stores,
            reloads: list.len() - stores,
            rematerialized: self.count(Mark::Remat),
            in_loops,
            scratch_bytes: self.function.frame_bytes.saturating_sub(self.function.object_bytes),
            verdict,
            list,
        }
    }

    fn count(&self, mark: Mark) -> usize {
        self.insts().filter(|(_, inst)| Mark::of(inst) == Some(mark)).count()
    }

    fn inserted(&self) -> Inserted {
        let nops = self.insts().filter(|(_, inst)| Mark::of(inst) == Some(Mark::Nop));
        let hazards: Vec<_> = nops
            .map(|(index, inst)| Nop { assembly_line: self.facts.code.number(index), reason: self.cause(inst) })
            .collect();
        Inserted { copies: self.count(Mark::Copy), waits: self.count(Mark::Wait), nops: hazards.len(), hazards }
    }

    fn notes(&self, report: &FunctionReport, used_alone: u16, used_in_file: u16) -> Vec<String> {
        let FileReport { used, budget, budget_set_by, peak, .. } = &report.vgprs;
        let mut notes = Vec::new();
        let work_items = self.function.kernel.as_ref().map_or(1, |kernel| kernel.max_workgroup_size);
        let target = self.function.target;
        let (file_size, simds) = (target.unit.vector_registers, target.unit.simds);
        let mut by_workgroup = Budget::whole(target);
        by_workgroup.fit_workgroup(work_items);
        if u32::from(*budget) < target.registers.vector_total().into() {
            let waves = target.workgroup_waves(work_items);
            notes.push(match *budget == by_workgroup.vgprs.count {
                true => format!(
                    "A SIMD has {file_size} VGPRs per lane, which its waves share. A whole workgroup must fit \
                     on the {simds} SIMDs of one compute unit: its {waves} waves put {} on a SIMD, which leaves {budget} \
                     for each. A smaller workgroup (__launch_bounds__, reqd_work_group_size, num_warps) raises the \
                     budget.",
                    waves.div_ceil(simds)
                ),
                false => format!(
                    "A SIMD has {file_size} VGPRs per lane, but {budget_set_by} limits this function to \
                     {budget}."
                ),
            });
        }
        if peak.registers > u32::from(*budget) {
            let excess = peak.registers - u32::from(*budget);
            notes.push(format!("At its peak the code asks for {} VGPRs, {excess} more than that.", peak.registers));
        }
        if let Some(call) = &report.registers_reserved_for {
            notes.push(format!(
                "The whole budget and a stack of unknown size are reserved for {call}, since code outside this file \
                 may take any register. The code in this file takes {used_in_file} VGPRs."
            ));
        } else if !report.external_calls.is_empty() {
            notes.push(format!(
                "It calls {} outside this file, which may take any register of the budget and a stack of unknown \
                 size. Alone it takes {used_alone} VGPRs.",
                counted(report.external_calls.len(), "function")
            ));
        } else if *used > used_alone {
            notes.push(format!("The functions it calls raise its VGPRs from {used_alone} to {used}."));
        }
        notes
    }
}
