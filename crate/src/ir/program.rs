//! A whole file: functions, data, and what the runtime must know of each kernel.

use super::{Function, SymbolId};
use crate::target::Target;
use crate::target::abi::Inputs;

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Each function's too.
    pub target: &'static Target,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// The names that operands and relocations refer to. One that no function or global has is external.
    pub symbols: Vec<String>,
}

/// What other files see of a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    Global,
    /// Another file may define it too, and the linker keeps one.
    Weak,
    Local,
}

/// Data in global or constant memory.
#[derive(Clone, Debug, Default)]
pub struct Global {
    pub name: String,
    pub binding: Binding,
    pub read_only: bool,
    pub align: u32,
    pub size: u64,
    /// The first bytes; the rest are zero.
    pub bytes: Vec<u8>,
    /// 64-bit addresses within the data, by ascending offset: the offset, the symbol and an addend.
    pub relocations: Vec<(u64, SymbolId, i64)>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub inputs: Inputs,
    /// Hidden arguments included.
    pub arguments: Vec<KernelArgument>,
    pub kernarg_bytes: u32,
    pub kernarg_align: u32,
    /// Static LDS.
    pub lds_bytes: u32,
    pub max_workgroup_size: u32,
    pub required_workgroup_size: Option<[u32; 3]>,
    pub flush_f32_denormals: bool,
    pub flush_f16_f64_denormals: bool,
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            inputs: Inputs::default(),
            arguments: Vec::new(),
            kernarg_bytes: 0,
            kernarg_align: 4,
            lds_bytes: 0,
            max_workgroup_size: 1024,
            required_workgroup_size: None,
            flush_f32_denormals: false,
            flush_f16_f64_denormals: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelArgument {
    pub name: String,
    pub offset: u32,
    pub size: u32,
    pub kind: ArgumentKind,
    /// The launch type (`f32`, `i32`...) of the value or of the buffer's elements, where the input shows it.
    pub element_type: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    ByValue,
    /// A pointer, with its LLVM address space.
    Buffer(u32),
    /// An offset into LDS that the launch chooses, with its alignment.
    DynamicLds(u32),
    /// Filled in by the runtime; this is its `value_kind` in the metadata.
    Hidden(&'static str),
}

/// A source variable that `debug_value` instructions speak of.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
}

/// How many registers a function may use.
#[derive(Clone, Debug)]
pub struct Budget {
    target: &'static Target,
    /// VGPRs and AGPRs together.
    pub vgprs: Limit,
    /// Not counting vcc and the other four that the hardware adds.
    pub sgprs: Limit,
    /// The largest workgroup that it allows for.
    pub work_items: u32,
    /// What `vgprs` was before a workgroup was fitted.
    stated_vgprs: Option<Limit>,
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub count: u16,
    /// What set it, to follow "set by": `--max-vgprs`, `a workgroup of up to 1024 work-items`.
    pub set_by: String,
    /// It stands in Regatta IR as `.max_vgprs` or `.max_sgprs`, so no option can raise it.
    pub is_directive: bool,
}

impl Limit {
    /// Keeps the tighter of the two.
    pub fn lower_to(&mut self, count: u16, set_by: impl Into<String>) {
        if count < self.count {
            *self = Limit { count, set_by: set_by.into(), is_directive: false };
        }
    }
}

impl Budget {
    /// All the registers that a wave can name.
    pub fn whole(target: &'static Target) -> Self {
        let whole = |count| Limit { count, set_by: "the size of the register file".into(), is_directive: false };
        let (vgprs, sgprs) = (whole(target.registers.vector_total()), whole(target.registers.sgprs));
        Self { target, vgprs, sgprs, work_items: target.unit.max_workgroup_size, stated_vgprs: None }
    }

    /// Leaves room for this many waves on a SIMD.
    pub fn fit_waves(&mut self, waves: u16, set_by: String) {
        self.vgprs.lower_to(self.target.vgprs_for_waves(waves.into()) as u16, set_by);
    }

    /// A whole workgroup must fit on the SIMDs of one compute unit. A second call takes the place of the first, and
    /// keeps the limits that came before that.
    pub fn fit_workgroup(&mut self, work_items: u32) {
        self.vgprs = self.stated_vgprs.get_or_insert_with(|| self.vgprs.clone()).clone();
        self.work_items = work_items;
        let waves = self.target.workgroup_waves(work_items).div_ceil(self.target.unit.simds);
        self.fit_waves(waves as u16, format!("a workgroup of up to {work_items} work-items"));
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::whole(Target::DEFAULT)
    }
}
