//! Which GPU the module says it was made for, and whether code for that one holds for the target.

use memchr::memmem;

use super::{Parsed, Parser, foreign};
use crate::diagnostic::Span;
use crate::llvm::{Effect, Inst, Op, Scope, SourceOp};
use crate::target::Target;

/// What the module says about the size of its waves, and where.
#[derive(Clone, Copy)]
pub struct Waves {
    lanes: usize,
    span: Span,
    /// A feature asks for it. Otherwise it is the processor's usual size.
    is_chosen: bool,
}

/// What decided the GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Option,
    Module,
    /// The module names no GPU that Regatta has.
    Default,
}

/// Parts of the names of intrinsics that see the lanes of a wave, although they may be moved as others are.
const SEEING_LANES: [&str; 8] =
    ["mbcnt", "wave.barrier", "ds.append", "ds.consume", "load.tr", "read.tr", ".lds", "wmma"];

/// The GPU to compile a module for, if the options ask for `wanted`.
pub fn choose(module: &str, wanted: Option<&'static Target>) -> (&'static Target, Choice) {
    match wanted {
        Some(target) => (target, Choice::Option),
        None => named_in(module).map_or((Target::DEFAULT, Choice::Default), |target| (target, Choice::Module)),
    }
}

/// The GPU that a module's functions or its triple name, if Regatta has it. Much of the reading depends on the GPU, and
/// attributes come last, so this looks ahead.
fn named_in(module: &str) -> Option<&'static Target> {
    let value_after = |key: &str, start: usize| {
        let line = &module[module[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1)..start];
        module[start + key.len()..].split('"').next().filter(|_| !line.trim_start().starts_with(';'))
    };
    const PROCESSOR: &str = "\"target-cpu\"=\"";
    const TRIPLE: &str = "target triple = \"";
    let processors = memmem::rfind_iter(module.as_bytes(), PROCESSOR).filter_map(|start| value_after(PROCESSOR, start));
    if let Some(target) = processors.filter_map(Target::by_name).next() {
        return Some(target);
    }
    let triple = memmem::find_iter(module.as_bytes(), TRIPLE).find_map(|start| value_after(TRIPLE, start))?;
    Target::by_name(&Target::name_in_triple(triple)?)
}

impl Parser<'_> {
    pub(super) fn check_processor(&mut self, name: &str, span: Span) -> Parsed<()> {
        let target = self.module.target;
        if name.starts_with("sm_") || name.starts_with("x86") {
            return self.malformed(
                span,
                &format!("this IR is for {name}, not for an AMD GPU"),
                &foreign::from_hip(target),
            );
        }
        if name.is_empty() || name.starts_with("generic") {
            return Ok(());
        }
        if self.choice == Choice::Default {
            let nearest = Target::all().iter().find(|known| Some(known.wave_size()) == Target::usual_wave_size(name));
            let remedy =
                format!("add `--target {}`, or another, to compile it for that GPU", nearest.unwrap_or(&target));
            return self.malformed(span, &Target::lack_of(name), &remedy);
        }
        self.is_for_newer_gpu |= target.is_older_than(name);
        if let Some(lanes) = Target::usual_wave_size(name) {
            self.note_waves(Waves { lanes, span, is_chosen: false });
        }
        if name != target.name {
            let remedy =
                format!("compile with `--offload-arch={target}` or `-mcpu={target}` to see what {target} would run");
            self.notice(span, format!("this IR was made for {name}, and is compiled for {target}"), &remedy);
        }
        Ok(())
    }

    /// Reads a list such as `+dpp,-xnack`, and gives whether it has a feature of a later generation than the target's.
    pub(super) fn check_features(&mut self, features: &str, span: Span) -> bool {
        let mut needs_newer_gpu = false;
        for feature in features.split(',').filter_map(|feature| feature.trim().strip_prefix('+')) {
            needs_newer_gpu |= self.module.target.is_older_than(feature);
            if let Some(lanes) = feature.strip_prefix("wavefrontsize").and_then(|lanes| lanes.parse().ok()) {
                self.note_waves(Waves { lanes, span, is_chosen: true });
            }
        }
        needs_newer_gpu
    }

    /// A choice outweighs a usual size. Among equals, one that the target lacks is kept, to be reported.
    fn note_waves(&mut self, new: Waves) {
        let weight = |waves: Waves| (waves.is_chosen, waves.lanes != self.module.target.wave_size());
        if self.waves.is_none_or(|old| weight(new) > weight(old)) {
            self.waves = Some(new);
        }
    }

    /// IR for waves of another size is compiled only on request, and only if nothing in it shows the size.
    pub(super) fn check_waves(&mut self) {
        let (target, own) = (self.module.target, self.module.target.wave_size());
        let Some(Waves { lanes, span, .. }) = self.waves.filter(|waves| waves.lanes != own) else { return };
        let mismatch = format!("this IR is for waves of {lanes} lanes, and Regatta has {target} with waves of {own}");
        let mut remedy =
            format!("make the IR with `--offload-arch={target}` or `-mcpu={target}`, and no option for waves");
        let mut insts = self.module.functions.iter().flat_map(|function| &function.values);
        let witness = insts.find(|inst| self.sees_lanes(inst)).map(|inst| self.module.origin(inst).span);
        if let Some(other) = Target::all().iter().find(|other| other.wave_size() == lanes) {
            remedy += &format!("; or compile it for a GPU with such waves, as by `--target {other}`");
        }
        match (self.choice, witness) {
            (Choice::Option, None) => {
                let remedy =
                    "a size that the front end has already folded into the code, such as `warpSize`, stays as it was";
                self.notice(span, format!("this IR was made for waves of {lanes} lanes, and gets {own}"), remedy);
            }
            (Choice::Option, Some(witness)) => {
                self.report(witness, &format!("this depends on the size of a wave: {mismatch}"), &remedy);
            }
            (_, None) => self.report(span, &mismatch, &format!("{remedy}; `--target {target}` changes the size")),
            (_, Some(_)) => self.report(span, &mismatch, &remedy),
        }
    }

    /// Whether an instruction can tell which work-items share its wave.
    fn sees_lanes(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::Target(_, Effect::Convergent)
            | Op::Source(SourceOp::ActiveLanes(_))
            | Op::Fence(_, Scope::Wavefront) => true,
            Op::Target(id, _) => self
                .module
                .functions
                .get(id.index())
                .is_some_and(|intrinsic| SEEING_LANES.iter().any(|part| intrinsic.name.contains(part))),
            Op::InlineAsm(index) => !self.module.inline_asm[index as usize].text.trim().is_empty(),
            _ => false,
        }
    }
}
