//! The rules that tie one key to another, and the limits on an effect's whole size.

use super::{Effect, Layer, Modifier, Sdf, modifier as m};
use crate::check::Place;
use crate::description::{Declared, Scope};
use crate::error::{Result, require, within_limit};
use crate::logic::Program;

const MAX_COLLIDERS: usize = 32;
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

        // Children are counted in 32 bits within a step.
        let children: u64 = (self.splits_into(&layer.name))
            .map(|(parent, split)| u64::from(parent.capacity) * u64::from(split.count.max))
            .sum();
        let problem = format_args!(
            "other layers' capacities times their `on_death` counts could send it {children} \
             children in one step; at most {} are allowed",
            u32::MAX
        );
        require(children <= u32::MAX.into(), place, problem)?;

        layer.render.check(place.key("render"))
    }

    /// Gives the number of values and actions in the layer's graphs.
    fn check_logic(&self, layer: &Layer, place: Place) -> Result<u64> {
        let (modifiers, mut size) = (place.key("modifiers"), 0);
        for (index, modifier) in layer.modifiers.iter().enumerate() {
            if let Modifier::Expression(m::Expression { graph }) = modifier {
                size += Program::new(graph, self, modifiers.index(index).key("graph"))?.size();
                let what = format_args!("the logic of {place}");
                within_limit(what, size, MAX_LOGIC_IN_LAYER, "values and actions", "")?;
            }
        }
        Ok(size)
    }

    /// Every `on_death` rule whose children go to the layer `name`, with the layer that has it.
    pub(crate) fn splits_into<'a>(
        &'a self,
        name: &'a str,
    ) -> impl Iterator<Item = (&'a Layer, &'a super::OnDeath)> {
        (self.layers.iter())
            .flat_map(|layer| layer.on_death.iter().map(move |split| (layer, split)))
            .filter(move |(_, split)| split.into == name)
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

fn check_sdf_size(sdf: &Sdf, depth: usize, count: &mut usize) -> Result<()> {
    *count += 1;
    require(depth <= MAX_SDF_DEPTH, "sdf", format_args!("nested more than {MAX_SDF_DEPTH} deep"))?;
    require(*count <= MAX_SDF_SHAPES, "sdf", format_args!("has over {MAX_SDF_SHAPES} shapes"))?;
    sdf.children().iter().try_for_each(|shape| check_sdf_size(shape, depth + 1, count))
}
