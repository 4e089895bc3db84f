//! Builds the rows of the opcode table, at compile time.

use super::{
    Access, Arithmetic, Condition, Conversion, Element, Features, Flags, Format, Matrix, Meaning, Number, Op, OpInfo,
    Slot, Transfer,
};

/// The conditions, as the mnemonics of float comparisons spell them.
pub mod conditions {
    use super::Condition;

    pub const F: Condition = Condition::empty();
    pub const TRU: Condition = Condition::all();
    pub const LT: Condition = Condition::LESS;
    pub const EQ: Condition = Condition::EQUAL;
    pub const GT: Condition = Condition::GREATER;
    pub const LE: Condition = LT.union(EQ);
    pub const LG: Condition = LT.union(GT);
    pub const GE: Condition = GT.union(EQ);
    pub const O: Condition = Condition::ORDERED;
    pub const U: Condition = Condition::UNORDERED;
    pub const NGE: Condition = GE.complement();
    pub const NLG: Condition = LG.complement();
    pub const NGT: Condition = GT.complement();
    pub const NLE: Condition = LE.complement();
    pub const NEQ: Condition = EQ.complement();
    pub const NLT: Condition = LT.complement();
}

impl OpInfo {
    pub(super) const fn new(
        name: &'static str,
        format: Format,
        defs: &'static [Slot],
        uses: &'static [Slot],
        help: &'static str,
    ) -> Self {
        let (flags, needs) = (Flags::empty(), Features::empty());
        Self { name, format, defs, uses, flags, meaning: Meaning::Unique, help, needs }
    }

    pub(super) const fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    pub(super) const fn needing(self, features: Features) -> Self {
        Self { needs: self.needs.union(features), ..self }
    }

    pub(super) const fn computing(self, operation: Arithmetic, number: Number) -> Self {
        Self { meaning: Meaning::Arithmetic(operation, number), ..self }
    }

    pub(super) const fn testing(self, condition: Condition, number: Number) -> Self {
        Self { meaning: Meaning::Comparison(condition, number), ..self }
    }

    pub(super) const fn packing(self, element: Op) -> Self {
        Self { meaning: Meaning::Packed(element), ..self }
    }

    pub(super) const fn multiplying(self, matrix: Matrix) -> Self {
        Self { meaning: Meaning::Matrix(matrix), ..self }
    }

    pub(super) const fn sparse(self) -> Self {
        let Meaning::Matrix(matrix) = self.meaning else { panic!("`sparse` follows `multiplies`") };
        self.multiplying(Matrix { is_sparse: true, ..matrix })
    }

    pub(super) const fn scaling(self, count: u8, from: Element, to: Element) -> Self {
        let conversion = Conversion { from, to, count, is_scaled: true, is_stochastic: false };
        Self { meaning: Meaning::Conversion(conversion), ..self }
    }

    pub(super) const fn at_random(self, is_scaled: bool) -> Self {
        let Meaning::Conversion(conversion) = self.meaning else { panic!("`stochastic` follows `scales`") };
        Self { meaning: Meaning::Conversion(Conversion { is_scaled, is_stochastic: true, ..conversion }), ..self }
    }

    pub(super) const fn moving(self, bytes: u8, transfer: Transfer) -> Self {
        Self { meaning: Meaning::Access(Access { transfer, bytes, offset_step: None }), ..self }
    }

    pub(super) const fn twice(self, elements_per_step: u16) -> Self {
        let Meaning::Access(access) = self.meaning else { panic!("`twice` follows `loads` or `stores`") };
        let offset_step = Some(elements_per_step * access.bytes as u16);
        Self { meaning: Meaning::Access(Access { offset_step, ..access }), ..self }
    }
}
