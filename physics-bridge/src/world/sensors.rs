//! Volumes that tell when bodies enter and leave them.

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{self, ShapeCastOptions};
use rapier3d::prelude::{Collider, ColliderBuilder, ColliderHandle};

use super::PhysicsWorld;
use crate::error::{Error, Result};
use crate::world_id::WorldId;
use crate::{BodyHandle, Volume};

/// A sensor in the world that has it. It goes stale when the sensor is removed, and any other world refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SensorHandle(u32, u32, WorldId);

impl SensorHandle {
    fn new(world: WorldId, collider: ColliderHandle) -> Self {
        let (index, generation) = collider.into_raw_parts();
        Self(index, generation, world)
    }

    /// Its collider, by which the host can move it or tell one of its own.
    pub fn rapier(self) -> ColliderHandle {
        ColliderHandle::from_raw_parts(self.0, self.1)
    }
}

/// Which way a body crossed a sensor's surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Crossing {
    /// Some of it is inside.
    Entered,
    /// None of it is any longer, or one of the two was removed.
    Left,
}

/// A body that entered or left a sensor in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SensorEvent {
    /// The sensor.
    pub sensor: SensorHandle,
    /// A ball, character, vehicle or adopted body.
    pub body: BodyHandle,
    /// Which it did.
    pub crossing: Crossing,
}

#[derive(Default)]
pub(super) struct SensorLog {
    pub events: Vec<SensorEvent>,
    inside: BTreeSet<(SensorHandle, BodyHandle)>,
}

impl PhysicsWorld {
    /// Adds a volume that stops nothing, and reports the bodies that enter and leave it.
    pub fn add_sensor(&mut self, volume: Volume) -> Result<SensorHandle> {
        volume.bounds()?;
        let collider = ColliderBuilder::new(volume.shape).position(volume.pose).sensor(true);
        Ok(SensorHandle::new(self.id, self.insert_scenery(collider)))
    }

    /// Removes a sensor. The bodies in it leave in the next step.
    pub fn remove_sensor(&mut self, sensor: SensorHandle) -> Result<()> {
        if sensor.2 != self.id || !self.rapier.colliders.contains(sensor.rapier()) {
            return Err(Error::StaleSensor(sensor));
        }
        self.remove_scenery(sensor.rapier());
        Ok(())
    }

    /// What entered and left in the last call to `advance`, step by step. A body that passes right through
    /// within a step does both. Sensors that the host added through rapier count too.
    pub fn sensor_events(&self) -> &[SensorEvent] {
        &self.sensors.events
    }

    /// Rapier's own test would miss a fast body, and one that is pinned or held.
    pub(super) fn log_sensors(&mut self) {
        let (mut inside, mut passed) = (BTreeSet::new(), BTreeSet::new());
        let (rapier, queries) = (&self.rapier, self.rapier.query_pipeline());
        let has_sensors = rapier.colliders.iter().any(|(_, collider)| collider.is_sensor());
        for (&handle, body) in self.bodies.iter().take_while(|_| has_sensors) {
            let rigid = &rapier.bodies[handle.rapier()];
            let back = body.previous.translation - rigid.translation();
            let parts = rigid.colliders().iter().map(|&part| &rapier.colliders[part]);
            let undercarriage = match &body.kind {
                crate::body::Kind::Vehicle(chassis) => {
                    Some(chassis.settings.undercarriage(rigid.position()))
                }
                _ => None,
            };
            let parts = parts.chain(&undercarriage);
            for part in parts.filter(|part| part.is_enabled() && !part.is_sensor()) {
                let start = Pose::from_parts(part.translation() + back, part.rotation());
                let swept = part.compute_aabb().merged(&part.shape().compute_aabb(&start));
                let is_sensor = |(_, other): &(_, &Collider)| {
                    other.is_sensor()
                        && other.is_enabled()
                        && other.parent() != Some(handle.rapier())
                        && other.collision_groups().test(part.collision_groups())
                };
                for (sensor, other) in queries.intersect_aabb_conservative(swept).filter(is_sensor)
                {
                    let pair = (SensorHandle::new(self.id, sensor), handle);
                    match time_to_touch(part, back, other) {
                        Some(0.0) => inside.insert(pair),
                        Some(_) => passed.insert(pair),
                        None => false,
                    };
                }
            }
        }
        let before = std::mem::take(&mut self.sensors.inside);
        let (touched, event) = (&inside | &passed, |crossing| {
            move |&(sensor, body): &_| SensorEvent { sensor, body, crossing }
        });
        self.sensors.events.extend(touched.difference(&before).map(event(Crossing::Entered)));
        self.sensors
            .events
            .extend((&before | &passed).difference(&inside).map(event(Crossing::Left)));
        self.sensors.inside = inside;
    }
}

/// The share of `way` after which a collider touches another. It is 0 if they overlap.
fn time_to_touch(part: &Collider, way: Vec3, other: &Collider) -> Option<f32> {
    let (pose, other_pose) = (part.position(), other.position());
    let overlap = query::intersection_test(pose, part.shape(), other_pose, other.shape());
    if overlap.is_ok_and(|overlap| overlap.intersecting) {
        return Some(0.0);
    }
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let hit =
        query::cast_shapes(pose, way, part.shape(), other_pose, Vec3::ZERO, other.shape(), options);
    // One that merely grazes it now has not passed through.
    Some(hit.ok()??.time_of_impact).filter(|&time| time > 0.0)
}
