//! The symbols that the assembler keeps itself: `.`, and those by which hand-written kernels count their registers.

use std::cell::Cell;

use super::Parser;
use crate::diagnostic::Span;
use crate::mc::{Expr, Kind, NamedRegisters, Statement, Symbol};

const NEXT_FREE_SGPR: &str = ".amdgcn.next_free_sgpr";
const NEXT_FREE_VGPR: &str = ".amdgcn.next_free_vgpr";

#[derive(Default)]
pub struct Predefined {
    /// Whether the statement under way has used `.`.
    needs_label: Cell<bool>,
    labels: u32,
    /// Brought up to date only when asked for, with the number of statements that it covers.
    registers: Cell<(NamedRegisters, usize)>,
}

impl Predefined {
    fn label(&self) -> Symbol {
        Symbol::from(&*format!(".Lhere.{}", self.labels))
    }
}

impl Parser<'_> {
    pub(super) fn predefined(&self, name: &str) -> Option<Expr> {
        let version = self.target.isa_version;
        Some(Expr::Number(match name {
            "." => {
                self.predefined.needs_label.set(true);
                return Some(Expr::symbol(self.predefined.label()));
            }
            NEXT_FREE_SGPR => self.named_registers().sgprs.into(),
            NEXT_FREE_VGPR => self.named_registers().vgprs.into(),
            ".amdgcn.gfx_generation_number" => (version / 1000).into(),
            ".amdgcn.gfx_generation_minor" => (version / 100 % 10).into(),
            ".amdgcn.gfx_generation_stepping" => (version % 100).into(),
            _ => return None,
        }))
    }

    /// Says whether the symbol is one of the two counts, which a file with several kernels sets back.
    pub(super) fn set_predefined(&mut self, name: &str, value: &Expr) -> bool {
        let (NEXT_FREE_SGPR | NEXT_FREE_VGPR, &Expr::Number(count @ 0..=0xffff)) = (name, value) else { return false };
        let mut named = self.named_registers();
        *if name == NEXT_FREE_SGPR { &mut named.sgprs } else { &mut named.vgprs } = count as u16;
        self.predefined.registers.set((named, self.statements.len()));
        true
    }

    fn named_registers(&self) -> NamedRegisters {
        let (mut named, covered) = self.predefined.registers.get();
        for inst in self.statements[covered..].iter().filter_map(Statement::inst) {
            named.add(&inst.instruction);
        }
        self.predefined.registers.set((named, self.statements.len()));
        named
    }

    /// Defines what `.` stood for in the statements from `first` on.
    pub(super) fn label_here(&mut self, first: usize, span: Span) {
        if self.predefined.needs_label.take() {
            self.statements
                .insert(first, Statement { kind: Kind::Label(self.predefined.label()), comment: None, span });
            self.predefined.labels += 1;
        }
    }
}
