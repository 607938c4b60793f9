//! Terrain and renderer: tiles are ordinary draws, and what they scatter is instances.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;
use geo_terrain::{DrawnTile, GeoFrame, GeoScene, MeshId, SceneEvent};
use glam::Mat4;
use render_deferred::{
    Assets, Draw, InstanceDraw, InstanceSet, MaterialData, NormalSpace, TextureMap,
};

use super::tile_uploads::TileUploads;
use crate::Species;

/// The receiver bit that only the ground has, so that a decal can keep off all else.
pub const GROUND_MASK: u8 = 1;

/// Keeps a draw for each of a scene's tiles. It takes the scene's events, so nothing else may.
pub struct TerrainDraws {
    assets: Assets,
    uploads: Arc<TileUploads>,
    /// A tile has none until it is first drawn.
    by_mesh: HashMap<MeshId, (Draw, Vec<InstanceSet>)>,
    instances: Vec<InstanceDraw>,
    /// The frame and the length of the list that the last refresh left, until a tile comes, goes or changes.
    listed: Option<(GeoFrame, usize)>,
}

impl TerrainDraws {
    /// Call it before `scene`'s first update, so that its workers do the uploading.
    pub fn new(scene: &mut GeoScene, assets: &Assets) -> Self {
        Self::with_species(scene, assets, &[])
    }

    /// The same, for a scene that has these species' rules.
    pub fn with_species(scene: &mut GeoScene, assets: &Assets, species: &[Species]) -> Self {
        let (assets, uploads) = (assets.clone(), TileUploads::attach(scene, assets, species));
        let mut this =
            Self { assets, uploads, by_mesh: HashMap::new(), instances: Vec::new(), listed: None };
        this.follow(scene);
        this
    }

    /// Takes in the scene's events. Call it in frames that are not drawn, or the GPU keeps every tile until one is.
    pub fn follow(&mut self, scene: &mut GeoScene) {
        let events = scene.take_events();
        self.uploads.follow(&events);
        for event in events {
            let outdated = match event {
                SceneEvent::TileRemoved(id) => id,
                SceneEvent::TileAdded(tile) | SceneEvent::TileChanged(tile) => tile.mesh.id(),
                _ => continue,
            };
            self.by_mesh.remove(&outdated);
            self.listed = None;
        }
    }

    /// Makes `draws` one for every tile. Those out of view go too: they may cast shadows into it.
    ///
    /// `draws` is the list that the last call left, and whatever was pushed since is removed.
    pub fn refresh(
        &mut self,
        scene: &mut GeoScene,
        frame: &GeoFrame,
        draws: &mut Vec<Draw>,
    ) -> Result<()> {
        self.follow(scene);
        if let Some((_, length)) = self.listed.filter(|listed| listed.0 == *frame) {
            draws.truncate(length);
            return Ok(());
        }
        // The scene's order, unlike that of the events, does not depend on which tile came first.
        draws.clear();
        self.instances.clear();
        for tile in scene.tiles() {
            let (draw, sets) = match self.by_mesh.entry(tile.mesh.id()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert((
                    draw(&tile, &self.uploads, &self.assets)?,
                    self.uploads.instances(tile.mesh)?,
                )),
            };
            draw.transform = tile.mesh.world_from_tile(frame);
            draws.push(draw.clone());
            self.instances.extend(sets.iter().map(|set| InstanceDraw::new(set, draw.transform)));
        }
        self.listed = Some((*frame, draws.len()));
        Ok(())
    }

    /// What stands on the tiles of the last refresh.
    pub fn instances(&self) -> &[InstanceDraw] {
        &self.instances
    }
}

/// It has yet to be placed.
fn draw(tile: &DrawnTile, uploads: &TileUploads, assets: &Assets) -> Result<Draw> {
    let color = TextureMap::new(uploads.texture(tile.color.id())?);
    let normals = TextureMap::new(uploads.texture(tile.normals.id())?);
    let mut data = MaterialData::default();
    data.base_color_map = Some(color.with_uv(tile.color_uv.scale, tile.color_uv.offset));
    (data.normal_map, data.normal_space) = (Some(normals), NormalSpace::Object);
    (data.metallic, data.roughness) = (0.0, 0.9);
    (data.detail, data.wetness, data.puddles) = (1.0, 1.0, true);
    data.receiver_mask = GROUND_MASK;
    Ok(Draw::new(&uploads.mesh(tile.mesh.id())?, &assets.material(&data)?, Mat4::IDENTITY))
}
