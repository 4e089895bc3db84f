//! Directives that lay out data.

use super::cursor::Cursor;
use super::{Parsed, Parser};
use crate::diagnostic::{Diagnostic, Span};
use crate::mc::{Contents, Expr, Kind};

/// The largest alignment that the assembler takes is 2 to this power.
const MAX_ALIGNMENT_POWER: i64 = 31;

impl Parser<'_> {
    pub(super) fn data_directive(&mut self, name: &str, span: Span, cursor: &mut Cursor) -> Parsed {
        let kind = match name {
            ".p2align" | ".p2alignl" => {
                let power = self.bounded(cursor, MAX_ALIGNMENT_POWER)? as u8;
                self.alignment(power, name == ".p2alignl", cursor)?
            }
            ".align" | ".balign" | ".balignl" => {
                let start = *cursor;
                let bytes = self.bounded(cursor, 1 << MAX_ALIGNMENT_POWER)?.max(1) as u64;
                if !bytes.is_power_of_two() {
                    return Err(cursor.error_from(start, "an alignment is a power of two", "correct it"));
                }
                self.alignment(bytes.ilog2() as u8, name == ".balignl", cursor)?
            }
            ".zero" | ".space" | ".skip" => {
                let count = self.bounded(cursor, i64::MAX)? as u64;
                Kind::Fill { count, width: 1, value: self.optional(cursor, 0)? as u64 & 0xff }
            }
            ".fill" => {
                let count = self.bounded(cursor, i64::MAX)? as u64;
                let width = self.optional(cursor, 1)?.clamp(0, 8) as u8;
                // However wide it is, only the low four bytes of the value count.
                Kind::Fill { count, width, value: self.optional(cursor, 0)? as u64 & 0xffff_ffff }
            }
            ".float" | ".single" => floats(4, cursor)?,
            ".double" => floats(8, cursor)?,
            ".ascii" => strings(b"", cursor)?,
            ".asciz" | ".string" => strings(b"\0", cursor)?,
            ".byte" => return self.values(1, span, cursor),
            ".short" | ".hword" | ".2byte" => return self.values(2, span, cursor),
            ".long" | ".int" | ".4byte" => return self.values(4, span, cursor),
            ".quad" | ".8byte" => return self.values(8, span, cursor),
            _ => {
                let message = format!("unknown directive `{name}`: Regatta does not model it");
                return Err(Diagnostic::error(span, message, "remove it, or let llvm-mc expand it"));
            }
        };
        self.push(kind, span);
        Ok(())
    }

    /// The integer after the next comma, if there is one.
    fn optional(&self, cursor: &mut Cursor, default: i64) -> Parsed<i64> {
        if cursor.eat(",") { self.integer(cursor) } else { Ok(default) }
    }

    fn alignment(&self, power: u8, pads_with_words: bool, cursor: &mut Cursor) -> Parsed<Kind> {
        // The padding may be left out before the limit.
        let mut after_comma = *cursor;
        let padding = if after_comma.eat(",") && after_comma.is_at(",") {
            *cursor = after_comma;
            0
        } else {
            self.optional(cursor, 0)? as u32
        };
        let most = u32::try_from(self.optional(cursor, 0)?).ok().filter(|&most| most > 0);
        let word = if pads_with_words { padding } else { u32::from_le_bytes([padding as u8; 4]) };
        Ok(Kind::Align { power, word: Some(word).filter(|&word| word != 0), most })
    }

    fn values(&mut self, width: u8, span: Span, cursor: &mut Cursor) -> Parsed {
        let mut known = Vec::new();
        while !cursor.is_at_end() {
            let start = *cursor;
            match self.expression(cursor)? {
                Expr::Number(word) if width == 4 && self.contents == Contents::Code => {
                    self.push(Kind::Word(word as u32), cursor.span_from(start));
                }
                Expr::Number(number) => known.extend(&number.to_le_bytes()[..width.into()]),
                value => {
                    self.push_bytes(width, std::mem::take(&mut known), span);
                    self.push(Kind::Value { width, value }, cursor.span_from(start));
                }
            }
            if !cursor.eat(",") {
                break;
            }
        }
        self.push_bytes(width, known, span);
        Ok(())
    }

    fn push_bytes(&mut self, width: u8, bytes: Vec<u8>, span: Span) {
        if !bytes.is_empty() {
            self.push(Kind::Bytes { width, bytes: bytes.into() }, span);
        }
    }
}

fn floats(width: u8, cursor: &mut Cursor) -> Parsed<Kind> {
    let (start, mut bytes) = (*cursor, Vec::new());
    for text in cursor.take_rest().split(',').map(str::trim) {
        let bits =
            if width == 4 { text.parse().map(|x: f32| x.to_bits().into()) } else { text.parse().map(f64::to_bits) };
        let bits: u64 = bits.map_err(|_| start.error(format!("`{text}` is not a decimal number"), "correct it"))?;
        bytes.extend(&bits.to_le_bytes()[..width.into()]);
    }
    Ok(Kind::Bytes { width, bytes: bytes.into() })
}

fn strings(terminator: &[u8], cursor: &mut Cursor) -> Parsed<Kind> {
    let mut bytes = Vec::new();
    loop {
        bytes.extend(cursor.string().ok_or_else(|| cursor.error("a string is missing", "put it in double quotes"))?);
        bytes.extend(terminator);
        if !cursor.eat(",") {
            return Ok(Kind::Bytes { width: 1, bytes: bytes.into() });
        }
    }
}
