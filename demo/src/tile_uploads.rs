//! Terrain and renderer: the worker that makes a mesh or a texture uploads it too.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use anyhow::Result;
use geo_terrain::{Built, GeoScene, MeshId, TextureId, TileMesh};
use render_deferred::{Assets, ColorSpace, Mesh, MeshData, Texture, TextureData};

/// After this long without a frame, no frame is there to be held up, and uploads ignore the budget.
const UNWATCHED: Duration = Duration::from_millis(50);

/// The GPU's copy of every mesh and texture that a scene holds.
pub struct TileUploads {
    assets: Assets,
    meshes: Copies<MeshId, TileMesh, Mesh>,
    textures: Copies<TextureId, geo_terrain::Texture, Texture>,
    last_frame: Mutex<Option<Instant>>,
}

impl TileUploads {
    /// Has `scene`'s workers upload what they make, within the renderer's budget for each frame.
    pub fn follow(scene: &mut GeoScene, assets: &Assets) -> Arc<Self> {
        let uploads = Arc::new(Self {
            assets: assets.clone(),
            meshes: Copies(Mutex::default()),
            textures: Copies(Mutex::default()),
            last_frame: Mutex::default(),
        });
        let shared = uploads.clone();
        scene.on_built(move |built| shared.upload_ahead(built));
        uploads
    }

    /// Says that frames are being drawn.
    pub fn note_frame(&self) {
        *lock(&self.last_frame) = Some(Instant::now());
    }

    /// The copy of a mesh, made now if no worker has.
    pub fn mesh(&self, tile: &Arc<TileMesh>) -> Result<Mesh> {
        self.meshes.get_or_make(tile.id(), tile, || {
            let mut data = MeshData::new(tile.positions().to_vec(), tile.indices().to_vec());
            data.normals = tile.normals().to_vec();
            data.uvs = tile.uvs().to_vec();
            data.shadowless_indices = (tile.indices().len() - tile.surface_index_count()) as _;
            data.solid = true;
            Ok(self.assets.mesh(&data)?)
        })
    }

    /// The copy of a texture, made now if no worker has.
    pub fn texture(
        &self,
        source: &Arc<geo_terrain::Texture>,
        space: ColorSpace,
    ) -> Result<Texture> {
        self.textures.get_or_make(source.id(), source, || {
            let mut mips = source.mips().map(<[u8]>::to_vec);
            let top = mips.next().unwrap_or_default();
            let data = TextureData::new(source.width(), source.height(), space, top);
            Ok(self.assets.texture(&data.with_mips(mips.collect()))?)
        })
    }

    fn upload_ahead(&self, built: Built) {
        let is_watched = || lock(&self.last_frame).is_some_and(|at| at.elapsed() < UNWATCHED);
        while self.assets.budget_left() == 0 && is_watched() {
            std::thread::sleep(Duration::from_millis(1));
        }
        // What fails here is tried again when it is drawn, and reported then.
        let _ = match built {
            Built::Mesh(mesh) => self.mesh(mesh).map(drop),
            Built::Color(texture) => self.texture(texture, ColorSpace::Srgb).map(drop),
            Built::Normals(texture) => self.texture(texture, ColorSpace::Linear).map(drop),
            _ => Ok(()),
        };
    }
}

/// Copies by their original's id. Making one frees those whose original has gone.
struct Copies<Id, Original, Twin>(Mutex<HashMap<Id, (Weak<Original>, Twin)>>);

impl<Id: Hash + Eq, Original, Twin: Clone> Copies<Id, Original, Twin> {
    fn get_or_make(
        &self,
        id: Id,
        original: &Arc<Original>,
        make: impl FnOnce() -> Result<Twin>,
    ) -> Result<Twin> {
        if let Some((_, copy)) = lock(&self.0).get(&id) {
            return Ok(copy.clone());
        }
        let copy = make()?;
        let mut copies = lock(&self.0);
        copies.insert(id, (Arc::downgrade(original), copy.clone()));
        let gone: Vec<_> = copies.extract_if(|_, entry| entry.0.strong_count() == 0).collect();
        // The frame thread must not wait for the driver to free them.
        drop(copies);
        drop(gone);
        Ok(copy)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
