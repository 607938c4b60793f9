//! The quantized-mesh 1.0 format.

use super::{Limits, formats, repair};
use crate::Error;
use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};

const WHAT: &str = "the quantized mesh";
/// The greatest value of u, v and height.
pub(crate) const QUANTIZED_MAX: u16 = 32767;
/// How far past that an encoder's rounding may take a value.
const OVERSHOOT: u16 = 8;
/// How many times over the triangles may cover their tile. Sampling them takes time in proportion.
const MOST_COVERAGE: f64 = 8.0;

const NORMALS: u8 = 1;
const WATER_MASK: u8 = 2;
const METADATA: u8 = 4;

/// A rectangle of tiles that exist, ends included, in the source's own rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The x and y of the header's centre: ECEF by the specification, and the tiling's own metres from some producers.
    pub(crate) centre: DVec2,
    /// What exists at each level below this tile, from the metadata extension.
    pub(crate) available: Vec<Vec<TileRange>>,
}

impl QuantizedMesh {
    /// Parses a tile, gzipped or not. An extension that is unknown, empty or faulty is skipped.
    /// Triangles that reach down to a placeholder, such as -9999, are left out.
    pub fn decode(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let bytes = limits.inflate(bytes)?;
        // The format has no signature, so another is suspected only if there is no ground to be read.
        match Self::parse(&bytes, limits) {
            Ok(mesh) if !mesh.uvs.is_empty() => Ok(mesh),
            parsed => formats::refusal(WHAT, &bytes, "quantized-mesh-1.0").map_or(parsed, Err),
        }
    }

    fn parse(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let mut input = Input { rest: bytes, length: bytes.len() };
        if bytes.trim_ascii_start().starts_with(b"<")
            && bytes.iter().take(88).all(|byte| byte.is_ascii() && *byte != 0)
        {
            return Err(Error::malformed(WHAT, "it is a page of text"));
        }
        let header = input.take(88, "the header")?;
        let [low, high] = [6, 7].map(|word| f32::from_le_bytes(header.as_chunks().0[word]));
        let is_empty = input.rest.starts_with(&[0; 4]);
        if !(is_empty || low.abs() <= 1e5 && high.abs() <= 1e5) {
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
            centre: [0, 1].map(|word| f64::from_le_bytes(header.as_chunks().0[word])).into(),
            available: Vec::new(),
        };
        if mesh.coverage() > MOST_COVERAGE {
            return Err(Error::unreadable(WHAT, "its triangles overlap many times over"));
        }
        if repair::is_mesh_placeholder(low, high) {
            let has_data = |&index: &u32| mesh.heights[index as usize] > low + step as f32;
            mesh.triangles.retain(|triangle| triangle.iter().all(has_data));
        }
        // The edge lists are for skirts, and ours hang from the resampled surface.
        for _side in 0..4 {
            let length = input.number("the count of edge vertices")?;
            input.take(length.saturating_mul(width), "an edge list")?;
        }
        while let Some((id, body)) = input.extension(count) {
            mesh.read_extension(id, body);
        }
        Ok(mesh)
    }

    /// The triangles' area, in tiles.
    fn coverage(&self) -> f64 {
        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|i| DVec2::from(self.uvs[i as usize].map(f64::from)));
            (b - a).perp_dot(c - a).abs() / 2.0
        };
        self.triangles.iter().map(area).sum::<f64>() / f64::from(QUANTIZED_MAX).powi(2)
    }

    fn read_extension(&mut self, id: u8, body: &[u8]) {
        match id {
            NORMALS => {
                if let Some(folded) = body.as_chunks().0.get(..self.uvs.len()) {
                    self.normals = Some(folded.iter().map(unfold).collect());
                }
            }
            WATER_MASK if body.len() == 1 || body.len() == 256 * 256 => {
                self.water_mask = Some(body.to_vec())
            }
            // Without a list, no tile below this one is ruled out, so nothing is lost.
            METADATA => self.available = availability(body).unwrap_or_default(),
            _ => {}
        }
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

/// The tiles that a metadata extension lists. Whatever pads the JSON is ignored.
fn availability(body: &[u8]) -> Option<Vec<Vec<TileRange>>> {
    let (length, rest) = body.split_first_chunk()?;
    let json = rest.get(..u32::from_le_bytes(*length) as usize)?;
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let metadata = Metadata::deserialize(&mut serde_json::Deserializer::from_slice(json));
    Some(metadata.ok()?.available)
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

    /// The next extension's id and body, if it is whole.
    fn extension(&mut self, vertices: usize) -> Option<(u8, &'a [u8])> {
        let (&[id, length @ ..], rest) = self.rest.split_first_chunk::<5>()?;
        let [little, big] =
            [u32::from_le_bytes, u32::from_be_bytes].map(|read| read(length) as usize);
        // The extension `vertexnormals`, which came before `octvertexnormals`, has a big-endian length.
        let is_legacy = id == NORMALS && big == 2 * vertices;
        self.rest = rest;
        Some((id, self.rest.split_off(..if is_legacy { big } else { little })?))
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
        if values.iter().any(|&value| value > QUANTIZED_MAX + OVERSHOOT) {
            return Err(Error::malformed(WHAT, "a vertex lies outside the tile"));
        }
        Ok(values.into_iter().map(|value| value.min(QUANTIZED_MAX)).collect())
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
