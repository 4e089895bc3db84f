//! The three wrappers in which clang keeps code for several GPUs. All their numbers are little-endian.

use std::io::Read;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::{self as zlib, inflate_flags};
use ruzstd::decoding::{DEFAULT_MAX_WINDOW_SIZE, StreamingDecoder};

use super::{Fallible, Fault, printable};
use crate::limits;

/// Also starts the name of each section in which a host object keeps an entry of its own.
pub const PLAIN: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub const COMPRESSED: &[u8] = b"CCOB";
/// LLVM's "offload binary", which OpenMP and the new driver write.
pub const PACKAGE: &[u8] = b"\x10\xff\x10\xad";

const MAX_ID_BYTES: u64 = 1024;

pub struct Entry<'a> {
    /// Such as `hipv4-amdgcn-amd-amdhsa--gfx942:xnack-`, or empty.
    pub id: String,
    pub bytes: &'a [u8],
}

pub struct Bundle<'a> {
    pub entries: Vec<Entry<'a>>,
    /// Another may follow it.
    pub length: usize,
}

#[derive(Clone, Copy)]
pub enum Compression {
    Zlib,
    Zstd,
}

/// What some compressed bytes stand for.
pub struct Inflated {
    pub bytes: Vec<u8>,
    /// Of the compressed form.
    pub length: usize,
}

/// Reads a header's fields in order.
struct Fields<'a> {
    what: &'static str,
    bytes: &'a [u8],
    at: u64,
}

impl<'a> Fields<'a> {
    fn part(&self, offset: u64, size: u64) -> Fallible<&'a [u8]> {
        let (end, length) = (offset.saturating_add(size), self.bytes.len());
        if end > length as u64 {
            return Err(Fault::damaged(self.what, format_args!("it needs {end} bytes, and has {length}")));
        }
        Ok(&self.bytes[offset as usize..end as usize])
    }

    fn take(&mut self, size: u64) -> Fallible<&'a [u8]> {
        let taken = self.part(self.at, size)?;
        self.at += size;
        Ok(taken)
    }

    fn number(&mut self, size: u64) -> Fallible<u64> {
        Ok(self.take(size)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn count(&mut self, what: &str, limit: u64) -> Fallible<u64> {
        let count = self.number(8)?;
        if count > limit {
            return Err(Fault::damaged(self.what, format_args!("it claims {count} {what}, past the limit of {limit}")));
        }
        Ok(count)
    }

    fn unknown(&self, what: &str, number: u64) -> Fault {
        let predicate = format!("is {} with {what} {number}, which Regatta does not know", self.what);
        Fault::new(predicate, "take the code object out with the tools of the compiler that made it")
    }
}

pub fn plain(bytes: &[u8]) -> Fallible<Bundle<'_>> {
    let mut fields = Fields { what: "an offload bundle", bytes, at: PLAIN.len() as u64 };
    let (mut entries, mut end) = (Vec::new(), 0);
    for _ in 0..fields.count("entries", limits::BUNDLE_ENTRIES)? {
        let (offset, size) = (fields.number(8)?, fields.number(8)?);
        let id_length = fields.count("bytes for a name", MAX_ID_BYTES)?;
        let id = printable(fields.take(id_length)?);
        // The host's entry is empty, and may lie past the end.
        if size > 0 {
            entries.push(Entry { id, bytes: fields.part(offset, size)? });
            end = end.max(offset + size);
        }
    }
    Ok(Bundle { entries, length: end.max(fields.at) as usize })
}

pub fn package(bytes: &[u8]) -> Fallible<Bundle<'_>> {
    let mut fields = Fields { what: "an offload package", bytes, at: PACKAGE.len() as u64 };
    let (version, length, first_entry) = (fields.number(4)?, fields.number(8)?, fields.number(8)?);
    let count = match version {
        1 => 1,
        2 => fields.count("entries", limits::BUNDLE_ENTRIES)?,
        _ => return Err(fields.unknown("version", version)),
    };
    fields.bytes = fields.part(0, length.max(fields.at))?;
    fields.at = first_entry;
    let mut entries = Vec::new();
    for _ in 0..count {
        // The kinds of image and of language, flags, and where its table of strings is.
        fields.take(24)?;
        let (offset, size) = (fields.number(8)?, fields.number(8)?);
        entries.push(Entry { id: String::new(), bytes: fields.part(offset, size)? });
    }
    Ok(Bundle { entries, length: fields.bytes.len() })
}

/// Adds to `work` the bytes that it may inflate, also if it then fails.
pub fn compressed(bytes: &[u8], work: &mut u64) -> Fallible<Inflated> {
    let mut fields = Fields { what: "a compressed offload bundle", bytes, at: COMPRESSED.len() as u64 };
    let (version, method) = (fields.number(2)?, fields.number(2)?);
    let (length, size) = match version {
        1 => (None, fields.number(4)?),
        2 => (Some(fields.number(4)?), fields.number(4)?),
        3 => (Some(fields.number(8)?), fields.number(8)?),
        _ => return Err(fields.unknown("version", version)),
    };
    let compression = match method {
        0 => Compression::Zlib,
        1 => Compression::Zstd,
        _ => return Err(fields.unknown("compression method", method)),
    };
    let _hash = fields.take(8)?;
    let header = fields.at as usize;
    let whole = fields.part(0, length.unwrap_or(bytes.len() as u64).max(fields.at))?;
    *work += size.min(limits::INFLATED_BYTES);
    let inflated = inflate(&whole[header..], compression, size, fields.what)?;
    Ok(Inflated { length: if length.is_some() { whole.len() } else { header + inflated.length }, ..inflated })
}

/// `size` is what the header claims.
pub fn inflate(input: &[u8], compression: Compression, size: u64, what: &str) -> Fallible<Inflated> {
    /// Deflate spends at least two bits on 258 bytes.
    const ZLIB_BEST_RATIO: u64 = 1032;
    if size > limits::INFLATED_BYTES {
        let (size, limit) = (size >> 20, limits::INFLATED_BYTES >> 20);
        let predicate = format!("is {what} that claims to inflate to {size} MiB, past the limit of {limit} MiB");
        return Err(Fault::new(predicate, "build it for fewer GPUs, or without compression"));
    }
    let mut bytes = Vec::new();
    let length = match compression {
        Compression::Zlib if size > ZLIB_BEST_RATIO * input.len() as u64 => None,
        Compression::Zlib => {
            bytes = vec![0; size as usize];
            let flags =
                inflate_flags::TINFL_FLAG_PARSE_ZLIB_HEADER | inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
            let (status, read, written) = zlib::decompress(&mut Box::default(), input, &mut bytes, 0, flags);
            bytes.truncate(written);
            (status == TINFLStatus::Done).then_some(read)
        }
        Compression::Zstd => {
            let mut rest = input;
            let decoder = StreamingDecoder::new_with_max_window_size(&mut rest, size.max(DEFAULT_MAX_WINDOW_SIZE));
            let is_whole = decoder.is_ok_and(|decoder| decoder.take(size + 1).read_to_end(&mut bytes).is_ok());
            is_whole.then_some(input.len() - rest.len())
        }
    };
    match length {
        Some(length) if bytes.len() as u64 == size => Ok(Inflated { bytes, length }),
        _ => Err(Fault::damaged(what, format_args!("it does not inflate to the {size} bytes that it claims"))),
    }
}
