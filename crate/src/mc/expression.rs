//! Symbols, and the assembler's expressions over them. llc writes a kernel's register counts as expressions over those
//! of its callees, and an address is a symbol with a relocation.

use std::sync::Arc;

use crate::target::Target;
use crate::target::object::ReservedSgprs;

/// A name, without quotes or escapes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(Arc<str>);

impl Symbol {
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Symbol {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl std::borrow::Borrow<str> for Symbol {
    fn borrow(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(i64),
    Symbol(Symbol, Option<Relocation>),
    /// The unary operators are written with these: `-x` is `0-x`, `~x` is `x^-1`.
    Binary(Operator, Box<[Expr; 2]>),
    Call(Builtin, Vec<Expr>),
}

/// What `@rel32@lo` and its kin ask the linker to do with the expression around a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub kind: RelocationKind,
    /// Take the high word of the result, not the low one.
    pub is_high: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    Absolute,
    /// The distance from the literal to the symbol.
    Relative,
    /// The distance from the literal to the symbol's entry in the global offset table.
    GotRelative,
}

impl RelocationKind {
    pub const ALL: [Self; 3] = [Self::Absolute, Self::Relative, Self::GotRelative];

    pub fn name(self) -> &'static str {
        match self {
            Self::Absolute => "abs32",
            Self::Relative => "rel32",
            Self::GotRelative => "gotpcrel32",
        }
    }
}

macro_rules! operators {
    ($($name:ident $spelling:literal $precedence:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operator { $($name,)* }

        impl Operator {
            /// Longer spellings come first, so the first that matches is the one meant.
            pub const ALL: &[Operator] = &[$(Operator::$name,)*];

            pub fn spelling(self) -> &'static str {
                match self { $(Operator::$name => $spelling,)* }
            }

            /// The GNU assembler's, in which `|` binds tighter than `+`.
            pub fn precedence(self) -> u8 {
                match self { $(Operator::$name => $precedence,)* }
            }
        }
    };
}

operators! {
    LogicalOr "||" 1;
    LogicalAnd "&&" 2;
    Equal "==" 3;
    NotEqual "!=" 3;
    Unequal "<>" 3;
    LessOrEqual "<=" 3;
    GreaterOrEqual ">=" 3;
    ShiftLeft "<<" 6;
    ShiftRight ">>" 6;
    Less "<" 3;
    Greater ">" 3;
    Add "+" 4;
    Subtract "-" 4;
    Or "|" 5;
    OrNot "!" 5;
    And "&" 5;
    Xor "^" 5;
    Multiply "*" 6;
    Divide "/" 6;
    Remainder "%" 6;
}

impl Operator {
    pub fn apply(self, left: i64, right: i64) -> Result<i64, String> {
        // A comparison that holds gives all ones.
        let truth = |holds: bool| -i64::from(holds);
        Ok(match self {
            Self::LogicalOr => (left != 0 || right != 0).into(),
            Self::LogicalAnd => (left != 0 && right != 0).into(),
            Self::Equal => truth(left == right),
            Self::NotEqual | Self::Unequal => truth(left != right),
            Self::LessOrEqual => truth(left <= right),
            Self::GreaterOrEqual => truth(left >= right),
            Self::Less => truth(left < right),
            Self::Greater => truth(left > right),
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Or => left | right,
            Self::OrNot => left | !right,
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide | Self::Remainder if right == 0 => return Err("an expression divides by zero".into()),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
        })
    }
}

/// The functions that LLVM's assembler has for AMD GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Max,
    Or,
    AlignTo,
    TotalVgprs,
    ExtraSgprs,
    PrefetchedLines,
}

impl Builtin {
    pub const ALL: [Self; 6] =
        [Self::Max, Self::Or, Self::AlignTo, Self::TotalVgprs, Self::ExtraSgprs, Self::PrefetchedLines];

    pub fn name(self) -> &'static str {
        match self {
            Self::Max => "max",
            Self::Or => "or",
            Self::AlignTo => "alignto",
            Self::TotalVgprs => "totalnumvgprs",
            Self::ExtraSgprs => "extrasgprs",
            Self::PrefetchedLines => "instprefsize",
        }
    }

    pub fn apply(self, target: &Target, arguments: &[i64]) -> Result<i64, String> {
        let is_count = |count: i64| (0..=i64::from(u16::MAX)).contains(&count);
        Ok(match (self, arguments) {
            (Self::Max, _) => arguments.iter().copied().fold(i64::MIN, i64::max),
            (Self::Or, _) => arguments.iter().fold(0, |bits, more| bits | more),
            (Self::AlignTo, &[value, unit]) if unit > 0 => value.wrapping_add(value.wrapping_neg().rem_euclid(unit)),
            (Self::TotalVgprs, &[agprs, vgprs]) if is_count(agprs) && is_count(vgprs) => {
                target.total_vgprs(vgprs as u32, agprs as u32).into()
            }
            (Self::ExtraSgprs, &[vcc, flat_scratch, xnack_mask]) => {
                let [vcc, flat_scratch, xnack_mask] = [vcc, flat_scratch, xnack_mask].map(|flag| flag != 0);
                target.count_reserved(ReservedSgprs { vcc, xnack_mask, flat_scratch }).into()
            }
            (Self::PrefetchedLines, &[bytes]) if bytes >= 0 => {
                target.object_format().prefetched_lines(bytes as u64).into()
            }
            _ => return Err(format!("`{}` cannot take these arguments", self.name())),
        })
    }
}

impl Expr {
    pub fn symbol(symbol: Symbol) -> Self {
        Self::Symbol(symbol, None)
    }

    pub fn binary(left: Expr, operator: Operator, right: Expr) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// With an addend, unless that is zero.
    pub fn plus(self, addend: i64) -> Self {
        match addend {
            0 => self,
            ..0 if addend != i64::MIN => Self::binary(self, Operator::Subtract, Self::Number(-addend)),
            _ => Self::binary(self, Operator::Add, Self::Number(addend)),
        }
    }

    pub fn number(&self) -> Option<i64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    /// The first symbol in it for which `wanted` holds.
    pub fn find_symbol(
        &self,
        wanted: &impl Fn(&Symbol, Option<Relocation>) -> bool,
    ) -> Option<(&Symbol, Option<Relocation>)> {
        match self {
            Self::Number(_) => None,
            Self::Symbol(symbol, relocation) => Some((symbol, *relocation)).filter(|_| wanted(symbol, *relocation)),
            Self::Binary(_, parts) => parts.iter().find_map(|part| part.find_symbol(wanted)),
            Self::Call(_, parts) => parts.iter().find_map(|part| part.find_symbol(wanted)),
        }
    }

    /// The symbol that has a relocation, which then applies to the whole expression.
    pub fn relocated(&self) -> Option<(&Symbol, Relocation)> {
        let (symbol, relocation) = self.find_symbol(&|_, relocation| relocation.is_some())?;
        Some((symbol, relocation?))
    }
}
