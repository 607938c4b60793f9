//! Choosing the instances of a pass: clusters on the CPU, and then each instance and its level on the GPU.
//!
//! The clusters bound how many instances a level can get. Each level is given that much of one buffer, which the GPU
//! fills from the front, counting in the arguments of indirect draws.

use std::ops::Range;

use bytemuck::{Zeroable, bytes_of};
use glam::{Quat, UVec3, Vec2, Vec3, Vec4};

use super::draws::hash;
use super::pass::Pass;
use crate::assets::{Cluster, PackedInstance, PrototypeParts};
use crate::bounds::Frustum;
use crate::gpu::{self, Context, Shader, bindings, shared_struct};
use crate::{Bounds, Camera, InstanceDraw, InstanceSet, Scene, Settings};

pub(super) static SHADER: Shader =
    Shader { label: "culling", files: &[include_str!("culling.wgsl")] };

/// Four of meshes, and an impostor. As in `culling.wgsl`.
const LEVELS: usize = 5;
/// The share of a level's end, and of the reach, at which the fade begins. As in `culling.wgsl`.
const FADE_START: f32 = 0.9;
/// The tangent of half the field of view for which levels' distances are given.
const USUAL_SPREAD: f32 = 0.4663;
/// The most instances in a job, and in the slice of one that a workgroup takes.
const JOB_SIZE: u32 = 2048;
const SLICE: u32 = 256;
/// 2 GiB of them, so that their numbers fit 32 bits on any device.
const MOST_CHOSEN: u64 = 1 << 26;
/// WebGPU's limit of workgroups along a side.
const MAX_JOBS: usize = 65_535;

/// An indirect draw's arguments. The count of instances is second, with indices or without.
type Arguments = [u32; 5];
pub(super) const ARGUMENT_BYTES: u64 = size_of::<Arguments>() as u64;
pub(super) const INSTANCE_BYTES: u64 = size_of::<PackedInstance>() as u64;

shared_struct! {
    struct CullView {
        planes: [Vec4; 6],
        eye: Vec3,
        fades: u32,
        /// See [`Detail`].
        per_metre: f32,
        least: f32,
        unused: Vec2,
    }
}

shared_struct! {
    /// A part of a cluster.
    struct CullJob {
        /// From its set's space to relative space.
        rotation: Vec4,
        origin: Vec3,
        prototype: u32,
        first: u32,
        end: u32,
        unused: [u32; 2],
    }
}

shared_struct! {
    struct CullPrototype {
        ends: Vec4,
        center: Vec3,
        radius: f32,
        swaying_radius: f32,
        reach: f32,
        impostor_level: u32,
        /// Where each level's arguments and instances begin, and where the last one's end.
        arguments: [u32; LEVELS + 1],
        outputs: [u32; LEVELS + 1],
        unused: u32,
    }
}

/// Turns a distance from a pass's eye into the one that picks a level: times `per_metre`, and no less than `least`.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    per_metre: f32,
    least: f32,
}

impl Detail {
    pub fn by_distance(settings: &Settings) -> Self {
        Self { per_metre: settings.instance_detail.recip(), least: 0.0 }
    }

    /// By how large things look through a camera.
    pub fn through(camera: &Camera, settings: &Settings) -> Self {
        let scale = (USUAL_SPREAD * settings.instance_detail).recip();
        Self {
            per_metre: camera.tan_half_fov(1.0).y * scale,
            least: camera.half_extent(1.0).y * scale,
        }
    }

    /// The same, with what is nearer than `metres` taken to be that far.
    pub fn beyond(self, metres: f32) -> Self {
        Self { least: self.least.max(metres * self.per_metre), ..self }
    }

    /// The levels that a cluster's instances may have, with a margin for the GPU's rounding.
    fn levels(self, placed: &PlacedCluster, eye: Vec3) -> Range<usize> {
        let [near, far] = placed
            .bounds
            .distances_from(eye)
            .map(|metres| (metres * self.per_metre).max(self.least));
        let [smallest, largest] = placed.cluster.scales;
        let level =
            |distance: f32| placed.prototype.ends.iter().filter(|&&end| end < distance).count();
        level(0.99 * near / largest)..level(1.01 * far / smallest / FADE_START) + 1
    }
}

/// A cluster within its prototype's reach of the camera.
pub(super) struct PlacedCluster<'a> {
    pub cluster: &'a Cluster,
    pub prototype: &'a PrototypeParts,
    /// In world space.
    pub bounds: Bounds,
    pub fingerprint: u64,
    rotation: Quat,
    origin: Vec3,
}

/// With those of one prototype together. Most of a landscape's are wholly out of reach.
pub(super) fn sets_in_reach(scene: &Scene) -> Vec<&InstanceDraw> {
    let is_in_reach = |InstanceDraw { set: InstanceSet(set), transform }: &&InstanceDraw| {
        let [near, _] = set.bounds.transformed(transform).distances_from(scene.camera.position);
        !set.clusters.is_empty() && near < set.prototype.0.reach
    };
    let mut draws: Vec<_> = scene.instances.iter().filter(is_in_reach).collect();
    draws.sort_by_cached_key(|draw| draw.set.0.prototype.0.allocation.id);
    draws
}

/// In the order of their sets.
pub(super) fn clusters_in_reach<'a>(
    draws: &[&'a InstanceDraw],
    camera: Vec3,
) -> Vec<PlacedCluster<'a>> {
    let mut placed = Vec::with_capacity(draws.len());
    for draw in draws {
        let (set, prototype) = (&*draw.set.0, &*draw.set.0.prototype.0);
        let mut rotation_and_place = None;
        let origin = draw.transform.w_axis.truncate() - camera;

        for (index, cluster) in (0..).zip(&*set.clusters) {
            let bounds = cluster.bounds.transformed(&draw.transform);
            let [near, far] = bounds.distances_from(camera);
            if near < prototype.reach {
                let (rotation, place) = *rotation_and_place.get_or_insert_with(|| {
                    let words = bytemuck::cast::<_, [u64; 8]>(draw.transform);
                    (
                        Quat::from_mat3(&glam::Mat3::from_mat4(draw.transform)).normalize(),
                        hash(words.into_iter().chain([set.allocation.id])),
                    )
                });
                // Where the reach cuts a cluster, its shadows must follow the camera, though only in steps.
                let step = || {
                    (camera / (0.05 * prototype.reach))
                        .floor()
                        .to_array()
                        .map(|it| u64::from(it.to_bits()))
                };
                let cut = (far > FADE_START * prototype.reach).then(step).into_iter().flatten();
                let fingerprint = hash([place, index].into_iter().chain(cut));
                placed.push(PlacedCluster {
                    cluster,
                    prototype,
                    bounds,
                    fingerprint,
                    rotation,
                    origin,
                });
            }
        }
    }
    placed
}

/// The instances of one prototype at one level.
pub(super) struct Batch<'a> {
    pub prototype: &'a PrototypeParts,
    pub level: usize,
    /// In the buffer of chosen instances.
    pub outputs: Range<u32>,
    /// One follows for each block of each mesh.
    pub first_arguments: u32,
}

/// The buffers of one pass.
pub(super) struct Culling {
    view: wgpu::Buffer,
    prototypes: wgpu::Buffer,
    pub arguments: wgpu::Buffer,
    /// Whether it takes the room of earlier passes, and so must wait until they are drawn.
    pub overwrites: bool,
    /// The jobs of each of `pages`.
    jobs: Vec<wgpu::Buffer>,
    /// Each page that has any, the slices of the longest, and their number.
    pages: Vec<(wgpu::Buffer, u32, u32)>,
}

impl Culling {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            view: gpu::uniform_buffer::<CullView>(device, "cull view"),
            prototypes: gpu::small_storage(device, wgpu::BufferUsages::empty()),
            arguments: gpu::small_storage(device, wgpu::BufferUsages::INDIRECT),
            overwrites: false,
            jobs: Vec::new(),
            pages: Vec::new(),
        }
    }

    /// Uploads what the GPU needs to cull a pass. Also returns how many instances found no room.
    ///
    /// Its share of the chosen instances begins at `end`, or at 0 if it would not fit there, and `end` moves past it.
    pub fn prepare<'a>(
        &mut self,
        context: &mut Context,
        pass: &Pass<'a>,
        camera: Vec3,
        end: &mut u32,
    ) -> (Vec<Batch<'a>>, u64) {
        self.pages.clear();
        self.overwrites = false;
        if pass.clusters.is_empty() {
            return (Vec::new(), 0);
        }
        let eye = pass.eye.truncate() * pass.eye.w;
        let mut chosen: Vec<_> =
            pass.clusters.iter().map(|&it| (it, pass.detail.levels(it, camera + eye))).collect();
        let room = (context.largest_buffer / INSTANCE_BYTES).min(MOST_CHOSEN);
        let dropped = keep_nearest(&mut chosen, room, camera);
        self.overwrites = u64::from(*end) + chosen.iter().map(need).sum::<u64>() > room;
        if self.overwrites {
            *end = 0;
        }

        let (mut batches, mut prototypes, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        let mut pages = Vec::<(&wgpu::Buffer, Vec<CullJob>)>::new();
        for alike in chosen.chunk_by(|a, b| std::ptr::eq(a.0.prototype, b.0.prototype)) {
            let (prototype, mut counts) = (alike[0].0.prototype, [0; LEVELS]);
            for (placed, levels) in alike {
                let Cluster { page, range, .. } = placed.cluster;
                counts[levels.clone()].iter_mut().for_each(|count| *count += range.len() as u32);
                let at =
                    pages.iter().position(|known| *known.0 == page.buffer).unwrap_or(pages.len());
                pages.extend((at == pages.len()).then(|| (&page.buffer, Vec::new())));
                let (rotation, origin, prototype) =
                    (placed.rotation.into(), placed.origin, prototypes.len() as u32);
                let job = |first| CullJob {
                    rotation,
                    origin,
                    prototype,
                    first,
                    end: range.end.min(first + JOB_SIZE),
                    unused: [0; 2],
                };
                pages[at].1.extend(range.clone().step_by(JOB_SIZE as usize).map(job));
            }
            let mut packed = pack(prototype);
            for (level, count) in counts.into_iter().enumerate() {
                (packed.arguments[level], packed.outputs[level]) = (arguments.len() as u32, *end);
                if count > 0 {
                    batches.push(Batch {
                        prototype,
                        level,
                        outputs: *end..*end + count,
                        first_arguments: arguments.len() as u32,
                    });
                    list_arguments(prototype, level, pass.shadow_map.is_some(), &mut arguments);
                    *end += count;
                }
            }
            (packed.arguments[LEVELS], packed.outputs[LEVELS]) = (arguments.len() as u32, *end);
            prototypes.push(packed);
        }

        let Detail { per_metre, least } = pass.detail;
        let planes = Frustum::new(&pass.clip_from_relative, Vec3::ZERO)
            .planes
            .map(|plane| plane / plane.truncate().length().max(1e-20));
        let fades = (pass.shadow_map.is_none() && per_metre > 0.0).into();
        context.uploads.write(
            &self.view,
            bytes_of(&CullView { planes, eye, fades, per_metre, least, unused: Vec2::ZERO }),
        );
        context.fill(&mut self.prototypes, &prototypes);
        context.fill(&mut self.arguments, &arguments);
        for (page, jobs) in pages
            .iter()
            .flat_map(|(page, jobs)| jobs.chunks(MAX_JOBS).map(move |jobs| (*page, jobs)))
        {
            if self.jobs.len() == self.pages.len() {
                self.jobs.push(gpu::small_storage(&context.device, wgpu::BufferUsages::empty()));
            }
            context.fill(&mut self.jobs[self.pages.len()], jobs);
            let longest = jobs.iter().map(|job| job.end - job.first).max().unwrap_or(0);
            self.pages.push((page.clone(), longest.div_ceil(SLICE), jobs.len() as u32));
        }
        (batches, dropped)
    }

    pub fn is_due(&self) -> bool {
        !self.pages.is_empty()
    }

    /// Fills `chosen`, and the counts in the arguments.
    pub fn record(
        &mut self,
        context: &mut Context,
        pass: &mut wgpu::ComputePass,
        chosen: &wgpu::Buffer,
    ) {
        for ((page, slices, count), jobs) in self.pages.drain(..).zip(&self.jobs) {
            let uses = bindings![3 => self.view, 4 => self.prototypes, 5 => jobs, 6 => page, 30 => self.arguments, 31 => chosen];
            // `run` counts eight threads to a workgroup.
            context.kernels.run(
                pass,
                SHADER.kernel("cull"),
                &uses,
                UVec3::new(8 * slices, 1, count),
            );
        }
    }
}

/// The most places that a cluster can take among the chosen instances.
fn need((placed, levels): &(&PlacedCluster, Range<usize>)) -> u64 {
    (placed.cluster.range.len() * levels.len()) as u64
}

/// Removes the farthest clusters until the rest fit `room` instances. Returns how many instances that loses.
fn keep_nearest(chosen: &mut Vec<(&PlacedCluster, Range<usize>)>, room: u64, camera: Vec3) -> u64 {
    if chosen.iter().map(need).sum::<u64>() <= room {
        return 0;
    }
    chosen.sort_by_cached_key(|(placed, _)| placed.bounds.distances_from(camera)[0].to_bits());
    let totals = chosen.iter().scan(0, |total, it| {
        *total += need(it);
        Some(*total)
    });
    let kept = totals.take_while(|&total| total <= room).count();
    let dropped = chosen.drain(kept..).map(|(placed, _)| placed.cluster.range.len() as u64).sum();
    chosen.sort_by_key(|(placed, _)| placed.prototype.allocation.id);
    dropped
}

fn pack(prototype: &PrototypeParts) -> CullPrototype {
    let PrototypeParts { ends, center, radius, swaying_radius, reach, .. } = *prototype;
    let impostor_level = prototype.levels.len() as u32;
    CullPrototype {
        ends: ends.into(),
        center,
        radius,
        swaying_radius,
        reach,
        impostor_level,
        ..Zeroable::zeroed()
    }
}

/// In the order in which the recorder draws them, and with no instances yet.
fn list_arguments(
    prototype: &PrototypeParts,
    level: usize,
    is_shadow: bool,
    arguments: &mut Vec<Arguments>,
) {
    let Some(parts) = prototype.levels.get(level) else { return arguments.push([4, 0, 0, 0, 0]) };
    for mesh in parts.iter().map(|(draw, _)| &draw.mesh.0) {
        let blocks = mesh.locate(0..mesh.drawn_index_count(is_shadow));
        arguments.extend(
            blocks.map(|(block, range)| {
                [range.len() as u32, 0, range.start, block.vertices.start, 0]
            }),
        );
    }
}
