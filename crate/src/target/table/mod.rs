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
//!
//! Each file of rows is a macro that adds them to those before, and hands all to the next. Rows have GFX9's names;
//! `syntax/names.rs` has those of the other GPUs, and `legal/formats.rs` their other encodings.
//!
//! The opcodes' numbers are in `encoding`, so that a program that never handles bytes does not carry them.

#[macro_use]
mod scalar;
#[macro_use]
mod compare;
#[macro_use]
mod control;
#[macro_use]
mod scalar_memory;
#[macro_use]
mod vector;
#[macro_use]
mod convert;
#[macro_use]
mod packed;
#[macro_use]
mod products;
#[macro_use]
mod lds;
#[macro_use]
mod memory;
#[macro_use]
mod buffer;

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

scalar! {
    compare control scalar_memory vector convert packed products lds memory buffer opcodes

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
}
