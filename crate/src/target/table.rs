//! The opcode table.
//!
//! A group gives its format, results, sources and [`Flags`], and after a semicolon the [`Features`] that it needs. A
//! line gives opcodes and their help. An opcode may be followed by facts of its own:
//!
//! | Fact | Says |
//! |---|---|
//! | `.is(Add, F32)` | Its [`Arithmetic`], and on which [`Number`] |
//! | `.tests(LT, I32)` | What it compares for, in the words of the float mnemonics |
//! | `.packs(v_add_f16)` | What it does to each half |
//! | `.multiplies(16, 4, 4, F16, F16)` | A [`Matrix`]: its size, depth and blocks, and the elements of A and B |
//! | `.sparse()` | Half of A's elements are zeros that are not stored |
//! | `.scales(2, F32, Fp8)` | A [`Conversion`](super::Conversion) of so many elements, with a scale |
//! | `.stochastic()`, `.rounds(Bf16)` | That, with a random number too; one of an f32 with a random number alone |
//! | `.transposes(8, 16)` | It reads so many bytes of LDS, and transposes elements of so many bits |
//! | `.loads(4)`, `.loads_signed(1)`, `.stores(4)`, `.stores_high(2)` | How many bytes it moves |
//! | `.loads_half(1, signed, high)` | It loads into one half of a register: so many bytes, extended so, to that half |
//! | `.loads_lds(4, unsigned)` | It loads into LDS, and not into registers |
//! | `.twice(64)` | It does so at two offsets, which count that many elements |
//! | `.atomic(Add, U32)` | Its [`Atomic`], and on which [`Number`] |
//! | `.with(REVERSED)`, `.needs(FLOAT8)` | Flags and features beyond its group's |
//! | `.forms(Gfx9 Vop2 "v_add_u32", ...)` | For each family: its [`Form`](super::Form), with a mnemonic if that differs |
//!
//! The opcodes' numbers are in `encoding`, so that a program that never handles bytes does not carry them.

use super::row::conditions;
use super::slots::*;
use super::{Arithmetic, Atomic, Element, Features, Flags, Format, Matrix, Number, OpInfo, Transfer};

macro_rules! opcodes {
    ($($format:ident $defs:tt $uses:tt $flags:tt {
        $($($name:ident $(.$fact:ident $args:tt)*)+ $help:literal;)+
    })*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($($($name,)+)+)* }

        pub(super) static TABLE: &[OpInfo] = &[$($($({
            let row = OpInfo::new(stringify!($name), Format::$format, slots!($defs), slots!($uses), $help);
            let row = fact!(row.group $flags);
            $(let row = fact!(row.$fact $args);)*
            row
        },)+)+)*];

        impl Op {
            pub const ALL: &[Op] = &[$($($(Op::$name,)+)+)*];
        }
    };
}

macro_rules! slots {
    ([$($slot:ident)*]) => { &[$($slot),*] };
}

macro_rules! choice {
    (signed) => {
        true
    };
    (unsigned) => {
        false
    };
    (high) => {
        true
    };
    (low) => {
        false
    };
}

macro_rules! fact {
    ($row:ident.group [$($flag:ident)* $(; $($feature:ident)+)?]) => {
        $row$(.with(Flags::$flag))*$($(.needing(Features::$feature))+)?
    };
    ($row:ident.with($($flag:ident)+)) => { $row$(.with(Flags::$flag))+ };
    ($row:ident.needs($($feature:ident)+)) => { $row$(.needing(Features::$feature))+ };
    ($row:ident.forms($($family:ident $format:ident $($mnemonic:literal)?),+)) => {{
        const FORMS: &[super::Form] = &[$(super::Form {
            family: super::Family::$family,
            format: Format::$format,
            mnemonic: [$(Some($mnemonic),)? None][0],
        }),+];
        OpInfo { forms: FORMS, ..$row }
    }};
    ($row:ident.is($operation:ident, $number:ident)) => { $row.computing(Arithmetic::$operation, Number::$number) };
    ($row:ident.tests($condition:ident, $number:ident)) => { $row.testing(conditions::$condition, Number::$number) };
    ($row:ident.packs($element:ident)) => { $row.packing(Op::$element) };
    ($row:ident.multiplies($size:literal, $depth:literal, $blocks:literal, $a:ident, $b:ident)) => {{
        let (a, b) = (Element::$a, Element::$b);
        $row.multiplying(Matrix { size: $size, depth: $depth, blocks: $blocks, a, b, is_sparse: false })
    }};
    ($row:ident.sparse()) => { $row.sparse() };
    ($row:ident.scales($count:literal, $from:ident, $to:ident)) => { $row.scaling($count, Element::$from, Element::$to) };
    ($row:ident.stochastic()) => { $row.at_random(true) };
    ($row:ident.rounds($to:ident)) => { $row.scaling(1, Element::F32, Element::$to).at_random(false) };
    ($row:ident.transposes($bytes:literal, $bits:literal)) => {
        $row.moving($bytes, Transfer::LoadTransposed { element_bits: $bits })
    };
    ($row:ident.loads_half($bytes:literal, $sign:ident, $half:ident)) => {
        $row.moving($bytes, Transfer::LoadHalf { is_signed: choice!($sign), to_high_half: choice!($half) })
    };
    ($row:ident.loads_lds($bytes:literal, $sign:ident)) => {
        $row.moving($bytes, Transfer::LoadToLds { is_signed: choice!($sign) })
    };
    ($row:ident.loads($bytes:literal)) => { $row.moving($bytes, Transfer::Load { is_signed: false }) };
    ($row:ident.loads_signed($bytes:literal)) => { $row.moving($bytes, Transfer::Load { is_signed: true }) };
    ($row:ident.stores($bytes:literal)) => { $row.moving($bytes, Transfer::Store { from_high_half: false }) };
    ($row:ident.stores_high($bytes:literal)) => { $row.moving($bytes, Transfer::Store { from_high_half: true }) };
    ($row:ident.twice($elements:literal)) => { $row.twice($elements) };
    ($row:ident.atomic($operation:ident, $number:ident)) => {
        $row.moving(Number::$number.bytes(), Transfer::Atomic(Atomic::$operation, Number::$number))
    };
}

opcodes! {
    Pseudo [] [] [SIDE_EFFECT] {
        entry "Defines a function's inputs in the registers where they arrive.";
        ret "Holds the return address and the results in their registers for the return.";
        keep "Defines and uses its operands without doing anything.";
        sched_barrier "No instruction is scheduled across this point.";
        sched_group_barrier "So many earlier instructions of the kinds in a mask issue after those of the hint before.";
        iglp_opt "Asks for one of LLVM's patterns of matrix products and other instructions.";
        wait_lds_loads "Waits for the loads into LDS, other than the asynchronous ones.";
        async_mark "Ends a group of asynchronous loads into LDS.";
        wait_async_mark "Waits for all groups of asynchronous loads into LDS but so many of the latest.";
    }
    Pseudo [] [] [SIDE_EFFECT LOADS STORES WRITES_SCC] {
        call "Calls a function; every caller-saved register is lost.";
    }
    Pseudo [] [] [] {
        copy "Copies values within one register file.";
        debug_value "Says that a source variable now has this value; it never affects the code.";
        spill "Stores values in spill slots.";
        reload "Loads values from spill slots.";
    }

    // Scalar arithmetic.
    Sop1 [S] [SS] [] {
        s_mov_b32 "Copies 32 bits.";
        s_brev_b32 "Reverses the bits.";
        s_ff0_i32_b32 "The position of the lowest clear bit, or -1.";
        s_ff1_i32_b32 "The position of the lowest set bit, or -1.";
        s_flbit_i32_b32 "Counts leading zeros; -1 for zero.";
        s_flbit_i32 "Counts leading copies of the sign bit; -1 if all bits are equal.";
        s_sext_i32_i8 s_sext_i32_i16 "Extends the sign of the low byte or half.";
    }
    Sop1 [S] [SS] [WRITES_SCC] {
        s_not_b32 "Inverts every bit; scc says whether the result is non-zero.";
        s_abs_i32 "The absolute value.";
        s_wqm_b32 "Fills each group of four bits that has any bit set.";
        s_quadmask_b32 "One bit for each group of four bits that has any bit set.";
        s_bcnt0_i32_b32 "Counts clear bits.";
        s_bcnt1_i32_b32 "Counts set bits.";
    }
    Sop1 [S2] [SS2] [] {
        s_mov_b64 "Copies 64 bits.";
        s_brev_b64 "Reverses the bits.";
    }
    Sop1 [S2] [SS2] [WRITES_SCC] {
        s_not_b64 "Inverts every bit; scc says whether the result is non-zero.";
        s_wqm_b64 "Fills each group of four bits that has any bit set.";
        s_quadmask_b64 "One bit for each group of four bits that has any bit set.";
    }
    Sop1 [S] [SS2] [WRITES_SCC] {
        s_bcnt0_i32_b64 "Counts clear bits.";
        s_bcnt1_i32_b64 "Counts set bits.";
    }
    Sop1 [S] [SS2] [] {
        s_ff0_i32_b64 "The position of the lowest clear bit, or -1.";
        s_ff1_i32_b64 "The position of the lowest set bit, or -1.";
        s_flbit_i32_b64 "Counts leading zeros; -1 for zero.";
        s_flbit_i32_i64.with(SIGNED_LITERAL) "Counts leading copies of the sign bit; -1 if all bits are equal.";
    }
    Sop1 [S2] [SS] [] { s_bitreplicate_b64_b32 "Doubles every bit."; }
    Sop1 [S] [SS SOLD] [] { s_bitset0_b32 s_bitset1_b32 "Clears or sets one bit in place."; }
    Sop1 [S2] [SS SOLD2] [] { s_bitset0_b64 s_bitset1_b64 "Clears or sets one bit in place."; }
    Sop1 [S] [SS SOLD] [READS_SCC] { s_cmov_b32 "Copies if scc is set."; }
    Sop1 [S2] [SS2 SOLD2] [READS_SCC] { s_cmov_b64 "Copies if scc is set."; }
    Sop1 [MASK] [SS2] [READS_EXEC WRITES_EXEC WRITES_SCC] {
        s_and_saveexec_b64 "Saves exec, then keeps only the source's lanes active.";
        s_or_saveexec_b64 "Saves exec, then also activates the source's lanes.";
        s_xor_saveexec_b64 "Saves exec, then toggles the source's lanes.";
        s_andn2_saveexec_b64 "Saves exec, then activates just the source's inactive lanes.";
        s_andn1_saveexec_b64 "Saves exec, then deactivates the source's lanes.";
        s_orn2_saveexec_b64 "Saves exec, then sets it to source | !exec.";
        s_orn1_saveexec_b64 "Saves exec, then sets it to !source | exec.";
        s_nand_saveexec_b64 s_nor_saveexec_b64 s_xnor_saveexec_b64 "Saves exec, then combines it with the source.";
        s_andn1_wrexec_b64 "Sets exec and the result to !source & exec.";
        s_andn2_wrexec_b64 "Sets exec and the result to source & !exec.";
    }
    Sop1 [S] [S] [READS_M0 INDEXES SIDE_EFFECT] { s_movrels_b32 "Reads the SGPR that is m0 places past the source."; }
    Sop1 [S] [SS] [READS_M0 INDEXES SIDE_EFFECT] {
        s_movreld_b32 "Writes the SGPR that is m0 places past the destination.";
    }
    Sop1 [S2] [S2] [READS_M0 INDEXES SIDE_EFFECT] { s_movrels_b64 "Reads the pair that is m0 places past the source."; }
    Sop1 [S2] [SS2] [READS_M0 INDEXES SIDE_EFFECT] {
        s_movreld_b64 "Writes the pair that is m0 places past the destination.";
    }
    Sop2 [S] [SS SS] [COMMUTES WRITES_SCC] {
        s_add_u32 "Adds; scc is the carry.";
        s_add_i32 "Adds; scc is the signed overflow.";
        s_min_i32 s_min_u32 "The smaller of two integers.";
        s_max_i32 s_max_u32 "The larger of two integers.";
        s_and_b32 s_or_b32 s_xor_b32 s_nand_b32 s_nor_b32 s_xnor_b32
            "Bitwise logic; scc says whether the result is non-zero.";
        s_absdiff_i32 "The absolute value of the difference.";
    }
    Sop2 [S] [SS SS] [WRITES_SCC] {
        s_sub_u32 "Subtracts; scc is the borrow.";
        s_sub_i32 "Subtracts; scc is the signed overflow.";
        s_andn2_b32 s_orn2_b32 "Bitwise logic with the second source inverted.";
        s_lshl_b32 "Shifts left.";
        s_lshr_b32 "Shifts right, filling with zeros.";
        s_ashr_i32 "Shifts right, filling with the sign.";
        s_bfe_u32 s_bfe_i32 "Extracts a bit field; the second source is offset | width << 16.";
        s_lshl1_add_u32 s_lshl2_add_u32 s_lshl3_add_u32 s_lshl4_add_u32
            "Shifts the first source left and adds the second.";
    }
    Sop2 [S] [SS SS] [COMMUTES READS_SCC WRITES_SCC] { s_addc_u32 "Adds with the carry in scc."; }
    Sop2 [S] [SS SS] [READS_SCC WRITES_SCC] { s_subb_u32 "Subtracts with the borrow in scc."; }
    Sop2 [S] [SS SS] [COMMUTES] {
        s_mul_i32 "The low half of the product.";
        s_mul_hi_u32 s_mul_hi_i32 "The high half of the product.";
    }
    Sop2 [S] [SS SS] [] {
        s_bfm_b32 "Makes a bit mask from a width and an offset.";
        s_pack_ll_b32_b16 s_pack_lh_b32_b16 s_pack_hh_b32_b16 "Packs a low or high half of each source.";
    }
    Sop2 [S] [SS SS] [READS_SCC] { s_cselect_b32 "The first source if scc is set, else the second."; }
    Sop2 [S2] [SS2 SS2] [READS_SCC] { s_cselect_b64 "The first source if scc is set, else the second."; }
    Sop2 [S2] [SS2 SS2] [COMMUTES WRITES_SCC] {
        s_and_b64 s_or_b64 s_xor_b64 s_nand_b64 s_nor_b64 s_xnor_b64
            "Bitwise logic on 64 bits or lane masks; scc says whether the result is non-zero.";
    }
    Sop2 [S2] [SS2 SS2] [WRITES_SCC] { s_andn2_b64 s_orn2_b64 "Bitwise logic with the second source inverted."; }
    Sop2 [S2] [SS2 SS] [WRITES_SCC] {
        s_lshl_b64 "Shifts left.";
        s_lshr_b64 "Shifts right, filling with zeros.";
        s_ashr_i64.with(SIGNED_LITERAL) "Shifts right, filling with the sign.";
        s_bfe_u64 s_bfe_i64.with(SIGNED_LITERAL) "Extracts a bit field; the second source is offset | width << 16.";
    }
    Sop2 [S2] [SS SS] [] { s_bfm_b64 "Makes a bit mask from a width and an offset."; }
    Sopk [S] [IMM] [] { s_movk_i32 "Loads a signed 16-bit constant."; }
    Sopk [S] [IMM SOLD] [READS_SCC] { s_cmovk_i32 "Loads a signed 16-bit constant if scc is set."; }
    Sopk [S] [IMM SOLD] [WRITES_SCC] { s_addk_i32 "Adds a signed 16-bit constant in place."; }
    Sopk [S] [IMM SOLD] [] { s_mulk_i32 "Multiplies by a signed 16-bit constant in place."; }

    // Comparisons. Each family is in the order of its `Condition` bits.
    Sopc [] [SS SS] [WRITES_SCC] {
        s_cmp_lt_i32.tests(LT, I32) s_cmp_eq_i32.tests(EQ, I32) s_cmp_le_i32.tests(LE, I32) s_cmp_gt_i32.tests(GT, I32)
            s_cmp_lg_i32.tests(LG, I32) s_cmp_ge_i32.tests(GE, I32) "Compares signed integers into scc.";
        s_cmp_lt_u32.tests(LT, U32) s_cmp_eq_u32.tests(EQ, U32) s_cmp_le_u32.tests(LE, U32) s_cmp_gt_u32.tests(GT, U32)
            s_cmp_lg_u32.tests(LG, U32) s_cmp_ge_u32.tests(GE, U32) "Compares unsigned integers into scc.";
        s_bitcmp0_b32 s_bitcmp1_b32 "Tests one bit into scc.";
    }
    Sopc [] [SS2 SS2] [COMMUTES WRITES_SCC] {
        s_cmp_eq_u64.tests(EQ, U64) s_cmp_lg_u64.tests(LG, U64) "Compares 64 bits into scc.";
    }
    Sopc [] [SS2 SS] [WRITES_SCC] { s_bitcmp0_b64 s_bitcmp1_b64 "Tests one bit into scc."; }
    Sopk [] [S IMM] [WRITES_SCC] {
        s_cmpk_lt_i32.tests(LT, I32) s_cmpk_eq_i32.tests(EQ, I32) s_cmpk_le_i32.tests(LE, I32)
            s_cmpk_gt_i32.tests(GT, I32) s_cmpk_lg_i32.tests(LG, I32) s_cmpk_ge_i32.tests(GE, I32)
            "Compares with a signed 16-bit constant into scc.";
        s_cmpk_lt_u32.tests(LT, U32) s_cmpk_eq_u32.tests(EQ, U32) s_cmpk_le_u32.tests(LE, U32)
            s_cmpk_gt_u32.tests(GT, U32) s_cmpk_lg_u32.tests(LG, U32) s_cmpk_ge_u32.tests(GE, U32)
            "Compares with an unsigned 16-bit constant into scc.";
    }
    Vopc [MASK] [I16 I16] [] {
        v_cmp_f_i16.tests(F, I16) v_cmp_lt_i16.tests(LT, I16) v_cmp_eq_i16.tests(EQ, I16) v_cmp_le_i16.tests(LE, I16)
            v_cmp_gt_i16.tests(GT, I16) v_cmp_ne_i16.tests(LG, I16) v_cmp_ge_i16.tests(GE, I16)
            v_cmp_t_i16.tests(O, I16) "Compares signed integers into a lane mask.";
        v_cmp_f_u16.tests(F, U16) v_cmp_lt_u16.tests(LT, U16) v_cmp_eq_u16.tests(EQ, U16) v_cmp_le_u16.tests(LE, U16)
            v_cmp_gt_u16.tests(GT, U16) v_cmp_ne_u16.tests(LG, U16) v_cmp_ge_u16.tests(GE, U16)
            v_cmp_t_u16.tests(O, U16) "Compares unsigned integers into a lane mask.";
    }
    Vopc [MASK] [F16 F16] [] {
        v_cmp_f_f16.tests(F, F16) v_cmp_lt_f16.tests(LT, F16) v_cmp_eq_f16.tests(EQ, F16) v_cmp_le_f16.tests(LE, F16)
            v_cmp_gt_f16.tests(GT, F16) v_cmp_lg_f16.tests(LG, F16) v_cmp_ge_f16.tests(GE, F16)
            v_cmp_o_f16.tests(O, F16) v_cmp_u_f16.tests(U, F16) v_cmp_nge_f16.tests(NGE, F16)
            v_cmp_nlg_f16.tests(NLG, F16) v_cmp_ngt_f16.tests(NGT, F16) v_cmp_nle_f16.tests(NLE, F16)
            v_cmp_neq_f16.tests(NEQ, F16) v_cmp_nlt_f16.tests(NLT, F16) v_cmp_tru_f16.tests(TRU, F16)
            "Compares floats into a lane mask; u and the conditions with n hold for NaN.";
    }
    Vopc [MASK] [F16 I32] [] { v_cmp_class_f16.is(Class, F16) "Tests a float against a set of classes."; }
    Vopc [MASK] [I32 I32] [] {
        v_cmp_f_i32.tests(F, I32) v_cmp_lt_i32.tests(LT, I32) v_cmp_eq_i32.tests(EQ, I32) v_cmp_le_i32.tests(LE, I32)
            v_cmp_gt_i32.tests(GT, I32) v_cmp_ne_i32.tests(LG, I32) v_cmp_ge_i32.tests(GE, I32)
            v_cmp_t_i32.tests(O, I32) "Compares signed integers into a lane mask.";
        v_cmp_f_u32.tests(F, U32) v_cmp_lt_u32.tests(LT, U32) v_cmp_eq_u32.tests(EQ, U32) v_cmp_le_u32.tests(LE, U32)
            v_cmp_gt_u32.tests(GT, U32) v_cmp_ne_u32.tests(LG, U32) v_cmp_ge_u32.tests(GE, U32)
            v_cmp_t_u32.tests(O, U32) "Compares unsigned integers into a lane mask.";
    }
    Vopc [MASK] [F32 F32] [] {
        v_cmp_f_f32.tests(F, F32) v_cmp_lt_f32.tests(LT, F32) v_cmp_eq_f32.tests(EQ, F32) v_cmp_le_f32.tests(LE, F32)
            v_cmp_gt_f32.tests(GT, F32) v_cmp_lg_f32.tests(LG, F32) v_cmp_ge_f32.tests(GE, F32)
            v_cmp_o_f32.tests(O, F32) v_cmp_u_f32.tests(U, F32) v_cmp_nge_f32.tests(NGE, F32)
            v_cmp_nlg_f32.tests(NLG, F32) v_cmp_ngt_f32.tests(NGT, F32) v_cmp_nle_f32.tests(NLE, F32)
            v_cmp_neq_f32.tests(NEQ, F32) v_cmp_nlt_f32.tests(NLT, F32) v_cmp_tru_f32.tests(TRU, F32)
            "Compares floats into a lane mask; u and the conditions with n hold for NaN.";
    }
    Vopc [MASK] [F32 I32] [] { v_cmp_class_f32.is(Class, F32) "Tests a float against a set of classes."; }
    Vopc [MASK] [I64 I64] [SIGNED_LITERAL] {
        v_cmp_f_i64.tests(F, I64) v_cmp_lt_i64.tests(LT, I64) v_cmp_eq_i64.tests(EQ, I64) v_cmp_le_i64.tests(LE, I64)
            v_cmp_gt_i64.tests(GT, I64) v_cmp_ne_i64.tests(LG, I64) v_cmp_ge_i64.tests(GE, I64)
            v_cmp_t_i64.tests(O, I64) "Compares signed integers into a lane mask.";
    }
    Vopc [MASK] [I64 I64] [] {
        v_cmp_f_u64.tests(F, U64) v_cmp_lt_u64.tests(LT, U64) v_cmp_eq_u64.tests(EQ, U64) v_cmp_le_u64.tests(LE, U64)
            v_cmp_gt_u64.tests(GT, U64) v_cmp_ne_u64.tests(LG, U64) v_cmp_ge_u64.tests(GE, U64)
            v_cmp_t_u64.tests(O, U64) "Compares unsigned integers into a lane mask.";
    }
    Vopc [MASK] [F64 F64] [] {
        v_cmp_f_f64.tests(F, F64) v_cmp_lt_f64.tests(LT, F64) v_cmp_eq_f64.tests(EQ, F64) v_cmp_le_f64.tests(LE, F64)
            v_cmp_gt_f64.tests(GT, F64) v_cmp_lg_f64.tests(LG, F64) v_cmp_ge_f64.tests(GE, F64)
            v_cmp_o_f64.tests(O, F64) v_cmp_u_f64.tests(U, F64) v_cmp_nge_f64.tests(NGE, F64)
            v_cmp_nlg_f64.tests(NLG, F64) v_cmp_ngt_f64.tests(NGT, F64) v_cmp_nle_f64.tests(NLE, F64)
            v_cmp_neq_f64.tests(NEQ, F64) v_cmp_nlt_f64.tests(NLT, F64) v_cmp_tru_f64.tests(TRU, F64)
            "Compares floats into a lane mask; u and the conditions with n hold for NaN.";
    }
    Vopc [MASK] [F64 I32] [] { v_cmp_class_f64.is(Class, F64) "Tests a float against a set of classes."; }
    Vopc [MASK] [I16 I16] [WRITES_EXEC] {
        v_cmpx_f_i16.tests(F, I16) v_cmpx_lt_i16.tests(LT, I16) v_cmpx_eq_i16.tests(EQ, I16)
            v_cmpx_le_i16.tests(LE, I16) v_cmpx_gt_i16.tests(GT, I16) v_cmpx_ne_i16.tests(LG, I16)
            v_cmpx_ge_i16.tests(GE, I16) v_cmpx_t_i16.tests(O, I16)
            "Compares signed integers into a lane mask and exec.";
        v_cmpx_f_u16.tests(F, U16) v_cmpx_lt_u16.tests(LT, U16) v_cmpx_eq_u16.tests(EQ, U16)
            v_cmpx_le_u16.tests(LE, U16) v_cmpx_gt_u16.tests(GT, U16) v_cmpx_ne_u16.tests(LG, U16)
            v_cmpx_ge_u16.tests(GE, U16) v_cmpx_t_u16.tests(O, U16)
            "Compares unsigned integers into a lane mask and exec.";
    }
    Vopc [MASK] [F16 F16] [WRITES_EXEC] {
        v_cmpx_f_f16.tests(F, F16) v_cmpx_lt_f16.tests(LT, F16) v_cmpx_eq_f16.tests(EQ, F16)
            v_cmpx_le_f16.tests(LE, F16) v_cmpx_gt_f16.tests(GT, F16) v_cmpx_lg_f16.tests(LG, F16)
            v_cmpx_ge_f16.tests(GE, F16) v_cmpx_o_f16.tests(O, F16) v_cmpx_u_f16.tests(U, F16)
            v_cmpx_nge_f16.tests(NGE, F16) v_cmpx_nlg_f16.tests(NLG, F16) v_cmpx_ngt_f16.tests(NGT, F16)
            v_cmpx_nle_f16.tests(NLE, F16) v_cmpx_neq_f16.tests(NEQ, F16) v_cmpx_nlt_f16.tests(NLT, F16)
            v_cmpx_tru_f16.tests(TRU, F16) "Compares floats into a lane mask and exec.";
    }
    Vopc [MASK] [F16 I32] [WRITES_EXEC] {
        v_cmpx_class_f16.is(Class, F16) "Tests a float against a set of classes, into a lane mask and exec.";
    }
    Vopc [MASK] [I32 I32] [WRITES_EXEC] {
        v_cmpx_f_i32.tests(F, I32) v_cmpx_lt_i32.tests(LT, I32) v_cmpx_eq_i32.tests(EQ, I32)
            v_cmpx_le_i32.tests(LE, I32) v_cmpx_gt_i32.tests(GT, I32) v_cmpx_ne_i32.tests(LG, I32)
            v_cmpx_ge_i32.tests(GE, I32) v_cmpx_t_i32.tests(O, I32)
            "Compares signed integers into a lane mask and exec.";
        v_cmpx_f_u32.tests(F, U32) v_cmpx_lt_u32.tests(LT, U32) v_cmpx_eq_u32.tests(EQ, U32)
            v_cmpx_le_u32.tests(LE, U32) v_cmpx_gt_u32.tests(GT, U32) v_cmpx_ne_u32.tests(LG, U32)
            v_cmpx_ge_u32.tests(GE, U32) v_cmpx_t_u32.tests(O, U32)
            "Compares unsigned integers into a lane mask and exec.";
    }
    Vopc [MASK] [F32 F32] [WRITES_EXEC] {
        v_cmpx_f_f32.tests(F, F32) v_cmpx_lt_f32.tests(LT, F32) v_cmpx_eq_f32.tests(EQ, F32)
            v_cmpx_le_f32.tests(LE, F32) v_cmpx_gt_f32.tests(GT, F32) v_cmpx_lg_f32.tests(LG, F32)
            v_cmpx_ge_f32.tests(GE, F32) v_cmpx_o_f32.tests(O, F32) v_cmpx_u_f32.tests(U, F32)
            v_cmpx_nge_f32.tests(NGE, F32) v_cmpx_nlg_f32.tests(NLG, F32) v_cmpx_ngt_f32.tests(NGT, F32)
            v_cmpx_nle_f32.tests(NLE, F32) v_cmpx_neq_f32.tests(NEQ, F32) v_cmpx_nlt_f32.tests(NLT, F32)
            v_cmpx_tru_f32.tests(TRU, F32) "Compares floats into a lane mask and exec.";
    }
    Vopc [MASK] [F32 I32] [WRITES_EXEC] {
        v_cmpx_class_f32.is(Class, F32) "Tests a float against a set of classes, into a lane mask and exec.";
    }
    Vopc [MASK] [I64 I64] [WRITES_EXEC SIGNED_LITERAL] {
        v_cmpx_f_i64.tests(F, I64) v_cmpx_lt_i64.tests(LT, I64) v_cmpx_eq_i64.tests(EQ, I64)
            v_cmpx_le_i64.tests(LE, I64) v_cmpx_gt_i64.tests(GT, I64) v_cmpx_ne_i64.tests(LG, I64)
            v_cmpx_ge_i64.tests(GE, I64) v_cmpx_t_i64.tests(O, I64)
            "Compares signed integers into a lane mask and exec.";
    }
    Vopc [MASK] [I64 I64] [WRITES_EXEC] {
        v_cmpx_f_u64.tests(F, U64) v_cmpx_lt_u64.tests(LT, U64) v_cmpx_eq_u64.tests(EQ, U64)
            v_cmpx_le_u64.tests(LE, U64) v_cmpx_gt_u64.tests(GT, U64) v_cmpx_ne_u64.tests(LG, U64)
            v_cmpx_ge_u64.tests(GE, U64) v_cmpx_t_u64.tests(O, U64)
            "Compares unsigned integers into a lane mask and exec.";
    }
    Vopc [MASK] [F64 F64] [WRITES_EXEC] {
        v_cmpx_f_f64.tests(F, F64) v_cmpx_lt_f64.tests(LT, F64) v_cmpx_eq_f64.tests(EQ, F64)
            v_cmpx_le_f64.tests(LE, F64) v_cmpx_gt_f64.tests(GT, F64) v_cmpx_lg_f64.tests(LG, F64)
            v_cmpx_ge_f64.tests(GE, F64) v_cmpx_o_f64.tests(O, F64) v_cmpx_u_f64.tests(U, F64)
            v_cmpx_nge_f64.tests(NGE, F64) v_cmpx_nlg_f64.tests(NLG, F64) v_cmpx_ngt_f64.tests(NGT, F64)
            v_cmpx_nle_f64.tests(NLE, F64) v_cmpx_neq_f64.tests(NEQ, F64) v_cmpx_nlt_f64.tests(NLT, F64)
            v_cmpx_tru_f64.tests(TRU, F64) "Compares floats into a lane mask and exec.";
    }
    Vopc [MASK] [F64 I32] [WRITES_EXEC] {
        v_cmpx_class_f64.is(Class, F64) "Tests a float against a set of classes, into a lane mask and exec.";
    }

    // Control.
    Sopp [] [LABEL] [SIDE_EFFECT] { s_branch "Jumps."; }
    Sopp [] [LABEL] [SIDE_EFFECT READS_SCC] { s_cbranch_scc0 s_cbranch_scc1 "Jumps if scc has that value."; }
    Sopp [] [LABEL] [SIDE_EFFECT READS_VCC] {
        s_cbranch_vccz "Jumps if vcc is zero.";
        s_cbranch_vccnz "Jumps if vcc is not zero.";
    }
    Sopp [] [LABEL] [SIDE_EFFECT READS_EXEC] {
        s_cbranch_execz "Jumps if no lane is active.";
        s_cbranch_execnz "Jumps if any lane is active.";
    }
    Sopp [] [LABEL] [SIDE_EFFECT] {
        s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user
            "Jumps if a debugger has set that status bit.";
    }
    Sopk [S2] [LABEL] [SIDE_EFFECT] { s_call_b64 "Calls a label and saves the return address."; }
    Sopk [] [S2 LABEL] [SIDE_EFFECT READS_EXEC WRITES_EXEC] {
        s_cbranch_i_fork "Splits the lanes by a mask, and keeps one side on the branch stack.";
    }
    Sop2 [] [SS2 SS2] [SIDE_EFFECT JUMPS READS_EXEC WRITES_EXEC] {
        s_cbranch_g_fork "Splits the lanes by a mask, and keeps one side on the branch stack.";
    }
    Sop1 [] [S] [SIDE_EFFECT JUMPS WRITES_EXEC] { s_cbranch_join "Resumes the lanes on top of the branch stack."; }
    Sop1 [] [S2] [SIDE_EFFECT JUMPS] { s_rfe_b64 "Returns from the trap handler."; }
    Sop2 [] [SS2 SS] [SIDE_EFFECT JUMPS] { s_rfe_restore_b64 "Returns from the trap handler after a context switch."; }
    Sop1 [S2] [] [] { s_getpc_b64 "The address of the next instruction."; }
    Sop1 [] [S2] [SIDE_EFFECT JUMPS] { s_setpc_b64 "Jumps to an address; this is how a function returns."; }
    Sop1 [S2] [SS2] [SIDE_EFFECT JUMPS] { s_swappc_b64 "Calls an address and saves the return address."; }
    Sopp [] [] [SIDE_EFFECT ENDS] {
        s_endpgm "Ends the wave.";
        s_endpgm_saved "Ends a wave whose context has been saved.";
        s_endpgm_ordered_ps_done "Ends the wave and its ordered section.";
    }
    Sopp [] [] [SIDE_EFFECT] {
        s_wakeup "Wakes the workgroup's sleeping waves.";
        s_ttracedata.with(READS_M0) "Sends m0 to the thread trace.";
        s_barrier "Waits for every wave of the workgroup, but for no memory access.";
        s_icache_inv "Invalidates the instruction cache.";
        s_set_gpr_idx_off.with(INDEXES).needs(GPR_INDEX_MODE) "Ends VGPR indexing.";
    }
    Sopp [] [IMM] [SIDE_EFFECT] {
        s_nop "Idles for N + 1 wait states.";
        s_waitcnt "Stalls until at most that many memory accesses are outstanding.";
        s_sleep "Sleeps for about 64 N clocks.";
        s_setprio "Sets the wave's priority.";
        s_sethalt "Halts the wave.";
        s_setkill "Marks the wave to be ended.";
        s_incperflevel s_decperflevel "Steps a performance counter.";
        s_sendmsg.with(READS_M0) s_sendmsghalt.with(READS_M0)
            "Sends a message, with m0, to the host or the dispatcher.";
        s_trap "Enters the trap handler, which ends the kernel with an error; 3 is a breakpoint.";
    }
    Sopc [] [SS IMM] [SIDE_EFFECT INDEXES WRITES_M0; GPR_INDEX_MODE] {
        s_set_gpr_idx_on "Starts adding an index, kept in m0, to the chosen VGPR operands.";
    }
    Sop1 [] [SS] [SIDE_EFFECT INDEXES READS_M0 WRITES_M0; GPR_INDEX_MODE] {
        s_set_gpr_idx_idx "Sets the index for VGPR indexing.";
    }
    Sopp [] [IMM] [SIDE_EFFECT INDEXES READS_M0 WRITES_M0; GPR_INDEX_MODE] {
        s_set_gpr_idx_mode "Chooses the operands for VGPR indexing.";
    }
    Sopc [] [SS SS] [SIDE_EFFECT] {
        s_setvskip "Skips vector instructions from here on, if one bit of the first source is set.";
    }
    Sopk [S] [IMM] [SIDE_EFFECT] { s_getreg_b32 "Reads a field of a hardware register."; }
    Sopk [] [IMM S] [SIDE_EFFECT] { s_setreg_b32 "Writes a field of a hardware register."; }
    Sopk [] [IMM K32] [SIDE_EFFECT] { s_setreg_imm32_b32 "Writes a constant to a field of a hardware register."; }

    // Scalar memory. The second source is a byte offset. A wide load may be replayed after part of it has arrived.
    Smem [S] [S2 SS] [LOADS] { s_load_dword.loads(4) "Loads 4 bytes through the scalar cache."; }
    Smem [S2] [S2 SS] [LOADS EARLY_CLOBBER] { s_load_dwordx2.loads(8) "Loads 8 bytes through the scalar cache."; }
    Smem [S4] [S2 SS] [LOADS EARLY_CLOBBER] { s_load_dwordx4.loads(16) "Loads 16 bytes through the scalar cache."; }
    Smem [S8] [S2 SS] [LOADS EARLY_CLOBBER] { s_load_dwordx8.loads(32) "Loads 32 bytes through the scalar cache."; }
    Smem [S16] [S2 SS] [LOADS EARLY_CLOBBER] { s_load_dwordx16.loads(64) "Loads 64 bytes through the scalar cache."; }
    Smem [S] [S4 SS] [LOADS] { s_buffer_load_dword.loads(4) "Loads 4 bytes of a buffer into SGPRs."; }
    Smem [S2] [S4 SS] [LOADS EARLY_CLOBBER] { s_buffer_load_dwordx2.loads(8) "Loads 8 bytes of a buffer into SGPRs."; }
    Smem [S4] [S4 SS] [LOADS EARLY_CLOBBER] {
        s_buffer_load_dwordx4.loads(16) "Loads 16 bytes of a buffer into SGPRs.";
    }
    Smem [S8] [S4 SS] [LOADS EARLY_CLOBBER] {
        s_buffer_load_dwordx8.loads(32) "Loads 32 bytes of a buffer into SGPRs.";
    }
    Smem [S16] [S4 SS] [LOADS EARLY_CLOBBER] {
        s_buffer_load_dwordx16.loads(64) "Loads 64 bytes of a buffer into SGPRs.";
    }
    Smem [S] [S2 SS] [LOADS] { s_scratch_load_dword "Loads from private memory into SGPRs."; }
    Smem [S2] [S2 SS] [LOADS EARLY_CLOBBER] { s_scratch_load_dwordx2 "Loads from private memory into SGPRs."; }
    Smem [S4] [S2 SS] [LOADS EARLY_CLOBBER] { s_scratch_load_dwordx4 "Loads from private memory into SGPRs."; }
    Smem [] [S S2 SS] [STORES] {
        s_store_dword.stores(4) "Stores SGPRs through the scalar cache.";
        s_scratch_store_dword "Stores SGPRs in private memory.";
    }
    Smem [] [S S4 SS] [STORES] { s_buffer_store_dword.stores(4) "Stores SGPRs in a buffer."; }
    Smem [] [S2 S2 SS] [STORES] {
        s_store_dwordx2.stores(8) "Stores SGPRs through the scalar cache.";
        s_scratch_store_dwordx2 "Stores SGPRs in private memory.";
    }
    Smem [] [S2 S4 SS] [STORES] { s_buffer_store_dwordx2.stores(8) "Stores SGPRs in a buffer."; }
    Smem [] [S4 S2 SS] [STORES] {
        s_store_dwordx4.stores(16) "Stores SGPRs through the scalar cache.";
        s_scratch_store_dwordx4 "Stores SGPRs in private memory.";
    }
    Smem [] [S4 S4 SS] [STORES] { s_buffer_store_dwordx4.stores(16) "Stores SGPRs in a buffer."; }
    Smem [] [S S2 SS] [LOADS STORES] {
        s_atomic_swap.atomic(Swap, U32) s_atomic_add.atomic(Add, U32) s_atomic_sub.atomic(Sub, U32)
            s_atomic_smin.atomic(Min, I32) s_atomic_umin.atomic(Min, U32) s_atomic_smax.atomic(Max, I32)
            s_atomic_umax.atomic(Max, U32) s_atomic_and.atomic(And, U32) s_atomic_or.atomic(Or, U32)
            s_atomic_xor.atomic(Xor, U32) s_atomic_inc.atomic(Increment, U32) s_atomic_dec.atomic(Decrement, U32)
            "Updates memory atomically, once for the wave.";
    }
    Smem [S] [S2 SS SOLD] [LOADS STORES] {
        s_atomic_swap_rtn.atomic(Swap, U32) s_atomic_add_rtn.atomic(Add, U32) s_atomic_sub_rtn.atomic(Sub, U32)
            s_atomic_smin_rtn.atomic(Min, I32) s_atomic_umin_rtn.atomic(Min, U32) s_atomic_smax_rtn.atomic(Max, I32)
            s_atomic_umax_rtn.atomic(Max, U32) s_atomic_and_rtn.atomic(And, U32) s_atomic_or_rtn.atomic(Or, U32)
            s_atomic_xor_rtn.atomic(Xor, U32) s_atomic_inc_rtn.atomic(Increment, U32)
            s_atomic_dec_rtn.atomic(Decrement, U32)
            "Updates memory atomically, once for the wave. Returns the old value.";
    }
    Smem [] [S2 S2 SS] [LOADS STORES] {
        s_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Smem [S2] [S2 SS SOLD2] [LOADS STORES] {
        s_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Smem [] [S2 S2 SS] [LOADS STORES] {
        s_atomic_swap_x2.atomic(Swap, U64) s_atomic_add_x2.atomic(Add, U64) s_atomic_sub_x2.atomic(Sub, U64)
            s_atomic_smin_x2.atomic(Min, I64) s_atomic_umin_x2.atomic(Min, U64) s_atomic_smax_x2.atomic(Max, I64)
            s_atomic_umax_x2.atomic(Max, U64) s_atomic_and_x2.atomic(And, U64) s_atomic_or_x2.atomic(Or, U64)
            s_atomic_xor_x2.atomic(Xor, U64) s_atomic_inc_x2.atomic(Increment, U64)
            s_atomic_dec_x2.atomic(Decrement, U64) "Updates memory atomically, once for the wave.";
    }
    Smem [S2] [S2 SS SOLD2] [LOADS STORES] {
        s_atomic_swap_x2_rtn.atomic(Swap, U64) s_atomic_add_x2_rtn.atomic(Add, U64) s_atomic_sub_x2_rtn.atomic(Sub, U64)
            s_atomic_smin_x2_rtn.atomic(Min, I64) s_atomic_umin_x2_rtn.atomic(Min, U64)
            s_atomic_smax_x2_rtn.atomic(Max, I64) s_atomic_umax_x2_rtn.atomic(Max, U64)
            s_atomic_and_x2_rtn.atomic(And, U64) s_atomic_or_x2_rtn.atomic(Or, U64) s_atomic_xor_x2_rtn.atomic(Xor, U64)
            s_atomic_inc_x2_rtn.atomic(Increment, U64) s_atomic_dec_x2_rtn.atomic(Decrement, U64)
            "Updates memory atomically, once for the wave. Returns the old value.";
    }
    Smem [] [S4 S2 SS] [LOADS STORES] {
        s_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Smem [S4] [S2 SS SOLD4] [LOADS STORES] {
        s_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Smem [] [S S4 SS] [LOADS STORES] {
        s_buffer_atomic_swap.atomic(Swap, U32) s_buffer_atomic_add.atomic(Add, U32) s_buffer_atomic_sub.atomic(Sub, U32)
            s_buffer_atomic_smin.atomic(Min, I32) s_buffer_atomic_umin.atomic(Min, U32)
            s_buffer_atomic_smax.atomic(Max, I32) s_buffer_atomic_umax.atomic(Max, U32)
            s_buffer_atomic_and.atomic(And, U32) s_buffer_atomic_or.atomic(Or, U32) s_buffer_atomic_xor.atomic(Xor, U32)
            s_buffer_atomic_inc.atomic(Increment, U32) s_buffer_atomic_dec.atomic(Decrement, U32)
            "Updates a buffer atomically, once for the wave.";
    }
    Smem [S] [S4 SS SOLD] [LOADS STORES] {
        s_buffer_atomic_swap_rtn.atomic(Swap, U32) s_buffer_atomic_add_rtn.atomic(Add, U32)
            s_buffer_atomic_sub_rtn.atomic(Sub, U32) s_buffer_atomic_smin_rtn.atomic(Min, I32)
            s_buffer_atomic_umin_rtn.atomic(Min, U32) s_buffer_atomic_smax_rtn.atomic(Max, I32)
            s_buffer_atomic_umax_rtn.atomic(Max, U32) s_buffer_atomic_and_rtn.atomic(And, U32)
            s_buffer_atomic_or_rtn.atomic(Or, U32) s_buffer_atomic_xor_rtn.atomic(Xor, U32)
            s_buffer_atomic_inc_rtn.atomic(Increment, U32) s_buffer_atomic_dec_rtn.atomic(Decrement, U32)
            "Updates a buffer atomically, once for the wave. Returns the old value.";
    }
    Smem [] [S2 S4 SS] [LOADS STORES] {
        s_buffer_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Smem [S2] [S4 SS SOLD2] [LOADS STORES] {
        s_buffer_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Smem [] [S2 S4 SS] [LOADS STORES] {
        s_buffer_atomic_swap_x2.atomic(Swap, U64) s_buffer_atomic_add_x2.atomic(Add, U64)
            s_buffer_atomic_sub_x2.atomic(Sub, U64) s_buffer_atomic_smin_x2.atomic(Min, I64)
            s_buffer_atomic_umin_x2.atomic(Min, U64) s_buffer_atomic_smax_x2.atomic(Max, I64)
            s_buffer_atomic_umax_x2.atomic(Max, U64) s_buffer_atomic_and_x2.atomic(And, U64)
            s_buffer_atomic_or_x2.atomic(Or, U64) s_buffer_atomic_xor_x2.atomic(Xor, U64)
            s_buffer_atomic_inc_x2.atomic(Increment, U64) s_buffer_atomic_dec_x2.atomic(Decrement, U64)
            "Updates a buffer atomically, once for the wave.";
    }
    Smem [S2] [S4 SS SOLD2] [LOADS STORES] {
        s_buffer_atomic_swap_x2_rtn.atomic(Swap, U64) s_buffer_atomic_add_x2_rtn.atomic(Add, U64)
            s_buffer_atomic_sub_x2_rtn.atomic(Sub, U64) s_buffer_atomic_smin_x2_rtn.atomic(Min, I64)
            s_buffer_atomic_umin_x2_rtn.atomic(Min, U64) s_buffer_atomic_smax_x2_rtn.atomic(Max, I64)
            s_buffer_atomic_umax_x2_rtn.atomic(Max, U64) s_buffer_atomic_and_x2_rtn.atomic(And, U64)
            s_buffer_atomic_or_x2_rtn.atomic(Or, U64) s_buffer_atomic_xor_x2_rtn.atomic(Xor, U64)
            s_buffer_atomic_inc_x2_rtn.atomic(Increment, U64) s_buffer_atomic_dec_x2_rtn.atomic(Decrement, U64)
            "Updates a buffer atomically, once for the wave. Returns the old value.";
    }
    Smem [] [S4 S4 SS] [LOADS STORES] {
        s_buffer_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Smem [S4] [S4 SS SOLD4] [LOADS STORES] {
        s_buffer_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Smem [] [IMM S2 SS] [SIDE_EFFECT] { s_atc_probe "Fetches an address's translation ahead of its use."; }
    Smem [] [IMM S4 SS] [SIDE_EFFECT] { s_atc_probe_buffer "Fetches an address's translation ahead of its use."; }
    Smem [] [S2 SS] [SIDE_EFFECT] {
        s_dcache_discard s_dcache_discard_x2 "Drops lines of the scalar cache without writing them back.";
    }
    Smem [S2] [] [SIDE_EFFECT] { s_memtime s_memrealtime "Reads a clock."; }
    Smem [] [] [SIDE_EFFECT] {
        s_dcache_inv s_dcache_inv_vol "Invalidates the scalar cache.";
        s_dcache_wb s_dcache_wb_vol "Writes the scalar cache back.";
    }

    // Vector moves and lanes.
    Vop1 [] [] [SIDE_EFFECT] {
        v_nop "Does nothing.";
        v_clrexcp "Clears the wave's floating-point exceptions.";
    }
    Vop1 [V] [I32] [] {
        v_mov_b32 "Copies 32 bits in each active lane.";
        v_not_b32 "Inverts every bit.";
        v_bfrev_b32 "Reverses the bits.";
        v_ffbh_u32 "Counts leading zeros; -1 for zero.";
        v_ffbh_i32 "Counts leading copies of the sign bit; -1 if all bits are equal.";
        v_ffbl_b32 "The position of the lowest set bit, or -1.";
        v_sat_pk_u8_i16 "Saturates two signed halves to unsigned bytes.";
        v_screen_partition_4se_b32 "Looks up the shader engines that a rectangle of the screen touches.";
    }
    Vop1 [V2] [I64] [; VECTOR_INT64] { v_mov_b64 "Copies 64 bits in each active lane."; }
    Vop1 [V V] [] [SHORT_ONLY] { v_swap_b32 "Exchanges two VGPRs."; }
    Vop1 [V V] [OLD OLD] [CROSS_LANE SWAPS_LANES; LANE_SWAPS] {
        v_permlane16_swap_b32 "Exchanges the first VGPR's odd rows with the second's even ones.";
        v_permlane32_swap_b32 "Exchanges the first VGPR's upper 32 lanes with the second's lower ones.";
    }
    Vop1 [S] [V] [CROSS_LANE SHORT_ONLY] { v_readfirstlane_b32 "Reads the lowest active lane."; }
    Vop3 [S] [V SS] [CROSS_LANE IGNORES_EXEC] { v_readlane_b32 "Reads one lane, active or not."; }
    Vop3 [V] [SS SS OLD] [CROSS_LANE IGNORES_EXEC] { v_writelane_b32 "Writes one lane, active or not."; }
    Vop3 [V] [I32 I32] [] {
        v_mbcnt_lo_u32_b32 "Counts the set bits below this lane in a mask's low half, and adds.";
        v_mbcnt_hi_u32_b32 "Counts the set bits below this lane in a mask's high half, and adds.";
    }
    Vop3p [V] [A] [; MFMA] { v_accvgpr_read_b32 "Copies an AGPR to a VGPR."; }
    Vop3p [A] [I32] [; MFMA] { v_accvgpr_write_b32 "Copies to an AGPR."; }
    Vop1 [A] [A] [SHORT_ONLY; MFMA] { v_accvgpr_mov_b32 "Copies between AGPRs."; }
    Vop2 [V] [I32 I32 MASK] [] { v_cndmask_b32 "The second source where the mask is set, else the first."; }

    // Vector integers.
    Vop2 [V] [I32 I32] [COMMUTES] {
        v_add_u32.with(INT_CLAMP) "Adds 32-bit integers.";
        v_mul_i32_i24.with(INT_CLAMP) v_mul_u32_u24.with(INT_CLAMP) "The low half of the product of 24-bit integers.";
        v_mul_hi_i32_i24 v_mul_hi_u32_u24 "The high half of the product of 24-bit integers.";
        v_min_i32.is(Min, I32) v_min_u32.is(Min, U32) "The smaller of two integers.";
        v_max_i32.is(Max, I32) v_max_u32.is(Max, U32) "The larger of two integers.";
        v_and_b32 v_or_b32 v_xor_b32 v_xnor_b32 "Bitwise logic.";
    }
    Vop2 [V] [I32 I32] [] {
        v_sub_u32.with(INT_CLAMP) "Subtracts the second source from the first.";
        v_subrev_u32.with(REVERSED INT_CLAMP) "Subtracts the first source from the second.";
        v_lshlrev_b32.with(REVERSED) "Shifts the second source left by the first.";
        v_lshrrev_b32.with(REVERSED) "Shifts the second source right by the first, filling with zeros.";
        v_ashrrev_i32.with(REVERSED) "Shifts the second source right by the first, filling with the sign.";
    }
    Vop2 [V MASK] [I32 I32] [COMMUTES INT_CLAMP] { v_add_co_u32 "Adds, giving a mask of carries."; }
    Vop2 [V MASK] [I32 I32] [INT_CLAMP] {
        v_sub_co_u32 "Subtracts, giving a mask of borrows.";
        v_subrev_co_u32.with(REVERSED) "Subtracts the first source from the second, giving a mask of borrows.";
    }
    Vop2 [V MASK] [I32 I32 MASK] [COMMUTES INT_CLAMP] { v_addc_co_u32 "Adds with carries in and out."; }
    Vop2 [V MASK] [I32 I32 MASK] [INT_CLAMP] {
        v_subb_co_u32 "Subtracts with borrows in and out.";
        v_subbrev_co_u32.with(REVERSED) "Subtracts the first source from the second with borrows in and out.";
    }
    Vop3 [V] [I32 I32] [COMMUTES] {
        v_mul_lo_u32 "The low half of the product.";
        v_mul_hi_u32 v_mul_hi_i32 "The high half of the product.";
        v_add_i32.with(INT_CLAMP) "Adds signed integers; `clamp` saturates.";
    }
    Vop3 [V] [I32 I32] [] {
        v_sub_i32.with(INT_CLAMP) "Subtracts signed integers; `clamp` saturates.";
        v_bcnt_u32_b32 "Counts the first source's set bits and adds the second.";
        v_bfm_b32 "Makes a bit mask from a width and an offset.";
        v_cvt_pk_u16_u32 v_cvt_pk_i16_i32 "Saturates two integers to 16 bits and packs them.";
    }
    Vop3 [V] [I32 I32 I32] [COMMUTES] {
        v_mad_i32_i24.with(INT_CLAMP) v_mad_u32_u24.with(INT_CLAMP) "Multiplies 24-bit integers and adds.";
        v_add3_u32 "Adds three integers.";
        v_add_lshl_u32 "(a + b) << c.";
        v_and_or_b32 "(a & b) | c.";
        v_or3_b32 "a | b | c.";
        v_xad_u32 "(a ^ b) + c.";
        v_min3_i32.is(Min3, I32) v_min3_u32.is(Min3, U32) "The smallest of three integers.";
        v_max3_i32.is(Max3, I32) v_max3_u32.is(Max3, U32) "The largest of three integers.";
        v_med3_i32.is(Med3, I32) v_med3_u32.is(Med3, U32) "The median of three integers.";
        v_sad_u8.with(INT_CLAMP) v_sad_hi_u8.with(INT_CLAMP) v_sad_u16.with(INT_CLAMP) v_sad_u32.with(INT_CLAMP)
            "Adds absolute differences to the third source.";
        v_lerp_u8 "Averages bytes, rounding as the third source says.";
    }
    Vop3 [V] [I32 I32 I32] [] {
        v_lshl_add_u32 "(a << b) + c.";
        v_lshl_or_b32 "(a << b) | c.";
        v_bfe_u32 v_bfe_i32 "Extracts a bit field at an offset, of a width.";
        v_bfi_b32 "(a & b) | (!a & c).";
        v_alignbit_b32.with(OP_SEL INT_CLAMP) "Shifts the pair a:b right by c bits; with a = b, a rotation.";
        v_alignbyte_b32.with(OP_SEL INT_CLAMP) "Shifts the pair a:b right by c bytes.";
        v_perm_b32 "Picks four bytes from the pair a:b.";
        v_msad_u8.with(INT_CLAMP) "Adds absolute differences of bytes, skipping zero bytes of the second source.";
    }
    Vop3 [V2] [I64 I32 I64] [INT_CLAMP EARLY_CLOBBER] {
        v_qsad_pk_u16_u8 v_mqsad_pk_u16_u8 "Four sums of absolute differences of bytes, a byte apart, in 16 bits each.";
    }
    Vop3 [V4] [I64 I32 V4] [INT_CLAMP EARLY_CLOBBER] {
        v_mqsad_u32_u8 "Four masked sums of absolute differences of bytes, a byte apart.";
    }
    Vop3 [V] [I32 I32 I32] [TRUTH_TABLE; BITOP3] {
        v_bitop3_b32 "Bitwise logic on three sources, by the truth table in bitop3.";
    }
    Vop3 [V16] [I16 I16 I16] [TRUTH_TABLE KEEPS_HALF; BITOP3] {
        v_bitop3_b16 "Bitwise logic on three sources, by the truth table in bitop3.";
    }
    Vop3 [V16] [I32 I32 I32] [KEEPS_HALF; SHIFT_AND_PACK] {
        v_ashr_pk_i8_i32 v_ashr_pk_u8_i32 "Shifts two integers right, and saturates each to a byte.";
    }
    Vop1 [V] [I32] [; PRNG] { v_prng_b32 "The next state of a linear-feedback shift register."; }
    Vop3 [V2] [I32 I64] [REVERSED] {
        v_lshlrev_b64 "Shifts the second source left by the first.";
        v_lshrrev_b64 "Shifts the second source right by the first, filling with zeros.";
        v_ashrrev_i64.with(SIGNED_LITERAL) "Shifts the second source right by the first, filling with the sign.";
    }
    Vop3 [V2] [I64 I32 I64] [; VECTOR_INT64] { v_lshl_add_u64 "(a << b) + c on 64 bits, with b at most 4."; }
    Vop3 [V2 MASK] [I32 I32 I64] [COMMUTES INT_CLAMP] {
        v_mad_u64_u32 v_mad_i64_i32 "Multiplies 32-bit integers and adds a 64-bit one.";
    }
    Vop2 [V16] [I16 I16] [COMMUTES] {
        v_add_u16.with(INT_CLAMP) "Adds 16-bit integers.";
        v_mul_lo_u16 "Multiplies 16-bit integers.";
        v_min_i16.is(Min, I16) v_min_u16.is(Min, U16) "The smaller of two integers.";
        v_max_i16.is(Max, I16) v_max_u16.is(Max, U16) "The larger of two integers.";
    }
    Vop2 [V16] [I16 I16] [] {
        v_sub_u16.with(INT_CLAMP) "Subtracts the second source from the first.";
        v_subrev_u16.with(REVERSED INT_CLAMP) "Subtracts the first source from the second.";
        v_lshlrev_b16.with(REVERSED) "Shifts the second source left by the first.";
        v_lshrrev_b16.with(REVERSED) "Shifts the second source right by the first, filling with zeros.";
        v_ashrrev_i16.with(REVERSED) "Shifts the second source right by the first, filling with the sign.";
    }
    Vop3 [V16] [I16 I16] [COMMUTES KEEPS_HALF INT_CLAMP] { v_add_i16 "Adds signed integers; `clamp` saturates."; }
    Vop3 [V16] [I16 I16] [KEEPS_HALF INT_CLAMP] { v_sub_i16 "Subtracts signed integers; `clamp` saturates."; }
    Vop3 [V16] [I16 I16 I16] [COMMUTES INT_CLAMP] {
        v_mad_legacy_u16 v_mad_legacy_i16 "Multiplies and adds, clearing the high half.";
    }
    Vop3 [V16] [I16 I16 I16] [COMMUTES KEEPS_HALF INT_CLAMP] {
        v_mad_u16 v_mad_i16 "Multiplies and adds 16-bit integers.";
        v_min3_i16.is(Min3, I16) v_min3_u16.is(Min3, U16) "The smallest of three integers.";
        v_max3_i16.is(Max3, I16) v_max3_u16.is(Max3, U16) "The largest of three integers.";
        v_med3_i16.is(Med3, I16) v_med3_u16.is(Med3, U16) "The median of three integers.";
    }
    Vop3 [V] [I16 I16 I32] [COMMUTES INT_CLAMP OP_SEL] {
        v_mad_u32_u16 v_mad_i32_i16 "Multiplies 16-bit integers and adds a 32-bit one.";
    }

    // Vector floats.
    Vop2 [VF32] [F32 F32] [COMMUTES] {
        v_add_f32.is(Add, F32) "Adds floats.";
        v_mul_f32.is(Mul, F32) "Multiplies floats.";
        v_min_f32.is(Min, F32) "The smaller float; a quiet NaN loses.";
        v_max_f32.is(Max, F32) "The larger float; a quiet NaN loses.";
    }
    Vop2 [VF32] [F32 F32] [] {
        v_sub_f32.is(Sub, F32) "Subtracts the second source from the first.";
        v_subrev_f32.is(SubRev, F32).with(REVERSED) "Subtracts the first source from the second.";
    }
    Vop1 [VF32] [F32] [] {
        v_trunc_f32.is(Trunc, F32) "Rounds towards zero.";
        v_ceil_f32.is(Ceil, F32) "Rounds up.";
        v_floor_f32.is(Floor, F32) "Rounds down.";
        v_rndne_f32.is(RoundEven, F32) "Rounds to the nearest integer, ties to even.";
        v_fract_f32.is(Fract, F32) "x - floor(x), below 1.";
        v_frexp_mant_f32.is(FrexpMant, F32) "The significand, in [0.5, 1).";
    }
    Vop1 [VF32] [F32] [TRANSCENDENTAL] {
        v_rcp_f32.is(Rcp, F32) v_rcp_iflag_f32.is(Rcp, F32) "Approximates 1 / x.";
        v_rsq_f32.is(Rsq, F32) "Approximates 1 / sqrt(x).";
        v_sqrt_f32.is(Sqrt, F32) "Approximates the square root.";
        v_exp_f32.is(Exp, F32) v_exp_legacy_f32.is(Exp, F32) "Approximates 2 to the power x.";
        v_log_f32.is(Log, F32) v_log_legacy_f32.is(Log, F32) "Approximates the base-2 logarithm.";
        v_sin_f32.is(Sin, F32) v_cos_f32.is(Cos, F32) "Approximates the sine or cosine of an angle in turns.";
    }
    Vop1 [V] [F32] [] { v_frexp_exp_i32_f32.is(FrexpExp, F32) "The exponent that goes with the significand."; }
    Vop3 [VF32] [F32 I32] [] { v_ldexp_f32.is(Ldexp, F32) "Multiplies by a power of two."; }
    Vop3 [VF32] [F32 F32 F32] [COMMUTES] {
        v_fma_f32.is(Fma, F32) "a * b + c, rounded once.";
        v_min3_f32.is(Min3, F32) v_max3_f32.is(Max3, F32) v_med3_f32.is(Med3, F32)
            "The smallest, largest or median of three floats.";
    }
    Vop3 [VF32] [F32 F32 F32] [COMMUTES; MINIMUM3] {
        v_minimum3_f32.is(Minimum3, F32) v_maximum3_f32.is(Maximum3, F32)
            "The smallest or largest of three floats; a NaN wins.";
    }
    Vop3 [VF32] [F32 F32 F32] [] { v_div_fixup_f32.is(DivFixup, F32) "Ends a division: puts the special cases right."; }
    Vop2 [VF32] [F32 F32 OLDF32] [COMMUTES] { v_fmac_f32.is(Fma, F32) "Adds a * b to the destination, rounded once."; }
    Vop3 [VF32 MASK] [F32 F32 F32] [] {
        v_div_scale_f32.is(DivScale, F32) "Begins a division: scales an operand away from the range's ends.";
    }
    Vop3 [VF32] [F32 F32 F32] [COMMUTES READS_VCC] {
        v_div_fmas_f32.is(DivFmas, F32) "A division's last multiply-add, which undoes the scaling where vcc is set.";
    }
    Vop3 [VF64] [F64 F64] [COMMUTES] {
        v_add_f64.is(Add, F64) "Adds floats.";
        v_mul_f64.is(Mul, F64) "Multiplies floats.";
        v_min_f64.is(Min, F64) "The smaller float; a quiet NaN loses.";
        v_max_f64.is(Max, F64) "The larger float; a quiet NaN loses.";
    }
    Vop1 [VF64] [F64] [] {
        v_trunc_f64.is(Trunc, F64) "Rounds towards zero.";
        v_ceil_f64.is(Ceil, F64) "Rounds up.";
        v_floor_f64.is(Floor, F64) "Rounds down.";
        v_rndne_f64.is(RoundEven, F64) "Rounds to the nearest integer, ties to even.";
        v_fract_f64.is(Fract, F64) "x - floor(x), below 1.";
        v_frexp_mant_f64.is(FrexpMant, F64) "The significand, in [0.5, 1).";
    }
    Vop1 [VF64] [F64] [TRANSCENDENTAL] {
        v_rcp_f64.is(Rcp, F64) "Approximates 1 / x.";
        v_rsq_f64.is(Rsq, F64) "Approximates 1 / sqrt(x).";
        v_sqrt_f64.is(Sqrt, F64) "Approximates the square root.";
    }
    Vop1 [V] [F64] [OMOD] { v_frexp_exp_i32_f64.is(FrexpExp, F64) "The exponent that goes with the significand."; }
    Vop3 [VF64] [F64 I32] [] { v_ldexp_f64.is(Ldexp, F64) "Multiplies by a power of two."; }
    Vop3 [VF64] [F64 F64 F64] [COMMUTES] { v_fma_f64.is(Fma, F64) "a * b + c, rounded once."; }
    Vop3 [VF64] [F64 F64 F64] [] { v_div_fixup_f64.is(DivFixup, F64) "Ends a division: puts the special cases right."; }
    Vop2 [VF64] [F64 F64 OLDF64] [COMMUTES] { v_fmac_f64.is(Fma, F64) "Adds a * b to the destination, rounded once."; }
    Vop3 [VF64 MASK] [F64 F64 F64] [] {
        v_div_scale_f64.is(DivScale, F64) "Begins a division: scales an operand away from the range's ends.";
    }
    Vop3 [VF64] [F64 F64 F64] [COMMUTES READS_VCC] {
        v_div_fmas_f64.is(DivFmas, F64) "A division's last multiply-add, which undoes the scaling where vcc is set.";
    }
    Vop2 [VF16] [F16 F16] [COMMUTES] {
        v_add_f16.is(Add, F16) "Adds floats.";
        v_mul_f16.is(Mul, F16) "Multiplies floats.";
        v_min_f16.is(Min, F16) "The smaller float; a quiet NaN loses.";
        v_max_f16.is(Max, F16) "The larger float; a quiet NaN loses.";
    }
    Vop2 [VF16] [F16 F16] [] {
        v_sub_f16.is(Sub, F16) "Subtracts the second source from the first.";
        v_subrev_f16.is(SubRev, F16).with(REVERSED) "Subtracts the first source from the second.";
    }
    Vop1 [VF16] [F16] [] {
        v_trunc_f16.is(Trunc, F16) "Rounds towards zero.";
        v_ceil_f16.is(Ceil, F16) "Rounds up.";
        v_floor_f16.is(Floor, F16) "Rounds down.";
        v_rndne_f16.is(RoundEven, F16) "Rounds to the nearest integer, ties to even.";
        v_fract_f16.is(Fract, F16) "x - floor(x), below 1.";
        v_frexp_mant_f16.is(FrexpMant, F16) "The significand, in [0.5, 1).";
    }
    Vop1 [VF16] [F16] [TRANSCENDENTAL] {
        v_rcp_f16.is(Rcp, F16) "Approximates 1 / x.";
        v_rsq_f16.is(Rsq, F16) "Approximates 1 / sqrt(x).";
        v_sqrt_f16.is(Sqrt, F16) "Approximates the square root.";
        v_exp_f16.is(Exp, F16) "Approximates 2 to the power x.";
        v_log_f16.is(Log, F16) "Approximates the base-2 logarithm.";
        v_sin_f16.is(Sin, F16) v_cos_f16.is(Cos, F16) "Approximates the sine or cosine of an angle in turns.";
    }
    Vop1 [V16] [F16] [OMOD] { v_frexp_exp_i16_f16.is(FrexpExp, F16) "The exponent that goes with the significand."; }
    Vop2 [VF16] [F16 I16] [] { v_ldexp_f16.is(Ldexp, F16) "Multiplies by a power of two."; }
    Vop3 [VF16] [F16 F16 F16] [COMMUTES KEEPS_HALF] {
        v_fma_f16.is(Fma, F16) "a * b + c, rounded once.";
        v_min3_f16.is(Min3, F16) v_max3_f16.is(Max3, F16) v_med3_f16.is(Med3, F16)
            "The smallest, largest or median of three floats.";
        v_mad_f16.is(Mad, F16) "a * b + c, rounded twice.";
    }
    Vop3 [VF16] [F16 F16 F16] [KEEPS_HALF] {
        v_div_fixup_f16.is(DivFixup, F16) "Ends a division: puts the special cases right.";
    }
    Vop2 [VF32] [F32 F32 KF32] [COMMUTES] { v_fmaak_f32.is(Fma, F32) "a * b + constant."; }
    Vop2 [VF32] [F32 KF32 F32] [] { v_fmamk_f32.is(Fma, F32) "a * constant + c."; }
    Vop3 [VF32] [F32 F32] [COMMUTES] { v_mul_legacy_f32.is(MulLegacy, F32) "Multiplies; zero times anything is zero."; }
    Vop3 [VF32] [F32 F32 F32] [] {
        v_cubeid_f32 v_cubesc_f32 v_cubetc_f32 v_cubema_f32
            "The face of a cube that a direction meets, a coordinate on it, or the major axis.";
    }
    Vop3 [VF64] [F64 I32] [] { v_trig_preop_f64 "53 bits of 2 / pi, for reducing an angle."; }
    Vop2 [VF16] [F16 F16 OLDF16] [COMMUTES] { v_mac_f16.is(Mad, F16) "Adds a * b to the destination, rounded twice."; }
    Vop2 [VF16] [F16 F16 KF16] [COMMUTES] { v_madak_f16.is(Mad, F16) "a * b + constant, rounded twice."; }
    Vop2 [VF16] [F16 KF16 F16] [] { v_madmk_f16.is(Mad, F16) "a * constant + c, rounded twice."; }
    Vop3 [VF16] [F16 F16 F16] [COMMUTES] {
        v_fma_legacy_f16.is(Fma, F16) "a * b + c, rounded once, clearing the high half.";
        v_mad_legacy_f16.is(Mad, F16) "a * b + c, rounded twice, clearing the high half.";
    }
    Vop3 [VF16] [F16 F16 F16] [] {
        v_div_fixup_legacy_f16.is(DivFixup, F16) "Ends a division, clearing the high half.";
    }

    // Conversions. Those to integers truncate, saturate and turn NaN into 0.
    Vop1 [VF32] [I32] [SLOW_CONVERSION] {
        v_cvt_f32_i32 v_cvt_f32_u32 "Converts an integer to f32.";
        v_cvt_f32_ubyte0 v_cvt_f32_ubyte1 v_cvt_f32_ubyte2 v_cvt_f32_ubyte3 "Converts one byte to f32.";
        v_cvt_off_f32_i4 "Converts a signed 4-bit integer to sixteenths.";
        v_cvt_f32_fp8.with(WIDENS_FLOAT8).needs(FLOAT8) v_cvt_f32_bf8.with(WIDENS_FLOAT8).needs(FLOAT8)
            "Converts an 8-bit float to f32.";
    }
    Vop1 [VPF32] [I32] [SLOW_CONVERSION WIDENS_FLOAT8 OMOD; FLOAT8] {
        v_cvt_pk_f32_fp8 v_cvt_pk_f32_bf8 "Converts two 8-bit floats to f32.";
    }
    Vop3 [V] [F32 F32 OLD] [OP_SEL NO_CLAMP; FLOAT8] {
        v_cvt_pk_fp8_f32 v_cvt_pk_bf8_f32 "Converts two f32 to 8-bit floats, in the half that op_sel picks.";
    }
    Vop3 [V] [F32 I32 OLD] [OP_SEL FOUR_SELECTS NO_CLAMP; FLOAT8] {
        v_cvt_sr_fp8_f32.rounds(Fp8) v_cvt_sr_bf8_f32.rounds(Bf8)
            "Rounds f32 stochastically to an 8-bit float, in the byte that op_sel picks.";
    }
    Vop1 [V] [F32] [SLOW_CONVERSION] {
        v_cvt_i32_f32.with(OMOD) v_cvt_u32_f32.with(OMOD) "Converts f32 to an integer.";
        v_cvt_flr_i32_f32 "Converts f32 to an integer, rounding down.";
        v_cvt_rpi_i32_f32 "Converts f32 to the nearest integer, ties upwards.";
    }
    Vop1 [VF16] [F32] [SLOW_CONVERSION] { v_cvt_f16_f32 "Rounds f32 to f16."; }
    Vop1 [VF32] [F16] [SLOW_CONVERSION] { v_cvt_f32_f16 "Widens f16 to f32."; }
    Vop1 [VF64] [I32] [] { v_cvt_f64_i32 v_cvt_f64_u32 "Converts an integer to f64."; }
    Vop1 [V] [F64] [OMOD] { v_cvt_i32_f64 v_cvt_u32_f64 "Converts f64 to an integer."; }
    Vop1 [VF32] [F64] [] { v_cvt_f32_f64 "Rounds f64 to f32."; }
    Vop1 [VF64] [F32] [] { v_cvt_f64_f32 "Widens f32 to f64."; }
    Vop1 [VF16] [I16] [] { v_cvt_f16_i16 v_cvt_f16_u16 "Converts a 16-bit integer to f16."; }
    Vop1 [V16] [F16] [OMOD] {
        v_cvt_i16_f16 v_cvt_u16_f16 "Converts f16 to a 16-bit integer.";
        v_cvt_norm_i16_f16 v_cvt_norm_u16_f16 "Converts f16 to a normalised integer.";
    }
    Vop3 [V] [F32 F32] [] {
        v_cvt_pkrtz_f16_f32.with(OMOD) "Converts two f32 to packed f16, towards zero.";
        v_cvt_pknorm_i16_f32 v_cvt_pknorm_u16_f32 "Converts two f32 to packed normalised integers.";
    }
    Vop3 [V] [F32 I32 I32] [] { v_cvt_pk_u8_f32 "Converts f32 to a byte and inserts it in the third source."; }
    Vop3 [V] [F32 I32 OLD] [] { v_cvt_pkaccum_u8_f32 "Converts f32 to a byte and inserts it in the destination."; }
    Vop3 [V] [F16 F16] [OP_SEL] {
        v_pack_b32_f16 "Packs two f16.";
        v_cvt_pknorm_i16_f16 v_cvt_pknorm_u16_f16 "Converts two f16 to packed normalised integers.";
    }
    Vop1 [VF32] [BF16] [SLOW_CONVERSION; HALF_CONVERSIONS] { v_cvt_f32_bf16 "Widens bf16 to f32."; }
    Vop3 [V] [F32 F32] [OMOD; HALF_CONVERSIONS] {
        v_cvt_pk_f16_f32 v_cvt_pk_bf16_f32 "Rounds two f32 to the nearest f16 or bf16, and packs them.";
    }
    Vop3 [V] [F32 I32 OLD] [OP_SEL NO_CLAMP; HALF_CONVERSIONS] {
        v_cvt_sr_f16_f32.rounds(F16) v_cvt_sr_bf16_f32.rounds(Bf16)
            "Rounds f32 stochastically into the half that op_sel picks.";
    }

    // Conversions with a scale, of which only the exponent counts. `sr` ones round stochastically.
    Vop3 [V] [F32 F32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp8_f32.scales(2, F32, Fp8) v_cvt_scalef32_pk_bf8_f32.scales(2, F32, Bf8)
            v_cvt_scalef32_pk_fp4_f32.scales(2, F32, Fp4) "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PF16 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp8_f16.scales(2, F16, Fp8) v_cvt_scalef32_pk_bf8_f16.scales(2, F16, Bf8)
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PF16 F32 OLD] [OP_SEL FOUR_SELECTS NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp4_f16.scales(2, F16, Fp4) "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PBF16 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp8_bf16.scales(2, Bf16, Fp8) v_cvt_scalef32_pk_bf8_bf16.scales(2, Bf16, Bf8)
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PBF16 F32 OLD] [OP_SEL FOUR_SELECTS NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp4_bf16.scales(2, Bf16, Fp4) "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [F32 I32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_fp8_f32.scales(1, F32, Fp8).stochastic()
            v_cvt_scalef32_sr_bf8_f32.scales(1, F32, Bf8).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [F16 I32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_fp8_f16.scales(1, F16, Fp8).stochastic()
            v_cvt_scalef32_sr_bf8_f16.scales(1, F16, Bf8).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [BF16 I32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_fp8_bf16.scales(1, Bf16, Fp8).stochastic()
            v_cvt_scalef32_sr_bf8_bf16.scales(1, Bf16, Bf8).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [VPF32 I32 F32 OLD] [OP_SEL EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk_fp4_f32.scales(2, F32, Fp4).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PF16 I32 F32 OLD] [OP_SEL EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk_fp4_f16.scales(2, F16, Fp4).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PBF16 I32 F32 OLD] [OP_SEL EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk_fp4_bf16.scales(2, Bf16, Fp4).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [I32 F32] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_f32_fp8.scales(1, Fp8, F32) v_cvt_scalef32_f32_bf8.scales(1, Bf8, F32)
            "Widens and scales the part that op_sel picks.";
    }
    Vop3 [V] [I32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_f16_fp8.scales(1, Fp8, F16) v_cvt_scalef32_f16_bf8.scales(1, Bf8, F16)
            "Widens and scales the part that op_sel picks.";
    }
    Vop3 [V2] [I32 F32] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_f32_fp8.scales(2, Fp8, F32) v_cvt_scalef32_pk_f32_bf8.scales(2, Bf8, F32)
            v_cvt_scalef32_pk_f32_fp4.scales(2, Fp4, F32) "Widens and scales the part that op_sel picks.";
    }
    Vop3 [V] [I32 F32] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_f16_fp8.scales(2, Fp8, F16) v_cvt_scalef32_pk_bf16_fp8.scales(2, Fp8, Bf16)
            v_cvt_scalef32_pk_f16_bf8.scales(2, Bf8, F16) v_cvt_scalef32_pk_bf16_bf8.scales(2, Bf8, Bf16)
            v_cvt_scalef32_pk_f16_fp4.scales(2, Fp4, F16) v_cvt_scalef32_pk_bf16_fp4.scales(2, Fp4, Bf16)
            "Widens and scales the part that op_sel picks.";
    }
    Vop3 [V6] [V16X V16X F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_2xpk16_fp6_f32.scales(32, F32, Fp6) v_cvt_scalef32_2xpk16_bf6_f32.scales(32, F32, Bf6)
            "Scales and narrows 32 floats.";
    }
    Vop3 [V6] [V16X F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk32_fp6_f16.scales(32, F16, Fp6) v_cvt_scalef32_pk32_bf6_f16.scales(32, F16, Bf6)
            v_cvt_scalef32_pk32_fp6_bf16.scales(32, Bf16, Fp6) v_cvt_scalef32_pk32_bf6_bf16.scales(32, Bf16, Bf6)
            "Scales and narrows 32 floats.";
    }
    Vop3 [V6] [V32X I32 F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk32_fp6_f32.scales(32, F32, Fp6).stochastic()
            v_cvt_scalef32_sr_pk32_bf6_f32.scales(32, F32, Bf6).stochastic() "Scales and narrows 32 floats.";
    }
    Vop3 [V6] [V16X I32 F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk32_fp6_f16.scales(32, F16, Fp6).stochastic()
            v_cvt_scalef32_sr_pk32_bf6_f16.scales(32, F16, Bf6).stochastic()
            v_cvt_scalef32_sr_pk32_fp6_bf16.scales(32, Bf16, Fp6).stochastic()
            v_cvt_scalef32_sr_pk32_bf6_bf16.scales(32, Bf16, Bf6).stochastic() "Scales and narrows 32 floats.";
    }
    Vop3 [V32X] [V6 F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk32_f32_fp6.scales(32, Fp6, F32) v_cvt_scalef32_pk32_f32_bf6.scales(32, Bf6, F32)
            "Widens and scales 32 floats.";
    }
    Vop3 [V16X] [V6 F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk32_f16_fp6.scales(32, Fp6, F16) v_cvt_scalef32_pk32_bf16_fp6.scales(32, Fp6, Bf16)
            v_cvt_scalef32_pk32_f16_bf6.scales(32, Bf6, F16) v_cvt_scalef32_pk32_bf16_bf6.scales(32, Bf6, Bf16)
            "Widens and scales 32 floats.";
    }

    // Packed and mixed precision.
    Vop3p [VP16] [P16 P16] [COMMUTES INT_CLAMP] {
        v_pk_add_u16.packs(v_add_u16) v_pk_add_i16.packs(v_add_i16) "Adds two pairs of 16-bit integers.";
        v_pk_mul_lo_u16.packs(v_mul_lo_u16) "Multiplies two pairs of 16-bit integers.";
        v_pk_min_i16.packs(v_min_i16) v_pk_min_u16.packs(v_min_u16) v_pk_max_i16.packs(v_max_i16)
            v_pk_max_u16.packs(v_max_u16) "The smaller or larger integer in each half.";
    }
    Vop3p [VP16] [P16 P16] [INT_CLAMP] {
        v_pk_sub_u16.packs(v_sub_u16) v_pk_sub_i16.packs(v_sub_i16) "Subtracts two pairs of 16-bit integers.";
        v_pk_lshlrev_b16.packs(v_lshlrev_b16).with(REVERSED) v_pk_lshrrev_b16.packs(v_lshrrev_b16).with(REVERSED)
            v_pk_ashrrev_i16.packs(v_ashrrev_i16).with(REVERSED) "Shifts each half of the second source by the first.";
    }
    Vop3p [VP16] [P16 P16 P16] [COMMUTES INT_CLAMP] {
        v_pk_mad_u16.packs(v_mad_u16) v_pk_mad_i16.packs(v_mad_i16) "Multiplies and adds in each half.";
    }
    Vop3p [VPF16] [PF16 PF16] [COMMUTES] {
        v_pk_add_f16.packs(v_add_f16) "Adds two pairs of f16.";
        v_pk_mul_f16.packs(v_mul_f16) "Multiplies two pairs of f16.";
        v_pk_min_f16.packs(v_min_f16) v_pk_max_f16.packs(v_max_f16) "The smaller or larger f16 in each half.";
    }
    Vop3p [VPF16] [PF16 PF16 PF16] [COMMUTES] { v_pk_fma_f16.packs(v_fma_f16) "a * b + c in each half."; }
    Vop3p [VPF16] [PF16 PF16 PF16] [COMMUTES; MINIMUM3] {
        v_pk_minimum3_f16.is(Minimum3, PackedF16) v_pk_maximum3_f16.is(Maximum3, PackedF16)
            "The smallest or largest of three f16 in each half; a NaN wins.";
    }
    Vop2 [VPF16] [PF16 PF16 OLDPF16] [COMMUTES OMOD] {
        v_pk_fmac_f16.packs(v_fma_f16) "Adds a * b to each half of the destination.";
    }
    Vop3p [VPF32] [PF32 PF32] [COMMUTES; PACKED_F32] {
        v_pk_add_f32.packs(v_add_f32) "Adds two pairs of f32.";
        v_pk_mul_f32.packs(v_mul_f32) "Multiplies two pairs of f32.";
    }
    Vop3p [VPF32] [PF32 PF32 PF32] [COMMUTES; PACKED_F32] {
        v_pk_fma_f32.packs(v_fma_f32) "a * b + c on pairs of f32.";
    }
    Vop3p [VPF32] [PF32 PF32] [; PACKED_F32] {
        v_pk_mov_b32.packs(v_mov_b32) "Makes a pair from one word of each source.";
    }
    Vop3p [VF32] [F32 F32 F32] [COMMUTES MIXED] { v_fma_mix_f32 "a * b + c; op_sel_hi marks the f16 sources."; }
    Vop3p [VF16] [F32 F32 F32 OLD] [COMMUTES KEEPS_HALF MIXED] {
        v_fma_mixlo_f16 v_fma_mixhi_f16 "a * b + c into one half; op_sel_hi marks the f16 sources.";
    }
    Vop3p [VF32] [PF16 PF16 F32] [COMMUTES DOT] { v_dot2_f32_f16 "Adds a dot product of f16 pairs."; }
    Vop3p [VF32] [PBF16 PBF16 F32] [COMMUTES DOT; BF16_DOTS] { v_dot2_f32_bf16 "Adds a dot product of bf16 pairs."; }
    Vop2 [VF32] [PBF16 PBF16 OLDF32] [COMMUTES DOT; BF16_DOTS] {
        v_dot2c_f32_bf16 "Adds a dot product of bf16 pairs to the destination.";
    }
    Vop3p [V] [P16 P16 I32] [COMMUTES DOT INT_CLAMP] {
        v_dot2_i32_i16 v_dot2_u32_u16 "Adds a dot product of 16-bit pairs.";
    }
    Vop3p [V] [I32 I32 I32] [COMMUTES DOT INT_CLAMP] {
        v_dot4_i32_i8 v_dot4_u32_u8 "Adds a dot product of four bytes.";
        v_dot8_i32_i4 v_dot8_u32_u4 "Adds a dot product of eight nibbles.";
    }
    Vop2 [VF32] [PF16 PF16 OLDF32] [COMMUTES DOT] { v_dot2c_f32_f16 "Adds a dot product to the destination."; }
    Vop2 [V] [I32 I32 OLD] [COMMUTES DOT INT_CLAMP] {
        v_dot2c_i32_i16 v_dot4c_i32_i8 v_dot8c_i32_i4 "Adds a dot product to the destination.";
    }

    // Matrix products: D = A * B + C. A name gives M x N x K, then the number of blocks.
    Mfma [D2] [D2 D2 C2F64] [CROSS_LANE; MFMA] {
        v_mfma_f64_4x4x4_4b_f64.multiplies(4, 4, 4, F64, F64) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D D C4] [CROSS_LANE; MFMA] {
        v_mfma_f32_4x4x1_16b_f32.multiplies(4, 1, 16, F32, F32) v_mfma_f32_16x16x4_f32.multiplies(16, 4, 1, F32, F32)
            v_mfma_i32_4x4x4_16b_i8.multiplies(4, 4, 16, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D2 D2 C4] [CROSS_LANE; MFMA] {
        v_mfma_f32_4x4x4_16b_f16.multiplies(4, 4, 16, F16, F16) v_mfma_f32_16x16x16_f16.multiplies(16, 16, 1, F16, F16)
            v_mfma_f32_4x4x4_16b_bf16.multiplies(4, 4, 16, Bf16, Bf16)
            v_mfma_f32_16x16x16_bf16.multiplies(16, 16, 1, Bf16, Bf16)
            v_mfma_f32_16x16x8_xf32.multiplies(16, 8, 1, Xf32, Xf32).needs(XF32)
            v_mfma_f32_16x16x32_bf8_bf8.multiplies(16, 32, 1, Bf8, Bf8).needs(FLOAT8)
            v_mfma_f32_16x16x32_bf8_fp8.multiplies(16, 32, 1, Bf8, Fp8).needs(FLOAT8)
            v_mfma_f32_16x16x32_fp8_bf8.multiplies(16, 32, 1, Fp8, Bf8).needs(FLOAT8)
            v_mfma_f32_16x16x32_fp8_fp8.multiplies(16, 32, 1, Fp8, Fp8).needs(FLOAT8)
            v_mfma_i32_16x16x32_i8.multiplies(16, 32, 1, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D8] [D2 D2 C8F64] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f64_16x16x4_f64.multiplies(16, 4, 1, F64, F64) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D16] [D D C16] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f32_16x16x1_4b_f32.multiplies(16, 1, 4, F32, F32) v_mfma_f32_32x32x2_f32.multiplies(32, 2, 1, F32, F32)
            v_mfma_i32_16x16x4_4b_i8.multiplies(16, 4, 4, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D16] [D2 D2 C16] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f32_16x16x4_4b_f16.multiplies(16, 4, 4, F16, F16) v_mfma_f32_32x32x8_f16.multiplies(32, 8, 1, F16, F16)
            v_mfma_f32_16x16x4_4b_bf16.multiplies(16, 4, 4, Bf16, Bf16)
            v_mfma_f32_32x32x8_bf16.multiplies(32, 8, 1, Bf16, Bf16)
            v_mfma_f32_32x32x4_xf32.multiplies(32, 4, 1, Xf32, Xf32).needs(XF32)
            v_mfma_f32_32x32x16_bf8_bf8.multiplies(32, 16, 1, Bf8, Bf8).needs(FLOAT8)
            v_mfma_f32_32x32x16_bf8_fp8.multiplies(32, 16, 1, Bf8, Fp8).needs(FLOAT8)
            v_mfma_f32_32x32x16_fp8_bf8.multiplies(32, 16, 1, Fp8, Bf8).needs(FLOAT8)
            v_mfma_f32_32x32x16_fp8_fp8.multiplies(32, 16, 1, Fp8, Fp8).needs(FLOAT8)
            v_mfma_i32_32x32x16_i8.multiplies(32, 16, 1, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D32] [D D C32] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f32_32x32x1_2b_f32.multiplies(32, 1, 2, F32, F32) v_mfma_i32_32x32x4_2b_i8.multiplies(32, 4, 2, I8, I8)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D32] [D2 D2 C32] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f32_32x32x4_2b_f16.multiplies(32, 4, 2, F16, F16)
            v_mfma_f32_32x32x4_2b_bf16.multiplies(32, 4, 2, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D4 D4 C4] [CROSS_LANE; DEEP_MFMA] {
        v_mfma_f32_16x16x32_f16.multiplies(16, 32, 1, F16, F16)
            v_mfma_f32_16x16x32_bf16.multiplies(16, 32, 1, Bf16, Bf16)
            v_mfma_i32_16x16x64_i8.multiplies(16, 64, 1, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D8 D8 C4] [CROSS_LANE CHOOSES_FORMATS; MICROSCALING] {
        v_mfma_f32_16x16x128_f8f6f4.multiplies(16, 128, 1, Fp8, Fp8)
            "Multiplies matrices in the formats that cbsz and blgp give, and adds.";
    }
    Mfma [D4] [D8 D8 C4 V V] [CROSS_LANE CHOOSES_FORMATS SCALED; MICROSCALING] {
        v_mfma_scale_f32_16x16x128_f8f6f4.multiplies(16, 128, 1, Fp8, Fp8)
            "Multiplies matrices with a scale for each 32 elements, and adds.";
    }
    Mfma [D16] [D4 D4 C16] [CROSS_LANE EARLY_CLOBBER; DEEP_MFMA] {
        v_mfma_f32_32x32x16_f16.multiplies(32, 16, 1, F16, F16)
            v_mfma_f32_32x32x16_bf16.multiplies(32, 16, 1, Bf16, Bf16)
            v_mfma_i32_32x32x32_i8.multiplies(32, 32, 1, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D16] [D8 D8 C16] [CROSS_LANE CHOOSES_FORMATS EARLY_CLOBBER; MICROSCALING] {
        v_mfma_f32_32x32x64_f8f6f4.multiplies(32, 64, 1, Fp8, Fp8)
            "Multiplies matrices in the formats that cbsz and blgp give, and adds.";
    }
    Mfma [D16] [D8 D8 C16 V V] [CROSS_LANE CHOOSES_FORMATS SCALED EARLY_CLOBBER; MICROSCALING] {
        v_mfma_scale_f32_32x32x64_f8f6f4.multiplies(32, 64, 1, Fp8, Fp8)
            "Multiplies matrices with a scale for each 32 elements, and adds.";
    }
    Vop3p [] [I32 I32] [SIDE_EFFECT; MICROSCALING] { v_mfma_ld_scale_b32 "The first half of a scaled MFMA."; }

    // Sparse products. A holds two of every four elements, and the third source says which.
    Mfma [D4] [D2 D4 V OLDD4] [CROSS_LANE; SPARSE_MFMA] {
        v_smfmac_f32_16x16x32_f16.multiplies(16, 32, 1, F16, F16).sparse()
            v_smfmac_f32_16x16x32_bf16.multiplies(16, 32, 1, Bf16, Bf16).sparse()
            v_smfmac_i32_16x16x64_i8.multiplies(16, 64, 1, I8, I8).sparse()
            v_smfmac_f32_16x16x64_bf8_bf8.multiplies(16, 64, 1, Bf8, Bf8).sparse()
            v_smfmac_f32_16x16x64_bf8_fp8.multiplies(16, 64, 1, Bf8, Fp8).sparse()
            v_smfmac_f32_16x16x64_fp8_bf8.multiplies(16, 64, 1, Fp8, Bf8).sparse()
            v_smfmac_f32_16x16x64_fp8_fp8.multiplies(16, 64, 1, Fp8, Fp8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [D16] [D2 D4 V OLDD16] [CROSS_LANE; SPARSE_MFMA] {
        v_smfmac_f32_32x32x16_f16.multiplies(32, 16, 1, F16, F16).sparse()
            v_smfmac_f32_32x32x16_bf16.multiplies(32, 16, 1, Bf16, Bf16).sparse()
            v_smfmac_i32_32x32x32_i8.multiplies(32, 32, 1, I8, I8).sparse()
            v_smfmac_f32_32x32x32_bf8_bf8.multiplies(32, 32, 1, Bf8, Bf8).sparse()
            v_smfmac_f32_32x32x32_bf8_fp8.multiplies(32, 32, 1, Bf8, Fp8).sparse()
            v_smfmac_f32_32x32x32_fp8_bf8.multiplies(32, 32, 1, Fp8, Bf8).sparse()
            v_smfmac_f32_32x32x32_fp8_fp8.multiplies(32, 32, 1, Fp8, Fp8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [D4] [D4 D8 V OLDD4] [CROSS_LANE; DEEP_MFMA] {
        v_smfmac_f32_16x16x64_f16.multiplies(16, 64, 1, F16, F16).sparse()
            v_smfmac_f32_16x16x64_bf16.multiplies(16, 64, 1, Bf16, Bf16).sparse()
            v_smfmac_i32_16x16x128_i8.multiplies(16, 128, 1, I8, I8).sparse()
            v_smfmac_f32_16x16x128_bf8_bf8.multiplies(16, 128, 1, Bf8, Bf8).sparse()
            v_smfmac_f32_16x16x128_bf8_fp8.multiplies(16, 128, 1, Bf8, Fp8).sparse()
            v_smfmac_f32_16x16x128_fp8_bf8.multiplies(16, 128, 1, Fp8, Bf8).sparse()
            v_smfmac_f32_16x16x128_fp8_fp8.multiplies(16, 128, 1, Fp8, Fp8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [D16] [D4 D8 V OLDD16] [CROSS_LANE; DEEP_MFMA] {
        v_smfmac_f32_32x32x32_f16.multiplies(32, 32, 1, F16, F16).sparse()
            v_smfmac_f32_32x32x32_bf16.multiplies(32, 32, 1, Bf16, Bf16).sparse()
            v_smfmac_i32_32x32x64_i8.multiplies(32, 64, 1, I8, I8).sparse()
            v_smfmac_f32_32x32x64_bf8_bf8.multiplies(32, 64, 1, Bf8, Bf8).sparse()
            v_smfmac_f32_32x32x64_bf8_fp8.multiplies(32, 64, 1, Bf8, Fp8).sparse()
            v_smfmac_f32_32x32x64_fp8_bf8.multiplies(32, 64, 1, Fp8, Bf8).sparse()
            v_smfmac_f32_32x32x64_fp8_fp8.multiplies(32, 64, 1, Fp8, Fp8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }

    // Local memory.
    Ds [D] [V] [LOADS] {
        ds_read_u8.loads(1) ds_read_i8.loads_signed(1) "Loads and extends a byte of LDS.";
        ds_read_u16.loads(2) ds_read_i16.loads_signed(2) "Loads and extends 2 bytes of LDS.";
        ds_read_b32.loads(4) "Loads 4 bytes of LDS.";
    }
    Ds [D2] [V] [LOADS] {
        ds_read_b64.loads(8) "Loads 8 bytes of LDS.";
        ds_read2_b32.loads(4).twice(1) ds_read2st64_b32.loads(4).twice(64)
            "Loads 4 bytes of LDS at each of two offsets.";
    }
    Ds [D3] [V] [LOADS] { ds_read_b96.loads(12) "Loads 12 bytes of LDS."; }
    Ds [D4] [V] [LOADS] {
        ds_read_b128.loads(16) "Loads 16 bytes of LDS.";
        ds_read2_b64.loads(8).twice(1) ds_read2st64_b64.loads(8).twice(64)
            "Loads 8 bytes of LDS at each of two offsets.";
    }
    Ds [D] [V OLDD] [LOADS] {
        ds_read_u8_d16.loads_half(1, unsigned, low) ds_read_u8_d16_hi.loads_half(1, unsigned, high)
            ds_read_i8_d16.loads_half(1, signed, low) ds_read_i8_d16_hi.loads_half(1, signed, high)
            ds_read_u16_d16.loads_half(2, unsigned, low) ds_read_u16_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Ds [D] [] [LOADS READS_M0] { ds_read_addtid_b32.loads(4) "Loads from LDS at m0 plus 4 bytes for each lane."; }
    Ds [] [D] [STORES READS_M0] { ds_write_addtid_b32.stores(4) "Stores in LDS at m0 plus 4 bytes for each lane."; }
    Ds [D2] [V] [LOADS CROSS_LANE; TRANSPOSING_LDS_READS] {
        ds_read_b64_tr_b4.transposes(8, 4) ds_read_b64_tr_b8.transposes(8, 8) ds_read_b64_tr_b16.transposes(8, 16)
            "Loads from LDS, and transposes among 16 lanes.";
    }
    Ds [D3] [V] [LOADS CROSS_LANE; TRANSPOSING_LDS_READS] {
        ds_read_b96_tr_b6.transposes(12, 6) "Loads from LDS, and transposes among 16 lanes.";
    }
    Ds [] [V D] [STORES] {
        ds_write_b8.stores(1) ds_write_b16.stores(2) ds_write_b32.stores(4)
            "Stores a register's low 1, 2 or 4 bytes in LDS.";
        ds_write_b8_d16_hi.stores_high(1) ds_write_b16_d16_hi.stores_high(2)
            "Stores from a register's high half in LDS.";
    }
    Ds [] [V D2] [STORES] { ds_write_b64.stores(8) "Stores 8 bytes in LDS."; }
    Ds [] [V D3] [STORES] { ds_write_b96.stores(12) "Stores 12 bytes in LDS."; }
    Ds [] [V D4] [STORES] { ds_write_b128.stores(16) "Stores 16 bytes in LDS."; }
    Ds [] [V D D] [STORES] {
        ds_write2_b32.stores(4).twice(1) ds_write2st64_b32.stores(4).twice(64)
            "Stores 4 bytes at each of two LDS offsets.";
    }
    Ds [] [V D2 D2] [STORES] {
        ds_write2_b64.stores(8).twice(1) ds_write2st64_b64.stores(8).twice(64)
            "Stores 8 bytes at each of two LDS offsets.";
    }
    Ds [D] [V] [CROSS_LANE] { ds_swizzle_b32 "Shuffles lanes by a fixed pattern."; }
    Ds [D] [V D] [CROSS_LANE] {
        ds_bpermute_b32 "Each lane reads from the lane at address / 4.";
        ds_permute_b32 "Each lane sends to the lane at address / 4.";
    }
    Ds [] [V D] [LOADS STORES] {
        ds_add_u32.atomic(Add, U32) ds_sub_u32.atomic(Sub, U32) ds_rsub_u32.atomic(SubRev, U32)
            ds_inc_u32.atomic(Increment, U32) ds_dec_u32.atomic(Decrement, U32) ds_min_u32.atomic(Min, U32)
            ds_max_u32.atomic(Max, U32) ds_min_i32.atomic(Min, I32) ds_max_i32.atomic(Max, I32)
            ds_and_b32.atomic(And, U32) ds_or_b32.atomic(Or, U32) ds_xor_b32.atomic(Xor, U32)
            ds_add_f32.atomic(Add, F32) ds_min_f32.atomic(Min, F32) ds_max_f32.atomic(Max, F32)
            ds_pk_add_f16.atomic(Add, PackedF16) ds_pk_add_bf16.atomic(Add, PackedBf16) "Updates LDS atomically.";
    }
    Ds [D] [V D] [LOADS STORES] {
        ds_add_rtn_u32.atomic(Add, U32) ds_sub_rtn_u32.atomic(Sub, U32) ds_rsub_rtn_u32.atomic(SubRev, U32)
            ds_inc_rtn_u32.atomic(Increment, U32) ds_dec_rtn_u32.atomic(Decrement, U32) ds_min_rtn_u32.atomic(Min, U32)
            ds_max_rtn_u32.atomic(Max, U32) ds_min_rtn_i32.atomic(Min, I32) ds_max_rtn_i32.atomic(Max, I32)
            ds_and_rtn_b32.atomic(And, U32) ds_or_rtn_b32.atomic(Or, U32) ds_xor_rtn_b32.atomic(Xor, U32)
            ds_add_rtn_f32.atomic(Add, F32) ds_min_rtn_f32.atomic(Min, F32) ds_max_rtn_f32.atomic(Max, F32)
            ds_pk_add_rtn_f16.atomic(Add, PackedF16) ds_pk_add_rtn_bf16.atomic(Add, PackedBf16)
            ds_wrxchg_rtn_b32.atomic(Swap, U32) "Updates LDS atomically and returns the old value.";
    }
    Ds [] [V D D] [LOADS STORES] {
        ds_cmpst_b32.atomic(CompareSwap, U32) "Stores the last operand if LDS holds the one before.";
    }
    Ds [D] [V D D] [LOADS STORES] {
        ds_cmpst_rtn_b32.atomic(CompareSwap, U32)
            "Stores the last operand if LDS holds the one before, and returns the old value.";
    }
    Ds [] [V D2] [LOADS STORES] {
        ds_add_u64.atomic(Add, U64) ds_sub_u64.atomic(Sub, U64) ds_rsub_u64.atomic(SubRev, U64)
            ds_inc_u64.atomic(Increment, U64) ds_dec_u64.atomic(Decrement, U64) ds_min_u64.atomic(Min, U64)
            ds_max_u64.atomic(Max, U64) ds_min_i64.atomic(Min, I64) ds_max_i64.atomic(Max, I64)
            ds_and_b64.atomic(And, U64) ds_or_b64.atomic(Or, U64) ds_xor_b64.atomic(Xor, U64)
            ds_add_f64.atomic(Add, F64) ds_min_f64.atomic(Min, F64) ds_max_f64.atomic(Max, F64)
            "Updates LDS atomically.";
    }
    Ds [D2] [V D2] [LOADS STORES] {
        ds_add_rtn_u64.atomic(Add, U64) ds_sub_rtn_u64.atomic(Sub, U64) ds_rsub_rtn_u64.atomic(SubRev, U64)
            ds_inc_rtn_u64.atomic(Increment, U64) ds_dec_rtn_u64.atomic(Decrement, U64) ds_min_rtn_u64.atomic(Min, U64)
            ds_max_rtn_u64.atomic(Max, U64) ds_min_rtn_i64.atomic(Min, I64) ds_max_rtn_i64.atomic(Max, I64)
            ds_and_rtn_b64.atomic(And, U64) ds_or_rtn_b64.atomic(Or, U64) ds_xor_rtn_b64.atomic(Xor, U64)
            ds_add_rtn_f64.atomic(Add, F64) ds_min_rtn_f64.atomic(Min, F64) ds_max_rtn_f64.atomic(Max, F64)
            ds_wrxchg_rtn_b64.atomic(Swap, U64) "Updates LDS atomically and returns the old value.";
    }
    Ds [] [V D2 D2] [LOADS STORES] {
        ds_cmpst_b64.atomic(CompareSwap, U64) "Stores the last operand if LDS holds the one before.";
    }
    Ds [D2] [V D2 D2] [LOADS STORES] {
        ds_cmpst_rtn_b64.atomic(CompareSwap, U64)
            "Stores the last operand if LDS holds the one before, and returns the old value.";
    }
    Ds [] [V D D] [LOADS STORES] {
        ds_cmpst_f32.atomic(CompareSwap, F32) "Stores the last operand if LDS holds a float equal to the one before.";
        ds_mskor_b32 "Clears the bits of one operand in LDS, and sets those of the other.";
    }
    Ds [D] [V D D] [LOADS STORES] {
        ds_cmpst_rtn_f32.atomic(CompareSwap, F32) ds_mskor_rtn_b32 ds_wrap_rtn_b32
            "Updates LDS atomically and returns the old value.";
    }
    Ds [D2] [V D D] [LOADS STORES] {
        ds_wrxchg2_rtn_b32.atomic(Swap, U32).twice(1) ds_wrxchg2st64_rtn_b32.atomic(Swap, U32).twice(64)
            "Swaps with LDS at each of two offsets.";
    }
    Ds [] [V D2 D2] [LOADS STORES] {
        ds_cmpst_f64.atomic(CompareSwap, F64) "Stores the last operand if LDS holds a float equal to the one before.";
        ds_mskor_b64 "Clears the bits of one operand in LDS, and sets those of the other.";
    }
    Ds [D2] [V D2 D2] [LOADS STORES] {
        ds_cmpst_rtn_f64.atomic(CompareSwap, F64) ds_mskor_rtn_b64 "Updates LDS atomically and returns the old value.";
    }
    Ds [D4] [V D2 D2] [LOADS STORES] {
        ds_wrxchg2_rtn_b64.atomic(Swap, U64).twice(1) ds_wrxchg2st64_rtn_b64.atomic(Swap, U64).twice(64)
            "Swaps with LDS at each of two offsets.";
    }
    Ds [D2] [V D2] [LOADS STORES] { ds_condxchg32_rtn_b64 "Swaps each word whose top bit is set with LDS."; }
    Ds [D] [] [LOADS STORES READS_M0 CROSS_LANE] {
        ds_append ds_consume "Moves a counter in LDS by the number of active lanes, and returns its old value.";
    }
    Ds [] [] [SIDE_EFFECT] { ds_nop "Does nothing."; }
    Ds [] [D] [SIDE_EFFECT GWS READS_M0] {
        ds_gws_init "Sets up a barrier or a semaphore for the whole GPU.";
        ds_gws_barrier "Waits at a barrier for the whole GPU.";
        ds_gws_sema_br "Releases several waves from a semaphore.";
    }
    Ds [] [] [SIDE_EFFECT GWS READS_M0] {
        ds_gws_sema_v ds_gws_sema_p ds_gws_sema_release_all "Signals, takes or opens a semaphore for the whole GPU.";
    }

    // Global memory. An atomic's `_rtn` row shares the mnemonic of the plain one, and adds `sc0`.
    Global [D] [VADDR2 SADDR2] [LOADS] {
        global_load_ubyte.loads(1) global_load_sbyte.loads_signed(1) "Loads and extends a byte of global memory.";
        global_load_ushort.loads(2) global_load_sshort.loads_signed(2) "Loads and extends 2 bytes of global memory.";
        global_load_dword.loads(4) "Loads 4 bytes of global memory.";
    }
    Global [D2] [VADDR2 SADDR2] [LOADS] { global_load_dwordx2.loads(8) "Loads 8 bytes of global memory."; }
    Global [D3] [VADDR2 SADDR2] [LOADS] { global_load_dwordx3.loads(12) "Loads 12 bytes of global memory."; }
    Global [D4] [VADDR2 SADDR2] [LOADS] { global_load_dwordx4.loads(16) "Loads 16 bytes of global memory."; }
    Global [D] [VADDR2 SADDR2 OLDD] [LOADS] {
        global_load_ubyte_d16.loads_half(1, unsigned, low) global_load_ubyte_d16_hi.loads_half(1, unsigned, high)
            global_load_sbyte_d16.loads_half(1, signed, low) global_load_sbyte_d16_hi.loads_half(1, signed, high)
            global_load_short_d16.loads_half(2, unsigned, low) global_load_short_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Global [] [VADDR2 SADDR2] [LOADS TO_LDS READS_M0] {
        global_load_lds_ubyte.loads_lds(1, unsigned) global_load_lds_sbyte.loads_lds(1, signed)
            global_load_lds_ushort.loads_lds(2, unsigned) global_load_lds_sshort.loads_lds(2, signed)
            global_load_lds_dword.loads_lds(4, unsigned) "Loads into LDS, at m0 plus 4 bytes for each lane.";
    }
    Global [] [VADDR2 SADDR2] [LOADS TO_LDS READS_M0; WIDE_LOADS_TO_LDS] {
        global_load_lds_dwordx3.loads_lds(12, unsigned) global_load_lds_dwordx4.loads_lds(16, unsigned)
            "Loads into LDS, at m0 plus 16 bytes for each lane.";
    }
    Global [] [VADDR2 D SADDR2] [STORES] {
        global_store_byte.stores(1) global_store_short.stores(2) global_store_dword.stores(4)
            "Stores 1, 2 or 4 bytes in global memory.";
        global_store_byte_d16_hi.stores_high(1) global_store_short_d16_hi.stores_high(2)
            "Stores from a register's high half.";
    }
    Global [] [VADDR2 D2 SADDR2] [STORES] { global_store_dwordx2.stores(8) "Stores 8 bytes in global memory."; }
    Global [] [VADDR2 D3 SADDR2] [STORES] { global_store_dwordx3.stores(12) "Stores 12 bytes in global memory."; }
    Global [] [VADDR2 D4 SADDR2] [STORES] { global_store_dwordx4.stores(16) "Stores 16 bytes in global memory."; }
    Global [] [VADDR2 D SADDR2] [LOADS STORES] {
        global_atomic_swap.atomic(Swap, U32) global_atomic_add.atomic(Add, U32) global_atomic_sub.atomic(Sub, U32)
            global_atomic_smin.atomic(Min, I32) global_atomic_umin.atomic(Min, U32) global_atomic_smax.atomic(Max, I32)
            global_atomic_umax.atomic(Max, U32) global_atomic_and.atomic(And, U32) global_atomic_or.atomic(Or, U32)
            global_atomic_xor.atomic(Xor, U32) global_atomic_inc.atomic(Increment, U32)
            global_atomic_dec.atomic(Decrement, U32) global_atomic_add_f32.atomic(Add, F32)
            global_atomic_pk_add_f16.atomic(Add, PackedF16) global_atomic_pk_add_bf16.atomic(Add, PackedBf16)
            "Updates global memory atomically.";
    }
    Global [D] [VADDR2 D SADDR2] [LOADS STORES] {
        global_atomic_swap_rtn.atomic(Swap, U32) global_atomic_add_rtn.atomic(Add, U32)
            global_atomic_sub_rtn.atomic(Sub, U32) global_atomic_smin_rtn.atomic(Min, I32)
            global_atomic_umin_rtn.atomic(Min, U32) global_atomic_smax_rtn.atomic(Max, I32)
            global_atomic_umax_rtn.atomic(Max, U32) global_atomic_and_rtn.atomic(And, U32)
            global_atomic_or_rtn.atomic(Or, U32) global_atomic_xor_rtn.atomic(Xor, U32)
            global_atomic_inc_rtn.atomic(Increment, U32) global_atomic_dec_rtn.atomic(Decrement, U32)
            global_atomic_add_f32_rtn.atomic(Add, F32) global_atomic_pk_add_f16_rtn.atomic(Add, PackedF16)
            global_atomic_pk_add_bf16_rtn.atomic(Add, PackedBf16)
            "Updates global memory atomically. Returns the old value.";
    }
    Global [] [VADDR2 D2 SADDR2] [LOADS STORES] {
        global_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Global [D] [VADDR2 D2 SADDR2] [LOADS STORES] {
        global_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Global [] [VADDR2 D2 SADDR2] [LOADS STORES] {
        global_atomic_swap_x2.atomic(Swap, U64) global_atomic_add_x2.atomic(Add, U64)
            global_atomic_sub_x2.atomic(Sub, U64) global_atomic_smin_x2.atomic(Min, I64)
            global_atomic_umin_x2.atomic(Min, U64) global_atomic_smax_x2.atomic(Max, I64)
            global_atomic_umax_x2.atomic(Max, U64) global_atomic_and_x2.atomic(And, U64)
            global_atomic_or_x2.atomic(Or, U64) global_atomic_xor_x2.atomic(Xor, U64)
            global_atomic_inc_x2.atomic(Increment, U64) global_atomic_dec_x2.atomic(Decrement, U64)
            global_atomic_add_f64.atomic(Add, F64) global_atomic_min_f64.atomic(Min, F64)
            global_atomic_max_f64.atomic(Max, F64) "Updates global memory atomically.";
    }
    Global [D2] [VADDR2 D2 SADDR2] [LOADS STORES] {
        global_atomic_swap_x2_rtn.atomic(Swap, U64) global_atomic_add_x2_rtn.atomic(Add, U64)
            global_atomic_sub_x2_rtn.atomic(Sub, U64) global_atomic_smin_x2_rtn.atomic(Min, I64)
            global_atomic_umin_x2_rtn.atomic(Min, U64) global_atomic_smax_x2_rtn.atomic(Max, I64)
            global_atomic_umax_x2_rtn.atomic(Max, U64) global_atomic_and_x2_rtn.atomic(And, U64)
            global_atomic_or_x2_rtn.atomic(Or, U64) global_atomic_xor_x2_rtn.atomic(Xor, U64)
            global_atomic_inc_x2_rtn.atomic(Increment, U64) global_atomic_dec_x2_rtn.atomic(Decrement, U64)
            global_atomic_add_f64_rtn.atomic(Add, F64) global_atomic_min_f64_rtn.atomic(Min, F64)
            global_atomic_max_f64_rtn.atomic(Max, F64) "Updates global memory atomically. Returns the old value.";
    }
    Global [] [VADDR2 D4 SADDR2] [LOADS STORES] {
        global_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Global [D2] [VADDR2 D4 SADDR2] [LOADS STORES] {
        global_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }

    // Flat addresses, which may point into global, local or private memory.
    Flat [D] [V2] [LOADS] {
        flat_load_ubyte.loads(1) flat_load_sbyte.loads_signed(1) "Loads and extends a byte of any memory.";
        flat_load_ushort.loads(2) flat_load_sshort.loads_signed(2) "Loads and extends 2 bytes of any memory.";
        flat_load_dword.loads(4) "Loads 4 bytes of any memory.";
    }
    Flat [D2] [V2] [LOADS] { flat_load_dwordx2.loads(8) "Loads 8 bytes of any memory."; }
    Flat [D3] [V2] [LOADS] { flat_load_dwordx3.loads(12) "Loads 12 bytes of any memory."; }
    Flat [D4] [V2] [LOADS] { flat_load_dwordx4.loads(16) "Loads 16 bytes of any memory."; }
    Flat [D] [V2 OLDD] [LOADS] {
        flat_load_ubyte_d16.loads_half(1, unsigned, low) flat_load_ubyte_d16_hi.loads_half(1, unsigned, high)
            flat_load_sbyte_d16.loads_half(1, signed, low) flat_load_sbyte_d16_hi.loads_half(1, signed, high)
            flat_load_short_d16.loads_half(2, unsigned, low) flat_load_short_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Flat [] [V2 D] [STORES] {
        flat_store_byte.stores(1) flat_store_short.stores(2) flat_store_dword.stores(4)
            "Stores 1, 2 or 4 bytes in any memory.";
        flat_store_byte_d16_hi.stores_high(1) flat_store_short_d16_hi.stores_high(2)
            "Stores from a register's high half.";
    }
    Flat [] [V2 D2] [STORES] { flat_store_dwordx2.stores(8) "Stores 8 bytes in any memory."; }
    Flat [] [V2 D3] [STORES] { flat_store_dwordx3.stores(12) "Stores 12 bytes in any memory."; }
    Flat [] [V2 D4] [STORES] { flat_store_dwordx4.stores(16) "Stores 16 bytes in any memory."; }
    Flat [] [V2 D] [LOADS STORES] {
        flat_atomic_swap.atomic(Swap, U32) flat_atomic_add.atomic(Add, U32) flat_atomic_sub.atomic(Sub, U32)
            flat_atomic_smin.atomic(Min, I32) flat_atomic_umin.atomic(Min, U32) flat_atomic_smax.atomic(Max, I32)
            flat_atomic_umax.atomic(Max, U32) flat_atomic_and.atomic(And, U32) flat_atomic_or.atomic(Or, U32)
            flat_atomic_xor.atomic(Xor, U32) flat_atomic_inc.atomic(Increment, U32)
            flat_atomic_dec.atomic(Decrement, U32) flat_atomic_add_f32.atomic(Add, F32)
            flat_atomic_pk_add_f16.atomic(Add, PackedF16) flat_atomic_pk_add_bf16.atomic(Add, PackedBf16)
            "Updates any memory atomically.";
    }
    Flat [D] [V2 D] [LOADS STORES] {
        flat_atomic_swap_rtn.atomic(Swap, U32) flat_atomic_add_rtn.atomic(Add, U32) flat_atomic_sub_rtn.atomic(Sub, U32)
            flat_atomic_smin_rtn.atomic(Min, I32) flat_atomic_umin_rtn.atomic(Min, U32)
            flat_atomic_smax_rtn.atomic(Max, I32) flat_atomic_umax_rtn.atomic(Max, U32)
            flat_atomic_and_rtn.atomic(And, U32) flat_atomic_or_rtn.atomic(Or, U32) flat_atomic_xor_rtn.atomic(Xor, U32)
            flat_atomic_inc_rtn.atomic(Increment, U32) flat_atomic_dec_rtn.atomic(Decrement, U32)
            flat_atomic_add_f32_rtn.atomic(Add, F32) flat_atomic_pk_add_f16_rtn.atomic(Add, PackedF16)
            flat_atomic_pk_add_bf16_rtn.atomic(Add, PackedBf16) "Updates any memory atomically. Returns the old value.";
    }
    Flat [] [V2 D2] [LOADS STORES] {
        flat_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Flat [D] [V2 D2] [LOADS STORES] {
        flat_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Flat [] [V2 D2] [LOADS STORES] {
        flat_atomic_swap_x2.atomic(Swap, U64) flat_atomic_add_x2.atomic(Add, U64) flat_atomic_sub_x2.atomic(Sub, U64)
            flat_atomic_smin_x2.atomic(Min, I64) flat_atomic_umin_x2.atomic(Min, U64)
            flat_atomic_smax_x2.atomic(Max, I64) flat_atomic_umax_x2.atomic(Max, U64)
            flat_atomic_and_x2.atomic(And, U64) flat_atomic_or_x2.atomic(Or, U64) flat_atomic_xor_x2.atomic(Xor, U64)
            flat_atomic_inc_x2.atomic(Increment, U64) flat_atomic_dec_x2.atomic(Decrement, U64)
            flat_atomic_add_f64.atomic(Add, F64) flat_atomic_min_f64.atomic(Min, F64)
            flat_atomic_max_f64.atomic(Max, F64) "Updates any memory atomically.";
    }
    Flat [D2] [V2 D2] [LOADS STORES] {
        flat_atomic_swap_x2_rtn.atomic(Swap, U64) flat_atomic_add_x2_rtn.atomic(Add, U64)
            flat_atomic_sub_x2_rtn.atomic(Sub, U64) flat_atomic_smin_x2_rtn.atomic(Min, I64)
            flat_atomic_umin_x2_rtn.atomic(Min, U64) flat_atomic_smax_x2_rtn.atomic(Max, I64)
            flat_atomic_umax_x2_rtn.atomic(Max, U64) flat_atomic_and_x2_rtn.atomic(And, U64)
            flat_atomic_or_x2_rtn.atomic(Or, U64) flat_atomic_xor_x2_rtn.atomic(Xor, U64)
            flat_atomic_inc_x2_rtn.atomic(Increment, U64) flat_atomic_dec_x2_rtn.atomic(Decrement, U64)
            flat_atomic_add_f64_rtn.atomic(Add, F64) flat_atomic_min_f64_rtn.atomic(Min, F64)
            flat_atomic_max_f64_rtn.atomic(Max, F64) "Updates any memory atomically. Returns the old value.";
    }
    Flat [] [V2 D4] [LOADS STORES] {
        flat_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Flat [D2] [V2 D4] [LOADS STORES] {
        flat_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }

    // Private memory.
    Scratch [D] [VADDR SADDR] [LOADS] {
        scratch_load_ubyte.loads(1) scratch_load_sbyte.loads_signed(1) "Loads and extends a byte of private memory.";
        scratch_load_ushort.loads(2) scratch_load_sshort.loads_signed(2) "Loads and extends 2 bytes of private memory.";
        scratch_load_dword.loads(4) "Loads 4 bytes of private memory.";
    }
    Scratch [D2] [VADDR SADDR] [LOADS] { scratch_load_dwordx2.loads(8) "Loads 8 bytes of private memory."; }
    Scratch [D3] [VADDR SADDR] [LOADS] { scratch_load_dwordx3.loads(12) "Loads 12 bytes of private memory."; }
    Scratch [D4] [VADDR SADDR] [LOADS] { scratch_load_dwordx4.loads(16) "Loads 16 bytes of private memory."; }
    Scratch [D] [VADDR SADDR OLDD] [LOADS] {
        scratch_load_ubyte_d16.loads_half(1, unsigned, low) scratch_load_ubyte_d16_hi.loads_half(1, unsigned, high)
            scratch_load_sbyte_d16.loads_half(1, signed, low) scratch_load_sbyte_d16_hi.loads_half(1, signed, high)
            scratch_load_short_d16.loads_half(2, unsigned, low) scratch_load_short_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Scratch [] [VADDR SADDR] [LOADS TO_LDS READS_M0] {
        scratch_load_lds_ubyte.loads_lds(1, unsigned) scratch_load_lds_sbyte.loads_lds(1, signed)
            scratch_load_lds_ushort.loads_lds(2, unsigned) scratch_load_lds_sshort.loads_lds(2, signed)
            scratch_load_lds_dword.loads_lds(4, unsigned) "Loads into LDS, at m0 plus 4 bytes for each lane.";
    }
    Scratch [] [VADDR D SADDR] [STORES] {
        scratch_store_byte.stores(1) scratch_store_short.stores(2) scratch_store_dword.stores(4)
            "Stores 1, 2 or 4 bytes in private memory.";
        scratch_store_byte_d16_hi.stores_high(1) scratch_store_short_d16_hi.stores_high(2)
            "Stores from a register's high half.";
    }
    Scratch [] [VADDR D2 SADDR] [STORES] { scratch_store_dwordx2.stores(8) "Stores 8 bytes in private memory."; }
    Scratch [] [VADDR D3 SADDR] [STORES] { scratch_store_dwordx3.stores(12) "Stores 12 bytes in private memory."; }
    Scratch [] [VADDR D4 SADDR] [STORES] { scratch_store_dwordx4.stores(16) "Stores 16 bytes in private memory."; }

    // Buffers: an offset, a resource and a scalar offset. An `_lds` row shares the plain one's mnemonic, and adds `lds`.
    Buffer [D] [VADDR S4 SS] [LOADS] {
        buffer_load_ubyte.loads(1) buffer_load_sbyte.loads_signed(1) "Loads and extends a byte of a buffer.";
        buffer_load_ushort.loads(2) buffer_load_sshort.loads_signed(2) "Loads and extends 2 bytes of a buffer.";
        buffer_load_dword.loads(4) "Loads 4 bytes of a buffer.";
    }
    Buffer [D2] [VADDR S4 SS] [LOADS] { buffer_load_dwordx2.loads(8) "Loads 8 bytes of a buffer."; }
    Buffer [D3] [VADDR S4 SS] [LOADS] { buffer_load_dwordx3.loads(12) "Loads 12 bytes of a buffer."; }
    Buffer [D4] [VADDR S4 SS] [LOADS] { buffer_load_dwordx4.loads(16) "Loads 16 bytes of a buffer."; }
    Buffer [D] [VADDR S4 SS OLDD] [LOADS] {
        buffer_load_ubyte_d16.loads_half(1, unsigned, low) buffer_load_ubyte_d16_hi.loads_half(1, unsigned, high)
            buffer_load_sbyte_d16.loads_half(1, signed, low) buffer_load_sbyte_d16_hi.loads_half(1, signed, high)
            buffer_load_short_d16.loads_half(2, unsigned, low) buffer_load_short_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Buffer [] [VADDR S4 SS] [LOADS TO_LDS READS_M0] {
        buffer_load_ubyte_lds.loads_lds(1, unsigned) buffer_load_sbyte_lds.loads_lds(1, signed)
            buffer_load_ushort_lds.loads_lds(2, unsigned) buffer_load_sshort_lds.loads_lds(2, signed)
            buffer_load_dword_lds.loads_lds(4, unsigned) buffer_load_format_x_lds
            "Loads into LDS, at m0 plus 4 bytes for each lane.";
    }
    Buffer [] [VADDR S4 SS] [LOADS TO_LDS READS_M0; WIDE_LOADS_TO_LDS] {
        buffer_load_dwordx3_lds.loads_lds(12, unsigned) buffer_load_dwordx4_lds.loads_lds(16, unsigned)
            "Loads into LDS, at m0 plus 16 bytes for each lane.";
    }
    Buffer [] [D VADDR S4 SS] [STORES] {
        buffer_store_byte.stores(1) buffer_store_short.stores(2) buffer_store_dword.stores(4)
            "Stores 1, 2 or 4 bytes in a buffer.";
        buffer_store_byte_d16_hi.stores_high(1) buffer_store_short_d16_hi.stores_high(2)
            "Stores from a register's high half.";
    }
    Buffer [] [D2 VADDR S4 SS] [STORES] { buffer_store_dwordx2.stores(8) "Stores 8 bytes in a buffer."; }
    Buffer [] [D3 VADDR S4 SS] [STORES] { buffer_store_dwordx3.stores(12) "Stores 12 bytes in a buffer."; }
    Buffer [] [D4 VADDR S4 SS] [STORES] { buffer_store_dwordx4.stores(16) "Stores 16 bytes in a buffer."; }
    Buffer [] [D VADDR S4 SS] [LOADS STORES] {
        buffer_atomic_swap.atomic(Swap, U32) buffer_atomic_add.atomic(Add, U32) buffer_atomic_sub.atomic(Sub, U32)
            buffer_atomic_smin.atomic(Min, I32) buffer_atomic_umin.atomic(Min, U32) buffer_atomic_smax.atomic(Max, I32)
            buffer_atomic_umax.atomic(Max, U32) buffer_atomic_and.atomic(And, U32) buffer_atomic_or.atomic(Or, U32)
            buffer_atomic_xor.atomic(Xor, U32) buffer_atomic_inc.atomic(Increment, U32)
            buffer_atomic_dec.atomic(Decrement, U32) buffer_atomic_add_f32.atomic(Add, F32)
            buffer_atomic_pk_add_f16.atomic(Add, PackedF16)
            buffer_atomic_pk_add_bf16.atomic(Add, PackedBf16).needs(BUFFER_ADD_BF16) "Updates a buffer atomically.";
    }
    Buffer [D] [VADDR S4 SS OLDD] [LOADS STORES] {
        buffer_atomic_swap_rtn.atomic(Swap, U32) buffer_atomic_add_rtn.atomic(Add, U32)
            buffer_atomic_sub_rtn.atomic(Sub, U32) buffer_atomic_smin_rtn.atomic(Min, I32)
            buffer_atomic_umin_rtn.atomic(Min, U32) buffer_atomic_smax_rtn.atomic(Max, I32)
            buffer_atomic_umax_rtn.atomic(Max, U32) buffer_atomic_and_rtn.atomic(And, U32)
            buffer_atomic_or_rtn.atomic(Or, U32) buffer_atomic_xor_rtn.atomic(Xor, U32)
            buffer_atomic_inc_rtn.atomic(Increment, U32) buffer_atomic_dec_rtn.atomic(Decrement, U32)
            buffer_atomic_add_f32_rtn.atomic(Add, F32) buffer_atomic_pk_add_f16_rtn.atomic(Add, PackedF16)
            buffer_atomic_pk_add_bf16_rtn.atomic(Add, PackedBf16).needs(BUFFER_ADD_BF16)
            "Updates a buffer atomically. Returns the old value.";
    }
    Buffer [] [D2 VADDR S4 SS] [LOADS STORES] {
        buffer_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Buffer [D2] [VADDR S4 SS OLDD2] [LOADS STORES] {
        buffer_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Buffer [] [D2 VADDR S4 SS] [LOADS STORES] {
        buffer_atomic_swap_x2.atomic(Swap, U64) buffer_atomic_add_x2.atomic(Add, U64)
            buffer_atomic_sub_x2.atomic(Sub, U64) buffer_atomic_smin_x2.atomic(Min, I64)
            buffer_atomic_umin_x2.atomic(Min, U64) buffer_atomic_smax_x2.atomic(Max, I64)
            buffer_atomic_umax_x2.atomic(Max, U64) buffer_atomic_and_x2.atomic(And, U64)
            buffer_atomic_or_x2.atomic(Or, U64) buffer_atomic_xor_x2.atomic(Xor, U64)
            buffer_atomic_inc_x2.atomic(Increment, U64) buffer_atomic_dec_x2.atomic(Decrement, U64)
            buffer_atomic_add_f64.atomic(Add, F64) buffer_atomic_min_f64.atomic(Min, F64)
            buffer_atomic_max_f64.atomic(Max, F64) "Updates a buffer atomically.";
    }
    Buffer [D2] [VADDR S4 SS OLDD2] [LOADS STORES] {
        buffer_atomic_swap_x2_rtn.atomic(Swap, U64) buffer_atomic_add_x2_rtn.atomic(Add, U64)
            buffer_atomic_sub_x2_rtn.atomic(Sub, U64) buffer_atomic_smin_x2_rtn.atomic(Min, I64)
            buffer_atomic_umin_x2_rtn.atomic(Min, U64) buffer_atomic_smax_x2_rtn.atomic(Max, I64)
            buffer_atomic_umax_x2_rtn.atomic(Max, U64) buffer_atomic_and_x2_rtn.atomic(And, U64)
            buffer_atomic_or_x2_rtn.atomic(Or, U64) buffer_atomic_xor_x2_rtn.atomic(Xor, U64)
            buffer_atomic_inc_x2_rtn.atomic(Increment, U64) buffer_atomic_dec_x2_rtn.atomic(Decrement, U64)
            buffer_atomic_add_f64_rtn.atomic(Add, F64) buffer_atomic_min_f64_rtn.atomic(Min, F64)
            buffer_atomic_max_f64_rtn.atomic(Max, F64) "Updates a buffer atomically. Returns the old value.";
    }
    Buffer [] [D4 VADDR S4 SS] [LOADS STORES] {
        buffer_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Buffer [D4] [VADDR S4 SS OLDD4] [LOADS STORES] {
        buffer_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Buffer [] [] [SIDE_EFFECT] {
        buffer_wbl2 "Writes the L2 cache back, for a release.";
        buffer_inv.needs(SCOPE_BITS) "Invalidates caches, for an acquire.";
    }

    // Buffers whose elements are converted: by the resource's format, or in a `tbuffer` access by the instruction's.
    Buffer [D] [VADDR S4 SS] [LOADS] {
        buffer_load_format_x buffer_load_format_d16_x buffer_load_format_d16_xy tbuffer_load_format_x.with(TYPED)
            tbuffer_load_format_d16_x.with(TYPED) tbuffer_load_format_d16_xy.with(TYPED)
            "Loads and converts an element of a buffer.";
    }
    Buffer [] [D VADDR S4 SS] [STORES] {
        buffer_store_format_x buffer_store_format_d16_x buffer_store_format_d16_xy tbuffer_store_format_x.with(TYPED)
            tbuffer_store_format_d16_x.with(TYPED) tbuffer_store_format_d16_xy.with(TYPED) buffer_store_format_d16_hi_x
            "Converts and stores an element of a buffer.";
    }
    Buffer [D2] [VADDR S4 SS] [LOADS] {
        buffer_load_format_xy buffer_load_format_d16_xyz buffer_load_format_d16_xyzw tbuffer_load_format_xy.with(TYPED)
            tbuffer_load_format_d16_xyz.with(TYPED) tbuffer_load_format_d16_xyzw.with(TYPED)
            "Loads and converts an element of a buffer.";
    }
    Buffer [] [D2 VADDR S4 SS] [STORES] {
        buffer_store_format_xy buffer_store_format_d16_xyz buffer_store_format_d16_xyzw
            tbuffer_store_format_xy.with(TYPED) tbuffer_store_format_d16_xyz.with(TYPED)
            tbuffer_store_format_d16_xyzw.with(TYPED) "Converts and stores an element of a buffer.";
    }
    Buffer [D3] [VADDR S4 SS] [LOADS] {
        buffer_load_format_xyz tbuffer_load_format_xyz.with(TYPED) "Loads and converts an element of a buffer.";
    }
    Buffer [] [D3 VADDR S4 SS] [STORES] {
        buffer_store_format_xyz tbuffer_store_format_xyz.with(TYPED) "Converts and stores an element of a buffer.";
    }
    Buffer [D4] [VADDR S4 SS] [LOADS] {
        buffer_load_format_xyzw tbuffer_load_format_xyzw.with(TYPED) "Loads and converts an element of a buffer.";
    }
    Buffer [] [D4 VADDR S4 SS] [STORES] {
        buffer_store_format_xyzw tbuffer_store_format_xyzw.with(TYPED) "Converts and stores an element of a buffer.";
    }
    Buffer [D] [VADDR S4 SS OLDD] [LOADS] {
        buffer_load_format_d16_hi_x "Loads and converts an element into a register's high half.";
    }
}
