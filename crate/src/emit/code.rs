//! The labels, instructions and branches of one function.

use std::fmt::{Arguments, Write};

use smallvec::{SmallVec, smallvec};

use super::relays::{Relays, STATION_CAPACITY};
use super::{Assembly, Line};
use crate::analysis::registers::machine_form;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    BlockId, Cause, Condition, Exit, Function, Inst, Operand, OperandKind, Place, Program, Relocation, Value,
};
use crate::target::syntax::{self, Quoted, push_number};
use crate::target::{Arg, Format, Op, abi, legal};

pub fn write_function(out: &mut Assembly, program: &Program, index: usize, name: &str) -> Result<(), Diagnostic> {
    let function = &program.functions[index];
    let (labels, relays) = (format!(".LBB{index}_"), plan_relays(function));
    let mut writer =
        Writer { out, program, function, name, index: index as u32, labels, relays, position: 0, station: 1 };
    (0..function.layout.len()).try_for_each(|place| writer.block(place))?;
    let labels = writer.labels;
    out.directives(|text| writeln!(text, "{labels}end:\n\t.size {name}, {labels}end-{name}"));
    Ok(())
}

/// The branches that end the block at this place in the layout.
fn branches(function: &Function, place: usize) -> SmallVec<[(Op, BlockId); 2]> {
    let next = function.layout.get(place + 1).copied();
    let (condition, taken, otherwise) = match &function[function.layout[place]].exit {
        Exit::Return => return smallvec![],
        &Exit::Jump(target) if Some(target) == next => return smallvec![],
        &Exit::Jump(target) => return smallvec![(Op::s_branch, target)],
        Exit::Branch { condition, taken, otherwise } => (condition, *taken, *otherwise),
    };
    let (if_set, if_clear) = match condition {
        Condition::Scc => (Op::s_cbranch_scc1, Op::s_cbranch_scc0),
        Condition::Vcc => (Op::s_cbranch_vccnz, Op::s_cbranch_vccz),
        Condition::Exec | Condition::Mask(_) => (Op::s_cbranch_execnz, Op::s_cbranch_execz),
    };
    match next {
        Some(next) if next == otherwise => smallvec![(if_set, taken)],
        Some(next) if next == taken => smallvec![(if_clear, otherwise)],
        _ => smallvec![(if_set, taken), (Op::s_branch, otherwise)],
    }
}

/// How many machine instructions it becomes.
fn length(inst: &Inst) -> usize {
    match inst.operands.last().map(|operand| operand.kind) {
        _ if inst.op.format() == Format::Pseudo => usize::from(inst.op == Op::call),
        Some(OperandKind::Symbol(..)) => 3,
        _ => 1,
    }
}

fn plan_relays(function: &Function) -> Relays {
    let at_most = function.layout.iter().map(|&block| 3 * function[block].insts.len() + EXIT_LENGTH).sum();
    if !Relays::may_be_needed(at_most) {
        return Relays::default();
    }
    let (mut starts, mut all, mut position) = (vec![0; function.blocks.len()], Vec::new(), 0);
    for (place, &block) in function.layout.iter().enumerate() {
        starts[block.index()] = position;
        position += function[block].insts.iter().map(length).sum::<usize>();
        all.extend(branches(function, place).into_iter().map(|(_, target)| (position, target)));
        position += EXIT_LENGTH;
    }
    Relays::new(starts, position, &all)
}

/// Two branches take the room of one long instruction.
const EXIT_LENGTH: usize = 1;

struct Writer<'a> {
    out: &'a mut Assembly,
    program: &'a Program,
    function: &'a Function,
    /// Quoted.
    name: &'a str,
    index: u32,
    labels: String,
    relays: Relays,
    /// As [`Relays`] counts.
    position: usize,
    /// The next one to write.
    station: usize,
}

impl Writer<'_> {
    fn block(&mut self, place: usize) -> Result<(), Diagnostic> {
        let (function, id) = (self.index, self.function.layout[place]);
        let block = &self.function[id];
        match place {
            0 => self.out.text.push_str(self.name),
            _ => self.label(id, None),
        }
        self.out.text.push(':');
        if let Some(name) = block.name.as_deref().filter(|_| place > 0) {
            self.out.text.push_str(" ; ");
            self.name_in_comment(name);
        }
        self.out.end_line(Line::Label { function, block: id });
        for (index, inst) in block.insts.iter().enumerate() {
            self.station_if_due(id)?;
            self.inst(inst, Line::Inst { function, block: id, index: index as u32 })?;
            self.position += length(inst);
        }
        self.station_if_due(id)?;
        match &block.exit {
            Exit::Branch { condition: Condition::Mask(_), .. } => {
                return Err(Diagnostic::internal(block.span, "a branch on a lane mask was left for emission"));
            }
            Exit::Return if self.function.kernel.is_some() => {
                self.out.text.push_str("\ts_endpgm");
                self.out.end_line(Line::Branch { function, block: id, op: Op::s_endpgm });
            }
            Exit::Return => {
                let ret = block.insts.iter().rfind(|inst| inst.op == Op::ret);
                let address = ret.and_then(|ret| ret.uses().first()?.regs()).unwrap_or(abi::RETURN_ADDRESS);
                self.write(format_args!("\ts_setpc_b64 {address}"));
                self.out.end_line(Line::Branch { function, block: id, op: Op::s_setpc_b64 });
            }
            _ => {}
        }
        for (op, target) in branches(self.function, place) {
            self.branch(op, id, self.position, target);
        }
        self.position += EXIT_LENGTH;
        Ok(())
    }

    fn write(&mut self, text: Arguments) {
        self.out.text.write_fmt(text).expect("a string takes any text");
    }

    /// The label of a block, or of a station's branch towards it.
    fn label(&mut self, block: BlockId, station: Option<usize>) {
        self.out.text.push_str(&self.labels);
        push_number(&mut self.out.text, block.0);
        if let Some(station) = station {
            self.write(format_args!("_via{station}"));
        }
    }

    fn branch(&mut self, op: Op, block: BlockId, position: usize, target: BlockId) {
        self.out.text.extend(["\t", op.name(), " "]);
        self.label(target, self.relays.next_hop(position, target));
        self.out.end_line(Line::Branch { function: self.index, block, op });
    }

    #[inline]
    fn station_if_due(&mut self, block: BlockId) -> Result<(), Diagnostic> {
        if self.position < Relays::position(self.station) { Ok(()) } else { self.station(block) }
    }

    #[cold]
    fn station(&mut self, block: BlockId) -> Result<(), Diagnostic> {
        let station = self.station;
        self.station += 1;
        let Some(targets) = self.relays.station(station).filter(|targets| !targets.is_empty()).cloned() else {
            return Ok(());
        };
        if targets.len() > STATION_CAPACITY {
            let message = format!("more than {STATION_CAPACITY} long branches cross one point of the code");
            return Err(Diagnostic::error(self.function.span, message, "split the function"));
        }
        let past = format!("{}past{station}", self.labels);
        self.write(format_args!("\ts_branch {past}"));
        self.out.end_line(Line::Branch { function: self.index, block, op: Op::s_branch });
        for target in targets {
            self.label(target, Some(station));
            self.out.text.push(':');
            self.out.end_line(Line::Other);
            self.branch(Op::s_branch, block, Relays::position(station), target);
        }
        self.out.directives(|text| writeln!(text, "{past}:"));
        Ok(())
    }

    fn inst(&mut self, inst: &Inst, line: Line) -> Result<(), Diagnostic> {
        let Some(machine) = machine_form(inst) else {
            match inst.op {
                Op::debug_value => self.debug_value(inst, line),
                Op::entry | Op::ret | Op::keep | Op::sched_barrier => {}
                op => return Err(Diagnostic::internal(inst.span, format!("a {} was left for emission", op.name()))),
            }
            return Ok(());
        };
        if machine.args.contains(&Arg::Symbol) {
            return self.address(inst, line);
        }
        legal::encoding(&machine).map_err(|problem| match inst.cause {
            Cause::Source => Diagnostic::error(inst.span, problem, "move the operand to a register that fits first"),
            _ => Diagnostic::internal(inst.span, problem),
        })?;
        self.out.text.push('\t');
        let spelling = syntax::Spelling {
            target: self.function.target,
            encoding: legal::Encoding::of(&machine),
            forces_literal: false,
        };
        syntax::write_instruction(&mut self.out.text, &machine, spelling, &|_| {});
        match inst.cause {
            Cause::Spill(value, _) => self.comment(" ; spill", value),
            Cause::Reload(value, _) => self.comment(" ; reload", value),
            _ => {}
        }
        self.out.end_line(line);
        Ok(())
    }

    fn comment(&mut self, what: &str, value: Value) {
        self.out.text.push_str(what);
        if let Some(name) = &self.function.group(self.function.origin(value)).name {
            self.out.text.push_str(" %");
            self.name_in_comment(name);
        }
    }

    /// Tracing settles names, which must not show: what follows an apostrophe only tells namesakes apart.
    fn name_in_comment(&mut self, name: &str) {
        let stem = name.chars().take_while(|&c| c != '\'');
        self.out.text.extend(stem.map(|c| if c.is_alphanumeric() || c == '.' { c } else { '_' }));
    }

    /// A symbol's address, relative to the program counter. The addends are the distances to the two literals.
    fn address(&mut self, inst: &Inst, line: Line) -> Result<(), Diagnostic> {
        let (Op::s_mov_b64, [Operand { reg: Some(low), .. }, Operand { kind: OperandKind::Symbol(symbol, how), .. }]) =
            (inst.op, &inst.operands[..])
        else {
            return Err(Diagnostic::error(inst.span, "only s_mov_b64 takes a symbol", "move the address first"));
        };
        let (name, high) = (Quoted(&self.program.symbols[symbol.index()]).to_string(), low.offset(1));
        let variant = if *how == Relocation::GotEntry { "gotpcrel32" } else { "rel32" };
        self.write(format_args!("\ts_getpc_b64 {}", low.range(2)));
        self.out.end_line(line);
        self.write(format_args!("\ts_add_u32 {low}, {low}, {name}@{variant}@lo+4"));
        self.out.end_line(line);
        self.write(format_args!("\ts_addc_u32 {high}, {high}, {name}@{variant}@hi+12"));
        self.out.end_line(line);
        Ok(())
    }

    fn debug_value(&mut self, inst: &Inst, line: Line) {
        let [Operand { kind: OperandKind::Variable(variable), .. }, places @ ..] = inst.uses() else { return };
        match &*self.function.variables[variable.index()].name {
            name if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => {
                self.out.text.extend(["\t; ", name, " ="]);
            }
            name => self.write(format_args!("\t; {} =", name.escape_debug())),
        }
        for place in places {
            self.out.text.push(' ');
            match (place.kind, place.regs()) {
                (_, Some(regs)) => syntax::write_register(&mut self.out.text, regs),
                (OperandKind::Place(Place::Reg(reg)), _) => syntax::write_register(&mut self.out.text, reg.range(1)),
                (OperandKind::Imm(bits), _) => self.write(format_args!("{bits}")),
                (OperandKind::Place(place), _) => self.write(format_args!("{place}")),
                _ => self.out.text.push_str("(unavailable)"),
            }
        }
        if places.is_empty() {
            self.out.text.push_str(" (unavailable)");
        }
        self.out.end_line(line);
    }
}
