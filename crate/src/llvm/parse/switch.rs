//! A `switch` becomes a tree of branches as it is read.

use super::{Parsed, Parser};
use crate::llvm::{BlockId, Inst, IntPredicate, Op, OriginId, Type, Value};
use crate::sort;

/// The values from `first` to `last` lead to one block.
struct Run {
    first: u128,
    last: u128,
    target: BlockId,
}

/// Up to so many runs are tested one after another.
const CHAIN: usize = 4;

impl Parser<'_> {
    pub(super) fn switch(&mut self, block: BlockId, origin: OriginId) -> Parsed<()> {
        let (span, (ty, subject)) = (self.token.span, self.operand()?);
        self.require(ty.is_int(), span, "a switch needs an integer")?;
        self.expect(b',')?;
        let default = self.target_block()?;
        let runs = self.runs(ty, default)?;
        let mut work = vec![(block, &runs[..])];
        while let Some((here, runs)) = work.pop() {
            let mut block_for = |parser: &mut Self, runs| {
                let next = parser.new_block(parser.function[block].name, Some(block));
                work.push((next, runs));
                next
            };
            let (condition, targets) = match runs {
                [] => (None, [default; 2]),
                [run, rest @ ..] if runs.len() <= CHAIN => {
                    let otherwise = if rest.is_empty() { default } else { block_for(self, rest) };
                    (Some(self.test_run(here, subject, run, origin)), [run.target, otherwise])
                }
                _ => {
                    let (low, high) = runs.split_at(runs.len() / 2);
                    let is_low = self.with_constant(here, Op::ICmp(IntPredicate::Ult), subject, high[0].first, origin);
                    (Some(is_low), [block_for(self, low), block_for(self, high)])
                }
            };
            self.function.terminate(here, condition, &targets, origin);
        }
        Ok(())
    }

    fn runs(&mut self, ty: Type, default: BlockId) -> Parsed<Vec<Run>> {
        let start = self.token.span.start;
        self.expect(b'[')?;
        let mut runs = Vec::new();
        while !self.eat(b']') {
            let (span, case) = (self.token.span, self.operand_of(ty)?);
            let Some(first) = self.constant_bits(case) else { return self.invalid(span, "a case must be a constant") };
            self.expect(b',')?;
            runs.push(Run { first, last: first, target: self.target_block()? });
        }
        sort::by_key(&mut runs, |run| run.first);
        let differ = runs.windows(2).all(|pair| pair[0].first != pair[1].first);
        self.require(differ, self.since(start), "two cases have the same value")?;
        runs.retain(|run| run.target != default);
        runs.dedup_by(|next, run| {
            let continues = next.target == run.target && next.first == run.last + 1;
            run.last += u128::from(continues);
            continues
        });
        Ok(runs)
    }

    fn test_run(&mut self, block: BlockId, subject: Value, run: &Run, origin: OriginId) -> Value {
        if run.first == run.last {
            return self.with_constant(block, Op::ICmp(IntPredicate::Eq), subject, run.first, origin);
        }
        let distance = self.with_constant(block, Op::Sub, subject, run.first, origin);
        self.with_constant(block, Op::ICmp(IntPredicate::Ule), distance, run.last - run.first, origin)
    }

    fn with_constant(&mut self, block: BlockId, op: Op, value: Value, number: u128, origin: OriginId) -> Value {
        let ty = self.function[value].ty;
        let constant = self.integer_constant(ty, number);
        let result = if op == Op::Sub { ty } else { Type::I1 };
        self.function.append(block, Inst { origin, ..Inst::new(op, result, &[value, constant]) })
    }
}
