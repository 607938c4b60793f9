//! The shapes and sizes of image tiles.

use crate::fixtures::*;
use geo_terrain::*;
use image::ImageFormat;

fn with_border<T>(size: usize, border: usize, at: impl Fn(f64, f64) -> T) -> Vec<T> {
    let side = size + 2 * border;
    let centre = |index: usize| (index as f64 - border as f64 + 0.5) / size as f64;
    (0..side * side).map(|i| at(centre(i % side), centre(i / side))).collect()
}

#[test]
fn heights_with_a_border_lie_where_those_without_do() {
    let slope = |u: f64, v: f64| 500.0 + 900.0 * u + 400.0 * v;
    for (size, border, encoding, format) in [
        (256, 1, Encoding::TerrainRgb, ImageFormat::Png),
        (256, 2, Encoding::Terrarium, ImageFormat::Png),
        (512, 1, Encoding::TerrainRgb, ImageFormat::WebP),
        (512, 2, Encoding::Terrarium, ImageFormat::Png),
        (1024, 2, Encoding::Terrarium, ImageFormat::Png),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let image = with_border(size, border, |u, v| colour_of(slope(u, v) as f32, encoding));
        let name = format!("{}.{}", here(12), format.extensions_str()[0]);
        write(folder.path(), &name, encode(&image, format));
        let service = ElevationService::new(open(folder.path()).unwrap()).unwrap();
        for (u, v) in [(0.004, 0.004), (0.3, 0.8), (0.996, 0.996)] {
            let (lon, lat) = Tiling::WebMercator.lon_lat(here(12), u, v);
            let height = service.request(lon, lat).wait().unwrap().unwrap().height;
            assert!((height - slope(u, v)).abs() < 0.06, "{height} in {size} + {border}");
        }
    }
}

#[test]
fn imagery_with_a_border_is_not_squeezed_into_its_tile() {
    let colour = |u: f64, v: f64| [(u * 256.0) as u8, (v * 256.0) as u8, 9, 255];
    let decode =
        |border| ImageTile::decode(&png(&with_border(256, border, colour)), &Limits::default());
    assert!(decode(1) == decode(0) && decode(2) == decode(0) && decode(0).is_ok());
}

#[test]
fn a_shape_or_format_that_cannot_be_read_is_named_and_final() {
    let level = colour_of(800.0, Encoding::Terrarium);
    let mut oblong = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(32, 16, level.into())
        .write_to(&mut oblong, ImageFormat::Png)
        .unwrap();
    let ramp = |side: usize| {
        let height = |i: usize| colour_of(800.0 + (i % side) as f32, Encoding::Terrarium);
        png(&(0..side * side).map(height).collect::<Vec<_>>())
    };
    for (bytes, cause) in [
        (ramp(300), "300 pixels"),
        (ramp(257), "257 pixels"),
        (oblong.into_inner(), "32 × 16"),
        (b"II*\0\x08\0\0\0".to_vec(), "TIFF"),
        (b"Lerc2 \x03\0\0\0".to_vec(), "LERC"),
        (vec![9; 65 * 65 * 2 + 2], "heightmap-1.0"),
    ] {
        let fault = HeightRaster::decode(&bytes, None, &Limits::default()).unwrap_err();
        assert!(matches!(fault, Error::Unreadable { .. }), "{fault}");
        assert!(fault.to_string().contains(cause), "{fault}");
    }
}

fn png_chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
    let mut crc = flate2::Crc::new();
    crc.update(&[name, body].concat());
    [&(body.len() as u32).to_be_bytes(), name, body, &crc.sum().to_be_bytes()].concat()
}

fn zlib(zeros: usize) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, &vec![0; zeros]).unwrap();
    encoder.finish().unwrap()
}

fn webp(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut body = b"WEBP".to_vec();
    for (name, content) in chunks {
        body.extend([&name[..], &(content.len() as u32).to_le_bytes(), content].concat());
    }
    [b"RIFF", &(body.len() as u32).to_le_bytes(), &body[..]].concat()
}

fn decode_within(bytes: &[u8], memory: u64) -> Result<ImageTile, Error> {
    let mut result = None;
    let used =
        allocation_counter::measure(|| result = Some(ImageTile::decode(bytes, &Limits::default())));
    assert!(used.bytes_max < memory, "{} bytes for {result:?}", used.bytes_max);
    result.unwrap()
}

#[test]
fn a_huge_image_is_refused_before_it_is_allocated() {
    let huge_png = |side: u32| {
        let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[8, 6, 0, 0, 0]].concat();
        [&b"\x89PNG\r\n\x1a\n"[..], &png_chunk(b"IHDR", &header), &png_chunk(b"IDAT", &zlib(99))]
            .concat()
    };
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(8, 8).write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
    let mut jpeg = jpeg.into_inner();
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].fill(0xfe);
    // A frame of 16,383 pixels a side, alone and on a canvas that claims 16.
    let frame = [&b"\x10\x02\0\x9d\x01\x2a\xff\x3f\xff\x3f"[..], &[0; 64]].concat();
    let canvas = b"\0\0\0\0\x0f\0\0\x0f\0\0";
    for bytes in [
        huge_png(22_000),
        huge_png(2_000_000_000),
        jpeg,
        webp(&[(b"VP8 ", &frame)]),
        webp(&[(b"VP8X", canvas), (b"VP8 ", &frame)]),
        webp(&[(b"VP8L", b"\x2f\xfe\xbf\xff\x0f\0\0\0")]),
    ] {
        let fault = decode_within(&bytes, 1 << 20).unwrap_err();
        assert!(matches!(fault, Error::TooLarge { limit: 1024, .. }), "{fault}");
    }
}

#[test]
fn what_a_png_carries_beside_its_pixels_is_not_inflated_without_bound() {
    let tile = level_png(5.0);
    let profile = png_chunk(b"iCCP", &[&b"p\0\0"[..], &zlib(80 << 20)].concat());
    let (header, rest) = tile.split_at(33);
    let image = decode_within(&[header, &profile, rest].concat(), 16 << 20);
    assert_eq!(image, ImageTile::decode(&tile, &Limits::default()));
}

#[test]
fn the_limit_on_bytes_holds_for_every_decoder() {
    let (mut limits, tile) = (Limits::default(), hill_png(here(12)));
    limits.bytes = tile.len() - 1;
    for fault in [
        ImageTile::decode(&tile, &limits).err(),
        HeightRaster::decode(&tile, None, &limits).err(),
        QuantizedMesh::decode(&tile, &limits).err(),
    ] {
        assert!(matches!(fault, Some(Error::TooLarge { unit: "bytes", .. })), "{fault:?}");
    }
}
