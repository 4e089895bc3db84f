//! Questions about an opcode that the table answers.

use super::table::TABLE;
use super::{Family, Flags, Format, Op, OpInfo};

bitflags::bitflags! {
    /// The outcomes for which a comparison holds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Condition: u8 {
        const LESS = 1;
        const EQUAL = 2;
        const GREATER = 4;
        const UNORDERED = 8;
    }
}

const CONDITION_NAMES: [&str; 14] =
    ["lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"];

/// Each row's condition bits, read from its name at compile time; 0 for what is not a comparison.
static CONDITIONS: [u8; Op::ALL.len()] = {
    let (mut conditions, mut row) = ([0; Op::ALL.len()], 0);
    while row < TABLE.len() {
        if matches!(TABLE[row].format, Format::Sopc | Format::Sopk | Format::Vopc) {
            let mut index = 0;
            while index < CONDITION_NAMES.len() && !has_word(TABLE[row].name, CONDITION_NAMES[index]) {
                index += 1;
            }
            // Vector integer comparisons say `ne` for `lg`.
            let otherwise = if has_word(TABLE[row].name, "ne") { 5 } else { 0 };
            conditions[row] = if index < CONDITION_NAMES.len() { index as u8 + 1 } else { otherwise };
        }
        row += 1;
    }
    conditions
};

/// Whether the word stands between two underscores of the name.
const fn has_word(name: &str, word: &str) -> bool {
    let (name, word) = (name.as_bytes(), word.as_bytes());
    let mut start = 1;
    while start + word.len() < name.len() {
        let mut same = 0;
        while same < word.len() && name[start + same] == word[same] {
            same += 1;
        }
        if same == word.len() && name[start - 1] == b'_' && name[start + same] == b'_' {
            return true;
        }
        start += 1;
    }
    false
}

/// Pairs that compute the same with their first two sources exchanged.
const REVERSALS: [(Op, Op); 6] = [
    (Op::v_sub_u32, Op::v_subrev_u32),
    (Op::v_sub_u16, Op::v_subrev_u16),
    (Op::v_sub_f32, Op::v_subrev_f32),
    (Op::v_sub_f16, Op::v_subrev_f16),
    (Op::v_sub_co_u32, Op::v_subrev_co_u32),
    (Op::v_subb_co_u32, Op::v_subbrev_co_u32),
];

const BUCKETS: usize = 4096;

const fn bucket(name: &[u8]) -> usize {
    let (mut hash, mut at) = (0u32, 0);
    while at < name.len() {
        hash = (hash ^ name[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash as usize % BUCKETS
}

/// An open-addressed index of the names, built at compile time so that start-up pays nothing.
static BY_NAME: [Option<Op>; BUCKETS] = {
    let (mut index, mut row) = ([None; BUCKETS], 0);
    while row < TABLE.len() {
        let mut at = bucket(TABLE[row].name.as_bytes());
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
        matches!(self, Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vop3p | Format::Mfma)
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
        (bucket(name.as_bytes())..).map_while(|at| BY_NAME[at % BUCKETS]).find(|op| op.name() == name)
    }

    /// The row that a family knows by a mnemonic of its own.
    pub(super) fn renamed(family: Family, mnemonic: &str) -> Option<Op> {
        Op::ALL.iter().copied().find(|op| op.info().form(family).is_some_and(|form| form.mnemonic == Some(mnemonic)))
    }

    /// Whether only the compiler knows it.
    pub fn is_pseudo(self) -> bool {
        self.format() == Format::Pseudo
    }

    /// The assembler's name, without an encoding suffix.
    pub fn mnemonic(self) -> &'static str {
        if self.is_returning_vmem_atomic() { self.name().trim_end_matches("_rtn") } else { self.name() }
    }

    pub fn is_atomic(self) -> bool {
        self.format() != Format::Pseudo && self.info().flags.contains(Flags::LOADS | Flags::STORES)
    }

    /// Assembly tells these from their plain forms by `sc0`.
    pub fn is_returning_vmem_atomic(self) -> bool {
        self.format().is_vmem() && self.is_atomic() && !self.info().defs.is_empty()
    }

    /// Whether exec decides what it does.
    pub fn reads_exec(self) -> bool {
        let format = self.format();
        let per_lane = format.is_valu() || format.is_vmem() || format == Format::Ds;
        self.has(Flags::READS_EXEC) || (per_lane && !matches!(self, Op::v_readlane_b32 | Op::v_writelane_b32))
    }

    /// The `ds_read2` and `ds_write2` families, whose two offsets count elements.
    pub fn has_two_offsets(self) -> bool {
        self.name().starts_with("ds_read2") || self.name().starts_with("ds_write2")
    }

    /// The `v_fma_mix` family, where `op_sel_hi` marks f16 sources.
    pub fn is_mix(self) -> bool {
        matches!(self, Op::v_fma_mix_f32 | Op::v_fma_mixlo_f16 | Op::v_fma_mixhi_f16)
    }

    /// The conversions from 8-bit floats, whose SDWA form only picks the part of the source to convert.
    pub fn widens_float8(self) -> bool {
        matches!(self, Op::v_cvt_f32_fp8 | Op::v_cvt_f32_bf8 | Op::v_cvt_pk_f32_fp8 | Op::v_cvt_pk_f32_bf8)
    }

    /// What a comparison tests.
    pub fn condition(self) -> Option<Condition> {
        Some(Condition::from_bits_retain(CONDITIONS[self as usize])).filter(|condition| !condition.is_empty())
    }

    /// The comparison of the same unit and type that tests another condition, if there is one.
    pub fn with_condition(self, condition: Condition) -> Option<Op> {
        let row = match (self, self.condition()?.bits()) {
            (Op::s_cmp_eq_u64 | Op::s_cmp_lg_u64, _) => Op::s_cmp_eq_u64 as usize + usize::from(condition.bits() == 5),
            (_, own) => self as usize + usize::from(condition.bits()) - usize::from(own),
        };
        Some(Op::ALL[row]).filter(|op| op.condition() == Some(condition))
    }

    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Option<Op> {
        let outcomes = if self.info().uses.first()?.ty.is_float() { 15 } else { 7 };
        self.with_condition(Condition::from_bits_retain(self.condition()?.bits() ^ outcomes))
    }

    /// The opcode that gives the same results with the first two sources exchanged.
    pub fn swapped(self) -> Option<Op> {
        if self.has(Flags::COMMUTES) {
            return Some(self);
        }
        if let Some(bits) = self.condition().filter(|_| self.format() != Format::Sopk).map(|c| c.bits()) {
            return self.with_condition(Condition::from_bits_retain(bits & 10 | bits << 2 & 4 | bits >> 2 & 1));
        }
        REVERSALS.iter().find_map(|&(a, b)| (self == a).then_some(b).or((self == b).then_some(a)))
    }
}
