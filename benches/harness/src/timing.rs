//! Timing recorded work.

use std::time::{Duration, Instant};

use crate::Gpu;

impl Gpu {
    /// How long the GPU takes over the work that `record` records.
    ///
    /// Measured with timestamps on a real GPU from [`Self::with_everything`] that has them, and
    /// otherwise as the wall time from the submit to the end of the wait.
    pub fn time(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Duration {
        // Lavapipe's timestamps can miss compute work.
        if self.is_software()
            || !self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS)
        {
            let submitted = self.run(|encoder| {
                record(encoder);
                Instant::now()
            });
            return submitted.elapsed();
        }
        let queries = self.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: Some("timing"),
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        });
        let resolved = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("timing"),
            size: 16,
            usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        });
        self.run(|encoder| {
            encoder.write_timestamp(&queries, 0);
            record(encoder);
            encoder.write_timestamp(&queries, 1);
        });
        self.run(|encoder| encoder.resolve_query_set(&queries, 0..2, &resolved, 0));
        let bytes = self.read_buffer(&resolved);
        let tick = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let nanoseconds = f64::from(self.queue.get_timestamp_period());
        Duration::from_secs_f64(tick(1).saturating_sub(tick(0)) as f64 * nanoseconds * 1e-9)
    }
}
