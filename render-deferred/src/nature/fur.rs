//! Fur as geometry: thousands of pointed locks, each one triangle that moves with the skin that it grows from.

use glam::{Vec3, Vec4};

use crate::error::{ensure, within};
use crate::random::Random;
use crate::{Error, MeshData};

/// A coat, for [`MeshData::grow_fur`]. Lengths are in the mesh's units. Its material should be double-sided and
/// [translucent](crate::MaterialData::translucency).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fur {
    /// Over the whole mesh, up to a million. Those where there is no fur are left out.
    pub locks: u32,
    /// Of the longest. The alpha of a vertex's colour multiplies it, so 0 leaves eyes and nose bare.
    pub length: f32,
    /// At a lock's root.
    pub width: f32,
    /// The way that it lies. A longer one lays it flatter.
    pub comb: Vec3,
}

impl Fur {
    /// Fur that stands up.
    pub fn new(locks: u32, length: f32) -> Self {
        Self { locks, length, width: length / 5.0, comb: Vec3::ZERO }
    }
}

fn repeat<T: Copy>(items: &mut Vec<T>, index: usize) {
    items.extend(items.get(index).copied());
}

impl MeshData {
    /// Adds locks, with the normals, colours, joints and morphs of their roots. They cast no shadow. The mesh needs normals.
    pub fn grow_fur(&mut self, fur: &Fur) -> Result<(), Error> {
        self.validate()?;
        ensure(!self.normals.is_empty(), "mesh.normals", "are needed for fur")?;
        within("fur.locks", fur.locks, 0, 1_000_000)?;
        within("fur.length", fur.length, 0.0, 1e6)?;
        within("fur.width", fur.width, 0.0, 1e6)?;
        within("fur.comb's length", fur.comb.length(), 0.0, 1e3)?;
        self.colors.resize(self.positions.len(), [1.0; 4]);
        let skin: Vec<_> = self
            .indices
            .as_chunks::<3>()
            .0
            .iter()
            .map(|corners| corners.map(|it| it as usize))
            .collect();
        let area = |mesh: &Self, corners: [usize; 3]| {
            let [a, b, c] = corners.map(|it| Vec3::from(mesh.positions[it]));
            f64::from((b - a).cross(c - a).length())
        };
        let whole: f64 = skin.iter().map(|&corners| area(self, corners)).sum();
        let (mut random, mut owed) = (Random::new(0), 0.0);
        for corners in skin {
            owed += area(self, corners) / whole * f64::from(fur.locks);
            while owed >= 1.0 {
                owed -= 1.0;
                self.grow_lock(corners, fur, &mut random);
            }
        }
        Ok(())
    }

    fn grow_lock(&mut self, corners: [usize; 3], fur: &Fur, random: &mut Random) {
        let (far, aside) = (random.unit().sqrt(), random.unit());
        let shares = [1.0 - far, far * (1.0 - aside), far * aside];
        let mean = |value: &dyn Fn(usize) -> Vec4| {
            (0..3).map(|nth| value(corners[nth]) * shares[nth]).sum::<Vec4>()
        };
        let [root, normal] = [&self.positions, &self.normals]
            .map(|list| mean(&|at| Vec3::from(list[at]).extend(0.0)).truncate());
        let (color, normal) = (mean(&|at| self.colors[at].into()), normal.normalize_or(Vec3::Y));
        if color.w < 0.02 {
            return;
        }
        let way = (normal + fur.comb.reject_from_normalized(normal) + random.direction() * 0.45)
            .normalize_or(normal);
        let across = way.cross(normal + random.direction()).normalize_or_zero()
            * 0.5
            * fur.width
            * color.w.sqrt();
        let (tip, shade) = (
            root + way * fur.length * color.w * random.between(0.6, 1.0),
            random.between(0.8, 1.15),
        );
        let (nearest, ruffled) = (
            corners[Vec3::from(shares).max_position()],
            (normal + random.direction() * 0.4).normalize_or(normal),
        );
        // A lock is in its neighbours' shade at the root, and bleached at the tip.
        for (position, shade) in
            [(root - across, 0.8 * shade), (root + across, 0.8 * shade), (tip, 1.25 * shade)]
        {
            self.indices.push(self.positions.len() as u32);
            self.positions.push(position.into());
            self.normals.push(ruffled.into());
            self.colors.push((color.truncate() * shade).min(Vec3::ONE).extend(color.w).into());
            [&mut self.uvs, &mut self.second_uvs]
                .into_iter()
                .chain(&mut self.extra_uvs)
                .for_each(|list| repeat(list, nearest));
            [&mut self.tangents, &mut self.weights]
                .into_iter()
                .chain(&mut self.extra_weights)
                .for_each(|list| repeat(list, nearest));
            [&mut self.joints]
                .into_iter()
                .chain(&mut self.extra_joints)
                .for_each(|list| repeat(list, nearest));
            for target in &mut self.morph_targets {
                [&mut target.positions, &mut target.normals, &mut target.tangents]
                    .into_iter()
                    .for_each(|list| repeat(list, nearest));
            }
        }
        self.shadowless_indices += 3;
    }
}
