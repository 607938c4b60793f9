//! The components of an emitter.

use std::collections::{BTreeMap, VecDeque};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use particles::{Constant, Counters, EmitterMut, Error};

use crate::ParticleEffect;

/// Commands wait while an effect loads. Past this many, the oldest is dropped, in case it never does.
const MOST_WAITING: usize = 4096;

/// Plays an effect at the entity's place. While the entity is hidden or scaled to nothing, it is simulated and not drawn.
/// Removing it ends its particles at once; to let them die down, [stop](EmitterCommands::stop) it.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default, Debug, Clone)]
#[require(
    Transform,
    Visibility,
    EmitterProperties,
    EmitterColliders,
    EmitterCommands,
    EmitterStatus
)]
pub struct ParticleEmitter {
    /// Another starts it afresh.
    pub effect: Handle<ParticleEffect>,
    /// Multiplies every layer's rate of births.
    pub rate_scale: f32,
    /// While it is, nothing is born, moves or ages.
    pub paused: bool,
    /// Chooses the random numbers. With `None`, each emitter has its own.
    pub seed: Option<u32>,
    /// Seconds that it has already run when it starts.
    pub prewarm: f32,
    /// Among transparent meshes and sprites, it counts as this much nearer to the camera than its entity is.
    pub depth_bias: f32,
    /// Whether it plays one lap, and its entity is despawned with its last particle. It is read when it starts.
    pub one_shot: bool,
}

impl Default for ParticleEmitter {
    fn default() -> Self {
        Self::new(default())
    }
}

impl ParticleEmitter {
    /// It plays until it is removed.
    pub fn new(effect: Handle<ParticleEffect>) -> Self {
        Self {
            effect,
            rate_scale: 1.0,
            paused: false,
            seed: None,
            prewarm: 0.0,
            depth_bias: 0.0,
            one_shot: false,
        }
    }

    /// It plays once, and then despawns its entity. An effect with a spawn rate needs a `duration` for that.
    pub fn one_shot(effect: Handle<ParticleEffect>) -> Self {
        Self { one_shot: true, ..Self::new(effect) }
    }

    pub(crate) fn apply(&self, emitter: &mut EmitterMut) -> Result<(), Error> {
        emitter.set_paused(self.paused);
        self.seed.into_iter().for_each(|seed| emitter.set_seed(seed));
        emitter.set_rate_scale(self.rate_scale)
    }
}

/// The value of a property.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is named for its type")]
pub enum PropertyValue {
    Scalar(f32),
    Vec2(Vec2),
    Vec3(Vec3),
    Vec4(Vec4),
}

macro_rules! property_values {
    ($($type:ty => $variant:ident),*) => {
        $(impl From<$type> for PropertyValue {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        })*

        impl From<PropertyValue> for Constant {
            fn from(value: PropertyValue) -> Self {
                match value {
                    $(PropertyValue::$variant(value) => Self::$variant(value),)*
                }
            }
        }
    };
}

property_values!(f32 => Scalar, Vec2 => Vec2, Vec3 => Vec3, Vec4 => Vec4);

impl From<Color> for PropertyValue {
    fn from(color: Color) -> Self {
        Self::Vec4(color.to_linear().to_vec4())
    }
}

/// Values for an emitter's properties, by name. One that is not here keeps the value that it has.
#[derive(Component, Reflect, Clone, Debug, Default, Deref, DerefMut)]
#[reflect(Component, Default, Debug, Clone)]
pub struct EmitterProperties(pub HashMap<String, PropertyValue>);

impl EmitterProperties {
    /// Sets one, to a value of the type that the effect declares.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<PropertyValue>) {
        self.0.insert(name.into(), value.into());
    }

    /// [`Self::set`], for a bundle.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<PropertyValue>) -> Self {
        self.set(name, value);
        self
    }

    /// A wrong one keeps none of the others from being set.
    pub(crate) fn apply(&self, emitter: &mut EmitterMut) -> Result<(), Error> {
        self.0
            .iter()
            .map(|(name, &value)| emitter.set_property(name, value))
            .fold(Ok(()), Result::and)
    }
}

/// A ball. A radius of 0 turns it off.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "plain geometry")]
pub struct SphereCollider {
    pub center: Vec3,
    pub radius: f32,
}

/// All that is within a radius of a segment. A radius of 0 turns it off.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "plain geometry")]
pub struct CapsuleCollider {
    pub start: Vec3,
    pub end: Vec3,
    pub radius: f32,
}

/// A box. Half extents of zero turn it off.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "plain geometry")]
pub struct BoxCollider {
    pub center: Vec3,
    pub rotation: Quat,
    pub half_extents: Vec3,
}

/// Where the effect's `dynamic` colliders are, each kind in the effect's order and each in its own `space`.
/// One that moves meets the particles on its way.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, Clone)]
#[allow(missing_docs, reason = "each is named for its type")]
pub struct EmitterColliders {
    pub spheres: Vec<SphereCollider>,
    pub capsules: Vec<CapsuleCollider>,
    pub boxes: Vec<BoxCollider>,
}

impl EmitterColliders {
    pub(crate) fn apply(&self, emitter: &mut EmitterMut) -> Result<(), Error> {
        for (index, it) in self.spheres.iter().enumerate() {
            emitter.set_sphere(index, it.center, it.radius)?;
        }
        for (index, it) in self.capsules.iter().enumerate() {
            emitter.set_capsule(index, it.start, it.end, it.radius)?;
        }
        for (index, it) in self.boxes.iter().enumerate() {
            emitter.set_box(index, it.center, it.rotation, it.half_extents)?;
        }
        Ok(())
    }
}

type Command = Box<dyn FnOnce(&mut EmitterMut, Mat4) -> Result<(), Error> + Send + Sync>;

/// What happens once, in the emitter's next step. It waits while the effect loads.
#[derive(Component, Default)]
pub struct EmitterCommands(VecDeque<Command>);

impl EmitterCommands {
    /// Bears `count` particles in a layer, around the emitter.
    pub fn burst(&mut self, layer: impl Into<String>, count: u32) {
        let layer = layer.into();
        self.push(move |emitter, place| emitter.burst(&layer, place.w_axis.truncate(), count));
    }

    /// The same around a place in the world.
    pub fn burst_at(&mut self, layer: impl Into<String>, position: Vec3, count: u32) {
        let layer = layer.into();
        self.push(move |emitter, _| emitter.burst(&layer, position, count));
    }

    /// Ends its births. The particles live on.
    pub fn stop(&mut self) {
        self.always(|emitter| emitter.stop());
    }

    /// Starts its time and its births again. The particles live on.
    pub fn restart(&mut self) {
        self.always(|emitter| emitter.restart());
    }

    /// Ends its particles, and starts it again.
    pub fn reset(&mut self) {
        self.always(|emitter| emitter.reset());
    }

    /// Makes this frame's move a jump, with no births or ribbon along the way.
    pub fn teleport(&mut self) {
        self.push(|emitter, place| emitter.teleport(place));
    }

    /// Does anything else that the library can. The matrix is the entity's place in the world.
    pub fn push(
        &mut self,
        command: impl FnOnce(&mut EmitterMut, Mat4) -> Result<(), Error> + Send + Sync + 'static,
    ) {
        self.0.push_back(Box::new(command));
    }

    fn always(&mut self, command: fn(&mut EmitterMut)) {
        self.push(move |emitter, _| {
            command(emitter);
            Ok(())
        });
    }

    /// Gives how many it had to drop.
    pub(crate) fn keep_waiting(&mut self) -> usize {
        self.0.drain(..self.0.len().saturating_sub(MOST_WAITING)).count()
    }

    /// `None` if there are none.
    pub(crate) fn apply(
        &mut self,
        emitter: &mut EmitterMut,
        place: Mat4,
    ) -> Option<Result<(), Error>> {
        self.0.drain(..).map(|command| command(emitter, place)).reduce(Result::and)
    }
}

/// How an emitter is doing. The plugin writes it.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, Clone)]
#[non_exhaustive]
pub struct EmitterStatus {
    /// Whether its effect has loaded and compiled, and it has begun.
    pub started: bool,
    /// Whether a one-shot's last particle has gone, or it has failed to start. For others, see [`EmitterCounters`].
    pub finished: bool,
    /// What is wrong with it, until that is mended, or with its last commands. It is also in the log.
    pub error: Option<String>,
}

/// Add it to an emitter to learn of its particles. They are a few frames old.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, Clone)]
#[non_exhaustive]
pub struct EmitterCounters {
    /// By the layer's name.
    #[reflect(ignore, clone)]
    pub layers: BTreeMap<String, Counters>,
    /// Whether its births have ended, and its last particle has gone.
    pub finished: bool,
}

impl EmitterCounters {
    /// In all its layers.
    pub fn alive(&self) -> u64 {
        self.layers.values().map(|layer| layer.alive).sum()
    }
}

pub(crate) fn forget_state(
    removal: On<Remove<ParticleEmitter>>,
    mut states: Query<(&mut EmitterStatus, Option<&mut EmitterCounters>)>,
) {
    if let Ok((mut status, counters)) = states.get_mut(removal.entity) {
        *status = default();
        counters.into_iter().for_each(|mut counters| *counters = default());
    }
}
