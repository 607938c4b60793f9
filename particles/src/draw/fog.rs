//! How fog thickens with distance.

use glam::{Vec3, Vec4};

use super::View;
use crate::check::{Bounds, Check, LARGEST, Place};
use crate::error::{Result, require};

/// How much of a particle fog hides at a distance `d` from the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FogFalloff {
    /// `1 - exp(-fog_density · d)`.
    #[default]
    Exponential,
    /// `1 - exp(-(fog_density · d)²)`.
    ExponentialSquared,
    /// Evenly from nothing to all.
    Linear {
        /// Metres at which it begins.
        start: f32,
        /// Metres at which it hides all. It is at least `start`.
        end: f32,
    },
    /// Exponential, at rates per metre that differ for red, green and blue.
    Atmospheric {
        /// At which the particle's light is lost.
        extinction: Vec3,
        /// At which the fog's is gained.
        inscattering: Vec3,
    },
}

impl View {
    pub(super) fn check_fog(&self, top: Place) -> Result<()> {
        let (not_negative, place) = (Bounds::of(0.0..=LARGEST), top.key("fog_falloff"));
        self.fog_color.check(not_negative, top.key("fog_color"))?;
        self.fog_density.check(not_negative, top.key("fog_density"))?;
        self.fog_opacity.check(Bounds::of(0.0..=1.0), top.key("fog_opacity"))?;
        match self.fog_falloff {
            FogFalloff::Exponential | FogFalloff::ExponentialSquared => Ok(()),
            FogFalloff::Linear { start, end } => {
                start.check(Bounds::ANY, place.key("start"))?;
                end.check(Bounds::ANY, place.key("end"))?;
                require(start <= end, place.key("end"), "must be at least `start`")
            }
            FogFalloff::Atmospheric { extinction, inscattering } => {
                extinction.check(not_negative, place.key("extinction"))?;
                inscattering.check(not_negative, place.key("inscattering"))
            }
        }
    }

    /// The last three quads of `View` in `view.wgsl`.
    pub(super) fn fog_quads(&self) -> [Vec4; 3] {
        let density = Vec3::splat(self.fog_density);
        let (extinction, inscattering, squared, ramp) = match self.fog_falloff {
            FogFalloff::Exponential => (density, density, 0.0, [0.0; 2]),
            FogFalloff::ExponentialSquared => (Vec3::ZERO, Vec3::ZERO, self.fog_density, [0.0; 2]),
            FogFalloff::Linear { start, end } => {
                (Vec3::ZERO, Vec3::ZERO, 0.0, [start, 1.0 / (end - start).max(1e-9)])
            }
            FogFalloff::Atmospheric { extinction, inscattering } => {
                (extinction, inscattering, 0.0, [0.0; 2])
            }
        };
        // The shaders skip fog that has no opacity.
        let is_clear = extinction + inscattering + squared + ramp[1] == Vec3::ZERO;
        [
            extinction.extend(squared),
            inscattering.extend(if is_clear { 0.0 } else { self.fog_opacity }),
            Vec4::new(ramp[0], ramp[1], 0.0, 0.0),
        ]
    }
}
