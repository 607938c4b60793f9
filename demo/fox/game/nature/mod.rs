//! What covers the ground, and what stands on it, in each climate. All of it is data for the libraries.

mod flora;
mod ground;
mod stones;

use anyhow::Result;
use demo::Species;
use geo_terrain::Climate;
use render_deferred::{Assets, Ground, Prototype, PrototypeData};
use shell::Quality;

/// Beyond this reach in metres, a species casts no shadows.
const SHADOW_REACH: f32 = 1000.0;

/// What decides the species and the ground.
#[derive(Clone, Copy)]
pub struct Region {
    pub climate: Climate,
    /// Whether imagery, if there is any, says where things grow. Otherwise the climate alone does.
    pub follows_imagery: bool,
    pub has_imagery: bool,
    /// Whether the lowest ground is sea and beach.
    pub has_sea: bool,
}

impl Region {
    /// With a sea, and no imagery.
    pub fn of(climate: Climate) -> Self {
        Self { climate, follows_imagery: true, has_imagery: false, has_sea: true }
    }
}

/// One region's ground and species.
pub struct Nature {
    region: Region,
    /// Each quality adds to those of the one below, so that a lower one draws the first few.
    pub species: Vec<Species>,
    /// For each, the least quality that has it, and whether it is a plant.
    kinds: Vec<(Quality, bool)>,
}

impl Nature {
    /// With the species of the qualities up to `finest`.
    pub fn new(assets: &Assets, region: Region, finest: Quality) -> Result<Self> {
        let mut nature = Self::bare(region);
        for quality in
            [Quality::Low, Quality::Medium, Quality::High].into_iter().filter(|it| *it <= finest)
        {
            for (is_plant, species) in [
                (true, flora::species(assets, region, quality, finest)?),
                (false, stones::species(assets, region.climate, quality, finest)?),
            ] {
                nature.kinds.extend(species.iter().map(|_| (quality, is_plant)));
                nature.species.extend(species);
            }
        }
        Ok(nature)
    }

    /// With nothing on the ground.
    pub fn bare(region: Region) -> Self {
        Self { region, species: Vec::new(), kinds: Vec::new() }
    }

    /// The ground's layers. At low quality they are fewer.
    pub fn ground(&self, quality: Quality) -> Ground {
        ground::layers(self.region, quality != Quality::Low)
    }

    /// How many of the species a quality draws.
    pub fn count_at(&self, quality: Quality) -> usize {
        self.kinds.iter().filter(|kind| kind.0 <= quality).count()
    }

    /// The sums, over plants and over rocks, of a number for each species.
    pub fn totals(&self, counts: &[usize]) -> [usize; 2] {
        [true, false].map(|plants| {
            counts.iter().zip(&self.kinds).filter(|(_, kind)| kind.1 == plants).map(|it| it.0).sum()
        })
    }
}

/// `finest` is the best quality that may be asked for. If that is low, nothing casts a shadow.
fn upload(assets: &Assets, mut looks: PrototypeData, finest: Quality) -> Result<Prototype> {
    if looks.reach > SHADOW_REACH || finest == Quality::Low {
        looks
            .levels
            .iter_mut()
            .flat_map(|level| &mut level.draws)
            .for_each(|draw| draw.casts_shadow = false);
    }
    Ok(assets.prototype(&looks)?)
}
