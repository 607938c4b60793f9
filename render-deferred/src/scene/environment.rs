//! The sky, its two lights and the weather.

use glam::{Quat, Vec3};

use super::{CloudDeck, Lightning, TimeOfDay};
use crate::error::{self, Result, color_within, within};

/// The sun or the moon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkyLight {
    /// From the ground towards the light.
    pub direction: Vec3,
    /// Illuminance above the atmosphere. Zero removes the light.
    pub illuminance: Vec3,
    /// The disc's angular radius in radians.
    pub radius: f32,
    /// While it is the key light, the share of it that comes back, colourless and unshadowed,
    /// from high on the opposite side, 0 to 2. It keeps a backlit subject readable.
    pub fill: f32,
}

/// The Earth's air.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Atmosphere {
    /// Aerosols, as a multiple of those of a very clear day.
    pub haze: f32,
    /// The planet's colour where no mesh covers it, which also lights things from below.
    pub ground_albedo: Vec3,
    /// Stops added to the sun for each degree that it sinks below the horizon, down to eight
    /// degrees. The moon is far brighter than in nature, and this keeps dusk visible beside it.
    pub twilight_gain: f32,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self { haze: 2.0, ground_albedo: Vec3::new(0.26, 0.19, 0.14), twilight_gain: 0.8 }
    }
}

/// Mist that thins with height, lit by the sky and the key light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// Extinction per metre at `altitude`. Zero turns fog off.
    pub density: f32,
    /// Metres above sea level at which it has that density.
    pub altitude: f32,
    /// Metres of climb over which it thins by a factor of e.
    pub falloff: f32,
    /// How much it gathers into drifting banks, 0 to 1.
    pub patchiness: f32,
    /// The share of light that it scatters rather than absorbs.
    pub albedo: Vec3,
}

impl Default for Fog {
    fn default() -> Self {
        Self {
            density: 0.0,
            altitude: 0.0,
            falloff: 600.0,
            patchiness: 0.7,
            albedo: Vec3::splat(0.9),
        }
    }
}

/// The sky, its lights and the weather. The default is a clear mid-morning at sea level.
///
/// Light is in a compressed scale, in which the sun is 10 and the moon about 0.15, so that day
/// and night both fit half floats and one emissive value serves both.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// Away from the planet's centre, at the camera.
    pub up: Vec3,
    /// The camera's height above sea level in metres.
    pub altitude: f32,
    /// The sun.
    pub sun: SkyLight,
    /// The moon. Whichever of the two is brighter at the camera is the shadowed key light.
    pub moon: SkyLight,
    /// The lit share of the moon's disc, 0 to 1. It changes only how the disc looks.
    pub moon_phase: f32,
    /// The air. Without it the background is `glow` alone, as in a studio.
    pub atmosphere: Option<Atmosphere>,
    /// Radiance added to the sky in every direction, which keeps a moonless night from black.
    pub glow: Vec3,

    /// Brightness of the stars; 1 is usual.
    pub stars: f32,
    /// Turns the stars into the world's axes.
    pub star_rotation: Quat,
    /// The cover of high clouds, 0 to 1. They are a backdrop, and cast no shadow.
    pub clouds: f32,
    /// Clouds that have a body.
    pub cloud_deck: Option<CloudDeck>,
    /// A flash in this frame.
    pub lightning: Option<Lightning>,
    /// Height fog.
    pub fog: Fog,
    /// How wet surfaces are, 0 to 1.
    pub wetness: f32,
    /// How hard rain rings the puddles, 0 to 1.
    pub rain: f32,
    /// The wind's velocity in metres a second, in which instances sway.
    pub wind: Vec3,
}

impl Default for Environment {
    fn default() -> Self {
        let light =
            |illuminance, radius, fill| SkyLight { direction: Vec3::Y, illuminance, radius, fill };
        let mut environment = Self {
            up: Vec3::Y,
            altitude: 0.0,
            sun: light(Vec3::splat(10.0), 0.008, 0.12),
            // Larger and bluer than nature's, as people remember it.
            moon: light(Vec3::new(0.085, 0.14, 0.29), 0.022, 0.5),
            moon_phase: 0.95,
            atmosphere: Some(Atmosphere::default()),
            glow: Vec3::new(0.0006, 0.0011, 0.0026),

            stars: 1.0,
            star_rotation: Quat::IDENTITY,
            clouds: 0.0,
            cloud_deck: None,
            lightning: None,
            fog: Fog::default(),
            wetness: 0.0,
            rain: 0.0,
            wind: Vec3::ZERO,
        };
        environment.set_time_of_day(&TimeOfDay::default());
        environment
    }
}

impl Environment {
    /// The same radiance from every direction, with no sun, moon, stars or air.
    pub fn uniform(radiance: Vec3) -> Self {
        let mut environment =
            Self { atmosphere: None, glow: radiance, stars: 0.0, ..Self::default() };
        environment.sun.illuminance = Vec3::ZERO;
        environment.moon.illuminance = Vec3::ZERO;
        environment
    }

    /// Places the sun, the moon and the stars, for a world with X east, Y up and Z south.
    pub fn set_time_of_day(&mut self, time: &TimeOfDay) {
        self.sun.direction = time.sun_direction();
        self.moon.direction = time.moon_direction();
        self.star_rotation = time.sky_rotation(0.0);
    }

    pub(super) fn validate(&self) -> Result {
        error::direction("environment.up", self.up)?;
        within("environment.altitude", self.altitude, -2e4, 1e9)?;
        error::direction("environment.sun.direction", self.sun.direction)?;
        color_within("environment.sun.illuminance", self.sun.illuminance, 1000.0)?;
        within("environment.sun.radius", self.sun.radius, 1e-4, 0.5)?;
        within("environment.sun.fill", self.sun.fill, 0.0, 2.0)?;
        error::direction("environment.moon.direction", self.moon.direction)?;
        color_within("environment.moon.illuminance", self.moon.illuminance, 1000.0)?;
        within("environment.moon.radius", self.moon.radius, 1e-4, 0.5)?;
        within("environment.moon.fill", self.moon.fill, 0.0, 2.0)?;
        within("environment.moon_phase", self.moon_phase, 0.0, 1.0)?;
        if let Some(air) = &self.atmosphere {
            within("environment.atmosphere.haze", air.haze, 0.0, 1000.0)?;
            color_within("environment.atmosphere.ground_albedo", air.ground_albedo, 1.0)?;
            within("environment.atmosphere.twilight_gain", air.twilight_gain, 0.0, 1.5)?;
        }
        color_within("environment.glow", self.glow, 1000.0)?;

        within("environment.stars", self.stars, 0.0, 1000.0)?;
        error::rotation("environment.star_rotation", self.star_rotation)?;
        within("environment.clouds", self.clouds, 0.0, 1.0)?;
        self.cloud_deck.iter().try_for_each(CloudDeck::validate)?;
        self.lightning.iter().try_for_each(Lightning::validate)?;
        within("environment.fog.density", self.fog.density, 0.0, 100.0)?;
        within("environment.fog.altitude", self.fog.altitude, -2e4, 1e6)?;
        within("environment.fog.falloff", self.fog.falloff, 0.01, 1e7)?;
        within("environment.fog.patchiness", self.fog.patchiness, 0.0, 1.0)?;
        color_within("environment.fog.albedo", self.fog.albedo, 1.0)?;
        within("environment.wetness", self.wetness, 0.0, 1.0)?;
        within("environment.wind's speed", self.wind.length(), 0.0, 1000.0)?;
        within("environment.rain", self.rain, 0.0, 1.0)
    }
}
