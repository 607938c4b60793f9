//! Turning the flags into terrain and imagery.

use std::path::PathBuf;

use anyhow::{Context, Result};
use geo_terrain::{Error, SourceOptions, Sources};
use tracing::info;

use crate::{Flags, Place};

/// A cache folder that the user named has to work. The default one may fail.
pub fn open(flags: &Flags, at: Place, home: Place) -> Result<Sources> {
    // geo-terrain's own TLS needs a recent processor, and `ring` runs on any. It is no fault if
    // a provider is installed already.
    #[allow(deprecated, reason = "it lacks post-quantum key exchange, which tiles can do without")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let default = directories::ProjectDirs::from("", "", "foxrain");
    let cache = flags.cache.clone().or(default.map(|dirs| dirs.cache_dir().to_owned()));
    open_with(flags, at, home, cache).or_else(|error| match error.downcast_ref() {
        Some(fault @ Error::Invalid { field, .. })
            if field == "cache folder" && flags.cache.is_none() =>
        {
            let mut sources = open_with(flags, at, home, None)?;
            sources.notify(format!("Playing without a tile cache: {fault}"));
            Ok(sources)
        }
        _ => Err(error),
    })
}

fn open_with(flags: &Flags, at: Place, home: Place, cache: Option<PathBuf>) -> Result<Sources> {
    let mut options = SourceOptions::default();
    options.offline = flags.offline;
    options.generated_at = generated_rim(at, home);
    options.api_key = std::env::var("ARCGIS_API_KEY").ok().filter(|key| !key.is_empty());
    options.cache_dir = cache;
    let has_key = options.api_key.is_some();

    let name = flags.terrain.as_deref().unwrap_or("aws");
    let sources = if name == "aws" {
        // A source that the user named never falls back.
        let fallback = flags.terrain.is_none().then_some("generated");
        Sources::reach(name, fallback, (at.lon, at.lat), options)
    } else {
        Sources::open(name, options)
    };
    let mut sources = sources.with_context(|| {
        // Any other name may hold a key.
        let flag = if name == "aws" { "--terrain aws" } else { "--terrain" };
        flags.at.map_or(flag.into(), |at| format!("{flag}, at {},{}", at.lon, at.lat))
    })?;
    if let Some(cause) = sources.last_failure().filter(|_| sources.is_fallback()) {
        info!("The default terrain is not to be had: {cause}");
    }

    let default = match (name == "aws" && !sources.is_fallback(), has_key) {
        (true, true) => "esri",
        (true, false) => "usgs",
        (false, _) => "none",
    };
    match flags.imagery.as_deref().unwrap_or(default) {
        "none" => {}
        imagery => sources.open_imagery(imagery).context("--imagery")?,
    }
    let imagery = sources.imagery.as_ref().map(|imagery| imagery.info().name.as_str());
    let imagery = imagery.unwrap_or("none, so colour comes from height and slope");
    info!("Terrain: {}. Imagery: {imagery}.", sources.terrain.info().name);
    Ok(sources)
}

/// The generated canyon stays at the game's home for every start within a degree of it, so that a
/// printed pose finds the same ground again. For a start further off it moves there.
fn generated_rim(at: Place, home: Place) -> (f64, f64) {
    let Place { lon, lat } = home;
    if (at.lon - lon).abs().max((at.lat - lat).abs()) <= 1.0 {
        (lon, lat)
    } else {
        (at.lon, at.lat)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generated_canyon_does_not_follow_a_pose_within_it() {
        let home = Place { lon: -112.1071, lat: 36.0608 };
        assert_eq!(generated_rim(Place { lon: -112.4, lat: 35.9 }, home), (-112.1071, 36.0608));
        assert_eq!(generated_rim(Place { lon: 7.6, lat: 45.9 }, home), (7.6, 45.9));
    }
}
