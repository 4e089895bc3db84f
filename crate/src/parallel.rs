//! Work on several threads, with the same result as on one.

/// Calls `work` on each item, and hands the results to `take` in the items' order, each as early as it can, so that few
/// wait in memory. Stops at the first that `take` refuses. Threads are used only if they are `worthwhile`.
pub fn in_order<T: Send, R: Send, E: Send>(
    items: impl Iterator<Item = T> + Send,
    worthwhile: bool,
    work: impl Fn(T) -> R + Sync + Send,
    take: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<(), E> {
    if worthwhile { threads::in_order(items, work, take) } else { on_this_thread(items, work, take) }
}

fn on_this_thread<T, R, E>(
    items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R,
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    items.map(work).try_for_each(take)
}

#[cfg(target_arch = "wasm32")]
mod threads {
    pub(super) use super::on_this_thread as in_order;
}

#[cfg(not(target_arch = "wasm32"))]
mod threads {
    use std::collections::BTreeMap;
    use std::sync::Mutex;

    use rayon::iter::{ParallelBridge, ParallelIterator};

    struct Queue<R, E, Take> {
        /// Results that are ahead of their turn, by the numbers of their items.
        early: BTreeMap<usize, R>,
        next: usize,
        take: Take,
        outcome: Result<(), E>,
    }

    /// Uses the pool that it is called in. Outside one it makes its own, and leaves no thread behind.
    pub fn in_order<T: Send, R: Send, E: Send>(
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> R + Sync + Send,
        take: impl FnMut(R) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        if rayon::current_thread_index().is_some() {
            return in_pool(items, work, take);
        }
        std::thread::scope(|scope| {
            let spawn = |thread: rayon::ThreadBuilder| {
                std::thread::Builder::new().spawn_scoped(scope, || thread.run()).map(drop)
            };
            match rayon::ThreadPoolBuilder::new().spawn_handler(spawn).build() {
                Ok(pool) => pool.install(|| in_pool(items, work, take)),
                // A limit on processes or on address space may forbid threads.
                Err(_) => super::on_this_thread(items, work, take),
            }
        })
    }

    fn in_pool<T: Send, R: Send, E: Send>(
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> R + Sync + Send,
        take: impl FnMut(R) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        const POISONED: &str = "another thread has panicked";
        let queue = Mutex::new(Queue { early: BTreeMap::new(), next: 0, take, outcome: Ok(()) });
        // A bridge hands out the items in their order, where a split would start a thread in the middle.
        items.enumerate().par_bridge().try_for_each(|(number, item)| {
            let result = work(item);
            let queue = &mut *queue.lock().expect(POISONED);
            queue.early.insert(number, result);
            while let (Ok(()), Some(result)) = (&queue.outcome, queue.early.remove(&queue.next)) {
                queue.outcome = (queue.take)(result);
                queue.next += 1;
            }
            queue.outcome.as_ref().ok().copied()
        });
        queue.into_inner().expect(POISONED).outcome
    }
}
