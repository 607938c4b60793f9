//! Sorting a frame's draws and uploading their matrices, with last frame's for motion.

use std::collections::HashMap;

use bytemuck::{Pod, cast_slice};
use glam::{DMat4, Mat3A, Mat4, Vec2, Vec3};

use super::pipelines::Variant;
use crate::error::{Result, fits};
use crate::gpu::{self, Context, shared_struct};
use crate::{Bounds, Draw, Scene};

shared_struct! {
    struct Instance {
        /// Both take the mesh to this frame's relative space.
        model: Mat4,
        previous_model: Mat4,
        normal_matrix: Mat3A,
        first_joint: u32,
        previous_first_joint: u32,
        padding: Vec2,
    }
}

/// A draw, ready for the passes.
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
    pub instance: u32,
    /// The motion id, and how many earlier draws share it.
    motion_key: Option<(u64, u32)>,
}

struct Placement {
    transform: Mat4,
    joints: Vec<Mat4>,
}

pub(super) struct Instances {
    instances: wgpu::Buffer,
    joints: wgpu::Buffer,
    previous: HashMap<(u64, u32), Placement>,
}

/// Refuses a scene whose matrices would not fit the device's buffers.
pub(crate) fn check_capacity(scene: &Scene, limits: &wgpu::Limits) -> Result {
    let bytes = largest_buffer(limits);
    fits("the number of draws", scene.draws.len() as u64, bytes / size_of::<Instance>() as u64)?;
    let joints = scene.draws.iter().map(|draw| draw.joints.len() as u64).sum();
    fits("the number of joint matrices", joints, bytes / (2 * size_of::<Mat4>() as u64))
}

fn largest_buffer(limits: &wgpu::Limits) -> u64 {
    limits.max_buffer_size.min(limits.max_storage_buffer_binding_size) & !255
}

impl Instances {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            instances: storage(device, 4096),
            joints: storage(device, 4096),
            previous: HashMap::new(),
        }
    }

    pub fn buffers(&self) -> [&wgpu::Buffer; 2] {
        [&self.instances, &self.joints]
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
        let (mut instances, mut joints) = (Vec::with_capacity(items.len()), Vec::new());
        let mut placements = HashMap::new();
        for (index, item) in (0..).zip(&mut items) {
            item.instance = index;
            let Draw { transform, joints: pose, .. } = item.draw;
            let before = item.motion_key.and_then(|key| self.previous.get(&key));
            let first_joint = joints.len() as u32;
            joints.extend_from_slice(pose);
            let mut previous_first_joint = first_joint;
            if let Some(before) = before.filter(|before| before.joints.len() == pose.len()) {
                previous_first_joint = joints.len() as u32;
                joints.extend_from_slice(&before.joints);
            }
            instances.push(Instance {
                model: item.model,
                previous_model: relative(before.map_or(transform, |b| &b.transform), camera),
                normal_matrix: normal_matrix(transform),
                first_joint,
                previous_first_joint,
                padding: Vec2::ZERO,
            });
            if let Some(key) = item.motion_key {
                placements.insert(key, Placement { transform: *transform, joints: pose.clone() });
            }
        }
        self.previous = placements;
        let grew = fill(context, &mut self.instances, &instances);
        (items, fill(context, &mut self.joints, &joints) | grew)
    }
}

/// By pipeline, then roughly front to back for the early depth test, then by buffer, material and mesh.
fn sorted_items<'a>(scene: &'a Scene) -> Vec<Item<'a>> {
    let camera = scene.camera.position;
    let mut seen = HashMap::new();
    let item = |draw: &'a Draw| {
        let Draw { mesh, transform, joints, motion_id, .. } = draw;
        let motion_key =
            motion_id.map(|id| (id, *seen.entry(id).and_modify(|count| *count += 1).or_insert(0)));
        let bounds = mesh.0.posed_bounds(joints).transformed(transform);
        Item {
            draw,
            variant: Variant::of(draw),
            page: mesh.0.blocks[0].page.id,
            state: (draw.material.0.allocation.id, mesh.0.allocation.id),
            bounds,
            model: relative(transform, camera),
            fingerprint: fingerprint(draw),
            instance: 0,
            motion_key,
        }
    };
    let mut items: Vec<_> = scene.draws.iter().map(item).collect();
    items.sort_by_cached_key(|item| {
        let distance = camera.distance(camera.max(item.bounds.min).min(item.bounds.max));
        (item.variant, (distance as u32 / 8).checked_ilog2(), item.page, item.state)
    });
    items
}

fn fingerprint(draw: &Draw) -> u64 {
    let matrices = std::iter::once(&draw.transform).chain(&draw.joints);
    let words = matrices.flat_map(|matrix| bytemuck::cast::<Mat4, [u64; 8]>(*matrix));
    let ids = [draw.mesh.0.allocation.id, draw.material.0.allocation.id];
    // Each step can be undone, so a change to one word always shows.
    let mix =
        |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    ids.into_iter().chain(words).fold(0, mix)
}

fn relative(transform: &Mat4, camera: Vec3) -> Mat4 {
    let mut matrix = *transform;
    matrix.w_axis -= camera.extend(0.0);
    matrix
}

/// The inverse transpose up to a positive scale, by cofactors, which a flattened mesh has too.
fn normal_matrix(transform: &Mat4) -> Mat3A {
    let matrix = Mat3A::from_mat4(*transform);
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let largest = axes.iter().map(|axis| axis.abs().max_element()).fold(1e-30, f32::max);
    let [x, y, z] = axes.map(|axis| axis / largest);
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * x.dot(y.cross(z)).signum()
}

fn storage(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    gpu::buffer(device, "instances", size, wgpu::BufferUsages::STORAGE)
}

/// Returns whether the buffer was replaced by a larger one.
fn fill<T: Pod>(context: &mut Context, buffer: &mut wgpu::Buffer, items: &[T]) -> bool {
    let size = size_of_val(items) as u64;
    let grows = size > buffer.size();
    if grows {
        let largest = largest_buffer(&context.device.limits());
        *buffer = storage(&context.device, size.next_power_of_two().min(largest));
    }
    context.uploads.write(buffer, cast_slice(items));
    grows
}
