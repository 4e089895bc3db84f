//! Comparisons of neighbouring indices with one bound, as a tile's mask has them.
//!
//! If `base + c` cannot overflow, `base + c < bound` is `c < bound - base`. The difference may overflow, but when it
//! saturates it is still on the right side of every small positive `c`. So a whole row of a mask takes one subtraction
//! and a comparison with a small constant for each element, in place of an addition each, and no register holds the
//! indices.

use rustc_hash::FxHashMap;

use super::Selector;
use crate::llvm::{Flags, Inst, IntPredicate, Op, Type, Value};
use crate::select::graph::integer::Binary;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm};
use crate::target::Op::{v_add_i32, v_cmp_lt_i32, v_sub_i32, v_sub_u32};

/// The constants from 1 to this need no literal. Larger ones leave a multiple of it in the base.
const SPAN: u32 = 64;
/// With fewer comparisons the subtraction does not pay.
const SHORTEST_ROW: u32 = 3;

/// What the comparisons of one row have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Row {
    /// The base is the sum of these three.
    first: Value,
    second: Option<Value>,
    start: u32,
    bound: Value,
    is_signed: bool,
}

/// `base + constant` is on the left of the predicate, and the bound on its right.
struct Element {
    row: Row,
    constant: u32,
    predicate: IntPredicate,
}

pub(super) type RowLengths = FxHashMap<Row, u32>;

impl Selector<'_, '_> {
    /// `None` unless the comparison is one of a row.
    pub(super) fn compare_in_row(&mut self, inst: &Inst) -> Option<Src> {
        let elements = self.elements(inst);
        if elements.iter().all(Option::is_none) {
            return None;
        }
        if self.row_lengths.is_empty() {
            self.count_rows();
        }
        let length = |element: &Element| self.row_lengths.get(&element.row).copied().unwrap_or(0);
        let longest = elements.into_iter().flatten().max_by_key(length);
        let Element { row, constant, predicate } = longest.filter(|element| length(element) >= SHORTEST_ROW)?;

        let (first, second) = (self.get(row.first), row.second.map_or(Src::ZERO, |second| self.get(second)));
        let base = self.graph.binary(Binary::Add, first, second);
        let (base, bound) = (self.graph.binary(Binary::Add, base, imm(row.start)), self.get(row.bound));
        let subtract = if row.is_signed { v_sub_i32 } else { v_sub_u32 };
        let mut room = self.graph.value(Node::new(subtract, &[bound, base]).with_clamp());
        if !row.is_signed {
            return Some(self.graph.compare(predicate, imm(constant), room));
        }
        // With one form for all four predicates, rows can be joined.
        if matches!(predicate, IntPredicate::Sle | IntPredicate::Sgt) {
            room = self.graph.value(Node::new(v_add_i32, &[room, imm(1)]).with_clamp());
        }
        let is_inverted = matches!(predicate, IntPredicate::Sgt | IntPredicate::Sge);
        Some(self.graph.op(v_cmp_lt_i32, &[imm(constant), room]).neg_if(is_inverted))
    }

    /// The `and` of an element with a condition that its whole row is likely to share: the same element of another
    /// row, or one that the current loop does not change. It is applied to the row's room, once.
    pub(super) fn restrict_row(&mut self, inst: &Inst, operands: [Src; 2]) -> Option<Src> {
        let in_row = |src: Src| match self.graph.sources_of(src, v_cmp_lt_i32)? {
            &[constant, room] if !src.is_neg() && constant.imm().is_some_and(|bits| (1..=SPAN).contains(&bits)) => self
                .graph
                .producer(room)
                .is_some_and(|node| self.graph[node].modifiers.clamp)
                .then_some((constant, room)),
            _ => None,
        };
        let rows = operands.map(in_row);
        let side = (0..2).find(|&side| rows[side].is_some() && self.varies(inst.args[side]))?;
        let (constant, room) = rows[side]?;
        let restricted = match rows[1 - side] {
            Some((same, other)) if same == constant => self.graph.binary(Binary::SMin, room, other),
            _ if self.varies(inst.args[1 - side]) || self.facts.users.of(inst.args[side]).len() > 1 => return None,
            _ => self.graph.select(operands[1 - side], room, Src::ZERO),
        };
        Some(self.graph.op(v_cmp_lt_i32, &[constant, restricted]))
    }

    fn count_rows(&mut self) {
        for value in self.source.insts() {
            for element in self.elements(&self.source[value]).into_iter().flatten() {
                *self.row_lengths.entry(element.row).or_default() += 1;
            }
        }
    }

    /// The comparison with either operand as the index.
    fn elements(&self, inst: &Inst) -> [Option<Element>; 2] {
        match inst.op {
            Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) => [None, None],
            Op::ICmp(predicate) if self.operand_type(inst, 0) == Type::I32 => {
                [self.element(inst, 0, predicate), self.element(inst, 1, predicate.swapped())]
            }
            _ => [None, None],
        }
    }

    fn element(&self, comparison: &Inst, side: usize, predicate: IntPredicate) -> Option<Element> {
        let (index, bound) = (comparison.args[side], comparison.args[1 - side]);
        let is_signed = predicate != predicate.unsigned();
        let exact_sum = |value: Value| {
            let inst = &self.source[value];
            let promise = match inst.op {
                Op::Or => Flags::DISJOINT,
                Op::Add if is_signed => Flags::NSW,
                Op::Add => Flags::NUW,
                _ => return None,
            };
            (inst.flags.contains(promise) && self.facts.control.keeps_scalars(inst.block, comparison.block))
                .then_some(inst)
        };
        let constant_of = |sum: &Inst| self.source.constant(sum.args[1]).filter(|&bits| (1..1 << 30).contains(&bits));
        let outer = exact_sum(index).filter(|_| self.facts.is_divergent(index))?;
        let (first, second, constant) = match constant_of(outer) {
            Some(constant) => (outer.args[0], None, constant),
            None => (0..2).find_map(|side| {
                let inner = exact_sum(outer.args[side])?;
                // Without its constant the sum is smaller, and a signed one could fall out of range.
                let stays_exact =
                    !is_signed || (inner.op, outer.op) == (Op::Or, Op::Or) || self.facts.is_non_negative(inner.args[0]);
                Some((inner.args[0], Some(outer.args[1 - side]), constant_of(inner).filter(|_| stays_exact)?))
            })?,
        };
        let start = (constant as u32 - 1) / SPAN * SPAN;
        let row = Row { first, second, start, bound, is_signed };
        Some(Element { row, constant: constant as u32 - start, predicate })
    }
}
