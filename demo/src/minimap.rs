//! Terrain and renderer: a second view of a scene, from above, in a corner of the picture.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use geo_terrain::{GeoFrame, View};
use glam::{Mat4, UVec2, Vec3};
use render_deferred::{Camera, Draw, Environment, MeshData, Quality, Renderer, Scene, Settings};

/// A map with north up, always by day, with an arrow for the player and a dot for their goal.
pub struct Minimap {
    /// It shares the main view's assets. A rebase must reach it too.
    pub renderer: Renderer,
    width: f32,
    pins: [Draw; 2],
}

impl Minimap {
    /// One that shows `width` metres across, with the arrow and the dot in these colours.
    pub fn new(main: &Renderer, width: f32, [arrow, dot]: [Vec3; 2]) -> Result<Self> {
        // Above the treetops, and pointing along -Z.
        let lifted = Mat4::from_translation(Vec3::Y * width / 4.0)
            * Mat4::from_rotation_x(-FRAC_PI_2)
            * Mat4::from_scale(Vec3::splat(0.03 * width));
        let pin =
            |shape, color| main.assets().prop(&[(&shape, lifted, color)], |it| it.unlit = true);
        let mut pins =
            [pin(MeshData::cone(1.0, 3.0, 4), arrow)?, pin(MeshData::uv_sphere(1.0, 16, 8), dot)?];
        pins.iter_mut().for_each(|pin| pin.casts_shadow = false);
        Ok(Self { renderer: main.add_view(Settings::preset(Quality::Low))?, width, pins })
    }

    /// What the terrain must provide, for a main picture of this size.
    pub fn view(&self, frame: &GeoFrame, center: Vec3, size: [u32; 2]) -> View {
        crate::terrain_view(frame, &self.camera(center), [side(size.into()).max(1); 2])
    }

    /// Draws over the lower right of `output`. The scene is left with the map's camera and pins, and no lights.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &mut Scene,
        output: &wgpu::Texture,
        player: Mat4,
        goal: Vec3,
    ) -> Result<()> {
        let (center, back) = (player.w_axis.truncate(), player.z_axis);
        let arrow = Mat4::from_translation(center) * Mat4::from_rotation_y(back.x.atan2(back.z));
        scene.draws.extend([
            self.pins[0].at(arrow),
            self.pins[1].at(Mat4::from_translation(goal.with_y(center.y))),
        ]);
        scene.camera = self.camera(center);
        scene.lights.clear();
        let mut day = Environment::default();
        day.altitude = scene.environment.altitude + self.width;
        let weather = std::mem::replace(&mut scene.environment, day);
        let size = UVec2::new(output.width(), output.height());
        self.renderer.resize(side(size), side(size))?;
        let drawn = self.renderer.render_at(
            encoder,
            scene,
            output,
            size - side(size) - side(size) / UVec2::new(8, 4),
        );
        scene.environment = weather;
        Ok(drawn?)
    }

    fn camera(&self, center: Vec3) -> Camera {
        Camera::looking_at(center + Vec3::Y * self.width, center, Vec3::NEG_Z)
            .orthographic(self.width, 8.0 * self.width)
    }
}

fn side(picture: UVec2) -> u32 {
    picture.min_element() / 4
}
