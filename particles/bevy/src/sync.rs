//! Handing the main world's emitters to the library, and taking back their state.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::asset::LoadState;
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::math::DAffine3;
use bevy::prelude::*;
use bevy::render::MainWorld;
use particles::{EmitterHandle, Error, Heightmap, Particles};

use crate::library::{Key, Library};
use crate::lighting::{self, Lighting};
use crate::{EmitterColliders, EmitterCommands, EmitterCounters, EmitterProperties, EmitterStatus};
use crate::{ParticleEffect, ParticleEmitter};

/// The ground that every `heightmap_collision` meets. It is uploaded whenever it changes.
#[derive(Resource, Deref, DerefMut)]
pub struct ParticleGround(pub Heightmap);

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
        let (library, lighting, emitters) = default();
        Self(Mutex::new(Player { particles, library, lighting, dt: 0.0, emitters }))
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
    /// The seconds of the next step.
    pub dt: f32,
    emitters: EntityHashMap<Playing>,
}

struct Playing {
    key: Key,
    handle: EmitterHandle,
    is_one_shot: bool,
    /// Its place and its depth bias, while it is visible.
    sorted_by: Option<(Vec3, f32)>,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Emitter {
    entity: Entity,
    settings: Ref<'static, ParticleEmitter>,
    properties: Ref<'static, EmitterProperties>,
    colliders: Ref<'static, EmitterColliders>,
    transform: Ref<'static, GlobalTransform>,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    commands: &'static mut EmitterCommands,
    status: &'static mut EmitterStatus,
    counters: Option<&'static mut EmitterCounters>,
}

pub(crate) fn extract(mut main: ResMut<MainWorld>, player: If<Res<SharedPlayer>>) -> Result {
    let player = &mut *player.lock();
    main.run_system_cached_with(sync_scene, &mut *player)?;
    main.run_system_cached_with(sync_emitters, &mut *player)?;
    main.run_system_cached_with(lighting::gather, &mut player.lighting)?;
    Ok(())
}

fn sync_scene(
    InMut(player): InMut<Player>,
    time: Res<Time<Virtual>>,
    (effects, mut changes): (
        Res<Assets<ParticleEffect>>,
        MessageReader<AssetEvent<ParticleEffect>>,
    ),
    mut rebases: MessageReader<RebaseParticles>,
    (ground, mut had_ground): (Option<Res<ParticleGround>>, Local<bool>),
) {
    let Player { particles, library, dt, .. } = player;
    *dt = time.delta_secs();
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

fn sync_emitters(
    InMut(player): InMut<Player>,
    mut emitters: Query<Emitter>,
    effects: Res<Assets<ParticleEffect>>,
    server: Res<AssetServer>,
) {
    let Player { particles, emitters: playing, .. } = &mut *player;
    for (_, gone) in playing.extract_if(|&entity, _| !emitters.contains(entity)) {
        // A one-shot, or its effect, may have gone already.
        drop(particles.remove_emitter(gone.handle));
    }
    for mut emitter in &mut emitters {
        let outcome = match player.handle_of(&mut emitter, &effects, &server) {
            Ok(Some((handle, is_new))) => {
                player.steer(&mut emitter, handle, is_new).map_err(|it| it.to_string())
            }
            Ok(None) => match emitter.commands.keep_waiting() {
                0 => Ok(()),
                _ => Err("its oldest commands were dropped while it waited for its effect".into()),
            },
            Err(problem) => {
                emitter.commands.keep_waiting();
                if emitter.settings.one_shot {
                    emitter.status.finished = true;
                }
                Err(problem)
            }
        };
        if let Some(problem) = outcome.err().filter(|it| emitter.status.error.as_ref() != Some(it))
        {
            error!("The particle emitter {}: {problem}", emitter.entity);
            emitter.status.error = Some(problem);
        }
    }
}

impl Player {
    pub fn handle(&self, emitter: Entity) -> Option<EmitterHandle> {
        self.emitters.get(&emitter).map(|playing| playing.handle)
    }

    /// The entity, the place and the depth bias of each emitter that a camera draws.
    pub fn seen_by(&self, camera: Entity) -> impl Iterator<Item = (Entity, Vec3, f32)> {
        let groups = self.library.groups_seen_by(self.lighting.layers_of(camera));
        self.emitters.iter().filter_map(move |(&entity, playing)| {
            let (place, depth_bias) = playing.sorted_by.filter(|_| playing.key.1 & groups != 0)?;
            Some((entity, place, depth_bias))
        })
    }

    /// The library's emitter, and whether it has just started. `None` while its effect loads and compiles.
    fn handle_of(
        &mut self,
        emitter: &mut EmitterItem,
        effects: &Assets<ParticleEffect>,
        server: &AssetServer,
    ) -> Result<Option<(EmitterHandle, bool)>, String> {
        let group = self.library.group_of(emitter.layers.unwrap_or_default());
        let key = (
            emitter.settings.effect.id(),
            group.ok_or("emitters may have 32 different `RenderLayers`")?,
        );
        let entry = effects.get(key.0).map(|asset| self.library.entry(key, asset));
        let effect = entry.and_then(|entry| entry.handle);
        if let Some(playing) = self.emitters.get(&emitter.entity) {
            if playing.key == key && effect.is_some() {
                return Ok(Some((playing.handle, false)));
            }
            drop(self.particles.remove_emitter(playing.handle));
            self.emitters.remove(&emitter.entity);
            *emitter.status = default();
        }
        let Some(effect) = effect else {
            return match (entry.and_then(|entry| entry.error.clone()), server.load_state(key.0)) {
                (Some(problem), _) => Err(problem),
                (None, LoadState::Failed(error)) => Err(error.to_string()),
                (None, _) => Ok(None),
            };
        };
        let (place, is_one_shot) = (emitter.transform.to_matrix(), emitter.settings.one_shot);
        let start = if is_one_shot { Particles::play_once } else { Particles::add_emitter };
        let handle =
            start(&mut self.particles, effect, place).map_err(|error| error.to_string())?;
        self.emitters.insert(emitter.entity, Playing { key, handle, is_one_shot, sorted_by: None });
        *emitter.status = EmitterStatus { started: true, ..default() };
        Ok(Some((handle, true)))
    }

    fn steer(
        &mut self,
        emitter: &mut EmitterItem,
        handle: EmitterHandle,
        is_new: bool,
    ) -> Result<(), Error> {
        let Some(playing) = self.emitters.get_mut(&emitter.entity) else { return Ok(()) };
        let sorted_by = (emitter.transform.translation(), emitter.settings.depth_bias);
        playing.sorted_by = emitter.visibility.get().then_some(sorted_by);
        let Playing { key, is_one_shot, .. } = *playing;
        if is_one_shot && self.particles.is_finished(handle)? {
            emitter.status.finished = true;
            return Ok(());
        }
        if let Some((counters, entry)) = emitter.counters.as_mut().zip(self.library.get(key)) {
            let read =
                |layer: &String| Ok((layer.clone(), self.particles.counters(handle, layer)?));
            let layers = entry.layers.iter().map(read).collect::<Result<_, Error>>()?;
            counters.set_if_neq(EmitterCounters {
                layers,
                finished: self.particles.is_finished(handle)?,
            });
        }
        let (mut own, place) = (self.particles.emitter_mut(handle)?, emitter.transform.to_matrix());
        own.set_visible(emitter.visibility.get());
        // One part that is wrong keeps none of the others from taking effect.
        let outcomes = [
            emitter.transform.is_changed().then(|| own.set_transform(place)),
            (is_new || emitter.settings.is_changed()).then(|| emitter.settings.apply(&mut own)),
            (is_new || emitter.properties.is_changed()).then(|| emitter.properties.apply(&mut own)),
            (is_new || emitter.colliders.is_changed()).then(|| emitter.colliders.apply(&mut own)),
            is_new.then(|| own.prewarm(emitter.settings.prewarm)),
            Some(emitter.commands.bypass_change_detection().apply(&mut own, place)),
        ];
        outcomes.into_iter().flatten().collect()
    }
}
