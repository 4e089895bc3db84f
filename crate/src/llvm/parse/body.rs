//! The body of a function: its names and blocks, and the checks that need all of them.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};
use super::switch::Switch;
use super::{Parsed, Parser, Stop};
use crate::diagnostic::Span;
use crate::llvm::{BlockId, Function, Inst, Op, Origin, OriginId, Param, SourceOp, Type, Value};

const FORWARD: Op = Op::Source(SourceOp::Forward);
/// A typical figure, by which room is reserved.
const BYTES_PER_VALUE: usize = 28;
const UNNAMED: u32 = u32::MAX;

/// Most names are small numbers, which need no hashing.
#[derive(Default)]
struct Names<'a> {
    numbered: Vec<u32>,
    /// Numbers that were far beyond the others when they were first seen.
    distant: FxHashMap<usize, u32>,
    others: FxHashMap<&'a str, u32>,
}

impl<'a> Names<'a> {
    fn number(name: &str) -> Option<usize> {
        let digit = |number: usize, byte: u8| byte.is_ascii_digit().then(|| number * 10 + usize::from(byte - b'0'));
        if (1..=9).contains(&name.len()) { name.bytes().try_fold(0, digit) } else { None }
    }

    fn by_number(&mut self, number: usize) -> &mut u32 {
        if number > self.numbered.len() + 4096 || (!self.distant.is_empty() && self.distant.contains_key(&number)) {
            return self.distant.entry(number).or_insert(UNNAMED);
        }
        if number >= self.numbered.len() {
            self.numbered.resize(number + 64, UNNAMED);
        }
        &mut self.numbered[number]
    }

    fn entry(&mut self, name: &'a str) -> &mut u32 {
        match Self::number(name) {
            Some(number) => self.by_number(number),
            None => self.others.entry(name).or_insert(UNNAMED),
        }
    }
}

#[derive(Default)]
pub struct Body<'a> {
    values: Names<'a>,
    blocks: Names<'a>,
    /// The number of the next value or block that has no name.
    next_number: usize,
    /// By block: the block of the source that it is part of, which is how phis name it.
    pub source_blocks: Vec<BlockId>,
    /// The phis, and the block that each of their operands comes from.
    phis: Vec<(Value, Vec<BlockId>)>,
    pub switches: Vec<Switch>,
    pub phi_sources: Vec<BlockId>,
    /// Operands are constants, and come after a bracket.
    pub in_expression: bool,
}

impl<'a> Body<'a> {
    pub fn lookup(&mut self, name: &'a str) -> Option<Value> {
        Some(Value(*self.values.entry(name))).filter(|value| value.0 != UNNAMED)
    }
}

impl<'a> Parser<'a> {
    pub(super) fn definition(&mut self) -> Parsed<()> {
        (self.function, self.body) = (Function::default(), Body::default());
        let errors = self.errors.len();
        let name = match self.heading() {
            Err(Stop::Unsupported) => {
                let rest = &self.source[self.previous_end as usize..];
                self.seek(self.previous_end as usize + rest.find("\n}").map_or(rest.len(), |length| length + 2));
                return Ok(());
            }
            name => name?,
        };
        self.advance();
        let length = memchr::memchr(b'}', &self.source.as_bytes()[self.previous_end as usize..]).unwrap_or(0);
        self.function.values.reserve(length / BYTES_PER_VALUE);
        self.module.origins.reserve(length / BYTES_PER_VALUE);
        let mut is_whole = true;
        while self.function.blocks.is_empty() || !self.eat(b'}') {
            is_whole &= self.block()?;
        }
        if is_whole && self.errors.len() == errors {
            self.finish_switches();
            self.check_names()?;
            self.order_phi_operands()?;
            self.function.sort_blocks();
            self.check_dominance()?;
        }
        self.add_function(name).map(drop)
    }

    /// Gives whether all of the block was understood.
    fn block(&mut self) -> Parsed<bool> {
        let label = (self.token.kind == Kind::Label).then(|| self.advance());
        let block = match label {
            Some(label) => self.block_named(label),
            None => {
                let (fresh, entry) =
                    (self.function.blocks.len() as u32, self.body.blocks.by_number(self.body.next_number));
                *entry = fresh.min(*entry);
                let known = BlockId(*entry);
                if known.0 == fresh { self.new_block(Span::default(), None) } else { known }
            }
        };
        self.count_name(label);
        let span = label.unwrap_or(self.token).span;
        self.require(self.function[block].insts.is_empty(), span, "this label is defined twice")?;
        self.function[block].name = label.map_or(Span::default(), |label| self.text_span(label));
        self.function[block].insts.reserve(16);
        let mut is_whole = true;
        while !self.function[block].insts.last().is_some_and(|&last| self.function[last].op.is_terminator()) {
            if !is_whole && (self.token.kind == Kind::Label || self.at(b'}')) {
                break;
            }
            let start = self.token.span.start;
            let result = self.statement(block);
            is_whole &= result.is_ok();
            self.recover(result, start)?;
        }
        Ok(is_whole)
    }

    fn statement(&mut self, block: BlockId) -> Parsed<()> {
        if self.token.kind == Kind::Hash {
            let name = self.advance();
            return self.debug_record(name.text);
        }
        let start = self.token.span.start;
        let name = (self.token.kind == Kind::Local).then(|| self.advance());
        if name.is_some() {
            self.expect(b'=')?;
        }
        let origin = self.new_origin(name, self.token.span);
        let value = match self.word() {
            "br" | "switch" if name.is_none() => {
                if self.advance().text == "br" {
                    self.branch(block, origin)?
                } else {
                    self.switch(block, origin)?
                }
                self.module.origins[origin.index()].span = self.since(start);
                self.function.terminator(block)
            }
            _ => {
                let inst = self.operation()?;
                self.module.origins[origin.index()].span = self.since(start);
                self.place_instruction(Inst { block, origin, ..inst }, name, self.since(start))?
            }
        };
        self.attachments(value)
    }

    fn place_instruction(&mut self, inst: Inst, name: Option<Token<'a>>, span: Span) -> Parsed<Value> {
        let (block, op) = (inst.block, inst.op);
        let value = if inst.ty == Type::Void {
            self.require(name.is_none(), span, "this instruction has no result to name")?;
            self.function.add(inst)
        } else {
            self.define(inst, name)?
        };
        if op.is(Op::Phi) {
            let is_first = self.function[block].insts.last().is_none_or(|&last| self.function[last].is_phi());
            self.require(is_first && block.0 != 0, span, "phis come first in a block, and not in the entry block")?;
            self.body.phis.push((value, std::mem::take(&mut self.body.phi_sources)));
        }
        self.function[block].insts.push(value);
        Ok(value)
    }

    fn branch(&mut self, block: BlockId, origin: OriginId) -> Parsed<()> {
        let mut condition = None;
        if self.word() != "label" {
            condition = Some(self.operand_of(Type::I1)?);
            self.expect(b',')?;
        }
        let mut targets = [self.target_block()?; 2];
        if condition.is_some() {
            self.expect(b',')?;
            targets[1] = self.target_block()?;
        }
        self.function.terminate(block, condition, &targets, origin);
        Ok(())
    }

    pub(super) fn target_block(&mut self) -> Parsed<BlockId> {
        self.expect_word("label")?;
        let label = self.take(Kind::Local, "a label")?;
        let block = self.block_named(label);
        self.require(block.0 != 0, label.span, "nothing may branch to the entry block")?;
        Ok(block)
    }

    pub(super) fn block_named(&mut self, label: Token<'a>) -> BlockId {
        let (fresh, entry) = (self.function.blocks.len() as u32, self.body.blocks.entry(label.text));
        *entry = fresh.min(*entry);
        let known = BlockId(*entry);
        if known.0 == fresh { self.new_block(self.text_span(label), None) } else { known }
    }

    pub(super) fn new_block(&mut self, name: Span, part_of: Option<BlockId>) -> BlockId {
        let block = self.function.add_block(name);
        self.body.source_blocks.push(part_of.unwrap_or(block));
        block
    }

    fn new_origin(&mut self, name: Option<Token>, span: Span) -> OriginId {
        let name = name.map_or(Span::default(), |name| self.text_span(name));
        self.module.origins.push(Origin { span, name, ..Origin::default() });
        OriginId(self.module.origins.len() as u32 - 1)
    }

    fn count_name(&mut self, name: Option<Token>) {
        let number = name.map_or(Some(self.body.next_number), |name| Names::number(name.text));
        self.body.next_number = number.map_or(self.body.next_number, |number| number + 1);
    }

    /// Arguments are the first values of a function, in no block.
    pub(super) fn define_argument(&mut self, param: Param, name: Option<Token<'a>>, span: Span) -> Parsed<()> {
        let origin = self.new_origin(name, span);
        let op = Op::Argument(self.function.params.len() as u32);
        self.function.params.push(Param { name: self.module.origins[origin.index()].name, ..param });
        self.define(Inst { origin, ..Inst::new(op, param.ty, &[]) }, name).map(drop)
    }

    fn define(&mut self, inst: Inst, name: Option<Token<'a>>) -> Parsed<Value> {
        let entry = match name {
            Some(name) => self.body.values.entry(name.text),
            None => self.body.values.by_number(self.body.next_number),
        };
        let value = Value(*entry);
        if value.0 == UNNAMED {
            *entry = self.function.values.len() as u32;
            self.count_name(name);
            return Ok(self.function.add(inst));
        }
        self.count_name(name);
        let earlier = std::mem::replace(&mut self.function[value], inst);
        self.require(earlier.op == FORWARD, name.unwrap_or(self.token).span, "this name is defined twice")?;
        self.same_type(self.function[value].ty, earlier.ty, self.module.origin(&earlier).span).map(|()| value)
    }

    pub(super) fn value(&mut self, ty: Type) -> Parsed<Value> {
        if self.token.kind != Kind::Local || self.body.in_expression {
            return self.constant(ty);
        }
        let name = self.advance();
        if let Some(value) = self.body.lookup(name.text) {
            return self.same_type(self.function[value].ty, ty, name.span).map(|()| value);
        }
        let origin = self.new_origin(Some(name), name.span);
        let value = self.function.add(Inst { origin, ..Inst::new(FORWARD, ty, &[]) });
        *self.body.values.entry(name.text) = value.0;
        Ok(value)
    }

    fn check_names(&mut self) -> Parsed<()> {
        let values = self.function.values.iter().filter(|inst| inst.op.is(FORWARD));
        let blocks = self.function.blocks.iter().filter(|block| block.insts.is_empty());
        let missing: Vec<Span> =
            values.map(|inst| self.module.origin(inst).name).chain(blocks.map(|block| block.name)).collect();
        for &name in &missing {
            let message = format!("`%{}` is not defined", self.module.text(name));
            self.report(Span { start: name.start - 1, ..name }, &message, "define it, or correct the name");
        }
        if missing.is_empty() { Ok(()) } else { Err(Stop::Malformed) }
    }

    fn order_phi_operands(&mut self) -> Parsed<()> {
        let mut incoming = vec![(Value::NONE, Value::NONE); self.function.blocks.len()];
        for (phi, sources) in std::mem::take(&mut self.body.phis) {
            let inst = &self.function[phi];
            sources.iter().zip(&inst.args).for_each(|(source, &arg)| incoming[source.index()] = (phi, arg));
            let entries = self.function[inst.block]
                .preds
                .iter()
                .map(|pred| incoming[self.body.source_blocks[pred.index()].index()]);
            let Some(args) = entries.map(|(owner, arg)| (owner == phi).then_some(arg)).collect() else {
                return self.invalid(
                    self.module.origin(inst).span,
                    "this phi has no value for one of its block's predecessors",
                );
            };
            self.function[phi].args = args;
        }
        Ok(())
    }

    fn check_dominance(&mut self) -> Parsed<()> {
        let (dominators, function) = (self.function.take_dominators(), &self.function);
        let mut is_defined = vec![false; function.values.len()];
        let mut is_reached = is_defined.clone();
        function.insts().for_each(|value| is_reached[value.index()] = true);
        for &value in function.blocks.iter().flat_map(|block| &block.insts) {
            let inst = &function[value];
            for (slot, &arg) in inst.args.iter().enumerate() {
                let home = function[arg].block;
                let is_available = match inst.op {
                    _ if home == BlockId::NONE => true,
                    Op::Phi => is_reached[arg.index()] && dominators.dominates(home, function[inst.block].preds[slot]),
                    _ => is_defined[arg.index()] && dominators.dominates(home, inst.block),
                };
                if !is_available {
                    let name = self.module.text(self.module.origin(&function[arg]).name);
                    let message = format!("`%{name}` is used on a path that does not define it");
                    let span = self.module.origin(inst).span;
                    return self.malformed(span, &message, "define it earlier, or merge the paths with a phi");
                }
            }
            is_defined[value.index()] = true;
        }
        self.function.dominators = Some(dominators);
        Ok(())
    }
}
