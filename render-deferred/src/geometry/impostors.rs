//! Drawing a prototype from 64 directions into its impostor's atlases (after Brucks 2018).
//!
//! The directions are the nodes of a hemi-octahedral grid. Each cell is one instance, turned to face a shared camera.

use std::sync::PoisonError;

use bytemuck::cast_slice;
use glam::{Mat3, Mat4, Quat, UVec2, Vec2, Vec3};

use super::PassView;
use super::culling::PlacedCluster;
use crate::assets::{IMPOSTOR_CELLS, Impostor, PackedInstance, PrototypeParts};
use crate::gpu::{self, Context, Fate, Receipt, Shader, bindings, size_of_view};
use crate::{Instance, Quality, Settings, Targets};

pub(super) static SHADER: Shader = Shader {
    label: "impostors",
    files: &[crate::targets::GBUFFER, include_str!("impostors.wgsl")],
};

pub(super) const CELL_COUNT: u32 = IMPOSTOR_CELLS * IMPOSTOR_CELLS;

/// An impostor that this frame draws.
pub(super) struct Bake<'a> {
    pub prototype: &'a PrototypeParts,
    pub impostor: &'a Impostor,
    pub instances: wgpu::Buffer,
}

/// Those that no encoder has drawn, or only one that was dropped.
pub(super) fn due<'a>(
    context: &mut Context,
    encoder: &wgpu::CommandEncoder,
    clusters: &[PlacedCluster<'a>],
) -> Vec<Bake<'a>> {
    let bake = |prototype: &'a PrototypeParts| {
        let impostor = prototype.impostor.as_ref()?;
        let mut baking = impostor.baking.lock().unwrap_or_else(PoisonError::into_inner);
        if baking.as_mut().is_some_and(|receipt| receipt.fate() != Fate::Dropped) {
            return None;
        }
        *baking = Some(Receipt::new(encoder));
        let cells: Vec<_> = (0..CELL_COUNT).map(|cell| cell_instance(prototype, cell)).collect();
        let instances = gpu::buffer(
            &context.device,
            "impostor cells",
            size_of_val(&*cells) as u64,
            wgpu::BufferUsages::VERTEX,
        );
        context.uploads.write(&instances, cast_slice(&cells));
        Some(Bake { prototype, impostor, instances })
    };
    clusters
        .chunk_by(|a, b| std::ptr::eq(a.prototype, b.prototype))
        .map(|alike| alike[0].prototype)
        .filter_map(bake)
        .collect()
}

/// Looks down -Z at cells that are two units wide.
pub(super) fn view() -> PassView {
    let scale = Vec2::splat(1.0 / IMPOSTOR_CELLS as f32).extend(0.25);
    PassView {
        clip_from_relative: Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_scale(scale),
        eye: glam::Vec4::Z,
    }
}

/// The twin of `cell_direction` in `instance.wgsl`, and of its choice of axes.
fn cell_instance(prototype: &PrototypeParts, index: u32) -> PackedInstance {
    let (cell, last) = (
        UVec2::new(index % IMPOSTOR_CELLS, index / IMPOSTOR_CELLS).as_vec2(),
        (IMPOSTOR_CELLS - 1) as f32,
    );
    let place = cell / last * 2.0 - 1.0;
    let (x, z) = ((place.x + place.y) / 2.0, (place.x - place.y) / 2.0);
    let back = Vec3::new(x, 1.0 - x.abs() - z.abs(), z).normalize();
    let right = Vec3::Y.cross(back).normalize();
    let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).inverse();
    let position =
        Vec3::new(place.x, -place.y, 0.0) * last - rotation * prototype.center / prototype.radius;
    PackedInstance::new(&Instance::new(position, rotation, prototype.radius.recip()), false)
}

impl Bake<'_> {
    /// A G-buffer with four samples for each texel.
    pub fn targets(&self, device: &wgpu::Device) -> Targets {
        Targets::new(
            device,
            size_of_view(&self.impostor.atlases[0]) * 2,
            &Settings::preset(Quality::Low),
        )
    }

    /// Averages the G-buffer into every mipmap of the atlases.
    pub fn finish(
        &self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        drawn: &Targets,
    ) {
        let level = |base_mip_level| {
            let descriptor = wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            };
            self.impostor.atlases.each_ref().map(|atlas| atlas.texture().create_view(&descriptor))
        };
        let (mut pass, size) = (context.compute(encoder, "impostors"), drawn.size / 2);
        let [color, normal] = level(0);
        let uses = bindings![3 => drawn.depth, 4 => drawn.albedo, 5 => drawn.normal, 30 => color, 31 => normal];
        context.kernels.run(&mut pass, SHADER.kernel("gather"), &uses, size.extend(1));
        for mip in 1..color.texture().mip_level_count() {
            for (source, target) in level(mip - 1).into_iter().zip(level(mip)) {
                context.kernels.run(
                    &mut pass,
                    SHADER.kernel("shrink"),
                    &bindings![28 => source, 30 => target],
                    (size >> mip).extend(1),
                );
            }
        }
    }
}
