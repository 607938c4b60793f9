//! Emitters that play once.

use std::time::Duration;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::{EmitterStatus, ParticleEffect, ParticleEmitter};

/// An effect outlasts its last one-shot by so long. Otherwise the next would load and compile it again.
const KEPT_FOR: Duration = Duration::from_secs(300);

pub(crate) fn despawn_finished(
    mut commands: Commands,
    emitters: Query<(Entity, &ParticleEmitter, &EmitterStatus), Changed<EmitterStatus>>,
    time: Res<Time<Real>>,
    mut last_used: Local<HashMap<Handle<ParticleEffect>, Duration>>,
) {
    for (entity, emitter, status) in emitters.iter().filter(|(.., status)| status.finished) {
        last_used.extend(status.started.then(|| (emitter.effect.clone(), time.elapsed())));
        commands.entity(entity).try_despawn();
    }
    last_used.retain(|_, used| time.elapsed().saturating_sub(*used) < KEPT_FOR);
}
