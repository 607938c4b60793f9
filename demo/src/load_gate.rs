//! Physics and terrain: a body stays pinned until the ground under it has stopped changing.

/// How long nearby colliders must have been left alone, in seconds.
const QUIET: f64 = 0.75;
/// The least time from the start to the release, in seconds.
const PATIENCE: f64 = 2.0;

/// What the gate learns in a frame.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// There is a collider under the body.
    pub height_known: bool,
    /// A collider near the body came or went. Distant ones do not count: they may never rest.
    pub changed_nearby: bool,
}

/// Opens once, and stays open.
#[derive(Debug, Default)]
pub struct LoadGate {
    waited: f64,
    quiet: f64,
    open: bool,
}

impl LoadGate {
    /// Returns true in the one frame in which the body is to be released.
    pub fn update(&mut self, seen: Observation, dt: f32) -> bool {
        if self.open {
            return false;
        }
        self.waited += f64::from(dt);
        let calm = seen.height_known && !seen.changed_nearby;
        self.quiet = if calm { self.quiet + f64::from(dt) } else { 0.0 };
        self.open = self.quiet >= QUIET && self.waited >= PATIENCE;
        self.open
    }

    /// Whether the body has been released.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Seconds from the start to the release, or to now while the gate is shut.
    pub fn waited(&self) -> f64 {
        self.waited
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times of all releases in 20 s.
    fn releases(known: impl Fn(f32) -> bool, changed: impl Fn(f32) -> bool) -> Vec<f32> {
        let mut gate = LoadGate::default();
        let times = (1..=1280).map(|frame| frame as f32 / 64.0);
        let seen = |t| Observation { height_known: known(t), changed_nearby: changed(t) };
        times.filter(|&t| gate.update(seen(t), 1.0 / 64.0)).collect()
    }

    #[test]
    fn ready_ground_still_waits_two_seconds() {
        assert_eq!(releases(|_| true, |_| false), [2.0]);
    }

    #[test]
    fn every_nearby_change_restarts_the_quiet_time() {
        assert_eq!(releases(|_| true, |t| t <= 5.0 && t % 0.5 == 0.0), [5.75]);
    }

    #[test]
    fn there_is_no_release_over_unknown_ground() {
        assert!(releases(|_| false, |_| false).is_empty());
        assert_eq!(releases(|t| t > 9.0, |_| false), [9.75]);
    }

    #[test]
    fn later_changes_bring_no_second_release() {
        assert_eq!(releases(|t| !(6.0..7.0).contains(&t), |t| t == 4.0), [2.0]);
    }
}
