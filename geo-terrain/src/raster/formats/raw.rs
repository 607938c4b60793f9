//! Heightmaps as game engines save them: a square of 16-bit numbers or, in `.r32`, of floats, with no header.

use crate::Error;
use crate::raster::codec::Codec;
use crate::raster::file::File;
use crate::raster::samples::{Coding, Number};
use crate::raster::sheet::{Facts, Level, Raster};
use glam::UVec2;

pub(in crate::raster) async fn read(file: File) -> Result<Raster, Error> {
    let (file, length) = file.measured().await?;
    // Twice a square is never a square, but four times one is. So only the name tells 8 bits from 32.
    let (number, bytes) = match file.name.ends_with(".r32") {
        true => (Number::Float, 4),
        false if length.isqrt().pow(2) == length && file.name.ends_with(".raw") => {
            (Number::Unsigned, 1)
        }
        false => (Number::Unsigned, 2),
    };
    let side = (length / bytes).isqrt();
    if side * side * bytes != length || side < 2 {
        let cause = format!(
            "its {length} bytes are no square of {}-bit heights; save any other shape as a 16-bit PNG",
            8 * bytes
        );
        return Err(Error::unreadable(file.shown, cause));
    }
    if bytes == 1 {
        let cause = "its size fits heights of 8 bits and of 32; name it .r32 if they are floats, or else save it with 16 bits";
        return Err(Error::unreadable(file.shown, cause));
    }
    let middle = side / 2 * side * bytes;
    let rows = file.read(middle..middle + (16 * side * bytes).min(1 << 20)).await?;
    // Engines offer both byte orders. Read in the wrong one, ground is noise.
    let [little, big] = [u16::from_le_bytes, u16::from_be_bytes]
        .map(|order| roughness(&rows, side as usize, order));
    let is_big_endian = bytes == 2 && big < little / 2.0;
    let coding = Coding { is_big_endian, ..Coding::plain(Codec::None, number, 8 * bytes as u8) };
    Ok(Raster::new(Level::of_rows(file, UVec2::splat(side as u32), coding), Facts::default()))
}

/// How much the rows bend, for the range of their heights.
fn roughness(rows: &[u8], side: usize, order: fn([u8; 2]) -> u16) -> f64 {
    let heights: Vec<f64> = rows.as_chunks().0.iter().map(|&word| order(word).into()).collect();
    let bends = heights
        .chunks(side)
        .flat_map(|row| row.windows(3))
        .map(|it| (it[0] - 2.0 * it[1] + it[2]).abs());
    let [low, high] =
        [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick).unwrap_or(0.0));
    bends.sum::<f64>() / (high - low)
}
