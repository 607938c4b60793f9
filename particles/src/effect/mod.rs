//! Effects as plain data.

mod file;
mod layer;
mod modifier;
mod range;
mod render;
mod sdf;
mod validate;

use std::ops::RangeInclusive;

pub use layer::{Burst, Initial, Layer, OnDeath, Shape, Spawn};
pub use modifier::{Modifier, Space};
pub use range::Range;
pub use render::{Blend, ColorKey, Facing, Flipbook, Geometry, Profile, Render, SizeKey};
pub use sdf::Sdf;

use crate::json::{LARGEST, record};
use crate::logic::Constant;

const UNIT: RangeInclusive<f64> = 0.0..=1.0;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=LARGEST;
const POSITIVE: RangeInclusive<f64> = 1e-6..=LARGEST;

record! {
    #[default]
    /// Layers of particles that play together, and what they share.
    ///
    /// Units are metres, seconds and radians. Colours are linear RGBA.
    struct Effect {
        /// Drawn in this order.
        layers: Vec<Layer> = Vec::new(),
        /// Values that expressions read and the host changes at run time.
        properties: Vec<Property> = Vec::new(),
        /// The distance field of the `sdf_*` modifiers and of expressions.
        sdf: Option<Sdf> = None,
        /// Whether the distance field stays put or follows the emitter.
        sdf_space: Space = Space::World,
    }
}

impl Effect {
    /// An effect of these layers.
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self::default().layers(layers.into_iter().collect())
    }

    pub(crate) fn layer_index(&self, name: &str) -> Option<usize> {
        self.layers.iter().position(|layer| layer.name == name)
    }
}

record! {
    /// A named value that each emitter can change without a recompile.
    pub struct Property {
        /// Unique within the effect.
        name: String,
        /// The first value, which also fixes the type.
        value: Constant,
    }
}

impl Property {
    /// A property and its first value.
    pub fn new(name: impl Into<String>, value: impl Into<Constant>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}
