//! The ball as it is drawn: yellow, with a blue band and a red star on each side, and beaded with rain.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use glam::{IVec3, Mat4, Vec2, Vec3, vec3};
use render_deferred::{Assets, ColorSpace, Draw, MaterialData, MeshData, TextureData, TextureMap};

use super::super::world::Ball;

const YELLOW: Vec3 = vec3(238.0, 190.0, 44.0);
const BLUE: Vec3 = vec3(42.0, 74.0, 178.0);
const RED: Vec3 = vec3(198.0, 44.0, 40.0);

const DUST: Vec3 = vec3(150.0, 120.0, 88.0);
/// The texture's width and height.
const SIZE: [u32; 2] = [1024, 512];
/// Water beads lie one to a cell of a lattice with this many cells to the ball's radius.
const BEAD_CELLS: f32 = 24.0;

/// The ball at the origin: dry, and then wet.
pub fn upload(assets: &Assets, segments: u32) -> Result<[Draw; 2]> {
    let mesh = assets.mesh(&MeshData::uv_sphere(Ball::RADIUS, segments, segments / 2))?;
    let mut rubber = MaterialData::default();
    rubber.base_color_map = Some(map(assets, ColorSpace::Srgb, paint)?);
    rubber.roughness = 0.48;
    let dry = assets.material(&rubber)?;
    rubber.normal_map = Some(map(assets, ColorSpace::Linear, beads)?);
    (rubber.roughness, rubber.wetness) = (0.17, 0.25);
    Ok([dry, assets.material(&rubber)?].map(|material| Draw::new(&mesh, &material, Mat4::IDENTITY)))
}

/// `texel` takes the longitude and the angle from the north pole, and gives codes from 0 to 255.
fn map(assets: &Assets, space: ColorSpace, texel: fn(f32, f32) -> Vec3) -> Result<TextureMap> {
    let [width, height] = SIZE;
    let texels = (0..width * height).flat_map(|index| {
        let longitude = TAU * ((index % width) as f32 + 0.5) / width as f32;
        let from_pole = PI * ((index / width) as f32 + 0.5) / height as f32;
        texel(longitude, from_pole).extend(255.0).to_array().map(|code| (code + 0.5) as u8)
    });
    let data = TextureData::new(width, height, space, texels.collect());
    Ok(TextureMap::new(assets.texture(&data.with_generated_mips())?))
}

fn on_sphere(longitude: f32, from_pole: f32) -> Vec3 {
    let ((x, z), (across, y)) = (longitude.sin_cos(), from_pole.sin_cos());
    vec3(x * across, y, z * across)
}

/// One of a cell's numbers from 0 to 1.
fn random(cell: IVec3, salt: u32) -> f32 {
    let mixed =
        (cell.dot(IVec3::new(1, 128, 16_384)) as u32 ^ salt << 24).wrapping_mul(0x9e37_79b1);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
}

/// How much dust and scuffing hides the paint, from 0 to 1.
fn wear(place: Vec3) -> f32 {
    let noise = |cells: f32| {
        let (cell, within) =
            ((place * cells).floor().as_ivec3(), place * cells - (place * cells).floor());
        let corner = |nth: i32| {
            let corner = IVec3::new(nth & 1, nth >> 1 & 1, nth >> 2);
            random(cell + corner, 4) * (1.0 - (corner.as_vec3() - within).abs()).element_product()
        };
        (0..8).map(corner).sum::<f32>() - 0.5
    };
    let patches = noise(2.7) + 0.6 * noise(9.0);
    (0.1 + 0.35 * patches).max(0.0) + (2.5 * (patches + 1.1 * noise(55.0) - 0.42)).clamp(0.0, 0.45)
}

/// The stars are at the poles.
fn paint(longitude: f32, from_pole: f32) -> Vec3 {
    let worn = wear(on_sphere(longitude, from_pole));
    let from_pole = from_pole.min(PI - from_pole);
    // Signed distances in radians, ramped over a texel and a half.
    let cover = |inside: f32| (0.5 + inside * SIZE[1] as f32 / (1.5 * PI)).clamp(0.0, 1.0);
    let band = cover(from_pole - (PI / 2.0 - 0.27));
    let seam = cover(0.004 - (from_pole - (PI / 2.0 - 0.27)).abs());
    let paint = YELLOW.lerp(BLUE, band).lerp(RED, cover(inside_star(longitude, from_pole)));
    (paint * (1.0 - 0.45 * seam)).lerp(DUST, worn)
}

/// The normals of the water that clings to it, with X east and Y north.
fn beads(longitude: f32, from_pole: f32) -> Vec3 {
    let (outwards, east) =
        (on_sphere(longitude, from_pole), vec3(longitude.cos(), 0.0, -longitude.sin()));
    let at = outwards * BEAD_CELLS;
    let random = |salt| random(at.floor().as_ivec3(), salt);
    let radius = 0.2 + 0.2 * random(0);
    let center = at.floor() + radius + vec3(random(1), random(2), random(3)) * (1.0 - 2.0 * radius);
    let offset = (at - center) / radius;
    let tilt = offset * 0.42 * ((1.0 - offset.length()) * 4.0).clamp(0.0, 1.0);
    (vec3(tilt.dot(east), tilt.dot(outwards.cross(east)), 1.0).normalize() + 1.0) * 127.5
}

/// By symmetry a five-pointed star is one edge, from a tip to the notch beside it.
fn inside_star(angle: f32, radius: f32) -> f32 {
    let half_point = PI / 5.0;
    let folded = half_point - (angle % (2.0 * half_point) - half_point).abs();
    let (tip, notch) = (Vec2::X * 0.86, Vec2::from_angle(half_point) * 0.38);
    (notch - tip).normalize().perp_dot(Vec2::from_angle(folded) * radius - tip)
}
