//! `llvm.get.rounding` and `llvm.set.rounding`.
//!
//! They number the modes as C's `FLT_ROUNDS` does, from 0 to 3. The hardware has a mode for f32 and one for the other
//! widths, and LLVM's AMDGPU guide gives the twelve pairs that differ the numbers from 8 on. Each table here has four bits
//! for an entry, and closes the gap between the two ranges.

use super::Lower;
use crate::llvm::{Effect, IntPredicate, Op, Type, Value};
use crate::prepare::builder::Values;
use crate::target::abi::ROUNDING_FIELD;

const TO_HARDWARE: u64 = 0xb73e_62d9_1c84_a50f;
const FROM_HARDWARE: u64 = 0x0c96_f385_eb24_da71;
const GAP: u64 = 4;

impl Lower<'_, '_> {
    fn table_entry(&mut self, table: u64, index: Value) -> Value {
        let (table, shift) = (self.builder.constant(Type::I64, table), self.builder.with(Op::Shl, index, 2));
        let shifted = self.builder.apply(Op::LShr, &[table, shift]);
        let low = self.builder.unit(shifted, 0);
        self.builder.with(Op::And, low, 15)
    }

    pub(super) fn get_rounding(&mut self) -> Value {
        let (read, field) =
            (self.target("llvm.amdgcn.s.getreg".into(), Effect::Ordered), self.builder.word(ROUNDING_FIELD));
        let bits = self.builder.op(read, Type::I32, &[field]);
        let entry = self.table_entry(FROM_HARDWARE, bits);
        let is_standard = self.builder.compare_with(IntPredicate::Ult, entry, GAP);
        let beyond = self.builder.with(Op::Add, entry, GAP);
        self.builder.select(is_standard, entry, beyond)
    }

    pub(super) fn set_rounding(&mut self, mode: Value) -> Values {
        let mode = self.part(mode);
        let closed_up = self.builder.with(Op::Sub, mode, GAP);
        let index = self.builder.apply(Op::UMin, &[mode, closed_up]);
        let bits = self.table_entry(TO_HARDWARE, index);
        let (write, field) =
            (self.target("llvm.amdgcn.s.setreg".into(), Effect::Ordered), self.builder.word(ROUNDING_FIELD));
        self.builder.op(write, Type::Void, &[field, bits]);
        Values::new()
    }
}
