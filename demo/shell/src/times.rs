//! What frames cost.

use web_time::Instant;

/// The frame thread's jobs, in their order.
pub const JOBS: [&str; 5] = ["stream", "step", "simulate", "record", "submit"];

/// Milliseconds a frame, from when the world has loaded.
#[derive(Default, Debug)]
pub struct FrameTimes {
    /// The frame thread's, for each of [`JOBS`].
    pub jobs: Vec<[f64; JOBS.len()]>,
    /// The GPU's, for drawn frames. Empty on a device without timestamps.
    pub gpu: Vec<f64>,
}

impl FrameTimes {
    /// The frame thread's, for the job at `index` of [`JOBS`].
    pub fn job(&self, index: usize) -> Vec<f64> {
        self.jobs.iter().map(|jobs| jobs[index]).collect()
    }

    /// The frame thread's, all jobs together.
    pub fn cpu(&self) -> Vec<f64> {
        self.jobs.iter().map(|jobs| jobs.iter().sum()).collect()
    }
}

/// Times one job after another.
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// Milliseconds since the last lap.
    pub fn lap(&mut self) -> f64 {
        let last = std::mem::replace(&mut self.0, Instant::now());
        (self.0 - last).as_secs_f64() * 1e3
    }
}

/// By nearest rank; `None` without any samples.
pub fn percentile(samples: &[f64], percent: usize) -> Option<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

#[cfg(test)]
mod tests {
    use super::percentile;

    #[test]
    fn percentiles_are_samples_and_none_without_any() {
        let samples: Vec<f64> = (1..=200).rev().map(f64::from).collect();
        assert_eq!([50, 99, 100].map(|p| percentile(&samples, p)), [100.0, 198.0, 200.0].map(Some));
        assert_eq!(percentile(&[], 50), None);
    }
}
