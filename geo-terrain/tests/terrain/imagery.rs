//! Colour and normal textures.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::{Vec2, Vec3};
use geo_terrain::*;

/// Waves a kilometre long in red and green say where a pixel is, and blue which zoom it came from.
fn colour(lon: f64, lat: f64, zoom: u8) -> [u8; 4] {
    let wave = |degrees: f64| (127.5 + 127.0 * (degrees * 600.0).sin()) as u8;
    [wave(lon), wave(lat), zoom, 255]
}

fn imagery(
    max_zoom: u8,
    exists: impl Fn(TileId) -> bool + Send + Sync + 'static,
) -> Option<ImagerySource> {
    let image = |tile: TileId| {
        ImageTile::new(
            64,
            pixels(Tiling::WebMercator, tile, 64, |lon, lat| colour(lon, lat, tile.zoom)).concat(),
        )
    };
    let load = move |tile| exists(tile).then(|| image(tile)).transpose();
    ImagerySource::new(Fake {
        info: SourceInfo::new("waves", max_zoom),
        asked: Asked::default(),
        load,
    })
    .ok()
}

fn texel(texture: &Texture, uv: Vec2) -> [u8; 4] {
    let at = (uv * texture.width() as f32).as_uvec2().min(glam::UVec2::splat(texture.width() - 1));
    texture.mips().next().unwrap().as_chunks().0[(at.y * texture.width() + at.x) as usize]
}

/// Each vertex of the colliders, with its colour.
fn colours(host: &Host) -> Vec<(Geodetic, [u8; 4])> {
    let mut colours = Vec::new();
    for tile in host.scene.tiles().filter(|tile| host.colliders.contains(&tile.mesh.id())) {
        for (&position, &uv) in tile.mesh.surface_positions().iter().zip(tile.mesh.uvs()) {
            let place = host
                .frame
                .to_geodetic(tile.mesh.placement(&host.frame).transform_point(position.into()));
            colours.push((
                place,
                texel(tile.color, Vec2::from(uv) * tile.color_uv.scale + tile.color_uv.offset),
            ));
        }
    }
    colours
}

fn coarse_ground(tiling: Tiling) -> TerrainSource {
    let mut info = SourceInfo::new("coarse", 12);
    (info.tiling, info.min_zoom, info.bounds) =
        (tiling, 10, [LON - 0.01, LAT - 0.01, LON + 0.01, LAT + 0.01]);
    fake(info, move |tile| {
        Ok(Some(TerrainTile::Raster(HeightRaster::new(SIZE, pixels(tiling, tile, SIZE, hills))?)))
    })
    .0
}

fn dressed(tiling: Tiling, imagery: Option<ImagerySource>, max_texel_size: f32) -> Host {
    let mut settings = settings();
    (settings.max_texel_size, settings.max_screen_error) = (max_texel_size, 30.0);
    let mut host = Host::new(coarse_ground(tiling), imagery, settings).with_point(20.0);
    host.look(Geodetic::new(LON, LAT, 2600.0), Vec3::NEG_Y).settle();
    host
}

#[test]
fn imagery_lies_in_its_place_on_either_tiling_and_leaves_the_surface_alone() {
    for (tiling, max_zoom) in
        [(Tiling::WebMercator, 19), (Tiling::Geographic, 19), (Tiling::Geographic, 17)]
    {
        let host = dressed(tiling, imagery(max_zoom, |_| true), 50.0);
        assert!(!colours(&host).is_empty());
        for (place, found) in colours(&host) {
            let expected = colour(place.lon, place.lat, max_zoom);
            assert!(
                (0..2).all(|c| found[c].abs_diff(expected[c]) <= 4) && found[2] == max_zoom,
                "{found:?}, not {expected:?}"
            );
        }
        assert!(host.geometry() == dressed(tiling, None, 50.0).geometry());
    }
}

#[test]
fn imagery_refines_past_the_finest_tiles_and_never_gets_coarser_meanwhile() {
    let mut host = dressed(Tiling::WebMercator, imagery(22, |_| true), 2.0);
    let zoom = |host: &Host| colours(host).iter().map(|(_, colour)| colour[2]).max().unwrap();
    let mut sharpest = zoom(&host);
    assert!(sharpest < 21);
    let ground = host.scene.height_at(LON, LAT).unwrap().height;
    host.look(Geodetic::new(LON, LAT, ground + 5.0), Vec3::NEG_Y).settle_with(|host| {
        assert!(zoom(host) >= sharpest);
        sharpest = zoom(host);
    });
    assert_eq!(sharpest, 21);
    assert!(
        zoom(&dressed(Tiling::WebMercator, imagery(22, |_| true), 0.5))
            > zoom(&dressed(Tiling::WebMercator, imagery(22, |_| true), 50.0))
    );
}

#[test]
fn missing_imagery_falls_back_to_its_ancestor_and_then_to_the_palette() {
    let host = dressed(Tiling::WebMercator, imagery(19, |tile| tile.zoom <= 15), 50.0);
    assert!(colours(&host).iter().all(|(_, colour)| colour[2] == 15));

    let mut settings = settings();
    settings.palette = Some(Palette::new(&[(0.0, [0, 0, 200])], &[(0.0, [200, 0, 0])]).unwrap());
    let mut host = Host::new(hill_source(), imagery(8, |_| false), settings).with_point(300.0);
    host.settle();
    assert!(
        matches!(host.scene.imagery_error(), Some(Error::NoTiles { .. }))
            && host.scene.error().is_none()
    );
    let (mut flat, mut steep) = (0, 0);
    for (place, [red, _, blue, _]) in colours(&host).into_iter().step_by(7) {
        let slope = host.scene.height_at(place.lon, place.lat).unwrap().slope;
        assert!((slope > 5.0 || blue > red) && (slope < 65.0 || red > blue));
        (flat, steep) = (flat + usize::from(slope < 5.0), steep + usize::from(slope > 65.0));
    }
    assert!(flat > 10 && steep > 10);
    assert!(Palette::new(&[], &[(0.0, [0; 3])]).is_err());
}

#[test]
fn normals_keep_detail_that_the_mesh_drops_and_textures_have_every_mip() {
    // Ripples 2 m high and 300 m long, on ground whose only tiles are 8 km wide.
    let ripples = |lon: f64, _| 1000.0 + 2.0 * (lon * 1885.0).sin() as f32;
    let mut info = SourceInfo::new("ripples", 12);
    (info.min_zoom, info.bounds) = (12, [LON, LAT, LON + 1e-6, LAT + 1e-6]);
    let (source, _) = fake(info, move |tile| {
        Ok(Some(TerrainTile::Raster(HeightRaster::new(
            256,
            pixels(Tiling::WebMercator, tile, 256, ripples),
        )?)))
    });
    let mut host = Host::of(source);
    host.look(Geodetic::new(LON, LAT, 12_000.0), Vec3::NEG_Y).settle();
    let tile = host.scene.tiles().next().unwrap();
    assert!(tile.mesh.tile() == here(12) && tile.mesh.surface_triangles().len() < 100);
    for column in 1..256 {
        let (lon, _) = Tiling::WebMercator.lon_lat(here(12), f64::from(column) / 256.0, 0.5);
        let expected = -2.0 * 1885.0 / 90_000.0 * (lon * 1885.0).cos() as f32;
        let found =
            f32::from(texel(tile.normals, Vec2::new((column as f32 + 0.5) / 257.0, 0.5))[0])
                / 127.5
                - 1.0;
        assert!((found - expected).abs() < 0.007, "{found}, not {expected}");
    }
    for texture in [tile.normals, tile.color] {
        assert!(
            texture.mips().map(<[u8]>::len).eq((0..9).map(|level| 4 * (257usize >> level).pow(2)))
        );
    }
    assert_eq!(tile.normals.mips().last().unwrap()[1], 255);
}

#[test]
fn sharp_imagery_keeps_the_memory_budget_and_comes_to_rest() {
    let mut settings = settings();
    (settings.memory_budget, settings.max_texel_size) = (48 << 20, 0.2);
    let mut host = Host::new(hill_source(), imagery(22, |_| true), settings);
    host.settle_with(|host| assert!(host.scene.stats().memory_bytes <= 48 << 20));
    let textures = |host: &Host| {
        host.scene.tiles().map(|tile| (tile.color.id(), tile.color.width())).collect::<Vec<_>>()
    };
    let (before, loaded) = (textures(&host), host.scene.stats().loaded);
    assert!(before.iter().any(|&(_, width)| width > 256));
    (0..100).for_each(|_| host.update());
    assert_eq!((textures(&host), host.scene.stats().loaded), (before, loaded));
}

#[test]
fn a_worker_announces_whatever_is_drawn_and_the_scene_lets_go_of_it() {
    use std::any::Any;
    use std::sync::{Arc, Mutex, Weak};
    fn weak<T: Any + Send + Sync>(kept: &Arc<T>) -> Weak<dyn Any + Send + Sync> {
        Arc::<T>::downgrade(kept)
    }
    let load = |_| ImageTile::new(SIZE, vec![255; 4 * SIZE * SIZE]).map(Some);
    let imagery = Fake { info: SourceInfo::new("white", 8), asked: Asked::default(), load };
    let mut settings = settings();
    (settings.workers, settings.max_screen_error) = (2, 30.0);
    let mut host = Host::new(hill_source(), Some(ImagerySource::new(imagery).unwrap()), settings);
    let (seen, frame_thread) = (Arc::new(Mutex::new(Vec::new())), std::thread::current().id());
    let record = seen.clone();
    host.scene.on_built(move |built| {
        assert_ne!(std::thread::current().id(), frame_thread);
        record.lock().unwrap().push(match built {
            Built::Mesh(mesh) => ("mesh", weak(mesh)),
            Built::Color(texture) => ("color", weak(texture)),
            Built::Normals(texture) => ("normals", weak(texture)),
            _ => unreachable!(),
        });
        // A hook that panics must cost no worker and no tile.
        std::panic::resume_unwind(Box::new(()));
    });
    let check = |host: &Host| {
        let seen = seen.lock().unwrap();
        let has = |kind, drawn| seen.iter().any(|seen| seen.0 == kind && seen.1.ptr_eq(&drawn));
        for tile in host.scene.tiles() {
            assert!(has("mesh", weak(tile.mesh)) && has("normals", weak(tile.normals)));
            assert!(has("color", weak(tile.color)));
        }
    };
    assert_eq!(host.settle_with(check).coverage(), 1.0);
    assert!(host.scene.tiles().all(|tile| tile.color.mips().next().unwrap()[..3] == [255; 3]));
    host.look(Geodetic::new(0.0, 0.0, 2e7), glam::Vec3::NEG_Y).settle_with(check);
    assert!(seen.lock().unwrap().iter().any(|seen| seen.1.strong_count() == 0));
}

#[test]
fn the_hook_ends_with_the_scene() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    let mut settings = settings();
    settings.workers = 2;
    let mut host = Host::new(hill_source(), None, settings);
    let called = Arc::new(AtomicBool::new(false));
    let held = called.clone();
    host.scene.on_built(move |_| {
        held.store(true, SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(200));
    });
    while !called.load(SeqCst) {
        host.update();
    }
    drop(host);
    assert_eq!(Arc::strong_count(&called), 1);
}
