//! The labels, instructions and branches of one function.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use super::Line;
use super::relays::{Relays, STATION_CAPACITY, UNIT_BYTES};
use crate::analysis::registers::{machine_form, needed_units};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{self, BlockId, Cause, Condition, Exit, Function, Inst, Operand, OperandKind, Place, Value};
use crate::mc::{self, Expr, Handover, Kind, Relocation, RelocationKind, Statement, Symbol};
use crate::target::legal::Encoding;
use crate::target::syntax::{self, push_number};
use crate::target::{Arg, Features, Format, Instruction, Modifiers, Op, RegSet, SourceModifiers, Target};

/// Two branches take the room of one long instruction.
const EXIT_LENGTH: usize = 1;
/// No one instruction has more than 16 bytes.
const LONGEST: usize = 2;
/// The room that the instructions for a symbol's address take, and that of those which extend its sign.
const ADDRESS_LENGTH: usize = 3;
const EXTENSION_LENGTH: usize = 1;
/// The operand of `s_waitcnt_depctr` that waits for scalar results alone.
const SCALAR_RESULTS_WRITTEN: i64 = 0xff9e;

/// In bytes, from the start of a scalar instruction.
const LITERAL_OFFSET: i64 = 4;
/// The bits of `s_clause` that hold its length, less one.
const CLAUSE_LENGTH_MASK: i64 = 63;

/// The statements that emission adds round a function's code, about. One too many would double the list.
const TRAILER: usize = 32;

/// A function's machine code, from its label to its last instruction. Each statement is one line.
pub struct FunctionCode {
    pub statements: Vec<Statement>,
    /// By statement.
    pub lines: Vec<Line>,
}

/// `index` is the function's in its program, and `symbols` are that program's.
pub fn function_code(function: &Function, index: usize, symbols: &[String]) -> Result<FunctionCode, Diagnostic> {
    let length = function.layout.iter().map(|&block| function[block].insts.len() + 2).sum::<usize>() + TRAILER;
    let mut labels = SecondaryMap::with_capacity(function.blocks.len());
    for &block in &function.layout[1..] {
        let mut name = label_prefix(index);
        push_number(&mut name, block.0);
        labels[block] = Some(Symbol::from(&*name));
    }
    labels[function.entry()] = Some(Symbol::from(&*function.name));
    let mut emitter = Emitter {
        code: FunctionCode { statements: Vec::with_capacity(length), lines: Vec::with_capacity(length) },
        function,
        index: index as u32,
        symbols,
        labels,
        relays: plan_relays(function),
        position: 0,
        next_station: 1,
    };
    for place in 0..function.layout.len() {
        emitter.block(place)?;
    }
    Ok(emitter.code)
}

/// What the labels of the function with this index start with.
pub fn label_prefix(index: usize) -> String {
    let mut prefix = String::with_capacity(16) + ".LBB";
    push_number(&mut prefix, index as u32);
    prefix + "_"
}

struct Branch {
    op: Op,
    target: BlockId,
}

/// The branches that end the block at this place in the layout.
fn branches(function: &Function, place: usize) -> SmallVec<[Branch; 2]> {
    let next = function.layout.get(place + 1).copied();
    let jump = |target| Branch { op: Op::s_branch, target };
    let (condition, taken, otherwise) = match &function[function.layout[place]].exit {
        Exit::Return => return smallvec![],
        &Exit::Jump(target) if Some(target) == next => return smallvec![],
        &Exit::Jump(target) => return smallvec![jump(target)],
        Exit::Branch { condition, taken, otherwise } => (condition, *taken, *otherwise),
    };
    let (if_set, if_clear) = match condition {
        Condition::Scc => (Op::s_cbranch_scc1, Op::s_cbranch_scc0),
        Condition::Vcc => (Op::s_cbranch_vccnz, Op::s_cbranch_vccz),
        Condition::Exec | Condition::Mask(_) => (Op::s_cbranch_execnz, Op::s_cbranch_execz),
    };
    match next {
        Some(next) if next == otherwise => smallvec![Branch { op: if_set, target: taken }],
        Some(next) if next == taken => smallvec![Branch { op: if_clear, target: otherwise }],
        _ => smallvec![Branch { op: if_set, target: taken }, jump(otherwise)],
    }
}

/// The room that it takes, as [`Relays`] counts.
fn length(target: &Target, inst: &Inst) -> usize {
    match inst.operands.last().map(|operand| operand.kind) {
        _ if inst.op.format() == Format::Pseudo => usize::from(inst.op == Op::call),
        Some(OperandKind::Symbol(..)) if target.supports(Features::ZERO_EXTENDED_PC) => {
            ADDRESS_LENGTH + EXTENSION_LENGTH
        }
        Some(OperandKind::Symbol(..)) => ADDRESS_LENGTH,
        _ => machine_form(target, inst)
            .map_or(1, |form| target.size(&form, Encoding::of(target, &form)).div_ceil(UNIT_BYTES) as usize),
    }
}

fn plan_relays(function: &Function) -> Relays {
    let longest = |inst: &Inst| if inst.op == Op::s_mov_b64 { ADDRESS_LENGTH + EXTENSION_LENGTH } else { LONGEST };
    let at_most = function.insts().map(longest).sum::<usize>() + EXIT_LENGTH * function.layout.len();
    if !Relays::may_be_needed(at_most) {
        return Relays::default();
    }
    let mut starts = vec![0; function.blocks.len()];
    let mut all = Vec::new();
    let mut position = 0;
    for (place, &block) in function.layout.iter().enumerate() {
        starts[block.index()] = position;
        position += function[block].insts.iter().map(|inst| length(function.target, inst)).sum::<usize>();
        all.extend(branches(function, place).into_iter().map(|branch| (position, branch.target)));
        position += EXIT_LENGTH;
    }
    Relays::new(starts, position, &all)
}

struct Emitter<'a> {
    code: FunctionCode,
    function: &'a Function,
    index: u32,
    symbols: &'a [String],
    labels: SecondaryMap<BlockId, Option<Symbol>>,
    relays: Relays,
    /// As [`Relays`] counts.
    position: usize,
    next_station: usize,
}

impl Emitter<'_> {
    fn push(&mut self, kind: Kind, comment: Option<String>, span: Span, line: Line) {
        self.code.statements.push(Statement { kind, comment: comment.map(Into::into), span });
        self.code.lines.push(line);
    }

    fn block(&mut self, place: usize) -> Result<(), Diagnostic> {
        let (function, id) = (self.index, self.function.layout[place]);
        let block = &self.function[id];
        let name = block.name.as_deref().filter(|_| place > 0).map(|name| with_name(String::new(), name));
        self.push(Kind::Label(self.label(id, None)), name, Span::default(), Line::Label { function, block: id });
        // A clause may hold nothing but its own instructions, so a station waits for its end.
        let mut left_in_clause = 0;
        for (index, inst) in block.insts.iter().enumerate() {
            if left_in_clause == 0 {
                self.station_if_due(id)?;
            } else if !inst.op.is_pseudo() {
                left_in_clause -= 1;
            }
            if inst.op == Op::s_clause {
                left_in_clause = inst.uses()[0].as_imm().map_or(0, |length| (length & CLAUSE_LENGTH_MASK) + 1);
            }
            self.inst(inst, Line::Inst { function, block: id, index: index as u32 })?;
            if self.relays.are_planned() {
                self.position += length(self.function.target, inst);
            }
        }
        self.station_if_due(id)?;
        let line = Line::Branch { function, block: id };
        match &block.exit {
            Exit::Branch { condition: Condition::Mask(_), .. } => {
                return Err(Diagnostic::internal(block.span, "a branch on a lane mask was left for emission"));
            }
            Exit::Return => self.push(Kind::Inst(self.leave(id)), None, block.span, line),
            _ => {}
        }
        for Branch { op, target } in branches(self.function, place) {
            let label = self.label(target, self.relays.next_hop(self.position, target));
            self.push(branch(op, label), None, block.span, line);
        }
        self.position += EXIT_LENGTH;
        Ok(())
    }

    /// The end of a kernel, or the return from a function.
    fn leave(&self, block: BlockId) -> mc::Inst {
        if self.function.kernel.is_some() {
            return plain(Op::s_endpgm, []);
        }
        let sources = self.function[block].insts.iter().rfind(|inst| inst.op == Op::ret).map_or(&[][..], Inst::uses);
        let address = sources.first().and_then(Operand::regs).unwrap_or(self.function.target.abi.return_address);
        let handover =
            Handover { passed: sources.iter().flat_map(needed_units).collect(), received: RegSet::default() };
        mc::Inst { handover: Some(Box::new(handover)), ..plain(Op::s_setpc_b64, [Arg::Regs(address)]) }
    }

    /// The label of a block, or of a station's branch towards it.
    fn label(&self, block: BlockId, station: Option<usize>) -> Symbol {
        let own = self.labels[block].as_ref().expect("a branch's target is in the layout");
        station.map_or_else(|| own.clone(), |station| Symbol::from(&*format!("{}_via{station}", own.name())))
    }

    fn station_if_due(&mut self, block: BlockId) -> Result<(), Diagnostic> {
        if self.position < Relays::position(self.next_station) { Ok(()) } else { self.station(block) }
    }

    /// A jump for each long branch that passes here, and one over them all.
    #[cold]
    fn station(&mut self, block: BlockId) -> Result<(), Diagnostic> {
        let station = self.next_station;
        self.next_station += 1;
        let Some(targets) = self.relays.station(station).filter(|targets| !targets.is_empty()).cloned() else {
            return Ok(());
        };
        if targets.len() > STATION_CAPACITY {
            let message = format!("more than {STATION_CAPACITY} long branches cross one point of the code");
            return Err(Diagnostic::error(self.function.span, message, "split the function"));
        }
        let (span, line) = (self.function[block].span, Line::Relay { function: self.index, block });
        let past = Symbol::from(&*format!("{}past{station}", label_prefix(self.index as usize)));
        self.push(branch(Op::s_branch, past.clone()), None, span, line);
        for target in targets {
            self.push(Kind::Label(self.label(target, Some(station))), None, Span::default(), line);
            let onwards = self.label(target, self.relays.next_hop(Relays::position(station), target));
            self.push(branch(Op::s_branch, onwards), None, span, line);
        }
        self.push(Kind::Label(past), None, Span::default(), line);
        Ok(())
    }

    fn inst(&mut self, inst: &Inst, line: Line) -> Result<(), Diagnostic> {
        let Some(instruction) = machine_form(self.function.target, inst) else {
            match inst.op {
                Op::debug_value => self.push(Kind::Blank, Some(self.debug_value(inst)), inst.span, line),
                Op::entry | Op::ret | Op::keep | Op::sched_barrier | Op::sched_group_barrier | Op::iglp_opt => {}
                op if op.orders_lds_loads() => {}
                op => return Err(Diagnostic::internal(inst.span, format!("a {} was left for emission", op.name()))),
            }
            return Ok(());
        };
        if instruction.args.contains(&Arg::Symbol) {
            return self.address(inst, line);
        }
        let encoding = self.function.target.encoding(&instruction).map_err(|problem| match inst.cause {
            Cause::Source => Diagnostic::error(inst.span, problem, "move the operand to a register that fits first"),
            _ => Diagnostic::internal(inst.span, problem),
        })?;
        let mut handover = None;
        if inst.op == Op::call {
            let passed = inst.uses().iter().flat_map(needed_units).collect();
            let received = inst.defs().iter().filter_map(Operand::regs).flat_map(|regs| regs.iter()).collect();
            handover = Some(Box::new(Handover { passed, received }));
        }
        let comment = match inst.cause {
            Cause::Spill(value, _) => Some(self.about("spill", value)),
            Cause::Reload(value, _) => Some(self.about("reload", value)),
            _ => None,
        };
        let machine = mc::Inst { instruction, encoding, forces_literal: false, symbolic: None, handover };
        self.push(Kind::Inst(machine), comment, inst.span, line);
        Ok(())
    }

    /// `spill acc[3]`, `spill %sum`, or only the verb for a value without a name.
    fn about(&self, verb: &str, value: Value) -> String {
        if let Some(variable) = self.function.variable(value) {
            return format!("{verb} {}", variable.name.escape_debug());
        }
        match self.function.group(self.function.origin(value)).label() {
            Some(name) => with_name(format!("{verb} %"), name),
            None => verb.into(),
        }
    }

    /// A symbol's address, relative to the program counter.
    fn address(&mut self, inst: &Inst, line: Line) -> Result<(), Diagnostic> {
        let (Op::s_mov_b64, [Operand { reg: Some(low), .. }, Operand { kind: OperandKind::Symbol(symbol, how), .. }]) =
            (inst.op, &inst.operands[..])
        else {
            return Err(Diagnostic::error(inst.span, "only s_mov_b64 takes a symbol", "move the address first"));
        };
        let symbol = Symbol::from(&*self.symbols[symbol.index()]);
        let kind =
            if *how == ir::Relocation::GotEntry { RelocationKind::GotRelative } else { RelocationKind::Relative };
        self.push(Kind::Inst(plain(Op::s_getpc_b64, [Arg::Regs(low.range(2))])), None, inst.span, line);
        let (target, [low, high]) = (self.function.target, [*low, low.offset(1)].map(|reg| Arg::Regs(reg.range(1))));
        // The GPUs that need the sign extended must also wait before they read an SGPR that they have just written, if
        // a vector instruction has read it earlier. The hazard pass does not see into this sequence.
        let wait = || plain(Op::s_waitcnt_depctr, [Arg::Imm(SCALAR_RESULTS_WRITTEN)]);
        let (before_low, before_high) = match target.supports(Features::ZERO_EXTENDED_PC) {
            true => (vec![wait(), plain(Op::s_sext_i32_i16, [high, high])], vec![wait()]),
            false => Default::default(),
        };
        // Each relocation counts from its own literal, so its addend is that literal's distance from the counter.
        let mut distance = 0;
        for (before, op, half) in [(before_low, Op::s_add_u32, low), (before_high, Op::s_addc_u32, high)] {
            for step in before {
                distance += i64::from(step.size(target));
                self.push(Kind::Inst(step), None, inst.span, line);
            }
            let literal = Expr::Symbol(symbol.clone(), Some(Relocation { kind, is_high: half == high }));
            let symbolic = Some(Box::new(literal.plus(distance + LITERAL_OFFSET)));
            let addition = mc::Inst { symbolic, ..plain(op, [half, half, Arg::Symbol]) };
            distance += i64::from(addition.size(target));
            self.push(Kind::Inst(addition), None, inst.span, line);
        }
        Ok(())
    }

    /// `sum = v3`.
    fn debug_value(&self, inst: &Inst) -> String {
        let [Operand { kind: OperandKind::Variable(variable), .. }, places @ ..] = inst.uses() else {
            unreachable!("a debug marker starts with its variable")
        };
        let name = &self.function.variables[variable.index()].name;
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let mut text = String::with_capacity(name.len() + 16);
        if is_word {
            text.push_str(name);
        } else {
            text.extend(name.escape_debug());
        }
        text.push_str(" =");
        for place in places {
            text.push(' ');
            match (place.kind, place.regs()) {
                (_, Some(regs)) => syntax::write_register(&mut text, regs),
                (OperandKind::Place(Place::Reg(reg)), _) => syntax::write_register(&mut text, reg.range(1)),
                (OperandKind::Imm(bits), _) => _ = write!(text, "{bits}"),
                (OperandKind::Place(place), _) => _ = write!(text, "{place}"),
                _ => text.push_str("(unavailable)"),
            }
        }
        if places.is_empty() {
            text.push_str(" (unavailable)");
        }
        text
    }
}

/// A scalar instruction without modifiers.
pub(super) fn plain<const N: usize>(op: Op, args: [Arg; N]) -> mc::Inst {
    let operands = args.map(|arg| (arg, SourceModifiers::empty()));
    mc::Inst::encoded(Instruction::new(op, operands, Modifiers::default()), Encoding::Plain)
}

pub(super) fn branch(op: Op, label: Symbol) -> Kind {
    Kind::Inst(mc::Inst { symbolic: Some(Box::new(Expr::symbol(label))), ..plain(op, [Arg::Symbol]) })
}

/// Appends a name to a comment. Tracing settles names, which must not show: what follows an apostrophe only tells
/// namesakes apart.
fn with_name(mut comment: String, name: &str) -> String {
    let stem = name.chars().take_while(|&character| character != '\'');
    comment.extend(stem.map(|character| if character.is_alphanumeric() || character == '.' { character } else { '_' }));
    comment
}
