//! A whole file: functions, data, and what the runtime must know of each kernel.

use std::sync::Arc;

use super::{Alias, External, Function, Properties, SourceMap, SymbolId, SymbolInfo};
use crate::target::Target;
use crate::target::abi::Inputs;
use crate::target::occupancy::Site;

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Each function's too.
    pub target: &'static Target,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// The names that operands and relocations refer to. One that no function or global has is external.
    pub symbols: Vec<String>,
    pub object: CodeObject,
    /// Snapshots share it.
    pub sources: Arc<SourceMap>,
    /// It was read as Regatta IR, and not selected from LLVM IR.
    pub is_from_text: bool,
}

impl Program {
    pub fn without_functions(&self) -> Self {
        let Self { target, functions: _, globals, symbols, object, sources, is_from_text } = self;
        Self {
            target,
            functions: Vec::new(),
            globals: globals.clone(),
            symbols: symbols.clone(),
            object: object.clone(),
            sources: sources.clone(),
            is_from_text: *is_from_text,
        }
    }
}

/// What the file holds for the linker and the runtime, besides code and data.
#[derive(Clone, Debug)]
pub struct CodeObject {
    /// 5 or 6. They differ in nothing that matters here, but the linker does not mix them.
    pub version: u8,
    pub aliases: Vec<Alias>,
    pub externals: Vec<External>,
    /// What the runtime needs to print the records of the `printf` buffer.
    pub printf_formats: Vec<String>,
}

impl Default for CodeObject {
    fn default() -> Self {
        Self { version: 5, aliases: Vec::new(), externals: Vec::new(), printf_formats: Vec::new() }
    }
}

/// Data in global or constant memory.
#[derive(Clone, Debug, Default)]
pub struct Global {
    pub name: String,
    pub symbol: SymbolInfo,
    pub read_only: bool,
    pub align: u32,
    pub size: u64,
    /// The first bytes; the rest are zero.
    pub bytes: Vec<u8>,
    /// 64-bit addresses within the data, by ascending offset: the offset, the symbol and an addend.
    pub relocations: Vec<(u64, SymbolId, i64)>,
}

impl Global {
    pub fn is_zeroed(&self) -> bool {
        self.relocations.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }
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
    /// Whether its code names LDS whose size the launch chooses.
    pub uses_dynamic_lds: bool,
    /// What each launch adds to the static LDS, if the user has said.
    pub dynamic_lds_bytes: Option<u32>,
    /// More waves than this on a SIMD are not wanted, so no register is given up for them.
    pub max_waves: Option<u32>,
    pub max_workgroup_size: u32,
    pub required_workgroup_size: Option<[u32; 3]>,
    pub mode: InitialMode,
    pub properties: Properties,
}

/// The floating-point mode that a kernel starts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InitialMode {
    /// Bit 0 keeps denormal inputs, and bit 1 denormal results.
    pub f32_denormals: u32,
    pub f16_f64_denormals: u32,
    /// The `clamp` modifier turns a NaN into 0.
    pub dx10_clamp: bool,
    /// Minima and maxima quiet signalling NaNs.
    pub ieee: bool,
}

impl InitialMode {
    pub const FLUSH_DENORMALS: u32 = 0;
    pub const KEEP_DENORMALS: u32 = 3;
}

impl Default for InitialMode {
    fn default() -> Self {
        Self {
            f32_denormals: Self::KEEP_DENORMALS,
            f16_f64_denormals: Self::KEEP_DENORMALS,
            dx10_clamp: true,
            ieee: true,
        }
    }
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            inputs: Inputs::default(),
            arguments: Vec::new(),
            kernarg_bytes: 0,
            kernarg_align: 4,
            lds_bytes: 0,
            uses_dynamic_lds: false,
            dynamic_lds_bytes: None,
            max_waves: None,
            max_workgroup_size: 1024,
            required_workgroup_size: None,
            mode: InitialMode::default(),
            properties: Properties::default(),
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
    pub properties: Properties,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    ByValue,
    /// A pointer, with its LLVM address space.
    Buffer(u32),
    /// An offset into LDS that the launch chooses, with its alignment.
    DynamicLds(u32),
    /// One of OpenCL's objects, such as a `sampler`; this is its `value_kind` in the metadata.
    Handle(&'static str),
    /// Filled in by the runtime; this is its `value_kind` in the metadata.
    Hidden(&'static str),
}

/// A source variable that `debug_value` instructions speak of.
#[derive(Clone, Debug)]
pub struct Variable {
    /// With the subscripts and members that lead to a part: `acc[3]`.
    pub name: String,
}

impl Variable {
    /// The variable that it is a part of: `acc`.
    pub fn whole(&self) -> &str {
        self.name.split(['[', '.']).next().filter(|stem| !stem.is_empty()).unwrap_or(&self.name)
    }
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
    /// What the workgroup is spread over.
    pub site: Site,
    /// What `vgprs` was before a workgroup was fitted.
    stated_vgprs: Option<Limit>,
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub count: u16,
    /// What set it, to follow "set by": `the VGPR cap`, `a workgroup of up to 1024 work-items`.
    pub set_by: String,
    pub origin: LimitOrigin,
}

/// Where a user would go to raise a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimitOrigin {
    /// It stands in Regatta IR as `.max_vgprs` or `.max_sgprs`, so no option can raise it.
    Directive,
    /// The option `--max-vgprs` or `--max-sgprs`.
    Cap,
    /// The hardware, an attribute, or a choice of waves or of workgroup size.
    Other,
}

impl Limit {
    /// As [`Self::lower_to`], for the option that caps this file, if it is given.
    pub fn apply_cap(&mut self, cap: Option<u16>, set_by: &str) {
        if let Some(count) = cap.filter(|&count| count < self.count) {
            *self = Limit { count, set_by: set_by.into(), origin: LimitOrigin::Cap };
        }
    }

    /// Keeps the tighter of the two.
    pub fn lower_to(&mut self, count: u16, set_by: impl Into<String>) {
        if count < self.count {
            *self = Limit { count, set_by: set_by.into(), origin: LimitOrigin::Other };
        }
    }
}

impl Budget {
    /// All the registers that a wave can name.
    pub fn whole(target: &'static Target) -> Self {
        let whole = |count| Limit { count, set_by: "the size of the register file".into(), origin: LimitOrigin::Other };
        let (vgprs, sgprs) = (whole(target.registers.vector_total()), whole(target.registers.sgprs));
        Self {
            target,
            vgprs,
            sgprs,
            work_items: target.unit.max_workgroup_size,
            site: target.site(false),
            stated_vgprs: None,
        }
    }

    /// Makes [`Self::fit_workgroup`] count on half of a workgroup processor, if the kernel is in CU mode.
    pub fn note_cu_mode(&mut self, properties: &Properties) {
        self.site = self.target.site(properties.asks_for_cu_mode());
    }

    /// Leaves room for this many waves on a SIMD.
    pub fn fit_waves(&mut self, waves: u16, set_by: String) {
        self.vgprs.lower_to(self.target.vgprs_for_waves(waves.into()) as u16, set_by);
    }

    /// A whole workgroup must fit on the SIMDs of its site. A second call takes the place of the first, and
    /// keeps the limits that came before that.
    pub fn fit_workgroup(&mut self, work_items: u32) {
        self.vgprs = self.stated_vgprs.get_or_insert_with(|| self.vgprs.clone()).clone();
        self.work_items = work_items;
        let waves = self.target.workgroup_waves(work_items).div_ceil(self.site.simds);
        self.fit_waves(waves as u16, format!("a workgroup of up to {work_items} work-items"));
    }
}
