//! Instances on the GPU, in clusters of neighbours, so that a frame's work on the CPU is a hundred boxes for a million.

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use glam::{Quat, Vec3};

use super::arena::lock;
use super::ranges::FreeRanges;
use super::{Allocation, Assets, Prototype};
use crate::Bounds;
use crate::error::{self, Error, color_within, ensure, within};
use crate::gpu::{self, shared_struct};

const CLUSTER_SIZE: usize = 8192;
/// A page is as large as all before it together, or as the set that needs it, within these numbers of instances.
const PAGE_SIZES: Range<usize> = 1 << 14..1 << 21;

/// One copy of a [`Prototype`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// In its set's space.
    pub position: Vec3,
    /// Turns the prototype's axes into the set's.
    pub rotation: Quat,
    /// Along all three.
    pub scale: f32,
    /// Multiplies the base colour, 0 to 1.
    pub tint: Vec3,
}

impl Instance {
    /// One without a tint.
    pub fn new(position: Vec3, rotation: Quat, scale: f32) -> Self {
        Self { position, rotation, scale, tint: Vec3::ONE }
    }

    /// Sets [`Self::tint`].
    #[must_use]
    pub fn tinted(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }

    fn validate(&self) -> error::Result {
        ensure(self.position.is_finite(), "position", "is not finite")?;
        error::rotation("rotation", self.rotation)?;
        within("scale", self.scale, 1e-6, 1e6)?;
        color_within("tint", self.tint, 1.0)
    }
}

shared_struct! {
    /// As it is stored, and as culling hands it to the vertex shader.
    struct PackedInstance {
        position: Vec3,
        scale: f32,
        /// Four signed 16-bit fractions.
        rotation: [u32; 2],
        /// Four bytes. The last is the share of the wind that it feels.
        tint: u32,
        /// Its pixels are those whose noise is below this or, if it is negative, not below its opposite.
        fade: f32,
    }
}

impl PackedInstance {
    pub fn new(instance: &Instance, feels_wind: bool) -> Self {
        let Instance { position, rotation, scale, tint } = *instance;
        let tint =
            tint.extend(feels_wind.into()).to_array().map(|channel| (channel * 255.0 + 0.5) as u8);
        let rotation = rotation.normalize().to_array().map(|part| (part * 32_767.0).round() as i16);
        Self {
            position,
            scale,
            rotation: bytemuck::cast(rotation),
            tint: u32::from_le_bytes(tint),
            fade: 1.0,
        }
    }
}

/// Uploaded instances of one prototype. Clones share them. To change some, make the set again.
#[derive(Clone, Debug)]
pub struct InstanceSet(pub(crate) Arc<Clusters>);

#[derive(Debug)]
pub(crate) struct Clusters {
    pub prototype: Prototype,
    pub clusters: Arc<[Cluster]>,
    /// Around them all, in the set's space.
    pub bounds: Bounds,
    pub allocation: Allocation,
}

/// Its room is given back when it drops.
#[derive(Debug)]
pub(crate) struct Cluster {
    pub page: Arc<Page>,
    pub range: Range<u32>,
    /// Around its instances' spheres, in the set's space.
    pub bounds: Bounds,
    /// The least and the greatest.
    pub scales: [f32; 2],
}

#[derive(Debug)]
pub(crate) struct Page {
    pub buffer: wgpu::Buffer,
    free: Mutex<FreeRanges>,
}

impl Drop for Cluster {
    fn drop(&mut self) {
        lock(&self.page.free).give(self.range.clone());
    }
}

/// The buffers that sets share, so that one dispatch culls many sets.
#[derive(Debug, Default)]
pub(super) struct Pool(Mutex<Vec<Weak<Page>>>);

impl Pool {
    /// `to_come` counts these and the rest of their set.
    fn reserve(&self, assets: &Assets, count: u32, to_come: usize) -> (Arc<Page>, Range<u32>) {
        let mut pages = lock(&self.0);
        pages.retain(|page| page.strong_count() > 0);
        let mut so_far = 0;
        for page in pages.iter().filter_map(Weak::upgrade) {
            let range = lock(&page.free).take(count);
            match range {
                Some(range) => return (page, range),
                None => so_far += page.buffer.size() as usize / size_of::<PackedInstance>(),
            }
        }
        let most =
            gpu::largest_storage(&assets.device.limits()) / size_of::<PackedInstance>() as u64;
        let size =
            (so_far.max(to_come).clamp(PAGE_SIZES.start, PAGE_SIZES.end) as u64).min(most) as usize;
        // Written whole, for the reason that a page of meshes is.
        let buffer = assets.buffer(
            "instances",
            wgpu::BufferUsages::STORAGE,
            &vec![0; size * size_of::<PackedInstance>()],
        );
        let mut free = FreeRanges::new(size as u32);
        let range = free.take(count).expect("a page is larger than a cluster");
        let page = Arc::new(Page { buffer, free: Mutex::new(free) });
        pages.push(Arc::downgrade(&page));
        (page, range)
    }
}

impl Assets {
    /// Uploads instances, in any order. Each takes 32 bytes.
    pub fn instances(
        &self,
        prototype: &Prototype,
        instances: &[Instance],
    ) -> Result<InstanceSet, Error> {
        self.check_owner("prototype", &prototype.0.allocation)?;
        for (index, instance) in instances.iter().enumerate() {
            instance.validate().map_err(|error| error.in_item("instances", index))?;
        }
        let (mut sorted, mut to_come) = (instances.to_vec(), instances.len());
        let upload = |group: &mut [Instance]| {
            let (page, range) = self.instance_pool.reserve(self, group.len() as u32, to_come);
            to_come -= group.len();
            let packed: Vec<_> =
                group.iter().map(|instance| PackedInstance::new(instance, true)).collect();
            let offset = u64::from(range.start) * size_of::<PackedInstance>() as u64;
            self.queue.write_buffer(&page.buffer, offset, bytemuck::cast_slice(&packed));
            let (mut bounds, mut scales) = (Bounds::EMPTY, [f32::MAX, 0.0]);
            for &mut Instance { position, rotation, scale, .. } in group {
                let center = position + rotation.normalize() * prototype.0.center * scale;
                let radius = prototype.0.swaying_radius * scale;
                bounds = bounds.with(center - radius).with(center + radius);
                scales = [scales[0].min(scale), scales[1].max(scale)];
            }
            Cluster { page, range, bounds, scales }
        };
        let clusters: Arc<[_]> = neighbourhoods(&mut sorted).into_iter().map(upload).collect();
        Ok(InstanceSet(Arc::new(Clusters {
            bounds: clusters.iter().map(|it| it.bounds).fold(Bounds::EMPTY, Bounds::union),
            clusters,
            prototype: prototype.clone(),
            allocation: self.allocate((instances.len() * size_of::<PackedInstance>()) as u64),
        })))
    }
}

/// Halves a list across its longest side until every part fits a cluster.
fn neighbourhoods(instances: &mut [Instance]) -> Vec<&mut [Instance]> {
    let (mut whole, mut parts) = (vec![instances], Vec::new());
    while let Some(group) = whole.pop() {
        if group.len() <= CLUSTER_SIZE {
            parts.extend((!group.is_empty()).then_some(group));
            continue;
        }
        let axis = Bounds::around(group.iter().map(|it| it.position)).size().max_position();
        let middle = (group.len() / 2).next_multiple_of(CLUSTER_SIZE);
        group.select_nth_unstable_by(middle, |a, b| a.position[axis].total_cmp(&b.position[axis]));
        whole.extend(<[_; 2]>::from(group.split_at_mut(middle)));
    }
    parts
}
