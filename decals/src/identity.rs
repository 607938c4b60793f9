//! Telling one pool's handles from another's.

use std::sync::atomic::{AtomicU32, Ordering};

/// Differs from every other in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity(u32);

impl Identity {
    pub fn new() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
