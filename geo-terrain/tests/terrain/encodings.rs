//! Images that could be taken for heights, and heights that could be taken for no data.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::*;
use image::{DynamicImage, ImageFormat};

/// 16 × 16 pixels of the Terrarium colour for 1,360 m, at quality 90.
const LOSSY_WEBP: &[u8] = b"\
    \x52\x49\x46\x46\x3e\x00\x00\x00\x57\x45\x42\x50\x56\x50\x38\x20\x32\x00\x00\x00\xd0\x01\
    \x00\x9d\x01\x2a\x10\x00\x10\x00\x00\xc0\x12\x25\xa0\x02\x74\xba\x01\xf8\x00\x03\xb0\x00\
    \xfe\xf7\xc4\x5f\xff\x7f\xaa\xf8\x33\xbf\x06\x77\xfd\xd1\xff\xeb\x80\xfc\xe0\x3f\x38\x0f\
    \xe5\x60\x00\x00";

fn stored_as(pixels: &[[u8; 4]], convert: fn(DynamicImage) -> DynamicImage) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    convert(image::load_from_memory(&png(pixels)).unwrap())
        .write_to(&mut bytes, ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

fn height_from(tiles: &[(u8, &[u8])]) -> Result<Option<(f64, u8)>, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (zoom, bytes) in tiles {
        write(folder.path(), &format!("{}.png", here(*zoom)), bytes);
    }
    elevation(&open(folder.path()).unwrap(), LON, LAT)
}

#[test]
fn lossy_grey_and_deep_images_are_imagery_and_not_heights() {
    let ramp: Vec<_> =
        (0..SIZE * SIZE).map(|i| 100 + (i % 50) as u8).map(|v| [v, v, v, 255]).collect();
    let level = [colour_of(1360.0, Encoding::Terrarium); SIZE * SIZE];
    let length = (LOSSY_WEBP.len() as u32 + 10).to_le_bytes();
    let extended =
        [b"RIFF", &length[..], b"WEBPVP8X\x0a\0\0\0\0\0\0\0\x0f\0\0\x0f\0\0", &LOSSY_WEBP[12..]];
    for (bytes, cause) in [
        (LOSSY_WEBP.to_vec(), "lossy"),
        (extended.concat(), "lossy"),
        (png(&ramp), "greyscale"),
        (stored_as(&level, |image| image.into_luma8().into()), "greyscale"),
        (stored_as(&ramp, |image| image.into_luma16().into()), "greyscale"),
        (stored_as(&level, |image| image.into_rgb16().into()), "16 bits"),
    ] {
        let refusal = height_from(&[(9, &bytes)]).unwrap_err().to_string();
        assert!(refusal.contains(cause) && refusal.contains(&here(9).to_string()), "{refusal}");
        assert!(ImageTile::decode(&bytes, &Limits::default()).is_ok());
    }
    let black = stored_as(&[[0, 0, 0, 255]; SIZE * SIZE], |image| image.into_luma8().into());
    assert_eq!(height_from(&[(9, &black), (8, &level_png(7.0))]), Ok(Some((7.0, 8))));
}

#[test]
fn a_tile_without_red_takes_its_encoding_from_an_ancestor() {
    let sea = png(&[colour_of(-4000.0, Encoding::TerrainRgb); SIZE * SIZE]);
    let coast = png(&[colour_of(5.0, Encoding::TerrainRgb); SIZE * SIZE]);
    let speckled: Vec<_> = (0..SIZE * SIZE).map(|i| [0, 0, i as u8 % 2, 255]).collect();
    for void in [&sea, &png(&speckled)] {
        assert_eq!(height_from(&[(12, void), (9, &level_png(777.0))]), Ok(Some((777.0, 9))));
    }
    assert_eq!(height_from(&[(12, &sea), (9, &coast)]), Ok(Some((-4000.0, 12))));
    assert_eq!(height_from(&[(12, &sea)]), Ok(Some((-4000.0, 12))));
    assert_eq!(height_from(&[(12, &png(&speckled))]), Ok(None));
}

#[test]
fn deep_sea_that_is_declared_as_terrarium_is_reported() {
    let sea = png(&[colour_of(-4000.0, Encoding::TerrainRgb); SIZE * SIZE]);
    let (folder, mut options) = (tempfile::tempdir().unwrap(), options());
    options.encoding = Some(Encoding::Terrarium);
    let open = || TerrainSource::open(folder.path().to_str().unwrap(), &options).unwrap();
    let is_wrong =
        |fault: &Error| matches!(fault, Error::WrongEncoding { found: Encoding::TerrainRgb, .. });
    for zoom in [11, 12] {
        write(folder.path(), &format!("{}.png", here(zoom)), &sea);
    }
    assert!(is_wrong(&elevation(&open(), LON, LAT).unwrap_err()));
    assert!(is_wrong(Host::of(open()).settle().scene.error().unwrap()));
    assert!(is_wrong(
        &HeightRaster::decode(&sea, options.encoding, &Limits::default()).unwrap_err()
    ));

    // Where an ancestor shows that the source is Terrarium, the same pixels are a void.
    write(folder.path(), &format!("{}.png", here(10)), level_png(777.0));
    assert_eq!(elevation(&open(), LON, LAT), Ok(Some((777.0, 10))));
}

#[test]
fn at_a_coarse_zoom_a_spike_goes_and_a_volcano_stays() {
    for (summit, expected) in [(8000.0, 1300.0), (4300.0, 4300.0)] {
        let (folder, mut image) =
            (tempfile::tempdir().unwrap(), [colour_of(1300.0, Encoding::Terrarium); SIZE * SIZE]);
        image[8 * SIZE + 8] = colour_of(summit, Encoding::Terrarium);
        write(folder.path(), &format!("{}.png", here(9)), png(&image));
        let (lon, lat) = Tiling::WebMercator.lon_lat(here(9), 8.5 / 16.0, 8.5 / 16.0);
        let (height, _) = elevation(&open(folder.path()).unwrap(), lon, lat).unwrap().unwrap();
        assert!((height - expected).abs() < 0.01, "{height}");
    }
}

#[test]
fn a_scene_that_lives_on_says_why_a_tile_failed() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &format!("{}.png", here(13)), level_png(700.0));
    write(folder.path(), &format!("{}.png", here(14)), LOSSY_WEBP);
    let mut host = Host::of(open(folder.path()).unwrap()).with_point(1.0);
    assert!(host.scene.last_fault().is_none() && host.settle().scene.error().is_none());
    assert!(host.scene.last_fault().unwrap().to_string().contains("lossy"));
    assert_eq!(host.scene.height_at(LON, LAT).unwrap().zoom, 13);
}
