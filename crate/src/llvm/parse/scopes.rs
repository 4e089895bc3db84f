//! Which loads into LDS an access cannot overlap, and so need not wait for.
//!
//! As in LLVM, two things tell: different variables, and `!alias.scope` with `!noalias`. Loads that are alike in both
//! form a set. Flags have room for only a few sets, and every access waits for the loads that are in none.

use rustc_hash::FxHashMap;

use super::Parser;
use super::lexer::Kind;
use super::metadata::Node;
use crate::llvm::{Effect, Flags, Function, GlobalId, Op, SourceOp, Space, Value};

/// How many offsets and casts are looked through for a pointer's variable.
const SEARCH_DEPTH: usize = 16;
const SETS: usize = Flags::LDS_SETS.bits().count_ones() as usize;

/// The two lists of scopes on an instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Scopes {
    pub own: Option<Node>,
    pub excluded: Option<Node>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Place {
    variable: Option<GlobalId>,
    scopes: Scopes,
}

impl Parser<'_> {
    pub(super) fn sort_lds_loads(&mut self) {
        for index in 0..self.module.functions.len() {
            let function = &self.module.functions[index];
            let place_of = |value: Value, pointer: Value| Place {
                variable: self.lds_variable(function, pointer),
                scopes: self.metadata.scopes.get(&(index, value)).copied().unwrap_or_default(),
            };
            let (mut sets, mut marks) = (Vec::new(), Vec::new());
            for value in function.insts() {
                if let (Op::Target(_, Effect::WritesLds), &[_, to, ..]) =
                    (function[value].op, &function[value].args[..])
                {
                    let place = place_of(value, to);
                    if !sets.contains(&place) && sets.len() < SETS && place != Place::default() {
                        sets.push(place);
                    }
                    marks.extend(sets.iter().position(|&set| set == place).map(|set| (value, Flags::of_lds_set(set))));
                }
            }
            let mut spared = FxHashMap::default();
            let may_be_lds = |&value: &Value| {
                function[value].op.access().is_some_and(|access| matches!(access.space, Space::Local | Space::Flat))
            };
            for value in function.insts().take_while(|_| !sets.is_empty()).filter(may_be_lds) {
                let place = place_of(value, function[value].args[0]);
                let apart = (0..sets.len()).filter(|&set| self.are_apart(place, sets[set]));
                marks.push((value, *spared.entry(place).or_insert_with(|| apart.map(Flags::of_lds_set).collect())));
            }
            for (value, flags) in marks {
                self.module.functions[index][value].flags |= flags;
            }
        }
    }

    /// All variables of dynamic size have the same address, so none of them counts.
    fn lds_variable(&self, function: &Function, mut pointer: Value) -> Option<GlobalId> {
        for _ in 0..SEARCH_DEPTH {
            match function[pointer].op {
                Op::Source(SourceOp::ElementPointer(_) | SourceOp::SpaceCast) => pointer = function[pointer].args[0],
                Op::GlobalAddress(id) => {
                    let global = &self.module.globals[id.index()];
                    return (global.is_defined && global.size > 0 && global.address.is_none()).then_some(id);
                }
                _ => break,
            }
        }
        None
    }

    fn are_apart(&self, a: Place, b: Place) -> bool {
        a.variable.zip(b.variable).is_some_and(|(a, b)| a != b)
            || self.excludes(a.scopes.excluded, b.scopes.own)
            || self.excludes(b.scopes.excluded, a.scopes.own)
    }

    /// Whether, in some domain, all of an access's own scopes are excluded.
    fn excludes(&self, excluded: Option<Node>, own: Option<Node>) -> bool {
        let (Some(excluded), Some(own)) = (excluded, own) else { return false };
        let (excluded, own) = (self.references(excluded), self.references(own));
        // A scope is its name or a reference to itself, then its domain.
        let domain = |scope: u32| self.references(Node::Numbered(scope)).into_iter().find(|&node| node != scope);
        let mut is_excluded = FxHashMap::default();
        for scope in own {
            let Some(domain) = domain(scope) else { return false };
            *is_excluded.entry(domain).or_insert(true) &= excluded.contains(&scope);
        }
        is_excluded.into_values().any(|all| all)
    }

    fn references(&self, node: Node) -> Vec<u32> {
        self.operands_of(node, Kind::Metadata).iter().filter_map(|token| token.text.parse().ok()).collect()
    }
}
