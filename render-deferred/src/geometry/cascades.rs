//! Where the shadow cascades lie, and which must be drawn again.
//!
//! A cascade has a fixed size and moves only by whole texels, so its shadows never shimmer. It is
//! drawn a little larger than the view needs, and kept until the view leaves it or its casters
//! change.

use bytemuck::{Zeroable, bytes_of};
use glam::{DMat3, DMat4, DVec3, Mat4, UVec2, Vec3, Vec4};

use super::culling::Detail;
use super::draws::hash;
use super::pass::{Contents, Pass};
use crate::gpu::{self, Context, Image, shared_struct};
use crate::settings::MAX_CASCADES;
use crate::{Camera, FrameInfo, Settings, Targets};

/// A cascade's half-width over the radius that it must cover.
const MARGIN: f64 = 1.12;
/// Casters whose radius spans fewer texels are left to the nearer cascades.
const SMALLEST_CASTER: f64 = 2.0;
/// Cascades from this one on share one redraw a frame when only their casters have changed.
const FIRST_LAZY: usize = 2;
/// Metres across a texel, from which a cascade is too coarse to show what sways.
const FINEST_STILL_TEXEL: f64 = 0.5;
/// The share of its reach that the camera moves before a cascade picks its instances' levels again.
const LEVEL_STEP: f32 = 0.02;

shared_struct! {
    struct Cascades {
        /// To clip space.
        from_relative: [Mat4; MAX_CASCADES],
        /// `x` is a texel's side in metres.
        texels: [Vec4; MAX_CASCADES],
    }
}

/// A box that looks along the light.
#[derive(Clone, Copy)]
struct Window {
    to_light: Vec3,
    light_from_world: DMat3,
    /// In the light's axes.
    center: DVec3,
    half_width: f64,
    /// Metres towards the light within which things cast into it.
    reach: f64,
}

struct Drawn {
    window: Window,
    casters: u64,
    frame: u64,
}

pub(crate) struct ShadowMaps {
    pub maps: wgpu::TextureView,
    pub comparison: wgpu::Sampler,
    pub uniform: wgpu::Buffer,
    layers: Vec<wgpu::TextureView>,
    drawn: [Option<Drawn>; MAX_CASCADES],
    frame: u64,
}

impl ShadowMaps {
    pub fn new(device: &wgpu::Device, settings: &Settings) -> Self {
        let side = if settings.shadow_cascades > 0 { settings.shadow_resolution } else { 1 };
        let image = Image::new("shadow maps", Targets::DEPTH_FORMAT, UVec2::splat(side));
        let maps = image.layers(settings.shadow_cascades.max(2)).attachment().create(device);
        Self {
            layers: (0..settings.shadow_cascades)
                .map(|cascade| gpu::layer_view(&maps, cascade))
                .collect(),
            maps,
            comparison: device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..gpu::bilinear([wgpu::AddressMode::ClampToEdge; 2])
            }),
            uniform: gpu::uniform_buffer::<Cascades>(device, "cascades"),
            drawn: Default::default(),
            frame: 0,
        }
    }

    pub fn forget(&mut self) {
        self.drawn = Default::default();
    }

    /// Places the cascades, uploads their matrices, and lists those that are out of date.
    pub(super) fn plan<'a>(
        &mut self,
        context: &mut Context,
        (camera, aspect): (&Camera, f32),
        info: &FrameInfo,
        settings: &Settings,
        contents: Contents<'a>,
    ) -> Vec<Pass<'a>> {
        if info.key_illuminance == Vec3::ZERO {
            // Nothing is lit, so nothing needs shading.
            return Vec::new();
        }
        self.frame += 1;
        let resolution = f64::from(settings.shadow_resolution);
        let mut uniform = Cascades::zeroed();
        let (mut due, mut can_wait) = (Vec::new(), Vec::new());
        for cascade in 0..settings.shadow_cascades as usize {
            let (center, radius) = view_sphere(camera, aspect, reach_of(cascade, settings));
            let drawn = self.drawn[cascade].as_ref();
            let kept = drawn.filter(|d| d.window.covers(info.key_direction, center, radius));
            let window = kept.map_or_else(
                || Window::around(info.key_direction, center, radius, settings),
                |kept| kept.window,
            );
            let clip = window.clip_from_relative(camera.position);
            let texel = 2.0 * window.half_width / resolution;
            uniform.from_relative[cascade] = clip;
            uniform.texels[cascade].x = texel as f32;

            let smallest = if cascade == 0 { 0.0 } else { 2.0 * SMALLEST_CASTER * texel };
            // An instance casts with the level that the camera sees, or it would shade itself in blotches.
            let start = cascade.checked_sub(1).map_or(0.0, |inner| reach_of(inner, settings));
            let detail = Detail::through(camera, settings).beyond(start as f32);
            let casters = contents.casters(
                &self.layers[cascade],
                clip,
                info.key_direction.extend(0.0),
                detail,
                smallest as f32,
            );
            let fingerprint =
                casters.fingerprint(if cascade < FIRST_LAZY && texel < FINEST_STILL_TEXEL {
                    contents.wind_phase
                } else {
                    0
                });
            let step =
                (camera.position / (LEVEL_STEP * reach_of(cascade, settings) as f32)).floor();
            let levels = step
                .to_array()
                .map(|it| u64::from(it.to_bits()))
                .into_iter()
                .filter(|_| !casters.clusters.is_empty());
            let now =
                Drawn { window, casters: hash(levels.chain([fingerprint])), frame: self.frame };
            match kept {
                Some(kept) if kept.casters == now.casters => {}
                Some(kept) if cascade >= FIRST_LAZY => {
                    can_wait.push((kept.frame, (cascade, now, casters)));
                }
                _ => due.push((cascade, now, casters)),
            }
        }
        due.extend(can_wait.into_iter().min_by_key(|entry| entry.0).map(|entry| entry.1));
        context.uploads.write(&self.uniform, bytes_of(&uniform));
        let job = |(cascade, drawn, casters): (usize, Drawn, _)| {
            self.drawn[cascade] = Some(drawn);
            casters
        };
        due.into_iter().map(job).collect()
    }
}

impl Window {
    fn around(to_light: Vec3, center: DVec3, radius: f64, settings: &Settings) -> Self {
        let z = to_light.as_dvec3().normalize();
        let x = DVec3::Y.cross(z).normalize_or(DVec3::X);
        let light_from_world = DMat3::from_cols(x, z.cross(x), z).transpose();
        let half_width = radius * MARGIN;
        let texel = 2.0 * half_width / f64::from(settings.shadow_resolution);
        let center = (light_from_world * center / texel).round() * texel;
        Self { to_light, light_from_world, center, half_width, reach: settings.shadow_far.into() }
    }

    fn covers(&self, to_light: Vec3, center: DVec3, radius: f64) -> bool {
        let offset = (self.light_from_world * center - self.center).abs().max_element();
        self.to_light.abs_diff_eq(to_light, 1e-5)
            && (self.half_width / (radius * MARGIN) - 1.0).abs() < 0.05
            && offset + radius <= self.half_width
    }

    /// Depth is 0 at the far side, where the receivers are and floats are finest.
    fn clip_from_relative(&self, camera: Vec3) -> Mat4 {
        let Self { half_width, reach, .. } = *self;
        let scale = DVec3::new(half_width, half_width, 2.0 * half_width + reach).recip();
        let offset =
            self.light_from_world * camera.as_dvec3() - self.center + DVec3::Z * half_width;
        let matrix = DMat4::from_scale(scale)
            * DMat4::from_translation(offset)
            * DMat4::from_mat3(self.light_from_world);
        matrix.as_mat4()
    }
}

fn reach_of(cascade: usize, settings: &Settings) -> f64 {
    let Settings { shadow_cascades: count, shadow_near: near, shadow_far: far, .. } = *settings;
    let share = if count == 1 { 1.0 } else { cascade as f32 / (count - 1) as f32 };
    (near * (far / near).powf(share)).into()
}

/// A sphere around all that is in view within `reach`. Turning the camera never resizes it.
fn view_sphere(camera: &Camera, aspect: f32, reach: f64) -> (DVec3, f64) {
    let forward = (camera.rotation * Vec3::NEG_Z).as_dvec3();
    if let Some(orthographic) = camera.orthographic {
        let middle = reach.min(orthographic.far.into()) / 2.0;
        return (
            camera.position.as_dvec3() + forward * middle,
            middle.hypot(camera.half_extent(aspect).length().into()),
        );
    }
    let half_angle = f64::from(camera.tan_half_fov(aspect).length().atan());
    let (sin, cos) = half_angle.sin_cos();
    let (ahead, radius) = if sin > cos { (cos, sin) } else { (0.5 / cos, 0.5 / cos) };
    (camera.position.as_dvec3() + forward * ahead * reach, radius * reach)
}
