//! A small procedural canyon, for reference images and the benchmark.

use render_deferred::glam::{Mat4, Vec2, Vec3, Vec4};
use render_deferred::*;

/// The ball follows this many wedges of ground in the list of draws.
pub const BALL: usize = 16;

/// Terraces that fall away north of the origin, and rise again some kilometres off.
fn height(at: Vec2) -> f32 {
    let wave = |scale: f32, phase: f32| {
        let p = at / scale;
        (p.x + 1.3 * (p.y * 0.9 + phase).sin() + phase).sin() * (p.y + (p.x * 0.7).cos()).cos()
    };
    let across = (-at.y - 12.0) / 9000.0;
    let broken = 0.3 * wave(700.0, 1.0) + 0.12 * wave(260.0, 2.0) + 0.04 * wave(90.0, 3.0);
    let trough = (across.min(1.0 - across) * 3.5).clamp(0.0, 1.0).sqrt();
    let steps = (trough * (0.75 + broken)).max(0.0) * 5.0;
    let terraced = steps - (steps * std::f32::consts::TAU).sin() * 0.14;
    -260.0 * terraced + 0.08 * wave(3.0, 4.0) - at.length_squared() / 12.72e6
}

/// One of `sectors` wedges of a disc whose cells grow with distance, out to 100 km.
fn wedge(sector: u32, sectors: u32, rings: u32) -> MeshData {
    let columns = (rings / sectors).max(1);
    let mut mesh = MeshData::default();
    mesh.solid = true;
    for (ring, column) in (0..=rings).flat_map(|ring| (0..=columns).map(move |c| (ring, c))) {
        let radius = 5.0 * (20_000f32.powf(ring as f32 / rings as f32) - 1.0);
        let turns = (sector * columns + column) as f32 / (sectors * columns) as f32;
        let at = Vec2::from_angle(turns * std::f32::consts::TAU) * radius;
        let step = 0.01 * radius + 0.1;
        let slope =
            |axis: Vec2| (height(at - axis * step) - height(at + axis * step)) / (2.0 * step);
        mesh.positions.push([at.x, height(at), at.y]);
        mesh.normals.push([slope(Vec2::X), 1.0, slope(Vec2::Y)]);
        if ring < rings && column < columns {
            let (near, far) = (ring * (columns + 1) + column, (ring + 1) * (columns + 1) + column);
            mesh.indices.extend([near, near + 1, far + 1, near, far + 1, far]);
        }
    }
    mesh
}

/// A ball on a wet rim at `hours`, on ground of about `2 * rings * rings` triangles.
pub fn scene(assets: &Assets, hours: f32, rings: u32) -> Scene {
    let mut rock = MaterialData::default();
    rock.base_color = Vec4::new(0.36, 0.22, 0.14, 1.0);
    (rock.detail, rock.wetness, rock.puddles) = (1.0, 1.0, true);
    let rock = assets.material(&rock).unwrap();
    let mut toy = MaterialData::default();
    (toy.base_color, toy.roughness) = (Vec4::new(0.85, 0.6, 0.03, 1.0), 0.25);
    let toy = assets.material(&toy).unwrap();

    let mut scene = Scene::default();
    let tile = |sector| assets.mesh(&wedge(sector, BALL as u32, rings)).unwrap();
    scene
        .draws
        .extend((0..BALL as u32).map(|sector| Draw::new(&tile(sector), &rock, Mat4::IDENTITY)));
    let ball = assets.mesh(&MeshData::uv_sphere(1.0, 48, 24)).unwrap();
    let place = Mat4::from_translation(Vec3::new(2.0, 0.95, -7.0));
    scene.draws.push(Draw::new(&ball, &toy, place).moving(0));

    scene.camera =
        Camera::looking_at(Vec3::new(0.0, 3.0, 0.0), Vec3::new(0.0, 2.0, -10.0), Vec3::Y);
    let mut time = TimeOfDay::new(TimeOfDay::DUSK_HOURS, 36.0).with_moon_at(-22.0, 13.0);
    time.hours = hours;
    let weather = &mut scene.environment;
    weather.set_time_of_day(&time);
    (weather.altitude, weather.wetness, weather.rain, weather.clouds) = (2170.0, 1.0, 1.0, 0.5);
    (weather.fog.density, weather.fog.altitude) = (2e-4, 1000.0);
    scene
}
