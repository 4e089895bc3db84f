//! One operand, before it is known which slot it is for.

use std::borrow::Cow;
use std::fmt::Write;

use super::cursor::Cursor;
use super::{Parsed, Parser};
use crate::diagnostic::Span;
use crate::mc::Expr;
use crate::target::{Bank, Features, Op, RegRange, SourceModifiers, syntax};

/// Immediates that are spelled as calls.
const NAMED_IMMEDIATES: [&str; 3] = ["hwreg", "gpr_idx", "sendmsg"];
const TRAP_FILE: &str = "ttmp";

pub struct Operand<'t> {
    pub value: Value<'t>,
    pub modifiers: SourceModifiers,
    pub forces_literal: bool,
    pub span: Span,
}

pub enum Value<'t> {
    Regs(RegRange),
    /// `v0.l` or `v0.h`.
    Half {
        regs: RegRange,
        is_high: bool,
    },
    Off,
    Null,
    /// As `target::syntax` spells it. Its bits depend on the slot.
    Constant(Cow<'t, str>),
    Symbolic(Expr),
}

impl Parser<'_> {
    /// `is_label` says that a name here is a label's, even if a register has it too.
    pub(super) fn operand<'t>(&self, op: Op, is_label: bool, cursor: &mut Cursor<'t>) -> Parsed<Operand<'t>> {
        let start = *cursor;
        let mut modifiers = SourceModifiers::empty();
        // What closes each wrapper around the value, the outermost first.
        let mut closers = smallvec::SmallVec::<[&str; 4]>::new();
        let mut after_minus = *cursor;
        // A minus sign before a number is part of the number.
        if after_minus.eat("-")
            && (after_minus.is_at("|") || after_minus.is_at("abs") || self.is_at_register(after_minus))
        {
            *cursor = after_minus;
            modifiers |= SourceModifiers::NEG;
        }
        for (name, modifier) in
            [("neg", SourceModifiers::NEG), ("abs", SourceModifiers::ABS), ("sext", SourceModifiers::SEXT)]
        {
            if cursor.is_at(name) && cursor.eat_call(name) {
                modifiers |= modifier;
                closers.push(")");
            }
        }
        let is_between_bars = cursor.eat("|");
        if is_between_bars {
            modifiers |= SourceModifiers::ABS;
            closers.push("|");
        }
        let forces_literal = cursor.is_at("lit") && cursor.eat_call("lit");
        if forces_literal {
            closers.push(")");
        }
        let value = self.value(op, is_label, is_between_bars, cursor)?;
        for closer in closers.into_iter().rev() {
            cursor.expect(closer)?;
        }
        Ok(Operand { value, modifiers, forces_literal, span: cursor.span_from(start) })
    }

    fn value<'t>(&self, op: Op, is_label: bool, is_between_bars: bool, cursor: &mut Cursor<'t>) -> Parsed<Value<'t>> {
        if !is_label && self.is_at_register(*cursor) {
            let regs = self.registers(cursor)?;
            let is_high = cursor.is_at(".h");
            let is_half = self.without_half(cursor.peek_word()).is_empty() && (cursor.eat(".l") || cursor.eat(".h"));
            return Ok(if is_half { Value::Half { regs, is_high } } else { Value::Regs(regs) });
        }
        if !is_label && cursor.peek_word() == "null" && self.target.supports(Features::NULL_REGISTER) {
            cursor.word();
            return Ok(Value::Null);
        }
        if cursor.peek_word() == "off" {
            cursor.word();
            return Ok(Value::Off);
        }
        let has_fields = match op {
            Op::s_waitcnt => cursor.peek_word().contains("cnt"),
            Op::s_waitcnt_depctr => cursor.is_at("depctr_"),
            Op::s_delay_alu => cursor.is_at("inst"),
            _ => false,
        };
        if has_fields && cursor.rest().contains('(') {
            return self.counters(cursor).map(|text| Value::Constant(text.into()));
        }
        if let Some(name) = NAMED_IMMEDIATES.into_iter().find(|name| cursor.eat_call(name)) {
            let mut text = format!("{name}(");
            self.arguments(&mut text, ")", cursor)?;
            return Ok(Value::Constant(text.into()));
        }
        if let Some(text) = float(cursor) {
            return Ok(Value::Constant(text.into()));
        }
        let start = *cursor;
        let expr = if is_between_bars { self.primary(cursor) } else { self.expression(cursor) }?;
        let text = cursor.text_from(start);
        Ok(match expr {
            // A plain number keeps its spelling, since sixteen digits are a whole f64 and fewer are its high word.
            Expr::Number(number) if syntax::parse_integer(text) == Some(number) => Value::Constant(text.into()),
            Expr::Number(number) => Value::Constant(number.to_string().into()),
            _ => Value::Symbolic(expr),
        })
    }

    /// A word without its `.l` or `.h`, where the GPU has those.
    fn without_half<'t>(&self, word: &'t str) -> &'t str {
        if !self.target.supports(Features::HALVES) {
            return word;
        }
        word.strip_suffix(".l").or(word.strip_suffix(".h")).unwrap_or(word)
    }

    fn is_at_register(&self, mut cursor: Cursor) -> bool {
        let word = self.without_half(cursor.word());
        match syntax::split_register_file(word) {
            Some((_, "")) => cursor.is_at("["),
            Some((_, number)) => number.bytes().all(|byte| byte.is_ascii_digit()),
            None if word.is_empty() => cursor.is_at("["),
            None if word == TRAP_FILE => cursor.is_at("["),
            None => named_register(word).is_some(),
        }
    }

    /// `v7`, `v[4:7]` with any expressions, a name such as `vcc`, or a list of neighbours such as `[v4,v5]`.
    fn registers(&self, cursor: &mut Cursor) -> Parsed<RegRange> {
        let start = *cursor;
        let regs = if cursor.eat("[") {
            let mut regs = self.register_range(cursor)?;
            while cursor.eat(",") {
                let next = self.register_range(cursor)?;
                regs = regs.zip(next).and_then(|(regs, next)| regs.followed_by(next));
            }
            cursor.expect("]")?;
            regs
        } else {
            self.register_range(cursor)?
        };
        regs.filter(|&regs| self.target.has_registers(regs) || !self.checks_encodings).ok_or_else(|| {
            let files = self.target.registers;
            let (sgprs, vgprs) = (files.sgprs - 1, files.vgprs - 1);
            let remedy = match files.agprs.checked_sub(1) {
                Some(agprs) => format!("use s0-s{sgprs}, v0-v{vgprs} or a0-a{agprs}"),
                None => format!("use s0-s{sgprs} or v0-v{vgprs}"),
            };
            cursor.error_from(start, format!("there is no register `{}`", cursor.text_from(start)), &remedy)
        })
    }

    fn register_range(&self, cursor: &mut Cursor) -> Parsed<Option<RegRange>> {
        let word = cursor.advance(self.without_half(cursor.peek_word()).len());
        let bank = match syntax::split_register_file(word) {
            Some((bank, "")) => bank,
            None if word == TRAP_FILE => Bank::Special,
            _ => return Ok(named_register(word)),
        };
        cursor.expect("[")?;
        let first = self.integer(cursor)?;
        let last = if cursor.eat(":") { self.integer(cursor)? } else { first };
        cursor.expect("]")?;
        Ok(syntax::register_range(bank, first, last))
    }

    /// `vmcnt(0) & lgkmcnt(1)`, or `instid0(VALU_DEP_1) | instskip(NEXT)`.
    fn counters(&self, cursor: &mut Cursor) -> Parsed<String> {
        let mut text = String::new();
        while !cursor.is_at_end() {
            text.push_str(cursor.word());
            cursor.expect("(")?;
            text.push('(');
            self.arguments(&mut text, ")", cursor)?;
            if !cursor.eat("&") && !cursor.eat("|") {
                cursor.eat(",");
            }
        }
        Ok(text)
    }

    /// Appends a list of arguments, and the bracket that closes it.
    pub(super) fn arguments(&self, text: &mut String, closer: &str, cursor: &mut Cursor) -> Parsed {
        while !cursor.eat(closer) {
            if !text.ends_with(['(', '[']) {
                cursor.expect(",")?;
                text.push(',');
            }
            self.argument(text, cursor)?;
        }
        text.push_str(closer);
        Ok(())
    }

    /// Appends the value of an expression, or as it stands a string or a keyword such as `WORD_1`.
    pub(super) fn argument(&self, text: &mut String, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let word = cursor.peek_word();
        let is_keyword = word.starts_with(|first: char| first.is_ascii_uppercase()) && !self.numbers.contains_key(word);
        if is_keyword {
            text.push_str(cursor.word());
        } else if cursor.string().is_some() {
            text.push_str(cursor.text_from(start));
        } else {
            _ = write!(text, "{}", self.integer(cursor)?);
        }
        Ok(())
    }
}

fn named_register(word: &str) -> Option<RegRange> {
    syntax::parse_register(word).or_else(|| syntax::parse_system_register(word))
}

/// Passes a float, and gives it in decimal.
fn float(cursor: &mut Cursor) -> Option<String> {
    let mut after = *cursor;
    let sign = if after.eat("-") { "-" } else { "" };
    let (rest, word) = (after.rest(), after.peek_word());
    let is_hexadecimal = word.starts_with("0x") || word.starts_with("0X");
    let exponent = if is_hexadecimal { ['p', 'P'] } else { ['e', 'E'] };
    let starts_with_digit = word.strip_prefix('.').unwrap_or(word).starts_with(|first: char| first.is_ascii_digit());
    if !starts_with_digit || !(word.contains('.') || word.contains(exponent)) {
        return None;
    }
    let mut length = word.len();
    if word.ends_with(exponent) && rest[length..].starts_with(['+', '-']) {
        length += 1 + rest[length + 1..].bytes().take_while(u8::is_ascii_digit).count();
    }
    let text = after.advance(length);
    let value = if is_hexadecimal {
        let (digits, power) = text[2..].split_once(exponent)?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
        libm::ldexp(significand as f64, power.parse::<i32>().ok()?.checked_sub(4 * fraction.len() as i32)?)
    } else {
        text.parse().ok()?
    };
    *cursor = after;
    // One that is out of range is left for the slot to refuse.
    Some(if value.is_normal() { format!("{sign}{value:e}") } else { format!("{sign}{text}") })
}
