//! Doing without a terrain service that is out of reach.

use super::Sources;
use crate::task::block_on;
use crate::{Deferred, Error, Reach, SourceOptions, TerrainSource};
use std::time::Duration;

/// How long a service gets to answer. Someone is looking at an empty window meanwhile.
const PATIENCE: Duration = Duration::from_secs(3);

impl Sources {
    /// Opens `terrain`, and gives its server three seconds to answer for the place `(lon, lat)`.
    ///
    /// If it does not, the disk cache serves alone, provided that it holds that place. Otherwise
    /// `fallback` stands in, and with none the cause is the error. Either choice leaves a notice.
    pub fn reach(
        terrain: &str,
        fallback: Option<&str>,
        place: (f64, f64),
        options: SourceOptions,
    ) -> Result<Self, Error> {
        block_on(Self::reaching(terrain, fallback, place, options))?
    }

    /// [`Self::reach`] without blocking.
    pub fn start_reach(
        terrain: &str,
        fallback: Option<&str>,
        place: (f64, f64),
        options: SourceOptions,
    ) -> Deferred<Self> {
        let (terrain, fallback) = (terrain.to_owned(), fallback.map(str::to_owned));
        Deferred::start(&options.runner(), async move {
            Self::reaching(&terrain, fallback.as_deref(), place, options).await
        })
    }

    async fn reaching(
        terrain: &str,
        fallback: Option<&str>,
        (lon, lat): (f64, f64),
        mut options: SourceOptions,
    ) -> Result<Self, Error> {
        let probed = match TerrainSource::opening(terrain, &options).await {
            Ok(source) => source.feed.probe(lon, lat, PATIENCE).await.map(|reach| (reach, source)),
            Err(fault) if fault.is_passing() => Err(fault),
            // A mistake in the name or the options is for the host to put right.
            Err(mistake) => return Err(mistake),
        };
        match (probed, fallback) {
            (Ok((Reach::Cached, _)), _) if !options.offline => {
                options.offline = true;
                let mut sources =
                    Self::new(TerrainSource::opening(terrain, &options).await?, options);
                sources
                    .notify("The terrain service is out of reach, so only cached tiles are shown.");
                Ok(sources)
            }
            (Ok((_, source)), _) => Ok(Self::new(source, options)),
            (Err(fault), None) => Err(fault),
            (Err(fault), Some(fallback)) => {
                let why = if options.offline {
                    "Offline, and this place is not in the cache".to_owned()
                } else if fault.is_passing() {
                    "The terrain service is out of reach, and this place is not in the cache".into()
                } else {
                    format!("The terrain cannot be had ({fault})")
                };
                let mut sources =
                    Self::new(TerrainSource::opening(fallback, &options).await?, options);
                let name = &sources.terrain.info().name;
                let shown = if fallback == "generated" { "a generated canyon" } else { name };
                sources.notify(format!("{why}: showing {shown}."));
                sources.is_fallback = true;
                Ok(sources)
            }
        }
    }

    /// Whether the terrain is the fallback that [`Self::reach`] was given.
    pub fn is_fallback(&self) -> bool {
        self.is_fallback
    }
}
