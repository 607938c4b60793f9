//! The job that makes a tile's colour texture from imagery.

use super::job::Compute;
use crate::texture::Drape;
use crate::{Error, Texture, TileId};
use std::sync::Arc;

pub(crate) struct DrapeJob {
    pub drape: Drape,
    /// Texels across the result.
    pub size: usize,
    /// What shows where there is no imagery.
    pub painted: Arc<Texture>,
}

impl Compute for DrapeJob {
    type Output = Option<Arc<Texture>>;
    const VERB: &str = "draping";

    fn tile(&self) -> TileId {
        self.drape.tile
    }

    fn run(&self) -> Result<Self::Output, Error> {
        Ok(self.drape.compose(self.size, &self.painted).map(Arc::new))
    }
}
