//! SRTM cells: a degree square of big-endian heights, named after its south-west corner, whose outer samples lie on its edges.

use crate::Error;
use crate::raster::codec::Codec;
use crate::raster::crs::Definition;
use crate::raster::file::File;
use crate::raster::samples::{Coding, Number};
use crate::raster::sheet::{Facts, Level, Raster};
use glam::{DAffine2, DVec2, UVec2};

/// From a lower-case name that has `n36w113` in it.
fn corner(name: &str) -> Option<DVec2> {
    let degrees = |text: &[u8], signs: [u8; 2]| {
        let sign = [1.0, -1.0][signs.iter().position(|&sign| sign == text[0])?];
        let digits = text[1..].iter().map(|&digit| char::from(digit).to_digit(10));
        Some(
            sign * f64::from(
                digits
                    .rev()
                    .zip([1, 10, 100])
                    .map(|(digit, worth)| Some(digit? * worth))
                    .sum::<Option<u32>>()?,
            ),
        )
    };
    name.as_bytes()
        .windows(7)
        .find_map(|it| Some(DVec2::new(degrees(&it[3..], *b"ew")?, degrees(&it[..3], *b"ns")?)))
}

pub(in crate::raster) async fn read(file: File) -> Result<Raster, Error> {
    let Some(corner) = corner(&file.name) else {
        return Err(Error::unreadable(
            file.shown,
            "only its name says where a cell lies, so name it like N36W113.hgt",
        ));
    };
    let (file, length) = file.measured().await?;
    let side = (length / 2).isqrt();
    if 2 * side * side != length || side % 60 != 1 || side == 1 {
        let cause =
            format!("its {length} bytes are not 1,201² or 3,601² heights, so it may be cut off");
        return Err(Error::malformed(file.shown, cause));
    }
    let cell = 1.0 / (side - 1) as f64;
    let first = corner + DVec2::new(-cell / 2.0, 1.0 + cell / 2.0);
    let facts = Facts {
        crs: Some(Definition::new("EPSG:4326")),
        crs_from_pixel: Some(DAffine2::from_scale_angle_translation(
            DVec2::new(cell, -cell),
            0.0,
            first,
        )),
        no_data: Some(-32768.0),
        ..Facts::default()
    };
    let coding = Coding { is_big_endian: true, ..Coding::plain(Codec::None, Number::Signed, 16) };
    Ok(Raster::new(Level::of_rows(file, UVec2::splat(side as u32), coding), facts))
}
