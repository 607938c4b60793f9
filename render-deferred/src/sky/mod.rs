//! The sky, after Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering
//! Technique" (2020).
//!
//! The tables cover every direction rather than the view, so turning or walking recomputes none.

mod air;
mod clouds;
mod daylight;

use glam::{Vec2, Vec3};

pub(crate) use clouds::Clouds;
pub(crate) use daylight::Daylight;

use crate::gpu::{Context, Image, Shader, bindings, size_of_view};
use crate::lighting::DetailMaps;
use crate::{Atmosphere, Environment, Quality, SkyLight, Targets};

const AIR: &str = include_str!("air.wgsl");
pub(crate) const LOOKUP: &str = include_str!("lookup.wgsl");
const MIST: &str = include_str!("mist.wgsl");

static TABLES: Shader =
    Shader { label: "sky tables", files: &[AIR, LOOKUP, include_str!("tables.wgsl")] };
static AMBIENT: Shader = Shader {
    label: "ambient",
    files: &[LOOKUP, crate::lighting::BRDF, include_str!("ambient.wgsl")],
};
static BACKDROP: Shader = Shader {
    label: "sky",
    files: &[
        crate::targets::GBUFFER,
        AIR,
        LOOKUP,
        crate::lighting::MAPS,
        include_str!("backdrop.wgsl"),
    ],
};
pub(crate) const SHADERS: &[&Shader] =
    &[&TABLES, &AMBIENT, &BACKDROP, &clouds::SHADER, &clouds::NOISE];

/// As in `lookup.wgsl`.
const AERIAL_SLICES: u32 = 32;
const AMBIENT_LAYERS: u32 = 6;

/// What the tables were computed from, in the sky's own frame.
#[derive(Clone, Copy)]
struct Inputs {
    atmosphere: Option<Atmosphere>,
    glow: Vec3,
    height: f32,
    lights: [SkyLight; 2],
    /// The cloud deck's cover and gloom.
    deck: Vec2,
}

impl Inputs {
    /// The tolerances are below what the eye can tell.
    fn resemble(&self, other: &Self) -> bool {
        let alike = |(a, b): (&SkyLight, &SkyLight)| {
            a.direction.abs_diff_eq(b.direction, 1e-4)
                && a.illuminance.abs_diff_eq(b.illuminance, 0.004 * a.illuminance.max_element())
        };
        (self.atmosphere, self.glow) == (other.atmosphere, other.glow)
            && (self.height - other.height).abs() < 0.01 + 0.002 * self.height
            && self.deck.abs_diff_eq(other.deck, 0.002)
            && self.lights.iter().zip(&other.lights).all(alike)
    }
}

pub(crate) struct Sky {
    transmittance: wgpu::TextureView,
    multiple_scattering: wgpu::TextureView,
    view: wgpu::TextureView,
    pub aerial: wgpu::TextureView,
    pub ambient: wgpu::TextureView,
    /// What the textures hold.
    computed: Option<Inputs>,
    /// What this frame needs, and the ambient estimate that goes with it.
    wanted: Option<(Inputs, Vec3)>,
}

impl Sky {
    pub fn new(device: &wgpu::Device, shading: Quality) -> Self {
        let (view, aerial, ambient) = match shading {
            Quality::Low => ([96, 64], [32, 24], 16),
            Quality::Medium => ([192, 96], [48, 32], 32),
            Quality::High => ([256, 128], [64, 48], 64),
        };
        let table = |label, size: [u32; 2]| Image::hdr(label, size.into());
        Self {
            transmittance: table("transmittance", [256, 64]).create(device),
            multiple_scattering: table("multiple scattering", [64, 16]).create(device),
            view: table("sky view", view).create(device),
            aerial: table("aerial perspective", aerial).volume(2 * AERIAL_SLICES).create(device),
            ambient: table("ambient", [ambient; 2]).layers(AMBIENT_LAYERS).create(device),
            computed: None,
            wanted: None,
        }
    }

    pub fn forget(&mut self) {
        self.computed = None;
    }

    /// Works out the frame's light on the CPU.
    pub fn daylight(&mut self, environment: &Environment) -> Daylight {
        let daylight = Daylight::new(environment);
        let inputs = Inputs {
            atmosphere: environment.atmosphere,
            glow: environment.glow,
            height: daylight.orbit - air::GROUND,
            deck: environment
                .cloud_deck
                .map_or(Vec2::ZERO, |it| Vec2::new(it.cover, it.gloom(environment.altitude))),
            lights: [daylight.local(&daylight.sun), daylight.local(&daylight.moon)],
        };
        self.wanted.take_if(|(wanted, _)| !wanted.resemble(&inputs));
        let (_, ambient) =
            *self.wanted.get_or_insert_with(|| (inputs, daylight.estimate_ambient(environment)));
        daylight.with_ambient(ambient, environment)
    }

    /// Brings the tables up to date with the last [`Self::daylight`].
    pub fn record_tables(&mut self, context: &mut Context, encoder: &mut wgpu::CommandEncoder) {
        let Some((wanted, _)) = self.wanted else { return };
        let computed = self.computed.replace(wanted);
        if computed.is_some_and(|computed| computed.resemble(&wanted)) {
            return;
        }
        let mut pass = context.compute(encoder, "sky tables");
        let Context { frame, clamped, panoramic, kernels, .. } = context;
        let Self { transmittance, multiple_scattering, .. } = &*self;
        let texels = |view| size_of_view(view).extend(1);
        if computed.is_none_or(|computed| computed.atmosphere != wanted.atmosphere) {
            let uses = bindings![0 => frame, 30 => transmittance];
            kernels.run(&mut pass, TABLES.kernel("transmittance"), &uses, texels(transmittance));
            let uses =
                bindings![0 => frame, 1 => clamped, 24 => transmittance, 30 => multiple_scattering];
            let kernel = TABLES.kernel("multiple_scattering");
            kernels.run(&mut pass, kernel, &uses, texels(multiple_scattering));
        }
        let air =
            bindings![0 => frame, 1 => clamped, 24 => transmittance, 25 => multiple_scattering];
        let uses = [&air[..], &bindings![30 => self.view]].concat();
        kernels.run(&mut pass, TABLES.kernel("sky_view"), &uses, texels(&self.view));
        let uses = [&air[..], &bindings![31 => self.aerial]].concat();
        kernels.run(&mut pass, TABLES.kernel("aerial_perspective"), &uses, texels(&self.aerial));
        let uses = bindings![0 => frame, 2 => panoramic, 26 => self.view, 30 => self.ambient];
        let threads = size_of_view(&self.ambient).extend(AMBIENT_LAYERS);
        kernels.run(&mut pass, AMBIENT.kernel("convolve"), &uses, threads);
    }

    /// Fills the pixels that no mesh covers.
    pub fn record_backdrop(
        &self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        maps: &DetailMaps,
        deck: &wgpu::TextureView,
        constants: &[(&'static str, f64)],
    ) {
        let mut pass = context.compute(encoder, "sky");
        let uses = bindings![
            0 => context.frame, 1 => context.clamped, 2 => context.panoramic, 3 => targets.depth,
            17 => self.ambient, 19 => maps.layers, 20 => maps.sampler, 24 => self.transmittance,
            26 => self.view, 28 => deck, 30 => targets.lit,
        ];
        let kernel = BACKDROP.kernel("backdrop").with(constants);
        context.kernels.run(&mut pass, kernel, &uses, targets.size.extend(1));
    }
}
