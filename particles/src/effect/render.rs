//! How a layer is drawn.

use glam::{Vec2, Vec3, Vec4};

use super::{NOT_NEGATIVE, UNIT};
use crate::check::{LARGEST, Place};
use crate::description::{Role, choice, record};
use crate::error::{Result, require};

const MAX_CURVE_KEYS: usize = 64;

record! {
    /// How a layer is drawn.
    pub struct Render {
        /// What each particle is drawn as.
        geometry: Geometry = Geometry::Sprite,
        /// The name of a mesh in the host's `Assets`. It is given when `geometry` is `mesh`, and
        /// only then.
        mesh: Option<String> = None => role(Role::Mesh),
        /// The trails' lifetime and looks. Only for the `geometry` `trail`, which without it has
        /// their defaults.
        trail: Option<Trail> = None,
        /// Which way sprites and meshes turn.
        facing: Facing = Facing::Camera,
        /// The world direction when `facing` is `axis`.
        axis: Vec3 = Vec3::Y => role(Role::Direction),
        /// When `facing` is `velocity`, a sprite trails over this much of its motion.
        stretch: f32 ["s"] = 0.02 => within(NOT_NEGATIVE),
        /// How a particle mixes with what is behind it.
        blend: Blend = Blend::Alpha,
        /// The outline of an untextured sprite or ribbon.
        profile: Profile = Profile::Disc,
        /// The name of a texture in the host's `Assets`. It multiplies the colour. Its own colour is
        /// weighted by its alpha before filtering, unless `blend` is `premultiplied`. Along a
        /// ribbon, v is `life`.
        texture: Option<String> = None => role(Role::Texture),
        /// Treats the `texture`, which must be given, as a grid of frames.
        flipbook: Option<Flipbook> = None,
        /// Multiplies the colour, linear between keys.
        color_curve: Vec<ColorKey> = Vec::new() => at_most(MAX_CURVE_KEYS),
        /// Multiplies the size, linear between keys.
        size_curve: Vec<SizeKey> = Vec::new() => at_most(MAX_CURVE_KEYS),
        /// Multiplies a sprite's or a mesh's height alone, linear between keys.
        aspect_curve: Vec<SizeKey> = Vec::new() => at_most(MAX_CURVE_KEYS),
        /// Fades over this distance in front of the host's depth.
        softness: f32 ["m"] = 0.0 => within(NOT_NEGATIVE),
        /// Invisible nearer to the camera than the first distance, and whole beyond the second,
        /// which must be greater.
        near_fade: Option<Vec2> ["m"] = None => within(NOT_NEGATIVE).suggest("[0.5, 1]"),
        /// Multiplies the colour by the view's ambient and key light.
        lit: bool = false,
        /// For lit sprites and ribbons: 0 scatters light evenly, and more is brighter against it.
        forward_scatter: f32 = 0.0 => within(0.0..=0.95),
        /// Draws far particles before near ones, over all the effect's emitters. Without it, the
        /// order within the layer is unspecified. A ribbon cannot be sorted.
        sort: bool = false,
    }
}

impl Render {
    /// The rules that tie one of its keys to another.
    pub(super) fn check(&self, place: Place) -> Result<()> {
        require(
            (self.geometry == Geometry::Mesh) == self.mesh.is_some(),
            place.key("mesh"),
            "must be given when `geometry` is `mesh`, and only then",
        )?;
        require(
            self.trail.is_none() || self.geometry == Geometry::Trail,
            place.key("trail"),
            "needs `geometry` to be `trail`",
        )?;
        require(
            self.flipbook.is_none() || self.texture.is_some(),
            place.key("flipbook"),
            "needs a `texture`",
        )?;
        require(
            !(self.sort && self.geometry == Geometry::Ribbon),
            place.key("sort"),
            "a ribbon is drawn in order of birth, and cannot be sorted by depth",
        )?;
        require(
            self.near_fade.is_none_or(|fade| fade.x < fade.y),
            place.key("near_fade"),
            "the second distance must exceed the first",
        )
    }

    /// The settings of its trails, if it has any.
    pub(crate) fn trails(&self) -> Option<Trail> {
        (self.geometry == Geometry::Trail).then(|| self.trail.clone().unwrap_or_default())
    }
}

record! {
    /// The ribbon that a particle leaves behind. Each part of it starts with the size and colour
    /// that the particle had there.
    pub struct Trail {
        /// How long each part lasts, even after the particle has died.
        lifetime: f32 ["s"] = 0.5 => within(1e-3..=LARGEST),
        /// The straight pieces in a whole trail, evenly spaced in time.
        segments: u32 = 16 => within(1..=254),
        /// Multiplies the width, from 0 where a part is laid to 1 where its `lifetime` ends.
        width_curve: Vec<SizeKey> = Vec::new() => at_most(MAX_CURVE_KEYS),
        /// Multiplies the colour, in the same way.
        color_curve: Vec<ColorKey> = Vec::new() => at_most(MAX_CURVE_KEYS),
    }
}

choice! {
    /// What a particle is drawn as.
    pub enum Geometry {
        /// A flat square, `size` wide.
        Sprite = "sprite",
        /// A point of one strip, `size` wide, through an emitter's particles in order of birth.
        Ribbon = "ribbon",
        /// A ribbon along each particle's own path, which fades after its death.
        Trail = "trail",
        /// A mesh, scaled by `size`.
        Mesh = "mesh",
        /// Nothing, for a layer that only has children.
        None = "none",
    }
}

choice! {
    /// Which way a particle turns. A stuck sprite faces its impact direction whatever this says.
    pub enum Facing {
        /// A sprite faces the camera. A mesh tumbles about an axis of its own.
        Camera = "camera",
        /// A sprite is a streak along the velocity, and ignores `rotation`. A mesh points its +Y
        /// along it.
        Velocity = "velocity",
        /// A sprite's normal, or a mesh's +Y, is `axis`.
        Axis = "axis",
    }
}

choice! {
    /// How a particle mixes with what is behind it.
    pub enum Blend {
        /// Covers it by alpha.
        Alpha = "alpha",
        /// Adds RGB times alpha.
        Additive = "additive",
        /// Adds RGB as it is, and covers by alpha.
        Premultiplied = "premultiplied",
    }
}

choice! {
    /// The outline of an untextured sprite.
    pub enum Profile {
        /// A circle, or an ellipse when stretched.
        Disc = "disc",
        /// The round bell `(1 - r²)²`, or an elliptical one when stretched.
        Soft = "soft",
        /// The whole square.
        Square = "square",
    }
}

record! {
    /// Frames in a grid, played row by row from the top left.
    pub struct Flipbook {
        /// Frames across.
        columns: u32 => within(1..=256),
        /// Frames down.
        rows: u32 => within(1..=256),
        /// Frames a second, looping. 0 plays them once over the particle's life.
        fps: f32 ["1/s"] = 0.0 => within(NOT_NEGATIVE),
    }
}

record! {
    /// A point of a colour curve.
    pub struct ColorKey {
        /// Age over lifetime.
        at: f32 => within(UNIT).role(Role::CurvePosition),
        /// The factors for linear RGBA.
        value: Vec4 => within(NOT_NEGATIVE).role(Role::Tint),
    }
}

record! {
    /// A point of a size curve.
    pub struct SizeKey {
        /// Age over lifetime.
        at: f32 => within(UNIT).role(Role::CurvePosition),
        /// The factor.
        value: f32 => within(NOT_NEGATIVE),
    }
}
