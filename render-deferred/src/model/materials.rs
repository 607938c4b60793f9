//! glTF materials.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use serde::de::IgnoredAny;

use super::document::File;
use super::extensions::{EMISSIVE_STRENGTH, SPECULAR_GLOSSINESS, UNLIT};
use super::images::Images;
use super::json::Whole;
use super::maps::{self, MapSource};
use super::schema::{self, EmissiveStrength, MetallicRoughness, SpecularGlossiness};
use super::{Loaded, malformed};
use crate::assets::{MAP_COUNT, MAX_EMISSION, MAX_NORMAL_SCALE};
use crate::{AlphaMode, ColorSpace, MaterialData, Texture, TextureMap};

/// For each of a vertex's sets of coordinates, the `n` of the `TEXCOORD_n` that fills it.
pub(super) type UvSets = [Option<usize>; MAP_COUNT];

/// A material whose textures are not uploaded yet.
#[derive(Clone, Debug)]
pub(super) struct MaterialSource {
    data: MaterialData,
    /// Base colour, normal, metallic-roughness or specular-glossiness, occlusion, emissive.
    maps: [Option<MapSource>; MAP_COUNT],
}

impl MaterialSource {
    /// The `n` of each `TEXCOORD_n` that a map reads.
    pub fn used_uv_sets(&self) -> impl Iterator<Item = usize> {
        self.maps.iter().flatten().map(|map| map.uv_set)
    }

    /// Sets 0 and 1 keep their places, for maps that the host adds, unless the others need them.
    pub fn uv_sets(&self) -> UvSets {
        let mut sets = [Some(0), Some(1), None, None, None];
        for set in self.used_uv_sets() {
            let is_free = |&slot: &usize| self.used_uv_sets().all(|used| sets[slot] != Some(used));
            let free = [2, 3, 4, 1, 0].into_iter().find(is_free);
            if let Some(slot) = free.filter(|_| !sets.contains(&Some(set))) {
                sets[slot] = Some(set);
            }
        }
        sets
    }

    pub fn with_textures(&self, textures: &[Texture]) -> MaterialData {
        let (mut data, sets) = (self.data.clone(), self.uv_sets());
        // Maps that agree with the first follow the material's fields, which the host may change.
        if let Some(first) = self.maps.iter().flatten().next() {
            (data.wrap, data.filter) = (first.sampling.wrap, first.sampling.filter);
        }
        let bind = |MapSource { texture, transform, uv_set, sampling }| {
            let slot = sets.iter().position(|set| *set == Some(uv_set)).unwrap_or(0) as u8;
            TextureMap {
                texture: textures[texture].clone(),
                transform,
                second_uvs: slot == 1,
                screen_space: false,
                extra_uvs: slot.checked_sub(2),
                wrap: Some(sampling.wrap).filter(|&wrap| wrap != data.wrap),
                filter: Some(sampling.filter).filter(|&filter| filter != data.filter),
                min_filter: sampling.min_filter,
                mipmap_filter: sampling.mipmap_filter,
            }
        };
        let properties;
        [data.base_color_map, data.normal_map, properties, data.occlusion_map, data.emissive_map] =
            self.maps.map(|map| map.map(bind));
        match data.specular_glossiness {
            Some(_) => data.specular_glossiness_map = properties,
            None => data.metallic_roughness_map = properties,
        }
        data
    }
}

/// The materials that drawn primitives use, and their images.
#[derive(Default)]
pub(super) struct Materials<'f> {
    pub sources: Vec<MaterialSource>,
    pub images: Images<'f>,
    known: HashMap<Option<usize>, usize>,
}

impl<'f> Materials<'f> {
    /// The place in `sources` of a material, or of the default one.
    pub fn add(&mut self, file: &'f File, index: Option<Whole>, referrer: &str) -> Loaded<usize> {
        let place = *self.known.entry(index.map(Whole::get)).or_insert(self.sources.len());
        if place == self.sources.len() {
            let source = match index {
                Some(at) => {
                    self.plan(file, file.get(at, referrer)?, &format!("material {}", at.get()))
                }
                None => self.plan(file, &schema::Material::default(), "the default material"),
            };
            self.sources.push(source?);
        }
        Ok(place)
    }

    fn plan(
        &mut self,
        file: &'f File,
        source: &schema::Material,
        part: &str,
    ) -> Loaded<MaterialSource> {
        use ColorSpace::{Linear, Srgb};
        let absent = MetallicRoughness::default();
        let pbr = source.pbr_metallic_roughness.as_ref().unwrap_or(&absent);
        file.check_extensions(&pbr.extensions)?;
        let mut data = factors(source, pbr, part)?;
        let mut wanted = [
            (&pbr.base_color_texture, Srgb),
            (&source.normal_texture, Linear),
            (&pbr.metallic_roughness_texture, Linear),
            (&source.occlusion_texture, Linear),
            (&source.emissive_texture, Srgb),
        ];
        let glossy = source.extensions.get::<SpecularGlossiness>(SPECULAR_GLOSSINESS, part)?;
        if let Some(glossy) = &glossy {
            let specular = glossy.specular_factor.map_or(Vec3::ONE, Vec3::from);
            data.specular_glossiness =
                Some(unit(specular.extend(glossy.glossiness_factor.unwrap_or(1.0))));
            data.base_color = unit(glossy.diffuse_factor.map_or(Vec4::ONE, Vec4::from));
            wanted[0] = (&glossy.diffuse_texture, Srgb);
            wanted[2] = (&glossy.specular_glossiness_texture, Srgb);
        }
        let mut maps = [None; MAP_COUNT];
        let used = if data.unlit { 1 } else { MAP_COUNT };
        for (map, (info, space)) in maps.iter_mut().zip(wanted).take(used) {
            if let Some(info) = info {
                *map = maps::plan(file, &mut self.images, info, space, part)?;
            }
        }
        data.validate().map_err(|error| malformed(part, error))?;
        Ok(MaterialSource { data, maps })
    }
}

/// Exporters' rounding leaves factors just outside their range.
fn unit(factors: Vec4) -> Vec4 {
    factors.clamp(Vec4::ZERO, Vec4::ONE)
}

fn factors(source: &schema::Material, pbr: &MetallicRoughness, part: &str) -> Loaded<MaterialData> {
    let share = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
    let strength = source.extensions.get::<EmissiveStrength>(EMISSIVE_STRENGTH, part)?;
    let strength = strength.and_then(|extension| extension.emissive_strength).unwrap_or(1.0);
    let emissive = Vec3::from(source.emissive_factor) * strength;
    let normal_scale = source.normal_texture.as_ref().and_then(|map| map.scale).unwrap_or(1.0);
    Ok(MaterialData {
        base_color: unit(pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from)),
        metallic: share(pbr.metallic_factor),
        roughness: share(pbr.roughness_factor),
        // Light past what the targets can hold keeps its hue.
        emissive: (emissive / (emissive.max_element() / MAX_EMISSION).max(1.0))
            .clamp(Vec3::ZERO, Vec3::splat(MAX_EMISSION)),
        normal_scale: normal_scale.clamp(-MAX_NORMAL_SCALE, MAX_NORMAL_SCALE),
        occlusion_strength: share(source.occlusion_texture.as_ref().and_then(|map| map.strength)),
        alpha_mode: match source.alpha_mode {
            schema::AlphaMode::Opaque => AlphaMode::Opaque,
            schema::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
            schema::AlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: source.double_sided,
        unlit: source.extensions.get::<IgnoredAny>(UNLIT, part)?.is_some(),
        ..MaterialData::default()
    })
}
