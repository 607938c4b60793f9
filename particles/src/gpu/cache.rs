//! Pipelines by their shader's key, so that layers with the same shader compile it once.
//!
//! That serves effects that look alike, and an effect that is rebuilt while it plays.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// It keeps nothing alive. Clones share it.
pub(crate) struct Cache<T>(Arc<Mutex<HashMap<u64, Weak<T>>>>);

impl<T> Cache<T> {
    /// No lock is held during `compile`, so a frame never waits for another thread's.
    pub fn get_or_compile(&self, key: Option<u64>, compile: impl FnOnce() -> T) -> Arc<T> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = key.and_then(|key| lock().get(&key)?.upgrade());
        known.unwrap_or_else(|| {
            let compiled = Arc::new(compile());
            let mut entries = lock();
            if entries.len() == entries.capacity() {
                entries.retain(|_, entry| entry.strong_count() > 0);
            }
            entries.extend(key.map(|key| (key, Arc::downgrade(&compiled))));
            compiled
        })
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::Cache;

    #[test]
    fn what_is_in_use_is_shared_and_the_rest_is_forgotten() {
        let cache = Cache::default();
        let held = cache.get_or_compile(Some(0), || 'a');
        (1..1000).for_each(|key| drop(cache.get_or_compile(Some(key), || 'b')));
        assert_eq!(cache.get_or_compile(Some(0), || 'x'), held);
        assert_eq!(*cache.get_or_compile(Some(999), || 'c'), 'c');
        assert!(cache.0.lock().unwrap().len() < 20);
    }
}
