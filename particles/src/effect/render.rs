//! How a layer is drawn.

use glam::{Vec2, Vec3, Vec4};

use super::{NOT_NEGATIVE, Range, UNIT};
use crate::check::{LARGEST, Place};
use crate::description::{Role, choice, record};
use crate::error::{Result, require};

const MAX_CURVE_KEYS: usize = 64;
const ALPHA_CUTOFF: f32 = 0.5;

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
        /// Breaks a ribbon after every so many births, so that one layer can hold many strips.
        strip_points: Option<u32> = None => within(2..=1 << 28).suggest("16"),
        /// Which way sprites and meshes turn.
        facing: Facing = Facing::Camera,
        /// The direction when `facing` is `axis` or `upright`, in the layer's space.
        axis: Vec3 = Vec3::Y => role(Role::Direction),
        /// The point of a sprite or mesh that sits at the particle, and that it turns about, in
        /// shares of its width and height from its centre. `[0, -0.5]` is the middle of its foot.
        pivot: Vec2 = Vec2::ZERO,
        /// When `facing` is `velocity`, a sprite trails over this much of its motion.
        stretch: f32 ["s"] = 0.02 => within(NOT_NEGATIVE),
        /// How a particle mixes with what is behind it.
        blend: Blend = Blend::Alpha,
        /// When `blend` is `opaque`, nothing is drawn where the alpha is less than this.
        alpha_cutoff: f32 = ALPHA_CUTOFF => within(0.001..=1.0),
        /// The outline of an untextured sprite or ribbon.
        profile: Profile = Profile::Disc,
        /// The name of a texture in the host's `Assets`. It multiplies the colour. Its own colour is
        /// weighted by its alpha before filtering, unless `blend` is `premultiplied`. Along a
        /// ribbon, v is `life`. Along a trail, it runs from 0 at the head to 1 where the trail ends.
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
        /// Multiplies the colour by the view's light: ambient, the key light with its shadow, and
        /// point and spot lights.
        lit: bool = false,
        /// Works out a `lit` particle's light at each pixel, so that a beam or a shadow can cross
        /// it. Otherwise that is done at a sprite's centre, a ribbon's points or a mesh's vertices.
        lit_per_pixel: bool = false,
        /// For lit sprites and ribbons: 0 scatters light evenly, and more is brighter against it.
        /// For a tumbling sprite, it is the share of light that shows through from behind.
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
            self.strip_points.is_none() || self.geometry == Geometry::Ribbon,
            place.key("strip_points"),
            "needs `geometry` to be `ribbon`",
        )?;
        let has_outline = matches!(self.geometry, Geometry::Sprite | Geometry::Mesh);
        let outline_keys = [
            ("pivot", self.pivot != Vec2::ZERO),
            ("aspect_curve", !self.aspect_curve.is_empty()),
            ("facing", matches!(self.facing, Facing::Tumble | Facing::Upright | Facing::Shape)),
        ];
        for (key, given) in outline_keys {
            let problem = "this value needs `geometry` to be `sprite` or `mesh`";
            require(has_outline || !given, place.key(key), problem)?;
        }
        require(self.lit || !self.lit_per_pixel, place.key("lit_per_pixel"), "needs `lit`")?;
        let is_opaque = self.blend == Blend::Opaque;
        require(
            is_opaque || self.alpha_cutoff == ALPHA_CUTOFF,
            place.key("alpha_cutoff"),
            "needs `blend` to be `opaque`",
        )?;
        for (key, given) in [("softness", self.softness > 0.0), ("sort", self.sort)] {
            let problem = "is for blended particles, and `blend` is `opaque`";
            require(!(is_opaque && given), place.key(key), problem)?;
        }
        if let Some(flipbook) = &self.flipbook {
            flipbook.check(place.key("flipbook"))?;
        }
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

    /// Whether the compute rasteriser may take its small particles.
    pub(crate) fn may_splat(&self) -> bool {
        self.may_stack() && !self.sort
    }

    /// Whether its large particles may be blended in compute.
    pub(crate) fn may_stack(&self) -> bool {
        self.geometry == Geometry::Sprite && self.blend != Blend::Opaque && !self.lit_per_pixel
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
        /// A sprite's height, or a mesh's +Y, lies along `axis`, and it turns about that to face
        /// the camera.
        Upright = "upright",
        /// A sprite or mesh starts at a random orientation, and `rotation` turns it about a random
        /// axis of its own. A lit sprite is a matte surface with two sides.
        Tumble = "tumble",
        /// As `axis`, with the shape's own direction at its birthplace. So a flake lies on a `mesh`,
        /// and a mark from a `disc` on the surface that its parent hit.
        Shape = "shape",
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
        /// Hides it and writes depth, wherever the alpha reaches `alpha_cutoff`. The host draws such
        /// layers in a call of their own, `prepare_opaque`.
        Opaque = "opaque",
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
        /// The frame at which a particle starts, counted from 0. After the last comes frame 0.
        first_frame: Range<u32> as Into = Range::exactly(0) => within(0..=65_535),
        /// Holds the first frame, so that a grid can be a choice of pictures.
        still: bool = false,
        /// Fades each frame into the next.
        cross_fade: bool = false,
    }
}

impl Flipbook {
    fn check(&self, place: Place) -> Result<()> {
        let (highest, last) = (self.first_frame.max, self.columns * self.rows - 1);
        let problem = format_args!("reaches {highest}, and the last frame is {last}");
        require(highest <= last, place.key("first_frame"), problem)?;
        let problem = "holds one frame, so it can have neither `fps` nor `cross_fade`";
        require(!(self.still && (self.fps > 0.0 || self.cross_fade)), place.key("still"), problem)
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
