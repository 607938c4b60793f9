//! Numbers that are unique in the process.

use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
