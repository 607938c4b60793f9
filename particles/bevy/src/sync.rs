//! What the render world holds, and bringing it up to date with the main world.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::camera::visibility::RenderLayers;
use bevy::math::DAffine3;
use bevy::prelude::*;
use bevy::render::MainWorld;
use particles::{Heightmap, Particles};

use crate::ParticleEffect;
use crate::audience::{self, Audience};
use crate::library::Library;
use crate::lighting::{self, Lighting};
use crate::steering::{self, Emitters};

/// The ground that every `heightmap_collision` meets. It is uploaded whenever it changes.
#[derive(Resource, Deref, DerefMut)]
pub struct ParticleGround(pub Heightmap);

/// The most bytes of GPU memory that emitters may take, as in [`Particles::set_memory_limit`].
#[derive(Resource, Reflect, Clone, Copy, Debug)]
#[reflect(Resource, Debug, Clone)]
pub struct ParticleMemoryLimit(pub u64);

/// Moves and turns all live particles, from old coordinates to new. Write it in the frame in which the world's
/// origin shifts, and every entity with it.
#[derive(Message, Clone, Copy, Debug)]
pub struct RebaseParticles(pub DAffine3);

/// It is made in the first frame, when the cameras' formats are known. A system that draws Bevy's items reads the
/// whole world, and so can change this only through a lock.
#[derive(Resource)]
pub(crate) struct SharedPlayer(Mutex<Player>);

impl SharedPlayer {
    pub fn new(particles: Particles) -> Self {
        let (library, lighting, audience, emitters) = default();
        Self(Mutex::new(Player { particles, library, lighting, audience, dt: 0.0, emitters }))
    }

    pub fn lock(&self) -> MutexGuard<'_, Player> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// All that the render world holds.
pub(crate) struct Player {
    pub particles: Particles,
    pub library: Library,
    pub lighting: Lighting,
    pub audience: Audience,
    /// The seconds of the next step.
    pub dt: f32,
    pub emitters: Emitters,
}

pub(crate) fn extract(mut main: ResMut<MainWorld>, player: If<Res<SharedPlayer>>) -> Result {
    let player = &mut *player.lock();
    main.run_system_cached_with(sync_scene, &mut *player)?;
    main.run_system_cached_with(steering::steer_all, &mut *player)?;
    main.run_system_cached_with(audience::gather, &mut *player)?;
    main.run_system_cached_with(lighting::gather, &mut player.lighting)?;
    Ok(())
}

fn sync_scene(
    InMut(player): InMut<Player>,
    (time, limit): (Res<Time<Virtual>>, Option<Res<ParticleMemoryLimit>>),
    (effects, mut changes): (
        Res<Assets<ParticleEffect>>,
        MessageReader<AssetEvent<ParticleEffect>>,
    ),
    mut rebases: MessageReader<RebaseParticles>,
    (ground, mut had_ground): (Option<Res<ParticleGround>>, Local<bool>),
) {
    let Player { particles, library, dt, .. } = player;
    *dt = time.delta_secs();
    limit.inspect(|limit| particles.set_memory_limit(limit.0));
    for change in changes.read() {
        match *change {
            // So that its first emitter need not wait.
            AssetEvent::Added { id } => {
                let known = effects.get(id).zip(library.group_of(&RenderLayers::default()));
                known
                    .into_iter()
                    .for_each(|(effect, group)| _ = library.entry((id, group), effect));
            }
            AssetEvent::Modified { id } | AssetEvent::Removed { id } => {
                library.replace(particles, id, effects.get(id))
            }
            _ => {}
        }
    }
    let mut outcome = rebases.read().try_for_each(|rebase| particles.rebase(rebase.0));
    match (std::mem::replace(&mut *had_ground, ground.is_some()), ground) {
        (_, Some(ground)) if ground.is_changed() => {
            outcome = outcome.and(particles.set_heightmap(&ground))
        }
        (true, None) => particles.clear_heightmap(),
        _ => {}
    }
    outcome.unwrap_or_else(|error| error!("Particles: {error}"));
}
