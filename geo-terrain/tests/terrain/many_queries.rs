//! Long lists of places.

use crate::fixtures::*;
use geo_terrain::*;
use std::collections::HashSet;

/// Places scattered over `across²` tiles, each with the height of its tile.
fn scattered(count: usize, across: u32) -> impl Iterator<Item = ((f64, f64), f64)> {
    (0..count).map(move |index| {
        let [u, v] = [0, 1].map(|axis| dice((index, axis)) * f64::from(across));
        (Tiling::WebMercator.lon_lat(here(12), u, v), 100.0 + u)
    })
}

/// Ground that rises by a metre a tile eastwards.
fn ramp(size: usize) -> (TerrainSource, Asked) {
    fake(SourceInfo::new("ramp", 12), move |tile| {
        let west = 100.0 + tile.x as f32 - here(12).x as f32;
        let row: Vec<_> = (0..size).map(|x| west + (x as f32 + 0.5) / size as f32).collect();
        Ok(Some(TerrainTile::Raster(HeightRaster::new(size, row.repeat(size))?)))
    })
}

fn loads_and_tiles(asked: &Asked) -> (usize, usize) {
    let asked = asked.lock().unwrap();
    (asked.len(), asked.iter().collect::<HashSet<_>>().len())
}

#[test]
fn scattered_queries_load_each_tile_once() {
    let (source, asked) = ramp(256);
    let service = ElevationService::new(source).unwrap();
    for ((lon, lat), expected) in scattered(2000, 15) {
        assert!(
            (service.request(lon, lat).wait().unwrap().unwrap().height - expected).abs() < 1e-3
        );
    }
    let (loads, tiles) = loads_and_tiles(&asked);
    assert!(loads == tiles && tiles >= 225, "{loads} loads of {tiles} tiles");
}

#[test]
fn queries_that_wait_together_share_their_tiles_however_many_those_are() {
    // 600 MiB of heights, which is more than the service keeps.
    let (source, asked) = ramp(1024);
    let service = ElevationService::new(source).unwrap();
    let mut pending: Vec<_> = scattered(900, 12)
        .map(|((lon, lat), height)| (service.request(lon, lat), height))
        .collect();
    pending.pop().unwrap().0.wait().unwrap();
    for (mut answer, expected) in pending {
        let found = answer.poll().expect("answers come in order").clone().unwrap().unwrap();
        assert!((found.height - expected).abs() < 1e-3);
    }
    let (loads, tiles) = loads_and_tiles(&asked);
    assert!(tiles >= 140 && loads * 10 <= tiles * 11, "{loads} loads of {tiles} tiles");
}
