//! Instructions that compute, and the rules for their types. Constant expressions are read by the same code.

use super::lexer::Kind;
use super::{Parsed, Parser};
use crate::diagnostic;
use crate::llvm::{Flags, FloatPredicate, Inst, IntPredicate, Op, Shape, SourceOp, Type, Value};

const INT_PREDICATES: [(&str, IntPredicate); 10] = {
    use IntPredicate::*;
    [
        ("eq", Eq),
        ("ne", Ne),
        ("ult", Ult),
        ("ule", Ule),
        ("ugt", Ugt),
        ("uge", Uge),
        ("slt", Slt),
        ("sle", Sle),
        ("sgt", Sgt),
        ("sge", Sge),
    ]
};

const EXCEPTIONS: [&str; 8] =
    ["invoke", "landingpad", "resume", "catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret"];

/// For suggestions only.
const OPCODES: &str = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg freeze icmp \
    fcmp trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr addrspacecast bitcast \
    select phi extractelement insertelement shufflevector extractvalue insertvalue getelementptr alloca load store \
    atomicrmw cmpxchg fence call ret br switch unreachable";

fn remedy_for_opcode(unknown: &str) -> String {
    match unknown {
        "br" | "switch" => format!("`{unknown}` has no result: remove what stands before it"),
        "tail" | "musttail" | "notail" => format!("write `{unknown} call`"),
        "define" | "declare" => "end the function before it with a terminator, such as `ret`, and a `}`".to_owned(),
        _ => match diagnostic::nearest_name(unknown, OPCODES.split(' ')) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "use an instruction from LLVM's language reference; an intrinsic needs a `call`".to_owned(),
        },
    }
}

impl Parser<'_> {
    /// Any instruction but a branch, from its opcode on.
    pub(super) fn operation(&mut self) -> Parsed<Inst> {
        use Op::Source;
        let (opcode, span) = (self.word(), self.token.span);
        if opcode.is_empty() {
            return self.expected("an instruction");
        }
        self.advance();
        let flags = self.flags()?;
        if self.body.in_expression && !opcode.ends_with("cmp") {
            self.expect(b'(')?;
        }
        let mut inst = match opcode {
            "add" => self.binary(Op::Add, Type::is_int),
            "sub" => self.binary(Op::Sub, Type::is_int),
            "mul" => self.binary(Op::Mul, Type::is_int),
            "udiv" => self.binary(Op::UDiv, Type::is_int),
            "sdiv" => self.binary(Op::SDiv, Type::is_int),
            "urem" => self.binary(Op::URem, Type::is_int),
            "srem" => self.binary(Op::SRem, Type::is_int),
            "shl" => self.binary(Op::Shl, Type::is_int),
            "lshr" => self.binary(Op::LShr, Type::is_int),
            "ashr" => self.binary(Op::AShr, Type::is_int),
            "and" => self.binary(Op::And, Type::is_int),
            "or" => self.binary(Op::Or, Type::is_int),
            "xor" => self.binary(Op::Xor, Type::is_int),
            "fadd" => self.binary(Op::FAdd, Type::is_float),
            "fsub" => self.binary(Op::FSub, Type::is_float),
            "fmul" => self.binary(Op::FMul, Type::is_float),
            "fdiv" => self.binary(Op::FDiv, Type::is_float),
            "frem" => self.binary(Source(SourceOp::FRem), Type::is_float),
            "fneg" => self.operand_with(Type::is_float).map(|(ty, value)| Inst::new(Op::FNeg, ty, &[value])),
            "freeze" => self.operand().map(|(ty, value)| Inst::new(Source(SourceOp::Freeze), ty, &[value])),
            "icmp" => self.integer_comparison(),
            "fcmp" => self.float_comparison(),
            "trunc" => {
                self.cast(Source(SourceOp::Trunc), |from, to| from.is_int() && to.is_int() && from.bits() > to.bits())
            }
            "zext" => self.cast(Op::ZExt, widens_integer),
            "sext" => self.cast(Op::SExt, widens_integer),
            "fptrunc" | "fpext" => {
                self.cast(Op::FpConvert, |from, to| from.is_float() && to.is_float() && from.bits() != to.bits())
            }
            "fptoui" => self.cast(Op::FpToUnsigned, |from, to| from.is_float() && to.is_int()),
            "fptosi" => self.cast(Op::FpToSigned, |from, to| from.is_float() && to.is_int()),
            "uitofp" => self.cast(Op::UnsignedToFp, |from, to| from.is_int() && to.is_float()),
            "sitofp" => self.cast(Op::SignedToFp, |from, to| from.is_int() && to.is_float()),
            "ptrtoint" | "ptrtoaddr" => {
                self.cast(Source(SourceOp::PtrToInt), |from, to| is_pointer(from) && to.is_int())
            }
            "inttoptr" => self.cast(Source(SourceOp::IntToPtr), |from, to| from.is_int() && is_pointer(to)),
            "addrspacecast" => self.cast(Source(SourceOp::SpaceCast), |from, to| is_pointer(from) && is_pointer(to)),
            "bitcast" => self.cast(Op::Bitcast, |from, to| from.space() == to.space()),
            "select" => self.select(),
            "phi" => self.phi(),
            "extractelement" => self.element(false),
            "insertelement" => self.element(true),
            "shufflevector" => self.shuffle(),
            "extractvalue" => self.member(false),
            "insertvalue" => self.member(true),
            "getelementptr" => self.element_pointer(),
            "alloca" => self.alloca(),
            "load" => self.load(),
            "store" => self.store(),
            "atomicrmw" => self.read_modify_write(),
            "cmpxchg" => self.compare_exchange(),
            "fence" => self.fence(),
            "call" => self.call(),
            "tail" | "notail" if self.word() == "call" => self.operation(),
            "musttail" if self.word() == "call" => {
                let message = "`musttail` is ignored: the call takes a stack frame like any other";
                self.notice(self.token.span, message.into(), "write a recursion of unbounded depth as a loop");
                self.operation()
            }
            "ret" => self.ret(),
            "unreachable" => Ok(Inst::new(Source(SourceOp::Unreachable), Type::Void, &[])),
            "va_arg" => self.next_argument(),
            "indirectbr" | "callbr" => {
                self.unsupported(span, &format!("`{opcode}` is not supported"), "use plain branches or a `switch`")
            }
            _ if EXCEPTIONS.contains(&opcode) => self.malformed(
                span,
                "exceptions are not supported on the GPU",
                &super::foreign::from_hip(self.module.target),
            ),
            _ => self.malformed(span, &format!("`{opcode}` is not an instruction"), &remedy_for_opcode(opcode)),
        }?;
        inst.flags |= flags;
        Ok(inst)
    }

    fn flags(&mut self) -> Parsed<Flags> {
        let mut flags = Flags::empty();
        loop {
            flags |= match self.word() {
                "nuw" => Flags::NUW,
                "nsw" => Flags::NSW,
                "exact" => Flags::EXACT,
                "disjoint" => Flags::DISJOINT,
                "nneg" => Flags::NON_NEGATIVE,
                "inbounds" => Flags::IN_BOUNDS,
                "nnan" => Flags::NO_NANS,
                "ninf" => Flags::NO_INFS,
                "nsz" => Flags::NO_SIGNED_ZEROS,
                "arcp" => Flags::RECIPROCAL,
                "contract" => Flags::CONTRACT,
                "afn" => Flags::APPROXIMATE,
                "reassoc" => Flags::REASSOCIATE,
                "fast" => Flags::FAST,
                "volatile" => Flags::VOLATILE,
                "nusw" | "samesign" | "weak" => Flags::empty(),
                "inrange" => {
                    self.skip_keyword()?;
                    continue;
                }
                _ => return Ok(flags),
            };
            self.advance();
        }
    }

    /// A type and a value.
    pub(super) fn operand(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.value_type()?;
        Ok((ty, self.value(ty)?))
    }

    pub(super) fn operand_of(&mut self, wanted: Type) -> Parsed<Value> {
        let (start, (ty, value)) = (self.token.span.start, self.operand()?);
        self.same_type(ty, wanted, self.since(start)).map(|()| value)
    }

    /// A scalar that passes a test, or a vector of such.
    pub(super) fn operand_with(&mut self, fits: fn(Type) -> bool) -> Parsed<(Type, Value)> {
        let start = self.token.span.start;
        let ty = self.value_type()?;
        self.check_fit(fits(self.module.types.element(ty)), ty, start)?;
        Ok((ty, self.value(ty)?))
    }

    pub(super) fn check_fit(&mut self, fits: bool, ty: Type, start: u32) -> Parsed<()> {
        if fits {
            return Ok(());
        }
        self.invalid(self.since(start), &format!("the type `{}` is not allowed here", self.module.types.name(ty)))
    }

    fn binary(&mut self, op: Op, fits: fn(Type) -> bool) -> Parsed<Inst> {
        let (ty, left) = self.operand_with(fits)?;
        self.expect(b',')?;
        let right = if self.body.in_expression { self.operand_of(ty)? } else { self.value(ty)? };
        Ok(Inst::new(op, ty, &[left, right]))
    }

    fn integer_comparison(&mut self) -> Parsed<Inst> {
        let predicate = self.keyword(&INT_PREDICATES, "a comparison such as `eq` or `slt`")?;
        self.comparison(Op::ICmp(predicate), |ty| ty.is_int() || is_pointer(ty))
    }

    fn float_comparison(&mut self) -> Parsed<Inst> {
        let Some(predicate) = FloatPredicate::named(self.word()) else {
            return self.expected("a comparison such as `oeq` or `ult`");
        };
        self.advance();
        self.comparison(Op::FCmp(predicate), Type::is_float)
    }

    fn comparison(&mut self, op: Op, fits: fn(Type) -> bool) -> Parsed<Inst> {
        if self.body.in_expression {
            self.expect(b'(')?;
        }
        let inst = self.binary(op, fits)?;
        Ok(Inst { ty: self.with_lanes_of(inst.ty, Type::I1)?, ..inst })
    }

    fn cast(&mut self, op: Op, fits: fn(Type, Type) -> bool) -> Parsed<Inst> {
        let (start, (from, value)) = (self.token.span.start, self.operand()?);
        self.expect_word("to")?;
        let (to, types) = (self.value_type()?, &self.module.types);
        let same_size = match op {
            Op::Bitcast => types.bits(from) == types.bits(to) && types.bits(to) > 0,
            _ => types.lanes(from) == types.lanes(to),
        };
        let is_valid = same_size && fits(types.element(from), types.element(to));
        self.require(is_valid, self.since(start), "this cast cannot be made between these types")?;
        Ok(Inst::new(op, to, &[value]))
    }

    fn select(&mut self) -> Parsed<Inst> {
        let (choice, condition) = self.operand_with(|ty| ty == Type::I1)?;
        self.expect(b',')?;
        let (start, (ty, if_true)) = (self.token.span.start, self.operand()?);
        self.check_fit(
            choice == Type::I1 || self.module.types.lanes(choice) == self.module.types.lanes(ty),
            ty,
            start,
        )?;
        self.expect(b',')?;
        Ok(Inst::new(Op::Select, ty, &[condition, if_true, self.operand_of(ty)?]))
    }

    fn phi(&mut self) -> Parsed<Inst> {
        let mut inst = Inst::new(Op::Phi, self.value_type()?, &[]);
        self.body.phi_sources.clear();
        while self.eat(b'[') {
            inst.args.push(self.value(inst.ty)?);
            self.expect(b',')?;
            let label = self.take(Kind::Local, "a label")?;
            let source = self.block_named(label);
            self.body.phi_sources.push(source);
            self.expect(b']')?;
            if !self.eat_operand_comma() {
                break;
            }
        }
        Ok(inst)
    }

    fn vector_operand(&mut self) -> Parsed<(Type, Value)> {
        let (start, (ty, value)) = (self.token.span.start, self.operand()?);
        self.check_fit(self.module.types.lanes(ty).is_some(), ty, start).map(|()| (ty, value))
    }

    fn element(&mut self, inserts: bool) -> Parsed<Inst> {
        let (ty, vector) = self.vector_operand()?;
        let mut inst = Inst::new(Op::Source(SourceOp::ExtractElement), self.module.types.element(ty), &[vector]);
        if inserts {
            self.expect(b',')?;
            inst = Inst::new(Op::Source(SourceOp::InsertElement), ty, &[vector, self.operand_of(inst.ty)?]);
        }
        self.expect(b',')?;
        let (start, (index_type, index)) = (self.token.span.start, self.operand()?);
        inst.args.push(index);
        self.check_fit(index_type.is_int(), index_type, start).map(|()| inst)
    }

    fn shuffle(&mut self) -> Parsed<Inst> {
        let (ty, first) = self.vector_operand()?;
        self.expect(b',')?;
        let second = self.operand_of(ty)?;
        self.expect(b',')?;
        let (start, (mask_type, mask)) = (self.token.span.start, self.vector_operand()?);
        self.check_fit(self.module.types.element(mask_type) == Type::I32, mask_type, start)?;
        let shape = Shape::Vector(self.module.types.element(ty), self.module.types.member_count(mask_type) as u32);
        Ok(Inst::new(Op::Source(SourceOp::Shuffle), self.intern(shape, self.since(start))?, &[first, second, mask]))
    }

    fn member(&mut self, inserts: bool) -> Parsed<Inst> {
        let (start, (whole, aggregate)) = (self.token.span.start, self.operand()?);
        let inserted = if inserts { Some(self.expect(b',').and_then(|()| self.operand())?) } else { None };
        let (mut ty, mut part) = (whole, 0);
        self.expect(b',')?;
        loop {
            let (span, index) = (self.token.span, self.number()?);
            let Some(member) = self.module.types.member(ty, index) else {
                return self.invalid(span, "the aggregate has no such member");
            };
            (ty, part) = (member.ty, part + member.first_part as u32);
            if !self.eat_operand_comma() {
                break;
            }
        }
        let Some((found, value)) = inserted else {
            return Ok(Inst::new(Op::Source(SourceOp::ExtractMember(part)), ty, &[aggregate]));
        };
        self.same_type(found, ty, self.since(start))?;
        Ok(Inst::new(Op::Source(SourceOp::InsertMember(part)), whole, &[aggregate, value]))
    }

    fn ret(&mut self) -> Parsed<Inst> {
        let mut inst = Inst::new(Op::Return, Type::Void, &[]);
        match self.function.result.ty {
            Type::Void => self.expect_word("void")?,
            ty => inst.args.push(self.operand_of(ty)?),
        }
        Ok(inst)
    }
}

fn widens_integer(from: Type, to: Type) -> bool {
    from.is_int() && to.is_int() && from.bits() < to.bits()
}

pub fn is_pointer(ty: Type) -> bool {
    ty.space().is_some()
}
