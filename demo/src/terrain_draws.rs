//! Terrain and renderer: tiles are ordinary draws, and what they scatter is instances.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;
use geo_terrain::{DrawnTile, GeoFrame, GeoScene, Geodetic, MeshId, SceneEvent};
use glam::{Mat4, Vec3, Vec3Swizzles, Vec4};
use render_deferred::{Assets, Camera, Draw, InstanceDraw, MaterialData, NormalSpace, TextureMap};

use super::tile_blend::{Shown, TileBlend};
use super::tile_uploads::{Stands, TileUploads};
use crate::Species;

/// The receiver bit that only the ground has, so that a decal can keep off all else.
pub const GROUND_MASK: u8 = 1;

/// Keeps a draw for each of a scene's tiles. It takes the scene's events, so nothing else may.
pub struct TerrainDraws {
    assets: Assets,
    uploads: Arc<TileUploads>,
    /// A tile has none until it is first drawn.
    by_mesh: HashMap<MeshId, (Draw, Stands)>,
    instances: Vec<InstanceDraw>,
    /// How many of the first species are drawn.
    shown_species: usize,
    clearing: Option<Geodetic>,
    blend: TileBlend,
    /// By how much the next refresh moves the blends on.
    blend_seconds: f32,
    /// That of the last refresh.
    frame: Option<GeoFrame>,
    /// The length of the list that it left, until a tile comes, goes or changes.
    listed: Option<usize>,
}

impl TerrainDraws {
    /// Call it before `scene`'s first update, so that its workers do the uploading.
    pub fn new(scene: &mut GeoScene, assets: &Assets) -> Self {
        Self::with_species(scene, assets, &[])
    }

    /// The same, for a scene that has these species' rules.
    pub fn with_species(scene: &mut GeoScene, assets: &Assets, species: &[Species]) -> Self {
        let (assets, uploads) = (assets.clone(), TileUploads::attach(scene, assets, species));
        let mut this = Self {
            assets,
            uploads,
            by_mesh: HashMap::new(),
            instances: Vec::new(),
            shown_species: species.len(),
            clearing: None,
            blend: TileBlend::default(),
            blend_seconds: f32::INFINITY,
            frame: None,
            listed: None,
        };
        this.follow(scene);
        this
    }

    /// Draws only the first `count` species, as at a lower quality.
    pub fn show_species(&mut self, count: usize) {
        (self.shown_species, self.listed) = (count, None);
    }

    /// The place from which each species keeps its [`clearance`](Species::clearance).
    pub fn set_clearing(&mut self, place: Geodetic) {
        if self.clearing.replace(place) != Some(place) {
            self.by_mesh.clear();
            self.listed = None;
        }
    }

    /// Makes the next refresh blend levels of detail, for a frame of this length. It takes TAA to smooth the dither.
    /// Ground near a point of interest is never blended.
    pub fn blend(&mut self, seconds: f32) {
        // A picture in which no time passes still comes to rest.
        self.blend_seconds = if seconds > 0.0 { seconds } else { f32::INFINITY };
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

    /// Makes `draws` one for every tile, and one for each that is blending away. Those out of view go too: they may cast shadows into it.
    ///
    /// `draws` is the list that the last call left, and whatever was pushed since is removed.
    pub fn refresh(
        &mut self,
        scene: &mut GeoScene,
        frame: &GeoFrame,
        draws: &mut Vec<Draw>,
    ) -> Result<()> {
        self.follow(scene);
        if self.frame.replace(*frame) != Some(*frame) {
            self.blend.finish();
            self.listed = None;
        }
        if self.listed.is_none() {
            self.list(scene, frame)?;
        }
        let has_blended =
            self.blend.advance(std::mem::replace(&mut self.blend_seconds, f32::INFINITY));
        match self.listed.filter(|_| !has_blended) {
            Some(length) => draws.truncate(length),
            None => *draws = self.blend.draws().cloned().collect(),
        }
        self.listed = Some(draws.len());
        Ok(())
    }

    /// In the scene's order which, unlike that of the events, does not depend on which tile came first.
    fn list(&mut self, scene: &GeoScene, frame: &GeoFrame) -> Result<()> {
        self.instances.clear();
        let mut shown = Vec::new();
        for tile in scene.tiles() {
            let transform = tile.mesh.world_from_tile(frame);
            let (draw, stands) = match self.by_mesh.entry(tile.mesh.id()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let clearing = in_tile(self.clearing, frame, transform);
                    entry.insert((
                        draw(&tile, &self.uploads, &self.assets)?,
                        self.uploads.stands_on(&tile, clearing)?,
                    ))
                }
            };
            let stands = stands.iter().filter(|(species, _)| *species < self.shown_species);
            self.instances.extend(stands.map(|(_, set)| InstanceDraw::new(set, transform)));
            shown.push(Shown {
                mesh: tile.mesh.id(),
                tile: tile.mesh.tile(),
                is_near: tile.is_near,
                draw: draw.at(transform),
            });
        }
        self.blend.show(shown);
        Ok(())
    }

    /// For each species, how many stand within its reach and inside a picture's edges, hidden or not. It looks at every one.
    pub fn count_in_view(
        &self,
        scene: &GeoScene,
        frame: &GeoFrame,
        camera: &Camera,
        aspect: f32,
    ) -> Vec<usize> {
        let mut counts = vec![0; self.uploads.species.len()];
        for tile in scene.tiles() {
            let transform = tile.mesh.world_from_tile(frame);
            let (clip_from_tile, clearing) = (
                camera.projection(aspect) * camera.view() * transform,
                in_tile(self.clearing, frame, transform),
            );
            for (rule, species) in self.uploads.species.iter().enumerate().take(self.shown_species)
            {
                let is_seen = |place: Vec3| {
                    let clip = clip_from_tile * place.extend(1.0);
                    clip.truncate().xy().abs().max_element() < clip.w
                        && transform.transform_point3(place).distance(camera.position)
                            < species.rule.reach
                };
                let points = tile.mesh.scatter(rule).iter();
                counts[rule] += points
                    .filter(|it| is_seen(it.position) && species.takes(it, &tile, clearing))
                    .count();
            }
        }
        counts
    }

    /// What stands on the tiles of the last refresh.
    pub fn instances(&self) -> &[InstanceDraw] {
        &self.instances
    }
}

fn in_tile(place: Option<Geodetic>, frame: &GeoFrame, world_from_tile: Mat4) -> Option<Vec3> {
    place.map(|place| world_from_tile.inverse().transform_point3(frame.to_world(place)))
}

/// It has yet to be placed.
fn draw(tile: &DrawnTile, uploads: &TileUploads, assets: &Assets) -> Result<Draw> {
    let color = TextureMap::new(uploads.texture(tile.color.id())?);
    let normals = TextureMap::new(uploads.texture(tile.normals.id())?);
    let mut data = MaterialData::default();
    data.base_color_map = Some(color.with_uv(tile.color_uv.scale, tile.color_uv.offset));
    if tile.mesh.has_water() {
        (data.layer_map, data.layer_map_shares) = (Some(normals.clone()), Vec4::W);
    }
    (data.normal_map, data.normal_space) = (Some(normals), NormalSpace::Object);
    (data.metallic, data.roughness) = (0.0, 0.9);
    (data.detail, data.wetness, data.puddles) = (1.0, 1.0, true);
    data.receiver_mask = GROUND_MASK;
    Ok(Draw::new(&uploads.mesh(tile.mesh.id())?, &assets.material(&data)?, Mat4::IDENTITY))
}
