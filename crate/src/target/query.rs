//! Questions about an opcode that the table answers.

use super::table::TABLE;
use super::{
    Access, Atomic, Condition, Conversion, Element, Errata, Flags, Format, Matrix, Meaning, Number, Op, OpInfo, Target,
    Transfer,
};

/// Pairs that compute the same with their first two sources exchanged.
const REVERSALS: [(Op, Op); 6] = [
    (Op::v_sub_u32, Op::v_subrev_u32),
    (Op::v_sub_u16, Op::v_subrev_u16),
    (Op::v_sub_f32, Op::v_subrev_f32),
    (Op::v_sub_f16, Op::v_subrev_f16),
    (Op::v_sub_co_u32, Op::v_subrev_co_u32),
    (Op::v_subb_co_u32, Op::v_subbrev_co_u32),
];

/// Several for each row, so that a search seldom looks at a second.
const BUCKETS: usize = 4096;

/// FNV-1a's step, from the hash of what came before.
const fn hash(mut hash: u32, name: &[u8]) -> u32 {
    let mut at = 0;
    while at < name.len() {
        hash = (hash ^ name[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}

/// An open-addressed index of the names, built at compile time so that start-up pays nothing.
static BY_NAME: [Option<Op>; BUCKETS] = {
    let (mut index, mut row) = ([None; BUCKETS], 0);
    while row < TABLE.len() {
        let mut at = hash(0, TABLE[row].name.as_bytes()) as usize % BUCKETS;
        while index[at].is_some() {
            at = (at + 1) % BUCKETS;
        }
        index[at] = Some(Op::ALL[row]);
        row += 1;
    }
    index
};

impl Format {
    pub fn is_salu(self) -> bool {
        matches!(self, Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopk | Format::Sopp)
    }

    /// MFMA included.
    pub fn is_valu(self) -> bool {
        matches!(
            self,
            Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vop3p | Format::Vopd | Format::Mfma
        )
    }

    pub fn is_vmem(self) -> bool {
        matches!(self, Format::Global | Format::Flat | Format::Scratch | Format::Buffer)
    }

    pub fn is_memory(self) -> bool {
        self.is_vmem() || matches!(self, Format::Smem | Format::Ds)
    }
}

impl Op {
    pub fn info(self) -> &'static OpInfo {
        &TABLE[self as usize]
    }

    /// Whether it has any of the flags.
    pub fn has(self, flags: Flags) -> bool {
        self.info().flags.intersects(flags)
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn format(self) -> Format {
        self.info().format
    }

    pub fn from_name(name: &str) -> Option<Op> {
        Self::from_parts(name, "")
    }

    fn from_parts(stem: &str, suffix: &str) -> Option<Op> {
        let first = hash(hash(0, stem.as_bytes()), suffix.as_bytes()) as usize % BUCKETS;
        (first..).map_while(|at| BY_NAME[at % BUCKETS]).find(|op| op.name().strip_prefix(stem) == Some(suffix))
    }

    /// It only tells the pass that inserts waits about loads into LDS.
    pub fn orders_lds_loads(self) -> bool {
        matches!(self, Op::wait_lds_loads | Op::async_mark | Op::wait_async_mark)
    }

    /// Whether it reads m0 always, or where its operand names m0.
    pub fn may_read_m0(self) -> bool {
        self.has(Flags::READS_M0) || matches!(self, Op::s_barrier_signal | Op::s_barrier_join | Op::s_get_barrier_state)
    }

    /// It invalidates a cache of vector memory, or writes one back.
    pub fn maintains_cache(self) -> bool {
        self.format().is_vmem() && self.has(Flags::SIDE_EFFECT) && self.info().uses.is_empty()
    }

    /// It is a barrier, or a half of one.
    pub fn is_barrier(self) -> bool {
        matches!(self, Op::s_barrier | Op::s_barrier_signal | Op::s_barrier_signal_isfirst | Op::s_barrier_wait)
    }

    /// It only asks for an order of other instructions, and has constants as its operands.
    pub fn is_scheduling_hint(self) -> bool {
        matches!(self, Op::sched_group_barrier | Op::iglp_opt)
    }

    /// Whether its source is the number of a barrier, in m0 or as an inline constant.
    pub(super) fn names_barrier(self) -> bool {
        self.format() == Format::Sop1 && self.info().needs.contains(super::Features::SPLIT_BARRIER)
    }

    pub fn sends_message(self) -> bool {
        matches!(self, Op::s_sendmsg | Op::s_sendmsghalt | Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64)
    }

    /// Whether only the compiler knows it.
    pub fn is_pseudo(self) -> bool {
        self.format() == Format::Pseudo
    }

    /// The row's name as GFX9 spells it. Other code asks [`Target::mnemonic`].
    pub fn mnemonic(self) -> &'static str {
        match self.name() {
            name if self.returns_by_cache_bit() => name.trim_end_matches("_rtn"),
            name if self.has(Flags::TO_LDS) => name.trim_end_matches("_lds"),
            name if self.has(Flags::WMMA) => name.trim_end_matches("_wide"),
            name => name,
        }
    }

    /// What a load, a store or an atomic moves.
    pub fn access(self) -> Option<Access> {
        if let Meaning::Access(access) = self.info().meaning { Some(access) } else { None }
    }

    pub fn is_atomic(self) -> bool {
        self.access().is_some_and(|access| matches!(access.transfer, Transfer::Atomic(..)))
    }

    /// The row that an atomic's mnemonic stands for with `sc0`, which returns the old value.
    pub fn returning(self) -> Option<Op> {
        if self.is_atomic() { Self::from_parts(self.name(), "_rtn") } else { None }
    }

    /// The row that a buffer load's mnemonic stands for with `lds`.
    pub fn into_lds(self) -> Option<Op> {
        if self.format() == Format::Buffer { Self::from_parts(self.name(), "_lds") } else { None }
    }

    /// Whether it is an atomic that assembly tells from its plain form by `sc0`, or in scalar memory by `glc`.
    pub fn returns_by_cache_bit(self) -> bool {
        self.format() != Format::Ds && self.is_atomic() && !self.info().defs.is_empty()
    }

    /// Whether it goes to a label, always or under a condition.
    pub fn is_branch(self) -> bool {
        self.info().uses.last().is_some_and(|slot| slot.class == super::Class::Label)
    }

    /// Whether the wave may go anywhere but to the next instruction.
    pub fn changes_flow(self) -> bool {
        self.is_branch() || self.has(Flags::JUMPS | Flags::ENDS)
    }

    /// How many sources assembly spells.
    pub fn written_sources(self) -> usize {
        self.info().uses.iter().filter(|slot| !slot.tied).count()
    }

    /// How many entries of `op_sel` come before the result's.
    pub fn source_selects(self) -> usize {
        match () {
            _ if self.has(Flags::FOUR_SELECTS | Flags::SCALED) => 3,
            _ if self.has(Flags::SWAPS_LANES | Flags::PERMUTES_ROWS) => 2,
            _ => self.written_sources(),
        }
    }

    /// The result whose old content a tied operand is. Tied sources come last, in the order of their results.
    pub fn tied_result(self, operand: usize) -> usize {
        operand - self.info().defs.len() - self.written_sources()
    }

    /// Whether exec decides what it does.
    pub fn reads_exec(self) -> bool {
        self.has(Flags::READS_EXEC) || (self.is_vector() && !self.has(Flags::IGNORES_EXEC))
    }

    /// Whether it works on lanes.
    pub fn is_vector(self) -> bool {
        let format = self.format();
        format.is_valu() || format.is_vmem() || format == Format::Ds
    }

    /// The `ds_read2` and `ds_write2` families, whose two offsets count elements.
    pub fn has_two_offsets(self) -> bool {
        self.access().is_some_and(|access| access.offset_step.is_some())
    }

    /// The `v_fma_mix` family, where `op_sel_hi` marks f16 sources.
    pub fn is_mix(self) -> bool {
        self.has(Flags::MIXED)
    }

    /// The conversions from 8-bit floats, whose SDWA form only picks the part of the source to convert.
    pub fn widens_float8(self) -> bool {
        self.has(Flags::WIDENS_FLOAT8)
    }

    /// The MFMAs on f64, which have no lane patterns for B and use that field for signs.
    pub fn negates_by_blgp(self) -> bool {
        Matrix::of(self).is_some_and(|matrix| matrix.a == Element::F64)
    }

    /// What a comparison tests.
    pub fn condition(self) -> Option<Condition> {
        if let Meaning::Comparison(condition, _) = self.info().meaning { Some(condition) } else { None }
    }

    /// The comparison of the same unit and type that tests another condition, if there is one. Those that always or
    /// never hold do not count.
    pub fn with_condition(self, condition: Condition) -> Option<Op> {
        let own = self.info();
        let Meaning::Comparison(_, number) = own.meaning else { return None };
        if condition.is_empty() || condition == self.outcomes() {
            return None;
        }
        // The comparisons of one unit and type are adjacent rows, at most one for each condition.
        let reach = usize::from(Condition::all().bits());
        let nearby = &Op::ALL[(self as usize).saturating_sub(reach)..=self as usize + reach];
        nearby.iter().copied().find(|op| {
            let row = op.info();
            row.meaning == Meaning::Comparison(condition, number) && row.format == own.format && row.flags == own.flags
        })
    }

    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Option<Op> {
        let condition = self.condition()?;
        self.with_condition(self.outcomes().difference(condition))
    }

    /// The `v_cmpx` that tests what this comparison does.
    pub fn writing_exec(self) -> Option<Op> {
        Self::from_parts("v_cmpx_", self.name().strip_prefix("v_cmp_")?)
    }

    /// How a comparison of its type can come out.
    fn outcomes(self) -> Condition {
        if self.info().uses[0].ty.is_float() { Condition::all() } else { Condition::ORDERED }
    }

    /// The opcode that gives the same results with the first two sources exchanged.
    pub fn swapped(self) -> Option<Op> {
        if self.has(Flags::COMMUTES) {
            return Some(self);
        }
        if let Some(condition) = self.condition() {
            // The constant of an `s_cmpk` cannot come first.
            return if self.format() == Format::Sopk { None } else { self.with_condition(condition.mirrored()) };
        }
        let &(plain, reversed) = REVERSALS.iter().find(|&&(plain, reversed)| self == plain || self == reversed)?;
        Some(if self == plain { reversed } else { plain })
    }
}

fn atomic_row(target: &Target, format: Format, operation: Atomic, number: Number, returns: bool) -> Option<Op> {
    Op::ALL.iter().copied().find(|op| {
        let is_same = op.access().is_some_and(|access| access.transfer == Transfer::Atomic(operation, number));
        is_same && op.format() == format && op.info().defs.is_empty() != returns && target.has(*op)
    })
}

impl Target {
    /// Whether an erratum keeps the result off the sources: its first half would be forwarded to the second pass.
    pub fn clobbers_early(&self, op: Op) -> bool {
        self.errata.contains(Errata::MAD_INTRA_FORWARDING) && matches!(op, Op::v_mad_u64_u32 | Op::v_mad_i64_i32)
    }

    /// The instruction for an atomic, if there is one. It may return the old value although that is not asked for.
    pub fn atomic(&self, format: Format, operation: Atomic, number: Number, returns: bool) -> Option<Op> {
        let row = |returns| atomic_row(self, format, operation, number, returns);
        row(returns).or_else(|| row(true))
    }

    /// The buffer instruction that makes this load or store, if there is one.
    pub fn buffer_access(&self, access: super::Access) -> Option<Op> {
        Op::ALL.iter().copied().find(|&op| op.format() == Format::Buffer && op.access() == Some(access) && self.has(op))
    }

    /// Whether one instruction gives the smaller or the larger of two floats of so many bits, such that a NaN wins.
    pub fn propagates_nans(&self, bits: u32) -> bool {
        self.has(if bits == 32 { Op::v_minimum3_f32 } else { Op::v_minimum_f64 })
    }

    /// The instruction for a conversion, if there is one.
    pub fn conversion(&self, conversion: Conversion) -> Option<Op> {
        Op::ALL.iter().copied().find(|&op| op.info().meaning == Meaning::Conversion(conversion) && self.has(op))
    }

    /// The instructions that multiply `size` x `depth` matrices by `depth` x `size` ones, in any number of blocks.
    pub fn matrix_products(
        &self,
        size: usize,
        depth: usize,
        a: Element,
        b: Element,
        is_sparse: bool,
    ) -> impl Iterator<Item = Op> {
        let has_shape = move |matrix: Matrix| matrix == Matrix { size, depth, a, b, is_sparse, ..matrix };
        Op::ALL.iter().copied().filter(move |&op| Matrix::of(op).is_some_and(has_shape) && self.has(op))
    }
}
