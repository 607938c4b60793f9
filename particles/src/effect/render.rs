//! How a layer is drawn.

use glam::{Vec2, Vec3, Vec4};

use super::{NOT_NEGATIVE, UNIT};
use crate::json::{choice, record};

record! {
    /// How a layer is drawn.
    pub struct Render {
        /// What each particle is drawn as.
        geometry: Geometry = Geometry::Sprite,
        /// The name in [`Assets`](crate::Assets) of the mesh for [`Geometry::Mesh`].
        mesh: Option<String> = None,
        /// Which way sprites and meshes turn.
        facing: Facing = Facing::Camera,
        /// The world direction for [`Facing::Axis`].
        axis: Vec3 = Vec3::Y,
        /// With [`Facing::Velocity`], a sprite trails over this many seconds of its motion.
        stretch: f32 = 0.02 => NOT_NEGATIVE,
        /// How a particle mixes with what is behind it.
        blend: Blend = Blend::Alpha,
        /// The outline of an untextured sprite or ribbon.
        profile: Profile = Profile::Disc,
        /// The name in [`Assets`](crate::Assets) of a texture that multiplies the colour.
        texture: Option<String> = None,
        /// Treats the texture as a grid of frames.
        flipbook: Option<Flipbook> = None,
        /// Multiplies the colour, linear between keys.
        color_curve: Vec<ColorKey> = Vec::new(),
        /// Multiplies the size, linear between keys.
        size_curve: Vec<SizeKey> = Vec::new(),
        /// Fades over this many metres in front of the host's depth.
        softness: f32 = 0.0 => NOT_NEGATIVE,
        /// Invisible nearer to the camera than the first distance, and whole beyond the second.
        near_fade: Option<Vec2> = None => NOT_NEGATIVE,
        /// Multiplies the colour by the view's ambient and key light.
        lit: bool = false,
        /// For lit sprites and ribbons: 0 scatters light evenly, and more is brighter against it.
        forward_scatter: f32 = 0.0 => 0.0..=0.95,
        /// Draws far particles before near ones.
        sort: bool = false,
    }
}

choice! {
    /// What a particle is drawn as.
    pub enum Geometry {
        /// A flat square, `size` wide.
        Sprite = "sprite",
        /// A point of one strip, `size` wide, through an emitter's particles in order of birth.
        Ribbon = "ribbon",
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
        /// A sprite is a streak along the velocity. A mesh points its +Y along it.
        Velocity = "velocity",
        /// A sprite's normal, or a mesh's +Y, is [`Render::axis`](field@Render::axis).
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
        /// A bell that falls to nothing at the edge.
        Soft = "soft",
        /// The whole square.
        Square = "square",
    }
}

record! {
    /// Frames in a grid, played row by row from the top left.
    pub struct Flipbook {
        /// Frames across.
        columns: u32 => 1..=256,
        /// Frames down.
        rows: u32 => 1..=256,
        /// Frames a second, looping. 0 plays them once over the particle's life.
        fps: f32 = 0.0 => NOT_NEGATIVE,
    }
}

record! {
    /// A point of a colour curve.
    pub struct ColorKey {
        /// Age over lifetime.
        at: f32 => UNIT,
        /// Linear RGBA.
        value: Vec4 => NOT_NEGATIVE,
    }
}

record! {
    /// A point of a size curve.
    pub struct SizeKey {
        /// Age over lifetime.
        at: f32 => UNIT,
        /// The factor.
        value: f32 => NOT_NEGATIVE,
    }
}
