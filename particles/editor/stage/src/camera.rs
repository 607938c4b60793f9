//! A camera that orbits a point.

use particles::glam::camera::rh::proj::directx;
use particles::glam::{EulerRot, Mat4, Quat, UVec2, Vec3, Vec3Swizzles};
use particles::{Particle, View};

const FIELD_OF_VIEW: f32 = 0.7;
/// Metres from the eye to its target.
const NEAREST: f32 = 1e-6;

/// It orbits a point.
#[derive(Clone, Copy)]
pub struct Camera {
    /// What it looks at.
    pub target: Vec3,
    /// Metres from that.
    pub distance: f32,
    /// Radians about Y, from +Z.
    pub yaw: f32,
    /// Radians above the horizon.
    pub pitch: f32,
    /// Whether `target` is measured from the emitter, and not from the origin.
    pub follows: bool,
}

impl Camera {
    /// A fixed one, unless the two points are the same. Looking straight down, -Z is up.
    pub fn looking(eye: Vec3, target: Vec3) -> Option<Self> {
        let back = eye - target;
        let (distance, level) = (back.length(), back.xz().length());
        let yaw = if level > 0.0 { back.x.atan2(back.z) } else { 0.0 };
        let pitch = back.y.atan2(level);
        (distance >= NEAREST).then_some(Self { target, distance, yaw, pitch, follows: false })
    }

    /// Follows all but the farthest few of `particles`, which are measured from the emitter.
    pub fn around(particles: &[Particle]) -> Self {
        let [low, high] = [(0.01, -0.5), (0.99, 0.5)].map(|(share, side)| {
            Vec3::from_array(std::array::from_fn(|axis| {
                let edges = particles.iter().map(|it| it.position[axis] + side * it.size);
                let mut places: Vec<_> = edges.collect();
                places.sort_by(f32::total_cmp);
                places.get((places.len() as f32 * share) as usize).copied().unwrap_or(0.0)
            }))
        });
        let mean_size: f32 = particles.iter().map(|it| it.size / particles.len() as f32).sum();
        let radius = (0.6 * (high - low).max_element()).max(mean_size).clamp(0.1, 1e6);
        Self {
            target: low.midpoint(high),
            distance: radius / (FIELD_OF_VIEW / 2.0).tan(),
            yaw: 0.2,
            pitch: 0.2,
            follows: true,
        }
    }

    /// With reversed depth, under one white light.
    pub fn view(&self, emitter: Vec3, size: UVec2) -> View {
        let turn = Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0);
        let target = if self.follows { self.target + emitter } else { self.target };
        let eye = target + turn * Vec3::Z * self.distance;
        let aspect = size.x as f32 / size.y as f32;
        let mut view = View::new(
            Mat4::from_quat(turn.inverse()) * Mat4::from_translation(-eye),
            directx::perspective_infinite_reverse(FIELD_OF_VIEW, aspect, self.distance / 1000.0),
            size,
        );
        (view.light_direction, view.light_color) = (Vec3::new(0.5, 0.8, 0.3), Vec3::splat(0.9));
        view.ambient = Vec3::splat(0.6);
        view
    }
}
