//! Simple shapes, and meshes assembled from them.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Mat4, Vec2, Vec3, vec2};

use super::{Assets, MaterialData, MeshData};
use crate::{Draw, Error};

impl Assets {
    /// Uploads [assembled](MeshData::assemble) parts and the default material, as `adjust` changes it, for a draw at the origin.
    pub fn prop(
        &self,
        parts: &[(&MeshData, Mat4, Vec3)],
        adjust: impl FnOnce(&mut MaterialData),
    ) -> Result<Draw, Error> {
        let mut material = MaterialData::default();
        adjust(&mut material);
        Ok(Draw::new(
            &self.mesh(&MeshData::assemble(parts)?)?,
            &self.material(&material)?,
            Mat4::IDENTITY,
        ))
    }
}

impl MeshData {
    /// A square of side `size` about the origin, facing +Y, with `u` along X and `v` along Z.
    pub fn plane(size: f32) -> Self {
        let uvs = vec![[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
        let positions =
            uvs.iter().map(|[u, v]| [(u - 0.5) * size, 0.0, (v - 0.5) * size]).collect();
        let normals = vec![[0.0, 1.0, 0.0]; 4];
        Self { uvs, normals, ..Self::new(positions, vec![0, 1, 2, 0, 2, 3]) }
    }

    /// A sphere about the origin, of 3 to 4096 segments and 2 to 4096 rings.
    ///
    /// `v` runs from the +Y pole to the -Y pole, and `u` from +Z round by way of +X.
    pub fn uv_sphere(radius: f32, segments: u32, rings: u32) -> Self {
        let (segments, rings) = (segments.clamp(3, 4096), rings.clamp(2, 4096));
        let mut mesh = Self::default();
        for ring in 0..=rings {
            for segment in 0..=segments {
                let (u, v) = (segment as f32 / segments as f32, ring as f32 / rings as f32);
                let (across, y) = (v * PI).sin_cos();
                let (x, z) = (u.fract() * TAU).sin_cos();
                let normal = Vec3::new(x * across, y, z * across);
                mesh.positions.push((normal * radius).into());
                mesh.normals.push(normal.into());
                mesh.uvs.push([u, v]);
                let above = ring * (segments + 1) + segment;
                let below = above + segments + 1;
                if segment < segments && ring + 1 < rings {
                    mesh.indices.extend([above, below, below + 1]);
                }
                if segment < segments && ring > 0 && ring < rings {
                    mesh.indices.extend([above, below + 1, above + 1]);
                }
            }
        }
        mesh
    }

    /// A box about the origin with sides of these lengths. Each face shows the whole of a map.
    pub fn cuboid(size: Vec3) -> Self {
        let mut mesh = Self::default();
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
            let first = mesh.positions.len() as u32;
            for [u, v] in [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]] {
                let corner = normal * 0.5 + up.cross(normal) * (u - 0.5) + up * (0.5 - v);
                mesh.push_vertex(corner * size, normal, vec2(u, v));
            }
            mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
        mesh
    }

    /// A closed cylinder about the origin and along Y, of 3 to 4096 segments. Its side is mapped as a sphere is.
    pub fn cylinder(radius: f32, height: f32, segments: u32) -> Self {
        Self::tapered([radius; 2], height, segments)
    }

    /// The same, narrowing to a point at the top.
    pub fn cone(radius: f32, height: f32, segments: u32) -> Self {
        Self::tapered([0.0, radius], height, segments)
    }

    /// One rigid mesh of several, each placed by a matrix and tinted by a linear colour.
    ///
    /// It keeps their positions, first coordinates and colours, and their normals if all have some.
    pub fn assemble(parts: &[(&Self, Mat4, Vec3)]) -> Result<Self, Error> {
        let mut whole = Self::default();
        for (index, &(part, transform, tint)) in parts.iter().enumerate() {
            part.validate().map_err(|error| error.in_item("parts", index))?;
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(transform);
            let handedness = x.dot(y.cross(z)).signum();
            let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
            let (first, corners) = (
                whole.positions.len() as u32,
                if handedness < 0.0 { [0, 2, 1] } else { [0, 1, 2] },
            );
            whole.indices.extend(
                part.indices.chunks(3).flat_map(|triangle| corners.map(|at| first + triangle[at])),
            );
            for (vertex, &position) in part.positions.iter().enumerate() {
                let normal =
                    cofactors * part.normals.get(vertex).copied().map_or(Vec3::Y, Vec3::from);
                let uv = part.uvs.get(vertex).copied().unwrap_or_default();
                whole.push_vertex(
                    transform.transform_point3(position.into()),
                    normal.normalize_or_zero(),
                    uv.into(),
                );
                let color = part.colors.get(vertex).copied().unwrap_or([1.0; 4]);
                whole.colors.push((tint.extend(1.0) * glam::Vec4::from(color)).into());
            }
        }
        if parts.iter().any(|part| part.0.normals.is_empty()) {
            whole.normals.clear();
        }
        Ok(whole)
    }

    /// `radii` are the top's and the bottom's.
    fn tapered(radii: [f32; 2], height: f32, segments: u32) -> Self {
        let (segments, mut mesh) = (segments.clamp(3, 4096), Self::default());
        for segment in 0..=segments {
            let u = segment as f32 / segments as f32;
            let outward = Vec2::from((u.fract() * TAU).sin_cos());
            let normal = Vec3::new(outward.x * height, radii[1] - radii[0], outward.y * height)
                .normalize_or_zero();
            for (radius, side) in radii.into_iter().zip([1.0, -1.0]) {
                let position =
                    Vec3::new(outward.x * radius, side * height / 2.0, outward.y * radius);
                mesh.push_vertex(position, normal, vec2(u, 0.5 - 0.5 * side));
                mesh.push_vertex(position, Vec3::Y * side, 0.5 + 0.5 * outward * vec2(1.0, side));
            }
        }
        for segment in 0..segments {
            let [top, lid, bottom, base] = [0, 1, 2, 3].map(|vertex| 4 * segment + vertex);
            mesh.indices.extend([top, bottom, bottom + 4]);
            let is_in_fan = segment > 0 && segment + 1 < segments;
            mesh.indices.extend([3, base + 4, base].into_iter().filter(|_| is_in_fan));
            if radii[0] != 0.0 {
                mesh.indices.extend([top, bottom + 4, top + 4]);
                mesh.indices.extend([1, lid, lid + 4].into_iter().filter(|_| is_in_fan));
            }
        }
        mesh
    }

    fn push_vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2) {
        self.positions.push(position.into());
        self.normals.push(normal.into());
        self.uvs.push(uv.into());
    }
}
