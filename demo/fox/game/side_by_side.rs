//! Two jobs at once.

/// Runs `there` on a thread of its own while `here` runs on this one.
pub fn side_by_side<A: Send, B>(
    there: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> B,
) -> (A, B) {
    std::thread::scope(|scope| {
        let (there, here) = (scope.spawn(there), here());
        (there.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), here)
    })
}
