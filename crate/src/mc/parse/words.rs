//! Instructions that assembly spells as data. Libraries write `.long` where their assembler of the day did not take an
//! instruction, and `.fill` for a run of nops.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Parsed;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::mc::addresses::{WORD_BYTES, ends_path};
use crate::mc::{self, Kind, Module, Statement};
use crate::target::Op;

pub fn decode(module: &mut Module) -> Parsed {
    decode_words(module);
    let reached = reached_data(module)?;
    if reached.is_empty() {
        return Ok(());
    }
    for (index, statement) in std::mem::take(&mut module.statements).into_iter().enumerate() {
        let Some(bytes) = reached.get(&index) else {
            module.statements.push(statement);
            continue;
        };
        let words = bytes.as_chunks().0.iter().map(|&word| Kind::Word(u32::from_le_bytes(word)));
        module.statements.extend(words.map(|kind| Statement { kind, comment: None, span: statement.span }));
    }
    decode_words(module);
    Ok(())
}

/// By statement: the bytes of the data that a wave runs into. No path leads to padding or to a table, and zeros stand
/// for code that is left out.
fn reached_data(module: &Module) -> Parsed<FxHashMap<usize, Vec<u8>>> {
    let targets = module.statements.iter().filter_map(|statement| statement.inst()?.target());
    let entries: FxHashSet<_> = module.functions().into_iter().map(|function| function.name).chain(targets).collect();
    let ends_with =
        |word: &[u8; 4]| mc::decode(module.target, word).is_some_and(|it| ends_path(it.inst.instruction.op));
    // A piece of code may start with data.
    let (mut reached, mut is_reached, mut is_in_doubt) = (FxHashMap::default(), true, true);
    let mut room = limits::STATEMENTS.saturating_sub(module.statements.len()) as u64;
    for (index, Statement { kind, span, .. }) in module.statements.iter().enumerate() {
        match kind {
            Kind::Section(_) => is_reached = false,
            Kind::Label(label) if entries.contains(label) => (is_reached, is_in_doubt) = (true, false),
            Kind::Word(word) => is_reached &= !ends_with(&word.to_le_bytes()),
            Kind::Inst(inst) => {
                is_reached &= !ends_path(inst.instruction.op);
                // These need not come back.
                is_in_doubt = matches!(inst.instruction.op, Op::s_swappc_b64 | Op::s_trap);
            }
            _ => {}
        }
        let (unit, count) = match *kind {
            _ if !is_reached || is_in_doubt => continue,
            Kind::Fill { count, width, value: value @ 1.. } => (value.to_le_bytes()[..width.into()].to_vec(), count),
            Kind::Bytes { ref bytes, .. } => (bytes.to_vec(), 1),
            _ => continue,
        };
        let length = count.saturating_mul(unit.len() as u64);
        if !length.is_multiple_of(WORD_BYTES) {
            let message = "the code runs into data that is no whole number of words";
            return Err(Diagnostic::error(*span, message, "write it with `.long`, or move it to `.rodata`"));
        }
        room = room.checked_sub(length / WORD_BYTES).ok_or_else(|| limits::too_many_statements(*span))?;
        let bytes = unit.repeat(count as usize);
        is_reached = !bytes.last_chunk().is_some_and(ends_with);
        reached.insert(index, bytes);
    }
    Ok(reached)
}

/// Branches stay words.
fn decode_words(module: &mut Module) {
    const MOST_WORDS: usize = 4;
    let word = |statement: &Statement| if let Kind::Word(word) = statement.kind { Some(word) } else { None };
    let mut index = 0;
    while let Some([first, rest @ ..]) = module.statements.get_mut(index..) {
        index += 1;
        let Some(low) = word(first) else { continue };
        let later = rest.iter().enumerate().filter(|(_, statement)| !matches!(statement.kind, Kind::Blank));
        let later: Vec<(usize, u32)> =
            later.map_while(|(at, statement)| Some((at, word(statement)?))).take(MOST_WORDS - 1).collect();
        let words = [low].into_iter().chain(later.iter().map(|&(_, word)| word));
        let bytes: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
        match mc::decode(module.target, &bytes).filter(|decoded| decoded.branch.is_none()) {
            Some(decoded) => {
                for &(at, _) in &later[..(u64::from(decoded.size) / WORD_BYTES) as usize - 1] {
                    rest[at].kind = Kind::Blank;
                }
                first.kind = Kind::Inst(decoded.inst);
            }
            None => {
                index += later.iter().take(module.target.further_words(low)).next_back().map_or(0, |(at, _)| at + 1)
            }
        }
    }
}
