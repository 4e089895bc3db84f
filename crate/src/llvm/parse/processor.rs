//! Which GPU the module says it was made for, and whether code for that one holds for the target.

use memchr::memmem;

use super::{Parsed, Parser, foreign};
use crate::diagnostic::Span;
use crate::target::Target;

/// What the module says about the size of its waves, and where.
#[derive(Clone, Copy)]
pub struct Waves {
    lanes: usize,
    span: Span,
    /// A feature asks for it. Otherwise it is the processor's usual size.
    is_chosen: bool,
}

/// The GPU that a module's functions or its triple name, if Regatta has it. Much of the reading depends on the GPU, and
/// attributes come last, so this looks ahead.
pub fn named_in(module: &str) -> Option<&'static Target> {
    let value_after = |key: &str, start: usize| {
        let line = &module[module[..start].rfind('\n').map_or(0, |end| end + 1)..start];
        module[start + key.len()..].split('"').next().filter(|_| !line.trim_start().starts_with(';'))
    };
    const PROCESSOR: &str = "\"target-cpu\"=\"";
    const TRIPLE: &str = "target triple = \"";
    if let Some(name) = memmem::rfind_iter(module.as_bytes(), PROCESSOR).find_map(|start| value_after(PROCESSOR, start))
    {
        return Target::by_name(name);
    }
    let triple = memmem::find_iter(module.as_bytes(), TRIPLE).find_map(|start| value_after(TRIPLE, start))?;
    Target::by_name(&Target::name_in_triple(triple)?)
}

impl Parser<'_> {
    pub(super) fn check_processor(&mut self, name: &str, span: Span) -> Parsed<()> {
        let (target, product) = (self.module.target, self.module.target.product);
        if name.starts_with("sm_") || name.starts_with("x86") {
            return self.malformed(
                span,
                &format!("this IR is for {name}, not for an AMD GPU"),
                &foreign::from_hip(target),
            );
        }
        self.is_for_newer_gpu |= target.is_older_than(name);
        if let Some(lanes) = Target::usual_wave_size(name) {
            self.note_waves(Waves { lanes, span, is_chosen: false });
        }
        if name != target.name {
            let remedy = format!(
                "compile with `--offload-arch={target}` or `-mcpu={target}` to see what an {product} would run"
            );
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

    pub(super) fn check_waves(&mut self) {
        let target = self.module.target;
        if let Some(Waves { lanes, span, .. }) = self.waves.filter(|waves| waves.lanes != target.wave_size()) {
            let message = format!("this IR is for waves of {lanes} lanes, and {target} has {}", target.wave_size());
            self.report(span, &message, &format!("compile with `--offload-arch={target}` or `-mcpu={target}`"));
        }
    }
}
