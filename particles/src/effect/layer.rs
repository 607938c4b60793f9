//! A layer, and how its particles are born.

use glam::{Vec3, Vec4};

use super::{Modifier, NOT_NEGATIVE, POSITIVE, Range, Render, UNIT};
use crate::json::{record, tagged};

/// π, with room for the ways in which people round it up.
const HALF_TURN: f64 = 3.2;

record! {
    /// Particles that are born, behave and look alike.
    pub struct Layer {
        /// Unique within the effect.
        name: String,
        /// The most particles alive at once in one emitter. Births beyond it are dropped and counted.
        capacity: u32 => 1..=1 << 28,
        /// When particles are born, apart from `on_death` and run-time bursts.
        spawn: Spawn = Spawn::default(),
        /// Where they are born, and the direction of `initial.speed`.
        shape: Shape = Shape::Point,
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
    /// A layer with no spawning, a point shape and no modifiers.
    pub fn new(name: impl Into<String>, capacity: u32, initial: Initial) -> Self {
        Self {
            name: name.into(),
            capacity,
            spawn: Spawn::default(),
            shape: Shape::Point,
            offset: Vec3::ZERO,
            initial,
            modifiers: Vec::new(),
            on_death: Vec::new(),
            render: Render::default(),
        }
    }

    /// Appends a modifier.
    #[must_use]
    pub fn modifier(mut self, modifier: Modifier) -> Self {
        self.modifiers.push(modifier);
        self
    }
}

record! {
    #[default]
    /// A layer's own births.
    struct Spawn {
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
        count: Range<u32>,
    }
}

impl Burst {
    /// `count` births at `time`.
    pub fn new(time: f32, count: u32) -> Self {
        Self { time, count: Range::exactly(count) }
    }
}

tagged! {
    /// Where particles are born, around the emitter and in its axes.
    pub enum Shape {
        /// At the origin, heading anywhere.
        Point = "point",
        /// Within a box, heading along +Y.
        Box = "box" {
            /// Half the box's size.
            half_extents: Vec3 => NOT_NEGATIVE,
        },
        /// Within a ball, heading outwards.
        Sphere = "sphere" {
            /// The ball's radius.
            radius: f32 => NOT_NEGATIVE,
            /// On the surface only.
            surface: bool = false,
        },
        /// Within a disc in the XZ plane, heading within `angle` of +Y.
        Cone = "cone" {
            /// The disc's radius.
            radius: f32 = 0.0 => NOT_NEGATIVE,
            /// From the axis to the cone's side.
            angle: f32 => 0.0..=HALF_TURN,
        },
        /// Within a disc in the XZ plane, heading along +Y.
        Disc = "disc" {
            /// The disc's radius.
            radius: f32 => NOT_NEGATIVE,
        },
    }
}

record! {
    /// A particle's attributes at birth.
    pub struct Initial {
        /// Seconds until it dies.
        lifetime: Range => POSITIVE,
        /// Along the shape's own direction.
        speed: Range = Range::exactly(0.0),
        /// Added to the motion that `speed` gives. It turns with the emitter.
        velocity: Vec3 = Vec3::ZERO,
        /// A sprite's width.
        size: Range = Range::exactly(0.1) => NOT_NEGATIVE,
        /// Anticlockwise, as the camera sees a sprite.
        rotation: Range = Range::exactly(0.0),
        /// Linear RGBA. RGB may exceed 1.
        color: Vec4 = Vec4::ONE => NOT_NEGATIVE,
    }
}

impl Initial {
    /// White, 0.1 m wide and at rest.
    pub fn new(lifetime: Range) -> Self {
        Self {
            lifetime,
            speed: Range::exactly(0.0),
            velocity: Vec3::ZERO,
            size: Range::exactly(0.1),
            rotation: Range::exactly(0.0),
            color: Vec4::ONE,
        }
    }
}

record! {
    /// Splits a dying particle into children, born where it died and in the same step.
    ///
    /// Children start to age in the next step, so a layer that feeds itself advances one
    /// generation a step at most, and never beyond its capacity.
    pub struct OnDeath {
        /// The name of the children's layer.
        into: String,
        /// How many children.
        count: Range<u32> = Range::exactly(1) => 0..=65_535,
        /// Only when a collider killed the particle.
        only_on_contact: bool = false,
        /// The share of the particle's velocity that is added to each child's.
        inherit_velocity: f32 = 0.0,
        /// How far each child's first colour moves from its own to the particle's last.
        inherit_color: f32 = 0.0 => UNIT,
    }
}

impl OnDeath {
    /// `count` children in the layer named `into`, at every death, inheriting nothing.
    pub fn new(into: impl Into<String>, count: u32) -> Self {
        Self {
            into: into.into(),
            count: Range::exactly(count),
            only_on_contact: false,
            inherit_velocity: 0.0,
            inherit_color: 0.0,
        }
    }
}
