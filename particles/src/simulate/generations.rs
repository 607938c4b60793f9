//! Which layers bear children within one step, and in what order.
//!
//! A child lives through the rest of the step in which its parent died, and may die in it too. So a
//! step is followed by one round of dispatches for each generation that can fit in it. The CPU
//! knows that number from the lifetimes alone: for most effects it is one.

use crate::codegen::EffectLayout;
use crate::effect::Effect;

/// Seconds. A loop of shorter lives falls behind.
const SHORTEST_GENERATION: f32 = 1e-3;
/// Seconds. What a loop of lives that contacts or logic can end at any moment is allowed for each.
const UNKNOWN_GENERATION: f32 = 1.0 / 240.0;
/// In one step, beyond one for each layer.
const MAX_GENERATIONS: f32 = 64.0;

/// A set of layers, of which an effect has at most 64.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Layers(u64);

impl Layers {
    pub const ALL: Self = Self(u64::MAX);

    pub fn has(self, layer: usize) -> bool {
        self.0 >> layer & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn add(&mut self, layer: usize) {
        self.0 |= 1 << layer;
    }
}

/// One generation of a step's children.
pub(super) struct Generation {
    /// The layers that may receive them.
    pub born_in: Layers,
    /// Whether they live through the rest of the step. All but those past the limit do.
    pub catches_up: bool,
    /// The layers that may then have gaps to close, or more children to accept.
    pub disturbed: Layers,
}

/// How an effect's layers give birth to each other.
pub(super) struct Lineage {
    layers: Vec<Parent>,
    /// Seconds: the least that a generation is taken to last.
    shortest: f32,
}

struct Parent {
    children: Vec<usize>,
    /// No particle dies younger.
    least_age: f32,
}

impl Lineage {
    pub fn new(effect: &Effect, layout: &EffectLayout) -> Self {
        let mut shortest = f32::INFINITY;
        let layers = effect.layers.iter().zip(&layout.layers).map(|(layer, own)| {
            let lifetime = layer.initial.lifetime.min;
            if own.inbox.is_some() {
                let bound = if own.can_die_early { UNKNOWN_GENERATION } else { lifetime };
                shortest = shortest.min(lifetime).min(bound);
            }
            let children = layer.on_death.iter().filter_map(|it| effect.layer_index(&it.into));
            let least_age = if own.can_die_early { 0.0 } else { lifetime };
            Parent { children: children.collect(), least_age }
        });
        Self { layers: layers.collect(), shortest: shortest.max(SHORTEST_GENERATION) }
    }

    /// For a step of at most `dt` seconds.
    pub fn generations(&self, dt: f32) -> Vec<Generation> {
        // For each layer, the soonest in the step that the generation in hand is born there.
        let mut soonest = vec![f32::INFINITY; self.layers.len()];
        self.layers.iter().flat_map(|it| &it.children).for_each(|&child| soonest[child] = 0.0);
        let receivers = soonest.iter().filter(|it| it.is_finite()).count();
        let most = receivers + (dt / self.shortest).min(MAX_GENERATIONS) as usize;
        // The GPU rounds what is left of the step once a generation.
        let end = dt * 1.001;

        let mut generations = Vec::new();
        while soonest.iter().any(|it| it.is_finite()) {
            let catches_up = generations.len() < most;
            let (mut born_in, mut disturbed) = (Layers::default(), Layers::default());
            let mut next = vec![f32::INFINITY; self.layers.len()];
            for (index, layer) in self.layers.iter().enumerate() {
                let death = soonest[index] + layer.least_age;
                if soonest[index].is_finite() {
                    born_in.add(index);
                }
                if catches_up && death <= end {
                    disturbed.add(index);
                    for &child in &layer.children {
                        disturbed.add(child);
                        next[child] = next[child].min(death);
                    }
                }
            }
            generations.push(Generation { born_in, catches_up, disturbed });
            soonest = next;
        }
        generations
    }
}
