//! Global variables and constants.

use std::fmt::{Result, Write};

use crate::ir::{Global, Program};
use crate::target::syntax::Quoted;

pub fn write_content(out: &mut String, program: &Program, global: &Global) -> Result {
    let mut at = 0;
    for &(offset, symbol, addend) in &global.relocations {
        write_bytes(out, global, at, offset)?;
        write!(out, "\t.quad {}", Quoted(&program.symbols[symbol.index()]))?;
        if addend == 0 { writeln!(out) } else { writeln!(out, "{addend:+}") }?;
        at = offset + 8;
    }
    write_bytes(out, global, at, global.size)?;
    writeln!(out, "\t.size {}, {}", Quoted(&global.name), global.size)
}

fn write_bytes(out: &mut String, global: &Global, start: u64, end: u64) -> Result {
    let stored = if global.is_zeroed() { 0 } else { global.bytes.len() as u64 };
    let bytes = &global.bytes[start.min(stored) as usize..end.min(stored) as usize];
    let (words, rest) = bytes.as_chunks::<4>();
    for line in words.chunks(8) {
        for (index, word) in line.iter().enumerate() {
            // Tables are large, and `write!` is several times slower than this.
            out.push_str(if index == 0 { "\t.long 0x" } else { ", 0x" });
            for nibble in word.iter().rev().flat_map(|byte| [byte >> 4, byte & 15]) {
                out.push(char::from(b"0123456789abcdef"[usize::from(nibble)]));
            }
        }
        out.push('\n');
    }
    rest.iter().try_for_each(|byte| writeln!(out, "\t.byte {byte:#x}"))?;
    match end.saturating_sub(start + bytes.len() as u64) {
        0 => Ok(()),
        zeros => writeln!(out, "\t.zero {zeros}"),
    }
}
