//! The host's shadow map.

use glam::{DMat4, DVec3, Mat4, UVec2, Vec3};
use wgpu::{BindingType, CompareFunction, Sampler, Texture, TextureView, TextureViewDimension};

use super::DepthDirection;
use crate::check::{Bounds, Check, Place};
use crate::error::{Result, require};
use crate::gpu;

/// As in `light.wgsl`.
pub(super) const MAX_CASCADES: usize = 4;

/// The key light's shadow, which falls on `lit` particles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadow {
    /// A 2D depth texture with `TEXTURE_BINDING`, and a layer for each cascade.
    pub map: Texture,
    /// The layer of the first cascade, in a map that several lights share.
    pub first_layer: u32,
    /// Which end of its depth is near the light.
    pub direction: DepthDirection,
    /// Clip from world, as each layer was drawn: one to four, the finest first. A particle takes the
    /// first that holds it, and outside them all it is lit.
    pub cascades: Vec<Mat4>,
    /// Metres by which a particle counts as nearer to the light, so that the ground on which it lies
    /// does not shade it.
    pub bias: f32,
}

impl Shadow {
    /// From the map's first layer on, with a bias of 0.05 m.
    pub fn new(
        map: &Texture,
        direction: DepthDirection,
        cascades: impl IntoIterator<Item = Mat4>,
    ) -> Self {
        Self {
            map: map.clone(),
            first_layer: 0,
            direction,
            cascades: cascades.into_iter().collect(),
            bias: 0.05,
        }
    }

    pub(super) fn check(&self, place: Place) -> Result<()> {
        let readable = self.map.format().has_depth_aspect()
            && self.map.dimension() == wgpu::TextureDimension::D2
            && self.map.sample_count() == 1
            && self.map.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
        let problem = "must be a 2D depth texture with TEXTURE_BINDING and one sample";
        require(readable, place.key("map"), problem)?;
        let layers = self.map.depth_or_array_layers();
        self.first_layer.check(Bounds::of(0..=layers - 1), place.key("first_layer"))?;
        let (count, layers) = (self.cascades.len(), (layers - self.first_layer) as usize);
        let problem = format_args!(
            "has {count}; allowed: 1 to {MAX_CASCADES}, and no more than the map's {layers} layer(s) from `first_layer` on"
        );
        let cascades = place.key("cascades");
        require((1..=MAX_CASCADES.min(layers)).contains(&count), cascades, problem)?;
        for (index, matrix) in self.cascades.iter().enumerate() {
            require(matrix.is_finite(), cascades.index(index), "must be finite")?;
        }
        self.bias.check(Bounds::ANY, place.key("bias"))
    }

    /// For each cascade, its clip space from positions that are measured from the `camera`.
    pub(super) fn matrices(&self, camera: DVec3, to_light: Vec3) -> impl Iterator<Item = Mat4> {
        let bias = (to_light.normalize_or_zero() * self.bias).as_dvec3();
        let world_from_relative = DMat4::from_translation(camera + bias);
        self.cascades.iter().map(move |it| (it.as_dmat4() * world_from_relative).as_mat4())
    }
}

/// What `light.wgsl` reads a shadow through.
pub(super) struct ShadowBindings {
    /// Bound for a view with no shadow, and never read.
    no_map: TextureView,
    /// For each [`DepthDirection`].
    samplers: [Sampler; 2],
}

impl ShadowBindings {
    pub const TYPES: [BindingType; 2] = [
        BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: TextureViewDimension::D2Array,
            multisampled: false,
        },
        BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
    ];

    pub fn new(device: &wgpu::Device) -> Self {
        let no_map = gpu::attachment(device, UVec2::ONE, wgpu::TextureFormat::Depth32Float, 1);
        let samplers = [CompareFunction::LessEqual, CompareFunction::GreaterEqual].map(|compare| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("particle shadow"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(compare),
                ..Default::default()
            })
        });
        Self { no_map: layers_of(no_map.texture(), 0), samplers }
    }

    pub fn of(&self, shadow: Option<&Shadow>) -> (TextureView, &Sampler) {
        match shadow {
            Some(shadow) => (
                layers_of(&shadow.map, shadow.first_layer),
                &self.samplers[shadow.direction as usize],
            ),
            None => (self.no_map.clone(), &self.samplers[0]),
        }
    }
}

fn layers_of(map: &Texture, base_array_layer: u32) -> TextureView {
    map.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2Array),
        base_array_layer,
        aspect: wgpu::TextureAspect::DepthOnly,
        usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
        ..Default::default()
    })
}
