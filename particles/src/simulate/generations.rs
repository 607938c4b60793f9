//! Which layers bear children within one step, and in what order.
//!
//! A child lives through the rest of the step in which its parent died, and may die in it too. So a
//! step is followed by one round of dispatches for each generation that can fit in it. The CPU
//! knows that number from the lifetimes alone: for most effects it is one.

use crate::codegen::EffectLayout;
use crate::effect::{Effect, Trigger};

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

    pub fn add(&mut self, layer: usize) {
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
    /// Seconds after a birth by which nothing is left of that particle or its descendants. It is
    /// infinite where a layer feeds itself or logic can lengthen a life.
    pub longest_life: f64,
}

struct Parent {
    /// Each layer that it feeds, and the least age at which it does.
    children: Vec<(usize, f32)>,
    /// No particle dies younger.
    least_age: f32,
}

impl Lineage {
    pub fn new(effect: &Effect, layout: &EffectLayout) -> Self {
        let mut shortest = f32::INFINITY;
        let layers = effect.layers.iter().zip(&layout.layers).map(|(layer, own)| {
            let lifetime = layer.initial.lifetime.min;
            let least_age = if own.can_die_early { 0.0 } else { lifetime };
            let children = layer.offspring().filter_map(|rule| {
                let age =
                    if matches!(rule.trigger, Trigger::Death { .. }) { least_age } else { 0.0 };
                Some((effect.layer_index(rule.into)?, age))
            });
            let children: Vec<_> = children.collect();
            if own.inbox.is_some() {
                let is_sudden = own.can_die_early || children.iter().any(|&(_, age)| age == 0.0);
                shortest = shortest.min(lifetime).min(if is_sudden {
                    UNKNOWN_GENERATION
                } else {
                    lifetime
                });
            }
            Parent { children, least_age }
        });
        let layers: Vec<_> = layers.collect();
        let longest_life = longest_life(effect, layout, &layers);
        Self { layers, shortest: shortest.max(SHORTEST_GENERATION), longest_life }
    }

    /// For a step of at most `dt` seconds.
    pub fn generations(&self, dt: f32) -> Vec<Generation> {
        if self.layers.iter().all(|it| it.children.is_empty()) {
            return Vec::new();
        }
        // For each layer, the soonest in the step that the generation in hand is born there.
        let mut soonest = vec![f32::INFINITY; self.layers.len()];
        self.layers.iter().flat_map(|it| &it.children).for_each(|&(child, _)| soonest[child] = 0.0);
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
                let reaches = |age: f32| catches_up && soonest[index] + age <= end;
                if soonest[index].is_finite() {
                    born_in.add(index);
                }
                if reaches(layer.least_age) {
                    disturbed.add(index);
                }
                for &(child, age) in layer.children.iter().filter(|it| reaches(it.1)) {
                    disturbed.add(index);
                    disturbed.add(child);
                    next[child] = next[child].min(soonest[index] + age);
                }
            }
            generations.push(Generation { born_in, catches_up, disturbed });
            soonest = next;
        }
        generations
    }
}

fn longest_life(effect: &Effect, layout: &EffectLayout, layers: &[Parent]) -> f64 {
    if layout.layers.iter().any(|layer| layer.can_live_longer()) {
        return f64::INFINITY;
    }
    // Each round takes in one more generation, so only a loop goes on growing.
    let mut lives = vec![0.0; layers.len()];
    for _ in 0..=layers.len() {
        let longer = effect.layers.iter().zip(layers).map(|(layer, parent)| {
            let trail = layer.render.trails().map_or(0.0, |trail| f64::from(trail.lifetime));
            let after =
                parent.children.iter().map(|&(child, _)| lives[child]).fold(trail, f64::max);
            f64::from(layer.initial.lifetime.max) + after
        });
        let longer: Vec<f64> = longer.collect();
        if longer == lives {
            return lives.into_iter().fold(0.0, f64::max);
        }
        lives = longer;
    }
    f64::INFINITY
}
