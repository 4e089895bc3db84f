//! One sort for all callers. The library's is compiled anew for each type and key, at several kilobytes of wasm each,
//! which only plain numbers and the hottest sorts deserve.

use smallvec::SmallVec;

/// Stable.
pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    if items.len() > 1
        && let Some(mut sources) = order(items.len(), &|a, b| key(&items[a]).cmp(&key(&items[b])))
    {
        permute(items, &mut sources);
    }
}

/// The indices in sorted order, unless they already are.
fn order(count: usize, compare: &dyn Fn(usize, usize) -> std::cmp::Ordering) -> Option<SmallVec<[u32; 16]>> {
    (1..count).any(|index| compare(index - 1, index).is_gt()).then(|| {
        let mut indices: SmallVec<_> = (0..count as u32).collect();
        indices.sort_by(|&a, &b| compare(a as usize, b as usize));
        indices
    })
}

/// Gives each place the item that `sources` names for it, by following the cycles. It uses `sources` up.
fn permute<T>(items: &mut [T], sources: &mut [u32]) {
    for start in 0..items.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at as u32) as usize;
            if source == start || source == at {
                break;
            }
            items.swap(at, source);
            at = source;
        }
    }
}
