//! From a function's statements to its blocks.
//!
//! Names and labels may be used above their definitions. So all results are declared first, and their shapes settled;
//! then all blocks are made; and only then are the statements turned into instructions.

use rustc_hash::FxHashMap;

use super::directives::parse_symbol;
use super::file::Symbols;
use super::names::without_number;
use super::shapes::{MAX_WIDTH, Scope, Shape, slot_shape};
use super::signature::{Signature, in_vgprs, too_many_arguments};
use super::statement::{Action, Form, Label, Source, Statement, Written};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    BlockId, Cause, Condition, Exit, File, Function, Inst, Lanes, Operand, OperandKind, Phi, Value, Values, Variable,
    VariableId,
};
use crate::target::syntax::parse_constant;
use crate::target::{Class, Features, Flags, Format, Modifiers, Op, Reg, Sdwa, Slot, legal};

pub fn parse_body(
    source: Source,
    parameters: &str,
    lines: &[&str],
    function: &mut Function,
    symbols: &mut Symbols,
) -> Result<(), Diagnostic> {
    let mut statements = Vec::with_capacity(lines.len());
    for line in lines {
        source.statements(line, &mut statements)?;
    }
    let mut scope = Scope::default();
    for statement in &statements {
        scope.declare_results(source, statement)?;
    }
    let mut signature = match statements.iter().find(|statement| statement.op() == Some(Op::entry)) {
        Some(entry) if parameters.contains('%') => {
            return Err(source.error(entry.text, "the heading already gives the inputs", "remove one of the two"));
        }
        Some(_) => None,
        None => Some(Signature::declare(source, parameters, &statements, function, &mut scope)?),
    };
    scope.create_values(function);
    let prologue = signature.as_mut().map(|signature| signature.prologue(source, function, &scope));
    let return_address = signature.and_then(|signature| signature.return_address);
    let (labels, variables, edge_moves) = Default::default();
    let mut builder = Builder { source, function, symbols, scope, return_address, labels, variables, edge_moves };
    let blocks = builder.create_blocks(&statements)?;
    let entry = builder.function.entry();
    builder.function[entry].insts = prologue.unwrap_or_default();
    for (statement, block) in statements.iter().zip(blocks) {
        builder.add(statement, block)?;
    }
    builder.finish(&statements);
    Ok(())
}

/// Whether a long vector encoding can hold a literal beside the scalars that the instruction reads.
fn has_room_for_literal(function: &Function, inst: &Inst) -> bool {
    let (target, sources, format) = (function.target, inst.uses(), inst.op.format());
    let is_scalar = |source: &Operand| {
        let file = source.defined_values().next().map(|value| function.file(value)).or(source.reg.map(File::of));
        file == Some(File::Scalar)
    };
    let is_same = |a: &Operand, b: &Operand| a.values == b.values && a.reg == b.reg;
    let is_new = |&(index, source): &(usize, &Operand)| !sources[..index].iter().any(|it| is_same(it, source));
    let scalars = sources.iter().enumerate().filter(|(_, source)| is_scalar(source)).filter(is_new).count();
    target.supports(Features::VOP3_LITERAL)
        && format.is_valu()
        && format != Format::Mfma
        && inst.modifiers.dpp.is_none()
        && scalars + usize::from(inst.op.has(Flags::READS_VCC)) < target.constant_bus(inst.op)
}

fn ends_block(statement: &Statement) -> bool {
    matches!(statement.action, Action::Branch { .. } | Action::End) || statement.op() == Some(Op::ret)
}

struct Builder<'a> {
    source: Source<'a>,
    function: &'a mut Function,
    symbols: &'a mut Symbols,
    scope: Scope<'a>,
    /// Set where `ret` leaves it unsaid.
    return_address: Option<Values>,
    labels: FxHashMap<&'a str, BlockId>,
    variables: FxHashMap<String, VariableId>,
    /// Moves that make phi inputs, for the end of a predecessor.
    edge_moves: Vec<(BlockId, Inst)>,
}

impl<'a> Builder<'a> {
    /// Returns each statement's block. A block falls into the next until a statement says otherwise.
    fn create_blocks(&mut self, statements: &[Statement<'a>]) -> Result<Vec<BlockId>, Diagnostic> {
        let is_target = |label: &str| {
            let goes_there =
                |action: &Action| matches!(action, Action::Branch { targets, .. } if targets.contains(&label));
            statements.iter().any(|statement| goes_there(&statement.action))
        };
        let mut block = self.function.new_block();
        let mut blocks = Vec::with_capacity(statements.len());
        for (index, statement) in statements.iter().enumerate() {
            let starts_block = match statement.action {
                // The entry may have no predecessor.
                Action::Label(Label { name, .. }) => index > 0 || is_target(name),
                _ => index > 0 && ends_block(&statements[index - 1]),
            };
            if starts_block {
                let next = self.function.new_block();
                self.function[block].exit = Exit::Jump(next);
                block = next;
            }
            if let Action::Label(Label { name, is_mask }) = statement.action {
                if self.labels.insert(name, block).is_some() {
                    return Err(self.source.error(name, format!("the label `{name}` is used twice"), "rename one"));
                }
                self.function[block].name = Some(without_number(name).into());
                self.function[block].lanes = if is_mask { Lanes::MaskOnly } else { Lanes::WithWave };
            }
            self.function[block].span = self.source.span(statement.text);
            blocks.push(block);
        }
        self.function.layout = (0..self.function.blocks.len()).map(BlockId::new).collect();
        let entry = self.function.entry();
        if self.function[entry].name.is_none() && *self.labels.entry("entry").or_insert(entry) == entry {
            self.function[entry].name = Some("entry".into());
        }
        Ok(blocks)
    }

    fn finish(mut self, statements: &[Statement]) {
        if !statements.last().is_some_and(ends_block) {
            self.end(BlockId::new(self.function.blocks.len() - 1));
        }
        for (block, inst) in std::mem::take(&mut self.edge_moves) {
            self.function[block].insts.push(inst);
        }
    }

    fn end(&mut self, block: BlockId) {
        if let Some(address) = self.return_operand() {
            let ret = self.function.new_inst(Op::ret, [], [address]);
            self.function[block].insts.push(ret);
        }
        self.function[block].exit = Exit::Return;
    }

    fn return_operand(&self) -> Option<Operand> {
        self.return_address
            .clone()
            .map(|address| Operand::from(address).at(self.source.target.abi.return_address.first))
    }

    fn label(&self, name: &str) -> Result<BlockId, Diagnostic> {
        let unknown =
            || self.source.error(name, format!("there is no label `{name}`"), format!("add a line `{name}:`"));
        self.labels.get(name).copied().ok_or_else(unknown)
    }

    fn add(&mut self, statement: &Statement, block: BlockId) -> Result<(), Diagnostic> {
        let span = self.source.span(statement.text);
        match &statement.action {
            Action::Label(_) => {}
            Action::End => self.end(block),
            Action::Phi(labels) => self.add_phi(statement, labels, block)?,
            Action::Branch { targets, lanes } => {
                self.function[block].exit = self.branch(statement, targets, block)?;
                if let Some(lanes) = lanes.as_ref().filter(|_| self.function[block].is_logical()) {
                    let targets = lanes.iter().map(|label| self.label(label)).collect::<Result<_, _>>()?;
                    self.function[block].lanes = Lanes::To(targets);
                }
            }
            Action::Inst { op: Op::ret, .. } if self.function.kernel.is_some() && statement.uses.is_empty() => {
                self.function[block].exit = Exit::Return;
            }
            Action::Inst { op, modifiers, marks } => {
                let mut inst = self.inst(statement, *op, *modifiers, block)?;
                (inst.ordered, inst.invariant) = (marks.ordered, marks.invariant);
                (inst.exec_mode, inst.lds_sets) = (marks.exec_mode, marks.lds_sets);
                self.load_literals(&mut inst, block, span);
                let cause = if marks.mask { Cause::Mask } else { Cause::Source };
                self.function[block].insts.push(inst.because(cause, span));
                if *op == Op::ret {
                    self.function[block].exit = Exit::Return;
                }
            }
        }
        Ok(())
    }

    fn branch(&mut self, statement: &Statement, targets: &[&str], block: BlockId) -> Result<Exit, Diagnostic> {
        let taken = self.label(targets[0])?;
        let Some(written) = statement.uses.first() else { return Ok(Exit::Jump(taken)) };
        let otherwise = match (targets.get(1), &self.function[block].exit) {
            (Some(label), _) => self.label(label)?,
            (None, Exit::Jump(next)) => *next,
            (None, _) => {
                let next = self.source.error(statement.text, "nothing follows this branch", "add `ret` after it");
                return Err(next);
            }
        };
        let target = self.source.target;
        let condition = match written.form {
            Form::Values(_) if written.modifiers.is_empty() => {
                Condition::Mask(self.values(written, target.mask_size())?)
            }
            Form::Physical(regs) if regs == Reg::SCC.range(1) => Condition::Scc,
            Form::Physical(regs) if regs == target.vcc() => Condition::Vcc,
            Form::Physical(regs) if regs == target.exec() => Condition::Exec,
            _ => {
                let remedy = "name a lane mask for a divergent branch, or `scc` or `vcc` for a uniform one";
                return Err(self.source.error(written.text, "this is not a condition", remedy));
            }
        };
        Ok(if taken == otherwise { Exit::Jump(taken) } else { Exit::Branch { condition, taken, otherwise } })
    }

    fn add_phi(&mut self, statement: &Statement, labels: &[&str], block: BlockId) -> Result<(), Diagnostic> {
        if statement.defs.len() != 1 || !self.function[block].insts.is_empty() {
            let remedy = "write `%x = phi [%a, label], [%b, label]` straight after the block's label";
            return Err(self.source.error(
                statement.text,
                "a phi has one result, and comes first in its block",
                remedy,
            ));
        }
        let def = self.result(&statement.defs[0], None)?;
        if def.values.is_empty() {
            return Err(self.source.error(statement.text, "a phi's result is a value", "write `%x = phi ...`"));
        }
        let mut inputs = Vec::with_capacity(labels.len());
        for (input, label) in statement.uses.iter().zip(labels) {
            let pred = self.label(label)?;
            inputs.push((pred, self.moved_into(input, Some(&def.values), pred)?));
        }
        self.function[block].phis.push(Phi::new(def.values, inputs, self.source.span(statement.text)));
        Ok(())
    }

    /// A phi's input for the result `like`, or else an argument. Constants, and scalars where vectors are wanted, get
    /// moves, which are left in `edge_moves`.
    fn moved_into(&mut self, input: &Written, like: Option<&[Value]>, block: BlockId) -> Result<Values, Diagnostic> {
        let file = like.map_or(File::Vector, |like| self.function.file(like[0]));
        let size = like.map_or(1, <[Value]>::len);
        let (span, is_plain) = (self.source.span(input.text), input.modifiers.is_empty() && input.fixed.is_none());
        let emit = |builder: &mut Self, op, def: Values, source: Operand| {
            let inst = builder.function.new_inst(op, [def.clone().into()], [source]);
            builder.edge_moves.push((block, inst.because(Cause::Source, span)));
            def
        };
        match input.form {
            Form::Word(_) if is_plain && size <= 2 => {
                let op = match (file, size) {
                    (File::Scalar, 1) => Op::s_mov_b32,
                    (File::Scalar, _) => Op::s_mov_b64,
                    (File::Vector, 1) => Op::v_mov_b32,
                    (File::Vector, _) => Op::v_mov_b64,
                };
                let constant = self.source_operand(input, op, op.info().uses.first().copied())?;
                let is_mask = like.is_some_and(|like| self.function.is_whole_mask(like));
                let def = if is_mask { self.function.new_mask() } else { self.function.new_values(file, size) };
                if let Some(bits) = constant.as_imm().filter(|_| !self.source.target.has(op)) {
                    for (&unit, word) in def.iter().zip([bits as i32, (bits >> 32) as i32]) {
                        emit(self, Op::v_mov_b32, Values::from_elem(unit, 1), Operand::imm(word.into()));
                    }
                    return Ok(def);
                }
                Ok(emit(self, op, def, constant))
            }
            Form::Values(_) if is_plain => {
                let mut values = self.values(input, size)?;
                for value in values.iter_mut().filter(|value| file == File::Vector && !value.is_undef()) {
                    if self.function.file(*value) == File::Scalar && !self.function.is_mask(*value) {
                        let def = self.function.new_values(file, 1);
                        *value = emit(self, Op::v_mov_b32, def, (*value).into())[0];
                    }
                }
                Ok(values)
            }
            _ => Err(self.source.error(input.text, "only a value or a constant can stand here", "move it to a value")),
        }
    }

    fn inst(
        &mut self,
        statement: &Statement,
        op: Op,
        mut modifiers: Modifiers,
        block: BlockId,
    ) -> Result<Inst, Diagnostic> {
        let (info, span) = (op.info(), self.source.span(statement.text));
        let (mut defs, mut uses) = (Vec::new(), Vec::new());
        for (index, def) in statement.defs.iter().enumerate() {
            defs.push(self.result(def, info.defs.get(index).copied())?);
        }
        let mut rest = statement.uses.as_slice();
        if op == Op::ret {
            uses.extend(self.return_operand());
        } else if let (Op::call | Op::debug_value, Some((first, others))) = (op, rest.split_first()) {
            uses.push(if op == Op::call { self.callee(first, block)? } else { self.variable(first)? });
            rest = others;
        }
        // In the short form of `call` and `ret`, no operand names its register, and the convention decides.
        let is_short = (op == Op::call || (op == Op::ret && self.return_address.is_some()))
            && rest.iter().chain(&statement.defs).all(|operand| operand.fixed.is_none());
        if is_short {
            let (pending, mut arguments) = (self.edge_moves.len(), Vec::new());
            for argument in rest {
                arguments.extend(self.moved_into(argument, None, block)?);
            }
            self.function[block].insts.extend(self.edge_moves.drain(pending..).map(|(_, inst)| inst));
            defs = in_vgprs(defs.into_iter().flat_map(|def| def.values)).collect();
            if arguments.len().max(defs.len()) > self.source.target.abi.argument_vgprs {
                return Err(too_many_arguments(self.source.target, span));
            }
            uses.extend(in_vgprs(arguments));
        } else {
            for (index, source) in rest.iter().enumerate() {
                let old = || info.defs.first().filter(|_| modifiers.dpp.is_some());
                uses.push(self.source_operand(source, op, info.uses.get(index).or_else(old).copied())?);
            }
        }
        // A DPP instruction that does not accumulate ends with its old value, which may be left out.
        if let Some(def) = info.defs.first().filter(|_| modifiers.dpp.is_some() && Inst::dpp_adds_old_value(op)) {
            if uses.len() == info.uses.len() {
                uses.push(Values::from_elem(Value::UNDEF, def.size.into()).into());
            }
            for old in uses.iter_mut().skip(info.uses.len()) {
                old.tied = Some(0);
            }
        }
        if defs.len().max(uses.len()) > usize::from(u8::MAX) {
            return Err(Diagnostic::error(span, "an instruction has at most 255 results and 255 sources", "split it"));
        }
        if self.function.target.needs_sdwa(op) {
            modifiers.sdwa.get_or_insert(Sdwa::of_byte(0));
        }
        if let Some(result) = defs.first_mut().filter(|_| self.function.target.clobbers_early(op)) {
            result.early_clobber = true;
        }
        Ok(Inst { modifiers, ..self.function.new_inst(op, defs, uses) })
    }

    /// Of vector sources and buffer offsets, only the first source of a short form can be a literal, or on RDNA any one.
    /// Others get a move.
    fn load_literals(&mut self, inst: &mut Inst, block: BlockId, span: Span) {
        let (info, function) = (inst.op.info(), &mut *self.function);
        if inst.uses().iter().all(|source| source.as_imm().is_none()) {
            return;
        }
        let is_in = |function: &Function, source: &Operand, file| {
            source.defined_values().any(|value| function.file(value) == file)
        };
        let is_short = function.target.has_two_encodings(inst.op)
            && inst.modifiers.is_empty()
            && inst.operands.iter().all(|each| each.modifiers.is_empty() && !is_in(function, each, File::Scalar))
            && inst.uses().iter().skip(1).all(|source| source.kind == OperandKind::Values);
        let mut kept = inst
            .uses()
            .iter()
            .zip(info.uses)
            .find(|(_, slot)| slot.class == Class::Immediate)
            .and_then(|(k, _)| k.as_imm());
        let has_room = has_room_for_literal(function, inst);
        for (index, slot) in info.uses.iter().enumerate().take(inst.uses().len()).skip(usize::from(is_short)) {
            let is_scalar = slot.class == Class::ScalarSource && (info.format.is_valu() || info.format.is_vmem());
            let is_literal = |bits: &i64| {
                (is_scalar || slot.class == Class::Source) && slot.size == 1 && !legal::is_inline(*bits, slot.ty)
            };
            let Some(bits) = inst.uses()[index].as_imm().filter(is_literal) else { continue };
            if has_room && *kept.get_or_insert(bits) == bits {
                continue;
            }
            let bus_is_free = inst.modifiers.dpp.is_none()
                && !inst.op.has(Flags::READS_VCC)
                && info.uses.iter().all(|slot| slot.class != Class::Immediate)
                && inst.uses().iter().all(|source| source.reg.is_none() && !is_in(function, source, File::Scalar));
            let (op, file) =
                if is_scalar || bus_is_free { (Op::s_mov_b32, File::Scalar) } else { (Op::v_mov_b32, File::Vector) };
            let value = function.new_value(file);
            let load = function.new_inst(op, [value.into()], [Operand::imm(bits)]);
            function[block].insts.push(load.because(Cause::Source, span));
            let source = &mut inst.uses_mut()[index];
            *source = Operand { modifiers: source.modifiers, ..value.into() };
        }
    }

    fn callee(&mut self, written: &Written, block: BlockId) -> Result<Operand, Diagnostic> {
        let target = self.source_operand(written, Op::call, None)?;
        if !matches!(target.kind, OperandKind::Symbol(..)) {
            return Ok(target);
        }
        let address = self.function.new_values(File::Scalar, 2);
        let inst = self.function.new_inst(Op::s_mov_b64, [address.clone().into()], [target]);
        self.function[block].insts.push(inst.because(Cause::Source, self.source.span(written.text)));
        Ok(address.into())
    }

    fn variable(&mut self, written: &Written) -> Result<Operand, Diagnostic> {
        let variables = &mut self.function.variables;
        let id = self.variables.entry(parse_symbol(self.source, written.text)?).or_insert_with_key(|name| {
            variables.push(Variable { name: name.clone() });
            VariableId::new(variables.len() - 1)
        });
        Ok(Operand::new(OperandKind::Variable(*id)))
    }

    /// `_` is a result that nothing reads.
    fn result(&mut self, written: &Written, slot: Option<Slot>) -> Result<Operand, Diagnostic> {
        let shape = slot.map_or(Shape::Vector(1), slot_shape);
        let mut def = self.source_operand(written, Op::copy, slot)?;
        if matches!(written.pieces(), [piece] if piece.name.is_none())
            && def.values.len() == shape.size(self.source.target)
        {
            def.values = shape.new_values(self.function);
        }
        for value in def.values.iter_mut().filter(|value| value.is_undef()) {
            *value = self.function.new_value(shape.file());
        }
        Ok(def)
    }

    fn source_operand(&mut self, written: &Written, op: Op, slot: Option<Slot>) -> Result<Operand, Diagnostic> {
        let operand = match &written.form {
            Form::Values(_) => {
                let width = match (written.fixed, slot) {
                    (Some(regs), _) => regs.size.into(),
                    (None, Some(slot)) => self.source.target.slot_size(slot),
                    (None, None) => 1,
                };
                let values = self.values(written, width)?;
                if let Some(regs) = written.fixed.filter(|regs| usize::from(regs.size) != values.len()) {
                    let message = format!("a value of {} register(s) does not fit {regs}", values.len());
                    return Err(self.source.error(written.text, message, "name as many registers as the value has"));
                }
                Operand { reg: written.fixed.map(|regs| regs.first), ..values.into() }
            }
            Form::Physical(regs) => (*regs).into(),
            Form::Symbol(name, relocation) => Operand::new(OperandKind::Symbol(self.symbols.intern(name), *relocation)),
            Form::Off => Operand::off(),
            Form::Word(text) => {
                let bits = parse_constant(self.source.target, text, op, slot.unwrap_or(Op::s_mov_b64.info().uses[0]));
                let remedy = "write a number that fits the operand, or a value with its `%`";
                Operand::imm(bits.map_err(|problem| self.source.error(written.text, problem, remedy))?)
            }
        };
        let Written { modifiers, tied, early_clobber, .. } = *written;
        Ok(Operand { modifiers, tied, early_clobber, ..operand })
    }

    /// A lone `undef` is `width` units wide.
    fn values(&self, written: &Written, width: usize) -> Result<Values, Diagnostic> {
        let mut values = Values::new();
        for piece in written.pieces() {
            let Some(name) = piece.name else {
                let is_in_list = written.text.contains('{');
                values.extend(std::iter::repeat_n(Value::UNDEF, if is_in_list { 1 } else { width }));
                continue;
            };
            let whole = self.scope.values(name).ok_or_else(|| {
                let remedy = "define it, or list it in the heading; a kernel also knows `%tid` and `%group`";
                self.source.error(piece.text, format!("`%{name}` is not defined"), remedy)
            })?;
            values.extend_from_slice(whole.get(piece.units.clone().unwrap_or(0..whole.len())).ok_or_else(|| {
                let message = format!("`%{name}` has only {} unit(s)", whole.len());
                self.source.error(piece.text, message, "count the units from 0")
            })?);
        }
        if values.len() > MAX_WIDTH {
            return Err(self.source.error(written.text, format!("a tuple has at most {MAX_WIDTH} units"), "split it"));
        }
        Ok(values)
    }
}
