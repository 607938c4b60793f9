//! Several sources as one, each showing where those above it have no data.

mod feather;
mod heights;
mod imagery;
mod layer;
mod sea_floor;

pub(super) use heights::HeightStack;
pub(super) use imagery::ImageStack;
pub(super) use sea_floor::SeaFloor;

use super::{Feed, Loader, SourceInfo, layers};
use crate::{Error, Tiling};

const TILING: Tiling = Tiling::WebMercator;
/// A stack's tiles are `2^TILE_BITS` pixels wide.
const TILE_BITS: u8 = 8;
/// A tile's cost grows quickly with the layers that end in it.
const MOST_LAYERS: usize = 8;

/// Puts the layers in the order given, except that none lies under a wider one that would hide it whole and is no finer.
pub(super) fn arrange<T>(
    given: impl IntoIterator<Item = T>,
    info: impl Fn(&T) -> &SourceInfo,
) -> Result<Vec<T>, Error> {
    let mut layers: Vec<T> = Vec::new();
    for layer in given {
        let own = info(&layer);
        let hides = |above: &SourceInfo| {
            let is_worldwide = |info: &SourceInfo| info.width() >= 359.0;
            let [west, south, east, north] = own.bounds;
            above.covers(west, south)
                && above.covers(east, north)
                && !is_worldwide(own)
                && above.width() > own.width()
                && (is_worldwide(above) || above.max_zoom < own.max_zoom)
        };
        let place = layers.iter().position(|above| hides(info(above))).unwrap_or(layers.len());
        layers.insert(place, layer);
        if layers.len() > MOST_LAYERS {
            return Err(Error::invalid(
                "layers",
                format!("there are more than {MOST_LAYERS}; put sheets of one kind in a folder"),
            ));
        }
    }
    if layers.is_empty() { Err(Error::invalid("layers", "there are none")) } else { Ok(layers) }
}

/// The zoom of a stack whose tiles are as fine as a layer's at `zoom`.
fn stack_zoom(info: &SourceInfo, zoom: u8) -> u8 {
    (zoom + u8::from(info.tiling != TILING)).min(crate::tiling::MAX_ZOOM)
}

fn describe<T>(feeds: &[&Feed<T>]) -> SourceInfo {
    let own = |feed: &Feed<T>| {
        let mut info = feed.info.clone();
        info.max_zoom = stack_zoom(&info, info.max_zoom);
        if info.credit.is_empty() {
            info.credit.clone_from(&info.name);
        }
        info
    };
    let mut info = own(feeds[0]);
    (info.focus, info.middle) = (info.focus.or(Some(info.bounds)), Some(info.middle()));
    for feed in &feeds[1..] {
        layers::merge(&mut info, &own(feed));
        info.name = format!("{} over {}", info.name, feed.info.name);
        info.has_exact_voids &= feed.info.has_exact_voids;
    }
    (info.tiling, info.meshes) = (TILING, false);
    info
}

/// A feed that waits, retries and runs its jobs as its layers do.
fn feed<T: 'static>(
    info: SourceInfo,
    loader: impl Loader<T>,
    layers: &[&Feed<T>],
) -> Result<Feed<T>, Error> {
    let hosted = layers.iter().find(|layer| layer.runner.is_hosts()).unwrap_or(&layers[0]);
    let mut endpoints: Vec<_> = layers.iter().flat_map(|layer| layer.endpoints.clone()).collect();
    endpoints.sort_by_key(|endpoint| !endpoint.is_remote());
    Ok(Feed {
        retry: layers[0].retry,
        runner: hosted.runner.clone(),
        waits: layers.iter().any(|layer| layer.waits),
        may_block: layers.iter().all(|layer| layer.may_block),
        endpoints,
        ..Feed::new(info, loader)?
    })
}
