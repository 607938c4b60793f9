//! The sun and the moon as they reach the camera, and the choice of key light.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec3};

use super::air::{Air, GROUND, TOP};
use crate::{Environment, SkyLight};

/// Metres. From lower down the sky looks as it does from here.
const LOWEST_VIEWPOINT: f32 = 10.0;
/// Degrees below the horizon past which the sun gains no more.
const TWILIGHT_DEPTH: f32 = 8.0;
/// All orders of scattering, and light off the ground, over single scattering alone.
const HIGHER_ORDERS: f32 = 1.6;
/// The share of the light on a cloud deck that diffuses through it, as `clouds.wgsl` draws it.
const DECK_TRANSMITTANCE: f32 = 0.26;
/// The hue of the key light once it has been scattered all through a deck, and mixed with the sky's.
const DIFFUSED: Vec3 = Vec3::new(0.9, 1.0, 1.2);
/// Through an opening of this radius in metres, all of the key light reaches the camera.
const WIDE_OPENING: f32 = 300.0;

#[derive(Clone, Copy)]
pub(crate) struct Daylight {
    pub sky_from_world: Quat,
    /// Kilometres from the planet's centre.
    pub orbit: f32,
    pub horizon_angle: f32,
    pub limb_angle: f32,
    /// Above the atmosphere, with a unit direction and the twilight gain.
    pub sun: SkyLight,
    pub moon: SkyLight,
    /// At the camera.
    pub key: SkyLight,
    /// Filled in with the sky's tables, since it changes only when they do.
    pub ambient: Vec3,
    /// Of the air at the camera, per metre.
    pub extinction: f32,
    /// What a white surface shows on top of the cloud deck, and the radiance of its underside.
    pub deck_light: Vec3,
    pub overcast: Vec3,
    /// The share of the sky's light that is the deck's.
    pub gloom: f32,
    /// The share of the key light that usually gets through it to the camera.
    pub under_deck: f32,
}

impl Daylight {
    pub(super) fn new(environment: &Environment) -> Self {
        let up = environment.up.normalize();
        let orbit = GROUND + environment.altitude.max(LOWEST_VIEWPOINT) / 1000.0;
        let tangent_angle = |radius: f32| PI - (f64::from(radius) / f64::from(orbit)).asin() as f32;
        let unit = |light: SkyLight| SkyLight { direction: light.direction.normalize(), ..light };
        let mut daylight = Self {
            sky_from_world: Quat::from_rotation_arc(up, Vec3::Y),
            orbit,
            horizon_angle: tangent_angle(GROUND),
            limb_angle: if orbit > TOP { tangent_angle(TOP) } else { 0.0 },
            sun: unit(environment.sun),
            moon: unit(environment.moon),
            key: environment.sun,
            ambient: environment.glow,
            extinction: 0.0,
            deck_light: Vec3::ZERO,
            overcast: Vec3::ZERO,
            gloom: 0.0,
            under_deck: 1.0,
        };
        let mut arriving = [daylight.sun, daylight.moon];
        if let Some(atmosphere) = environment.atmosphere {
            let air = Air { haze: atmosphere.haze };
            let zenith_angle = FRAC_PI_2 - daylight.sun.direction.dot(up).clamp(-1.0, 1.0).asin();
            let sunk = (zenith_angle - daylight.horizon_angle).to_degrees();
            let stops = atmosphere.twilight_gain * sunk.clamp(0.0, TWILIGHT_DEPTH);
            daylight.sun.illuminance *= stops.exp2();
            daylight.extinction = air.extinction(orbit).y / 1000.0;
            for light in &mut arriving {
                light.illuminance *= air.transmittance(Vec3::Y * orbit, &daylight.local(light), 48);
            }
        }
        daylight.key = key_light(arriving);
        daylight
    }

    /// The light in the sky's own frame.
    pub(super) fn local(&self, light: &SkyLight) -> SkyLight {
        SkyLight { direction: self.sky_from_world * light.direction, ..*light }
    }

    pub(super) fn estimate_ambient(&self, environment: &Environment) -> Vec3 {
        let Some(atmosphere) = environment.atmosphere else { return environment.glow };
        let air = Air { haze: atmosphere.haze };
        let from = |light| air.sky_radiance(Vec3::Y * self.orbit, &self.local(light));
        (from(&self.sun) + from(&self.moon)) * HIGHER_ORDERS + environment.glow
    }

    /// Takes the clear sky's light, and puts the cloud deck under it.
    pub(super) fn with_ambient(mut self, clear: Vec3, environment: &Environment) -> Self {
        self.ambient = clear;
        if let Some(deck) = environment.cloud_deck {
            // A low light still catches the sides of the tops.
            let direct =
                luminance(self.key.illuminance) * self.local(&self.key).direction.y.max(0.15) / PI;
            self.deck_light = clear.lerp(Vec3::splat(luminance(clear)), 0.25) + DIFFUSED * direct;
            self.overcast = self.deck_light * DECK_TRANSMITTANCE;
            self.gloom = deck.gloom(environment.altitude);
            self.ambient = clear.lerp(self.overcast, self.gloom);
            self.under_deck =
                1.0 - 0.95 * self.gloom * (1.0 - deck.opening / WIDE_OPENING).max(0.0);
        }
        self
    }

    /// What a view that is part sky and part middling ground would meter at.
    pub fn typical_luminance(&self) -> f32 {
        luminance(self.ambient * 0.5 + self.key.illuminance * self.under_deck * 0.02)
    }
}

/// The brighter light, dimmed to nothing as the other draws level, so that the swap is unseen.
fn key_light([sun, moon]: [SkyLight; 2]) -> SkyLight {
    let sun_leads = luminance(sun.illuminance) >= luminance(moon.illuminance);
    let (key, other) = if sun_leads { (sun, moon) } else { (moon, sun) };
    let ratio = luminance(other.illuminance) / luminance(key.illuminance).max(f32::MIN_POSITIVE);
    SkyLight { illuminance: key.illuminance * (1.0 - ratio * ratio), ..key }
}

fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TimeOfDay;

    #[test]
    fn the_key_light_passes_between_sun_and_moon_without_a_jump() {
        let mut environment = Environment { altitude: 2170.0, ..Environment::default() };
        let mut key_at = |quarter_seconds: u32| {
            let hours = quarter_seconds as f32 / 14_400.0;
            environment.set_time_of_day(&TimeOfDay::new(hours, 36.0).with_moon_at(90.0, 30.0));
            Daylight::new(&environment).key
        };
        let keys: Vec<_> = (17 * 14_400..19 * 14_400).map(&mut key_at).collect();
        let swaps = keys.windows(2).filter(|pair| pair[0].direction.dot(pair[1].direction) < 0.9);
        assert_eq!(swaps.count(), 1);
        let moonlight = luminance(keys[keys.len() - 1].illuminance);
        assert!(moonlight > 0.05);
        let flux = |key: &SkyLight| key.direction * luminance(key.illuminance);
        for pair in keys.windows(2) {
            assert!(flux(&pair[0]).distance(flux(&pair[1])) < 0.05 * moonlight);
        }
    }
}
