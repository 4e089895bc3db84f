//! The assembler's expressions. llc writes a kernel's register counts as expressions over those of its callees.

use rustc_hash::FxHashMap;

use super::{Section, split_symbol};
use crate::target::occupancy;
use crate::target::syntax::parse_integer;

const MAX_DEPTH: u32 = 256;

/// Longer spellings come first. The precedences are those of the GNU assembler.
const OPERATORS: [(&str, u8); 18] = [
    ("||", 1),
    ("&&", 2),
    ("==", 3),
    ("!=", 3),
    ("<=", 3),
    (">=", 3),
    ("<<", 6),
    (">>", 6),
    ("<", 3),
    (">", 3),
    ("+", 4),
    ("-", 4),
    ("|", 5),
    ("&", 5),
    ("^", 5),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];

#[derive(Clone, Copy)]
pub enum Symbol<'a> {
    Value(i64),
    Expression(&'a str),
}

/// What `@rel32@lo` and its kin ask the linker to do with an expression's value.
#[derive(Clone, Copy, Default)]
pub struct Relocation {
    pub is_relative: bool,
    pub is_high: bool,
    /// The address of the symbol whose table entry is meant.
    pub through_got: Option<i64>,
}

#[derive(Default)]
pub struct Symbols<'a> {
    pub table: FxHashMap<&'a str, Symbol<'a>>,
    pub undefined: Vec<&'a str>,
    /// Whether an unknown symbol is taken to be in another file.
    pub allow_undefined: bool,
    rest: &'a str,
    depth: u32,
    relocation: Option<Relocation>,
}

impl<'a> Symbols<'a> {
    pub fn evaluate(&mut self, text: &'a str) -> Result<(i64, Option<Relocation>), String> {
        self.depth = 0;
        Ok((self.whole(text)?, self.relocation.take()))
    }

    fn whole(&mut self, text: &'a str) -> Result<i64, String> {
        let outer = std::mem::replace(&mut self.rest, text.trim_ascii_start());
        let value = self.binary(0)?;
        match std::mem::replace(&mut self.rest, outer) {
            "" => Ok(value),
            rest => Err(format!("unexpected `{rest}` in an expression")),
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_ascii_start()).is_some()
    }

    fn binary(&mut self, above: u8) -> Result<i64, String> {
        let mut left = self.operand()?;
        while let Some(&(operator, precedence)) = OPERATORS.iter().find(|entry| self.rest.starts_with(entry.0))
            && precedence > above
        {
            self.eat(operator);
            self.depth += 1;
            left = apply(operator, left, self.binary(precedence)?).ok_or("an expression divides by zero")?;
            self.depth -= 1;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<i64, String> {
        if self.depth >= MAX_DEPTH {
            return Err(format!("an expression is circular, or nests more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let value = if self.eat("-") {
            self.operand()?.wrapping_neg()
        } else if self.eat("~") {
            !self.operand()?
        } else if self.eat("!") {
            (self.operand()? == 0).into()
        } else if self.rest.starts_with('(') {
            self.call("")?
        } else {
            let (name, rest) = split_symbol(self.rest).ok_or("a number or a symbol is missing")?;
            let number = parse_integer(name).filter(|_| !self.rest.starts_with('"'));
            self.rest = rest.trim_ascii_start();
            match number {
                Some(number) => number,
                None if self.rest.starts_with('(') => self.call(name)?,
                None => self.symbol(name)?,
            }
        };
        self.depth -= 1;
        Ok(value)
    }

    /// Plain brackets are a call without a name.
    fn call(&mut self, function: &str) -> Result<i64, String> {
        let mut arguments = Vec::new();
        while self.eat(if arguments.is_empty() { "(" } else { "," }) {
            arguments.push(self.binary(0)?);
        }
        if !self.eat(")") {
            return Err("a `)` is missing".into());
        }
        Ok(match (function, &arguments[..]) {
            ("", &[value]) => value,
            ("max", _) => arguments.iter().copied().fold(i64::MIN, i64::max),
            ("or", _) => arguments.iter().fold(0, |bits, more| bits | more),
            ("alignto", &[value, unit @ 1..=i64::MAX]) => value.wrapping_add(value.wrapping_neg().rem_euclid(unit)),
            ("totalnumvgprs", &[agprs @ 0..=512, vgprs @ 0..=512]) => {
                occupancy::total_vgprs(vgprs as u32, agprs as u32).into()
            }
            ("extrasgprs", _) => occupancy::RESERVED_SGPRS.into(),
            _ => return Err(format!("cannot evaluate `{function}(...)` with these arguments")),
        })
    }

    fn symbol(&mut self, name: &'a str) -> Result<i64, String> {
        let value = match self.table.get(name).copied() {
            Some(Symbol::Value(value)) => value,
            Some(Symbol::Expression(text)) => self.whole(text)?,
            None if self.allow_undefined => {
                self.undefined.push(name);
                Section::Undefined.base() as i64 + self.undefined.len() as i64 - 1
            }
            None => return Err(format!("`{name}` is not defined")),
        };
        self.table.insert(name, Symbol::Value(value));
        if self.eat("@") {
            let (is_relative, through_got) = (!self.eat("abs32"), self.eat("gotpcrel32").then_some(value));
            let is_known = !is_relative || through_got.is_some() || self.eat("rel32");
            let is_high = self.eat("@hi");
            if !is_known || !(is_high || self.eat("@lo")) {
                return Err("unknown relocation; the simulator knows rel32, gotpcrel32 and abs32".into());
            }
            self.relocation = Some(Relocation { is_relative, is_high, through_got });
        }
        Ok(value)
    }
}

fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    let truth = |holds: bool| -i64::from(holds);
    Some(match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "==" => truth(left == right),
        "!=" => truth(left != right),
        "<=" => truth(left <= right),
        ">=" => truth(left >= right),
        "<" => truth(left < right),
        ">" => truth(left > right),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => (left as u64).wrapping_shr(right as u32) as i64,
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "|" => left | right,
        "&" => left & right,
        "^" => left ^ right,
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        _ => left.checked_rem(right)?,
    })
}
