//! Learning what the host did with an encoder, without waiting.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    /// Not submitted yet, or still running.
    Pending,
    Finished,
    /// Its commands will never run.
    Dropped,
}

/// Follows one encoder. Its callback holds the other reference until it has run or been dropped.
#[derive(Debug)]
pub(crate) struct Receipt(Arc<AtomicBool>);

impl Receipt {
    pub fn new(encoder: &wgpu::CommandEncoder) -> Self {
        let has_run = Arc::new(AtomicBool::new(false));
        let shared = has_run.clone();
        encoder.on_submitted_work_done(move || shared.store(true, Relaxed));
        Self(has_run)
    }

    pub fn fate(&mut self) -> Fate {
        match Arc::get_mut(&mut self.0).map(|has_run| *has_run.get_mut()) {
            None => Fate::Pending,
            Some(true) => Fate::Finished,
            Some(false) => Fate::Dropped,
        }
    }
}
