//! Telling the user when tiles do not come.

use super::Sources;
use crate::{Error, GeoScene, Outcome};
use web_time::Instant;

#[derive(Debug, Default)]
pub(super) struct Health {
    told_of_imagery: bool,
    told_of_tiles: bool,
    loaded: u64,
    /// When faults began that no loaded tile has followed.
    failing_since: Option<Instant>,
}

impl Sources {
    /// Call it after each update of the scene that these sources feed. `has_ground` says whether
    /// the host has the ground that it waits for.
    ///
    /// A fault that a program survives, such as missing imagery or a failed tile, becomes a notice,
    /// once. It is an error to be without ground and meet nothing but faults for
    /// [`Retry::patience`](crate::Retry::patience).
    pub fn check(&mut self, scene: &GeoScene, has_ground: bool) -> Result<(), Error> {
        if let Some(error) = scene.imagery_error().filter(|_| !self.health.told_of_imagery) {
            self.health.told_of_imagery = true;
            self.notify(format!("No imagery: {error}"));
        }
        if let Some(fault) = scene.last_fault().filter(|_| !self.health.told_of_tiles) {
            self.health.told_of_tiles = true;
            self.notify(format!("Some tiles failed, so the ground may be coarse: {fault}"));
        }
        let (health, stats) = (&mut self.health, scene.stats());
        let arrived = std::mem::replace(&mut health.loaded, stats.loaded) != stats.loaded;
        if has_ground || arrived || stats.retries + stats.failed == 0 {
            health.failing_since = None;
            return Ok(());
        }
        let patience = self.options.retry.patience;
        if health.failing_since.get_or_insert_with(Instant::now).elapsed() <= patience {
            return Ok(());
        }
        let fault = self.last_failure().or_else(|| scene.last_fault().map(Error::to_string));
        let fault = fault.map(|cause| format!(": {cause}")).unwrap_or_default();
        Err(Error::unreadable(
            &self.terrain.info().name,
            format!("only faults for {patience:?}{fault}"),
        ))
    }

    /// Why the newest failed request in the log failed.
    pub fn last_failure(&self) -> Option<String> {
        self.log().entries().into_iter().rev().find_map(|entry| match entry.outcome {
            Outcome::Failed(cause) => Some(cause),
            _ => None,
        })
    }
}
