//! The quantized-mesh 1.0 format.

use super::Limits;
use crate::Error;
use glam::Vec3;
use serde::Deserialize;

const WHAT: &str = "the quantized mesh";
/// The greatest value of u, v and height.
pub(crate) const QUANTIZED_MAX: u16 = 32767;

/// A rectangle of tiles that exist, ends included, in the source's own rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TileRange {
    pub start_x: u32,
    pub start_y: u32,
    pub end_x: u32,
    pub end_y: u32,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(default)]
    available: Vec<Vec<TileRange>>,
}

/// A tile of irregular triangles in the quantized-mesh 1.0 format.
#[derive(Clone, Debug, PartialEq)]
pub struct QuantizedMesh {
    pub(crate) uvs: Vec<[u16; 2]>,
    pub(crate) heights: Vec<f32>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) normals: Option<Vec<Vec3>>,
    water_mask: Option<Vec<u8>>,
    /// What exists at each level below this tile, from the metadata extension.
    pub(crate) available: Vec<Vec<TileRange>>,
}

impl QuantizedMesh {
    /// Parses a tile, gzipped or not. Unknown extensions are skipped.
    pub fn decode(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let bytes = limits.inflate(bytes)?;
        let mut input = Input { rest: &bytes, length: bytes.len() };
        if bytes.trim_ascii_start().starts_with(b"<")
            && bytes.iter().take(88).all(|byte| byte.is_ascii() && *byte != 0)
        {
            return Err(Error::malformed(WHAT, "it is a page of text"));
        }
        // Only the height range is read from the header: producers disagree on the frame of the rest.
        let header = input.take(88, "the header")?;
        let [low, high] = [6, 7].map(|word| f32::from_le_bytes(header.as_chunks().0[word]));
        if !(low <= high && low >= -1e5 && high <= 1e5) {
            return Err(Error::malformed(WHAT, format!("its heights run from {low} to {high}")));
        }

        let count = input.count(limits.vertices, "vertices")?;
        let (us, vs, levels) = (input.deltas(count)?, input.deltas(count)?, input.deltas(count)?);
        let step = (f64::from(high) - f64::from(low)) / f64::from(QUANTIZED_MAX);
        let width = if count > 65536 { 4 } else { 2 };
        let mut mesh = Self {
            uvs: us.into_iter().zip(vs).map(Into::into).collect(),
            heights: levels
                .into_iter()
                .map(|level| (f64::from(low) + f64::from(level) * step) as f32)
                .collect(),
            triangles: input.triangles(count, width, limits)?,
            normals: None,
            water_mask: None,
            available: Vec::new(),
        };
        for _side in 0..4 {
            let length = input.count(limits.vertices, "edge vertices")?;
            if input.indices(length, width, "an edge list")?.any(|index| index as usize >= count) {
                return Err(Error::malformed(WHAT, "an edge names a vertex that does not exist"));
            }
        }
        while !input.rest.is_empty() {
            let id = input.take(1, "an extension")?[0];
            let length = input.number("an extension's length")?;
            mesh.read_extension(id, input.take(length, "an extension")?)?;
        }
        Ok(mesh)
    }

    fn read_extension(&mut self, id: u8, body: &[u8]) -> Result<(), Error> {
        match id {
            1 if body.len() == 2 * self.uvs.len() => {
                self.normals = Some(body.as_chunks().0.iter().map(unfold).collect())
            }
            2 if body.len() == 1 || body.len() == 256 * 256 => {
                self.water_mask = Some(body.to_vec())
            }
            1 | 2 => {
                return Err(Error::malformed(
                    WHAT,
                    format!("extension {id} cannot be {} bytes long", body.len()),
                ));
            }
            4 => {
                let mut input = Input { rest: body, length: body.len() };
                let length = input.number("the metadata")?;
                let metadata: Metadata = serde_json::from_slice(
                    input.take(length, "the metadata")?,
                )
                .map_err(|cause| Error::malformed(WHAT, format!("its metadata: {cause}")))?;
                self.available = metadata.available;
            }
            _ => {}
        }
        Ok(())
    }

    /// Each vertex's position from 0 to 32,767, eastwards and northwards across the tile.
    pub fn uvs(&self) -> &[[u16; 2]] {
        &self.uvs
    }

    /// Each vertex's height in metres.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The triangles, as indices of vertices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Each vertex's unit normal in ECEF, if the tile has that extension.
    pub fn normals(&self) -> Option<&[Vec3]> {
        self.normals.as_deref()
    }

    /// One byte for the whole tile, or 256 × 256 from the north-west: 0 is land and 255 is water.
    pub fn water_mask(&self) -> Option<&[u8]> {
        self.water_mask.as_deref()
    }
}

/// Octahedral decoding (Cigolle et al. 2014).
fn unfold(folded: &[u8; 2]) -> Vec3 {
    let [x, y] = folded.map(|byte| f32::from(byte) / 127.5 - 1.0);
    let z = 1.0 - x.abs() - y.abs();
    let overhang = (-z).max(0.0);
    Vec3::new(x - overhang.copysign(x), y - overhang.copysign(y), z).normalize()
}

/// Every count is checked against the bytes that are left before anything is allocated for it.
struct Input<'a> {
    rest: &'a [u8],
    length: usize,
}

impl<'a> Input<'a> {
    fn take(&mut self, length: usize, part: &str) -> Result<&'a [u8], Error> {
        self.rest
            .split_off(..length)
            .ok_or_else(|| Error::malformed(WHAT, format!("it is cut off in {part}")))
    }

    fn number(&mut self, part: &str) -> Result<usize, Error> {
        Ok(u32::from_le_bytes(self.take(4, part)?.as_chunks().0[0]) as usize)
    }

    fn count(&mut self, limit: usize, unit: &'static str) -> Result<usize, Error> {
        let count = self.number(&format!("the count of {unit}"))?;
        if count > limit { Err(Error::too_large(WHAT, limit, unit)) } else { Ok(count) }
    }

    fn indices(
        &mut self,
        count: usize,
        width: usize,
        part: &str,
    ) -> Result<impl Iterator<Item = u32> + use<'a>, Error> {
        let bytes = self.take(count.saturating_mul(width), part)?;
        Ok(bytes
            .chunks_exact(width)
            .map(|index| index.iter().rev().fold(0, |sum, &byte| sum << 8 | u32::from(byte))))
    }

    fn deltas(&mut self, count: usize) -> Result<Vec<u16>, Error> {
        let mut value = 0u16;
        let undo_zigzag = |code: u32| {
            value = value.wrapping_add((code >> 1) as u16 ^ (code as u16 & 1).wrapping_neg());
            value
        };
        let values: Vec<u16> = self.indices(count, 2, "the vertices")?.map(undo_zigzag).collect();
        if values.iter().any(|&value| value > QUANTIZED_MAX) {
            return Err(Error::malformed(WHAT, "a vertex lies outside the tile"));
        }
        Ok(values)
    }

    fn triangles(
        &mut self,
        vertices: usize,
        width: usize,
        limits: &Limits,
    ) -> Result<Vec<[u32; 3]>, Error> {
        let offset = self.length - self.rest.len();
        self.take(offset.next_multiple_of(width) - offset, "the padding")?;
        let count = self.count(limits.vertices.saturating_mul(2), "triangles")?;
        // Some encoders let the high-water mark wrap around in the index's own width.
        let (mut highest, mask) = (0u32, u32::MAX >> (32 - 8 * width));
        let undo_high_water = |code: u32| {
            let index = highest.wrapping_sub(code) & mask;
            highest += u32::from(code == 0);
            index
        };
        let indices: Vec<u32> = self
            .indices(count.saturating_mul(3), width, "the triangles")?
            .map(undo_high_water)
            .collect();
        if indices.iter().any(|&index| index as usize >= vertices) {
            return Err(Error::malformed(WHAT, "a triangle names a vertex that does not exist"));
        }
        Ok(indices.as_chunks().0.to_vec())
    }
}
