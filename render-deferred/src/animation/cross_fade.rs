//! Looping one clip, and fading to the next.

use super::ClipSample;
use super::clip::advance_loop;
use super::skeleton::check_clip;
use crate::error::within;
use crate::{Clip, Error, Model};

/// Plays a model's clips in a loop, fading from one to another. A fade can be interrupted.
#[derive(Clone, Debug)]
pub struct CrossFade {
    durations: Vec<f32>,
    /// Each clip's time, while it plays.
    clocks: Vec<f64>,
    /// The last is the one being faded to.
    samples: Vec<ClipSample>,
    seconds_left: f32,
}

impl CrossFade {
    /// Plays nothing yet, which gives the rest pose.
    pub fn new(model: &Model) -> Self {
        let durations = model.clips().iter().map(Clip::duration).collect();
        Self {
            durations,
            clocks: vec![0.0; model.clips().len()],
            samples: Vec::new(),
            seconds_left: 0.0,
        }
    }

    /// Fades to `clip` over `seconds`. It starts from its beginning, unless it is still playing.
    pub fn play(&mut self, clip: usize, seconds: f32) -> Result<(), Error> {
        check_clip("clip", clip, self.durations.len())?;
        within("seconds", seconds, 0.0, 1e9)?;
        let sample = match self.samples.iter().position(|sample| sample.clip == clip) {
            Some(index) => self.samples.remove(index),
            None => {
                self.clocks[clip] = 0.0;
                ClipSample { clip, time: 0.0, weight: 0.0 }
            }
        };
        self.seconds_left = if self.samples.is_empty() { 0.0 } else { seconds };
        self.samples.push(sample);
        self.advance(0.0)
    }

    /// Moves time on by `seconds`.
    pub fn advance(&mut self, seconds: f32) -> Result<(), Error> {
        within("seconds", seconds, 0.0, 1e9)?;
        let left = (self.seconds_left - seconds).max(0.0);
        let kept = if left > 0.0 { left / self.seconds_left } else { 0.0 };
        self.seconds_left = left;
        for sample in &mut self.samples {
            sample.time =
                advance_loop(&mut self.clocks[sample.clip], seconds, self.durations[sample.clip]);
            sample.weight *= kept;
        }
        if let Some(mut target) = self.samples.pop() {
            target.weight += 1.0 - kept;
            self.samples.retain(|sample| sample.weight > 0.0);
            self.samples.push(target);
        }
        Ok(())
    }

    /// The blend, for [`Model::pose`]. Its weights sum to 1.
    pub fn samples(&self) -> &[ClipSample] {
        &self.samples
    }
}
