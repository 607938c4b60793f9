//! One way of timing a frame, for every contestant.

use std::time::Instant;

/// Median milliseconds of wall time.
#[derive(Clone, Copy, Debug)]
pub struct FrameTime {
    /// From the end of the frame's submit until the GPU has finished.
    pub wait: f64,
    /// The CPU's work and that wait together.
    pub whole: f64,
}

impl FrameTime {
    pub fn measure(frames: u32, mut submit: impl FnMut(), wait: impl Fn()) -> Self {
        let mut frame = |_| {
            let start = Instant::now();
            submit();
            let submitted = Instant::now();
            wait();
            (submitted.elapsed().as_secs_f64() * 1e3, start.elapsed().as_secs_f64() * 1e3)
        };
        // The first few may compile pipelines or grow buffers.
        let (waits, wholes) = (0..frames + 10).map(&mut frame).skip(10).unzip();
        Self { wait: median(waits), whole: median(wholes) }
    }

    pub fn less(self, empty: Self) -> Self {
        Self { wait: self.wait - empty.wait, whole: self.whole - empty.whole }
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The mean red of an 8-bit sRGB picture, in linear light.
pub fn mean_light(rgba: &[u8]) -> f64 {
    let linear = |pixel: &[u8]| match f64::from(pixel[0]) / 255.0 {
        dark if dark <= 0.04045 => dark / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    };
    rgba.chunks(4).map(linear).sum::<f64>() / (rgba.len() / 4) as f64
}
