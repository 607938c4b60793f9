//! One instance of an effect, as the CPU knows it.

use std::fmt;

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::Compiled;
use crate::check::{Bounds, Check, LARGEST, Place};
use crate::effect::Space;
use crate::error::{Result, invalid, require, unknown};
use crate::logic::Constant;

/// Seconds of pre-warming that may be waiting.
const LONGEST_PREWARM: f32 = 600.0;

pub(crate) struct Emitter {
    /// Tells it from the earlier holders of its slot.
    pub serial: u64,
    pub(super) transform: Affine3A,
    /// As the last step left it.
    pub(super) last_transform: Affine3A,
    pub(super) seed: u32,
    pub(super) rate_scale: f32,
    pub(super) paused: bool,
    pub(super) spheres: Vec<Sphere>,
    pub(super) properties: Vec<Vec4>,
    pub(super) run: Run,
}

/// A dynamic sphere collider.
#[derive(Clone)]
pub(super) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
    pub space: Space,
    /// Whether the host has set it. Until then its centre is only the effect's placeholder.
    pub placed: bool,
    /// Where the last step left it; `None` if it is to appear without a sweep.
    pub last_center: Option<Vec3>,
}

/// What a reset starts afresh.
pub(super) struct Run {
    pub time: f64,
    pub steps: u32,
    pub prewarm: f64,
    pub layers: Vec<LayerRun>,
    /// The first step of the pool whose counters are this run's; `None` until its slot is cleared.
    pub first_step: Option<u64>,
}

#[derive(Clone)]
pub(super) struct LayerRun {
    /// The fraction of a birth that the rate has earned.
    pub owed: f64,
    pub next_burst: usize,
    /// The host's bursts that wait for a step.
    pub waiting: Vec<(Vec3, u32)>,
}

impl Run {
    fn new(layers: usize) -> Self {
        // Starting half way makes the count over any time the nearest whole number, whatever the
        // rounding of dt.
        let layer = LayerRun { owed: 0.5, next_burst: 0, waiting: Vec::new() };
        Self { time: 0.0, steps: 0, prewarm: 0.0, layers: vec![layer; layers], first_step: None }
    }
}

impl Emitter {
    pub fn new(compiled: &Compiled, transform: Mat4, serial: u64, seed: u32) -> Result<Self> {
        let transform = affine(transform)?;
        Ok(Self {
            serial,
            transform,
            last_transform: transform,
            seed,
            rate_scale: 1.0,
            paused: false,
            spheres: compiled.spheres.clone(),
            properties: compiled.effect.properties.iter().map(|it| it.value.padded()).collect(),
            run: Run::new(compiled.layers.len()),
        })
    }

    /// Makes the next step start from where everything is now.
    pub(super) fn forget_path(&mut self) {
        self.last_transform = self.transform;
        self.spheres.iter_mut().for_each(|sphere| sphere.last_center = None);
    }

    pub(super) fn rebase(&mut self, new_from_old: Affine3A) {
        self.transform = new_from_old * self.transform;
        self.last_transform = new_from_old * self.last_transform;
        for (position, _) in self.run.layers.iter_mut().flat_map(|layer| &mut layer.waiting) {
            *position = new_from_old.transform_point3(*position);
        }
        for Sphere { center, last_center, space, .. } in &mut self.spheres {
            for center in [center].into_iter().chain(last_center) {
                *center = match space {
                    Space::World => new_from_old.transform_point3(*center),
                    Space::Emitter => new_from_old.transform_vector3(*center),
                };
            }
        }
    }
}

fn affine(transform: Mat4) -> Result<Affine3A> {
    let finite = transform.to_cols_array().iter().all(|number| number.abs() <= LARGEST as f32);
    require(finite, "transform", format_args!("must hold numbers within ±{LARGEST}: {transform}"))?;
    require(transform.row(3).abs_diff_eq(Vec4::W, 1e-4), "transform", "must not be a projection")?;
    let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
    let has_axes = axes.iter().all(|axis| axis.length_squared() > 1e-18);
    require(has_axes, "transform", "must not scale an axis to zero")?;
    Ok(Affine3A::from_mat4(transform))
}

/// Controls one emitter. Changes take effect in the next [`simulate`](crate::Particles::simulate).
pub struct EmitterMut<'a> {
    pub(crate) emitter: &'a mut Emitter,
    pub(crate) compiled: &'a Compiled,
}

impl EmitterMut<'_> {
    /// Moves, turns and scales the emitter. The next step's births are spread along the way
    /// from how it was, and colliders in its space meet what lies on that way. Scale applies to shapes, and not to speeds or sizes.
    pub fn set_transform(&mut self, transform: Mat4) -> Result<()> {
        self.emitter.transform = affine(transform)?;
        Ok(())
    }

    /// As [`Self::set_transform`], with no births or contacts along the way.
    pub fn teleport(&mut self, transform: Mat4) -> Result<()> {
        self.set_transform(transform)?;
        self.emitter.forget_path();
        Ok(())
    }

    /// Multiplies every layer's spawn rate. It starts at 1.
    pub fn set_rate_scale(&mut self, scale: f32) -> Result<()> {
        scale.check(Bounds::of(0.0..=LARGEST), Place::argument("scale"))?;
        self.emitter.rate_scale = scale;
        Ok(())
    }

    /// Chooses the random numbers of later births. Each emitter starts with a seed of its own.
    pub fn set_seed(&mut self, seed: u32) {
        self.emitter.seed = seed;
    }

    /// While paused, nothing is born, moves or ages. The particles are still drawn.
    pub fn set_paused(&mut self, paused: bool) {
        self.emitter.paused = paused;
    }

    /// Moves a `dynamic` sphere collider, counted from 0 through the effect's layers and their
    /// modifiers. `center` is in the collider's `space`. A radius of 0 turns it off.
    ///
    /// In the next step it meets the particles on the straight path from where it was. It does not
    /// if it was off, or is set for the first time.
    pub fn set_sphere(&mut self, index: usize, center: Vec3, radius: f32) -> Result<()> {
        let spheres = self.emitter.spheres.len();
        let problem = format_args!("is {index}, and the effect has {spheres} dynamic sphere(s)");
        require(index < spheres, "index", problem)?;
        center.check(Bounds::ANY, Place::argument("center"))?;
        radius.check(Bounds::of(0.0..=LARGEST), Place::argument("radius"))?;
        let sphere = &mut self.emitter.spheres[index];
        (sphere.center, sphere.radius, sphere.placed) = (center, radius, true);
        Ok(())
    }

    /// As [`Self::set_sphere`], with no contacts along the way.
    pub fn teleport_sphere(&mut self, index: usize, center: Vec3, radius: f32) -> Result<()> {
        self.set_sphere(index, center, radius)?;
        self.emitter.spheres[index].last_center = None;
        Ok(())
    }

    /// Changes one of the effect's properties, to a value of the same type.
    pub fn set_property(&mut self, name: &str, value: impl Into<Constant>) -> Result<()> {
        let (properties, value) = (&self.compiled.effect.properties, value.into());
        let Some(index) = properties.iter().position(|property| property.name == name) else {
            return unknown("name", "property", name, properties.iter().map(|it| &it.name));
        };
        let (wanted, given) = (properties[index].value.kind(), value.kind());
        if wanted != given {
            return invalid(name, format_args!("is a {wanted}, and the value is a {given}"));
        }
        value.check(Bounds::ANY, Place::argument(name))?;
        self.emitter.properties[index] = value.padded();
        Ok(())
    }

    /// Bears `count` particles in a layer as the next step starts, with its shape around a world
    /// `position`. Any number of bursts can wait for one step.
    pub fn burst(&mut self, layer: &str, position: Vec3, count: u32) -> Result<()> {
        let layer = self.compiled.effect.find_layer(layer)?;
        position.check(Bounds::ANY, Place::argument("position"))?;
        self.emitter.run.layers[layer].waiting.push((position, count));
        Ok(())
    }

    /// Runs this emitter alone for `seconds`, in steps of 1/30 s, before its next step.
    pub fn prewarm(&mut self, seconds: f32) -> Result<()> {
        let room = LONGEST_PREWARM - self.emitter.run.prewarm as f32;
        seconds.check(Bounds::of(0.0..=room), Place::argument("seconds"))?;
        self.emitter.run.prewarm += f64::from(seconds);
        Ok(())
    }

    /// Ends its particles without children, and starts its time, bursts and counters again. With
    /// the same seed and steps, the same particles follow.
    pub fn reset(&mut self) {
        self.emitter.run = Run::new(self.compiled.layers.len());
        self.emitter.spheres.iter_mut().for_each(|sphere| sphere.last_center = None);
    }
}

impl fmt::Debug for EmitterMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Emitter { transform, seed, rate_scale, paused, .. } = &*self.emitter;
        let mut fields = f.debug_struct("EmitterMut");
        fields.field("transform", transform).field("seed", seed);
        fields.field("rate_scale", rate_scale).field("paused", paused).finish_non_exhaustive()
    }
}
