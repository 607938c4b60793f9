//! What the places, directions and lengths in a modifier are measured from, as WGSL.

use crate::effect::{Layer, Space};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Anchor {
    World,
    /// The emitter's origin, with the world's axes.
    Origin,
    /// The emitter's origin, turn and scale, by way of `local.wgsl`.
    Axes,
}

impl Anchor {
    pub fn of(layer: &Layer, space: Space) -> Self {
        match space {
            Space::World => Self::World,
            Space::Emitter if layer.is_local() => Self::Axes,
            Space::Emitter => Self::Origin,
        }
    }

    /// For what has no `space`, and turns with a local layer.
    pub(super) fn of_layer(layer: &Layer) -> Self {
        if layer.is_local() { Self::Axes } else { Self::World }
    }

    /// One of its points, in the world.
    pub(super) fn point(self, point: &str) -> String {
        self.point_from("emitter.origin", point)
    }

    /// The same, while the emitter is at `origin`.
    pub(super) fn point_from(self, origin: &str, point: &str) -> String {
        match self {
            Self::World => point.to_owned(),
            _ => format!("({origin} + {})", self.vector(point)),
        }
    }

    /// A point of the world, as it measures it while the emitter is at `origin`.
    pub(super) fn own_point(self, origin: &str, point: &str) -> String {
        match self {
            Self::World => point.to_owned(),
            Self::Origin => format!("({point} - {origin})"),
            Self::Axes => format!("to_axes({point} - {origin})"),
        }
    }

    /// Turned and scaled into the world.
    pub(super) fn vector(self, vector: &str) -> String {
        if self == Self::Axes { format!("from_axes({vector})") } else { vector.to_owned() }
    }

    /// Turned into the world.
    pub(super) fn direction(self, direction: &str) -> String {
        if self == Self::Axes {
            format!("rotated(emitter_turn(), {direction})")
        } else {
            direction.to_owned()
        }
    }

    /// Scaled into the world.
    pub(super) fn length(self, length: &str) -> String {
        if self == Self::Axes { format!("({length} * emitter_scale())") } else { length.to_owned() }
    }

    /// How far it moves in the step, past a particle.
    pub(super) fn travel(self) -> &'static str {
        if self == Self::Origin { "emitter.travel" } else { "vec3f()" }
    }
}
