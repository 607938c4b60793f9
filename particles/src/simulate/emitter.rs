//! One instance of an effect, as the CPU knows it.

use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};

use super::Plan;
use super::bodies::Body;
use super::sleep::{Sleep, Watchers};
use crate::check::LARGEST;
use crate::effect::Property;
use crate::error::{Result, require};

pub(crate) struct Emitter {
    /// Tells it from the earlier holders of its slot.
    pub serial: u64,
    /// Whether it plays one lap, and is removed when it has finished.
    pub plays_once: bool,
    pub(super) transform: Affine3A,
    /// Where the next step's path begins.
    pub(super) last_transform: Affine3A,
    /// Where the particles of local layers were last carried to, and whether a rebase has turned them since.
    pub(super) carried: (Affine3A, bool),
    pub(super) given_velocity: Option<Vec3>,
    /// Over the last step in which time passed.
    measured_velocity: Vec3,
    pub(super) steering: Steering,
    /// That of the steps which it has missed. While it catches up, the two have changed places.
    pub(super) slept_with: Option<Steering>,
    pub(super) paused: bool,
    pub(super) is_hidden: bool,
    pub(super) bodies: Vec<Body>,
    pub(super) run: Run,
}

/// What the host has set that births depend on.
#[derive(Clone, PartialEq)]
pub(super) struct Steering {
    pub seed: u32,
    pub rate_scale: f32,
    pub properties: Vec<Vec4>,
    /// How often it has jumped or started again.
    pub breaks: u32,
}

/// What a reset starts afresh.
pub(super) struct Run {
    pub time: f64,
    /// Every burst before this time has fired.
    pub fired_until: f64,
    /// The time at which spawning ends.
    pub end: f64,
    /// The same for a restart, which waits for the next step.
    pub next_end: Option<f64>,
    pub steps: u32,
    pub prewarm: f64,
    pub layers: Vec<LayerRun>,
    pub sleep: Sleep,
    /// The steps that it has yet to take on waking, and their seconds.
    pub catch_up: (u32, f32),
    /// The flags of its record in the last step.
    pub flags: u32,
    /// The first step of the pool whose counters are this run's; `None` until its slot is cleared.
    pub first_step: Option<u64>,
    /// The last step of the pool in which it had births.
    pub last_birth: u64,
}

#[derive(Clone)]
pub(super) struct LayerRun {
    /// The fraction of a birth that the rate has earned.
    pub owed: f64,
    /// The births that the GPU has been asked for.
    pub ordered: u64,
    /// The host's bursts that wait for a step.
    pub waiting: Vec<(Vec3, u32)>,
}

/// Starting half way makes the count over any time the nearest whole number, whatever the rounding of dt.
const FIRST_OWED: f64 = 0.5;

impl Run {
    pub fn new(plan: &Plan, plays_once: bool) -> Self {
        Self {
            time: 0.0,
            fired_until: 0.0,
            end: natural_end(plan, plays_once),
            next_end: None,
            steps: 0,
            prewarm: 0.0,
            layers: vec![
                LayerRun { owed: FIRST_OWED, ordered: 0, waiting: Vec::new() };
                plan.effect.layers.len()
            ],
            sleep: Sleep::default(),
            catch_up: (0, 0.0),
            flags: 0,
            first_step: None,
            last_birth: 0,
        }
    }

    fn has_bursts_waiting(&self) -> bool {
        self.layers.iter().any(|layer| !layer.waiting.is_empty())
    }

    /// Whether only a call of the host's could bring another birth by order.
    pub fn has_ended(&self) -> bool {
        self.time >= self.end && self.next_end.is_none() && !self.has_bursts_waiting()
    }
}

/// The time at which spawning ends, unless the host stops it.
pub(super) fn natural_end(plan: &Plan, plays_once: bool) -> f64 {
    if plan.effect.r#loop && !plays_once { f64::INFINITY } else { plan.lap_end }
}

impl Emitter {
    pub fn new(
        plan: &Plan,
        transform: Mat4,
        serial: u64,
        seed: u32,
        plays_once: bool,
    ) -> Result<Self> {
        let transform = affine(transform)?;
        Ok(Self {
            serial,
            plays_once,
            transform,
            last_transform: transform,
            carried: (transform, false),
            given_velocity: None,
            measured_velocity: Vec3::ZERO,
            steering: Steering {
                seed,
                rate_scale: 1.0,
                properties: plan.effect.properties.iter().map(|it| it.value.padded()).collect(),
                breaks: 0,
            },
            slept_with: None,
            paused: false,
            is_hidden: false,
            bodies: plan.bodies.clone(),
            run: Run::new(plan, plays_once),
        })
    }

    /// Becomes an emitter of a changed effect, and keeps what the host has set.
    pub(super) fn adopt(&mut self, old: &Plan, new: &Plan, ancestors: &[Option<usize>]) {
        let fresh = LayerRun { owed: FIRST_OWED, ordered: 0, waiting: Vec::new() };
        self.run.layers = ancestors
            .iter()
            .map(|it| it.map_or(&fresh, |at| &self.run.layers[at]).clone())
            .collect();
        // One that plays once must still come to an end.
        let new_end =
            Some(natural_end(new, self.plays_once)).filter(|it| it.is_finite() || !self.plays_once);
        for end in [&mut self.run.end].into_iter().chain(&mut self.run.next_end) {
            *end = new_end.filter(|_| *end == natural_end(old, self.plays_once)).unwrap_or(*end);
        }
        self.bodies = Body::carried_over(&self.bodies, &new.bodies);
        for steering in [&mut self.steering].into_iter().chain(&mut self.slept_with) {
            let value_of = |property: &Property| {
                let mut earlier = old.effect.properties.iter().zip(&steering.properties);
                let is_set = |(it, value): &(&Property, &Vec4)| {
                    it.name == property.name
                        && it.value.kind() == property.value.kind()
                        && it.value.padded() != **value
                };
                earlier.find(is_set).map_or(property.value.padded(), |(_, value)| *value)
            };
            steering.properties = new.effect.properties.iter().map(value_of).collect();
        }
    }

    pub(super) fn break_ribbons(&mut self) {
        self.steering.breaks = self.steering.breaks.wrapping_add(1);
    }

    pub(super) fn velocity(&self) -> Vec3 {
        self.given_velocity.unwrap_or(self.measured_velocity)
    }

    /// Makes the next step start from where everything is now.
    pub(super) fn forget_path(&mut self) {
        self.last_transform = self.transform;
        self.bodies.iter_mut().for_each(Body::forget_path);
    }

    /// Measures its velocity, and decides whether it sleeps through the coming step of `dt`.
    pub(super) fn begin_step(&mut self, plan: &Plan, watchers: &Watchers, dt: f32) {
        if dt > 0.0 {
            let travel = Vec3::from(self.transform.translation - self.last_transform.translation);
            self.measured_velocity =
                (travel / dt).clamp(Vec3::splat(-LARGEST as f32), Vec3::splat(LARGEST as f32));
        }
        if plan.effect.culling.is_some() || self.slept_with.is_some() {
            self.sleep_or_wake(plan, watchers, dt);
        }
    }

    /// What the host changes applies from now on, so the emitter first makes up for the time before.
    fn sleep_or_wake(&mut self, plan: &Plan, watchers: &Watchers, dt: f32) {
        let (life, run) = (plan.lineage.longest_life, &mut self.run);
        let is_seen = self.paused
            || plan.effect.culling.as_ref().is_none_or(|ball| watchers.see(ball, self.transform));
        let is_steered = run.next_end.is_some()
            || run.has_bursts_waiting()
            || self.slept_with.as_ref().is_some_and(|it| *it != self.steering);
        // Only its steps can tell when such a one has finished.
        let must_run = is_steered || run.prewarm > 0.0 || (self.plays_once && life.is_infinite());
        let skipped = run.sleep.update(is_seen, must_run, dt.into(), life);
        if skipped > 0.0 {
            let rate_scale = self.slept_with.as_ref().unwrap_or(&self.steering).rate_scale;
            run.time += skipped;
            run.fired_until = run.time;
            for (layer, run) in plan.effect.layers.iter().zip(&mut run.layers) {
                run.owed = (run.owed + f64::from(layer.spawn.rate * rate_scale) * skipped).fract();
            }
        }
        run.catch_up = run.sleep.take_catch_up();
        let (steps, seconds) = run.catch_up;
        if run.sleep.is_asleep {
            self.slept_with.get_or_insert_with(|| self.steering.clone());
        } else if let Some(earlier) = &mut self.slept_with {
            std::mem::swap(earlier, &mut self.steering);
            self.last_transform = self.earlier(steps as f32 * seconds + dt);
        }
    }

    /// After any catching up, and before the step itself.
    pub(super) fn reach_present(&mut self) {
        if let Some(present) = self.slept_with.take_if(|_| !self.run.sleep.is_asleep) {
            self.steering = present;
        }
        if let Some(end) = self.run.next_end.take() {
            (self.run.time, self.run.fired_until, self.run.end) = (0.0, 0.0, end);
            self.run.layers.iter_mut().for_each(|layer| layer.owed = FIRST_OWED);
        }
        if self.paused || self.run.sleep.is_asleep {
            // It must not strew births along the way that it came meanwhile.
            self.forget_path();
        }
    }

    /// Where it was so many `seconds` ago, if it has kept its velocity.
    pub(super) fn earlier(&self, seconds: f32) -> Affine3A {
        let translation = self.transform.translation - Vec3A::from(self.velocity()) * seconds;
        Affine3A { translation, ..self.transform }
    }

    pub(super) fn rebase(&mut self, new_from_old: Affine3A) {
        self.transform = new_from_old * self.transform;
        self.last_transform = new_from_old * self.last_transform;
        self.carried = (new_from_old * self.carried.0, true);
        for velocity in [&mut self.measured_velocity].into_iter().chain(&mut self.given_velocity) {
            *velocity = new_from_old.transform_vector3(*velocity);
        }
        for (position, _) in self.run.layers.iter_mut().flat_map(|layer| &mut layer.waiting) {
            *position = new_from_old.transform_point3(*position);
        }
        self.bodies.iter_mut().for_each(|body| body.rebase(new_from_old));
    }
}

pub(super) fn affine(transform: Mat4) -> Result<Affine3A> {
    let finite = transform.to_cols_array().iter().all(|number| number.abs() <= LARGEST as f32);
    require(finite, "transform", format_args!("must hold numbers within ±{LARGEST}: {transform}"))?;
    require(transform.row(3).abs_diff_eq(Vec4::W, 1e-4), "transform", "must not be a projection")?;
    let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
    let has_axes = axes.iter().all(|axis| axis.length_squared() > 1e-18);
    require(has_axes, "transform", "must not scale an axis to zero")?;
    Ok(Affine3A::from_mat4(transform))
}
