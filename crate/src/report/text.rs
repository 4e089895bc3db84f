//! The report in a few lines, for a terminal.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::{
    FileReport, Finding, FunctionReport, LiveValue, Loop, Mark, Peak, PeakGroup, Report, Source, Spills, counted,
};

const VALUES_SHOWN: usize = 8;
const SOURCES_SHOWN: usize = 4;
const IDLE_VALUES_SHOWN: usize = 4;
const LOOPS_SHOWN: usize = 12;
const FINDINGS_SHOWN: usize = 3;
/// Before a line that goes on from the one above.
const INDENT: &str = "            ";

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for function in &self.functions {
            write!(f, "{function}")?;
            // The notes on a compile explain a budget, which its lines already name.
            for note in function.notes.iter().filter(|_| self.allocator.is_none()) {
                writeln!(f, "  note       {note}")?;
            }
            writeln!(f)?;
        }
        writeln!(f, "{}", self.caveat)
    }
}

impl Display for FunctionReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let kind = if self.is_kernel { "kernel" } else { "function" };
        writeln!(f, "{kind} {}: {}", self.display_name.escape_debug(), counted(self.instructions, "instruction"))?;
        if self.display_name != self.name {
            writeln!(f, "  symbol     {}", self.name.escape_debug())?;
        }
        if let Some(object) = &self.code_object {
            writeln!(f, "  in         {}", object.escape_debug())?;
        }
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
            let (bound, waves) = (if occupancy.is_ceiling { "at most " } else { "" }, occupancy.waves as usize);
            writeln!(f, "  occupancy  {bound}{} per SIMD. {}", counted(waves, "wave"), occupancy.advice)?;
        }
        write_peak(f, &self.vgprs.peak)?;
        let spills = &self.spills_with_callees;
        match spills.stores + spills.reloads {
            0 => writeln!(f, "  spills     none")?,
            _ => writeln!(f, "  spills     {} stored, {} reloaded. {}", spills.stores, spills.reloads, spills.verdict)?,
        }
        write_spill_places(f, &self.spills)?;
        let (spill_bytes, object_bytes) = (self.spills.scratch_bytes, self.stack_object_bytes);
        let callee_bytes = spills.scratch_bytes.saturating_sub(spill_bytes.saturating_add(object_bytes));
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
        write_loops(f, &self.loops)?;
        write_findings(f, &self.findings)
    }
}

/// The first few of each kind and rule, so that one habit of a program does not bury its other faults.
fn write_findings(f: &mut Formatter, findings: &[Finding]) -> fmt::Result {
    let mut sorted: Vec<&Finding> = findings.iter().collect();
    sorted.sort_by_key(|finding| (finding.kind, &finding.rule));
    for alike in sorted.chunk_by(|a, b| (a.kind, &a.rule) == (b.kind, &b.rule)) {
        for finding in alike.iter().take(FINDINGS_SHOWN) {
            let (line, source) = (finding.assembly_line, in_brackets(&finding.source));
            writeln!(f, "  finding    line {line}{source}: {}; {}", finding.message, finding.remedy)?;
        }
        write_rest(f, alike.len(), FINDINGS_SHOWN)?;
    }
    Ok(())
}

fn in_brackets(source: &Option<Source>) -> String {
    source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default()
}

fn write_rest(f: &mut Formatter, count: usize, shown: usize) -> fmt::Result {
    if count > shown { writeln!(f, "{INDENT} and {} more, which the report lists", count - shown) } else { Ok(()) }
}

fn write_peak(f: &mut Formatter, peak: &Peak) -> fmt::Result {
    write!(f, "  peak       {} live", counted(peak.registers as usize, "VGPR"))?;
    match (peak.line, &peak.source) {
        (_, Some(source)) if !peak.groups.is_empty() => write!(f, " at {source}")?,
        (Some(line), source) => write!(f, " at line {line}{}", in_brackets(source))?,
        (None, _) => {}
    }
    if peak.spilled > 0 {
        write!(f, ", and {} more in scratch", peak.spilled)?;
    }
    if !peak.kinds.is_empty() {
        writeln!(f)?;
        return write_kinds(f, peak);
    }
    if !peak.groups.is_empty() {
        writeln!(f)?;
        for PeakGroup { registers, description, .. } in peak.groups.iter().take(VALUES_SHOWN) {
            writeln!(f, "{INDENT} {registers:3} {} {description}", if *registers == 1 { "holds" } else { "hold" })?;
        }
        return write_rest(f, peak.groups.len(), VALUES_SHOWN);
    }
    for (index, value) in peak.values.iter().take(VALUES_SHOWN).enumerate() {
        write!(f, "{} {}", if index == 0 { ":" } else { "" }, value.name)?;
    }
    match peak.values.len().saturating_sub(VALUES_SHOWN) {
        0 => writeln!(f),
        more => writeln!(f, " and {more} more"),
    }
}

/// A line for each kind of value, and one for those that have lain idle the longest.
fn write_kinds(f: &mut Formatter, peak: &Peak) -> fmt::Result {
    for kind in &peak.kinds {
        write!(f, "{INDENT} {:3} for {}", kind.registers, kind.kind)?;
        if kind.idle_registers > 0 {
            write!(f, ", {} of them unused in this loop", kind.idle_registers)?;
        }
        let values = peak.values.iter().filter(|value| value.kind == Some(kind.kind));
        writeln!(f, "{}", made_at(values.map(|value| (&value.source, value.registers as usize))))?;
    }
    let mut idle: Vec<&LiveValue> = peak.values.iter().filter(|value| value.idle > Some(0)).collect();
    idle.sort_by_key(|value| Reverse(value.idle));
    let describe = |value: &&LiveValue| format!("{} for {}", value.name, value.idle.unwrap_or(0));
    match idle.iter().take(IDLE_VALUES_SHOWN).map(describe).collect::<Vec<_>>().join(", ") {
        longest if longest.is_empty() => Ok(()),
        longest => writeln!(f, "  idle       {longest} instructions"),
    }
}

/// The lines of the source with the largest counts, or nothing without debug information.
fn made_at<'a>(counts: impl Iterator<Item = (&'a Option<Source>, usize)>) -> String {
    let mut sums = BTreeMap::<&Source, usize>::new();
    for (source, count) in counts.filter_map(|(source, count)| Some((source.as_ref()?, count))) {
        *sums.entry(source).or_default() += count;
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|&(_, sum)| Reverse(sum));
    let shown: Vec<String> = sums.iter().take(SOURCES_SHOWN).map(|(source, sum)| format!("{source} ({sum})")).collect();
    match sums.len() {
        0 => String::new(),
        count if count > SOURCES_SHOWN => format!("; made at {} and elsewhere", shown.join(", ")),
        _ => format!("; made at {}", shown.join(", ")),
    }
}

fn write_spill_places(f: &mut Formatter, spills: &Spills) -> fmt::Result {
    for (place, name) in [("scratch", "scratch"), ("AGPR", "AGPRs"), ("lane", "lanes")] {
        let stores = || spills.list.iter().filter(|spill| spill.kind == Mark::Spill && spill.place == place);
        if let count @ 1.. = stores().count() {
            let mut variables: Vec<String> = Vec::new();
            for variable in stores().filter_map(|spill| Some(format!("`{}`", spill.variable.as_ref()?.escape_debug())))
            {
                variables
                    .extend((variables.len() <= VALUES_SHOWN && !variables.contains(&variable)).then_some(variable));
            }
            variables.get_mut(VALUES_SHOWN).into_iter().for_each(|beyond| *beyond = "and others".into());
            let named = if variables.is_empty() { String::new() } else { format!(": {}", variables.join(", ")) };
            let nameless = stores().filter(|spill| spill.variable.is_none());
            writeln!(
                f,
                "{INDENT} {count:3} to {name}{named}{}",
                made_at(nameless.map(|spill| (&spill.value_source, 1)))
            )?;
        }
    }
    Ok(())
}

/// Where there are many, those that spill most and then those with most matrix products.
fn write_loops(f: &mut Formatter, loops: &[Loop]) -> fmt::Result {
    if loops.is_empty() {
        return Ok(());
    }
    let mut shown: Vec<&Loop> = loops.iter().collect();
    shown.sort_by_key(|it| Reverse((it.spills + it.reloads, it.matrix, it.depth, it.instructions)));
    shown.truncate(LOOPS_SHOWN);
    shown.sort_by_key(|it| it.assembly_line);
    writeln!(f, "  loops        line  depth  instructions  matrix  moves  spills  reloads  waits  peak")?;
    for Loop {
        assembly_line: line, depth, instructions, matrix, moves, spills, reloads, waits, peak, source, ..
    } in shown
    {
        write!(
            f,
            "{INDENT}{line:7}{depth:7}{instructions:14}{matrix:8}{moves:7}{spills:8}{reloads:9}{waits:7}{peak:6}"
        )?;
        writeln!(f, "{}", source.as_ref().map(|source| format!("  {source}")).unwrap_or_default())?;
    }
    write_rest(f, loops.len(), LOOPS_SHOWN)
}
