//! Playing, pausing and seeking.

use particles::{Effect, Error, wgpu};

use super::player::Player;

/// A seek starts afresh and takes steps of this many seconds, so it always gives the same result.
pub const STEP: f64 = 1.0 / 60.0;
/// In one frame. A longer seek goes on in the next.
const MAX_SEEK_STEPS: u32 = 240;
/// Seconds. After a stall, the effect carries on from where it was.
const LONGEST_FRAME: f32 = 0.1;
/// Seconds that the timeline shows of an effect with no end, at first.
const USUAL_LENGTH: f64 = 5.0;
pub const LONGEST: f64 = 600.0;
/// Seconds before an effect that has finished plays again, at the least.
const SHORTEST_LAP: f64 = 0.3;

pub struct Clock {
    pub is_playing: bool,
    pub speed: f32,
    pub loops: bool,
    /// Seconds. Without it, an effect plays until it has finished.
    pub end: Option<f64>,
    /// The step that a seek is going to.
    target: Option<u32>,
    /// The steps since the start, while all have been a [`STEP`] of the effect as it is now.
    exact_steps: Option<u32>,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            is_playing: true,
            speed: 1.0,
            loops: true,
            end: None,
            target: None,
            exact_steps: None,
        }
    }

    pub fn seek(&mut self, seconds: f64) {
        self.target = Some((seconds.clamp(0.0, LONGEST) / STEP).round() as u32);
    }

    pub fn is_seeking(&self) -> bool {
        self.target.is_some()
    }

    /// Where the timeline's cursor is.
    pub fn time(&self, player: &Player) -> f64 {
        self.target.map_or(player.time, |steps| f64::from(steps) * STEP)
    }

    /// After a change to the effect or the emitter. A paused moment is worked out again.
    pub fn invalidate(&mut self, player: &Player) {
        self.exact_steps = None;
        if !self.is_playing {
            self.seek(self.time(player));
        }
    }

    /// Pauses, and goes so many steps on or back.
    pub fn step_by(&mut self, player: &Player, steps: f64) {
        self.is_playing = false;
        self.seek(self.time(player) + steps * STEP);
    }

    /// Seconds that the timeline shows.
    pub fn length(&self, player: &Player) -> f64 {
        let mut length = player.effect.as_ref().map_or(USUAL_LENGTH, natural_length).min(LONGEST);
        while length < self.time(player) - STEP {
            length *= 2.0;
        }
        self.end.unwrap_or(length)
    }

    /// Takes the effect through a frame of `dt` real seconds.
    pub fn advance(
        &mut self,
        player: &mut Player,
        encoder: &mut wgpu::CommandEncoder,
        dt: f32,
    ) -> Result<(), Error> {
        if let Some(target) = self.target {
            let done = self.exact_steps.filter(|&done| done <= target);
            let from = done.map_or_else(|| player.restart().map(|()| 0), Ok)?;
            let to = target.min(from + MAX_SEEK_STEPS);
            // A step of no time bears what is due at the very start.
            (from..to.max(u32::from(done.is_none())))
                .try_for_each(|_| player.step(encoder, if to == 0 { 0.0 } else { STEP as f32 }))?;
            (self.exact_steps, self.target) =
                (Some(to).filter(|&it| it > 0), Some(target).filter(|_| to < target));
        } else if self.is_playing {
            let has_finished =
                player.time > SHORTEST_LAP && player.particles.is_finished(player.emitter)?;
            if self.end.map_or(has_finished, |end| player.time >= end) {
                self.is_playing = self.loops;
                return if self.loops { player.restart() } else { Ok(()) };
            }
            self.exact_steps = None;
            player.step(encoder, dt.min(LONGEST_FRAME) * self.speed)?;
        }
        Ok(())
    }
}

/// About how long it takes to play once.
pub fn natural_length(effect: &Effect) -> f64 {
    let longest = |is_child: bool| {
        let has_births = |it: &&particles::Layer| {
            it.spawn.rate > 0.0 || it.spawn.per_metre > 0.0 || !it.spawn.bursts.is_empty()
        };
        effect
            .layers
            .iter()
            .filter(|it| has_births(it) != is_child)
            .map(|it| it.initial.lifetime.max)
            .fold(0.0, f32::max)
    };
    let bursts = effect
        .layers
        .iter()
        .flat_map(|it| &it.spawn.bursts)
        .map(|it| it.time + (it.cycles - 1) as f32 * it.interval);
    let end = match effect.duration {
        Some(duration) => duration,
        None if effect.layers.iter().any(|it| it.spawn.rate > 0.0 || it.spawn.per_metre > 0.0) => {
            return USUAL_LENGTH;
        }
        None => bursts.fold(0.0, f32::max),
    };
    f64::from(end + longest(false) + longest(true)).max(SHORTEST_LAP)
}
