//! A trail of ripples, a puddle, a glowing mark and a slide projector's beam, by moonlight.

use decals::glam::camera::rh::{proj::directx, view::look_at_mat4};
use decals::glam::{Quat, UVec2, Vec2, Vec3, Vec4};
use decals::{
    Blend, Decal, Decals, DepthDirection, Error, Host, Images, Lit, NormalBlend, Normals,
    Projector, Receivers, Ripple, Settings, Shading, Surface, View, Volume,
};

use crate::renderer::{PICTURE_FORMAT, Renderer};

pub const SIZE: UVec2 = UVec2::new(1280, 720);

pub fn decals(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Decals, Error> {
    let mut host = Host::new(DepthDirection::Reversed);
    host.normals = Normals::Signed;
    host.receivers = Receivers::Flag { channel: 3 };
    host.unlit_format = Some(PICTURE_FORMAT);
    let mut decals = Decals::new(device, queue, host, Settings::default())?;
    add_marks(&mut decals)?;
    add_trail(&mut decals)?;
    Ok(decals)
}

/// Records a picture, with the moon at `azimuth` degrees.
pub fn draw(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    decals: &mut Decals,
    azimuth: f32,
) -> Result<wgpu::Texture, Error> {
    let view = View::new(
        look_at_mat4(Vec3::new(0.0, 1.9, 3.2), Vec3::new(0.0, 0.0, -0.3), Vec3::Y),
        directx::perspective_infinite_reverse(0.7, SIZE.x as f32 / SIZE.y as f32, 0.1),
        SIZE,
    );
    let to_moon = Quat::from_rotation_y(-azimuth.to_radians()) * Vec3::new(0.0, 0.7, -0.714);
    let renderer = Renderer::new(device, &view, to_moon);
    let surface = Surface::new(&renderer.depth)
        .with_normals(&renderer.normal)
        .with_receivers(&renderer.color);
    renderer.geometry(encoder);
    let layers = decals.render_lit(encoder, &view, &surface)?;
    renderer.lighting(encoder, layers.expect("the scene has lit decals"));
    decals.render_unlit(encoder, &view, &surface, &renderer.picture)?;
    Ok(renderer.picture.texture().clone())
}

/// Footfalls, left and right in turn, up to the ball. None of them lands on it.
fn add_trail(decals: &mut Decals) -> Result<(), Error> {
    let ripple = Ripple::default();
    let rings = decals.add_texture(&ripple.images()?)?;
    for step in 0..9 {
        let along = Vec3::new(-1.5, 0.0, 0.7).lerp(Vec3::new(1.3, 0.0, -0.5), step as f32 / 8.0);
        let side = Vec3::new(0.06, 0.0, 0.2) * if step % 2 == 0 { 1.0 } else { -1.0 };
        decals.insert(ripple.decal(rings, along + side, 0.7))?;
        decals.advance(0.16)?;
    }
    Ok(())
}

fn add_marks(decals: &mut Decals) -> Result<(), Error> {
    let blot = decals
        .add_texture(&shape(|p| (0.8 + 0.1 * (3.0 * p.to_angle()).sin() - p.length()) * 8.0))?;
    let arrow = decals.add_texture(&shape(|p| {
        (0.16 - (p.y - 0.5 + p.x.abs()).abs()).min(0.8 - p.x.abs()) * 30.0
    }))?;

    let mut water = Lit::default();
    (water.color_weight, water.roughness_weight, water.roughness) = (0.6, 1.0, 0.12);
    water.normal_blend = NormalBlend::Replace;
    let mut puddle =
        Decal::new(Projector::downward(Vec3::new(0.8, 0.0, 0.8), Vec3::new(1.4, 0.9, 0.5)));
    (puddle.texture, puddle.tint, puddle.shading) = (Some(blot), Vec4::W, Shading::Lit(water));
    decals.insert(puddle)?;

    let mut glow = Lit::default();
    glow.emission_weight = 1.0;
    let mut mark = Decal::new(Projector::downward(Vec3::new(-1.8, 0.0, -1.4), Vec3::splat(0.9)));
    (mark.texture, mark.shading) = (Some(arrow), Shading::Lit(glow));
    mark.tint = Vec4::new(0.05, 0.7, 0.4, 1.0);
    decals.insert(mark)?;

    let lens = Volume::Perspective { fov_y: 0.35, aspect: 1.0, near: 0.5, far: 9.0 };
    let aim = Vec3::new(-1.0, -1.0, -0.8);
    let mut beam = Decal::new(Projector::looking(Vec3::new(2.6, 2.0, -1.0), aim, Vec3::Y, lens));
    (beam.texture, beam.shading) = (Some(arrow), Shading::Unlit(Blend::Additive));
    beam.tint = Vec4::new(0.5, 0.2, 0.03, 1.0);
    decals.insert(beam).map(drop)
}

/// A white image whose alpha is a function of a point from (-1, -1) to (1, 1).
fn shape(alpha: impl Fn(Vec2) -> f32) -> Images {
    let texels = (0..256 * 256).map(|index| {
        let point =
            Vec2::new((index % 256) as f32 / 127.5 - 1.0, 1.0 - (index / 256) as f32 / 127.5);
        [255, 255, 255, (alpha(point).clamp(0.0, 1.0) * 255.0) as u8]
    });
    Images::new(UVec2::splat(256), texels.collect())
}
