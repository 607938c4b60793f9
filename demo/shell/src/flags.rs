//! The flags that every game has.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use geo_terrain::Placement;

use crate::place::{self, Place};

/// The terrain, the picture, the length of the run and its outputs.
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct Flags {
    /// `aws`, `generated`, `generated-mountains`, `generated-coast`, or the path or URL of a GeoTIFF, .hgt, .asc, heightmap, PMTiles, MBTiles, folder, template or
    /// TileJSON. Repeat it for layers, the top one first [default: aws, or generated when that is out of reach]
    #[arg(long, value_name = "SOURCE")]
    pub terrain: Vec<String>,
    /// `usgs`, `esri`, `none`, or a source of those kinds. Repeat it for layers [default with aws: esri if ARCGIS_API_KEY is
    /// set, else usgs; otherwise none]
    #[arg(long, value_name = "SOURCE")]
    pub imagery: Vec<String>,
    /// The coordinate system of a file that names none, such as EPSG:32612
    #[arg(long, value_name = "SYSTEM")]
    pub crs: Option<String>,
    /// The middle and the size in metres of a heightmap that does not say where it lies
    #[arg(long, value_name = "LON,LAT,WIDTH[,LENGTH]", allow_hyphen_values = true, value_parser = placement)]
    pub placement: Option<Placement>,
    /// The metres that a heightmap's black and white stand for
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = height_range)]
    pub height_range: Option<[f64; 2]>,
    /// Metres in the unit of a file's heights, if it names none: 0.3048 for feet [default: 1]
    #[arg(long, value_name = "METRES", value_parser = height_unit)]
    pub height_unit: Option<f64>,
    /// The number that stands for no data in a file that declares none
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true)]
    pub no_data: Option<f64>,
    /// Contact no host but loopback: use the cache, else the generated canyon
    #[arg(long)]
    pub offline: bool,
    /// Start near this place, which may also be written as 36.06N 112.11W [default: the game's home, or the terrain's middle]
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, value_parser = place::parse)]
    pub at: Option<Place>,
    /// [default: what the GPU can hold at a steady rate]
    #[arg(long, ignore_case = true)]
    pub quality: Option<Quality>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Where downloaded tiles are kept [default: the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Open no window, and step at a fixed 60 Hz
    #[arg(long)]
    pub headless: bool,
    /// Stop this long after the world has loaded, in simulated time [default when headless: 20]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = seconds)]
    pub seconds: Option<f64>,
    /// Headless: draw every Nth step [default: 1 with --frames, else only what a screenshot needs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub draw_every: Option<u32>,
    /// Save a PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// When, in seconds after the world has loaded [default: the game's best moment, else the end]
    #[arg(long, value_name = "S", requires = "screenshot", allow_hyphen_values = true, value_parser = seconds)]
    pub screenshot_at: Option<f64>,
    /// Save every drawn frame in this folder
    #[arg(long, value_name = "DIR")]
    pub frames: Option<PathBuf>,
    /// Write a JSON report at the end
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// The URLs of files that were dropped on the page. Each is terrain or imagery, in place of the flag's.
    #[arg(skip)]
    pub dropped: Vec<String>,
}

impl Flags {
    /// A page has its report once `seconds` have been played.
    pub(crate) fn wants_report(&self) -> bool {
        self.report.is_some() || cfg!(target_family = "wasm") && self.seconds.is_some()
    }
}

/// How much the picture may cost.
#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    /// For a software GPU.
    Low,
    /// For an integrated GPU.
    Medium,
    /// For a graphics card.
    High,
}

/// Parses finite numbers between commas. `form` says what was expected.
pub fn numbers<const N: usize>(text: &str, form: &str) -> Result<[f64; N], String> {
    let number = |part: &str| part.trim().parse::<f64>().ok().filter(|n| (*n as f32).is_finite());
    let parts: Option<Vec<f64>> = text.split(',').map(number).collect();
    parts.and_then(|parts| parts.try_into().ok()).ok_or_else(|| format!("expected {form}"))
}

/// Parses `HH:MM`.
pub fn hours(text: &str) -> Result<f32, String> {
    match text.split_once(':').map(|(h, m)| (h.parse::<u8>(), m.parse::<u8>())) {
        Some((Ok(h @ 0..24), Ok(m @ 0..60))) => Ok(f32::from(h) + f32::from(m) / 60.0),
        _ => Err("expected a time from 00:00 to 23:59".into()),
    }
}

/// Writes what [`hours`] parses.
pub fn clock_time(hours: f32) -> String {
    let minutes = (hours * 60.0).round() as u32;
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

fn placement(text: &str) -> Result<Placement, String> {
    let form =
        "a longitude, a latitude, a width in metres and perhaps a length, such as 7.66,45.98,4000";
    let square = numbers(text, form).map(|[lon, lat, width]| Placement::new(lon, lat, width));
    square.or_else(|_| {
        let [lon, lat, width, length] = numbers(text, form)?;
        let mut placement = Placement::new(lon, lat, width);
        placement.length = Some(length);
        Ok(placement)
    })
}

fn height_range(text: &str) -> Result<[f64; 2], String> {
    numbers(text, "the lowest and the highest height in metres, such as 1200,2600")
}

fn height_unit(text: &str) -> Result<f64, String> {
    let form = "the metres in a unit, such as 0.3048";
    numbers(text, form)
        .and_then(|[unit]| if unit > 0.0 { Ok(unit) } else { Err(format!("expected {form}")) })
}

fn size(text: &str) -> Result<[u32; 2], String> {
    match text.split_once(['x', 'X', '×']).map(|(w, h)| (w.parse(), h.parse())) {
        Some((Ok(width @ 1..), Ok(height @ 1..))) => Ok([width, height]),
        _ => Err("expected a width and a height of at least 1, such as 1920x1080".into()),
    }
}

fn seconds(text: &str) -> Result<f64, String> {
    let [seconds] = numbers(text, "a number of seconds")?;
    if seconds < 0.0 { Err("seconds cannot be negative".into()) } else { Ok(seconds) }
}
