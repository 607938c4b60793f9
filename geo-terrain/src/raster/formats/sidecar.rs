//! The small files that lie beside a raster: its world file, its `.prj`, and GDAL's `.aux.xml`.

use super::{number, text};
use crate::Error;
use crate::raster::crs::Definition;
use crate::raster::folder::Folder;
use crate::raster::sheet::{Facts, Raster};
use glam::{DAffine2, DVec2};
use quick_xml::events::Event;

/// An `.aux.xml` may hold histograms.
const LONGEST: u64 = 1 << 20;

/// Metres in a unit of height.
pub(super) fn unit(name: &str) -> Option<f64> {
    let name: String = name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
    Some(match name.trim_end_matches('s') {
        "m" | "metre" | "meter" => 1.0,
        "ft" | "foot" | "feet" | "internationalfoot" | "internationalfeet" => 0.3048,
        "ftu" | "usft" | "footu" | "usfoot" | "usfeet" | "ussurveyfoot" | "ussurveyfeet" => {
            1200.0 / 3937.0
        }
        "dm" | "decimetre" | "decimeter" => 0.1,
        "cm" | "centimetre" | "centimeter" => 0.01,
        "mm" | "millimetre" | "millimeter" => 0.001,
        "km" | "kilometre" | "kilometer" => 1000.0,
        _ => return None,
    })
}

/// Reads an `.aux.xml`, or the XML that GDAL keeps in a TIFF. The first band's values come first in both.
pub(super) fn gdal_facts(xml: &str) -> Facts {
    let (mut reader, mut facts) = (quick_xml::Reader::from_str(xml), Facts::default());
    while let Ok(event) = reader.read_event() {
        let start = match event {
            Event::Start(start) => start,
            Event::Eof => break,
            _ => continue,
        };
        let role = start.try_get_attribute("role").ok().flatten().map(|role| role.value.to_vec());
        let name = role.unwrap_or_else(|| start.name().0.to_vec()).to_ascii_lowercase();
        let mut content = || {
            let span = reader.read_to_end(start.name()).ok()?;
            Some(
                quick_xml::escape::unescape(xml.get(span.start as usize..span.end as usize)?)
                    .ok()?
                    .into_owned(),
            )
        };
        let found = match &*name {
            b"srs" | b"wkt" => Facts {
                crs: content().filter(|it| !it.trim().is_empty()).map(Definition::new),
                ..Facts::default()
            },
            b"geotransform" => {
                let numbers = content().and_then(|text| six_numbers(text.split(',')));
                let crs_from_pixel = numbers
                    .map(|[x, a, b, y, c, d]| DAffine2::from_cols_array(&[a, c, b, d, x, y]));
                Facts { crs_from_pixel, ..Facts::default() }
            }
            b"nodatavalue" => {
                Facts { no_data: content().and_then(|it| number(&it)), ..Facts::default() }
            }
            b"scale" => Facts { scale: content().and_then(|it| number(&it)), ..Facts::default() },
            b"offset" => Facts { offset: content().and_then(|it| number(&it)), ..Facts::default() },
            b"unittype" => Facts { unit: content().and_then(|it| unit(&it)), ..Facts::default() },
            _ => continue,
        };
        facts = facts.or(found);
    }
    facts
}

fn six_numbers<'a>(words: impl Iterator<Item = &'a str>) -> Option<[f64; 6]> {
    words.take(6).map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

/// The first of the files that exists: what is shown of it, and its text. Each ending follows the raster's path or its stem.
async fn read(
    path: &str,
    folder: &Folder<'_>,
    endings: &[(bool, &str)],
) -> Result<Option<(String, String)>, Error> {
    for &(is_after_stem, ending) in endings {
        let rename =
            |path: &str| format!("{}.{ending}", if is_after_stem { stem(path) } else { path });
        let Some(file) = folder.beside(path, rename) else { continue };
        match file.read(0..LONGEST).await {
            Ok(bytes) => return Ok(Some((file.shown, text(&bytes).into_owned()))),
            Err(fault) if matches!(folder, Folder::Server(_)) && !fault.is_passing() => {}
            Err(fault) => return Err(fault),
        }
    }
    Ok(None)
}

/// Adds what the raster's own file does not say. A server is asked only if the place is unknown.
pub(in crate::raster) async fn complete(
    mut raster: Raster,
    path: &str,
    folder: &Folder<'_>,
) -> Result<Raster, Error> {
    if raster.facts.is_placed() && matches!(folder, Folder::Server(_)) {
        return Ok(raster);
    }
    // As in GDAL, this overrides the file: it is where a GIS keeps a user's corrections.
    if let Some((_, xml)) = read(path, folder, &[(false, "aux.xml")]).await? {
        raster.facts = gdal_facts(&xml).or(raster.facts);
    }
    if raster.facts.crs.is_none() {
        raster.facts.crs = read(path, folder, &[(true, "prj"), (false, "prj")])
            .await?
            .map(|(_, text)| Definition::new(text));
    }
    if raster.facts.crs_from_pixel.is_none() {
        let extension = raster.levels[0].file.name.rsplit('.').next().unwrap_or_default();
        let ends = extension.chars().take(1).chain(extension.chars().last());
        let (short, long) = (ends.chain(['w']).collect::<String>(), format!("{extension}w"));
        if let Some((shown, text)) =
            read(path, folder, &[(true, &short), (true, &long), (true, "wld")]).await?
        {
            let numbers = six_numbers(text.split_whitespace());
            let numbers = numbers.ok_or_else(|| {
                Error::malformed(shown, "a world file has six numbers, one on each line")
            })?;
            // It places the first pixel's centre.
            raster.facts.crs_from_pixel = Some(
                DAffine2::from_cols_array(&numbers)
                    * DAffine2::from_translation(DVec2::splat(-0.5)),
            );
        }
    }
    Ok(raster)
}
