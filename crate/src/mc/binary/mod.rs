//! Machine code as files hold it: code objects, and the bundles and host files around them.
//!
//! Both directions go through a [`Module`]. `read` finds the code objects of a file, and turns one into the statements
//! that would assemble to it, so that everything else treats a binary as it treats assembly. `write` is an assembler
//! and a linker for one module.
//!
//! The browser loads this part as a WebAssembly module of its own, so `web` must not call it.

mod descriptor;
mod metadata;
mod read;
mod relocation;
mod write;

pub use read::{CodeObject, Disassembly, read};
pub use write::{Linking, write};

#[cfg(doc)]
use super::Module;

/// Those whose header, descriptor and metadata are known. The header has each less [`FIRST_ABI_VERSION`].
const VERSIONS: std::ops::RangeInclusive<u32> = 4..=6;
const FIRST_ABI_VERSION: u32 = 2;
const HSA_ABI: object::elf::OsAbi = object::elf::OsAbi(64);
/// A kernel's descriptor has the kernel's name, with this after it.
const DESCRIPTOR_SUFFIX: &str = ".kd";
