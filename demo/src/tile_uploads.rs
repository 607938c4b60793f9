//! Terrain and renderer: the worker that makes a mesh or a texture uploads it too, with what stands on it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use anyhow::Result;
use geo_terrain::{Built, DrawnTile, GeoScene, MeshId, SceneEvent, TextureId, TileMesh};
use glam::Vec3;
use render_deferred::{
    AssetData, Assets, ColorSpace, InstanceSet, Mesh, MeshData, Texture, TextureData, UploadQueue,
};

use crate::Species;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Mesh(MeshId),
    Texture(TextureId),
}

/// The instances of each species on a tile, with its place in the list.
pub type Stands = Vec<(usize, InstanceSet)>;

/// The GPU's copy of every mesh and texture that a scene holds.
pub struct TileUploads {
    queue: UploadQueue<Key>,
    assets: Assets,
    pub species: Vec<Species>,
    instances: Mutex<HashMap<MeshId, Stands>>,
    /// What the scene has let go of. The next to upload frees it, so that a frame need not wait for the driver.
    removed: Mutex<Vec<Key>>,
    /// The one that reads the events. A scene without workers builds on it, and it must not wait for the budget.
    frame_thread: Mutex<ThreadId>,
}

impl TileUploads {
    /// Has `scene`'s workers upload what they make, within the renderer's budget for each frame.
    pub fn attach(scene: &mut GeoScene, assets: &Assets, species: &[Species]) -> Arc<Self> {
        let uploads = Arc::new(Self {
            queue: UploadQueue::new(assets),
            assets: assets.clone(),
            species: species.to_vec(),
            instances: Mutex::default(),
            removed: Mutex::default(),
            frame_thread: Mutex::new(thread::current().id()),
        });
        let shared = uploads.clone();
        scene.on_built(move |built| shared.upload_ahead(built));
        uploads
    }

    /// Follows a frame's events. What no worker has uploaded is uploaded here, while the budget lasts.
    pub fn follow(&self, events: &[SceneEvent]) {
        *lock(&self.frame_thread) = thread::current().id();
        for event in events {
            match event {
                SceneEvent::MeshAdded(mesh) => self.push(Built::Mesh(mesh)),
                SceneEvent::ColorAdded(texture) => self.push(Built::Color(texture)),
                SceneEvent::NormalsAdded(texture) => self.push(Built::Normals(texture)),
                SceneEvent::MeshRemoved(id) => lock(&self.removed).push(Key::Mesh(*id)),
                SceneEvent::TextureRemoved(id) => lock(&self.removed).push(Key::Texture(*id)),
                _ => {}
            }
        }
        self.queue.flush();
    }

    /// The copy of a mesh, uploaded now if its turn has not come.
    pub fn mesh(&self, id: MeshId) -> Result<Mesh> {
        Ok(self.queue.mesh(&Key::Mesh(id))?)
    }

    /// The same for a texture.
    pub fn texture(&self, id: TextureId) -> Result<Texture> {
        Ok(self.queue.texture(&Key::Texture(id))?)
    }

    /// What stands on a tile as it is drawn. A set that its imagery or a clearing thins is uploaded anew.
    pub fn stands_on(&self, tile: &DrawnTile, clearing: Option<Vec3>) -> Result<Stands> {
        let (bounds, has_imagery) = (tile.mesh.bounds(), tile.swatch(Vec3::ZERO).is_some());
        let apart =
            clearing.map_or(f32::INFINITY, |it| it.distance(it.clamp(bounds.min, bounds.max)));
        let mut stands = self.instances(tile.mesh)?;
        for (rule, set) in &mut stands {
            let (species, points) = (&self.species[*rule], tile.mesh.scatter(*rule));
            if apart < species.clearance
                || species.needs_imagery
                || has_imagery && species.habitat.is_some()
            {
                let taken = points.iter().filter(|point| species.takes(point, tile, clearing));
                *set = self
                    .assets
                    .instances(&species.prototype, &taken.map(species.place).collect::<Vec<_>>())?;
            }
        }
        Ok(stands)
    }

    /// With every place taken, uploaded now if no worker has.
    fn instances(&self, tile: &TileMesh) -> Result<Stands> {
        if let Some(sets) = lock(&self.instances).get(&tile.id()) {
            return Ok(sets.clone());
        }
        let present =
            self.species.iter().enumerate().filter(|(rule, _)| !tile.scatter(*rule).is_empty());
        let upload = |(rule, it): (usize, &Species)| {
            self.assets
                .instances(&it.prototype, &it.on(tile, rule).collect::<Vec<_>>())
                .map(|set| (rule, set))
        };
        let sets: Vec<_> = present.map(upload).collect::<Result<_, _>>()?;
        if !sets.is_empty() {
            lock(&self.instances).insert(tile.id(), sets.clone());
        }
        Ok(sets)
    }

    fn upload_ahead(&self, built: Built) {
        let removed = std::mem::take(&mut *lock(&self.removed));
        for key in &removed {
            self.queue.remove(key);
            if let Key::Mesh(id) = key {
                lock(&self.instances).remove(id);
            }
        }
        // A page has one thread, but there this is a task apart from any frame, and an upload never waits.
        let is_worker =
            cfg!(target_family = "wasm") || *lock(&self.frame_thread) != thread::current().id();
        if is_worker && let Some((key, data)) = key(built).zip(data(built)) {
            self.queue.upload(key, data);
            if let Built::Mesh(mesh) = built {
                // A fault is reported when the tile is drawn.
                drop(self.instances(mesh));
            }
        }
    }

    fn push(&self, built: Built) {
        if let Some(key) = key(built).filter(|key| !self.queue.contains(key))
            && let Some(data) = data(built)
        {
            self.queue.push(key, data);
        }
    }
}

fn key(built: Built) -> Option<Key> {
    match built {
        Built::Mesh(mesh) => Some(Key::Mesh(mesh.id())),
        Built::Color(texture) | Built::Normals(texture) => Some(Key::Texture(texture.id())),
        _ => None,
    }
}

fn data(built: Built) -> Option<AssetData> {
    match built {
        Built::Mesh(mesh) => Some(mesh_data(mesh)),
        Built::Color(texture) => Some(texture_data(texture, ColorSpace::Srgb)),
        Built::Normals(texture) => Some(texture_data(texture, ColorSpace::Linear)),
        _ => None,
    }
}

fn mesh_data(tile: &TileMesh) -> AssetData {
    let mut data = MeshData::new(tile.positions().to_vec(), tile.indices().to_vec());
    data.normals = tile.normals().to_vec();
    data.uvs = tile.uvs().to_vec();
    data.shadowless_indices = (tile.indices().len() - tile.surface_index_count()) as _;
    data.solid = true;
    AssetData::Mesh(data)
}

fn texture_data(source: &geo_terrain::Texture, space: ColorSpace) -> AssetData {
    let mut mips = source.mips().map(<[u8]>::to_vec);
    let top = mips.next().unwrap_or_default();
    let data = TextureData::new(source.width(), source.height(), space, top);
    AssetData::Texture(data.with_mips(mips.collect()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
