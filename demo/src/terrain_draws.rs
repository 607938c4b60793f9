//! Terrain and renderer: tiles are ordinary draws.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use geo_terrain::{DrawnTile, GeoFrame, GeoScene, MeshId, TextureId};
use render_deferred::{Assets, ColorSpace, Draw, MaterialData, NormalSpace, TextureMap};

use super::tile_uploads::TileUploads;

/// The receiver bit that only the ground has, so that a decal can keep off all else.
pub const GROUND_MASK: u8 = 1;

/// A tile's mesh, colour and normals.
type Look = (MeshId, [TextureId; 2]);

/// Keeps a draw for each of a scene's tiles.
pub struct TerrainDraws {
    assets: Assets,
    uploads: Arc<TileUploads>,
    frame: Option<GeoFrame>,
    /// What each of the draws shows.
    looks: Vec<Look>,
}

impl TerrainDraws {
    /// Call it before `scene`'s first update, so that its workers do the uploading.
    pub fn new(scene: &mut GeoScene, assets: &Assets) -> Self {
        let uploads = TileUploads::follow(scene, assets);
        Self { assets: assets.clone(), uploads, frame: None, looks: Vec::new() }
    }

    /// Makes `draws` one for every tile. Those out of view go too: they may cast shadows into it.
    ///
    /// `draws` is the list that the last call left, and whatever was pushed since is removed.
    pub fn refresh(
        &mut self,
        scene: &GeoScene,
        frame: &GeoFrame,
        draws: &mut Vec<Draw>,
    ) -> Result<()> {
        self.uploads.note_frame();
        draws.truncate(self.looks.len());
        let is_moved = self.frame.replace(*frame) != Some(*frame);
        if !is_moved && scene.tiles().map(|tile| look(&tile)).eq(self.looks.iter().copied()) {
            return Ok(());
        }
        let mut before: HashMap<_, _> = self.looks.drain(..).zip(draws.drain(..)).collect();
        for tile in scene.tiles() {
            let mut draw =
                before.remove(&look(&tile)).map_or_else(|| self.draw(&tile, frame), Ok)?;
            if is_moved {
                draw.transform = tile.mesh.world_from_tile(frame);
            }
            draws.push(draw);
            self.looks.push(look(&tile));
        }
        Ok(())
    }

    fn draw(&self, tile: &DrawnTile, frame: &GeoFrame) -> Result<Draw> {
        let color = TextureMap::new(self.uploads.texture(tile.color, ColorSpace::Srgb)?);
        let normals = TextureMap::new(self.uploads.texture(tile.normals, ColorSpace::Linear)?);
        let mut data = MaterialData::default();
        data.base_color_map = Some(color.with_uv(tile.color_uv.scale, tile.color_uv.offset));
        (data.normal_map, data.normal_space) = (Some(normals), NormalSpace::Object);
        (data.metallic, data.roughness) = (0.0, 0.9);
        (data.detail, data.wetness, data.puddles) = (1.0, 1.0, true);
        data.receiver_mask = GROUND_MASK;
        let (mesh, material) = (self.uploads.mesh(tile.mesh)?, self.assets.material(&data)?);
        Ok(Draw::new(&mesh, &material, tile.mesh.world_from_tile(frame)))
    }
}

fn look(tile: &DrawnTile) -> Look {
    (tile.mesh.id(), [tile.color.id(), tile.normals.id()])
}
