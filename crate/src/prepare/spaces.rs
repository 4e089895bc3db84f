//! Finds the address space that flat pointers really point into, and expands the casts that remain.
//!
//! Folding moves a cast to flat outwards through offsets and selects, until an access absorbs it. All that is left to
//! find here is which phis can have a specific type. That drops the high half of an address in LDS or private memory, so
//! a pointer that may stray out of bounds stays flat if anything but accesses sees it.
//!
//! The search is optimistic, as in constant propagation: every flat pointer starts with no space, takes that of its
//! operands, and becomes flat for good once two of them differ.

use super::builder::Builder;
use super::rebuild::{Rebuilder, Rewrite, live_values, rebuild};
use crate::llvm::{Flags, Function, Inst, IntPredicate, Op, Query, SourceOp, Space, Type, Value};

const FLAT: Type = Type::Ptr(Space::Flat);
const SPACE_CAST: Op = Op::Source(SourceOp::SpaceCast);

/// By value; `None` while any space would do.
struct Inferred(Vec<Option<Space>>);

pub fn infer(mut function: Function) -> Function {
    if function.insts().any(|value| renames_global(&function, &function[value])) {
        function = rebuild(function, &mut RevealCasts);
    }
    let flat: Vec<Value> = function.insts().filter(|&value| function[value].ty == FLAT).collect();
    if flat.iter().all(|&value| function[value].op != Op::Phi) {
        return function;
    }
    let is_observed = observed_pointers(&function);
    let mut spaces = vec![None; function.values.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &value in &flat {
            let of = |&arg: &Value| match function[arg].op {
                Op::Undef => None,
                Op::Const(_) | Op::GlobalAddress(_) | Op::FunctionAddress(_) => Some(Space::Flat),
                _ => spaces[arg.index()],
            };
            let meet = |args: &[Value]| args.iter().filter_map(of).reduce(|a, b| if a == b { a } else { Space::Flat });
            let inst = &function[value];
            let space = match inst.op {
                SPACE_CAST => function[inst.args[0]].ty.space(),
                Op::PtrAdd if is_observed[value.index()] && !inst.flags.contains(Flags::IN_BOUNDS) => {
                    of(&inst.args[0]).map(|space| if space.pointer_bits() == 32 { Space::Flat } else { space })
                }
                Op::PtrAdd => of(&inst.args[0]),
                Op::Select => meet(&inst.args[1..]),
                Op::Phi => meet(&inst.args),
                _ => Some(Space::Flat),
            };
            changed |= std::mem::replace(&mut spaces[value.index()], space) != space;
        }
    }
    rebuild(function, &mut Inferred(spaces))
}

/// Global memory has the same addresses as flat ones, and clang passes a kernel's pointers through an integer.
fn renames_global(function: &Function, inst: &Inst) -> bool {
    inst.op == Op::Bitcast && inst.ty == FLAT && function[inst.args[0]].ty == Type::Ptr(Space::Global)
}

/// This is no rule of folding, since an expanded cast looks the same.
struct RevealCasts;

impl Rewrite for RevealCasts {
    fn rewrite(&mut self, new: &mut Rebuilder, _: Value, inst: &mut Inst) -> Option<Value> {
        renames_global(&new.builder.function, inst).then(|| new.builder.op(SPACE_CAST, FLAT, &inst.args))
    }
}

/// By value: whether the bits of a flat pointer matter, and not only the memory that it leads to.
fn observed_pointers(function: &Function) -> Vec<bool> {
    let passes_on = |inst: &Inst| matches!(inst.op, Op::PtrAdd | Op::Select | Op::Phi);
    let mut work: Vec<Value> = Vec::new();
    for inst in function.insts().map(|value| &function[value]).filter(|inst| !passes_on(inst) && inst.op != SPACE_CAST)
    {
        let data = &inst.args[usize::from(inst.op.access().is_some())..];
        work.extend(data.iter().filter(|&&arg| function[arg].ty == FLAT));
    }
    let mut is_observed = vec![false; function.values.len()];
    while let Some(value) = work.pop() {
        let inst = &function[value];
        if !std::mem::replace(&mut is_observed[value.index()], true) && passes_on(inst) {
            work.extend(inst.args.iter().filter(|&&arg| function[arg].ty == FLAT));
        }
    }
    is_observed
}

impl Rewrite for Inferred {
    fn phi_type(&self, old: &Function, phi: Value) -> Type {
        self.0[phi.index()].map_or(old[phi].ty, Type::Ptr)
    }

    fn rewrite(&mut self, _: &mut Rebuilder, _: Value, _: &mut Inst) -> Option<Value> {
        None
    }
}

struct ExpandCasts;

pub fn expand_casts(function: Function) -> Function {
    let casts: Vec<Value> = function.insts().filter(|&value| matches!(function[value].op, SPACE_CAST)).collect();
    if casts.is_empty() {
        return function;
    }
    let is_live = live_values(&function);
    if casts.iter().any(|cast| is_live[cast.index()]) { rebuild(function, &mut ExpandCasts) } else { function }
}

impl Rewrite for ExpandCasts {
    fn rewrite(&mut self, new: &mut Rebuilder, _: Value, inst: &mut Inst) -> Option<Value> {
        (inst.op == SPACE_CAST).then(|| expand(&mut new.builder, inst.args[0], inst.ty))
    }
}

/// Null is -1 in LDS and private memory, and 0 elsewhere.
fn expand(builder: &mut Builder, pointer: Value, to: Type) -> Value {
    let (from, bits) = (builder.ty(pointer), builder.integer(pointer));
    let result = match (from.space(), from.bits(), to.bits()) {
        (Some(space), 32, 64) => {
            let mut root = pointer;
            while let Some(base) = builder.operand_of(Op::PtrAdd, root) {
                root = base;
            }
            let is_valid = match builder.inst(root).op {
                op if op.is_stack_address() || matches!(op, Op::GlobalAddress(_)) => builder.constant(Type::I1, 1),
                _ => builder.compare_with(IntPredicate::Ne, bits, u64::MAX),
            };
            let aperture = builder.query(Query::Aperture(space), Type::I32);
            let (flat, null) = (builder.pair(bits, aperture), builder.constant(Type::I64, 0));
            builder.select(is_valid, flat, null)
        }
        (_, 64, 32) => {
            let is_valid = builder.compare_with(IntPredicate::Ne, bits, 0);
            let (low, null) = (builder.unit(bits, 0), builder.word(u32::MAX));
            builder.select(is_valid, low, null)
        }
        _ => bits,
    };
    builder.cast(result, to)
}
