//! glTF materials and their images.

use std::collections::HashMap;

use glam::{Affine2, Vec3, Vec4};
use gltf::texture::{MagFilter, WrappingMode};

use super::document::File;
use super::uri::{self, Reader};
use super::{Loaded, malformed};
use crate::{AlphaMode, ColorSpace, MaterialData, Texture, TextureData, TextureMap};

#[derive(Clone, Copy, Debug)]
struct MapSource {
    texture: usize,
    transform: Affine2,
    second_uvs: bool,
}

/// A material whose textures are not uploaded yet.
#[derive(Clone, Debug)]
pub(super) struct MaterialSource {
    data: MaterialData,
    /// Base colour, normal, metallic-roughness, occlusion, emissive.
    maps: [Option<MapSource>; 5],
}

impl MaterialSource {
    pub fn with_textures(&self, textures: &[Texture]) -> MaterialData {
        let bind = |MapSource { texture, transform, second_uvs }| TextureMap {
            texture: textures[texture].clone(),
            transform,
            second_uvs,
        };
        let mut data = self.data.clone();
        [
            data.base_color_map,
            data.normal_map,
            data.metallic_roughness_map,
            data.occlusion_map,
            data.emissive_map,
        ] = self.maps.map(|map| map.map(bind));
        data
    }
}

/// The file's materials and then the default one, with the textures that they use.
pub(super) fn load(
    file: &File,
    read: &mut Reader,
) -> Loaded<(Vec<MaterialSource>, Vec<TextureData>)> {
    let mut images = Images { file, read, textures: Vec::new(), known: HashMap::new() };
    let mut materials: Vec<_> = file
        .document
        .materials()
        .map(|each| material(&each, &mut images))
        .collect::<Loaded<_>>()?;
    // The specification's default is fully metallic, which makes a bare mesh hard to see.
    materials.push(MaterialSource { data: MaterialData::default(), maps: [None; 5] });
    Ok((materials, images.textures))
}

fn material(source: &gltf::Material, images: &mut Images) -> Loaded<MaterialSource> {
    let pbr = source.pbr_metallic_roughness();
    let mut data = MaterialData {
        base_color: Vec4::from(pbr.base_color_factor()).clamp(Vec4::ZERO, Vec4::ONE),
        metallic: pbr.metallic_factor().clamp(0.0, 1.0),
        roughness: pbr.roughness_factor().clamp(0.0, 1.0),
        emissive: Vec3::from(source.emissive_factor()) * source.emissive_strength().unwrap_or(1.0),
        normal_scale: source.normal_texture().map_or(1.0, |map| map.scale()),
        occlusion_strength: source.occlusion_texture().map_or(1.0, |map| map.strength()),
        alpha_mode: match source.alpha_mode() {
            gltf::material::AlphaMode::Opaque => AlphaMode::Opaque,
            gltf::material::AlphaMode::Mask => {
                AlphaMode::Mask(source.alpha_cutoff().unwrap_or(0.5))
            }
            gltf::material::AlphaMode::Blend => AlphaMode::Dither,
        },
        double_sided: source.double_sided(),
        ..MaterialData::default()
    };

    let transformed = |info: gltf::texture::Info<'_>| {
        let Some(t) = info.texture_transform() else {
            return (info.texture().index(), Affine2::IDENTITY, info.tex_coord());
        };
        // The extension turns coordinates clockwise.
        let transform = Affine2::from_scale_angle_translation(
            t.scale().into(),
            -t.rotation(),
            t.offset().into(),
        );
        (info.texture().index(), transform, t.tex_coord().unwrap_or(info.tex_coord()))
    };
    let base_color = pbr.base_color_texture().map(transformed);
    // The parser hides these two maps' transforms. Exporters give a material's maps the same one.
    let shared =
        |set| base_color.filter(|base| base.2 == set).map_or(Affine2::IDENTITY, |base| base.1);
    let plain = |texture: gltf::Texture, set| (texture.index(), shared(set), set);
    let wanted = [
        (base_color, ColorSpace::Srgb),
        (source.normal_texture().map(|m| plain(m.texture(), m.tex_coord())), ColorSpace::Linear),
        (pbr.metallic_roughness_texture().map(transformed), ColorSpace::Linear),
        (source.occlusion_texture().map(|m| plain(m.texture(), m.tex_coord())), ColorSpace::Linear),
        (source.emissive_texture().map(transformed), ColorSpace::Srgb),
    ];
    let mut maps = [None; 5];
    // In reverse, so that the first map's sampler is the one that stays.
    for (slot, (map, space)) in wanted.into_iter().enumerate().rev() {
        let Some((index, transform, set)) = map else { continue };
        let Some(texture) = images.file.document.textures().nth(index) else { continue };
        use_sampler(&mut data, &texture.sampler());
        let texture = images.texture(texture.source().index(), space)?;
        maps[slot] = Some(MapSource { texture, transform, second_uvs: set > 0 });
    }
    if source.unlit() {
        // A black metal reflects next to nothing.
        (data.emissive, maps[4]) = (data.base_color.truncate(), maps[0]);
        (data.base_color, data.metallic, data.roughness) = (data.base_color * Vec4::W, 1.0, 1.0);
    }
    let part = format!("material {}", source.index().unwrap_or_default());
    data.validate().map_err(|error| malformed(part, error))?;
    Ok(MaterialSource { data, maps })
}

fn use_sampler(data: &mut MaterialData, sampler: &gltf::texture::Sampler) {
    data.wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
        WrappingMode::ClampToEdge => wgpu::AddressMode::ClampToEdge,
        WrappingMode::MirroredRepeat => wgpu::AddressMode::MirrorRepeat,
        WrappingMode::Repeat => wgpu::AddressMode::Repeat,
    });
    data.filter = match sampler.mag_filter() {
        Some(MagFilter::Nearest) => wgpu::FilterMode::Nearest,
        _ => wgpu::FilterMode::Linear,
    };
}

struct Images<'a, 'b> {
    file: &'a File,
    read: &'a mut Reader<'b>,
    textures: Vec<TextureData>,
    known: HashMap<(usize, ColorSpace), usize>,
}

impl Images<'_, '_> {
    fn texture(&mut self, image: usize, space: ColorSpace) -> Loaded<usize> {
        if let Some(&index) = self.known.get(&(image, space)) {
            return Ok(index);
        }
        let document = &self.file.document;
        let source = &document.as_json().images[image];
        let part = match source.uri.as_ref().filter(|uri| !uri.starts_with("data:")) {
            Some(name) => format!("image {image} ({name})"),
            None => format!("image {image}"),
        };
        let view = source.buffer_view.and_then(|view| document.views().nth(view.value()));
        let bytes = match (view, &source.uri) {
            (Some(view), _) => self.file.view(&view)?.to_vec(),
            (None, Some(uri)) => uri::fetch(&part, uri, self.read)?,
            (None, None) => return Err(malformed(part, "it has no data")),
        };
        let rgba =
            image::load_from_memory(&bytes).map_err(|error| malformed(part, error))?.into_rgba8();
        let data = TextureData::new(rgba.width(), rgba.height(), space, rgba.into_raw());
        self.textures.push(data.with_generated_mips());
        self.known.insert((image, space), self.textures.len() - 1);
        Ok(self.textures.len() - 1)
    }
}
