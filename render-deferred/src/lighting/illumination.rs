//! All that lights a surface, for the deferred pass and for glass alike.

use wgpu::{SamplerBindingType, TextureSampleType, TextureViewDimension};

use crate::gpu::{self, Binding};

/// Its shader code, which ends in `all_light` and `through_atmosphere`.
pub(crate) const ILLUMINATION: &str = concat!(
    include_str!("../sky/lookup.wgsl"),
    include_str!("brdf.wgsl"),
    include_str!("maps.wgsl"),
    include_str!("cluster_grid.wgsl"),
    include_str!("surface.wgsl"),
    include_str!("local_lights.wgsl"),
    include_str!("shadow.wgsl"),
    include_str!("../sky/mist.wgsl"),
    include_str!("mist.wgsl"),
    include_str!("response.wgsl"),
);

/// What that code is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LightOptions {
    pub cascades: u32,
    pub shadow_taps: u32,
    pub fog_steps: u32,
    pub lights: bool,
    pub light_shadows: bool,
    pub deck: bool,
}

impl LightOptions {
    pub fn constants(self) -> [(&'static str, f64); 6] {
        [
            ("CASCADES", self.cascades.into()),
            ("SHADOW_TAPS", self.shadow_taps.into()),
            ("FOG_STEPS", self.fog_steps.into()),
            ("LIGHTS", self.lights.into()),
            ("LIGHT_SHADOWS", self.light_shadows.into()),
            ("DECK", self.deck.into()),
        ]
    }
}

pub(crate) struct Illumination {
    pub options: LightOptions,
    /// In the order of [`Self::layout`].
    pub bindings: [(u32, Binding); 16],
}

impl Illumination {
    pub fn layout() -> [(u32, wgpu::BindingType); 16] {
        use TextureViewDimension::{D2, D2Array, D3};
        let uniform = gpu::buffer_binding(wgpu::BufferBindingType::Uniform);
        let storage = gpu::buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
        let [filter, comparison] = [SamplerBindingType::Filtering, SamplerBindingType::Comparison]
            .map(wgpu::BindingType::Sampler);
        let [table, tables, volume] = [D2, D2Array, D3]
            .map(|it| gpu::texture_binding(TextureSampleType::Float { filterable: true }, it));
        let depths = gpu::texture_binding(TextureSampleType::Depth, D2Array);
        [
            (0, uniform),
            (1, filter),
            (2, filter),
            (9, depths),
            (10, comparison),
            (11, uniform),
            (16, volume),
            (17, tables),
            (18, table),
            (19, tables),
            (20, filter),
            (21, storage),
            (22, storage),
            (23, depths),
            (25, table),
            (27, uniform),
        ]
    }
}
