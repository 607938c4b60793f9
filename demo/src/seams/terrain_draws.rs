//! Terrain and renderer: tiles are ordinary meshes, uploaded when they come and freed when they go.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use geo_terrain::{DrawnTile, GeoFrame, GeoScene, MeshId, TextureId, TileMesh};
use render_deferred::{
    Assets, ColorSpace, Draw, Material, MaterialData, Mesh, MeshData, NormalSpace, Texture,
    TextureData, TextureMap,
};

/// The receiver bit that only the ground has, so that ripples never land on the fox or the ball.
pub const GROUND_MASK: u8 = 1;

struct Resident {
    mesh: Mesh,
    material: Material,
    /// Colour and normals.
    textures: [TextureId; 2],
}

/// The GPU's copy of a scene's tiles.
#[derive(Default)]
pub struct TerrainDraws {
    tiles: HashMap<MeshId, Resident>,
    textures: HashMap<TextureId, Texture>,
}

impl TerrainDraws {
    /// Appends a draw for every tile. Those out of view go too: they may cast shadows into it.
    pub fn append(
        &mut self,
        scene: &GeoScene,
        frame: &GeoFrame,
        assets: &Assets,
        draws: &mut Vec<Draw>,
    ) -> Result<()> {
        let mut before = std::mem::take(&mut self.tiles);
        self.tiles.reserve(before.len());
        let mut changed = false;
        for tile in scene.tiles() {
            let textures = [tile.colour.id(), tile.normals.id()];
            let resident = match before.remove(&tile.mesh.id()) {
                Some(resident) if resident.textures == textures => resident,
                known => {
                    changed = true;
                    let mesh =
                        known.map_or_else(|| upload(assets, tile.mesh), |known| Ok(known.mesh))?;
                    Resident { mesh, material: self.material(assets, &tile)?, textures }
                }
            };
            draws.push(Draw::new(
                &resident.mesh,
                &resident.material,
                tile.mesh.world_from_tile(frame),
            ));
            self.tiles.insert(tile.mesh.id(), resident);
        }
        if changed {
            let mut known = std::mem::take(&mut self.textures);
            let used = self.tiles.values().flat_map(|tile| tile.textures);
            self.textures.extend(used.filter_map(|id| known.remove_entry(&id)));
        }
        Ok(())
    }

    fn material(&mut self, assets: &Assets, tile: &DrawnTile) -> Result<Material> {
        let colour = TextureMap::new(self.texture(assets, tile.colour, ColorSpace::Srgb)?);
        let mut data = MaterialData::default();
        data.base_color_map = Some(colour.with_uv(tile.colour_uv.scale, tile.colour_uv.offset));
        data.normal_map =
            Some(TextureMap::new(self.texture(assets, tile.normals, ColorSpace::Linear)?));
        data.normal_space = NormalSpace::Object;
        (data.metallic, data.roughness) = (0.0, 0.9);
        (data.detail, data.wetness, data.puddles) = (1.0, 1.0, true);
        data.decal_mask = GROUND_MASK;
        Ok(assets.material(&data)?)
    }

    fn texture(
        &mut self,
        assets: &Assets,
        source: &geo_terrain::Texture,
        space: ColorSpace,
    ) -> Result<Texture> {
        Ok(match self.textures.entry(source.id()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => {
                let mut mips = source.mips().map(<[u8]>::to_vec);
                let top = mips.next().unwrap_or_default();
                let data = TextureData::new(source.width(), source.height(), space, top);
                slot.insert(assets.texture(&data.with_mips(mips.collect()))?).clone()
            }
        })
    }
}

fn upload(assets: &Assets, tile: &TileMesh) -> Result<Mesh> {
    let mut data = MeshData::new(tile.positions().to_vec(), tile.indices().to_vec());
    data.normals = tile.normals().to_vec();
    data.uvs = tile.uvs().to_vec();
    data.shadowless_indices = (tile.indices().len() - tile.surface_index_count()) as _;
    data.solid = true;
    Ok(assets.mesh(&data)?)
}
