//! Where the sun and the moon stand.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

/// A moment and a place, in a world with X east, Y up and Z south. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimeOfDay {
    /// Local solar time: the sun is highest at 12. Wrap it at 24 as it runs, since an `f32` of
    /// many days' hours moves in visible steps.
    pub hours: f32,
    /// North of the equator.
    pub latitude: f32,
    /// The season: 0 at an equinox, 23.4 in June, -23.4 in December.
    pub sun_declination: f32,
    /// Hours by which the moon follows the sun across the sky; 12 at full moon.
    pub moon_lag: f32,
    /// The moon's angle north of the celestial equator.
    pub moon_declination: f32,
}

impl Default for TimeOfDay {
    fn default() -> Self {
        Self::new(10.0, 36.0)
    }
}

impl TimeOfDay {
    /// Just after dusk in middle latitudes: the stars are out and the west still glows.
    pub const DUSK_HOURS: f32 = 18.8;

    /// An equinox, with a nearly full moon that rises shortly before sunset.
    pub fn new(hours: f32, latitude: f32) -> Self {
        Self { hours, latitude, sun_declination: 0.0, moon_lag: 11.2, moon_declination: 10.0 }
    }

    /// Chooses the moon's path so that at this hour it stands `azimuth` clockwise from north and
    /// `elevation` above the horizon. Changing [`Self::hours`] afterwards moves it along that path.
    #[must_use]
    pub fn with_moon_at(self, azimuth: f32, elevation: f32) -> Self {
        let (east, north) = azimuth.to_radians().sin_cos();
        let (up, level) = elevation.to_radians().sin_cos();
        let fixed = self.sky_rotation(0.0).inverse() * Vec3::new(east * level, up, -north * level);
        Self {
            moon_lag: (fixed.x.atan2(fixed.y) * 24.0 / TAU).rem_euclid(24.0),
            moon_declination: (-fixed.z).clamp(-1.0, 1.0).asin().to_degrees(),
            ..self
        }
    }

    /// The unit vector towards the sun.
    pub fn sun_direction(&self) -> Vec3 {
        self.sky_rotation(0.0) * on_meridian(self.sun_declination)
    }

    /// The unit vector towards the moon.
    pub fn moon_direction(&self) -> Vec3 {
        self.sky_rotation(self.moon_lag) * on_meridian(self.moon_declination)
    }

    /// From the turning sky, whose pole is -Z and whose +Y is highest `lag` hours after noon.
    pub(super) fn sky_rotation(&self, lag: f32) -> Quat {
        let hour_angle = (self.hours - 12.0 - lag) * TAU / 24.0;
        Quat::from_rotation_x(self.latitude.to_radians()) * Quat::from_rotation_z(hour_angle)
    }
}

fn on_meridian(declination: f32) -> Vec3 {
    let (north, up) = declination.to_radians().sin_cos();
    Vec3::new(0.0, up, -north)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_equinox_sun_rises_east_peaks_south_and_sets_west() {
        let sun = |hours| TimeOfDay::new(hours, 36.0).sun_direction();
        assert!(sun(6.0).abs_diff_eq(Vec3::X, 1e-5));
        assert!(sun(18.0).abs_diff_eq(Vec3::NEG_X, 1e-5));
        let (south, up) = 36f32.to_radians().sin_cos();
        assert!(sun(12.0).abs_diff_eq(Vec3::new(0.0, up, south), 1e-5));
    }

    #[test]
    fn the_june_sun_is_overhead_on_the_tropic() {
        let time = TimeOfDay { sun_declination: 23.4, ..TimeOfDay::new(12.0, 23.4) };
        assert!(time.sun_direction().abs_diff_eq(Vec3::Y, 1e-5));
    }

    #[test]
    fn a_placed_moon_is_there_and_then_moves_on() {
        let mut time = TimeOfDay::new(19.0, 36.0).with_moon_at(90.0, 30.0);
        assert!(time.moon_direction().abs_diff_eq(Vec3::new(0.75f32.sqrt(), 0.5, 0.0), 1e-5));
        time.hours += 1.0;
        assert!(time.moon_direction().y > 0.6);
    }
}
