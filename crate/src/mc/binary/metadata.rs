//! The metadata as a code object holds it: MessagePack, in an ELF note.

use object::elf::NoteType;
use rmp::{Marker, decode, encode};

use crate::mc::Metadata;
use crate::mc::metadata::is_plain;

pub const NOTE_OWNER: &[u8] = b"AMDGPU";
pub const NOTE_TYPE: NoteType = NoteType(32);

/// `None` if it is damaged, or holds what kernel metadata never does, such as a float.
pub fn read(mut bytes: &[u8]) -> Option<Metadata> {
    node(&mut bytes, 0)
}

fn node(bytes: &mut &[u8], depth: u32) -> Option<Metadata> {
    if depth >= Metadata::MAX_DEPTH {
        return None;
    }
    Some(match Marker::from_u8(*bytes.first()?) {
        Marker::True | Marker::False => Metadata::Boolean(decode::read_bool(bytes).ok()?),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            Metadata::string(&String::from_utf8_lossy(string(bytes)?))
        }
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            let length = decode::read_array_len(bytes).ok()?;
            Metadata::List((0..length).map(|_| node(bytes, depth + 1)).collect::<Option<_>>()?)
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
            let mut entries = Vec::new();
            for _ in 0..decode::read_map_len(bytes).ok()? {
                // Keys are printed as they stand.
                let key = str::from_utf8(string(bytes)?).ok()?;
                if key.is_empty() || key.starts_with("...") || !key.chars().all(is_plain) {
                    return None;
                }
                entries.push((key.to_owned().into(), node(bytes, depth + 1)?));
            }
            Metadata::Map(entries)
        }
        _ => Metadata::Integer(decode::read_int(bytes).ok()?),
    })
}

fn string<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = decode::read_str_len(bytes).ok()?;
    bytes.split_off(..length as usize)
}

/// A linker leaves one note for each of its inputs. Their lists of kernels and of `printf` formats add up.
pub fn merge(whole: &mut Metadata, part: Metadata) {
    let (Metadata::Map(entries), Metadata::Map(more)) = (&mut *whole, &part) else { return *whole = part };
    for key in ["amdhsa.kernels", "amdhsa.printf"] {
        let Some((_, Metadata::List(added))) = more.iter().find(|entry| entry.0 == key) else { continue };
        match entries.iter_mut().find(|entry| entry.0 == key) {
            Some((_, Metadata::List(items))) => items.extend_from_slice(added),
            _ => entries.push((key.into(), Metadata::List(added.clone()))),
        }
    }
}

/// The whole note, with its header.
pub fn note(metadata: &Metadata) -> Vec<u8> {
    let mut content = Vec::new();
    write(metadata, &mut content).expect("a vector takes any bytes");
    let header = [NOTE_OWNER.len() as u32 + 1, content.len() as u32, NOTE_TYPE.0];
    let mut note = header.map(u32::to_le_bytes).concat();
    for part in [&[NOTE_OWNER, b"\0"].concat(), &content] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(4), 0);
    }
    note
}

fn write(node: &Metadata, out: &mut Vec<u8>) -> std::io::Result<()> {
    match node {
        Metadata::Missing => encode::write_nil(out)?,
        &Metadata::Boolean(truth) => encode::write_bool(out, truth)?,
        &Metadata::Integer(number) => _ = encode::write_sint(out, number)?,
        Metadata::Word(text) | Metadata::Quoted(text) => encode::write_str(out, text)?,
        Metadata::List(items) => {
            encode::write_array_len(out, items.len() as u32)?;
            for item in items {
                write(item, out)?;
            }
        }
        Metadata::Map(entries) => {
            // Sorted, as LLVM writes them.
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| key);
            encode::write_map_len(out, entries.len() as u32)?;
            for (key, value) in entries {
                encode::write_str(out, key)?;
                write(value, out)?;
            }
        }
    }
    Ok(())
}
