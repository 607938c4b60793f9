//! Distance fields baked from meshes, against the arithmetic of their shapes.

use std::f32::consts::{PI, TAU};

use particles::glam::{UVec3, Vec2, Vec3, Vec3Swizzles};
use particles::*;

use crate::canvas;
use crate::rig::*;

type Triangle = [Vec3; 3];

fn mesh(triangles: &[Triangle]) -> Mesh {
    let corners = triangles.as_flattened().iter();
    let vertices: Vec<_> = corners.map(|&it| Vertex::new(it, Vec3::Y, Vec2::ZERO)).collect();
    Mesh::new(&vertices, &Vec::from_iter(0..vertices.len() as u32)).unwrap()
}

fn bake(triangles: &[Triangle], resolution: u32) -> SdfGrid {
    SdfGrid::from_mesh(&mesh(triangles), resolution).unwrap()
}

/// A surface whose two parameters run from 0 to 1, in `steps` each.
fn sheet(steps: u32, place: impl Fn(f32, f32) -> Vec3) -> Vec<Triangle> {
    let at = |u: u32, v: u32| place(u as f32 / steps as f32, v as f32 / steps as f32);
    let quad = |(u, v)| {
        [[at(u, v), at(u + 1, v), at(u + 1, v + 1)], [at(u, v), at(u + 1, v + 1), at(u, v + 1)]]
    };
    (0..steps * steps).map(|index| (index % steps, index / steps)).flat_map(quad).collect()
}

/// Of radius 1, with degenerate triangles at its poles.
fn sphere() -> Vec<Triangle> {
    sheet(64, |u, v| {
        let around = Vec2::from_angle(TAU * u) * (PI * v).sin();
        Vec3::new(around.x, (PI * v).cos(), around.y)
    })
}

fn cuboid(center: Vec3, half: Vec3) -> Vec<Triangle> {
    let face = |normal: Vec3| {
        let (across, up) = (normal.zxy(), normal.cross(normal.zxy()));
        sheet(1, |u, v| center + half * (normal + across * (2.0 * u - 1.0) + up * (2.0 * v - 1.0)))
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(face).collect()
}

fn to_cuboid(point: Vec3, half: Vec3) -> f32 {
    let beyond = point.abs() - half;
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
}

/// Compares at the multiples of `cell` within `reach`, which is where the samples lie.
#[track_caller]
fn assert_field(grid: &SdfGrid, reach: Vec3, cell: f32, error: f32, exact: impl Fn(Vec3) -> f32) {
    let steps = (reach / cell).round().as_ivec3();
    for x in -steps.x..=steps.x {
        for y in -steps.y..=steps.y {
            for z in -steps.z..=steps.z {
                let point = Vec3::new(x as f32, y as f32, z as f32) * cell;
                let (found, exact) = (grid.distance(point), exact(point));
                assert!((found - exact).abs() <= error, "{found} at {point}; expected {exact}");
            }
        }
    }
}

#[test]
fn a_cube_is_exact_at_every_sample_and_in_the_margin() {
    let grid = SdfGrid::from_mesh(&Mesh::cube(), 16).unwrap();
    assert_field(&grid, Vec3::splat(0.625), 0.0625, 1e-5, |it| to_cuboid(it, Vec3::splat(0.5)));
}

#[test]
fn a_sphere_is_the_same_inside_out() {
    let inside_out = sphere().into_iter().map(|[a, b, c]| [a, c, b]).collect();
    for triangles in [sphere(), inside_out] {
        assert_field(&bake(&triangles, 20), Vec3::splat(1.2), 0.1, 0.003, |it| it.length() - 1.0);
    }
}

#[test]
fn a_torus_has_its_hole() {
    let torus = sheet(64, |u, v| {
        let tube = Vec2::from_angle(TAU * v) * 0.5;
        let around = Vec2::from_angle(TAU * u) * (1.5 + tube.x);
        Vec3::new(around.x, tube.y, around.y)
    });
    let exact = |it: Vec3| Vec2::new(it.xz().length() - 1.5, it.y).length() - 0.5;
    assert_field(&bake(&torus, 32), Vec3::new(2.25, 0.625, 2.25), 0.125, 0.004, exact);
}

#[test]
fn holes_and_open_seams_leave_the_inside_inside() {
    // Every triangle is parted from its neighbours, and one in eleven is missing.
    let shrunk = sphere().into_iter().map(|it| it.map(|corner| corner.lerp(it[0], 0.02)));
    let torn: Vec<_> = shrunk.enumerate().filter(|it| it.0 % 11 != 0).map(|it| it.1).collect();
    assert_field(&bake(&torn, 20), Vec3::splat(1.2), 0.1, 0.04, |it| it.length() - 1.0);

    let mut lidless = cuboid(Vec3::ZERO, Vec3::ONE);
    lidless.retain(|it| it.iter().any(|corner| corner.y < 1.0));
    assert_eq!(lidless.len(), 10);
    let grid = bake(&lidless, 16);
    assert_near(grid.distance(Vec3::ZERO), -1.0, 1e-5);
    assert_near(grid.distance(Vec3::new(0.75, 0.5, 0.0)), -0.25, 1e-5);
    assert_near(grid.distance(Vec3::Y * 1.25), 0.25f32.hypot(1.0), 1e-5);
}

#[test]
fn a_lone_sheet_has_no_inside() {
    let floor = sheet(9, |u, v| Vec3::new(2.0 * u - 1.0, 0.0, 2.0 * v - 1.0));
    let exact = |it| to_cuboid(it, Vec3::new(1.0, 0.0, 1.0));
    assert_field(&bake(&floor, 40), Vec3::new(1.1, 0.1, 1.1), 0.05, 1e-5, exact);
}

#[test]
fn parts_that_overlap_or_touch_are_one_solid() {
    let whole = Vec3::new(2.0, 1.0, 1.0);
    for half_length in [1.5, 1.33, 1.0] {
        let (half, center) = (whole.with_x(half_length), Vec3::X * (2.0 - half_length));
        let grid = bake(&[cuboid(center, half), cuboid(-center, half)].concat(), 32);
        assert_field(&grid, whole + 0.25, 0.125, 0.0625, |it| to_cuboid(it, whole));
    }
}

#[test]
fn degenerate_triangles_change_nothing() {
    let (a, b) = (Vec3::ONE, Vec3::new(-1.0, 1.0, -1.0));
    let mut triangles = cuboid(Vec3::ZERO, Vec3::ONE);
    triangles.extend([[a; 3], [a, a, b], [a, a.lerp(b, 0.3), b], [Vec3::ZERO; 3]].repeat(20));
    assert_field(&bake(&triangles, 8), Vec3::splat(1.5), 0.25, 1e-5, |it| to_cuboid(it, Vec3::ONE));
}

#[test]
fn a_mesh_may_have_any_size_and_place() {
    for (center, half) in [(Vec3::ZERO, 1e-12), (Vec3::ZERO, 1e8), (Vec3::splat(5000.0), 1.0)] {
        let grid = bake(&cuboid(center, Vec3::splat(half)), 8);
        assert_near(grid.distance(center) / half, -1.0, 1e-3);
        assert_near(grid.distance(center + Vec3::X * 1.25 * half) / half, 0.25, 1e-3);
    }
}

#[test]
fn nonsense_is_refused() {
    assert_refused(SdfGrid::from_mesh(&Mesh::cube(), 0), &["resolution", "at least 1"]);
    for resolution in [508, u32::MAX] {
        let refused = SdfGrid::from_mesh(&Mesh::cube(), resolution);
        assert_refused(refused, &["134217728 samples", "`resolution`"]);
    }
    assert_refused(SdfGrid::from_mesh(&mesh(&[[Vec3::ONE; 3]]), 8), &["mesh", "one point"]);
}

#[test]
fn the_cpu_reads_a_grid_as_particles_do() {
    let mut dice = Dice(7);
    let distances = (0..60).map(|_| dice.between(0.0, 2.0)).collect();
    let grid = SdfGrid::new(-Vec3::ONE, Vec3::ONE, UVec3::new(3, 4, 5), distances).unwrap();
    let measure = json!({ "type": "set", "attribute": "size", "value": ["sdf", "position"] });
    let changes = json!({
        "shape": { "type": "sphere", "radius": 1.8 },
        "modifiers": [{ "type": "expression", "graph": { "actions": [measure] } }],
    });
    let effect = effect(json!({ "sdf": { "type": "grid" }, "layers": [layer(200, changes)] }));
    let assets = Assets::default().sdf_grid(grid.clone());
    let particles = Rig::with(&effect, &assets, canvas::target()).run(1, DT).read("a");
    assert_eq!(particles.len(), 200);
    particles.iter().for_each(|it| assert_near(grid.distance(it.position), it.size, 1e-4));
}
