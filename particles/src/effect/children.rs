//! The rules by which particles give birth to others.

use super::{Effect, Layer, NOT_NEGATIVE, Range, UNIT};
use crate::description::{Role, record};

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

record! {
    /// Bears children at each impact that a particle survives, with their shape's +Y turned to the
    /// surface's normal. The layer must have a collider that does not kill.
    pub struct OnContact {
        /// The name of the children's layer.
        into: String as Into => role(Role::Layer),
        /// How many children.
        count: Range<u32> as Into = Range::exactly(1) => within(0..=65_535),
        /// The least speed into the surface.
        min_speed: f32 ["m/s"] = 0.0 => within(NOT_NEGATIVE),
        /// The share of the particle's velocity after the impact that is added to each child's.
        inherit_velocity: f32 = 0.0,
        /// How far each child's first colour moves from its own to the particle's.
        inherit_color: f32 = 0.0 => within(UNIT),
    }
}

record! {
    /// Bears children evenly along a living particle's path. It needs a `rate`, a `per_metre` or both.
    pub struct OnAlive {
        /// The name of the children's layer.
        into: String as Into => role(Role::Layer),
        /// Children a second.
        rate: f32 ["1/s"] = 0.0 => within(NOT_NEGATIVE).suggest("10"),
        /// Children for each metre that the particle moves.
        per_metre: f32 ["1/m"] = 0.0 => within(NOT_NEGATIVE).suggest("10"),
        /// The share of the particle's velocity that is added to each child's.
        inherit_velocity: f32 = 0.0,
        /// How far each child's first colour moves from its own to the particle's.
        inherit_color: f32 = 0.0 => within(UNIT),
    }
}

/// An entry of `on_death`, `on_contact` or `on_alive`.
#[derive(Clone, Copy)]
pub(crate) struct Offspring<'a> {
    pub into: &'a str,
    pub trigger: Trigger,
    /// Its place in its own list.
    pub index: usize,
    pub inherit_velocity: f32,
    pub inherit_color: f32,
}

#[derive(Clone, Copy)]
pub(crate) enum Trigger {
    Death { count: Range<u32>, only_on_contact: bool },
    Contact { count: Range<u32>, min_speed: f32 },
    Alive { rate: f32, per_metre: f32 },
}

impl Trigger {
    /// The children of one event, unless that depends on the step.
    pub fn count(self) -> Option<Range<u32>> {
        match self {
            Self::Death { count, .. } | Self::Contact { count, .. } => Some(count),
            Self::Alive { .. } => None,
        }
    }
}

impl Layer {
    pub(crate) fn offspring(&self) -> impl Iterator<Item = Offspring<'_>> {
        macro_rules! entries {
            ($list:ident, $trigger:ident { $($key:ident),* }) => {
                self.$list.iter().enumerate().map(|(index, it)| Offspring {
                    into: &it.into,
                    trigger: Trigger::$trigger { $($key: it.$key),* },
                    index,
                    inherit_velocity: it.inherit_velocity,
                    inherit_color: it.inherit_color,
                })
            };
        }
        entries!(on_death, Death { count, only_on_contact })
            .chain(entries!(on_contact, Contact { count, min_speed }))
            .chain(entries!(on_alive, Alive { rate, per_metre }))
    }
}

impl Effect {
    /// Every rule whose children go to `child`, with the layer that has it.
    pub(crate) fn parents_of<'a>(
        &'a self,
        child: &'a Layer,
    ) -> impl Iterator<Item = (&'a Layer, Offspring<'a>)> {
        (self.layers.iter())
            .flat_map(|layer| layer.offspring().map(move |rule| (layer, rule)))
            .filter(move |(_, rule)| rule.into == child.name)
    }
}
