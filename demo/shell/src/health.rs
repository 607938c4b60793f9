//! Telling the user when tiles do not come.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use geo_terrain::{GeoScene, Outcome};

use crate::sources::Sources;

/// How long a source may do nothing but fail before the game gives up on it.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct Health {
    /// Imagery that the user named has to work. The default may fail, and the ground is coloured.
    needs_imagery: bool,
    told_of_imagery: bool,
    told_of_tiles: bool,
    loaded: u64,
    /// When faults began that no loaded tile has followed.
    failing_since: Option<Instant>,
}

impl Health {
    pub fn new(needs_imagery: bool) -> Self {
        Self {
            needs_imagery,
            told_of_imagery: false,
            told_of_tiles: false,
            loaded: 0,
            failing_since: None,
        }
    }

    /// Adds a notice for a fault that the game survives, and fails for one that it cannot.
    pub fn check(
        &mut self,
        scene: &GeoScene,
        has_ground: bool,
        sources: &mut Sources,
    ) -> Result<()> {
        if let Some(error) = scene.imagery_error().filter(|_| !self.told_of_imagery) {
            if self.needs_imagery {
                bail!("--imagery: {error}");
            }
            self.told_of_imagery = true;
            sources.notify(format!("No imagery: {error}"));
        }
        let stats = scene.stats();
        if let Some(fault) = scene.last_fault().filter(|_| !self.told_of_tiles) {
            self.told_of_tiles = true;
            sources.notify(format!("Some tiles failed, so the ground may be coarse: {fault}"));
        }
        let arrived = std::mem::replace(&mut self.loaded, stats.loaded) != stats.loaded;
        if has_ground || arrived || stats.retries + stats.failed == 0 {
            self.failing_since = None;
        } else if self.failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            bail!("cannot load the terrain: only faults for {PATIENCE:?}{}", last_fault(sources));
        }
        Ok(())
    }
}

/// The newest request that went wrong, as the end of a sentence.
pub fn last_fault(sources: &Sources) -> String {
    let entries = sources.log.entries();
    let fault = entries.iter().rev().find_map(|entry| match &entry.outcome {
        Outcome::Failed(cause) => Some(format!(": {cause}")),
        _ => None,
    });
    fault.unwrap_or_else(|| ".".into())
}
