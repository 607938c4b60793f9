//! Sorting a frame's draws and uploading their matrices, with last frame's for motion.

use std::collections::HashMap;

use glam::{DMat4, Mat3A, Mat4, Vec2, Vec3};

use super::pipelines::Variant;
use crate::error::{Result, fits};
use crate::gpu::{self, Context, shared_struct};
use crate::{Bounds, Draw, Scene};

shared_struct! {
    struct PackedDraw {
        /// Both take the mesh to this frame's relative space.
        model: Mat4,
        previous_model: Mat4,
        normal_matrix: Mat3A,
        first_joint: u32,
        previous_first_joint: u32,
        /// Morph weights follow the joints, sixteen to a matrix.
        first_weights: u32,
        previous_first_weights: u32, dither: Vec2, unused: Vec2,
    }
}

/// A draw, ready for the passes.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub draw: &'a Draw,
    pub variant: Variant,
    /// Names the buffer that holds the mesh, or its start.
    pub page: u64,
    /// The material and the mesh. With the variant, equal for draws that one call can serve.
    pub state: (u64, u64),
    /// In world space.
    pub bounds: Bounds,
    /// To relative space.
    pub model: Mat4,
    /// Changes when the draw's mesh, material, place or pose does.
    pub fingerprint: u64,
    /// Of its [`PackedDraw`].
    pub index: u32,
    /// The motion id, and how many earlier draws share it.
    motion_key: Option<(u64, u32)>,
}

impl Item<'_> {
    pub fn shares_call(&self, other: &Self) -> bool {
        (self.variant, self.state) == (other.variant, other.state)
    }
}

struct Placement {
    transform: Mat4,
    pose: Vec<Mat4>,
}

pub(super) struct Draws {
    pub packed: wgpu::Buffer,
    pub joints: wgpu::Buffer,
    previous: HashMap<(u64, u32), Placement>,
}

/// Refuses a scene whose matrices would not fit the device's buffers.
pub(crate) fn check_capacity(scene: &Scene, bytes: u64) -> Result {
    fits("the number of draws", scene.draws.len() as u64, bytes / size_of::<PackedDraw>() as u64)?;
    let joints = scene.draws.iter().map(|draw| pose_of(draw).count() as u64).sum();
    fits("the number of joint matrices", joints, bytes / (2 * size_of::<Mat4>() as u64))
}

/// Its joints, and then a weight for each of its mesh's morph targets.
fn pose_of(draw: &Draw) -> impl Iterator<Item = Mat4> {
    let weight = |at: usize| draw.morph_weights.get(at).copied().unwrap_or(0.0);
    let firsts = (0..draw.mesh.0.morph_bounds.len()).step_by(16);
    let weights = firsts
        .map(move |first| Mat4::from_cols_array(&std::array::from_fn(|at| weight(first + at))));
    draw.joints.iter().copied().chain(weights)
}

impl Draws {
    pub fn new(device: &wgpu::Device) -> Self {
        let [packed, joints] =
            [(); 2].map(|()| gpu::small_storage(device, wgpu::BufferUsages::empty()));
        Self { packed, joints, previous: HashMap::new() }
    }

    pub fn forget(&mut self) {
        self.previous.clear();
    }

    pub fn rebase(&mut self, new_from_old: &DMat4) {
        for placement in self.previous.values_mut() {
            placement.transform = (*new_from_old * placement.transform.as_dmat4()).as_mat4();
        }
    }

    /// Returns the draws in drawing order, and whether a buffer had to be replaced.
    pub fn upload<'a>(&mut self, context: &mut Context, scene: &'a Scene) -> (Vec<Item<'a>>, bool) {
        let camera = scene.camera.position;
        let mut items = sorted_items(scene);
        let (mut packed, mut joints) = (Vec::with_capacity(items.len()), Vec::new());
        let mut placements = HashMap::new();
        for (index, item) in (0..).zip(&mut items) {
            item.index = index;
            let (transform, pose) = (&item.draw.transform, pose_of(item.draw).collect::<Vec<_>>());
            let before = item.motion_key.and_then(|key| self.previous.get(&key));
            let first_joint = joints.len() as u32;
            joints.extend_from_slice(&pose);
            let mut previous_first_joint = first_joint;
            if let Some(before) = before.filter(|before| before.pose.len() == pose.len()) {
                previous_first_joint = joints.len() as u32;
                joints.extend_from_slice(&before.pose);
            }
            packed.push(PackedDraw {
                model: item.model,
                previous_model: relative(before.map_or(transform, |b| &b.transform), camera),
                normal_matrix: normal_matrix(transform),
                first_joint,
                previous_first_joint,
                first_weights: first_joint + item.draw.joints.len() as u32,
                previous_first_weights: previous_first_joint + item.draw.joints.len() as u32,
                dither: Vec2::new(item.draw.dither.start, item.draw.dither.end),
                unused: Vec2::ZERO,
            });
            if let Some(key) = item.motion_key {
                placements.insert(key, Placement { transform: *transform, pose });
            }
        }
        self.previous = placements;
        (items, context.fill(&mut self.packed, &packed) | context.fill(&mut self.joints, &joints))
    }
}

/// The copies of a mesh stay together, so that one call draws them. Such groups go by pipeline, then roughly front
/// to back for the early depth test, and then by buffer.
fn sorted_items<'a>(scene: &'a Scene) -> Vec<Item<'a>> {
    let camera = scene.camera.position;
    let mut seen = HashMap::new();
    let item = |draw: &'a Draw| {
        let Draw { mesh, transform, joints, morph_weights, motion_id, .. } = draw;
        let motion_key =
            motion_id.map(|id| (id, *seen.entry(id).and_modify(|count| *count += 1).or_insert(0)));
        let bounds = mesh.0.posed_bounds(joints, morph_weights).transformed(transform);
        Item {
            draw,
            variant: Variant::of(draw),
            page: mesh.0.blocks[0].page.id,
            state: (draw.material.0.allocation.id, mesh.0.allocation.id),
            bounds,
            model: relative(transform, camera),
            fingerprint: fingerprint(draw),
            index: 0,
            motion_key,
        }
    };
    let mut items: Vec<_> = scene.draws.iter().map(item).collect();
    let band = |item: &Item| (item.bounds.distances_from(camera)[0] as u32 / 8).checked_ilog2();
    items.sort_by_cached_key(|item| (item.variant, item.state, band(item)));
    let mut groups: Vec<_> = items.chunk_by(Item::shares_call).collect();
    groups.sort_by_cached_key(|group| (group[0].variant, band(&group[0]), group[0].page));
    groups.concat()
}

fn fingerprint(draw: &Draw) -> u64 {
    let words = std::iter::once(draw.transform)
        .chain(pose_of(draw))
        .flat_map(bytemuck::cast::<Mat4, [u64; 8]>);
    hash([draw.mesh.0.allocation.id, draw.material.0.allocation.id].into_iter().chain(words))
}

/// Each step can be undone, so a change to one word always shows.
pub(super) fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    words
        .into_iter()
        .fold(1, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
}

fn relative(transform: &Mat4, camera: Vec3) -> Mat4 {
    let mut matrix = *transform;
    matrix.w_axis -= camera.extend(0.0);
    matrix
}

/// The inverse transpose up to a positive scale, by cofactors, which a flattened mesh has too.
pub(crate) fn normal_matrix(transform: &Mat4) -> Mat3A {
    let matrix = Mat3A::from_mat4(*transform);
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let largest = axes.iter().map(|axis| axis.abs().max_element()).fold(1e-30, f32::max);
    let [x, y, z] = axes.map(|axis| axis / largest);
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * x.dot(y.cross(z)).signum()
}
