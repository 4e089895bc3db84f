//! Moving through the tokens, and reporting what is wrong with them.

use super::lexer::{self, Kind, Token};
use super::{Parsed, Parser, Stop};
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;

const MOST_ERRORS: usize = 100;
const CHECK_WITH_LLVM: &str = "paste the compiler's output whole and unchanged; `llvm-as` checks IR written by hand";

impl<'a> Parser<'a> {
    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.token;
        self.seek(token.span.end as usize);
        token
    }

    pub(super) fn seek(&mut self, offset: usize) {
        self.previous_end = offset as u32;
        self.token = lexer::token_at(self.source, offset);
    }

    /// Reads something elsewhere in the text, and comes back.
    pub(super) fn visit<T>(&mut self, offset: u32, read: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.token, self.previous_end);
        self.seek(offset as usize);
        let result = read(self);
        (self.token, self.previous_end) = saved;
        result
    }

    pub(super) fn peek(&self) -> Token<'a> {
        lexer::token_at(self.source, self.token.span.end as usize)
    }

    pub(super) fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    /// The current keyword, or nothing.
    pub(super) fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.token.text } else { "" }
    }

    pub(super) fn eat(&mut self, mark: u8) -> bool {
        self.at(mark).then(|| self.advance()).is_some()
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.advance()).is_some()
    }

    /// Takes a comma that another operand follows, and not one that starts the metadata.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && self.peek().kind != Kind::Metadata && self.eat(b',')
    }

    pub(super) fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{}`", mark as char)) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    pub(super) fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    /// The entry of a table that the current keyword names.
    pub(super) fn keyword<T: Copy>(&mut self, table: &[(&str, T)], what: &str) -> Parsed<T> {
        let Some(&(_, found)) = table.iter().find(|entry| entry.0 == self.word()) else { return self.expected(what) };
        self.advance();
        Ok(found)
    }

    pub(super) fn number(&mut self) -> Parsed<u64> {
        let (Kind::Number, Ok(number)) = (self.token.kind, self.token.text.parse()) else {
            return self.expected("a number");
        };
        self.advance();
        Ok(number)
    }

    /// The alignment that a pointer is said to have, so a smaller one is true too. LLVM gives null its largest, 2^32.
    pub(super) fn promised_alignment(&mut self) -> Parsed<u64> {
        if self.token.text.parse() == Ok(1u64 << 32) {
            self.advance();
            return Ok(1 << 31);
        }
        self.alignment()
    }

    pub(super) fn alignment(&mut self) -> Parsed<u64> {
        let (span, align) = (self.token.span, self.number()?);
        self.require(align.is_power_of_two() && align <= 1 << 31, span, "an alignment must be a power of two")?;
        Ok(align)
    }

    /// Whether a list goes on. Takes the comma before any item but the first, or the closing bracket.
    pub(super) fn next_item(&mut self, is_first: bool, close: u8) -> Parsed<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if is_first || self.eat(b',') { Ok(true) } else { self.expected(&format!("`,` or `{}`", close as char)) }
    }

    pub(super) fn skip_line(&mut self) {
        self.seek(lexer::line_end(self.source, self.token.span.start as usize));
    }

    /// Skips what is left of the line that the last token was on.
    pub(super) fn finish_line(&mut self) {
        self.seek(lexer::line_end(self.source, self.previous_end as usize));
    }

    /// Skips the brackets that open here.
    pub(super) fn skip_group(&mut self) -> Parsed<()> {
        if !matches!(self.token.kind, Kind::Mark(b'(' | b'{' | b'[')) {
            return self.expected("an opening bracket");
        }
        let Some(end) = lexer::group_end(self.source, self.token.span.start as usize) else {
            return self.invalid(self.token.span, "this bracket is never closed");
        };
        self.seek(end);
        Ok(())
    }

    /// Skips a keyword, with its arguments if it has any.
    pub(super) fn skip_keyword(&mut self) -> Parsed<()> {
        self.advance();
        if self.at(b'(') { self.skip_group() } else { Ok(()) }
    }

    /// From an offset to the end of the last token taken.
    pub(super) fn since(&self, start: u32) -> Span {
        Span { start, end: self.previous_end.max(start) }
    }

    /// Where a token's `text` is.
    pub(super) fn text_span(&self, token: Token) -> Span {
        let start = token.text.as_ptr() as usize - self.source.as_ptr() as usize;
        Span::new(start, start + token.text.len())
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth > limits::NESTING {
            let message = format!("this is nested more than {} deep, or contains itself", limits::NESTING);
            return self.malformed(self.token.span, &message, "flatten the type or constant");
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// After something unsupported, goes on with the next line.
    pub(super) fn recover(&mut self, result: Parsed<()>, start: u32) -> Parsed<()> {
        if result != Err(Stop::Unsupported) || self.errors.len() >= MOST_ERRORS {
            return result;
        }
        if self.token.span.start == start {
            self.skip_line()
        } else {
            self.finish_line()
        }
        Ok(())
    }

    #[cold]
    pub(super) fn malformed<T>(&mut self, span: Span, message: &str, remedy: &str) -> Parsed<T> {
        self.report(span, message, remedy);
        Err(Stop::Malformed)
    }

    #[cold]
    pub(super) fn unsupported<T>(&mut self, span: Span, message: &str, remedy: &str) -> Parsed<T> {
        self.report(span, message, remedy);
        Err(Stop::Unsupported)
    }

    /// The same complaint is made once.
    pub(super) fn report(&mut self, span: Span, message: &str, remedy: &str) {
        if self.errors.len() < MOST_ERRORS && self.errors.iter().all(|error| error.message != message) {
            self.errors.push(Diagnostic::error(span, message, remedy));
        }
    }

    /// For IR that LLVM itself would reject.
    pub(super) fn invalid<T>(&mut self, span: Span, message: &str) -> Parsed<T> {
        self.malformed(span, message, CHECK_WITH_LLVM)
    }

    pub(super) fn require(&mut self, holds: bool, span: Span, message: &str) -> Parsed<()> {
        if holds { Ok(()) } else { self.invalid(span, message) }
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        self.report_expected(what);
        Err(Stop::Malformed)
    }

    #[cold]
    fn report_expected(&mut self, what: &str) {
        let text = self.module.text(self.token.span);
        let found = match self.token.kind {
            Kind::End => "the end of the input".to_owned(),
            Kind::Invalid if self.token.text == "\"" => "a string that is never closed".to_owned(),
            _ => format!("`{}`", &text[..text.floor_char_boundary(40)]).replace(char::is_control, "\u{fffd}"),
        };
        self.report(self.token.span, &format!("expected {what}, found {found}"), CHECK_WITH_LLVM);
    }
}
