//! What a host asks to have scattered.

use crate::jobs::Finest;
use crate::{Error, TileId, Tiling};
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

const MOST_RULES: usize = 32;
/// Of one rule, in one tile.
const MOST_POINTS: f32 = 500_000.0;

/// What covers the ground, as a host knows it from a map of land use or of its roads.
#[derive(Clone)]
pub struct Cover(pub(crate) Arc<dyn Fn(f64, f64) -> f32 + Send + Sync>);

impl Cover {
    /// `share` takes a longitude and a latitude, and gives how much of a rule's density grows there, from 0 to 1.
    /// It runs where the hook of [`on_built`](crate::GeoScene::on_built) does, and must always give the same answer.
    pub fn new(share: impl Fn(f64, f64) -> f32 + Send + Sync + 'static) -> Self {
        Self(Arc::new(share))
    }
}

impl PartialEq for Cover {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Cover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cover").finish_non_exhaustive()
    }
}

/// Where one kind of plant or rock stands, for [`SceneSettings::scatter`](crate::SceneSettings::scatter).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScatterRule {
    /// Places on a square metre, where all else allows.
    pub density: f32,
    /// Metres from a view within which tiles have its places, as far as the budgets allow. Some lie further off.
    /// Slope and height are judged from samples up to a 256th of this apart.
    pub reach: f32,
    /// In degrees. Default: 0 to 35.
    pub slopes: RangeInclusive<f32>,
    /// In metres, in the source's datum. Default: any.
    pub heights: RangeInclusive<f32>,
    /// How the ground bends, in 1/m: positive on ridges and rims, and negative in gullies and at the feet of cliffs. Default: any.
    pub curvatures: RangeInclusive<f32>,
    /// How bare the clearings are, which take up half of the ground: 0 to 1. Default: 0.
    pub patchiness: f32,
    /// Metres across a clearing. Default: 100.
    pub patch_size: f32,
    /// Default: none, so all ground will do.
    pub cover: Option<Cover>,
    /// Another gives other places. Rules with the same seed and patch size share their clearings. Default: 0.
    pub seed: u64,
}

impl ScatterRule {
    /// `density` places on a square metre of gentle ground, out to `reach` metres.
    pub fn new(density: f32, reach: f32) -> Self {
        Self {
            density,
            reach,
            slopes: 0.0..=35.0,
            heights: f32::NEG_INFINITY..=f32::INFINITY,
            curvatures: f32::NEG_INFINITY..=f32::INFINITY,
            patchiness: 0.0,
            patch_size: 100.0,
            cover: None,
            seed: 0,
        }
    }

    pub(crate) fn validate_all(rules: &[Self]) -> Result<(), Error> {
        if rules.len() > MOST_RULES {
            return Err(Error::invalid("scatter", "it must have at most 32 rules"));
        }
        for (index, rule) in rules.iter().enumerate() {
            let in_tile = rule.density * rule.widest_tile().powi(2);
            let checks = [
                ("reach", (1.0..=50_000.0).contains(&rule.reach), "from 1 to 50,000 m"),
                ("density", rule.density >= 0.0, "0 or more"),
                (
                    "density",
                    in_tile <= MOST_POINTS,
                    "at most 500,000 in a square whose side is the reach, or 310 m if that is more",
                ),
                ("slopes", !rule.slopes.is_empty(), "from the least to the greatest"),
                ("heights", !rule.heights.is_empty(), "from the least to the greatest"),
                ("curvatures", !rule.curvatures.is_empty(), "from the least to the greatest"),
                ("patchiness", (0.0..=1.0).contains(&rule.patchiness), "from 0 to 1"),
                ("patch_size", (0.1..=1e6).contains(&rule.patch_size), "from 0.1 to 1,000,000 m"),
            ];
            if let Some((field, _, rule)) = checks.iter().find(|check| !check.1) {
                return Err(Error::invalid(
                    format!("scatter[{index}].{field}"),
                    format!("it must be {rule}"),
                ));
            }
        }
        Ok(())
    }

    /// No home tile is wider, in metres.
    pub(crate) fn widest_tile(&self) -> f32 {
        self.reach.max(Finest::WIDEST)
    }

    /// The tile or ancestor whose grid and heights decide the places. `None` if the tile is too coarse to have any.
    pub(crate) fn home(&self, tile: TileId, tiling: Tiling, finest: Finest) -> Option<TileId> {
        let is_narrow = |tile| tiling.size(tile).max_element() <= self.reach.into();
        let lineage = (0..=tile.zoom).rev().map(|zoom| tile.ancestor(zoom));
        lineage.take_while(|&tile| finest.includes(tile) || is_narrow(tile)).last()
    }
}
