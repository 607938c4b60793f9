//! Made-up ground, as a source and as files.

use geo_terrain::*;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub const LON: f64 = -112.1071;
pub const LAT: f64 = 36.0608;
/// Small tiles keep the tests quick.
pub const SIZE: usize = 16;

/// Rolling ground with a 300 m cliff just east of [`LON`].
pub fn hills(lon: f64, lat: f64) -> f32 {
    let cliff = 150.0 * ((lon - LON - 0.002 + 0.001 * (lat * 900.0).sin()) * 3000.0).tanh();
    (1500.0
        + 200.0 * (lon * 40.0).sin() * (lat * 50.0).cos()
        + 6.0 * (lon * 2100.0).sin() * (lat * 1700.0).sin()
        - cliff) as f32
}

pub fn pixels<T>(tiling: Tiling, tile: TileId, size: usize, at: impl Fn(f64, f64) -> T) -> Vec<T> {
    let centre = |index: usize| (index as f64 + 0.5) / size as f64;
    let places = (0..size * size).map(|i| tiling.lon_lat(tile, centre(i % size), centre(i / size)));
    places.map(|(lon, lat)| at(lon, lat)).collect()
}

pub fn raster(tile: TileId) -> Result<Option<TerrainTile>, Error> {
    Ok(Some(TerrainTile::Raster(HeightRaster::new(
        SIZE,
        pixels(Tiling::WebMercator, tile, SIZE, hills),
    )?)))
}

pub type Asked = Arc<Mutex<Vec<TileId>>>;

pub struct Fake<F> {
    pub info: SourceInfo,
    pub asked: Asked,
    pub load: F,
}

impl<T, F: Fn(TileId) -> Result<Option<T>, Error> + Send + Sync + 'static> TileSource for Fake<F> {
    type Tile = T;

    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn load(&self, tile: TileId) -> Result<Option<T>, Error> {
        self.asked.lock().unwrap().push(tile);
        (self.load)(tile)
    }
}

pub fn fake(
    info: SourceInfo,
    load: impl Fn(TileId) -> Result<Option<TerrainTile>, Error> + Send + Sync + 'static,
) -> (TerrainSource, Asked) {
    let asked = Asked::default();
    (
        TerrainSource::new(Fake { info, asked: asked.clone(), load })
            .unwrap()
            .with_retry(eager(40)),
        asked,
    )
}

pub fn world() -> SourceInfo {
    SourceInfo::new("hills", 17)
}

pub fn hill_source() -> TerrainSource {
    fake(world(), raster).0
}

pub fn eager(attempts: u32) -> Retry {
    let mut retry = Retry::default();
    (retry.attempts, retry.first_delay) = (attempts, Duration::ZERO);
    retry
}

pub fn passing_fault() -> Error {
    Error::Transient { what: "the fake".into(), cause: "busy".into(), retry_after: None }
}

/// A repeatable number in 0..1.
pub fn dice(of: impl std::hash::Hash) -> f64 {
    use std::hash::BuildHasher;
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(of) as f64
        / u64::MAX as f64
}

pub fn options() -> SourceOptions {
    let mut options = SourceOptions::default();
    (options.offline, options.retry, options.timeout) = (true, eager(1), Duration::from_secs(120));
    options
}

pub fn colour_of(height: f32, encoding: Encoding) -> [u8; 4] {
    let number = match encoding {
        Encoding::Terrarium => (f64::from(height) + 32768.0) * 256.0,
        _ => (f64::from(height) + 10000.0) * 10.0,
    };
    ((number.round() as u32) << 8 | 255).to_be_bytes()
}

pub fn encode(pixels: &[[u8; 4]], format: image::ImageFormat) -> Vec<u8> {
    let (size, mut bytes) = (pixels.len().isqrt() as u32, std::io::Cursor::new(Vec::new()));
    image::DynamicImage::from(image::RgbaImage::from_raw(size, size, pixels.concat()).unwrap())
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    encode(pixels, image::ImageFormat::Png)
}

pub fn hill_png(tile: TileId) -> Vec<u8> {
    png(&pixels(Tiling::WebMercator, tile, SIZE, |lon, lat| {
        colour_of(hills(lon, lat), Encoding::Terrarium)
    }))
}

pub fn level_png(height: f32) -> Vec<u8> {
    png(&[colour_of(height, Encoding::Terrarium); SIZE * SIZE])
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), bytes).unwrap();
}

pub fn open(folder: &Path) -> Result<TerrainSource, Error> {
    TerrainSource::open(folder.to_str().unwrap(), &options())
}

pub fn here(zoom: u8) -> TileId {
    Tiling::WebMercator.tile_at(LON, LAT, zoom).unwrap()
}

pub fn elevation(source: &TerrainSource, lon: f64, lat: f64) -> Result<Option<(f64, u8)>, Error> {
    Ok(ElevationService::new(source.clone())?
        .request(lon, lat)
        .wait()?
        .map(|found| (found.height, found.zoom)))
}

/// Whether `small` is a descendant of `big`.
pub fn holds(big: TileId, small: TileId) -> bool {
    big.zoom < small.zoom
        && [small.x, small.y].map(|i| i >> (small.zoom - big.zoom)) == [big.x, big.y]
}
