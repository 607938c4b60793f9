//! Lending GPU memory to prepared views.
//!
//! A view's draws read its lists and sums when the host's pass runs, which may be after other views
//! have been prepared. So each view holds a lease on what it reads. A host that draws each view before
//! it prepares the next never needs a second copy of anything.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

/// It lasts until its view is dropped, or the view's particles move.
#[derive(Default)]
pub(crate) struct Lease {
    /// Why the view can no longer be drawn.
    ended: OnceLock<&'static str>,
    /// The particles that it reads are due to be moved.
    rebased: AtomicBool,
}

impl Lease {
    pub(super) fn end(&self, reason: &'static str) {
        self.ended.get_or_init(|| reason);
    }

    pub(super) fn ended(&self) -> Option<&'static str> {
        self.ended.get().copied()
    }

    pub(super) fn note_rebase(&self) {
        self.rebased.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_rebased(&self) -> bool {
        self.rebased.load(Ordering::Relaxed)
    }
}

/// A claim on some memory, which does not keep the lease alive. The default is nobody's.
#[derive(Clone, Default)]
pub(super) struct Holder(Weak<Lease>);

impl Holder {
    pub fn of(lease: &Arc<Lease>) -> Self {
        Self(Arc::downgrade(lease))
    }

    /// While it lasts.
    pub fn lease(&self) -> Option<Arc<Lease>> {
        self.0.upgrade().filter(|lease| lease.ended().is_none())
    }
}

/// As many of something as views have held at once. It dereferences to the one that was taken last.
pub(super) struct Leased<T> {
    items: Vec<(Holder, T)>,
    current: usize,
}

impl<T> Leased<T> {
    pub fn new(first: T) -> Self {
        Self { items: vec![(Holder::default(), first)], current: 0 }
    }

    /// Takes the first that is free, or `another`.
    pub fn take(&mut self, holder: &Holder, another: impl FnOnce() -> T) -> &mut T {
        let free = self.items.iter().position(|(holder, _)| holder.lease().is_none());
        self.current = free.unwrap_or_else(|| {
            self.items.push((Holder::default(), another()));
            self.items.len() - 1
        });
        let (held_by, item) = &mut self.items[self.current];
        *held_by = holder.clone();
        item
    }

    pub fn first(&self) -> &T {
        &self.items[0].1
    }
}

impl<T> Deref for Leased<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.items[self.current].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_taken_again_once_its_view_is_dropped_or_its_lease_ended() {
        let mut memory = Leased::new('a');
        let [first, second, third] = [(); 3].map(|()| Arc::new(Lease::default()));
        assert_eq!(*memory.take(&Holder::of(&first), || 'x'), 'a');
        assert_eq!(*memory.take(&Holder::of(&second), || 'b'), 'b');
        drop(second);
        assert_eq!(*memory.take(&Holder::of(&third), || 'x'), 'b');
        first.end("a step");
        assert_eq!(*memory.take(&Holder::default(), || 'x'), 'a');
        assert_eq!(*memory, 'a');
    }
}
