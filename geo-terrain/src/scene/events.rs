//! Tells the host which meshes, textures and tiles have come and gone.
//!
//! A queue of everything that happened would grow for ever under a host that does not read it. So the scene keeps only
//! the difference between what it holds and what the host was last told, and a thing that comes and goes between two
//! reads cancels out.

use super::{Built, DrawnTile};
use crate::{MeshId, Texture, TextureId, TileMesh, UvTransform};
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// One change to what a scene holds or shows, from [`GeoScene::take_events`](crate::GeoScene::take_events).
///
/// Meshes and textures are added when they have loaded and removed when the scene lets go of them. In between, tiles
/// that use them may join and leave the surface any number of times, or never.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SceneEvent {
    /// The scene holds a new mesh.
    MeshAdded(Arc<TileMesh>),
    /// The scene holds a new colour texture, in sRGB.
    ColorAdded(Arc<Texture>),
    /// The scene holds a new normal texture, which is linear.
    NormalsAdded(Arc<Texture>),
    /// The tile with this mesh has left the surface: stop drawing it.
    TileRemoved(MeshId),
    /// A tile has joined the surface: draw it. Its mesh's id names it from now on.
    TileAdded(SurfaceTile),
    /// A tile of the surface has another colour texture.
    TileChanged(SurfaceTile),
    /// The scene has let go of a mesh for good: free your copy.
    MeshRemoved(MeshId),
    /// The same for a texture of either kind.
    TextureRemoved(TextureId),
}

/// A tile of the surface, as an event gives it. Unlike a [`DrawnTile`], it does not borrow the scene, and says nothing
/// of the view.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SurfaceTile {
    /// Its triangles.
    pub mesh: Arc<TileMesh>,
    /// As [`DrawnTile::color`].
    pub color: Arc<Texture>,
    /// As [`DrawnTile::color_uv`].
    pub color_uv: UvTransform,
    /// As [`DrawnTile::normals`].
    pub normals: Arc<Texture>,
}

impl From<DrawnTile<'_>> for SurfaceTile {
    fn from(tile: DrawnTile<'_>) -> Self {
        Self {
            mesh: tile.mesh.clone(),
            color: tile.color.clone(),
            color_uv: tile.color_uv,
            normals: tile.normals.clone(),
        }
    }
}

/// Something that a worker makes, with meshes or textures in it.
pub(super) trait Resources {
    fn resources(&self) -> impl Iterator<Item = Built<'_>>;
}

/// The meshes and textures that the host has yet to hear of.
#[derive(Default)]
struct Unread {
    /// By the serial number of the [`Tracked`] that holds them.
    added: BTreeMap<u64, Vec<SceneEvent>>,
    removed: Vec<SceneEvent>,
    has_reader: bool,
}

/// A value whose meshes and textures are reported as removed when it is dropped, wherever that happens.
pub(super) struct Tracked<T: Resources> {
    value: T,
    serial: u64,
    /// Whether the hook of `on_built` was given it, so that the host may have a copy without having read an event.
    seen_by_hook: bool,
    unread: Arc<Mutex<Unread>>,
}

impl<T: Resources> Deref for Tracked<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Resources> Drop for Tracked<T> {
    fn drop(&mut self) {
        let mut unread = lock(&self.unread);
        let was_reported = unread.added.remove(&self.serial).is_none();
        if was_reported || (self.seen_by_hook && unread.has_reader) {
            unread.removed.extend(self.value.resources().map(|resource| match resource {
                Built::Mesh(mesh) => SceneEvent::MeshRemoved(mesh.id()),
                Built::Color(texture) | Built::Normals(texture) => {
                    SceneEvent::TextureRemoved(texture.id())
                }
            }));
        }
    }
}

#[derive(Default)]
pub(super) struct Events {
    unread: Arc<Mutex<Unread>>,
    next_serial: u64,
    /// The surface as the host knows it: each tile's mesh and colour texture, in the order of the tiles.
    reported_tiles: Vec<(MeshId, TextureId)>,
}

impl Events {
    /// Reports a value's meshes and textures as added. All that the workers make comes through here.
    pub fn track<T: Resources>(&mut self, value: T, seen_by_hook: bool) -> Box<Tracked<T>> {
        self.next_serial += 1;
        let added = value.resources().map(|resource| match resource {
            Built::Mesh(mesh) => SceneEvent::MeshAdded(mesh.clone()),
            Built::Color(texture) => SceneEvent::ColorAdded(texture.clone()),
            Built::Normals(texture) => SceneEvent::NormalsAdded(texture.clone()),
        });
        lock(&self.unread).added.insert(self.next_serial, added.collect());
        let (serial, unread) = (self.next_serial, self.unread.clone());
        Box::new(Tracked { value, serial, seen_by_hook, unread })
    }

    /// All that has changed since the last call, given the surface as it is now.
    pub fn take<'a>(
        &mut self,
        tiles: impl Iterator<Item = DrawnTile<'a>> + Clone,
    ) -> Vec<SceneEvent> {
        let (added, removed) = {
            let mut unread = lock(&self.unread);
            unread.has_reader = true;
            (std::mem::take(&mut unread.added), std::mem::take(&mut unread.removed))
        };
        let mut events: Vec<_> = added.into_values().flatten().collect();
        events.extend(self.tile_changes(tiles));
        events.extend(removed);
        events
    }

    fn tile_changes<'a>(
        &mut self,
        tiles: impl Iterator<Item = DrawnTile<'a>> + Clone,
    ) -> Vec<SceneEvent> {
        let ids = tiles.clone().map(|tile| (tile.mesh.id(), tile.color.id()));
        if ids.clone().eq(self.reported_tiles.iter().copied()) {
            return Vec::new();
        }
        let mut before: BTreeMap<_, _> = self.reported_tiles.drain(..).collect();
        self.reported_tiles.extend(ids);
        let present = tiles.filter_map(|tile| match before.remove(&tile.mesh.id()) {
            None => Some(SceneEvent::TileAdded(tile.into())),
            Some(color) if color != tile.color.id() => Some(SceneEvent::TileChanged(tile.into())),
            Some(_) => None,
        });
        let present: Vec<_> = present.collect();
        before.into_keys().map(SceneEvent::TileRemoved).chain(present).collect()
    }
}

fn lock(unread: &Mutex<Unread>) -> MutexGuard<'_, Unread> {
    unread.lock().unwrap_or_else(PoisonError::into_inner)
}
