//! The buffers that meshes share, so that going from one mesh to the next binds nothing.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::ranges::FreeRanges;
use crate::gpu;

/// A page is as large as all before it together, within these numbers of vertices. A larger mesh
/// gets a page of its own size.
const PAGE_VERTICES: Range<u32> = 1 << 12..1 << 18;
/// A large closed mesh has two triangles for each vertex.
const INDICES_PER_VERTEX: u32 = 6;

/// Bytes for each item of the three vertex streams and the indices. A stream that is not used has 0.
pub(super) type Strides = [u64; 4];

#[derive(Debug, Default)]
pub(super) struct Arena {
    pages: Mutex<Vec<Weak<Page>>>,
}

/// One buffer: each vertex stream in turn, and then the indices. It goes with its last block.
#[derive(Debug)]
pub(crate) struct Page {
    /// Greater than that of every older page that is alive.
    pub id: u64,
    buffer: wgpu::Buffer,
    strides: Strides,
    sections: [Range<u64>; 4],
    capacity: u32,
    /// Of vertices and of indices.
    free: Mutex<[FreeRanges; 2]>,
}

/// A mesh's place in a page, which is given back when it drops.
#[derive(Debug)]
pub(crate) struct Block {
    pub page: Arc<Page>,
    pub vertices: Range<u32>,
    pub indices: Range<u32>,
}

impl Arena {
    /// Finds room for `parts`, which hold items of `strides`, and writes them there. They must
    /// fit in one buffer.
    pub fn upload(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        strides: Strides,
        parts: [&[u8]; 4],
    ) -> Block {
        let counts = [0, 3].map(|part| (parts[part].len() as u64 / strides[part]) as u32);
        let block = self.reserve(strides, counts, |vertices| {
            let usual = [vertices, vertices * INDICES_PER_VERTEX];
            let bytes: u64 = (0..4).map(|slot| strides[slot] * u64::from(usual[slot / 3])).sum();
            let is_small = counts[0] <= usual[0]
                && counts[1] <= usual[1]
                && bytes <= device.limits().max_buffer_size;
            Page::new(device, queue, strides, if is_small { usual } else { counts })
        });
        for (slot, part) in parts.into_iter().enumerate().filter(|(_, part)| !part.is_empty()) {
            let first = if slot < 3 { block.vertices.start } else { block.indices.start };
            let offset = block.page.sections[slot].start + u64::from(first) * strides[slot];
            queue.write_buffer(&block.page.buffer, offset, part);
        }
        block
    }

    /// `new_page` makes one that holds `counts`, given the number of vertices that is due next.
    fn reserve(&self, strides: Strides, counts: [u32; 2], new_page: impl Fn(u32) -> Page) -> Block {
        let mut pages = lock(&self.pages);
        pages.retain(|page| page.strong_count() > 0);
        let alike = || pages.iter().filter_map(Weak::upgrade).filter(|p| p.strides == strides);
        if let Some(block) = alike().find_map(|page| page.reserve(counts)) {
            return block;
        }
        let so_far = alike().fold(counts[0], |sum, page| sum.saturating_add(page.capacity));
        let id = pages.iter().filter_map(Weak::upgrade).map(|page| page.id + 1).max().unwrap_or(0);
        let page = new_page(so_far.clamp(PAGE_VERTICES.start, PAGE_VERTICES.end));
        let page = Arc::new(Page { id, ..page });
        pages.push(Arc::downgrade(&page));
        page.reserve(counts).expect("a new page holds the mesh that it was made for")
    }
}

impl Page {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, strides: Strides, counts: [u32; 2]) -> Self {
        let mut size = 0;
        let sections = std::array::from_fn(|slot| {
            let start = size;
            size += strides[slot] * u64::from(counts[slot / 3]);
            start..size
        });
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX;
        let buffer = gpu::buffer(device, "meshes", size, usage);
        // wgpu clears what was never written when a submit first reads the buffer, and that clear
        // would erase a mesh that another thread wrote during the submit.
        queue.write_buffer(&buffer, 0, &vec![0; size as usize]);
        let free = Mutex::new(counts.map(FreeRanges::new));
        Self { id: 0, buffer, strides, sections, capacity: counts[0], free }
    }

    fn reserve(self: &Arc<Self>, [vertex_count, index_count]: [u32; 2]) -> Option<Block> {
        let [free_vertices, free_indices] = &mut *lock(&self.free);
        let vertices = free_vertices.take(vertex_count)?;
        let Some(indices) = free_indices.take(index_count) else {
            free_vertices.give(vertices);
            return None;
        };
        Some(Block { page: self.clone(), vertices, indices })
    }

    /// What a draw adds to a block's indices. The whole buffer is bound for them, since Mesa 22's software GPU ignores
    /// an index buffer's offset in indirect draws.
    pub fn first_index(&self) -> u32 {
        (self.sections[3].start / self.strides[3]) as u32
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        let [streams @ .., _] = &self.sections;
        for (slot, stream) in (0..).zip(streams).filter(|(_, stream)| !stream.is_empty()) {
            pass.set_vertex_buffer(slot, self.buffer.slice(stream.clone()));
        }
        pass.set_index_buffer(self.buffer.slice(..), wgpu::IndexFormat::Uint32);
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let [free_vertices, free_indices] = &mut *lock(&self.page.free);
        free_vertices.give(self.vertices.clone());
        free_indices.give(self.indices.clone());
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
