//! Finding a camera that shows the whole effect.

use effect_stage::Camera;
use particles::{Error, Snapshot, wgpu};

use super::clock::natural_length;
use super::player::Player;

/// The shares of its length at which an effect is looked at, and the steps between them.
const MOMENTS: [f32; 4] = [0.04, 0.12, 0.3, 0.6];
const STEPS_BETWEEN: u32 = 6;
/// Seconds. What is seen of a longer effect is its start.
const LONGEST_REHEARSAL: f32 = 8.0;
/// The particles of a larger layer take too long to read back.
const LARGEST_LAYER: u32 = 300_000;

pub struct Framing(Vec<Snapshot>);

impl Framing {
    /// It runs the effect in a few long steps, and leaves the player wherever that ends.
    pub fn rehearse(
        player: &mut Player,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Self, Error> {
        let Some(effect) = player.effect.clone() else { return Ok(Self(Vec::new())) };
        let (length, mut snapshots) =
            ((natural_length(&effect) as f32).min(LONGEST_REHEARSAL), Vec::new());
        player.restart()?;
        for moment in MOMENTS {
            let dt = (moment * length - player.time as f32) / STEPS_BETWEEN as f32;
            (0..STEPS_BETWEEN).try_for_each(|_| player.step(encoder, dt))?;
            for layer in effect.layers.iter().filter(|it| it.capacity <= LARGEST_LAYER) {
                snapshots.push(player.particles.snapshot(encoder, player.emitter, &layer.name)?);
            }
        }
        Ok(Self(snapshots))
    }

    /// `Some` once the particles have arrived, with a camera if there were any.
    pub fn camera(&self) -> Option<Option<Camera>> {
        let particles =
            self.0.iter().map(Snapshot::particles).collect::<Option<Vec<_>>>()?.concat();
        Some((!particles.is_empty()).then(|| Camera::around(&particles)).map(|it| Camera {
            follows: false,
            distance: 1.25 * it.distance,
            ..it
        }))
    }
}
