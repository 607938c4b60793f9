//! What an effect stores, and where.

use glam::DVec3;

use super::forces;
use super::wide::{Growing, WideValues};
use crate::check::Place;
use crate::effect::{Effect, Geometry, Layer, Modifier, modifier as m};
use crate::error::Result;
use crate::logic::{Attribute, Input, Program, Statement, Verb};

/// The quads of a slot's record before its layers' orders: `ORDERS` in `bindings.wgsl`.
pub(crate) const RECORD_HEAD_QUADS: usize = 8;
/// The words of a layer's state before its contact totals: `CONTACTS` in `layer.wgsl`.
pub(crate) const STATE_HEAD_WORDS: usize = 9;
/// Seconds from which an age is too coarse to be added to or multiplied: `OLD_AGE` in `clock.wgsl`.
const OLD_AGE: f32 = 256.0;
/// Births that one place in a layer can see in a step: `MAX_TURNOVER` in `update.wgsl`.
pub(crate) const MAX_TURNOVER: u32 = 64;
/// An inbox has room for more than one death in each of its parents' places up to this many events.
const EVENTS_WITH_TURNOVER: u64 = 1 << 16;

/// Sizes are for one emitter, in words of 4 bytes or quads of 16.
pub(crate) struct EffectLayout {
    pub layers: Vec<LayerLayout>,
    /// A record's parameters are two quads for each dynamic sphere (itself, and its travel), one for
    /// each property, and two for each phase.
    pub(super) first_property: usize,
    pub(super) first_phase: usize,
    /// The cycles a second of each phase.
    pub frequencies: Vec<DVec3>,
    pub record_quads: usize,
    /// For each layer.
    pub state_words: usize,
    pub event_quads: u64,
}

pub(crate) struct LayerLayout {
    pub(super) stored: Stored,
    /// For each modifier that is an expression.
    pub(super) programs: Vec<Option<Program>>,
    pub(super) growing: Growing,
    /// In the layers before this one.
    pub(super) earlier_spheres: usize,
    pub(super) earlier_phases: usize,
    pub particle_quads: u32,
    pub color_quad: Option<u32>,
    /// Size, rotation, lifetime and serial.
    pub scalars_quad: Option<u32>,
    pub custom_quad: Option<u32>,
    /// What `custom` is too coarse to hold, if it follows time.
    pub(super) custom_remainder_quad: Option<u32>,
    /// What drawing would work out from the age, if that can be too coarse.
    pub(super) cycles_quad: Option<u32>,
    pub colliders: usize,
    /// Whether anything but its lifetime can end a particle.
    pub can_die_early: bool,
    pub inbox: Option<Inbox>,
}

/// The attributes that depend on a particle's past. The others follow from its seed and age.
pub(super) struct Stored {
    pub size: bool,
    pub rotation: bool,
    pub color: bool,
    pub lifetime: bool,
    pub custom: bool,
}

/// The death events that make a layer's children.
pub(crate) struct Inbox {
    pub first_quad: u64,
    pub event_quads: u32,
    pub events: u64,
    /// Threads that share one event's children.
    pub lanes: u32,
}

impl EffectLayout {
    pub fn new(effect: &Effect) -> Result<Self> {
        effect.validate()?;
        let (mut layers, mut spheres, mut event_quads) = (Vec::new(), 0, 0);
        let mut frequencies = Vec::new();
        for layer in &effect.layers {
            let layout = LayerLayout::new(effect, layer, spheres, frequencies.len(), event_quads)?;
            frequencies.extend(layer.modifiers.iter().filter_map(forces::frequency));
            spheres += layer.modifiers.iter().filter(|modifier| is_dynamic(modifier)).count();
            event_quads +=
                layout.inbox.as_ref().map_or(0, |it| it.events * u64::from(it.event_quads));
            layers.push(layout);
        }
        let colliders = layers.iter().map(|layer| layer.colliders).max().unwrap_or(0);
        let first_phase = 2 * spheres + effect.properties.len();
        Ok(Self {
            record_quads: RECORD_HEAD_QUADS
                + 2 * layers.len()
                + first_phase
                + 2 * frequencies.len(),
            state_words: STATE_HEAD_WORDS + 2 * colliders,
            layers,
            first_property: 2 * spheres,
            first_phase,
            frequencies,
            event_quads,
        })
    }

    /// `state_of` in `layer.wgsl`.
    pub fn state_word(&self, slot: usize, layer: usize) -> usize {
        (slot * self.layers.len() + layer) * self.state_words
    }
}

pub(super) fn is_dynamic(modifier: &Modifier) -> bool {
    matches!(modifier, Modifier::SphereCollision(m::SphereCollision { dynamic: true, .. }))
}

impl LayerLayout {
    fn new(
        effect: &Effect,
        layer: &Layer,
        earlier_spheres: usize,
        earlier_phases: usize,
        first_event: u64,
    ) -> Result<Self> {
        let program = |modifier: &Modifier| match modifier {
            Modifier::Expression(m::Expression { graph }) => {
                Program::new(graph, effect, Place::Top).map(Some)
            }
            _ => Ok(None),
        };
        let programs = layer.modifiers.iter().map(program).collect::<Result<Vec<_>>>()?;
        let stored = Stored::new(effect, layer, &programs);
        let statements = || programs.iter().flatten().flat_map(|program| &program.statements);
        let growing = growing(layer, statements);
        let spins = layer.modifiers.iter().any(|it| matches!(it, Modifier::RotationRate(_)));
        let loops = layer.render.flipbook.as_ref().is_some_and(|book| book.fps > 0.0);
        let ribbon = layer.render.geometry == Geometry::Ribbon;
        let mut particle_quads = 2;
        let mut quad_if = |needed: bool| {
            particle_quads += u32::from(needed);
            needed.then_some(particle_quads - 1)
        };
        Ok(Self {
            color_quad: quad_if(stored.color),
            scalars_quad: quad_if(stored.size || stored.rotation || stored.lifetime || ribbon),
            custom_quad: quad_if(stored.custom),
            custom_remainder_quad: quad_if(growing.custom),
            cycles_quad: quad_if(growing.age && (loops || (spins && !stored.rotation))),
            particle_quads,
            stored,
            can_die_early: layer.modifiers.iter().any(can_kill),
            programs,
            growing,
            earlier_spheres,
            earlier_phases,
            colliders: layer.modifiers.iter().filter(|modifier| modifier.is_collider()).count(),
            inbox: Inbox::new(effect, layer, first_event),
        })
    }

    pub(super) fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.programs.iter().flatten().flat_map(|program| &program.statements)
    }

    /// Whether its simulation calls on `wide.wgsl`.
    pub(super) fn uses_wide(&self) -> bool {
        self.cycles_quad.is_some()
            || self.growing.custom
            || (self.growing.age && self.stored.rotation)
            || self.statements().any(|it| WideValues::new(it, self.growing).any())
    }
}

fn can_kill(modifier: &Modifier) -> bool {
    use Modifier as M;
    match *modifier {
        M::PlaneCollision(m::PlaneCollision { kill, .. })
        | M::SphereCollision(m::SphereCollision { kill, .. })
        | M::HeightmapCollision(m::HeightmapCollision { kill, .. })
        | M::SdfCollision(m::SdfCollision { kill, .. }) => kill,
        // Any logic can overflow.
        M::Bounds(_) | M::Expression(_) => true,
        _ => false,
    }
}

fn growing<'a, I: Iterator<Item = &'a Statement>>(
    layer: &Layer,
    statements: impl Fn() -> I,
) -> Growing {
    use Attribute as A;
    let age = layer.initial.lifetime.max > OLD_AGE
        || statements().any(|it| matches!(it.written(), Some(A::Age | A::Lifetime)));
    // A timestamp, or a sum over a long life.
    let custom = statements().any(|it| match it.verb {
        Verb::Set(A::Custom, value) | Verb::Add(A::Custom, value) => {
            WideValues::new(it, Growing { age, custom: false }).is_wide(value)
                || (age && (matches!(it.verb, Verb::Add(..)) || it.reads(Input::Custom)))
        }
        _ => false,
    });
    Growing { age, custom }
}

impl Stored {
    fn new(effect: &Effect, layer: &Layer, programs: &[Option<Program>]) -> Self {
        use {Attribute as A, Modifier as M};
        let statements = || programs.iter().flatten().flat_map(|program| &program.statements);
        let written = |attribute| statements().any(|it| it.written() == Some(attribute));
        let used =
            |attribute: A| written(attribute) || statements().any(|it| it.reads(attribute.input()));
        let has = |wanted: fn(&M) -> bool| layer.modifiers.iter().any(wanted);
        // A spin is its rate times the age, unless something else sets the rotation or the age.
        let spin_has_a_past = has(|it| matches!(it, M::RotationRate(_)))
            && (written(A::Age) || has(|it| matches!(it, M::RotationOverLifetime(_))));
        Self {
            size: used(A::Size) || has(|it| matches!(it, M::SizeBySpeed(_))),
            rotation: used(A::Rotation) || spin_has_a_past,
            color: used(A::Color)
                || used(A::Alpha)
                || has(|it| matches!(it, M::ColorByPosition(_) | M::ColorByVelocity(_)))
                || effect.splits_into(&layer.name).any(|(_, split)| split.inherit_color > 0.0),
            lifetime: written(A::Lifetime),
            custom: written(A::Custom),
        }
    }
}

impl Inbox {
    fn new(effect: &Effect, layer: &Layer, first_quad: u64) -> Option<Self> {
        let splits = || effect.splits_into(&layer.name).map(|(_, split)| split);
        let fewest = splits().map(|split| split.count.min.max(1)).min()?;
        let most = splits().map(|split| split.count.max).max()?;
        let parents = effect.splits_into(&layer.name).map(|(parent, _)| parent);
        let places: u64 = parents.map(|parent| u64::from(parent.capacity)).sum();
        let deaths = (places * u64::from(MAX_TURNOVER + 1)).min(EVENTS_WITH_TURNOVER).max(places);
        let event_quads = if splits().any(|split| split.inherit_color > 0.0) {
            4
        } else {
            2 + u32::from(splits().any(|split| split.inherit_velocity != 0.0))
        };
        Some(Self {
            first_quad,
            event_quads,
            events: deaths.min(layer.capacity.div_ceil(fewest).into()),
            lanes: most.next_power_of_two().min(256),
        })
    }
}
