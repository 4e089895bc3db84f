//! Reading types.

use super::lexer::{self, Kind, Token};
use super::{Parsed, Parser};
use crate::diagnostic::Span;
use crate::limits;
use crate::llvm::{Shape, Space, Type};

/// A definition is read when it is first needed, because it may name types that are defined after it.
#[derive(Clone, Copy)]
pub enum NamedType {
    At(u32),
    Read(Type),
}

const RECENT_TYPES: usize = 8;

/// Julia marks flat pointers for its garbage collector with these numbers.
const JULIA_SPACES: std::ops::RangeInclusive<u64> = 10..=13;

const UNSUPPORTED: [&str; 9] =
    ["fp128", "x86_fp80", "ppc_fp128", "x86_amx", "x86_mmx", "token", "label", "metadata", "target"];

/// The width in `i32`, or in the byte type `b32`.
fn integer_width(word: &str) -> Option<u32> {
    word.strip_prefix(['i', 'b'])?.parse().ok()
}

impl Parser<'_> {
    pub(super) fn type_definition(&mut self) -> Parsed<()> {
        let name = self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        let is_new = self.named_types.insert(name.text, NamedType::At(self.token.span.start)).is_none();
        self.require(is_new, name.span, "this type is defined twice")?;
        if self.at(b'{') {
            self.skip_group()?;
        }
        self.finish_line();
        Ok(())
    }

    pub(super) fn at_type(&self) -> bool {
        let word = self.word();
        self.token.kind != Kind::Word
            || matches!(word, "void" | "ptr" | "float" | "double" | "half" | "bfloat")
            || integer_width(word).is_some()
            || UNSUPPORTED.contains(&word)
    }

    /// The type of a value.
    pub(super) fn value_type(&mut self) -> Parsed<Type> {
        let start = self.token.span.start;
        let ty = self.sized_type()?;
        self.check_value_type(ty, self.since(start))
    }

    pub(super) fn result_type(&mut self) -> Parsed<Type> {
        if self.word() == "void" { self.any_type() } else { self.value_type() }
    }

    fn check_value_type(&mut self, ty: Type, span: Span) -> Parsed<Type> {
        if self.module.types.parts(ty) <= limits::VALUE_PARTS {
            return Ok(ty);
        }
        let message = format!("a value cannot have more than {} elements", limits::VALUE_PARTS);
        self.unsupported(span, &message, "keep it in memory, and load the elements that are needed")
    }

    /// The type of something in memory.
    pub(super) fn sized_type(&mut self) -> Parsed<Type> {
        let (span, ty) = (self.token.span, self.any_type()?);
        self.require(ty != Type::Void, span, "`void` is only for results")?;
        Ok(ty)
    }

    fn any_type(&mut self) -> Parsed<Type> {
        // A struct may hold pointers to itself, so within a type nothing is read that is only pointed to.
        if self.depth > 0
            && self.token.kind != Kind::Word
            && let Some(end) = self.type_end().filter(|&end| self.pointer_suffix_at(end))
        {
            self.seek(end);
            return self.typed_pointer();
        }
        let ty = match self.token.kind {
            Kind::Word => self.scalar_type()?,
            Kind::Mark(b'<') => self.recent_type()?,
            _ => self.nested(Self::composite_type)?,
        };
        let may_point = self.at(b'*') || self.at(b'(') || self.word() == "addrspace";
        if may_point && self.pointer_suffix_at(self.previous_end as usize) { self.typed_pointer() } else { Ok(ty) }
    }

    /// Where the named type, array or struct that starts here ends.
    fn type_end(&self) -> Option<usize> {
        let Span { start, end } = self.token.span;
        match self.token.kind {
            Kind::Local => Some(end as usize),
            Kind::Mark(b'{' | b'[') => lexer::group_end(self.source, start as usize),
            Kind::Mark(b'<') if self.peek().kind == Kind::Mark(b'{') => {
                let brace_end = lexer::group_end(self.source, end as usize)?;
                Some(lexer::token_at(self.source, brace_end).span.end as usize)
            }
            _ => None,
        }
    }

    /// Whether `*` or `addrspace(1)*` follows an offset, perhaps after the parameters of a function type.
    fn pointer_suffix_at(&self, offset: usize) -> bool {
        let after_group = |opening: Token| {
            let end = lexer::group_end(self.source, opening.span.start as usize)?;
            Some(lexer::token_at(self.source, end))
        };
        let star = || {
            let mut token = lexer::token_at(self.source, offset);
            if token.kind == Kind::Mark(b'(') {
                token = after_group(token)?;
            }
            if (token.kind, token.text) == (Kind::Word, "addrspace") { after_group(token) } else { Some(token) }
        };
        star().is_some_and(|token| token.kind == Kind::Mark(b'*'))
    }

    /// The stars of a pointer as LLVM wrote it before version 17. As in LLVM today, only the last address space counts.
    fn typed_pointer(&mut self) -> Parsed<Type> {
        let mut space = Space::Flat;
        while self.pointer_suffix_at(self.previous_end as usize) {
            if self.at(b'(') {
                self.skip_group()?;
            }
            space = self.address_space()?.unwrap_or(Space::Flat);
            self.expect(b'*')?;
        }
        Ok(Type::Ptr(space))
    }

    /// Code repeats a few vector types over and over, so their spellings are compared before they are read.
    fn recent_type(&mut self) -> Parsed<Type> {
        let start = self.token.span.start;
        let rest = &self.source.as_bytes()[start as usize..];
        if let Some(&(spelling, ty)) = self.recent_types.iter().find(|known| rest.starts_with(known.0.as_bytes())) {
            self.seek(start as usize + spelling.len());
            return Ok(ty);
        }
        let ty = self.nested(Self::composite_type)?;
        self.recent_types.truncate(RECENT_TYPES - 1);
        self.recent_types.insert(0, (self.module.text(self.since(start)), ty));
        Ok(ty)
    }

    fn scalar_type(&mut self) -> Parsed<Type> {
        let (word, span) = (self.token.text, self.token.span);
        let ty = match word {
            "i32" => Type::I32,
            "i64" => Type::I64,
            "float" => Type::F32,
            "double" => Type::F64,
            "half" => Type::F16,
            "bfloat" => Type::BF16,
            "void" => Type::Void,
            "ptr" => {
                // The usual spelling need not be taken apart.
                if let Some((b" addrspace(", [digit, b')', ..])) =
                    self.source.as_bytes()[span.end as usize..].split_first_chunk()
                    && let Some(space) =
                        char::from(*digit).to_digit(10).and_then(|number| Space::from_number(number.into()))
                {
                    self.seek(span.end as usize + " addrspace(1)".len());
                    return Ok(Type::Ptr(space));
                }
                self.advance();
                return Ok(Type::Ptr(self.address_space()?.unwrap_or(Space::Flat)));
            }
            _ => match integer_width(word) {
                Some(bits @ 1..=limits::INTEGER_BITS) => Type::Int(bits as u16),
                None if !UNSUPPORTED.contains(&word) => return self.expected("a type"),
                _ => {
                    self.advance();
                    if self.pointer_suffix_at(span.end as usize) {
                        return self.typed_pointer();
                    }
                    let remedy =
                        &format!("use integers of up to {} bits, half, bfloat, float and double", limits::INTEGER_BITS);
                    return self.unsupported(span, &format!("the type `{word}` is not supported"), remedy);
                }
            },
        };
        self.advance();
        Ok(ty)
    }

    pub(super) fn address_space(&mut self) -> Parsed<Option<Space>> {
        let start = self.token.span.start;
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')')?;
        let number = if JULIA_SPACES.contains(&number) { Space::Flat.number() } else { number };
        let Some(space) = Space::from_number(number) else {
            let remedy = "use flat (0), global (1), LDS (3), constant (4, 6), private (5) or buffer (7, 8) memory";
            return self.unsupported(self.since(start), &format!("address space {number} is not supported"), remedy);
        };
        Ok(Some(space))
    }

    fn composite_type(&mut self) -> Parsed<Type> {
        let start = self.token.span.start;
        let shape = match self.token.kind {
            Kind::Local => return self.named_type(),
            Kind::Mark(b'{') => Shape::Struct { fields: self.fields()?, packed: false },
            Kind::Mark(b'[') => {
                self.advance();
                let (count, element) = self.count_and_element()?;
                self.expect(b']')?;
                Shape::Array(element, count)
            }
            Kind::Mark(b'<') => {
                self.advance();
                let shape =
                    if self.at(b'{') { Shape::Struct { fields: self.fields()?, packed: true } } else { self.vector()? };
                self.expect(b'>')?;
                shape
            }
            _ => return self.expected("a type"),
        };
        self.intern(shape, self.since(start))
    }

    fn vector(&mut self) -> Parsed<Shape> {
        let span = self.token.span;
        if self.word() == "vscale" {
            return self.unsupported(span, "scalable vectors are not supported", "use vectors of a fixed length");
        }
        let (count, element) = self.count_and_element()?;
        self.require(count > 0 && element.bits() > 0, span, "a vector holds one or more scalars")?;
        Ok(Shape::Vector(element, count.min(u32::MAX.into()) as u32))
    }

    fn count_and_element(&mut self) -> Parsed<(u64, Type)> {
        let count = self.number()?;
        self.expect_word("x")?;
        Ok((count, self.sized_type()?))
    }

    fn fields(&mut self) -> Parsed<Vec<Type>> {
        self.advance();
        let mut fields = Vec::new();
        while self.next_item(fields.is_empty(), b'}')? {
            fields.push(self.sized_type()?);
        }
        Ok(fields)
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let name = self.advance();
        let ty = match self.named_types.get(name.text).copied() {
            Some(NamedType::Read(ty)) => return Ok(ty),
            Some(NamedType::At(offset)) => self.visit(offset, |parser| match parser.token.kind {
                Kind::Word if parser.token.text == "opaque" => parser.struct_of(&[]),
                Kind::Word | Kind::Local => parser.sized_type(),
                _ if parser.type_end().is_some_and(|end| parser.pointer_suffix_at(end)) => parser.sized_type(),
                _ => parser.composite_type(),
            })?,
            None => return self.invalid(name.span, &format!("the type `%{}` is not defined", name.text)),
        };
        self.named_types.insert(name.text, NamedType::Read(ty));
        Ok(ty)
    }

    pub(super) fn intern(&mut self, shape: Shape, span: Span) -> Parsed<Type> {
        let Some(ty) = self.module.types.intern(shape) else {
            let message = "this type is too large or too deeply nested, or the module has over 65,536 types";
            return self.malformed(span, message, "use a smaller type, or split the module with llvm-extract");
        };
        Ok(ty)
    }

    pub(super) fn struct_of(&mut self, fields: &[Type]) -> Parsed<Type> {
        self.intern(Shape::Struct { fields: fields.to_vec(), packed: false }, self.token.span)
    }

    /// A vector of `element` if `like` is a vector, and otherwise `element`.
    pub(super) fn with_lanes_of(&mut self, like: Type, element: Type) -> Parsed<Type> {
        let lanes = self.module.types.lanes(like);
        lanes.map_or(Ok(element), |count| self.intern(Shape::Vector(element, count), self.token.span))
    }

    pub(super) fn same_type(&mut self, found: Type, wanted: Type, span: Span) -> Parsed<()> {
        if found == wanted {
            return Ok(());
        }
        let (found, wanted) = (self.module.types.name(found), self.module.types.name(wanted));
        self.invalid(span, &format!("this has the type `{found}`, where `{wanted}` is needed"))
    }
}
