//! Handing the main world's emitters to the library, and taking back their state.

use bevy::asset::LoadState;
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use particles::{EmitterHandle, Error, Particles};

use crate::library::{Key, Library};
use crate::sync::Player;
use crate::{EmitterColliders, EmitterCommands, EmitterCounters, EmitterProperties, EmitterStatus};
use crate::{ParticleEffect, ParticleEmitter};

/// The library refuses an axis that is scaled to zero, so one that is shorter than this has this length.
const SHORTEST_AXIS: f32 = 1e-6;

/// Those that have started.
#[derive(Default)]
pub(crate) struct Emitters(EntityHashMap<Playing>);

struct Playing {
    key: Key,
    handle: EmitterHandle,
    is_one_shot: bool,
    /// Its place and its depth bias, while it is visible.
    sorted_by: Option<(Vec3, f32)>,
    /// For each part that [`Playing::steer`] sets, what was wrong when it was last set.
    problems: [Option<String>; 6],
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Emitter {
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

impl Emitters {
    pub fn handle(&self, emitter: Entity) -> Option<EmitterHandle> {
        self.0.get(&emitter).map(|playing| playing.handle)
    }

    /// The entity, the place and the depth bias of each.
    pub fn visible_in(&self, groups: u32) -> impl Iterator<Item = (Entity, Vec3, f32)> {
        self.0.iter().filter_map(move |(&entity, playing)| {
            let (place, depth_bias) = playing.sorted_by.filter(|_| playing.key.1 & groups != 0)?;
            Some((entity, place, depth_bias))
        })
    }
}

pub(crate) fn steer_all(
    InMut(player): InMut<Player>,
    mut emitters: Query<Emitter>,
    effects: Res<Assets<ParticleEffect>>,
    server: Res<AssetServer>,
) {
    let Player { particles, library, emitters: Emitters(playing), .. } = player;
    for (_, gone) in playing.extract_if(|&entity, _| !emitters.contains(entity)) {
        // A one-shot, or its effect, may have gone already.
        drop(particles.remove_emitter(gone.handle));
    }
    let homeless = emitters.iter().map(|it| it.layers.unwrap_or_default());
    if let Some(layers) = homeless.filter(|it| library.group_of(it).is_none()).last() {
        let groups =
            emitters.iter().filter_map(|it| library.group_of(it.layers.unwrap_or_default()));
        let in_use = groups.fold(0, |all, group| all | group);
        library.make_room(particles, layers, in_use);
    }
    // Of each effect, which thousands of emitters may share.
    let mut faults = HashMap::new();
    for mut emitter in &mut emitters {
        let id = emitter.settings.effect.id();
        let fault = faults.entry(id).or_insert_with(|| loading_fault(id, &effects, &server));
        let outcome = play(&mut emitter, playing, particles, library, effects.get(id));
        let problem = outcome.err().or_else(|| fault.clone());
        if !emitter.status.started {
            let dropped = emitter.commands.keep_waiting();
            if dropped > 0 {
                warn_once!("A particle emitter's oldest commands are dropped while it waits");
            }
            if emitter.settings.one_shot && problem.is_some() {
                emitter.status.finished = true;
            }
        }
        if emitter.status.error != problem {
            let file = emitter.settings.effect.path().map(|path| format!(" of {path}"));
            let name = format_args!("{}{}", emitter.entity, file.unwrap_or_default());
            problem.iter().for_each(|problem| error!("The particle emitter {name}: {problem}"));
            emitter.status.error = problem;
        }
    }
}

/// Why an effect or one of its images did not load, or did not load again.
fn loading_fault(
    id: AssetId<ParticleEffect>,
    effects: &Assets<ParticleEffect>,
    server: &AssetServer,
) -> Option<String> {
    let effect = effects.get(id);
    if effect.is_none() && id == AssetId::default() {
        return Some("it has no `effect`".into());
    }
    let images = effect.into_iter().flat_map(|it| it.images.values()).map(|it| it.id().untyped());
    images.chain([id.untyped()]).find_map(|id| match server.load_state(id) {
        LoadState::Failed(error) => Some(error.to_string()),
        _ => None,
    })
}

/// Starts it once its effect has loaded and compiled, and steers it from then on.
fn play(
    emitter: &mut EmitterItem,
    all: &mut EntityHashMap<Playing>,
    particles: &mut Particles,
    library: &mut Library,
    asset: Option<&ParticleEffect>,
) -> Result<(), String> {
    let group = library.group_of(emitter.layers.unwrap_or_default());
    let key = group.map(|group| (emitter.settings.effect.id(), group));
    let entry = key.zip(asset).map(|(key, asset)| library.entry(key, asset));
    let effect = entry.and_then(|entry| entry.handle);
    let is_stale =
        |it: &Playing| Some(it.key) != key || effect.is_none() || !emitter.status.started;
    if all.get(&emitter.entity).is_some_and(is_stale) {
        drop(all.remove(&emitter.entity).map(|gone| particles.remove_emitter(gone.handle)));
        *emitter.status = default();
    }
    let key = key.ok_or("emitters may have 32 different `RenderLayers` at once")?;
    let compiling = entry.and_then(|entry| entry.error.clone()).map_or(Ok(()), Err);
    let Some((entry, effect)) = entry.zip(effect) else { return compiling };
    let is_new = !all.contains_key(&emitter.entity);
    if is_new {
        let is_one_shot = emitter.settings.one_shot;
        let start = if is_one_shot { Particles::play_once } else { Particles::add_emitter };
        let handle = start(particles, effect, emitter.place()).map_err(|it| it.to_string())?;
        let playing = Playing { key, handle, is_one_shot, sorted_by: None, problems: default() };
        all.insert(emitter.entity, playing);
        *emitter.status = EmitterStatus { started: true, ..default() };
    }
    let Some(playing) = all.get_mut(&emitter.entity) else { return compiling };
    playing.steer(emitter, particles, &entry.layers, is_new).map_err(|it| it.to_string())?;
    compiling.and(playing.problems.iter().flatten().next().cloned().map_or(Ok(()), Err))
}

impl EmitterItem<'_, '_> {
    fn place(&self) -> Mat4 {
        let mut place = self.transform.to_matrix();
        for (index, unit) in Vec4::AXES.into_iter().enumerate().take(3) {
            if place.col(index).length() < SHORTEST_AXIS {
                *place.col_mut(index) = unit * SHORTEST_AXIS;
            }
        }
        place
    }

    fn is_visible(&self) -> bool {
        self.visibility.get() && self.transform.affine().matrix3 != Mat3A::ZERO
    }
}

impl Playing {
    fn steer(
        &mut self,
        emitter: &mut EmitterItem,
        particles: &mut Particles,
        layers: &[String],
        is_new: bool,
    ) -> Result<(), Error> {
        let (handle, place) = (self.handle, emitter.place());
        let sorted_by = (emitter.transform.translation(), emitter.settings.depth_bias);
        self.sorted_by = emitter.is_visible().then_some(sorted_by);
        if self.is_one_shot && particles.is_finished(handle)? {
            emitter.status.finished = true;
            return Ok(());
        }
        if let Some(counters) = &mut emitter.counters {
            let read = |layer: &String| Ok((layer.clone(), particles.counters(handle, layer)?));
            let layers = layers.iter().map(read).collect::<Result<_, Error>>()?;
            counters
                .set_if_neq(EmitterCounters { layers, finished: particles.is_finished(handle)? });
        }
        let mut own = particles.emitter_mut(handle)?;
        own.set_visible(emitter.is_visible());
        // One part that is wrong keeps none of the others from taking effect. A changed effect may mend it.
        let is_due =
            |part: usize, is_changed| is_new || is_changed || self.problems[part].is_some();
        let outcomes = [
            emitter.transform.is_changed().then(|| own.set_transform(place)),
            is_due(1, emitter.settings.is_changed()).then(|| emitter.settings.apply(&mut own)),
            is_due(2, emitter.properties.is_changed()).then(|| emitter.properties.apply(&mut own)),
            is_due(3, emitter.colliders.is_changed()).then(|| emitter.colliders.apply(&mut own)),
            is_new.then(|| own.prewarm(emitter.settings.prewarm)),
            emitter.commands.bypass_change_detection().apply(&mut own, place),
        ];
        for (problem, outcome) in self.problems.iter_mut().zip(outcomes) {
            if let Some(outcome) = outcome {
                *problem = outcome.err().map(|error| error.to_string());
            }
        }
        Ok(())
    }
}
