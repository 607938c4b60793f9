//! Turning the flags into terrain and imagery.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use geo_terrain::{Error, ImagerySource, NetworkLog, Reach, SourceOptions, TerrainSource};
use tracing::{info, warn};

use crate::{Flags, Place};

/// How long the default source gets to answer before the generated canyon stands in.
const PATIENCE: Duration = Duration::from_secs(3);

/// What the flags name, or what stands in for it.
pub struct Sources {
    /// The heights.
    pub terrain: TerrainSource,
    /// The ground's colour.
    pub imagery: Option<ImagerySource>,
    pub(crate) log: NetworkLog,
    /// What the user should know about the choice.
    pub(crate) notices: Vec<String>,
}

impl Sources {
    /// A cache folder that the user named has to work. The default one may fail.
    pub(crate) fn open(flags: &Flags, at: Place, home: Place) -> Result<Self> {
        let default = directories::ProjectDirs::from("", "", "foxrain");
        let cache = flags.cache.clone().or(default.map(|dirs| dirs.cache_dir().to_owned()));
        Self::open_with(flags, at, home, cache).or_else(|error| match error.downcast_ref() {
            Some(fault @ Error::Invalid { field, .. })
                if field == "cache folder" && flags.cache.is_none() =>
            {
                let mut sources = Self::open_with(flags, at, home, None)?;
                sources.notify(format!("Playing without a tile cache: {fault}"));
                Ok(sources)
            }
            _ => Err(error),
        })
    }

    fn open_with(flags: &Flags, at: Place, home: Place, cache: Option<PathBuf>) -> Result<Self> {
        let mut options = SourceOptions::default();
        options.offline = flags.offline;
        options.generated_at = generated_rim(at, home);
        options.api_key = std::env::var("ARCGIS_API_KEY").ok().filter(|key| !key.is_empty());
        options.cache_dir = cache;

        let mut notices = Vec::new();
        let mut name = flags.terrain.as_deref().unwrap_or("aws");
        let cannot_open = || {
            flags.at.map_or("--terrain".into(), |at| format!("--terrain, at {},{}", at.lon, at.lat))
        };
        let mut terrain = TerrainSource::open(name, &options).with_context(cannot_open)?;
        if name == "aws" {
            match terrain.probe(at.lon, at.lat, PATIENCE) {
                Ok(Reach::Cached) if !options.offline => {
                    options.offline = true;
                    terrain = TerrainSource::open(name, &options)?;
                    notices.push(
                        "The terrain service is out of reach, so only cached tiles are shown."
                            .into(),
                    );
                }
                Ok(_) => {}
                Err(error) if flags.terrain.is_some() => {
                    return Err(error).context("--terrain aws");
                }
                Err(error) => {
                    info!("The default terrain is not to be had: {error}");
                    name = "generated";
                    terrain = TerrainSource::open(name, &options).context("--at")?;
                    let why = if flags.offline {
                        "Offline"
                    } else {
                        "The terrain service is out of reach"
                    };
                    notices.push(format!(
                        "{why}, and this place is not in the cache: showing a generated canyon."
                    ));
                }
            }
        }

        let default = match (name, &options.api_key) {
            ("aws", Some(_)) => "esri",
            ("aws", None) => "usgs",
            _ => "none",
        };
        let imagery =
            Some(flags.imagery.as_deref().unwrap_or(default)).filter(|&name| name != "none");
        let imagery = imagery
            .map(|name| ImagerySource::open(name, &options))
            .transpose()
            .context("--imagery")?;
        notices.extend(terrain.info().notice.clone());
        notices.extend(imagery.iter().filter_map(|imagery| imagery.info().notice.clone()));
        let pictures = imagery
            .as_ref()
            .map_or("none, so colour comes from height and slope", |i| &i.info().name);
        info!("Terrain: {}. Imagery: {pictures}.", terrain.info().name);
        for notice in &notices {
            warn!("{notice}");
        }
        Ok(Self { terrain, imagery, log: options.log, notices })
    }

    pub(crate) fn notify(&mut self, notice: String) {
        warn!("{notice}");
        self.notices.push(notice);
    }

    pub(crate) fn credits(&self) -> String {
        let imagery = self.imagery.as_ref().map(|imagery| ("Imagery", imagery.info()));
        let parts =
            [("Terrain", self.terrain.info())].into_iter().chain(imagery).map(|(kind, info)| {
                format!(
                    "{kind}: {}",
                    if info.credit.is_empty() { &info.name } else { &info.credit }
                )
            });
        parts.collect::<Vec<_>>().join(" · ")
    }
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
