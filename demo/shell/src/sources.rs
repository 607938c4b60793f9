//! Turning the flags into terrain and imagery.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Poll, Waker};

use anyhow::{Context, Result, anyhow, ensure};
use geo_terrain::{Deferred, Error, ImagerySource, SourceOptions, Sources, TerrainSource};
use tracing::info;

use crate::{Flags, Place};

/// Moves on a future that has no waker, such as [`open`]. Call it once a frame.
pub fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut std::task::Context::from_waker(Waker::noop()))
}

async fn result_of<T: Send + 'static>(mut call: Deferred<T>) -> Result<T, Error> {
    poll_fn(|_| if call.poll().is_some() { Poll::Ready(()) } else { Poll::Pending }).await;
    call.wait()
}

/// A cache folder that the user named has to work. The default one, in `options`, may fail.
pub async fn open(flags: &Flags, home: Place, mut options: SourceOptions) -> Result<Sources> {
    let error = match open_with(flags, home, options.clone()).await {
        Ok(sources) => return Ok(sources),
        Err(error) => error,
    };
    match error.downcast_ref() {
        Some(fault @ Error::Invalid { field, .. })
            if field == "cache folder" && flags.cache.is_none() =>
        {
            options.cache_dir = None;
            let mut sources = open_with(flags, home, options).await?;
            sources.notify(format!("Playing without a tile cache: {fault}"));
            Ok(sources)
        }
        _ => Err(error),
    }
}

/// Where the game starts.
pub fn start(flags: &Flags, home: Place, sources: &Sources) -> Place {
    let (lon, lat) = sources.terrain.info().start_near(home.lon, home.lat);
    flags.at.unwrap_or(Place { lon, lat })
}

async fn open_with(flags: &Flags, home: Place, mut options: SourceOptions) -> Result<Sources> {
    let at = flags.at.unwrap_or(home);
    options.offline = flags.offline;
    options.generated_at = generated_rim(at, home);
    (options.crs, options.placement) = (flags.crs.clone(), flags.placement);
    (options.height_range, options.height_unit) = (flags.height_range, flags.height_unit);
    options.no_data = flags.no_data;
    let has_key = options.api_key.is_some();
    let (dropped_terrain, dropped_imagery) = open_dropped(&flags.dropped, &options).await?;

    let is_aws =
        dropped_terrain.is_empty() && (flags.terrain.is_empty() || flags.terrain == ["aws"]);
    let mut sources = if is_aws {
        // A source that the user named never falls back.
        let fallback = flags.terrain.is_empty().then_some("generated");
        let sources =
            result_of(Sources::start_reach("aws", fallback, (at.lon, at.lat), options)).await;
        sources.with_context(|| {
            flags.at.map_or("--terrain aws".into(), |at| {
                format!("--terrain aws, at {},{}", at.lon, at.lat)
            })
        })?
    } else {
        let layers = match dropped_terrain.is_empty() {
            true => {
                open_each("--terrain", &flags.terrain, |name| {
                    TerrainSource::start_open(name, &options)
                })
                .await?
            }
            false => dropped_terrain,
        };
        Sources::new(TerrainSource::layered(layers).context("--terrain")?, options)
    };
    flags
        .at
        .map_or(Ok(()), |at| sources.terrain.info().check_place(at.lon, at.lat))
        .context("--at")?;
    if let Some(cause) = sources.last_failure().filter(|_| sources.is_fallback()) {
        info!("The default terrain is not to be had: {cause}");
    }

    let has_aws = if is_aws {
        !sources.is_fallback()
    } else {
        flags.dropped.is_empty() && flags.terrain.iter().any(|name| name == "aws")
    };
    let mut names = flags.imagery.clone();
    if names.is_empty() && has_aws {
        names.push(if has_key { "esri" } else { "usgs" }.into());
    }
    names.retain(|name| name != "none");
    let layers = match dropped_imagery.is_empty() {
        true => {
            open_each("--imagery", &names, |name| {
                ImagerySource::start_open(name, sources.options())
            })
            .await?
        }
        false => dropped_imagery,
    };
    if !layers.is_empty() {
        sources.set_imagery(ImagerySource::layered(layers).context("--imagery")?);
    }
    let imagery = sources.imagery.as_ref().map(|imagery| imagery.info().name.as_str());
    let imagery = imagery.unwrap_or("none, so colour comes from height and slope");
    info!("Terrain: {}. Imagery: {imagery}.", sources.terrain.info().name);
    Ok(sources)
}

/// An error names the flag and not its value, which may hold a key.
async fn open_each<T: Send + 'static>(
    flag: &str,
    names: &[String],
    start: impl Fn(&str) -> Deferred<T>,
) -> Result<Vec<T>> {
    let mut layers = Vec::new();
    for (nth, call) in (1..).zip(names.iter().map(|name| start(name)).collect::<Vec<_>>()) {
        let which = || if names.len() == 1 { flag.into() } else { format!("{flag} number {nth}") };
        layers.push(result_of(call).await.map_err(with_remedy).with_context(which)?);
    }
    Ok(layers)
}

/// Names the flag that gives what a file lacks.
fn with_remedy(fault: Error) -> anyhow::Error {
    match &fault {
        Error::Invalid { field, cause, .. }
            if ["crs", "placement", "height_range"].contains(&&**field) =>
        {
            anyhow!("{cause} (see --{})", field.replace('_', "-"))
        }
        _ => fault.into(),
    }
}

/// Each file is terrain unless it is a picture. The notes beside a raster are found by its name.
async fn open_dropped(
    urls: &[String],
    options: &SourceOptions,
) -> Result<(Vec<TerrainSource>, Vec<ImagerySource>)> {
    let is_note = |url: &&String| {
        let ending = url.rsplit('.').next().unwrap_or_default().to_lowercase();
        ["prj", "xml", "ovr", "wld", "tfw", "tifw", "pgw", "pngw", "jgw", "jpgw"]
            .contains(&&*ending)
    };
    let (mut terrain, mut imagery) = (Vec::new(), Vec::new());
    for url in urls.iter().filter(|url| !is_note(url)) {
        match result_of(TerrainSource::start_open(url, options)).await {
            Err(Error::Invalid { field, .. }) if field == "terrain" => {
                imagery.push(
                    result_of(ImagerySource::start_open(url, options))
                        .await
                        .map_err(with_remedy)?,
                );
            }
            opened => terrain.push(opened.map_err(with_remedy)?),
        }
    }
    ensure!(
        urls.is_empty() || terrain.len() + imagery.len() > 0,
        "drop such a note together with its raster"
    );
    Ok((terrain, imagery))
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
