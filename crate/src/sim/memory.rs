//! Global memory: separate regions, far apart, so that a stray address hits none.

use super::{Fallible, Fault};

/// The high words of flat addresses in LDS and in scratch.
pub const SHARED_APERTURE: u32 = 0x1_0000;
pub const PRIVATE_APERTURE: u32 = 0x2_0000;
/// Buffer resources hold 48-bit addresses, which leaves room for this many regions.
pub const MAX_REGIONS: usize = 1 << (48 - REGION_BITS);
const REGION_BITS: u32 = 34;
/// What a kernel is told of its buffer for calls to the host. It lies below all regions.
pub const HOSTCALL_BUFFER: u64 = 1 << 33;
const HOSTCALL_BYTES: u64 = 256;

/// Where the region with this index starts: just below a multiple of 2^32, so that a lost carry shows.
pub fn region_base(index: usize) -> u64 {
    ((index as u64 + 1) << REGION_BITS) + (1 << 32) - 256
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub struct Region {
    pub name: String,
    pub base: u64,
    pub bytes: Vec<u8>,
    pub is_writable: bool,
}

pub struct Memory {
    pub regions: Vec<Region>,
}

impl Memory {
    /// Returns the new region's address.
    pub fn add(&mut self, name: String, bytes: Vec<u8>, is_writable: bool) -> u64 {
        let base = region_base(self.regions.len());
        self.regions.push(Region { name, base, bytes, is_writable });
        base
    }

    fn index(address: u64) -> usize {
        (address >> REGION_BITS).wrapping_sub(1).min(MAX_REGIONS as u64) as usize
    }

    #[inline]
    pub fn bytes(&mut self, address: u64, size: usize, is_write: bool) -> Fallible<&mut [u8]> {
        let Some(region) = self.regions.get_mut(Self::index(address)) else {
            return Err(unmapped(address));
        };
        let offset = address.wrapping_sub(region.base);
        if !fits(offset, size, region.bytes.len()) || (is_write && !region.is_writable) {
            return Err(refusal(region, offset as i64, size));
        }
        Ok(&mut region.bytes[offset as usize..][..size])
    }

    /// The region of an address that has been accessed, and the offset in it.
    #[inline]
    pub fn locate(&self, address: u64) -> (usize, u64) {
        let index = Self::index(address);
        (index, address - self.regions[index].base)
    }

    /// How many bytes lie between the address and the end of its region.
    pub fn room(&self, address: u64) -> usize {
        let end = self.regions.get(Self::index(address)).map_or(0, |region| region.base + region.bytes.len() as u64);
        end.saturating_sub(address).min(u32::MAX.into()) as usize
    }
}

#[inline]
pub fn fits(offset: u64, size: usize, limit: usize) -> bool {
    offset.saturating_add(size as u64) <= limit as u64
}

#[cold]
fn unmapped(address: u64) -> Box<Fault> {
    if address.wrapping_sub(HOSTCALL_BUFFER) < HOSTCALL_BYTES {
        let remedy = "an assertion may have failed; to print, compile the source with -mprintf-kind=buffered";
        return Fault::new("the kernel calls the host, and the simulator has none", remedy);
    }
    outside(format!("address {address:#x} is outside every buffer"))
}

#[cold]
fn refusal(region: &Region, offset: i64, size: usize) -> Box<Fault> {
    if fits(offset as u64, size, region.bytes.len()) {
        return Fault::new(format!("a store to {}, which is read-only", region.name), "store to a buffer instead");
    }
    out_of_bounds(&region.name, offset, size, region.bytes.len())
}

#[cold]
pub fn out_of_bounds(what: &str, offset: i64, size: usize, limit: usize) -> Box<Fault> {
    outside(format!("an access of {size} bytes at offset {offset} is outside {what}, which has {limit} bytes"))
}

#[cold]
fn outside(message: String) -> Box<Fault> {
    Fault::new(message, "check the kernel's indices against the sizes in the launch")
}

/// What registers and memory hold before anything writes them.
#[derive(Clone, Copy)]
pub struct Garbage(pub u32);

impl Garbage {
    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        let mixed = self.0 ^ self.0 >> 15;
        mixed ^ mixed << 11
    }

    pub fn fill(&mut self, words: &mut [u32]) {
        words.iter_mut().for_each(|word| *word = self.word());
    }

    /// Lengthens `bytes` to `size`.
    pub fn extend(&mut self, bytes: &mut Vec<u8>, size: usize) {
        let start = bytes.len();
        bytes.resize(start + (size - start).next_multiple_of(4), 0);
        bytes[start..].as_chunks_mut().0.iter_mut().for_each(|word| *word = self.word().to_le_bytes());
        bytes.truncate(size);
    }
}
