//! Which bits of each value can affect what the function does. A value with none is dead.
//!
//! A backward data flow: an instruction with an effect wants all of its result, and each instruction turns what is wanted
//! of it into what it needs of its operands. One walk from the end settles everything but loops, where an operand that
//! has been passed and gains bits is visited again. Masks only grow, so that ends.

use crate::llvm::{Flags, Function, Inst, Op, Type, Value, low_bits};

/// A mask of bits; for `Type::Units`, of units.
pub fn all_of(ty: Type) -> u64 {
    match ty {
        Type::Units(count) => low_bits(count.into()),
        Type::Void => 1,
        _ => low_bits(ty.bits()),
    }
}

/// The bits that are wanted of one unit.
fn in_unit(ty: Type, wanted: u64, unit: u32) -> u64 {
    match ty {
        Type::Units(_) => low_bits(32) * (wanted >> unit.min(63) & 1),
        _ => wanted >> (32 * unit) & low_bits(32),
    }
}

/// The mask for a value of which these bits are wanted in each unit.
fn from_units(ty: Type, wanted: impl Fn(u32) -> u64) -> u64 {
    let mut mask = 0;
    for unit in 0..ty.units() {
        mask |= match ty {
            Type::Units(_) => u64::from(wanted(unit) != 0) << unit.min(63),
            _ => wanted(unit) << (32 * unit),
        };
    }
    mask
}

/// What an instruction needs of an operand, which starts at a unit if the instruction is a `Build`.
fn needed(function: &Function, inst: &Inst, slot: usize, start: u32, wanted: u64) -> u64 {
    let (width, ty) = (inst.ty.bits(), function[inst.args[slot]].ty);
    let constant = || function.constant(inst.args[1]);
    let and_below = || u64::MAX >> wanted.leading_zeros();
    let and_above = || u64::MAX << wanted.trailing_zeros();
    let mask = match (inst.op, slot) {
        (Op::Shl | Op::LShr | Op::AShr, 1) | (Op::FunnelRight, 2) => u64::from(width - 1),
        // Its flags stay, and they speak of the bits that are shifted out.
        (Op::Shl, _) if wanted == all_of(inst.ty) && inst.flags.intersects(Flags::PROMISES) => u64::MAX,
        (Op::Shl, _) => constant().map_or_else(and_below, |amount| wanted >> amount),
        (Op::LShr, _) => constant().map_or_else(and_above, |amount| wanted << amount),
        (Op::AShr, _) => constant().map_or_else(and_above, |amount| wanted << amount | 1 << (width - 1)),
        (Op::Add | Op::Sub | Op::Mul, _) => and_below(),
        (Op::And, 0) => wanted & constant().unwrap_or(u64::MAX),
        (Op::And | Op::Or | Op::Xor | Op::Phi | Op::ZExt, _) | (Op::Select, 1 | 2) if ty != Type::I1 => wanted,
        (Op::SExt, _) if ty != Type::I1 => wanted | u64::from(wanted >> 32 != 0) << 31,
        (Op::SExtFrom(bits), _) => wanted & low_bits(bits.into()) | u64::from(wanted >> bits != 0) << (bits - 1),
        (Op::PackHalves, _) => wanted >> (16 * slot) & 0xffff,
        (Op::Store(access), 1) if access.bytes < 4 => low_bits(8 * u32::from(access.bytes)),
        (Op::Bitcast | Op::Build, _) if ty != Type::I1 => from_units(ty, |unit| in_unit(inst.ty, wanted, start + unit)),
        (Op::Extract(first), _) => {
            let inside = |unit: u32| unit.checked_sub(first).filter(|&unit| unit < inst.ty.units());
            from_units(ty, |unit| inside(unit).map_or(0, |unit| in_unit(inst.ty, wanted, unit)))
        }
        _ => u64::MAX,
    };
    mask & all_of(ty)
}

/// By value.
pub fn demanded_bits(function: &Function) -> Vec<u64> {
    let mut demanded = vec![0; function.values.len()];
    let (mut is_visited, mut work) = (vec![false; function.values.len()], Vec::<Value>::new());
    for value in function.insts().rev() {
        if function[value].is_needed() {
            demanded[value.index()] = all_of(function[value].ty);
        }
        work.push(value);
        while let Some(value) = work.pop() {
            is_visited[value.index()] = true;
            let (inst, wanted, mut start) = (&function[value], demanded[value.index()], 0);
            if wanted == 0 {
                continue;
            }
            for (slot, &arg) in inst.args.iter().enumerate() {
                let more = needed(function, inst, slot, start, wanted) & !demanded[arg.index()];
                demanded[arg.index()] |= more;
                if more != 0 && std::mem::take(&mut is_visited[arg.index()]) {
                    work.push(arg);
                }
                start += function[arg].ty.units();
            }
        }
    }
    demanded
}
