//! The job that makes a tile's colour texture from imagery.

use super::job::Compute;
use crate::texture::Drape;
use crate::{Error, Texture, TileId};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DrapeJob {
    pub drape: Drape,
    /// Texels across the result.
    pub size: usize,
    /// What shows where there is no imagery.
    #[serde(with = "crate::wire::shared")]
    pub painted: Arc<Texture>,
}

impl Compute for DrapeJob {
    type Output = Option<Texture>;
    const VERB: &str = "draping";

    fn tile(&self) -> Option<TileId> {
        Some(self.drape.tile)
    }

    fn run(&self) -> Result<Self::Output, Error> {
        Ok(self.drape.compose(self.size, &self.painted))
    }
}
