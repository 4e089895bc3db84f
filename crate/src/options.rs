//! What a caller can ask of a compile.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, OptionName, Span};
use crate::ir::{Function, Limit, Program};
use crate::target::Target;
use crate::trace::Level;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(not(target_arch = "wasm32"), derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Allocator {
    /// Spills first, then assigns by preference: the best code.
    #[default]
    Ssa,
    /// Graph colouring with tuples, after nouveau's.
    Color,
    /// One pass, one block at a time, after LLVM's.
    Fast,
}

/// When a multiplication and an addition may become one instruction, which rounds once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(not(target_arch = "wasm32"), derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum FpContract {
    /// Never, unless the IR demands it with `llvm.fma`.
    Off,
    /// Where the IR allows it: with `contract` flags, or `llvm.fmuladd`.
    #[default]
    On,
    /// Also without the flags, as Triton tells LLVM to.
    Fast,
}

/// The steps of the pipeline whose output can be printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(not(target_arch = "wasm32"), derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    /// Instruction selection, or the reading of Regatta IR.
    Select,
    Structurize,
    Exec,
    Dpp,
    Schedule,
    #[cfg_attr(not(target_arch = "wasm32"), value(aliases = ["ssa", "color", "fast"]))]
    Allocate,
    Antidep,
    Branches,
    Pairs,
    Waits,
    Hazards,
    Clauses,
    Delays,
}

impl Pass {
    pub const ALL: [Pass; 13] = [
        Pass::Select,
        Pass::Structurize,
        Pass::Exec,
        Pass::Dpp,
        Pass::Schedule,
        Pass::Allocate,
        Pass::Antidep,
        Pass::Branches,
        Pass::Pairs,
        Pass::Waits,
        Pass::Hazards,
        Pass::Clauses,
        Pass::Delays,
    ];
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// The GPU. Without it the input decides, and failing that it is [`Target::DEFAULT`].
    #[cfg_attr(target_arch = "wasm32", tsify(type = "string | undefined", optional))]
    pub target: Option<&'static Target>,
    /// Compiles just this kernel, with what it calls. It is a symbol or a demangled name.
    pub kernel: Option<String>,
    /// Regatta IR names its instructions itself, so this applies to LLVM IR alone.
    pub fp_contract: FpContract,
    pub allocator: Allocator,
    /// A cap on VGPRs and AGPRs together. It can only tighten the budget that the input sets.
    pub max_vgprs: Option<u16>,
    pub max_sgprs: Option<u16>,
    /// Caps the VGPRs so that this many waves fit on a SIMD.
    pub waves_per_simd: Option<u16>,
    /// Lowers the largest workgroup size that the input allows for, and so may raise the budget that follows from it.
    /// It cannot raise that size, since whatever optimised the input has relied on it.
    pub workgroup_size: Option<u32>,
    /// The bytes of LDS that a launch adds to each kernel's static LDS. No register is given up for waves that this
    /// leaves no room for.
    pub dynamic_lds: Option<u32>,
    pub dpp_combine: bool,
    pub anti_dep: bool,
    /// For bisecting: `(n, k)` performs only the renames whose number leaves `k` when divided by `n`.
    pub anti_dep_bisect: Option<(u32, u32)>,
    pub trace: Level,
    /// Keep a copy of the program after each of these.
    pub snapshots: Vec<Pass>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: None,
            kernel: None,
            fp_contract: FpContract::default(),
            allocator: Allocator::default(),
            max_vgprs: None,
            max_sgprs: None,
            waves_per_simd: None,
            workgroup_size: None,
            dynamic_lds: None,
            dpp_combine: true,
            anti_dep: true,
            anti_dep_bisect: None,
            trace: Level::Off,
            snapshots: Vec::new(),
        }
    }
}

impl Options {
    /// A function runs in the registers of the kernel that calls it, so it gets the tightest of their budgets.
    /// Gives notices.
    pub(crate) fn set_budgets(&self, program: &mut Program) -> Result<Vec<Diagnostic>, Diagnostic> {
        let notices = match self.workgroup_size {
            Some(size) => lower_workgroup_size(program, size)?,
            None => Vec::new(),
        };
        for function in &mut program.functions {
            self.apply_caps(function);
            self.apply_dynamic_lds(function)?;
        }
        let (kernels, mut callees): (Vec<_>, Vec<_>) =
            program.functions.iter_mut().partition(|function| function.kernel.is_some());
        for caller in kernels.iter().filter(|kernel| kernel.makes_calls()) {
            for callee in &mut callees {
                let (own, callers) = (&mut callee.budget, &caller.budget);
                for (own, limit) in [(&mut own.vgprs, &callers.vgprs), (&mut own.sgprs, &callers.sgprs)] {
                    if limit.count < own.count {
                        *own = Limit { set_by: format!("{} in the kernel {}", limit.set_by, caller.name), ..*limit };
                    }
                }
            }
        }
        Ok(notices)
    }

    fn apply_dynamic_lds(&self, function: &mut Function) -> Result<(), Diagnostic> {
        let (Some(kernel), Some(bytes)) = (&mut function.kernel, self.dynamic_lds) else { return Ok(()) };
        check_dynamic_lds(function.target, &function.name, function.span, kernel.lds_bytes, bytes)?;
        kernel.dynamic_lds_bytes = Some(bytes);
        Ok(())
    }

    fn apply_caps(&self, function: &mut Function) {
        if let Some(waves) = self.waves_per_simd {
            let waves = waves.min(function.target.unit.max_waves as u16);
            function.budget.fit_waves(waves, format!("the choice of {waves} waves per SIMD"));
        }
        function.budget.vgprs.apply_cap(self.max_vgprs, "the VGPR cap");
        function.budget.sgprs.apply_cap(self.max_sgprs, "the SGPR cap");
    }
}

/// A kernel that cannot take the size keeps its own, with a notice. If no kernel can, that is an error.
fn lower_workgroup_size(program: &mut Program, size: u32) -> Result<Vec<Diagnostic>, Diagnostic> {
    let size = size.clamp(1, program.target.unit.max_workgroup_size);
    let has_kernel = program.functions.iter().any(|function| function.kernel.is_some());
    let (mut conflicts, mut is_taken) = (Vec::new(), false);
    for function in &mut program.functions {
        let counts = function.kernel.is_some() || !has_kernel;
        if let Some(message) = workgroup_conflict(function, size) {
            if counts {
                conflicts.push((function.span, message));
            }
            continue;
        }
        is_taken |= counts;
        function.budget.fit_workgroup(size);
        if let Some(kernel) = &mut function.kernel {
            kernel.max_workgroup_size = size;
        }
    }
    let remedy = "change the size in the source and compile that again, or do not set the workgroup size";
    if let Some((span, message)) = conflicts.first().filter(|_| !is_taken) {
        return Err(Diagnostic::error(*span, message, remedy).with_setting(OptionName::WorkgroupSize, None));
    }
    let notices = conflicts.into_iter().map(|(span, message)| Diagnostic::notice(span, message, remedy));
    Ok(notices.map(|notice| notice.with_setting(OptionName::WorkgroupSize, None)).collect())
}

/// Fails unless a workgroup of the kernel can have both kinds of LDS.
pub fn check_dynamic_lds(target: &Target, kernel: &str, span: Span, fixed: u32, added: u32) -> Result<(), Diagnostic> {
    let limit = target.unit.max_workgroup_lds_bytes;
    let room = limit.saturating_sub(fixed);
    if added <= room {
        return Ok(());
    }
    let message = format!(
        "`{kernel}` has {fixed} bytes of static LDS, and {added} more are over the {limit} that a workgroup can have"
    );
    Err(Diagnostic::error(span, message, format!("give --dynamic-lds at most {room}")))
}

fn workgroup_conflict(function: &Function, size: u32) -> Option<String> {
    let (name, limit) = (&function.name, function.budget.work_items);
    let is_required = function.kernel.as_ref().is_some_and(|kernel| kernel.required_workgroup_size.is_some());
    if is_required && size != limit {
        Some(format!("`{name}` requires workgroups of {limit} work-items, which a setting cannot change to {size}"))
    } else if size > limit {
        Some(format!(
            "`{name}` was made for workgroups of at most {limit} work-items, which a setting cannot raise to {size}"
        ))
    } else {
        None
    }
}
