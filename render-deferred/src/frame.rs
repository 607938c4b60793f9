//! The values that hold for a whole frame: the shaders' uniform and the host's summary.

use glam::{DMat4, DVec3, Mat3A, Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::gpu::shared_struct;
use crate::scene::MAX_BENDERS;
use crate::sky::Daylight;
use crate::{Bender, Camera, CloudDeck, Exposure, Lightning, Quality, Scene, Settings};

/// Metres after which every detail map has repeated, so that coordinates can wrap unseen.
const DETAIL_PERIOD: f64 = 65_536.0;
/// Seconds after which clouds and rain rings have repeated. As in `frame.wgsl`.
const TIME_PERIOD: f64 = 4096.0;
/// The wind at the deck's height, as a multiple of that on the ground.
const WIND_ALOFT: f32 = 4.0;
const JITTER_PERIOD: u32 = 16;

shared_struct! {
    /// Shaders work in "relative" space: the world's axes, with the camera at the origin.
    struct Frame {
        /// Without jitter.
        previous_clip_from_relative: Mat4,
        world_from_view: Mat3A,
        /// To a frame whose Y is the planet's up.
        sky_from_world: Mat3A,
        stars_from_world: Mat3A,
        detail_from_world: Mat3A,
        size: Vec2,
        texel: Vec2,
        tan_half_fov: Vec2,
        /// Pixels by which the picture is shifted.
        jitter: Vec2,
        up: Vec3,
        altitude: f32,
        key_direction: Vec3,
        key_radius: f32,
        key_illuminance: Vec3,
        fill: f32,
        sun_direction: Vec3,
        sun_radius: f32,
        sun_illuminance: Vec3,
        /// Radians from the zenith down to the horizon.
        horizon_angle: f32,
        moon_direction: Vec3,
        moon_radius: f32,
        moon_illuminance: Vec3,
        /// Radians from the zenith down to the atmosphere's edge; 0 from inside it.
        limb_angle: f32,
        glow: Vec3,
        has_air: u32,
        ground_albedo: Vec3,
        haze: f32,
        fog_albedo: Vec3,
        fog_density: f32,
        detail_origin: Vec3,
        near: f32,
        fog_altitude: f32,
        fog_falloff: f32,
        /// Kilometres from the planet's centre.
        orbit: f32,
        moon_phase: f32,
        stars: f32,
        clouds: f32,
        wetness: f32,
        rain: f32,
        time: f32,
        delta_time: f32,
        /// Steps noise from frame to frame; constant without TAA.
        noise_index: u32,
        has_history: u32,
        light_count: u32,
        occlusion_radius: f32,
        mip_bias: f32,
        estimated_exposure: f32,
        /// 0 when exposure is metered.
        manual_exposure: f32,
        compensation: f32,
        bloom: f32,
        contrast: f32,
        saturation: f32,
        vignette: f32,
        sharpen: f32,
        fog_patchiness: f32,
        /// What lies on its negative side is not drawn.
        clip_plane: Vec4,
        wind: Vec3,
        /// The lights with beams, which come first.
        beam_count: u32,
        /// Of an orthographic picture, in metres; otherwise zero.
        half_extent: Vec2,
        /// Zero in perspective.
        far: f32,
        /// Whether noise is averaged over frames.
        has_taa: u32,
        /// The radiance of the deck's underside, and the share of the sky's light that is the deck's.
        overcast: Vec3,
        gloom: f32,
        /// What a white surface shows on top of the deck.
        deck_light: Vec3,
        /// Zero without a deck.
        deck_cover: f32,
        deck_base: f32,
        deck_thickness: f32,
        deck_opening: f32,
        curtains: f32,
        /// Metres that the wind has carried the deck.
        deck_drift: Vec2,
        night_vision: f32,
        bender_count: u32,
        /// Centres and radii.
        benders: [Vec4; MAX_BENDERS],
        flash_direction: Vec3,
        flash_illuminance: f32,
        flash_distance: f32,
        flash_seed: u32,
        unused: Vec2,
    }
}

/// What a host needs to draw things of its own that match the frame.
///
/// Light is in the units of [`Targets::lit`](crate::Targets::lit).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameInfo {
    /// From world space to view space.
    pub view: Mat4,
    /// For drawing after [`Renderer::resolve`](crate::Renderer::resolve).
    pub projection: Mat4,
    /// The projection that the G-buffer was drawn with.
    pub jittered_projection: Mat4,
    /// Pixels by which the jittered picture is shifted right and down.
    pub jitter: Vec2,
    /// The camera's world position.
    pub camera_position: Vec3,
    /// The unit vector towards the key light.
    pub key_direction: Vec3,
    /// The key light at the camera. A white matt surface that faces it shows this over π.
    pub key_illuminance: Vec3,
    /// An estimate of what a white matt surface that faces up shows by sky light alone.
    pub ambient: Vec3,
    /// An estimate of the colour that things fade to with distance.
    pub fog_color: Vec3,
    /// Extinction per metre at the camera, of fog and air together.
    pub fog_density: f32,
    /// The manual exposure, or an estimate of the metered one from the light levels.
    pub exposure: f32,
}

/// What one frame hands to the next.
pub(crate) struct Timeline {
    /// The last frame's unjittered matrix from the world to clip space.
    previous_clip: Option<DMat4>,
    /// Undoes every rebase so far, so that the detail layer stays on the ground.
    detail_from_world: DMat4,
    index: u32,
    time: f64,
    deck_drift: DVec3,
}

impl Timeline {
    pub fn new() -> Self {
        Self {
            previous_clip: None,
            detail_from_world: DMat4::IDENTITY,
            index: 0,
            time: 0.0,
            deck_drift: DVec3::ZERO,
        }
    }

    pub fn has_history(&self) -> bool {
        self.previous_clip.is_some()
    }

    pub fn forget(&mut self) {
        (self.previous_clip, self.index) = (None, 0);
    }

    pub fn rebase(&mut self, new_from_old: &DMat4) {
        let old_from_new = new_from_old.inverse();
        self.previous_clip = self.previous_clip.map(|clip| clip * old_from_new);
        self.detail_from_world *= old_from_new;
    }

    /// Describes the next frame. The caller fills in the counts of lights.
    pub fn advance(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        daylight: &Daylight,
        size: UVec2,
    ) -> (Frame, FrameInfo) {
        let Scene { camera, environment, look, .. } = scene;
        let size = size.as_vec2();
        let jitter = if settings.taa { jitter(self.index) } else { Vec2::ZERO };
        let info = summarise(scene, daylight, size, jitter);

        let position = camera.position.as_dvec3();
        let clip = clip_from_world(camera, &info.projection);
        let previous_clip = self.previous_clip.replace(clip);
        let previous = previous_clip.unwrap_or(clip) * DMat4::from_translation(position);
        let origin = self.detail_from_world.transform_point3(position);
        self.time = (self.time + f64::from(scene.delta_time)) % TIME_PERIOD;
        self.index = self.index.wrapping_add(1);
        let (manual_exposure, compensation) = match look.exposure {
            Exposure::Auto { compensation } => (0.0, compensation),
            Exposure::Manual(factor) => (factor, 0.0),
        };
        let air = environment.atmosphere;
        let carried = (environment.wind * WIND_ALOFT * scene.delta_time).as_dvec3();
        self.deck_drift = wrap(self.deck_drift + self.detail_from_world.transform_vector3(carried));
        let deck = environment.cloud_deck.unwrap_or(CloudDeck::new(0.0, 0.0));
        let flat_cover = if settings.shading == Quality::Low { deck.cover } else { 0.0 };
        let flash = environment.lightning.unwrap_or(Lightning::new(Vec3::Y, 0.0));
        let bender = |index| {
            scene
                .benders
                .get(index)
                .map_or(Vec4::ZERO, |it: &Bender| (it.center - camera.position).extend(it.radius))
        };
        let frame = Frame {
            previous_clip_from_relative: previous.as_mat4(),
            world_from_view: Mat3A::from_quat(camera.rotation.normalize()),
            sky_from_world: Mat3A::from_quat(daylight.sky_from_world),
            stars_from_world: Mat3A::from_quat(environment.star_rotation.normalize().inverse()),
            detail_from_world: Mat3A::from_mat4(self.detail_from_world.as_mat4()),
            size,
            texel: size.recip(),
            tan_half_fov: camera.tan_half_fov(size.x / size.y),
            jitter,
            up: environment.up.normalize(),
            altitude: environment.altitude,
            key_direction: daylight.key.direction,
            key_radius: daylight.key.radius,
            // Where the deck's shadow is not mapped, it is everywhere as at the camera.
            key_illuminance: if settings.shading == Quality::Low {
                info.key_illuminance
            } else {
                daylight.key.illuminance
            },
            fill: daylight.key.fill
                * if settings.shading == Quality::Low { 1.0 } else { daylight.under_deck },
            sun_direction: daylight.sun.direction,
            sun_radius: daylight.sun.radius,
            sun_illuminance: daylight.sun.illuminance,
            horizon_angle: daylight.horizon_angle,
            moon_direction: daylight.moon.direction,
            moon_radius: daylight.moon.radius,
            moon_illuminance: daylight.moon.illuminance,
            limb_angle: daylight.limb_angle,
            glow: environment.glow,
            has_air: air.is_some().into(),
            ground_albedo: air.map_or(Vec3::ZERO, |air| air.ground_albedo),
            haze: air.map_or(0.0, |air| air.haze),
            fog_albedo: environment.fog.albedo,
            fog_density: environment.fog.density,
            detail_origin: wrap(origin).as_vec3(),
            near: camera.near,
            fog_altitude: environment.fog.altitude,
            fog_falloff: environment.fog.falloff,
            orbit: daylight.orbit,
            moon_phase: environment.moon_phase,
            stars: environment.stars,
            clouds: environment.clouds.max(flat_cover),
            wetness: environment.wetness,
            rain: environment.rain,
            time: self.time as f32,
            delta_time: scene.delta_time,
            noise_index: if settings.taa { self.index % 64 } else { 0 },
            has_history: previous_clip.is_some().into(),
            light_count: 0,
            occlusion_radius: settings.occlusion_radius,
            mip_bias: if settings.taa { -0.5 } else { 0.0 },
            estimated_exposure: info.exposure,
            manual_exposure,
            compensation,
            bloom: look.bloom,
            contrast: look.contrast,
            saturation: look.saturation,
            vignette: look.vignette,
            sharpen: look.sharpen,
            fog_patchiness: environment.fog.patchiness,
            clip_plane: camera.relative_clip_plane().unwrap_or(Vec4::W),
            wind: environment.wind,
            beam_count: 0,
            half_extent: camera.half_extent(size.x / size.y),
            far: camera.orthographic.map_or(0.0, |it| it.far),
            has_taa: settings.taa.into(),
            overcast: daylight.overcast,
            gloom: daylight.gloom,
            deck_light: daylight.deck_light,
            deck_cover: deck.cover,
            deck_base: deck.base,
            deck_thickness: deck.thickness,
            deck_opening: deck.opening,
            curtains: deck.curtains,
            deck_drift: Vec2::new(self.deck_drift.x as f32, self.deck_drift.z as f32),
            night_vision: look.night_vision,
            bender_count: scene.benders.len() as u32,
            benders: std::array::from_fn(bender),
            flash_direction: flash.offset.normalize(),
            flash_illuminance: flash.illuminance,
            flash_distance: flash.offset.length(),
            flash_seed: flash.seed,
            unused: Vec2::ZERO,
        };
        (frame, info)
    }
}

fn summarise(scene: &Scene, daylight: &Daylight, size: Vec2, jitter: Vec2) -> FrameInfo {
    let Scene { camera, environment, look, .. } = scene;
    let projection = camera.projection(size.x / size.y);
    let shift = jitter / size * Vec2::new(2.0, -2.0);
    let fog = &environment.fog;
    let thickening = ((fog.altitude - environment.altitude) / fog.falloff).min(20.0).exp();
    let key = daylight.key.illuminance * daylight.under_deck;
    let flash = environment.lightning.map_or(0.0, |it| it.illuminance / std::f32::consts::PI);
    FrameInfo {
        view: camera.view(),
        projection,
        jittered_projection: Mat4::from_translation(shift.extend(0.0)) * projection,
        jitter,
        camera_position: camera.position,
        key_direction: daylight.key.direction,
        key_illuminance: key,
        ambient: daylight.ambient + flash,
        fog_color: fog.albedo * (daylight.ambient + key / (8.0 * std::f32::consts::PI)),
        fog_density: fog.density * thickening + daylight.extinction,
        exposure: match look.exposure {
            Exposure::Manual(factor) => factor,
            Exposure::Auto { compensation } => {
                crate::post::exposure_for(daylight.typical_luminance()) * compensation.exp2()
            }
        },
    }
}

fn clip_from_world(camera: &Camera, projection: &Mat4) -> DMat4 {
    let to_relative = DMat4::from_translation(-camera.position.as_dvec3());
    projection.as_dmat4() * camera.view_from_relative().as_dmat4() * to_relative
}

fn wrap(position: DVec3) -> DVec3 {
    position - (position / DETAIL_PERIOD).round() * DETAIL_PERIOD
}

/// The Halton (2, 3) sequence, whose every prefix covers the pixel evenly.
fn jitter(index: u32) -> Vec2 {
    let radical_inverse = |base: u32| {
        let (mut rest, mut scale, mut sum) = (index % JITTER_PERIOD + 1, 1.0, 0.0);
        while rest > 0 {
            scale /= base as f32;
            sum += scale * (rest % base) as f32;
            rest /= base;
        }
        sum
    };
    Vec2::new(radical_inverse(2), radical_inverse(3)) - 0.5
}
