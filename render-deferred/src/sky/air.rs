//! The atmosphere on the CPU, for the key light and the host's estimates.
//!
//! The twin of `air.wgsl`, in the same units: kilometres, with the viewer on the +Y axis.

use std::f32::consts::PI;

use glam::Vec3;

use crate::SkyLight;

pub(super) const GROUND: f32 = 6360.0;
pub(super) const TOP: f32 = 6460.0;
const RAYLEIGH: Vec3 = Vec3::new(5.802e-3, 13.558e-3, 33.1e-3);
const MIE_SCATTERING: f32 = 3.996e-3;
const MIE_EXTINCTION: f32 = 4.44e-3;
const OZONE: Vec3 = Vec3::new(0.650e-3, 1.881e-3, 0.085e-3);

#[derive(Clone, Copy)]
pub(super) struct Air {
    pub haze: f32,
}

impl Air {
    /// The relative densities of molecules and aerosols.
    fn densities(self, radius: f32) -> (f32, f32) {
        let height = (radius - GROUND).max(0.0);
        ((-height / 8.0).exp(), (-height / 1.2).exp() * self.haze)
    }

    pub fn extinction(self, radius: f32) -> Vec3 {
        let (molecules, aerosols) = self.densities(radius);
        let ozone = (1.0 - (radius - GROUND - 25.0).abs() / 15.0).max(0.0);
        RAYLEIGH * molecules + MIE_EXTINCTION * aerosols + OZONE * ozone
    }

    /// The share of a light that reaches `position`, fading as its disc sinks behind the planet.
    pub fn transmittance(self, position: Vec3, light: &SkyLight, steps: u32) -> Vec3 {
        let radius = position.length();
        let elevation = (position.dot(light.direction) / radius).clamp(-1.0, 1.0).asin();
        let above = (elevation + (GROUND / radius).min(1.0).acos()) / light.radius;
        let shown = (above * 0.5 + 0.5).clamp(0.0, 1.0);
        if shown == 0.0 {
            return Vec3::ZERO;
        }
        let segments = march(position, light.direction, steps);
        let depth: Vec3 = segments.map(|(at, length)| self.extinction(at.length()) * length).sum();
        (-depth).exp() * shown * shown * (3.0 - 2.0 * shown)
    }

    /// The cosine-weighted mean radiance of the upper sky, from single scattering.
    pub fn sky_radiance(self, position: Vec3, light: &SkyLight) -> Vec3 {
        const DIRECTIONS: u32 = 12;
        let along = |index: u32| {
            let up = ((index as f32 + 0.5) / DIRECTIONS as f32).sqrt();
            // The golden angle spreads them evenly.
            let (x, z) = (index as f32 * 2.399_963).sin_cos();
            let level = (1.0 - up * up).sqrt();
            self.scattered(position, Vec3::new(x * level, up, z * level), light)
        };
        (0..DIRECTIONS).map(along).sum::<Vec3>() * light.illuminance / DIRECTIONS as f32
    }

    /// Isotropic, since so few directions cannot resolve the aerosols' forward peak.
    fn scattered(self, position: Vec3, direction: Vec3, light: &SkyLight) -> Vec3 {
        let (mut sum, mut through) = (Vec3::ZERO, Vec3::ONE);
        for (at, length) in march(position, direction, 10) {
            let (molecules, aerosols) = self.densities(at.length());
            let scattering = RAYLEIGH * molecules + MIE_SCATTERING * aerosols;
            let half = (-0.5 * length * self.extinction(at.length())).exp();
            sum += through * half * scattering * length * self.transmittance(at, light, 8);
            through *= half * half;
        }
        sum / (4.0 * PI)
    }
}

/// The middles and lengths of segments through the air, shortest first.
fn march(from: Vec3, direction: Vec3, steps: u32) -> impl Iterator<Item = (Vec3, f32)> {
    let (start, ray) = (from.as_dvec3(), direction.as_dvec3());
    let closest = -start.dot(ray);
    let chord = (f64::from(TOP).powi(2) - (start + ray * closest).length_squared()).max(0.0).sqrt();
    let (enter, leave) = ((closest - chord).max(0.0) as f32, (closest + chord).max(0.0) as f32);
    let distance = move |step: u32| enter + (leave - enter) * (step as f32 / steps as f32).powi(2);
    (0..steps).map(move |step| {
        let (near, far) = (distance(step), distance(step + 1));
        (from + direction * (near + far) * 0.5, far - near)
    })
}
