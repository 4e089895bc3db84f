//! The runtime's side of the buffered `printf`: the buffer that a kernel appends records to, and the text that they make.
//!
//! The buffer starts with two words: the bytes that are used, and those that there is room for. The metadata lists the
//! formats, in one of two forms.
//!
//! | | An entry of `amdhsa.printf` | A record |
//! |---|---|---|
//! | HIP | `0:0:HASH,FORMAT` | A word with its size above two flags; the hash or the format; arguments padded to 8 bytes |
//! | OpenCL | `NUMBER:COUNT:SIZE:...:FORMAT` | The number; arguments of those sizes |

mod format;

use rustc_hash::FxHashMap;

use self::format::Arguments;
use super::memory::{Memory, little_endian};
use crate::diagnostic::Diagnostic;
use crate::mc::Module;

const BUFFER_BYTES: usize = 4 << 20;
const HEADER_BYTES: usize = 8;
/// In a HIP record's first word.
const FORMAT_IS_HASHED: u64 = 2;
/// Of what was printed before a fault, its message shows so many lines.
const LINES_IN_FAULT: usize = 20;

#[derive(Default)]
pub struct Formats {
    is_hip: bool,
    /// By hash or by number.
    entries: FxHashMap<u64, Format>,
}

struct Format {
    text: Vec<u8>,
    /// Of OpenCL's arguments.
    sizes: Vec<usize>,
}

impl Formats {
    pub fn of(module: &Module) -> Self {
        let entries = module.metadata().map_or(&[][..], |metadata| metadata.get("amdhsa.printf").items());
        let read = |entry: &str| entry.strip_prefix("0:0:").map_or_else(|| numbered(entry), hashed);
        Self {
            is_hip: entries.iter().any(|entry| entry.text().starts_with("0:0:")),
            entries: entries.iter().filter_map(|entry| read(entry.text())).collect(),
        }
    }

    /// Adds the buffer to memory, and gives its address.
    pub fn add_buffer(memory: &mut Memory) -> u64 {
        let mut bytes = vec![0; BUFFER_BYTES];
        bytes[4..HEADER_BYTES].copy_from_slice(&((BUFFER_BYTES - HEADER_BYTES) as u32).to_le_bytes());
        memory.add("the buffer of printf".into(), bytes, true)
    }

    /// All that has been printed. It ends at a record that a stopped wave has not finished.
    pub fn text(&self, memory: &mut Memory, buffer: u64) -> String {
        let Ok(bytes) = memory.bytes(buffer, BUFFER_BYTES, false) else { return String::new() };
        let used = (little_endian(&bytes[..4]) as usize).min(BUFFER_BYTES - HEADER_BYTES);
        let (mut records, mut text) = (&bytes[HEADER_BYTES..][..used], Vec::new());
        while text.len() < 16 * BUFFER_BYTES && self.print_record(&mut records, &mut text).is_some() {}
        if used > BUFFER_BYTES - 4096 {
            text.extend(
                format!("[printf's buffer of {} MiB is full: later calls are lost]\n", BUFFER_BYTES >> 20).bytes(),
            );
        }
        String::from_utf8_lossy(&text).into()
    }

    fn print_record(&self, records: &mut &[u8], text: &mut Vec<u8>) -> Option<()> {
        let first = little_endian(records.split_off(..4)?);
        if !self.is_hip {
            let Format { text: format, sizes } = self.entries.get(&first)?;
            let bytes = records.split_off(..sizes.iter().try_fold(0, |sum: usize, &size| sum.checked_add(size))?)?;
            format::print(format, Arguments { bytes, sizes: Some(sizes) }, text);
            return Some(());
        }
        let mut arguments =
            Arguments { bytes: records.split_off(..(first as usize >> 2).checked_sub(4)?)?, sizes: None };
        let format = match first & FORMAT_IS_HASHED {
            0 => arguments.string()?,
            _ => &self.entries.get(&little_endian(arguments.next()?))?.text,
        };
        format::print(format, arguments, text);
        Some(())
    }
}

fn hashed(entry: &str) -> Option<(u64, Format)> {
    let (hash, text) = entry.split_once(',')?;
    Some((u64::from_str_radix(hash, 16).ok()?, Format { text: text.into(), sizes: Vec::new() }))
}

fn numbered(mut entry: &str) -> Option<(u64, Format)> {
    let mut next = || {
        let number;
        (number, entry) = entry.split_once(':')?;
        number.parse::<usize>().ok()
    };
    let number = next()? as u64;
    let sizes = (0..next()?).map(|_| next()).collect::<Option<_>>()?;
    let escapes = [
        ("\\a", "\x07"),
        ("\\b", "\x08"),
        ("\\f", "\x0c"),
        ("\\n", "\n"),
        ("\\r", "\r"),
        ("\\v", "\x0b"),
        ("\\72", ":"),
    ];
    let text = escapes.iter().fold(entry.to_owned(), |text, (escape, letter)| text.replace(escape, letter));
    Some((number, Format { text: text.into(), sizes }))
}

/// A fault, with the last of what was printed before it. That is how a failed `assert` gets its message.
pub fn with_last_words(mut fault: Diagnostic, printed: &str) -> Diagnostic {
    let mut lines: Vec<&str> = printed.lines().collect();
    // All the lanes that fail an assertion say the same.
    lines.dedup();
    if !lines.is_empty() {
        fault.message +=
            &format!(", after printing:\n{}", lines[lines.len().saturating_sub(LINES_IN_FAULT)..].join("\n"));
    }
    fault
}
