//! Two functions' instructions side by side, without regard to the numbers of registers or the names of labels.

use std::fmt::Write;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::pair_up;
use crate::mc::{Inst, Kind};
use crate::report::Subject;
use crate::target::{Arg, Bank};

/// The rows that are shown on each side of a change.
const CONTEXT: usize = 2;

outputs! {
    /// The lines of the two assemblies that stand side by side.
    #[derive(Copy)]
    pub struct AlignedRow {
        pub old: Option<u32>,
        pub new: Option<u32>,
        /// They differ in more than registers and labels, or one is missing.
        pub changed: bool,
    }
}

/// Rows for the instructions, and for the labels that start a block.
pub fn align(old: &Subject, new: &Subject) -> Vec<AlignedRow> {
    let ((old_lines, old_shapes), (new_lines, new_shapes)) = (shapes(old), shapes(new));
    let row = |(before, after): (Option<usize>, Option<usize>)| AlignedRow {
        old: before.map(|at| old_lines[at]),
        new: after.map(|at| new_lines[at]),
        changed: before.map(|at| old_shapes[at]) != after.map(|at| new_shapes[at]),
    };
    pair_up(&old_shapes, &new_shapes).into_iter().map(row).collect()
}

/// The lines that take part, and a hash of what counts of each.
fn shapes(subject: &Subject) -> (Vec<u32>, Vec<u64>) {
    let (code, flow) = (subject.code(), &subject.code().inspection.flow);
    let mut is_target = vec![false; code.lines.len()];
    is_target[0] = true;
    for taken in flow.blocks.values().filter_map(|block| block.taken) {
        is_target[flow.blocks[taken].statements.start] = true;
    }
    let mut shapes = (Vec::new(), Vec::new());
    for (index, statement) in subject.statements().iter().enumerate() {
        let shape = match &statement.kind {
            Kind::Inst(inst) => shape(inst),
            Kind::Word(word) => (*word).into(),
            Kind::Label(_) if is_target[index] => u64::MAX,
            _ => continue,
        };
        shapes.extend([(code.number(index), shape)]);
    }
    shapes
}

fn shape(Inst { instruction, .. }: &Inst) -> u64 {
    let mut hasher = FxHasher::default();
    (instruction.op, instruction.modifiers, instruction.source_modifiers).hash(&mut hasher);
    for arg in instruction.args {
        std::mem::discriminant(&arg).hash(&mut hasher);
        match arg {
            // Whether a mask is in vcc or in other SGPRs is the allocator's choice too.
            Arg::Regs(regs) if regs.first.bank() == Bank::Sgpr || regs.first == crate::target::Reg::VCC => {
                regs.size.hash(&mut hasher)
            }
            Arg::Regs(regs) if regs.first.bank() == Bank::Special => regs.hash(&mut hasher),
            Arg::Regs(regs) => (regs.first.bank(), regs.size).hash(&mut hasher),
            Arg::Imm(bits) => bits.hash(&mut hasher),
            Arg::Off | Arg::Symbol => {}
        }
    }
    hasher.finish()
}

/// The changes between two functions, as `diff -u` would show them. It is empty if only registers and labels differ.
pub fn unified(old: &Subject, new: &Subject) -> String {
    let rows = align(old, new);
    let is_shown =
        |at: usize| rows[at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1)].iter().any(|row| row.changed);
    let shown: Vec<usize> = (0..rows.len()).filter(|&at| is_shown(at)).collect();
    let mut out = String::new();
    let write_line = |out: &mut String, sign: char, subject: &Subject, line: u32| {
        let text = subject.explanation().assembly_line(line);
        _ = writeln!(out, "{sign} {}", text.trim().replace(char::is_control, " "));
    };
    for hunk in shown.chunk_by(|a, b| a + 1 == *b) {
        let rows = &rows[hunk[0]..][..hunk.len()];
        let first = |side: fn(&AlignedRow) -> Option<u32>| rows.iter().find_map(side).unwrap_or(0);
        _ = writeln!(out, "@@ old line {}, new line {} @@", first(|row| row.old), first(|row| row.new));
        for run in rows.chunk_by(|a, b| a.changed == b.changed) {
            for line in run.iter().filter(|row| row.changed).filter_map(|row| row.old) {
                write_line(&mut out, '-', old, line);
            }
            for line in run.iter().filter_map(|row| row.new) {
                write_line(&mut out, if run[0].changed { '+' } else { ' ' }, new, line);
            }
        }
    }
    out
}
