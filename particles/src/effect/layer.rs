//! A layer, and how its particles are born.

use glam::{Vec3, Vec4};

use super::{Modifier, NOT_NEGATIVE, POSITIVE, Range, Render, Shape, UNIT, shape};
use crate::json::record;

record! {
    /// Particles that are born, behave and look alike.
    pub struct Layer {
        /// Unique within the effect.
        name: String as Into,
        /// The most particles alive at once in one emitter. Births beyond it are dropped and counted.
        capacity: u32 => 1..=1 << 28,
        /// When particles are born, apart from `on_death` and run-time bursts.
        spawn: Spawn = Spawn::default(),
        /// Where they are born, and the direction of `initial.speed`.
        shape: Shape as Into = Shape::Point(shape::Point::new()),
        /// Moves the shape, in its own axes.
        offset: Vec3 = Vec3::ZERO,
        /// What they start with.
        initial: Initial,
        /// Run on each particle in each step, in this order.
        modifiers: Vec<Modifier> = Vec::new(),
        /// The children that a dying particle splits into.
        on_death: Vec<OnDeath> = Vec::new(),
        /// How they are drawn.
        render: Render = Render::default(),
    }
}

impl Layer {
    /// Appends a modifier.
    #[must_use]
    pub fn modifier(mut self, modifier: impl Into<Modifier>) -> Self {
        self.modifiers.push(modifier.into());
        self
    }
}

record! {
    /// A layer's own births.
    pub struct Spawn {
        /// Births a second, spread over each step and along the emitter's path.
        rate: f32 = 0.0 => NOT_NEGATIVE,
        /// Births at fixed times.
        bursts: Vec<Burst> = Vec::new(),
    }
}

record! {
    /// Many births at one moment.
    pub struct Burst {
        /// Seconds since the emitter started or was reset.
        time: f32 => NOT_NEGATIVE,
        /// How many.
        count: Range<u32> as Into,
    }
}

record! {
    /// A particle's attributes at birth.
    pub struct Initial {
        /// Seconds until it dies.
        lifetime: Range as Into => POSITIVE,
        /// Along the shape's own direction.
        speed: Range as Into = Range::exactly(0.0),
        /// Added to the motion that `speed` gives. It turns with the emitter.
        velocity: Vec3 = Vec3::ZERO,
        /// A sprite's width.
        size: Range as Into = Range::exactly(0.1) => NOT_NEGATIVE,
        /// Anticlockwise, as the camera sees a sprite.
        rotation: Range as Into = Range::exactly(0.0),
        /// Linear RGBA. RGB may exceed 1.
        color: Vec4 = Vec4::ONE => NOT_NEGATIVE,
    }
}

record! {
    /// Splits a dying particle into children, born where and when it died.
    ///
    /// They live through the rest of that step. A layer may feed itself, and never grows beyond
    /// its capacity.
    pub struct OnDeath {
        /// The name of the children's layer.
        into: String as Into,
        /// How many children.
        count: Range<u32> as Into = Range::exactly(1) => 0..=65_535,
        /// Only when a collider killed the particle.
        only_on_contact: bool = false,
        /// The share of the particle's velocity that is added to each child's.
        inherit_velocity: f32 = 0.0,
        /// How far each child's first colour moves from its own to the particle's last.
        inherit_color: f32 = 0.0 => UNIT,
    }
}
