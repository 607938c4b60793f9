//! ESRI ASCII grids: lines of a name and a value, and then the heights in rows from the north.

use super::{number, text};
use crate::Error;
use crate::raster::codec::Codec;
use crate::raster::file::File;
use crate::raster::samples::{Coding, Number};
use crate::raster::sheet::{Facts, Level, Raster};
use glam::{DAffine2, DVec2, UVec2};
use std::collections::HashMap;

const HEADER_BYTES: u64 = 8192;

/// The header's values by their names in lower case, and the text after it. A title may come first.
fn split(text: &str) -> (HashMap<String, f64>, &str) {
    let (mut header, mut rest) = (HashMap::new(), text);
    for line in text.split_inclusive(['\n', '\r']) {
        let line_start = line.trim_start();
        let (name, value) = line_start.split_at(
            line_start.find(|it: char| !(it.is_ascii_alphabetic() || it == '_')).unwrap_or(0),
        );
        let is_blank = line.chars().all(|it| it.is_whitespace() || it == ';' || it == ',');
        if !is_blank && (name.is_empty() || number(name).is_some()) && header.contains_key("ncols")
        {
            break;
        }
        let value =
            number(value.trim_matches(|it: char| it.is_whitespace() || ";,=:".contains(it)));
        header.extend(value.map(|value| (name.to_ascii_lowercase(), value)));
        rest = &rest[line.len()..];
    }
    (header, rest)
}

pub(in crate::raster) async fn read(file: File) -> Result<Raster, Error> {
    let (file, length) = file.measured_whole().await?;
    let (header, _) = split(&text(&file.read(0..HEADER_BYTES).await?));
    let value = |names: &[&str]| {
        let cause =
            format!("as an ESRI ASCII grid, it lacks a line with `{}` and a number", names[0]);
        names
            .iter()
            .find_map(|name| header.get(*name).copied())
            .ok_or_else(|| Error::malformed(&file.shown, cause))
    };
    let size = DVec2::new(value(&["ncols"])?, value(&["nrows"])?);
    let cell = DVec2::new(value(&["cellsize", "dx"])?, value(&["cellsize", "dy"])?);
    let edge = |axis: &str, cell: f64| {
        let centre = value(&[&format!("{axis}llcenter"), &format!("{axis}llcentre")]);
        value(&[&format!("{axis}llcorner")])
            .or_else(|fault| centre.map(|at| at - cell / 2.0).map_err(|_| fault))
    };
    let corner = DVec2::new(edge("x", cell.x)?, edge("y", cell.y)? + size.y * cell.y);
    let facts = Facts {
        crs_from_pixel: Some(DAffine2::from_scale_angle_translation(
            cell.with_y(-cell.y),
            0.0,
            corner,
        )),
        no_data: value(&["nodata_value", "nodata"]).ok(),
        ..Facts::default()
    };
    let (size, coding): (UVec2, _) =
        (size.as_uvec2(), Coding::plain(Codec::AsciiGrid, Number::Float, 32));
    Ok(Raster::new(Level::of_whole_file(file, length, size, coding), facts))
}

/// The `count` heights of a whole file, as little-endian `f32`.
pub(in crate::raster) fn values(file: &[u8], count: usize) -> Result<Vec<u8>, String> {
    let (text, mut bytes) = (text(file), Vec::new());
    // DOS ended a text with Ctrl+Z.
    let words = split(&text)
        .1
        .split([' ', '\t', '\r', '\n', ';', '\x1a'])
        .map(|word| word.trim_matches(','));
    for word in words.filter(|word| !word.is_empty()) {
        let mut push = |value: f64| bytes.extend((value as f32).to_le_bytes());
        if let Some(value) = number(word) {
            push(value);
            continue;
        }
        for part in word.split(',') {
            push(part.parse().map_err(|_| format!("`{part:.40}` is not a height"))?);
        }
    }
    if bytes.len() != 4 * count {
        return Err(format!(
            "it has {} heights, and its `ncols` and `nrows` make {count}",
            bytes.len() / 4
        ));
    }
    Ok(bytes)
}
