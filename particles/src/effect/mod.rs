//! Effects as plain data.

mod file;
mod layer;
pub mod modifier;
mod range;
mod render;
pub mod sdf;
pub mod shape;
mod validate;

use std::ops::RangeInclusive;

pub use layer::{Burst, Initial, Layer, OnDeath, Spawn};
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

record! {
    /// Layers of particles that play together, and what they share.
    ///
    /// Units are metres, seconds and radians. Colours are linear RGBA.
    pub struct Effect {
        /// Where a text editor finds the JSON Schema. It survives saving, and is never opened.
        schema: Option<String> = None => named("$schema").suggest(r#""effect.schema.json""#),
        /// Drawn in this order, each over the last.
        layers: Vec<Layer> as Into => not_empty().at_most(64),
        /// Values that expressions read and the host changes at run time.
        properties: Vec<Property> = Vec::new() => at_most(64),
        /// The distance field of the `sdf_*` modifiers and of expressions.
        sdf: Option<Sdf> = None,
        /// Whether the distance field stays put or follows the emitter.
        sdf_space: Space = Space::World,
    }
}

impl Effect {
    pub(crate) fn layer_index(&self, name: &str) -> Option<usize> {
        self.layers.iter().position(|layer| layer.name == name)
    }

    pub(crate) fn find_layer(&self, name: &str) -> Result<usize> {
        let names = self.layers.iter().map(|layer| &layer.name);
        self.layer_index(name).map_or_else(|| unknown("layer", "layer", name, names), Ok)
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
        /// The emitter's origin. The axes are still the world's.
        Emitter = "emitter",
    }
}
