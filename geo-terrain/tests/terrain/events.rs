//! A host that learns of the scene from its events alone.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

/// The `Weak`s only tell the test what the scene really holds.
#[derive(Default)]
struct Mirror {
    meshes: HashMap<MeshId, Weak<TileMesh>>,
    textures: HashMap<TextureId, Weak<Texture>>,
    tiles: HashMap<MeshId, (TextureId, UvTransform, TextureId)>,
    recoloured: usize,
    freed: usize,
}

impl Mirror {
    fn follow(&mut self, scene: &mut GeoScene) {
        scene.take_events().into_iter().for_each(|event| self.apply(event));
        let look =
            |tile: DrawnTile| (tile.mesh.id(), (tile.color.id(), tile.color_uv, tile.normals.id()));
        assert_eq!(self.tiles, scene.tiles().map(look).collect());
        assert!(self.meshes.values().all(|mesh| mesh.strong_count() > 0));
        assert!(self.textures.values().all(|texture| texture.strong_count() > 0));
        assert!(scene.take_events().is_empty());
    }

    /// No event names what the host does not have, or frees what it still draws.
    fn apply(&mut self, event: SceneEvent) {
        match event {
            SceneEvent::MeshAdded(mesh) => {
                assert!(self.meshes.insert(mesh.id(), Arc::downgrade(&mesh)).is_none())
            }
            SceneEvent::ColorAdded(texture) | SceneEvent::NormalsAdded(texture) => {
                assert!(self.textures.insert(texture.id(), Arc::downgrade(&texture)).is_none())
            }
            SceneEvent::TileRemoved(id) => assert!(self.tiles.remove(&id).is_some()),
            SceneEvent::TileAdded(tile) => assert!(!self.show(&tile)),
            SceneEvent::TileChanged(tile) => {
                assert!(self.show(&tile));
                self.recoloured += 1;
            }
            SceneEvent::MeshRemoved(id) => {
                assert!(self.meshes.remove(&id).is_some() && !self.tiles.contains_key(&id));
                self.freed += 1;
            }
            SceneEvent::TextureRemoved(id) => {
                assert!(self.textures.remove(&id).is_some());
                assert!(self.tiles.values().all(|look| look.0 != id && look.2 != id));
            }
            other => panic!("{other:?}"),
        }
    }

    /// Returns whether the tile was shown already.
    fn show(&mut self, tile: &SurfaceTile) -> bool {
        let (color, normals) = (tile.color.id(), tile.normals.id());
        assert!(self.meshes.contains_key(&tile.mesh.id()));
        assert!(self.textures.contains_key(&color) && self.textures.contains_key(&normals));
        self.tiles.insert(tile.mesh.id(), (color, tile.color_uv, normals)).is_some()
    }
}

/// With imagery and a point of interest, and a tile that fails until the flag is set.
fn traveller(workers: usize) -> (Host, Arc<AtomicBool>) {
    let mended = Arc::new(AtomicBool::new(false));
    let is_mended = mended.clone();
    let (terrain, _) = fake(world(), move |tile| {
        if tile == here(5) && !is_mended.load(Relaxed) {
            Err(passing_fault())
        } else {
            raster(tile)
        }
    });
    let mut retry = eager(1);
    retry.revisit_after = std::time::Duration::ZERO;
    let load = |_| ImageTile::new(SIZE, vec![255; 4 * SIZE * SIZE]).map(Some);
    let imagery = Fake { info: SourceInfo::new("white", 8), asked: Asked::default(), load };
    let mut settings = settings();
    (settings.workers, settings.max_screen_error) = (workers, 30.0);
    let imagery = Some(ImagerySource::new(imagery).unwrap());
    (Host::new(terrain.with_retry(retry), imagery, settings).with_point(5.0), mended)
}

/// Settles at the start, once more after the mending, and then in orbit. `each` follows every update and acceptance.
fn journey(host: &mut Host, mended: &AtomicBool, mut each: impl FnMut(&mut GeoScene)) {
    for leg in 0..3 {
        mended.store(leg > 0, Relaxed);
        if leg == 2 {
            host.look(Geodetic::new(0.0, 0.0, 2e7), Vec3::NEG_Y).points.clear();
        }
        let start = host.updates;
        while host.updates < start + 5 || !host.scene.is_idle() {
            host.update();
            each(&mut host.scene);
            host.accept();
            each(&mut host.scene);
            std::thread::yield_now();
        }
    }
}

#[test]
fn events_alone_keep_a_host_in_step_however_seldom_it_reads() {
    for every in [1, 23] {
        let ((mut host, mended), mut mirror, mut chances) = (traveller(0), Mirror::default(), 0);
        journey(&mut host, &mended, |scene| {
            chances += 1;
            if chances % every == 0 {
                mirror.follow(scene);
            }
        });
        mirror.follow(&mut host.scene);
        assert!(mirror.freed > 20 && (mirror.recoloured > 0 || every > 1));
    }
}

#[test]
fn a_first_read_describes_the_present_and_nothing_of_the_past_is_kept() {
    let ((mut host, mended), built) = (traveller(0), Arc::new(Mutex::new(Vec::new())));
    let record = built.clone();
    host.scene.on_built(move |built| {
        if let Built::Mesh(mesh) = built {
            record.lock().unwrap().push(Arc::downgrade(mesh));
        }
    });
    journey(&mut host, &mended, |_| {});
    let built = built.lock().unwrap();
    let alive: HashSet<_> = built.iter().filter_map(|mesh| Some(mesh.upgrade()?.id())).collect();
    assert!(alive.len() < built.len() / 2);
    let mut mirror = Mirror::default();
    mirror.follow(&mut host.scene);
    assert_eq!((mirror.meshes.into_keys().collect::<HashSet<_>>(), mirror.freed), (alive, 0));
}

#[test]
fn all_that_the_hook_was_given_is_removed_once_even_between_two_reads() {
    for workers in [0, 2] {
        let (mut host, mended) = traveller(workers);
        let copies = Arc::new(Mutex::new(Mirror::default()));
        let shared = copies.clone();
        host.scene.on_built(move |built| {
            shared.lock().unwrap().apply(match built {
                Built::Mesh(mesh) => SceneEvent::MeshAdded(mesh.clone()),
                Built::Color(texture) | Built::Normals(texture) => {
                    SceneEvent::ColorAdded(texture.clone())
                }
                other => panic!("{other:?}"),
            })
        });
        assert!(host.scene.take_events().is_empty());
        journey(&mut host, &mended, |_| {});
        let mut copies = copies.lock().unwrap();
        let gone = copies.meshes.values().filter(|mesh| mesh.strong_count() == 0).count();
        for event in host.scene.take_events() {
            if matches!(event, SceneEvent::MeshRemoved(_) | SceneEvent::TextureRemoved(_)) {
                copies.apply(event);
            }
        }
        assert!(gone > 20 && copies.freed == gone);
        assert!(copies.meshes.values().all(|mesh| mesh.strong_count() > 0));
        assert!(copies.textures.values().all(|texture| texture.strong_count() > 0));
    }
}
