//! How much the input may ask for. Past a limit comes a diagnostic. `docs/limits.md` lists them for users.

use crate::diagnostic::{Diagnostic, Span};

/// Bytes of LLVM IR or Regatta IR.
pub const TEXT_BYTES: usize = 256 << 20;
/// Levels of types within types, or of constants within constants.
pub const NESTING: usize = 256;
/// Scalars in one vector, array or struct that is used as a value.
pub const VALUE_PARTS: u64 = 4096;
/// Bits in an integer. Twice as many, for a whole product, still fit in a `Type::Int`.
pub const INTEGER_BITS: u32 = 16384;
/// Instructions in a module once vectors are taken apart, and again once they are selected.
pub const INSTRUCTIONS: usize = 4 << 20;
/// Bytes that the initialisers of a module spell out.
pub const INITIALISED_BYTES: u64 = 64 << 20;
/// Bytes of scratch in a lane. The hardware counts a wave's in 13 bits, by the KiB.
pub const SCRATCH_BYTES: u64 = ((1 << 13) - 1) * 1024 / 64;
/// Bytes of a kernel's arguments.
pub const KERNARG_BYTES: u64 = 1 << 20;
/// Statements of assembly, and instructions in a disassembly. Inspecting takes some 0.5 kB for each.
pub const STATEMENTS: usize = 8_000_000;

// Code objects, and the files that hold them.

/// Bytes of a binary file. Libraries for many GPUs pass a GiB.
pub const BINARY_BYTES: u64 = 4 << 30;
/// Members of archives, bundles and code objects in one file.
pub const BINARY_PARTS: usize = 1 << 20;
/// Entries in one offload bundle.
pub const BUNDLE_ENTRIES: u64 = 4096;
/// Bytes that one compressed bundle or section inflates to.
pub const INFLATED_BYTES: u64 = 1 << 30;
/// Bytes that all the bundles of a file inflate to.
pub const ALL_INFLATED_BYTES: u64 = 16 << 30;
/// Bytes of a file's code objects for the GPUs that are wanted, which are in memory together.
pub const KEPT_BYTES: u64 = 2 << 30;
/// Bytes of instructions in one code object. Its data may have [`INITIALISED_BYTES`].
pub const CODE_BYTES: u64 = 64 << 20;
/// Bytes of a code object of several kernels that is disassembled whole although one kernel was asked for.
pub const WHOLE_OBJECT_BYTES: usize = 1 << 20;
/// Bytes of the names in one code object, each counted as often as it is used.
pub const NAME_BYTES: u64 = 128 << 20;
/// Rows in its line tables. With more it has no source lines, and a comment says so.
pub const LINE_ROWS: usize = 16 << 20;
/// Bytes of a code object that Regatta writes.
pub const WRITTEN_BYTES: u64 = 1 << 30;
/// Sections in it. ELF keeps the numbers from here on for other uses.
pub const WRITTEN_SECTIONS: u32 = 0xff00;

// Work grows with the square of each of the following, or is the product of two sizes.

/// Loops within loops.
pub const LOOP_DEPTH: u32 = 4096;
/// Places at which lanes may be waiting at once, each with a live mask.
pub const WAITING_PLACES: usize = 1024;
/// The values of one file that are live into and out of each block, summed over a function.
pub const LIVE_VALUES: usize = 64 << 20;
/// A function's blocks times the dwords that it spills, which the checker follows through each.
pub const SPILLS_BY_BLOCKS: u64 = 128 << 20;
/// Edges in the graph of `color`.
pub const INTERFERENCES: usize = 16 << 20;
/// Edges in a file for Graphviz, some 50 MB. Past them it has only the values at the peaks.
pub const DOT_EDGES: usize = 2 << 20;
/// Source variables that are followed at once. The oldest gives way, without a diagnostic.
pub const FOLLOWED_VARIABLES: usize = 512;

pub fn too_many_instructions(span: Span) -> Diagnostic {
    let message = format!("the module comes to more than {INSTRUCTIONS} instructions");
    Diagnostic::error(span, message, "use shorter vectors, or split the module, for instance with llvm-extract")
}

pub fn too_many_statements(span: Span) -> Diagnostic {
    let message = format!("the assembly passes the limit of {STATEMENTS} statements");
    Diagnostic::error(span, message, "leave out the functions that are not needed")
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("loops are nested more than {LOOP_DEPTH} deep here"), "nest them less deeply")
}

pub fn too_much_live(span: Span) -> Diagnostic {
    let message = "this function keeps too many values live across too many blocks";
    Diagnostic::error(span, message, "split the function, or keep those values in memory")
}

pub fn check_scratch(bytes: u32, span: Span) -> Result<(), Diagnostic> {
    if u64::from(bytes) <= SCRATCH_BYTES {
        return Ok(());
    }
    let message = format!("this needs {bytes} bytes of scratch for each lane, but the limit is {SCRATCH_BYTES}");
    Err(Diagnostic::error(span, message, "keep large arrays in global memory, and fewer values live at once"))
}
