//! Streams the generated canyon around a camera, and asks for the height of its rim.

use std::time::{Duration, Instant};

use geo_terrain::glam::Vec3;
use geo_terrain::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (longitude, latitude, rim) = (-112.1071, 36.0608, 2170.0);
    let terrain = TerrainSource::open("generated", &SourceOptions::default())?;
    let mut scene = GeoScene::new(terrain, None, SceneSettings::default())?;
    let frame = GeoFrame::new(Geodetic::new(longitude, latitude, rim));
    let view = View::new(&frame, Vec3::Y * 2.0, Vec3::X, Vec3::Y, 1.0, [160, 90]);
    let start = Instant::now();
    while !scene.is_idle() {
        assert!(start.elapsed() < Duration::from_secs(600), "the terrain never finished loading");
        scene.update(&view, &[]);
        std::thread::sleep(Duration::from_millis(5));
    }

    let ground = scene.height_at(longitude, latitude).ok_or("there is no ground")?;
    println!("{} tiles put the rim at {:.1} m", scene.tiles().count(), ground.height);
    assert!((ground.height - rim).abs() < 5.0);
    Ok(())
}
