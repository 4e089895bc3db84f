//! What the input says and Regatta does not act on. None of it goes unmentioned, unless it can make no difference.
//!
//! Most attributes are promises or hints, which a back end is free to drop: the program then does the same, at worst
//! more slowly. Those are listed here. Any other that the parser does not honour gets a notice, or is refused if
//! other code would rely on it.

use super::{Parsed, Parser};
use crate::diagnostic::{Diagnostic, Span};

/// No input gets more notices than a reader can take in.
const MOST_NOTICES: usize = 20;
const REMOVE: &str = "if the program relies on it, compile this file with llc; otherwise remove it";

/// A keyword on a parameter, a result, a function or a call.
fn is_harmless_keyword(word: &str) -> bool {
    let is_promise = matches!(
        word,
        "noundef"
            | "nonnull"
            | "range"
            | "captures"
            | "nocapture"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "nofree"
            | "nofpclass"
            | "returned"
            | "writable"
            | "dead_on_unwind"
            | "dead_on_return"
            | "initializes"
            | "immarg"
            | "elementtype"
            | "allocalign"
            | "allocptr"
            | "allockind"
            | "allocsize"
            | "noext"
            | "memory"
            | "nounwind"
            | "willreturn"
            | "nocallback"
            | "nosync"
            | "mustprogress"
            | "speculatable"
            | "norecurse"
            | "noreturn"
            | "readnone"
            | "readonly"
            | "writeonly"
            | "argmemonly"
            | "inaccessiblememonly"
            | "inaccessiblemem_or_argmemonly"
            | "nocreateundeforpoison"
            | "nodivergencesource"
            | "vscale_range"
            | "unnamed_addr"
            | "local_unnamed_addr"
            | "dso_local"
            | "dso_preemptable"
            | "addrspace"
    );
    // Regatta neither inlines, copies nor merges calls, and assumes nothing of library functions or of address 0.
    let is_for_optimiser = || {
        matches!(
            word,
            "convergent"
                | "noinline"
                | "alwaysinline"
                | "inlinehint"
                | "optnone"
                | "optsize"
                | "minsize"
                | "optdebug"
                | "cold"
                | "hot"
                | "builtin"
                | "nobuiltin"
                | "noduplicate"
                | "nomerge"
                | "null_pointer_is_valid"
                | "strictfp"
                | "noprofile"
                | "skipprofile"
                | "optforfuzzing"
                | "noimplicitfloat"
                | "nooutline"
                | "disable_sanitizer_instrumentation"
                | "nosanitize_bounds"
                | "nosanitize_coverage"
        )
    };
    // Sanitisers do their work before the back end. The rest mean nothing on this target, to llc either.
    let is_for_others = || {
        word.starts_with("sanitize_")
            || matches!(
                word,
                "sret"
                    | "nest"
                    | "swiftself"
                    | "swiftasync"
                    | "uwtable"
                    | "noredzone"
                    | "nonlazybind"
                    | "nocf_check"
                    | "nossp"
                    | "jumptable"
                    | "dllimport"
                    | "dllexport"
            )
    };
    is_promise || is_for_optimiser() || is_for_others()
}

/// The attributes of this target that the parser honours, or that only promise or hint.
fn is_known_target_attribute(name: &str) -> bool {
    name.starts_with("no-")
        || matches!(
            name,
            "flat-work-group-size" | "waves-per-eu" | "num-vgpr" | "num-sgpr" | "dx10-clamp" | "ieee" | "lds-size"
                | "32bit-address-high-bits" | "unsafe-fp-atomics" | "max-num-workgroups"
                // All 256 bytes of hidden arguments are always there.
                | "implicitarg-num-bytes"
                // The descriptor counts the AGPRs that are really used.
                | "agpr-alloc"
                // Notes that LLVM's passes leave for each other, and advice for its scheduler.
                | "calls" | "stack-objects" | "memory-bound" | "wave-limiter" | "sched-strategy" | "post-ra-direction"
        )
}

/// Quoted attributes that llc acts on for any target. It takes all others for the front end's own notes.
fn changes_llc_output(key: &str) -> bool {
    key.starts_with("instrument-function-")
        || key.starts_with("patchable-function")
        || key.starts_with("dontcall-")
        || matches!(
            key,
            "fentry-call"
                | "function-instrument"
                | "probe-stack"
                | "split-stack"
                | "stackrealign"
                | "trap-func-name"
                | "zero-call-used-regs"
                | "warn-stack-size"
                | "implicit-section-name"
                | "bss-section"
                | "data-section"
                | "rodata-section"
                | "relro-section"
        )
}

/// One entry of `target-features`.
fn is_harmless_feature(feature: &str) -> bool {
    let name = feature.trim_start_matches(['+', '-']);
    // The code runs with these on or off, or they concern other GPUs. Sizes of waves are checked elsewhere.
    let is_setting = matches!(name, "" | "xnack" | "sramecc" | "cumode") || name.starts_with("wavefrontsize");
    if feature.starts_with('-') {
        return is_setting || matches!(name, "tgsplit" | "precise-memory");
    }
    // It allows instructions. An intrinsic that the GPU lacks is refused where it is called.
    is_setting
        || name.contains("inst")
        || name.starts_with("atomic-")
        || name.starts_with("permlane")
        || matches!(
            name,
            "dpp" | "s-memrealtime" | "gws" | "unaligned-access-mode" | "trap-handler" | "flat-for-global"
        )
}

impl Parser<'_> {
    /// The same notice is given once.
    pub(super) fn notice(&mut self, span: Span, message: String, remedy: &str) {
        let notices = &mut self.module.notices;
        if notices.len() < MOST_NOTICES && notices.iter().all(|notice| notice.message != message) {
            notices.push(Diagnostic::notice(span, message, remedy));
        }
    }

    pub(super) fn notice_ignored(&mut self, span: Span, what: &str) {
        self.notice(span, format!("{what} is ignored"), REMOVE);
    }

    /// Skips a keyword that is not honoured, with its arguments.
    pub(super) fn ignore_keyword(&mut self) -> Parsed<()> {
        let (word, span) = (self.word(), self.token.span);
        if !word.is_empty() && !is_harmless_keyword(word) {
            self.notice_ignored(span, &format!("`{word}`"));
        }
        self.skip_keyword()
    }

    /// For any `"key"="value"` of a function, a call or a variable, whether it is honoured or not.
    pub(super) fn review_attribute(&mut self, key: &str, value: &str, span: Span) {
        let is_ignored = match key.strip_prefix("amdgpu-") {
            // Where there are no clusters, each workgroup is one.
            Some("cluster-dims") => !matches!(value, "1,1,1" | "0,0,0"),
            Some(name) => !is_known_target_attribute(name),
            None => changes_llc_output(key),
        };
        if is_ignored {
            self.notice_ignored(span, &format!("the attribute `{}`", key.escape_debug()));
        } else if key == "target-features" {
            for feature in value.split(',').filter(|feature| !is_harmless_feature(feature)) {
                self.notice_ignored(span, &format!("the target feature `{}`", feature.escape_debug()));
            }
        }
    }

    /// Flags that are not listed are for front ends, for other targets, or for debug information.
    pub(super) fn review_module_flag(&mut self, name: &str, value: Option<u32>, span: Span) {
        let is_ignored = match name {
            "amdgpu_printf_kind" | "amdgpu_hostcall" | "amdgpu.xnack" | "amdgpu.sramecc" => false,
            "override-stack-alignment" | "SemanticInterposition" => value != Some(0),
            _ => name.starts_with("amdgpu") || name.starts_with("amdhsa"),
        };
        if is_ignored {
            self.notice_ignored(span, &format!("the module flag `{}`", name.escape_debug()));
        }
    }

    /// Reads the operand bundles of a call. Those of `llvm.assume` are promises, and a wave is always converged here.
    pub(super) fn ignore_bundles(&mut self, is_intrinsic: bool) -> Parsed<()> {
        let first = self.peek();
        if !is_intrinsic && first.text != "convergencectrl" {
            self.notice_ignored(first.span, &format!("the operand bundle `{}`", first.text.escape_debug()));
        }
        self.skip_group()
    }
}
