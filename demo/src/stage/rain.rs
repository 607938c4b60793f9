//! The downpour around the camera.

use anyhow::{Context, Result};
use glam::{Mat4, Vec3, Vec3Swizzles, vec3};
use particles::{Assets, Effect, EmitterHandle, Particles, shape};

use crate::seams::heightmap_bake::HeightmapBake;
use crate::world::{Ball, World};

/// The rain's cumulative counters, as of a few frames ago.
#[derive(serde::Serialize, Debug)]
pub struct RainCounts {
    /// Drops in the air.
    pub alive: u64,
    /// Drops that ended on the ground.
    pub ground_hits: u64,
    /// Drops that ended on the ball.
    pub ball_hits: u64,
    /// Splash droplets born.
    pub splashes: u64,
    /// Births for which there was no room.
    pub dropped: u64,
}

pub struct Rain {
    emitter: EmitterHandle,
    ground: HeightmapBake,
    drops: f32,
    /// Half the width of the patch of sky that rains, and its height above the camera.
    half_width: f32,
    ceiling: f32,
    /// A drop's, from the effect file.
    velocity: Vec3,
    lifetime: f32,
}

impl Rain {
    pub fn new(particles: &mut Particles, drops: u32) -> Result<Self> {
        // Few drops fill a small volume, so that they still read as heavy rain.
        let half_width = (0.26 * (drops as f32).cbrt()).clamp(7.0, 36.0);
        let mut effect = Effect::from_json(include_str!("../../assets/rain.json"))?;
        effect.layers[0].shape = shape::Box::new(vec3(half_width, 0.1, half_width)).into();
        // Room for the surge when the camera looks over a cliff and drops live longer.
        effect.layers[0].capacity = drops.saturating_add(drops / 2).saturating_add(256);
        effect.layers[1].capacity = drops.saturating_mul(2).saturating_add(1024);
        let initial = &effect.layers[0].initial;
        let (velocity, lifetime) = (initial.velocity, initial.lifetime.max);
        let effect = particles
            .add_effect(&effect, &Assets::default())
            .with_context(|| format!("--rain {drops} is more than this GPU can hold"))?;
        let emitter = particles.add_emitter(effect, Mat4::IDENTITY)?;
        particles.emitter_mut(emitter)?.set_rate_scale(0.0)?;
        let ceiling = 3.0 + 0.33 * half_width;
        Ok(Self {
            emitter,
            ground: HeightmapBake::new()?,
            drops: drops as f32,
            half_width,
            ceiling,
            velocity,
            lifetime,
        })
    }

    /// Moves the cloud with the camera, and tells the drops where the ground and the ball are.
    pub fn follow(&mut self, particles: &mut Particles, world: &World) -> Result<()> {
        let Some(cast) = &world.cast else { return Ok(()) };
        let (eye, target) = (world.camera.eye, world.camera.target);
        // Most drops go where they can be seen, and where the camera will be when they land.
        let ahead = (target - eye).with_y(0.0).normalize_or_zero() * 0.6 * self.half_width;
        let lead = cast.fox.state(&world.physics)?.velocity.with_y(0.0) * self.fall_time();
        let center = eye + ahead + lead;
        if self.ground.bake(&world.scene, &world.frame, center)? > 0 {
            particles.set_heightmap(self.ground.map())?;
        }
        let cloud = center.with_y(eye.y.max(target.y) + self.ceiling);
        let mut emitter = particles.emitter_mut(self.emitter)?;
        emitter.set_transform(Mat4::from_translation(
            cloud - self.velocity.with_y(0.0) * self.fall_time(),
        ))?;
        emitter.set_rate_scale(self.drops / self.mean_life(cloud))?;
        emitter.set_sphere(0, world.physics.pose(cast.ball.body)?.translation, Ball::RADIUS)?;
        Ok(())
    }

    /// From the cloud to the camera's height.
    fn fall_time(&self) -> f32 {
        self.ceiling / -self.velocity.y
    }

    /// How long the average drop takes to land, which turns a number in the air into a rate.
    fn mean_life(&self, cloud: Vec3) -> f32 {
        const SIDE: u8 = 6;
        let offset =
            |step: u8| self.half_width * ((2.0 * f32::from(step) + 1.0) / f32::from(SIDE) - 1.0);
        let life = |sample: u8| {
            let at = cloud + vec3(offset(sample % SIDE), 0.0, offset(sample / SIDE));
            let fall = self.ground.map().height_at(at.xz()).map(|ground| cloud.y - ground);
            fall.map_or(self.lifetime, |fall| (fall / -self.velocity.y).clamp(0.0, self.lifetime))
        };
        let mean = (0..SIDE * SIDE).map(life).sum::<f32>() / f32::from(SIDE * SIDE);
        // Against a wall that buries the cloud, the rate must not run away.
        mean.max(self.fall_time())
    }

    pub fn counts(&self, particles: &mut Particles) -> Result<RainCounts> {
        let drops = particles.counters(self.emitter, "rain")?;
        let splash = particles.counters(self.emitter, "splash")?;
        Ok(RainCounts {
            alive: drops.alive,
            ground_hits: drops.contacts[0],
            ball_hits: drops.contacts[1],
            splashes: splash.born,
            dropped: drops.dropped + splash.dropped,
        })
    }
}
