//! From what the user typed to endpoints and their description.

use super::discover::{Found, Search};
use super::endpoint::Endpoint;
use super::manifest::Manifest;
use super::{Datum, SourceInfo, SourceOptions, folder, local, numbering};
use crate::Error;
use crate::net::Place;
use crate::net::url::is_url;
use crate::tiling::MAX_ZOOM;

/// The most manifests in a chain of `parentUrl`s.
const MOST_LAYERS: usize = 16;

/// One manifest's tiles.
pub(super) struct Layer {
    pub endpoint: Endpoint,
    pub manifest: Manifest,
    pub info: SourceInfo,
    /// Whether `info.max_zoom` is only a guess.
    pub open_ended: bool,
}

pub(super) struct Opened {
    pub top: Layer,
    /// The layers of quantized meshes that have what the top one lacks, nearest first.
    pub parents: Vec<Layer>,
}

/// As in a browser, space around a URL and backslashes for its slashes do no harm.
pub(super) fn normalise(place: &str) -> String {
    let spellings = [place.trim().to_owned(), place.trim().replace('\\', "/")];
    spellings
        .into_iter()
        .find(|url| is_url(url))
        .unwrap_or_else(|| local::without_file_scheme(place))
}

/// `place` is a template, a manifest or a folder, on disk or on a server.
pub(super) async fn open(
    place: &str,
    options: &SourceOptions,
    default_max_zoom: u8,
) -> Result<Opened, Error> {
    let place = normalise(place);
    let search = Search::new(options);
    let (mut top, mut next) =
        open_layer(&search, &Place::new(&place), None, default_max_zoom).await?;
    let mut parents: Vec<Layer> = Vec::new();
    while let Some(parent) = next {
        let refuse = |cause: &str| Err(Error::malformed(&top.info.name, cause));
        if parents.len() + 1 == MOST_LAYERS {
            return refuse(&format!(
                "its `parentUrl`s go in a circle, or past the limit of {MOST_LAYERS} layers"
            ));
        }
        let opened = open_layer(&search, &parent, Some(&place), default_max_zoom).await;
        let (layer, following) = match opened.map_err(blame_parent) {
            Ok(opened) => opened,
            Err(fault) if can_do_without(parents.last().unwrap_or(&top), &parent) => {
                let notices = top.info.notice.take().into_iter().chain([fault.to_string()]);
                top.info.notice = Some(notices.collect::<Vec<_>>().join("; "));
                break;
            }
            Err(fault) => return Err(fault),
        };
        if !layer.info.meshes || layer.info.tiling != top.info.tiling {
            return refuse("its `parentUrl` leads to tiles of another format or projection");
        }
        parents.push(layer);
        next = following;
    }
    Ok(Opened { top, parents })
}

/// Offline, what the cache lacks is absent. And Cesium never opens the parent of a layer that does not list its tiles.
fn can_do_without(Layer { endpoint, manifest, .. }: &Layer, parent: &Place) -> bool {
    is_url(&parent.text) && endpoint.http.is_cut_off(&parent.text)
        || manifest.available.is_none() && manifest.metadata_availability.is_none()
}

fn blame_parent(mut fault: Error) -> Error {
    if let Error::Unreadable { what, .. }
    | Error::Malformed { what, .. }
    | Error::Transient { what, .. }
    | Error::NoTiles { what, .. }
    | Error::KeyRejected { what, .. }
    | Error::Invalid { field: what, .. } = &mut fault
    {
        what.push_str(" (the `parentUrl`)");
    }
    fault
}

/// Also gives the layer's parent. `typed` is the user's own URL or path, if this layer is a parent itself.
async fn open_layer(
    search: &Search<'_>,
    place: &Place,
    typed: Option<&str>,
    default_max_zoom: u8,
) -> Result<(Layer, Option<Place>), Error> {
    let options = search.options;
    let mut endpoint = Endpoint::new(options)?;
    if let Some(typed) = typed {
        endpoint.prepare(typed, options)?;
    }
    endpoint.prepare(&place.text, options)?;
    let found = search.find(&endpoint, place, typed.is_some()).await;
    let Found { mut manifest, mut templates, parent } =
        found.map_err(|fault| endpoint.http.secrets.hide_in_name(fault))?;
    let name = endpoint.name_of(&place.text);

    // Paths are tried in turn, so one folder that exists is enough.
    let check =
        |template: &Place| (!is_url(&template.text)).then(|| local::root(&template.text).err())?;
    let first_fault = check(&templates[0]);
    templates.retain(|template| check(template).is_none());
    if let Some(fault) = first_fault.filter(|_| templates.is_empty()) {
        return Err(endpoint.http.secrets.hide_in_name(fault));
    }
    for template in &templates {
        endpoint.prepare(&template.text, options)?;
    }
    let first = &templates[0].text;
    let folder = (!is_url(first) && local::starts_with_zooms(first)).then(|| local::root(first));
    let folder = folder.transpose()?;
    numbering::settle(&mut manifest, folder).map_err(|fault| fault.at(&name))?;
    if let Some((least, greatest)) = folder.and_then(folder::zooms) {
        manifest.minzoom.get_or_insert(least.saturating_add_signed(-manifest.zoom_offset));
        manifest.maxzoom.get_or_insert(greatest.saturating_add_signed(-manifest.zoom_offset));
    }

    let listed = manifest.available.as_ref().and_then(|levels| levels.len().checked_sub(1));
    let declared = manifest.maxzoom.or(listed.map(|deepest| deepest.min(MAX_ZOOM.into()) as u8));
    let max_zoom = declared.into_iter().chain(options.max_zoom).min();
    let mut info = describe(&manifest, name, max_zoom, default_max_zoom, options);
    if manifest.bounds.is_none() {
        (info.focus, info.middle) =
            folder.and_then(|folder| folder::whereabouts(folder, &manifest)).unzip();
    }
    (endpoint.tms, endpoint.zoom_offset) = (manifest.rows_from_south, manifest.zoom_offset);
    endpoint.rows_from_above_pole = manifest.rows_from_above_pole;
    endpoint.templates = templates;
    Ok((Layer { endpoint, manifest, info, open_ended: max_zoom.is_none() }, parent))
}

pub(super) fn describe(
    manifest: &Manifest,
    name: String,
    max_zoom: Option<u8>,
    default_max_zoom: u8,
    options: &SourceOptions,
) -> SourceInfo {
    let min_zoom = manifest.minzoom.unwrap_or(0);
    let mut info =
        SourceInfo::new(name, max_zoom.unwrap_or(default_max_zoom.max(min_zoom)).min(MAX_ZOOM));
    info.min_zoom = min_zoom;
    info.credit = manifest.credit.clone();
    info.tiling = manifest.tiling();
    info.meshes = manifest.meshes;
    info.bounds = manifest.bounds.unwrap_or(info.bounds);
    info.datum =
        options.datum.unwrap_or(if info.meshes { Datum::Ellipsoid } else { Datum::SeaLevel });

    let mut notices = Vec::new();
    // Some manifests of quantized meshes carry the name of the format before it.
    if manifest.heightmap {
        notices
            .push("heightmap-1.0 is not supported; the tiles are read as quantized meshes".into());
    }
    if !manifest.ignored.is_empty() {
        let names = manifest.ignored.join("`, `");
        notices.push(format!(
            "the manifest of {} has invalid values, which are ignored: `{names}`",
            info.name
        ));
    }
    info.notice = (!notices.is_empty()).then(|| notices.join("; "));
    info
}
