//! The assembler's spelling of operands and modifiers, shared by assembly and Regatta IR.

mod cache;
mod dpp;
mod immediates;
mod mnemonic;
mod names;
mod parse;
mod print;
mod selects;

pub(super) use cache::has_hint;
pub use mnemonic::{parse_dual_part, parse_mnemonic};
pub use parse::{
    assemble_constant, is_cleared_flag, is_flag, parse_constant, parse_integer, parse_modifiers, parse_register,
    parse_source, parse_system_register, register_range, split_operands, split_outside_brackets, split_register_file,
};
pub use print::{
    Quoted, Spelling, push_number, spell, write_constant, write_instruction, write_instruction_with_halves,
    write_modifiers, write_register,
};

const SELECTORS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const UNUSED_BITS: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
const OUTPUT_SCALES: [&str; 4] = ["mul:1", "mul:2", "mul:4", "div:2"];
