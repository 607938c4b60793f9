//! The rules that tie one key to another, and the limits on an effect's whole size.

use glam::Vec3;

use super::modifier::{self as m, Response};
use super::{Effect, Geometry, Layer, Modifier, Range, SHORTEST_PERIOD, Sdf, Shape, Trigger};
use crate::check::Place;
use crate::description::{Declared, Scope};
use crate::error::{Result, require, within_limit};
use crate::logic::{Moment, Program, Stage};

const MAX_COLLIDERS: usize = 32;
/// Half of what WebGPU lets a shader sample by default.
const MAX_SAMPLED_TEXTURES: u64 = 8;
const MAX_SDF_SHAPES: usize = 256;
const MAX_SDF_DEPTH: usize = 32;
/// Values and actions of all expression graphs, which bound the time that shaders take to compile.
const MAX_LOGIC_IN_LAYER: u64 = 8192;
const MAX_LOGIC_IN_EFFECT: u64 = 65_536;

impl Effect {
    /// Checks everything that does not depend on a device or on assets.
    ///
    /// Loading a file and [`Particles::add_effect`](crate::Particles::add_effect) both do this.
    pub fn validate(&self) -> Result<()> {
        // First, since it bounds the recursion of the other checks.
        if let Some(sdf) = &self.sdf {
            check_sdf_size(sdf, 1, &mut 0)?;
        }
        let scope = Scope { layers: self.layers.iter().map(|layer| &*layer.name).collect() };
        self.validate_keys(&scope, Place::Top)?;

        require(!self.r#loop || self.duration.is_some(), "loop", "needs a `duration`")?;
        self.check_curves()?;

        let place = Place::Top.key("layers");
        let mut logic = 0;
        for (index, layer) in self.layers.iter().enumerate() {
            self.check_layer(layer, place.index(index))?;
            logic += self.check_logic(layer, place.index(index))?;
            within_limit(
                "the effect's logic",
                logic,
                MAX_LOGIC_IN_EFFECT,
                "values and actions",
                "",
            )?;
        }
        Ok(())
    }

    fn check_layer(&self, layer: &Layer, place: Place) -> Result<()> {
        let modifiers = place.key("modifiers");
        let colliders = layer.modifiers.iter().filter(|modifier| modifier.is_collider()).count();
        let problem =
            format_args!("has {colliders} colliders; at most {MAX_COLLIDERS} are allowed");
        require(colliders <= MAX_COLLIDERS, modifiers, problem)?;
        for (index, modifier) in layer.modifiers.iter().enumerate() {
            self.check_modifier(modifier, modifiers.index(index))?;
        }

        if let Shape::SdfSurface(_) = layer.shape {
            let bounded = self.sdf.as_ref().and_then(|sdf| sdf.bounds([Vec3::ZERO; 2])).is_some();
            let problem = "needs the effect to have an `sdf` that is bounded, as a `plane` is not";
            require(bounded, place.key("shape"), problem)?;
            let problem = "cannot turn an `sdf_surface`, which lies where the field does";
            require(layer.rotation == Vec3::ZERO, place.key("rotation"), problem)?;
        }
        if let Shape::Ring(ring) = &layer.shape {
            let problem = "must be at most twice the `radius`, which fills the ring";
            require(
                ring.thickness <= 2.0 * ring.radius,
                place.key("shape").key("thickness"),
                problem,
            )?;
        }
        check_initial(layer, place.key("initial"))?;
        self.check_bursts(layer, place.key("spawn").key("bursts"))?;
        self.check_children(layer, place)?;
        layer.render.check(place.key("render"))
    }

    fn check_curves(&self) -> Result<()> {
        for (index, curve) in self.curves.iter().enumerate() {
            let first = curve.keys[0].value.kind();
            for (at, given) in curve.keys.iter().map(|key| key.value.kind()).enumerate() {
                let place = format_args!("curves[{index}].keys[{at}].value");
                require(
                    given == first,
                    place,
                    format_args!("is a {given}, and the first key's is a {first}"),
                )?;
            }
        }
        Ok(())
    }

    fn check_bursts(&self, layer: &Layer, place: Place) -> Result<()> {
        let duration = self.duration.unwrap_or(f32::INFINITY);
        for (index, burst) in layer.spawn.bursts.iter().enumerate() {
            let place = place.index(index);
            let problem =
                format_args!("is {}, and spawning ends at a `duration` of {duration}", burst.time);
            require(burst.time < duration, place.key("time"), problem)?;
            let is_spaced = burst.cycles == 1 || burst.interval >= SHORTEST_PERIOD as f32;
            let problem = format_args!("must be at least {SHORTEST_PERIOD} for several `cycles`");
            require(is_spaced, place.key("interval"), problem)?;
            require(
                burst.cycles > 1 || burst.interval == 0.0,
                place.key("interval"),
                "needs `cycles` above 1",
            )?;
        }
        Ok(())
    }

    fn check_children(&self, layer: &Layer, place: Place) -> Result<()> {
        for (index, rule) in layer.on_alive.iter().enumerate() {
            let problem = "needs a `rate` or a `per_metre` above 0";
            require(
                rule.rate > 0.0 || rule.per_metre > 0.0,
                place.key("on_alive").index(index),
                problem,
            )?;
        }
        let survives =
            layer.modifiers.iter().filter_map(Modifier::response).any(|it| it != Response::Kill);
        let problem = "needs a collider that does not kill among the layer's `modifiers`; \
                       for one that kills, use `on_death` with `only_on_contact`";
        require(layer.on_contact.is_empty() || survives, place.key("on_contact"), problem)?;
        let problem = "changes only what `on_death` hands on, and the layer has none";
        require(
            layer.before_death.is_none() || !layer.on_death.is_empty(),
            place.key("before_death"),
            problem,
        )?;

        // Children are counted in 32 bits within a step.
        let children: u64 = (self.parents_of(layer))
            .filter_map(|(parent, rule)| {
                Some(u64::from(parent.capacity) * u64::from(rule.trigger.count()?.max))
            })
            .sum();
        let problem = format_args!(
            "other layers' capacities times their `on_death` and `on_contact` counts could send it \
             {children} children in one step; at most {} are allowed",
            u32::MAX
        );
        require(children <= u32::MAX.into(), place, problem)
    }

    /// Gives the number of values and actions in the layer's graphs.
    fn check_logic(&self, layer: &Layer, place: Place) -> Result<u64> {
        let mut size = 0;
        let mut check = |graph, moment, at: Place| {
            size += Program::new(graph, self, moment, at)?.size();
            within_limit(
                format_args!("the logic of {place}"),
                size,
                MAX_LOGIC_IN_LAYER,
                "values and actions",
                "",
            )
        };
        if let Some(graph) = &layer.on_spawn {
            check(graph, self.birth_of(layer), place.key("on_spawn"))?;
        }
        let modifiers = place.key("modifiers");
        for (index, modifier) in layer.modifiers.iter().enumerate() {
            if let Modifier::Expression(m::Expression { graph }) = modifier {
                check(graph, layer.step_at(index), modifiers.index(index).key("graph"))?;
            }
        }
        if let Some(graph) = &layer.before_death {
            check(graph, layer.death(), place.key("before_death"))?;
        }
        let textures = layer.sampled_textures().len() as u64;
        within_limit(
            format_args!("the logic of {place}"),
            textures,
            MAX_SAMPLED_TEXTURES,
            "textures",
            "",
        )?;
        Ok(size)
    }

    /// When a layer's `on_spawn` runs.
    pub(crate) fn birth_of(&self, layer: &Layer) -> Moment {
        let has_contact = self.parents_of(layer).any(|(parent, rule)| match rule.trigger {
            Trigger::Death { .. } => {
                parent.modifiers.iter().any(|it| it.response() == Some(Response::Kill))
            }
            Trigger::Contact { .. } => true,
            Trigger::Alive { .. } => false,
        });
        Moment { stage: Stage::Birth, has_contact }
    }

    fn check_modifier(&self, modifier: &Modifier, place: Place) -> Result<()> {
        use Modifier as M;
        match modifier {
            M::SizeRandom(m::SizeRandom { min, max }) => {
                require(min <= max, place.key("max"), "must be at least `min`")
            }
            M::SizeBySpeed(m::SizeBySpeed { speed_min, speed_max, .. }) => {
                require(speed_min < speed_max, place.key("speed_max"), "must exceed `speed_min`")
            }
            M::ColorByPosition(m::ColorByPosition { min, max, .. }) => {
                require(min.cmplt(*max).all(), place.key("max"), "must exceed `min` on every axis")
            }
            M::Bounds(m::Bounds { min, max, .. }) => {
                let problem = "must be at least `min` on every axis";
                require(min.cmple(*max).all(), place.key("max"), problem)
            }
            M::SdfAttractor(_) | M::SdfCollision(_) | M::SdfStick(_) => {
                require(self.sdf.is_some(), place, "needs the effect to have an `sdf`")
            }
            _ => Ok(()),
        }
    }
}

impl Layer {
    /// When the graph of the modifier at `index` runs.
    pub(crate) fn step_at(&self, index: usize) -> Moment {
        Moment {
            stage: Stage::Step,
            has_contact: self.modifiers[..index].iter().any(Modifier::is_collider),
        }
    }

    /// When `before_death` runs.
    pub(crate) fn death(&self) -> Moment {
        Moment { stage: Stage::Death, ..self.step_at(self.modifiers.len()) }
    }
}

/// Refuses what could never show.
fn check_initial(Layer { initial, render, modifiers, .. }: &Layer, place: Place) -> Result<()> {
    let is_strip = matches!(render.geometry, Geometry::Ribbon | Geometry::Trail);
    for (key, is_given) in [
        ("spin", initial.spin != Range::exactly(0.0)),
        ("aspect", initial.aspect != Range::exactly(1.0)),
    ] {
        require(!(is_strip && is_given), place.key(key), "does nothing to a ribbon or a trail")?;
    }
    let is_replaced = modifiers.iter().any(|it| matches!(it, Modifier::ColorOverLifetime(_)));
    let problem = "is replaced by the layer's `color_over_lifetime`; use `render.color_curve`, which multiplies it";
    require(initial.second_color.is_none() || !is_replaced, place.key("second_color"), problem)
}

fn check_sdf_size(sdf: &Sdf, depth: usize, count: &mut usize) -> Result<()> {
    *count += 1;
    require(depth <= MAX_SDF_DEPTH, "sdf", format_args!("nested more than {MAX_SDF_DEPTH} deep"))?;
    require(*count <= MAX_SDF_SHAPES, "sdf", format_args!("has over {MAX_SDF_SHAPES} shapes"))?;
    sdf.children().iter().try_for_each(|shape| check_sdf_size(shape, depth + 1, count))
}
