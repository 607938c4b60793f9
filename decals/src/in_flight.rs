//! Knowing whether a recorded pass may still read a resource.
//!
//! Writes to the queue all land before the next submit's first command. So what a recorded pass
//! reads must not be written again until that pass has run.

use std::sync::Arc;

/// The passes that read a resource, and have neither run nor been dropped with their encoder.
#[derive(Default)]
pub(crate) struct Readers(Arc<()>);

impl Readers {
    pub fn add(&self, encoder: &wgpu::CommandEncoder) {
        let reader = self.0.clone();
        encoder.on_submitted_work_done(move || drop(reader));
    }

    pub fn any(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}
