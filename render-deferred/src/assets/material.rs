//! Metallic-roughness materials.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::texture::Upload;
use super::{Allocation, Assets, Sampling, TextureMap};
use crate::error::{Error, color_within, ensure, within};
use crate::gpu::{self, shared_struct};

/// Base colour, normal, metallic-roughness or specular-glossiness, occlusion, and emission or the weights of ground layers.
pub(crate) const MAP_COUNT: usize = 5;
/// Just under the largest half float.
pub(crate) const MAX_EMISSION: f32 = 60_000.0;
pub(crate) const MAX_NORMAL_SCALE: f32 = 1000.0;

/// The frame in which a normal map's `xyz * 0.5 + 0.5` is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NormalSpace {
    /// glTF's: X along `u`, Y against `v`, Z out of the surface. The mesh needs no tangents.
    #[default]
    Tangent,
    /// The mesh's own axes, turned by the draw's transform. For rigid meshes.
    Object,
}

/// What the base colour's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// Cuts the surface, and its shadow, where alpha is below this value.
    Mask(f32),
    /// Draws that share of the pixels, which TAA turns into transparency. It needs no sorting.
    Dither,
    /// Blends that share of the lit, fogged surface over what is behind it, as glTF's `BLEND` does. Such draws are
    /// sorted by their centres, and take no decals, ground layers or wetness. As instances they are dithered. So are
    /// their shadows, except without TAA, where only what is at least half opaque casts one.
    Blend,
    /// The same, but alpha thins only the colour: reflections keep their strength, and grow at a glancing angle.
    Glass,
}

/// A material's description. Each map multiplies its factor, as in glTF.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MaterialData {
    /// Linear colour and alpha.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// How much light comes through from behind, 0 to 1, for leaves and fur. Such a surface is not metallic, and its back
    /// faces keep the front's normals, so that a crown of leaves can carry those of its volume.
    pub translucency: f32,
    /// Emitted radiance.
    pub emissive: Vec3,
    /// Colour and alpha.
    pub base_color_map: Option<TextureMap>,
    /// Normals.
    pub normal_map: Option<TextureMap>,
    /// The frame of the normal map.
    pub normal_space: NormalSpace,
    /// Scales a tangent-space map's slopes.
    pub normal_scale: f32,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_map: Option<TextureMap>,
    /// Baked occlusion in red.
    pub occlusion_map: Option<TextureMap>,
    /// How much of the baked occlusion applies, 0 to 1.
    pub occlusion_strength: f32,
    /// Emitted colour.
    pub emissive_map: Option<TextureMap>,
    /// glTF's specular-glossiness model: linear reflectance at normal incidence, then glossiness.
    ///
    /// If set, it takes the place of `metallic` and `roughness`, and `base_color` is the diffuse
    /// colour. Each pixel is converted to the nearest metallic-roughness surface.
    pub specular_glossiness: Option<Vec4>,
    /// Multiplies `specular_glossiness`, and then takes the place of `metallic_roughness_map`.
    pub specular_glossiness_map: Option<TextureMap>,
    /// Whether the surface shows its base colour as radiance, and neither reflects nor emits more.
    pub unlit: bool,
    /// What maps do past their edges, along `u` and `v`. `ClampToBorder` is refused.
    pub wrap: [wgpu::AddressMode; 2],
    /// How maps are magnified.
    pub filter: wgpu::FilterMode,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Strength of the scene's [`Ground`](crate::Ground) layers, 0 to 1.
    pub detail: f32,
    /// Four weights from 0 to 1, of which a ground layer may name one as its [`channel`](crate::GroundLayer::channel).
    /// A material that has any cannot emit.
    pub layer_weights: Vec4,
    /// Linear weights that are added to those.
    pub layer_map: Option<TextureMap>,
    /// Multiplies the map's four channels, 0 to 1, so that it may be one that has other uses.
    pub layer_map_shares: Vec4,
    /// Share of [`Environment::wetness`](crate::Environment::wetness) that the surface takes.
    pub wetness: f32,
    /// Whether water pools where the surface is wet and level.
    pub puddles: bool,
    /// Written to [`Targets::receiver_mask`](crate::Targets::receiver_mask).
    pub receiver_mask: u8,
}

impl Default for MaterialData {
    fn default() -> Self {
        Self {
            base_color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.8,
            translucency: 0.0,
            emissive: Vec3::ZERO,
            base_color_map: None,
            normal_map: None,
            normal_space: NormalSpace::Tangent,
            normal_scale: 1.0,
            metallic_roughness_map: None,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive_map: None,
            specular_glossiness: None,
            specular_glossiness_map: None,
            unlit: false,
            wrap: [wgpu::AddressMode::ClampToEdge; 2],
            filter: wgpu::FilterMode::Linear,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            detail: 0.0,
            layer_weights: Vec4::ZERO,
            layer_map: None,
            layer_map_shares: Vec4::ONE,
            wetness: 0.0,
            puddles: false,
            receiver_mask: 0,
        }
    }
}

impl MaterialData {
    /// In the order of their bindings.
    fn maps(&self) -> [(&'static str, Option<&TextureMap>); MAP_COUNT] {
        let properties = match self.specular_glossiness {
            Some(_) => ("material.specular_glossiness_map", self.specular_glossiness_map.as_ref()),
            None => ("material.metallic_roughness_map", self.metallic_roughness_map.as_ref()),
        };
        [
            ("material.base_color_map", self.base_color_map.as_ref()),
            ("material.normal_map", self.normal_map.as_ref()),
            properties,
            ("material.occlusion_map", self.occlusion_map.as_ref()),
            match self.has_layer_weights() {
                true => ("material.layer_map", self.layer_map.as_ref()),
                false => ("material.emissive_map", self.emissive_map.as_ref()),
            },
        ]
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        color_within("material.base_color", self.base_color.truncate(), 1.0)?;
        within("material.base_color's alpha", self.base_color.w, 0.0, 1.0)?;
        color_within("material.emissive", self.emissive, MAX_EMISSION)?;
        within("material.metallic", self.metallic, 0.0, 1.0)?;
        within("material.roughness", self.roughness, 0.0, 1.0)?;
        within("material.translucency", self.translucency, 0.0, 1.0)?;
        ensure(
            self.translucency == 0.0 || self.metallic == 0.0,
            "material.translucency",
            "cannot go with metalness",
        )?;
        self.layer_map_shares
            .to_array()
            .into_iter()
            .try_for_each(|it| within("material.layer_map_shares", it, 0.0, 1.0))?;
        within("material.normal_scale", self.normal_scale, -MAX_NORMAL_SCALE, MAX_NORMAL_SCALE)?;
        within("material.occlusion_strength", self.occlusion_strength, 0.0, 1.0)?;
        within("material.detail", self.detail, 0.0, 1.0)?;
        self.layer_weights
            .to_array()
            .into_iter()
            .try_for_each(|it| within("material.layer_weights", it, 0.0, 1.0))?;
        let emits = self.emissive != Vec3::ZERO || self.unlit;
        ensure(
            !(emits && self.has_layer_weights()),
            "material.layer_weights",
            "and layer_map cannot go with emission",
        )?;
        within("material.wetness", self.wetness, 0.0, 1.0)?;
        for channel in self.specular_glossiness.iter().flat_map(Vec4::to_array) {
            within("material.specular_glossiness", channel, 0.0, 1.0)?;
        }
        if let AlphaMode::Mask(cutoff) = self.alpha_mode {
            ensure(cutoff >= 0.0, "material.alpha_mode", "needs a cutoff of 0 or more")?;
        }
        check_wrap("material.wrap", self.wrap)
    }

    fn has_layer_weights(&self) -> bool {
        self.layer_weights != Vec4::ZERO || self.layer_map.is_some()
    }

    /// Whether alpha hides any of the surface. A cutoff of 0 keeps it all.
    fn is_cutout(&self) -> bool {
        ![AlphaMode::Opaque, AlphaMode::Mask(0.0)].contains(&self.alpha_mode)
    }

    /// Whether a map is the image whose alpha cuts the surface, used as a colour.
    fn has_coverage(&self, slot: usize, map: &TextureMap) -> bool {
        let is_base_color = |base: &TextureMap| {
            base.texture.is(&map.texture)
                && (base.transform, base.uv_set()) == (map.transform, map.uv_set())
        };
        let is_color = slot == 0 || slot == MAP_COUNT - 1 && !self.has_layer_weights();
        is_color && self.is_cutout() && self.base_color_map.as_ref().is_some_and(is_base_color)
    }

    fn sampling(&self, map: &TextureMap, upload: &Upload) -> Sampling {
        Sampling {
            wrap: map.wrap.unwrap_or(self.wrap),
            filter: map.filter.unwrap_or(self.filter),
            min_filter: map.min_filter,
            mipmap_filter: map.mipmap_filter,
            has_every_mip: upload.has_every_mip(),
        }
    }

    fn features(&self) -> MaterialFeatures {
        let normals = self.normal_map.as_ref().map(|_| self.normal_space);
        MaterialFeatures {
            color_map: self.base_color_map.is_some(),
            tangent_normals: normals == Some(NormalSpace::Tangent),
            object_normals: normals == Some(NormalSpace::Object),
            property_maps: self.maps()[2].1.is_some() || self.occlusion_map.is_some(),
            specular_glossiness: self.specular_glossiness.is_some(),
            emissive: self.emissive != Vec3::ZERO || self.unlit,
            unlit: self.unlit,
            cutout: self.is_cutout(),
            blend: matches!(self.alpha_mode, AlphaMode::Blend | AlphaMode::Glass),
            layer_weights: self.has_layer_weights(),
            double_sided: self.double_sided,
        }
    }

    fn uniform(&self, uploads: &[Option<Arc<Upload>>; MAP_COUNT]) -> MaterialUniform {
        let bytes =
            |shares: Vec4| u32::from_le_bytes(shares.to_array().map(|it| (it * 255.0 + 0.5) as u8));
        let mut uniform = MaterialUniform {
            base_color: self.base_color,
            emissive: self.emissive,
            metallic: self.metallic - self.translucency,
            roughness: self.roughness,
            normal_scale: self.normal_scale,
            occlusion_strength: self.occlusion_strength,
            cutoff: if let AlphaMode::Mask(cutoff) = self.alpha_mode { cutoff } else { -1.0 },
            receiver_mask: self.receiver_mask.into(),
            detail: self.detail,
            wetness: self.wetness,
            puddles: self.puddles.into(),
            specular_glossiness: self.specular_glossiness.unwrap_or_default(),
            layer_weights: bytes(self.layer_weights),
            layer_map_shares: self.layer_map.as_ref().map_or(0, |_| bytes(self.layer_map_shares)),
            blending: match self.alpha_mode {
                AlphaMode::Blend => 1,
                AlphaMode::Glass => 2,
                _ => 0,
            },
            ..bytemuck::Zeroable::zeroed()
        };
        for (slot, (_, map)) in self.maps().into_iter().enumerate() {
            let (Some(map), Some(upload)) = (map, &uploads[slot]) else { continue };
            uniform.uv_axes[slot] = map.transform.matrix2.to_cols_array().into();
            uniform.uv_offsets[slot] = map
                .transform
                .translation
                .extend(map.uv_set().into())
                .extend(upload.is_premultiplied.into());
            uniform.anisotropic_maps |=
                u32::from(self.sampling(map, upload).is_anisotropic()) << slot;
        }
        uniform
    }
}

fn check_wrap(field: &str, wrap: [wgpu::AddressMode; 2]) -> Result<(), Error> {
    ensure(!wrap.contains(&wgpu::AddressMode::ClampToBorder), field, "cannot be ClampToBorder")
}

shared_struct! {
    struct MaterialUniform {
        base_color: Vec4,
        emissive: Vec3,
/// Or, if negative, translucency.
metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        /// Negative to dither.
        cutoff: f32,
        receiver_mask: u32,
        detail: f32,
        wetness: f32,
        puddles: u32,
        specular_glossiness: Vec4,
        uv_axes: [Vec4; MAP_COUNT],
        /// `z` numbers the set of coordinates. `w` is 1 if the texels are premultiplied.
        uv_offsets: [Vec4; MAP_COUNT],
        /// A byte each, as the G-buffer has them.
        layer_weights: u32,
        /// Likewise, and 0 without such a map.
layer_map_shares: u32,
        /// 1 for `Blend`, 2 for `Glass`, and otherwise 0.
        blending: u32,
        /// A bit for each slot whose sampler may be anisotropic.
        anisotropic_maps: u32,
    }
}

/// What a material needs of its pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct MaterialFeatures {
    // First, so that sorting leaves the draws that defeat early depth tests for last.
    pub cutout: bool,
    pub blend: bool,
    pub layer_weights: bool,
    pub color_map: bool,
    pub tangent_normals: bool,
    pub object_normals: bool,
    pub property_maps: bool,
    pub specular_glossiness: bool,
    pub emissive: bool,
    pub unlit: bool,
    pub double_sided: bool,
}

/// An uploaded material. Clones share it, and the last one to drop frees it.
#[derive(Clone, Debug)]
pub struct Material(pub(crate) Arc<MaterialBinding>);

#[derive(Debug)]
pub(crate) struct MaterialBinding {
    pub group: wgpu::BindGroup,
    pub features: MaterialFeatures,
    pub sampling: [Sampling; MAP_COUNT],
    pub values: MaterialUniform,
    pub allocation: Allocation,
    uploads: [Option<Arc<Upload>>; MAP_COUNT],
}

impl MaterialBinding {
    pub fn reads(&self, texture: &wgpu::Texture) -> bool {
        self.uploads.iter().flatten().any(|upload| upload.view.texture() == texture)
    }
}

impl Assets {
    /// Uploads a material.
    pub fn material(&self, data: &MaterialData) -> Result<Material, Error> {
        data.validate()?;
        let maps = data.maps();
        for (name, map) in maps.iter().filter_map(|(name, map)| Some((name, (*map)?))) {
            self.check_owner(name, map.texture.owner())?;
            ensure(map.transform.is_finite(), name, "has a transform that is not finite")?;
            map.wrap.map_or(Ok(()), |wrap| check_wrap(&format!("{name}.wrap"), wrap))?;
        }
        let uploads = std::array::from_fn(|slot| {
            maps[slot].1.map(|map| map.texture.upload(self, data.has_coverage(slot, map)))
        });
        let usage = wgpu::BufferUsages::UNIFORM;
        let values = data.uniform(&uploads);
        let uniform = self.buffer("material", usage, bytemuck::bytes_of(&values));
        let views = uploads.each_ref().map(|map| map.as_ref().map_or(&self.white, |map| &map.view));
        let resources = std::iter::once(uniform.as_entire_binding())
            .chain(views.map(wgpu::BindingResource::TextureView));
        Ok(Material(Arc::new(MaterialBinding {
            group: gpu::bind_group(&self.device, &self.material_layout, (0..).zip(resources)),
            features: data.features(),
            sampling: std::array::from_fn(|slot| match (maps[slot].1, &uploads[slot]) {
                (Some(map), Some(upload)) => data.sampling(map, upload),
                _ => Sampling::TRILINEAR,
            }),
            values,
            allocation: self.allocate(uniform.size()),
            uploads,
        })))
    }
}

pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let map = gpu::texture_binding(
        wgpu::TextureSampleType::Float { filterable: true },
        wgpu::TextureViewDimension::D2,
    );
    let uniform = gpu::buffer_binding(wgpu::BufferBindingType::Uniform);
    gpu::raster_layout(device, "material", (0..).zip([uniform, map, map, map, map, map]))
}
