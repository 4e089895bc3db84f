//! The assembler's spelling of operands and modifiers, shared by assembly and Regatta IR.

mod cache;
mod immediates;
mod mnemonic;
mod names;
mod parse;
mod print;

pub(super) use cache::has_hint;
pub use mnemonic::parse_mnemonic;
pub use parse::{
    assemble_constant, is_cleared_flag, is_flag, parse_constant, parse_integer, parse_modifiers, parse_register,
    parse_source, parse_system_register, register_range, split_operands, split_outside_brackets, split_register_file,
};
pub use print::{
    Quoted, Spelling, push_number, spell, write_constant, write_dpp_control, write_instruction, write_modifiers,
    write_register,
};

const SELECTORS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const UNUSED_BITS: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
const OUTPUT_SCALES: [&str; 4] = ["mul:1", "mul:2", "mul:4", "div:2"];

/// DPP controls with an amount, by the code for amount 0.
const DPP_AMOUNTS: [(&str, u32); 4] =
    [("row_shl", 0x100), ("row_shr", 0x110), ("row_ror", 0x120), ("row_newbcast", 0x150)];
const DPP_FIXED: [(&str, u32); 8] = [
    ("wave_shl:1", 0x130),
    ("wave_rol:1", 0x134),
    ("wave_shr:1", 0x138),
    ("wave_ror:1", 0x13c),
    ("row_mirror", 0x140),
    ("row_half_mirror", 0x141),
    ("row_bcast:15", 0x142),
    ("row_bcast:31", 0x143),
];
