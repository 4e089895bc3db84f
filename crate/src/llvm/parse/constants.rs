//! Reading constants. Each becomes a value of the current function that is in no block.

use half::{bf16, f16};

use super::lexer::{self, Kind};
use super::{Parsed, Parser};
use crate::llvm::known_bits::low_bits;
use crate::llvm::{Inst, Op, Operands, Shape, SourceOp, Space, Type, Value};

type Limbs = smallvec::SmallVec<[u64; 2]>;

const EXPRESSIONS: [&str; 28] = [
    "ashr",
    "fcmp",
    "fptrunc",
    "fpext",
    "fptoui",
    "fptosi",
    "uitofp",
    "sitofp",
    "extractelement",
    "getelementptr",
    "addrspacecast",
    "bitcast",
    "ptrtoint",
    "ptrtoaddr",
    "inttoptr",
    "trunc",
    "zext",
    "sext",
    "add",
    "sub",
    "mul",
    "shl",
    "lshr",
    "and",
    "or",
    "xor",
    "icmp",
    "select",
];

/// The 64-bit limbs of an integer of so many bits, lowest first. As in LLVM, a number that is too large wraps.
fn integer(text: &str, bits: u32) -> Option<Limbs> {
    let mut limbs: Limbs = smallvec::smallvec![0; bits.div_ceil(64) as usize];
    let (digits, radix) = match text.strip_prefix("u0x") {
        Some(digits) => (digits, 16),
        None => (text.strip_prefix(['-', '+']).unwrap_or(text), 10),
    };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    for digit in digits.chars() {
        let mut carry = sign * i128::from(digit.to_digit(radix)?);
        for limb in &mut limbs {
            carry += i128::from(*limb) * i128::from(radix);
            *limb = carry as u64;
            carry >>= 64;
        }
    }
    (!digits.is_empty()).then_some(limbs)
}

fn float(text: &str, ty: Type) -> Option<u64> {
    let hex = |prefix| u64::from_str_radix(text.strip_prefix(prefix)?, 16).ok();
    if let Some(bits) = hex("f0x").or_else(|| hex("0xH")).or_else(|| hex("0xR")) {
        return (ty == Type::F64 || bits >> ty.bits() == 0).then_some(bits);
    }
    let double = match hex("0x") {
        Some(bits) => f64::from_bits(bits),
        None if text.ends_with("nan") => f64::from_bits(0x7ff8 << 48 | u64::from(text.starts_with('-')) << 63),
        // Rounding through a double could round twice.
        None if ty == Type::F32 => return text.parse().ok().map(|single: f32| single.to_bits().into()),
        None => text.parse().ok()?,
    };
    let bits = double.to_bits();
    Some(match ty {
        // A cast would be free to change the payload.
        Type::F32 if double.is_nan() => bits >> 63 << 31 | 0xff << 23 | bits >> 29 & 0x7f_ffff,
        Type::F32 => (double as f32).to_bits().into(),
        Type::F16 => f16::from_f64(double).to_bits().into(),
        Type::BF16 => bf16::from_f64(double).to_bits().into(),
        _ => bits,
    })
}

impl Parser<'_> {
    pub(super) fn at_constant(&self) -> bool {
        let word = self.word();
        self.token.kind != Kind::Word
            || matches!(word, "true" | "false" | "null" | "undef" | "poison" | "zeroinitializer" | "splat" | "c")
            || matches!(word, "inf" | "nan" | "qnan" | "snan" | "blockaddress")
            || word.get(1..3) == Some("0x")
            || EXPRESSIONS.contains(&word)
    }

    pub(super) fn integer_constant(&mut self, ty: Type, number: u128) -> Value {
        self.limbs_constant(ty, &[number as u64, (number >> 64) as u64])
    }

    /// A `Const`, or beyond 64 bits a `Build` of one for each limb. Missing limbs are zero.
    fn limbs_constant(&mut self, ty: Type, limbs: &[u64]) -> Value {
        let mut limb = |first_bit: u32, limb_type: Type| {
            let bits = limbs.get(first_bit as usize / 64).unwrap_or(&0) & low_bits((ty.bits() - first_bit).min(64));
            self.function.add(Inst::new(Op::Const(bits), limb_type, &[]))
        };
        if ty.bits() <= 64 {
            return limb(0, ty);
        }
        let limbs: Operands = (0..ty.bits()).step_by(64).map(|first_bit| limb(first_bit, Type::I64)).collect();
        self.function.add(Inst::new(Op::Build, ty, &limbs))
    }

    /// The low 128 bits of a scalar constant.
    pub(super) fn constant_bits(&self, value: Value) -> Option<u128> {
        let (function, inst) = (&self.function, &self.function[value]);
        match (inst.op, &inst.args[..]) {
            (Op::Const(bits), _) => Some(bits.into()),
            (Op::Undef | Op::Source(SourceOp::Zero), _) => Some(0),
            (Op::Build, &[low, high, ..]) if inst.ty.is_int() => {
                Some(u128::from(function.constant(low)?) | u128::from(function.constant(high)?) << 64)
            }
            _ => None,
        }
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Value> {
        let token = self.token;
        let op = match (token.kind, token.text, ty) {
            (Kind::Global, _, Type::Ptr(_)) => Op::Source(SourceOp::Symbol(self.use_symbol(token, ty)?)),
            (Kind::Word, "poison" | "undef", _) => Op::Undef,
            (Kind::Word, "true", Type::I1) => Op::Const(1),
            (Kind::Word, "false", Type::I1) => Op::Const(0),
            (Kind::Word, "zeroinitializer", _) | (Kind::Word, "null", Type::Ptr(_)) => Op::Source(SourceOp::Zero),
            (Kind::Word, "blockaddress", _) => {
                return self.unsupported(token.span, "addresses of blocks are not supported", "use a switch");
            }
            (Kind::Word, word, _) if EXPRESSIONS.contains(&word) => return self.nested(|parser| parser.expression(ty)),
            (_, _, Type::Composite(_)) => return self.nested(|parser| parser.composite_constant(ty)),
            (Kind::Number | Kind::Word, text, Type::Int(_)) if let Some(limbs) = integer(text, ty.bits()) => {
                self.advance();
                return Ok(self.limbs_constant(ty, &limbs));
            }
            (Kind::Number | Kind::Word, text, _)
                if ty.is_float()
                    && let Some(bits) = float(text, ty) =>
            {
                Op::Const(self.nan_payload(bits, ty)?)
            }
            _ => return self.expected(&format!("a value of the type `{ty}`")),
        };
        self.advance();
        Ok(self.function.add(Inst::new(op, ty, &[])))
    }

    /// Completes `nan(0x12)` or `snan(0x12)`, and stays on its last token.
    fn nan_payload(&mut self, quiet_nan: u64, ty: Type) -> Parsed<u64> {
        if !self.token.text.ends_with("nan") || self.peek().kind != Kind::Mark(b'(') {
            return Ok(quiet_nan);
        }
        let quiet_bit = 1 << quiet_nan.trailing_zeros();
        let nan = if self.advance().text.ends_with("snan") { quiet_nan ^ quiet_bit } else { quiet_nan };
        self.advance();
        let payload = u64::from_str_radix(self.token.text.trim_start_matches("0x"), 16).ok();
        let Some(payload) = payload.filter(|&payload| payload < quiet_bit && self.peek().kind == Kind::Mark(b')'))
        else {
            return self.expected(&format!("the payload of a `{ty}` NaN"));
        };
        self.advance();
        Ok(nan | payload)
    }

    fn expression(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.token.span.start;
        let outer = std::mem::replace(&mut self.body.in_expression, true);
        let inst = self.operation();
        self.body.in_expression = outer;
        let inst = inst?;
        self.expect(b')')?;
        self.same_type(inst.ty, ty, self.since(start))?;
        // A cast between typed pointers hides which function is called, or which global is meant.
        if inst.op == Op::Bitcast && self.function[inst.args[0]].ty == ty {
            return Ok(inst.args[0]);
        }
        Ok(self.function.add(inst))
    }

    fn composite_constant(&mut self, ty: Type) -> Parsed<Value> {
        let mut inst = Inst::new(Op::Build, ty, &[]);
        if self.module.types.lanes(ty).is_some() && self.eat_word("splat") {
            self.expect(b'(')?;
            let element = self.member_type(self.module.types.element(ty))?;
            inst = Inst::new(Op::Source(SourceOp::Splat), ty, &[self.constant(element)?]);
            self.expect(b')')?;
        } else if let Some(bytes) = self.string_constant(ty)? {
            inst.args = bytes.into_iter().map(|byte| self.integer_constant(Type::Int(8), byte.into())).collect();
        } else {
            let mut args = Operands::new();
            self.members(ty, &mut |parser, member, _| parser.constant(member).map(|value| args.push(value)))?;
            inst.args = args;
        }
        Ok(self.function.add(inst))
    }

    pub(super) fn string_constant(&mut self, ty: Type) -> Parsed<Option<Vec<u8>>> {
        if !self.eat_word("c") {
            return Ok(None);
        }
        let string = self.take(Kind::String, "a string")?;
        let bytes = lexer::unescape(string.text);
        let fits = self.module.types.shape(ty) == Some(&Shape::Array(Type::Int(8), bytes.len() as u64));
        self.require(fits, string.span, "this string is not as long as its type says")?;
        Ok(Some(bytes))
    }

    /// Reads the brackets, commas and types of a composite constant. `read` gets each member's type and offset.
    pub(super) fn members(&mut self, ty: Type, read: &mut dyn FnMut(&mut Self, Type, u64) -> Parsed<()>) -> Parsed<()> {
        let (open, close): (&[u8], &[u8]) = match self.module.types.shape(ty) {
            Some(Shape::Vector(..)) => (b"<", b">"),
            Some(Shape::Struct { packed: true, .. }) => (b"<{", b"}>"),
            Some(Shape::Struct { .. }) => (b"{", b"}"),
            _ => (b"[", b"]"),
        };
        open.iter().try_for_each(|&mark| self.expect(mark))?;
        let mut index = 0;
        while let Some(member) = self.module.types.member(ty, index) {
            if index > 0 {
                self.expect(b',')?;
            }
            self.member_type(member.ty)?;
            read(self, member.ty, member.offset)?;
            index += 1;
        }
        close.iter().try_for_each(|&mark| self.expect(mark))
    }

    fn member_type(&mut self, wanted: Type) -> Parsed<Type> {
        let start = self.token.span.start;
        let found = self.sized_type()?;
        self.same_type(found, wanted, self.since(start)).map(|()| found)
    }

    /// The symbol and the offset that a constant 64-bit address is made of.
    pub(super) fn constant_address(&self, mut value: Value) -> Option<(Option<u32>, u64)> {
        let (types, mut offset) = (&self.module.types, 0u64);
        loop {
            let inst = &self.function[value];
            if inst.ty.bits() != 64 || inst.ty.space() == Some(Space::BufferResource) {
                return None;
            }
            match inst.op {
                Op::Source(SourceOp::Symbol(symbol)) => return Some((Some(symbol), offset)),
                Op::Bitcast | Op::Source(SourceOp::SpaceCast | SourceOp::PtrToInt | SourceOp::IntToPtr) => {}
                Op::Add => offset = offset.wrapping_add(self.function.constant(inst.args[1])?),
                Op::Source(SourceOp::ElementPointer(mut ty)) => {
                    for (position, &index) in inst.args[1..].iter().enumerate() {
                        let unused = 64u32.checked_sub(self.function[index].ty.bits())?;
                        let index = ((self.function.constant(index)? << unused) as i64 >> unused) as u64;
                        let (inner, step) = types.step(ty, position == 0, Some(index))?;
                        (ty, offset) = (inner, offset.wrapping_add(step.bytes(index)));
                    }
                }
                _ => return Some((None, offset.wrapping_add(self.constant_bits(value)? as u64))),
            }
            value = inst.args[0];
        }
    }
}
