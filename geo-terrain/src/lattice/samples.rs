//! Heights on their way to a job.

use super::{Gathered, Window};
use serde::{Deserialize, Serialize, Serializer};
use std::borrow::Cow;

#[derive(Clone, Deserialize)]
pub(crate) enum Samples {
    Tiles(Gathered),
    Window(Option<Window>),
}

impl Samples {
    /// `None` where no level has data.
    pub fn window(&self) -> Option<Cow<'_, Window>> {
        match self {
            Self::Tiles(tiles) => tiles.window().map(Cow::Owned),
            Self::Window(window) => window.as_ref().map(Cow::Borrowed),
        }
    }
}

impl Serialize for Samples {
    /// Rasters cross as the pixels that are used, since a tile's eight neighbours give only a margin of one.
    /// Triangles cross whole: sampling them is work for the job.
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        enum Sent<'a> {
            Tiles(&'a Gathered),
            Window(&'a Option<Window>),
        }
        match self {
            Self::Tiles(tiles) if tiles.meshes => Sent::Tiles(tiles).serialize(to),
            Self::Tiles(tiles) => Sent::Window(&tiles.window()).serialize(to),
            Self::Window(window) => Sent::Window(window).serialize(to),
        }
    }
}
