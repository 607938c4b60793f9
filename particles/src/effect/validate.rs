//! The rules that span more than one value, and the limits on an effect's size.

use glam::{Vec3, Vec4};

use super::{Effect, Geometry, Layer, Modifier, Render, Sdf, modifier as m, sdf};
use crate::error::{Result, require, unknown, within_limit};
use crate::json::{Bounds, Field, Place};
use crate::logic::Program;

const MAX_LAYERS: usize = 64;
const MAX_MODIFIERS: usize = 128;
const MAX_COLLIDERS: usize = 32;
const MAX_SPLITS: usize = 16;
const MAX_PROPERTIES: usize = 64;
const MAX_CURVE_KEYS: usize = 64;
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
            check_sdf(sdf, Place::Top.key("sdf"), 1, &mut 0)?;
        }
        self.check(Bounds::ANY, Place::Top)?;

        let place = Place::Top.key("properties");
        at_most(MAX_PROPERTIES, self.properties.len(), place)?;
        unique(self.properties.iter().map(|property| &*property.name), place)?;

        let place = Place::Top.key("layers");
        require(!self.layers.is_empty(), place, "needs at least one layer")?;
        check_layer_count(self.layers.len())?;
        unique(self.layers.iter().map(|layer| &*layer.name), place)?;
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
        at_most(MAX_MODIFIERS, layer.modifiers.len(), modifiers)?;
        let colliders = layer.modifiers.iter().filter(|modifier| modifier.is_collider()).count();
        let problem =
            format_args!("has {colliders} colliders; at most {MAX_COLLIDERS} are allowed");
        require(colliders <= MAX_COLLIDERS, modifiers, problem)?;
        for (index, modifier) in layer.modifiers.iter().enumerate() {
            self.check_modifier(modifier, modifiers.index(index))?;
        }

        let splits = place.key("on_death");
        at_most(MAX_SPLITS, layer.on_death.len(), splits)?;
        for (index, split) in layer.on_death.iter().enumerate() {
            if self.layer_index(&split.into).is_none() {
                let names = self.layers.iter().map(|layer| &layer.name);
                return unknown(splits.index(index).key("into"), "layer", &split.into, names);
            }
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

        check_alpha(layer.initial.color, place.key("initial").key("color"))?;
        check_render(&layer.render, place.key("render"))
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
            M::Force(m::Force { direction, .. }) | M::Wind(m::Wind { direction, .. }) => {
                not_zero(*direction, place.key("direction"))
            }
            M::PlaneCollision(m::PlaneCollision { normal, .. }) => {
                not_zero(*normal, place.key("normal"))
            }
            M::ColorOverLifetime(m::ColorOverLifetime { start_color, end_color }) => {
                check_alpha(*start_color, place.key("start_color"))?;
                check_alpha(*end_color, place.key("end_color"))
            }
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

pub(super) fn check_layer_count(count: usize) -> Result<()> {
    at_most(MAX_LAYERS, count, Place::argument("layers"))
}

fn check_render(render: &Render, place: Place) -> Result<()> {
    not_zero(render.axis, place.key("axis"))?;
    require(
        (render.geometry == Geometry::Mesh) == render.mesh.is_some(),
        place.key("mesh"),
        "must be given when `geometry` is `mesh`, and only then",
    )?;
    require(
        render.flipbook.is_none() || render.texture.is_some(),
        place.key("flipbook"),
        "needs a `texture`",
    )?;
    require(
        !(render.sort && render.geometry == Geometry::Ribbon),
        place.key("sort"),
        "a ribbon is drawn in order of birth, and cannot be sorted by depth",
    )?;
    require(
        render.near_fade.is_none_or(|fade| fade.x < fade.y),
        place.key("near_fade"),
        "the second distance must exceed the first",
    )?;
    check_curve(render.color_curve.iter().map(|key| key.at).collect(), place.key("color_curve"))?;
    check_curve(render.size_curve.iter().map(|key| key.at).collect(), place.key("size_curve"))
}

fn check_curve(keys: Vec<f32>, place: Place) -> Result<()> {
    at_most(MAX_CURVE_KEYS, keys.len(), place)?;
    (1..keys.len()).try_for_each(|index| {
        let problem = "must not be less than that of the key before";
        require(keys[index - 1] <= keys[index], place.index(index).key("at"), problem)
    })
}

fn check_sdf(sdf: &Sdf, place: Place, depth: usize, count: &mut usize) -> Result<()> {
    *count += 1;
    require(depth <= MAX_SDF_DEPTH, "sdf", format_args!("nested more than {MAX_SDF_DEPTH} deep"))?;
    require(*count <= MAX_SDF_SHAPES, "sdf", format_args!("has over {MAX_SDF_SHAPES} shapes"))?;
    match sdf {
        Sdf::Torus(sdf::Torus { axis, .. }) | Sdf::Cylinder(sdf::Cylinder { axis, .. }) => {
            not_zero(*axis, place.key("axis"))
        }
        Sdf::Plane(sdf::Plane { normal, .. }) => not_zero(*normal, place.key("normal")),
        Sdf::Union(sdf::Union { shapes, .. })
        | Sdf::Subtraction(sdf::Subtraction { shapes, .. })
        | Sdf::Intersection(sdf::Intersection { shapes, .. }) => {
            let place = place.key("shapes");
            require(!shapes.is_empty(), place, "needs at least one shape")?;
            let mut shapes = shapes.iter().enumerate();
            shapes.try_for_each(|(at, shape)| check_sdf(shape, place.index(at), depth + 1, count))
        }
        _ => Ok(()),
    }
}

fn check_alpha(color: Vec4, place: Place) -> Result<()> {
    color.w.check(Bounds::of(super::UNIT), place.index(3))
}

fn not_zero(direction: Vec3, place: Place) -> Result<()> {
    let problem = format_args!("is {direction}, which has no direction");
    require(direction.try_normalize().is_some(), place, problem)
}

fn at_most(limit: usize, count: usize, place: Place) -> Result<()> {
    require(count <= limit, place, format_args!("has {count} entries; at most {limit} are allowed"))
}

fn unique<'a>(names: impl Iterator<Item = &'a str>, place: Place) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    names.enumerate().try_for_each(|(index, name)| {
        let problem = format_args!("`{name}` is already the name of an earlier one");
        require(seen.insert(name), place.index(index).key("name"), problem)
    })
}
