//! The constrained floating-point intrinsics.
//!
//! Their rounding operand does not choose a mode: it says which one the program has set. The hardware's own arithmetic
//! follows the mode, but the sequences that stand for other operations are right only when it rounds to nearest. No
//! exception traps, so the operand for exceptions changes nothing.

use super::lexer::Kind;
use super::{Parsed, Parser};
use crate::diagnostic::Span;
use crate::llvm::{Flags, FloatPredicate, Inst, Op, SourceOp, Type};

pub const PREFIX: &str = "llvm.experimental.constrained.";

impl<'a> Parser<'a> {
    /// Reads the operands, from the opening bracket on. Gives the rounding mode, if there is one.
    pub(super) fn constrained_operands(&mut self, inst: &mut Inst) -> Parsed<Option<&'a str>> {
        let mut rounding = None;
        inst.flags |= Flags::CONSTRAINED;
        self.expect(b'(')?;
        while self.next_item(inst.args.is_empty(), b')')? {
            if !self.eat_word("metadata") {
                let ty = self.value_type()?;
                while !self.at_constant() {
                    self.parameter_attribute(&mut Default::default())?;
                }
                inst.args.push(self.value(ty)?);
                continue;
            }
            self.expect(b'!')?;
            let text = self.take(Kind::String, "a string")?.text;
            rounding = text.strip_prefix("round.").or(rounding);
            if let (Op::FCmp(_), Some(predicate)) = (inst.op, FloatPredicate::named(text)) {
                inst.op = Op::FCmp(predicate);
            }
        }
        let has_predicate = inst.op != Op::FCmp(FloatPredicate::NEVER);
        self.require(has_predicate, self.token.span, "the comparison before this has no predicate")?;
        Ok(rounding)
    }

    /// Whether it becomes one instruction, which rounds as the mode says.
    pub(super) fn follows_rounding_mode(&self, inst: &Inst) -> bool {
        let types = &self.module.types;
        let (from, to) = (types.element(self.function[inst.args[0]].ty), types.element(inst.ty));
        match inst.op {
            Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::Source(SourceOp::MulAdd) | Op::Ldexp => to != Type::BF16,
            Op::FpConvert => matches!((from, to), (Type::F64, Type::F32) | (Type::F32, Type::F16)),
            Op::SignedToFp | Op::UnsignedToFp => from.bits() <= 32 && matches!(to, Type::F32 | Type::F64),
            _ => false,
        }
    }

    pub(super) fn report_needs_nearest(&mut self, span: Span) {
        let remedy = "set the rounding mode back before it, and give it `round.tonearest`; \
                      sums, products and simple conversions follow any mode";
        self.report(span, "this operation is only compiled for rounding to nearest", remedy);
    }
}
