//! The command line.

use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use geo_terrain::Landscape;
use physics_bridge::Orbit;
use shell::{Place, hours, numbers};

use super::world::{KnownLedge, ScriptKind};

/// Moonlight, heavy rain, the Grand Canyon's edge, and a fox that noses a huge ball over it.
#[derive(Parser, Clone, Debug)]
#[command(name = "demo", bin_name = "cargo xtask demo", version)]
pub struct CommandLine {
    #[command(flatten)]
    pub shell: shell::Flags,
    #[command(flatten, next_help_heading = "The fox's game")]
    pub game: Flags,
}

#[derive(Args, Clone, Debug)]
#[group(id = "game")]
pub struct Flags {
    /// Start the fox exactly at --at, facing this compass bearing
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, value_parser = degrees)]
    pub heading: Option<f32>,
    /// The ball's place, the bearing of its drop, and 1 or -1 for the side with the view [default: found near --at]
    #[arg(long, value_name = "LON,LAT,DEG,SIDE", allow_hyphen_values = true, value_parser = ledge)]
    pub ledge: Option<KnownLedge>,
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
    /// From 0 for a clear, dry sky to 1 for a storm; rain begins above 0.5 [default: 1, or fair with --rain 0]
    #[arg(long, value_name = "0..1", allow_hyphen_values = true, value_parser = share)]
    pub weather: Option<f32>,

    /// Whether a storm's lightning flashes [default: on]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub lightning: Option<bool>,

    /// The strength of made-up ledges and gullies where the terrain is too coarse to have any
    #[arg(long, value_name = "0..1", default_value = "1", allow_hyphen_values = true, value_parser = share)]
    pub relief: f32,

    /// Whether seas and lakes are water [default: on]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub water: Option<bool>,

    /// What covers the ground [default: by the imagery, the place and the height]
    #[arg(long, ignore_case = true, value_parser = landscape())]
    pub landscape: Option<Landscape>,

    /// The number of drops in the air [default: by quality and weather]
    #[arg(long, value_name = "DROPS", allow_hyphen_values = true, value_parser = drops)]
    pub rain: Option<u32>,
    /// Let a script play [default when headless: tour]
    #[arg(long, ignore_case = true)]
    pub script: Option<ScriptKind>,
}

fn share(text: &str) -> Result<f32, String> {
    let form = "a number from 0 to 1";
    let [share] = numbers(text, form)?;
    (0.0..=1.0).contains(&share).then_some(share as f32).ok_or(format!("expected {form}"))
}

fn landscape() -> impl TypedValueParser<Value = Landscape> {
    const NAMES: [&str; 5] = ["desert", "grassland", "forest", "alpine", "snow"];
    const KINDS: [Landscape; 5] = [
        Landscape::Desert,
        Landscape::Grassland,
        Landscape::Forest,
        Landscape::Alpine,
        Landscape::Snow,
    ];
    PossibleValuesParser::new(NAMES)
        .map(|name| KINDS[NAMES.iter().position(|it| it.eq_ignore_ascii_case(&name)).unwrap_or(0)])
}

impl Flags {
    /// The one setting that clouds, rain, wetness and ripples follow. With no drops, it does not rain.
    pub fn storminess(&self) -> f32 {
        /// Some clouds, and no rain.
        const FAIR: f32 = 0.2;
        match (self.weather, self.rain) {
            (weather, Some(0)) => weather.unwrap_or(FAIR).min(render_deferred::Weather::FIRST_RAIN),
            (weather, _) => weather.unwrap_or(1.0),
        }
    }

    /// The sky's weather.
    pub fn sky(&self) -> render_deferred::Weather {
        let mut weather = render_deferred::Weather::new(self.storminess());
        weather.flashes = self.lightning.unwrap_or(true);
        weather
    }
}

fn degrees(text: &str) -> Result<f32, String> {
    numbers(text, "an angle in degrees").map(|[angle]| angle.rem_euclid(360.0) as f32)
}

fn ledge(text: &str) -> Result<KnownLedge, String> {
    let form = "a longitude, a latitude, a bearing, and 1 or -1";
    let [lon, lat, outward, side] = numbers(text, form)?;
    if lon.abs() > 180.0 || lat.abs() > 90.0 || side.abs() != 1.0 {
        return Err(format!("expected {form}"));
    }
    Ok(KnownLedge {
        place: Place { lon, lat },
        outward: outward.rem_euclid(360.0) as f32,
        side: side as f32,
    })
}

fn orbit(text: &str) -> Result<Orbit, String> {
    let [yaw, pitch, distance] = numbers(text, "two angles and a distance, such as 40,10,7")?;
    let orbit = Orbit::new(yaw as f32, pitch as f32, distance as f32);
    if !Orbit::PITCHES.contains(&orbit.pitch) {
        return Err(format!("pitch {pitch} is not within {:?} degrees", Orbit::PITCHES));
    }
    if !Orbit::DISTANCES.contains(&orbit.distance) {
        return Err(format!("distance {distance} is not within {:?} metres", Orbit::DISTANCES));
    }
    Ok(orbit)
}

fn drops(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| "expected a whole number of drops, such as 200000".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<CommandLine, String> {
        CommandLine::try_parse_from(["demo"].into_iter().chain(line.split(' ')))
            .map_err(|e| e.to_string())
    }

    #[test]
    fn negative_numbers_work_as_typed() {
        let CommandLine { shell, game: flags } =
            parse("--at -112.1,-36.5 --heading -90 --camera -20,-5,8 --time 06:30").unwrap();
        assert_eq!(shell.at, Some(shell::Place { lon: -112.1, lat: -36.5 }));
        assert_eq!(flags.heading, Some(270.0));
        assert_eq!(flags.camera, Some(Orbit::new(-20.0, -5.0, 8.0)));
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
            ("--ledge 1,2,3,0", "and 1 or -1"),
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
