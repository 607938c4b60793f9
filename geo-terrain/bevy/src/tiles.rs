//! Tiles as entities with a mesh and a `StandardMaterial`.
//!
//! A tile's normal texture is in the tile's own axes, and that material reads one in tangent space. So every vertex
//! has the tile's axes as its tangent frame, and the texture's channels are put in that frame's order.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::RenderLayers;
use bevy::image::{ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::{Indices, PrimitiveTopology, UvChannel};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::render::renderer::RenderAdapterInfo;
use geo_terrain::{GeoFrame, MeshId, SceneEvent, SurfaceTile, Texture, TextureId, TileMesh};
use wgpu_types::DeviceType;

use crate::{GeoOrigin, TerrainScene};

/// One tile of a terrain, of which it is a child. When sharper imagery comes, another entity takes its place.
#[derive(Component, Clone, Debug, Deref)]
pub struct TerrainTile(pub Arc<TileMesh>);

#[derive(Component, Default)]
pub(crate) struct Tiles {
    entities: HashMap<MeshId, Entity>,
    images: HashMap<TextureId, Handle<Image>>,
    /// Those that the entities have.
    layers: RenderLayers,
}

pub(crate) fn placement(mesh: &TileMesh, frame: &GeoFrame) -> Transform {
    let place = mesh.placement(frame);
    Transform::from_translation(place.translation.as_vec3()).with_rotation(place.rotation.as_quat())
}

pub(crate) fn follow(
    mut commands: Commands,
    origin: If<Res<GeoOrigin>>,
    mut terrains: Query<(Entity, &mut TerrainScene, &mut Tiles, Option<&RenderLayers>)>,
    mut meshes: If<ResMut<Assets<Mesh>>>,
    mut images: If<ResMut<Assets<Image>>>,
    mut materials: If<ResMut<Assets<StandardMaterial>>>,
    adapter: Option<Res<RenderAdapterInfo>>,
) {
    let sampler = sampler(adapter.as_deref());
    for (terrain, mut scene, mut tiles, layers) in &mut terrains {
        let layers = layers.unwrap_or_default();
        for event in scene.take_events() {
            let gone = match event {
                SceneEvent::TileAdded(tile) | SceneEvent::TileChanged(tile) => {
                    let mut image_of = |texture: &Texture, make: fn(&Texture) -> Image| {
                        Some(
                            tiles
                                .images
                                .entry(texture.id())
                                .or_insert_with(|| {
                                    images.add(Image { sampler: sampler.clone(), ..make(texture) })
                                })
                                .clone(),
                        )
                    };
                    let material = StandardMaterial {
                        base_color_texture: image_of(&tile.color, colors),
                        base_color_channel: UvChannel::Uv1,
                        normal_map_texture: image_of(&tile.normals, normals),
                        perceptual_roughness: 1.0,
                        reflectance: 0.1,
                        ..default()
                    };
                    let entity = commands.spawn((
                        TerrainTile(tile.mesh.clone()),
                        Mesh3d(meshes.add(mesh(&tile))),
                        MeshMaterial3d(materials.add(material)),
                        placement(&tile.mesh, &origin.frame()),
                        layers.clone(),
                        ChildOf(terrain),
                    ));
                    tiles.entities.insert(tile.mesh.id(), entity.id())
                }
                SceneEvent::TileRemoved(id) => tiles.entities.remove(&id),
                SceneEvent::TextureRemoved(id) => {
                    tiles.images.remove(&id);
                    None
                }
                _ => None,
            };
            gone.into_iter().for_each(|entity| commands.entity(entity).try_despawn());
        }
        if tiles.layers != *layers {
            tiles.layers = layers.clone();
            tiles
                .entities
                .values()
                .for_each(|&tile| _ = commands.entity(tile).try_insert(layers.clone()));
        }
    }
}

pub(crate) fn despawn_all(
    removal: On<Remove<TerrainScene>>,
    mut commands: Commands,
    mut terrains: Query<&mut Tiles>,
) {
    if let Ok(mut tiles) = terrains.get_mut(removal.entity) {
        std::mem::take(&mut *tiles)
            .entities
            .into_values()
            .for_each(|tile| commands.entity(tile).try_despawn());
    }
}

fn mesh(SurfaceTile { mesh, color_uv, .. }: &SurfaceTile) -> Mesh {
    let color_uvs = mesh.uvs().iter().map(|&uv| Vec2::from(uv) * color_uv.scale + color_uv.offset);
    let count = mesh.positions().len();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, mesh.positions().to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; count])
        // The bitangent is then +Z.
        .with_inserted_attribute(Mesh::ATTRIBUTE_TANGENT, vec![Vec3::X.extend(-1.0); count])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, mesh.uvs().to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, Vec::from_iter(color_uvs))
        .with_inserted_indices(Indices::U32(mesh.indices().to_vec()))
}

fn colors(texture: &Texture) -> Image {
    image(texture, TextureFormat::Rgba8UnormSrgb, Vec::from_iter(texture.mips()).concat())
}

fn normals(texture: &Texture) -> Image {
    let mut texels = Vec::from_iter(texture.mips()).concat();
    texels.as_chunks_mut::<4>().0.iter_mut().for_each(|texel| texel.swap(1, 2));
    image(texture, TextureFormat::Rgba8Unorm, texels)
}

fn image(texture: &Texture, format: TextureFormat, texels: Vec<u8>) -> Image {
    let size = Extent3d { width: texture.width(), height: texture.height(), ..default() };
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::RENDER_WORLD);
    (image.data, image.texture_descriptor.mip_level_count) =
        (Some(texels), texture.mips().len() as u32);
    image
}

/// Ground is mostly seen at a glancing angle. But Mesa's software filter for that takes seconds a frame, and
/// draws a magnified texel as a disc.
fn sampler(adapter: Option<&RenderAdapterInfo>) -> ImageSampler {
    let is_software = adapter.is_some_and(|it| it.device_type == DeviceType::Cpu);
    ImageSampler::Descriptor(ImageSamplerDescriptor {
        anisotropy_clamp: if is_software { 1 } else { 16 },
        ..ImageSamplerDescriptor::linear()
    })
}
