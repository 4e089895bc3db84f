//! A `switch` becomes a tree of branches.
//!
//! Lanes that reach a case wait there, in a mask, until all other ways into it have been run. A tree over the values
//! would so keep a mask for each case that several values or other cases lead to. If there are many such, a first tree
//! only finds the number of each lane's case, and a second has one leaf for each case, in the order of the text.

use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::llvm::{BlockId, Inst, IntPredicate, Op, OriginId, Type, Value};

/// The values from `first` to `last` lead to one block.
struct Run {
    first: u128,
    last: u128,
    target: BlockId,
}

/// A switch of many runs, which waits until the function's blocks are known.
pub struct Switch {
    /// The block of the source that it ends, and an empty one that this jumps to.
    source: BlockId,
    head: BlockId,
    subject: Value,
    runs: Vec<Run>,
    default: BlockId,
    origin: OriginId,
}

/// Up to so many cases may have a mask each.
const FEW_MEETINGS: usize = 16;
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
        let mut switch = Switch { source: block, head: block, subject, runs, default, origin };
        if switch.runs.len() <= FEW_MEETINGS {
            self.tree(&switch);
        } else {
            switch.head = self.part_of(block);
            self.function.terminate(block, None, &[switch.head], origin);
            self.body.switches.push(switch);
        }
        Ok(())
    }

    /// Once all of the function has been read.
    pub(super) fn finish_switches(&mut self) {
        for switch in std::mem::take(&mut self.body.switches) {
            let mut ways_in: FxHashMap<BlockId, usize> = FxHashMap::default();
            for run in &switch.runs {
                *ways_in.entry(run.target).or_insert(self.function[run.target].preds.len()) += 1;
            }
            if ways_in.values().filter(|&&ways| ways > 1).count() <= FEW_MEETINGS {
                self.tree(&switch);
            } else {
                self.two_trees(switch, ways_in.into_keys().collect());
            }
        }
    }

    fn two_trees(&mut self, switch: Switch, mut cases: Vec<BlockId>) {
        cases.sort_unstable_by_key(|&case| (self.function[case].name.start, case));
        let (dispatch, origin) = (self.part_of(switch.source), switch.origin);
        let numbers: FxHashMap<BlockId, usize> = cases.iter().copied().zip(0..).collect();
        let mut inputs = Vec::new();
        let mut leaf = |parser: &mut Self, number: usize| {
            let leaf = parser.part_of(switch.source);
            parser.function.terminate(leaf, None, &[dispatch], origin);
            inputs.push(parser.integer_constant(Type::I32, number as u128));
            leaf
        };
        let runs = switch.runs.iter().map(|run| Run { target: leaf(self, numbers[&run.target]), ..*run }).collect();
        let default = leaf(self, cases.len());
        self.tree(&Switch { runs, default, ..switch });

        let subject = self.function.append(dispatch, Inst { origin, ..Inst::new(Op::Phi, Type::I32, &inputs) });
        let runs = cases.into_iter().zip(0..).map(|(target, number)| Run { first: number, last: number, target });
        self.tree(&Switch { head: dispatch, subject, runs: runs.collect(), ..switch });
    }

    /// A new block, which phis know as this one of the source.
    fn part_of(&mut self, source: BlockId) -> BlockId {
        self.new_block(self.function[source].name, Some(source))
    }

    fn tree(&mut self, switch: &Switch) {
        let &Switch { source, head, subject, ref runs, default, origin } = switch;
        let mut work = vec![(head, &runs[..])];
        while let Some((here, runs)) = work.pop() {
            let mut block_for = |parser: &mut Self, runs| {
                let next = parser.part_of(source);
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
    }

    /// One test after another, for numbers that are too wide to be sorted into runs.
    fn chain_of_cases(&mut self, block: BlockId, subject: Value, default: BlockId, origin: OriginId) -> Parsed<()> {
        let mut here = block;
        for (case, target) in self.cases(self.function[subject].ty)? {
            let test = Inst { origin, ..Inst::new(Op::ICmp(IntPredicate::Eq), Type::I1, &[subject, case]) };
            let (matches, next) = (self.function.append(here, test), self.part_of(block));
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
