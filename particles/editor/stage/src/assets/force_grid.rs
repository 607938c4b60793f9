//! Vector fields in the FGA text format: the samples along each axis, the box's two corners, and
//! then the vectors with x varying fastest.

use particles::ForceGrid;
use particles::glam::Vec3;

use crate::{Files, Result};

const MAX_BYTES: u64 = 1 << 28;

pub fn load(files: &dyn Files, name: &str) -> Result<ForceGrid> {
    let bytes = files.read(name, MAX_BYTES)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let words = text.split(|it: char| it == ',' || it.is_whitespace()).filter(|it| !it.is_empty());
    let number = |word: &str| {
        word.parse().map_err(|_| format!("is not an FGA vector field: `{word:.20}` is no number"))
    };
    let numbers = words.map(number).collect::<std::result::Result<Vec<f32>, _>>()?;
    let ([samples, min, max, vectors @ ..], []) = numbers.as_chunks::<3>() else {
        let expected = "expected 9 for the grid, and 3 for each vector";
        return Err(format!("has {} numbers; {expected}", numbers.len()).into());
    };
    let [samples, min, max] = [*samples, *min, *max].map(Vec3::from);
    if samples.as_uvec3().as_vec3() != samples {
        return Err(format!("has {samples} samples; expected whole numbers").into());
    }
    Ok(ForceGrid::new(min, max, samples.as_uvec3(), vectors.iter().map(|&it| it.into()).collect())?)
}
