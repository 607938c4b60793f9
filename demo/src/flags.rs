//! The command line.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::world::{Orbit, Place, ScriptKind};

/// Moonlight, heavy rain, the Grand Canyon's edge, and a fox that noses a huge ball over it.
#[derive(Parser, Clone, Debug)]
#[command(name = "demo", bin_name = "cargo xtask demo", version)]
pub struct Flags {
    /// `aws`, `generated`, a tile folder, a {z}/{x}/{y} template, or the path or URL of a TileJSON
    /// or layer.json [default: aws, or generated when that is out of reach]
    #[arg(long, value_name = "SOURCE")]
    pub terrain: Option<String>,
    /// `usgs`, `esri`, `none`, or a folder, template or TileJSON [default with aws: esri if ARCGIS_API_KEY is
    /// set, else usgs; otherwise none]
    #[arg(long, value_name = "SOURCE")]
    pub imagery: Option<String>,
    /// Contact no host but loopback: use the cache, else the generated canyon
    #[arg(long)]
    pub offline: bool,
    /// Start near this place [default: Mather Point]
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, value_parser = place)]
    pub at: Option<Place>,
    /// Start the fox exactly at --at, facing this compass bearing
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, value_parser = degrees)]
    pub heading: Option<f32>,
    /// The camera's compass bearing, its angle above the fox and its distance in metres
    #[arg(long, value_name = "YAW,PITCH,DIST", allow_hyphen_values = true, value_parser = orbit)]
    pub camera: Option<Orbit>,
    /// Move the world's origin whenever the fox is 2 km from it
    #[arg(long)]
    pub reanchor: bool,
    /// Another skinned glTF, with clips named idle (or survey), walk and run
    #[arg(long, value_name = "FILE")]
    pub fox: Option<PathBuf>,
    /// Local solar time [default: just after dusk]
    #[arg(long, value_name = "HH:MM", value_parser = hours)]
    pub time: Option<f32>,
    /// The number of drops in the air [default: by quality]
    #[arg(long, value_name = "DROPS", allow_hyphen_values = true, value_parser = drops)]
    pub rain: Option<u32>,
    /// [default: high, or less on a software GPU]
    #[arg(long)]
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
    /// Let a script play [default when headless: tour]
    #[arg(long)]
    pub script: Option<ScriptKind>,
    /// Stop this long after the world has loaded, in simulated time [default when headless: 20]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = seconds)]
    pub seconds: Option<f64>,
    /// Headless: draw every Nth step [default: 1 with --frames, else only what a screenshot needs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub draw_every: Option<u32>,
    /// Save a PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// When, in seconds after the world has loaded [default: the tour's first push, else the end]
    #[arg(long, value_name = "S", requires = "screenshot", allow_hyphen_values = true, value_parser = seconds)]
    pub screenshot_at: Option<f64>,
    /// Save every drawn frame in this folder
    #[arg(long, value_name = "DIR")]
    pub frames: Option<PathBuf>,
    /// Write a JSON report at the end
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

/// How much the picture may cost.
#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For a software GPU.
    Low,
    /// For an integrated GPU.
    Medium,
    /// For a graphics card.
    High,
}

fn numbers<const N: usize>(text: &str, form: &str) -> Result<[f64; N], String> {
    let number = |part: &str| part.trim().parse::<f64>().ok().filter(|n| (*n as f32).is_finite());
    let parts: Option<Vec<f64>> = text.split(',').map(number).collect();
    parts.and_then(|parts| parts.try_into().ok()).ok_or_else(|| format!("expected {form}"))
}

fn place(text: &str) -> Result<Place, String> {
    let [lon, lat] = numbers(text, "longitude and latitude in degrees, such as -112.1071,36.0608")?;
    if lat.abs() > 90.0 {
        return Err(format!("latitude {lat} is not within -90 to 90; longitude comes first"));
    }
    if lon.abs() > 180.0 {
        return Err(format!("longitude {lon} is not within -180 to 180"));
    }
    Ok(Place { lon, lat })
}

fn degrees(text: &str) -> Result<f32, String> {
    numbers(text, "an angle in degrees").map(|[angle]| angle.rem_euclid(360.0) as f32)
}

fn orbit(text: &str) -> Result<Orbit, String> {
    let [yaw, pitch, distance] = numbers(text, "two angles and a distance, such as 40,10,7")?;
    let orbit = Orbit { yaw: yaw as f32, pitch: pitch as f32, distance: distance as f32 };
    if !Orbit::PITCHES.contains(&orbit.pitch) {
        return Err(format!("pitch {pitch} is not within {:?} degrees", Orbit::PITCHES));
    }
    if !Orbit::DISTANCES.contains(&orbit.distance) {
        return Err(format!("distance {distance} is not within {:?} metres", Orbit::DISTANCES));
    }
    Ok(orbit)
}

fn hours(text: &str) -> Result<f32, String> {
    match text.split_once(':').map(|(h, m)| (h.parse::<u8>(), m.parse::<u8>())) {
        Some((Ok(h @ 0..24), Ok(m @ 0..60))) => Ok(f32::from(h) + f32::from(m) / 60.0),
        _ => Err("expected a time from 00:00 to 23:59".into()),
    }
}

fn drops(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| "expected a whole number of drops, such as 200000".into())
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Flags, String> {
        Flags::try_parse_from(["demo"].into_iter().chain(line.split(' ')))
            .map_err(|e| e.to_string())
    }

    #[test]
    fn negative_numbers_work_as_typed() {
        let flags =
            parse("--at -112.1,-36.5 --heading -90 --camera -20,-5,8 --time 06:30").unwrap();
        assert_eq!(flags.at, Some(Place { lon: -112.1, lat: -36.5 }));
        assert_eq!(flags.heading, Some(270.0));
        assert_eq!(flags.camera, Some(Orbit { yaw: -20.0, pitch: -5.0, distance: 8.0 }));
        assert_eq!(flags.time, Some(6.5));
    }

    #[test]
    fn a_bad_value_is_refused_with_its_cause() {
        for (line, cause) in [
            ("--at 36.06,-112.1", "longitude comes first"),
            ("--at 200,10", "longitude 200"),
            ("--at nan,1", "expected longitude"),
            ("--at 1,2,3", "expected longitude"),
            ("--camera 0,95,5", "pitch 95"),
            ("--camera 0,5,0", "distance 0"),
            ("--camera 1e300,5,5", "expected two angles"),
            ("--time 24:00", "00:00 to 23:59"),
            ("--size 0x10", "at least 1"),
            ("--seconds -1", "negative"),
            ("--rain -5", "whole number"),
            ("--draw-every 0", "--draw-every"),
            ("--screenshot-at 3", "--screenshot <FILE>"),
        ] {
            let message = parse(line).unwrap_err();
            assert!(message.contains(cause), "{line}: {message}");
        }
    }
}
