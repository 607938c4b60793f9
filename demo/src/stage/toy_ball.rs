//! The ball's paint: yellow, with a blue band and a red star on each side of it.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use glam::{Vec2, Vec3, vec3};
use render_deferred::{
    Assets, ColorSpace, Material, MaterialData, Mesh, MeshData, TextureData, TextureMap,
};

use crate::world::Ball;

const YELLOW: Vec3 = vec3(255.0, 205.0, 26.0);
const BLUE: Vec3 = vec3(22.0, 92.0, 215.0);
const RED: Vec3 = vec3(222.0, 28.0, 30.0);

/// The texture's width and height.
const SIZE: [u32; 2] = [1024, 512];

pub fn upload(assets: &Assets) -> Result<(Mesh, Material)> {
    let paint = TextureData::new(SIZE[0], SIZE[1], ColorSpace::Srgb, texels());
    let mut rubber = MaterialData::default();
    rubber.base_color_map = Some(TextureMap::new(assets.texture(&paint.with_generated_mips())?));
    (rubber.metallic, rubber.roughness, rubber.wetness) = (0.0, 0.24, 0.25);
    Ok((assets.mesh(&MeshData::uv_sphere(Ball::RADIUS, 64, 32))?, assets.material(&rubber)?))
}

/// sRGB texels in longitude and latitude, with the stars at the poles.
fn texels() -> Vec<u8> {
    let [width, height] = SIZE;
    let texel = |index: u32| {
        let longitude = TAU * ((index % width) as f32 + 0.5) / width as f32;
        let from_pole = PI * ((index / width) as f32 + 0.5) / height as f32;
        let from_pole = from_pole.min(PI - from_pole);
        // Signed distances in radians, ramped over a texel and a half.
        let cover = |inside: f32| (0.5 + inside * height as f32 / (1.5 * PI)).clamp(0.0, 1.0);
        let band = cover(from_pole - (PI / 2.0 - 0.27));
        let color = YELLOW.lerp(BLUE, band).lerp(RED, cover(inside_star(longitude, from_pole)));
        [color.x as u8, color.y as u8, color.z as u8, 255]
    };
    (0..width * height).flat_map(texel).collect()
}

/// By symmetry a five-pointed star is one edge, from a tip to the notch beside it.
fn inside_star(angle: f32, radius: f32) -> f32 {
    let half_point = PI / 5.0;
    let folded = half_point - (angle % (2.0 * half_point) - half_point).abs();
    let (tip, notch) = (Vec2::X * 0.86, Vec2::from_angle(half_point) * 0.38);
    (notch - tip).normalize().perp_dot(Vec2::from_angle(folded) * radius - tip)
}
