//! The report in a few lines, for a terminal.

use std::fmt::{self, Display, Formatter};

use super::{FileReport, FunctionReport, Report, counted};

const VALUES_SHOWN: usize = 8;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.functions.iter().try_for_each(|function| writeln!(f, "{function}"))?;
        writeln!(f, "{}", self.caveat)
    }
}

impl Display for FunctionReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let kind = if self.is_kernel { "kernel" } else { "function" };
        writeln!(f, "{kind} {}: {}", self.name.escape_debug(), counted(self.instructions, "instruction"))?;
        for (name, file) in [("VGPRs", &self.vgprs), ("SGPRs", &self.sgprs)] {
            let FileReport { used, budget, budget_set_by, .. } = file;
            match &self.registers_reserved_for {
                Some(call) => {
                    writeln!(f, "  {name}      {used}, reserved for {call}; the budget is set by {budget_set_by}")?
                }
                None => writeln!(f, "  {name}      {used} of {budget}, set by {budget_set_by}")?,
            }
        }
        if let Some(occupancy) = &self.occupancy {
            writeln!(f, "  occupancy  {} per SIMD. {}", counted(occupancy.waves as usize, "wave"), occupancy.advice)?;
        }
        write_peak(f, &self.vgprs)?;
        let spills = &self.spills_with_callees;
        match spills.stores + spills.reloads {
            0 => writeln!(f, "  spills     none")?,
            _ => writeln!(f, "  spills     {} stored, {} reloaded. {}", spills.stores, spills.reloads, spills.verdict)?,
        }
        let (spill_bytes, object_bytes) = (self.spills.scratch_bytes, self.stack_object_bytes);
        let callee_bytes = spills.scratch_bytes.saturating_sub(spill_bytes + object_bytes);
        if spills.scratch_bytes > 0 {
            write!(f, "  scratch    {spill_bytes} bytes per lane for spills, {object_bytes} for stack objects")?;
            if callee_bytes > 0 {
                write!(f, ", {callee_bytes} for callees")?;
            }
            writeln!(f, "{}", if spills.has_dynamic_stack { ", and a stack of unknown size" } else { "" })?;
        }
        if !self.external_calls.is_empty() {
            writeln!(f, "  external   {}", self.external_calls.join(", ").escape_debug())?;
        }
        Ok(())
    }
}

fn write_peak(f: &mut Formatter, FileReport { peak, .. }: &FileReport) -> fmt::Result {
    write!(f, "  peak       {} live", counted(peak.registers as usize, "VGPR"))?;
    peak.line.iter().try_for_each(|line| write!(f, " at line {line}"))?;
    for (index, value) in peak.values.iter().take(VALUES_SHOWN).enumerate() {
        write!(f, "{} {}", if index == 0 { ":" } else { "" }, value.name)?;
    }
    match peak.values.len().saturating_sub(VALUES_SHOWN) {
        0 => writeln!(f),
        more => writeln!(f, " and {more} more"),
    }
}
