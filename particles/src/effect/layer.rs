//! A layer, and how its particles are born.

use glam::{Vec3, Vec4};

use super::modifier::Response;
use super::{
    Modifier, NOT_NEGATIVE, OnAlive, OnContact, OnDeath, POSITIVE, Range, Render, Shape, shape,
};
use crate::description::{Role, choice, record};
use crate::logic::Graph;

record! {
    /// Particles that are born, behave and look alike.
    pub struct Layer {
        /// Unique within the effect.
        name: String as Into => role(Role::Name),
        /// The most particles alive at once in one emitter. A birth that finds the layer full at its
        /// moment is dropped and counted; it never overwrites.
        capacity: u32 => within(1..=1 << 28).suggest("1000"),
        /// Whether particles stay where they are born or go with the emitter.
        space: LayerSpace = LayerSpace::World,
        /// When particles are born, apart from children and run-time bursts.
        spawn: Spawn = Spawn::default(),
        /// Where they are born, in the emitter's axes and scale, and the direction of `initial.speed`.
        shape: Shape as Into = Shape::Point(shape::Point::new()),
        /// Turns the shape and its direction about X, then Y, then Z, before `offset` moves it.
        rotation: Vec3 ["rad"] = Vec3::ZERO,
        /// Moves the shape, in the emitter's axes and scale.
        offset: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
        /// What they start with.
        initial: Initial,
        /// Runs once, at birth, after `initial`. A `kill` here ends the particle without children.
        on_spawn: Option<Graph> = None,
        /// Run on each particle in each step, in this order.
        modifiers: Vec<Modifier> = Vec::new() => at_most(128),
        /// The children that a particle leaves along its path.
        on_alive: Vec<OnAlive> = Vec::new() => at_most(16),
        /// The children that a particle bears when it hits a collider and lives.
        on_contact: Vec<OnContact> = Vec::new() => at_most(16),
        /// Runs once, at death, and changes what `on_death`, which must be given, hands on. A `kill`
        /// here leaves no children.
        before_death: Option<Graph> = None,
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

    /// Whether a collider can hold its particles.
    pub(crate) fn can_stick(&self) -> bool {
        let mut responses = self.modifiers.iter().filter_map(Modifier::response);
        responses.any(|it| matches!(it, Response::Stick | Response::StickAtRest | Response::Settle))
    }

    pub(crate) fn is_local(&self) -> bool {
        self.space == LayerSpace::Local
    }

    /// The names of the textures that its graphs sample, in order and each once.
    pub(crate) fn sampled_textures(&self) -> Vec<&str> {
        let stepped = self.modifiers.iter().filter_map(|modifier| match modifier {
            Modifier::Expression(expression) => Some(&expression.graph),
            _ => None,
        });
        let graphs = stepped.chain(&self.on_spawn).chain(&self.before_death);
        let mut names: Vec<_> = graphs.flat_map(Graph::textures).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

choice! {
    /// What a layer's particles keep their place in.
    pub enum LayerSpace {
        /// They leave the emitter at birth.
        World = "world",
        /// They move, turn and scale with the emitter.
        Local = "local",
    }
}

record! {
    /// A layer's own births.
    pub struct Spawn {
        /// Births a second, spread over each step, as the emitter moves, turns and grows.
        rate: f32 ["1/s"] = 0.0 => within(NOT_NEGATIVE),
        /// Births for each metre that the emitter travels, spread along its way.
        per_metre: f32 ["1/m"] = 0.0 => within(NOT_NEGATIVE),
        /// Births at fixed times.
        bursts: Vec<Burst> = Vec::new(),
    }
}

record! {
    /// Many births at one moment.
    pub struct Burst {
        /// Since the effect, or its loop, started. It must be less than any `duration`.
        time: f32 ["s"] => within(NOT_NEGATIVE).suggest("0"),
        /// How many.
        count: Range<u32> as Into => suggest("100"),
        /// How many times it happens, as far as any `duration` allows.
        cycles: u32 = 1 => within(1..=1_000_000_000),
        /// From one cycle to the next: at least 0.001 if there are several, and else 0.
        interval: f32 ["s"] = 0.0 => within(NOT_NEGATIVE),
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
        /// The share of the emitter's velocity that is added too.
        inherit_velocity: f32 = 0.0,
        /// A sprite's width.
        size: Range ["m"] as Into = Range::exactly(0.1) => within(NOT_NEGATIVE),
        /// The height of a sprite or a mesh, as a multiple of what `size` gives it.
        aspect: Range as Into = Range::exactly(1.0) => within(NOT_NEGATIVE),
        /// Anticlockwise, as the camera sees a sprite.
        rotation: Range ["rad"] as Into = Range::exactly(0.0),
        /// How fast it turns, until a collider holds it. The angle is added to the rotation when it is drawn.
        spin: Range ["rad/s"] as Into = Range::exactly(0.0),
        /// Linear RGBA. RGB may exceed 1.
        color: Vec4 = Vec4::ONE => within(NOT_NEGATIVE).role(Role::Color),
        /// With it, each particle's colour is drawn evenly from the mixes of `color` and this.
        second_color: Option<Vec4> = None => within(NOT_NEGATIVE).role(Role::Color),
    }
}
