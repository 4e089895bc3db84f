//! How an access is to use the caches: bits by their names, or on RDNA4 a temporal hint and a scope.

use crate::target::{Cache, Features, Flags, Format, Op, Target};

const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];

/// The names of the bits, in the order of assembly.
fn bit_names(target: &Target, op: Op) -> &'static [(&'static str, Cache)] {
    if target.supports(Features::SCOPE_BITS) && op.format() != Format::Smem {
        &[("sc0", Cache::SC0), ("nt", Cache::NT), ("sc1", Cache::SC1)]
    } else {
        &[("glc", Cache::GLC), ("slc", Cache::SLC), ("dlc", Cache::DLC), ("scc", Cache::SC1)]
    }
}

/// The two parts of the name of an opcode's hint, if that number has a name.
fn hint_name(op: Op, cache: Cache) -> Option<[&'static str; 2]> {
    let (kind, names) = match () {
        _ if op.is_atomic() => ("TH_ATOMIC_", "RT RETURN NT NT_RETURN CASCADE_RT - CASCADE_NT"),
        _ if op.has(Flags::STORES) => ("TH_STORE_", "RT NT HT WB NT_RT RT_NT NT_HT NT_WB"),
        _ if op.format() == Format::Smem => ("TH_LOAD_", "RT NT HT LU"),
        _ => ("TH_LOAD_", "RT NT HT LU NT_RT RT_NT NT_HT"),
    };
    let bypasses = cache == Cache::with_hint(3, 3) && !op.is_atomic();
    let name = names.split(' ').nth(cache.hint().into()).filter(|&name| name != "-")?;
    Some([kind, if bypasses { "BYPASS" } else { name }])
}

/// Whether the opcode has this temporal hint.
pub fn has_hint(op: Op, cache: Cache) -> bool {
    hint_name(op, cache).is_some()
}

pub fn write(out: &mut String, target: &Target, op: Op, cache: Cache) {
    if cache.is_empty() {
        return;
    }
    if !target.supports(Features::TEMPORAL_HINTS) {
        for (name, _) in bit_names(target, op).iter().filter(|(_, bit)| cache.contains(*bit)) {
            out.extend([" ", name]);
        }
        return;
    }
    if let Some([kind, name]) = hint_name(op, cache).filter(|_| cache.hint() != 0) {
        out.extend([" th:", kind, name]);
    }
    if cache.scope() != 0 {
        out.extend([" scope:", SCOPES[usize::from(cache.scope())]]);
    }
}

/// The bits that one word sets.
pub fn parse(target: &Target, op: Op, word: &str) -> Option<Cache> {
    if !target.supports(Features::TEMPORAL_HINTS) {
        // Regatta IR has always taken `sc0` on a scalar access too.
        let also = target.supports(Features::SCOPE_BITS).then_some(&("sc0", Cache::SC0));
        return bit_names(target, op).iter().chain(also).find(|(name, _)| *name == word).map(|&(_, bit)| bit);
    }
    match word.split_once(':')? {
        ("scope", name) => Some(Cache::with_hint(0, SCOPES.iter().position(|&known| known == name)? as u8)),
        ("th", "TH_DEFAULT") => Some(Cache::empty()),
        ("th", "TH_ATOMIC_RT_RETURN") if op.is_atomic() => Some(Cache::SC0),
        ("th", text) => {
            // A bypass is a hint together with the widest scope.
            let mut all = (0..8).map(|hint| Cache::with_hint(hint, 0)).chain([Cache::with_hint(3, 3)]);
            all.find(|&cache| hint_name(op, cache).is_some_and(|[kind, name]| text.strip_prefix(kind) == Some(name)))
        }
        _ => None,
    }
}
