//! A deck of clouds, lightning, and one setting that drives them with the rest of the weather.

use std::f64::consts::TAU;

use glam::{Quat, Vec3};

use super::Environment;
use crate::error::{self, Result, within};
use crate::random::Random;

/// A layer of volumetric clouds, which drift with the wind, shade the land and grey its light.
///
/// At [low](crate::Quality::Low) shading it is a flat backdrop, and its shadow is even.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CloudDeck {
    /// The share of the sky that it covers, 0 to 1.
    pub cover: f32,
    /// Metres above sea level of its underside.
    pub base: f32,
    /// In metres.
    pub thickness: f32,
    /// The radius in metres of a gap that it keeps between the camera and the key light. Zero leaves none.
    pub opening: f32,
    /// How thickly rain hangs under it in curtains, 0 to 1. They are marched with the fog.
    pub curtains: f32,
}

impl CloudDeck {
    /// With no opening and no rain.
    pub fn new(cover: f32, base: f32) -> Self {
        Self { cover, base, thickness: 1400.0, opening: 0.0, curtains: 0.0 }
    }

    /// The share of the sky's light that is its own. Scattered clouds change little.
    pub(crate) fn gloom(&self, altitude: f32) -> f32 {
        let under = ((self.base + self.thickness - altitude) / self.thickness).clamp(0.0, 1.0);
        ramp(0.3, 0.95, self.cover) * under
    }

    pub(super) fn validate(&self) -> Result {
        within("environment.cloud_deck.cover", self.cover, 0.0, 1.0)?;
        within("environment.cloud_deck.base", self.base, -2e4, 5e4)?;
        within("environment.cloud_deck.thickness", self.thickness, 10.0, 2e4)?;
        within("environment.cloud_deck.opening", self.opening, 0.0, 1e5)?;
        within("environment.cloud_deck.curtains", self.curtains, 0.0, 1.0)
    }
}

/// One moment of a flash. It lights the land, the mist and the deck, under which its bolt shows against the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lightning {
    /// From the camera to the top of the bolt.
    pub offset: Vec3,
    /// Its illuminance at the camera. The moon's is about 0.15.
    pub illuminance: f32,
    /// Another gives a bolt of another shape.
    pub seed: u32,
}

impl Lightning {
    /// With the first shape.
    pub fn new(offset: Vec3, illuminance: f32) -> Self {
        Self { offset, illuminance, seed: 0 }
    }

    pub(super) fn validate(&self) -> Result {
        error::direction("environment.lightning.offset", self.offset)?;
        within("environment.lightning.illuminance", self.illuminance, 0.0, 1000.0)
    }
}

/// The weather as one number, for a world whose Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weather {
    /// From 0 for a clear, dry day to 1 for a thunderstorm. The sky has clouded over, and rain begins, at [`Self::FIRST_RAIN`].
    pub storminess: f32,
    /// The level direction in which the wind blows.
    pub downwind: Vec3,
    /// Whether a storm has lightning. No second has more than two flashes.
    pub flashes: bool,
}

/// Seconds in which lightning strikes once.
const STRIKE_PERIOD: f64 = 14.0;

fn ramp(from: f32, to: f32, at: f32) -> f32 {
    ((at - from) / (to - from)).clamp(0.0, 1.0)
}

impl Weather {
    /// The storminess above which it rains.
    pub const FIRST_RAIN: f32 = 0.5;

    /// With a west wind, and lightning.
    pub fn new(storminess: f32) -> Self {
        Self { storminess, downwind: Vec3::X, flashes: true }
    }

    /// The weather in which [`Self::rain`] is this share.
    pub fn raining(share: f32) -> Self {
        Self::new(Self::FIRST_RAIN + (1.0 - Self::FIRST_RAIN) * share.clamp(0.0, 1.0).sqrt())
    }

    /// The share of a downpour that falls, 0 to 1.
    pub fn rain(&self) -> f32 {
        ramp(Self::FIRST_RAIN, 1.0, self.storminess).powi(2)
    }

    /// The wind's velocity at a moment. It gusts and veers.
    pub fn wind(&self, seconds: f64) -> Vec3 {
        let wave = |period: f64| (TAU * seconds / period).sin() as f32;
        let gust = 1.0 + 0.3 * wave(11.3) + 0.2 * wave(4.7) + 0.1 * wave(1.9);
        let speed = (1.5 + 2.5 * ramp(0.0, 1.0, self.storminess)) * gust;
        Quat::from_rotation_y(0.2 * wave(17.0) + 0.08 * wave(3.1))
            * self.downwind.normalize_or_zero()
            * speed
    }

    /// Sets the cloud deck, rain, wetness, wind and lightning of a moment. `ground` is the land's height above sea level.
    /// The environment's altitude should be set first.
    pub fn apply(&self, environment: &mut Environment, ground: f32, seconds: f64) {
        let (overcast, raining) =
            (ramp(0.0, Self::FIRST_RAIN, self.storminess), self.rain().sqrt());
        let mut deck = CloudDeck::new(
            0.2 * overcast.sqrt() + 0.55 * overcast + 0.17 * raining,
            ground + 1500.0 - 750.0 * raining,
        );
        (deck.thickness, deck.curtains) = (900.0 + 600.0 * overcast, raining);
        environment.cloud_deck = (self.storminess > 0.0).then_some(deck);
        (environment.rain, environment.wetness) = (raining, raining.sqrt());
        environment.wind = self.wind(seconds);
        environment.lightning = self.lightning(seconds, deck.base - environment.altitude);
    }

    fn lightning(&self, seconds: f64, rise: f32) -> Option<Lightning> {
        let strike = (seconds / STRIKE_PERIOD).floor();
        let mut random = Random::new(strike as i64 as u32);
        let is_due = self.flashes && random.unit() < ramp(0.8, 1.0, self.storminess);
        let age = (seconds - strike * STRIKE_PERIOD) as f32 - random.between(4.0, 12.0);
        // A stroke, and a return stroke in the same channel.
        let stroke = |age: f32| if age < 0.0 { 0.0 } else { (-11.0 * age).exp() };
        let way = Quat::from_rotation_y(random.between(0.0, TAU as f32)) * Vec3::X;
        (is_due && (0.0..0.7).contains(&age)).then(|| Lightning {
            offset: way * random.between(6000.0, 12_000.0) + Vec3::Y * rise,
            illuminance: 0.11 * (stroke(age) + 0.7 * stroke(age - 0.22)),
            seed: strike as i64 as u32,
        })
    }
}
