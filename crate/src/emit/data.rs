//! The content of global variables and constants.

use std::ops::Range;

use super::Output;
use crate::ir::{Global, Program};
use crate::mc::{Expr, Kind, Symbol};

const ADDRESS_BYTES: u8 = 8;
const WORD_BYTES: u8 = 4;

pub fn add_content(out: &mut Output, program: &Program, global: &Global) {
    let mut at = 0;
    for &(offset, symbol, addend) in &global.relocations {
        add_bytes(out, global, at..offset);
        let address = Expr::symbol(Symbol::from(&*program.symbols[symbol.index()])).plus(addend);
        out.push(Kind::Value { width: ADDRESS_BYTES, value: address });
        at = offset + u64::from(ADDRESS_BYTES);
    }
    add_bytes(out, global, at..global.size);
    out.push(Kind::Size(Symbol::from(&*global.name), Expr::Number(global.size as i64)));
}

/// Whole words, then the bytes that are left, then the zeros that are not stored.
fn add_bytes(out: &mut Output, global: &Global, part: Range<u64>) {
    let stored = if global.is_zeroed() { 0 } else { global.bytes.len() as u64 };
    let bytes = &global.bytes[part.start.min(stored) as usize..part.end.min(stored) as usize];
    let (words, rest) = bytes.split_at(bytes.len() - bytes.len() % usize::from(WORD_BYTES));
    for (width, bytes) in [(WORD_BYTES, words), (1, rest)] {
        if !bytes.is_empty() {
            out.push(Kind::Bytes { width, bytes: bytes.into() });
        }
    }
    let zeros = part.end.saturating_sub(part.start + bytes.len() as u64);
    if zeros > 0 {
        out.push(Kind::Fill { count: zeros, width: 1, value: 0 });
    }
}
