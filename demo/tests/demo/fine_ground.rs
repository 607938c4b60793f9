//! Sources whose finest tiles are small cost no more than the usual ones.

use geo_terrain::{
    Error, HeightRaster, SourceInfo, TerrainSource, TerrainTile, TileId, TileSource, Tiling,
};
use shell::Place;

use crate::game::world::{Script, ScriptKind, Start, World};
use crate::rig;

/// A plateau that ends in a cliff of 300 m, some way east of a place.
struct Mesa {
    info: SourceInfo,
    at: Place,
}

const TO_CLIFF: f64 = 280.0;

impl TileSource for Mesa {
    type Tile = TerrainTile;

    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn load(&self, tile: TileId) -> Result<Option<TerrainTile>, Error> {
        const SIZE: usize = 64;
        let heights = (0..SIZE * SIZE).map(|pixel| {
            let across = ((pixel % SIZE) as f64 + 0.5) / SIZE as f64;
            let (lon, _) = Tiling::WebMercator.lon_lat(tile, across, 0.5);
            let east = (lon - self.at.lon) * 111_320.0 * self.at.lat.to_radians().cos();
            (1500.0 - (2.0 * (east - TO_CLIFF)).clamp(0.0, 300.0)) as f32
        });
        Ok(Some(TerrainTile::Raster(HeightRaster::new(SIZE, heights.collect())?)))
    }
}

/// Loads a world and plays its tour, with few colliders at every moment.
fn tour(mut world: rig::Run) -> rig::Run {
    let is_modest = |world: &World| {
        let colliders = world.land.physics.ground_count();
        assert!(colliders < 220, "{colliders} colliders");
        assert_eq!(world.land.scene.stats().invalid_inputs, 0);
    };
    rig::stream_until(&mut world, |world| {
        is_modest(world);
        world.cast.is_some()
    });
    rig::open_gate(&mut world);
    let mut script = Script::new(ScriptKind::Tour, true);
    for _ in 0..12 {
        rig::play(&mut world, &mut script, 1);
        is_modest(&world);
    }
    let fall = rig::cast(&world).ball.home.height
        - world.land.frame.to_geodetic(rig::ball(&world).position).height;
    assert!(fall > 50.0, "the ball fell {fall} m");
    rig::assert_nothing_fell_through(&world);
    world
}

#[test]
fn the_generated_canyon_plays_near_a_pole() {
    tour(rig::world("generated", Start { at: Place { lon: 20.0, lat: 84.0 }, ..Start::default() }));
}

#[test]
fn a_distant_drop_is_found_at_any_zoom() {
    for (max_zoom, lat) in [(18, 36.0), (19, 46.0), (22, -78.0)] {
        let at = Place { lon: 8.0, lat };
        let source = TerrainSource::new(Mesa { info: SourceInfo::new("mesa", max_zoom), at });
        let world = tour(rig::world_on(source.unwrap(), Start { at, ..Start::default() }));
        let ledge = world.land.frame.to_world(rig::cast(&world).ball.home);
        assert!((TO_CLIFF - 8.0..TO_CLIFF).contains(&ledge.x.into()), "{ledge} at zoom {max_zoom}");
    }
}
