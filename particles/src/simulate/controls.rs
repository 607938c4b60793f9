//! What the host can do to an emitter.

use std::fmt;

use glam::{Mat4, Quat, Vec3};

use super::bodies::{Body, Solid};
use super::emitter::{Run, Steering, affine, natural_end};
use super::{Compiled, Emitter};
use crate::check::{Bounds, Check, LARGEST, Place};
use crate::error::{Result, invalid, require, unknown};
use crate::logic::Constant;

/// Seconds of pre-warming that may be waiting.
const LONGEST_PREWARM: f32 = 600.0;

/// Controls one emitter. Changes take effect in the next [`simulate`](crate::Particles::simulate).
pub struct EmitterMut<'a> {
    pub(crate) emitter: &'a mut Emitter,
    pub(crate) compiled: &'a Compiled,
}

impl EmitterMut<'_> {
    /// Moves, turns and scales the emitter. The next step's births are spread along the way
    /// from how it was, and colliders in its space meet what lies on that way. Scale applies to
    /// shapes, and only in a `local` layer to speeds and sizes.
    pub fn set_transform(&mut self, transform: Mat4) -> Result<()> {
        self.emitter.transform = affine(transform)?;
        Ok(())
    }

    /// As [`Self::set_transform`], with no births, contacts or ribbon along the way.
    pub fn teleport(&mut self, transform: Mat4) -> Result<()> {
        self.set_transform(transform)?;
        self.emitter.forget_path();
        self.emitter.break_ribbons();
        Ok(())
    }

    /// Gives the velocity that `inherit_velocity` and logic see, until it is set again. With `None`,
    /// as at first, it is the emitter's travel in each step.
    ///
    /// Set it where the travel misleads: in the emitter's first step, or with several steps to a move.
    pub fn set_velocity(&mut self, velocity: impl Into<Option<Vec3>>) -> Result<()> {
        let velocity = velocity.into();
        velocity.unwrap_or_default().check(Bounds::ANY, Place::argument("velocity"))?;
        self.emitter.given_velocity = velocity;
        Ok(())
    }

    /// Ends the births of every layer's `spawn`. The particles live on, and have their children.
    pub fn stop(&mut self) {
        let run = &mut self.emitter.run;
        run.end = run.end.min(run.time + run.sleep.missed());
        run.next_end = run.next_end.map(|_| 0.0);
    }

    /// Starts its time and its spawning again, whether or not they had ended. The particles live on, and
    /// a ribbon begins a new strip.
    pub fn restart(&mut self) {
        self.emitter.run.next_end = Some(natural_end(self.compiled, self.emitter.plays_once));
        self.emitter.break_ribbons();
    }

    /// Multiplies every layer's spawn `rate` and `per_metre`. It starts at 1.
    pub fn set_rate_scale(&mut self, scale: f32) -> Result<()> {
        scale.check(Bounds::of(0.0..=LARGEST), Place::argument("scale"))?;
        self.emitter.steering.rate_scale = scale;
        Ok(())
    }

    /// Chooses the random numbers of later births. Each emitter starts with a seed of its own.
    pub fn set_seed(&mut self, seed: u32) {
        self.emitter.steering.seed = seed;
    }

    /// While paused, nothing is born, moves or ages. The particles are still drawn.
    pub fn set_paused(&mut self, paused: bool) {
        self.emitter.paused = paused;
    }

    /// While it is not visible, it is simulated and not drawn.
    pub fn set_visible(&mut self, visible: bool) {
        self.emitter.is_hidden = !visible;
    }

    /// Moves a `dynamic` sphere collider, counted from 0 through the effect's layers and their
    /// modifiers. `center` is in the collider's `space`. A radius of 0 turns it off.
    ///
    /// In the next step it meets the particles on the straight path from where it was. It does not
    /// if it was off, or is set for the first time.
    pub fn set_sphere(&mut self, index: usize, center: Vec3, radius: f32) -> Result<()> {
        self.place_sphere(index, center, radius).map(drop)
    }

    /// As [`Self::set_sphere`], with no contacts along the way.
    pub fn teleport_sphere(&mut self, index: usize, center: Vec3, radius: f32) -> Result<()> {
        self.place_sphere(index, center, radius).map(Body::forget_path)
    }

    /// As [`Self::set_sphere`], for the `dynamic` capsules, which are counted apart.
    pub fn set_capsule(&mut self, index: usize, start: Vec3, end: Vec3, radius: f32) -> Result<()> {
        self.place_capsule(index, start, end, radius).map(drop)
    }

    /// As [`Self::set_capsule`], with no contacts along the way.
    pub fn teleport_capsule(
        &mut self,
        index: usize,
        start: Vec3,
        end: Vec3,
        radius: f32,
    ) -> Result<()> {
        self.place_capsule(index, start, end, radius).map(Body::forget_path)
    }

    /// As [`Self::set_sphere`], for the `dynamic` boxes, which are counted apart. Half extents of zero
    /// turn one off.
    pub fn set_box(
        &mut self,
        index: usize,
        center: Vec3,
        rotation: Quat,
        half_extents: Vec3,
    ) -> Result<()> {
        self.place_box(index, center, rotation, half_extents).map(drop)
    }

    /// As [`Self::set_box`], with no contacts along the way.
    pub fn teleport_box(
        &mut self,
        index: usize,
        center: Vec3,
        rotation: Quat,
        half_extents: Vec3,
    ) -> Result<()> {
        self.place_box(index, center, rotation, half_extents).map(Body::forget_path)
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
        self.emitter.steering.properties[index] = value.padded();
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
        self.emitter.run = Run::new(self.compiled, self.emitter.plays_once);
        self.emitter.slept_with = None;
        self.emitter.bodies.iter_mut().for_each(Body::forget_path);
    }

    fn place_sphere(&mut self, index: usize, center: Vec3, radius: f32) -> Result<&mut Body> {
        center.check(Bounds::ANY, Place::argument("center"))?;
        radius.check(Bounds::of(0.0..=LARGEST), Place::argument("radius"))?;
        self.place(index, Solid::Sphere { center, radius })
    }

    fn place_capsule(
        &mut self,
        index: usize,
        start: Vec3,
        end: Vec3,
        radius: f32,
    ) -> Result<&mut Body> {
        start.check(Bounds::ANY, Place::argument("start"))?;
        end.check(Bounds::ANY, Place::argument("end"))?;
        radius.check(Bounds::of(0.0..=LARGEST), Place::argument("radius"))?;
        self.place(index, Solid::Capsule { start, end, radius })
    }

    fn place_box(
        &mut self,
        index: usize,
        center: Vec3,
        rotation: Quat,
        half_extents: Vec3,
    ) -> Result<&mut Body> {
        center.check(Bounds::ANY, Place::argument("center"))?;
        require(
            (rotation.length() - 1.0).abs() < 1e-2,
            "rotation",
            "must be a quaternion of unit length",
        )?;
        half_extents.check(Bounds::of(0.0..=LARGEST), Place::argument("half_extents"))?;
        self.place(index, Solid::Box { center, turn: rotation.normalize(), half_extents })
    }

    fn place(&mut self, index: usize, solid: Solid) -> Result<&mut Body> {
        let kind = solid.kind();
        let count = self.emitter.bodies.iter().filter(|body| body.kind() == kind).count();
        let Some(body) =
            self.emitter.bodies.iter_mut().filter(|body| body.kind() == kind).nth(index)
        else {
            return invalid(
                "index",
                format_args!("is {index}, and the effect has {count} dynamic {kind}(s)"),
            );
        };
        body.set(solid);
        Ok(body)
    }
}

impl fmt::Debug for EmitterMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Emitter { transform, steering: Steering { seed, rate_scale, .. }, paused, .. } =
            &*self.emitter;
        let mut fields = f.debug_struct("EmitterMut");
        fields.field("transform", transform).field("seed", seed);
        fields.field("rate_scale", rate_scale).field("paused", paused).finish_non_exhaustive()
    }
}
