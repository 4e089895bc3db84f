//! Expressions, by precedence climbing. Whatever is known is evaluated at once.

use super::cursor::{Cursor, unescape};
use super::{Parsed, Parser};
use crate::mc::{Builtin, Expr, Operator, Relocation, RelocationKind, Symbol};

/// Bounds the depth of the tree, and so of every recursion over it.
const MAX_DEPTH: u32 = 256;

impl Parser<'_> {
    pub(super) fn expression(&self, cursor: &mut Cursor) -> Parsed<Expr> {
        self.binary(cursor, 0, 0)
    }

    /// An expression with no operator outside brackets, as must stand between the bars of `|x|`.
    pub(super) fn primary(&self, cursor: &mut Cursor) -> Parsed<Expr> {
        self.unary(cursor, 0)
    }

    /// An expression whose value is needed now.
    pub(super) fn integer(&self, cursor: &mut Cursor) -> Parsed<i64> {
        let start = *cursor;
        let value = self.expression(cursor)?;
        value.number().ok_or_else(|| {
            let symbol = value.find_symbol(&|_, _| true).map_or("", |(symbol, _)| symbol.name());
            let message = format!("`{symbol}` is not defined as a number here");
            cursor.error_from(start, message, "give it a value with `.set` before this line")
        })
    }

    fn binary(&self, cursor: &mut Cursor, above: u8, mut depth: u32) -> Parsed<Expr> {
        let start = *cursor;
        let mut left = self.unary(cursor, depth)?;
        while let Some(&operator) = Operator::ALL.iter().find(|operator| cursor.is_at(operator.spelling()))
            && operator.precedence() > above
        {
            cursor.eat(operator.spelling());
            let right = self.binary(cursor, operator.precedence(), depth + 1)?;
            left = fold(left, operator, right)
                .map_err(|message| cursor.error_from(start, message, "correct the expression"))?;
            depth += u32::from(left.number().is_none());
        }
        Ok(left)
    }

    fn unary(&self, cursor: &mut Cursor, depth: u32) -> Parsed<Expr> {
        if depth >= MAX_DEPTH {
            return Err(cursor.error(format!("an expression nests more than {MAX_DEPTH} deep"), "split it with `.set`"));
        }
        let fold = |left, operator, right| fold(left, operator, right).expect("only a division fails");
        if cursor.eat("-") {
            Ok(fold(Expr::Number(0), Operator::Subtract, self.unary(cursor, depth + 1)?))
        } else if cursor.eat("+") {
            self.unary(cursor, depth + 1)
        } else if cursor.eat("~") {
            Ok(fold(self.unary(cursor, depth + 1)?, Operator::Xor, Expr::Number(-1)))
        } else if cursor.eat("!") {
            let is_zero = fold(self.unary(cursor, depth + 2)?, Operator::Equal, Expr::Number(0));
            Ok(fold(is_zero, Operator::And, Expr::Number(1)))
        } else if cursor.eat("(") {
            let inner = self.binary(cursor, 0, depth + 1)?;
            cursor.expect(")")?;
            Ok(inner)
        } else if cursor.is_at("'") {
            character(cursor)
        } else if cursor.rest().starts_with(|first: char| first.is_ascii_digit()) {
            self.number(cursor)
        } else if let Some(builtin) = Builtin::ALL.into_iter().find(|builtin| cursor.eat_call(builtin.name())) {
            self.call(builtin, cursor, depth)
        } else {
            self.symbol(cursor)
        }
    }

    /// An integer, or a reference to a numbered label.
    fn number(&self, cursor: &mut Cursor) -> Parsed<Expr> {
        let start = *cursor;
        let word = cursor.word();
        if let Some(label) = word.strip_suffix(['b', 'f']).and_then(|digits| digits.parse().ok()) {
            return Ok(Expr::symbol(self.numbered_label(label, word.ends_with('f'))));
        }
        let digits = word.trim_end_matches(['U', 'L', 'u', 'l']);
        let value = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
            [b'0', b'b' | b'B', ..] => u64::from_str_radix(&digits[2..], 2),
            [b'0', _, ..] => u64::from_str_radix(digits, 8),
            _ => digits.parse(),
        };
        value.map(|value| Expr::Number(value as i64)).map_err(|_| {
            let message = format!("`{word}` is not an integer of up to 64 bits");
            cursor.error_from(start, message, "correct it; a leading 0 makes a number octal")
        })
    }

    fn call(&self, builtin: Builtin, cursor: &mut Cursor, depth: u32) -> Parsed<Expr> {
        let start = *cursor;
        let mut arguments = vec![self.binary(cursor, 0, depth + 1)?];
        while cursor.eat(",") {
            arguments.push(self.binary(cursor, 0, depth + 1)?);
        }
        cursor.expect(")")?;
        let Some(numbers) = arguments.iter().map(Expr::number).collect::<Option<Vec<_>>>() else {
            return Ok(Expr::Call(builtin, arguments));
        };
        let value = builtin.apply(self.target, &numbers);
        value.map(Expr::Number).map_err(|message| cursor.error_from(start, message, "correct the expression"))
    }

    fn symbol(&self, cursor: &mut Cursor) -> Parsed<Expr> {
        let start = *cursor;
        let name = cursor.name().ok_or_else(|| cursor.error("a number or a symbol is missing here", "add it"))?;
        if !cursor.eat("@") {
            if let Some(value) = self.predefined(&name) {
                return Ok(value);
            }
            let number = self.numbers.get(&*name);
            return Ok(number.map_or_else(|| Expr::symbol(Symbol::from(&*name)), |&number| Expr::Number(number)));
        }
        let word = cursor.word();
        let kind = RelocationKind::ALL.into_iter().find(|kind| kind.name() == word);
        let is_high = cursor.eat("@hi");
        match kind {
            Some(kind) if is_high || cursor.eat("@lo") => {
                Ok(Expr::Symbol(Symbol::from(&*name), Some(Relocation { kind, is_high })))
            }
            _ => Err(cursor.error_from(start, "unknown relocation", "use rel32, gotpcrel32 or abs32, with @lo or @hi")),
        }
    }
}

fn fold(left: Expr, operator: Operator, right: Expr) -> Result<Expr, String> {
    match (left.number(), right.number()) {
        (Some(left), Some(right)) => operator.apply(left, right).map(Expr::Number),
        _ => Ok(Expr::binary(left, operator, right)),
    }
}

/// `'a'` or `'\n'`.
fn character(cursor: &mut Cursor) -> Parsed<Expr> {
    let length = match cursor.rest().as_bytes() {
        [b'\'', b'\\', 0..128, b'\'', ..] => 4,
        [b'\'', 0..128, b'\'', ..] => 3,
        _ => return Err(cursor.error("single quotes hold one character", "correct it")),
    };
    let quoted = cursor.advance(length);
    Ok(Expr::Number(unescape(&quoted[1..length - 1])[0].into()))
}
