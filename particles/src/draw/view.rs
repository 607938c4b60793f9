//! The camera and its light.

use glam::{DVec3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::{DepthDirection, FogFalloff, Light, Shadow, Target, light};
use crate::check::{Bounds, Check, LARGEST, Place};
use crate::error::{Result, require};

/// One camera's view of the particles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The camera looks along -Z of view space, with +Y up.
    pub view_from_world: Mat4,
    /// Perspective or orthographic, with depth from 0 to 1 in the target's direction.
    pub clip_from_view: Mat4,
    /// In pixels.
    pub size: UVec2,
    /// The top left pixel of a view that takes a part of the target. Drawing then sets the pass's
    /// viewport. With `None` the view fills the target, or the viewport that the host has set.
    pub origin: Option<UVec2>,
    /// The attachments of its passes, if they are not those given to [`Particles::new`](crate::Particles::new).
    pub target: Option<Target>,
    /// Draws whole effects from far to near, by the middle of their emitters, in place of the order in
    /// which they were added.
    pub sorts_effects: bool,
    /// It shows the effects whose [groups](crate::Particles::set_groups) share a bit with this.
    pub groups: u32,
    /// Moves the picture by this many pixels, right and down, for drawing before temporal anti-aliasing.
    pub jitter: Vec2,
    /// Towards the key light.
    pub light_direction: Vec3,
    /// What a white matte surface that faces the key light shows.
    pub light_color: Vec3,
    /// What a white matte surface shows in the key light's shadow.
    pub ambient: Vec3,
    /// The key light's shadow.
    pub shadow: Option<Shadow>,
    /// Point and spot lights, at most 256. Every `lit` particle goes over them all.
    pub lights: Vec<Light>,
    /// What thick fog shows.
    pub fog_color: Vec3,
    /// Extinction per metre.
    pub fog_density: f32,
    /// How fog thickens with distance.
    pub fog_falloff: FogFalloff,
    /// The most of a particle that fog hides, from 0 to 1.
    pub fog_opacity: f32,
    /// Multiplies all the light that particles add.
    pub exposure: f32,
    /// A sprite that touches more pixels than this, at most 4096, is drawn by the hardware and not
    /// by the compute rasteriser. A streak in a very large layer may touch 32 times as many, and large
    /// sprites that lie many deep are blended in compute. 0 leaves all to the hardware. Layers keep their
    /// order either way.
    pub compute_raster_limit: u32,
}

/// `View` in `view.wgsl`. Any device can start a binding at a multiple of 256 bytes.
pub(super) type ViewUniform = [Vec4; 32];

/// What the compute rasteriser does with a small sprite, as `view.wgsl` tells. The view is uploaded
/// once for each.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rasteriser {
    Off,
    Direct,
    Survey,
    Binned,
}

impl Rasteriser {
    pub const ALL: [Self; 4] = [Self::Off, Self::Direct, Self::Survey, Self::Binned];

    /// That of its copy of the view.
    pub fn offset(self) -> u32 {
        self as u32 * size_of::<ViewUniform>() as u32
    }
}

impl View {
    /// Of every group, with white ambient light alone, no fog and an exposure of 1.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4, size: UVec2) -> Self {
        Self {
            view_from_world,
            clip_from_view,
            size,
            origin: None,
            target: None,
            sorts_effects: false,
            groups: u32::MAX,
            jitter: Vec2::ZERO,
            light_direction: Vec3::Y,
            light_color: Vec3::ZERO,
            ambient: Vec3::ONE,
            shadow: None,
            lights: Vec::new(),
            fog_color: Vec3::ZERO,
            fog_density: 0.0,
            fog_falloff: FogFalloff::Exponential,
            fog_opacity: 1.0,
            exposure: 1.0,
            compute_raster_limit: 128,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let top = Place::argument("view");
        let matrices =
            [("view_from_world", self.view_from_world), ("clip_from_view", self.clip_from_view)];
        for (name, matrix) in matrices {
            let invertible = matrix.is_finite() && matrix.as_dmat4().determinant() != 0.0;
            require(invertible, top.key(name), "must be finite and invertible")?;
        }
        require(
            self.size.min_element() > 0,
            top.key("size"),
            "must be at least one pixel each way",
        )?;
        let not_negative = Bounds::of(0.0..=LARGEST);
        self.jitter.check(Bounds::ANY, top.key("jitter"))?;
        self.light_direction.check(Bounds::ANY, top.key("light_direction"))?;
        self.light_color.check(not_negative, top.key("light_color"))?;
        self.ambient.check(not_negative, top.key("ambient"))?;
        self.shadow.iter().try_for_each(|shadow| shadow.check(top.key("shadow")))?;
        light::check_all(&self.lights, top.key("lights"))?;
        self.check_fog(top)?;
        self.exposure.check(not_negative, top.key("exposure"))?;
        self.compute_raster_limit.check(Bounds::of(0..=4096), top.key("compute_raster_limit"))
    }

    /// Where the shaders measure positions from.
    pub(super) fn camera(&self) -> DVec3 {
        self.view_from_world.as_dmat4().inverse().as_mat4().w_axis.truncate().as_dvec3()
    }

    /// Whether the projection turns the picture's plane, so that a sprite that faces the camera slants in it.
    pub(super) fn is_canted(&self) -> bool {
        self.clip_from_view.x_axis.w != 0.0 || self.clip_from_view.y_axis.w != 0.0
    }

    pub(super) fn pixels(&self) -> u64 {
        u64::from(self.size.x) * u64::from(self.size.y)
    }

    pub(super) fn uniform(
        &self,
        target: &Target,
        has_depth: bool,
        chooses_slots: bool,
        rasteriser: Rasteriser,
    ) -> ViewUniform {
        let splats = rasteriser != Rasteriser::Off;
        let size = self.size.as_vec2();
        let shift = (self.jitter * Vec2::new(2.0, -2.0) / size).extend(0.0);
        let rotation = Mat4 { w_axis: Vec4::W, ..self.view_from_world };
        let clip = Mat4::from_translation(shift) * self.clip_from_view * rotation;
        let camera = self.view_from_world.as_dmat4().inverse().as_mat4();
        let inverse = self.clip_from_view.as_dmat4().inverse().as_mat4();
        let per_metre =
            Vec4::from_array(std::array::from_fn(|row| clip.row(row).truncate().length()));
        let axis = |axis: Vec4, last: f32| axis.truncate().normalize_or_zero().extend(last);
        let flag = |flag: bool| f32::from_bits(flag.into());
        let nearer = if target.direction == DepthDirection::Reversed { 1.0 } else { -1.0 };
        // Half a pixel holds the filter. Every sample of the pixels within that must be covered too.
        let margin = if target.samples > 1 { 1.25 } else { 0.55 };
        let lens = &self.clip_from_view;
        let lens_area = lens.x_axis.x * lens.y_axis.y - lens.x_axis.y * lens.y_axis.x;
        let mirrored = (lens_area < 0.0) != (rotation.determinant() < 0.0);
        let origin = self.origin.unwrap_or_default();
        let cascades = self.shadow.as_ref().map_or(0, |shadow| shadow.cascades.len());
        let counts = [origin.x, origin.y, self.lights.len() as u32, cascades as u32];
        let quads = [
            clip.x_axis,
            clip.y_axis,
            clip.z_axis,
            clip.w_axis,
            per_metre,
            Vec4::new(inverse.z_axis.z, inverse.w_axis.z, inverse.z_axis.w, inverse.w_axis.w),
            camera.w_axis.with_w(self.exposure),
            axis(camera.x_axis, nearer),
            axis(camera.y_axis, if splats { self.compute_raster_limit as f32 } else { 0.0 }),
            axis(camera.z_axis, margin),
            self.light_direction.normalize_or_zero().extend(flag(has_depth)),
            self.light_color.extend(flag(self.clip_from_view.z_axis.w == 0.0)),
            self.ambient.extend(flag(chooses_slots)),
            self.fog_color.extend(0.5 * size.y * self.clip_from_view.y_axis.y.abs()),
            size.extend(f32::from_bits(rasteriser as u32)).extend(flag(mirrored)),
            Vec4::from_array(counts.map(f32::from_bits)),
        ];
        let mut quads = quads.into_iter().chain(self.fog_quads());
        std::array::from_fn(|_| quads.next().unwrap_or_default())
    }
}
