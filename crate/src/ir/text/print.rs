//! The printer.

use std::fmt::Write;

use super::Names;
use super::directives::{write_data, write_directives, write_symbol};
use super::linking::write_object;
use super::names::Namer;
use super::shapes::{Shape, is_mask_logic, slot_shape};
use crate::ir::{
    Block, Cause, Condition, ExecMode, Exit, Function, Inst, Lanes, LdsSets, Operand, OperandKind, Phi, Program,
    Relocation, Value,
};
use crate::target::syntax::{write_constant, write_modifiers, write_register};
use crate::target::{Op, Slot, SourceModifiers, Target};

/// What is printed before allocation parses to the same program.
pub fn print(program: &Program) -> String {
    let mut out = format!("rir {}\n", super::VERSION);
    if program.target != Target::DEFAULT {
        out.extend(["target ", program.target.name, "\n"]);
    }
    write_object(&mut out, program);
    for global in &program.globals {
        write_data(&mut out, global, &program.symbols);
    }
    for function in &program.functions {
        out.push_str(if function.kernel.is_some() { "\nkernel " } else { "\nfunction " });
        write_symbol(&mut out, &function.name);
        out.push('\n');
        write_directives(&mut out, function);
        let printer = Printer { names: Namer::new(function), symbols: &program.symbols, exact: true };
        for &block in &function.layout {
            if !function[block].is_logical() {
                out.push_str("mask ");
            }
            printer.names.write_block(&mut out, block);
            out.push_str(":\n");
            printer.write_block(&mut out, &function[block]);
        }
    }
    out
}

/// One instruction, for a trace: without shapes and marks, and with its symbols by number.
pub fn inst(function: &Function, inst: &Inst) -> String {
    let mut out = String::with_capacity(48);
    Printer { names: Namer::trusting(function), symbols: &[], exact: false }.write_inst(&mut out, inst);
    out
}

struct Printer<'a> {
    names: Namer<'a>,
    symbols: &'a [String],
    /// Whether to write all that the parser needs.
    exact: bool,
}

impl Printer<'_> {
    fn write_block(&self, out: &mut String, block: &Block) {
        for phi in &block.phis {
            self.write_phi(out, phi);
        }
        for inst in &block.insts {
            out.push_str("  ");
            for (index, half) in self.names.function().halves(inst).iter().enumerate() {
                out.push_str(if index > 0 { "\n  :: " } else { "" });
                self.write_inst(out, half);
            }
            out.push('\n');
        }
        if block.insts.last().is_some_and(|last| last.op == Op::ret) {
            return;
        }
        out.push_str(if block.exit == Exit::Return { "  end" } else { "  br " });
        if let Exit::Branch { condition, .. } = &block.exit {
            match condition {
                Condition::Mask(mask) => self.names.write_values(out, mask),
                Condition::Scc => out.push_str("scc"),
                Condition::Vcc => out.push_str("vcc"),
                Condition::Exec => out.push_str("exec"),
            }
            out.push_str(", ");
        }
        write_list(out, block.exit.targets(), |out, target| self.names.write_block(out, target));
        if let Lanes::To(targets) = &block.lanes {
            out.push_str(" -> ");
            write_list(out, targets, |out, &target| self.names.write_block(out, target));
        }
        out.push('\n');
    }

    fn write_phi(&self, out: &mut String, phi: &Phi) {
        out.push_str("  ");
        self.write_defined(out, &phi.def, None);
        out.push_str(" = phi ");
        write_list(out, &phi.inputs, |out, (pred, values)| {
            out.push('[');
            self.names.write_values(out, values);
            out.push_str(", ");
            self.names.write_block(out, *pred);
            out.push(']');
        });
        if !phi.places.is_empty() {
            out.push_str(" ; ");
        }
        write_list(out, &phi.places, |out, place| {
            _ = match place {
                None => write!(out, "dead"),
                Some(place) => write!(out, "{place}"),
            }
        });
        out.push('\n');
    }

    /// Spells out each group's shape unless it is `implied`.
    fn write_defined(&self, out: &mut String, values: &[Value], implied: Option<Shape>) {
        let function = self.names.function();
        self.names.write_runs(out, values, &|out, run| {
            let shape = Shape::of(function, run[0]);
            if self.exact
                && (implied != Some(shape) || run.len() != values.len() || run.len() != shape.size(function.target))
            {
                _ = write!(out, ":{shape}");
            }
        });
    }

    fn write_inst(&self, out: &mut String, inst: &Inst) {
        let (function, info) = (self.names.function(), inst.op.info());
        let may_inherit_mask =
            is_mask_logic(function.target, inst.op) && inst.used().any(|value| function.is_mask(value));
        write_list(out, inst.defs().iter().enumerate(), |out, (index, def)| {
            let slot = info.defs.get(index).copied();
            if def.kind == OperandKind::Values {
                self.write_defined(out, &def.values, slot.filter(|_| !may_inherit_mask).map(slot_shape));
                write_fixed(out, def);
            } else {
                self.write_source(out, inst.op, slot, def);
            }
            if def.early_clobber && self.exact {
                out.push('!');
            }
        });
        if inst.def_count > 0 {
            out.push_str(" = ");
        }
        out.push_str(function.target.name_of(inst.op));
        if !inst.uses().is_empty() {
            out.push(' ');
        }
        write_list(out, inst.uses().iter().enumerate(), |out, (index, source)| {
            let slot = info.uses.get(index).copied();
            self.write_source(out, inst.op, slot, source);
            let tie_is_implied = slot.map_or(inst.modifiers.dpp.is_some(), |slot| slot.tied);
            if let Some(def) = source.tied.filter(|_| !tie_is_implied) {
                _ = write!(out, "^{def}");
            }
        });
        write_modifiers(out, function.target, inst.op, &inst.modifiers);
        if self.exact {
            if inst.ordered {
                out.push_str(" !ordered");
            }
            if inst.invariant {
                out.push_str(" !invariant");
            }
            out.push_str(match inst.exec_mode {
                ExecMode::Active => "",
                ExecMode::WholeQuads => " !whole_quads",
                ExecMode::WholeWave => " !whole_wave",
            });
            if inst.lds_sets == LdsSets::ASYNC {
                out.push_str(" !async");
            }
            for set in (0..LdsSets::COUNT).filter(|&set| inst.lds_sets.has(set)) {
                _ = write!(out, " !lds_set{set}");
            }
            self.write_cause(out, inst.cause);
        }
    }

    fn write_source(&self, out: &mut String, op: Op, slot: Option<Slot>, source: &Operand) {
        let is_constant = source.as_imm().is_some();
        let wrappers = [
            (SourceModifiers::NEG, if is_constant { ("neg(", ")") } else { ("-", "") }),
            (SourceModifiers::ABS, ("|", "|")),
            (SourceModifiers::SEXT, ("sext(", ")")),
        ];
        let applied = || wrappers.iter().filter(|(modifier, _)| source.modifiers.contains(*modifier));
        out.extend(applied().map(|(_, (open, _))| *open));
        match (source.kind, slot) {
            (OperandKind::Values, _) => {
                self.names.write_values(out, &source.values);
                write_fixed(out, source);
            }
            (OperandKind::Physical { .. }, _) => write_register(out, source.regs().expect("it is a register")),
            (OperandKind::Imm(bits), Some(slot)) => write_constant(out, self.names.function().target, op, slot, bits),
            (OperandKind::Imm(bits), None) => _ = write!(out, "{bits}"),
            (OperandKind::Symbol(symbol, relocation), _) => {
                out.push_str(if relocation == Relocation::GotEntry { "got@" } else { "@" });
                match self.symbols.get(symbol.index()) {
                    Some(name) => write_symbol(out, name),
                    None => out.push_str("symbol"),
                }
            }
            (OperandKind::Off, Some(slot)) => out.push_str(slot.class.name_of_nothing()),
            (OperandKind::Off, _) => out.push_str("off"),
            (OperandKind::Slot(slot), _) => _ = write!(out, "{slot:?}"),
            (OperandKind::Place(place), _) => _ = write!(out, "{place}"),
            (OperandKind::Variable(variable), _) => {
                write_symbol(out, &self.names.function().variables[variable.index()].name);
            }
        }
        out.extend(applied().rev().map(|(_, (_, close))| *close));
    }

    fn write_cause(&self, out: &mut String, cause: Cause) {
        out.push_str(match cause {
            Cause::Source => "",
            Cause::Mask => " !mask",
            Cause::PhiCopy => " ; copy for a phi",
            Cause::OperandCopy => " ; copy for an operand",
            Cause::ClassCopy => " ; copy between VGPR and AGPR",
            Cause::SplitCopy => " ; moved out of the way",
            Cause::Spill(..) => " ; spill of ",
            Cause::Reload(..) => " ; reload of ",
            Cause::Remat(_) => " ; made again",
            Cause::Frame => " ; stack frame",
            Cause::Wait(_) => " ; wait",
            Cause::Hazard(..) => " ; hazard",
            Cause::Hint => " ; hint",
        });
        if let Cause::Spill(value, _) | Cause::Reload(value, _) = cause {
            self.names.write_values(out, &[value]);
        }
    }
}

fn write_fixed(out: &mut String, operand: &Operand) {
    if let Some(regs) = operand.regs() {
        out.push('@');
        write_register(out, regs);
    }
}

pub(super) fn write_list<T>(out: &mut String, items: impl IntoIterator<Item = T>, write: impl Fn(&mut String, T)) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        write(out, item);
    }
}
