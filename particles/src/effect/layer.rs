//! A layer, and how its particles are born.

use glam::{Vec3, Vec4};

use super::{Modifier, NOT_NEGATIVE, POSITIVE, Range, Render, Shape, UNIT, shape};
use crate::description::{Role, record};

record! {
    /// Particles that are born, behave and look alike.
    pub struct Layer {
        /// Unique within the effect.
        name: String as Into => role(Role::Name),
        /// The most particles alive at once in one emitter. A birth that finds the layer full at its
        /// moment is dropped and counted; it never overwrites.
        capacity: u32 => within(1..=1 << 28).suggest("1000"),
        /// When particles are born, apart from `on_death` and run-time bursts.
        spawn: Spawn = Spawn::default(),
        /// Where they are born, in the emitter's axes and scale, and the direction of `initial.speed`.
        shape: Shape as Into = Shape::Point(shape::Point::new()),
        /// Moves the shape, in the emitter's axes and scale.
        offset: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
        /// What they start with.
        initial: Initial,
        /// Run on each particle in each step, in this order.
        modifiers: Vec<Modifier> = Vec::new() => at_most(128),
        /// The children that a dying particle splits into.
        on_death: Vec<OnDeath> = Vec::new() => at_most(16),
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
        /// Births a second, spread over each step, as the emitter moves, turns and grows.
        rate: f32 ["1/s"] = 0.0 => within(NOT_NEGATIVE),
        /// Births at fixed times.
        bursts: Vec<Burst> = Vec::new(),
    }
}

record! {
    /// Many births at one moment.
    pub struct Burst {
        /// Since the emitter started or was reset.
        time: f32 ["s"] => within(NOT_NEGATIVE),
        /// How many.
        count: Range<u32> as Into => suggest("100"),
    }
}

record! {
    /// A particle's attributes at birth.
    pub struct Initial {
        /// The age at which it dies.
        lifetime: Range ["s"] as Into => within(POSITIVE),
        /// Along the shape's own direction.
        speed: Range ["m/s"] as Into = Range::exactly(0.0),
        /// Added to the motion that `speed` gives. It turns with the emitter.
        velocity: Vec3 ["m/s"] = Vec3::ZERO,
        /// A sprite's width.
        size: Range ["m"] as Into = Range::exactly(0.1) => within(NOT_NEGATIVE),
        /// Anticlockwise, as the camera sees a sprite.
        rotation: Range ["rad"] as Into = Range::exactly(0.0),
        /// Linear RGBA. RGB may exceed 1.
        color: Vec4 = Vec4::ONE => within(NOT_NEGATIVE).role(Role::Color),
    }
}

record! {
    /// Splits a dying particle into children, born where and when it died.
    ///
    /// They live through the rest of that step. A layer may feed itself, and never grows beyond
    /// its capacity.
    pub struct OnDeath {
        /// The name of the children's layer.
        into: String as Into => role(Role::Layer),
        /// How many children.
        count: Range<u32> as Into = Range::exactly(1) => within(0..=65_535),
        /// Only when a collider killed the particle.
        only_on_contact: bool = false,
        /// The share of the particle's velocity that is added to each child's.
        inherit_velocity: f32 = 0.0,
        /// How far each child's first colour moves from its own to the particle's last.
        inherit_color: f32 = 0.0 => within(UNIT),
    }
}
