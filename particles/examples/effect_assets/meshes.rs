//! A standing figure, a rock and a flake.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use particles::glam::{IVec3, Vec2, Vec3};

use crate::noise::random;

#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// None for flat faces.
    pub normals: Vec<Vec3>,
    pub indices: Vec<u16>,
}

/// The figure's right half, as tapering limbs: each end's centre and radius, in metres.
const LIMBS: [[(Vec3, f32); 2]; 13] = {
    const fn end(x: f32, y: f32, z: f32, radius: f32) -> (Vec3, f32) {
        (Vec3::new(x, y, z), radius)
    }
    [
        // Head and neck.
        [end(0.0, 1.71, 0.0, 0.088), end(0.0, 1.63, 0.035, 0.055)],
        [end(0.0, 1.62, -0.015, 0.042), end(0.0, 1.5, -0.02, 0.05)],
        // Shoulder, chest and belly.
        [end(0.03, 1.47, -0.025, 0.05), end(0.19, 1.44, -0.01, 0.058)],
        [end(0.07, 1.36, 0.005, 0.105), end(0.04, 1.14, 0.0, 0.085)],
        [end(0.04, 1.14, 0.0, 0.08), end(0.065, 0.97, -0.015, 0.095)],
        // Arm and hand.
        [end(0.21, 1.41, -0.01, 0.05), end(0.31, 1.17, -0.03, 0.038)],
        [end(0.32, 1.14, -0.02, 0.042), end(0.41, 0.94, 0.06, 0.026)],
        [end(0.425, 0.9, 0.075, 0.036), end(0.45, 0.82, 0.09, 0.024)],
        // Thigh, calf, shin and foot.
        [end(0.1, 0.89, 0.0, 0.085), end(0.14, 0.53, 0.015, 0.052)],
        [end(0.14, 0.5, 0.01, 0.046), end(0.155, 0.37, -0.015, 0.055)],
        [end(0.155, 0.37, -0.015, 0.05), end(0.175, 0.09, -0.02, 0.031)],
        [end(0.175, 0.045, -0.035, 0.04), end(0.2, 0.035, 0.08, 0.036)],
        [end(0.2, 0.035, 0.08, 0.033), end(0.21, 0.028, 0.14, 0.028)],
    ]
};

/// 1.8 m tall, standing at the origin and facing +Z.
pub fn figure() -> Mesh {
    /// How sharply limbs meet, in 1/m.
    const SHARPNESS: f32 = 70.0;
    let distance = |point: Vec3| {
        let point = point.with_x(point.x.abs());
        let to_limb = |[(start, start_radius), (end, end_radius)]: [(Vec3, f32); 2]| {
            let share = (point - start).dot(end - start) / start.distance_squared(end);
            let share = share.clamp(0.0, 1.0);
            point.distance(start.lerp(end, share))
                - (start_radius + (end_radius - start_radius) * share)
        };
        let nearness = LIMBS.map(|limb| (-f64::from(SHARPNESS * to_limb(limb))).exp());
        -nearness.iter().sum::<f64>().ln() as f32 / SHARPNESS
    };
    surface_net(distance, 0.032, 60)
}

/// About 1 across: what is left between random planes.
pub fn rock() -> Mesh {
    let distance = |point: Vec3| {
        let normal = |plane| (random(IVec3::new(plane, 3, 0)) - 0.5).normalize();
        (0..16).map(|it| point.dot(normal(it)) - 0.36).fold(point.length() - 0.6, f32::max)
    };
    Mesh { normals: Vec::new(), ..surface_net(distance, 0.33, 3) }
}

/// A pentagon 1 across, which faces +Y.
pub fn flake() -> Mesh {
    let corners = (0..5).map(|it| Vec2::from_angle(TAU * it as f32 / 5.0) / 2.0);
    let positions = corners.map(|it| Vec3::new(it.y, 0.0, it.x)).collect();
    Mesh { positions, normals: Vec::new(), indices: vec![0, 1, 2, 0, 2, 3, 0, 3, 4] }
}

/// The surface of a distance field within `reach` cells of the origin: a quad across each edge of
/// the lattice that it cuts, with the corners drawn onto it.
fn surface_net(distance: impl Fn(Vec3) -> f32, cell: f32, reach: i32) -> Mesh {
    let normal = |point: Vec3| {
        let slope = |axis: Vec3| distance(point + axis * 1e-3) - distance(point - axis * 1e-3);
        Vec3::from(Vec3::AXES.map(slope)).normalize_or(Vec3::Y)
    };
    let is_inside = |node: IVec3| distance(node.as_vec3() * cell) < 0.0;
    let (mut mesh, mut vertices) = (Mesh::default(), BTreeMap::new());
    let side = 2 * reach + 1;
    for index in 0..side.pow(3) {
        let node = IVec3::new(index, index / side, index / side / side) % side - reach;
        if !is_inside(node) {
            continue;
        }
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1), (axis, -1)]) {
            let [out, u, v] = [0, 1, 2].map(|next| IVec3::AXES[(axis + next) % 3]);
            if is_inside(node + out * sign) {
                continue;
            }
            let [a, b, c, d] = [-u - v, u - v, u + v, v - u].map(|corner| {
                let half_cells = 2 * node + out * sign + corner;
                *vertices.entry(half_cells.to_array()).or_insert_with(|| {
                    let start = half_cells.as_vec3() * cell / 2.0;
                    let point = (0..4).fold(start, |it, _| it - normal(it) * distance(it));
                    mesh.positions.push(point);
                    mesh.normals.push(normal(point));
                    u16::try_from(mesh.positions.len() - 1).expect("the cells are too small")
                })
            });
            mesh.indices.extend(if sign > 0 { [a, b, c, a, c, d] } else { [a, c, b, a, d, c] });
        }
    }
    mesh
}
