//! A whole host in one file: streams a scene until it settles, and draws its tiles on the CPU.
//!
//! `cargo run --release -p geo-terrain --example picture -- canyon.png`

use geo_terrain::glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use geo_terrain::{
    DrawnTile, ElevationService, GeoFrame, GeoScene, Geodetic, ImagerySource, SceneSettings,
    SourceOptions, TerrainSource, Texture, View,
};
use std::time::{Duration, Instant};

const USAGE: &str = "usage: picture OUT.png [--terrain SOURCE] [--imagery SOURCE] [--at LON,LAT] \
                     [--camera HEADING,PITCH,HEIGHT] [--triangles N]";
const SIZE: [u32; 2] = [1280, 720];
const FOV_Y: f32 = 1.0;
const NEAR: f32 = 0.5;
const SUN: Vec3 = Vec3::new(-0.83, 0.46, -0.31);
const HAZE: Vec3 = Vec3::new(0.50, 0.56, 0.70);

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

fn main() {
    if let Err(fault) = run() {
        eprintln!("picture: {fault}");
        std::process::exit(1);
    }
}

fn numbers<const N: usize>(text: &str) -> Fallible<[f64; N]> {
    Ok(text
        .split(',')
        .map(str::parse)
        .collect::<Result<Vec<_>, _>>()?
        .try_into()
        .map_err(|_| USAGE)?)
}

fn run() -> Fallible<()> {
    let (mut options, mut settings) = (SourceOptions::default(), SceneSettings::default());
    let (mut terrain, mut imagery, mut camera) =
        ("generated".to_owned(), None, [45.0, -14.0, 30.0]);
    let mut arguments = std::env::args().skip(1);
    let out = arguments.next().filter(|out| !out.starts_with("--")).ok_or(USAGE)?;
    while let Some(flag) = arguments.next() {
        match (flag.as_str(), arguments.next().ok_or(USAGE)?) {
            ("--terrain", source) => terrain = source,
            ("--imagery", source) => imagery = Some(ImagerySource::open(&source, &options)?),
            ("--at", place) => options.generated_at = numbers(&place)?.into(),
            ("--camera", pose) => camera = numbers(&pose)?,
            ("--triangles", count) => settings.triangle_budget = count.parse()?,
            _ => return Err(USAGE.into()),
        }
    }
    let (start, (lon, lat)) = (Instant::now(), options.generated_at);
    let terrain = TerrainSource::open(&terrain, &options)?;
    let infos = [terrain.info()].into_iter().chain(imagery.as_ref().map(ImagerySource::info));
    for notice in infos.filter_map(|info| info.notice.as_ref()) {
        eprintln!("picture: notice: {notice}");
    }
    let service = ElevationService::new(terrain.clone())?;
    let ground = service.request(lon, lat).wait()?.ok_or_else(|| {
        service.error().map_or("the source has no data there".into(), |fault| fault.to_string())
    })?;
    let frame = GeoFrame::new(Geodetic::new(lon, lat, ground.ellipsoidal_height + camera[2]));
    let axes = Mat3::from_rotation_y(-camera[0].to_radians() as f32)
        * Mat3::from_rotation_x(camera[1].to_radians() as f32);
    let view = View::new(&frame, Vec3::ZERO, -axes.z_axis, axes.y_axis, FOV_Y, SIZE);

    let mut scene = GeoScene::new(terrain, imagery, settings)?;
    while !scene.is_idle() {
        scene.update(&view, &[]);
        std::thread::sleep(Duration::from_millis(4));
    }
    if let Some(fault) = scene.error().or(scene.imagery_error()) {
        return Err(fault.clone().into());
    }
    println!("{:.2?}: {:?}", start.elapsed(), scene.stats());

    let mut canvas = vec![(0.0, HAZE); (SIZE[0] * SIZE[1]) as usize];
    for tile in scene.tiles().filter(|tile| tile.visible) {
        draw(&mut canvas, &tile, &frame, axes);
    }
    let bytes: Vec<u8> = canvas
        .iter()
        .flat_map(|(_, colour)| (colour.powf(1.0 / 2.2) * 255.0).to_array().map(|c| c as u8))
        .collect();
    Ok(image::save_buffer(out, &bytes, SIZE[0], SIZE[1], image::ColorType::Rgb8)?)
}

/// The canvas holds each pixel's inverse depth and linear colour.
fn draw(canvas: &mut [(f32, Vec3)], tile: &DrawnTile, frame: &GeoFrame, camera: Mat3) {
    let (model, size) =
        (tile.mesh.world_from_tile(frame), Vec2::from(SIZE.map(|pixels| pixels as f32)));
    let focal = size.y / (2.0 * (FOV_Y / 2.0).tan()) * Vec2::new(1.0, -1.0);
    for triangle in tile.mesh.indices().as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|i| {
            camera.transpose() * model.transform_point3(tile.mesh.positions()[i as usize].into())
        });
        let uvs = triangle.map(|i| Vec2::from(tile.mesh.uvs()[i as usize]));
        if a.dot(b.cross(c)) >= 0.0 || a.z.min(b.z).min(c.z) > -NEAR {
            continue;
        }
        // Weights come from the ray through each pixel, so triangles that reach behind the eye need no clipping.
        let weights_of = Mat3::from_cols(a, b - a, c - a).inverse();
        let [p, q, r] =
            [a, b, c].map(|corner| corner.xy() / (-corner.z).max(1e-6) * focal + size / 2.0);
        let (low, high) = (
            p.min(q).min(r).max(Vec2::ZERO).as_uvec2(),
            p.max(q).max(r).ceil().min(size).as_uvec2(),
        );
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let ray = ((Vec2::new(x as f32, y as f32) + 0.5 - size / 2.0) / focal).extend(-1.0);
            let (nearness, pixel) = (weights_of * ray, &mut canvas[(y * SIZE[0] + x) as usize]);
            let weights = nearness.yz() / nearness.x;
            if nearness.x > pixel.0
                && weights.min_element() >= -1e-3
                && weights.element_sum() <= 1.001
            {
                let uv = uvs[0] + (uvs[1] - uvs[0]) * weights.x + (uvs[2] - uvs[0]) * weights.y;
                let normal =
                    model.transform_vector3(sample(tile.normals, uv) * 2.0 - 1.0).normalize();
                let albedo =
                    sample(tile.color, uv * tile.color_uv.scale + tile.color_uv.offset).powf(2.2);
                let light = Vec3::new(1.9, 1.65, 1.3) * normal.dot(SUN).max(0.0)
                    + HAZE * (0.3 + 0.2 * normal.y);
                *pixel =
                    (nearness.x, HAZE.lerp(albedo * light, (-1.0 / nearness.x / 90_000.0).exp()));
            }
        }
    }
}

fn sample(texture: &Texture, uv: Vec2) -> Vec3 {
    let (size, pixels) = (texture.width() as usize, texture.mips().next().unwrap_or_default());
    let at = (uv * size as f32 - 0.5).clamp(Vec2::ZERO, Vec2::splat(size as f32 - 1.001));
    let texel = |x, y| {
        Vec3::from([0, 1, 2].map(|c| {
            f32::from(pixels[((at.y as usize + y) * size + at.x as usize + x) * 4 + c]) / 255.0
        }))
    };
    texel(0, 0)
        .lerp(texel(1, 0), at.x.fract())
        .lerp(texel(0, 1).lerp(texel(1, 1), at.x.fract()), at.y.fract())
}
