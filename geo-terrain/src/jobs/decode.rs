//! The jobs that turn a reply's bytes, or a seed, into a tile that is ready to be sampled.

use super::job::Compute;
use crate::decode::{EncodingClues, TileRange, decode_heights, evident_encoding};
use crate::generated::Generated;
use crate::lattice::{Heights, Tin};
use crate::{Encoding, Error, HeightRaster, ImageTile, Limits, QuantizedMesh, TileId, Tiling};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Repairs a raster. `None` if it has no data.
pub(crate) fn prepare_raster(
    mut raster: HeightRaster,
    tile: TileId,
    tiling: Tiling,
) -> Option<Heights> {
    raster.repair((tiling.size(tile).max_element() / raster.size as f64) as f32);
    raster.heights.iter().any(|height| !height.is_nan()).then_some(Heights::Raster(raster))
}

/// One tile as its source sent it.
#[derive(Serialize, Deserialize)]
pub(crate) struct TileFile {
    pub tile: TileId,
    pub tiling: Tiling,
    #[serde(with = "crate::wire::shared_bulk")]
    pub bytes: Arc<Vec<u8>>,
    pub limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RasterJob {
    pub file: TileFile,
    pub clues: EncodingClues,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DecodedRaster {
    pub heights: Option<Heights>,
    /// The encoding, if the pixels leave no doubt of it.
    pub evident: Option<Encoding>,
}

impl Compute for RasterJob {
    /// `None` if the encoding is to be sought in other tiles first.
    type Output = Option<DecodedRaster>;
    const VERB: &str = "decoding";

    fn tile(&self) -> Option<TileId> {
        Some(self.file.tile)
    }

    fn run(&self) -> Result<Self::Output, Error> {
        let TileFile { tile, tiling, ref bytes, limits } = self.file;
        Ok(decode_heights(bytes, &limits, self.clues)?.map(|(raster, evident)| DecodedRaster {
            heights: prepare_raster(raster, tile, tiling),
            evident,
        }))
    }
}

/// Looks at a tile only for its encoding.
#[derive(Serialize, Deserialize)]
pub(crate) struct EncodingJob {
    pub file: TileFile,
}

impl Compute for EncodingJob {
    type Output = Option<Encoding>;
    const VERB: &str = "examining";

    fn tile(&self) -> Option<TileId> {
        Some(self.file.tile)
    }

    fn run(&self) -> Result<Self::Output, Error> {
        evident_encoding(&self.file.bytes, &self.file.limits)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct QuantizedMeshJob {
    pub file: TileFile,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DecodedMesh {
    pub heights: Option<Heights>,
    /// What exists at each level below the tile, from its metadata.
    pub available: Vec<Vec<TileRange>>,
}

impl Compute for QuantizedMeshJob {
    type Output = DecodedMesh;
    const VERB: &str = "decoding";

    fn tile(&self) -> Option<TileId> {
        Some(self.file.tile)
    }

    fn run(&self) -> Result<Self::Output, Error> {
        let TileFile { tile, tiling, ref bytes, limits } = self.file;
        let mut mesh = QuantizedMesh::decode(bytes, &limits)?;
        let available = std::mem::take(&mut mesh.available);
        Ok(DecodedMesh { heights: Tin::new(mesh, tile, tiling).map(Heights::Tin), available })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ImageJob {
    pub file: TileFile,
    /// Whether the source sends white tiles where it has no imagery.
    pub white_is_absent: bool,
}

impl Compute for ImageJob {
    type Output = Option<ImageTile>;
    const VERB: &str = "decoding";

    fn tile(&self) -> Option<TileId> {
        Some(self.file.tile)
    }

    fn run(&self) -> Result<Self::Output, Error> {
        let is_white = |image: &ImageTile| image.rgba.iter().all(|&channel| channel >= 252);
        let image = ImageTile::decode(&self.file.bytes, &self.file.limits)?;
        Ok(Some(image).filter(|image| !(self.white_is_absent && is_white(image))))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct GenerateJob {
    #[serde(with = "crate::generated::by_seed")]
    pub land: Arc<Generated>,
    pub tile: TileId,
}

impl Compute for GenerateJob {
    type Output = Option<Heights>;
    const VERB: &str = "generating";

    fn tile(&self) -> Option<TileId> {
        Some(self.tile)
    }

    fn run(&self) -> Result<Self::Output, Error> {
        Ok(prepare_raster(self.land.raster(self.tile)?, self.tile, Tiling::WebMercator))
    }
}
