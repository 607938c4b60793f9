//! A host that drives a scene, and checks the surface after every update.

use crate::fixtures::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;
use std::collections::HashSet;
use std::time::{Duration, Instant};

pub struct Host {
    pub scene: GeoScene,
    pub frame: GeoFrame,
    pub view: View,
    /// Passed after `view`.
    pub more_views: Vec<View>,
    pub points: Vec<PointOfInterest>,
    pub colliders: HashSet<MeshId>,
    pub updates: usize,
}

/// Without threads, so that every run is the same.
pub fn settings() -> SceneSettings {
    let mut settings = SceneSettings::default();
    (settings.workers, settings.max_screen_error) = (0, 8.0);
    settings
}

pub fn view_from(eye: Geodetic, forward: Vec3, viewport: [u32; 2]) -> View {
    View::new(&GeoFrame::new(eye), Vec3::ZERO, forward, Vec3::Y, 1.0, viewport)
}

impl Host {
    pub fn new(
        terrain: TerrainSource,
        imagery: Option<ImagerySource>,
        settings: SceneSettings,
    ) -> Self {
        let frame = GeoFrame::new(Geodetic::new(LON, LAT, 1900.0));
        let view =
            View::new(&frame, Vec3::ZERO, Vec3::new(1.0, -0.3, -1.0), Vec3::Y, 1.0, [1280, 720]);
        let scene = GeoScene::new(terrain, imagery, settings).unwrap();
        let (more_views, points) = (Vec::new(), Vec::new());
        Self { scene, frame, view, more_views, points, colliders: HashSet::new(), updates: 0 }
    }

    pub fn of(terrain: TerrainSource) -> Self {
        Self::new(terrain, None, settings())
    }

    pub fn look(&mut self, from: Geodetic, forward: Vec3) -> &mut Self {
        self.frame = GeoFrame::new(from);
        self.view = view_from(from, forward, [1280, 720]);
        self
    }

    pub fn with_point(mut self, radius: f64) -> Self {
        self.points = vec![PointOfInterest::new(self.frame.anchor(), radius)];
        self
    }

    pub fn update(&mut self) {
        self.updates += 1;
        if self.more_views.is_empty() {
            self.scene.update(&self.view, &self.points);
        } else {
            self.scene.update_views(&[&[self.view], &*self.more_views].concat(), &self.points);
        }
        self.check();
    }

    pub fn accept(&mut self) {
        if let Some(proposal) = self.scene.proposal().cloned() {
            assert!(proposal.remove.iter().all(|id| self.colliders.remove(id)));
            assert!(proposal.add.iter().all(|mesh| self.colliders.insert(mesh.id())));
            assert!(self.scene.accept(proposal.id));
            self.check();
        }
    }

    pub fn settle(&mut self) -> &mut Self {
        self.settle_with(|_| {})
    }

    pub fn settle_with(&mut self, mut each: impl FnMut(&Self)) -> &mut Self {
        let (start, first) = (Instant::now(), self.updates);
        loop {
            let before = self.scene.stats();
            self.update();
            self.accept();
            each(self);
            // The update that takes in a new view does not yet know that the camera will stay there.
            if self.scene.is_idle() && self.updates > first + 1 {
                return self;
            }
            assert!(
                start.elapsed() < Duration::from_secs(300),
                "the scene never settles: {:?}",
                self.scene
            );
            if before == self.scene.stats() && before.pending > 0 {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    pub fn tiles(&self) -> Vec<TileId> {
        self.scene.tiles().map(|tile| tile.mesh.tile()).collect()
    }

    /// The share of a root tile that the surface covers.
    pub fn coverage(&self) -> f64 {
        self.tiles().iter().map(|tile| 0.25f64.powi(tile.zoom.into())).sum()
    }

    /// The tiles with their vertices, to compare two surfaces.
    pub fn geometry(&self) -> Vec<(TileId, Vec<[f32; 3]>)> {
        self.scene.tiles().map(|tile| (tile.mesh.tile(), tile.mesh.positions().to_vec())).collect()
    }

    /// No tile overlaps another, and the host's colliders are the scene's, and are drawn.
    fn check(&self) {
        let tiles: HashSet<_> = self.tiles().into_iter().collect();
        assert_eq!(tiles.len(), self.scene.tiles().count());
        for tile in &tiles {
            let mut ancestors =
                (1..=tile.zoom).map(|up| TileId::new(tile.zoom - up, tile.x >> up, tile.y >> up));
            assert!(
                !ancestors.any(|ancestor| tiles.contains(&ancestor)),
                "{tile} overlaps an ancestor"
            );
        }
        assert_eq!(
            self.scene.colliders().map(|mesh| mesh.id()).collect::<HashSet<_>>(),
            self.colliders
        );
        assert!(self.colliders.is_subset(&self.scene.tiles().map(|tile| tile.mesh.id()).collect()));
    }
}

pub fn assert_still(host: &mut Host, asked: &Asked) {
    let before = (asked.lock().unwrap().len(), host.scene.revision());
    for _ in 0..200 {
        host.update();
        assert!(host.scene.is_idle());
    }
    assert_eq!((asked.lock().unwrap().len(), host.scene.revision()), before);
}
