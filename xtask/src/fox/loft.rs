//! Smooth, skinned surfaces from cross-sections.

use std::f32::consts::TAU;

use glam::{Vec3, Vec4, vec3};

/// Two joints, and the share of the second.
#[derive(Clone, Copy)]
pub struct Skin(pub usize, pub usize, pub f32);

impl Skin {
    pub fn rigid(joint: usize) -> Self {
        Self(joint, joint, 0.0)
    }

    /// The heaviest joints of a blend of two skins, with weights in 255ths.
    fn blend(self, other: Self, share: f32) -> [(u8, u8); 4] {
        let mut weights: Vec<(usize, f32)> = Vec::new();
        for (Self(first, second, within), share) in [(self, 1.0 - share), (other, share)] {
            for (joint, weight) in [(first, (1.0 - within) * share), (second, within * share)] {
                match weights.iter_mut().find(|known| known.0 == joint) {
                    Some(known) => known.1 += weight,
                    None => weights.push((joint, weight)),
                }
            }
        }
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        // glTF wants joint 0 in a slot whose weight is 0.
        let slot = |nth: usize| {
            weights.get(nth).map(|it| (it.0 as u8, (it.1 * 255.0) as u8)).filter(|it| it.1 > 0)
        };
        let mut slots: [_; 4] = std::array::from_fn(|nth| slot(nth).unwrap_or_default());
        slots[0].1 += 255 - slots.iter().map(|slot| slot.1).sum::<u8>();
        slots
    }
}

pub struct Vertex {
    pub position: Vec3,
    /// Linear RGB, and the length of its fur from 0 to 1.
    pub coat: Vec4,
    pub skin: [(u8, u8); 4],
}

impl Vertex {
    pub fn new(position: Vec3, coat: Vec4, skin: Skin) -> Self {
        Self { position, coat, skin: skin.blend(skin, 0.0) }
    }
}

/// An ellipse across a path that runs in a plane of constant x.
#[derive(Clone, Copy)]
pub struct Ring {
    pub center: Vec3,
    pub half_width: f32,
    pub half_height: f32,
    pub skin: Skin,
}

/// A point of a tube, for its paint.
pub struct Spot {
    pub position: Vec3,
    /// Rings from the first.
    pub along: f32,
    /// 1 on top of a path along +Z, 0 at the sides and -1 below.
    pub height: f32,
}

#[derive(Default)]
pub struct Surface {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u16; 3]>,
}

impl Surface {
    /// Joins `rows` loops of `sides` vertices, and closes both ends. `vertex` takes a row and an angle.
    pub fn shell(&mut self, rows: usize, sides: usize, vertex: impl Fn(usize, f32) -> Vertex) {
        let (first, first_triangle) = (self.vertices.len(), self.triangles.len());
        self.vertices.extend(
            (0..rows * sides)
                .map(|nth| vertex(nth / sides, TAU * (nth % sides) as f32 / sides as f32)),
        );
        let at = |row: usize, side: usize| (first + row * sides + side % sides) as u16;
        for (row, side) in (1..rows).flat_map(|row| (0..sides).map(move |side| (row, side))) {
            let [a, b, c, d] =
                [at(row - 1, side), at(row - 1, side + 1), at(row, side + 1), at(row, side)];
            self.triangles.extend([[a, b, c], [a, c, d]]);
        }
        for side in 2..sides {
            self.triangles.push([at(0, 0), at(0, side), at(0, side - 1)]);
            self.triangles.push([at(rows - 1, 0), at(rows - 1, side - 1), at(rows - 1, side)]);
        }
        let volume = |triangle: &[u16; 3]| {
            let [a, b, c] = triangle.map(|index| self.vertices[usize::from(index)].position);
            a.dot(b.cross(c))
        };
        if self.triangles[first_triangle..].iter().map(volume).sum::<f32>() < 0.0 {
            self.triangles[first_triangle..].iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
    }

    /// A Catmull-Rom spline through `rings`, with `steps` rows from each to the next.
    pub fn tube(
        &mut self,
        rings: &[Ring],
        [sides, steps]: [usize; 2],
        paint: impl Fn(Spot) -> Vec4,
    ) {
        let ring = |index: f32| rings[(index.max(0.0) as usize).min(rings.len() - 1)];
        let spline = |along: f32, value: fn(Ring) -> Vec3| {
            let ([a, b, c, d], t) = (
                [-1.0, 0.0, 1.0, 2.0].map(|step| value(ring(along.floor() + step))),
                along - along.floor(),
            );
            b + 0.5
                * t
                * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        };
        self.shell((rings.len() - 1) * steps + 1, sides, |row, angle| {
            let (along, (sin, cos)) = (row as f32 / steps as f32, angle.sin_cos());
            let center = |along| spline(along, |ring| ring.center);
            let way = (center(along + 0.5) - center(along - 0.5)).normalize();
            let size = spline(along, |ring| vec3(ring.half_width, ring.half_height, 0.0));
            let position =
                center(along) + Vec3::X * size.x * sin + vec3(0.0, way.z, -way.y) * size.y * cos;
            let skin = ring(along).skin.blend(ring(along + 1.0).skin, along.fract());
            Vertex { position, coat: paint(Spot { position, along, height: cos }), skin }
        });
    }

    /// Each vertex's, from the triangles around it.
    pub fn normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        for corners in self.triangles.iter().map(|triangle| triangle.map(usize::from)) {
            let [a, b, c] = corners.map(|corner| self.vertices[corner].position);
            corners.iter().for_each(|&corner| sums[corner] += (b - a).cross(c - a));
        }
        sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
    }
}
