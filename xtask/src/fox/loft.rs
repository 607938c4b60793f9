//! Faceted, skinned surfaces from cross-sections.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

/// Two joints, and the share of the second.
#[derive(Clone, Copy)]
pub struct Skin(pub usize, pub usize, pub f32);

impl Skin {
    pub fn rigid(joint: usize) -> Self {
        Self(joint, joint, 0.0)
    }
}

pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// Linear RGB.
    pub color: Vec3,
    pub skin: Skin,
}

/// An ellipse across a path that runs in a plane of constant x.
#[derive(Clone, Copy)]
pub struct Ring {
    pub center: Vec3,
    pub half_width: f32,
    pub half_height: f32,
    pub skin: Skin,
    /// How far every second corner is pushed along the path, for a ragged edge of fur.
    pub ragged: f32,
}

/// Three vertices a triangle, so that each facet has its own normal and colour.
#[derive(Default)]
pub struct Surface {
    pub vertices: Vec<Vertex>,
}

impl Surface {
    /// Adds a triangle that faces away from `inside`.
    pub fn triangle(&mut self, mut corners: [(Vec3, Skin); 3], inside: Vec3, color: Vec3) {
        let [a, b, c] = corners.map(|corner| corner.0);
        let Some(mut normal) = (b - a).cross(c - a).try_normalize() else { return };
        if normal.dot((a + b + c) / 3.0 - inside) < 0.0 {
            corners.swap(1, 2);
            normal = -normal;
        }
        // A little variation from facet to facet reads as fur.
        let noise = (self.vertices.len() as u32).wrapping_mul(0x9e37_79b9).rotate_left(13) % 64;
        let color = (color * (0.92 + 0.14 * noise as f32 / 63.0)).min(Vec3::ONE);
        self.vertices.extend(corners.map(|(position, skin)| Vertex {
            position,
            normal,
            color,
            skin,
        }));
    }

    /// Joins `rings` into a closed tube. `paint` gets the index of a band between two rings and how
    /// far round it a facet lies: 1 on top of a path along +Z, 0 at the sides and -1 below.
    pub fn tube(&mut self, rings: &[Ring], sides: usize, paint: impl Fn(usize, f32) -> Vec3) {
        let last = rings.len() - 1;
        let corner = |index: usize, step: usize| {
            let ring = rings[index];
            let along = (rings[(index + 1).min(last)].center
                - rings[index.saturating_sub(1)].center)
                .normalize();
            let (sin, cos) = (TAU * step as f32 / sides as f32).sin_cos();
            let across = Vec3::X * ring.half_width * sin
                + vec3(0.0, along.z, -along.y) * ring.half_height * cos;
            (ring.center + across + along * ring.ragged * (step % 2) as f32, ring.skin)
        };
        for step in 0..sides {
            let height = (TAU * (step as f32 + 0.5) / sides as f32).cos();
            for band in 0..last {
                let inside = rings[band].center.midpoint(rings[band + 1].center);
                let mut quad =
                    [(band, step), (band, step + 1), (band + 1, step + 1), (band + 1, step)]
                        .map(|(ring, step)| corner(ring, step));
                // Alternating diagonals make diamonds, and mirror the left side on the right.
                quad.rotate_left((band + step) % 2);
                self.triangle([quad[0], quad[1], quad[2]], inside, paint(band, height));
                self.triangle([quad[0], quad[2], quad[3]], inside, paint(band, height));
            }
            for (end, neighbour, band) in [(0, 1, 0), (last, last - 1, last - 1)] {
                let cap = [
                    (rings[end].center, rings[end].skin),
                    corner(end, step),
                    corner(end, step + 1),
                ];
                self.triangle(cap, rings[neighbour].center, paint(band, height));
            }
        }
    }

    /// A pyramid over `base`, open below, with a colour for each side.
    pub fn spike(&mut self, base: &[Vec3], tip: Vec3, skin: Skin, paint: impl Fn(usize) -> Vec3) {
        let inside = (base.iter().sum::<Vec3>() / base.len() as f32).lerp(tip, 0.25);
        for side in 0..base.len() {
            let corners = [base[side], base[(side + 1) % base.len()], tip];
            self.triangle(corners.map(|corner| (corner, skin)), inside, paint(side));
        }
    }
}
