//! One emitter on the shared device, and short ways to write effects and compare numbers.

use harness::Gpu;
use particles::glam::{Mat4, UVec2, Vec2, Vec3};
use particles::*;
pub use serde_json::{Value, json};

use crate::canvas;

pub const DT: f32 = 1.0 / 60.0;
/// Steps a second, for what must not depend on them.
pub const RATES: [u32; 2] = [30, 240];

/// A layer named `a`, in which `count` long-lived particles are born at time 0, with `changes` merged in.
pub fn layer(count: u32, changes: Value) -> Value {
    let mut layer = json!({
        "name": "a",
        "capacity": count.max(1),
        "spawn": { "bursts": [{ "time": 0, "count": count }] },
        "initial": { "lifetime": 1000 },
    });
    for (key, value) in changes.as_object().unwrap() {
        match (key.as_str(), value) {
            ("initial", Value::Object(given)) => {
                layer[key].as_object_mut().unwrap().extend(given.clone())
            }
            _ => layer[key] = value.clone(),
        }
    }
    layer
}

/// An effect from a list of layers, or from a whole file without its version.
pub fn parse(source: Value) -> Result<Effect, Error> {
    let mut file = if source.is_array() { json!({ "layers": source }) } else { source };
    file["version"] = 1.into();
    Effect::from_json(&file.to_string())
}

pub fn effect(source: Value) -> Effect {
    parse(source).unwrap_or_else(|error| panic!("{error}"))
}

/// A graph of actions.
pub fn graph(actions: Value) -> Value {
    json!({ "actions": actions })
}

pub fn set(attribute: &str, value: Value) -> Value {
    json!({ "type": "set", "attribute": attribute, "value": value })
}

/// A layer that has no births of its own, with `changes` merged in.
pub fn nursery(name: &str, capacity: u32, mut changes: Value) -> Value {
    (changes["name"], changes["spawn"]) = (name.into(), json!({}));
    layer(capacity, changes)
}

pub fn heightmap(nodes: u32, cell_size: f32, height: impl Fn(Vec2) -> Option<f32>) -> Heightmap {
    let mut map = Heightmap::new(UVec2::splat(nodes), cell_size).unwrap();
    map.bake(|patch| patch.fill(&height));
    map
}

pub fn at(x: f32, y: f32, z: f32) -> Mat4 {
    Mat4::from_translation(Vec3::new(x, y, z))
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "found {found}, expected {expected} ± {tolerance}"
    );
}

#[track_caller]
pub fn assert_close(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(
        found.distance(expected) <= tolerance,
        "found {found}, expected {expected} ± {tolerance}"
    );
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, words: &[&str]) {
    let message =
        result.err().unwrap_or_else(|| panic!("accepted; expected {words:?}")).to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values: Vec<_> = values.into_iter().map(f64::from).collect();
    (values.iter().sum::<f64>() / values.len() as f64) as f32
}

pub struct Rig {
    pub gpu: &'static Gpu,
    pub particles: Particles,
    pub effect: EffectHandle,
    pub id: EmitterHandle,
}

impl Rig {
    pub fn new(source: Value) -> Self {
        Self::with(&effect(source), &Assets::default(), canvas::target())
    }

    pub fn with(effect: &Effect, assets: &Assets, target: Target) -> Self {
        Self::on(Gpu::shared(), effect, assets, target)
    }

    pub fn on(gpu: &'static Gpu, effect: &Effect, assets: &Assets, target: Target) -> Self {
        let mut particles = Particles::new(&gpu.device, target).unwrap();
        let effect = particles.add_effect(effect, assets).unwrap();
        let id = particles.add_emitter(effect, Mat4::IDENTITY).unwrap();
        Self { gpu, particles, effect, id }
    }

    pub fn placed(mut self, transform: Mat4) -> Self {
        self.emitter().teleport(transform).unwrap();
        self
    }

    pub fn emitter(&mut self) -> EmitterMut<'_> {
        self.particles.emitter_mut(self.id).unwrap()
    }

    /// All in one submit.
    pub fn run(&mut self, steps: u32, dt: f32) -> &mut Self {
        self.gpu
            .run(|encoder| (0..steps).for_each(|_| self.particles.simulate(encoder, dt).unwrap()));
        self
    }

    /// For `seconds`, at `rate` steps a second.
    pub fn play(&mut self, seconds: f32, rate: u32) -> &mut Self {
        self.follow(seconds, rate, |_, _| ())
    }

    /// As [`Self::play`]. Before each step, `steer` gets the emitter and the time at the step's end.
    pub fn follow(
        &mut self,
        seconds: f32,
        rate: u32,
        steer: impl Fn(&mut EmitterMut, f32),
    ) -> &mut Self {
        let dt = 1.0 / rate as f32;
        self.gpu.run(|encoder| {
            for step in 1..=(seconds / dt).round() as u32 {
                steer(&mut self.emitter(), step as f32 * dt);
                self.particles.simulate(encoder, dt).unwrap();
            }
        });
        self
    }

    /// The counters after everything that has been run. Only its `Debug` form says how many steps
    /// a `Particles` has taken.
    pub fn latest(&self, layer: &str) -> Counters {
        let debug = format!("{:?}", self.particles);
        let steps = debug.split("steps: ").nth(1).and_then(|it| it.split(',').next()).unwrap();
        self.counters(layer, steps.parse().unwrap())
    }

    pub fn read(&mut self, layer: &str) -> Vec<Particle> {
        self.read_of(self.id, layer)
    }

    /// The oldest first.
    pub fn by_age(&mut self, layer: &str) -> Vec<Particle> {
        let mut particles = self.read(layer);
        particles.sort_by(|a, b| b.age.total_cmp(&a.age));
        particles
    }

    pub fn read_of(&mut self, emitter: EmitterHandle, layer: &str) -> Vec<Particle> {
        let snapshot =
            self.gpu.run(|encoder| self.particles.snapshot(encoder, emitter, layer).unwrap());
        arrival(|| snapshot.particles())
    }

    #[track_caller]
    pub fn only(&mut self, layer: &str) -> Particle {
        let particles = self.read(layer);
        assert_eq!(particles.len(), 1, "in the layer {layer}");
        particles[0]
    }

    /// The counters of step number `step`, which must be the last one run.
    pub fn counters(&self, layer: &str, step: u64) -> Counters {
        self.counters_of(self.id, layer, step)
    }

    pub fn counters_of(&self, emitter: EmitterHandle, layer: &str, step: u64) -> Counters {
        arrival(|| {
            Some(self.particles.counters(emitter, layer).unwrap()).filter(|it| it.step == step)
        })
    }
}

/// Tests share a device, so another thread's poll may still be running this one's callback.
pub fn arrival<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    for _ in 0..60_000 {
        if let Some(arrived) = attempt() {
            return arrived;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    panic!("it never arrived");
}

/// A seeded linear congruential generator, with Knuth's constants.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, sides: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % sides
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1000) as f32 / 1000.0
    }
}
