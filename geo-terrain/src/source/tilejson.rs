//! TileJSON, and the `layer.json` of quantized meshes, which is a dialect of it.

use super::json::{self, Fields};
use super::manifest::{Bounds, Manifest, Range, WHAT};
use crate::net::Secrets;
use crate::net::url::{LONGEST_URL, Parts};
use crate::{Encoding, Error, SourceInfo, TileId};
use serde_json::Value;

/// The most templates in `tiles`. They are mirrors of one another.
const MOST_TEMPLATES: usize = 64;
/// The most bytes in `attribution`. A longer one counts as invalid.
const LONGEST_ATTRIBUTION: usize = 256 << 10;
/// The greatest zoom that TileJSON allows.
const DEEPEST_ZOOM: u8 = 30;
const IMAGE_EXTENSIONS: [&str; 4] = ["png", "webp", "jpg", "jpeg"];
/// The extensions of quantized meshes that are of use, in the order in which they are asked for.
const WANTED_EXTENSIONS: [&str; 2] = ["octvertexnormals", "metadata"];

pub(super) fn parse(text: &str) -> Result<Manifest, Error> {
    let mut fields = Fields::parse(text).map_err(|cause| Error::malformed(WHAT, cause))?;
    let mut manifest = Manifest::of(templates(&mut fields)?);
    manifest.check_templates()?;
    read_layers(&mut fields, &mut manifest)?;
    read_format(&mut fields, &mut manifest)?;
    read_extent(&mut fields, &mut manifest);

    let mut own_keys = Secrets::default();
    manifest.references().for_each(|reference| own_keys.learn_from(reference));
    let is_short = |value| json::text(value).filter(|text| text.len() <= LONGEST_ATTRIBUTION);
    let attribution = fields.read("attribution", is_short).unwrap_or_default();
    manifest.credit = own_keys.hide(&plain_text(&attribution));
    manifest.ignored = fields.invalid;
    Ok(manifest)
}

fn templates(fields: &mut Fields) -> Result<Vec<String>, Error> {
    let templates = fields.read("tiles", |tiles| json::list(tiles, json::text)).unwrap_or_default();
    if templates.is_empty() {
        return Err(Error::malformed(WHAT, "`tiles` is missing, empty or not a list of URLs"));
    }
    if templates.len() > MOST_TEMPLATES {
        return Err(Error::too_large(WHAT, MOST_TEMPLATES, "templates"));
    }
    let version = fields.read("version", json::text).unwrap_or_else(|| "1.0.0".into());
    let fill = |template: &String| {
        let added = template.matches("{version}").count().saturating_mul(version.len());
        check_length(template.len().saturating_add(added))?;
        Ok(template.trim().replace("{version}", &version))
    };
    templates.iter().map(fill).collect()
}

fn check_length(url: usize) -> Result<(), Error> {
    if url > LONGEST_URL {
        Err(Error::too_large(WHAT, LONGEST_URL, "bytes in a URL"))
    } else {
        Ok(())
    }
}

/// The fields that only `layer.json` has.
fn read_layers(fields: &mut Fields, manifest: &mut Manifest) -> Result<(), Error> {
    let range = |mut range: Value| -> Option<Range> {
        let ends =
            ["startX", "startY", "endX", "endY"].map(|end| range.get_mut(end).map(Value::take));
        let ends: [i64; 4] = json::numeric(ends.into_iter().collect::<Option<_>>()?)?;
        // Rounding at the edge of the map leaves -1 in some files.
        Some(ends.map(|end| end.clamp(0, u32::MAX.into()) as u32))
    };
    let available = fields.read("available", |levels| json::list(levels, |l| json::list(l, range)));
    manifest.metadata_availability =
        fields.read("metadataAvailability", json::numeric).filter(|&stride| stride > 0);
    manifest.available =
        available.filter(|levels| !levels.is_empty() && manifest.metadata_availability.is_none());

    let offered =
        fields.read("extensions", |names| json::list(names, json::name)).unwrap_or_default();
    manifest.extensions = WANTED_EXTENSIONS.map(String::from).into();
    manifest.extensions.retain(|wanted| offered.contains(wanted));

    let parent = fields.read("parentUrl", |url| Some(url.as_str()?.trim().to_owned()));
    manifest.parent = parent.filter(|parent| !parent.is_empty());
    check_length(manifest.parent.as_ref().map_or(0, String::len))
}

fn read_format(fields: &mut Fields, manifest: &mut Manifest) -> Result<(), Error> {
    let format = fields.read("format", json::name).unwrap_or_default();
    if matches!(&*format, "pbf" | "mvt") {
        return Err(Error::malformed(WHAT, format!("the format `{format}` is not supported")));
    }
    // `layer.json` may leave its format out.
    let is_layer = manifest.available.is_some() || manifest.metadata_availability.is_some();
    let names_images = IMAGE_EXTENSIONS.contains(&&*Parts::of(&manifest.templates[0]).extension());
    manifest.heightmap = format == "heightmap-1.0";
    manifest.meshes |=
        format.starts_with("quantized-mesh") || format.is_empty() && is_layer && !names_images;
    let meshes = manifest.meshes;
    if !meshes {
        manifest.parent = None;
    }

    let projection = fields.read("projection", |value| {
        let name = json::name(value)?;
        match name.rsplit([':', '/']).next().unwrap_or_default() {
            "4326" | "crs84" | "wgs84" | "geodetic" => Some(Ok(true)),
            "3857" | "900913" | "3785" | "102100" | "mercator" => Some(Ok(false)),
            // Tiles in another coordinate system would be drawn in the wrong place.
            code if code.parse::<u32>().is_ok() => Some(Err(format!("EPSG:{code}"))),
            _ => None,
        }
    });
    let projection = projection.transpose().map_err(|name| {
        Error::malformed(
            WHAT,
            format!("the projection `{name}` is neither EPSG:4326 nor EPSG:3857"),
        )
    })?;
    manifest.geographic = projection.unwrap_or(meshes);

    let scheme = fields.read("scheme", |value| {
        match &*json::name(value)?.replace(|c: char| !c.is_alphanumeric(), "") {
            "tms" => Some(true),
            "xyz" | "slippymap" => Some(false),
            _ => None,
        }
    });
    manifest.rows_from_south = scheme.unwrap_or(meshes);

    // MapLibre's `custom` is a valid name for heights that cannot be read, so it is kept, to be refused.
    let is_known = |name: &String| name == "custom" || name.parse::<Encoding>().is_ok();
    manifest.encoding = fields.read("encoding", |value| json::name(value).filter(is_known));
    Ok(())
}

fn read_extent(fields: &mut Fields, manifest: &mut Manifest) {
    let zoom = |value| json::numeric(value).filter(|&zoom: &u8| zoom <= DEEPEST_ZOOM);
    (manifest.minzoom, manifest.maxzoom) =
        (fields.read("minzoom", zoom), fields.read("maxzoom", zoom));
    if manifest.minzoom.zip(manifest.maxzoom).is_some_and(|(least, greatest)| least > greatest) {
        (manifest.minzoom, manifest.maxzoom) = (None, None);
        fields.invalid.extend(["minzoom".into(), "maxzoom".into()]);
    }
    let bounds = fields.read("bounds", |value| {
        json::numeric(value)
            .filter(|bounds| are_degrees(bounds) && hold_listed_tiles(bounds, manifest))
    });
    // A point is valid, but says nothing of how far its tiles reach.
    manifest.bounds = bounds.filter(|[west, south, east, north]| west != east && south != north);
}

/// Tools overshoot the poles by half a pixel, and some count longitude up to 360°.
pub(super) fn are_degrees(&[west, south, east, north]: &Bounds) -> bool {
    west.abs().max(east.abs()) <= 361.0 && -91.0 <= south && south <= north && north <= 91.0
}

/// Cesium does not look at the bounds, so tools get them wrong unnoticed, as with the eastern hemisphere for all data.
fn hold_listed_tiles(bounds: &Bounds, manifest: &Manifest) -> bool {
    let levels = manifest.available.iter().flatten().zip(0..=DEEPEST_ZOOM);
    let Some((ranges, zoom)) = levels.filter(|(ranges, _)| !ranges.is_empty()).last() else {
        return true;
    };
    let mut info = SourceInfo::new("", zoom);
    (info.bounds, info.tiling) = (*bounds, manifest.tiling());
    let (last_row, last_column) = ((1 << zoom) - 1, (info.tiling.roots() << zoom) - 1);
    let holds = |x: u32, row: u32| {
        let tile = TileId::new(zoom, x.min(last_column), row.min(last_row));
        info.overlaps(TileId { y: tile.tms_row(), ..tile })
            || !manifest.rows_from_south && info.overlaps(tile)
    };
    ranges.iter().all(|&[x0, y0, x1, y1]| holds(x0, y0) && holds(x1, y1))
}

/// An attribution is often a link. A URL that is written out loses its query, where a key would be.
fn plain_text(html: &str) -> String {
    let mut parts = html.split('<');
    let mut text = parts.next().unwrap_or_default().to_owned();
    text.extend(parts.map(|part| part.split_once('>').map_or(part, |(_tag, after)| after)));
    let text = text.replace("&copy;", "©").replace("&nbsp;", " ").replace("&amp;", "&");
    let words = text.split_whitespace().map(|word| match word.split_once('?') {
        Some((url, _query)) if url.contains("://") => url,
        _ => word,
    });
    words.collect::<Vec<_>>().join(" ")
}
