//! The assembly with what is known of each line: the registers in use, and why it is there.

use std::fmt::Write;

use super::{Explanation, Mark, Subject};
use crate::ir::File;

/// Comments start here, unless a line is longer.
const COMMENT_COLUMN: usize = 64;
const TAB_WIDTH: usize = 8;

impl Subject<'_> {
    /// The mark of a line, unless something is wrong there.
    pub(crate) fn shown_mark(&self, index: usize) -> Option<Mark> {
        if self.audit().findings_at(index).is_empty() { self.mark(index) } else { Some(Mark::Finding) }
    }

    /// What to say beside a line that has a mark.
    pub(crate) fn remark(&self, index: usize) -> String {
        let findings: Vec<String> = self.findings_at(index).into_iter().map(|finding| finding.message).collect();
        if findings.is_empty() { self.cause(index) } else { findings.join("; ") }
    }
}

impl Explanation {
    /// The assembly, line for line, with a comment added to each instruction.
    pub fn listing(&self) -> String {
        let mut out = String::with_capacity(2 * self.text().len());
        let mut subject: Option<Subject> = None;
        for number in self.line_numbers() {
            let text = self.assembly_line(number);
            out.push_str(text);
            if let Some((function, index)) = self.code_at(number) {
                if subject.as_ref().is_none_or(|subject| subject.index() != function) {
                    subject = self.function(function);
                }
                if let Some(subject) = subject.as_ref().filter(|subject| subject.code().lines[index].op.is_some()) {
                    let width = text.len() + text.matches('\t').count() * (TAB_WIDTH - 1);
                    out.extend(std::iter::repeat_n(' ', COMMENT_COLUMN.saturating_sub(width).max(1)));
                    write_comment(&mut out, subject, index);
                }
            }
            out.push('\n');
        }
        out
    }
}

fn write_comment(out: &mut String, subject: &Subject, index: usize) {
    let code = subject.code();
    _ = write!(out, "; {:3} VGPRs {:3} SGPRs", code.in_use(index, File::Vector), code.in_use(index, File::Scalar));
    if let Some(mark) = subject.shown_mark(index) {
        let word = format!("{mark:?}").to_lowercase();
        _ = write!(out, "  {word}: {}", subject.remark(index).replace(char::is_control, " "));
    }
}
