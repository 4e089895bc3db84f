//! A `switch` becomes a tree of branches as it is read.

use super::{Parsed, Parser};
use crate::llvm::{BlockId, Inst, IntPredicate, Op, OriginId, Type, Value};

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
        if ty.bits() > u128::BITS {
            return self.chain_of_cases(block, subject, default, origin);
        }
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

    /// One test after another, for numbers that are too wide to be sorted into runs.
    fn chain_of_cases(&mut self, block: BlockId, subject: Value, default: BlockId, origin: OriginId) -> Parsed<()> {
        let mut here = block;
        for (case, target) in self.cases(self.function[subject].ty)? {
            let test = Inst { origin, ..Inst::new(Op::ICmp(IntPredicate::Eq), Type::I1, &[subject, case]) };
            let (matches, next) =
                (self.function.append(here, test), self.new_block(self.function[block].name, Some(block)));
            self.function.terminate(here, Some(matches), &[target, next], origin);
            here = next;
        }
        self.function.terminate(here, None, &[default], origin);
        Ok(())
    }

    /// Each constant, and where it leads.
    fn cases(&mut self, ty: Type) -> Parsed<Vec<(Value, BlockId)>> {
        self.expect(b'[')?;
        let mut cases = Vec::new();
        while !self.eat(b']') {
            let (span, case) = (self.token.span, self.operand_of(ty)?);
            self.require(self.constant_bits(case).is_some(), span, "a case must be a constant")?;
            self.expect(b',')?;
            cases.push((case, self.target_block()?));
        }
        Ok(cases)
    }

    fn runs(&mut self, ty: Type, default: BlockId) -> Parsed<Vec<Run>> {
        let start = self.token.span.start;
        let mut runs = Vec::new();
        for (case, target) in self.cases(ty)? {
            let first = self.constant_bits(case).expect("a case is a constant");
            runs.push(Run { first, last: first, target });
        }
        runs.sort_by_key(|run| run.first);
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
