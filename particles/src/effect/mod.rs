//! Effects as plain data.

mod children;
mod curve;
mod file;
mod layer;
pub mod modifier;
mod range;
mod render;
pub mod sdf;
pub mod shape;
mod validate;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use glam::{EulerRot, Quat, Vec3};

pub(crate) use children::{Offspring, Trigger};
pub use children::{OnAlive, OnContact, OnDeath};
pub use curve::{Curve, CurveKey};
pub use layer::{Burst, Initial, Layer, LayerSpace, Spawn};
pub use modifier::Modifier;
pub use range::Range;
pub use render::{Blend, ColorKey, Facing, Flipbook, Geometry, Profile, Render, SizeKey, Trail};
pub use sdf::Sdf;
pub use shape::Shape;

use crate::check::LARGEST;
use crate::description::{Role, choice, record};
use crate::error::{Result, unknown};
use crate::logic::Constant;

const UNIT: RangeInclusive<f64> = 0.0..=1.0;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=LARGEST;
const POSITIVE: RangeInclusive<f64> = 1e-6..=LARGEST;
/// Seconds between things that repeat.
const SHORTEST_PERIOD: f64 = 1e-3;

/// What a key that holds angles about X, Y and Z means.
pub(crate) fn turn_by(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z)
}

record! {
    /// Layers of particles that play together, and what they share.
    ///
    /// Units are metres, seconds and radians. Colours are linear RGBA.
    pub struct Effect {
        /// Where a text editor finds the JSON Schema. It survives saving, and is never opened.
        schema: Option<String> = None => named("$schema").suggest(r#""effect.schema.json""#),
        /// Drawn in this order, each over the last.
        layers: Vec<Layer> as Into => not_empty().at_most(64),
        /// How long the layers' `spawn` runs. Without it, for ever. Particles live on after it.
        duration: Option<f32> ["s"] = None => within(SHORTEST_PERIOD..=LARGEST),
        /// Starts again at the end of `duration`, which must be given.
        r#loop: bool = false => named("loop"),
        /// Lets an emitter sleep while no view can see it.
        culling: Option<Culling> = None,
        /// Curves that expressions sample.
        curves: Vec<Curve> = Vec::new() => at_most(64),
        /// Values that expressions read and the host changes at run time.
        properties: Vec<Property> = Vec::new() => at_most(64),
        /// The distance field of the `sdf_*` modifiers and of expressions.
        sdf: Option<Sdf> = None,
        /// Whether the distance field stays put or follows the emitter.
        sdf_space: Space = Space::World,
    }
}

impl Effect {
    /// The names of the textures that its [`Assets`](crate::Assets) must have, each once.
    pub fn textures(&self) -> Vec<&str> {
        let drawn = self.layers.iter().filter_map(|layer| layer.render.texture.as_deref());
        let sampled = self.layers.iter().flat_map(Layer::sampled_textures);
        Vec::from_iter(drawn.chain(sampled).collect::<BTreeSet<_>>())
    }

    /// The names of the meshes that its [`Assets`](crate::Assets) must have, each once.
    pub fn meshes(&self) -> Vec<&str> {
        let drawn = self.layers.iter().filter_map(|layer| layer.render.mesh.as_deref());
        let shapes = self.layers.iter().filter_map(|layer| match &layer.shape {
            Shape::Mesh(shape) => Some(&*shape.mesh),
            _ => None,
        });
        Vec::from_iter(drawn.chain(shapes).collect::<BTreeSet<_>>())
    }

    /// The names of the force grids that its [`Assets`](crate::Assets) must have, each once.
    pub fn force_grids(&self) -> Vec<&str> {
        let names = self.layers.iter().flat_map(|layer| &layer.modifiers).filter_map(|modifier| {
            match modifier {
                Modifier::ForceField(field) => Some(&*field.grid),
                _ => None,
            }
        });
        Vec::from_iter(names.collect::<BTreeSet<_>>())
    }

    pub(crate) fn layer_index(&self, name: &str) -> Option<usize> {
        self.layers.iter().position(|layer| layer.name == name)
    }

    pub(crate) fn find_layer(&self, name: &str) -> Result<usize> {
        let names = self.layers.iter().map(|layer| &layer.name);
        self.layer_index(name).map_or_else(|| unknown("layer", "layer", name, names), Ok)
    }
}

record! {
    /// A ball that holds all of an emitter's particles. While it is out of every view, the emitter is
    /// neither simulated nor drawn.
    pub struct Culling {
        /// In the emitter's axes and scale.
        center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
        /// It grows with the emitter's scale.
        radius: f32 ["m"] => within(NOT_NEGATIVE),
        /// A view does not see a ball whose surface is farther than this from its camera.
        max_distance: Option<f32> ["m"] = None => within(NOT_NEGATIVE).suggest("100"),
    }
}

record! {
    /// A named value that each emitter can change without a recompile.
    pub struct Property {
        /// Unique within the effect.
        name: String as Into => role(Role::Name),
        /// The first value, which also fixes the type.
        value: Constant as Into,
    }
}

choice! {
    /// What a position is measured from.
    pub enum Space {
        /// The world's origin.
        World = "world",
        /// The emitter's origin. The axes are still the world's, except in a `local` layer.
        Emitter = "emitter",
    }
}
