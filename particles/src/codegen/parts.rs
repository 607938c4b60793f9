//! Splitting an effect that is too large for the device's buffers into *parts*.
//!
//! Each part has buffers of its own, and an equal share of the capacity of every layer that is split.
//! Births are dealt to the parts in turn, so the particles are those of one large layer. A child is
//! born in its parent's part, and so layers that feed each other are split together.

use super::layout::{EffectLayout, LayerLayout};
use crate::effect::{Effect, Geometry, Layer, Trigger};
use crate::error::{Error, Result};
use crate::gpu::QUAD_BYTES;

/// It must take this many parents to fill a part, or children would fall too unevenly among the parts.
const FEWEST_PARENTS: u32 = 64;
/// What a parent is taken to reach, where its children depend on it: metres a second, and impacts.
const FASTEST: f64 = 100.0;
const MOST_IMPACTS: f64 = 32.0;

impl EffectLayout {
    /// With as few parts as keep every buffer within `limit` bytes.
    pub fn within(effect: &Effect, is_editable: bool, limit: u64) -> Result<Self> {
        let whole = Self::new(effect, is_editable)?;
        let family = families(effect);

        let layers = 0..effect.layers.len();
        let events = |it: &LayerLayout| it.inbox.as_ref().map_or(0, |it| it.quads() * QUAD_BYTES);
        let receivers = whole.layers.iter().filter(|it| events(it) > 0).count() as u64;
        let has_many_events = whole.event_quads * QUAD_BYTES > limit;
        // What the layers that stay whole have of events then takes at most half of a buffer.
        let is_too_large = |&index: &usize| {
            let own = &whole.layers[index];
            own.particle_bytes() > limit || (has_many_events && events(own) * receivers > limit / 2)
        };
        let too_large = Vec::from_iter(layers.clone().filter(is_too_large));
        let cause =
            |index: usize| too_large.iter().copied().find(|&it| family[it] == family[index]);

        let broods = if too_large.is_empty() { Vec::new() } else { broods(effect) };
        let (mut layout, mut parts) = (None, 1);
        while let needed = layout.as_ref().unwrap_or(&whole).largest_buffer()
            && needed > limit
        {
            parts = (parts + 1).max((u64::from(parts) * needed / limit) as u32);
            let mut divided = effect.clone();
            for (index, cause) in layers.clone().filter_map(|it| Some((it, cause(it)?))) {
                if let Some(reason) = obstacle(effect, &whole, index, broods[index], parts, limit) {
                    let own = &whole.layers[cause];
                    let place = match own.particle_bytes() > limit {
                        true => {
                            let most = limit / (u64::from(own.particle_quads) * QUAD_BYTES);
                            format!(
                                "layers[{cause}].capacity (at most {most} here, since {reason})"
                            )
                        }
                        false => format!(
                            "layers[{cause}].capacity, for its births as children, since {reason}"
                        ),
                    };
                    let needed = own.particle_bytes().max(whole.event_quads * QUAD_BYTES);
                    return Err(Error::TooLarge { place, needed, limit });
                }
                divided.layers[index].capacity = effect.layers[index].capacity.div_ceil(parts);
            }
            layout = Some(Self::new(&divided, is_editable)?);
        }
        let mut layout = layout.unwrap_or(whole);
        for index in layers.filter(|&it| cause(it).is_some()) {
            layout.layers[index].parts = parts;
            layout.layers[index].whole_capacity = effect.layers[index].capacity;
        }
        Ok(layout)
    }

    /// The most that any of its layers has.
    pub fn parts(&self) -> u32 {
        self.layers.iter().map(|layer| layer.parts).max().unwrap_or(1)
    }

    /// The bytes of one emitter in the largest buffer of particles or events that a part has.
    pub fn largest_buffer(&self) -> u64 {
        let layers = self.layers.iter().map(LayerLayout::particle_bytes);
        layers.fold(self.event_quads * QUAD_BYTES, u64::max)
    }
}

impl LayerLayout {
    /// It is 0 in a part that has none of the layer.
    pub fn capacity_in(&self, part: u32) -> u32 {
        if part < self.parts { dealt(self.whole_capacity, part, self.parts) } else { 0 }
    }

    /// Those of one emitter in the first part, which has the most.
    pub fn particle_bytes(&self) -> u64 {
        u64::from(self.capacity_in(0)) * u64::from(self.particle_quads) * QUAD_BYTES
    }
}

/// How many of `count` things go to a part that gets the one numbered `first`, and then every `parts`th.
pub(crate) fn dealt(count: u32, first: u32, parts: u32) -> u32 {
    count.saturating_sub(first).div_ceil(parts)
}

/// Why a layer cannot be split into so many parts.
fn obstacle(
    effect: &Effect,
    whole: &EffectLayout,
    index: usize,
    brood: f64,
    parts: u32,
    limit: u64,
) -> Option<String> {
    let layer = &effect.layers[index];
    // A sorted layer's parts are copied into one buffer, where each takes the room of the first.
    let gathered = u64::from(layer.capacity.next_multiple_of(parts))
        * u64::from(whole.layers[index].particle_quads)
        * QUAD_BYTES;
    let problem = if layer.render.geometry == Geometry::Ribbon {
        "is a ribbon"
    } else if layer.render.sort && gathered > limit {
        "is sorted"
    } else if layer.capacity < parts {
        "is too small to be split"
    } else if layer.offspring().next().is_some() && layer.capacity / parts < FEWEST_PARENTS {
        "has too few parents to share among several buffers"
    } else if brood > 1.0 && brood * f64::from(FEWEST_PARENTS) > f64::from(layer.capacity / parts) {
        "gets too many children from one parent to share them among several buffers"
    } else {
        return None;
    };
    Some(format!("`{}` {problem}", layer.name))
}

/// For each layer, about the most particles that it may hold of the descendants of one. It is infinite in a loop.
fn broods(effect: &Effect) -> Vec<f64> {
    let mut broods = vec![1.0; effect.layers.len()];
    let brood_of = |layer: &Layer, broods: &[f64]| {
        let from_each = effect.parents_of(layer).map(|(parent, rule)| {
            let seconds = f64::from(parent.initial.lifetime.max.min(layer.initial.lifetime.max));
            let children = match rule.trigger {
                Trigger::Death { count, .. } => count.max.into(),
                Trigger::Contact { count, .. } => MOST_IMPACTS * f64::from(count.max),
                Trigger::Alive { rate, per_metre } => {
                    (f64::from(rate) + FASTEST * f64::from(per_metre)) * seconds
                }
            };
            children * effect.layer_index(&parent.name).map_or(1.0, |it| broods[it])
        });
        from_each.sum::<f64>().max(1.0)
    };
    // Each round takes in one more generation, so only a loop goes on growing.
    for round in 0..=2 * effect.layers.len() {
        for (index, layer) in effect.layers.iter().enumerate() {
            let brood = brood_of(layer, &broods);
            broods[index] = if round > effect.layers.len() && brood > broods[index] {
                f64::INFINITY
            } else {
                brood
            };
        }
    }
    broods
}

/// For each layer, a number that it shares with those that it feeds and those that feed it.
fn families(effect: &Effect) -> Vec<usize> {
    let mut family = Vec::from_iter(0..effect.layers.len());
    for (index, layer) in effect.layers.iter().enumerate() {
        for child in layer.offspring().filter_map(|rule| effect.layer_index(rule.into)) {
            let (kept, joined) = (family[index], family[child]);
            family.iter_mut().filter(|it| **it == joined).for_each(|it| *it = kept);
        }
    }
    family
}
