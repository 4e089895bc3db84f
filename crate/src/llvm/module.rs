//! A module, its functions and its globals.

use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::{Access, Convention, Flags, FloatMode, KnownBits, Op, Ordering, Space, Type, Types, VariablePart};
use crate::analysis::dominators::Dominators;
use crate::diagnostic::{Diagnostic, Span};
pub use crate::ir::{Binding, BlockId, SymbolInfo, Visibility};
use crate::ir::{Properties, SourceFile, SourcePlace};
use crate::target::Target;

macro_rules! index_types {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub const NONE: Self = Self(u32::MAX);

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl EntityRef for $name {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types!(Value, FunctionId, GlobalId, OriginId, VariablePartId);

impl BlockId {
    pub const NONE: Self = Self(u32::MAX);
}

#[derive(Default)]
pub struct Module<'a> {
    pub target: &'static Target,
    pub source: &'a str,
    pub types: Types,
    /// Definitions and declarations, intrinsics included.
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub aliases: Vec<Alias>,
    /// 5 or 6, if the module asks for one.
    pub code_object_version: Option<u8>,
    /// `llvm.printf.fmts`.
    pub printf_formats: Vec<String>,
    pub inline_asm: Vec<InlineAsm>,
    /// The attributes of each argument of the calls that have any. Entry 0 is empty.
    pub call_sites: Vec<Vec<Param>>,
    /// After preparation: where each call puts its arguments.
    pub conventions: Vec<Convention>,
    /// Entry 0 stands for nothing in the source.
    pub origins: Vec<Origin>,
    /// The files that places count.
    pub files: Vec<SourceFile>,
    pub variables: Vec<VariablePart>,
    pub notices: Vec<Diagnostic>,
}

impl<'a> Module<'a> {
    pub fn text(&self, span: Span) -> &'a str {
        &self.source[span.start as usize..span.end as usize]
    }

    pub fn origin(&self, inst: &Inst) -> &Origin {
        &self.origins[inst.origin.index()]
    }
}

/// The instruction of the input that a value comes from. Several values may share one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub span: Span,
    /// The name of its result, without `%` and quotes, or empty.
    pub name: Span,
    /// These two are from debug information.
    pub variable: Option<VariablePartId>,
    pub place: SourcePlace,
}

pub type Operands = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub args: Operands,
    /// `BlockId::NONE` for constants and addresses.
    pub block: BlockId,
    pub origin: OriginId,
}

impl Inst {
    /// An instruction that is in no block yet.
    #[inline]
    pub fn new(op: Op, ty: Type, args: &[Value]) -> Self {
        // Spelled out, because copying a slice of unknown length calls `memcpy`.
        let args = match *args {
            [] => Operands::new(),
            [a] => Operands::from_buf_and_len([a; 4], 1),
            [a, b] => Operands::from_buf_and_len([a, b, b, b], 2),
            [a, b, c] => Operands::from_buf_and_len([a, b, c, c], 3),
            _ => Operands::from_slice(args),
        };
        Self { op, ty, flags: Flags::empty(), args, block: BlockId::NONE, origin: OriginId(0) }
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.op, Op::Phi)
    }

    /// Whether it stays even if nothing uses its result.
    pub fn is_needed(&self) -> bool {
        self.op.has_side_effects() || (matches!(self.op, Op::Load(_)) && self.plain_access().is_none())
    }

    /// The access of a load or store that is neither volatile nor atomic.
    pub fn plain_access(&self) -> Option<Access> {
        let plain = |access: &Access| access.ordering == Ordering::NotAtomic && !self.flags.contains(Flags::VOLATILE);
        self.op.access().filter(plain)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The label without quotes, or empty. Blocks that preparation adds may repeat one.
    pub name: Span,
    pub insts: Vec<Value>,
    pub preds: SmallVec<[BlockId; 2]>,
    pub succs: SmallVec<[BlockId; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub target: &'static Target,
    pub name: String,
    /// The name where it is defined or declared.
    pub span: Span,
    /// According to debug information.
    pub place: SourcePlace,
    pub is_kernel: bool,
    pub symbol: SymbolInfo,
    pub attributes: Attributes,
    /// As the source declares them.
    pub params: Vec<Param>,
    pub result: Param,
    /// After preparation, outside kernels: where the arguments arrive.
    pub convention: Convention,
    /// After preparation, in kernels: the size of the explicit arguments.
    pub kernarg_bytes: u32,
    /// After preparation: whether the function itself reads the hidden arguments.
    pub reads_implicit_args: bool,
    /// Some may be in no block and unused: walk `blocks`.
    pub values: Vec<Inst>,
    /// By value, after preparation.
    pub known: Vec<KnownBits>,
    /// Empty in a declaration.
    pub blocks: Vec<Block>,
    pub slots: Vec<Slot>,
    /// Kept from one pass to the next, until a block is added or the blocks are sorted. Gone after preparation.
    pub dominators: Option<Dominators>,
}

impl Function {
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Where a kernel's hidden arguments start.
    pub fn implicit_offset(&self) -> u32 {
        self.kernarg_bytes.next_multiple_of(8)
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    /// Adds a value that is in no block.
    pub fn add(&mut self, inst: Inst) -> Value {
        self.values.push(inst);
        Value(self.values.len() as u32 - 1)
    }

    /// Adds a value at the end of a block.
    pub fn append(&mut self, block: BlockId, inst: Inst) -> Value {
        let value = self.add(Inst { block, ..inst });
        self[block].insts.push(value);
        value
    }

    pub fn add_block(&mut self, name: Span) -> BlockId {
        self.dominators = None;
        self.blocks.push(Block { name, ..Block::default() });
        BlockId::new(self.blocks.len() - 1)
    }

    /// The most work-items that a workgroup can have along an axis.
    pub fn largest_workgroup(&self, axis: u8) -> u32 {
        let Attributes { required_workgroup_size: required, flat_workgroup_size: flat, .. } = self.attributes;
        let most = self.target.unit.max_workgroup_size;
        required.map(|sizes| sizes[axis as usize]).or(flat.map(|range| range.1)).unwrap_or(most).clamp(1, most)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }
}

macro_rules! index_function {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for Function {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Function {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

index_function!(Value => values: Inst, BlockId => blocks: Block);

#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// `amdgpu-flat-work-group-size`.
    pub flat_workgroup_size: Option<(u32, u32)>,
    /// `!reqd_work_group_size`.
    pub required_workgroup_size: Option<[u32; 3]>,
    /// `amdgpu-waves-per-eu`: the least, and perhaps the most.
    pub waves_per_eu: Option<(u32, Option<u32>)>,
    /// `amdgpu-num-vgpr` and `amdgpu-num-sgpr`.
    pub vgprs: Option<u32>,
    pub sgprs: Option<u32>,
    /// The least of `amdgpu-agpr-alloc`; 0 for `amdgpu-no-agpr`.
    pub agprs: Option<u32>,
    pub uniform_workgroup_size: bool,
    pub mode: FloatMode,
    /// `amdgpu-32bit-address-high-bits`.
    pub high_address_bits: u32,
    /// The LDS at fixed addresses: `amdgpu-lds-size`, and after preparation the absolute symbols that it names.
    pub reserved_lds: u64,
    /// `amdgpu-unsafe-fp-atomics`.
    pub unsafe_fp_atomics: bool,
    /// It is a library's function for a later generation of GPUs. Its calls of intrinsics that the target lacks trap.
    pub needs_newer_gpu: bool,
    /// The linker may put a function that does something else in its place.
    pub is_interposable: bool,
    pub unread: Unread,
    /// Of a kernel.
    pub properties: Properties,
    /// What OpenCL's metadata says of a kernel's arguments. It may cover only the first few.
    pub arguments: Vec<ArgumentInfo>,
}

bitflags::bitflags! {
    /// The hidden arguments that neither a function nor its callees read, by its `amdgpu-no-*` attributes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Unread: u8 {
        const ANY = 1;
        const HOSTCALL_BUFFER = 1 << 1;
        const MULTIGRID_SYNC = 1 << 2;
        const HEAP = 1 << 3;
        const DEFAULT_QUEUE = 1 << 4;
        const COMPLETION_ACTION = 1 << 5;
        const QUEUE = 1 << 6;
    }
}

#[derive(Clone, Debug, Default)]
pub struct ArgumentInfo {
    pub name: Option<String>,
    /// `sampler`, `queue` or `pipe`.
    pub handle: Option<&'static str>,
    pub properties: Properties,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Without `%` and quotes.
    pub name: Span,
    pub ty: Type,
    pub flags: ParamFlags,
    /// What a `byref` or `byval` pointer points to.
    pub pointee: Option<Type>,
    /// The `align` of a pointer, or 1.
    pub pointee_align: u32,
    /// `alignstack`, or else `align`.
    pub stack_align: Option<u32>,
    /// After preparation, in kernels: its place in the kernarg segment.
    pub offset: u32,
    pub size: u32,
    pub align: u32,
}

impl Default for Param {
    fn default() -> Self {
        let (name, flags, stack_align) = Default::default();
        Self { name, ty: Type::Void, flags, pointee: None, pointee_align: 1, stack_align, offset: 0, size: 0, align: 1 }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ParamFlags: u16 {
        const INREG = 1;
        const NO_ALIAS = 1 << 1;
        const READ_ONLY = 1 << 2;
        const WRITE_ONLY = 1 << 3;
        const SIGN_EXTEND = 1 << 4;
        const ZERO_EXTEND = 1 << 5;
        const BY_VALUE = 1 << 6;
        /// `pointee_align` is stated, be it 1.
        const ALIGNED = 1 << 7;
        /// `amdgpu-hidden-argument`: a kernel's parameter that stands for the next of its hidden arguments.
        const HIDDEN = 1 << 8;
        /// Of a call: one of its variable arguments. Of a function: the last parameter, which points to those.
        const VARIADIC = 1 << 9;
        /// Those that decide where an argument goes.
        const PLACING = Self::INREG.bits() | Self::BY_VALUE.bits();
    }
}

/// Private memory that stayed memory.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
    pub origin: OriginId,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub span: Span,
    /// `Global`, `Constant` or `Local`.
    pub space: Space,
    pub symbol: SymbolInfo,
    pub is_constant: bool,
    /// False for `external`. In LDS, such a global of size 0 is the dynamic part.
    pub is_defined: bool,
    pub size: u64,
    pub align: u32,
    /// In LDS: its `!absolute_symbol`.
    pub address: Option<u32>,
    /// The first bytes; the rest are zero.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

impl Global {
    /// A variable of no size.
    pub fn named(name: String, span: Span) -> Self {
        Self {
            name,
            span,
            space: Space::Flat,
            symbol: SymbolInfo::default(),
            is_constant: false,
            is_defined: true,
            size: 0,
            align: 1,
            address: None,
            bytes: Vec::new(),
            relocations: Vec::new(),
        }
    }
}

/// Uses of an alias name its target, unless it has an offset or the linker may replace it. Then they name a stand-in:
/// a declaration or an empty global with the alias's name.
#[derive(Clone, Debug)]
pub struct Alias {
    pub name: String,
    pub span: Span,
    pub symbol: SymbolInfo,
    pub target: Symbol,
    pub offset: i64,
    pub stand_in: Option<Symbol>,
}

/// Eight bytes of a global that hold an address.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub symbol: Symbol,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Global(GlobalId),
    Function(FunctionId),
}

#[derive(Clone, Debug)]
pub struct InlineAsm {
    pub text: String,
    pub constraints: String,
    pub has_side_effects: bool,
    /// After preparation: the units of each output, in order.
    pub output_units: Vec<u32>,
}
