//! From the G-buffer to a lit picture.

mod clusters;
mod detail_maps;
mod ground;
mod illumination;
mod occlusion;

use glam::UVec2;

use clusters::Clusters;
pub(crate) use clusters::{PackedLight, lights_in_view};
pub(crate) use detail_maps::{DetailMaps, MAPS};
pub(crate) use ground::{PackedGround, PackedLayer};
pub(crate) use illumination::{ILLUMINATION, Illumination, LightOptions};
use occlusion::Occlusion;

use crate::error::{Result, ensure};
use crate::geometry::{LightMaps, LightShadows, ShadowMaps};
use crate::gpu::{self, Context, Image, Shader, bindings, size_of_view};
use crate::sky::{Clouds, Sky};
use crate::targets::GBUFFER;
use crate::{Assets, GroundLayer, GroundTexture, Light, Quality, Scene, Settings, Targets};

pub(crate) const BRDF: &str = include_str!("brdf.wgsl");
pub(crate) const SURFACE: &str = include_str!("surface.wgsl");
const DEPTH_NORMALS: &str = include_str!("depth_normals.wgsl");

static SURFACES: Shader = Shader {
    label: "surfaces",
    files: &[
        GBUFFER,
        MAPS,
        SURFACE,
        DEPTH_NORMALS,
        include_str!("ground.wgsl"),
        include_str!("wetness.wgsl"),
        include_str!("water.wgsl"),
        include_str!("surfaces.wgsl"),
    ],
};
static SHADE: Shader = Shader {
    label: "lighting",
    files: &[GBUFFER, ILLUMINATION, include_str!("reflections.wgsl"), include_str!("shade.wgsl")],
};
static BEAMS: Shader = Shader {
    label: "beams",
    files: &[
        GBUFFER,
        crate::sky::LOOKUP,
        clusters::GRID,
        include_str!("local_lights.wgsl"),
        include_str!("beams.wgsl"),
    ],
};
static REFLECTANCE: Shader =
    Shader { label: "reflectance", files: &[BRDF, include_str!("reflectance.wgsl")] };
pub(crate) const SHADERS: &[&Shader] = &[
    &SURFACES,
    &SHADE,
    &BEAMS,
    &REFLECTANCE,
    &clusters::SHADER,
    &detail_maps::SHADER,
    &occlusion::SHADER,
];

/// Changes to the surface that a decal system has drawn, one texel for each pixel.
///
/// Each is a float texture of the targets' size, holding a premultiplied value and its coverage in
/// alpha. It applies as `value * (1 - alpha) + layer`, after ground layers and wetness.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DecalLayers<'a> {
    /// Linear base colour.
    pub color: &'a wgpu::TextureView,
    /// The signed world normal.
    pub normal: &'a wgpu::TextureView,
    /// Perceptual roughness, in red.
    pub roughness: &'a wgpu::TextureView,
    /// Emitted radiance.
    pub emission: &'a wgpu::TextureView,
}

impl<'a> DecalLayers<'a> {
    /// The layers of these names.
    pub fn new(
        color: &'a wgpu::TextureView,
        normal: &'a wgpu::TextureView,
        roughness: &'a wgpu::TextureView,
        emission: &'a wgpu::TextureView,
    ) -> Self {
        Self { color, normal, roughness, emission }
    }

    fn views(&self) -> [&wgpu::TextureView; 4] {
        [self.color, self.normal, self.roughness, self.emission]
    }

    pub(crate) fn validate(&self, size: UVec2) -> Result {
        let names = ["decals.color", "decals.normal", "decals.roughness", "decals.emission"];
        for (name, view) in names.into_iter().zip(self.views()) {
            let texture = view.texture();
            let kind = texture.format().sample_type(None, None);
            let is_readable = matches!(kind, Some(wgpu::TextureSampleType::Float { .. }))
                && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
                && texture.sample_count() == 1;
            ensure(is_readable, name, "must be a single-sampled float texture that can be bound")?;
            ensure(size_of_view(view).cmpge(size).all(), name, "is smaller than the targets")?;
        }
        Ok(())
    }
}

/// What this frame's scene uses. A feature stays on once seen, so that none is compiled twice.
#[derive(Clone, Copy, Default)]
struct Features {
    detail: bool,
    images: bool,
    wetness: bool,
    lights: bool,
    light_shadows: bool,
    stars: bool,
    clouds: bool,
    mist: bool,
    deck: bool,
    water: bool,
}

pub(crate) struct Lighting {
    /// Of the lights that have beams, while there is fog.
    pub beam_count: u32,
    assets: Assets,
    ground: wgpu::Buffer,
    with_beams: Option<wgpu::TextureView>,
    maps: DetailMaps,
    clusters: Clusters,
    occlusion: Occlusion,
    reflectance: wgpu::TextureView,
    has_reflectance: bool,
    /// Made when a scene first has a cloud deck, unless shading is low.
    deck: Option<Clouds>,
    has_deck: bool,
    features: Features,
}

/// What the lighting stage reads from the others.
pub(crate) struct Inputs<'a> {
    pub settings: &'a Settings,
    pub targets: &'a Targets,
    pub shadows: &'a ShadowMaps,
    pub light_shadows: &'a LightShadows,
    pub sky: &'a Sky,
    pub decals: Option<DecalLayers<'a>>,
    /// TAA's history, which reflections take their colour from.
    pub last_picture: Option<&'a wgpu::TextureView>,
}

impl Lighting {
    pub fn new(assets: &Assets, settings: &Settings) -> Self {
        let device = &assets.device;
        Self {
            beam_count: 0,
            with_beams: None,
            assets: assets.clone(),
            ground: gpu::uniform_buffer::<PackedGround>(device, "ground"),
            maps: DetailMaps::new(device, settings),
            clusters: Clusters::new(device),
            occlusion: Occlusion::default(),
            reflectance: Image::hdr("reflectance", UVec2::splat(32)).create(device),
            has_reflectance: false,
            deck: None,
            has_deck: false,
            features: Features::default(),
        }
    }

    /// Has the one-off tables computed again, in case their commands were never submitted.
    pub fn forget(&mut self) {
        (self.has_reflectance, self.deck) = (false, None);
        self.maps.forget();
    }

    /// Uploads the lights and the ground's layers.
    pub fn prepare(
        &mut self,
        context: &mut Context,
        scene: &Scene,
        lights: &[&Light],
        maps: &[LightMaps],
    ) {
        self.clusters.upload(context, lights, maps, scene.camera.position);
        let (features, environment) = (&mut self.features, &scene.environment);
        let instanced =
            scene.instances.iter().flat_map(|draw| draw.set.0.prototype.0.levels.iter().flatten());
        let mut draws = scene.draws.iter().chain(instanced.map(|(draw, _)| draw));
        features.detail = features.detail || draws.any(|draw| draw.material.0.values.detail > 0.0);
        features.wetness |= environment.wetness > 0.0;
        features.lights |= !lights.is_empty();
        features.light_shadows |= maps.iter().any(|maps| maps.count > 0);
        features.stars |= environment.stars > 0.0;
        features.clouds |= environment.clouds > 0.0;
        self.has_deck = environment.cloud_deck.is_some_and(|deck| deck.cover > 0.0);
        features.deck |= environment.cloud_deck.is_some();
        features.water |= features.detail && scene.ground.water.is_some();
        features.mist |= environment.fog.density > 0.0;
        self.beam_count =
            lights.iter().filter(|light| light.beam > 0.0 && environment.fog.density > 0.0).count()
                as u32;
        if features.detail {
            let is_image =
                |layer: &GroundLayer| matches!(layer.texture, GroundTexture::Image { .. });
            features.images |= scene.ground.layers.iter().any(is_image);
            let places = self.maps.provide(&context.device, &scene.ground);
            context
                .uploads
                .write(&self.ground, bytemuck::bytes_of(&ground::pack(&scene.ground, &places)));
        }
    }

    /// Returns what glass needs to be lit alike.
    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        inputs: Inputs,
    ) -> Illumination {
        let Inputs { settings, targets, sky, .. } = inputs;
        let Features { detail, wetness, stars, clouds, mist, deck, .. } = self.features;
        if detail || wetness || stars || clouds || mist || deck {
            self.maps.record(context, encoder, &self.assets);
        }
        let is_fine = settings.shading != Quality::Low;
        if deck && is_fine {
            let clouds =
                self.deck.get_or_insert_with(|| Clouds::new(context, encoder, settings.shading));
            if self.has_deck {
                clouds.record(context, encoder, (sky, &self.maps), settings, targets.size);
            }
        }
        self.clusters.record(context, encoder);
        self.occlusion.record(context, encoder, targets, settings.occlusion_slices);
        self.dress_surfaces(context, encoder, &inputs);
        let illumination = self.illumination(context, &inputs);
        self.shade(context, encoder, &inputs, &illumination);
        let constants = [
            ("STARS", stars),
            ("CLOUDS", clouds || deck && !is_fine),
            ("FINE", is_fine),
            ("DECK", self.deck.is_some()),
        ];
        let constants = constants.map(|(name, on)| (name, f64::from(on)));
        let picture = self.deck.as_ref().map_or(&context.blank, |deck| &deck.picture).clone();
        sky.record_backdrop(context, encoder, targets, &self.maps, &picture, &constants);
        if self.beam_count > 0 {
            self.add_beams(context, encoder, &inputs);
        }
        illumination
    }

    fn dress_surfaces(
        &self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        inputs: &Inputs,
    ) {
        let Inputs { settings, targets, decals, .. } = inputs;
        let mut pass = context.compute(encoder, "surfaces");
        let layers = decals.as_ref().map_or([&context.blank; 4], DecalLayers::views);
        let uses = bindings![
            0 => context.frame, 3 => targets.depth, 4 => targets.albedo, 5 => targets.normal,
            6 => targets.receiver_mask, 7 => targets.extra,
            12 => layers[0], 13 => layers[1], 14 => layers[2], 15 => layers[3],
            19 => self.maps.layers, 20 => self.maps.sampler, 21 => self.ground, 30 => targets.surfaces,
        ];
        let is_fine = settings.shading != Quality::Low;
        let constants = [
            // Layers come and go with the decals, which must not cost a compilation mid-game.
            // Only a software GPU pays for a branch that is not taken.
            ("DECALS", (decals.is_some() || is_fine).into()),
            ("DETAIL", self.features.detail.into()),
            ("IMAGES", self.features.images.into()),
            ("WETNESS", self.features.wetness.into()),
            ("WATER", self.features.water.into()),
            ("FINE", is_fine.into()),
        ];
        context.kernels.run(
            &mut pass,
            SURFACES.kernel("dress").with(&constants),
            &uses,
            targets.size.extend(1),
        );
    }

    fn illumination(&self, context: &Context, inputs: &Inputs) -> Illumination {
        let Inputs { settings, shadows, light_shadows, sky, .. } = inputs;
        let options = LightOptions {
            cascades: settings.shadow_cascades,
            shadow_taps: settings.shadow_taps,
            fog_steps: settings.fog_steps,
            lights: self.features.lights,
            light_shadows: self.features.light_shadows,
            deck: self.deck.is_some(),
        };
        let bindings = bindings![
            0 => context.frame, 1 => context.clamped, 2 => context.panoramic,
            9 => shadows.maps, 10 => shadows.comparison, 11 => shadows.uniform,
            16 => sky.aerial, 17 => sky.ambient, 18 => self.reflectance,
            19 => self.maps.layers, 20 => self.maps.sampler,
            21 => self.clusters.lights, 22 => self.clusters.masks,
            23 => light_shadows.maps, 25 => self.deck.as_ref().map_or(&context.blank, |deck| &deck.shadow), 27 => light_shadows.uniform,
        ];
        Illumination { options, bindings }
    }

    fn shade(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        inputs: &Inputs,
        light: &Illumination,
    ) {
        let Inputs { settings, targets, last_picture, .. } = inputs;
        let mut pass = context.compute(encoder, "lighting");
        if !std::mem::replace(&mut self.has_reflectance, true) {
            let threads = size_of_view(&self.reflectance).extend(1);
            let uses = bindings![30 => self.reflectance];
            context.kernels.run(&mut pass, REFLECTANCE.kernel("integrate"), &uses, threads);
        }
        let own = bindings![
            3 => targets.depth, 5 => targets.normal, 6 => targets.receiver_mask,
            8 => targets.occlusion.as_ref().unwrap_or(&context.blank), 28 => targets.surfaces,
            29 => last_picture.unwrap_or(&context.blank), 30 => targets.lit,
        ];
        let own_constants = [
            ("REFLECTION_STEPS", last_picture.map_or(0, |_| settings.reflection_steps).into()),
            ("OCCLUSION", targets.occlusion.is_some().into()),
        ];
        let constants = [&light.options.constants()[..], &own_constants].concat();
        let uses = [&light.bindings[..], &own].concat();
        context.kernels.run(
            &mut pass,
            SHADE.kernel("shade").with(&constants),
            &uses,
            targets.size.extend(1),
        );
    }

    /// By way of another texture, since a compute shader cannot add to half floats in place.
    fn add_beams(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        inputs: &Inputs,
    ) {
        let Inputs { settings, targets, shadows, light_shadows, .. } = inputs;
        let constants = [
            ("BEAM_STEPS", settings.fog_steps.max(if settings.taa { 6 } else { 16 }).into()),
            ("LIGHT_SHADOWS", self.features.light_shadows.into()),
        ];
        self.with_beams.take_if(|picture| size_of_view(picture) != targets.size);
        let picture = self
            .with_beams
            .get_or_insert_with(|| Image::hdr("beams", targets.size).create(&context.device));
        let uses = bindings![
            0 => context.frame, 3 => targets.depth, 10 => shadows.comparison, 21 => self.clusters.lights,
            23 => light_shadows.maps, 27 => light_shadows.uniform, 28 => targets.lit, 30 => picture,
        ];
        let mut pass = context.compute(encoder, "beams");
        context.kernels.run(
            &mut pass,
            BEAMS.kernel("add_beams").with(&constants),
            &uses,
            targets.size.extend(1),
        );
        drop(pass);
        let (source, target) = (picture.texture(), targets.lit.texture());
        encoder.copy_texture_to_texture(
            source.as_image_copy(),
            target.as_image_copy(),
            source.size(),
        );
    }
}
