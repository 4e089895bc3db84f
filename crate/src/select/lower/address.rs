//! Addressing modes: how a pointer is shared out among a VGPR, an SGPR and an immediate offset.
//!
//! Preparation leaves an address as a chain of `PtrAdd` with its constant outermost. The hardware adds the parts of an
//! access, but not always as LLVM does: some are unsigned, some are rounded, and a flat access picks its memory before
//! it adds. So each kind of memory has its own conditions for splitting a sum.

use std::ops::RangeInclusive;

use super::Selector;
use crate::llvm::{Flags, Op, Space, Value};
use crate::select::graph::integer::{Binary, WithConstant};
use crate::select::graph::source::{Src, imm, imm64};
use crate::target::{Errata, Features, Op as Machine};

/// Either register may be [`Src::OFF`].
#[derive(Clone, Copy)]
pub struct Address {
    pub vector: Src,
    pub scalar: Src,
    pub offset: i32,
}

#[derive(Clone, Copy)]
pub struct ScalarAddress {
    pub base: Src,
    /// An unsigned number of bytes in an SGPR, or zero.
    pub index: Src,
    pub offset: i32,
}

/// The operands of a `PtrAdd`.
#[derive(Clone, Copy)]
struct Sum {
    base: Value,
    offset: Value,
}

#[derive(Clone, Copy)]
struct Displaced {
    base: Value,
    constant: i64,
}

/// One more than the largest offset.
fn reach(offsets: &RangeInclusive<i32>) -> i64 {
    i64::from(*offsets.end()) + 1
}

impl Selector<'_, '_> {
    fn as_sum(&self, pointer: Value) -> Option<Sum> {
        let inst = self.peek(pointer).filter(|inst| inst.op == Op::PtrAdd)?;
        Some(Sum { base: inst.args[0], offset: inst.args[1] })
    }

    fn split_constant(&self, pointer: Value) -> Displaced {
        if let Some(sum) = self.as_sum(pointer)
            && let Some(bits) = self.source.constant(sum.offset)
        {
            let is_narrow = self.source[pointer].ty.bits() == 32;
            return Displaced { base: sum.base, constant: if is_narrow { (bits as i32).into() } else { bits as i64 } };
        }
        Displaced { base: pointer, constant: 0 }
    }

    pub(super) fn address(&mut self, pointer: Value, space: Space) -> Option<Address> {
        match space {
            Space::Local => {
                let pointer = self.get(pointer);
                Some(self.wrapping_address(pointer, Machine::ds_read_b32))
            }
            Space::Private => Some(self.scratch_address(pointer)),
            Space::Flat => Some(self.flat_address(pointer)),
            Space::Global | Space::Constant => Some(self.global_access_address(pointer)),
            Space::Constant32 | Space::BufferPointer | Space::BufferResource => None,
        }
    }

    /// A 32-bit address whose sum may wrap, with the offset that an instruction like `op` can take.
    pub(super) fn wrapping_address(&mut self, address: Src, op: Machine) -> Address {
        let sum = match address.imm() {
            Some(constant) => Some(WithConstant { operand: Src::ZERO, constant }),
            None => self.graph.with_constant(address, Binary::Add),
        };
        match sum.filter(|sum| i64::from(sum.constant) < reach(&self.target.offset_range(op))) {
            Some(sum) => Address { vector: sum.operand, scalar: Src::OFF, offset: sum.constant as i32 },
            None => Address { vector: address, scalar: Src::OFF, offset: 0 },
        }
    }

    /// A flat access picks its address space before it adds the offset, so the base must be in the same object.
    fn flat_address(&mut self, pointer: Value) -> Address {
        let Displaced { base, constant } = self.split_constant(pointer);
        let stays_in_object = constant >= 0 && self.source[pointer].flags.contains(Flags::IN_BOUNDS);
        let offset = if stays_in_object { constant % reach(&self.target.operands.flat_offsets) } else { 0 };
        let base = self.get(base);
        let vector = self.graph.add64(base, imm64((constant - offset) as u64));
        Address { vector, scalar: Src::OFF, offset: offset as i32 }
    }

    /// What is left of the constant is a multiple of the reach, so that neighbouring accesses share one sum.
    fn global_access_address(&mut self, pointer: Value) -> Address {
        let Displaced { base, constant } = self.split_constant(pointer);
        let offset = constant % reach(&self.target.operands.global_offsets);
        let rest = imm64((constant - offset) as u64);
        let (whole, offset) = (self.get(base), offset as i32);
        if !self.graph.is_vector(whole) {
            Address { vector: Src::ZERO, scalar: self.graph.add64(whole, rest), offset }
        } else if let Some(parts) = self.with_scalar_base(base) {
            Address { vector: parts.vector, scalar: self.graph.add64(parts.scalar, rest), offset }
        } else {
            Address { vector: self.graph.add64(whole, rest), scalar: Src::OFF, offset }
        }
    }

    /// A 64-bit pointer as a base in SGPRs and an unsigned 32-bit offset.
    fn with_scalar_base(&mut self, pointer: Value) -> Option<Address> {
        let outer = self.as_sum(pointer)?;
        let offset = self.get(outer.offset);
        let base = self.get(outer.base);
        if !self.graph.is_vector(base) {
            return (offset.high() == Src::ZERO).then_some(Address { vector: offset.low(), scalar: base, offset: 0 });
        }
        // A scalar offset that was added last can join the base.
        if self.graph.is_vector(offset) {
            return None;
        }
        let inner = self.as_sum(outer.base)?;
        let (base, index) = (self.get(inner.base), self.get(inner.offset));
        if self.graph.is_vector(base) || index.high() != Src::ZERO {
            return None;
        }
        Some(Address { vector: index.low(), scalar: self.graph.add64(base, offset), offset: 0 })
    }

    /// Where the parts of a scratch address are unsigned, one can only be split off if the rest is not negative.
    fn scratch_address(&mut self, pointer: Value) -> Address {
        let Displaced { base, constant } = self.split_constant(pointer);
        let is_signed = self.target.supports(Features::SIGNED_SCRATCH_ADDRESSES);
        let may_stand_alone =
            |value: Value| is_signed || self.source[value].op.is_stack_address() || self.facts.is_non_negative(value);
        let indexed = self.as_sum(base).filter(|sum| may_stand_alone(sum.base) && may_stand_alone(sum.offset));
        let cannot_wrap = may_stand_alone(base) || self.source[pointer].flags.contains(Flags::NUW);
        let (object, index, constant) = match indexed {
            Some(sum) if constant >= 0 => (sum.base, Some(sum.offset), constant),
            None if constant >= 0 && cannot_wrap => (base, None, constant),
            _ => (pointer, None, 0),
        };
        let parts = [self.get(object), index.map_or(Src::ZERO, |index| self.get(index))];
        let address = self.frame_access(parts[0], parts[1], constant as u32);
        if !self.target.errata.contains(Errata::SCRATCH_SWIZZLE) || [address.vector, address.scalar].contains(&Src::OFF)
        {
            return address;
        }
        // No carry leaves the two lowest bits if they are zero in the VGPR, or in all the rest.
        let is_aligned_in = |is_vector: bool| {
            let mut there = [Some(object), index].into_iter().flatten().zip(parts);
            there.all(|(value, part)| self.graph.is_vector(part) != is_vector || self.facts.known_zeros(value) & 3 == 3)
        };
        if is_aligned_in(true) || is_aligned_in(false) && constant % 4 == 0 {
            return address;
        }
        Address { vector: self.graph.binary(Binary::Add, address.vector, address.scalar), scalar: Src::OFF, ..address }
    }

    /// The sum of three parts, none of them negative.
    pub(super) fn frame_access(&mut self, object: Src, index: Src, constant: u32) -> Address {
        // An object's place in the frame joins the constant.
        let (object, start) = match (object.imm(), self.graph.with_constant(object, Binary::Add)) {
            (Some(start), _) => (Src::ZERO, start),
            (_, Some(sum)) if self.graph.fixed_registers(sum.operand).is_some() => (sum.operand, sum.constant),
            _ => (object, 0),
        };
        let constant = constant.wrapping_add(start);
        let offset = constant % reach(&self.target.operands.global_offsets) as u32;
        let (mut vector, mut scalar) = (Src::ZERO, Src::ZERO);
        for part in [object, index, imm(constant - offset)] {
            let sum = if self.graph.is_vector(part) { &mut vector } else { &mut scalar };
            *sum = self.graph.binary(Binary::Add, *sum, part);
        }
        let [vector, scalar] = [vector, scalar].map(|part| if part == Src::ZERO { Src::OFF } else { part });
        Address { vector, scalar, offset: offset as i32 }
    }

    /// Each part of a scalar load's address is rounded down on its own, to a dword or to the size of a smaller load, so
    /// each must be aligned.
    pub(super) fn scalar_address(&mut self, pointer: Value, bytes: u8) -> ScalarAddress {
        let align_log2 = bytes.min(4).ilog2();
        // Half the reach leaves room for the offset of a second part.
        let limit = reach(&self.target.operands.scalar_offsets) / 2;
        let (base, offset) = match self.split_constant(pointer) {
            Displaced { base, constant }
                if (0..limit).contains(&constant) && constant.trailing_zeros() >= align_log2 =>
            {
                (base, constant as i32)
            }
            _ => (pointer, 0),
        };
        if let Some(sum) =
            self.as_sum(base).filter(|sum| self.facts.known_zeros(sum.offset).trailing_ones() >= align_log2)
        {
            let (base, index) = (self.get(sum.base), self.get(sum.offset));
            if index.high() == Src::ZERO && index.constant().is_none() {
                return ScalarAddress { base, index: index.low(), offset };
            }
        }
        ScalarAddress { base: self.get(base), index: Src::ZERO, offset }
    }
}
