//! Animation, decals and renderer: each stride leaves spreading rings, on alternate sides.

use anyhow::Result;
use decals::{
    Decals, DepthDirection, Host, Normals, Receivers, Ripple, Settings, Shading, Surface,
    TextureHandle, View,
};
use glam::Vec3;
use render_deferred::{DecalLayers, Renderer};

/// The width of a ripple at its largest, in metres.
const WIDTH: f32 = 0.8;
/// How far outside its paw a ripple starts: a fox's own track is too narrow to show two sides.
const SPLAY: f32 = 0.11;

/// Chooses the footfalls that make a left, right, left trail.
#[derive(Default)]
pub struct Strides {
    last_was_left: bool,
}

impl Strides {
    /// Of the paws that landed in this frame, the foremost, if it is its side's turn.
    pub fn pick(&mut self, landed: &[Vec3], center: Vec3, facing: Vec3) -> Option<Vec3> {
        let paw = *landed.iter().max_by(|a, b| a.dot(facing).total_cmp(&b.dot(facing)))?;
        let left = (paw - center).dot(Vec3::Y.cross(facing)) > 0.0;
        (std::mem::replace(&mut self.last_was_left, left) != left).then_some(paw)
    }
}

/// The ripples behind the fox. When the pool is full, it reuses the oldest projector.
pub struct RippleTrail {
    /// The pool, for its clock, its rebase and its counters.
    pub decals: Decals,
    ripple: Ripple,
    texture: TextureHandle,
    strides: Strides,
}

impl RippleTrail {
    /// Describes the renderer's G-buffer to the decals, and makes the ripple's texture.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let mut host = Host::new(DepthDirection::Reversed);
        (host.normals, host.receivers) = (Normals::Signed, Receivers::Bits { channel: 0 });
        let mut pool = Settings::default();
        pool.capacity = 32;
        let mut decals = Decals::new(device, queue, host, pool)?;
        let ripple = Ripple::default();
        let texture = decals.add_texture(&ripple.images()?)?;
        Ok(Self { decals, ripple, texture, strides: Strides::default() })
    }

    /// Leaves a ripple by one of the paws that `landed`, as [`Strides::pick`] chooses.
    pub fn step(&mut self, landed: &[Vec3], center: Vec3, facing: Vec3) -> Result<()> {
        if let Some(paw) = self.strides.pick(landed, center, facing) {
            let outwards = (paw - center).project_onto(Vec3::Y.cross(facing)).normalize_or_zero();
            let mut ripple = self.ripple.decal(self.texture, paw + outwards * SPLAY, WIDTH);
            if let Shading::Lit(lit) = &mut ripple.shading {
                // By day any more foam looks painted on.
                lit.color_weight = 0.35;
            }
            self.decals.insert(ripple)?;
        }
        Ok(())
    }

    /// The renderer's lighting stage, with the ripples projected on its G-buffer first.
    pub fn light(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        renderer: &mut Renderer,
    ) -> Result<()> {
        let (targets, info) = (renderer.targets(), renderer.frame_info());
        let view = View::new(info.view, info.jittered_projection, targets.size);
        let surface = Surface::new(&targets.depth)
            .with_normals(&targets.normal)
            .with_receivers(&targets.receiver_mask);
        let layers = self.decals.render_lit(encoder, &view, &surface)?.map(|layers| {
            DecalLayers::new(&layers.color, &layers.normal, &layers.roughness, &layers.emission)
        });
        Ok(renderer.lighting(encoder, layers)?)
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn the_trail_alternates_and_takes_the_front_paw_of_a_pair() {
        let mut strides = Strides::default();
        let mut pick = |landed: &[Vec3]| strides.pick(landed, Vec3::ZERO, Vec3::Z);
        let (front_left, hind_left) = (vec3(0.1, 0.0, 0.3), vec3(0.1, 0.0, -0.3));
        let (front_right, hind_right) = (vec3(-0.1, 0.0, 0.3), vec3(-0.1, 0.0, -0.3));
        assert_eq!(pick(&[hind_right, front_left]), Some(front_left));
        assert_eq!(pick(&[]), None);
        assert_eq!(pick(&[hind_left]), None);
        assert_eq!(pick(&[front_right, hind_left]), Some(front_right));
    }
}
