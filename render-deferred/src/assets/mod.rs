//! Meshes, textures, materials and instances on the GPU.

mod arena;
mod budget;
mod deform;
mod instance_set;
mod map;
mod material;
mod mesh;
mod mesh_data;
mod prototype;
mod ranges;
mod shapes;
mod texture;
mod texture_data;
mod upload_queue;
mod vertices;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use arena::Block;
pub use deform::MorphTarget;
pub(crate) use deform::morph_reach;
pub(crate) use instance_set::{Cluster, PackedInstance};
pub use instance_set::{Instance, InstanceSet};
pub(crate) use map::Sampling;
pub use map::TextureMap;
pub use material::{AlphaMode, Material, MaterialData, NormalSpace};
pub(crate) use material::{
    MAP_COUNT, MAX_EMISSION, MAX_NORMAL_SCALE, MaterialFeatures, MaterialUniform,
};
pub use mesh::Mesh;
pub use mesh_data::MeshData;
pub(crate) use mesh_data::compact_indices;
pub(crate) use prototype::{IMPOSTOR_CELLS, Impostor, PrototypeParts};
pub use prototype::{Level, Prototype, PrototypeData};
pub use texture::Texture;
pub use texture_data::{ColorSpace, TextureData};
pub use upload_queue::{AssetData, UploadQueue};
pub(crate) use vertices::vertex_streams;

/// Uploads meshes, textures and materials for one [`Renderer`](crate::Renderer) and its other views.
///
/// A clone works from any thread. What it returns is freed when the last clone of it drops.
#[derive(Clone, Debug)]
pub struct Assets {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// Of the words that go with a mesh: its morph targets and extra joints, or its place in a prototype.
    pub(crate) extras_layout: wgpu::BindGroupLayout,
    pub(crate) material_layout: wgpu::BindGroupLayout,
    /// Stands in for each map that a material lacks.
    white: wgpu::TextureView,
    arena: Arc<arena::Arena>,
    instance_pool: Arc<instance_set::Pool>,
    ledger: Arc<Ledger>,
}

#[derive(Debug, Default)]
struct Ledger {
    resident: AtomicU64,
    budget: budget::Budget,
}

/// An asset's share of the resident bytes, and its proof of which renderer it belongs to.
#[derive(Debug)]
pub(crate) struct Allocation {
    ledger: Arc<Ledger>,
    bytes: u64,
    /// Never reused, unlike an address.
    pub id: u64,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.ledger.resident.fetch_sub(self.bytes, Relaxed);
    }
}

impl Assets {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let white = TextureData::new(1, 1, ColorSpace::Linear, vec![255; 4]);
        let storage =
            crate::gpu::buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
        Self {
            extras_layout: crate::gpu::raster_layout(device, "extras", [(0, storage)]),
            instance_pool: Arc::default(),
            device: device.clone(),
            queue: queue.clone(),
            material_layout: material::layout(device),
            white: texture::upload(device, queue, &white, 0),
            arena: Arc::default(),
            ledger: Arc::default(),
        }
    }

    /// Bytes left of this frame's [`Settings::upload_budget`](crate::Settings::upload_budget).
    ///
    /// A host that streams uploads while this is above zero, and leaves the rest for a later
    /// frame. No upload is refused for it, since only the host knows which can wait.
    pub fn budget_left(&self) -> u64 {
        self.ledger.budget.left()
    }

    /// Bytes held by the meshes, textures, materials and instances that are alive. Meshes share buffers of up
    /// to 24 MB, whose spare room is not counted.
    pub fn resident_bytes(&self) -> u64 {
        self.ledger.resident.load(Relaxed)
    }

    pub(crate) fn refill_budget(&self, last_round: Option<u64>, bytes: u64) -> u64 {
        self.ledger.budget.refill(last_round, bytes)
    }

    pub(crate) fn extras(&self, words: &[u32]) -> wgpu::BindGroup {
        let buffer =
            self.buffer("extras", wgpu::BufferUsages::STORAGE, bytemuck::cast_slice(words));
        crate::gpu::bind_group(&self.device, &self.extras_layout, [(0, buffer.as_entire_binding())])
    }

    pub(crate) fn check_owner(&self, field: &str, allocation: &Allocation) -> crate::error::Result {
        let ours = Arc::ptr_eq(&self.ledger, &allocation.ledger);
        crate::error::ensure(ours, field, "belongs to another renderer")
    }

    fn allocate(&self, bytes: u64) -> Allocation {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        self.ledger.resident.fetch_add(bytes, Relaxed);
        self.ledger.budget.spend(bytes);
        Allocation { ledger: self.ledger.clone(), bytes, id: NEXT_ID.fetch_add(1, Relaxed) }
    }

    /// Filled through the queue, whose staging memory is cheaper than a mapping at creation.
    fn buffer(&self, label: &str, usage: wgpu::BufferUsages, bytes: &[u8]) -> wgpu::Buffer {
        let buffer = crate::gpu::buffer(&self.device, label, bytes.len() as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }
}
