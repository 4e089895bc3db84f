//! Addressing modes: how a pointer is shared out among a VGPR, an SGPR and an immediate offset.

use super::Selector;
use crate::llvm::{Flags, Op, Space, Value};
use crate::select::graph::integer::Binary;
use crate::select::graph::source::{Src, Unit, imm, imm64};

/// The largest offset of a global, flat, scratch or buffer access, plus one.
const REACH: i64 = 4096;
const LDS_REACH: u32 = 1 << 16;
const SCALAR_REACH: i64 = 1 << 19;

#[derive(Clone, Copy)]
pub struct Address {
    pub vector: Src,
    pub scalar: Src,
    pub offset: i32,
}

impl Selector<'_, '_> {
    /// The operands of a pointer's `PtrAdd`.
    fn summands(&self, pointer: Value) -> Option<(Value, Value)> {
        self.peek(pointer).filter(|inst| inst.op == Op::PtrAdd).map(|inst| (inst.args[0], inst.args[1]))
    }

    fn without_constant(&self, pointer: Value) -> (Value, i64) {
        let split = self.summands(pointer).and_then(|(base, offset)| Some((base, self.source.constant(offset)?)));
        let is_narrow = self.source[pointer].ty.bits() == 32;
        split.map_or((pointer, 0), |(base, bits)| (base, if is_narrow { (bits as i32).into() } else { bits as i64 }))
    }

    /// A 64-bit pointer as a base in SGPRs and an unsigned 32-bit offset.
    fn base_and_offset(&mut self, pointer: Value) -> Option<(Src, Src)> {
        let (base, offset) = self.summands(pointer)?;
        let (inner, offset) = (base, self.get(offset));
        let base = self.get(base);
        if !self.graph.is_vector(base) {
            return (offset.high() == Src::ZERO).then_some((base, offset.low()));
        }
        // A scalar offset that was added last can join the base.
        let (base, index) = self.summands(inner).filter(|_| !self.graph.is_vector(offset))?;
        let (base, index) = (self.get(base), self.get(index));
        (!self.graph.is_vector(base) && index.high() == Src::ZERO)
            .then(|| (self.graph.add64(base, offset), index.low()))
    }

    pub fn address(&mut self, pointer: Value, space: Space) -> Address {
        match space {
            Space::Local => {
                let pointer = self.get(pointer);
                let (vector, offset) = self.peel_offset(pointer, LDS_REACH);
                Address { vector, scalar: Src::OFF, offset }
            }
            Space::Private => self.scratch_address(pointer),
            _ => self.wide_address(pointer, space == Space::Flat),
        }
    }

    /// Takes a constant below `reach` out of a 32-bit address whose sum may wrap.
    pub fn peel_offset(&mut self, address: Src, reach: u32) -> (Src, i32) {
        match address.imm().map(|constant| (Src::ZERO, constant)).or(self.graph.with_constant(address, Binary::Add)) {
            Some((rest, constant)) if constant < reach => (rest, constant as i32),
            _ => (address, 0),
        }
    }

    fn wide_address(&mut self, pointer: Value, is_flat: bool) -> Address {
        let (base, constant) = self.without_constant(pointer);
        // A flat access picks its address space before it adds the offset, so the base must be in the same object.
        let folds = !is_flat || constant >= 0 && self.source[pointer].flags.contains(Flags::IN_BOUNDS);
        let offset = if folds { constant % REACH } else { 0 };
        let beyond = imm64((constant - offset) as u64);
        let whole = self.get(base);
        let parts = match is_flat {
            true => None,
            false if self.graph.is_vector(whole) => self.base_and_offset(base),
            false => Some((whole, Src::ZERO)),
        };
        match parts {
            Some((scalar, vector)) => {
                Address { vector, scalar: self.graph.add64(scalar, beyond), offset: offset as i32 }
            }
            None => Address { vector: self.graph.add64(whole, beyond), scalar: Src::OFF, offset: offset as i32 },
        }
    }

    /// The parts of a scratch address are unsigned, so a part can only be split off if the rest is not negative.
    fn scratch_address(&mut self, pointer: Value) -> Address {
        let (base, constant) = self.without_constant(pointer);
        let is_positive = |this: &Self, value: Value| {
            this.source[value].op.is_stack_address() || this.facts.fits(value, 32, 31, false)
        };
        let indexed =
            self.summands(base).filter(|&(object, index)| is_positive(self, object) && is_positive(self, index));
        let splits = indexed.is_some() || is_positive(self, base) || self.source[pointer].flags.contains(Flags::NUW);
        let (object, index) = match indexed {
            _ if !splits || constant < 0 => {
                let whole = self.get(pointer);
                return self.frame_access(whole, Src::ZERO, 0);
            }
            Some((object, index)) => (self.get(object), self.get(index)),
            None => (self.get(base), Src::ZERO),
        };
        self.frame_access(object, index, constant as u32)
    }

    /// The sum of three parts, none of them negative.
    pub fn frame_access(&mut self, object: Src, index: Src, constant: u32) -> Address {
        let in_frame =
            self.graph.with_constant(object, Binary::Add).filter(|sum| matches!(sum.0.units[0], Unit::Physical(_)));
        let (object, start) = object.imm().map(|start| (Src::ZERO, start)).or(in_frame).unwrap_or((object, 0));
        let constant = constant.wrapping_add(start);
        let offset = constant % REACH as u32;
        let (mut vector, mut scalar) = (Src::ZERO, Src::ZERO);
        for part in [object, index, imm(constant - offset)] {
            let sum = if self.graph.is_vector(part) { &mut vector } else { &mut scalar };
            *sum = self.graph.binary(Binary::Add, *sum, part);
        }
        let [vector, scalar] = [vector, scalar].map(|part| if part == Src::ZERO { Src::OFF } else { part });
        Address { vector, scalar, offset: offset as i32 }
    }

    /// The base, the offset operand and the immediate offset of a scalar load. Each is rounded down to a dword
    /// on its own, so each must be aligned.
    pub fn scalar_address(&mut self, pointer: Value) -> (Src, Src, i32) {
        let (base, constant) = self.without_constant(pointer);
        let (base, constant) =
            if (0..SCALAR_REACH).contains(&constant) && constant % 4 == 0 { (base, constant) } else { (pointer, 0) };
        if let Some((object, index)) = self.summands(base).filter(|sum| self.facts.known_zeros(sum.1) & 3 == 3) {
            let (object, index) = (self.get(object), self.get(index));
            if index.high() == Src::ZERO && index.constant().is_none() {
                return (object, index.low(), constant as i32);
            }
        }
        (self.get(base), Src::ZERO, constant as i32)
    }

    pub fn buffer_offset(&mut self, offset: Src) -> (Src, i32) {
        self.peel_offset(offset, REACH as u32)
    }
}
