//! Meshes, textures and materials on the GPU.

mod arena;
mod budget;
mod map;
mod material;
mod mesh;
mod mesh_data;
mod ranges;
mod texture;
mod texture_data;
mod upload_queue;
mod vertices;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use arena::Block;
pub(crate) use map::Sampling;
pub use map::TextureMap;
pub use material::{AlphaMode, Material, MaterialData, NormalSpace};
pub(crate) use material::{
    MAP_COUNT, MAX_EMISSION, MAX_NORMAL_SCALE, MaterialFeatures, MaterialUniform,
};
pub use mesh::Mesh;
pub use mesh_data::MeshData;
pub(crate) use mesh_data::compact_indices;
pub use texture::Texture;
pub use texture_data::{ColorSpace, TextureData};
pub use upload_queue::{AssetData, UploadQueue};
pub(crate) use vertices::vertex_streams;

/// Uploads meshes, textures and materials for one [`Renderer`](crate::Renderer).
///
/// A clone works from any thread. What it returns is freed when the last clone of it drops.
#[derive(Clone, Debug)]
pub struct Assets {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(crate) material_layout: wgpu::BindGroupLayout,
    /// Stands in for each map that a material lacks.
    white: wgpu::TextureView,
    arena: Arc<arena::Arena>,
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
        Self {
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

    /// Bytes held by the meshes, textures and materials that are alive. Meshes share buffers of up
    /// to 24 MB, whose spare room is not counted.
    pub fn resident_bytes(&self) -> u64 {
        self.ledger.resident.load(Relaxed)
    }

    pub(crate) fn refill_budget(&self, bytes: u64) {
        self.ledger.budget.refill(bytes);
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
